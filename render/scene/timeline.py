"""Which shot a moment of the film shows, and at what time of its own."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, pairwise
from typing import NamedTuple

from render.base.errors import SceneError
from render.export.sizes import nearest
from render.export.video.film import frame_count
from render.scene.animation import Caption
from render.scene.keyframes import INSTANT, KeyframeTrack
from render.scene.page import PageSettings
from render.scene.shots import Shot
from render.style.layers.visibility import Instant, ShotSpan


class Cue(NamedTuple):
    """A shot by its place in the timeline, its own time, and its share of the mix."""

    shot: int
    now: Instant
    weight: float = 1


class Timeline:
    """A scene without shots is its own one shot."""

    def __init__(self, scene: PageSettings, shots: Sequence[Shot]) -> None:
        self.scene = scene
        self.has_shots = bool(shots)
        self.shots: Sequence[PageSettings] = shots or [scene]
        self._dissolves = [shot.dissolve for shot in shots]
        self._starts = [0, *accumulate(shot.timing.duration for shot in self.shots)]
        self.duration = self._starts.pop()

    def span(self, index: int) -> ShotSpan:
        return ShotSpan(self._starts[index], self.shots[index].timing.duration, self.duration)

    def tracks(self, index: int, fps: float | None) -> list[KeyframeTrack]:
        """The scene's own, where the shot has their paths; and then the shot's, which win."""
        shot = self.shots[index]
        tracks: list[KeyframeTrack] = []
        for typed in self.scene.timing.tracks if self.has_shots else ():
            with suppress(SceneError):
                alone = shot.keyed(self.scene.timing.replace(tracks=(typed,)), fps)
                tracks += [track.from_second(self._starts[index]) for _, track in alone]
        own = shot.tracks(fps)
        replaced = {track.path for track in own}
        return [track for track in tracks if track.path not in replaced] + own

    def captions(self, index: int) -> list[Caption]:
        """In the shot's own time. The scene's last until the shot's first."""
        shot = self.shots[index]
        if not isinstance(shot, Shot):
            return list(shot.timing.captions)
        start, duration, _ = self.span(index)
        end = shot.captions[0].time if shot.captions else duration
        films = [
            own._replace(time=round(own.time - start, 9)) for own in self.scene.timing.captions
        ]
        earlier = [own._replace(time=0) for own in films if own.time <= 0 < end]
        return [*earlier[-1:], *(own for own in films if 0 < own.time < end), *shot.captions]

    def caption_spans(self) -> Iterator[tuple[int, Caption, float]]:
        """Each caption, with its shot and the time in that at which it ends."""
        for index, shot in enumerate(self.shots):
            captions = self.captions(index)
            times = [*(own.time for own in captions), shot.timing.duration]
            for caption, (start, end) in zip(captions, pairwise(times), strict=True):
                if caption.text.strip() and start < end:
                    yield index, caption, end

    def dissolves_with(self, index: int) -> set[int]:
        """It, and the shots beside it that are ever on the screen with it."""
        later = (own for own in (index, index + 1) if 0 < own < len(self._dissolves))
        return {index, *(shot for own in later if self._dissolves[own] for shot in (own - 1, own))}

    def frame_times(self, fps: float) -> Iterator[float]:
        return (frame / fps for frame in range(frame_count(self.duration, fps)))

    def at(self, seconds: float, fps: float | None = None) -> tuple[Cue, ...]:
        """One cue; or in a dissolve two, with the earlier shot's first.

        With `fps`, `seconds` is a frame's. The last frame of a shot that does not loop shows its
        very end.
        """
        index = bisect_right(self._starts, seconds + INSTANT) - 1
        timing = self.shots[index].timing
        elapsed = max(0, seconds - self._starts[index])
        now = Instant.at(elapsed)
        if fps and nearest(seconds * fps) == self._last_frame(index, fps):
            ends_film = index == len(self.shots) - 1 and not self.scene.timing.loops
            now = Instant(
                elapsed if timing.loops else timing.duration,
                timing.duration if ends_film else elapsed,
            )
        if index == 0 or elapsed >= self._dissolves[index] - INSTANT:
            return (Cue(index, now),)
        weight = elapsed / self._dissolves[index]
        before = self.shots[index - 1].timing
        then = Instant.at(before.duration)
        if before.loops:
            then = Instant(elapsed % before.duration, before.duration + elapsed)
        return Cue(index - 1, then, 1 - weight), Cue(index, now, weight)

    def _last_frame(self, index: int, fps: float) -> int:
        if index == len(self.shots) - 1:
            return frame_count(self.duration, fps) - 1
        return math.ceil((self._starts[index + 1] - INSTANT) * fps) - 1
