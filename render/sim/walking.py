"""Drives the walk's kernel, making room as the path grows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from render.errors import SceneError
from render.formulas.programs import compile_formulas
from render.formulas.terms import Formula
from render.lazy import Array, np
from render.machine import require_memory
from render.report import listener
from render.sim import kernels
from render.sim.compiling import Kernel
from render.sim.kernels import visited
from render.sim.kernels import walk as kernel
from render.sim.kernels.candidates import RULE_NAMES

if TYPE_CHECKING:
    from render.sim.walk import Walk

_RULES = {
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
_RANKED_WALK = Kernel(kernel.ranked_walk)
_REHASH = Kernel(visited.rehash)


class Walked(NamedTuple):
    """`path` has x, y and the index of the start and each move. `squares` counts distinct ones."""

    path: Array
    squares: int
    at_limit: bool


def play(walk: Walk, rank: Sequence[Formula]) -> Walked:
    """`rank` is formulas of `RULE_NAMES`. The lowest square by those wins, and then `choose`."""
    walker = _walker(walk)
    program = compile_formulas(rank, RULE_NAMES)
    advance = _RANKED_WALK if rank else _WALK
    extras = (program, np.zeros(len(rank))) if rank else ()
    leaps = len(walker.leaps)
    counts = walker.counts
    listener().progress("walking", 0, walk.limit)
    while True:
        moves = int(counts[kernel.MOVES])
        big = advance.loaded or moves * leaps >= _LEAPS_BEFORE_COMPILING
        budget = _LEAPS_BETWEEN_REPORTS if big else _LEAPS_BEFORE_COMPILING // 8
        status = advance(walker, moves + 1 + budget // leaps, *extras, big=big)
        if status == kernels.NEEDS_ROOM:
            walker = _enlarged(walker, big)
        elif status == kernels.PAUSED:
            listener().progress("walking", int(counts[kernel.MOVES]), walk.limit)
        elif status == kernels.NO_VALUE:
            label = int(program.named[RULE_NAMES.index("label")])
            raise SceneError(f"the rank has no value on square {label}", "keep divisors from 0")
        else:
            path = walker.path[: counts[kernel.MOVES] + 1]
            return Walked(path, int(counts[kernel.SQUARES]), status == kernels.AT_LIMIT)


def _walker(walk: Walk) -> kernel.Walker:
    numbering = walk.board.numbering
    start = walk.start - walk.board.first
    x, y = numbering.cell(start)
    path = np.empty((4096, 3), np.int64)
    path[0] = x, y, start
    chunks = np.zeros((1024, 3), np.int64)
    visited.visit(chunks, x, y)
    counts = np.zeros(4, np.int64)
    counts[kernel.CHUNKS] = counts[kernel.SQUARES] = 1
    return kernel.Walker(
        sides=numbering.sides,
        leaps=np.array(walk.piece.leaps(numbering.lattice), np.int64),
        skew=numbering.lattice.skew,
        **walk.board.region.bounds._asdict(),
        first_label=walk.board.first,
        choose=_RULES[walk.choose],
        backtrack=walk.backtrack,
        limit=walk.limit,
        path=path,
        way_back=np.empty(len(path), np.int64),
        visited=chunks,
        counts=counts,
    )


def _enlarged(walker: kernel.Walker, big: bool) -> kernel.Walker:
    if walker.counts[kernel.MOVES] + 1 < len(walker.path):
        chunks = np.zeros((4 * len(walker.visited), 3), np.int64)
        _REHASH(walker.visited, chunks, big=big)
        return walker._replace(visited=chunks)
    rows = min(8 * len(walker.path), walker.limit + 2)
    require_memory(rows * _BYTES_A_MOVE, f"a walk of {rows:,} moves", "lower simulation.limit")
    path = np.empty((rows, 3), np.int64)
    path[: len(walker.path)] = walker.path
    depth = walker.counts[kernel.DEPTH]
    way_back = np.empty(rows, np.int64)
    way_back[:depth] = walker.way_back[:depth]
    return walker._replace(path=path, way_back=way_back)
