"""The two ways to make pixels: with cairo and numpy, or with kernels that numba compiles.

The kernels are several times as fast, but numba takes most of a second to load. So one rasteriser
is chosen for a whole shot, and painters, effects and caches ask it for each operation that differs.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypeAlias

from render.base.jit import contiguous_array, run_compiled
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.draw.picture import Drawable, draw
from render.draw.pixels import Pixels, is_opaque, least_alphas, premultiply, to_words, unpremultiply
from render.draw.projection.ribbons import Passes
from render.draw.raster.cairo_backend import (
    Brush,
    BrushSetup,
    CairoBackend,
    has_many_hairlines,
)
from render.draw.viewport import Tile

if TYPE_CHECKING:
    from render.draw.raster.compiled_backend import RibbonRecording

# Records which pixels of a page a ribbon covers, or gives None past a limit on the fragments.
RibbonRecorder: TypeAlias = Callable[[Passes, Tile, int], "RibbonRecording | None"]
# Draws the part of a ribbon that is inside a tile, on the whole page's pixels.
RibbonPainter: TypeAlias = Callable[[Passes, Pixels, Tile], None]

# Grain is applied to this many pixels at a time, which keeps the temporary arrays small.
_GRAIN_BATCH = 250_000


class LightBand(NamedTuple):
    """The light to add to a few rows of an image."""

    # The part of the image, counted from the image's own top left corner.
    area: Tile
    # Rows × (4 × columns) of linear light, in the order of the pixels' bytes.
    light: Array
    # Thresholds out of 256 for rounding to levels, in the same shape.
    dither: Array


class LightTables(NamedTuple):
    """Lookup tables between sRGB levels and linear light, which is held as whole numbers."""

    to_light: Array
    # Its values are in 256ths of a level.
    to_levels: Array


class Rasteriser:
    """Makes pixels with cairo and numpy. It is the reference for `CompiledRasteriser`."""

    def brush(self, shape: Drawable, setup: BrushSetup) -> Brush:
        """Project a shape, and return the function that draws it on any tile."""
        if has_many_hairlines(shape, setup.view):
            return COMPILED.brush(shape, setup)
        return draw(shape, CairoBackend(setup))

    def ribbon_recorder(self) -> RibbonRecorder | None:
        """Return the function that records a ribbon for replaying, or None if there is none."""
        return None

    def ribbon_painter(self) -> RibbonPainter | None:
        """Return the function that draws part of a projected ribbon, or None if there is none."""
        return None

    def gather_light(
        self, light: Array, top: int, pixels: Pixels, oversampling: int, table: Array
    ) -> None:
        """Average squares of `oversampling`² pixels into `light`, from its row `top` down.

        `light` is 3 × rows × columns, and starts at 0. `table` has the linear light for each
        alpha × 256 + premultiplied level.
        """
        rows = len(pixels) // oversampling
        alphas = pixels[..., 3].astype(np.uint16) << 8
        for channel, plane in enumerate(light):
            values = table.take(alphas | pixels[..., channel])
            if oversampling > 1:
                values = values.reshape(rows, oversampling, -1).mean(axis=1)
                values = values.reshape(rows, -1, oversampling).mean(axis=2)
            plane[top : top + rows] = values

    def add_light(self, pixels: Pixels, bands: Iterable[LightBand], tables: LightTables) -> None:
        """Add linear light to an image in place.

        Where the image is transparent, it gains the lowest alpha that looks right over black.
        """
        for area, light, dither in bands:
            band = pixels[area.top : area.bottom, area.left : area.right]
            total = light.astype(np.intp)
            total += tables.to_light.take(band, mode="wrap").reshape(total.shape)
            levels = tables.to_levels.take(total, mode="clip")
            levels += dither
            before = band.copy() if band[..., 3].min() < 255 else None
            np.right_shift(levels.reshape(band.shape), 8, out=band, casting="unsafe")
            if before is not None:
                added_alpha = least_alphas(before, band).astype(np.uint16)
                band[..., 3] += ((255 - before[..., 3]) * added_alpha + 254) // 255

    def add_grain(self, pixels: Pixels, area: Tile, texture: Array, table: Array) -> None:
        """Apply a texture, with a byte for each pixel, to an `area` of an image in place.

        `table` has the new level for each texture byte × 256 + old level.
        """
        pixels = pixels[area.top : area.bottom, area.left : area.right]
        step = max(1, _GRAIN_BATCH // area.width)
        for start in range(0, area.height, step):
            band = pixels[start : start + step]
            table_rows = texture[start : start + step].astype(np.uint16) << 8
            is_solid = is_opaque(band)
            colours = band if is_solid else unpremultiply(band, alpha=True)
            for channel in range(3):
                colours[..., channel] = table.take(table_rows | colours[..., channel], mode="wrap")
            if not is_solid:
                band[:] = premultiply(colours)


class CompiledRasteriser(Rasteriser):
    """Makes pixels with compiled kernels, and leaves to its base class the cases that they lack.

    The kernels' modules import numpy, so each method imports them only when it is called.
    """

    def brush(self, shape: Drawable, setup: BrushSetup) -> Brush:
        from render.draw.raster.compiled_backend import CompiledBackend

        return draw(shape, CompiledBackend(setup))

    def ribbon_recorder(self) -> RibbonRecorder:
        from render.draw.raster.compiled_backend import record_ribbon

        return record_ribbon

    def ribbon_painter(self) -> RibbonPainter:
        from render.draw.raster.compiled_backend import draw_passes_within

        return draw_passes_within

    def gather_light(
        self, light: Array, top: int, pixels: Pixels, oversampling: int, table: Array
    ) -> None:
        from render.draw.kernels import effects

        run_compiled(effects.gather_light, light, top, to_words(pixels), oversampling, table)

    def add_light(self, pixels: Pixels, bands: Iterable[LightBand], tables: LightTables) -> None:
        from render.draw.kernels import effects

        if not is_opaque(pixels):
            super().add_light(pixels, bands, tables)
            return
        byte_rows = pixels.reshape(len(pixels), -1)
        for area, light, dither in bands:
            corner = (area.left, area.top)
            run_compiled(
                effects.add_light, byte_rows, corner, contiguous_array(light), dither, tuple(tables)
            )

    def add_grain(self, pixels: Pixels, area: Tile, texture: Array, table: Array) -> None:
        from render.draw.kernels import effects

        if is_opaque(pixels):
            run_compiled(effects.add_grain, to_words(pixels), (area.left, area.top), texture, table)
        else:
            super().add_grain(pixels, area, texture, table)


PLAIN = Rasteriser()
COMPILED = CompiledRasteriser()
