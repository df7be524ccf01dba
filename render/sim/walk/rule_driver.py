"""Drives `rule_kernel`: builds its state, makes room as it grows, and explains its failures."""

from __future__ import annotations

from typing import Any

from render.base.errors import SceneError
from render.base.jit import Kernel
from render.base.lattices import Lattice
from render.base.lazy import Array, np
from render.base.progress import listener
from render.formulas.programs import compile_formulas
from render.sim import kernel_support
from render.sim.walk import rule_kernel, visited
from render.sim.walk.plain_driver import WalkResult, lengthened, pace, rehashed
from render.sim.walk.rule_kernel import RuleWalkState
from render.sim.walk.rule_variables import RULE_VARIABLES, mask_of
from render.sim.walk.walkers import CHOICES, Mover, WalkRules

_WALK = Kernel(rule_kernel.walk)
# Filling in a square's variables and running a formula takes as long as this many plain leaps.
_CANDIDATE_COST = 4
# The state's hash tables, each with the entry of `counts` that holds its rows in use.
_TABLES = {
    "visited": rule_kernel.VISITED,
    "closed": rule_kernel.CLOSED,
    "counted": rule_kernel.COUNTED,
}


def play(walk: WalkRules) -> WalkResult:
    """Play any walk to its end."""
    game = _new_game(walk)
    formulas = [formula.seeded(walk.seed) for mover in walk.movers for formula in mover.formulas]
    rules = compile_formulas(formulas, list(RULE_VARIABLES))
    lattice = walk.board.numbering.lattice
    cost = max(
        _CANDIDATE_COST * mover.count_candidates(lattice) + mover.count_looks_ahead(lattice)
        for mover in walk.movers
    )
    counts = game.counts
    while True:
        rows = int(counts[rule_kernel.ROWS])
        listener().progress("walking", rows - len(game.walkers), walk.limit)
        big, batch = pace(_WALK, rows, cost)
        status = _WALK(game, rows + batch, rules, big=big)
        path = game.path[: counts[rule_kernel.ROWS]]
        if status == kernel_support.NEEDS_ROOM:
            game = _enlarged(game, big)
        elif status == kernel_support.NO_VALUE:
            raise _no_value(walk, path[-1])
        elif status == kernel_support.TOO_FAR:
            moves = len(path) - len(game.walkers)
            cause = f"after {moves:,} moves, this walk has gone too far out for exact labels"
            raise walk.error("limit", cause, f"use a limit below {moves}")
        elif status != kernel_support.PAUSED:
            return WalkResult(
                path, int(counts[rule_kernel.SQUARES]), status == kernel_support.AT_LIMIT
            )


def _no_value(walk: WalkRules, row: Array) -> SceneError:
    """Return the error for a formula that had no value, from the path's last row."""
    # In this row, the kernel has put the kind of failure where the square's index would be.
    x, y, failure, walker = row.tolist()
    label = int(walk.board.numbering.indices(row[None, :2])[0]) + walk.board.first
    name = "allow" if failure == rule_kernel.NO_ALLOW else "rank"
    mover = walk.movers[walker]
    owner = mover if name in mover.places else walk
    cause = f"{name} has no value on square {label}, at ({x}, {y})"
    return owner.error(name, cause, "guard it, like if(x == 0, 0, 1 / x)")


def _leap_rows(mover: Mover, lattice: Lattice) -> Array:
    """Return N × 3: each direction that a mover can go in, and the most leaps that way."""
    leaps = mover.piece_with_reach.steps(lattice)
    rides = np.array(mover.piece.lines(lattice), np.int64).reshape(-1, 2)
    most = np.ones(len(leaps), np.int64)
    for ride in (*rides, *-rides):
        most[(leaps == ride).all(axis=1)] = mover.reach
    return np.column_stack([leaps, most])


def _walker_rows(movers: tuple[Mover, ...], leaps: list[Array]) -> Array:
    """Return the array `RuleWalkState.walkers`, given the rows of each mover's leaps."""
    columns = rule_kernel.IS_MOVING + 1  # IS_MOVING is the last column.
    walkers = np.zeros((len(movers), columns), np.int64)
    leap = formula = 0
    for row, mover, its_leaps in zip(walkers, movers, leaps, strict=True):
        row[rule_kernel.FIRST_LEAP] = leap
        leap += len(its_leaps)
        row[rule_kernel.END_LEAP] = leap
        row[rule_kernel.JUMP] = mover.jump
        row[rule_kernel.CHOOSE] = CHOICES.index(mover.choose)
        row[rule_kernel.FORMULA] = formula
        formula += len(mover.formulas)
        row[rule_kernel.ALLOWS] = len(mover.formulas) - len(mover.rank)
        row[rule_kernel.RANKS] = len(mover.rank)
        row[rule_kernel.ASKS] = mask_of(mover.names)
        row[rule_kernel.IS_MOVING] = 1
    return walkers


def _new_game(walk: WalkRules) -> RuleWalkState:
    """Return the kernel's state, with the blocked squares closed and each walker on its start."""
    board = walk.board
    numbering = board.numbering
    leaps = [_leap_rows(mover, numbering.lattice) for mover in walk.movers]
    data = walk.data
    # A power of two, with more than four rows for each blocked square.
    closed_rows = 1024 << (len(walk.blocked) // 256).bit_length()
    game = RuleWalkState(
        sides=numbering.sides,
        skew=numbering.lattice.skew,
        **board.region.bounds._asdict(),
        first_label=board.first,
        visits=walk.visits,
        backtrack=walk.backtrack,
        limit=walk.limit,
        seed=walk.seed,
        walkers=_walker_rows(walk.movers, leaps),
        leaps=np.concatenate(leaps),
        data_labels=np.array(data.labels if data else [], np.int64),
        data_values=np.array(data.values if data else [], np.float64),
        path=np.empty((4096, 4), np.int64),
        way_back=np.empty(4096, np.int64),
        visited=np.zeros((1024, 3), np.int64),
        closed=np.zeros((closed_rows, 3), np.int64),
        counted=np.zeros((1024, 3), np.int64),
        counts=np.zeros(rule_kernel.COUNTED + 1, np.int64),  # COUNTED is the last entry.
        lowest=np.zeros(max(len(mover.rank) for mover in walk.movers)),
    )
    for label in walk.blocked:
        x, y = numbering.cell(label - board.first)
        game.counts[rule_kernel.CLOSED] += visited.visit(game.closed, x, y)
    for walker, mover in enumerate(walk.movers):
        x, y = numbering.cell(mover.start - board.first)
        rule_kernel.record_visit(game, x, y)
        rule_kernel.append_row(game, walker, x, y, mover.start - board.first)
    return game


def _enlarged(game: RuleWalkState, big: bool) -> RuleWalkState:
    """Return the state with more room in one array that was full."""
    for name, used in _TABLES.items():
        table = getattr(game, name)
        if 2 * game.counts[used] > len(table):
            larger: dict[str, Any] = {name: rehashed(table, big)}
            return game._replace(**larger)
    most = game.limit + len(game.walkers) + 1
    depth = game.counts[rule_kernel.DEPTH]
    return game._replace(**lengthened(game.path, game.way_back, depth, most))
