"""Patches: cells of one owner that are joined side to side."""

from __future__ import annotations

from render.base.lattices import Box, Cells, Lattice
from render.base.lazy import Array, np

NONE = -1
# Up to this many places for each cell, a grid is smaller than it is worth searching.
_SPARSEST_GRID = 8


class CellIndex:
    """Finds cells among some others, of which none comes twice."""

    def __init__(self, cells: Cells) -> None:
        self.box = Box.around(cells) if len(cells) else Box(0, 0, 1, 1)
        places = self._places(cells)
        self._grid = None
        if self.box.area <= _SPARSEST_GRID * (len(cells) + 1):
            self._grid = np.full(self.box.area, NONE, np.int32)
            self._grid[places] = np.arange(len(cells))
        else:
            self._order = np.argsort(places)
            self._sorted = places[self._order]

    def _places(self, cells: Cells) -> Array:
        _, columns = self.box.shape
        return np.asarray((cells[:, 1] - self.box.bottom) * columns + cells[:, 0] - self.box.left)

    def find(self, cells: Cells) -> Array:
        """The place of each in the list, or NONE."""
        x, y = cells.T
        left, bottom, right, top = self.box
        inside = (left <= x) & (x < right) & (bottom <= y) & (y < top)
        places = np.where(inside, self._places(cells), 0)
        if self._grid is not None:
            return np.where(inside, self._grid[places], NONE)
        nearest = np.minimum(np.searchsorted(self._sorted, places), len(self._sorted) - 1)
        return np.where(inside & (self._sorted[nearest] == places), self._order[nearest], NONE)


def allies(cells: Cells, owners: Array, steps: list[tuple[int, int]]) -> Array:
    """Steps × cells: the cell of the same owner that is each step away from each, or NONE."""
    index = CellIndex(cells)
    found = np.empty((len(steps), len(cells)), np.int32)
    for own, step in zip(found, steps, strict=True):
        others = index.find(cells + step)
        own[:] = np.where(owners[others] == owners, others, NONE)
    return found


def patches_of(cells: Cells, owners: Array, lattice: Lattice) -> Array:
    """For each cell, the first in the list that is in its patch.

    Each cell starts as the root of its own tree. In a round, every root that touches an earlier
    tree is hung under it, and then all cells are pointed straight at their roots. A few rounds
    join even the largest patch.
    """
    half = lattice.neighbours[: len(lattice.corners) // 2]
    neighbours = allies(cells, owners, half)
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
