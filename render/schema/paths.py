"""Dotted paths, such as layers.path.width, into a scene as typed or as read."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from render.base import limits
from render.base.errors import SceneError, SourceLocation, quoted
from render.base.named_tuple import NamedTuple
from render.schema.nodes import Node, normalise, to_node
from render.schema.sections import Record, S
from render.schema.value_type import Affects, Assignment, Steps, ValueRef, ValueType, join_path


class Change(NamedTuple):
    """A new value for a path, and where the path was typed."""

    path: str
    value: Node
    place: SourceLocation


def steps_of(path: str, place: SourceLocation) -> list[str]:
    """Split a path into its steps, in their normalised form. `layers[0]` means `layers.0`."""
    steps = [normalise(step) for step in path.replace("[", ".").replace("]", "").split(".")]
    limits.NESTING.enforce(len(steps), "shorten the path", place)
    if not all(steps):
        fix = "join keys with dots, like layers.path.width"
        raise SceneError(f"{quoted(path)} is not a path", fix, place)
    return steps


def assign(
    value_type: ValueType[Any],
    tree: Node,
    change: Change,
    rework: Callable[[Node], Node] | None = None,
) -> Node:
    """Return a scene as typed with one value changed, expanding shorthands and defaults on the way.

    If `rework` is given, it computes the new value from the present one.
    """
    edit = _assignment_for(value_type, tree, change)._replace(rework=rework)
    return value_type.assign(tree, steps_of(change.path, change.place), edit, "")


def _assignment_for(value_type: ValueType[Any], tree: Node, change: Change) -> Assignment:
    """Return a change as an `Assignment`, which can look up what an `auto` in `tree` stands for."""

    def resolved(path: str) -> Node | None:
        try:
            part = locate(value_type, value_type.read(tree, ""), path, change.place)
        except SceneError:  # a later change may yet make the tree valid
            return None
        if part.value is None:
            return None
        return to_node(part.value_type.write_briefly(part.value), change.place)

    return Assignment(change.value, change.place, resolved=resolved)


def locate(
    value_type: ValueType[Any], root: Any, path: str | Sequence[str | int], place: SourceLocation
) -> ValueRef:
    """Return the value at `path`, which is dotted text or steps. Its `rebuild` gives a new root."""
    chain = [ValueRef(value_type, root, lambda new: new)]
    where = ""
    for step in steps_of(path, place) if isinstance(path, str) else path:
        chain.append(chain[-1].value_type.part(chain[-1].value, step, where, place))
        where = join_path(where, str(step))

    def rebuild(new: Any) -> Any:
        for part in reversed(chain):
            new = part.rebuild(new)
        return new

    steps: Steps = ()
    affects = Affects.NOTHING
    for part in chain:
        steps += part.steps
        affects |= part.affects
    return chain[-1]._replace(rebuild=rebuild, steps=steps, affects=affects)


def with_value(section: S, path: str | Steps, value: Any, place: SourceLocation) -> S:
    """Return a copy of a section with the value at `path` replaced. An error points at `place`."""
    changed: S = locate(Record(type(section)), section, path, place).rebuild(value)
    return changed


class Visit(NamedTuple):
    """One value that `walk` found, with its path from the root."""

    steps: Steps
    value_type: ValueType[Any]
    value: Any
    # The path as a user would write it.
    where: str = ""

    @property
    def path(self) -> str:
        """Its dotted path, with an index for each item of a list."""
        return ".".join(map(str, self.steps))


def walk(
    value_type: ValueType[Any], value: Any, enters: Callable[[Visit], bool] = lambda visit: True
) -> Iterator[Visit]:
    """Yield every value inside one that is already read, each before its own children.

    A value's children are left out unless `enters` is true of it.
    """
    return _walk(Visit((), value_type, value), enters)


def _walk(parent: Visit, enters: Callable[[Visit], bool]) -> Iterator[Visit]:
    for child in parent.value_type.children(parent.value):
        where = join_path(parent.where, child.name or str(child.step))
        visit = Visit((*parent.steps, child.step), child.value_type, child.value, where)
        yield visit
        if not child.is_leaf and enters(visit):
            yield from _walk(visit, enters)
