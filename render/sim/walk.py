"""A walk: one piece moves to the best square that it has not visited, until there is none."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from render import limits
from render.colour import Colour
from render.errors import counted
from render.lazy import Array, np
from render.schema.containers import Maybe
from render.schema.scalars import Flag, Whole, Word
from render.schema.sections import key
from render.sim.pieces import Piece, PieceKind
from render.sim.run import Player, Run, Simulation, Table

RULES = ("lowest", "euclidean", "manhattan", "chebyshev")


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
        from render.sim.walking import play  # which checking a scene need not wait for

        return WalkRun(self, *play(self, rank=()))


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
        _, _, indices = self.path.T
        labels = indices + self.simulation.board.first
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
