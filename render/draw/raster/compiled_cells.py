"""Draws grids with kernels, as `cells.sampler` does with numpy.

That module still decides which texels are read, and with what filter. Only the loops over pixels
are different here.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

from render.base.jit import contiguous_array, run_compiled
from render.base.lattices import Box, Lattice
from render.base.lazy import Array, np
from render.draw.cells.colours import ColouredPyramid, MixWeights
from render.draw.cells.pyramid import FULL, Fractions, Pyramid
from render.draw.cells.sampler import (
    AxisFilter,
    LevelSampler,
    SampledBand,
    SlantedTexels,
    is_upright,
    sample_upright,
    showing_slanted,
    slanted_texels,
)
from render.draw.kernels import cells, slanted
from render.draw.kernels.blend import PixelBuffer
from render.draw.viewport import Tile, Viewport

# A grid that is not upright is sampled in squares of this many pixels a side. Smaller ones spend
# longer in Python, and larger ones do not fit in the processor's cache.
_PATCH = 360


def draw_cells(
    lattice: Lattice, coloured: ColouredPyramid, view: Viewport, canvas: PixelBuffer
) -> None:
    """Draw a grid, with no lens, on a buffer."""
    area = Tile(canvas.left, canvas.top, canvas.right - canvas.left, canvas.bottom - canvas.top)
    mixing = MixWeights(*map(contiguous_array, coloured.mixing()))
    if is_upright(lattice, view):
        bands = sample_upright(coloured.pyramid, view, area, _CompiledSampler)
    else:
        bands = _sample_slanted(lattice, coloured.pyramid, view, area)
    for band, fractions, rows, columns in bands:
        words = np.empty(fractions.shape[1:], np.uint32)
        lights = np.empty((4, fractions.shape[-1]), np.float32)
        entries = np.empty(lights.shape, np.uint16)
        run_compiled(cells.colour_fractions, words, fractions, mixing, lights, entries)
        band_canvas = canvas._replace(left=band.left, top=band.top)
        run_compiled(cells.composite_gathered, band_canvas, words, contiguous_array(rows), columns)


def _sample_slanted(
    lattice: Lattice, pyramid: Pyramid, view: Viewport, tile: Tile
) -> Iterator[SampledBand]:
    """Sample hexagons, or squares under a rotated camera, yielding one patch at a time."""
    pyramid = showing_slanted(lattice, pyramid, view)
    for patch in tile.split(_PATCH, _PATCH):
        rows = np.arange(patch.height)
        columns = np.arange(patch.width)
        texels = slanted_texels(lattice, pyramid, view, patch, _CompiledSampler)
        if texels is None:
            nothing = np.zeros((pyramid.channels, 1, 1), np.float32)
            yield SampledBand(patch, nothing, np.zeros_like(rows), np.zeros_like(columns))
            continue
        fractions = np.empty((pyramid.channels, patch.height, patch.width), np.float32)
        run_compiled(
            slanted.mix_texels,
            fractions,
            texels.fractions.reshape(pyramid.channels, -1),
            _mapping(lattice, view, patch, texels),
            np.empty(patch.width, np.uint32),
            np.empty((4, patch.width), np.float32),
        )
        yield SampledBand(patch, fractions, rows, columns)


def _mapping(
    lattice: Lattice, view: Viewport, patch: Tile, texels: SlantedTexels
) -> slanted.PatchMapping:
    """Return where a patch's pixels are among its texels."""
    box = texels.box
    first_pixel = view.to_plane(np.array([patch.left, patch.top]) + 0.5)
    start = lattice.from_plane(first_pixel) * texels.density - (box.left, box.bottom)
    # The steps are measured at the origin, since far from it they would lose their last digits.
    neighbours = view._replace(center=(0, 0)).to_plane(np.eye(2) + view.box.middle)
    steps = lattice.from_plane(neighbours) * texels.density
    a, b = start.tolist()
    a_across, b_across, a_down, b_down = steps.ravel().tolist()
    return slanted.PatchMapping(
        a,
        b,
        a_across,
        b_across,
        a_down,
        b_down,
        stride=box.shape[1],
        are_hexagons=texels.are_hexagons,
        sharpness=float(texels.sharpness),
    )


class _CompiledSampler(LevelSampler):
    """A sampler that filters texels with a kernel, in place of matrix products."""

    def fractions(self, up: AxisFilter) -> Fractions:
        shape = (self.pyramid.channels, len(up.firsts), len(self.across.firsts))
        box = Box(
            self.left, int(up.firsts[0]), self.right, int(up.firsts[-1]) + up.weights.shape[1]
        )
        texels = self.pyramid.texels(self.level, box)
        if texels is None:
            return np.zeros(shape, np.float32)
        overlap = box.within(texels.box)
        fractions = np.empty(shape, np.float32)
        run_compiled(
            cells.filter_texels,
            fractions,
            contiguous_array(texels.values),
            (
                overlap.left - texels.box.left,
                overlap.right - texels.box.left,
                overlap.left - self.left,
            ),
            cells.Taps(up.firsts - texels.box.bottom, _in_fours(up.weights * (FULL / texels.full))),
            cells.Taps(self.across.firsts - self.left, _in_fours(self.across.weights)),
            np.zeros((4, self.right - self.left + 4), np.float32),
        )
        return fractions


def _in_fours(weights: Array) -> Array:
    """Pad each row of weights with zeros to a multiple of four, as the kernel requires."""
    rows, taps = weights.shape
    padded = np.zeros((rows, 4 * math.ceil(taps / 4)), np.float32)
    padded[:, :taps] = weights
    return padded
