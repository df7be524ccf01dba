"""A ribbon's passes, handed to the kernel: to be drawn, or noted for drawing in other colours."""

from __future__ import annotations

from render.base.jit import plain_array, run_compiled
from render.base.lazy import np
from render.draw.kernels import arcs
from render.draw.kernels.blend import PixelBuffer
from render.draw.kernels.lines import spots_for
from render.draw.pixels import to_words
from render.draw.projection.ribbons import Passes
from render.draw.viewport import Tile

# So that a band's work stays in the processor's cache.
_BAND_PIXELS = 100_000


def draw_passes(passes: Passes, canvas: PixelBuffer) -> None:
    _follow(passes, canvas, _room_for(0))


def fragments_of(passes: Passes, tile: Tile, most: int) -> arcs.ArcFragments | None:
    """None if there would be more than the `most`."""
    canvas = PixelBuffer(np.empty((tile.height, tile.width), np.uint32), 0, 0, 0, 0, *tile.size)
    noted = _room_for(most)
    _follow(passes, canvas, noted)
    count = int(noted.total[0])
    if count > most:
        return None
    return arcs.ArcFragments(*(column[:count].copy() for column in noted))


def _room_for(count: int) -> arcs.ArcFragments:
    kinds = (np.uint32, np.uint32, np.uint16, np.uint16)
    pixels, owners, fractions, coverages = (np.empty(count, kind) for kind in kinds)
    return arcs.ArcFragments(pixels, owners, fractions, coverages, np.zeros(1, np.int64))


def _follow(passes: Passes, canvas: PixelBuffer, noted: arcs.ArcFragments) -> None:
    count = len(passes.order)
    own = arcs.ArcArrays(
        points=plain_array(passes.points),
        colours=to_words(plain_array(passes.colours)),
        radii=passes.widths / 2,
        joined=passes.joined,
        order=passes.order,
        last_pieces=np.empty(count, np.int64),
        headings=np.zeros((count, 2)),
    )
    size = max(_BAND_PIXELS, canvas.words.shape[1])
    band = arcs.PassBuffer(
        np.zeros(size, np.int64), np.empty(size, np.float32), np.empty(size, np.uint32)
    )
    run_compiled(arcs.draw_arcs, canvas, own, band, spots_for(canvas), noted)
