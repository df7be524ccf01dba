"""The lens: a logarithmic map of the plane, which shows every scale of a board in one picture.

Distances are Chebyshev distances from the lens's centre. A point moves along its ray from the
centre, from the distance d to

    f(d) = (span / 2) · log(1 + d / core) / log(1 + span / (2 · core))

So squares around the centre stay square, and the one that is `span` across stays where it is.
"""

from __future__ import annotations

import math

from render.base.lattices import Points
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple

# The far corners of a long page may show points beyond any board, or beyond any float. They are
# taken to be this many cells away.
_FARTHEST = 1e15


class Lens(NamedTuple):
    """Maps points of the board to the points of the plane at which they are drawn, in cells."""

    center: tuple[float, float]
    # The distance within which the board is magnified almost evenly.
    core: float
    span: float

    @property
    def gain(self) -> float:
        """The factor of log(1 + d / core) in f(d)."""
        return self.span / 2 / math.log1p(self.span / 2 / self.core)

    def drawn_distance(self, distance: Array | float) -> Array:
        """Return f(d): how far out the points at a distance on the board are drawn."""
        return np.asarray(self.gain * np.log1p(distance / self.core))

    def board_distance(self, drawn: Array | float) -> Array:
        """Return the inverse of `drawn_distance`."""
        exponent = np.minimum(drawn / self.gain, math.log1p(_FARTHEST / self.core))
        return np.asarray(self.core * np.expm1(exponent))

    def distance_to(self, points: Points) -> Array:
        """Return each point's Chebyshev distance from the centre."""
        return np.asarray(np.abs(points - self.center).max(axis=-1))

    def from_board(self, points: Points) -> Points:
        """Return where points of the board are drawn."""
        return self._moved_to(points, self.drawn_distance(self.distance_to(points)))

    def to_board(self, points: Points) -> Points:
        """Return the points of the board that are drawn at these points."""
        return self._moved_to(points, self.board_distance(self.distance_to(points)))

    def board_under(
        self, corners: Points, nearest: float = 0, farthest: float = math.inf
    ) -> Points:
        """Return the corners of a rectangle of the board that holds all that is drawn in an area.

        The area is the part of the polygon `corners` that lies between two drawn distances. The
        lens magnifies less and less with distance, so those two give the extremes.
        """
        farthest = min(farthest, float(self.distance_to(corners).max()))
        drawn = np.maximum([nearest, farthest], 1e-9 * farthest)
        factors = self.board_distance(drawn) / drawn
        offsets = np.clip(corners - self.center, -farthest, farthest)
        points = (factors[:, None, None] * offsets).reshape(-1, 2) + self.center
        left, bottom = points.min(axis=0)
        right, top = points.max(axis=0)
        return np.array([(left, bottom), (right, bottom), (right, top), (left, top)])

    def _moved_to(self, points: Points, distances: Array) -> Points:
        """Move each point along its ray from the centre, to a new distance."""
        present = self.distance_to(points)
        factors = distances / np.where(present > 0, present, 1)
        return np.asarray((points - self.center) * factors[..., None] + self.center)
