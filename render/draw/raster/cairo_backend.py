"""The backend that draws shapes as pixels with cairo.

It projects each shape once and returns a brush: a function that draws the part of the shape that
touches a given tile.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from render.base.colour import Colour
from render.base.lazy import cairo
from render.base.named_tuple import NamedTuple
from render.draw.cells.sampler import grid_sampler
from render.draw.picture import Backend, Copies, Drawable, Inset, Picture
from render.draw.pixels import Pixels, downscaled
from render.draw.projection.page_paths import project_fills, project_lines, shading_image
from render.draw.projection.parts import ProjectedParts, ribbon_parts, stroke_parts
from render.draw.projection.segments import page_widths, project_instances, touching
from render.draw.raster import cairo_context
from render.draw.raster.copies import composite_copies, replace_copies
from render.draw.repeats.translucency import solid_copies
from render.draw.repeats.views import raster_copies
from render.draw.shapes import (
    Fills,
    Grid,
    Image,
    Instances,
    Lines,
    Photo,
    Ribbon,
    Strokes,
    Text,
)
from render.draw.viewport import Tile, Viewport

if TYPE_CHECKING:
    from render.draw.raster.cairo_context import Context

# Draws the part of one shape that touches a tile, on a context in page coordinates.
Brush: TypeAlias = Callable[["Context", Tile], None]

# A grid is composited in bands of this many pixels, to keep memory small.
_GRID_PIXELS = 1_200_000
# The most arcs in one figure of a ribbon. Short figures let a strip skip most of them.
RIBBON_ARCS = 48
# cairo takes over a second to draw this many strokes.
_MANY_STROKES = 150_000
# In lines thinner than this, the eye cannot tell cairo's pixels from the kernels'.
_HAIRLINE_PIXELS = 2


class BrushSetup(NamedTuple):
    """What a raster backend needs to know about the group whose shapes it draws."""

    view: Viewport
    # The one opaque colour under the group, if there is one.
    background: Colour | None
    # Whether the shape has a transparent layer to itself, on which it may erase.
    is_alone: bool
    # Given an inset's picture, this returns the function that paints any tile of it.
    prepare_inset: Callable[[Picture], Callable[[Tile], Pixels]]


def has_many_hairlines(shape: Drawable, view: Viewport) -> bool:
    """Return whether a shape has so many thin strokes that even a still should use the kernels."""
    if not isinstance(shape, Strokes):
        return False
    first, last = shape.shown
    if last - first < _MANY_STROKES:
        return False
    widest = shape.widths[shape.shown_rows].max(initial=0)
    return bool(page_widths(widest, view, shape.stays_bright) < _HAIRLINE_PIXELS)


class CairoBackend(Backend[Brush]):
    """A `Backend` that returns a cairo brush for each shape."""

    def __init__(self, setup: BrushSetup) -> None:
        self.setup = setup
        self.view = setup.view

    def _replacing(self, parts: ProjectedParts) -> Brush:
        """Return a brush for parts whose items replace whatever they cover of each other."""
        bounds = [part.bounds() for part in parts]
        erases = cairo_context.is_translucent(parts) or cairo_context.has_casing(parts)

        def paint(cr: Context, tile: Tile) -> None:
            near = [
                part.only(touching(boxes, tile)) for part, boxes in zip(parts, bounds, strict=True)
            ]
            with cairo_context.temporary_layer(cr, 1, isolated=erases and not self.setup.is_alone):
                cairo_context.draw_replacing(cr, near)

        return paint

    def strokes(self, shape: Strokes) -> Brush:
        return self._replacing(stroke_parts(shape, self.view))

    def ribbon(self, shape: Ribbon) -> Brush:
        return self._replacing(ribbon_parts(shape, self.view, RIBBON_ARCS))

    def lines(self, shape: Lines) -> Brush:
        page_paths = project_lines(shape, self.view)
        if shape.builds_up:
            return lambda cr, tile: cairo_context.draw_page_paths(cr, page_paths.within(tile))
        return self._replacing([page_paths])

    def fills(self, shape: Fills) -> Brush:
        page_paths = project_fills(shape, self.view)

        def paint(cr: Context, tile: Tile) -> None:
            near = page_paths.within(tile)
            if shape.shading:
                if image := shading_image(near, shape.shading, self.view, tile):
                    cairo_context.fill_with_image(cr, near, image)
                return
            # Adding the coverages of two figures leaves no seam where they meet.
            with cairo_context.temporary_layer(cr, 1, isolated=shape.paths.figures > 1):
                if shape.paths.figures > 1:
                    cr.set_operator(cairo.OPERATOR_ADD)
                cairo_context.draw_page_paths(cr, near)

        return paint

    def instances(self, shape: Instances) -> Brush:
        figures = project_instances(shape, self.view)
        if shape.may_overlap:
            return self._replacing([figures])
        bounds = figures.bounds()

        def paint(cr: Context, tile: Tile) -> None:
            cairo_context.draw_instances(cr, figures.only(touching(bounds, tile)))

        return paint

    def text(self, shape: Text) -> Brush:
        return self.instances(shape.glyphs)

    def grid(self, shape: Grid) -> Brush:
        coloured = shape.colouring.on(self.setup.background)
        pixels_of = grid_sampler(shape.lattice, coloured, self.view)

        def paint(cr: Context, tile: Tile) -> None:
            for band in tile.split(tile.width, max(1, _GRID_PIXELS // tile.width)):
                cairo_context.composite(cr, pixels_of(band), band)

        return paint

    def image(self, shape: Image) -> Brush:
        return lambda cr, tile: cairo_context.composite(cr, shape.pixels, shape.tile)

    def photo(self, shape: Photo) -> Brush:
        rect = shape.rect(self.view)
        pixels = downscaled(shape.pixels, *rect.size)
        return lambda cr, tile: cairo_context.composite_scaled(cr, pixels, rect)

    def inset(self, shape: Inset) -> Brush:
        paint_inset = self.setup.prepare_inset(shape.picture)
        window = Tile(*map(round, shape.window))

        def paint(cr: Context, tile: Tile) -> None:
            part = window.within(tile)
            if part.width and part.height:
                inner_tile = part._replace(
                    left=part.left - round(shape.left), top=part.top - round(shape.top)
                )
                cairo_context.composite(cr, paint_inset(inner_tile), part)

        return paint

    def copies(self, shape: Copies) -> Brush:
        copies = raster_copies(shape, self.view)
        painters = [self.setup.prepare_inset(copy.picture) for copy in copies]
        solid = None if shape.clip else solid_copies(shape)
        if solid is None:
            return partial(composite_copies, copies, painters)
        solids = [
            self.setup.prepare_inset(copy.picture) for copy in raster_copies(solid, self.view)
        ]
        return partial(replace_copies, copies, painters, solids)
