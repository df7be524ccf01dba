"""Rigid motions and half-planes, which say where a copy goes and which part of it shows."""

from __future__ import annotations

from collections.abc import Iterable

from render.base.lattices import Points
from render.base.lazy import np
from render.base.named_tuple import NamedTuple
from render.draw.viewport import rotate_points


class Placement(NamedTuple):
    """A rigid motion of the plane: any reflection in the x axis, a rotation, and then a shift."""

    # Counter-clockwise, about (0, 0). One turn is 360°.
    turns: float = 0
    is_mirrored: bool = False
    # In cells.
    shift: tuple[float, float] = (0, 0)

    @classmethod
    def about(cls, pivot: tuple[float, float], turns: float, is_mirrored: bool) -> Placement:
        """Return the reflection and rotation that leave `pivot` where it is."""
        x, y = (pivot - cls(turns, is_mirrored).apply(np.array(pivot))).tolist()
        return cls(turns, is_mirrored, (x, y))

    def apply(self, points: Points) -> Points:
        """Return where points of the original are in the copy."""
        return np.asarray(rotate_points(self._reflected(points), self.turns) + self.shift)

    def undo(self, points: Points) -> Points:
        """Return where points of the copy are in the original."""
        return self._reflected(rotate_points(points - self.shift, -self.turns))

    def _reflected(self, points: Points) -> Points:
        return points * (1, -1) if self.is_mirrored else points


class HalfPlane(NamedTuple):
    """All that lies to the left of a directed line."""

    point: tuple[float, float]
    # The line's direction, counter-clockwise from the x axis.
    turns: float

    def depths(self, points: Points) -> Points:
        """Return how far inside it each point is. A point outside has a negative depth."""
        return rotate_points(points - self.point, -self.turns)[..., 1]


def cut_polygon(corners: Points, half_planes: Iterable[HalfPlane], outset: float = 0) -> Points:
    """Return the part of a convex polygon that is in every half-plane, or within `outset` of it.

    This is Sutherland–Hodgman clipping. The result has no corners if nothing is left.
    """
    for half_plane in half_planes:
        depths = half_plane.depths(corners) + outset
        kept = []
        for index, corner in enumerate(corners):
            before, here = depths[index - 1], depths[index]
            if (before < 0) != (here < 0):
                kept.append(corner + (corners[index - 1] - corner) * here / (here - before))
            if here >= 0:
                kept.append(corner)
        corners = np.reshape(kept, (-1, 2))
    return corners
