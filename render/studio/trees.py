"""Reaching into a scene as typed, by keys and indices."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from render.base.errors import SceneError, SourceLocation
from render.scene.panel import PANEL
from render.schema.nodes import Entry, MappingNode, Node, Scalar, SequenceNode, normal
from render.schema.paths import steps_of
from render.schema.sections import Section
from render.schema.value_type import ValueType

Steps = tuple[str | int, ...]
# The lists whose items are things of their own, and not parts of one value.
THINGS = ("layers", "overlay", "outputs", "factions", "walkers", "panels", "shots", "sound")
PARTS = ("shots", "panels")
NOWHERE = SourceLocation("")
_serials = count(1)


def at(node: Node | None, steps: Steps) -> Node | None:
    for step in steps:
        if isinstance(node, MappingNode) and step in node.entries:
            node = node.entries[str(step)].value
        elif isinstance(node, SequenceNode) and isinstance(step, int) and step < len(node.items):
            node = node.items[step]
        else:
            return None
    return node


def replaced(node: Node, steps: Steps, value: Node | None) -> Node:
    """With None, without what is at `steps`. Any mapping that is missing on the way is made."""
    step = steps[0]
    if steps[1:]:
        value = replaced(at(node, (step,)) or MappingNode({}, node.place), steps[1:], value)
    if isinstance(node, SequenceNode) and isinstance(step, int):
        own = () if value is None else (value,)
        return node._replace(items=(*node.items[:step], *own, *node.items[step + 1 :]))
    mapping = node if isinstance(node, MappingNode) else MappingNode({}, node.place)
    if value is None:
        return mapping.without(str(step))
    if entry := mapping.entries.get(str(step)):
        return mapping._replace(entries={**mapping.entries, str(step): Entry(entry.key, value)})
    return mapping.put(str(step), value)


def mapping_of(entries: list[Entry], place: SourceLocation) -> MappingNode:
    return MappingNode({normal(entry.key.text): entry for entry in entries}, place)


def descendants(node: Node, steps: Steps = ()) -> Iterator[tuple[Steps, Scalar | None, Node]]:
    """Each with its key, if it has one, and each before its own."""
    if isinstance(node, MappingNode):
        for name, (key, value) in node.entries.items():
            yield (*steps, name), key, value
            yield from descendants(value, (*steps, name))
    elif isinstance(node, SequenceNode):
        for index, item in enumerate(node.items):
            yield (*steps, index), None, item
            yield from descendants(item, (*steps, index))


def stamped(node: Node, file: Path) -> Node:
    """With a place of its own for each value, so that an error can be traced back to it."""
    place = SourceLocation(str(file), 0, next(_serials))
    if isinstance(node, MappingNode):
        entries = [
            Entry(key._replace(place=place._replace(column=next(_serials))), stamped(value, file))
            for key, value in node.entries.values()
        ]
        return mapping_of(entries, place)
    if isinstance(node, SequenceNode):
        return SequenceNode(tuple(stamped(item, file) for item in node.items), place)
    return node._replace(place=place)


def begins(steps: Steps, start: Steps) -> bool:
    return steps[: len(start)] == start


def joined(steps: Steps) -> str:
    return ".".join(map(str, steps))


def scope_of(steps: Steps) -> Steps:
    """The shot or panel, or the shot's panel, that these lead inside."""
    length = 0
    while len(steps) > length + 2 and steps[length] in PARTS and isinstance(steps[length + 1], int):
        length += 2
    return steps[:length]


def canonical(root: Section, path: str) -> Steps:
    """However a path is spelled, these are the same. Once it leads nowhere, it is as typed."""
    value_type: ValueType[Any] = PANEL
    value: Any = root
    steps: Steps = ()
    typed = steps_of(path, NOWHERE)
    for done, step in enumerate(typed):
        try:
            part = value_type.part(value, step, "", NOWHERE)
        except SceneError:
            return (*steps, *typed[done:])
        value_type = part.value_type
        value = part.value
        steps += part.steps
    return steps


def spoken(root: Section, steps: Steps) -> str:
    """As a person would type it: with each item's name, where that tells it from the others."""
    value_type: ValueType[Any] = PANEL
    value: Any = root
    words: list[str | int] = []
    for done, step in enumerate(steps):
        child = next((own for own in value_type.children(value) if own.step == step), None)
        if child is None:
            return joined((*words, *steps[done:]))
        words.append(child.name if is_a_step(child.name) else step)
        value_type = child.value_type
        value = child.value
    return joined(tuple(words))


def is_a_step(name: str) -> bool:
    return name.replace("-", "").replace("_", "").isalnum() and not name.isdigit()
