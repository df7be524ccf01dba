"""`Labelling`: the base class of the orders in which a board's squares get their labels."""

from __future__ import annotations

from render.base.lattices import Box, Cell, Cells, Lattice
from render.base.lazy import Array, np

# The index of a cell or a label that a labelling does not have.
NO_INDEX = -1
# The label of a cell that has none. It is lower than any real label.
NO_LABEL = -(2**62)


class Labelling:
    """An order of some cells of a lattice, in which their labels rise.

    A cell's *index* is its place in that order, from 0, with no gaps. Its label is its index plus
    the board's `first`, unless a subclass has labels of its own.

    To add a board, implement `cell`, `cells`, `indices` and `end_of`, and list an instance in
    `board.LABELLINGS`. A board that is not centred on (0, 0) also needs `bounds_across` and
    `size_around`. For walks, add it to `_FORMS` and `index_by_rule` in `walk.kernel_board`.
    """

    lattice: Lattice

    def cell(self, index: int) -> Cell:
        """Return the coordinates of one index."""
        raise NotImplementedError

    def cells(self, indices: Array) -> Cells:
        """Return the coordinates of each index, on a new last axis of length 2."""
        raise NotImplementedError

    def indices(self, cells: Cells) -> Array:
        """Return the index of each cell, or NO_INDEX for one that is not numbered."""
        raise NotImplementedError

    def end_of(self, bounds: Box) -> int:
        """Return an index past all the cells within some bounds that `bounds_across` gave."""
        raise NotImplementedError

    def bounds_across(self, size: int) -> Box:
        """Return the bounds of a board or a window that is `size` cells across."""
        low = -((size - 1) // 2)
        return Box(low, low, low + size, low + size)

    def size_around(self, cells: Cells) -> int:
        """Return the size of a board that holds N × 2 numbered cells, with no gaps in labels."""
        return 2 * int(self.lattice.axes(cells).max()) + 1

    def index_of_label(self, label: int, first: int) -> int:
        """Return the index of one label, or NO_INDEX if no cell has it."""
        return max(label - first, NO_INDEX)

    def indices_of_labels(self, labels: Array, first: int) -> Array:
        """Return the index of each label, or NO_INDEX where no cell has it."""
        return np.asarray(np.maximum(labels - first, NO_INDEX))

    def labels_at(self, indices: Array, first: int) -> Array:
        """Return the label at each index, or NO_LABEL where no cell has that index."""
        return np.where(indices == NO_INDEX, NO_LABEL, indices + first)

    def lowest_label(self, first: int) -> int:
        """Return the label of index 0."""
        return first
