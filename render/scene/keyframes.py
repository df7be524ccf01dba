"""A value over time, as keyframes."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from render.schema.kind import Kind

EASES: dict[str, Callable[[float], float]] = {
    "linear": lambda t: t,
    "in": lambda t: t**3,
    "out": lambda t: 1 - (1 - t) ** 3,
    "in-out": lambda t: (1 - math.cos(math.pi * t)) / 2,
    # Doubles ten times over: the first moves one by one, and the last in a rush.
    "exponential": lambda t: (2 ** (10 * t) - 1) / 1023,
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


class KeyedTrack:
    """The keyframes, in order, of the value at `path`. It holds before and after them."""

    def __init__(self, path: str, kind: Kind[Any], keyframes: Sequence[Keyframe]) -> None:
        self.path = path
        self.kind = kind
        self.keyframes = keyframes
        self.times = [keyframe.time for keyframe in keyframes]
        self.values = [keyframe.value for keyframe in keyframes]

    @property
    def moves(self) -> bool:
        return any(value != self.values[0] for value in self.values)

    def at(self, time: float, resolve: Callable[[Any], Any] = lambda value: value) -> Any:
        """`resolve` turns a value such as `auto` into one that can be interpolated."""
        passed = bisect_right(self.times, time + INSTANT)
        if passed == 0:
            return self.values[0]
        start = self.keyframes[passed - 1]
        if passed == len(self.keyframes) or time < start.time + INSTANT:
            return start.value
        end = self.keyframes[passed]
        share = EASES[end.ease]((time - start.time) / (end.time - start.time))
        return self.kind.interpolate(resolve(start.value), resolve(end.value), share)


def values_of(tracks: Sequence[KeyedTrack], path: str) -> list[Any]:
    """Each keyframe's value; none where the path has no track."""
    return next((track.values for track in reversed(tracks) if track.path == path), [])
