"""The views through which the backends draw a `Copies`.

For pixels, each copy is drawn afresh through a view of its own, so it is as sharp as the original.
A vector file holds the original once, and refers to it under a transform for each copy.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

from render.base.colour import TRANSPARENT
from render.base.lattices import Points
from render.base.lazy import np
from render.base.named_tuple import NamedTuple
from render.draw.picture import Copies, Group, Picture
from render.draw.placement import HalfPlane, Placement, cut_polygon
from render.draw.repeats.translucency import is_translucent
from render.draw.shapes import Fills, Grid, Outline
from render.draw.viewport import Page, PagePoints, Rect, Tile, Viewport

# A copy's window reaches this many pixels past the view, so that the view's edge is not softened.
_RIM = 2
# Copies share one original in a vector file only while its longer side is within this many pixels.
_LONGEST_SHARED_SIDE = 30_000
# Viewers leave a hairline between clips that only meet. So each clip reaches past its edge by this
# many pixels, or by a fraction of the page, which is larger for areas than for lines.
_LEAST_OVERLAP = 0.75
_LINE_OVERLAP = 1 / 4000
_AREA_OVERLAP = 1 / 1000


def tile_around(points: Points, view: Viewport) -> Tile:
    """Return the smallest tile of a view's page, or beyond it, that holds points of the plane."""
    return _tile_holding(view.to_page(points))


def _tile_holding(pixels: PagePoints) -> Tile:
    left, top = map(math.floor, pixels.min(axis=0).tolist())
    right, bottom = map(math.ceil, pixels.max(axis=0).tolist())
    return Tile(left, top, max(1, right - left), max(1, bottom - top))


def view_of_tile(tile: Tile, view: Viewport) -> Viewport:
    """Return the view that shows a tile of another view's page, on a page of its own."""
    x, y = view.to_plane(np.array(Rect(*tile).middle)).tolist()
    return view._replace(box=Rect(0, 0, *tile.size), center=(x, y), bleed=0)


def windows(
    copies: Copies, view: Viewport, overlap: float = 0
) -> Iterator[tuple[Placement, Points]]:
    """Yield each copy that is in view, with the convex polygon of the original that it shows.

    The polygon reaches `overlap` pixels past the edges of the clip.
    """
    seen = view.to_plane(np.array(Rect(*view.visible).grown(_RIM).corners))
    for placement in copies.placements:
        window = cut_polygon(placement.undo(seen), copies.clip, overlap / view.cell_size)
        if len(window) > 2:
            yield placement, window


class RasterCopy(NamedTuple):
    """One copy as a picture of its own, and where that goes on the page."""

    picture: Picture
    tile: Tile
    # A view cannot reflect, so such a picture is upside down.
    is_mirrored: bool
    # In page coordinates.
    clip: Outline | None

    def part_in(self, tile: Tile) -> Tile:
        """Return the part of a tile that the copy may touch, which may be empty."""
        part = self.tile.within(tile)
        if self.clip is None:
            return part
        rows = (HalfPlane((0, part.top), 0), HalfPlane((0, part.bottom), 0.5))
        corners = cut_polygon(np.reshape(self.clip.numbers, (-1, 2)), rows)
        return _tile_holding(corners).within(part) if len(corners) else Tile(0, 0, 0, 0)


def raster_copies(copies: Copies, view: Viewport, overlap: float = 0) -> list[RasterCopy]:
    """Return the copies that are in view, in their order of drawing. See `windows`."""
    found = []
    for placement, window in windows(copies, view, overlap):
        placed = placement.apply(window)
        tile = tile_around(placed, view).within(view.visible)
        if not (tile.width and tile.height):
            continue
        own_view = view_of_tile(tile, view)
        x, y = placement.undo(np.array(own_view.center)).tolist()
        turns = (view.turns + placement.turns) * (-1 if placement.is_mirrored else 1)
        group = Group("copy", "copy", own_view._replace(center=(x, y), turns=turns), copies.shapes)
        picture = Picture(Page(*tile.size), TRANSPARENT, (group,))
        clip = Outline.polygon(view.to_page(placed).tolist()) if copies.clip else None
        found.append(RasterCopy(picture, tile, placement.is_mirrored, clip))
    return found


class VectorCopy(NamedTuple):
    """One use of an original in a vector file."""

    # The transform from the original's page to the real one, in the order of cairo and SVG.
    matrix: tuple[float, ...]
    # In the real page's coordinates.
    clip: Outline | None


def vector_copies(copies: Copies, view: Viewport) -> Iterator[tuple[Viewport, list[VectorCopy]]]:
    """Yield a view to draw the original through, with the copies that use that drawing.

    One drawing serves them all, unless they show parts of the original that are very far apart.
    """
    shown = list(windows(copies, view, vector_overlap(copies, view)))
    if not shown:
        return
    whole = tile_around(np.concatenate([window for _, window in shown]), view)
    is_shared = max(whole.size) <= _LONGEST_SHARED_SIDE
    for batch in [shown] if is_shared else [[one] for one in shown]:
        source = view_of_tile(whole if is_shared else tile_around(batch[0][1], view), view)
        uses = []
        for placement, window in batch:
            clip = Outline.polygon(view.to_page(placement.apply(window)).tolist())
            uses.append(
                VectorCopy(matrix_of(placement, source, view), clip if copies.clip else None)
            )
        yield source, uses


def matrix_of(placement: Placement, source: Viewport, view: Viewport) -> tuple[float, ...]:
    """Return the transform from the original as `source` shows it, to a copy as `view` shows it."""
    step = 1024  # A long step keeps rounding errors small.
    corners = source.to_plane(np.array([(0, 0), (step, 0), (0, step)]))
    origin, across, down = view.to_page(placement.apply(corners))
    return tuple(np.ravel([(across - origin) / step, (down - origin) / step, origin]).tolist())


def vector_overlap(copies: Copies, view: Viewport) -> float:
    """Return how far each copy reaches past its clip in a vector file, in pixels."""
    if any(map(is_translucent, copies.shapes)):
        return 0  # An overlap would show more than a hairline does.
    has_areas = any(isinstance(shape, Grid | Fills) for shape in copies.shapes)
    return max(_LEAST_OVERLAP, view.box.shorter * (_AREA_OVERLAP if has_areas else _LINE_OVERLAP))
