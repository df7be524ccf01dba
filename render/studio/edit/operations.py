"""What a control does to the scene's text. The result is valid, and says what else changed."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from render.base.errors import SceneError
from render.scene.loader import Source
from render.scene.panel import PANEL
from render.scene.scene import Scene
from render.schema.containers import ListOf
from render.schema.nodes import MappingNode, Node, SequenceNode, is_null, to_node, to_plain, word_of
from render.schema.paths import Change, locate
from render.schema.yaml_reader import read_value
from render.studio.edit import keyframes, looks, page_shape, starters
from render.studio.edit.references import carry_name, carry_paths
from render.studio.edit.repair import mended
from render.studio.edit.revision import Revision, loaded
from render.studio.trees import NOWHERE, THINGS, Steps, at, canonical, joined, scope_of

EditRequest = dict[str, Any]
Load = Callable[[str], tuple[Source, Scene]]
_NAMING = ("name", "mark", "format")


class Edited(NamedTuple):
    text: str
    notes: list[str]


def edited(text: str, edits: Iterable[EditRequest], load: Load) -> Edited:
    """Each edit has a `path`, and one of the keys of `_OPERATIONS`."""
    notes = []
    for edit in edits:
        source, scene = load(text)
        steps = canonical(scene, str(edit["path"]))
        operation = next((_OPERATIONS[name] for name in _OPERATIONS if name in edit), None)
        if operation is None:
            raise SceneError("this edit says nothing to do")
        revision = operation(partial(Revision, text, source, scene), steps, edit)
        wanted = mended(revision)
        if wanted != scene:
            text = revision.written(wanted, load)
        notes += revision.notes
    return Edited(text, notes)


def apply(text: str, file: Path, edit: EditRequest) -> str:
    return edited(text, [edit], partial(loaded, file=file)).text


def with_changes(text: str, file: Path, changes: Iterable[Change]) -> str:
    """From --set. A file that one names is relative to the current folder, and not the scene's."""
    for path, value, _ in changes:
        plain = to_plain(value)
        if (
            isinstance(plain, str)
            and os.path.isfile(plain)
            and file.absolute().parent != Path.cwd()
        ):
            plain = str(Path(plain).absolute())
        text = apply(text, file, {"path": path, "value": plain})
    return text


Begin = Callable[[Steps], Revision]


def _value_of(edit: EditRequest) -> Node:
    if "yaml" in edit:
        return read_value(str(edit["yaml"]).strip() or "null", "")
    return to_node(edit["value"], NOWHERE)


def _set(begin: Begin, steps: Steps, edit: EditRequest) -> Revision:
    """With `at`, a value that has a track gets a key at that second instead."""
    value = _value_of(edit)
    if edit.get("at") is not None:
        revision = begin(keyframes.holder_of(steps))
        if keyframes.set_key_if_tracked(revision, steps, float(edit["at"]), value):
            return revision
    revision = begin(scope_of(steps))
    revision.edited = steps
    before = at(revision.tree, steps[:-1])
    revision.assign(steps, revision.stamped(value))
    if is_null(value) and isinstance(steps[-1], str) and at(revision.tree, steps):
        revision.put(steps, None)
    _note_lost_keys(revision, steps, before)
    if steps[-1] in _NAMING and len(steps) > 2 and steps[-3] in THINGS:
        _renamed(revision, steps, value)
    elif steps[-2:] == ("simulation", "kind"):
        starters.suit_the_kind(revision, steps[:-2])
    elif steps[-1] == "duration" and not is_null(value):
        keyframes.fit_to_duration(revision, steps, value)
    return revision


def _note_lost_keys(revision: Revision, steps: Steps, before: Node | None) -> None:
    after = at(revision.tree, steps[:-1])
    is_tag = steps[-1] in ("mark", "kind", "format")
    if not (is_tag and isinstance(before, MappingNode) and isinstance(after, MappingNode)):
        return
    if lost := [name for name in before.entries if name not in after.entries]:
        revision.note(f"Removed what the new {steps[-1]} does not have: {', '.join(lost)}.")


def _renamed(revision: Revision, steps: Steps, value: Node) -> None:
    listed = steps[:-2]
    items = revision.was(listed)
    carry_paths(revision, listed, _kind_of(revision, listed), range(len(items)))
    old = items[steps[-2]].name
    if steps[-1] == "name" and old and word_of(value) and not is_null(value):
        carry_name(revision, listed, old, getattr(value, "text", ""))


def _kind_of(revision: Revision, listed: Steps) -> ListOf[Any]:
    value_type = locate(PANEL, revision.scene, joined(listed), NOWHERE).value_type
    if not isinstance(value_type, ListOf):
        raise SceneError(f"{joined(listed)} is not a list")
    return value_type


def _relisted(begin: Begin, listed: Steps) -> tuple[Revision, ListOf[Any], list[Node]]:
    """With the list written out, even if it was left to its default."""
    revision = begin(scope_of(listed))
    value_type = _kind_of(revision, listed)
    if not isinstance(at(revision.tree, listed), SequenceNode):

        def written_out(node: Node) -> Node:
            return revision.stamped(SequenceNode(value_type.items_of(node), node.place))

        revision.assign(listed, revision.node(None), written_out)
    return revision, value_type, _items(revision, listed, value_type)


def _items(revision: Revision, listed: Steps, value_type: ListOf[Any]) -> list[Node]:
    return list(value_type.items_of(at(revision.tree, listed) or revision.node([])))


def _reorder(revision: Revision, listed: Steps, items: list[Node], order: list[int | Node]) -> None:
    """`order` has the index of each item that stays, and the node of each that is new."""
    typed = at(revision.tree, listed)
    assert isinstance(typed, SequenceNode)
    new = tuple(items[own] if isinstance(own, int) else own for own in order)
    revision.put(listed, typed._replace(items=new))
    value_type = _kind_of(revision, listed)
    # One that is replaced by its namesake, as a look's path replaces a path, hands on its tracks.
    heirs = {
        value_type.names_of(own)[0]: row
        for row, own in enumerate(order)
        if not isinstance(own, int) and value_type.names_of(own)
    }
    moves = [
        order.index(index)
        if index in order
        else heirs.get(next(iter(value_type.names_of(item)), ""))
        for index, item in enumerate(items)
    ]
    carry_paths(revision, listed, value_type, moves)


def _add(begin: Begin, listed: Steps, edit: EditRequest) -> Revision:
    """`with` has any more keys for the new item."""
    revision, value_type, items = _relisted(begin, listed)
    new = starters.new_items(
        revision, listed, value_type, str(edit["add"]), dict(edit.get("with", {}))
    )
    _reorder(revision, listed, items, [*range(len(items)), *map(revision.node, new)])
    revision.edited = (*listed, len(items) + len(new) - 1)
    return revision


def _remove(begin: Begin, listed: Steps, edit: EditRequest) -> Revision:
    revision, _, items = _relisted(begin, listed)
    order: list[int | Node] = list(range(len(items)))
    gone = revision.was(listed)[edit["remove"]]
    del order[edit["remove"]]
    _reorder(revision, listed, items, order)
    if listed[-1] == "factions":
        carry_name(revision, listed, gone.name, None)
    elif listed[-1] == "shots":
        keyframes.fit_to_shots(revision, -gone.duration)
    return revision


def _move(begin: Begin, listed: Steps, edit: EditRequest) -> Revision:
    revision, _, items = _relisted(begin, listed)
    order: list[int | Node] = list(range(len(items)))
    old, new = edit["move"]
    order.insert(new, order.pop(old))
    _reorder(revision, listed, items, order)
    return revision


def _look(begin: Begin, listed: Steps, edit: EditRequest) -> Revision:
    revision, value_type, _ = _relisted(begin, listed)
    order = looks.dress(revision, listed, str(edit["look"]))
    # The words that stay may have lost their colour.
    _reorder(revision, listed, _items(revision, listed, value_type), order)
    return revision


def _shape(begin: Begin, steps: Steps, edit: EditRequest) -> Revision:
    revision, _, _ = _relisted(begin, ("outputs",))
    page_shape.reshape(revision, str(edit["shape"]))
    return revision


def _in_time(work: Callable[[Revision, Steps, Any], None], name: str) -> EditFunction:
    def operation(begin: Begin, steps: Steps, edit: EditRequest) -> Revision:
        revision = begin(keyframes.holder_of(steps))
        work(revision, steps, edit[name])
        return revision

    return operation


EditFunction = Callable[[Begin, Steps, EditRequest], Revision]
_OPERATIONS: dict[str, EditFunction] = {
    "value": _set,
    "yaml": _set,
    "add": _add,
    "remove": _remove,
    "move": _move,
    "look": _look,
    "shape": _shape,
    **{name: _in_time(work, name) for name, work in keyframes.OPERATIONS.items()},
}
