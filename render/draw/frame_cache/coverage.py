"""Which pixels each segment covers, and how much, exactly as cairo would draw it."""

from __future__ import annotations

from typing import NamedTuple

from render.base.lazy import Array, np
from render.draw.projection.segments import Segments
from render.draw.raster import cairo_context
from render.draw.viewport import Tile

_ATLAS_ROWS = 16_384
_LARGEST_ATLAS = 120_000_000


class Fragments(NamedTuple):
    """Each time that a segment covers some of a pixel, in drawing order.

    `pixels` count along the rows of the page, and `coverage` runs to 255.
    """

    pixels: Array
    segments: Array
    coverage: Array

    def only(self, chosen: Array) -> Fragments:
        rows = np.flatnonzero(chosen)
        return Fragments(*(column.take(rows) for column in self))


def visible_fragments(segments: Segments, tile: Tile) -> Fragments | None:
    """Those that no later segment hides. None when there are none, or too many to be worth it."""
    low, high = segments.bounds()
    corners = np.clip(np.floor(low), 0, tile.size).astype(np.int64)
    sizes = np.clip(np.ceil(high), 0, tile.size).astype(np.int64) - corners
    seen = np.flatnonzero(sizes.all(axis=1))
    if not 0 < sizes[seen, 0].max(initial=0) * sizes[seen, 1].sum() < _LARGEST_ATLAS:
        return None
    pages = np.cumsum(sizes[seen, 1]) // _ATLAS_ROWS
    batches = np.split(seen, np.flatnonzero(np.diff(pages)) + 1)
    found = [_read_atlas(segments, own, corners[own], sizes[own], tile) for own in batches]
    fragments = Fragments(*map(np.concatenate, zip(*found, strict=True)))
    solid = fragments.only(fragments.coverage == 255)
    topmost = np.zeros(tile.width * tile.height, np.int32)
    topmost[solid.pixels] = solid.segments  # where an index repeats, numpy keeps the later value
    return fragments.only(topmost.take(fragments.pixels) <= fragments.segments)


def _read_atlas(
    segments: Segments, own: Array, corners: Array, sizes: Array, tile: Tile
) -> Fragments:
    """Draw some segments apart, one below another, and read off what each covers."""
    heights = sizes[:, 1]
    stride = int(sizes[:, 0].max() + 3) // 4 * 4
    tops = np.cumsum(heights) - heights
    atlas = np.zeros((heights.sum(), stride), np.uint8)
    shifts = np.stack([np.zeros_like(tops), tops], axis=1) - corners
    cr = cairo_context.context_on(atlas)
    cut = ((corners == 0) | (corners + sizes == tile.size)).any(axis=1)
    columns = (
        segments.starts[own] + shifts,
        segments.ends[own] + shifts,
        segments.widths[own],
        cut,
        tops,
        sizes,
    )
    for start, end, width, is_cut, top, size in zip(*(c.tolist() for c in columns), strict=True):
        if is_cut:
            cr.rectangle(0, top, *size)
            cr.clip()
        cr.set_line_width(width)
        cr.move_to(*start)
        cr.line_to(*end)
        cr.stroke()
        if is_cut:
            cr.reset_clip()
    offsets = np.flatnonzero(atlas.ravel() != 0)
    rows = np.arange(len(atlas))
    counts = np.diff(np.searchsorted(offsets, rows * stride), append=len(offsets))
    row_shifts = np.repeat(shifts, heights, axis=0)
    moves = (rows - row_shifts[:, 1]) * tile.width - row_shifts[:, 0] - rows * stride
    owners = np.repeat(np.repeat(own.astype(np.int32), heights), counts)
    return Fragments(offsets + np.repeat(moves, counts), owners, atlas.ravel().take(offsets))
