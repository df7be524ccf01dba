"""The edits that add, duplicate, remove and move the items of a list, such as layers or shots."""

from __future__ import annotations

from typing import Any

from render.base.errors import SceneError
from render.scene.panel import PANEL
from render.schema.containers import ListOf
from render.schema.nodes import MappingNode, Node, SequenceNode, normalise, word_of
from render.schema.paths import locate
from render.schema.sections import SectionType
from render.schema.value_type import Steps
from render.studio.edit import durations, placement, players, starters
from render.studio.edit.references import update_names, update_paths
from render.studio.edit.repair import repair
from render.studio.edit.revision import EditRequest, Revision, StartRevision
from render.studio.trees import (
    LAYER_LISTS,
    NOWHERE,
    PLAYER_LISTS,
    dotted,
    enclosing_part,
    is_usable_in_path,
    require_index,
)


def list_type(revision: Revision, list_steps: Steps) -> ListOf[Any]:
    """Return the value type of the list at a path, or refuse a path that is not of a list."""
    value_type = locate(PANEL, revision.scene, dotted(list_steps), NOWHERE).value_type
    if not isinstance(value_type, ListOf):
        raise SceneError(f"{dotted(list_steps)} is not a list")
    return value_type


def typed_items(revision: Revision, list_steps: Steps) -> tuple[Node, ...]:
    """Return the nodes that the tree has for a list's items."""
    typed = revision.node(list_steps) or revision.new_node([])
    return list_type(revision, list_steps).items_of(typed)


def write_out(revision: Revision, list_steps: Steps) -> list[int | Node]:
    """Make a list explicit in the tree, if it is a default or a lone item.

    Returns the indices of its items, as an order that can be changed and given to `rearrange`.
    """
    value_type = list_type(revision, list_steps)

    def as_sequence(node: Node) -> Node:
        return revision.located(SequenceNode(value_type.items_of(node), node.place))

    if not isinstance(revision.node(list_steps), SequenceNode):
        revision.assign(list_steps, revision.new_node(None), as_sequence)
    return list(range(len(typed_items(revision, list_steps))))


def rearrange(revision: Revision, list_steps: Steps, order: list[int | Node]) -> None:
    """Rebuild a list that is written out, and update the paths that lead into it.

    `order` has the old index of each item that stays, and the node of each item that is new.
    """
    typed = revision.node(list_steps)
    assert isinstance(typed, SequenceNode)
    value_type = list_type(revision, list_steps)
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
            names = [name for name in value_type.names_of(item) if name in new_by_name]
            new_indices.append(new_by_name[names[0]] if names else None)
    update_paths(revision, list_steps, value_type, new_indices)
    players.keep_colours(revision, list_steps, order)
    if list_steps[-1] == "add_layers" and not items:
        revision.put(list_steps, None)


def list_for_new_items(revision: Revision, list_steps: Steps) -> Steps:
    """Return the list that a new item really goes in.

    A layer for a part that inherits its `layers` goes into `add_layers`, so that later changes to
    the scene's layers still reach that part. It also goes there if the part has added layers
    already, so that it is drawn on top.
    """
    if list_steps == (*revision.scope, "layers") and revision.scope:
        added_steps = (*revision.scope, "add_layers")
        if revision.inherits("layers") or typed_items(revision, added_steps):
            return added_steps
    return list_steps


def add_item(start: StartRevision, list_steps: Steps, edit: EditRequest) -> Revision:
    """Add an item to a list, where it covers no other. The edit's `with` has any settings."""
    revision = start(enclosing_part(list_steps))
    list_steps = list_for_new_items(revision, list_steps)
    order = write_out(revision, list_steps)
    value_type = list_type(revision, list_steps)
    tag = str(edit["add"])
    settings = placement.for_new_item(revision, list_steps, tag) | dict(edit.get("with", {}))
    index = len(order)
    if list_steps[-1] == "panels" and "box" not in settings:
        index = placement.end_of_grid(revision, list_steps)
    items = starters.new_items(revision, list_steps, value_type, tag, settings)
    order[index:index] = map(revision.new_node, items)
    rearrange(revision, list_steps, order)
    revision.edited = (*list_steps, index + len(items) - 1)
    return _with_overlay_inherited(start, revision)


def duplicate_item(start: StartRevision, list_steps: Steps, edit: EditRequest) -> Revision:
    """Put a copy of an item after it, under a new name, and beside it if it has a place."""
    index = int(edit["duplicate"])
    scratch = start(enclosing_part(list_steps))
    require_index(write_out(scratch, list_steps), index)
    value_type = list_type(scratch, list_steps)
    if not isinstance(value_type.item, SectionType):
        raise SceneError(f"the items of {dotted(list_steps)} cannot be duplicated")
    copy = value_type.item.mapping_of(typed_items(scratch, list_steps)[index], "")
    original = scratch.old_value(list_steps)[index]

    revision = start(enclosing_part(list_steps))
    new_steps = list_for_new_items(revision, list_steps)
    order = write_out(revision, new_steps)
    changes = placement.for_copy(revision, list_steps, original)
    names = [name for setting in value_type.naming if (name := getattr(original, setting))]
    if names and "name" in value_type.naming:
        stem = names[0].rstrip("0123456789") or names[0]
        changes["name"] = next(starters.free_names(revision, new_steps, value_type, stem))
    for name, value in changes.items():
        copy = copy.put(name, revision.new_node(value))
    new_index = index + 1 if new_steps == list_steps else len(order)
    order.insert(new_index, revision.located(copy))
    rearrange(revision, new_steps, order)
    revision.edited = (*new_steps, new_index)
    return _with_overlay_inherited(start, revision)


def _with_overlay_inherited(start: StartRevision, added: Revision) -> Revision:
    """Redo an addition to a shot's inherited overlay, so that the shot goes on inheriting.

    An overlay has nothing like `add_layers`. So the scene's overlay gets a hidden layer, which the
    shot shows and fills in under its `set`. Any other addition is returned as it is.
    """
    assert added.edited is not None
    if added.edited[-2] != "overlay" or not added.inherits("overlay"):
        return added
    layer = added.node(added.edited)
    assert isinstance(layer, MappingNode)
    revision = start(())
    revision.notes = list(added.notes)
    changes = layer.without("mark", "name", "file")
    hidden = layer.without(*changes.entries).put("hidden", revision.new_node(True))
    order = write_out(revision, ("overlay",))
    rearrange(revision, ("overlay",), [*order, hidden])
    revision.edited = ("overlay", len(order))
    name = word_of(layer.get("name") or layer.get("mark"))
    steps = (*added.scope, "overlay", name if is_usable_in_path(name) else len(order))
    revision.assign((*steps, "hidden"), revision.new_node(False))
    for setting, (_, value) in changes.entries.items():
        revision.assign((*steps, setting), value)
    try:
        repair(revision)
    except SceneError:  # Another shot cannot have it, as if it is a legend with nothing to explain.
        return added
    revision.note("The new layer shows in this shot alone. The scene lists it too, as hidden.")
    return revision


def refuse_taken_name(revision: Revision, item_steps: Steps, name: str) -> None:
    """Refuse to give an item the name that another in its list has."""
    list_steps = item_steps[:-1]
    item = revision.old_value(item_steps)
    others = revision.old_value(list_steps)
    noun = str(list_steps[-1]).removesuffix("s")
    if list_steps[-1] in ("layers", "add_layers"):
        others = revision.old_value(list_steps[:-1]).all_layers
    if list_steps[-1] in LAYER_LISTS:
        noun = "layer"
    for other in others:
        if other is not item and other.name and normalise(other.name) == name:
            raise SceneError(f"another {noun} is called {other.name}", "choose another name")


def remove_item(start: StartRevision, list_steps: Steps, edit: EditRequest) -> Revision:
    """Remove an item from a list, along with whatever refers to it."""
    revision = start(enclosing_part(list_steps))
    order = write_out(revision, list_steps)
    require_index(order, edit["remove"])
    removed = revision.old_value(list_steps)[edit["remove"]]
    del order[edit["remove"]]
    rearrange(revision, list_steps, order)
    if list_steps[-1] in PLAYER_LISTS and removed.name:
        update_names(revision, list_steps, removed.name, None)
    elif list_steps[-1] == "shots":
        durations.fit_to_shots(revision, -removed.duration)
    return revision


def move_item(start: StartRevision, list_steps: Steps, edit: EditRequest) -> Revision:
    """Move an item to another index of its list."""
    revision = start(enclosing_part(list_steps))
    order = write_out(revision, list_steps)
    old_index, new_index = edit["move"]
    require_index(order, old_index)
    order.insert(new_index, order.pop(old_index))
    rearrange(revision, list_steps, order)
    return revision
