"""Drives the kernel of walks with rules."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from render.base.errors import SceneError
from render.base.jit import Kernel
from render.base.lattices import Lattice
from render.base.lazy import Array, np
from render.base.progress import listener
from render.formulas.programs import compile_formulas
from render.sim import kernel_support
from render.sim.walk import candidates, rule_kernel, visited
from render.sim.walk.candidates import RuleWalkState
from render.sim.walk.plain_driver import CHOICES, Walked, lengthened, pace, rehashed
from render.sim.walk.rule_variables import RULE_NAMES
from render.sim.walk.walkers import Mover

if TYPE_CHECKING:
    from render.sim.walk.simulation import Walk

_WALK = Kernel(rule_kernel.walk)
# In plain leaps: what it costs to describe a square and try a formula on it.
_CANDIDATE_COST = 4
_TABLES = {
    "visited": candidates.VISITED,
    "closed": candidates.CLOSED,
    "counted": candidates.COUNTED,
}


def play(walk: Walk) -> Walked:
    game = _game(walk)
    formulas = [own.seeded(walk.seed) for mover in walk.movers for own in mover.formulas]
    rules = compile_formulas(formulas, list(RULE_NAMES))
    lattice = walk.board.numbering.lattice
    cost = max(_CANDIDATE_COST * m.candidates(lattice) + m.looks(lattice) for m in walk.movers)
    counts = game.counts
    while True:
        rows = int(counts[candidates.ROWS])
        listener().progress("walking", rows - len(game.walkers), walk.limit)
        big, batch = pace(_WALK, rows, cost)
        status = _WALK(game, rows + batch, rules, big=big)
        path = game.path[: counts[candidates.ROWS]]
        if status == kernel_support.NEEDS_ROOM:
            game = _enlarged(game, big)
        elif status == kernel_support.NO_VALUE:
            raise _no_value(walk, path[-1])
        elif status == kernel_support.TOO_FAR:
            moves = len(path) - len(game.walkers)
            cause = f"after {moves:,} moves, this walk has gone too far out for exact labels"
            raise walk.error("limit", cause, f"use a limit below {moves}")
        elif status != kernel_support.PAUSED:
            return Walked(path, int(counts[candidates.SQUARES]), status == kernel_support.AT_LIMIT)


def _no_value(walk: Walk, row: Array) -> SceneError:
    x, y, failure, walker = row.tolist()
    label = int(walk.board.numbering.indices(row[None, :2])[0]) + walk.board.first
    name = "allow" if failure == rule_kernel.NO_ALLOW else "rank"
    mover = walk.movers[walker]
    owner = mover if name in mover.places else walk
    cause = f"{name} has no value on square {label}, at ({x}, {y})"
    return owner.error(name, cause, "guard it, like if(x == 0, 0, 1 / x)")


def _leaps(mover: Mover, lattice: Lattice) -> Array:
    """Each direction once, with the most leaps that it may make that way."""
    leaps = mover.reaching.steps(lattice)
    rides = np.array(mover.piece.lines(lattice), np.int64).reshape(-1, 2)
    most = np.ones(len(leaps), np.int64)
    for ride in (*rides, *-rides):
        most[(leaps == ride).all(axis=1)] = mover.reach
    return np.column_stack([leaps, most])


def _walkers(movers: tuple[Mover, ...], leaps: list[Array]) -> Array:
    walkers = np.zeros((len(movers), candidates.IS_MOVING + 1), np.int64)
    leap = formula = 0
    for row, mover, own in zip(walkers, movers, leaps, strict=True):
        row[candidates.FIRST_LEAP] = leap
        leap += len(own)
        row[candidates.END_LEAP] = leap
        row[candidates.JUMP] = mover.jump
        row[candidates.CHOOSE] = CHOICES[mover.choose]
        row[candidates.FORMULA] = formula
        formula += len(mover.formulas)
        row[candidates.ALLOWS] = len(mover.formulas) - len(mover.rank)
        row[candidates.RANKS] = len(mover.rank)
        row[candidates.ASKS] = sum(candidates.BITS[name] for name in mover.names)
        row[candidates.IS_MOVING] = 1
    return walkers


def _game(walk: Walk) -> RuleWalkState:
    board = walk.board
    numbering = board.numbering
    leaps = [_leaps(mover, numbering.lattice) for mover in walk.movers]
    data = walk.data
    game = RuleWalkState(
        sides=numbering.sides,
        skew=numbering.lattice.skew,
        **board.region.bounds._asdict(),
        first_label=board.first,
        visits=walk.visits,
        backtrack=walk.backtrack,
        limit=walk.limit,
        seed=walk.seed,
        walkers=_walkers(walk.movers, leaps),
        leaps=np.concatenate(leaps),
        data_labels=np.array(data.labels if data else [], np.int64),
        data_values=np.array(data.values if data else [], np.float64),
        path=np.empty((4096, 4), np.int64),
        way_back=np.empty(4096, np.int64),
        visited=np.zeros((1024, 3), np.int64),
        closed=np.zeros((1024 << (len(walk.blocked) // 256).bit_length(), 3), np.int64),
        counted=np.zeros((1024, 3), np.int64),
        counts=np.zeros(candidates.COUNTED + 1, np.int64),
        lowest=np.zeros(max(len(mover.rank) for mover in walk.movers)),
    )
    for label in walk.blocked:
        x, y = numbering.cell(label - board.first)
        game.counts[candidates.CLOSED] += visited.visit(game.closed, x, y)
    for walker, mover in enumerate(walk.movers):
        x, y = numbering.cell(mover.start - board.first)
        rule_kernel.note_visit(game, x, y)
        rule_kernel.stand(game, walker, x, y, mover.start - board.first)
    return game


def _enlarged(game: RuleWalkState, big: bool) -> RuleWalkState:
    for name, used in _TABLES.items():
        table = getattr(game, name)
        if 2 * game.counts[used] > len(table):
            larger: dict[str, Any] = {name: rehashed(table, big)}
            return game._replace(**larger)
    most = game.limit + len(game.walkers) + 1
    return game._replace(
        **lengthened(game.path, game.way_back, game.counts[candidates.DEPTH], most)
    )
