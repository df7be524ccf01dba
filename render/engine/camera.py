"""Where a camera is at any moment of its tracks.

Each keyframe becomes a point and a span before any two are blended. A zoom changes the span
geometrically, so at an even rate a pan would fly off at its close end. Instead the centre moves at
a speed in proportion to the span. That is an even speed on the screen, and it keeps the subject of
the close view in sight all the way out.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

from render.base.lattices import Points
from render.draw.viewport import Rect
from render.scene.keyframes import EASES, Gap, KeyedTrack, Keyframe
from render.style.camera import Camera, Framing
from render.style.channels import POINT
from render.style.margins import Margins
from render.style.timing import Instant

PATHS = ("camera.center", "camera.span")
_PAN_STEPS = 48


class Rig:
    """`walker` is where a camera that follows is at this moment."""

    def __init__(
        self,
        camera: Camera,
        tracks: Sequence[KeyedTrack],
        framing: Framing,
        box: Rect,
        margins: Margins,
        walker: Callable[[], Points],
    ) -> None:
        self.camera = camera
        self.framing = framing
        self.box = box
        self.margins = margins
        self.walker = walker
        by_path = {track.path: track for track in tracks}
        self.centers = by_path.get("camera.center")
        self.spans = by_path.get("camera.span")

    def view(self, now: Instant) -> tuple[tuple[float, float], float]:
        """The centre, and a cell's size in pixels."""
        return self._center(now), self._cell_size(now)

    def _camera_at(self, time: float) -> Camera:
        """With the values of the keyframes that are nearest."""
        camera = self.camera
        for name, track in (("center", self.centers), ("span", self.spans)):
            if track:
                start, end, share = track.gap_at(time)
                camera = camera.replace(**{name: (start if share < 0.5 else end).value})
        return camera

    def _cell_size(self, now: Instant) -> float:
        track = self.spans or self.centers
        if track is None:
            return self.framing.cell_size(self.camera, self.box, self.margins)
        start, end, share = track.gap_at(track.seconds(now))
        first, last = (self._camera_at(keyframe.time) for keyframe in (start, end))
        sizes = [self.framing.cell_size(own, self.box, self.margins) for own in (first, last)]
        if not share or sizes[0] == sizes[1]:
            return sizes[0]
        near = first.span or self.box.shorter / sizes[0]
        far = last.span or self.box.shorter / sizes[1]
        return float(self.box.shorter / (near * (far / near) ** share))

    def _center(self, now: Instant) -> tuple[float, float]:
        # Even a centre with no track can move, since auto depends on whether there is a span.
        track = self.centers or self.spans
        if track is None:
            return self.framing.center(self.camera, self.walker)
        time = track.seconds(now)
        gap = track.gap_at(time)
        first, last = (self._point(keyframe) for keyframe in (gap.start, gap.end))
        if not gap.share or first == last:
            return first
        # Lists of points keep the timing that they have always had.
        is_plain = track.is_listed and all(isinstance(own, tuple) for own in track.values)
        x, y = POINT.interpolate(first, last, gap.share if is_plain else self._panned(gap, time))
        return x, y

    def _point(self, keyframe: Keyframe) -> tuple[float, float]:
        return self.framing.center(self._camera_at(keyframe.time), self.walker)

    def _panned(self, gap: Gap, time: float) -> float:
        """The share of the way that the centre has come."""
        seconds = gap.end.time - gap.start.time
        ease = EASES[gap.end.ease]
        shares = [step / _PAN_STEPS for step in range(_PAN_STEPS + 1)]

        def covered(before: float, after: float) -> float:
            middle = Instant.at(gap.start.time + seconds * (before + after) / 2)
            return (ease(after) - ease(before)) / self._cell_size(middle)

        totals = list(accumulate((covered(*step) for step in pairwise(shares)), initial=0.0))
        now = (time - gap.start.time) / seconds
        step = min(int(now * _PAN_STEPS), _PAN_STEPS - 1)
        return (totals[step] + covered(shares[step], now)) / totals[-1]
