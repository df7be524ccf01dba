"""The edits that the page can ask for. docs/interfaces.md lists them.

Each takes a scene's text and gives a new one, which is always valid, with notes on what else had to
change.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from render.base.errors import SceneError
from render.base.named_tuple import NamedTuple
from render.schema.nodes import (
    MappingNode,
    Node,
    Scalar,
    is_null,
    to_node,
    to_plain,
    word_of,
)
from render.schema.paths import Change
from render.schema.value_type import Steps
from render.schema.yaml_reader import read_value
from render.studio.edit import (
    braces,
    durations,
    keyframes,
    lens,
    lists,
    looks,
    moves,
    overrides,
    page_shapes,
    players,
    starters,
)
from render.studio.edit.references import update_names, update_paths, update_sound_name
from render.studio.edit.repair import repair
from render.studio.edit.revision import (
    EditRequest,
    Revision,
    SceneLoader,
    StartRevision,
    load_scene_text,
)
from render.studio.trees import (
    ITEM_LISTS,
    NOWHERE,
    TAGS,
    canonical_steps,
    enclosing_part,
    readable_path,
    where_typed,
)

# Makes one edit, given the steps of its path, and returns the revision before any repair.
EditOperation = Callable[[StartRevision, Steps, EditRequest], Revision]


class EditResult(NamedTuple):
    """A scene's new text, and sentences that tell the user what else changed."""

    text: str
    notes: list[str]


def apply_edits(text: str, edits: Iterable[EditRequest], load: SceneLoader) -> EditResult:
    """Make some edits to a scene's text, in order. One that cannot be made raises `SceneError`."""
    notes = []
    for edit in edits:
        source, scene = load(text)
        steps = canonical_steps(scene, str(edit["path"]))
        operation = next((_OPERATIONS[name] for name in _OPERATIONS if name in edit), None)
        if operation is None:
            raise SceneError("this edit says nothing to do")
        revision = operation(partial(Revision, text, source, scene), steps, edit)
        wanted = repair(revision)
        # An override that equals the inherited value is reset too, though the scene is the same.
        if wanted != scene or "reset" in edit:
            text = revision.new_text(wanted, load)
        notes += revision.notes
    return EditResult(text, notes)


def apply_edit(text: str, file: Path, edit: EditRequest) -> str:
    """Make one edit to the text of `file`, and return the new text."""
    return apply_edits(text, [edit], partial(load_scene_text, file=file)).text


def with_changes(text: str, file: Path, changes: Iterable[Change]) -> str:
    """Return the text of `file` with the changes of `--set` written into it.

    A file that a change names is relative to the current folder. If the scene is in another folder,
    that name is made absolute.
    """
    for path, node, _ in changes:
        value = to_plain(node)
        names_file = isinstance(value, str) and os.path.isfile(value)
        if names_file and file.absolute().parent != Path.cwd():
            value = str(Path(value).absolute())
        text = apply_edit(text, file, {"path": path, "value": value})
    return text


# Setting a value.


def _set_value(start: StartRevision, steps: Steps, edit: EditRequest) -> Revision:
    """Set one value. With `at`, a value that has a track gets a keyframe at that second instead."""
    if "yaml" in edit:
        value = read_value(str(edit["yaml"]).strip() or "null", "")
    else:
        value = to_node(edit["value"], NOWHERE)
    if edit.get("at") is not None:
        revision = start(keyframes.enclosing_shot(steps))
        if keyframes.set_keyframe_if_tracked(revision, steps, float(edit["at"]), value):
            return revision

    steps = where_typed(start(()).scene, steps)
    revision = start(enclosing_part(steps))
    revision.edited = steps
    if steps[-1] == "name" and len(steps) > 2 and steps[-3] in ITEM_LISTS:
        lists.refuse_taken_name(revision, steps[:-1], word_of(value))
    old_parent = revision.node(steps[:-1])
    revision.assign(steps, revision.located(value))
    if is_null(value) and isinstance(steps[-1], str) and revision.node(steps):
        revision.put(steps, None)

    if steps[-1] in TAGS:
        _note_lost_settings(revision, steps, old_parent)
    if steps[-1] in ("name", *TAGS) and len(steps) > 2 and steps[-3] in ITEM_LISTS:
        _follow_renaming(revision, steps, value)
    elif steps[-2:] == ("simulation", "kind"):
        for name, setting in edit.get("with", {}).items():
            revision.put((*steps[:-1], name), revision.new_node(setting))
        starters.adapt_to_new_game(revision, steps[:-2])
    elif steps[-2:] == ("board", "kind"):
        starters.adapt_to_new_board(revision, steps[:-1])
    elif steps[-1] == "duration" and not is_null(value):
        durations.fit_to_duration(revision, steps, value)
    elif steps[-2:] == ("camera", "lens") and not is_null(value):
        lens.adapt_to_lens(revision, steps[:-2])
    elif steps[-1] == "markup":
        braces.follow_markup(revision, steps[:-1], value)
        # If the words are bad markup, the edit is refused. A repair would remove the words.
        revision.edited = steps[:-1]
    return revision


def _set_words(start: StartRevision, steps: Steps, edit: EditRequest) -> Revision:
    """Set a text to some words, in which a brace is just a brace unless it encloses a fact."""
    typed = braces.escaped(str(edit["words"]), braces.notation_at(start(()).scene, steps))
    revision = _set_value(start, steps, {"value": typed or None, "at": edit.get("at")})
    if revision.edited and steps[-1] == "text":
        # Words that are bad markup are refused. A repair would turn the layer's markup off.
        revision.edited = revision.edited[:-1]
    return revision


def _note_lost_settings(revision: Revision, tag_steps: Steps, old_parent: Node | None) -> None:
    """Tell the user which settings were dropped by a change of mark, kind or format."""
    new_parent = revision.node(tag_steps[:-1])
    if not (isinstance(old_parent, MappingNode) and isinstance(new_parent, MappingNode)):
        return
    if lost := [name for name in old_parent.entries if name not in new_parent.entries]:
        paths = (readable_path(revision.scene, (*tag_steps[:-1], name)) for name in lost)
        revision.note(f"Removed what no longer applies: {', '.join(paths)}.")


def _follow_renaming(revision: Revision, steps: Steps, value: Node) -> None:
    """Update the references to an item whose name or tag, at `steps`, has been set to `value`."""
    list_steps = steps[:-2]
    old_items = revision.old_value(list_steps)
    count = len(old_items)
    if list_steps[-1] == "add_layers":
        count = len(lists.typed_items(revision, list_steps))
    update_paths(revision, list_steps, lists.list_type(revision, list_steps), range(count))
    old_name = old_items[steps[-2]].name
    if steps[-1] == "name" and old_name and isinstance(value, Scalar):
        has_new_name = bool(value.text.strip()) and not is_null(value)
        if has_new_name and list_steps[-1] == "sound":
            update_sound_name(revision, list_steps, old_name, value.text)
        elif has_new_name:
            update_names(revision, list_steps, old_name, value.text)
    players.keep_colours(revision, list_steps, range(count))


# Changing keyframes and captions.


def _edit_timeline(name: str, start: StartRevision, steps: Steps, edit: EditRequest) -> Revision:
    """Make the edit of `keyframes.OPERATIONS` that is called `name`."""
    revision = start(keyframes.enclosing_shot(steps))
    keyframes.OPERATIONS[name](revision, steps, edit[name])
    return revision


_OPERATIONS: dict[str, EditOperation] = {
    "value": _set_value,
    "yaml": _set_value,
    "words": _set_words,
    "add": lists.add_item,
    "remove": lists.remove_item,
    "move": lists.move_item,
    "duplicate": lists.duplicate_item,
    "reset": overrides.reset,
    "toggle move": moves.toggle_move,
    "look": looks.set_look,
    "shape": page_shapes.set_shape,
    **{name: partial(_edit_timeline, name) for name in keyframes.OPERATIONS},
}
