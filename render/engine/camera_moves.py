"""Blends the keyframes of `camera.center` and `camera.span`.

Each keyframe becomes a point and a span before any two are blended. A zoom changes the span
geometrically, so a pan at an even rate would fly across the screen at its close end. Instead the
centre moves at a speed in proportion to the span. That is an even speed on the screen, and it keeps
the subject of the close view in sight all the way out.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate, pairwise

from render.base.lattices import Points
from render.base.lazy import np
from render.draw.viewport import Rect
from render.engine.framing import Framing
from render.engine.shown import Shown
from render.scene.keyframes import EASES, Gap, Keyframe, KeyframeTrack, track_of
from render.scene.panel import Camera
from render.style.layers.visibility import Instant
from render.style.margins import Margins
from render.style.scales.channels import POINT

_CENTER = ("camera", "center")
_SPAN = ("camera", "span")
# The camera blends these tracks itself, since their values may be words such as auto.
CAMERA_TRACKS = (_CENTER, _SPAN)
# The steps in which a pan's speed is integrated.
_PAN_STEPS = 48


class CameraMove:
    """Blends the keyframes of a camera's centre and span, for one frame.

    `walker` gives the point that a keyframe of `follow` stands for in this frame, and `shown` gives
    what a keyframe of `shown` has to fit.
    """

    def __init__(
        self,
        camera: Camera,
        tracks: Sequence[KeyframeTrack],
        framing: Framing,
        box: Rect,
        margins: Margins,
        walker: Callable[[], Points],
        shown: Callable[[], Shown],
    ) -> None:
        self._camera = camera
        self._framing = framing
        self._box = box
        self._margins = margins
        self._walker = walker
        self._shown = shown
        self._centers = track_of(tracks, _CENTER)
        self._spans = track_of(tracks, _SPAN)

    def cell_size(self, now: Instant) -> float:
        """Return the size of a cell, in pixels."""
        size_for = partial(self._framing.cell_size, box=self._box, margins=self._margins)
        track = self._spans or self._centers
        if track is None:
            return size_for(self._fitted(self._camera))
        gap = track.gap_at(track.seconds(now))
        first = self._camera_at(gap.start.time)
        last = self._camera_at(gap.end.time)
        first_size = size_for(first)
        last_size = size_for(last)
        if not gap.fraction or first_size == last_size:
            return first_size
        first_span = first.fixed_span or self._box.shorter / first_size
        last_span = last.fixed_span or self._box.shorter / last_size
        span = first_span * (last_span / first_span) ** gap.fraction
        return float(self._box.shorter / span)

    def lens_span(self, now: Instant) -> float:
        """Return the span of the camera's lens, in cells."""
        track = self._spans or self._centers
        if track is None:
            return self._framing.lens_span(self._fitted(self._camera))
        gap = track.gap_at(track.seconds(now))
        first = self._framing.lens_span(self._camera_at(gap.start.time))
        last = self._framing.lens_span(self._camera_at(gap.end.time))
        return float(first * (last / first) ** gap.fraction)

    def center(self, now: Instant) -> tuple[float, float]:
        """Return the point in the middle of the picture, in cells."""
        # Even a centre with no track can move, since auto depends on whether there is a span.
        track = self._centers or self._spans
        if track is None:
            return self._framing.center(self._fitted(self._camera), self._walker)
        time = track.seconds(now)
        gap = track.gap_at(time)
        first = self._point(gap.start)
        last = self._point(gap.end)
        if not gap.fraction or first == last:
            return first
        # A plain list of points pans at an even rate in cells, as version 1 scenes expect.
        is_list_of_points = track.is_listed and all(isinstance(v, tuple) for v in track.values)
        fraction = gap.fraction if is_list_of_points else self._fraction_panned(gap, time)
        x, y = POINT.interpolate(first, last, fraction)
        return x, y

    def _camera_at(self, time: float) -> Camera:
        """Return the camera with the values of the keyframes that are nearest to a time."""
        camera = self._camera
        if self._centers:
            camera = camera.replace(center=self._centers.nearest_value(time))
        if self._spans:
            camera = camera.replace(span=self._spans.nearest_value(time))
        return self._fitted(camera)

    def _fitted(self, camera: Camera) -> Camera:
        """Return a camera with this frame's point or number in place of each `shown`."""
        if not camera.fits_shown:
            return camera
        center = np.array(self._framing.center(camera, self._walker))
        cell_size = self._framing.cell_size(camera, self._box, self._margins)
        inner = self._margins.inside(self._box)
        return self._shown().fitted(camera, center, cell_size, self._box, inner)

    def _point(self, keyframe: Keyframe) -> tuple[float, float]:
        return self._framing.center(self._camera_at(keyframe.time), self._walker)

    def _fraction_panned(self, gap: Gap, time: float) -> float:
        """Return how far the centre has come, if its speed is in proportion to the span."""
        seconds = gap.end.time - gap.start.time
        ease = EASES[gap.end.ease]
        fractions = [step / _PAN_STEPS for step in range(_PAN_STEPS + 1)]

        def distance(before: float, after: float) -> float:
            middle = Instant.at(gap.start.time + seconds * (before + after) / 2)
            return (ease(after) - ease(before)) / self.cell_size(middle)

        totals = list(accumulate((distance(*step) for step in pairwise(fractions)), initial=0.0))
        elapsed = (time - gap.start.time) / seconds
        step = min(int(elapsed * _PAN_STEPS), _PAN_STEPS - 1)
        return (totals[step] + distance(fractions[step], elapsed)) / totals[-1]
