"""Drives the plain walk's kernel, making room as the path grows.

The helpers that pace a kernel and enlarge its arrays also serve `rule_driver`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from render.base.errors import SceneError
from render.base.jit import Kernel
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.base.progress import listener
from render.base.resources import require_memory
from render.sim import kernel_support
from render.sim.region import Region
from render.sim.walk import plain_kernel as kernel
from render.sim.walk import visited
from render.sim.walk.kernel_board import board_fields, has_met_edge, link_board, refuse_fault
from render.sim.walk.tally import RouteTally
from render.sim.walk.walkers import CHOICES, WalkRules

# Plain Python tries this many leaps in about the time that numba takes to load.
_LEAPS_BEFORE_COMPILING = 240_000
_LEAPS_BETWEEN_REPORTS = 8_000_000
# However few leaps a piece has, making a move takes as long as trying this many.
_LEAST_MOVE_COST = 4
_BYTES_A_MOVE = 64
# A walk that keeps no route drains its path once that has this many rows.
STRETCH_ROWS = 32_768
# A hash table with this many rows grows in smaller steps, which are slower but waste less memory.
_LARGE_TABLE = 2**22
_WALK = Kernel(kernel.walk)
_REHASH = Kernel(visited.rehash)


class WalkResult(NamedTuple):
    """What a driver hands back when its walk has ended."""

    # A row for each start and each move: x, y, the index and, from `rule_driver`, the walker.
    # With a tally, it is only the last stretch, which the tally has yet to count.
    path: Array
    # The number of distinct squares that were visited.
    squares: int
    # Whether it was `limit` that ended the walk.
    at_limit: bool
    # Whether it looked at a square that only a custom board's edge kept it from.
    met_edge: bool


def play(walk: WalkRules, tally: RouteTally | None, has_edge: bool = True) -> WalkResult:
    """Play a plain walk to its end. With a `tally`, the path is drained into it as it fills.

    Without `has_edge`, a custom board goes on past its size, and the path's indices mean nothing.
    """
    region = walk.board.region
    game = _new_game(walk, region, has_edge)
    walk_kernel = _WALK.variant(game.board)
    leaps = max(len(game.leaps) // len(game.phases), _LEAST_MOVE_COST)
    counts = game.counts
    is_linked = False
    while True:
        held = int(counts[kernel.MOVES])
        moves = walk.limit - game.limit + held
        report_progress(walk, moves)
        big, batch = pace(walk_kernel, moves, leaps)
        if big and not is_linked:
            link_board(game.board, region)
            is_linked = True
        status = walk_kernel(game, held + batch, big=big)
        refuse_fault(game.board, region)
        if status == kernel_support.NEEDS_ROOM:
            game = _with_room(game, tally, moves, big)
        elif status == kernel_support.TOO_FAR:
            raise too_far(walk, walk.limit - game.limit + int(counts[kernel.MOVES]))
        elif status != kernel_support.PAUSED:
            path = game.path[: counts[kernel.MOVES] + 1]
            at_limit = status == kernel_support.AT_LIMIT
            return WalkResult(path, int(counts[kernel.SQUARES]), at_limit, has_met_edge(game.board))


def report_progress(walk: WalkRules, moves: int) -> None:
    """Report how near a walk is to its longest. Nobody can tell when it will be trapped."""
    region = walk.board.region
    # With `backtrack`, each visit may be followed by a retreat.
    moves_to_fill = region.bounds.area * walk.visits * (2 if walk.backtrack else 1)
    if region.finite and moves_to_fill < walk.limit:
        listener().progress("walking the board", moves, moves_to_fill)
    else:
        listener().progress("walking until the limit", moves, walk.limit)


def too_far(walk: WalkRules, moves: int) -> SceneError:
    """Return the error for a walk whose next label would be too large."""
    cause = f"after {moves:,} moves, this walk has gone too far out for exact labels"
    return walk.error("limit", cause, f"use a limit below {moves}")


def phase_rows(cycles: Sequence[Sequence[Array]]) -> Array:
    """Return a state's `phases`, given the leaps of each phase of each walker.

    The rows refer to all those leaps, joined in the same order.
    """
    rows: list[tuple[int, int, int]] = []
    leap = 0
    for cycle in cycles:
        first_row = len(rows)
        for turn, leaps in enumerate(cycle):
            rows.append((leap, leap + len(leaps), first_row + (turn + 1) % len(cycle)))
            leap += len(leaps)
    return np.array(rows, np.int64)


def pace(walk_kernel: Kernel, moves: int, cost: int) -> tuple[bool, int]:
    """Return whether to compile a kernel, and how many moves to make before the next report.

    `moves` have been made so far, and each move takes about as long as trying `cost` leaps.
    """
    big = walk_kernel.loaded or (moves + 1) * cost >= _LEAPS_BEFORE_COMPILING
    budget = _LEAPS_BETWEEN_REPORTS if big else _LEAPS_BEFORE_COMPILING // 8
    return big, 1 + budget // cost


def rehashed(table: Array, moves: int, big: bool) -> Array:
    """Return a larger hash table of cells. A walk of `moves` moves is known to fit without it."""
    growth = 4 if len(table) < _LARGE_TABLE else 2
    fix = f"lower simulation.limit to {moves}"
    require_memory(growth * table.nbytes, "the table of this walk's visited squares", fix)
    larger = np.zeros((growth * len(table), 3), np.int64)
    _REHASH(table, larger, big=big)
    return larger


def lengthened(path: Array, way_back: Array, depth: int, most: int) -> dict[str, Any]:
    """Return longer copies of a state's `path` and `way_back`, by those names.

    They get at most `most` rows. `depth` is how much of `way_back` is in use.
    """
    rows = min(8 * len(path), most)
    require_memory(rows * _BYTES_A_MOVE, f"a walk of {rows:,} moves", "lower simulation.limit")
    longer = np.empty((rows, path.shape[1]), np.int64)
    longer[: len(path)] = path
    longer_way = np.empty(rows, np.int64)
    longer_way[:depth] = way_back[:depth]
    return {"path": longer, "way_back": longer_way}


def _new_game(walk: WalkRules, region: Region, has_edge: bool) -> kernel.PlainWalkState:
    """Return the kernel's state, with the piece on its start."""
    board = board_fields(region, has_edge)
    x, y = region.known_cell(walk.start)
    path = np.empty((4096, 3), np.int64)
    path[0] = x, y, walk.start - board["first_label"]
    leaps = [np.array(phase.leaps(region.lattice), np.int64) for phase in walk.piece.phases]
    game = kernel.PlainWalkState(
        **board,
        leaps=np.concatenate(leaps),
        phases=phase_rows([leaps]),
        choose=CHOICES.index(walk.choose),
        backtrack=walk.backtrack,
        visits=walk.visits,
        count_shift=visited.count_shift(walk.visits),
        limit=walk.limit,
        path=path,
        way_back=np.empty(len(path), np.int64),
        closed=np.zeros((1024, 3), np.int64),
        counted=np.zeros((1024, 3), np.int64),
        counts=np.zeros(kernel.SQUARES + 1, np.int64),  # SQUARES is the last entry.
    )
    kernel.record_visit(game, x, y)
    return game


def _with_room(
    game: kernel.PlainWalkState, tally: RouteTally | None, moves: int, big: bool
) -> kernel.PlainWalkState:
    """Return the state with more room in the array that was full."""
    if 2 * game.counts[kernel.CLOSED] > len(game.closed):
        return game._replace(closed=rehashed(game.closed, moves, big))
    if 2 * game.counts[kernel.COUNTED] > len(game.counted):
        return game._replace(counted=rehashed(game.counted, moves, big))
    if tally and len(game.path) >= STRETCH_ROWS:
        game.counts[kernel.MOVES] = 0
        return game._replace(limit=game.limit - tally.drain(game.path))
    depth = game.counts[kernel.DEPTH]
    return game._replace(**lengthened(game.path, game.way_back, depth, game.limit + 2))
