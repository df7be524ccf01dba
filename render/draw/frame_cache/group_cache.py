"""The base class of the caches that each draw one group of a film, and their common helpers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Self

from render.draw.picture import Group, Picture, same
from render.draw.pixels import Indexed, Pixels
from render.draw.raster import cairo_context
from render.draw.raster.rasteriser import Rasteriser
from render.draw.viewport import Tile

# Draws a group on the whole page's pixels. It may run on any thread, and more than once.
DrawStep = Callable[[Pixels], None]
# The values that decide which pixels a group covers, to be compared with `same`.
Geometry = tuple[object, ...]


class GroupCache:
    """Draws the group at `index` in each frame, reusing work from earlier frames.

    A subclass implements `chosen` and `begin`. It is chosen from only a few sample pictures, so
    `begin` must check each real picture against everything that the stored work was made from.
    """

    def __init__(self, first: Picture, index: int, rasteriser: Rasteriser) -> None:
        self.index = index
        self.tile = first.page.whole
        self.rasteriser = rasteriser

    @property
    def pixels(self) -> int:
        """About how many pixels it keeps."""
        return self.tile.width * self.tile.height

    @classmethod
    def chosen(cls, samples: Sequence[Picture], index: int, rasteriser: Rasteriser) -> Self | None:
        """Return a cache that is ready for pictures like these, or None if it cannot help."""
        raise NotImplementedError

    def begin(self, picture: Picture) -> DrawStep | None:
        """Return the step that draws the group in this picture, or None to have it redrawn in full.

        It is called in the order of the frames, on one thread.
        """
        raise NotImplementedError

    def looks_the_same(self, before: Group, after: Group) -> bool:
        """Return whether two unequal groups are sure to give the same pixels. It must be quick."""
        return False

    def indexed(self, picture: Picture) -> Indexed | None:
        """Return the background with this group on it in indexed colour, if the cache can do so."""
        return None


def composite_group(pixels: Pixels, layer: Pixels, tile: Tile, group: Group) -> None:
    """Composite a `layer` that covers `tile`, with the group's clip, blend mode and opacity."""
    cr = cairo_context.context_on(pixels)
    with cairo_context.clipped(cr, group.clip):
        cairo_context.set_blend(cr, group.blend)
        cairo_context.composite(cr, layer, tile, group.opacity)


def common_geometry(
    groups: Sequence[Group], geometry_of: Callable[[Group], Geometry | None]
) -> Geometry | None:
    """Return the geometry that all the groups have, or None if they differ or are fewer than two.

    `geometry_of` returns None for a group that the cache cannot draw.
    """
    if len(groups) < 2:
        return None
    first = geometry_of(groups[0])
    if first is not None and all(same(geometry_of(group), first) for group in groups[1:]):
        return first
    return None
