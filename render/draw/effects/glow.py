"""Glow: light that spreads from a layer, as three Gaussian blurs of it added in linear light.

A blur has no fine detail, so the halo is worked out on a grid whose pixels are about half the
narrowest σ, and the wider blurs on coarser grids still. The layer is drawn again at that small
size. The grid is cut into fixed blocks, each drawn with a margin as wide as the light reaches. So
the result does not depend on the strips, and memory does not grow with the page.
"""

from __future__ import annotations

import math
from _thread import allocate_lock
from collections.abc import Iterator
from functools import cache

from render.base.cache import Cache
from render.base.colour import TRANSPARENT, to_linear, to_srgb
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.draw.effects import gaussian
from render.draw.picture import Drawable, Group, Picture, PostEffect
from render.draw.pixels import Pixels, bayer
from render.draw.raster.painter import Painter
from render.draw.raster.rasteriser import LightBand, LightTables, Rasteriser
from render.draw.viewport import Page, Rect, Tile

# The σ of each blur, as a multiple of the radius.
_SIGMAS = (1 / 4, 1, 4)
# Linear light is held in whole numbers up to this, which resolves a twentieth of the darkest level.
_WHITE = 2**16 - 1
# The limits on the size of a block, in grid pixels.
_BLOCK_WIDTH = 4096
_BLOCK_PIXELS = 5_000_000
_FEWEST_BLOCK_ROWS = 256
# The layer is oversampled while its longer side stays within this many pixels. Thin lines must be
# drawn finer than a coarse grid, or their overlaps would count twice.
_DRAWN_SIDE = 3072
# The extra grid pixels around a block, which are read when it is enlarged.
_RIM = 4
# Light is added to this many pixels at a time, so that they stay in the processor's cache.
_BATCH = 40_000


class GlowEffect(NamedTuple):
    """The `Effect` that adds a halo around a group's shapes."""

    # In cells.
    radius: float
    strength: float
    # The shapes that give the light, if they are not the group's own.
    source: tuple[Drawable, ...] = ()

    def prepare(self, group: Group, rasteriser: Rasteriser) -> PostEffect:
        """Return the function that adds the group's halo to any tile."""
        return _Halo(self, group, rasteriser).add_to


class _Halo:
    """The glow of one group. Its blocks are blurred when a tile first needs them."""

    def __init__(self, glow: GlowEffect, group: Group, rasteriser: Rasteriser) -> None:
        self.rasteriser = rasteriser
        self.group = group._replace(shapes=glow.source or group.shapes)
        self.area = group.view.visible
        self.gain = _WHITE * glow.strength * group.opacity / len(_SIGMAS)
        radius = glow.radius * group.view.cell_size
        longest = max(self.area.size)
        # The page pixels across one grid pixel, which is a power of two.
        coarsest = int(min(radius * _SIGMAS[0] / 2, longest / 8))
        self.scale = 1 << max(0, coarsest.bit_length() - 1)
        self.sigmas = [radius * fraction / self.scale for fraction in _SIGMAS]
        self.margin = math.ceil(min(3.5 * self.sigmas[-1], longest / self.scale)) + _RIM
        grid = Tile(0, 0, *(math.ceil(side / self.scale) for side in self.area.size))
        self.blocks = grid.split(_BLOCK_WIDTH, max(_FEWEST_BLOCK_ROWS, _BLOCK_PIXELS // grid.width))
        self._blurred_blocks = Cache(2 * math.ceil(grid.width / _BLOCK_WIDTH))
        self._lock = allocate_lock()
        # The drawn pixels across one grid pixel.
        self.oversampling = 1
        drawn_side = max(grid.size) + 2 * self.margin
        while self.oversampling < self.scale and 2 * self.oversampling * drawn_side <= _DRAWN_SIDE:
            self.oversampling *= 2
        self.painter = self._small_painter()

    def _small_painter(self) -> Painter:
        """Return a painter for the group alone, at the grid's size times the oversampling."""
        view = self.group.view
        zoom = self.oversampling / self.scale
        box = view.box._replace(
            left=view.box.left - self.area.left, top=view.box.top - self.area.top
        )
        small = view._replace(
            box=Rect(*(length * zoom for length in box)),
            cell_size=view.cell_size * zoom,
            bleed=view.bleed * zoom + self.margin * self.oversampling,
            is_vector=view.is_vector or zoom < 1,  # This stops thin lines from being widened.
        )
        alone = Group(self.group.id, self.group.name, small, self.group.shapes)
        return Painter(Picture(Page(*small.box.size), TRANSPARENT, (alone,)), self.rasteriser)

    def _light(self, part: Tile) -> Array:
        """Return the layer's linear light on a part of the grid, as BGR × rows × columns."""
        oversampling = self.oversampling
        light = np.zeros((3, part.height, part.width), np.float32)
        for band in part.split(
            part.width, max(1, 3_000_000 // (part.width * oversampling * oversampling))
        ):
            pixels = self.painter.paint(Tile(*(edge * oversampling for edge in band)))
            top = band.top - part.top
            self.rasteriser.gather_light(light, top, pixels, oversampling, _premultiplied_light())
        return light

    def _blurred(self, block: Tile) -> Array:
        """Return the halo on a block and its rim, as BGR × rows × columns of linear light."""
        wanted = block.grown(_RIM)
        source = block.grown(self.margin)
        light = self._light(source)
        # Drawing small and enlarging again blur a little by themselves.
        resampling_variance = gaussian.SEAMLESS_SIGMA**2 + 1 / 12 if self.scale > 1 else 0
        halo = np.zeros((3, wanted.height, wanted.width), np.float32)
        for sigma in self.sigmas:
            # Light that spreads far beyond the page is too faint to matter.
            sigma = min(sigma, 20 * max(source.size))
            remaining_sigma = math.sqrt(max(sigma**2 - resampling_variance, 1e-4))
            for total, plane in zip(halo, light, strict=True):
                total += _blur(plane, source, wanted, remaining_sigma)
        halo *= self.gain
        return np.minimum(halo, _WHITE, out=halo)

    def add_to(self, pixels: Pixels, tile: Tile) -> None:
        """Add the halo to `pixels`, which cover `tile`."""
        for block in self.blocks:
            left, top, width, height = (edge * self.scale for edge in block)
            covered = Tile(self.area.left + left, self.area.top + top, width, height)
            part = covered.within(self.area).within(tile)
            if part.width and part.height:
                with self._lock:
                    halo = self._blurred_blocks.call(self, _Halo._blurred, block)
                bands = self._light_bands(tile, part, halo, covered)
                self.rasteriser.add_light(pixels, bands, _light_tables())

    def _light_bands(
        self, tile: Tile, part: Tile, halo: Array, covered: Tile
    ) -> Iterator[LightBand]:
        """Enlarge a block's halo to page pixels, and yield the `part` of it in `tile` in bands.

        `covered` is the part of the page that the whole block covers.
        """
        rows = (np.arange(part.top, part.bottom) - covered.top + 0.5) / self.scale + _RIM - 0.5
        columns = (np.arange(part.left, part.right) - covered.left + 0.5) / self.scale + _RIM - 0.5
        first_row = int(rows[0]) - _RIM + 1
        halo = halo[:, first_row : int(rows[-1]) + _RIM + 1]
        if self.scale > 1:
            halo = gaussian.across(halo, columns, gaussian.SEAMLESS_SIGMA)
        else:
            halo = halo[..., int(columns[0]) : int(columns[-1]) + 1]
        interleaved = np.zeros((*halo.shape[1:], 4), np.float32)
        for channel, plane in enumerate(halo):
            interleaved[..., channel] = plane
        interleaved = interleaved.reshape(len(interleaved), -1)
        # An ordered dither hides the bands of a dark halo, holds still, and compresses well.
        thresholds = np.repeat(bayer(part.left - self.area.left, part.width), 4, axis=1)
        step = max(1, _BATCH // part.width)
        area = part.relative_to(tile)
        for start in range(0, part.height, step):
            band_rows = rows[start : start + step] - first_row
            if self.scale > 1:
                light = gaussian.down(interleaved, band_rows, gaussian.SEAMLESS_SIGMA)
            else:
                light = interleaved[int(band_rows[0]) : int(band_rows[-1]) + 1]
            top = part.top - self.area.top + start
            dither = thresholds[np.arange(top, top + len(light)) % len(thresholds)]
            yield LightBand(area._replace(top=area.top + start, height=len(light)), light, dither)


def _blur(plane: Array, source: Tile, wanted: Tile, sigma: float) -> Array:
    """Blur one channel, which covers `source`, and return the `wanted` part of it.

    A wide blur is computed only at every few pixels, and then enlarged.
    """
    spacing = max(1, int(sigma / 2))
    columns = np.arange(wanted.left, wanted.right)
    rows = np.arange(wanted.top, wanted.bottom)
    if spacing == 1:
        plane = gaussian.down(plane, rows - source.top, sigma)
        return gaussian.across(plane, columns - source.left, sigma)
    sigma = math.sqrt(sigma**2 - (gaussian.SEAMLESS_SIGMA * spacing) ** 2)
    coarse_columns, coarse_rows = (
        np.arange(positions[0] // spacing - _RIM, positions[-1] // spacing + _RIM + 1)
        for positions in (columns, rows)
    )
    plane = gaussian.down(plane, coarse_rows * spacing - source.top, sigma)
    plane = gaussian.across(plane, coarse_columns * spacing - source.left, sigma)
    plane = gaussian.across(plane, columns / spacing - coarse_columns[0], gaussian.SEAMLESS_SIGMA)
    return gaussian.down(plane, rows / spacing - coarse_rows[0], gaussian.SEAMLESS_SIGMA)


@cache
def _light_tables() -> LightTables:
    """Return the tables between levels and light. Adding no light leaves every level unchanged."""
    levels = np.arange(256)
    to_light = np.rint(to_linear(levels / 255) * _WHITE).astype(np.intp)
    to_levels = np.rint(to_srgb(np.arange(_WHITE + 1) / _WHITE) * 255 * 256).astype(np.uint16)
    to_levels[to_light] = levels << 8
    return LightTables(to_light, to_levels)


@cache
def _premultiplied_light() -> Array:
    """Return a table of linear light from 0 to 1, indexed by alpha × 256 + premultiplied level."""
    alpha, level = np.ogrid[:256, :256]
    light = to_linear(np.minimum(level / np.maximum(alpha, 1), 1)) * alpha / 255
    return np.asarray(light.astype(np.float32).ravel())
