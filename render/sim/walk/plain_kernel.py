"""The moves of one leaper with no formula. `ruled.py` has every other walk."""

from __future__ import annotations

from typing import NamedTuple

from render.sim.kernel_support import AT_LIMIT, FINISHED, NEEDS_ROOM, PAUSED, Buffer, index_of
from render.sim.walk.visited import is_visited, visit

LOWEST, EUCLIDEAN, MANHATTAN, CHEBYSHEV = range(4)
# The entries of `PlainWalkState.counts`. DEPTH is the length of the way back.
MOVES, DEPTH, CHUNKS, SQUARES = range(4)
# In place of a cell's index.
NO_MOVE = -1
# The columns of a path, which has a row for each start and each move.
X, Y, INDEX = range(3)


class PlainWalkState(NamedTuple):
    sides: Buffer
    leaps: Buffer
    skew: int
    # The board: columns from left up to right, and rows from bottom up to top.
    left: int
    bottom: int
    right: int
    top: int
    first_label: int
    choose: int
    backtrack: bool
    limit: int
    path: Buffer  # X, Y and INDEX after each move
    way_back: Buffer  # the rows of `path` that a retreat follows
    visited: Buffer
    counts: Buffer


def is_free(walker: PlainWalkState, x: int, y: int) -> bool:
    if is_visited(walker.visited, x, y):
        return False
    if walker.skew and not walker.left <= x + y < walker.right:
        return False
    return walker.left <= x < walker.right and walker.bottom <= y < walker.top


def distances(choose: int, skew: int, x: int, y: int) -> tuple[int, int]:
    """From (0, 0): the one that `choose` names, and the squared Euclidean one that breaks ties."""
    if choose == LOWEST:
        return 0, 0
    squared = x * x + y * y + skew * x * y
    if choose == EUCLIDEAN:
        return squared, squared
    if skew:
        return max(abs(x), abs(y), abs(x + y)), squared
    if choose == MANHATTAN:
        return abs(x) + abs(y), squared
    return max(abs(x), abs(y)), squared


def best_leap(walker: PlainWalkState, moves: int) -> tuple[int, int, int]:
    """The x, y and index of the free cell that `choose` prefers."""
    leaps = walker.leaps
    from_x = walker.path[moves, X]
    from_y = walker.path[moves, Y]
    best_x = best_y = 0
    best = (1 << 62, 0, NO_MOVE)
    for leap in range(len(leaps)):
        x = from_x + leaps[leap, 0]
        y = from_y + leaps[leap, 1]
        if not is_free(walker, x, y):
            continue
        distance, squared = distances(walker.choose, walker.skew, x, y)
        if distance <= best[0]:  # or the index, which costs the most, is not needed
            order = (distance, squared, index_of(walker.sides, x, y))
            if order < best:
                best = order
                best_x = x
                best_y = y
    return best_x, best_y, best[2]


def needs_room(walker: PlainWalkState) -> bool:
    path_is_full = walker.counts[MOVES] + 1 >= len(walker.path)
    return bool(path_is_full or 2 * walker.counts[CHUNKS] > len(walker.visited))


def move(walker: PlainWalkState, x: int, y: int, index: int) -> int:
    """Go to a cell, or retreat if there is none. PAUSED means that the walk can go on."""
    path = walker.path
    counts = walker.counts
    moves = counts[MOVES]
    depth = counts[DEPTH]
    if index == NO_MOVE and depth == 0:
        return FINISHED
    if moves == walker.limit:
        return AT_LIMIT
    if index == NO_MOVE:
        counts[DEPTH] -= 1
        row = walker.way_back[depth - 1]
        x = path[row, X]
        y = path[row, Y]
        index = path[row, INDEX]
    else:
        if visit(walker.visited, x, y):
            counts[CHUNKS] += 1
        counts[SQUARES] += 1
        if walker.backtrack:
            walker.way_back[depth] = moves
            counts[DEPTH] += 1
    path[moves + 1, X] = x
    path[moves + 1, Y] = y
    path[moves + 1, INDEX] = index
    counts[MOVES] += 1
    return PAUSED


def walk(walker: PlainWalkState, pause_at: int) -> int:
    status = PAUSED
    while status == PAUSED and walker.counts[MOVES] < pause_at:
        if needs_room(walker):
            return NEEDS_ROOM
        x, y, index = best_leap(walker, walker.counts[MOVES])
        status = move(walker, x, y, index)
    return status
