"""A shot's clock, which gives the fields `time` and `progress` their values."""

from __future__ import annotations

from render.base.named_tuple import NamedTuple
from render.scene.animation import Animation
from render.scene.keyframes import INSTANT
from render.style.layers.visibility import Instant


class Clock(NamedTuple):
    """When a shot's `progress` runs from 0 to 1. All its values are in seconds of the shot.

    In a film, `start` and `end` fall on frames. The clock stops at `end`, and so during a hold.
    """

    start: float
    end: float
    # What `end` is for stills. Automatic domains use it, so that they suit every frame rate.
    length: float
    # The whole shot, with its hold.
    duration: float

    @classmethod
    def of(cls, timing: Animation) -> Clock:
        """Return the clock for stills of a shot."""
        length = timing.moving_seconds()
        return cls(0, length, length, timing.duration)

    def for_stills(self) -> Clock:
        """Return the same shot's clock, with no regard to frames."""
        return self._replace(start=0, end=self.length)

    def read(self, now: Instant | None) -> tuple[float, float]:
        """Return the time and the progress. Both are 0 in a still with no time."""
        if now is None:
            return 0, 0
        seconds = min(now.shot, self.end)
        if seconds < self.start + INSTANT:
            return seconds, 0
        # Rounding makes sure that `time >= 2` is true on the frame at two seconds.
        progress = (seconds - self.start) / (self.end - self.start)
        return round(seconds, 12), round(progress, 12)
