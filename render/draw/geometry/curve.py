"""The line through a walker's squares, which gives a position and a direction at any time."""

from __future__ import annotations

import math

from render.base.lattices import Points
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple

# A Gaussian is cut off this many σ from its middle.
_GAUSSIAN_REACH = 6
# Parameters are rounded to this many decimals, so that two ways to compute one knot agree.
_KNOT_DECIMALS = 7


class Bend(NamedTuple):
    """The settings that turn a walk's straight moves into a curve."""

    # The σ of a Gaussian that smooths the points, in moves.
    smooth: float = 0
    # The fraction of each move that its rounded corners take up. A `Curve` calls it `rounding`.
    curve: float = 0


STRAIGHT = Bend()


class Curve:
    """A line through points, with rounded corners.

    Its parameter t counts moves, so 2.5 is half way along the third move.

    Each corner is a quadratic Bézier that lasts `rounding` moves, half on each side of it. At d
    moves from the corner it lies off the straight line by the change of step there, times
    (rounding/2 − d)² / (2 × rounding). So speed is continuous, as well as direction.
    """

    def __init__(self, points: Points, rounding: float = 0) -> None:
        self.points = points
        self.rounding = rounding
        self.moves = len(points) - 1

    def bent(self, bend: Bend) -> Curve:
        """Return the curve through these points, smoothed and rounded as `bend` says."""
        return Curve(_smoothed(self.points, bend.smooth), bend.curve)

    def point(self, t: Array | float) -> Points:
        """Return the position at each value of `t`."""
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
        """Return the velocity at each value of `t`, in cells per move.

        At a sharp corner it is the velocity of the move that leaves, unless `arriving` is true.
        """
        t = np.asarray(t)
        move = np.where(arriving, np.ceil(t) - 1, np.floor(t))
        move = np.clip(move, 0, max(0, self.moves - 1)).astype(int)
        step = self.points[np.minimum(move + 1, self.moves)] - self.points[move]
        if not self.rounding:
            return np.asarray(step)
        change, depth = self._corner(t)
        towards = np.where(np.rint(t) > move, 0.5, -0.5)[..., None]
        tangent = step + change * depth * towards
        # Where the line turns straight back, its velocity is zero, so use the move's direction.
        return np.asarray(np.where(tangent.any(axis=-1, keepdims=True), tangent, step))

    def _corner(self, t: Array) -> tuple[Points, Array]:
        """Return the change of step at the nearest corner, and how deep in it t is, from 0 to 1."""
        nearest = np.clip(np.rint(t), 0, self.moves).astype(int)
        before = self.points[np.maximum(nearest - 1, 0)]
        after = self.points[np.minimum(nearest + 1, self.moves)]
        is_corner = (nearest > 0) & (nearest < self.moves)
        depth = np.maximum(self.rounding - 2 * np.abs(t - nearest), 0) / self.rounding
        change = before + after - 2 * self.points[nearest]
        return change, np.where(is_corner, depth, 0)[..., None]

    def knots(self, first: float, last: float, pieces_per_move: int = 1) -> Array:
        """Return rising values of t from `first` to `last`, with a single Bézier between each two.

        Each move is divided into at least `pieces_per_move` intervals.
        """
        fractions = np.unique(
            [
                *np.arange(pieces_per_move) / pieces_per_move,
                self.rounding / 2,
                -self.rounding / 2 % 1,
            ]
        )
        moves = np.arange(math.floor(first), math.ceil(last))
        return with_knots(np.array([first, last]), (moves[:, None] + fractions).ravel())

    def arcs(self, knots: Array) -> Array:
        """Return the quadratic Bézier between each two knots, in the form of `Arcs.points`."""
        points = self.point(knots)
        middles = self.point((knots[:-1] + knots[1:]) / 2)
        controls = 2 * middles - (points[:-1] + points[1:]) / 2
        return np.stack([points[:-1], controls, points[1:]], axis=1)


def with_knots(knots: Array, more: Array) -> Array:
    """Return `knots`, merged with the values of `more` that lie within their range."""
    inside = more[(more > knots[0]) & (more < knots[-1])]
    return np.unique(np.round(np.concatenate([knots, inside]), _KNOT_DECIMALS))


def _smoothed(points: Points, sigma: float) -> Points:
    """Convolve the points with a Gaussian, by FFT.

    The walk is extended by reflection through its two ends, so that those stay where they are.
    """
    if sigma * _GAUSSIAN_REACH < 0.5 or len(points) < 3:
        return points
    reach = math.ceil(_GAUSSIAN_REACH * sigma)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    offsets = np.pad(points - points[0], ((reach, reach), (0, 0)), "reflect", reflect_type="odd")
    length = 1 << len(offsets).bit_length()
    spectrum = np.fft.rfft(offsets.T, length) * np.fft.rfft(weights / weights.sum(), length)
    means = np.fft.irfft(spectrum, length).T[2 * reach : len(offsets)]
    # Dropping the FFT's noise keeps a horizontal stretch level. Otherwise the field `direction`
    # would flicker there between 0 and 1 turn.
    smooth: Points = np.round(means, 9) + points[0]
    smooth[[0, -1]] = points[[0, -1]]
    return smooth
