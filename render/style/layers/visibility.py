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

    shot: float
    film: float

    @classmethod
    def at(cls, seconds: float) -> Instant:
        return cls(seconds, seconds)


class ShotSpan(NamedTuple):
    """A shot's start in the film, its length, and the film's."""

    start: float
    duration: float
    film_duration: float

    def length_for(self, time: Time) -> float:
        """Return the duration of what a time counts through: the film, or this shot."""
        return self.film_duration if time.of_film else self.duration

    def local(self, time: Time) -> float:
        return time.seconds - self.start if time.of_film else time.seconds

    def since(self, time: Time, now: Instant) -> float:
        """Rounded, so that what is due on a frame comes on it."""
        return round((now.film if time.of_film else now.shot) - self.local(time), 9)

    def is_the_end(self, time: Time) -> bool:
        return time.seconds >= self.length_for(time) - 1e-9


class Visibility(NamedTuple):
    """A layer's `from`, `until` and `fade`. The fade is in seconds."""

    start: Time
    until: Time | None
    fade: float

    @property
    def is_timed(self) -> bool:
        """Whether the layer ever comes, goes or fades."""
        return bool(self.start.seconds or self.until or self.fade)

    def last_change(self, span: ShotSpan) -> float:
        """Return the second of the shot after which the layer's presence stays the same."""
        if self.until:
            return span.local(self.until)
        return span.local(self.start) + self.fade

    def presence(self, now: Instant | None, span: ShotSpan) -> float:
        """Return how much of the layer shows, from 0 to 1. `now` is None in an untimed still."""
        if now is None:
            return 0 if self.until else 1
        to_nearest_end = span.since(self.start, now)
        if self.until:
            remaining = -span.since(self.until, now)
            if remaining <= 0 and not span.is_the_end(self.until):
                return 0
            to_nearest_end = min(to_nearest_end, max(remaining, 0))
        if to_nearest_end < 0:
            return 0
        return min(1, to_nearest_end / self.fade) if self.fade else 1
