"""The pixels behind a cairo context, lent to a kernel."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from render.base.lazy import Array, cairo, np
from render.draw.kernels.blend import PixelBuffer
from render.draw.pixels import from_words
from render.draw.raster import cairo_context
from render.draw.shapes import Outline
from render.draw.viewport import Rect

if TYPE_CHECKING:
    from render.draw.raster.cairo_context import Context


@contextmanager
def canvas_of(cr: Context, clip: Outline | None) -> Iterator[PixelBuffer | None]:
    """None if nothing can be drawn. `clip` is the context's, which a kernel cannot see."""
    left, top, right, bottom = map(round, cr.clip_extents())
    if left >= right or top >= bottom:
        yield None
        return
    rect = _as_rect(clip) if clip else None
    with cairo_context.faded(cr, 1, isolated=bool(clip and not rect)):
        surface = cr.get_group_target()
        assert isinstance(surface, cairo.ImageSurface)
        surface.flush()
        words = np.frombuffer(surface.get_data(), np.uint32).reshape(surface.get_height(), -1)
        x, y = np.add(cr.user_to_device(0, 0), surface.get_device_offset()).tolist()
        canvas = PixelBuffer(words, -round(x), -round(y), left, top, right, bottom)
        edges = [(line, line.copy(), fraction) for line, fraction in _cut_edges(canvas, rect)]
        yield canvas
        for line, before, fraction in edges:
            line[:] = line * fraction + before * (1 - fraction) + 0.5
        surface.mark_dirty()


def _as_rect(outline: Outline) -> Rect | None:
    numbers = outline.numbers
    across = sorted(set(numbers[::2]))
    down = sorted(set(numbers[1::2]))
    if len(across) != 2 or len(down) != 2 or len(numbers) != 8:
        return None
    return Rect(across[0], down[0], across[1] - across[0], down[1] - down[0])


def _cut_edges(canvas: PixelBuffer, clip: Rect | None) -> Iterator[tuple[Array, float]]:
    """Each row and column of pixels that is only partly inside the clip, and that share."""
    if clip is None:
        return
    pixels = from_words(canvas.words)
    for lines, origin, drawn, low, high in (
        (pixels, canvas.y, range(canvas.top, canvas.bottom), clip.top, clip.bottom),
        (pixels.swapaxes(0, 1), canvas.x, range(canvas.left, canvas.right), clip.left, clip.right),
    ):
        for place in {math.floor(low), math.floor(high)}:
            fraction = min(high, place + 1) - max(low, place)
            if place in drawn and fraction < 1:
                yield lines[place - origin], fraction
