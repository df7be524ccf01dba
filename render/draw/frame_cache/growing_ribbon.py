"""The cache for a ribbon that grows or shrinks at its end, as a curved path does in a reveal.

New arcs cannot just be drawn on top, as new strokes are. The old end was round or tapered, and a
new move's casing is erased before the moves that lead up to it are drawn. So this cache uses dirty
rectangles. It compares the ribbon with that of the last frame, arc by arc in drawing order. Every
arc from the first difference on, in either ribbon, marks the squares of the page that it may touch.
Those squares are cleared, and all the arcs that cross them are drawn again.

The kernel gives a pixel the same value whichever rectangle it is drawn in. So the layer is exactly
what drawing it afresh would give, and a frame does not depend on the frames before it.
"""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Self

from render.base.cache import Once
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.draw.frame_cache.group_cache import DrawStep, GroupCache, composite_group
from render.draw.picture import Group, Picture, same
from render.draw.pixels import Pixels
from render.draw.projection.ribbons import Passes, is_out_of_view, ribbon_passes
from render.draw.projection.segments import project_instances
from render.draw.raster import cairo_context
from render.draw.raster.cairo_backend import RIBBON_ARCS
from render.draw.raster.rasteriser import Rasteriser, RibbonPainter
from render.draw.shapes import Arcs, Ribbon
from render.draw.viewport import Tile, Viewport

# The side of the squares that are marked, in pixels.
_SQUARE = 64
# If more than this fraction of the squares are marked, the whole page is drawn in one go.
_MOST_DIRTY = 0.75


class _Layer(NamedTuple):
    """A ribbon, and a transparent layer that shows it with no arrowheads. It is never changed."""

    ribbon: Ribbon
    view: Viewport
    passes: Once[Passes]
    pixels: Once[Pixels]


class GrowingRibbonCache(GroupCache):
    """Keeps a ribbon on a layer of its own, and redraws only the squares in which it changes."""

    paint: RibbonPainter
    _latest: _Layer | None = None

    @classmethod
    def chosen(cls, samples: Sequence[Picture], index: int, rasteriser: Rasteriser) -> Self | None:
        groups = [sample.groups[index] for sample in samples if sample.groups[index].shapes]
        ribbons = [ribbon for group in groups if (ribbon := group.only_shape(Ribbon))]
        if len(ribbons) < len(groups) or any(group.view != groups[0].view for group in groups):
            return None
        if not any(_differ_only_later(*pair) for pair in pairwise(ribbons)):
            return None
        paint = rasteriser.ribbon_painter()
        if paint is None:
            return None
        cache = cls(samples[0], index, rasteriser)
        cache.paint = paint
        return cache

    def begin(self, picture: Picture) -> DrawStep | None:
        group = picture.groups[self.index]
        ribbon = group.only_shape(Ribbon)
        if ribbon is None:
            return None
        self._latest = self._layer_of(ribbon, group.view)
        drawn = self._latest.pixels
        heads = [project_instances(head, group.view) for head in ribbon.heads]

        def step(pixels: Pixels) -> None:
            layer = drawn()
            if heads:
                layer = layer.copy()
                cairo_context.draw_replacing(cairo_context.context_on(layer), heads)
            composite_group(pixels, layer, self.tile, group)

        return step

    def looks_the_same(self, before: Group, after: Group) -> bool:
        """Return whether all that changes is out of view, as when a path has left a close-up."""
        old = before.only_shape(Ribbon)
        new = after.only_shape(Ribbon)
        if old is None or new is None or old.casing != new.casing:
            return False
        # A glow takes in light from beyond the view.
        if after.effects or not same(before._replace(shapes=()), after._replace(shapes=())):
            return False
        common = _count_common_rows(old.arcs, new.arcs)
        ends = (
            ribbon._replace(arcs=Arcs(*(column[common:] for column in ribbon.arcs)))
            for ribbon in (old, new)
        )
        return all(is_out_of_view(end, after.view) for end in ends)

    def _layer_of(self, ribbon: Ribbon, view: Viewport) -> _Layer:
        """Plan the layer that shows a ribbon, which will be made from the latest one."""
        earlier = self._latest
        if earlier and earlier.view == view and same(earlier.ribbon, ribbon):
            return earlier
        passes = Once(partial(ribbon_passes, ribbon, view, RIBBON_ARCS))
        return _Layer(ribbon, view, passes, Once(partial(self._drawn, passes, earlier)))

    def _drawn(self, projected: Once[Passes], earlier: _Layer | None) -> Pixels:
        """Return a ribbon's pixels, taking all that it can from an earlier layer."""
        passes = projected()
        if earlier:
            is_dirty = _dirty_squares(earlier.passes(), passes, self.tile)
            if not is_dirty.any():
                return earlier.pixels()
            if is_dirty.mean() <= _MOST_DIRTY:
                return self._redrawn(earlier, passes, is_dirty)
        pixels = np.zeros((self.tile.height, self.tile.width, 4), np.uint8)
        self.paint(passes, pixels, self.tile)
        return pixels

    def _redrawn(self, earlier: _Layer, passes: Passes, is_dirty: Array) -> Pixels:
        """Return a ribbon's pixels, drawn in the dirty squares and copied in the others."""
        pixels = np.zeros((self.tile.height, self.tile.width, 4), np.uint8)
        left, top, right, bottom = _squares_touched(passes, self.tile).T
        for row in np.flatnonzero(is_dirty.any(axis=1)).tolist():
            in_row = (top <= row) & (row < bottom)
            arcs = passes.only(in_row)
            for first, end in _runs(is_dirty[row]):
                in_run = (left[in_row] < end) & (first < right[in_row])
                self.paint(arcs.only(in_run), pixels, self._tile_of(row, first, end))
        # Waiting for the earlier layer comes last, so that frames can be drawn in parallel.
        kept = earlier.pixels()
        for row, squares in enumerate(is_dirty):
            for first, end in _runs(~squares):
                clean = self._tile_of(row, first, end).slices(self.tile)
                pixels[clean] = kept[clean]
        return pixels

    def _tile_of(self, row: int, first: int, end: int) -> Tile:
        """Return the pixels of a run of squares in one row."""
        run = Tile(first * _SQUARE, row * _SQUARE, (end - first) * _SQUARE, _SQUARE)
        return run.within(self.tile)


def _differ_only_later(a: Ribbon, b: Ribbon) -> bool:
    """Return whether two ribbons are different, but start with the same arc."""
    starts = [[column[:1] for column in ribbon.arcs] for ribbon in (a, b)]
    return same(*starts) and a.casing == b.casing and not same(a.arcs, b.arcs)


def _dirty_squares(before: Passes, after: Passes, page: Tile) -> Array:
    """Return a mask, as rows × columns, of the squares in which two ribbons may differ."""
    common = _count_common_rows(_in_drawing_order(before), _in_drawing_order(after))
    # Each rectangle adds 1 or -1 at its corners. Summing down and across then fills it with ones.
    counts = np.zeros((-(-page.height // _SQUARE) + 1, -(-page.width // _SQUARE) + 1), np.int64)
    for passes in (before, after):
        left, top, right, bottom = _squares_touched(passes, page, passes.order[common:]).T
        for rows, columns, sign in (
            (top, left, 1),
            (top, right, -1),
            (bottom, left, -1),
            (bottom, right, 1),
        ):
            np.add.at(counts, (rows, columns), sign)
    return np.asarray(counts.cumsum(axis=0).cumsum(axis=1)[:-1, :-1] > 0)


def _count_common_rows(a: Iterable[Array], b: Iterable[Array]) -> int:
    """Return how many rows two tables share before one differs. Each is given as its columns."""
    count = sys.maxsize
    for first, second in zip(a, b, strict=True):
        count = min(count, len(first), len(second))
        differs = first[:count] != second[:count]
        if differs.any():
            count = int(np.unravel_index(differs.argmax(), differs.shape)[0])
    return count


def _in_drawing_order(passes: Passes) -> Iterator[Array]:
    """Yield all that decides how each arc looks, as arrays with their rows in drawing order."""
    order = passes.order
    for column in (passes.points, passes.colours, passes.widths):
        yield column.take(order, axis=0)
    turns = np.empty_like(order)
    turns[order] = np.arange(len(order))
    # The turn of the arc that each one continues, and whether another continues it.
    yield np.where(passes.joined[order], turns[order - 1], -1)
    yield np.append(passes.joined[1:], False)[order]


def _squares_touched(passes: Passes, page: Tile, arcs: Array | slice = slice(None)) -> Array:
    """Return a box of squares around each arc: its left and top, and past its right and bottom."""
    start, control, end = passes.points[arcs].swapaxes(0, 1)
    reach = np.maximum(*passes.widths[arcs].T)[:, None] / 2 + 1
    if np.diff(passes.widths).any():  # An arc then lends its colour to wider arcs near it.
        reach = passes.widths.max() + 1
    low = np.minimum(np.minimum(start, control), end) - reach
    high = np.maximum(np.maximum(start, control), end) + reach
    boxes = np.concatenate([np.floor(low / _SQUARE), np.ceil(high / _SQUARE)], axis=1)
    most = np.ceil(np.tile(page.size, 2) / _SQUARE)
    return np.asarray(boxes.clip(0, most), np.int64)


def _runs(mask: Array) -> list[list[int]]:
    """Return the first index, and the index past the last, of each run of true values."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return list(edges.reshape(-1, 2).tolist())
