"""What the fast paths share: still layers below one layer of strokes, and any layers above."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property

from render.draw import cairo_drawing
from render.draw.pixels import Indexed
from render.draw.raster import Painter, lay
from render.draw.shapes import Picture, Strokes, same
from render.lazy import Array

PendingFrame = Callable[[], Array]


class FastPath:
    # Whether its jobs are too short to be worth other threads.
    is_quick = False

    def __init__(self, first: Picture, index: int) -> None:
        self.index = index
        self.view = first.view
        self.tile = first.view.page.whole
        self.below = self._below(first)
        self.first = self.strokes(first)

    def _below(self, picture: Picture) -> Picture:
        return picture._replace(groups=picture.groups[: self.index])

    def strokes(self, picture: Picture) -> Strokes:
        strokes = picture.groups[self.index].shapes[0]
        assert isinstance(strokes, Strokes)
        return strokes

    @cached_property
    def backdrop(self) -> Array:
        return Painter(self.below).paint()

    def fits(self, picture: Picture) -> bool:
        """Whether `job` would give the plain painter's pixels."""
        shapes = picture.groups[self.index].shapes if picture.groups[self.index :] else ()
        return (
            [type(shape) for shape in shapes] == [Strokes]
            and same(self._below(picture), self.below)
            and same(self.geometry(self.strokes(picture)), self.geometry(self.first))
        )

    def geometry(self, strokes: Strokes) -> tuple[object, ...]:
        """The part of the strokes that must hold still."""
        raise NotImplementedError

    def prepare(self, samples: Sequence[Picture]) -> bool:
        """Do the work that all frames share, or say that it would not pay."""
        raise NotImplementedError

    def job(self, picture: Picture) -> PendingFrame:
        """Called in order on one thread. The job that it returns may run on any."""
        raise NotImplementedError

    def indexed(self, picture: Picture) -> Indexed | None:
        """The frame as a table, if this path has one that is the whole of it."""
        return None

    def finished(self, picture: Picture, pixels: Array, apart: bool) -> Array:
        """The frame, from the strokes' pixels: on the backdrop already, or still `apart`."""
        if apart:
            layer = pixels
            pixels = self.backdrop.copy()
            cr = cairo_drawing.new_context(cairo_drawing.surface_on(pixels))
            lay(cr, layer, self.tile, picture.groups[self.index].opacity)
        if above := picture.groups[self.index + 1 :]:
            Painter(picture._replace(groups=above)).paint_on(pixels, self.tile)
        return pixels
