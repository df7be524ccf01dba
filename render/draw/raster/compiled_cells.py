"""Upright cells by kernels: the same filters as in `sampling.py`, with no large arrays between."""

from __future__ import annotations

from render.base.jit import plain_array, run_compiled
from render.base.lattices import Box
from render.base.lazy import Array, np
from render.draw.cells.colours import Inked, Mixing
from render.draw.cells.pyramid import FULL, Shares
from render.draw.cells.sampler import Filter, Sampler, upright_shares
from render.draw.kernels import cells
from render.draw.kernels.blend import PixelBuffer
from render.draw.viewport import Tile, Viewport


def lay_cells(inked: Inked, view: Viewport, canvas: PixelBuffer) -> None:
    area = Tile(canvas.left, canvas.top, canvas.right - canvas.left, canvas.bottom - canvas.top)
    mixing = Mixing(*map(plain_array, inked.mixing()))
    for band, fractions, rows, columns in upright_shares(
        inked.pyramid, view, area, _CompiledSampler
    ):
        words = np.empty(fractions.shape[1:], np.uint32)
        lights = np.empty((4, fractions.shape[-1]), np.float32)
        entries = np.empty(lights.shape, np.uint16)
        run_compiled(cells.ink_shares, words, fractions, mixing, lights, entries)
        own = canvas._replace(top=band.top)
        run_compiled(cells.lay_gathered, own, words, plain_array(rows), columns)


class _CompiledSampler(Sampler):
    def fractions(self, up: Filter) -> Shares:
        shape = (self.pyramid.channels, len(up.firsts), len(self.across.firsts))
        box = Box(
            self.left, int(up.firsts[0]), self.right, int(up.firsts[-1]) + up.weights.shape[1]
        )
        texels = self.pyramid.texels(self.level, box)
        if texels is None:
            return np.zeros(shape, np.float32)
        both = box.within(texels.box)
        fractions = np.empty(shape, np.float32)
        run_compiled(
            cells.filter_texels,
            fractions,
            plain_array(texels.values),
            (both.left - texels.box.left, both.right - texels.box.left, both.left - self.left),
            cells.Taps(up.firsts - texels.box.bottom, _in_fours(up.weights * (FULL / texels.full))),
            cells.Taps(self.across.firsts - self.left, _in_fours(self.across.weights)),
            np.zeros((4, self.right - self.left + 4), np.float32),
        )
        return fractions


def _in_fours(weights: Array) -> Array:
    rows, taps = weights.shape
    padded = np.zeros((rows, -(-taps // 4) * 4), np.float32)
    padded[:, :taps] = weights
    return padded
