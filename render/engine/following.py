"""The path of a camera with `center: follow`, which is a smoothed copy of the walker's route."""

from __future__ import annotations

from render.base.lattices import Points
from render.base.lazy import Array, np
from render.draw.geometry.curve import Curve

# The σ of the smoothing.
_SMOOTHING_SECONDS = 0.45


def smoothed_path(route: Curve, moves: Array, seconds: float, loops: bool) -> Curve:
    """Return the camera's centre at each of `moves`, which are evenly spaced over `seconds`.

    The route is smoothed in time and not in moves, since a reveal may speed up. Unless the film
    loops, the ends are then pulled onto the walker, so that the camera starts and stops on it.
    """
    exact = route.point(moves)
    pace = np.abs(np.gradient(moves))
    # Where many moves pass between two samples, their mean stands for them all.
    rough = np.where(pace[:, None] > 1, _running_means(route, moves, pace), exact)
    sigma = max(1, min(_SMOOTHING_SECONDS / seconds, 1 / 6) * len(moves))
    is_closed = loops and moves[0] == moves[-1]
    smooth = _blurred(rough, sigma, is_closed)
    if is_closed:
        return Curve(smooth)
    nearness = np.clip(1 - np.arange(len(moves)) / min(len(moves) - 1, 4 * sigma), 0, 1)[:, None]
    pull = nearness * nearness * (3 - 2 * nearness)  # smoothstep
    to_start = (exact[0] - smooth[0]) * pull
    to_end = (exact[-1] - smooth[-1]) * pull[::-1]
    return Curve(smooth + to_start + to_end)


def _running_means(route: Curve, moves: Array, pace: Array) -> Points:
    """Return the mean of the `pace` squares around each of `moves`, from running totals."""
    totals = Curve(np.concatenate([np.zeros((1, 2)), np.cumsum(route.points, axis=0)]))
    low = np.clip(moves + 0.5 - pace / 2, 0, len(route.points))
    high = np.clip(moves + 0.5 + pace / 2, 0, len(route.points))
    sums = totals.point(high) - totals.point(low)
    return np.asarray(sums / np.maximum(high - low, 1e-9)[:, None])


def _blurred(points: Points, sigma: float, is_closed: bool) -> Points:
    """Blur a sequence of points with a Gaussian whose σ is in samples."""
    reach = int(4 * sigma)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    padded = np.pad(points, ((reach, reach), (0, 0)), "wrap" if is_closed else "reflect")
    return np.stack([np.convolve(axis, weights / weights.sum(), "valid") for axis in padded.T], 1)
