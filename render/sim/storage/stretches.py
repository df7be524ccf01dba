"""The straight stretches of cells that a range of indices makes, inside a box."""

from __future__ import annotations

from collections.abc import Iterator

from render.base.lattices import Box
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.sim.numberings import BEFORE, CORNER_X, CORNER_Y, LENGTH, STEP_X, STEP_Y, Numbering
from render.sim.region import Region


class Stretches(NamedTuple):
    """Parallel stretches of consecutive indices: a part of the same side of each of some rings."""

    # For each stretch, the index of its first cell, its number of cells, and where that cell is.
    starts: Array
    lengths: Array
    x: Array
    y: Array
    # The offset from each cell to the next.
    step_x: int
    step_y: int

    @property
    def box(self) -> Box:
        """The smallest box that holds all their cells."""
        x = np.concatenate([self.x, self.x + (self.lengths - 1) * self.step_x])
        y = np.concatenate([self.y, self.y + (self.lengths - 1) * self.step_y])
        return Box.around(np.stack([x, y], axis=-1))


def stretches_in(numbering: Numbering, start: int, stop: int, box: Box) -> Iterator[Stretches]:
    """Yield, side by side, the cells from the index `start` up to `stop` that are inside a box."""
    crossing = numbering.rings_crossing(box)
    first_ring = max(crossing.start, numbering.ring_of(start))
    rings = np.arange(first_ring, min(crossing.stop, numbering.ring_of(stop - 1) + 1))
    first_corners = numbering.is_open * rings + numbering.perimeter * rings * (rings - 1) // 2
    for number, side in enumerate(numbering.sides.tolist()):
        corners = first_corners + rings * side[BEFORE]
        x = rings * side[CORNER_X]
        y = rings * side[CORNER_Y]
        # A stretch is from `first` up to `end` steps past its corner. The corner itself belongs to
        # the side before, if there is one.
        has_corner = (number == 0) & (numbering.is_open | (rings == 0))
        first = np.maximum(np.where(has_corner, 0, 1), start - corners)
        end = np.minimum(rings * side[LENGTH] + 1, stop - corners)
        for corner, step, low, high in (
            (x, side[STEP_X], box.left, box.right),
            (y, side[STEP_Y], box.bottom, box.top),
        ):
            if step > 0:
                first = np.maximum(first, low - corner)
                end = np.minimum(end, high - corner)
            elif step < 0:
                first = np.maximum(first, corner - high + 1)
                end = np.minimum(end, corner - low + 1)
            else:
                end = np.where((low <= corner) & (corner < high), end, 0)
        kept = first < end
        if kept.any():
            x = x + first * side[STEP_X]
            y = y + first * side[STEP_Y]
            columns = (column[kept] for column in (corners + first, end - first, x, y))
            starts, lengths, x, y = columns
            yield Stretches(starts, lengths, x, y, side[STEP_X], side[STEP_Y])


def region_bitmap(region: Region, start: int, words: int) -> Array:
    """Return a bitmap of `words` words from the index `start`, set for a square region's cells."""
    inside = np.zeros(32 * words, bool)
    for stretches in stretches_in(region.numbering, start, start + len(inside), region.bounds):
        for first, length in zip(stretches.starts - start, stretches.lengths, strict=True):
            inside[first : first + length] = True
    return np.packbits(inside, bitorder="little").view(np.uint32)
