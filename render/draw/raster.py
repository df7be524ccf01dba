"""The plain painter: any tile of a picture, as pixels. Fast paths are held against this."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TypeVar

from render.colour import Colour
from render.draw import cairo_drawing
from render.draw.parts import Parts, parts_of, ribbon_parts
from render.draw.picture import Group, Picture
from render.draw.pixels import Pixels, flat, reduced
from render.draw.projection import project_instances, touching
from render.draw.sampling import grid_pixels
from render.draw.shading import shaded
from render.draw.shapes import (
    Fills,
    Grid,
    Image,
    Inset,
    Instances,
    Lines,
    Photo,
    Ribbon,
    Strokes,
    Text,
    draw,
)
from render.draw.traces import project_fills, project_lines
from render.draw.viewport import Tile, Viewport
from render.lazy import cairo
from render.machine import in_threads
from render.report import Listener, listening

if TYPE_CHECKING:
    from render.draw.cairo_drawing import Context

    # Draws whatever of one shape touches a tile.
    Brush = Callable[[Context, Tile], None]

T = TypeVar("T")

# cairo stops at 32,767 pixels a side.
LONGEST_SIDE = 16_384
# Grids are sampled in bands that stay small in memory.
_GRID_PIXELS = 1_200_000
# A ribbon's figures are short, so that a strip can pass over most of them.
_RIBBON_ARCS = 48


class Painter:
    """Lays a picture out once. Tiles may then be painted in any order, on any thread.

    Groups before `first` are left out, for a caller that has drawn them already.
    """

    def __init__(self, picture: Picture, first: int = 0) -> None:
        self.picture = picture
        self.groups = [
            GroupPainter(group, picture.ground_under(index))
            for index, group in enumerate(picture.groups)
            if index >= first
        ]

    def paint(self, tile: Tile | None = None) -> Pixels:
        tile = tile or self.picture.page.whole
        pixels = flat(self.picture.background, tile.height, tile.width)
        parts = tile.split(LONGEST_SIDE, LONGEST_SIDE)
        if len(parts) == 1:
            self.paint_on(pixels, tile)
            return pixels
        for part in parts:
            piece = pixels[part.slices(tile)].copy()
            self.paint_on(piece, part)
            pixels[part.slices(tile)] = piece
        return pixels

    def paint_on(self, pixels: Pixels, tile: Tile) -> None:
        for group in self.groups:
            group.draw(pixels, tile)
            group.retouch(pixels, tile)
        for retouch in self.picture.retouches:
            retouch(pixels, tile)


class GroupPainter:
    def __init__(self, group: Group, ground: Colour | None) -> None:
        self.group = group
        backend = _PixelBackend(group.view, ground)
        self._brushes = [draw(shape, backend) for shape in group.shapes]
        self._retouches = [effect.prepare(group) for effect in group.effects]

    def draw(self, pixels: Pixels, tile: Tile) -> None:
        if not self._brushes:
            return
        group = self.group
        cr = _context_over(pixels, tile)
        laid = cairo_drawing.faded(cr, group.opacity, blend=group.blend)
        with cairo_drawing.clipped(cr, group.clip), laid:
            for brush in self._brushes:
                brush(cr, tile)

    def retouch(self, pixels: Pixels, tile: Tile) -> None:
        if not self._retouches:
            return
        changed = pixels.copy() if self.group.clip else pixels
        for retouch in self._retouches:
            retouch(changed, tile)
        if self.group.clip:
            cr = _context_over(pixels, tile)
            cr.set_operator(cairo.OPERATOR_SOURCE)
            with cairo_drawing.clipped(cr, self.group.clip):
                cairo_drawing.lay(cr, changed, tile)


def _context_over(pixels: Pixels, tile: Tile) -> Context:
    cr = cairo_drawing.context_on(pixels)
    cr.translate(-tile.left, -tile.top)
    return cr


def paint_strips(
    picture: Picture,
    rows: int,
    encode: Callable[[Pixels], T],
    threads: int,
    progress: Callable[[int, int], None],
) -> Iterator[T]:
    """Strips of `rows` rows from the top down, each painted and encoded on any of the threads."""
    painter = Painter(picture)
    return in_strips(
        picture.page.whole, rows, lambda tile: encode(painter.paint(tile)), threads, progress
    )


def in_strips(
    whole: Tile,
    rows: int,
    work: Callable[[Tile], T],
    threads: int,
    progress: Callable[[int, int], None],
) -> Iterator[T]:
    strips = whole.split(whole.width, rows)
    if len(strips) == 1:  # on this thread, so that its own progress is heard
        yield work(whole)
        progress(1, 1)
        return

    def quietly(strip: Tile) -> T:
        with listening(Listener()):
            return work(strip)

    for done, strip in enumerate(in_threads(quietly, strips, threads), 1):
        yield strip
        progress(done, len(strips))


def _replacing(parts: Parts) -> Brush:
    bounds = [part.bounds() for part in parts]
    erases = cairo_drawing.is_translucent(parts) or cairo_drawing.has_casing(parts)

    def paint(cr: Context, tile: Tile) -> None:
        near = [part.only(touching(own, tile)) for part, own in zip(parts, bounds, strict=True)]
        with cairo_drawing.faded(cr, 1, isolated=erases):
            cairo_drawing.replace_with(cr, near)

    return paint


class _PixelBackend:
    def __init__(self, view: Viewport, ground: Colour | None) -> None:
        self.view = view
        self.ground = ground

    def strokes(self, shape: Strokes) -> Brush:
        return _replacing(parts_of(shape, self.view))

    def ribbon(self, shape: Ribbon) -> Brush:
        return _replacing(ribbon_parts(shape, self.view, _RIBBON_ARCS))

    def lines(self, shape: Lines) -> Brush:
        return _replacing([project_lines(shape, self.view)])

    def fills(self, shape: Fills) -> Brush:
        traces = project_fills(shape, self.view)

        def paint(cr: Context, tile: Tile) -> None:
            near = traces.within(tile)
            if shape.shading:
                if image := shaded(near, shape.shading, self.view, tile):
                    cairo_drawing.fill_with_image(cr, near, image)
                return
            # Coverages that are added leave no seam where two figures meet.
            with cairo_drawing.faded(cr, 1, isolated=shape.paths.figures > 1):
                if shape.paths.figures > 1:
                    cr.set_operator(cairo.OPERATOR_ADD)
                cairo_drawing.draw_traces(cr, near)

        return paint

    def instances(self, shape: Instances) -> Brush:
        figures = project_instances(shape, self.view)
        if shape.may_overlap:
            return _replacing([figures])
        bounds = figures.bounds()

        def paint(cr: Context, tile: Tile) -> None:
            cairo_drawing.draw_figures(cr, figures.only(touching(bounds, tile)))

        return paint

    def text(self, shape: Text) -> Brush:
        return self.instances(shape.glyphs)

    def grid(self, shape: Grid) -> Brush:
        inked = shape.colouring.on(self.ground)

        def paint(cr: Context, tile: Tile) -> None:
            for band in tile.split(tile.width, max(1, _GRID_PIXELS // tile.width)):
                cairo_drawing.lay(cr, grid_pixels(shape.lattice, inked, self.view, band), band)

        return paint

    def image(self, shape: Image) -> Brush:
        return lambda cr, tile: cairo_drawing.lay(cr, shape.pixels, shape.tile)

    def photo(self, shape: Photo) -> Brush:
        rect = shape.rect(self.view)
        pixels = reduced(shape.pixels, *rect.size)
        return lambda cr, tile: cairo_drawing.lay_scaled(cr, pixels, rect)

    def inset(self, shape: Inset) -> Brush:
        painter = Painter(shape.picture)
        window = Tile(*map(round, shape.window))

        def paint(cr: Context, tile: Tile) -> None:
            part = window.within(tile)
            if part.width and part.height:
                own = part._replace(
                    left=part.left - round(shape.left), top=part.top - round(shape.top)
                )
                cairo_drawing.lay(cr, painter.paint(own), part)

        return paint
