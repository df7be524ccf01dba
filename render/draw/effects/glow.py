"""Light that spreads from a layer: three Gaussian blurs of it, added in linear light.

A blur has no fine detail, so the halo is worked out on a grid whose pixels are about half the
narrowest σ, and the wider blurs on coarser grids still. The layer is drawn again for that, small.
The grid is cut into fixed blocks, each drawn with a margin as wide as the light reaches. Nothing
then depends on the strips, and memory does not grow with the page.
"""

from __future__ import annotations

import math
from _thread import allocate_lock
from functools import cache
from typing import NamedTuple

from render.base.cache import Cache
from render.base.colour import TRANSPARENT, to_linear, to_srgb
from render.base.jit import plain_array, run_compiled
from render.base.lazy import Array, np
from render.draw.effects import gaussian
from render.draw.kernels import effects
from render.draw.picture import Group, Picture, PostEffect
from render.draw.pixels import Pixels, Words, bayer, from_words, is_opaque, least_alphas, to_words
from render.draw.raster.painter import Painter
from render.draw.viewport import Page, Rect, Tile

# As shares of the radius.
_SIGMAS = (1 / 4, 1, 4)
# Linear light is in whole numbers up to this, fine enough for a twentieth of the darkest level.
_WHITE = 2**16 - 1
_BLOCK_WIDTH = 4096
_BLOCK_PIXELS = 5_000_000
_FEWEST_BLOCK_ROWS = 256
# Thin lines must be drawn finer than a coarse grid, or their overlaps would count twice.
_DRAWN_SIDE = 3072
# Grid pixels around a block, for enlarging it to read.
_RIM = 4
# Light is added this many pixels at a time, which stay in the processor's cache.
_BATCH = 40_000


class GlowEffect(NamedTuple):
    """`radius` is in cells."""

    radius: float
    strength: float

    def prepare(self, group: Group, is_compiled: bool) -> PostEffect:
        return _Halo(self, group, is_compiled).add_to


class _Halo:
    def __init__(self, glow: GlowEffect, group: Group, is_compiled: bool) -> None:
        self.is_compiled = is_compiled
        self.group = group
        self.area = group.view.visible
        self.gain = _WHITE * glow.strength * group.opacity / len(_SIGMAS)
        radius = glow.radius * group.view.cell_size
        longest = max(self.area.size)
        # Page pixels to one of the grid's.
        self.scale = 1 << max(0, int(min(radius * _SIGMAS[0] / 2, longest / 8)).bit_length() - 1)
        self.sigmas = [radius * fraction / self.scale for fraction in _SIGMAS]
        self.margin = math.ceil(min(3.5 * self.sigmas[-1], longest / self.scale)) + _RIM
        grid = Tile(0, 0, *(math.ceil(side / self.scale) for side in self.area.size))
        self.blocks = grid.split(_BLOCK_WIDTH, max(_FEWEST_BLOCK_ROWS, _BLOCK_PIXELS // grid.width))
        self._kept = Cache(2 * math.ceil(grid.width / _BLOCK_WIDTH))
        self._lock = allocate_lock()
        self.fineness = 1
        drawn_side = max(grid.size) + 2 * self.margin
        while self.fineness < self.scale and 2 * self.fineness * drawn_side <= _DRAWN_SIDE:
            self.fineness *= 2
        self.painter = self._small_painter()

    def _small_painter(self) -> Painter:
        view = self.group.view
        zoom = self.fineness / self.scale
        box = view.box._replace(
            left=view.box.left - self.area.left, top=view.box.top - self.area.top
        )
        small = view._replace(
            box=Rect(*(length * zoom for length in box)),
            cell_size=view.cell_size * zoom,
            bleed=view.bleed * zoom + self.margin * self.fineness,
            is_vector=view.is_vector or zoom < 1,  # so that no line is widened for being small
        )
        alone = Group(self.group.id, self.group.name, small, self.group.shapes)
        return Painter(Picture(Page(*small.box.size), TRANSPARENT, (alone,)), self.is_compiled)

    def _light(self, part: Tile) -> Array:
        """Blue, green and red × rows × columns of the layer, on a part of the grid."""
        fine = self.fineness
        light = np.zeros((3, part.height, part.width), np.float32)
        for band in part.split(part.width, max(1, 3_000_000 // (part.width * fine * fine))):
            pixels = self.painter.paint(Tile(*(edge * fine for edge in band)))
            arguments = (light, band.top - part.top, to_words(pixels), fine, _premultiplied_light())
            if self.is_compiled:
                run_compiled(effects.gather_light, *arguments)
            else:
                _gather_light(*arguments)
        return light

    def _blurred(self, block: Tile) -> Array:
        """The halo on a block and its rim."""
        wanted = block.grown(_RIM)
        source = block.grown(self.margin)
        light = self._light(source)
        # Drawing small and enlarging again blur a little by themselves.
        spent = gaussian.SEAMLESS**2 + 1 / 12 if self.scale > 1 else 0
        halo = np.zeros((3, wanted.height, wanted.width), np.float32)
        for sigma in self.sigmas:
            # Light that spreads far beyond the page is too faint to matter.
            sigma = min(sigma, 20 * max(source.size))
            own = math.sqrt(max(sigma**2 - spent, 1e-4))
            for total, plane in zip(halo, light, strict=True):
                total += _blur(plane, source, wanted, own)
        halo *= self.gain
        return np.minimum(halo, _WHITE, out=halo)

    def add_to(self, pixels: Pixels, tile: Tile) -> None:
        for block in self.blocks:
            left, top, width, height = (edge * self.scale for edge in block)
            covered = Tile(self.area.left + left, self.area.top + top, width, height)
            part = covered.within(self.area).within(tile)
            if part.width and part.height:
                with self._lock:
                    halo = self._kept.call(self, _Halo._blurred, block)
                self._add_part(pixels, tile, part, halo, covered)

    def _add_part(self, pixels: Pixels, tile: Tile, part: Tile, halo: Array, covered: Tile) -> None:
        rows = (np.arange(part.top, part.bottom) - covered.top + 0.5) / self.scale + _RIM - 0.5
        columns = (np.arange(part.left, part.right) - covered.left + 0.5) / self.scale + _RIM - 0.5
        first_row = int(rows[0]) - _RIM + 1
        halo = halo[:, first_row : int(rows[-1]) + _RIM + 1]
        if self.scale > 1:
            halo = gaussian.across(halo, columns, gaussian.SEAMLESS)
        else:
            halo = halo[..., int(columns[0]) : int(columns[-1]) + 1]
        wide = np.zeros((*halo.shape[1:], 4), np.float32)
        for channel, plane in enumerate(halo):
            wide[..., channel] = plane
        wide = wide.reshape(len(wide), -1)
        # An ordered dither hides the bands of a dark halo, holds still, and compresses well.
        thresholds = np.repeat(bayer(part.left - self.area.left, part.width), 4, axis=1)
        step = max(1, _BATCH // part.width)
        by_kernel = self.is_compiled and is_opaque(pixels)
        for start in range(0, part.height, step):
            own_rows = rows[start : start + step] - first_row
            if self.scale > 1:
                light = gaussian.down(wide, own_rows, gaussian.SEAMLESS)
            else:
                light = wide[int(own_rows[0]) : int(own_rows[-1]) + 1]
            top = part.top - self.area.top + start
            dither = thresholds[np.arange(top, top + len(light)) % len(thresholds)]
            if by_kernel:
                corner = (part.left - tile.left, part.top - tile.top + start)
                rows_of_bytes = pixels.reshape(len(pixels), -1)
                light = plain_array(light)
                run_compiled(effects.add_light, rows_of_bytes, corner, light, dither, _tables())
            else:
                _add_light(pixels[part.slices(tile)][start : start + step], light, dither)


def _gather_light(light: Array, top: int, words: Words, fineness: int, table: Array) -> None:
    pixels = from_words(words)
    rows = len(pixels) // fineness
    alphas = pixels[..., 3].astype(np.uint16) << 8
    for channel, plane in enumerate(light):
        values = table.take(alphas | pixels[..., channel])
        if fineness > 1:
            values = values.reshape(rows, fineness, -1).mean(axis=1)
            values = values.reshape(rows, -1, fineness).mean(axis=2)
        plane[top : top + rows] = values


def _blur(plane: Array, source: Tile, wanted: Tile, sigma: float) -> Array:
    """A wide blur is taken at only every few pixels, and enlarged."""
    spacing = max(1, int(sigma / 2))
    columns = np.arange(wanted.left, wanted.right)
    rows = np.arange(wanted.top, wanted.bottom)
    if spacing == 1:
        plane = gaussian.down(plane, rows - source.top, sigma)
        return gaussian.across(plane, columns - source.left, sigma)
    sigma = math.sqrt(sigma**2 - (gaussian.SEAMLESS * spacing) ** 2)
    few_columns, few_rows = (
        np.arange(own[0] // spacing - _RIM, own[-1] // spacing + _RIM + 1)
        for own in (columns, rows)
    )
    plane = gaussian.down(plane, few_rows * spacing - source.top, sigma)
    plane = gaussian.across(plane, few_columns * spacing - source.left, sigma)
    plane = gaussian.across(plane, columns / spacing - few_columns[0], gaussian.SEAMLESS)
    return gaussian.down(plane, rows / spacing - few_rows[0], gaussian.SEAMLESS)


def _add_light(pixels: Pixels, light: Array, dither: Array) -> None:
    """Where the picture is clear, the light is the thinnest veil that looks right on black."""
    to_light, to_levels = _tables()
    total = light.astype(np.intp)
    total += to_light.take(pixels, mode="wrap").reshape(total.shape)
    levels = to_levels.take(total, mode="clip")
    levels += dither
    before = pixels.copy() if pixels[..., 3].min() < 255 else None
    np.right_shift(levels.reshape(pixels.shape), 8, out=pixels, casting="unsafe")
    if before is not None:
        veil = least_alphas(before, pixels).astype(np.uint16)
        pixels[..., 3] += ((255 - before[..., 3]) * veil + 254) // 255


@cache
def _tables() -> tuple[Array, Array]:
    """From a level to its light, and from light to 256ths of a level. No light changes nothing."""
    levels = np.arange(256)
    to_light = np.rint(to_linear(levels / 255) * _WHITE).astype(np.intp)
    to_levels = np.rint(to_srgb(np.arange(_WHITE + 1) / _WHITE) * 255 * 256).astype(np.uint16)
    to_levels[to_light] = levels << 8
    return to_light, to_levels


@cache
def _premultiplied_light() -> Array:
    """At alpha × 256 + a premultiplied level, its light from 0 to 1."""
    alpha, level = np.ogrid[:256, :256]
    light = to_linear(np.minimum(level / np.maximum(alpha, 1), 1)) * alpha / 255
    return np.asarray(light.astype(np.float32).ravel())
