"""Drives the colouring's kernel: makes its arrays, and reports its progress."""

from __future__ import annotations

from collections.abc import Sequence

from render.base.jit import Kernel
from render.base.lattices import Box, Cell, Cells
from render.base.lazy import Array, np
from render.base.progress import listener
from render.base.resources import require_memory
from render.sim.colouring import kernel

# Plain Python looks along this many leaps or lines in about the time that numba takes to load.
_LOOKS_BEFORE_COMPILING = 500_000
_LOOKS_BETWEEN_REPORTS = 1_000_000
_COLOUR = Kernel(kernel.colour)


def least_values(cells: Cells, leaps: Sequence[Cell], rides: Sequence[Cell]) -> Array:
    """Return the value of each of N × 2 cells, which are numbered in the order given.

    `rides` has one of the two directions of each line that the piece rides along.
    """
    state = _new_state(cells, leaps, rides)
    looks = 1 + len(leaps) + len(rides)
    big = len(cells) * looks >= _LOOKS_BEFORE_COMPILING
    batch = 1 + _LOOKS_BETWEEN_REPORTS // looks
    for start in range(0, len(cells), batch):
        listener().progress("colouring", start, len(cells))
        _COLOUR(state, start, min(start + batch, len(cells)), big=big)
    x, y = state.cells.T
    return np.asarray(state.grid[y, x], np.int64)


def _new_state(cells: Cells, leaps: Sequence[Cell], rides: Sequence[Cell]) -> kernel.ColouringState:
    """Return the kernel's state, with no square numbered yet."""
    box = Box.around(cells)
    rows, columns = box.shape
    directions, line_count = _number_lines(rides, rows, columns)
    # A value is at most the number of squares that are attacked. The last word is never full.
    highest = len(leaps) + len(rides) * max(rows, columns)
    words = highest // kernel.WORD_BITS + 2
    memory = 4 * box.area + 8 * line_count * words
    require_memory(memory, f"colouring {columns:,} × {rows:,} squares", "use a smaller board")
    return kernel.ColouringState(
        cells=np.ascontiguousarray(cells - (box.left, box.bottom), np.int64),
        leaps=np.array(leaps, np.int64).reshape(-1, 2),
        directions=directions,
        grid=np.full(box.shape, kernel.NO_VALUE, np.int32),
        on_line=np.zeros((line_count, words), np.int64),
        full_words=np.zeros(line_count, np.int64),
        lines=np.zeros(len(rides), np.int64),
        leapt_to=np.zeros(words, np.int64),
    )


def _number_lines(rides: Sequence[Cell], rows: int, columns: int) -> tuple[Array, int]:
    """Number the lines of a grid from 0. Return the kernel's `directions`, and the count of lines.

    dy·x - dx·y is the same all along a line in the direction (dx, dy), and differs between lines.
    """
    directions = []
    count = 0
    for dx, dy in rides:
        at_corners = [dy * x - dx * y for x in (0, columns - 1) for y in (0, rows - 1)]
        directions.append((dy, -dx, count - min(at_corners)))
        count += max(at_corners) - min(at_corners) + 1
    return np.array(directions, np.int64).reshape(-1, 3), count
