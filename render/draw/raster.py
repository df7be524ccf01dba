"""The plain painter: any tile of a picture, as pixels. Fast paths are held against this."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from render.draw import cairo_drawing
from render.draw.pixels import flat
from render.draw.projection import Segments, project_instances, project_strokes, touching
from render.draw.sampling import grid_pixels
from render.draw.shapes import Grid, Instances, Picture, Shape
from render.draw.viewport import Tile, Viewport
from render.lazy import Array, cairo, np

if TYPE_CHECKING:
    Brush = Callable[[cairo_drawing.Context, Tile], None]

# cairo stops at 32,767 pixels a side. Grids are sampled in pieces that stay small in memory.
_WIDEST = 16_384
_TALLEST = 16_384
_GRID_PIXELS = 1_200_000


class Painter:
    """Lays a picture out once. Tiles may then be painted in any order, on any thread."""

    def __init__(self, picture: Picture) -> None:
        self.picture = picture
        self.groups = [
            (group.opacity, [_brush(shape, picture.view) for shape in group.shapes])
            for group in picture.groups
        ]

    def paint(self, tile: Tile | None = None) -> Array:
        tile = tile or self.picture.view.page.whole
        pixels = flat(self.picture.background, tile.height, tile.width)
        parts = tile.split(_WIDEST, _TALLEST)
        for part in parts:
            piece = np.ascontiguousarray(pixels[part.slices(tile)])
            self.paint_on(piece, part)
            if len(parts) > 1:
                pixels[part.slices(tile)] = piece
        return pixels

    def paint_on(self, pixels: Array, tile: Tile) -> None:
        cr = cairo_drawing.new_context(cairo_drawing.surface_on(pixels))
        cr.translate(-tile.left, -tile.top)
        for opacity, brushes in self.groups:
            with cairo_drawing.faded(cr, opacity):
                for brush in brushes:
                    brush(cr, tile)


def lay(cr: cairo_drawing.Context, pixels: Array, tile: Tile, opacity: float = 1) -> None:
    cr.set_source_surface(cairo_drawing.surface_on(pixels), tile.left, tile.top)
    cr.paint_with_alpha(opacity)


def replace_with(cr: cairo_drawing.Context, lines: Segments) -> None:
    """Each line replaces what it covers, so translucent joints are no darker than the rest."""
    cr.set_operator(cairo.OPERATOR_SOURCE if lines.translucent else cairo.OPERATOR_OVER)
    cairo_drawing.draw_lines(cr, lines)
    cr.set_operator(cairo.OPERATOR_OVER)


def _brush(shape: Shape, view: Viewport) -> Brush:
    if isinstance(shape, Grid):

        def paint_grid(cr: cairo_drawing.Context, tile: Tile) -> None:
            for band in tile.split(tile.width, max(1, _GRID_PIXELS // tile.width)):
                lay(cr, grid_pixels(shape, view, band), band)

        return paint_grid
    if isinstance(shape, Instances):
        figures = project_instances(shape, view)
        reach = figures.bounds()
        return lambda cr, tile: cairo_drawing.draw_figures(cr, figures.only(touching(reach, tile)))
    lines = project_strokes(shape, view)
    bounds = lines.bounds()
    translucent = lines.translucent

    def paint_lines(cr: cairo_drawing.Context, tile: Tile) -> None:
        with cairo_drawing.faded(cr, 1, isolated=translucent):
            replace_with(cr, lines.only(touching(bounds, tile)))

    return paint_lines
