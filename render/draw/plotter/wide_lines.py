"""Lines that are wider than the nib: covered with strokes, or outlined for a cutter.

Both start from the areas that the lines cover, which are merged into one for each pen. So a
crossing is inked once, and is not cut through.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import shapely

from render.base import limits
from render.base.lazy import Array, np
from render.base.progress import listener
from render.draw.geometry import polygons
from render.draw.geometry.paths import group_starts, repeat_indices
from render.draw.geometry.polygons import Geometries
from render.draw.plotter.items import PAPER, TOLERANCE, PenItems, uncovered
from render.draw.plotter.routing import order_lines
from render.draw.viewport import Rect

# A gap that is narrower than this fraction of the nib is left for the ink to spread into.
_SPREAD = 0.02
# An area with more corners than this is filled one tile at a time.
_MOST_CORNERS = 3000
_AREAS_PER_STRIP = 10_000


def stroked(lines: Geometries, widths: Array) -> Geometries:
    """Return the area that each line covers, with round ends.

    `widths` has one for each line. If the lines are single segments, it may have one for each end.
    """
    if widths.ndim == 1 or not len(lines):
        return shapely.buffer(lines, widths.ravel() / 2)
    ends = shapely.get_coordinates(lines).reshape(-1, 2, 1, 2)
    # So many corners keep a polygon within the tolerance of the largest disc.
    corners = int(np.clip(np.pi * np.sqrt(widths.max() / 4 / TOLERANCE), 8, 64))
    angles = np.linspace(0, 2 * np.pi, corners, endpoint=False)
    discs = ends + widths[..., None, None] / 2 * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    return shapely.convex_hull(shapely.linestrings(discs.reshape(len(lines), -1, 2)))


def segment_widths(figures: Array, end_widths: Array) -> Array:
    """Return the width at each end of some segments, which change evenly along their `figures`."""
    counts = np.diff(group_starts(figures))
    owners, numbers = repeat_indices(counts)
    fractions = (numbers[:, None] + np.array([0, 1])) / counts[owners, None]
    first, last = np.split(end_widths[figures], 2, axis=1)
    return np.asarray(first + fractions * (last - first))


def filled(areas: PenItems, covers: PenItems, nib: float) -> PenItems:
    """Return strokes that cover what shows of the areas, and that keep inside them."""
    strokes = []
    for pen, own in _by_pen(areas):
        area = _merged(own, covers.only(covers.pens != pen))
        pieces = shapely.get_num_coordinates(area) * area.area / max(area.length, nib) / nib
        limits.PEN_LINES.enforce(pieces, "draw less, or use a wider pen")
        lines = np.array(list(_tiled_contours(area, nib)), object)
        strokes.append(PenItems(lines, np.full(len(lines), own.times[0]), np.full(len(lines), pen)))
    return PenItems.joined(strokes)


def outlines(areas: PenItems, covers: PenItems) -> dict[int, list[Array]]:
    """Return the closed lines around each pen's areas, as complex points, in cutting order.

    Only shapes in the paper's colour are subtracted. A mark of another colour is engraved on the
    piece, and must not notch it. Holes are cut before the edges that free them.
    """
    routes = {}
    for pen, own in _by_pen(areas):
        pieces = shapely.get_parts(_merged(own, covers.only(covers.pens == PAPER)))
        pieces = pieces[shapely.area(pieces) > TOLERANCE**2]
        limits.PEN_LINES.enforce(shapely.get_num_coordinates(pieces).sum(), "draw less")
        rings, piece_of_ring = shapely.get_rings(pieces, return_index=True)
        is_hole = np.diff(piece_of_ring, prepend=-1) == 0
        # A piece may lie in another's hole, so count the edges around each piece.
        edges = shapely.polygons(rings[~is_hole])
        _, inner = shapely.STRtree(edges).query(edges, "contains_properly")
        depths = 2 * np.bincount(inner, minlength=len(pieces))[piece_of_ring] + is_hole
        is_real = shapely.area(shapely.polygons(rings)) > TOLERANCE**2
        route: list[Array] = []
        for depth in np.unique(depths[is_real])[::-1]:
            points, firsts, _ = polygons.lines_of(rings[is_real & (depths == depth)])
            route += order_lines(np.split(points @ (1, 1j), firsts[1:-1]))
        if route:
            routes[pen] = route
    return routes


def _by_pen(areas: PenItems) -> Iterator[tuple[int, PenItems]]:
    """Yield each pen with its areas, in the order in which the pens first appear."""
    for pen in dict.fromkeys(areas.pens.tolist()):
        yield pen, areas.only(areas.pens == pen)


def _merged(areas: PenItems, covers: PenItems) -> Any:
    """Return the union of what the later covers leave of some areas."""
    # A buffer of 0 drops the loose lines that a clip can leave.
    showing = shapely.buffer(uncovered(areas, covers).geometries, 0)
    # A long union is made in strips from left to right, so that it can report its progress.
    by_left_edge = showing[np.argsort(shapely.bounds(showing)[:, 0], kind="stable")]
    strips = np.array_split(by_left_edge, 1 + len(showing) // _AREAS_PER_STRIP)
    unions: list[Any] = []
    for strip in strips:
        listener().drawn(len(unions), 1.5 * len(strips))  # Joining them takes the last third.
        unions.append(shapely.union_all(strip))
    # Preserving the topology takes a time that grows with the square of the number of holes. The
    # plain method also gives a valid area.
    return shapely.simplify(shapely.union_all(unions), TOLERANCE / 10, preserve_topology=False)


def _tiled_contours(area: Any, nib: float) -> Iterator[Any]:
    """Yield an area's contours, in pieces that the routing joins again.

    Offsetting a polygon takes far longer than offsetting its two halves. So a large one is cut into
    tiles. Each has a border that is wider than the deepest contour, which makes the contours inside
    the tile the same as those of the whole area.
    """
    if shapely.get_num_coordinates(area) <= _MOST_CORNERS:
        yield from _contours(area, nib)
        return
    deepest = shapely.maximum_inscribed_circle(area, nib).length + nib
    whole = Rect(*area.bounds[:2], *np.ptp(np.reshape(area.bounds, (2, 2)), axis=0).tolist())
    done = 0.0
    for tile, part in _tiles(area, whole, border=deepest + 2 * nib):
        listener().drawn(done, whole.width * whole.height)
        lines = np.array(list(_contours(part, nib)), object)
        yield from shapely.clip_by_rect(lines, tile.left, tile.top, tile.right, tile.bottom)
        done += tile.width * tile.height


def _tiles(area: Any, box: Rect, border: float) -> Iterator[tuple[Rect, Any]]:
    """Halve a box until its tiles are simple, and yield each with the area in it and its border."""
    if shapely.get_num_coordinates(area) <= _MOST_CORNERS or max(box.size) < 12 * border:
        yield box, area
        return
    # The cut is off centre, or it could lie along a contour of a symmetrical picture.
    if box.width > box.height:
        first = box._replace(width=box.width * 0.4871)
        second = box._replace(left=first.right, width=box.width - first.width)
    else:
        first = box._replace(height=box.height * 0.4871)
        second = box._replace(top=first.bottom, height=box.height - first.height)
    for half in (first, second):
        part = shapely.intersection(area, shapely.Polygon(half.grown(border).corners))
        yield from _tiles(part, half, border)


def _contours(area: Any, nib: float) -> Iterator[Any]:
    """Yield lines that follow an area's edge inwards, one nib apart, until it is all inked.

    Where the area runs out between one contour and the next, a sliver would stay bare. That sliver
    is narrower than the nib, so its own edge is drawn too.

    Each contour is an offset of the one before. A deep offset of the area itself would be far
    slower, since its edges all cross each other.
    """

    def offset(shape: Any, by: float) -> Any:
        return shapely.buffer(shape, by, quad_segs=4)

    inner = offset(area, -nib / 2)
    # A later line may have left a part that is too narrow for any contour.
    slivers = [shapely.difference(offset(area, -nib / 4), offset(inner, nib / 2))]
    while not inner.is_empty:
        yield inner.boundary
        bare = offset(inner, -nib * (0.5 + _SPREAD))
        # Each offset adds corners to the curves of the last, which would otherwise multiply.
        inner = shapely.simplify(offset(inner, -nib), nib * _SPREAD / 2)
        slivers.append(shapely.difference(bare, offset(inner, nib * (0.5 + _SPREAD))))
    for parts in map(shapely.get_parts, slivers):
        yield from shapely.boundary(parts[shapely.area(parts) > (5 * _SPREAD * nib) ** 2])
