"""Removes whatever an edit has made invalid, such as a path layer in a game that has no moves.

Nothing here knows which settings depend on which. The scene's own checks do, and each of their
errors points at a value. That value goes back to its default, or its layer or track is removed, and
the scene is checked again, until there is no error.
"""

from __future__ import annotations

import re
from contextlib import suppress

from render.base.errors import MeaninglessError, SceneError
from render.scene.scene import Scene
from render.scene.sweep import changes_of
from render.schema.nodes import Node, Scalar, word_of
from render.schema.value_type import Steps
from render.studio.edit.revision import Revision
from render.studio.trees import (
    ITEM_LISTS,
    LAYER_LISTS,
    PART_LISTS,
    TAGS,
    descendants,
    dotted,
    node_at,
    starts_with,
    with_node,
)
from render.style.text.facts import UnknownFactError

_MOST_REPAIRS = 500
# If one of these settings is invalid, so is the whole item that has it.
_ESSENTIAL = (*TAGS, "file")
# A fact in a text, such as {moves:,}. The group is the fact's name.
_FACT = re.compile(r"(?<!\{)\{([^{}:]+)[^{}]*\}")


def repair(revision: Revision) -> Scene:
    """Make a revision's tree valid, with a note of each removal, and return it as a scene.

    If the value that the user chose is itself wrong, its error is raised.
    """
    first_error = None
    for _ in range(_MOST_REPAIRS):
        try:
            return _check(revision, revision.tree)
        except SceneError as error:
            first_error = first_error or error
            culprit = _find_culprit(revision, revision.tree, error)
            if culprit and _blank_missing_fact(revision, culprit, error):
                continue
            steps = _removable_unit(culprit) if culprit else _find_conflict(revision)
            if steps is None:
                raise first_error from None
            revision.note(f"Removed {_describe(revision.tree, steps)}: {error.cause}.")
            revision.put(steps, None)
            revision.edited = _steps_after_removal(revision.edited, steps)
    return _check(revision, revision.tree)


def _check(revision: Revision, tree: Node) -> Scene:
    """Read a tree as a scene, and check the first variant of its sweep too."""
    source = revision.source._replace(tree=tree, in_defaults=())
    scene = source.scene()
    if scene.sweep:
        # A sweep simply leaves out a variant that means nothing, so that is no fault to repair.
        with suppress(MeaninglessError):
            source.changed(changes_of(scene.axes(), 0)).scene()
    return scene


def _find_culprit(revision: Revision, tree: Node, error: SceneError) -> Steps | None:
    """Return the innermost value that an error points at, or None if that must not be removed."""
    if not error.place:
        return None
    found = [
        steps
        for steps, key, node in descendants(tree)
        if node.place == error.place or (key and key.place == error.place)
    ]
    if not found:
        return None
    # An expanded part has copies of what it inherits, and those are preferred to the originals.
    culprit = max(found, key=lambda steps: (starts_with(steps, revision.scope), len(steps)))
    return None if _is_protected(revision, _removable_unit(culprit)) else culprit


def _is_protected(revision: Revision, steps: Steps) -> bool:
    """Return whether removing a value would undo the edit, or remove the part that it is for."""
    edited = revision.edited
    if edited is not None and (starts_with(edited, steps) or starts_with(steps, edited)):
        return True
    return starts_with(revision.scope, steps)


def _removable_unit(steps: Steps) -> Steps:
    """Return the smallest removable node that contains a path, such as a keyframe's whole track."""
    for mapping in ("tracks", "sweep", "set"):
        if mapping in steps[:-1]:
            return steps[: steps.index(mapping) + 2]
    if steps[-1] in _ESSENTIAL and isinstance(steps[-2], int):
        return steps[:-1]
    while isinstance(steps[-1], int) and steps[-2] not in ITEM_LISTS:
        steps = steps[:-1]
    return steps


def _find_conflict(revision: Revision) -> Steps | None:
    """Return the nearest setting whose removal makes the user's choice valid, if there is one.

    This is for an error that points at the choice itself, as when a `window` is given to a board
    that has a `size`. The search widens outwards from the choice, but stays inside its layer,
    output or part.
    """
    edited = revision.edited or ()
    for length in range(len(edited) - 1, len(revision.scope), -1):
        parent_steps = edited[:length]
        if parent_steps[-1] in (*LAYER_LISTS, *PART_LISTS, "outputs"):
            break
        parent = revision.node(parent_steps)
        if parent is None or isinstance(edited[length], int):
            continue
        settings = [steps for steps, key, _ in descendants(parent, parent_steps) if key]
        for steps in sorted(settings, key=len, reverse=True):
            is_removable = not _is_protected(revision, steps) and steps[-1] not in _ESSENTIAL
            if is_removable and _removal_helps(revision, steps):
                return steps
    return None


def _removal_helps(revision: Revision, steps: Steps) -> bool:
    """Return whether the scene would be valid without a value, or have an error to repair next."""
    tree = with_node(revision.tree, steps, None)
    try:
        _check(revision, tree)
    except SceneError as error:
        return _find_culprit(revision, tree, error) is not None
    return True


def _blank_missing_fact(revision: Revision, steps: Steps, error: SceneError) -> bool:
    """If an error is about a fact in a text, put … in its place, and return True.

    That way the text keeps its other words.
    """
    node = revision.node(steps)
    if not (isinstance(node, Scalar) and isinstance(error, UnknownFactError)):
        return False
    for fact in _FACT.finditer(node.text):
        if fact[1] == error.typed_name:
            revision.put(steps, node._replace(text=node.text.replace(fact[0], "…"), quoted=True))
            revision.note(f"Put … for {fact[0]} in a text, since that fact is gone.")
            return True
    return False


def _steps_after_removal(steps: Steps | None, removed: Steps) -> Steps | None:
    """Return where a path leads after a removal, which moves the later items of a list up."""
    list_steps = removed[:-1]
    removed_index = removed[-1]
    if steps is None or not starts_with(steps, list_steps) or not isinstance(removed_index, int):
        return steps
    index, *rest = steps[len(list_steps) :]
    if int(index) > removed_index:
        return (*list_steps, int(index) - 1, *rest)
    return steps


def _describe(tree: Node, steps: Steps) -> str:
    """Name a value for a note, as in "the layer path" or "camera.center"."""
    parent = str(steps[-2]) if len(steps) > 1 else ""
    if parent == "tracks":
        return f"the track of {steps[-1]}"
    if parent == "captions":
        return f"the caption at {steps[-1]} s"
    if isinstance(steps[-1], int) and parent in ITEM_LISTS:
        noun = "layer" if parent in LAYER_LISTS else parent.removesuffix("s")
        return f"the {noun} {_item_name(tree, steps)}"
    words = list(steps)
    for index, step in enumerate(steps):
        if isinstance(step, int):
            words[index] = _item_name(tree, steps[: index + 1])
    return dotted(tuple(words))


def _item_name(tree: Node, steps: Steps) -> str:
    """Return an item's name, or else its tag, the one word that it is typed as, or its index."""
    item = node_at(tree, steps)
    for setting in ("name", *TAGS):
        if word := word_of(node_at(item, (setting,))):
            return word
    return word_of(item) or str(steps[-1])
