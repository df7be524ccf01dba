"""A picture as one PDF page."""

from __future__ import annotations

import io
import math

from render.draw import pen
from render.draw.placing import Lines, place_stamps, place_strokes, touching
from render.draw.raster import replace_with
from render.draw.shapes import Grid, Picture, Shape, Stamps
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
    context = pen.new_context(surface)
    context.scale(points_a_pixel, points_a_pixel)
    if picture.background.alpha:
        pen.set_ink(context, [picture.background])
        context.paint()
    for group in picture.groups:
        with pen.faded(context, group.opacity):
            for shape in group.shapes:
                _draw(context, shape, picture.view)
    surface.finish()
    return file.getvalue()


def _draw(context: pen.Context, shape: Shape, view: Viewport) -> None:
    tile = view.page.whole
    if isinstance(shape, Grid):
        _draw_grid(context, shape, view)
    elif isinstance(shape, Stamps):
        figures = place_stamps(shape, view)
        pen.draw_figures(context, figures.only(touching(figures.bounds(), tile)))
    else:
        lines = place_strokes(shape, view)
        _draw_lines(context, lines.only(touching(lines.bounds(), tile)), tile)


def _draw_lines(context: pen.Context, lines: Lines, tile: Tile) -> None:
    alphas = np.unique(lines.colours[..., 3]).tolist()
    if len(alphas) <= 1:
        with pen.faded(context, max(alphas, default=255) / 255):
            pen.draw_polylines(context, lines.opaque())
        return
    # PDF has no operator that replaces. The paths stay vectors, and a soft mask fades them.
    context.push_group()
    pen.draw_polylines(context, lines.opaque())
    context.pop_group_to_source()
    zoom = min(1, _MASK_SIDE / max(tile.width, tile.height))
    mask = cairo.ImageSurface(cairo.FORMAT_A8, *(math.ceil(side * zoom) for side in tile[2:]))
    masking = pen.new_context(mask)
    masking.scale(zoom, zoom)
    replace_with(masking, lines._replace(widths=lines.widths + 3 / zoom))
    replace_with(masking, lines)
    pattern = cairo.SurfacePattern(mask)
    pattern.set_matrix(cairo.Matrix(xx=zoom, yy=zoom))
    context.mask(pattern)


def _draw_grid(context: pen.Context, grid: Grid, view: Viewport) -> None:
    if cells := vector_cells(grid, view):
        context.save()
        context.transform(cairo.Matrix(*cells.matrix))
        context.set_source_surface(pen.surface_on(cells.image))
        context.get_source().set_filter(cairo.FILTER_NEAREST)
        context.paint()
        context.restore()
        for colour, outline in cells.fills:
            pen.set_ink(context, [colour])
            pen.trace(context, outline)
            context.fill()
