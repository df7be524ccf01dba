"""Helpers for the paths into a scene, and for the tree of nodes that is the scene as typed.

A path has two forms. Users type dotted text, such as `layers.path.width`, which may name an item of
a list in several ways. The studio works with `Steps`, such as `("layers", 0, "width")`, which are
the same however the path was spelled. A "part" is a shot or a panel.
"""

from __future__ import annotations

from collections.abc import Iterator, Sized
from itertools import count
from pathlib import Path
from typing import Any

from render.base.errors import SceneError, SourceLocation
from render.scene.page import ShotSettings
from render.scene.panel import PANEL, Panel
from render.schema.nodes import Entry, MappingNode, Node, Scalar, SequenceNode, normalise
from render.schema.paths import locate, steps_of
from render.schema.sections import Section
from render.schema.value_type import Steps, ValueType
from render.style.layers.layer import Layer

# The settings that say what type of thing a mapping is, and so which other settings it has.
TAGS = ("mark", "kind", "format")
PART_LISTS = ("shots", "panels")
LAYER_LISTS = ("layers", "add_layers", "overlay")
PLAYER_LISTS = ("factions", "walkers")
# The lists whose items are added, removed and edited one by one. Any other list, such as a pair of
# coordinates, is a single value.
ITEM_LISTS = (*LAYER_LISTS, *PART_LISTS, *PLAYER_LISTS, "outputs", "sound")
# The location of a value that comes from the page, and not from a file.
NOWHERE = SourceLocation("")
_serial_numbers = count(1)


# Nodes.


def node_at(node: Node | None, steps: Steps) -> Node | None:
    """Return the node that is typed at `steps`, or None. No shorthand or default is expanded."""
    for step in steps:
        if isinstance(node, MappingNode) and step in node.entries:
            node = node.entries[str(step)].value
        elif isinstance(node, SequenceNode) and isinstance(step, int) and step < len(node.items):
            node = node.items[step]
        else:
            return None
    return node


def with_node(node: Node, steps: Steps, value: Node | None) -> Node:
    """Return a copy of a tree with `value` at `steps`. A value of None removes what is there.

    Any mapping that is missing on the way is created.
    """
    step = steps[0]
    if len(steps) > 1:
        child = node_at(node, (step,)) or MappingNode({}, node.place)
        value = with_node(child, steps[1:], value)
    if isinstance(node, SequenceNode) and isinstance(step, int):
        items = list(node.items)
        items[step : step + 1] = [] if value is None else [value]
        return node._replace(items=tuple(items))
    mapping = node if isinstance(node, MappingNode) else MappingNode({}, node.place)
    if value is None:
        return mapping.without(str(step))
    if entry := mapping.entries.get(str(step)):
        return mapping._replace(entries={**mapping.entries, str(step): Entry(entry.key, value)})
    return mapping.put(str(step), value)


def mapping_from(entries: list[Entry], place: SourceLocation) -> MappingNode:
    """Return a mapping that has these entries, in this order."""
    return MappingNode({normalise(entry.key.text): entry for entry in entries}, place)


def descendants(node: Node, steps: Steps = ()) -> Iterator[tuple[Steps, Scalar | None, Node]]:
    """Yield every node inside one, parents first, as its steps, its YAML key and itself.

    An item of a list has None for its key. The steps that are yielded start with `steps`.
    """
    if isinstance(node, MappingNode):
        for name, (key, value) in node.entries.items():
            yield (*steps, name), key, value
            yield from descendants(value, (*steps, name))
    elif isinstance(node, SequenceNode):
        for index, item in enumerate(node.items):
            yield (*steps, index), None, item
            yield from descendants(item, (*steps, index))


def with_unique_locations(node: Node, file: Path) -> Node:
    """Give each node of a new value its own location, so that an error can be traced back to it.

    The locations are on line 0 of `file`, with a serial number as the column.
    """

    def new_location() -> SourceLocation:
        return SourceLocation(str(file), 0, next(_serial_numbers))

    place = new_location()
    if isinstance(node, MappingNode):
        entries = [
            Entry(key._replace(place=new_location()), with_unique_locations(value, file))
            for key, value in node.entries.values()
        ]
        return mapping_from(entries, place)
    if isinstance(node, SequenceNode):
        return SequenceNode(tuple(with_unique_locations(item, file) for item in node.items), place)
    return node._replace(place=place)


# Paths.


def starts_with(steps: Steps, prefix: Steps) -> bool:
    """Return whether `steps` lead to `prefix`, or to something inside it."""
    return steps[: len(prefix)] == prefix


def require_index(items: Sized, index: int) -> None:
    """Refuse an edit whose index is outside its list."""
    if not -len(items) <= index < len(items):
        raise SceneError("that item is no longer there")


def dotted(steps: Steps) -> str:
    """Return steps as a dotted path, such as "layers.0.width"."""
    return ".".join(map(str, steps))


def enclosing_part(steps: Steps) -> Steps:
    """Return the steps of the innermost part that a path leads inside, or () if there is none."""
    length = 0
    while (
        len(steps) > length + 2
        and steps[length] in PART_LISTS
        and isinstance(steps[length + 1], int)
    ):
        length += 2
    return steps[:length]


def value_at(root: Section, steps: Steps) -> Any:
    """Return the value at `steps` in a scene or a part that is already read."""
    if not steps:
        return root
    return locate(PANEL, root, dotted(steps), NOWHERE).value


def canonical_steps(root: Section, path: str) -> Steps:
    """Return the steps of a dotted path. From where it leads nowhere, they are the words as typed.

    As in a scene, `layers.NAME` leads into `add_layers` if only an added layer is called that.
    """
    value_type: ValueType[Any] = PANEL
    value: Any = root
    steps: Steps = ()
    words = steps_of(path, NOWHERE)
    for index, word in enumerate(words):
        if word == "layers" and _names_added_layer(value, words[index + 1 :]):
            word = "add_layers"
        try:
            inner = value_type.part(value, word, "", NOWHERE)
        except SceneError:
            return (*steps, *words[index:])
        value_type = inner.value_type
        value = inner.value
        steps += inner.steps
    return steps


def _names_added_layer(panel: object, words: list[str]) -> bool:
    """Return whether the first word names an added layer of a panel, and none of its `layers`."""
    if not (isinstance(panel, Panel) and words):
        return False
    is_added = any(words[0] in layer_names(layer) for layer in panel.add_layers)
    return is_added and not any(words[0] in layer_names(layer) for layer in panel.layers)


def layer_names(layer: Layer) -> list[str]:
    """Return the words by which a path may refer to a layer: its name, if any, and its mark."""
    return [normalise(word) for word in (layer.name, layer.mark) if word]


def readable_path(root: Section, steps: Steps) -> str:
    """Return a path as a person would type it, with each item's name wherever that is unique."""
    value_type: ValueType[Any] = PANEL
    value: Any = root
    words: Steps = ()
    for index, step in enumerate(steps):
        child = next((child for child in value_type.children(value) if child.step == step), None)
        if child is None:
            return dotted((*words, *steps[index:]))
        words += (child.name if is_usable_in_path(child.name) else step,)
        value_type = child.value_type
        value = child.value
    return dotted(words)


def is_usable_in_path(name: str) -> bool:
    """Return whether a name can be one word of a dotted path, and not be taken for an index."""
    return name.replace("-", "").replace("_", "").isalnum() and not name.isdigit()


# Layers.


def typed_added_layers(panel: Panel, outer: Panel) -> tuple[Layer, ...]:
    """Return the layers that a panel's own `add_layers` lists. `outer` is the page that has it.

    Once a scene is read, a panel's `add_layers` ends with those of its shot, which are not typed in
    the panel and so cannot be edited there.
    """
    return panel.add_layers[: len(panel.add_layers) - len(outer.add_layers)]


def editable_layers(scene: Panel, part: Steps) -> dict[Steps, Layer]:
    """Return the `layers` and typed `add_layers` of a part, or of the scene, by their steps."""
    panel: Panel = value_at(scene, part)
    lists = {
        "layers": panel.layers,
        "add_layers": typed_added_layers(panel, value_at(scene, part[:-2])),
    }
    return {
        (*part, name, index): layer
        for name, layers in lists.items()
        for index, layer in enumerate(layers)
    }


def where_typed(scene: Panel, steps: Steps) -> Steps:
    """Redirect a path to the shot's `add_layers`, if it reaches one of those through a panel."""
    match steps:
        case ("shots", int(), "panels", int(), "add_layers", int(index), *rest):
            shot = steps[:2]
            count = len(typed_added_layers(value_at(scene, steps[:4]), value_at(scene, shot)))
            if index >= count:
                return (*shot, "add_layers", index - count, *rest)
    return steps


def parts_inside(page: Panel, steps: Steps = ()) -> Iterator[tuple[Steps, Panel]]:
    """Yield every shot and panel inside a scene or a part, with steps that start with `steps`."""
    for name in PART_LISTS:
        for index, part in enumerate(getattr(page, name, ())):
            yield (*steps, name, index), part
            yield from parts_inside(part, (*steps, name, index))


def part_title(part: Panel, index: int) -> str:
    """Return a shot's or a panel's name, or else its number, as in "Panel 2"."""
    noun = "shot" if isinstance(part, ShotSettings) else "panel"
    name: str = getattr(part, "name", None) or f"{noun}{index + 1}"
    number = name.removeprefix(noun)
    return f"{noun.capitalize()} {number}" if number.isdigit() else name
