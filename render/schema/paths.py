"""Dotted paths, such as layers.path.width, into a scene as typed or as read."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from render import limits
from render.errors import Place, SceneError, quoted
from render.schema.kind import Edit, Kind, Part, inside
from render.schema.nodes import Node, normal


class Change(NamedTuple):
    """A new value for a path, and where the path was typed."""

    path: str
    value: Node
    place: Place


def steps_of(path: str, place: Place) -> list[str]:
    steps = [normal(step) for step in path.replace("[", ".").replace("]", "").split(".")]
    limits.NESTING.enforce(len(steps), "shorten the path", place)
    if not all(steps):
        fix = "join keys with dots, like layers.path.width"
        raise SceneError(f"{quoted(path)} is not a path", fix, place)
    return steps


def assign(kind: Kind[Any], tree: Node, path: str, value: Node, place: Place) -> Node:
    """`tree` with one value changed, through shorthands and defaults."""
    return kind.assign(tree, steps_of(path, place), Edit(value, place), "")


def locate(kind: Kind[Any], root: Any, path: str, place: Place) -> Part:
    """The value at `path`. Its `rebuild` gives a whole new root."""
    chain = [Part(kind, root, lambda new: new)]
    where = ""
    for step in steps_of(path, place):
        chain.append(chain[-1].kind.part(chain[-1].value, step, where, place))
        where = inside(where, step)

    def rebuild(new: Any) -> Any:
        for part in reversed(chain):
            new = part.rebuild(new)
        return new

    return chain[-1]._replace(rebuild=rebuild)


class Visit(NamedTuple):
    steps: tuple[str | int, ...]
    kind: Kind[Any]
    value: Any

    @property
    def path(self) -> str:
        return ".".join(map(str, self.steps))


def walk(kind: Kind[Any], value: Any, steps: tuple[str | int, ...] = ()) -> Iterator[Visit]:
    """Every value inside one that is already read, each before its own children."""
    for child in kind.children(value):
        visit = Visit((*steps, child.step), child.kind, child.value)
        yield visit
        yield from walk(child.kind, child.value, visit.steps)
