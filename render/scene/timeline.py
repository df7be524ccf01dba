"""Which shot a moment of the film shows, and at what time of its own."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from render.export.measures import nearest
from render.export.motion import frame_count
from render.scene.keyframes import INSTANT

if TYPE_CHECKING:
    from render.scene.scene import Scene


class Shot(NamedTuple):
    """For its first `dissolve` seconds, it is mixed with the shot before."""

    scene: Scene
    dissolve: float = 0


class Cue(NamedTuple):
    """A shot by its place in the timeline, its own time in seconds, and its share of the mix."""

    shot: int
    time: float
    weight: float = 1


class Timeline:
    def __init__(self, shots: Sequence[Shot]) -> None:
        self.shots = shots
        self._starts = [0, *accumulate(shot.scene.timing.duration for shot in shots)]
        self.duration = self._starts.pop()

    def frame_times(self, fps: float) -> Iterator[float]:
        return (frame / fps for frame in range(frame_count(self.duration, fps)))

    def at(self, seconds: float, fps: float | None = None) -> tuple[Cue, ...]:
        """One cue; or in a dissolve two, with the earlier shot's first.

        With `fps`, `seconds` is a frame's. The last frame of a shot that does not loop shows its
        very end.
        """
        index = bisect_right(self._starts, seconds + INSTANT) - 1
        shot = self.shots[index]
        elapsed = max(0, seconds - self._starts[index])
        time = elapsed
        timing = shot.scene.timing
        if fps and not timing.loops and nearest(seconds * fps) == self._last_frame(index, fps):
            time = timing.duration
        if index == 0 or elapsed >= shot.dissolve:
            return (Cue(index, time),)
        weight = elapsed / shot.dissolve
        before = self.shots[index - 1].scene.timing
        time_before = elapsed % before.duration if before.loops else before.duration
        return Cue(index - 1, time_before, 1 - weight), Cue(index, time, weight)

    def _last_frame(self, index: int, fps: float) -> int:
        if index == len(self.shots) - 1:
            return frame_count(self.duration, fps) - 1
        return math.ceil((self._starts[index + 1] - INSTANT) * fps) - 1
