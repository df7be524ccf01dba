"""The edits that the page can ask for. docs/studio.md lists them, under Routes.

Each takes a scene's text and gives a new one, which is always valid, with notes on what else had to
change.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from render.base.errors import SceneError
from render.export.still import Still
from render.export.video.film import Film
from render.scene.panel import PANEL
from render.schema.containers import ListOf
from render.schema.nodes import MappingNode, Node, Scalar, SequenceNode, is_null, to_node, to_plain
from render.schema.paths import Change, locate
from render.schema.value_type import Steps
from render.schema.yaml_reader import read_value
from render.studio.edit import keyframes, looks, starters
from render.studio.edit.references import update_names, update_paths, update_sound_name
from render.studio.edit.repair import repair
from render.studio.edit.revision import Revision, SceneLoader, load_scene_text
from render.studio.trees import (
    ITEM_LISTS,
    NOWHERE,
    TAGS,
    canonical_steps,
    dotted,
    enclosing_part,
    where_typed,
)

# One edit, as JSON: a `path`, and one of the names in `_OPERATIONS` with its argument.
EditRequest = dict[str, Any]
# Starts a revision of the scene, given its scope.
StartRevision = Callable[[Steps], Revision]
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
        if wanted != scene:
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
    old_parent = revision.node(steps[:-1])
    revision.assign(steps, revision.located(value))
    if is_null(value) and isinstance(steps[-1], str) and revision.node(steps):
        revision.put(steps, None)

    if steps[-1] in TAGS:
        _note_lost_settings(revision, steps, old_parent)
    if steps[-1] in ("name", *TAGS) and len(steps) > 2 and steps[-3] in ITEM_LISTS:
        _follow_renaming(revision, steps, value)
    elif steps[-2:] == ("simulation", "kind"):
        starters.adapt_to_new_game(revision, steps[:-2])
    elif steps[-2:] == ("board", "kind"):
        starters.adapt_to_new_board(revision, steps[:-1])
    elif steps[-1] == "duration" and not is_null(value):
        keyframes.fit_to_duration(revision, steps, value)
    return revision


def _note_lost_settings(revision: Revision, tag_steps: Steps, old_parent: Node | None) -> None:
    """Tell the user which settings were dropped by a change of mark, kind or format."""
    new_parent = revision.node(tag_steps[:-1])
    if not (isinstance(old_parent, MappingNode) and isinstance(new_parent, MappingNode)):
        return
    if lost := [name for name in old_parent.entries if name not in new_parent.entries]:
        revision.note(f"Removed what the new {tag_steps[-1]} does not have: {', '.join(lost)}.")


def _follow_renaming(revision: Revision, steps: Steps, value: Node) -> None:
    """Update the references to an item whose name or tag, at `steps`, has been set to `value`."""
    list_steps = steps[:-2]
    old_items = revision.old_value(list_steps)
    count = len(old_items)
    if list_steps[-1] == "add_layers":
        count = len(_typed_items(revision, list_steps))
    update_paths(revision, list_steps, _list_type(revision, list_steps), range(count))
    old_name = old_items[steps[-2]].name
    if steps[-1] == "name" and old_name and isinstance(value, Scalar):
        has_new_name = bool(value.text.strip()) and not is_null(value)
        if has_new_name and list_steps[-1] == "sound":
            update_sound_name(revision, list_steps, old_name, value.text)
        elif has_new_name:
            update_names(revision, list_steps, old_name, value.text)


# Changing a list.


def _list_type(revision: Revision, list_steps: Steps) -> ListOf[Any]:
    value_type = locate(PANEL, revision.scene, dotted(list_steps), NOWHERE).value_type
    if not isinstance(value_type, ListOf):
        raise SceneError(f"{dotted(list_steps)} is not a list")
    return value_type


def _typed_items(revision: Revision, list_steps: Steps) -> tuple[Node, ...]:
    typed = revision.node(list_steps) or revision.new_node([])
    return _list_type(revision, list_steps).items_of(typed)


def _write_out(revision: Revision, list_steps: Steps) -> list[int | Node]:
    """Make a list explicit in the tree, if it is a default or a lone item.

    Returns the indices of its items, as an order that can be changed and given to `_rearrange`.
    """
    value_type = _list_type(revision, list_steps)

    def as_sequence(node: Node) -> Node:
        return revision.located(SequenceNode(value_type.items_of(node), node.place))

    if not isinstance(revision.node(list_steps), SequenceNode):
        revision.assign(list_steps, revision.new_node(None), as_sequence)
    return list(range(len(_typed_items(revision, list_steps))))


def _rearrange(revision: Revision, list_steps: Steps, order: list[int | Node]) -> None:
    """Rebuild a list that is written out, and update the paths that lead into it.

    `order` has the old index of each item that stays, and the node of each item that is new.
    """
    typed = revision.node(list_steps)
    assert isinstance(typed, SequenceNode)
    value_type = _list_type(revision, list_steps)
    items = []
    new_by_name = {}
    for index, entry in enumerate(order):
        if isinstance(entry, int):
            items.append(typed.items[entry])
        else:
            items.append(entry)
            if names := value_type.names_of(entry):
                new_by_name[names[0]] = index
    revision.put(list_steps, typed._replace(items=tuple(items)))

    new_indices: list[int | None] = []
    for index, item in enumerate(typed.items):
        if index in order:
            new_indices.append(order.index(index))
        else:
            # A new item of the same name, such as a look's path, takes over the old one's tracks.
            name = next(iter(value_type.names_of(item)), "")
            new_indices.append(new_by_name.get(name))
    update_paths(revision, list_steps, value_type, new_indices)
    if list_steps[-1] == "add_layers" and not items:
        revision.put(list_steps, None)


def _add_item(start: StartRevision, list_steps: Steps, edit: EditRequest) -> Revision:
    """Append an item to a list. The edit's `with` has any settings for it.

    A layer for a part that inherits its `layers` goes into `add_layers`, so that later changes to
    the scene's layers still reach that part. It also goes there if the part has added layers
    already, so that it is drawn on top.
    """
    revision = start(enclosing_part(list_steps))
    if list_steps == (*revision.scope, "layers") and revision.scope:
        added_steps = (*revision.scope, "add_layers")
        if revision.inherits("layers") or _typed_items(revision, added_steps):
            list_steps = added_steps
    order = _write_out(revision, list_steps)
    value_type = _list_type(revision, list_steps)
    settings = dict(edit.get("with", {}))
    for item in starters.new_items(revision, list_steps, value_type, str(edit["add"]), settings):
        order.append(revision.new_node(item))
    _rearrange(revision, list_steps, order)
    revision.edited = (*list_steps, len(order) - 1)
    return revision


def _remove_item(start: StartRevision, list_steps: Steps, edit: EditRequest) -> Revision:
    revision = start(enclosing_part(list_steps))
    order = _write_out(revision, list_steps)
    removed = revision.old_value(list_steps)[edit["remove"]]
    del order[edit["remove"]]
    _rearrange(revision, list_steps, order)
    if list_steps[-1] == "factions":
        update_names(revision, list_steps, removed.name, None)
    elif list_steps[-1] == "shots":
        keyframes.fit_to_shots(revision, -removed.duration)
    return revision


def _move_item(start: StartRevision, list_steps: Steps, edit: EditRequest) -> Revision:
    revision = start(enclosing_part(list_steps))
    order = _write_out(revision, list_steps)
    old_index, new_index = edit["move"]
    order.insert(new_index, order.pop(old_index))
    _rearrange(revision, list_steps, order)
    return revision


def _set_look(start: StartRevision, list_steps: Steps, edit: EditRequest) -> Revision:
    """Replace a panel's background, and its layers on the board. Text and the like stay on top."""
    revision = start(enclosing_part(list_steps))
    panel_steps = list_steps[:-1]

    def off_the_board(steps: Steps) -> list[int | Node]:
        count = len(_write_out(revision, steps))
        layers = revision.old_value(steps)[:count]
        return [index for index, layer in enumerate(layers) if not layer.traits.is_on_board]

    kept = off_the_board(list_steps)
    new_layers = looks.apply_look(revision, panel_steps, str(edit["look"]))
    added_steps = (*panel_steps, "add_layers")
    if revision.node(added_steps):
        _rearrange(revision, added_steps, off_the_board(added_steps))
    _rearrange(revision, list_steps, [*new_layers, *kept])
    return revision


def _set_shape(start: StartRevision, steps: Steps, edit: EditRequest) -> Revision:
    revision = start(())
    _write_out(revision, ("outputs",))
    resize_outputs(revision, str(edit["shape"]))
    return revision


# Changing keyframes and captions.


def _edit_timeline(name: str, start: StartRevision, steps: Steps, edit: EditRequest) -> Revision:
    """Make the edit of `keyframes.OPERATIONS` that is called `name`."""
    revision = start(keyframes.enclosing_shot(steps))
    keyframes.OPERATIONS[name](revision, steps, edit[name])
    return revision


_OPERATIONS: dict[str, EditOperation] = {
    "value": _set_value,
    "yaml": _set_value,
    "add": _add_item,
    "remove": _remove_item,
    "move": _move_item,
    "look": _set_look,
    "shape": _set_shape,
    **{name: partial(_edit_timeline, name) for name in keyframes.OPERATIONS},
}


class PageShape(NamedTuple):
    """The `size` that one shape gives to a still, and to a film."""

    still: str
    film: str


SHAPES = {
    "Square": PageShape("4320", "1080"),
    "A2 upright": PageShape("A2", "1080x1528"),
    "A2 on its side": PageShape("A2 landscape", "1528x1080"),
    "4:5 post": PageShape("3456x4320", "1080x1350"),
    "9:16 reel": PageShape("2160x3840", "1080x1920"),
    "16:9 screen": PageShape("3840x2160", "1920x1080"),
}


def resize_outputs(revision: Revision, shape_name: str) -> None:
    """Give every still and film among the scene's outputs the size of one of `SHAPES`."""
    if shape_name not in SHAPES:
        raise SceneError("there is no such shape")
    shape = SHAPES[shape_name]
    for index, output in enumerate(revision.scene.outputs):
        if isinstance(output, Still | Film):
            size = shape.still if isinstance(output, Still) else shape.film
            revision.assign(("outputs", index, "size"), revision.new_node(size))
            revision.note(f"The {output.format} is now {size}.")
