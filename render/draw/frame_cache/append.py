"""The cache for a group that holds still or only gains items, as a path does in a reveal.

The group is kept on a transparent layer, and each frame draws only the new items.

The layer's pixels are exactly those that drawing it afresh would give, so a frame does not depend
on the frames before it.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Self

from render.base.cache import Once
from render.base.lazy import np
from render.base.named_tuple import NamedTuple
from render.draw.frame_cache.group_cache import DrawStep, GroupCache, composite_group
from render.draw.picture import Drawable, Group, Picture, same
from render.draw.pixels import Pixels, to_words
from render.draw.raster.painter import GroupPainter
from render.draw.raster.rasteriser import Rasteriser
from render.draw.shapes import Grid, Instances, Strokes, Text
from render.draw.viewport import Tile

Shapes = tuple[Drawable, ...]


class _Layer(NamedTuple):
    """A group, and a transparent layer that shows it. The pixels are never changed once drawn."""

    group: Group
    pixels: Once[Pixels]


class AppendCache(GroupCache):
    """Keeps a group on a layer of its own, and draws only the items that each frame adds."""

    # The items that later frames will keep.
    _settled: _Layer | None = None
    # The settled items with the tip on top, as in the latest frame.
    _shown: _Layer | None = None

    @classmethod
    def chosen(cls, samples: Sequence[Picture], index: int, rasteriser: Rasteriser) -> Self | None:
        groups = [sample.groups[index] for sample in samples]
        drawn = [group for group in groups if group.shapes]
        if len(drawn) < 2 or not all(_are_nested(*pair) for pair in pairwise(drawn)):
            return None
        # Cells are mixed with the background in linear light, which a separate layer prevents.
        is_growing = not all(same(group.shapes, drawn[0].shapes) for group in drawn)
        if not is_growing and any(sample.background_under(index) for sample in samples):
            return None
        return cls(samples[0], index, rasteriser)

    def begin(self, picture: Picture) -> DrawStep | None:
        group = picture.groups[self.index]
        if not group.shapes:
            return None
        has_cells = any(isinstance(shape, Grid) for shape in group.shapes)
        if has_cells and picture.background_under(self.index):
            return None  # The layers below have vanished, which no sample showed.
        if not (self._shown and _draw_the_same(self._shown.group, group)):
            settled, tip = _split_tip(group.shapes)
            self._settled = self._settled_layer(group._replace(shapes=settled))
            self._shown = self._extended(self._settled, group, tip)
        layer = self._shown.pixels
        return lambda pixels: composite_group(
            pixels, *_without_empty_rows(layer(), self.tile), group
        )

    def _settled_layer(self, group: Group) -> _Layer:
        """Return a layer for the group, built on the last settled layer if the group extends it."""
        earlier = self._settled
        if earlier and earlier.group.view == group.view:
            added = _additions(earlier.group.shapes, group.shapes)
            if added is not None:
                return self._extended(earlier, group, added)
        return _Layer(group, Once(partial(self._drawn_on, None, group)))

    def _extended(self, layer: _Layer, group: Group, added: Shapes) -> _Layer:
        """Return the layer for `group`, which is `layer` with the `added` shapes drawn on it."""
        if not added:
            return layer._replace(group=group)
        new = group._replace(shapes=added)
        return _Layer(group, Once(partial(self._drawn_on, layer.pixels, new)))

    def _drawn_on(self, under: Once[Pixels] | None, group: Group) -> Pixels:
        """Draw a group on a copy of the pixels `under` it, or else on a transparent layer."""
        shape = (self.tile.height, self.tile.width, 4)
        pixels = under().copy() if under else np.zeros(shape, np.uint8)
        GroupPainter(group, None, self.rasteriser, is_apart=True).draw(pixels, self.tile)
        return pixels


def _without_empty_rows(layer: Pixels, whole: Tile) -> tuple[Pixels, Tile]:
    """Crop a layer to the rows in use. For a caption, that is quicker than compositing them all."""
    rows = np.flatnonzero(to_words(layer).max(axis=1)).tolist() or [0]
    tile = whole._replace(top=rows[0], height=rows[-1] + 1 - rows[0])
    return layer[tile.top : tile.bottom], tile


def _draw_the_same(a: Group, b: Group) -> bool:
    return a.view == b.view and same(a.shapes, b.shapes)


def _are_nested(a: Group, b: Group) -> bool:
    """Return whether either group grows into the other, since a reveal may also run backwards."""
    first, _ = _split_tip(a.shapes)
    second, _ = _split_tip(b.shapes)
    return a.view == b.view and (
        _additions(first, second) is not None or _additions(second, first) is not None
    )


def _split_tip(shapes: Shapes) -> tuple[Shapes, Shapes]:
    """Split shapes into what later frames keep, and the tip: a partial move and an arrowhead."""
    match shapes:
        case (Strokes(shown=(first, last)) as strokes,):
            whole = max(first, math.floor(last))
            settled = strokes._replace(shown=(first, whole), head=None)
            if whole < last or strokes.head:
                return (settled,), (strokes._replace(shown=(whole, last)),)
            return (settled,), ()
    return shapes, ()


def _additions(earlier: Shapes, later: Shapes) -> Shapes | None:
    """Return the shapes to draw over `earlier` to make `later`, or None if that is impossible."""
    if same(earlier, later):
        return ()
    match earlier, later:
        case (Strokes() as old,), (Strokes() as new,):
            continues = old.shown[0] == new.shown[0] and old.shown[1] <= new.shown[1]
            if continues and same(old._replace(shown=new.shown), new):
                return (new._replace(shown=(old.shown[1], new.shown[1])),)
        case (Instances() as old_copies,), (Instances() as new_copies,):
            return _added_copies(old_copies, new_copies)
        case (Text() as old_text,), (Text() as new_text,):
            return _added_copies(old_text.glyphs, new_text.glyphs)
    return None


def _added_copies(earlier: Instances, later: Instances) -> Shapes | None:
    """Return the copies that `later` adds, or None if it does not begin with `earlier`."""
    count = len(earlier.which)
    if not count or same(earlier, later.only(slice(count))):
        return (later.only(slice(count, None)),)
    return None
