"""What a panel's camera sees in one frame, for the marks and the facts that measure it."""

from __future__ import annotations

import math
from collections.abc import Collection

from render.base.lattices import Points
from render.base.lazy import np
from render.base.named_tuple import NamedTuple
from render.draw.shapes import Outline
from render.draw.viewport import Viewport
from render.sim.region import Region

# How long something that depends on the zoom takes to fade in, in seconds.
_FADE_SECONDS = 0.3
# In a fast zoom, a fade still ends before the span has changed by this factor.
_LONGEST_FADE = 1.8
# How closely a round clip is followed, in pixels, and how many chords follow a lens's curves.
_TOLERANCE = 0.001
_CHORDS = 4096


class CameraState(NamedTuple):
    """A panel's view, and how it is changing. An overlay is given the first panel's."""

    view: Viewport
    # The outline that the board is cut at, in page coordinates.
    clip: Outline | None = None
    # How much the natural logarithm of the span changes in a second, in either direction.
    zoom_speed: float = 0

    def faded_in(self, ratio: float) -> float:
        """Return the opacity of something that shows once a size is over a threshold.

        `ratio` is the size divided by the threshold. The fade's length follows the zoom's speed, so
        a camera at rest leaves nothing half drawn.
        """
        if ratio < 1:
            return 0
        fade = min(self.zoom_speed * _FADE_SECONDS, math.log(_LONGEST_FADE))
        return min(1, math.log(ratio) / fade) if fade else 1

    def facts(self, names: Collection[str], region: Region) -> dict[str, int]:
        """Return those of the facts `span` and `in_view` that are among `names`."""
        view = self.view
        facts = {}
        if "span" in names:
            facts["span"] = round(
                view.lens.span if view.lens else view.box.shorter / view.cell_size
            )
        if "in_view" in names:
            facts["in_view"] = round(self._squares_in_view(region))
        return facts

    def _squares_in_view(self, region: Region) -> float:
        """Return the area of the board that is in the picture, in squares.

        That includes any squares that the board's `where` leaves out.
        """
        import shapely

        seen = shapely.Polygon(self._outline())
        if region.finite:
            board = shapely.Polygon(_board_outline(region))
            return float(region.squares * (seen & board).area / board.area)
        if not region.lattice.skew:
            left, bottom, right, top = region.bounds  # An endless board may still have a corner.
            seen &= shapely.box(left - 0.5, bottom - 0.5, right - 0.5, top - 0.5)
        return float(seen.area / region.lattice.row_height)

    def _outline(self) -> Points:
        """Return the edge of the picture, as points of the board."""
        import shapely

        view = self.view
        edge = np.array(view.box.corners)
        if self.clip:
            edge = self.clip.paths().flattened(_TOLERANCE).points
        if not view.lens:
            return view.to_plane(edge)
        ring = shapely.LinearRing(edge)
        edge = shapely.get_coordinates(shapely.segmentize(ring, ring.length / _CHORDS))
        return view.lens.to_board(view.to_plane(edge))


def _board_outline(region: Region) -> Points:
    """Return a polygon with the shape and the area of a finite board."""
    import shapely

    lattice = region.lattice
    corners = lattice.to_plane(np.array(region.corners))
    if region.squares == 1:
        return np.asarray(corners[0] + lattice.corners)
    # The polygon through the corner cells' centres is half a cell too small all round.
    inner = shapely.MultiPoint(corners).convex_hull
    middle = corners.mean(axis=0)
    growth = math.sqrt(region.squares * lattice.row_height / inner.area)
    return np.asarray(middle + growth * (shapely.get_coordinates(inner) - middle))
