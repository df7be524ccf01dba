"""A walk: one piece moves to the best square that it has not visited, until there is none."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from render import limits
from render.colour import Colour
from render.errors import SceneError, counted
from render.formulas.parsing import Formula
from render.formulas.programs import compile_formulas
from render.lazy import Array, np
from render.machine import require_memory
from render.report import listener
from render.schema.containers import Maybe
from render.schema.scalars import Flag, Whole, Word
from render.schema.sections import key
from render.sim import kernels
from render.sim.compiling import Kernel
from render.sim.kernels import visited
from render.sim.kernels import walk as kernel
from render.sim.kernels.candidates import INDEX, RULE_NAMES
from render.sim.pieces import Piece, PieceKind
from render.sim.run import Player, Run, Simulation, Table

RULES = {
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


class Walk(Simulation):
    """One piece moves to the best square that it has not visited, until there is none."""

    ground = Colour.from_hex("#0b0d17")
    first_mark = "path"
    has_routes = True

    piece: Piece = key(PieceKind(), "knight", "The piece that walks. Not a rider.")
    start: int = key(
        Maybe(Whole(-limits.LABEL.most, limits.LABEL, usual=(1, 200)), "auto"),
        None,
        "The label that it starts on; the first, unless given.",
    )
    choose: str = key(
        Word("rule", RULES),
        "lowest",
        "The lowest label, or the square nearest to (0, 0). Ties go to the smaller Euclidean "
        "distance, then the lower label.",
    )
    backtrack: bool = key(
        Flag(), False, "When trapped, retreat until a move is free. Each retreat is a move."
    )
    limit: int = key(
        Whole(0, limits.MOVES, usual=(1, 20_000), unit="moves"), 2_000_000, "The most moves."
    )

    def resolved(self) -> Walk:
        if any(moves.rides for moves in self.piece.moves):
            cause = f"a {self.piece.name} rides without end, so it cannot walk"
            raise self.error("piece", cause, "use a leaper such as knight, or kind: factions")
        board = self.board.counting_from(1)
        start = board.first if self.start is None else self.start
        if start < board.first:
            cause = f"the start {start} is off the board, whose first label is {board.first}"
            raise self.error("start", cause, f"start on {board.first} or higher")
        x, y = board.numbering.cell(start - board.first)
        if not board.region.holds(x, y):
            cause = f"the start {start}, at ({x}, {y}), is off a board of size {board.size}"
            raise self.error("start", cause, "use a lower start or a larger board")
        return self.replace(board=board, start=start)

    @property
    def players(self) -> list[Player]:
        return [Player("", self.piece, None)]

    @property
    def fact_names(self) -> list[str]:
        return "stop squares moves last x y highest start piece board step label".split()  # noqa: SIM905

    def run(self) -> WalkRun:
        return play(self, rank=())


def play(walk: Walk, rank: Sequence[Formula]) -> WalkRun:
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
            return WalkRun(walk, path, int(counts[kernel.SQUARES]), status == kernels.AT_LIMIT)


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
        choose=RULES[walk.choose],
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


class WalkRun(Run):
    simulation: Walk
    routes = (slice(None),)

    def __init__(self, walk: Walk, path: Array, squares: int, at_limit: bool) -> None:
        self.simulation = walk
        self.region = walk.board.region
        self.path = path
        self.squares = squares
        self.steps = len(path) - 1
        self.revisits = squares < len(path)
        if at_limit:
            self.stop = "limit"
        elif walk.backtrack and squares == self.region.squares:
            self.stop = "full"
        else:
            self.stop = "trapped"

    @cached_property
    def table(self) -> Table:
        labels = self.path[:, INDEX] + self.simulation.board.first
        return Table(labels, self.path[:, :2], np.zeros(len(labels), np.uint8))

    @property
    def hull(self) -> Array:
        return self.table.cells

    @cached_property
    def facts(self) -> dict[str, Any]:
        labels = self.table.labels
        x, y = self.table.cells[-1].tolist()
        counts = {"stop": self.stop, "squares": self.squares, "moves": self.steps}
        return {**counts, "last": int(labels[-1]), "x": x, "y": y, "highest": int(labels.max())}

    @property
    def summary(self) -> str:
        last = self.facts["last"]
        moves = counted(self.steps, "move")
        return {
            "trapped": f"trapped at {last} after {moves}",
            "limit": f"stopped by the limit of {moves}, at {last}",
            "full": f"visited all {self.squares} squares in {moves}",
        }[self.stop]

    def captions(self, step: int) -> dict[str, Any]:
        walk = self.simulation
        label = int(self.table.labels[step])
        given = {"start": walk.start, "piece": walk.piece.name, "board": walk.board.kind}
        return {**self.facts, **given, "step": step, "label": label}
