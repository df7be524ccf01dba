"""After an edit, whatever can no longer stand gives way.

Nothing here knows which keys depend on which. The scene's own checks do, and each error points at
a value. That value goes back to its default, or its layer or track goes, until there is no error.
"""

from __future__ import annotations

import re

from render.base.errors import SceneError, quoted
from render.scene.scene import Scene
from render.scene.sweep import changes_of
from render.schema.nodes import Node, Scalar
from render.studio.edit.revision import Revision
from render.studio.labels import described
from render.studio.trees import PARTS, THINGS, Steps, at, begins, descendants, replaced

_MOST_MENDS = 500
# With one of these wrong, its whole item is.
_ESSENTIAL = ("mark", "format", "file")


def mended(revision: Revision) -> Scene:
    """Raises the error of a value that is itself wrong."""
    first = None
    for _ in range(_MOST_MENDS):
        try:
            return _checked(revision, revision.tree)
        except SceneError as error:
            first = first or error
            steps = _culprit(revision, revision.tree, error)
            if steps and _without_the_fact(revision, steps, error):
                continue
            steps = _unit(steps) if steps else _rival(revision)
            if steps is None:
                raise first from None
            revision.note(f"Removed {described(revision.tree, steps)}: {error.cause}.")
            revision.put(steps, None)
            revision.edited = _after_removal(revision.edited, steps)
    return _checked(revision, revision.tree)


def _checked(revision: Revision, tree: Node) -> Scene:
    source = revision.source._replace(tree=tree, in_defaults=())
    scene = source.scene()
    if scene.sweep:
        source.changed(changes_of(scene.axes(), 0)).scene()
    return scene


def _culprit(revision: Revision, tree: Node, error: SceneError) -> Steps | None:
    """The innermost value that the error points at, unless that is the user's choice."""
    found = [
        steps
        for steps, key, node in descendants(tree)
        if error.place in (node.place, key and key.place) and error.place
    ]
    if not found:
        return None
    steps = max(found, key=lambda own: (begins(own, revision.scope), len(own)))
    return None if _is_kept(revision, _unit(steps)) else steps


def _is_kept(revision: Revision, steps: Steps) -> bool:
    edited = revision.edited
    is_related = edited is not None and (begins(edited, steps) or begins(steps, edited))
    return is_related or begins(revision.scope, steps)


def _unit(steps: Steps) -> Steps:
    """What must go with it."""
    for listing in ("tracks", "sweep", "set"):
        if listing in steps[:-1]:
            return steps[: steps.index(listing) + 2]
    if steps[-1] in _ESSENTIAL and isinstance(steps[-2], int):
        return steps[:-1]
    while isinstance(steps[-1], int) and steps[-2] not in THINGS:
        steps = steps[:-1]
    return steps


def _rival(revision: Revision) -> Steps | None:
    """The nearest key without which the choice can stand, as a window can without a size."""
    edited = revision.edited or ()
    for length in range(len(edited) - 1, len(revision.scope), -1):
        holder = at(revision.tree, edited[:length])
        if edited[:length][-1] in ("layers", "overlay", "outputs", *PARTS):
            break
        if holder is None or isinstance(edited[length], int):
            continue
        inner = [steps for steps, key, _ in descendants(holder, edited[:length]) if key]
        for steps in sorted(inner, key=len, reverse=True):
            if _is_kept(revision, steps) or steps[-1] in ("kind", *_ESSENTIAL):
                continue
            tree = replaced(revision.tree, steps, None)
            try:
                _checked(revision, tree)
            except SceneError as error:
                if _culprit(revision, tree, error) is None:
                    continue
            return steps
    return None


def _without_the_fact(revision: Revision, steps: Steps, error: SceneError) -> bool:
    """A text keeps its words, though one of its facts is gone."""
    node = at(revision.tree, steps)
    if not isinstance(node, Scalar):
        return False
    for found in re.finditer(r"(?<!\{)\{([^{}:]+)[^{}]*\}", node.text):
        if quoted(found[1]) in error.cause:
            revision.put(steps, node._replace(text=node.text.replace(found[0], "…"), quoted=True))
            revision.note(f"Put … for {found[0]} in a text, since that fact is gone.")
            return True
    return False


def _after_removal(edited: Steps | None, removed: Steps) -> Steps | None:
    """An item moves up when one before it goes."""
    *holder, index = removed
    if edited is None or not begins(edited, tuple(holder)) or not isinstance(index, int):
        return edited
    own, *rest = edited[len(holder) :]
    return (*holder, int(own) - 1, *rest) if int(own) > index else edited
