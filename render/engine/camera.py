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
from render.base.lazy import Array, np
from render.draw.geometry.curve import Curve
from render.draw.viewport import Rect
from render.scene.camera import Camera, Framing
from render.scene.keyframes import EASES, Gap, Keyframe, KeyframeTrack
from render.style.layers.visibility import Instant
from render.style.margins import Margins
from render.style.scales.channels import POINT

PATHS = ("camera.center", "camera.span")
_PAN_STEPS = 48


class CameraRig:
    """`walker` is where a camera that follows is at this moment."""

    def __init__(
        self,
        camera: Camera,
        tracks: Sequence[KeyframeTrack],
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
                start, end, fraction = track.gap_at(time)
                camera = camera.replace(**{name: (start if fraction < 0.5 else end).value})
        return camera

    def _cell_size(self, now: Instant) -> float:
        track = self.spans or self.centers
        if track is None:
            return self.framing.cell_size(self.camera, self.box, self.margins)
        start, end, fraction = track.gap_at(track.seconds(now))
        first, last = (self._camera_at(keyframe.time) for keyframe in (start, end))
        sizes = [self.framing.cell_size(own, self.box, self.margins) for own in (first, last)]
        if not fraction or sizes[0] == sizes[1]:
            return sizes[0]
        near = first.span or self.box.shorter / sizes[0]
        far = last.span or self.box.shorter / sizes[1]
        return float(self.box.shorter / (near * (far / near) ** fraction))

    def _center(self, now: Instant) -> tuple[float, float]:
        # Even a centre with no track can move, since auto depends on whether there is a span.
        track = self.centers or self.spans
        if track is None:
            return self.framing.center(self.camera, self.walker)
        time = track.seconds(now)
        gap = track.gap_at(time)
        first, last = (self._point(keyframe) for keyframe in (gap.start, gap.end))
        if not gap.fraction or first == last:
            return first
        # Lists of points keep the timing that they have always had.
        is_plain = track.is_listed and all(isinstance(own, tuple) for own in track.values)
        x, y = POINT.interpolate(first, last, gap.fraction if is_plain else self._panned(gap, time))
        return x, y

    def _point(self, keyframe: Keyframe) -> tuple[float, float]:
        return self.framing.center(self._camera_at(keyframe.time), self.walker)

    def _panned(self, gap: Gap, time: float) -> float:
        """The share of the way that the centre has come."""
        seconds = gap.end.time - gap.start.time
        ease = EASES[gap.end.ease]
        fractions = [step / _PAN_STEPS for step in range(_PAN_STEPS + 1)]

        def covered(before: float, after: float) -> float:
            middle = Instant.at(gap.start.time + seconds * (before + after) / 2)
            return (ease(after) - ease(before)) / self._cell_size(middle)

        totals = list(accumulate((covered(*step) for step in pairwise(fractions)), initial=0.0))
        now = (time - gap.start.time) / seconds
        step = min(int(now * _PAN_STEPS), _PAN_STEPS - 1)
        return (totals[step] + covered(fractions[step], now)) / totals[-1]


SAMPLES_A_SECOND = 120
_SMOOTHING_SECONDS = 0.45


def camera_path(route: Curve, moves: Array, seconds: float, loops: bool) -> Curve:
    """The camera's centre when the walker has made each of `moves`, evenly spaced over `seconds`.

    Smoothing is in time, since a reveal may speed up. The camera starts and ends at rest, on the
    walker, unless it loops.
    """
    exact = route.point(moves)
    pace = np.abs(np.gradient(moves))
    # Where many moves pass between samples, their mean stands for them all.
    rough = np.where(pace[:, None] > 1, _means(route, moves, pace), exact)
    spread = max(1, min(_SMOOTHING_SECONDS / seconds, 1 / 6) * len(moves))
    closed = loops and moves[0] == moves[-1]
    smooth = _blurred(rough, spread, closed)
    if closed:
        return Curve(smooth)
    nearness = np.clip(1 - np.arange(len(moves)) / min(len(moves) - 1, 4 * spread), 0, 1)[:, None]
    pull = nearness * nearness * (3 - 2 * nearness)
    to_start = (exact[0] - smooth[0]) * pull
    to_end = (exact[-1] - smooth[-1]) * pull[::-1]
    return Curve(smooth + to_start + to_end)


def _means(route: Curve, moves: Array, pace: Array) -> Points:
    """Of the `pace` squares around each of `moves`, as a difference of running totals."""
    totals = Curve(np.concatenate([np.zeros((1, 2)), np.cumsum(route.points, axis=0)]))
    low = np.clip(moves + 0.5 - pace / 2, 0, len(route.points))
    high = np.clip(moves + 0.5 + pace / 2, 0, len(route.points))
    return np.asarray(
        (totals.point(high) - totals.point(low)) / np.maximum(high - low, 1e-9)[:, None]
    )


def _blurred(points: Points, spread: float, closed: bool) -> Points:
    reach = int(4 * spread)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / spread) ** 2)
    padded = np.pad(points, ((reach, reach), (0, 0)), "wrap" if closed else "reflect")
    return np.stack([np.convolve(axis, weights / weights.sum(), "valid") for axis in padded.T], 1)
