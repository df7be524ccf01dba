"""Patches: the connected components of cells that have one owner and are joined side to side."""

from __future__ import annotations

from render.base.lattices import Box, Cells, Lattice
from render.base.lazy import Array, np
from render.sim.tables.data import look_up_sorted

# Stands in for an index where there is none.
NONE = -1
# A dense grid is used if it has at most this many entries for each cell.
_SPARSEST_GRID = 8


class CellIndex:
    """Finds the indices of cells in a list of distinct cells.

    A compact list is indexed by a grid over its bounding box, and a sparse one by binary search.
    """

    def __init__(self, cells: Cells) -> None:
        self.box = Box.around(cells) if len(cells) else Box(0, 0, 1, 1)
        offsets = self._offsets(cells)
        self._grid = None
        if self.box.area <= _SPARSEST_GRID * (len(cells) + 1):
            self._grid = np.full(self.box.area, NONE, np.int32)
            self._grid[offsets] = np.arange(len(cells))
        else:
            self._order = np.argsort(offsets)
            self._sorted = offsets[self._order]

    def _offsets(self, cells: Cells) -> Array:
        """Return each cell's offset in the bounding box, counted row by row."""
        _, columns = self.box.shape
        return np.asarray((cells[:, 1] - self.box.bottom) * columns + cells[:, 0] - self.box.left)

    def find(self, cells: Cells) -> Array:
        """Return the index of each of N × 2 cells in the list, or NONE."""
        x, y = cells.T
        left, bottom, right, top = self.box
        inside = (left <= x) & (x < right) & (bottom <= y) & (y < top)
        offsets = np.where(inside, self._offsets(cells), 0)
        if self._grid is not None:
            return np.where(inside, self._grid[offsets], NONE)
        return np.where(inside, look_up_sorted(self._sorted, self._order, offsets, NONE), NONE)


def same_owner_neighbours(cells: Cells, owners: Array, steps: list[tuple[int, int]]) -> Array:
    """Return steps × cells: the index of the cell that is each step away from each cell.

    The index is NONE where there is no such cell, or where it has a different owner.
    """
    index = CellIndex(cells)
    found = np.empty((len(steps), len(cells)), np.int32)
    for row, step in zip(found, steps, strict=True):
        others = index.find(cells + step)
        row[:] = np.where(owners[others] == owners, others, NONE)
    return found


def patches_of(cells: Cells, owners: Array, lattice: Lattice) -> Array:
    """Return, for each cell, the index of the first cell in the list that is in its patch.

    This is a vectorised union-find, by hooking and pointer jumping. Each cell starts as the root of
    its own tree. In a round, every root that touches an earlier tree is hung under it, and then all
    cells are pointed straight at their roots. A few rounds join even the largest patch.
    """
    # Each pair of neighbours is needed only once, so half of the directions are enough.
    half = lattice.neighbours[: len(lattice.corners) // 2]
    neighbours = same_owner_neighbours(cells, owners, half)
    _, here = np.nonzero(neighbours != NONE)
    there = neighbours[neighbours != NONE]
    roots = np.arange(len(cells))
    while len(here):
        np.minimum.at(roots, np.maximum(here, there), np.minimum(here, there))
        while not np.array_equal(higher := roots[roots], roots):
            roots = higher
        here = roots[here]
        there = roots[there]
        apart = here != there
        here = here[apart]
        there = there[apart]
    return roots
