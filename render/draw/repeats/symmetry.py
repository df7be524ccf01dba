"""Copies of a layer's shapes that are evenly rotated about a pivot, and perhaps reflected."""

from __future__ import annotations

from render.base.lattices import Points
from render.base.lazy import np
from render.base.named_tuple import NamedTuple
from render.draw.picture import Copies, Drawable
from render.draw.placement import HalfPlane, Placement, cut_polygon
from render.draw.repeats.joining import Joinable, erases, joined
from render.draw.repeats.views import windows
from render.draw.viewport import Viewport

# Copying more points than this takes longer than loading shapely to find their hull.
_MANY_POINTS = 1_000_000


class Rosette(NamedTuple):
    """A symmetry about one point. The fields are the settings of a scene's `symmetry`."""

    copies: int
    center: tuple[float, float]
    mirror: bool
    wedge: bool

    @property
    def placements(self) -> tuple[Placement, ...]:
        """Where the copies go: counter-clockwise, and each followed by its reflection."""
        return tuple(
            Placement.about(self.center, copy / self.copies, is_mirrored)
            for copy in range(self.copies)
            for is_mirrored in ((False, True) if self.mirror else (False,))
        )

    @property
    def sector(self) -> tuple[HalfPlane, ...]:
        """The half-planes that hold the part of the original that is used."""
        sectors = self.copies * (2 if self.mirror else 1)
        if not self.wedge or sectors == 1:
            return ()
        first_edge = HalfPlane(self.center, 0)
        if sectors == 2:
            return (first_edge,)
        second_edge = HalfPlane(self.center, 1 / sectors + 0.5)
        # This cuts nothing from the sector itself. But a vector file widens each sector a little,
        # and the tip would then reach far beyond the pivot.
        across_tip = HalfPlane(self.center, 1 / (2 * sectors) - 0.25)
        return first_edge, second_edge, across_tip

    def repeated(self, shapes: tuple[Drawable, ...], as_items: bool) -> tuple[Drawable, ...]:
        """Return shapes with all their copies.

        `as_items` asks for a plain list of items wherever one is possible, as a wrap prefers.
        """
        match shapes:
            case ():
                return ()
            case (shape,) if isinstance(shape, Joinable) and not self.sector:
                if as_items or erases(shape):
                    return (joined(shape, self.placements),)
        return (Copies(shapes, self.placements, self.sector),)

    def seen_of_original(self, view: Viewport) -> Points:
        """Return points around all of the original that any copy shows in a view."""
        shown = windows(Copies((), self.placements, self.sector), view)
        return np.concatenate([window for _, window in shown])

    def outline_of_copies(self, points: Points) -> Points:
        """Return points around all the copies of the convex hull of `points`.

        If the wedge misses that hull, it is as if there were no wedge.
        """
        if self.sector or len(points) * self.copies > _MANY_POINTS:
            import shapely

            points = shapely.get_coordinates(shapely.linestrings(points).convex_hull)
        if self.sector:
            inside = cut_polygon(points, self.sector)
            points = inside if len(inside) and np.ptp(inside, axis=0).all() else points
        return np.concatenate([placement.apply(points) for placement in self.placements])
