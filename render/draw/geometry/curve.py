"""The line through a walker's squares. Whatever needs a place on it, or its heading, asks here."""

from __future__ import annotations

import math
from typing import NamedTuple

from render.base.lattices import Points
from render.base.lazy import Array, np

# A Gaussian is cut off this many σ from its middle.
_GAUSSIAN_REACH = 6
# Parameters are rounded to this many decimals, so that two ways to reach one place agree.
_KNOT_DECIMALS = 7


class Bend(NamedTuple):
    """`smooth` is a σ in moves, and `curve` the share of each move that its corners take."""

    smooth: float = 0
    curve: float = 0


STRAIGHT = Bend()


class Curve:
    """Its parameter t counts moves: 2.5 is half way along the third.

    Each corner is a quadratic Bézier that lasts `rounding` moves, half on each side of it. At d
    moves from the corner it lies off the straight line by the change of step there, times
    (rounding/2 − d)² / (2 × rounding). So speed is continuous, as well as direction.
    """

    def __init__(self, points: Points, rounding: float = 0) -> None:
        self.points = points
        self.rounding = rounding
        self.moves = len(points) - 1

    def bent(self, bend: Bend) -> Curve:
        return Curve(_smoothed(self.points, bend.smooth), bend.curve)

    def point(self, t: Array | float) -> Points:
        t = np.asarray(t)
        move = np.minimum(t.astype(int), self.moves)
        start = self.points[move]
        end = self.points[np.minimum(move + 1, self.moves)]
        point = start + (end - start) * (t - move)[..., None]
        if self.rounding:
            change, depth = self._corner(t)
            point += change * depth * depth * (self.rounding / 8)
        return np.asarray(point)

    def tangent(self, t: Array | float, arriving: Array | bool = False) -> Points:
        """In cells a move. At a corner it is that of the move that leaves, unless `arriving`."""
        t = np.asarray(t)
        move = np.where(arriving, np.ceil(t) - 1, np.floor(t))
        move = np.clip(move, 0, max(0, self.moves - 1)).astype(int)
        step = self.points[np.minimum(move + 1, self.moves)] - self.points[move]
        if not self.rounding:
            return np.asarray(step)
        change, depth = self._corner(t)
        towards = np.where(np.rint(t) > move, 0.5, -0.5)[..., None]
        tangent = step + change * depth * towards
        # Where it turns straight back it stands still for a moment, but still faces somewhere.
        return np.asarray(np.where(tangent.any(axis=-1, keepdims=True), tangent, step))

    def _corner(self, t: Array) -> tuple[Points, Array]:
        """The change of step at the nearest corner, and how far into it t is, from 0 to 1."""
        nearest = np.clip(np.rint(t), 0, self.moves).astype(int)
        before = self.points[np.maximum(nearest - 1, 0)]
        after = self.points[np.minimum(nearest + 1, self.moves)]
        is_corner = (nearest > 0) & (nearest < self.moves)
        depth = np.maximum(self.rounding - 2 * np.abs(t - nearest), 0) / self.rounding
        return before + after - 2 * self.points[nearest], np.where(is_corner, depth, 0)[..., None]

    def knots(self, first: float, last: float, gaps: int = 1) -> Array:
        """Rising values of t, with one Bézier between each two, and `gaps` or more in a move."""
        fractions = np.unique([*np.arange(gaps) / gaps, self.rounding / 2, -self.rounding / 2 % 1])
        moves = np.arange(math.floor(first), math.ceil(last))
        return with_knots(np.array([first, last]), (moves[:, None] + fractions).ravel())

    def arcs(self, knots: Array) -> Array:
        """Arcs × 3 × 2: the start, control point and end of the Bézier between each two knots."""
        points = self.point(knots)
        middles = self.point((knots[:-1] + knots[1:]) / 2)
        controls = 2 * middles - (points[:-1] + points[1:]) / 2
        return np.stack([points[:-1], controls, points[1:]], axis=1)


def with_knots(knots: Array, more: Array) -> Array:
    """`knots`, and those of `more` that lie among them."""
    inside = more[(more > knots[0]) & (more < knots[-1])]
    return np.unique(np.round(np.concatenate([knots, inside]), _KNOT_DECIMALS))


def _smoothed(points: Points, sigma: float) -> Points:
    """Gaussian means. The walk goes on by reflection through its ends, and so those stay put."""
    if sigma * _GAUSSIAN_REACH < 0.5 or len(points) < 3:
        return points
    reach = math.ceil(_GAUSSIAN_REACH * sigma)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    offsets = np.pad(points - points[0], ((reach, reach), (0, 0)), "reflect", reflect_type="odd")
    length = 1 << len(offsets).bit_length()
    spectrum = np.fft.rfft(offsets.T, length) * np.fft.rfft(weights / weights.sum(), length)
    means = np.fft.irfft(spectrum, length).T[2 * reach : len(offsets)]
    # Rounding keeps a level stretch level, whose direction would flicker between 0 and 1.
    smooth: Points = np.round(means, 9) + points[0]
    smooth[[0, -1]] = points[[0, -1]]
    return smooth
