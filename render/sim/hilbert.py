"""The `hilbert` board: the quadrant x ≥ 0, y ≥ 0, numbered along Hilbert's curve.

The curve fills a square by filling its four quarters in turn, each with a smaller copy of itself.
The first copy is mirrored in the square's rising diagonal, and the last in its falling diagonal, so
that they join up. Each digit of an index in base 4 therefore names one quarter, at one scale.

Adding a level mirrors all that came before, so levels are added in pairs. Every square of 4^k cells
a side then begins in the same way: (0, 0), (1, 0), (1, 1), (0, 1), (0, 2).

The two functions use only arithmetic, so they take numbers or arrays, and compile into kernels.
"""

from __future__ import annotations

from typing import Any

from render.base.lattices import SQUARE, Box, Cell, Cells
from render.base.lazy import Array, np
from render.sim.labelling import NO_INDEX, Labelling

# The curve is followed in a square of this side, whose indices fit in 64 bits.
SIDE = 4**15


def index_on_curve(x: Any, y: Any, largest: int) -> Any:
    """Return the index of the cell (x, y), neither of whose coordinates is above `largest`."""
    side = 4
    while side <= largest:
        side *= 4
    index = 0 * x
    while side > 1:
        side >>= 1
        right = (x >= side) * 1
        up = (y >= side) * 1
        index = 4 * index + (3 * right ^ up)
        # Go into that quarter, and undo its mirroring.
        reverse = right * (1 - up) * (side - 1)
        x = x & side - 1 ^ reverse
        y = y & side - 1 ^ reverse
        swap = (x ^ y) * (1 - up)
        x = x ^ swap
        y = y ^ swap
    return index


def cell_on_curve(index: Any, largest: int) -> tuple[Any, Any]:
    """Return the x and y of an index that is not above `largest`."""
    x = y = 0 * index
    levels = (largest.bit_length() + 3) // 4 * 2
    for level in range(levels):
        side = 1 << level
        quarter = index >> 2 * level & 3
        right = quarter >> 1
        up = quarter & 1 ^ right
        # Mirror the cell as that quarter is mirrored, and move it there.
        reverse = right * (1 - up) * (side - 1)
        swap = (x ^ y) * (1 - up)
        x = (x ^ swap ^ reverse) + right * side
        y = (y ^ swap ^ reverse) + up * side
    return x, y


class Hilbert(Labelling):
    """The order of the cells along Hilbert's curve. A finite board is a square in the corner."""

    lattice = SQUARE

    def cell(self, index: int) -> Cell:
        return cell_on_curve(index, index)

    def cells(self, indices: Array) -> Cells:
        return np.stack(cell_on_curve(indices, int(indices.max(initial=0))), axis=-1)

    def indices(self, cells: Cells) -> Array:
        is_numbered = ((cells >= 0) & (cells < SIDE)).all(axis=-1)
        x = cells[..., 0] * is_numbered
        y = cells[..., 1] * is_numbered
        largest = int(np.max(x | y, initial=0))
        return np.where(is_numbered, index_on_curve(x, y, largest), NO_INDEX)

    def end_of(self, bounds: Box) -> int:
        side = 1 << (bounds.right - 1).bit_length()
        return side * side

    def bounds_across(self, size: int) -> Box:
        return Box(0, 0, size, size)

    def size_around(self, cells: Cells) -> int:
        return 1 << int(cells.max()).bit_length()
