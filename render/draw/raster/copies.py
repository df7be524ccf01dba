"""Composites the copies of a symmetry or a wrap, each of which is painted as a picture of its own.

The sectors of a kaleidoscope must meet with no hairline. Adding their coverages will not do, since
cairo's coverages on the two sides of a slanted edge need not add up to 1. So the first sector to
touch a pixel takes the whole of it, and each later one replaces as much as it covers.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from render.base.lazy import cairo, np
from render.draw.pixels import Pixels
from render.draw.raster import cairo_context
from render.draw.repeats.views import RasterCopy
from render.draw.shapes import Outline
from render.draw.viewport import Tile

if TYPE_CHECKING:
    from render.draw.raster.cairo_context import Context

# A line of this width in pixels, with no antialiasing, takes in every pixel that an edge crosses.
_EDGE_WIDTH = 2


def composite_copies(
    copies: Sequence[RasterCopy],
    painters: Sequence[Callable[[Tile], Pixels]],
    cr: Context,
    tile: Tile,
) -> None:
    """Draw the copies that touch a tile. Each painter paints any tile of its copy's picture."""
    if not any(copy.clip for copy in copies):
        for _, part, pixels in _painted(copies, painters, tile):
            cairo_context.composite(cr, pixels, part)
        return
    taken = _mask_context(tile)
    with cairo_context.temporary_layer(cr, 1, isolated=True):
        cr.set_operator(cairo.OPERATOR_SOURCE)
        for copy, part, pixels in _painted(copies, painters, tile):
            assert copy.clip is not None
            cr.set_source_surface(cairo_context.surface_on(pixels), part.left, part.top)
            cr.mask_surface(_take(copy.clip, part, taken))


def replace_copies(
    copies: Sequence[RasterCopy],
    painters: Sequence[Callable[[Tile], Pixels]],
    solid_painters: Sequence[Callable[[Tile], Pixels]],
    cr: Context,
    tile: Tile,
) -> None:
    """Draw translucent copies, each of which replaces the others wherever its solid form is."""
    pairs = zip(*(_painted(copies, each, tile) for each in (painters, solid_painters)), strict=True)
    with cairo_context.temporary_layer(cr, 1, isolated=True):
        for (_, part, pixels), (_, _, solid) in pairs:
            cr.set_operator(cairo.OPERATOR_DEST_OUT)
            cairo_context.composite(cr, solid, part)
            cr.set_operator(cairo.OPERATOR_ADD)
            cairo_context.composite(cr, pixels, part)


def _painted(
    copies: Sequence[RasterCopy], painters: Sequence[Callable[[Tile], Pixels]], tile: Tile
) -> Iterator[tuple[RasterCopy, Tile, Pixels]]:
    """Yield each copy that touches a tile, with the part that it touches and its pixels there."""
    for copy, paint in zip(copies, painters, strict=True):
        part = copy.part_in(tile)
        if not (part.width and part.height):
            continue
        inner = part.relative_to(copy.tile)
        if copy.is_mirrored:
            pixels = paint(inner._replace(top=copy.tile.height - inner.bottom))[::-1]
        else:
            pixels = paint(inner)
        yield copy, part, np.ascontiguousarray(pixels)


def _mask_context(tile: Tile) -> Context:
    """Return a context in page coordinates, on a clear mask that covers a tile."""
    surface = cairo.ImageSurface(cairo.FORMAT_A8, *tile.size)
    surface.set_device_offset(-tile.left, -tile.top)
    return cairo_context.new_context(surface)


def _take(sector: Outline, part: Tile, taken: Context) -> cairo.Surface:
    """Return a sector's mask on a part of the page, and add it to the pixels that are `taken`."""
    cr = _mask_context(part)
    cairo_context.trace(cr, sector)
    cr.save()
    cr.set_antialias(cairo.ANTIALIAS_NONE)
    cr.set_line_width(_EDGE_WIDTH)
    cr.stroke_preserve()
    cr.set_operator(cairo.OPERATOR_DEST_OUT)
    cr.set_source_surface(taken.get_target())
    cr.paint()
    cr.restore()
    cr.fill()
    taken.set_source_surface(cr.get_target())
    taken.paint()
    return cr.get_target()
