"""A group that holds still, or only gains items: it is kept on a layer of its own, and added to.

The layer's pixels are exactly those that drawing it afresh would give, so a frame does not depend
on the frames before it.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple, Self

from render.base.cache import Once
from render.base.lazy import np
from render.draw.frame_cache.group_cache import GroupCache, Step, composite_group
from render.draw.picture import Group, Picture, same
from render.draw.pixels import Pixels, to_words
from render.draw.raster.painter import GroupPainter
from render.draw.shapes import Instances, Shape, Strokes, Text
from render.draw.viewport import Tile

Shapes = tuple[Shape, ...]


class _Layer(NamedTuple):
    """Pixels that are never changed, and the group that they show."""

    group: Group
    pixels: Once[Pixels]


class AppendCache(GroupCache):
    _settled: _Layer | None = None
    _shown: _Layer | None = None

    @classmethod
    def chosen(cls, samples: Sequence[Picture], index: int, is_compiled: bool) -> Self | None:
        groups = [sample.groups[index] for sample in samples]
        drawn = [group for group in groups if group.shapes]
        if len(drawn) < 2 or not all(_are_nested(*pair) for pair in pairwise(drawn)):
            return None
        # Cells are mixed with the ground in linear light, which a layer apart cannot be.
        is_growing = not all(same(group.shapes, drawn[0].shapes) for group in drawn)
        if not is_growing and any(sample.ground_under(index) for sample in samples):
            return None
        return cls(samples[0], index, is_compiled)

    def begin(self, picture: Picture) -> Step | None:
        group = picture.groups[self.index]
        if not group.shapes:
            return None
        if not (self._shown and _draw_the_same(self._shown.group, group)):
            settled, tip = _split(group.shapes)
            self._settled = self._grown(group._replace(shapes=settled))
            self._shown = self._added(self._settled, group, tip)
        layer = self._shown.pixels
        return lambda pixels: composite_group(pixels, *_inked_rows(layer(), self.tile), group)

    def _grown(self, group: Group) -> _Layer:
        earlier = self._settled
        if earlier and earlier.group.view == group.view:
            added = _added_to(earlier.group.shapes, group.shapes)
            if added is not None:
                return self._added(earlier, group, added)
        return _Layer(group, Once(partial(self._drawn_on, None, group)))

    def _added(self, layer: _Layer, group: Group, added: Shapes) -> _Layer:
        if not added:
            return layer._replace(group=group)
        new = group._replace(shapes=added)
        return _Layer(group, Once(partial(self._drawn_on, layer.pixels, new)))

    def _drawn_on(self, under: Once[Pixels] | None, group: Group) -> Pixels:
        shape = (self.tile.height, self.tile.width, 4)
        pixels = under().copy() if under else np.zeros(shape, np.uint8)
        GroupPainter(group, None, self.is_compiled, is_apart=True).draw(pixels, self.tile)
        return pixels


def _inked_rows(layer: Pixels, whole: Tile) -> tuple[Pixels, Tile]:
    """Finding the clear rows of a caption's layer takes less time than laying them."""
    rows = np.flatnonzero(to_words(layer).max(axis=1)).tolist() or [0]
    tile = whole._replace(top=rows[0], height=rows[-1] + 1 - rows[0])
    return layer[tile.top : tile.bottom], tile


def _draw_the_same(a: Group, b: Group) -> bool:
    return a.view == b.view and same(a.shapes, b.shapes)


def _are_nested(a: Group, b: Group) -> bool:
    """Whether either grows into the other. A reveal may run backwards, too."""
    first, _ = _split(a.shapes)
    second, _ = _split(b.shapes)
    return a.view == b.view and (
        _added_to(first, second) is not None or _added_to(second, first) is not None
    )


def _split(shapes: Shapes) -> tuple[Shapes, Shapes]:
    """What later frames will keep, and the tip: part of a move, and an arrowhead."""
    match shapes:
        case (Strokes(shown=(first, last)) as strokes,):
            whole = max(first, math.floor(last))
            settled = strokes._replace(shown=(first, whole), head=None)
            has_tip = whole < last or strokes.head
            return (settled,), (strokes._replace(shown=(whole, last)),) if has_tip else ()
    return shapes, ()


def _added_to(earlier: Shapes, later: Shapes) -> Shapes | None:
    """What must be drawn on the one to make the other, if that can be done."""
    if same(earlier, later):
        return ()
    match earlier, later:
        case (Strokes() as a,), (Strokes() as b,):
            goes_on = a.shown[0] == b.shown[0] and a.shown[1] <= b.shown[1]
            if goes_on and same(a._replace(shown=b.shown), b):
                return (b._replace(shown=(a.shown[1], b.shown[1])),)
        case ((Instances() as c,), (Instances() as d,)) | ((Text(glyphs=c),), (Text(glyphs=d),)):
            count = len(c.which)
            if not count or same(c, d.only(slice(count))):
                return (d.only(slice(count, None)),)
    return None
