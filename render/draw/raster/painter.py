"""Paints any tile of a picture from scratch. A film's cached frames are tested against this."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TypeVar

from render.base.colour import Colour
from render.base.lazy import cairo
from render.base.progress import Listener, listening
from render.base.resources import map_in_threads
from render.draw.picture import Group, Picture
from render.draw.pixels import Pixels, solid_pixels
from render.draw.raster import cairo_context
from render.draw.raster.cairo_backend import BrushSetup
from render.draw.raster.rasteriser import COMPILED, PLAIN, Rasteriser
from render.draw.viewport import Tile

T = TypeVar("T")

# The largest tile that is given to cairo, whose own limit is 32,767 pixels a side.
LONGEST_SIDE = 16_384


class Painter:
    """Paints a picture. Shapes are projected once, and tiles can be painted on any thread."""

    def __init__(self, picture: Picture, rasteriser: Rasteriser = PLAIN) -> None:
        self.picture = picture
        self.groups: list[GroupPainter] = []
        self.effects: list[EffectsPainter] = []
        for index, group in enumerate(picture.groups):
            chosen = COMPILED if group.is_heavy else rasteriser
            self.groups.append(GroupPainter(group, picture.background_under(index), chosen))
            self.effects.append(EffectsPainter(group, chosen))

    def paint(self, tile: Tile | None = None) -> Pixels:
        """Return new pixels for a tile, or by default for the whole page."""
        tile = tile or self.picture.page.whole
        pixels = solid_pixels(self.picture.background, tile.height, tile.width)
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
        """Draw every group and effect on `pixels`, which cover `tile` and hold the background."""
        for group, effects in zip(self.groups, self.effects, strict=True):
            group.draw(pixels, tile)
            effects.apply(pixels, tile)
        for post_effect in self.picture.post_effects:
            post_effect(pixels, tile)


class GroupPainter:
    """Paints the shapes of one group, without its effects."""

    def __init__(
        self,
        group: Group,
        background: Colour | None,
        rasteriser: Rasteriser,
        is_apart: bool = False,
    ) -> None:
        """`background` is the one opaque colour under the group, if there is one.

        If the group `is_apart`, it is drawn on a transparent layer of its own. Its opacity, blend
        mode and clip are then left for whoever composites that layer.
        """
        if is_apart:
            group = group._replace(opacity=1, blend="normal", clip=None)
        self.group = group
        setup = BrushSetup(
            view=group.view,
            background=background,
            is_alone=is_apart and len(group.shapes) == 1,
            prepare_inset=lambda picture: Painter(picture, rasteriser).paint,
        )
        self._brushes = [rasteriser.brush(shape, setup) for shape in group.shapes]

    def draw(self, pixels: Pixels, tile: Tile) -> None:
        """Draw the group on `pixels`, which cover `tile`."""
        if not self._brushes:
            return
        cr = cairo_context.context_over(pixels, tile)
        with cairo_context.composited_as(cr, self.group):
            for brush in self._brushes:
                brush(cr, tile)


class EffectsPainter:
    """Applies the effects of one group, inside that group's clip."""

    def __init__(self, group: Group, rasteriser: Rasteriser) -> None:
        self._clip = group.clip
        self._post_effects = [effect.prepare(group, rasteriser) for effect in group.effects]

    def apply(self, pixels: Pixels, tile: Tile) -> None:
        """Change `pixels`, which cover `tile`, in place."""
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
    """Yield a picture in strips of `rows` rows, from the top down.

    Each strip is painted and then passed to `encode`, on any of the threads.
    """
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
    """Yield the result of `work` for each strip of a tile, from the top down, using threads.

    `progress` is called with the number of strips that are done, and their total.
    """
    strips = whole.split(whole.width, rows)
    if len(strips) == 1:  # Stay on this thread, so that progress within the strip is reported.
        yield work(whole)
        progress(1, 1)
        return

    def quietly(strip: Tile) -> T:
        with listening(Listener()):
            return work(strip)

    for done, strip in enumerate(map_in_threads(quietly, strips, threads), 1):
        yield strip
        progress(done, len(strips))
