"""Keyframes: how a value changes over time, once a track has been read for its target."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from render.base.errors import SourceLocation
from render.base.named_tuple import NamedTuple
from render.schema.paths import locate, with_value
from render.schema.sections import Record, S
from render.schema.value_type import Steps, ValueRef
from render.style.layers.visibility import Instant

# Each maps the fraction of the time that has passed to the fraction of the way that is covered.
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
    """A value at a `time` in seconds. Its `ease` shapes the motion that ends here."""

    time: float
    value: Any
    ease: str = "linear"


def evenly_spaced(values: Sequence[Any], seconds: float, ease: str) -> list[Keyframe]:
    """Return keyframes for a list of values, from second 0 to `seconds`."""
    gaps = max(1, len(values) - 1)
    return [Keyframe(seconds * index / gaps, value, ease) for index, value in enumerate(values)]


class Gap(NamedTuple):
    """Two neighbouring keyframes, and the eased fraction of the way from one to the other."""

    start: Keyframe
    end: Keyframe
    fraction: float = 0


class Completion(NamedTuple):
    """What must be redone to a section after a track has switched a value inside it."""

    # How many steps at the end of the track's path are inside that section.
    depth: int
    complete: Callable[[Any], Any]


class KeyframeTrack:
    """The keyframes of one value, in order. The value holds still before and after them.

    `target` is the value that it moves, and `place` is where its path was typed. `is_listed` is
    true if the user typed a plain list of values, with no times.
    """

    def __init__(
        self,
        target: ValueRef,
        keyframes: Sequence[Keyframe],
        place: SourceLocation,
        is_listed: bool = False,
    ) -> None:
        self.steps = target.steps
        self.value_type = target.value_type
        self.affects = target.affects
        self.keyframes = keyframes
        self.place = place
        self.is_listed = is_listed
        # True if it has values that cannot be blended, such as words. See `switches.py`.
        self.switches = False
        self.completion: Completion | None = None
        # True for a track of the scene that runs on through its shots.
        self.of_film = False
        self.times = [keyframe.time for keyframe in keyframes]
        self.values = [keyframe.value for keyframe in keyframes]

    @property
    def moves(self) -> bool:
        """Whether its value ever changes."""
        return any(value != self.values[0] for value in self.values)

    @property
    def order(self) -> float:
        """Its rank among tracks that are applied in turn.

        Those that switch come first, from the outermost value inwards, so that the others can move
        what they bring in.
        """
        return len(self.steps) if self.switches or self.completion else math.inf

    def at_steps(self, steps: Steps) -> KeyframeTrack:
        """Return the same track, for a value that is now found by another path."""
        track = self._copy()
        track.steps = steps
        return track

    def mapped(self, target: ValueRef, change: Callable[[Any], Any]) -> KeyframeTrack:
        """Return a track of `target` with the same times, and `change` applied to each value."""
        keyframes = [frame._replace(value=change(frame.value)) for frame in self.keyframes]
        track = KeyframeTrack(target, keyframes, self.place, self.is_listed)
        track.switches = self.switches
        return track

    def put(self, section: S, value: Any) -> S:
        """Return a copy of some settings with one of this track's values in its place."""
        section = with_value(section, self.steps, value, self.place)
        if self.completion is None:
            return section
        depth, complete = self.completion
        owner = locate(Record(type(section)), section, self.steps[:-depth], self.place)
        completed: S = owner.rebuild(complete(owner.value))
        return completed

    def in_shot_from(self, start: float) -> KeyframeTrack:
        """Return a track of the whole film, timed from a shot that starts at this second."""
        track = self._copy()
        track.of_film = True
        track.keyframes = [frame._replace(time=frame.time - start) for frame in self.keyframes]
        track.times = [keyframe.time for keyframe in track.keyframes]
        return track

    def _copy(self) -> KeyframeTrack:
        from copy import copy

        return copy(self)

    def seconds(self, now: Instant) -> float:
        """Return the time on the clock that this track follows: the film's, or the shot's."""
        return now.film if self.of_film else now.shot

    def gap_at(self, time: float) -> Gap:
        """Return the two keyframes around a time. On or outside a keyframe, both are that one."""
        passed = bisect_right(self.times, time + INSTANT)
        start = self.keyframes[max(0, passed - 1)]
        if passed == len(self.keyframes) or time < start.time + INSTANT:
            return Gap(start, start)
        end = self.keyframes[passed]
        return Gap(start, end, EASES[end.ease]((time - start.time) / (end.time - start.time)))

    def at(self, time: float) -> Any:
        """Return its value at a time."""
        start, end, fraction = self.gap_at(time)
        if not fraction:
            return start.value
        return self.value_type.interpolate(start.value, end.value, fraction)

    def nearest_value(self, time: float) -> Any:
        """Return the value of whichever keyframe the eased track is nearer to."""
        start, end, fraction = self.gap_at(time)
        return start.value if fraction < 0.5 else end.value


def track_of(tracks: Sequence[KeyframeTrack], steps: Steps) -> KeyframeTrack | None:
    """Return the track that moves the value at `steps`, if any. Of two, the later one wins."""
    return next((track for track in reversed(tracks) if track.steps == steps), None)


def apply_tracks(section: S, tracks: Sequence[KeyframeTrack], now: Instant) -> S:
    """Return a copy of some settings with the value that each track has at a time."""
    for track in tracks:
        section = track.put(section, track.at(track.seconds(now)))
    return section


def switched_versions(section: S, tracks: Sequence[KeyframeTrack]) -> Iterator[S]:
    """Yield some settings as they are after each switch, or just as they are if there is none.

    The tracks that only blend are not applied.
    """
    switches = [track for track in tracks if track.switches]
    times = {0.0, *(max(0, time) for track in switches for time in track.times)}
    for time in sorted(times):
        yield apply_tracks(section, switches, Instant.at(time))
