"""The kernel of walks that follow formulas, ride, or have blocked squares or several walkers.

For each move, `best_move` tries every cell that the walker can reach. It fills in the cell's rule
variables, runs the compiled `allow` and `rank` on them, and keeps the best cell so far.

This is a separate kernel so that the plain walk neither compiles nor tests for any of that.
"""

from __future__ import annotations

import math

from render.base.named_tuple import NamedTuple
from render.formulas.noise import random_at
from render.formulas.operations import LARGEST_WHOLE
from render.formulas.programs import CALLING, DONE, Program, resume
from render.sim.kernel_support import (
    AT_LIMIT,
    FINISHED,
    NEEDS_ROOM,
    NO_VALUE,
    PAUSED,
    TOO_FAR,
    Buffer,
    value_of_label,
)
from render.sim.walk.crossings import (
    MoveIndex,
    add_move,
    count_crossings,
    lacks_buckets,
    lacks_segments,
)
from render.sim.walk.distances import CHEBYSHEV, EUCLIDEAN, MANHATTAN, distances
from render.sim.walk.kernel_board import KernelBoard, index_on, is_on
from render.sim.walk.plain_kernel import (
    END_LEAP,
    FIRST_LEAP,
    NEXT_PHASE,
    NO_MOVE,
)
from render.sim.walk.rule_variables import RULE_VARIABLES, mask_of
from render.sim.walk.tally import INDEX, WALKER, X, Y
from render.sim.walk.visited import add_one, count_at, is_visited, visit

# The columns of `RuleWalkState.walkers`, first those that never change. A walker's formulas start
# at the index FORMULA, with ALLOWS (0 or 1) for `allow` and then RANKS for `rank`. ASKS has the bit
# of each rule variable that they read, and ALLOW_ASKS those that `allow` reads.
JUMP, CHOOSE, FORMULA, ALLOWS, RANKS, ASKS, ALLOW_ASKS = range(7)
# The row of the path that the walker stands on, the row of `phases` that it moves by next, its last
# move, and 1 until it is trapped.
ROW, PHASE, LAST_DX, LAST_DY, IS_MOVING = range(7, 12)
# The columns of `RuleWalkState.leaps`. A leaper's MOST is 1, and a rider's is its reach.
DX, DY, MOST = range(3)
# The entries of `RuleWalkState.counts`: the rows of the path, the walker whose turn is next, the
# length of `way_back`, the distinct squares visited, and the rows in use in each hash table.
ROWS, TURN, DEPTH, SQUARES, VISITED, CLOSED, COUNTED = range(7)
# Two more: the row of the first move that missing data may have changed, or 0, and the label that
# had no value.
MISSING_ROW, MISSING_LABEL = range(7, 9)
# Whether `allow` accepts a cell.
SHUT, OPEN = range(2)
# These stand in for a cell's index when `allow` or `rank` has no value on the cell.
NO_ALLOW = -2
NO_RANK = -3

# Where each rule variable goes in `Program.named`. numba compiles these in as constants.
LABEL_SLOT = RULE_VARIABLES["label"].slot
X_SLOT = RULE_VARIABLES["x"].slot
Y_SLOT = RULE_VARIABLES["y"].slot
STEP_SLOT = RULE_VARIABLES["step"].slot
HERE_SLOT = RULE_VARIABLES["here"].slot
DX_SLOT = RULE_VARIABLES["dx"].slot
DY_SLOT = RULE_VARIABLES["dy"].slot
LAST_DX_SLOT = RULE_VARIABLES["last_dx"].slot
LAST_DY_SLOT = RULE_VARIABLES["last_dy"].slot
MANHATTAN_SLOT = RULE_VARIABLES["manhattan"].slot
EUCLIDEAN_SLOT = RULE_VARIABLES["euclidean"].slot
CHEBYSHEV_SLOT = RULE_VARIABLES["chebyshev"].slot
TIMES_SLOT = RULE_VARIABLES["times"].slot
SEEN_SLOT = RULE_VARIABLES["seen"].slot
EXITS_SLOT = RULE_VARIABLES["exits"].slot
CROSSES_SLOT = RULE_VARIABLES["crosses"].slot
RANDOM_SLOT = RULE_VARIABLES["random"].slot
DATA_SLOT = RULE_VARIABLES["data"].slot

# The bits of ASKS for the variables that are too costly to fill in unless they are read.
ASKS_DISTANCE = mask_of(["manhattan", "euclidean", "chebyshev"])
ASKS_TIMES = mask_of(["times"])
ASKS_SEEN = mask_of(["seen"])
ASKS_EXITS = mask_of(["exits"])
ASKS_CROSSES = mask_of(["crosses"])
ASKS_RANDOM = mask_of(["random"])
ASKS_DATA = mask_of(["data"])
ASKS_COSTLY = (
    ASKS_DISTANCE | ASKS_TIMES | ASKS_SEEN | ASKS_EXITS | ASKS_CROSSES | ASKS_RANDOM | ASKS_DATA
)


class RuleWalkState(NamedTuple):
    """The rules and the memory of a walk. The kernel changes its arrays in place."""

    sides: Buffer  # `Numbering.sides`
    skew: int  # 1 on hexagons
    # The board: columns from left up to right, and rows from bottom up to top.
    left: int
    bottom: int
    right: int
    top: int
    first_label: int
    board: KernelBoard | None
    visits: int
    backtrack: bool
    limit: int
    seed: int
    dropped: int  # the moves that have been dropped from `path`
    count_shift: int  # the packing of `counted`, from `visited.count_shift`
    keeps_counts: bool  # whether `counted` is in use
    walkers: Buffer  # a row for each walker
    phases: Buffer  # a row for each phase of each walker's piece, as in `plain_kernel`
    leaps: Buffer  # a row for each leap of each phase
    data_labels: Buffer  # the labels that have a value in the scene's data, in rising order
    data_values: Buffer
    path: Buffer  # X, Y, INDEX and WALKER for each start and each move
    way_back: Buffer  # the rows of `path` that a retreat follows
    visited: Buffer  # the cells that have had a visit
    closed: Buffer  # the cells that are blocked, or have no visits left
    counted: Buffer  # each cell's visits, if it may have more than one
    move_index: MoveIndex | None  # the moves so far, if a rule reads `crosses`
    counts: Buffer
    lowest: Buffer  # the rank of the best candidate so far


def is_free(game: RuleWalkState, x: int, y: int) -> bool:
    """Return whether a cell is on the board, is not blocked and has visits left."""
    if is_visited(game.closed, x, y):
        return False
    if game.skew and not game.left <= x + y < game.right:
        return False
    is_within = game.left <= x < game.right and game.bottom <= y < game.top
    return is_within and is_on(game.board, game.sides, x, y)


def count_seen(game: RuleWalkState, walker: int, x: int, y: int) -> int:
    """Count the visited cells that a walker could leap to, once it had moved to (x, y)."""
    phase = game.phases[game.walkers[walker, PHASE], NEXT_PHASE]
    leaps = game.leaps[game.phases[phase, FIRST_LEAP] : game.phases[phase, END_LEAP]]
    count = 0
    for leap in range(len(leaps)):
        count += is_visited(game.visited, x + leaps[leap, DX], y + leaps[leap, DY])
    return count


def count_exits(game: RuleWalkState, walker: int, x: int, y: int) -> int:
    """Count the free cells that a walker could leap to, once it had moved to (x, y)."""
    phase = game.phases[game.walkers[walker, PHASE], NEXT_PHASE]
    leaps = game.leaps[game.phases[phase, FIRST_LEAP] : game.phases[phase, END_LEAP]]
    count = 0
    for leap in range(len(leaps)):
        count += is_free(game, x + leaps[leap, DX], y + leaps[leap, DY])
    return count


def times_at(game: RuleWalkState, x: float, y: float) -> int:
    """Return how often the cell (x, y) has been visited, or 0 if there is no such cell."""
    if max(abs(x), abs(y)) > LARGEST_WHOLE or int(x) != x or int(y) != y:
        return 0
    if game.keeps_counts:
        return count_at(game.counted, game.count_shift, int(x), int(y))
    return 1 if is_visited(game.visited, int(x), int(y)) else 0


def evaluate(game: RuleWalkState, rules: Program, first: int, count: int) -> bool:
    """Run some formulas as `programs.run` does, and answer their calls of `times_at`."""
    step = rules.starts[first]
    end = rules.starts[first + count]
    top = -1
    while True:
        status, step, top = resume(rules, step, end, top)
        if status != CALLING:
            return status == DONE
        top -= 1
        rules.stack[top] = times_at(game, rules.stack[top], rules.stack[top + 1])


def fill_variables(
    named: Buffer, game: RuleWalkState, walker: int, x: int, y: int, index: int
) -> bool:
    """Fill `named` with the rule variables of a cell that a walker might move to.

    The costly ones are skipped unless the walker's formulas read them. Returns False if they read
    `data` and the cell has none.
    """
    row = game.walkers[walker, ROW]
    asks = game.walkers[walker, ASKS]
    named[LABEL_SLOT] = game.first_label + index
    named[X_SLOT] = x
    named[Y_SLOT] = y
    named[STEP_SLOT] = game.dropped + game.counts[ROWS]
    named[HERE_SLOT] = game.first_label + game.path[row, INDEX]
    named[DX_SLOT] = x - game.path[row, X]
    named[DY_SLOT] = y - game.path[row, Y]
    named[LAST_DX_SLOT] = game.walkers[walker, LAST_DX]
    named[LAST_DY_SLOT] = game.walkers[walker, LAST_DY]
    if not asks & ASKS_COSTLY:
        return True
    if asks & ASKS_DISTANCE:
        named[MANHATTAN_SLOT] = distances(MANHATTAN, game.skew, x, y)[0]
        named[EUCLIDEAN_SLOT] = math.sqrt(distances(EUCLIDEAN, game.skew, x, y)[0])
        named[CHEBYSHEV_SLOT] = distances(CHEBYSHEV, game.skew, x, y)[0]
    if asks & ASKS_TIMES:
        named[TIMES_SLOT] = count_at(game.counted, game.count_shift, x, y)
    if asks & ASKS_SEEN:
        named[SEEN_SLOT] = count_seen(game, walker, x, y)
    if asks & ASKS_EXITS:
        named[EXITS_SLOT] = count_exits(game, walker, x, y)
    if asks & ASKS_CROSSES:
        back_x = game.path[row, X] - x
        back_y = game.path[row, Y] - y
        named[CROSSES_SLOT] = count_crossings(game.move_index, x, y, back_x, back_y)
    if asks & ASKS_RANDOM:
        named[RANDOM_SLOT] = random_at(x, y, game.seed)
    if asks & ASKS_DATA:
        named[DATA_SLOT] = value_of_label(
            game.data_labels, game.data_values, game.first_label + index
        )
        return not math.isnan(named[DATA_SLOT])
    return True


def apply_rules(game: RuleWalkState, rules: Program, walker: int, ranks: int) -> int:
    """Run a walker's `allow`, and then `ranks` of its ranks, on the cell that was filled in last.

    Returns OPEN, with the ranks on the stack, or else SHUT, NO_ALLOW or NO_RANK. The two stages
    share one call of `evaluate`, since each call adds seconds to the time that compiling takes.
    """
    first = game.walkers[walker, FORMULA]
    count = game.walkers[walker, ALLOWS]
    failure = NO_ALLOW
    while not count or evaluate(game, rules, first, count):
        if failure == NO_RANK:
            return OPEN
        if count and rules.stack[0] == 0:
            return SHUT
        first += count
        count = ranks
        failure = NO_RANK
    return failure


def note_missing_data(game: RuleWalkState, walker: int, label: int) -> None:
    """Record the first square that is closed only because it has no data.

    A gap inside a table that `allow` reads is taken to be a wall on purpose.
    """
    rows = len(game.data_labels)
    if game.walkers[walker, ALLOW_ASKS] & ASKS_DATA and rows and label < game.data_labels[rows - 1]:
        return
    if not game.counts[MISSING_ROW]:
        game.counts[MISSING_ROW] = game.dropped + game.counts[ROWS]
        game.counts[MISSING_LABEL] = label


def mark_open(game: RuleWalkState, rules: Program, walker: int, cells: Buffer, out: Buffer) -> int:
    """Set `out` to whether each of N × 2 cells is open to a walker. This is a kernel."""
    for row in range(len(cells)):
        x = cells[row, X]
        y = cells[row, Y]
        out[row] = (
            is_free(game, x, y)
            and fill_variables(
                rules.named, game, walker, x, y, index_on(game.board, game.sides, x, y)
            )
            and apply_rules(game, rules, walker, 0) == OPEN
        )
    return FINISHED


def compare_ranks(first: Buffer, second: Buffer, count: int) -> int:
    """Compare the first `count` values lexicographically, and return -1, 0 or 1."""
    for rank in range(count):
        if first[rank] < second[rank]:
            return -1
        if first[rank] > second[rank]:
            return 1
    return 0


def best_move(game: RuleWalkState, rules: Program, walker: int) -> tuple[int, int, int]:
    """Return the x, y and index of the open cell with the lowest rank. `choose` settles ties.

    The index is NO_MOVE if no cell is open. It is NO_ALLOW or NO_RANK if that formula has no value
    on the cell (x, y).
    """
    allows = game.walkers[walker, ALLOWS]
    ranks = game.walkers[walker, RANKS]
    jumps = game.walkers[walker, JUMP]
    best_x = best_y = 0
    best = (0, 0, NO_MOVE)
    from_x = game.path[game.walkers[walker, ROW], X]
    from_y = game.path[game.walkers[walker, ROW], Y]
    phase = game.walkers[walker, PHASE]
    leaps = game.leaps[game.phases[phase, FIRST_LEAP] : game.phases[phase, END_LEAP]]
    for leap in range(len(leaps)):
        x = from_x
        y = from_y
        for _ in range(leaps[leap, MOST]):
            x += leaps[leap, DX]
            y += leaps[leap, DY]
            if not is_free(game, x, y):
                if jumps:
                    continue
                break
            index = index_on(game.board, game.sides, x, y)
            if allows + ranks:
                has_data = fill_variables(rules.named, game, walker, x, y, index)
                verdict = OPEN
                if has_data or not game.walkers[walker, ALLOW_ASKS] & ASKS_DATA:
                    verdict = apply_rules(game, rules, walker, ranks if has_data else 0)
                if verdict == OPEN and not has_data:
                    note_missing_data(game, walker, game.first_label + index)
                if verdict == SHUT or not has_data:
                    continue
                if verdict != OPEN:
                    return x, y, verdict
            distance, squared = distances(game.walkers[walker, CHOOSE], game.skew, x, y)
            order = (distance, squared, index)
            by_rank = compare_ranks(rules.stack, game.lowest, ranks)
            if best[2] == NO_MOVE or by_rank < 0 or (by_rank == 0 and order < best):
                best = order
                best_x = x
                best_y = y
                for rank in range(ranks):
                    game.lowest[rank] = rules.stack[rank]
            if not jumps:
                break
    return best_x, best_y, best[2]


def record_visit(game: RuleWalkState, x: int, y: int) -> None:
    """Count a visit to a cell, and close the cell if it has no visits left."""
    if not is_visited(game.visited, x, y):
        game.counts[SQUARES] += 1
        game.counts[VISITED] += visit(game.visited, x, y)
    times = 1
    if game.keeps_counts:
        times, is_new_row = add_one(game.counted, game.count_shift, x, y)
        game.counts[COUNTED] += is_new_row
    if times >= game.visits:
        game.counts[CLOSED] += visit(game.closed, x, y)


def replay(game: RuleWalkState, visits: Buffer, moves: Buffer, done: Buffer) -> int:
    """Record N × 2 visits, and N × 4 moves as x, y, dx and dy. This is a kernel.

    `done` counts how many of each are recorded, so that it can go on after NEEDS_ROOM.
    """
    for row in range(done[0], len(visits)):
        if needs_room(game):
            return NEEDS_ROOM
        record_visit(game, visits[row, X], visits[row, Y])
        done[0] += 1
    for row in range(done[1], len(moves)):
        if needs_room(game):
            return NEEDS_ROOM
        add_move(game.move_index, moves[row, 0], moves[row, 1], moves[row, 2], moves[row, 3])
        done[1] += 1
    return FINISHED


def append_row(game: RuleWalkState, walker: int, x: int, y: int, index: int) -> None:
    """Put a walker on a cell, by adding a row to the path."""
    row = game.counts[ROWS]
    game.path[row, X] = x
    game.path[row, Y] = y
    game.path[row, INDEX] = index
    game.path[row, WALKER] = walker
    game.walkers[walker, ROW] = row
    game.counts[ROWS] += 1


def move(game: RuleWalkState, walker: int, x: int, y: int, index: int) -> None:
    """Move a walker to a cell, or retreat if `index` is NO_MOVE."""
    row = game.walkers[walker, ROW]
    if index == NO_MOVE:
        game.counts[DEPTH] -= 1
        earlier = game.way_back[game.counts[DEPTH]]
        x = game.path[earlier, X]
        y = game.path[earlier, Y]
        index = game.path[earlier, INDEX]
    else:
        record_visit(game, x, y)
        if game.backtrack:
            game.way_back[game.counts[DEPTH]] = row
            game.counts[DEPTH] += 1
    dx = x - game.path[row, X]
    dy = y - game.path[row, Y]
    add_move(game.move_index, x - dx, y - dy, dx, dy)
    game.walkers[walker, LAST_DX] = dx
    game.walkers[walker, LAST_DY] = dy
    game.walkers[walker, PHASE] = game.phases[game.walkers[walker, PHASE], NEXT_PHASE]
    append_row(game, walker, x, y, index)


def needs_room(game: RuleWalkState) -> bool:
    """Return whether the path or the index of moves is full, or a hash table is half full."""
    counts = game.counts
    return bool(
        counts[ROWS] == len(game.path)
        or 2 * counts[VISITED] > len(game.visited)
        or 2 * counts[CLOSED] > len(game.closed)
        or 2 * counts[COUNTED] > len(game.counted)
        or lacks_buckets(game.move_index)
        or lacks_segments(game.move_index)
    )


def next_mover(game: RuleWalkState) -> int:
    """Return the next walker in turn that has not stopped, or -1 if they all have."""
    count = len(game.walkers)
    for later in range(count):
        walker: int = game.counts[TURN] + later
        if walker >= count:
            walker -= count
        if game.walkers[walker, IS_MOVING]:
            return walker
    return -1


def walk(game: RuleWalkState, pause_at: int, rules: Program) -> int:
    """Move until the walk ends, needs room or has `pause_at` rows, and return the status.

    With NO_VALUE, the path's last row holds the cell at fault, with NO_ALLOW or NO_RANK as its
    index.
    """
    while game.counts[ROWS] < pause_at:
        if needs_room(game):
            return NEEDS_ROOM
        walker = next_mover(game)
        if walker < 0:
            return FINISHED
        x, y, index = best_move(game, rules, walker)
        if index < NO_MOVE:
            append_row(game, walker, x, y, index)
            return NO_VALUE
        if game.first_label + index > LARGEST_WHOLE:
            return TOO_FAR
        if index == NO_MOVE and game.counts[DEPTH] == 0:
            game.walkers[walker, IS_MOVING] = 0
        elif game.dropped + game.counts[ROWS] - len(game.walkers) == game.limit:
            return AT_LIMIT
        else:
            move(game, walker, x, y, index)
        game.counts[TURN] = walker + 1
    return PAUSED
