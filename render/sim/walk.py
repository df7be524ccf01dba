"""A walk: one piece moves to the best square that it has not visited, until there is none."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from render import limits
from render.colour import Colour
from render.lazy import Array, np
from render.machine import require_memory
from render.report import listener
from render.schema.containers import Maybe
from render.schema.scalars import Flag, Whole, Word
from render.schema.sections import key
from render.sim import kernels
from render.sim.compiling import Kernel
from render.sim.pieces import Piece, PieceKind
from render.sim.run import Run, Simulation, Table

RULES = {
    "lowest": kernels.LOWEST,
    "euclidean": kernels.EUCLIDEAN,
    "manhattan": kernels.MANHATTAN,
    "chebyshev": kernels.CHEBYSHEV,
}
# Plain Python tries this many leaps in about the time that numba takes to load.
_LEAPS_BEFORE_COMPILING = 240_000
_LEAPS_BETWEEN_REPORTS = 8_000_000
_BYTES_A_MOVE = 64
_WALK = Kernel(kernels.walk)
_REHASH = Kernel(kernels.rehash)


class Walk(Simulation):
    """One piece moves to the best square that it has not visited, until there is none."""

    ground = Colour.from_hex("#0b0d17")
    first_mark = "path"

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
    limit: int = key(Whole(0, limits.MOVES, usual=(1, 20_000)), 2_000_000, "The most moves.")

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
        if max(abs(x), abs(y), board.numbering.lattice.skew * abs(x + y)) > board.region.radius:
            cause = f"the start {start}, at ({x}, {y}), is off a board of size {board.size}"
            raise self.error("start", cause, "use a lower start or a larger board")
        return self.replace(board=board, start=start)

    @property
    def pieces(self) -> list[Piece]:
        return [self.piece]

    @property
    def fact_names(self) -> list[str]:
        return "stop squares moves last x y highest start piece board step label".split()  # noqa: SIM905

    def run(self) -> WalkRun:
        walker = _walker(self)
        leaps = len(walker.leaps)
        counts = walker.counts
        while True:
            moves = int(counts[kernels.MOVES])
            big = moves * leaps >= _LEAPS_BEFORE_COMPILING
            budget = _LEAPS_BETWEEN_REPORTS if big or _WALK.loaded else _LEAPS_BEFORE_COMPILING // 8
            status = _WALK(walker, moves + 1 + budget // leaps, big=big)
            if status == kernels.NEEDS_ROOM:
                walker = _enlarged(walker)
            elif status == kernels.PAUSED:
                listener().progress("walking", int(counts[kernels.MOVES]), self.limit)
            else:
                path = walker.path[: counts[kernels.MOVES] + 1]
                return WalkRun(self, path, int(counts[kernels.SQUARES]), status == kernels.AT_LIMIT)


def _walker(walk: Walk) -> kernels.Walker:
    numbering = walk.board.numbering
    start = walk.start - walk.board.first
    path = np.empty((4096, 3), np.int64)
    visited = np.zeros((1024, 3), np.int64)
    x, y = numbering.cell(start)
    path[0] = x, y, start
    kernels.visit(visited, x, y)
    return kernels.Walker(
        sides=numbering.sides,
        leaps=np.array(walk.piece.leaps(numbering.lattice), np.int64),
        skew=numbering.lattice.skew,
        radius=walk.board.region.radius,
        rule=RULES[walk.choose],
        backtrack=walk.backtrack,
        limit=walk.limit,
        path=path,
        way_back=np.empty(len(path), np.int64),
        visited=visited,
        counts=np.array([0, 0, 1, 1], np.int64),
    )


def _enlarged(walker: kernels.Walker) -> kernels.Walker:
    if walker.counts[kernels.MOVES] + 1 < len(walker.path):
        visited = np.zeros((4 * len(walker.visited), 3), np.int64)
        _REHASH(walker.visited, visited, big=_WALK.loaded)
        return walker._replace(visited=visited)
    rows = min(8 * len(walker.path), walker.limit + 2)
    require_memory(rows * _BYTES_A_MOVE, f"a walk of {rows:,} moves", "lower simulation.limit")
    path = np.empty((rows, 3), np.int64)
    way_back = np.empty(rows, np.int64)
    path[: len(walker.path)] = walker.path
    depth = walker.counts[kernels.DEPTH]
    way_back[:depth] = walker.way_back[:depth]
    return walker._replace(path=path, way_back=way_back)


class WalkRun(Run):
    simulation: Walk
    rows_before_steps = 1

    def __init__(self, walk: Walk, path: Array, squares: int, at_limit: bool) -> None:
        self.simulation = walk
        self.region = walk.board.region
        self.path = path
        self.squares = squares
        self.steps = len(path) - 1
        full = walk.backtrack and squares == self.region.squares
        self.stop = "limit" if at_limit else "full" if full else "trapped"

    @cached_property
    def table(self) -> Table:
        labels = self.path[:, 2] + self.simulation.board.first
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
        moves = f"{self.steps} move{'s' * (self.steps != 1)}"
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
