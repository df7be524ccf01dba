"""Which pixels each line covers, and how much, exactly as cairo would draw it."""

from __future__ import annotations

from typing import NamedTuple

from render.draw import cairo_drawing
from render.draw.projection import Segments
from render.draw.viewport import Tile
from render.lazy import Array, np

_ATLAS_ROWS = 16_384
_LARGEST_ATLAS = 120_000_000


class Fragments(NamedTuple):
    """Each time that a line covers some of a pixel, in drawing order."""

    pixels: Array
    lines: Array
    coverage: Array

    def only(self, chosen: Array) -> Fragments:
        rows = np.flatnonzero(chosen)
        return Fragments(*(column.take(rows) for column in self))


def visible_fragments(lines: Segments, tile: Tile) -> Fragments | None:
    """Those that no later line hides. None when there are none, or too many to be worth it."""
    low, high = lines.bounds()
    corners = np.clip(np.floor(low), 0, tile[2:]).astype(np.int64)
    sizes = np.clip(np.ceil(high), 0, tile[2:]).astype(np.int64) - corners
    seen = np.flatnonzero(sizes.all(axis=1))
    if not 0 < sizes[seen, 0].max(initial=0) * sizes[seen, 1].sum() < _LARGEST_ATLAS:
        return None
    pages = np.cumsum(sizes[seen, 1]) // _ATLAS_ROWS
    batches = np.split(seen, np.flatnonzero(np.diff(pages)) + 1)
    found = [_read_atlas(lines, own, corners[own], sizes[own], tile) for own in batches]
    fragments = Fragments(*map(np.concatenate, zip(*found, strict=True)))
    solid = fragments.only(fragments.coverage == 255)
    topmost = np.zeros(tile.width * tile.height, np.int32)
    topmost[solid.pixels] = solid.lines  # where an index repeats, numpy keeps the later value
    return fragments.only(topmost.take(fragments.pixels) <= fragments.lines)


def _read_atlas(lines: Segments, own: Array, corners: Array, sizes: Array, tile: Tile) -> Fragments:
    """Draw some lines apart, one below another, and read off what each covers."""
    heights = sizes[:, 1]
    stride = int(sizes[:, 0].max() + 3) // 4 * 4
    tops = np.cumsum(heights) - heights
    atlas = np.zeros((heights.sum(), stride), np.uint8)
    shifts = np.stack([np.zeros_like(tops), tops], axis=1) - corners
    cr = cairo_drawing.new_context(cairo_drawing.surface_on(atlas))
    cut = ((corners == 0) | (corners + sizes == tile[2:])).any(axis=1)
    columns = (
        lines.starts[own] + shifts,
        lines.ends[own] + shifts,
        lines.widths[own],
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
    places = np.flatnonzero(atlas.ravel() != 0)
    rows = np.arange(len(atlas))
    counts = np.diff(np.searchsorted(places, rows * stride), append=len(places))
    row_shifts = np.repeat(shifts, heights, axis=0)
    moves = (rows - row_shifts[:, 1]) * tile.width - row_shifts[:, 0] - rows * stride
    owners = np.repeat(np.repeat(own.astype(np.int32), heights), counts)
    return Fragments(places + np.repeat(moves, counts), owners, atlas.ravel().take(places))
