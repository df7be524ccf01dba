"""Substitutes for the shapes that PDF and SVG cannot express.

An erased casing becomes a clip (`casing_clips`), and a seamless grid becomes an image with outlines
on top (`vector_cells`).
"""

from __future__ import annotations

from itertools import pairwise
from typing import Any

from render.base.colour import Colour
from render.base.lattices import Box, Lattice
from render.base.lazy import Array, np
from render.base.limits import EMBEDDED_PIXELS
from render.base.named_tuple import NamedTuple
from render.base.progress import listener
from render.base.resources import cores, map_in_threads
from render.draw.cells.colours import ColouredPyramid
from render.draw.cells.sampler import grid_sampler
from render.draw.geometry.paths import Paths
from render.draw.geometry.polygons import lines_of, shapely_lines
from render.draw.pixels import (
    Pixels,
    Words,
    from_words,
    neighbourhood_max,
    to_words,
    unpremultiply,
)
from render.draw.projection.page_paths import PagePaths
from render.draw.shapes import Outline
from render.draw.viewport import Rect, Tile, Viewport

# How far the edge of a clip may stray from the casing that it follows, in pixels.
_CLIP_TOLERANCE = 0.05

# The limits on the image of a grid. A larger grid uses a coarser level of its pyramid.
_MOST_GRID_PIXELS = 36_000_000
_LONGEST_GRID_SIDE = 30_000
_GRID_BAND_ROWS = 256
# With more hexagons than this in view, only the image is drawn.
_MOST_HEXAGONS = 400_000
# Some viewers smooth an image whatever it asks for. Enlarging it first keeps that blur narrow.
_ENLARGED_SIDE = 2000

# An affine transform, as six numbers in the order that cairo and SVG use.
Matrix = tuple[float, ...]


def casing_clips(page_paths: PagePaths) -> dict[int, Paths | None]:
    """Return a clip for each figure that later casings cut, since a vector file cannot erase.

    A clip is one figure of even-odd rings, or None if nothing is left to draw.
    """
    import shapely

    figures = page_paths.figures
    if not page_paths.casing or not len(figures):
        return {}
    bodies = _bodies(page_paths)
    casings = _grown(bodies, page_paths.widths[figures] / 2 + page_paths.casing)
    targets, cutters = shapely.STRtree(casings).query(
        _grown(bodies, page_paths.widths[figures] / 2), "intersects"
    )
    is_later = page_paths.cleared[figures[cutters]] > page_paths.drawn[figures[targets]]
    targets = targets[is_later]
    cutters = cutters[is_later]
    low, high = page_paths.bounds()
    clips: dict[int, Paths | None] = {}
    cut, firsts = np.unique(targets, return_index=True)
    for target, its_cutters in zip(cut.tolist(), np.split(cutters, firsts[1:]), strict=False):
        listener().drawn(target, len(figures))
        box = shapely.box(*low[target] - 2, *high[target] + 2)
        remainder = shapely.difference(box, shapely.union_all(casings[its_cutters]))
        rings = lines_of(np.array([shapely.boundary(shapely.simplify(remainder, _CLIP_TOLERANCE))]))
        paths = Paths.of_lines(rings, closed=True)
        clips[int(figures[target])] = paths if paths.figures else None
    return clips


def _bodies(page_paths: PagePaths) -> Any:
    """Return a shapely line for each figure if they are stroked, or an area if they are filled."""
    import shapely

    lines = shapely_lines(page_paths.paths.flattened(_CLIP_TOLERANCE))[page_paths.figures]
    if page_paths.widths.any():
        return lines
    points, owners = shapely.get_coordinates(lines, return_index=True)
    areas = shapely.polygons(shapely.linearrings(points, indices=owners))
    return shapely.make_valid(areas, method="structure")


def _grown(bodies: Any, by: Array) -> Any:
    import shapely

    return shapely.buffer(bodies, by, quad_segs=6) if by.any() else bodies


class VectorCells(NamedTuple):
    """A grid as a vector file draws it: an image, with any hexagons as outlines on top."""

    texels: Pixels
    # The image has this many pixels across each texel.
    zoom: int
    # The transform from the image's pixels to the page.
    matrix: Matrix
    # An outline for each colour of hexagon, in page coordinates.
    fills: list[tuple[Colour, Outline]]

    def image(self) -> Pixels:
        """Return the image."""
        return _enlarged(self.texels, self.zoom)

    def colours(self) -> Pixels:
        """Return the image's colours alone, as opaque pixels.

        A PDF viewer scales them apart from the alphas. So a clear texel takes a neighbour's colour,
        or else the mean colour. If it were left black, the cells would have a dark fringe.
        """
        texels = self.texels
        colours = np.ascontiguousarray(unpremultiply(texels, alpha=True)[..., [2, 1, 0, 3]])
        is_clear = texels[..., 3] == 0
        if self.zoom > 1:  # An alpha is a word's highest byte, so this picks the most opaque.
            around = neighbourhood_max(np.pad(to_words(colours), 1))
            to_words(colours)[is_clear] = around[is_clear]
        totals = texels.sum(axis=0, dtype=np.int64).sum(axis=0)
        colours[colours[..., 3] == 0] = 255 * totals // max(totals[3], 1)
        colours[..., 3] = 255
        return _enlarged(colours, self.zoom)


def _enlarged(texels: Pixels, zoom: int) -> Pixels:
    if zoom == 1:
        return texels
    return from_words(np.repeat(np.repeat(to_words(texels), zoom, axis=0), zoom, axis=1))


def vector_cells(lattice: Lattice, coloured: ColouredPyramid, view: Viewport) -> VectorCells | None:
    """Return the visible part of a grid for a vector file, or None if none is visible.

    Shapes that only meet show hairlines in every viewer. So squares become one crisp image, which
    has none. Hexagons become merged runs, with an image under them that fills their hairlines with
    a neighbour's colour.
    """
    if view.is_distorted:
        return _cells_through_lens(lattice, coloured, view)
    seen = lattice.box_over(view.to_plane(view.visible.corners)).within(coloured.pyramid.box)
    if not seen.area:
        return None
    level = 0
    while (
        seen.coarser(level).area > _MOST_GRID_PIXELS
        or max(seen.coarser(level).shape) > _LONGEST_GRID_SIDE
    ):
        level += 1
    box = seen.coarser(level)
    coloured = coloured._replace(pyramid=coloured.pyramid.showing(seen))
    words = np.concatenate(
        [_texel_colours(lattice, coloured, level, band) for band in box.bands(_GRID_BAND_ROWS)]
    )
    fills = []
    if lattice.skew and seen.area <= _MOST_HEXAGONS:
        fills = _hexagon_fills(words, box, lattice, view)
        words = np.where(_surrounded(words), words, 0)
    zoom = max(1, _ENLARGED_SIDE // max(box.shape))
    texels = from_words(np.ascontiguousarray(words[::-1]))

    # The image's top left corner, and the corners one pixel across and one down from it.
    texel_side = 2**level
    corner = np.array([box.left, box.top]) * texel_side - 0.5
    steps = np.array([(0, 0), (1, 0), (0, -1)]) * texel_side / zoom
    origin, across, down = view.to_page(lattice.to_plane(corner + steps))
    matrix = np.ravel([across - origin, down - origin, origin])
    return VectorCells(texels, zoom, tuple(matrix.tolist()), fills)


def _cells_through_lens(lattice: Lattice, coloured: ColouredPyramid, view: Viewport) -> VectorCells:
    """Return a grid under a lens, as an image of the page at the output's resolution or better."""
    area = view.visible
    zoom = min(
        max(1, _ENLARGED_SIDE // max(area.size)),
        (EMBEDDED_PIXELS.most / (area.width * area.height)) ** 0.5,
        _LONGEST_GRID_SIDE / max(area.size),
    )
    box = view.box._replace(left=view.box.left - area.left, top=view.box.top - area.top)
    zoomed = view._replace(
        box=Rect(*(zoom * length for length in box)),
        cell_size=zoom * view.cell_size,
        bleed=zoom * view.bleed,
    )
    whole = Tile(0, 0, round(zoom * area.width), round(zoom * area.height))
    pixels_of = grid_sampler(lattice, coloured, zoomed)
    image = np.empty((whole.height, whole.width, 4), np.uint8)
    strips = whole.split(whole.width, _GRID_BAND_ROWS)
    for strip, pixels in zip(strips, map_in_threads(pixels_of, strips, cores()), strict=True):
        listener().drawn(strip.top, whole.height)
        image[strip.slices(whole)] = pixels
    return VectorCells(image, 1, (1 / zoom, 0, 0, 1 / zoom, area.left, area.top), [])


def _texel_colours(lattice: Lattice, coloured: ColouredPyramid, level: int, box: Box) -> Words:
    """Return one pixel for each texel in a box, with row 0 at the bottom."""
    fractions = coloured.pyramid.fractions(level, box)
    words = to_words(coloured.pixels(fractions))
    if lattice.skew:  # Empty hexagons need no shapes.
        return np.where(fractions.any(axis=0), words, 0)
    return words


def _surrounded(words: Words) -> Array:
    """Return a mask of the hexagons that are opaque, and whose six neighbours are too."""
    opaque = np.pad(words >> 24 == 255, 1)
    rows, columns = words.shape
    offsets = ((1, 1), (1, 0), (1, 2), (0, 1), (2, 1), (0, 2), (2, 0))
    return np.asarray(np.all([opaque[y : y + rows, x : x + columns] for y, x in offsets], axis=0))


def _hexagon_fills(
    words: Words, box: Box, lattice: Lattice, view: Viewport
) -> list[tuple[Colour, Outline]]:
    """Return one outline for each colour, made of its runs of hexagons along the rows."""
    runs: dict[int, list[tuple[str, tuple[float, ...]]]] = {}
    shoulder = lattice.corners[0][1]
    peak = lattice.corners[1][1]
    for row, row_words in enumerate(words):
        edges = [0, *(np.flatnonzero(np.diff(row_words)) + 1).tolist(), len(row_words)]
        left, y = lattice.to_plane(np.array([box.left, box.bottom + row])).tolist()
        for start, end in pairwise(edges):
            if row_words[start]:
                halves = np.arange(2 * (end - start) + 1)
                x = left + start - 0.5 + halves / 2
                rise = np.where(halves % 2, peak, shoulder)
                ring = np.concatenate([np.c_[x, y + rise], np.c_[x, y - rise][::-1]])
                polygon = Outline.polygon(view.to_page(ring).tolist())
                runs.setdefault(int(row_words[start]), []).extend(polygon.commands)
    colours = unpremultiply(from_words(np.array(list(runs), np.uint32)), alpha=True).tolist()
    return [
        (Colour(*rgba), Outline(tuple(run)))
        for rgba, run in zip(colours, runs.values(), strict=True)
    ]
