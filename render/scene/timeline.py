"""The film's timeline: its shots in order, and which of them is on the screen at any second."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from render.base.errors import SceneError
from render.base.named_tuple import NamedTuple
from render.export.sizes import round_half_up
from render.export.video.film import frame_count
from render.scene.animation import Caption
from render.scene.clock import Clock
from render.scene.keyframes import INSTANT, KeyframeTrack
from render.scene.page import PageSettings, ShotSettings
from render.style.layers.visibility import Instant, ShotSpan

if TYPE_CHECKING:
    from render.scene.shot import Shot

# The shutter closes this many seconds early, so that it sees nothing that is due on the next frame.
_SHUTTER_LEAD = 1e-7


class Cue(NamedTuple):
    """A shot that is on the screen: its index, the time within it, and its weight in a dissolve."""

    shot: int
    now: Instant
    weight: float = 1


class Timeline:
    """A scene's shots, end to end. A scene with no `shots` is its own only shot."""

    def __init__(self, scene: PageSettings, shots: Sequence[ShotSettings]) -> None:
        self._scene = scene
        self.has_shots = bool(shots)
        # The settings of each shot, as the user typed them.
        self.pages: Sequence[PageSettings] = shots or [scene]
        self._dissolves = [shot.dissolve for shot in shots]
        self._starts = [0, *accumulate(page.timing.duration for page in self.pages)]
        # The length of the whole film, in seconds.
        self.duration = self._starts.pop()
        self.loops = scene.timing.loops

    def __len__(self) -> int:
        return len(self.pages)

    def shot(self, index: int, fps: float | None = None) -> Shot:
        """Return a shot, with keyframes that suit a film at `fps`, or stills if that is None."""
        from render.scene.shot import build_shot

        tracks = self._tracks(index, fps)
        clock = self._clock(index, fps)
        return build_shot(self.pages[index], self.span(index), clock, tracks, self.captions(index))

    def untimed_shot(self) -> Shot:
        """Return what a still with no `time` shows: the scene's own values, with no track."""
        from render.scene.shot import build_shot

        clock = Clock.of(self._scene.timing)
        return build_shot(self._scene, ShotSpan(0, self.duration, self.duration), clock)

    def page_at(self, seconds: float | None) -> PageSettings:
        """Return the settings of what a still shows. In a dissolve, that is the later shot."""
        if seconds is None:
            return self._scene
        return self.pages[self.at(seconds)[-1].shot]

    def span(self, index: int) -> ShotSpan:
        """Return where a shot lies in the film."""
        return ShotSpan(self._starts[index], self.pages[index].timing.duration, self.duration)

    def _clock(self, index: int, fps: float | None) -> Clock:
        """Return a shot's clock. A shot may start between two frames of the film."""
        timing = self.pages[index].timing
        clock = Clock.of(timing)
        if fps is None:
            return clock
        first = self._last_frame(index - 1, fps) + 1 if index else 0
        frames = self._last_frame(index, fps) - first + 1
        if not timing.loops:
            frames -= 1 + round_half_up(timing.hold * fps)
        start = max(0, first / fps - self._starts[index])
        return clock._replace(start=start, end=start + max(0, frames) / fps)

    def _tracks(self, index: int, fps: float | None) -> list[KeyframeTrack]:
        """Return the scene's tracks that reach a shot, and then the shot's own, which win."""
        page = self.pages[index]
        shot_tracks = [track for _, track in page.keyframe_tracks(page.timing, fps)]
        if not self.has_shots:
            return shot_tracks
        film = self._scene.timing
        film_tracks: list[KeyframeTrack] = []
        for typed in film.tracks:
            with suppress(SceneError):  # A track of the scene need not reach every shot.
                reached = page.keyframe_tracks(film.replace(tracks=(typed,)), fps)
                film_tracks += [track.in_shot_from(self._starts[index]) for _, track in reached]
        film_tracks.sort(key=lambda track: track.order)
        overridden = {track.steps for track in shot_tracks}
        return [track for track in film_tracks if track.steps not in overridden] + shot_tracks

    def captions(self, index: int) -> list[Caption]:
        """Return a shot's captions, timed from its start.

        The scene's captions show until the shot's own first caption, if it has any.
        """
        shot_captions = self.pages[index].own_captions
        if not self.has_shots:
            return list(shot_captions)
        start, duration, _ = self.span(index)
        end = shot_captions[0].time if shot_captions else duration
        film_captions = [
            caption._replace(time=round(caption.time - start, 9))
            for caption in self._scene.own_captions
        ]
        begun = [caption._replace(time=0) for caption in film_captions if caption.time <= 0 < end]
        during = [caption for caption in film_captions if 0 < caption.time < end]
        return [*begun[-1:], *during, *shot_captions]

    def caption_spans(self) -> Iterator[tuple[int, Caption, float]]:
        """Yield each caption that has words: its shot's index, itself, and its end in that shot."""
        for index, page in enumerate(self.pages):
            captions = self.captions(index)
            times = [*(caption.time for caption in captions), page.timing.duration]
            for caption, (start, end) in zip(captions, pairwise(times), strict=True):
                if caption.text.strip() and start < end:
                    yield index, caption, end

    def shown_with(self, index: int) -> set[int]:
        """Return a shot's index, and those of the shots that dissolve into it or out of it."""
        shots = {index}
        for later in (index, index + 1):
            if 0 < later < len(self._dissolves) and self._dissolves[later]:
                shots |= {later - 1, later}
        return shots

    def frame_times(self, fps: float) -> Iterator[float]:
        """Yield the second of each frame of the film."""
        return (frame / fps for frame in range(frame_count(self.duration, fps)))

    def _index_at(self, seconds: float) -> int:
        return bisect_right(self._starts, seconds + INSTANT) - 1

    def shutter(self, index: int) -> float:
        """Return the fraction of each of a shot's frames for which the shutter is open."""
        own = self.pages[index].timing.shutter
        return own if own is not None else self._scene.timing.shutter or 0

    def exposure(self, seconds: float, fps: float) -> float:
        """Return how long the shutter is open for the frame at a time. It closes at a cut."""
        index = self._index_at(seconds)
        start, duration, _ = self.span(index)
        longest = min(self.shutter(index) / fps, start + duration - seconds)
        return max(0, longest - _SHUTTER_LEAD)

    def at(self, seconds: float, fps: float | None = None, delay: float = 0) -> tuple[Cue, ...]:
        """Return what is on the screen: one cue, or in a dissolve the earlier and then the later.

        Give `fps` if `seconds` is the time of a frame. The last frame of a shot that does not loop
        then shows the very end of that shot, so that its tracks reach their last values.
        `delay` is a time within that frame's `exposure`.
        """
        index = self._index_at(seconds)
        timing = self.pages[index].timing
        elapsed = max(0, seconds - self._starts[index]) + delay
        now = Instant.at(elapsed)
        if fps and round_half_up(seconds * fps) == self._last_frame(index, fps):
            if not timing.loops:
                now = now._replace(shot=timing.duration)
            if index == len(self) - 1 and not self.loops:
                now = now._replace(film=timing.duration)
        if index == 0 or elapsed >= self._dissolves[index] - INSTANT:
            return (Cue(index, now),)

        # In a dissolve, the earlier shot holds its last frame, or goes on looping.
        weight = elapsed / self._dissolves[index]
        earlier = self.pages[index - 1].timing
        then = Instant.at(earlier.duration)
        if earlier.loops:
            then = Instant(elapsed % earlier.duration, earlier.duration + elapsed)
        return Cue(index - 1, then, 1 - weight), Cue(index, now, weight)

    def _last_frame(self, index: int, fps: float) -> int:
        if index == len(self) - 1:
            return frame_count(self.duration, fps) - 1
        return math.ceil((self._starts[index + 1] - INSTANT) * fps) - 1
