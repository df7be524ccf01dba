"""What a film keeps of one group from frame to frame."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Self

from render.draw.picture import Group, Picture
from render.draw.pixels import Indexed, Pixels
from render.draw.raster import cairo_context
from render.draw.viewport import Tile

# Draws a group on the whole page's pixels. It may run on any thread, and more than once.
Step = Callable[[Pixels], None]


class GroupCache:
    """For the group at `index`. It is chosen from samples, and so must check each real picture."""

    def __init__(self, first: Picture, index: int, is_compiled: bool) -> None:
        self.index = index
        self.tile = first.page.whole
        self.is_compiled = is_compiled

    @classmethod
    def chosen(cls, samples: Sequence[Picture], index: int, is_compiled: bool) -> Self | None:
        """One that is ready for pictures like these, if this kind suits them."""
        raise NotImplementedError

    def begin(self, picture: Picture) -> Step | None:
        """Called in the frames' order, on one thread. None leaves the group to be redrawn."""
        raise NotImplementedError

    def indexed(self, picture: Picture) -> Indexed | None:
        """The background with this group on it, as a table, if that is how it is made."""
        return None


def composite_group(pixels: Pixels, layer: Pixels, tile: Tile, group: Group) -> None:
    """`layer` is the group's shapes, drawn apart, on a tile of the page."""
    cr = cairo_context.context_on(pixels)
    with cairo_context.clipped(cr, group.clip):
        cairo_context.set_blend(cr, group.blend)
        cairo_context.composite(cr, layer, tile, group.opacity)
