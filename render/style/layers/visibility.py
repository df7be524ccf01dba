"""When a layer shows."""

from __future__ import annotations

from typing import Any, NamedTuple

from render.schema.nodes import MappingNode, Node, Plain, Scalar, SequenceNode, normal, word_of
from render.schema.scalars import Number, tidy
from render.schema.value_type import ValueType

SECONDS = Number(0, 1e6, usual=(0, 10), unit="seconds")
_OF_FILM = " of film"


class Time(NamedTuple):
    """In a shot, it counts from the shot's start unless it is `of_film`."""

    seconds: float
    of_film: bool = False


class TimeType(ValueType[Time]):
    noun = "a time"
    example = "3 or 2.5s"

    def read(self, node: Node, where: str) -> Time:
        text = self.text_of(node, where).lower()
        seconds = SECONDS.read(Scalar(text.removesuffix(_OF_FILM), node.place), where)
        return Time(seconds, text.endswith(_OF_FILM))

    def write(self, value: Time) -> Plain:
        return f"{tidy(value.seconds)}{_OF_FILM}" if value.of_film else tidy(value.seconds)

    def schema(self) -> dict[str, Any]:
        return {"type": ["number", "string"], "minimum": 0}


class Fade(Number):
    interpolates = False


def on_the_films_clock(path: str, node: Node) -> Node:
    """A value as a shot inherits it: its `from` and `until` still count from the film's start."""
    if isinstance(node, SequenceNode):
        return node._replace(items=tuple(on_the_films_clock(path, item) for item in node.items))
    if isinstance(node, MappingNode):
        if "to" in node.entries:  # a sweep's steps
            return node
        for name, (key, value) in node.entries.items():
            node = node.put(key.text, on_the_films_clock(name, value), key.place)
        return node
    is_time = normal(path).rpartition(".")[2] in ("from", "until")
    if is_time and any(map(str.isdigit, node.text)) and not word_of(node).endswith(_OF_FILM):
        return node._replace(text=node.text + _OF_FILM)
    return node


class Instant(NamedTuple):
    """Seconds into a shot. The two differ only on its last frame, which shows its very end while
    the film's clock goes on evenly."""

    own: float
    film: float

    @classmethod
    def at(cls, seconds: float) -> Instant:
        return cls(seconds, seconds)


class ShotSpan(NamedTuple):
    """A shot's start in the film, its length, and the film's."""

    start: float
    duration: float
    film_duration: float

    def local(self, time: Time) -> float:
        return time.seconds - self.start if time.of_film else time.seconds

    def since(self, time: Time, now: Instant) -> float:
        """Rounded, so that what is due on a frame comes on it."""
        return round((now.film if time.of_film else now.own) - self.local(time), 9)

    def is_the_end(self, time: Time) -> bool:
        return time.seconds >= (self.film_duration if time.of_film else self.duration) - 1e-9
