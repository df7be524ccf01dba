"""Drives the plain walk's kernel, making room as the path grows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from render.base.jit import Kernel
from render.base.lazy import Array, np
from render.base.progress import listener
from render.base.resources import require_memory
from render.sim import kernel_support
from render.sim.walk import plain_kernel as kernel
from render.sim.walk import visited

if TYPE_CHECKING:
    from render.sim.walk.simulation import Walk

CHOICES = {
    "lowest": kernel.LOWEST,
    "euclidean": kernel.EUCLIDEAN,
    "manhattan": kernel.MANHATTAN,
    "chebyshev": kernel.CHEBYSHEV,
}
# Plain Python tries this many leaps in about the time that numba takes to load.
_LEAPS_BEFORE_COMPILING = 240_000
_LEAPS_BETWEEN_REPORTS = 8_000_000
_BYTES_A_MOVE = 64
_WALK = Kernel(kernel.walk)
_REHASH = Kernel(visited.rehash)


class Walked(NamedTuple):
    """`path` has x, y and the index of the start and each move. `squares` counts distinct ones."""

    path: Array
    squares: int
    at_limit: bool


def play(walk: Walk) -> Walked:
    walker = _walker(walk)
    leaps = len(walker.leaps)
    counts = walker.counts
    listener().progress("walking", 0, walk.limit)
    while True:
        moves = int(counts[kernel.MOVES])
        big, batch = pace(_WALK, moves, leaps)
        status = _WALK(walker, moves + batch, big=big)
        if status == kernel_support.NEEDS_ROOM:
            walker = _enlarged(walker, big)
        elif status == kernel_support.PAUSED:
            listener().progress("walking", int(counts[kernel.MOVES]), walk.limit)
        else:
            path = walker.path[: counts[kernel.MOVES] + 1]
            return Walked(path, int(counts[kernel.SQUARES]), status == kernel_support.AT_LIMIT)


def pace(advance: Kernel, moves: int, cost: int) -> tuple[bool, int]:
    """Whether to compile, and the moves to make before reporting. A move costs so many leaps."""
    big = advance.loaded or (moves + 1) * cost >= _LEAPS_BEFORE_COMPILING
    budget = _LEAPS_BETWEEN_REPORTS if big else _LEAPS_BEFORE_COMPILING // 8
    return big, 1 + budget // cost


def rehashed(table: Array, big: bool) -> Array:
    require_memory(4 * table.nbytes, "this walk's visited squares", "lower simulation.limit")
    larger = np.zeros((4 * len(table), 3), np.int64)
    _REHASH(table, larger, big=big)
    return larger


def lengthened(path: Array, way_back: Array, depth: int, most: int) -> dict[str, Any]:
    rows = min(8 * len(path), most)
    require_memory(rows * _BYTES_A_MOVE, f"a walk of {rows:,} moves", "lower simulation.limit")
    longer = np.empty((rows, path.shape[1]), np.int64)
    longer[: len(path)] = path
    longer_way = np.empty(rows, np.int64)
    longer_way[:depth] = way_back[:depth]
    return {"path": longer, "way_back": longer_way}


def _walker(walk: Walk) -> kernel.PlainWalkState:
    numbering = walk.board.numbering
    start = walk.start - walk.board.first
    x, y = numbering.cell(start)
    path = np.empty((4096, 3), np.int64)
    path[0] = x, y, start
    chunks = np.zeros((1024, 3), np.int64)
    visited.visit(chunks, x, y)
    counts = np.zeros(4, np.int64)
    counts[kernel.CHUNKS] = counts[kernel.SQUARES] = 1
    return kernel.PlainWalkState(
        sides=numbering.sides,
        leaps=np.array(walk.piece.leaps(numbering.lattice), np.int64),
        skew=numbering.lattice.skew,
        **walk.board.region.bounds._asdict(),
        first_label=walk.board.first,
        choose=CHOICES[walk.choose],
        backtrack=walk.backtrack,
        limit=walk.limit,
        path=path,
        way_back=np.empty(len(path), np.int64),
        visited=chunks,
        counts=counts,
    )


def _enlarged(walker: kernel.PlainWalkState, big: bool) -> kernel.PlainWalkState:
    if walker.counts[kernel.MOVES] + 1 < len(walker.path):
        return walker._replace(visited=rehashed(walker.visited, big))
    depth = walker.counts[kernel.DEPTH]
    return walker._replace(**lengthened(walker.path, walker.way_back, depth, walker.limit + 2))
