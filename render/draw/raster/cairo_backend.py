"""Each shape as a brush, which draws whatever of it touches a tile, with cairo."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from render.base.colour import Colour
from render.base.lazy import cairo
from render.draw.cells.sampler import grid_pixels
from render.draw.picture import Picture
from render.draw.pixels import reduced
from render.draw.projection.gradients import shaded
from render.draw.projection.parts import ProjectedParts, parts_of, ribbon_parts
from render.draw.projection.segments import page_widths, project_instances, touching
from render.draw.projection.traces import project_fills, project_lines
from render.draw.raster import cairo_context
from render.draw.shapes import (
    Fills,
    Grid,
    Image,
    Inset,
    Instances,
    Lines,
    Outline,
    Photo,
    Ribbon,
    Shape,
    Strokes,
    Text,
)
from render.draw.viewport import Tile, Viewport

if TYPE_CHECKING:
    from render.draw.raster.cairo_context import Context
    from render.draw.raster.painter import Painter

    Brush = Callable[[Context, Tile], None]

# Grids are laid in bands that stay small in memory.
_GRID_PIXELS = 1_200_000
# A ribbon's figures are short, so that a strip can pass over most of them.
RIBBON_ARCS = 48
# cairo takes over a second on this many strokes. Under so many pixels wide, no eye can tell
# which painter drew them.
_COUNTLESS = 150_000
_HAIRLINE_PIXELS = 2


class Setup(NamedTuple):
    """`ground` is the one opaque colour under a group, if there is one. A shape that `is_alone`
    has the pixels to itself, and so may erase. `painter_of` is for insets."""

    view: Viewport
    ground: Colour | None
    clip: Outline | None
    is_alone: bool
    painter_of: Callable[[Picture], Painter]


def are_countless_hairlines(shape: Shape, view: Viewport) -> bool:
    """Whether even a still leaves this shape to the compiled painter."""
    if not isinstance(shape, Strokes):
        return False
    first, last = shape.shown
    if last - first < _COUNTLESS:
        return False
    widest = shape.widths[math.floor(first) : math.ceil(last)].max()
    return bool(page_widths(widest, view, shape.stays_bright) < _HAIRLINE_PIXELS)


class PixelBackend:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.view = setup.view

    def _replacing(self, parts: ProjectedParts) -> Brush:
        bounds = [part.bounds() for part in parts]
        erases = cairo_context.is_translucent(parts) or cairo_context.has_casing(parts)

        def paint(cr: Context, tile: Tile) -> None:
            near = [part.only(touching(own, tile)) for part, own in zip(parts, bounds, strict=True)]
            with cairo_context.faded(cr, 1, isolated=erases and not self.setup.is_alone):
                cairo_context.replace_with(cr, near)

        return paint

    def strokes(self, shape: Strokes) -> Brush:
        return self._replacing(parts_of(shape, self.view))

    def ribbon(self, shape: Ribbon) -> Brush:
        return self._replacing(ribbon_parts(shape, self.view, RIBBON_ARCS))

    def lines(self, shape: Lines) -> Brush:
        return self._replacing([project_lines(shape, self.view)])

    def fills(self, shape: Fills) -> Brush:
        traces = project_fills(shape, self.view)

        def paint(cr: Context, tile: Tile) -> None:
            near = traces.within(tile)
            if shape.shading:
                if image := shaded(near, shape.shading, self.view, tile):
                    cairo_context.fill_with_image(cr, near, image)
                return
            # Coverages that are added leave no seam where two figures meet.
            with cairo_context.faded(cr, 1, isolated=shape.paths.figures > 1):
                if shape.paths.figures > 1:
                    cr.set_operator(cairo.OPERATOR_ADD)
                cairo_context.draw_traces(cr, near)

        return paint

    def instances(self, shape: Instances) -> Brush:
        figures = project_instances(shape, self.view)
        if shape.may_overlap:
            return self._replacing([figures])
        bounds = figures.bounds()

        def paint(cr: Context, tile: Tile) -> None:
            cairo_context.draw_figures(cr, figures.only(touching(bounds, tile)))

        return paint

    def text(self, shape: Text) -> Brush:
        return self.instances(shape.glyphs)

    def grid(self, shape: Grid) -> Brush:
        inked = shape.colouring.on(self.setup.ground)

        def paint(cr: Context, tile: Tile) -> None:
            for band in tile.split(tile.width, max(1, _GRID_PIXELS // tile.width)):
                cairo_context.composite(
                    cr, grid_pixels(shape.lattice, inked, self.view, band), band
                )

        return paint

    def image(self, shape: Image) -> Brush:
        return lambda cr, tile: cairo_context.composite(cr, shape.pixels, shape.tile)

    def photo(self, shape: Photo) -> Brush:
        rect = shape.rect(self.view)
        pixels = reduced(shape.pixels, *rect.size)
        return lambda cr, tile: cairo_context.composite_scaled(cr, pixels, rect)

    def inset(self, shape: Inset) -> Brush:
        painter = self.setup.painter_of(shape.picture)
        window = Tile(*map(round, shape.window))

        def paint(cr: Context, tile: Tile) -> None:
            part = window.within(tile)
            if part.width and part.height:
                own = part._replace(
                    left=part.left - round(shape.left), top=part.top - round(shape.top)
                )
                cairo_context.composite(cr, painter.paint(own), part)

        return paint
