"""The moves of walkers that follow formulas, ride, come back or take turns.

It is a kernel of its own, so that the plain walk neither compiles nor tests for any of that.
"""

from __future__ import annotations

from render.formulas.operations import LARGEST_WHOLE
from render.formulas.programs import Program, run
from render.sim.kernel_support import (
    AT_LIMIT,
    FINISHED,
    NEEDS_ROOM,
    NO_VALUE,
    PAUSED,
    TOO_FAR,
    Buffer,
    index_of,
)
from render.sim.walk.candidates import (
    ALLOWS,
    CHOOSE,
    CLOSED,
    COUNTED,
    DEPTH,
    DX,
    DY,
    END_LEAP,
    FIRST_LEAP,
    FORMULA,
    IS_MOVING,
    JUMP,
    LAST_DX,
    LAST_DY,
    MOST,
    RANKS,
    ROW,
    ROWS,
    SQUARES,
    TURN,
    VISITED,
    WALKER,
    RuleWalkState,
    describe,
    is_free,
)
from render.sim.walk.plain_kernel import INDEX, NO_MOVE, X, Y, distances
from render.sim.walk.visited import add_one, is_visited, visit

# In place of a cell's index: that formula had no value on the cell.
NO_ALLOW = -2
NO_RANK = -3


def compare(first: Buffer, second: Buffer, count: int) -> int:
    for place in range(count):
        if first[place] < second[place]:
            return -1
        if first[place] > second[place]:
            return 1
    return 0


def best_move(game: RuleWalkState, rules: Program, walker: int) -> tuple[int, int, int]:
    """The x, y and index of the open cell with the lowest rank. Ties fall to `choose`."""
    formula = game.walkers[walker, FORMULA]
    allows = game.walkers[walker, ALLOWS]
    ranks = game.walkers[walker, RANKS]
    jumps = game.walkers[walker, JUMP]
    best_x = best_y = 0
    best = (0, 0, NO_MOVE)
    for leap in range(game.walkers[walker, FIRST_LEAP], game.walkers[walker, END_LEAP]):
        x = game.path[game.walkers[walker, ROW], X]
        y = game.path[game.walkers[walker, ROW], Y]
        for _ in range(game.leaps[leap, MOST]):
            x += game.leaps[leap, DX]
            y += game.leaps[leap, DY]
            if not is_free(game, x, y):
                if jumps:
                    continue
                break
            index = index_of(game.sides, x, y)
            if not describe(rules.named, game, walker, x, y, index):
                continue
            if allows and not run(rules, formula, 1):
                return x, y, NO_ALLOW
            if allows and rules.stack[0] == 0:
                continue
            if not run(rules, formula + allows, ranks):
                return x, y, NO_RANK
            distance, squared = distances(game.walkers[walker, CHOOSE], game.skew, x, y)
            order = (distance, squared, index)
            by_rank = compare(rules.stack, game.lowest, ranks)
            if best[2] == NO_MOVE or by_rank < 0 or (by_rank == 0 and order < best):
                best = order
                best_x = x
                best_y = y
                for place in range(ranks):
                    game.lowest[place] = rules.stack[place]
            if not jumps:
                break
    return best_x, best_y, best[2]


def note_visit(game: RuleWalkState, x: int, y: int) -> None:
    if not is_visited(game.visited, x, y):
        game.counts[SQUARES] += 1
        game.counts[VISITED] += visit(game.visited, x, y)
    times = 1
    if game.visits > 1:
        times = add_one(game.counted, x, y)
        game.counts[COUNTED] += times == 1
    if times >= game.visits:
        game.counts[CLOSED] += visit(game.closed, x, y)


def stand(game: RuleWalkState, walker: int, x: int, y: int, index: int) -> None:
    row = game.counts[ROWS]
    game.path[row, X] = x
    game.path[row, Y] = y
    game.path[row, INDEX] = index
    game.path[row, WALKER] = walker
    game.walkers[walker, ROW] = row
    game.counts[ROWS] += 1


def move(game: RuleWalkState, walker: int, x: int, y: int, index: int) -> None:
    """Go to a cell, or retreat if there is none."""
    row = game.walkers[walker, ROW]
    if index == NO_MOVE:
        game.counts[DEPTH] -= 1
        earlier = game.way_back[game.counts[DEPTH]]
        x = game.path[earlier, X]
        y = game.path[earlier, Y]
        index = game.path[earlier, INDEX]
    else:
        note_visit(game, x, y)
        if game.backtrack:
            game.way_back[game.counts[DEPTH]] = row
            game.counts[DEPTH] += 1
    game.walkers[walker, LAST_DX] = x - game.path[row, X]
    game.walkers[walker, LAST_DY] = y - game.path[row, Y]
    stand(game, walker, x, y, index)


def needs_room(game: RuleWalkState) -> bool:
    counts = game.counts
    return bool(
        counts[ROWS] == len(game.path)
        or 2 * counts[VISITED] > len(game.visited)
        or 2 * counts[CLOSED] > len(game.closed)
        or 2 * counts[COUNTED] > len(game.counted)
    )


def next_mover(game: RuleWalkState) -> int:
    """Whose turn it is, of those that have not stopped; or -1."""
    count = len(game.walkers)
    for later in range(count):
        walker: int = (game.counts[TURN] + later) % count
        if game.walkers[walker, IS_MOVING]:
            return walker
    return -1


def walk(game: RuleWalkState, pause_at: int, rules: Program) -> int:
    """With NO_VALUE, the path's last row has the cell, and NO_ALLOW or NO_RANK as its index."""
    while game.counts[ROWS] < pause_at:
        if needs_room(game):
            return NEEDS_ROOM
        walker = next_mover(game)
        if walker < 0:
            return FINISHED
        x, y, index = best_move(game, rules, walker)
        if index < NO_MOVE:
            stand(game, walker, x, y, index)
            return NO_VALUE
        if game.first_label + index > LARGEST_WHOLE:
            return TOO_FAR
        if index == NO_MOVE and game.counts[DEPTH] == 0:
            game.walkers[walker, IS_MOVING] = 0
        elif game.counts[ROWS] - len(game.walkers) == game.limit:
            return AT_LIMIT
        else:
            move(game, walker, x, y, index)
        game.counts[TURN] = walker + 1
    return PAUSED
