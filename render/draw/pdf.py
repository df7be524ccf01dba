"""A picture as one PDF page."""

from __future__ import annotations

import io
import math

from render.draw import cairo_drawing
from render.draw.projection import Segments, project_instances, project_strokes, touching
from render.draw.raster import replace_with
from render.draw.shapes import Grid, Instances, Picture, Shape
from render.draw.vector_cells import vector_cells
from render.draw.viewport import Tile, Viewport
from render.lazy import cairo, np

_MASK_SIDE = 4096


def pdf_bytes(picture: Picture, points_a_pixel: float) -> bytes:
    page = picture.view.page
    file = io.BytesIO()
    sides = ((side + 2 * page.bleed) * points_a_pixel for side in (page.width, page.height))
    surface = cairo.PDFSurface(file, *sides)
    surface.restrict_to_version(cairo.PDF_VERSION_1_4)
    cr = cairo_drawing.new_context(surface)
    cr.scale(points_a_pixel, points_a_pixel)
    if picture.background.alpha:
        cairo_drawing.set_ink(cr, [picture.background])
        cr.paint()
    for group in picture.groups:
        with cairo_drawing.faded(cr, group.opacity):
            for shape in group.shapes:
                _draw(cr, shape, picture.view)
    surface.finish()
    return file.getvalue()


def _draw(cr: cairo_drawing.Context, shape: Shape, view: Viewport) -> None:
    tile = view.page.whole
    if isinstance(shape, Grid):
        _draw_grid(cr, shape, view)
    elif isinstance(shape, Instances):
        figures = project_instances(shape, view)
        cairo_drawing.draw_figures(cr, figures.only(touching(figures.bounds(), tile)))
    else:
        lines = project_strokes(shape, view)
        _draw_lines(cr, lines.only(touching(lines.bounds(), tile)), tile)


def _draw_lines(cr: cairo_drawing.Context, lines: Segments, tile: Tile) -> None:
    alphas = np.unique(lines.colours[..., 3]).tolist()
    if len(alphas) <= 1:
        with cairo_drawing.faded(cr, max(alphas, default=255) / 255):
            cairo_drawing.draw_polylines(cr, lines.opaque())
        return
    # PDF has no operator that replaces. The paths stay vectors, and a soft mask fades them.
    cr.push_group()
    cairo_drawing.draw_polylines(cr, lines.opaque())
    cr.pop_group_to_source()
    zoom = min(1, _MASK_SIDE / max(tile.width, tile.height))
    mask = cairo.ImageSurface(cairo.FORMAT_A8, *(math.ceil(side * zoom) for side in tile[2:]))
    masking = cairo_drawing.new_context(mask)
    masking.scale(zoom, zoom)
    replace_with(masking, lines._replace(widths=lines.widths + 3 / zoom))
    replace_with(masking, lines)
    pattern = cairo.SurfacePattern(mask)
    pattern.set_matrix(cairo.Matrix(xx=zoom, yy=zoom))
    cr.mask(pattern)


def _draw_grid(cr: cairo_drawing.Context, grid: Grid, view: Viewport) -> None:
    if cells := vector_cells(grid, view):
        cr.save()
        cr.transform(cairo.Matrix(*cells.matrix))
        cr.set_source_surface(cairo_drawing.surface_on(cells.image))
        cr.get_source().set_filter(cairo.FILTER_NEAREST)
        cr.paint()
        cr.restore()
        for colour, outline in cells.fills:
            cairo_drawing.set_ink(cr, [colour])
            cairo_drawing.trace(cr, outline)
            cr.fill()
