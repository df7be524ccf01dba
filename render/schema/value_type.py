"""The base class of value types, which read, write, edit and animate a setting's value."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from enum import Flag, auto
from typing import Any, Generic, TypeVar

from render.base.errors import SceneError, SourceLocation, quoted
from render.base.named_tuple import NamedTuple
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
    # It changes how loud a sound is, which a track may also do.
    SOUND = auto()
    # It says when something shows, so a track cannot change it.
    TIMING = auto()
    # It decides what something is called, or which other settings it has. Changing it can leave a
    # path with nothing at its end.
    PATHS = auto()


class ValueRef(NamedTuple):
    """A reference to a value inside another, as the end of a path."""

    value_type: ValueType[Any]
    value: Any
    # Returns a copy of the outer value, with a new value in place of this one.
    rebuild: Callable[[Any], Any]
    # The path as setting names and indices, which are the same however the path was spelled.
    steps: Steps = ()
    affects: Affects = Affects.NOTHING


class Child(NamedTuple):
    """A value directly inside another, under a setting's name or at an index."""

    step: str | int
    value_type: ValueType[Any]
    value: Any
    # What a user would call it in a path, if not by its step.
    name: str = ""

    @property
    def is_leaf(self) -> bool:
        """Whether it is plainly a value with nothing inside it.

        Most values are, and asking each one's type for children would take most of a traversal's
        time.
        """
        return self.value is None or isinstance(self.value, str | float | int)


class Assignment(NamedTuple):
    """An edit to the value at the end of a path, in a scene as typed."""

    # The new value.
    value: Node
    # Where the path was typed.
    place: SourceLocation
    # If given, this computes the new value from the present one, in place of `value`.
    rework: Callable[[Node], Node] | None = None
    # Returns what a value that was left at auto stands for, given its path.
    resolved: Callable[[str], Node | None] = lambda path: None


class ValueType(Generic[T]):
    """How one type of value is read, written, described, edited and animated.

    To write a value type, set `noun` and `example`, and implement `read`. One instance serves every
    scene, so it must keep no state. The values that it returns must be immutable and hashable,
    since they become parts of cache keys. Everything else has a default. The methods are called in
    this order:

    - On the scene as typed, `merge` applies `extends`, and `assign` applies each `--set`, variant
      of a sweep and edit in the studio. A type with values inside it overrides `assign_inside`.
    - Whenever a scene is read, `warning` is called for each setting that was given, and `read` for
      every setting.
    - On the scene as read, `part` follows a path and `children` lists what is inside. A type with
      values inside it overrides both.
    - For a track, `can_interpolate` says whether two keyframes can be blended, and `interpolate`
      blends them for each frame. To allow that, set `interpolates` and implement `interpolate`.
    - `write` is called for `--print`, recipes and the studio, and `schema` for `--schema`. Override
      `write` unless the value is already plain data.

    In every method, `where` is the dotted path of the value in hand, for use in messages.
    """

    # For messages, as in "width must be a number" and "write it like 0.25".
    noun = "a value"
    example = ""
    # Whether a track can blend any two of its values.
    interpolates = False
    # Whether it is typed as a heading with settings under it. Those may all be commented out, so a
    # key with nothing after it is then no mistake.
    is_heading = False

    def read(self, node: Node, where: str) -> T:
        """Convert a node to a value, or raise a `SceneError` such as `self.mismatch(...)`."""
        raise NotImplementedError

    def write(self, value: T) -> Plain:
        """Return plain data that reads back as `value`."""
        return value

    def write_briefly(self, value: T) -> Plain:
        """Like `write`, but leave out the settings that are at their defaults."""
        return self.write(value)

    def self_contained(self, node: Node) -> Node:
        """Return the same value, typed so that reading it opens no file, if that is possible."""
        return node

    def warning(self, node: Node, in_list: bool = False) -> str:
        """Return why a valid value may still not be what was meant, with the fix; or else "".

        `in_list` says that the node is one of several, as in a range or a track.
        """
        return ""

    def nearest(self, number: float) -> float:
        """Round a number to the closest one that it accepts, for the ranges of a sweep."""
        return number

    def schema(self) -> dict[str, Any]:
        """Return the JSON Schema of what may be typed."""
        return {"type": "string"}

    def can_interpolate(self, start: T, end: T) -> bool:
        """Return whether `interpolate` can blend these two values."""
        return self.interpolates

    def interpolate(self, start: T, end: T, t: float) -> T:
        """Return the value that is a fraction `t` of the way from `start` to `end`."""
        raise NotImplementedError

    def implied_names(self, node: Node) -> list[str]:
        """Return names that a path may use for an item of a list, though they are not typed."""
        return []

    def merge(self, base: Node, over: Node) -> Node:
        """Combine a value from an extended file, `base`, with the one that overrides it."""
        return over

    def assign(self, node: Node, steps: Sequence[str], edit: Assignment, where: str) -> Node:
        """Return `node` with the value at the end of the path `steps` replaced."""
        if steps:
            return self.assign_inside(node, steps, edit, where)
        return edit.rework(node) if edit.rework else edit.value

    def assign_inside(self, node: Node, steps: Sequence[str], edit: Assignment, where: str) -> Node:
        """Do the work of `assign` when there is at least one step."""
        raise self.no_part(steps[0], where, edit.place)

    def part(self, value: T, step: str | int, where: str, place: SourceLocation) -> ValueRef:
        """Follow one step of a path into a value that is already read."""
        raise self.no_part(str(step), where, place)

    def type_of(self, value: T) -> ValueType[Any]:
        """Return the value type that really holds `value`: this one, or one that it wraps."""
        return self

    def children(self, value: T) -> Iterator[Child]:
        """Yield the values that are directly inside `value`."""
        return iter(())

    def no_part(self, step: str, where: str, place: SourceLocation) -> SceneError:
        """Return the error for a path that goes on into a value with nothing inside."""
        cause = f"{where} is {self.noun}, and has no {quoted(step)} inside"
        return SceneError(cause, f"end the path at {where}", place)

    def mismatch(self, node: Node, where: str, fix: str = "") -> SceneError:
        """Return the error for a node that is not of this type. The default fix is `example`."""
        if self.example and not fix:
            fix = f"write it like {self.example}"
        cause = f"{where or 'a scene'} must be {self.noun}, not {_described(node)}"
        return SceneError(cause, fix, node.place)

    def text_of(self, node: Node, where: str) -> str:
        """Return a scalar's text without surrounding space. Any other node is an error."""
        if not isinstance(node, Scalar):
            raise self.mismatch(node, where)
        return node.text.strip()


def _described(node: Node) -> str:
    """Describe a node for a message."""
    if isinstance(node, SequenceNode):
        return "a list"
    if not isinstance(node, Scalar):
        return "a mapping"
    return quoted(node.text) if node.text else "empty"


def join_path(where: str, step: str) -> str:
    """Return the dotted path that is one step further than `where`."""
    return f"{where}.{step}" if where else step
