"""A camera that follows the walker without jerks."""

from __future__ import annotations

from render.base.lattices import Points
from render.base.lazy import Array, np
from render.draw.geometry.curve import Curve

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
