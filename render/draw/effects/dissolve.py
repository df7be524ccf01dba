"""The dissolve: a cross-fade from one picture to another, mixed on sRGB values."""

from __future__ import annotations

from render.base.lazy import cairo
from render.draw.picture import Picture
from render.draw.pixels import Pixels, is_opaque
from render.draw.raster import cairo_context
from render.draw.raster.painter import Painter
from render.draw.viewport import Tile


def mix_in(pixels: Pixels, earlier: Pixels, fraction: float) -> None:
    """Mix a `fraction` of the `earlier` image into `pixels`, in place."""
    cr = cairo_context.context_on(pixels)
    # A translucent image needs SOURCE. For an opaque one the default, OVER, is much quicker.
    if not is_opaque(earlier):
        cr.set_operator(cairo.OPERATOR_SOURCE)
    cr.set_source_surface(cairo_context.surface_on(earlier))
    cr.paint_with_alpha(fraction)


class Dissolve:
    """A post-effect that mixes in a `fraction` of an `earlier` picture."""

    def __init__(self, earlier: Picture, fraction: float) -> None:
        self.painter = Painter(earlier)
        self.fraction = fraction

    def __call__(self, pixels: Pixels, tile: Tile) -> None:
        mix_in(pixels, self.painter.paint(tile), self.fraction)
