"""Finds the few points of a finely sampled function that linear interpolation needs.

A colour that jumps along a move is read at hundreds of points, which a vector file need not hold.

This is the Douglas–Peucker algorithm. Between each two points that are kept, the one that strays
furthest from the straight line is kept too, until none strays too far. All the stretches take each
round together.
"""

from __future__ import annotations

from render.base.lazy import Array, np
from render.draw.geometry.paths import group_starts

# How far interpolation may stray, in levels out of 255. It is a little more than rounding does.
_TOLERANCE = 1.25
# Both sides of a jump of this many levels are kept at once, which saves a round for each of them.
_JUMP = 32


def needed_points(positions: Array, levels: Array, anchors: Array) -> Array:
    """Return a mask of the points from which linear interpolation gives all the others.

    Args:
        positions: N positions, which never fall from one anchor to the next.
        levels: N × channels values, from 0 to 255, in a signed type.
        anchors: A mask of the points that must be kept. It includes the first and the last.
    """
    changes = np.abs(np.diff(levels, axis=0)).max(axis=1)
    largest_change = np.maximum(np.append(0, changes), np.append(changes, 0))
    kept = anchors | (largest_change >= _JUMP)
    # A point inside a level stretch never strays further than both ends of that stretch.
    undecided = np.flatnonzero(~kept & (largest_change > 0))
    while len(undecided):
        knots = np.flatnonzero(kept)
        stretches = np.searchsorted(knots, undecided)
        errors = _errors(positions, levels, knots[stretches - 1], undecided, knots[stretches])
        starts = group_starts(stretches)
        worst = np.repeat(np.maximum.reduceat(errors, starts[:-1]), np.diff(starts))
        is_rough = worst > _TOLERANCE
        furthest = np.flatnonzero(is_rough & (errors == worst))
        _, first_of_each = np.unique(stretches[furthest], return_index=True)
        kept[undecided[furthest[first_of_each]]] = True
        undecided = undecided[is_rough & ~kept[undecided]]
    return np.asarray(kept)


def _errors(positions: Array, levels: Array, before: Array, points: Array, after: Array) -> Array:
    """Return how far each of some points strays from the line between two others."""
    length = np.maximum(positions[after] - positions[before], 1e-12)
    weight = ((positions[points] - positions[before]) / length)[:, None]
    interpolated = levels[before] * (1 - weight) + levels[after] * weight
    return np.asarray(np.abs(interpolated - levels[points]).max(axis=1))
