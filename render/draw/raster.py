"""The plain painter: any tile of a picture, as pixels. Fast paths are held against this."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from render.colour import TRANSPARENT, Colour
from render.draw import cairo_drawing
from render.draw.picture import Effect, Group, Picture
from render.draw.pixels import Pixels, flat
from render.draw.projection import Parts, parts_of, project_instances, touching
from render.draw.sampling import grid_pixels
from render.draw.shapes import Grid, Image, Instances, Strokes, Text, draw
from render.draw.viewport import Tile, Viewport
from render.lazy import np
from render.machine import in_threads
from render.report import Listener, listening

if TYPE_CHECKING:
    from render.draw.cairo_drawing import Context

    # Draws whatever of one shape touches a tile.
    Brush = Callable[[Context, Tile], None]

T = TypeVar("T")

# cairo stops at 32,767 pixels a side.
_LONGEST_SIDE = 16_384
# Grids are sampled in bands that stay small in memory.
_GRID_PIXELS = 1_200_000


class Painter:
    """Lays a picture out once. Tiles may then be painted in any order, on any thread.

    Groups before `first` are left out, for a caller that has drawn them already.
    """

    def __init__(self, picture: Picture, first: int = 0) -> None:
        self.picture = picture
        self._brushes = [
            _group_brush(group, picture.ground_under(index))
            for index, group in enumerate(picture.groups)
            if index >= first
        ]

    def paint(self, tile: Tile | None = None) -> Pixels:
        plain = partial(_painted, self.picture.background, self._brushes)
        return _with_effects(plain, self.picture.effects, tile or self.picture.page.whole)

    def paint_on(self, pixels: Pixels, tile: Tile) -> None:
        _brush_onto(pixels, self._brushes, tile)


def paint_strips(
    picture: Picture,
    rows: int,
    encode: Callable[[Pixels], T],
    threads: int,
    progress: Callable[[int, int], None],
) -> Iterator[T]:
    """Strips of `rows` rows from the top down, each painted and encoded on any of the threads."""
    painter = Painter(picture)
    whole = picture.page.whole
    strips = whole.split(whole.width, rows)
    if len(strips) == 1:  # on this thread, so that its own progress is heard
        yield encode(painter.paint())
        progress(1, 1)
        return

    def encoded_strip(strip: Tile) -> T:
        with listening(Listener()):
            return encode(painter.paint(strip))

    encoded = in_threads(encoded_strip, strips, threads)
    for done, strip in enumerate(encoded, 1):
        yield strip
        progress(done, len(strips))


def vectors_only(picture: Picture) -> Picture:
    """The same picture with no effects: whatever had any is painted, and becomes an image."""
    whole = picture.page.whole
    if picture.effects:
        image = Image(Painter(picture).paint(), whole)
        view = Viewport(picture.page.trimmed, (0, 0), 1)
        return Picture(picture.page, TRANSPARENT, (Group("picture", "picture", view, (image,)),))
    groups = []
    for group in picture.groups:
        if group.effects:
            alone = Picture(picture.page, TRANSPARENT, (group._replace(opacity=1, clip=None),))
            group = group._replace(shapes=(Image(Painter(alone).paint(), whole),), effects=())
        groups.append(group)
    return picture._replace(groups=tuple(groups))


def _painted(background: Colour, brushes: Sequence[Brush], tile: Tile) -> Pixels:
    pixels = flat(background, tile.height, tile.width)
    parts = tile.split(_LONGEST_SIDE, _LONGEST_SIDE)
    if len(parts) == 1:
        _brush_onto(pixels, brushes, tile)
        return pixels
    for part in parts:
        piece = pixels[part.slices(tile)].copy()
        _brush_onto(piece, brushes, part)
        pixels[part.slices(tile)] = piece
    return pixels


def _brush_onto(pixels: Pixels, brushes: Sequence[Brush], tile: Tile) -> None:
    cr = cairo_drawing.context_on(pixels)
    cr.translate(-tile.left, -tile.top)
    for brush in brushes:
        brush(cr, tile)


def _with_effects(paint: Callable[[Tile], Pixels], effects: Sequence[Effect], tile: Tile) -> Pixels:
    """Paint as far beyond the tile as the effects reach, so that no join between tiles shows."""
    if not effects:
        return paint(tile)
    grown = tile.grown(sum(effect.reach for effect in effects))
    image = paint(grown) / np.float32(255)
    for effect in effects:
        image = effect.apply(image, grown)
    cropped = np.clip(image[tile.slices(grown)], 0, 1)
    return np.ascontiguousarray(cropped * 255 + 0.5, np.uint8)


def _group_brush(group: Group, ground: Colour | None) -> Brush:
    backend = _PixelBackend(group.view, ground)
    brushes = [draw(shape, backend) for shape in group.shapes]

    def paint(cr: Context, tile: Tile) -> None:
        with cairo_drawing.clipped(cr, group.clip), cairo_drawing.faded(cr, group.opacity):
            if group.effects:
                apart = partial(_painted, TRANSPARENT, brushes)
                cairo_drawing.lay(cr, _with_effects(apart, group.effects, tile), tile)
            else:
                for brush in brushes:
                    brush(cr, tile)

    return paint


def _replacing(parts: Parts) -> Brush:
    bounds = [part.bounds() for part in parts]
    translucent = cairo_drawing.is_translucent(parts)

    def paint(cr: Context, tile: Tile) -> None:
        near = [part.only(touching(own, tile)) for part, own in zip(parts, bounds, strict=True)]
        with cairo_drawing.faded(cr, 1, isolated=translucent):
            cairo_drawing.replace_with(cr, near)

    return paint


class _PixelBackend:
    def __init__(self, view: Viewport, ground: Colour | None) -> None:
        self.view = view
        self.ground = ground

    def strokes(self, shape: Strokes) -> Brush:
        return _replacing(parts_of(shape, self.view))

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
