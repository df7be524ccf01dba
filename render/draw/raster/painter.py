"""The plain painter: any tile of a picture, as pixels. A film's frames are held against this."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from render.base.colour import Colour
from render.base.lazy import cairo
from render.base.progress import Listener, listening
from render.base.resources import in_threads
from render.draw.picture import Group, Picture
from render.draw.pixels import Pixels, flat
from render.draw.raster import cairo_context
from render.draw.raster.cairo_backend import PixelBackend, Setup, are_countless_hairlines
from render.draw.shapes import draw
from render.draw.viewport import Tile

T = TypeVar("T")

# cairo stops at 32,767 pixels a side.
LONGEST_SIDE = 16_384


class Painter:
    """Lays a picture out once. Tiles may then be painted in any order, on any thread."""

    def __init__(self, picture: Picture, is_compiled: bool = False) -> None:
        self.picture = picture
        self.groups = [
            GroupPainter(group, picture.ground_under(index), is_compiled)
            for index, group in enumerate(picture.groups)
        ]
        self.effects = [Effects(group, is_compiled) for group in picture.groups]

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
        for group, effects in zip(self.groups, self.effects, strict=True):
            group.draw(pixels, tile)
            effects.post_effect(pixels, tile)
        for post_effect in self.picture.post_effects:
            post_effect(pixels, tile)


class GroupPainter:
    """If it `is_apart`, its pixels hold only this group, which is laid on the picture later."""

    def __init__(
        self, group: Group, ground: Colour | None, is_compiled: bool, is_apart: bool = False
    ) -> None:
        if is_apart:
            group = group._replace(opacity=1, blend="normal", clip=None)
        self.group = group
        is_alone = is_apart and len(group.shapes) == 1
        painter_of = partial(Painter, is_compiled=is_compiled)
        setup = Setup(group.view, ground, group.clip, is_alone, painter_of)
        self._brushes = []
        for shape in group.shapes:
            backend = PixelBackend
            if is_compiled or are_countless_hairlines(shape, group.view):
                from render.draw.raster.compiled_backend import CompiledBackend

                backend = CompiledBackend
            self._brushes.append(draw(shape, backend(setup)))

    def draw(self, pixels: Pixels, tile: Tile) -> None:
        if not self._brushes:
            return
        group = self.group
        cr = cairo_context.context_over(pixels, tile)
        laid = cairo_context.faded(cr, group.opacity, blend=group.blend)
        with cairo_context.clipped(cr, group.clip), laid:
            for brush in self._brushes:
                brush(cr, tile)


class Effects:
    """Those of one group."""

    def __init__(self, group: Group, is_compiled: bool) -> None:
        self._clip = group.clip
        self._post_effects = [effect.prepare(group, is_compiled) for effect in group.effects]

    def post_effect(self, pixels: Pixels, tile: Tile) -> None:
        if not self._post_effects:
            return
        changed = pixels.copy() if self._clip else pixels
        for post_effect in self._post_effects:
            post_effect(changed, tile)
        if self._clip:
            cr = cairo_context.context_over(pixels, tile)
            cr.set_operator(cairo.OPERATOR_SOURCE)
            with cairo_context.clipped(cr, self._clip):
                cairo_context.composite(cr, changed, tile)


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
