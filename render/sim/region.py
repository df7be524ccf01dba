"""`Region`: the squares that a board or a window covers, and their labels."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from render.base import limits
from render.base.errors import SceneError
from render.base.lattices import Box, Cell, Cells, Lattice
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.base.progress import listener
from render.sim.board_formulas import BoardFormula, passes
from render.sim.custom_labelling import CustomLabelling
from render.sim.labelling import NO_INDEX, NO_LABEL, Labelling
from render.sim.numberings import NUMBERINGS, Numbering
from render.sim.tables.data import Data

# How far an endless board reaches from (0, 0), in cells. No game gets this far.
ENDLESS = 2**40
# The indices that `Region.batches` looks at, at first and at most.
_FIRST_BATCH = 1024
_LARGEST_BATCH = 65_536


class Squares(NamedTuple):
    """Some squares of a board."""

    labels: Array
    cells: Cells


class Region(NamedTuple):
    """A finite or endless area of a board: the cells within `bounds` on which `where` holds.

    On hexagons the third axis, x + y, has the same bounds as x, which makes the area a hexagon.
    """

    labelling: Labelling
    bounds: Box
    # The label of index 0.
    first: int = 0
    # The board's `where` if it has one, and the scene's data if that reads it.
    where: BoardFormula | None = None
    data: Data | None = None

    @classmethod
    def across(cls, labelling: Labelling, size: int | None) -> Region:
        """Return the middle `size` × `size` cells, or the corner of a board that has one.

        A size of None gives the endless board.
        """
        return cls(labelling, labelling.bounds_across(size or 2 * ENDLESS + 1))

    def window(self, size: int | None) -> Region:
        """Return the part of it that a window of `size` shows, or all of it for None."""
        if size is None:
            return self
        return self._replace(bounds=self.labelling.bounds_across(size).within(self.bounds))

    @property
    def lattice(self) -> Lattice:
        """The lattice of its board."""
        return self.labelling.lattice

    @property
    def has_rings(self) -> bool:
        """Whether its labels run in rings, so that `numbering` is its labelling."""
        return isinstance(self.labelling, Numbering)

    @property
    def numbering(self) -> Numbering:
        """The ring numbering in whose order a game on it is stored.

        Unless it `has_rings`, this is the square spiral, and says nothing of its labels.
        """
        return self.labelling if isinstance(self.labelling, Numbering) else NUMBERINGS["spiral"]

    @property
    def finite(self) -> bool:
        """Whether it has edges."""
        return self.bounds.right <= ENDLESS

    @property
    def corners(self) -> list[Cell]:
        """The cells at the corners of its bounds."""
        left, bottom, right, top = self.bounds
        if self.lattice.skew:
            radius = right - 1
            return [(radius * x, radius * y) for x, y in self.numbering.corners]
        return [(x, y) for x in (left, right - 1) for y in (bottom, top - 1)]

    @property
    def squares(self) -> int:
        """The number of cells within its bounds, including any that `where` leaves out."""
        if self.lattice.skew:
            return self.numbering.count(self.bounds.right - 1)
        return self.bounds.area

    @property
    def end(self) -> int:
        """An index past all of its cells. Lower indices can be outside it, unless it is `solid`."""
        return self.labelling.end_of(self.bounds)

    @property
    def solid(self) -> bool:
        """Whether it has no `where`, and its cells are exactly the indices below `end`."""
        return self.where is None and (not self.finite or self.end == self.squares)

    def holds(self, x: Any, y: Any) -> Any:
        """Return whether (x, y), which may be numbers or arrays, is within its bounds.

        This takes no account of `where`, as `contains` does.
        """
        left, bottom, right, top = self.bounds
        inside = (left <= x) & (x < right) & (bottom <= y) & (y < top)
        if self.lattice.skew:
            inside &= (left <= x + y) & (x + y < right)
        return inside

    def contains(self, cells: Cells) -> Array:
        """Return whether each of an array of cells is one of its squares."""
        inside = np.array(self.holds(cells[..., 0], cells[..., 1]))
        if self.where:
            candidates = cells[inside]
            inside[inside.copy()] = self._passes(candidates, self.labels_of(candidates))
        return inside

    def _passes(self, cells: Cells, labels: Array) -> Array:
        """Return whether `where` holds on each of N × 2 cells within the bounds."""
        if self.where is None or isinstance(self.labelling, CustomLabelling):
            return np.asarray(labels != NO_LABEL)  # A custom board labels only its own squares.
        return passes(self.where, self.data, self.lattice, cells, labels)

    def labels_of(self, cells: Cells) -> Array:
        """Return each cell's label, or NO_LABEL. A cell that is off the board may have one."""
        return self.labels_at(self.labelling.indices(cells))

    def labels_at(self, indices: Array) -> Array:
        """Return the label at each index, or NO_LABEL."""
        return self.labelling.labels_at(indices, self.first)

    def indices_of(self, labels: Array) -> Array:
        """Return the index of each label, or NO_INDEX where no cell has it."""
        return self.labelling.indices_of_labels(labels, self.first)

    def cells_of(self, labels: Array) -> Cells:
        """Return the cell of each label. Each must be the label of some cell."""
        return self.labelling.cells(self.indices_of(labels))

    def cell_of(self, label: int) -> Cell | None:
        """Return the cell of one label, or None if no cell has it."""
        index = self.labelling.index_of_label(label, self.first)
        return None if index == NO_INDEX else self.labelling.cell(index)

    def known_cell(self, label: int) -> Cell:
        """Return the cell of one label, which has been checked to have one."""
        cell = self.cell_of(label)
        assert cell is not None
        return cell

    def label_near(self, label: int) -> int:
        """Return the label of one of its squares, to suggest in place of a label that is off it."""
        if isinstance(self.labelling, CustomLabelling):
            return int(self.labelling.labels[np.abs(self.labelling.labels - label).argmin()])
        lowest = self.lowest_label()
        return self.first if lowest is None else lowest

    def lowest_label(self) -> int | None:
        """Return the label of its first square, or None if the search for one finds none."""
        if self.where is None and self.holds(*self.labelling.cell(0)):
            return self.first
        return _lowest_label(self)

    def has_exactly(self, count: int) -> bool:
        """Return whether it has just this number of squares, as far as `batches` can find them."""
        return _has_exactly(self, count) if self.where else count == self.squares

    def squares_between(self, start: int, stop: int) -> Squares:
        """Return its squares whose indices are from `start` up to `stop`, in order."""
        indices = np.arange(start, min(stop, self.end) if self.finite else stop)
        cells = self.labelling.cells(indices)
        labels = self.labels_at(indices)
        kept = np.flatnonzero(self.holds(cells[:, 0], cells[:, 1]))
        kept = kept[self._passes(cells[kept], labels[kept])]
        return Squares(labels[kept], cells[kept])

    def batches(self, start: int = 0, stop: int | None = None) -> Iterator[Squares]:
        """Yield its squares in rising order of label, from the index `start` up to `stop`.

        No batch is empty. The batches end with its last square, if that is known. Otherwise they
        end, with a warning, after too many labels in a row that are off the board.
        """
        ends = [] if stop is None else [stop]
        if self.finite:
            ends.append(self.end)
        elif self.data:
            ends.append(int(self.data.labels[-1]) - self.first + 1)
        is_open_ended = not self.finite and stop is None
        # The index after the last square that was found.
        gap_start = start
        count = _FIRST_BATCH
        while all(start < end for end in ends):
            give_up_at = gap_start + limits.LABELS_OFF_BOARD.most
            if is_open_ended and start == give_up_at:
                self._warn_of_search(gap_start)
                return
            batch_end = min(start + count, *ends, give_up_at if is_open_ended else start + count)
            squares = self.squares_between(start, batch_end)
            if len(squares.labels):
                gap_start = int(self.indices_of(squares.labels[-1])) + 1
                yield squares
            elif start - gap_start > _LARGEST_BATCH:
                total = give_up_at if is_open_ended else min(ends)
                task = "looking for the board's next square"
                listener().progress(task, start - gap_start, total - gap_start)
            start = batch_end
            count = min(2 * count, _LARGEST_BATCH)

    def _warn_of_search(self, gap_start: int) -> None:
        """Warn that the search for another square was given up."""
        listener().warn(
            f"the search for a square ended after {limits.LABELS_OFF_BOARD.most:,} labels in a row "
            f"that are off the board, from {self.first + gap_start} on: give a board.size that "
            "holds all of the board"
        )


@lru_cache(maxsize=4)
def _lowest_label(region: Region) -> int | None:
    """Search a region for its first square. A scene asks for this several times as it is read."""
    return next((int(labels[0]) for labels, _ in region.batches()), None)


@lru_cache(maxsize=4)
def _has_exactly(region: Region, count: int) -> bool:
    """Count a region's squares, up to one too many. A sweep may ask this for every variant."""
    found = 0
    try:
        for labels, _ in region.batches():
            found += len(labels)
            if found > count:
                break
    except SceneError:  # Its `where` has no value on some cell, which may or may not be a square.
        return False
    return found == count
