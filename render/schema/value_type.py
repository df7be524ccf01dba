"""What every kind of value can do: be read, written, described, reached into and animated."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from enum import Flag, auto
from typing import Any, Generic, NamedTuple, TypeVar

from render.base.errors import SceneError, SourceLocation, quoted
from render.schema.nodes import Node, Plain, Scalar, SequenceNode

T = TypeVar("T")
# A path as setting names and list indices, such as ("layers", 0, "width").
Steps = tuple[str | int, ...]


class Affects(Flag):
    """What changes when a setting does. A path affects all that the settings along it declare.

    A setting inside the picture that declares nothing more is taken to move shapes about, which is
    the safe assumption.
    """

    NOTHING = 0
    # It is part of what is drawn, so a track may change it during a film.
    PICTURE = auto()
    # It changes colours only, and moves nothing.
    COLOUR = auto()
    # It changes how many of the moves or pieces show, at the newest end or at the oldest.
    REVEAL = auto()
    TRAIL = auto()
    # It changes the values of a field, and so the range that they cover.
    FIELD = auto()
    # It changes what the camera sees.
    VIEW = auto()
    # It says when something shows, so a track cannot change it.
    TIMING = auto()
    # It decides what something is called, or which other settings it has. Changing it can leave a
    # path with nothing at its end.
    PATHS = auto()


class ValueRef(NamedTuple):
    """A value inside another, with the way to rebuild the whole around a new one."""

    value_type: ValueType[Any]
    value: Any
    rebuild: Callable[[Any], Any]
    # Keys and indices: however a path was spelled, these are the same.
    steps: Steps = ()
    affects: Affects = Affects.NOTHING


class Child(NamedTuple):
    """A value directly inside another, under a key or at an index."""

    step: str | int
    value_type: ValueType[Any]
    value: Any
    # What a user would call it, if not by its step.
    name: str = ""

    @property
    def is_leaf(self) -> bool:
        """Most are, and asking each one's kind for children would be most of a walk's time."""
        return self.value is None or isinstance(self.value, str | float | int)


class Assignment(NamedTuple):
    """A new value and where its path was typed; or else a way to `rework` the present one.

    `resolved` tells what a value that was left at auto, at a path, stands for.
    """

    value: Node
    place: SourceLocation
    rework: Callable[[Node], Node] | None = None
    resolved: Callable[[str], Node | None] = lambda path: None


class ValueType(Generic[T]):
    """`where` is always the dotted path of the value in hand, for messages."""

    noun = "a value"
    example = ""
    interpolates = False

    def read(self, node: Node, where: str) -> T:
        raise NotImplementedError

    def write(self, value: T) -> Plain:
        """Data that reads back as `value`."""
        return value

    def write_briefly(self, value: T) -> Plain:
        """Like `write`, without the keys that are at their defaults."""
        return self.write(value)

    def self_contained(self, node: Node) -> Node:
        """The same value, typed so that reading it opens no file, if it can be."""
        return node

    def warning(self, node: Node, in_list: bool = False) -> str:
        """Why a value that reads well may still not be what was meant, with the fix."""
        return ""

    def nearest(self, number: float) -> float:
        """The closest number that it accepts."""
        return number

    def schema(self) -> dict[str, Any]:
        """JSON Schema for what may be typed."""
        return {"type": "string"}

    def can_interpolate(self, start: T, end: T) -> bool:
        return self.interpolates

    def interpolate(self, start: T, end: T, t: float) -> T:
        raise NotImplementedError

    def implied_names(self, node: Node) -> list[str]:
        """What an item of a list can be called, though that is not typed in it."""
        return []

    def merge(self, base: Node, over: Node) -> Node:
        """What `extends` leaves when both files give this value."""
        return over

    def assign(self, node: Node, steps: Sequence[str], edit: Assignment, where: str) -> Node:
        """`node`, with the value at the end of `steps` replaced."""
        if steps:
            return self.assign_inside(node, steps, edit, where)
        return edit.rework(node) if edit.rework else edit.value

    def assign_inside(self, node: Node, steps: Sequence[str], edit: Assignment, where: str) -> Node:
        raise self.no_part(steps[0], where, edit.place)

    def part(self, value: T, step: str | int, where: str, place: SourceLocation) -> ValueRef:
        """One step of a path through values that are already read."""
        raise self.no_part(str(step), where, place)

    def type_of(self, value: T) -> ValueType[Any]:
        """The kind itself, or the one inside it that holds this value."""
        return self

    def children(self, value: T) -> Iterator[Child]:
        return iter(())

    def no_part(self, step: str, where: str, place: SourceLocation) -> SceneError:
        cause = f"{where} is {self.noun}, and has no {quoted(step)} inside"
        return SceneError(cause, f"end the path at {where}", place)

    def mismatch(self, node: Node, where: str, fix: str = "") -> SceneError:
        if self.example and not fix:
            fix = f"write it like {self.example}"
        cause = f"{where or 'a scene'} must be {self.noun}, not {_described(node)}"
        return SceneError(cause, fix, node.place)

    def text_of(self, node: Node, where: str) -> str:
        if not isinstance(node, Scalar):
            raise self.mismatch(node, where)
        return node.text.strip()


def _described(node: Node) -> str:
    if isinstance(node, SequenceNode):
        return "a list"
    if not isinstance(node, Scalar):
        return "a mapping"
    return quoted(node.text) if node.text else "empty"


def inside(where: str, step: str) -> str:
    return f"{where}.{step}" if where else step
