"""A value over time, as keyframes."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from render.schema.value_type import ValueType
from render.style.layers.visibility import Instant

EASES: dict[str, Callable[[float], float]] = {
    "linear": lambda t: t,
    "in": lambda t: t**3,
    "out": lambda t: 1 - (1 - t) ** 3,
    "in-out": lambda t: (1 - math.cos(math.pi * t)) / 2,
    # Doubles ten times over: the first moves one by one, and the last in a rush.
    "exponential": lambda t: (2 ** (10 * t) - 1) / 1023,
    # It holds, and jumps at the end of the gap.
    "step": lambda t: 0,
}
# Times closer than this are the same, so that a value arrives exactly on its frame.
INSTANT = 1e-10


class Keyframe(NamedTuple):
    """`time` is in seconds. `ease` shapes the gap that ends here."""

    time: float
    value: Any
    ease: str = "linear"


def evenly_spaced(values: Sequence[Any], seconds: float, ease: str) -> list[Keyframe]:
    gaps = max(1, len(values) - 1)
    return [Keyframe(seconds * index / gaps, value, ease) for index, value in enumerate(values)]


class Gap(NamedTuple):
    """Two keyframes, and the eased share of the way from one to the other."""

    start: Keyframe
    end: Keyframe
    fraction: float = 0


class KeyframeTrack:
    """The keyframes, in order, of the value at `path`. It holds before and after them.

    `is_listed` if they were typed as a list, with no times. A track that is `of_film` is the
    scene's own, and runs on through its shots.
    """

    def __init__(
        self,
        path: str,
        value_type: ValueType[Any],
        keyframes: Sequence[Keyframe],
        is_listed: bool = False,
        of_film: bool = False,
    ) -> None:
        self.path = path
        self.value_type = value_type
        self.keyframes = keyframes
        self.is_listed = is_listed
        self.of_film = of_film
        self.times = [keyframe.time for keyframe in keyframes]
        self.values = [keyframe.value for keyframe in keyframes]

    @property
    def moves(self) -> bool:
        return any(value != self.values[0] for value in self.values)

    def within(self, prefix: str) -> KeyframeTrack:
        path = self.path.removeprefix(prefix)
        return KeyframeTrack(path, self.value_type, self.keyframes, self.is_listed, self.of_film)

    def from_second(self, start: float) -> KeyframeTrack:
        """For a shot that starts then."""
        keyframes = [own._replace(time=own.time - start) for own in self.keyframes]
        return KeyframeTrack(self.path, self.value_type, keyframes, self.is_listed, of_film=True)

    def seconds(self, now: Instant) -> float:
        return now.film if self.of_film else now.own

    def gap_at(self, time: float) -> Gap:
        passed = bisect_right(self.times, time + INSTANT)
        start = self.keyframes[max(0, passed - 1)]
        if passed == len(self.keyframes) or time < start.time + INSTANT:
            return Gap(start, start)
        end = self.keyframes[passed]
        return Gap(start, end, EASES[end.ease]((time - start.time) / (end.time - start.time)))

    def at(self, time: float) -> Any:
        start, end, fraction = self.gap_at(time)
        return (
            self.value_type.interpolate(start.value, end.value, fraction)
            if fraction
            else start.value
        )


def values_of(tracks: Sequence[KeyframeTrack], path: str) -> list[Any]:
    """Each keyframe's value; none where the path has no track."""
    return next((track.values for track in reversed(tracks) if track.path == path), [])
