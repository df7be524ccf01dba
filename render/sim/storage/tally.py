"""Counts one faction's pieces in square bins, 2^level cells a side.

A `Tally` is the bins. Pieces are added to it from run lengths by a compiled kernel, from a bitmap
by numpy, which spares a small game the time that numba takes to load, or from a finer tally.
"""

from __future__ import annotations

import math

from render.base.jit import run_compiled
from render.base.lattices import Box
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.sim.storage.run_lengths import RunLengths
from render.sim.storage.stretches import Stretches
from render.sim.storage.tally_kernel import Bins, tally_runs


def count_type(level: int) -> np.dtype[np.generic]:
    """Return the smallest type of integer that can count the cells of a bin."""
    return np.min_scalar_type(4**level)


class Tally(NamedTuple):
    """The number of pieces in each bin of a box."""

    level: int
    # In bins.
    box: Box
    # Rows × columns, contiguous, of the level's `count_type`.
    counts: Array

    def add_runs(self, runs: RunLengths, stretches: Stretches) -> None:
        """Add those of some pieces that are on stretches inside the box."""
        rows, columns = self.box.shape
        cells = self.box.finer(self.level)
        # The kernel wants coordinates that rise along a stretch, so an axis may be reversed.
        first = 0
        x = stretches.x - cells.left
        x_stride = 1
        if stretches.step_x < 0:
            x = cells.right - 1 - stretches.x
            x_stride = -1
            first += columns - 1
        y = stretches.y - cells.bottom
        y_stride = columns
        if stretches.step_y < 0:
            y = cells.top - 1 - stretches.y
            y_stride = -columns
            first += (rows - 1) * columns
        u, v, strides, length = x, y, (x_stride, y_stride), columns
        if not stretches.step_x:
            u, v, strides, length = y, x, (y_stride, x_stride), rows
        period = runs.word_length // math.gcd(runs.word_length, 1 << self.level)
        is_diagonal = bool(stretches.step_x and stretches.step_y)
        run_compiled(
            tally_runs,
            self.counts.reshape(-1),
            np.zeros(length + period, np.int64),
            Bins(self.level, first, *strides, is_diagonal, runs.word_length, period),
            np.stack([stretches.starts, stretches.lengths, u, v], axis=-1),
            _read_only(runs.starts),
            _read_only(runs.words),
        )

    def add_cells(self, pieces: Array, start: int, stretches: Stretches) -> None:
        """Do as `add_runs`, for a byte of 0 or 1 for each index from `start`."""
        if self.level == 0:
            self._add_single_cells(pieces, start, stretches)
            return
        columns = (stretches.starts - start, stretches.lengths, stretches.x, stretches.y)
        for first, length, x, y in np.stack(columns, axis=-1).tolist():
            stretch = pieces[first : first + length]
            self._add_stretch(stretch, x, y, stretches.step_x, stretches.step_y)

    def add_finer(self, finer: Tally) -> None:
        """Add the part of a tally that is inside the box. Its bins must be no larger."""
        levels = self.level - finer.level
        box = finer.box.within(self.box.finer(levels))
        if not box.area:
            return
        coarse = box.coarser(levels)
        counts = np.zeros(coarse.finer(levels).shape, self.counts.dtype)
        counts[box.slices(coarse.finer(levels))] = finer.counts[box.slices(finer.box)]
        for _ in range(levels):
            counts = counts[::2] + counts[1::2]
            counts = counts[:, ::2] + counts[:, 1::2]
        self.counts[coarse.slices(self.box)] += counts

    def _add_single_cells(self, pieces: Array, start: int, stretches: Stretches) -> None:
        """Do as `add_cells`, where each bin is one cell. No two stretches share a cell."""
        width = self.box.shape[1]
        stride = stretches.step_y * width + stretches.step_x or 1
        corners = (stretches.y - self.box.bottom) * width + stretches.x - self.box.left
        bins = self.counts.reshape(-1)
        columns = (stretches.starts - start, stretches.lengths, corners)
        for first, length, corner in np.stack(columns, axis=-1).tolist():
            bins[corner::stride][:length] = pieces[first : first + length]

    def _add_stretch(self, pieces: Array, x: int, y: int, step_x: int, step_y: int) -> None:
        """Add the pieces of one stretch, which starts at (x, y), to the bins that it crosses."""
        level = self.level
        side = 1 << level
        # How far into its first bin the stretch starts, on each axis that it moves along.
        leads = set()
        for coordinate, step in ((x, step_x), (y, step_y)):
            if step > 0:
                leads.add(coordinate % side)
            elif step < 0:
                leads.add((-coordinate - 1) % side)
        if len(leads) == 1:  # it crosses whole bins, evenly spaced in memory
            added = _bin_counts(pieces, leads.pop(), side)
            width = self.box.shape[1]
            first = ((y >> level) - self.box.bottom) * width + (x >> level) - self.box.left
            stride = step_y * width + step_x or 1
            self.counts.reshape(-1)[first::stride][: len(added)] += added
            return
        # A diagonal stretch enters a new bin whenever it crosses a boundary on either axis.
        crossings = (np.arange(side - lead, len(pieces), side) for lead in leads)
        steps = np.sort(np.concatenate([[0], *crossings]))
        rows = (y + steps * step_y >> level) - self.box.bottom
        columns = (x + steps * step_x >> level) - self.box.left
        self.counts[rows, columns] += np.add.reduceat(pieces, steps, dtype=self.counts.dtype)


def _read_only(values: Array) -> Array:
    """Return a read-only view, as decompressed arrays are, so that the kernel is compiled once."""
    view = np.ascontiguousarray(values).view()
    view.flags.writeable = False
    return view


def _bin_counts(pieces: Array, lead: int, side: int) -> Array:
    """Sum zeros and ones in groups of `side`, after `lead` zeros of padding.

    Up to eight bytes are summed at once, by counting the bits of the integer that they make.
    """
    if side == 1:
        return pieces
    bins = (lead + len(pieces) + side - 1) // side
    padded = np.zeros(bins * side, np.uint8)
    padded[lead : lead + len(pieces)] = pieces
    counts = np.bitwise_count(padded.view(f"u{min(side, 8)}"))
    while len(counts) > bins:
        counts = np.add(counts[::2], counts[1::2], dtype=np.min_scalar_type(side))
    return np.asarray(counts)
