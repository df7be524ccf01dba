"""The state of a walk with rules, and what a rule can ask about a square."""

from __future__ import annotations

import math
from typing import NamedTuple

from render.formulas.noise import random_at
from render.sim.kernel_support import Buffer
from render.sim.walk.plain_kernel import CHEBYSHEV, EUCLIDEAN, INDEX, MANHATTAN, X, Y, distances
from render.sim.walk.rule_variables import RULE_NAMES
from render.sim.walk.visited import count_at, is_visited

# The columns of `walkers`. Leaps run from FIRST_LEAP up to END_LEAP. Formulas start at
# FORMULA, with ALLOWS (0 or 1) for allow and then RANKS for rank. ASKS has a bit for each name.
FIRST_LEAP, END_LEAP, JUMP, CHOOSE, FORMULA, ALLOWS, RANKS, ASKS = range(8)
ROW, LAST_DX, LAST_DY, IS_MOVING = range(8, 12)
# The columns of `RuleWalkState.leaps`. A leaper's MOST is 1, and a rider's is its reach.
DX, DY, MOST = range(3)
# The entries of `RuleWalkState.counts`. The last three count the rows in use in those tables.
ROWS, TURN, DEPTH, SQUARES, VISITED, CLOSED, COUNTED = range(7)
# The column of a path after X, Y and INDEX.
WALKER = 3

BITS = {name: 1 << place for place, name in enumerate(RULE_NAMES)}
ASKS_DISTANCE = BITS["manhattan"] | BITS["euclidean"] | BITS["chebyshev"]
ASKS_TIMES = BITS["times"]
ASKS_SEEN = BITS["seen"]
ASKS_EXITS = BITS["exits"]
ASKS_RANDOM = BITS["random"]
ASKS_DATA = BITS["data"]


class RuleWalkState(NamedTuple):
    sides: Buffer
    skew: int
    # The board: columns from left up to right, and rows from bottom up to top.
    left: int
    bottom: int
    right: int
    top: int
    first_label: int
    visits: int
    backtrack: bool
    limit: int
    seed: int
    walkers: Buffer
    leaps: Buffer
    data_labels: Buffer  # rising
    data_values: Buffer
    path: Buffer
    way_back: Buffer  # the rows of `path` that a retreat follows
    visited: Buffer
    closed: Buffer  # the cells that are blocked, or have no visits left
    counted: Buffer  # each cell's visits, if it may have more than one
    counts: Buffer
    lowest: Buffer  # the rank of the best candidate so far


def is_free(game: RuleWalkState, x: int, y: int) -> bool:
    if is_visited(game.closed, x, y):
        return False
    if game.skew and not game.left <= x + y < game.right:
        return False
    return game.left <= x < game.right and game.bottom <= y < game.top


def seen_from(game: RuleWalkState, walker: int, x: int, y: int) -> int:
    count = 0
    for leap in range(game.walkers[walker, FIRST_LEAP], game.walkers[walker, END_LEAP]):
        count += is_visited(game.visited, x + game.leaps[leap, DX], y + game.leaps[leap, DY])
    return count


def exits_from(game: RuleWalkState, walker: int, x: int, y: int) -> int:
    count = 0
    for leap in range(game.walkers[walker, FIRST_LEAP], game.walkers[walker, END_LEAP]):
        count += is_free(game, x + game.leaps[leap, DX], y + game.leaps[leap, DY])
    return count


def datum(game: RuleWalkState, label: int) -> float:
    """By bisection. NaN if it has none."""
    low = 0
    high = len(game.data_labels)
    while low < high:
        middle = (low + high) >> 1
        if game.data_labels[middle] < label:
            low = middle + 1
        else:
            high = middle
    if low < len(game.data_labels) and game.data_labels[low] == label:
        return float(game.data_values[low])
    return math.nan


def describe(named: Buffer, game: RuleWalkState, walker: int, x: int, y: int, index: int) -> bool:
    """Fill in `RULE_NAMES`, leaving out the costly ones that the walker's rule does not name.

    False if it names data, and the square has none.
    """
    row = game.walkers[walker, ROW]
    asks = game.walkers[walker, ASKS]
    named[0] = game.first_label + index
    named[1] = x
    named[2] = y
    named[3] = game.counts[ROWS]
    named[4] = game.first_label + game.path[row, INDEX]
    named[5] = x - game.path[row, X]
    named[6] = y - game.path[row, Y]
    named[7] = game.walkers[walker, LAST_DX]
    named[8] = game.walkers[walker, LAST_DY]
    if asks & ASKS_DISTANCE:
        named[9] = distances(MANHATTAN, game.skew, x, y)[0]
        named[10] = math.sqrt(distances(EUCLIDEAN, game.skew, x, y)[0])
        named[11] = distances(CHEBYSHEV, game.skew, x, y)[0]
    if asks & ASKS_TIMES:
        named[12] = count_at(game.counted, x, y)
    if asks & ASKS_SEEN:
        named[13] = seen_from(game, walker, x, y)
    if asks & ASKS_EXITS:
        named[14] = exits_from(game, walker, x, y)
    if asks & ASKS_RANDOM:
        named[15] = random_at(x, y, game.seed)
    if asks & ASKS_DATA:
        named[16] = datum(game, game.first_label + index)
        return not math.isnan(named[16])
    return True
