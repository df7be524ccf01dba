"""The times at which a layer appears and disappears, and the two clocks that they count on.

A film may be made of several shots. A time counts from the start of its shot, unless it is written
like "8 of film", and then it counts from the start of the film.
"""

from __future__ import annotations

from typing import Any

from render.base.named_tuple import NamedTuple
from render.schema.nodes import MappingNode, Node, Plain, Scalar, SequenceNode, normalise, word_of
from render.schema.scalars import Number, tidy_number
from render.schema.value_type import ValueType

SECONDS = Number(0, 1e6, usual=(0, 10), unit="seconds")
_OF_FILM = " of film"


class Time(NamedTuple):
    """A time that is typed in a scene."""

    seconds: float
    # Whether it counts from the start of the film, and not from the start of its shot.
    of_film: bool = False


class TimeType(ValueType[Time]):
    """The value type of a `Time`, such as 3, 2.5s or "8 of film"."""

    noun = "a time"
    example = "3 or 2.5s"

    def read(self, node: Node, where: str) -> Time:
        text = self.text_of(node, where).lower()
        seconds = SECONDS.read(Scalar(text.removesuffix(_OF_FILM), node.place), where)
        return Time(seconds, text.endswith(_OF_FILM))

    def write(self, value: Time) -> Plain:
        if value.of_film:
            return f"{tidy_number(value.seconds)}{_OF_FILM}"
        return tidy_number(value.seconds)

    def schema(self) -> dict[str, Any]:
        return {"type": ["number", "string"], "minimum": 0}


class FadeType(Number):
    """The value type of a fade's length in seconds, which a track cannot interpolate."""

    interpolates = False


def on_the_films_clock(path: str, node: Node) -> Node:
    """Return the value at `path` with "of film" added to each `from` and `until` inside it.

    A shot inherits the scene's values through this, so that their times keep their meaning.
    """
    if isinstance(node, SequenceNode):
        return node._replace(items=tuple(on_the_films_clock(path, item) for item in node.items))
    if isinstance(node, MappingNode):
        if "to" in node.entries:  # This is a sweep's range, whose `from` is not a time.
            return node
        for name, (key, value) in node.entries.items():
            node = node.put(key.text, on_the_films_clock(name, value), key.place)
        return node
    is_time = normalise(path).rpartition(".")[2] in ("from", "until")
    is_number = any(map(str.isdigit, node.text))
    if is_time and is_number and not word_of(node).endswith(_OF_FILM):
        return node._replace(text=node.text + _OF_FILM)
    return node


class Instant(NamedTuple):
    """The moment that a frame shows, in seconds into its shot, on each of the two clocks.

    The two differ only on a shot's last frame, which shows the very end of the shot while the
    film's clock goes on evenly.
    """

    shot: float
    film: float

    @classmethod
    def at(cls, seconds: float) -> Instant:
        """Return the moment at which both clocks are `seconds` into the shot."""
        return cls(seconds, seconds)


class ShotSpan(NamedTuple):
    """Where a shot lies in its film. All three values are in seconds."""

    start: float
    duration: float
    film_duration: float

    def length_for(self, time: Time) -> float:
        """Return the duration of what a time counts through: the film, or this shot."""
        return self.film_duration if time.of_film else self.duration

    def local(self, time: Time) -> float:
        """Return a time in seconds from the start of this shot."""
        return time.seconds - self.start if time.of_film else time.seconds

    def seconds_since(self, time: Time, now: Instant) -> float:
        """Return the seconds from `time` to `now`, which are negative if it is still to come."""
        clock = now.film if time.of_film else now.shot
        # Rounding makes sure that what is due exactly on a frame happens on that frame.
        return round(clock - self.local(time), 9)

    def is_the_end(self, time: Time) -> bool:
        """Return whether a time is at or past the end of the shot or film that it counts in."""
        return time.seconds >= self.length_for(time) - 1e-9


class Visibility(NamedTuple):
    """When a layer shows: its settings `from`, `until` and `fade`. The fade is in seconds."""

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
        to_nearest_end = span.seconds_since(self.start, now)
        if self.until:
            remaining = -span.seconds_since(self.until, now)
            # A layer that lasts until the very end is still there in the last frame.
            if remaining <= 0 and not span.is_the_end(self.until):
                return 0
            to_nearest_end = min(to_nearest_end, max(remaining, 0))
        if to_nearest_end < 0:
            return 0
        if not self.fade:
            return 1
        return min(1, to_nearest_end / self.fade)
