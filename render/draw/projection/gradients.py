"""The colours inside a fill that follows a field, pixel by pixel."""

from __future__ import annotations

from collections.abc import Callable

from render.base.colour import Rgba
from render.base.lattices import Box, Points
from render.base.lazy import np
from render.draw.pixels import premultiply
from render.draw.projection.traces import Traces
from render.draw.shapes import Image
from render.draw.viewport import Tile, Viewport

_BATCH = 100_000


def shaded(
    traces: Traces, shading: Callable[[Points], Rgba], view: Viewport, tile: Tile
) -> Image | None:
    """An image that covers the figures, as far as they are in the tile."""
    if not len(traces.figures):
        return None
    box = Box.around(np.concatenate(traces.bounds())).grown(2)
    part = Tile(box.left, box.bottom, *box.shape[::-1]).within(tile)
    if not (part.width and part.height):
        return None
    pixels = np.empty((part.height, part.width, 4), np.uint8)
    for band in part.split(part.width, max(1, _BATCH // part.width)):
        centres = Box(band.left, band.top, band.right, band.bottom).cells().reshape(-1, 2) + 0.5
        colours = shading(view.to_plane(centres))
        pixels[band.slices(part)] = premultiply(colours).reshape(band.height, band.width, 4)
    return Image(pixels, part)
