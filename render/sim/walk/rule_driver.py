"""Drives `rule_kernel`: builds its state, makes room as it grows, and explains its failures."""

from __future__ import annotations

from typing import Any

from render.base import limits
from render.base.callbacks import take_fault
from render.base.errors import SceneError, located
from render.base.jit import Kernel, contiguous_array
from render.base.lattices import Box, Cells, Lattice
from render.base.lazy import Array, np
from render.base.progress import listener
from render.base.resources import require_memory
from render.formulas.programs import Program, compile_formulas, link_compiled
from render.formulas.terms import Formula
from render.sim import kernel_support
from render.sim.pieces import Piece
from render.sim.region import Region
from render.sim.tables.data import PictureData
from render.sim.walk import crossings, rule_kernel, visited
from render.sim.walk.kernel_board import board_fields, has_met_edge, link_board, refuse_fault
from render.sim.walk.plain_driver import (
    STRETCH_ROWS,
    WalkResult,
    lengthened,
    pace,
    phase_rows,
    rehashed,
    report_progress,
    too_far,
)
from render.sim.walk.rule_kernel import RuleWalkState
from render.sim.walk.rule_variables import RULE_VARIABLES, mask_of
from render.sim.walk.tally import WALKER, RouteTally
from render.sim.walk.walkers import CHOICES, Mover, WalkRules

_WALK = Kernel(rule_kernel.walk, "the code for walks with rules")
_MARK_OPEN = Kernel(rule_kernel.mark_open)
_REPLAY = Kernel(rule_kernel.replay)
# A trapped piece is tried again with twice its reach, and this much more.
_EXTRA_REACH = 10
# Filling in a square's variables and running a formula takes as long as this many plain leaps.
_CANDIDATE_COST = 4
# And so does looking through one bucket for crossings.
_BUCKET_COST = 2
# The state's hash tables, each with the entry of `counts` that holds its rows in use.
_TABLES = {
    "visited": rule_kernel.VISITED,
    "closed": rule_kernel.CLOSED,
    "counted": rule_kernel.COUNTED,
}


def play(walk: WalkRules, tally: RouteTally | None, has_edge: bool = True) -> WalkResult:
    """Play any walk to its end. The arguments are those of `plain_driver.play`."""
    region = walk.board.region
    game = _new_game(walk, region, has_edge)
    walk_kernel = _WALK.variant(game.board, game.move_index)
    rules = _compile_rules(walk)
    cost = max(_move_cost(mover, walk.board.lattice) for mover in walk.movers)
    counts = game.counts
    is_linked = False
    while True:
        rows = int(counts[rule_kernel.ROWS])
        moves = game.dropped + rows - len(game.walkers)
        report_progress(walk, moves)
        big, batch = pace(walk_kernel, moves, cost)
        if big and not is_linked:
            link_board(game.board, region)
            link_compiled(rules, _formulas_of(walk))
            is_linked = True
        status = walk_kernel(game, rows + batch, rules, big=big)
        refuse_fault(game.board, region, rule_failed=status == kernel_support.NO_VALUE)
        path = game.path[: counts[rule_kernel.ROWS]]
        if status == kernel_support.NEEDS_ROOM:
            game = _with_room(game, tally, moves, big)
        elif status == kernel_support.NO_VALUE:
            raise _no_value(walk, path[-1])
        elif status == kernel_support.TOO_FAR:
            raise too_far(walk, game.dropped + len(path) - len(game.walkers))
        elif status != kernel_support.PAUSED:
            if has_edge:
                _warn_of_missing_data(walk, game)
                _warn_of_short_reach(walk, game, rules)
                take_fault()  # That trial went where the walk did not.
            squares = int(counts[rule_kernel.SQUARES])
            at_limit = status == kernel_support.AT_LIMIT
            return WalkResult(path, squares, at_limit, has_met_edge(game.board))


def open_cells(
    walk: WalkRules, path: Array, rows: int, walker: int, route: Array, cells: Cells
) -> Array:
    """Return whether each of some cells is open to a walker, after the first `rows` of a `path`.

    `route` is all the walker's rows of the path. Only the visits and moves that the rules can see
    from the cells are played again, so this is quick however long the walk is.
    """
    mover = walk.movers[walker]
    moves = int(np.searchsorted(route, rows)) - 1
    here = path[route[moves]]
    before = path[route[max(0, moves - 1)]]

    visits = _visits_in_sight(walk, mover, path[:rows], cells)
    segments = np.zeros((0, 4), np.int64)
    if "crosses" in mover.names:
        segments = _moves_near(walk, path[:rows], Box.around(np.vstack([cells, here[:2]])))
    game = _new_game(walk, walk.board.region)
    replay = _REPLAY.variant(game.board, game.move_index)
    done = np.zeros(2, np.int64)
    big, _ = pace(replay, len(visits) + len(segments), _CANDIDATE_COST)
    while replay(game, visits, segments, done, big=big) == kernel_support.NEEDS_ROOM:
        game = _with_room(game, None, rows, big)

    game.walkers[walker, rule_kernel.PHASE] += moves % len(mover.piece.phases)
    game.path[walker, :3] = here[:3]
    game.walkers[walker, [rule_kernel.LAST_DX, rule_kernel.LAST_DY]] = (here - before)[:2]
    game.counts[rule_kernel.ROWS] = route[moves + 1] if moves + 1 < len(route) else rows
    is_open = np.zeros(len(cells), bool)
    mark_open = _MARK_OPEN.variant(game.board, game.move_index)
    mark_open(game, _compile_rules(walk), walker, contiguous_array(cells), is_open, big=False)
    take_fault()  # A square on which a rule has no value is not open.
    return is_open


def _visits_in_sight(walk: WalkRules, mover: Mover, path: Array, cells: Cells) -> Cells:
    """Return the cells of a path, after its starts, that a mover's rules can see from `cells`."""
    visits = path[len(walk.movers) :, :2]
    if mover.reads_any_square:
        return contiguous_array(visits)
    sight = 0
    if any(RULE_VARIABLES[name].looks_ahead for name in mover.names):
        sight = _longest_leap(mover, walk.board.lattice)
    return contiguous_array(visits[_overlap(visits, visits, Box.around(cells).grown(sight))])


def _moves_near(walk: WalkRules, path: Array, box: Box) -> Array:
    """Return N × 4: the x, y, dx and dy of each move of a path that may pass through a box."""
    found = []
    for walker in range(len(walk.movers)):
        cells = path[path[:, WALKER] == walker, :2]
        starts = cells[:-1]
        ends = cells[1:]
        is_near = _overlap(np.minimum(starts, ends), np.maximum(starts, ends), box)
        found.append(np.hstack([starts[is_near], (ends - starts)[is_near]]))
    return contiguous_array(np.concatenate(found))


def _overlap(lowest: Cells, highest: Cells, box: Box) -> Array:
    """Return whether each rectangle, given by its two corner cells, overlaps a box."""
    left, bottom, right, top = box
    return np.asarray(((highest >= (left, bottom)) & (lowest < (right, top))).all(axis=1))


def _longest_leap(mover: Mover, lattice: Lattice) -> int:
    """Return the most cells along x or y that one of a mover's leaps covers."""
    piece = mover.piece_with_reach
    return max([piece.reach, *(max(abs(x), abs(y)) for x, y in piece.listed_steps(lattice))])


def _empty_index(movers: tuple[Mover, ...], lattice: Lattice) -> crossings.MoveIndex | None:
    """Return an index that suits the movers' moves, or None if no rule reads `crosses`."""
    if not any("crosses" in mover.names for mover in movers):
        return None
    shift = crossings.bucket_shift(max(_longest_leap(mover, lattice) for mover in movers))
    moves = (
        _longest_leap(mover, lattice) * (mover.reach if mover.piece.rides else 1)
        for mover in movers
    )
    return crossings.empty_index(shift, max(moves))


def _formulas_of(walk: WalkRules) -> list[Formula]:
    """Return the formulas of all the movers, with their seed."""
    return [formula.seeded(walk.seed) for mover in walk.movers for formula in mover.formulas]


def _compile_rules(walk: WalkRules) -> Program:
    """Return the formulas of all the movers as one program."""
    return compile_formulas(_formulas_of(walk), list(RULE_VARIABLES))


def _move_cost(mover: Mover, lattice: Lattice) -> int:
    """Estimate the time that one move takes, in plain leaps."""
    index = _empty_index((mover,), lattice)
    buckets = index.most_buckets if index else 0
    candidate_cost = _CANDIDATE_COST + _BUCKET_COST * buckets
    return candidate_cost * mover.count_candidates(lattice) + mover.count_looks_ahead(lattice)


def _warn_of_missing_data(walk: WalkRules, game: RuleWalkState) -> None:
    """Warn if a square was closed only because the scene's data has no value for it."""
    row = int(game.counts[rule_kernel.MISSING_ROW])
    label = int(game.counts[rule_kernel.MISSING_LABEL])
    if not (row and len(game.data_labels)):
        return
    move = row - len(game.walkers) + 1
    end = int(game.data_labels[-1]) + 1
    if isinstance(walk.data, PictureData):
        listener().warn(
            f"the picture's edge acts as a wall, first at square {label} on move {move}: use a "
            'larger data.span, or end the board there on purpose with board.where: "data >= 0"'
        )
    elif label >= end:
        listener().warn(
            f"the data has no value from square {end} on, and its end acts as a wall, first at "
            f"square {label} on move {move}: extend the table, or use a board.size that it covers"
        )
    else:
        listener().warn(
            f"the data has no value for square {label}, which acts as a wall on move {move}: "
            "give such squares a value, or list them under blocked"
        )


def _warn_of_short_reach(walk: WalkRules, game: RuleWalkState, rules: Program) -> None:
    """Warn of each trapped mover that would have a move if its `reach` were longer.

    The kernel tries one more move with the longer reach. Its limit is the moves made so far, so it
    reports AT_LIMIT if there is a move, and does not make it.
    """
    lattice = walk.board.lattice
    for walker, mover in enumerate(walk.movers):
        has_reach = mover.piece.rides or mover.piece.is_anywhere
        if game.walkers[walker, rule_kernel.IS_MOVING] or not has_reach:
            continue
        reach = min(2 * mover.reach + _EXTRA_REACH, limits.REACH.most)
        further = mover.replace(reach=reach)
        if further.count_looks_ahead(lattice) > limits.LOOKS_AHEAD.most:
            continue
        leaps = _leap_rows(further.piece_with_reach, reach, lattice)
        walkers = game.walkers.copy()
        walkers[:, rule_kernel.IS_MOVING] = np.arange(len(walkers)) == walker
        walkers[walker, rule_kernel.PHASE] = 0
        rows = int(game.counts[rule_kernel.ROWS])
        trial = game._replace(
            walkers=walkers,
            phases=phase_rows([[leaps]]),
            leaps=leaps,
            counts=game.counts.copy(),
            limit=game.dropped + rows - len(walkers),
        )
        walk_kernel = _WALK.variant(game.board, game.move_index)
        big, _ = pace(walk_kernel, 0, _move_cost(further, lattice))
        if walk_kernel(trial, rows + 1, rules, big=big) == kernel_support.AT_LIMIT:
            who = walk.walkers[walker].name if walk.walkers else "the piece"
            owner = mover if "reach" in mover.places else walk
            text = (
                f"{who} is trapped only by its reach of {mover.reach}: "
                f"with reach: {reach} it would have a move"
            )
            listener().warn(located(owner.place("reach"), text))


def _no_value(walk: WalkRules, row: Array) -> SceneError:
    """Return the error for a formula that had no value, from the path's last row."""
    # In this row, the kernel has put the kind of failure where the square's index would be.
    x, y, failure, walker = row.tolist()
    label = int(walk.board.region.labels_of(row[:2]))
    name = "allow" if failure == rule_kernel.NO_ALLOW else "rank"
    mover = walk.movers[walker]
    owner = mover if name in mover.places else walk
    cause = f"{name} has no value on square {label}, at ({x}, {y})"
    return owner.error(name, cause, "guard it, like if(x == 0, 0, 1 / x)")


def _leap_rows(piece: Piece, reach: int, lattice: Lattice) -> Array:
    """Return N × 3: each direction that a piece can go in, and the most leaps that way."""
    leaps = piece.steps(lattice)
    rides = np.array(piece.lines(lattice), np.int64).reshape(-1, 2)
    most = np.ones(len(leaps), np.int64)
    for ride in (*rides, *-rides):
        most[(leaps == ride).all(axis=1)] = reach
    return np.column_stack([leaps, most])


def _walker_rows(movers: tuple[Mover, ...]) -> Array:
    """Return the array `RuleWalkState.walkers`."""
    columns = rule_kernel.IS_MOVING + 1  # IS_MOVING is the last column.
    walkers = np.zeros((len(movers), columns), np.int64)
    phase = formula = 0
    for row, mover in zip(walkers, movers, strict=True):
        row[rule_kernel.PHASE] = phase
        phase += len(mover.piece.phases)
        row[rule_kernel.JUMP] = mover.jump
        row[rule_kernel.CHOOSE] = CHOICES.index(mover.choose)
        row[rule_kernel.FORMULA] = formula
        formula += len(mover.formulas)
        row[rule_kernel.ALLOWS] = len(mover.formulas) - len(mover.rank)
        row[rule_kernel.RANKS] = len(mover.rank)
        row[rule_kernel.ASKS] = mask_of(mover.names)
        row[rule_kernel.ALLOW_ASKS] = mask_of(mover.allow.names)
        row[rule_kernel.IS_MOVING] = 1
    return walkers


def _new_game(walk: WalkRules, region: Region, has_edge: bool = True) -> RuleWalkState:
    """Return the kernel's state, with the blocked squares closed and each walker on its start."""
    cycles = [
        [_leap_rows(phase, mover.reach, region.lattice) for phase in mover.piece_with_reach.phases]
        for mover in walk.movers
    ]
    # With one visit to a square, only a start that walkers share can have a count above 1.
    counts_starts = len(walk.movers) > 1 and any(mover.reads_any_square for mover in walk.movers)
    data = walk.data
    # A power of two, with more than four rows for each blocked square.
    closed_rows = 1024 << (len(walk.blocked) // 256).bit_length()
    game = RuleWalkState(
        **board_fields(region, has_edge),
        visits=walk.visits,
        backtrack=walk.backtrack,
        limit=walk.limit,
        seed=walk.seed,
        dropped=0,
        # Walkers that share a start may give it more visits than are allowed.
        count_shift=visited.count_shift(max(walk.visits, len(walk.movers))),
        keeps_counts=walk.visits > 1 or counts_starts,
        walkers=_walker_rows(walk.movers),
        phases=phase_rows(cycles),
        leaps=np.concatenate([leaps for cycle in cycles for leaps in cycle]),
        data_labels=np.array(data.labels if data else [], np.int64),
        data_values=np.array(data.values if data else [], np.float64),
        path=np.empty((4096, 4), np.int64),
        way_back=np.empty(4096, np.int64),
        visited=np.zeros((1024, 3), np.int64),
        closed=np.zeros((closed_rows, 3), np.int64),
        counted=np.zeros((1024, 3), np.int64),
        move_index=_empty_index(walk.movers, region.lattice),
        counts=np.zeros(rule_kernel.MISSING_LABEL + 1, np.int64),  # That is the last entry.
        lowest=np.zeros(max(len(mover.rank) for mover in walk.movers)),
    )
    for label in walk.blocked:
        x, y = region.known_cell(label)
        game.counts[rule_kernel.CLOSED] += visited.visit(game.closed, x, y)
    for walker, mover in enumerate(walk.movers):
        x, y = region.known_cell(mover.start)
        rule_kernel.record_visit(game, x, y)
        rule_kernel.append_row(game, walker, x, y, mover.start - game.first_label)
    return game


def _with_room(
    game: RuleWalkState, tally: RouteTally | None, moves: int, big: bool
) -> RuleWalkState:
    """Return the state with more room in one array that was full."""
    for name, used in _TABLES.items():
        table = getattr(game, name)
        if 2 * game.counts[used] > len(table):
            larger: dict[str, Any] = {name: rehashed(table, moves, big)}
            return game._replace(**larger)
    index = game.move_index
    if index and crossings.lacks_buckets(index):
        buckets = rehashed(index.buckets, moves, big)
        return game._replace(move_index=index._replace(buckets=buckets))
    if index and crossings.lacks_segments(index):
        fix = f"lower simulation.limit to {moves}"
        require_memory(2 * index.segments.nbytes, "the moves that crosses looks at", fix)
        segments = np.zeros((2 * len(index.segments), crossings.COLUMNS), np.int64)
        segments[: len(index.segments)] = index.segments
        return game._replace(move_index=index._replace(segments=segments))
    if tally and len(game.path) >= STRETCH_ROWS:
        game.counts[rule_kernel.ROWS] = len(game.walkers)
        game.walkers[:, rule_kernel.ROW] = range(len(game.walkers))
        return game._replace(dropped=game.dropped + tally.drain(game.path))
    most = game.limit + len(game.walkers) + 1
    depth = game.counts[rule_kernel.DEPTH]
    return game._replace(**lengthened(game.path, game.way_back, depth, most))
