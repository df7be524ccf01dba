"""Chooses the level of a pyramid that each part of a lens's picture reads, and reads it.

A lens shrinks the board more the further out it goes, so each level serves a square band of the
picture, and fades into the next. A pixel's footprint on the board is much longer along the ray from
the centre than across it. The level must suit its width, and the kernel takes several taps to cover
its length.

Reading a fine level of a huge board is costly, so each level is read once, as one box.
"""

from __future__ import annotations

import math
from weakref import WeakKeyDictionary

from render.base.jit import contiguous_array
from render.base.lattices import Box, Lattice
from render.base.lazy import np
from render.base.named_tuple import NamedTuple
from render.base.progress import listener
from render.base.resources import require_memory
from render.draw.cells.pyramid import Pyramid, Texels
from render.draw.lens import Lens
from render.draw.viewport import Viewport

# A texel is at most this many pixels wide across the ray, and this many along it.
_WIDEST_TEXEL = 1.0
_LONGEST_TEXEL = 0.6
# A level starts to fade in where its texels are this many times too large.
_FADE_FROM = 1.2
# The most values, in all the levels together, that one picture holds. Each takes one or two bytes.
# A picture that would need more reads coarser levels.
_MOST_VALUES = 450_000_000
# Reading more values than this takes seconds, so texels first grow by up to this factor. In a
# picture that large, the difference is hard to see.
_QUICK_VALUES = 150_000_000
_QUICK_COARSENESS = 1.4
# In pixels: how far from its centre a sample reads, and how far the filters spread a cell's colour.
SAMPLE_REACH = 0.5
_SPREAD = 3
# Boxes grow to multiples of 2^this texels, so that a film's next frame can often use the same one.
_BOX_ROUNDING = 7
# The number of distances at which the size of a pixel's footprint is worked out.
_DISTANCES = 2048

# For each pyramid, the texels that its last picture read, by their level and their box.
_latest: WeakKeyDictionary[Pyramid, dict[tuple[int, Box], Texels | None]] = WeakKeyDictionary()


class LevelBand(NamedTuple):
    """The band of a picture that reads one level."""

    level: int
    # The drawn distances, in cells, between which the level fades in, and then fades out.
    limits: tuple[float, float, float, float]
    # The texels that it needs.
    box: Box


def read_levels(
    lattice: Lattice, pyramid: Pyramid, view: Viewport, lens: Lens
) -> list[tuple[LevelBand, Texels]]:
    """Return each band of a picture that shows some of the board, with its texels."""
    if not pyramid.box.area:
        return []
    coarseness = 1.0
    while True:
        bands = _bands(lattice, pyramid.box, view, lens, coarseness)
        values = pyramid.channels * sum(band.box.area for band in bands)
        if values <= _MOST_VALUES and (values <= _QUICK_VALUES or coarseness > _QUICK_COARSENESS):
            break
        coarseness *= 1.1

    require_memory(2 * values, "the board under the lens", "use a smaller size")
    wanted = [(band.level, band.box) for band in bands]
    held = {key: texels for key, texels in _latest.pop(pyramid, {}).items() if key in wanted}
    for level, box in wanted:
        if (level, box) not in held:
            listener().drawn(0, 1)  # Reading can be slow, and this lets the user cancel it.
            texels = pyramid.texels(level, box)
            held[level, box] = texels and texels._replace(values=contiguous_array(texels.values))
    _latest[pyramid] = held
    return [(band, texels) for band in bands if (texels := held[band.level, band.box])]


def _bands(
    lattice: Lattice, board: Box, view: Viewport, lens: Lens, coarseness: float
) -> list[LevelBand]:
    """Divide a picture among the levels. Texels may be `coarseness` times their usual size."""
    pixel = 1 / view.cell_size
    page = view.to_plane(view.visible.grown(_SPREAD).corners)
    around = board.grown(1)
    corners = [(x, y) for x in (around.left, around.right) for y in (around.bottom, around.top)]
    board_edge = lens.distance_to(lattice.to_plane(np.array(corners))).max()
    page_edge = lens.distance_to(page).max()
    end = float(min(page_edge, lens.drawn_distance(board_edge) + _SPREAD * pixel))

    # The size in cells of the largest texel that will do, which rises with the distance.
    drawn = np.linspace(end / _DISTANCES, end, _DISTANCES)
    distances = lens.board_distance(drawn)
    widths = pixel * distances / drawn
    lengths = pixel * (lens.core + distances) / lens.gain
    largest = coarseness * np.minimum(_WIDEST_TEXEL * widths, _LONGEST_TEXEL * lengths)

    def fade_in(level: int) -> tuple[float, float]:
        sizes = [2**level / _FADE_FROM, 2**level]
        starts, full_from = np.interp(sizes, largest, drawn, left=0).tolist()
        return (starts, full_from) if level else (0, 0)

    # Texels that are larger than the board would only spread it out.
    coarsest = min(math.log2(_FADE_FROM * largest[-1]), math.log2(max(board.shape)) + 1)
    coarsest = max(0, math.floor(coarsest))
    bands = []
    for level in range(coarsest + 1):
        full_until, ends = fade_in(level + 1) if level < coarsest else (end, end)
        under = lens.board_under(page, farthest=ends + SAMPLE_REACH * pixel)
        box = lattice.box_over(under).coarser(level).grown(2)
        box = box.coarser(_BOX_ROUNDING).finer(_BOX_ROUNDING).within(board.coarser(level).grown(2))
        if ends > 0:
            bands.append(LevelBand(level, (*fade_in(level), full_until, ends), box))
    return bands
