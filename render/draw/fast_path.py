"""What the fast paths share: still layers below one layer of strokes, and any layers above."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property

from render.draw import cairo_drawing
from render.draw.picture import Group, Picture, same
from render.draw.pixels import Indexed, Pixels
from render.draw.raster import Painter
from render.draw.shapes import Strokes

# The rest of the work on a frame, which may be done on any thread.
PendingFrame = Callable[[], Pixels]


def is_only_strokes(group: Group) -> bool:
    match group:
        case Group(shapes=(Strokes(head=None),), blend="normal", effects=(), clip=None):
            return True
    return False


class FastPath:
    """Works on the group at `index`, of pictures that are like `first`."""

    # Whether its pending frames are too quick to be worth other threads.
    is_quick = False

    def __init__(self, first: Picture, index: int) -> None:
        self.index = index
        self.view = first.groups[index].view
        self.tile = first.page.whole
        self.below = self._below(first)
        self.first = self.strokes(first)

    def _below(self, picture: Picture) -> Picture:
        return picture._replace(groups=picture.groups[: self.index])

    def strokes(self, picture: Picture) -> Strokes:
        strokes = picture.groups[self.index].shapes[0]
        assert isinstance(strokes, Strokes)
        return strokes

    @cached_property
    def backdrop(self) -> Pixels:
        return Painter(self.below).paint()

    def fits(self, picture: Picture) -> bool:
        """Whether `begin` would give the plain painter's pixels."""
        if picture.retouches or len(picture.groups) <= self.index:
            return False
        group = picture.groups[self.index]
        return (
            is_only_strokes(group)
            and group.view == self.view
            and same(self._below(picture), self.below)
            and same(self.geometry(self.strokes(picture)), self.geometry(self.first))
        )

    def geometry(self, strokes: Strokes) -> tuple[object, ...]:
        """The part of the strokes that must hold still."""
        raise NotImplementedError

    def prepare(self, samples: Sequence[Picture]) -> bool:
        """Do the work that all frames share, or say that it would not pay."""
        raise NotImplementedError

    def begin(self, picture: Picture) -> PendingFrame:
        """Called for each frame in order, on one thread."""
        raise NotImplementedError

    def indexed(self, picture: Picture) -> Indexed | None:
        """The frame as a table, if this path has one that is the whole of it."""
        return None

    def finished(self, picture: Picture, pixels: Pixels, apart: bool) -> Pixels:
        """The frame, from the strokes' pixels: on the backdrop already, or still `apart`."""
        if apart:
            layer = pixels
            pixels = self.backdrop.copy()
            opacity = picture.groups[self.index].opacity
            cairo_drawing.lay(cairo_drawing.context_on(pixels), layer, self.tile, opacity)
        if len(picture.groups) > self.index + 1:
            Painter(picture, first=self.index + 1).paint_on(pixels, self.tile)
        return pixels
