"""Reads the colours under a layer, so that its marks can be dark or light to suit them."""

from __future__ import annotations

import math
from collections.abc import Callable

from render.base.colour import Rgba
from render.base.lattices import Points
from render.base.lazy import np
from render.draw.picture import Drawable, Group, Picture
from render.draw.pixels import Pixels, from_words, to_words, unpremultiply
from render.draw.shapes import Strokes, Text
from render.draw.viewport import Page, Viewport
from render.style.text.typesetting import LEGIBLE_EM

# The largest that a cell, and the whole picture, are drawn, in pixels.
_CELL_SIZE = 8
_SIDE = 2048
# In pixels. It is a little over 1, to allow for rounding.
_HAIRLINE = 1.001


def colours_under(
    picture: Picture, view: Viewport, points: Points, cached: Callable[..., Pixels]
) -> Rgba:
    """Return N × 4 bytes: a picture's colour at each of N points of the plane.

    The picture is drawn small, and each colour is the mean of 3 × 3 of its pixels. `cached` is
    `MarkContext.cached`.
    """
    if not any(group.shapes for group in picture.groups):
        return np.broadcast_to(np.array(picture.background, np.uint8), (len(points), 4))
    size = view.visible.size
    zoom = min(1, _CELL_SIZE / view.cell_size, _SIDE / max(size))
    width, height = (max(4, math.ceil(side * zoom)) for side in size)
    page = Page(width, height)
    small = Viewport(page.trimmed, view.center, view.cell_size * zoom, view.turns)

    def simplified(group: Group) -> Group:
        shapes = tuple(_without_fine_detail(shape, view.cell_size) for shape in group.shapes)
        return group._replace(view=small, shapes=shapes, effects=(), clip=None)

    groups = tuple(map(simplified, picture.groups))
    pixels = cached(_painted, Picture(page, picture.background, groups))

    x, y = np.clip(small.to_page(points), 1.5, np.array(page.size) - 1.5).astype(int).T
    neighbours = np.add.outer([-width, 0, width], [-1, 0, 1]).reshape(9, 1)
    around = from_words(to_words(pixels).take(y * width + x + neighbours))
    means = (around.sum(axis=0, dtype=np.uint16) // 9).astype(np.uint8)
    return unpremultiply(means, alpha=True)


def _without_fine_detail(shape: Drawable, cell_size: float) -> Drawable:
    """Return a shape without its hairlines or its tiny text.

    Pixels show those wider or fainter than a vector file does, so the two would get different
    automatic colours.
    """
    match shape:
        case Strokes(stays_bright=False) if shape.widths.max(initial=0) * cell_size < _HAIRLINE:
            return shape._replace(shown=(0, 0))
        case Text(glyphs=glyphs):
            return glyphs.only(glyphs.sizes * cell_size >= LEGIBLE_EM)
    return shape


def _painted(picture: Picture) -> Pixels:
    from render.draw.raster.painter import Painter

    return Painter(picture).paint()
