"""Repeated outlines, such as glyphs, drawn once for each octave of size and then copied."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

from render.base.lazy import Array, cairo, np
from render.draw.kernels.stamps import Stamps
from render.draw.pixels import to_words
from render.draw.projection.segments import Figures
from render.draw.raster import cairo_context
from render.draw.shapes import Outline

# A table has at least this many texels to a pixel, and under twice as many.
_FINENESS = 3
# For fewer copies, or for copies more pixels across, cairo is as quick.
_FEWEST = 12
_LARGEST = 140
_MOST_TABLES = 200


class _Design(NamedTuple):
    """An outline, the way that it is turned, and its texels to a unit."""

    outline: Outline
    axis: tuple[float, float]
    texels: int


class _Tables(NamedTuple):
    """As in `Stamps`. `corners` are from each outline's origin, in texels."""

    sums: Array
    layouts: Array
    corners: Array


def stamps_of(figures: Figures) -> Stamps | None:
    """None where they would not pay."""
    if len(figures.which) < _FEWEST:
        return None
    octaves = np.ceil(np.log2(np.maximum(_FINENESS * figures.sizes, 1))).astype(np.int64)
    kinds, tables = np.unique(figures.which.astype(np.int64) << 8 | octaves, return_inverse=True)
    designs = tuple(
        _Design(figures.outlines[kind >> 8], figures.axis, 1 << (kind & 255))
        for kind in kinds.tolist()
    )
    if len(designs) > _MOST_TABLES:
        return None
    extents = np.array([_extent(design.outline) for design in designs])
    if (extents[tables] * figures.sizes).max() > _LARGEST:
        return None
    sums, layouts, corners = _tables(designs)
    texel_sizes = figures.sizes / (1 << octaves)
    places = figures.points + corners[tables] * texel_sizes[:, None]
    colours = to_words(np.array(figures.colours, order="C"))
    return Stamps(sums, layouts, tables, places, texel_sizes, colours)


@lru_cache(maxsize=4096)
def _extent(outline: Outline) -> float:
    return float(np.ptp(np.reshape(outline.numbers or [0, 0], (-1, 2)), axis=0).max())


@lru_cache(maxsize=8)
def _tables(designs: tuple[_Design, ...]) -> _Tables:
    tables, corners = zip(*map(_table, designs), strict=True)
    starts = np.cumsum([0, *(table.size for table in tables)])
    layouts = [(start, *table.shape[::-1]) for start, table in zip(starts, tables, strict=False)]
    sums = np.concatenate([table.ravel() for table in tables])
    return _Tables(sums, np.array(layouts, np.int64), np.array(corners, np.float64))


@lru_cache(maxsize=_MOST_TABLES)
def _table(design: _Design) -> tuple[Array, tuple[int, int]]:
    """Its summed areas, and its corner."""
    outline, (cos, sin), texels = design
    turning = texels * np.array([[cos, sin], [sin, -cos]])
    points = np.reshape(outline.numbers or [0, 0], (-1, 2)) @ turning
    left, top = map(math.floor, points.min(axis=0))
    right, bottom = map(math.ceil, points.max(axis=0))
    # cairo wants rows of whole words.
    mask = np.zeros((bottom - top + 1, (right - left) // 4 * 4 + 4), np.uint8)
    cr = cairo_context.context_on(mask)
    xx, yx, xy, yy = turning.ravel().tolist()
    cr.set_matrix(cairo.Matrix(xx, yx, xy, yy, -left, -top))
    cairo_context.trace(cr, outline)
    cr.fill()
    sums = np.zeros((len(mask) + 1, mask.shape[1] + 1), np.int32)
    np.cumsum(mask, axis=0, out=sums[1:, 1:])
    return np.cumsum(sums, axis=1, out=sums), (left, top)
