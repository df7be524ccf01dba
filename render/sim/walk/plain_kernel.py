"""The kernel of the plain walk: one leaper, or one cycle of leapers, with no formulas.

`rule_kernel` plays every other walk.
"""

from __future__ import annotations

from render.base.named_tuple import NamedTuple
from render.formulas.operations import LARGEST_WHOLE
from render.sim.kernel_support import (
    AT_LIMIT,
    FINISHED,
    NEEDS_ROOM,
    PAUSED,
    TOO_FAR,
    Buffer,
)
from render.sim.walk.distances import distances
from render.sim.walk.kernel_board import KernelBoard, index_on, is_on
from render.sim.walk.tally import INDEX, X, Y
from render.sim.walk.visited import add_one, is_visited, visit

# The entries of `PlainWalkState.counts`: the moves in `path`, the length of `way_back`, the rows in
# use in `closed` and in `counted`, the next row of `phases`, and the distinct squares visited.
MOVES, DEPTH, CLOSED, COUNTED, PHASE, SQUARES = range(6)
# The columns of `phases`, in both kernels. A phase's leaps run from FIRST_LEAP up to END_LEAP, and
# NEXT_PHASE is the row that follows it. A piece that does not cycle follows itself.
FIRST_LEAP, END_LEAP, NEXT_PHASE = range(3)
# Stands in for a cell's index when no move is open.
NO_MOVE = -1
# A piece that moves only one way can soon pass this.
_LARGEST_LABEL = int(LARGEST_WHOLE)


class PlainWalkState(NamedTuple):
    """The rules and the memory of a plain walk. The kernel changes its arrays in place."""

    sides: Buffer  # `Numbering.sides`
    leaps: Buffer  # N × 2 offsets, phase by phase
    phases: Buffer  # a row for each phase of the piece
    skew: int  # 1 on hexagons
    # The board: columns from left up to right, and rows from bottom up to top.
    left: int
    bottom: int
    right: int
    top: int
    first_label: int
    board: KernelBoard | None
    choose: int  # an index into CHOICES
    backtrack: bool
    visits: int
    count_shift: int  # the packing of `counted`, from `visited.count_shift`
    limit: int  # less any moves that have been dropped from `path`
    path: Buffer  # X, Y and INDEX after each move
    way_back: Buffer  # the rows of `path` that a retreat follows
    closed: Buffer  # the cells that have no visits left, as a table of the module `visited`
    counted: Buffer  # each cell's visits, if it may have more than one
    counts: Buffer


def is_free(game: PlainWalkState, x: int, y: int) -> bool:
    """Return whether a cell is on the board and has visits left."""
    if is_visited(game.closed, x, y):
        return False
    if game.skew and not game.left <= x + y < game.right:
        return False
    is_within = game.left <= x < game.right and game.bottom <= y < game.top
    return is_within and is_on(game.board, game.sides, x, y)


def best_leap(game: PlainWalkState, leaps: Buffer, moves: int) -> tuple[int, int, int]:
    """Return the x, y and index of the free cell that `choose` prefers, or NO_MOVE as the index."""
    from_x = game.path[moves, X]
    from_y = game.path[moves, Y]
    best_x = best_y = 0
    best = (1 << 62, 0, NO_MOVE)
    for leap in range(len(leaps)):
        x = from_x + leaps[leap, 0]
        y = from_y + leaps[leap, 1]
        if not is_free(game, x, y):
            continue
        distance, squared = distances(game.choose, game.skew, x, y)
        if distance <= best[0]:  # Otherwise the index, which costs the most, is not needed.
            order = (distance, squared, index_on(game.board, game.sides, x, y))
            if order < best:
                best = order
                best_x = x
                best_y = y
    return best_x, best_y, best[2]


def needs_room(game: PlainWalkState) -> bool:
    """Return whether the path is full, or a hash table is over half full."""
    counts = game.counts
    return bool(
        counts[MOVES] + 1 >= len(game.path)
        or 2 * counts[CLOSED] > len(game.closed)
        or 2 * counts[COUNTED] > len(game.counted)
    )


def record_visit(game: PlainWalkState, x: int, y: int) -> None:
    """Count a visit to a cell, and close the cell if it has no visits left."""
    times = 1
    if game.visits > 1:
        times, is_new_row = add_one(game.counted, game.count_shift, x, y)
        game.counts[COUNTED] += is_new_row
    game.counts[SQUARES] += times == 1
    if times == game.visits:
        game.counts[CLOSED] += visit(game.closed, x, y)


def move(game: PlainWalkState, x: int, y: int, index: int) -> int:
    """Move to a cell, or retreat if `index` is NO_MOVE. Returns PAUSED if the walk can go on."""
    path = game.path
    counts = game.counts
    moves = counts[MOVES]
    depth = counts[DEPTH]
    if index == NO_MOVE and depth == 0:
        return FINISHED
    if moves == game.limit:
        return AT_LIMIT
    if game.first_label + index > _LARGEST_LABEL:
        return TOO_FAR
    if index == NO_MOVE:
        counts[DEPTH] -= 1
        row = game.way_back[depth - 1]
        x = path[row, X]
        y = path[row, Y]
        index = path[row, INDEX]
    else:
        record_visit(game, x, y)
        if game.backtrack:
            game.way_back[depth] = moves
            counts[DEPTH] += 1
    path[moves + 1, X] = x
    path[moves + 1, Y] = y
    path[moves + 1, INDEX] = index
    counts[MOVES] += 1
    return PAUSED


def walk(game: PlainWalkState, pause_at: int) -> int:
    """Move until the walk ends, needs room or has made `pause_at` moves, and return the status."""
    leaps = game.leaps
    status = PAUSED
    while status == PAUSED and game.counts[MOVES] < pause_at:
        if needs_room(game):
            return NEEDS_ROOM
        if len(game.phases) > 1:
            phase = game.counts[PHASE]
            leaps = game.leaps[game.phases[phase, FIRST_LEAP] : game.phases[phase, END_LEAP]]
            game.counts[PHASE] = game.phases[phase, NEXT_PHASE]
        x, y, index = best_leap(game, leaps, game.counts[MOVES])
        status = move(game, x, y, index)
    return status
