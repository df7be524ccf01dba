"""A camera that follows the walker without jerks."""

from __future__ import annotations

from render.lazy import Array, np

SAMPLES_A_SECOND = 120
_SMOOTHING_SECONDS = 0.45


def position(points: Array, steps: Array) -> Array:
    """Where the walker is after each number of moves, whole or not."""
    whole = np.minimum(steps.astype(int), len(points) - 1)
    moves = points[np.minimum(whole + 1, len(points) - 1)] - points[whole]
    return np.asarray(points[whole] + moves * (steps - whole)[:, None])


def smooth_route(points: Array, steps: Array, seconds: float, loops: bool) -> Array:
    """The camera's centre at each of `steps`, which are evenly spaced over `seconds`.

    Smoothing is in time, since a reveal may speed up. The route starts and ends at rest, on the
    walker, unless it loops.
    """
    exact = position(points, steps)
    # Where many moves pass between samples, their mean stands for them all.
    totals = np.concatenate([np.zeros((1, 2)), np.cumsum(points, axis=0)])
    pace = np.abs(np.gradient(steps))
    low, high = (np.clip(steps + 0.5 + side * pace / 2, 0, len(points)) for side in (-1, 1))
    means = (position(totals, high) - position(totals, low)) / np.maximum(high - low, 1e-9)[:, None]
    route = np.where(pace[:, None] > 1, means, exact)
    spread = max(1, min(_SMOOTHING_SECONDS / seconds, 1 / 6) * len(steps))
    reach = int(4 * spread)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / spread) ** 2)
    closed = loops and steps[0] == steps[-1]
    padded = np.pad(route, ((reach, reach), (0, 0)), "wrap" if closed else "reflect")
    route = np.stack([np.convolve(axis, weights / weights.sum(), "valid") for axis in padded.T], 1)
    if closed:
        return route
    near = np.clip(1 - np.arange(len(steps)) / min(len(steps) - 1, 4 * spread), 0, 1)[:, None]
    pull = near * near * (3 - 2 * near)
    return np.asarray(route + (exact[0] - route[0]) * pull + (exact[-1] - route[-1]) * pull[::-1])
