"""The settings and the result of a colouring."""

from __future__ import annotations

from functools import cached_property
from typing import Any, Self

from render.base import limits
from render.base.colour import Colour
from render.base.errors import MeaninglessError, counted
from render.base.lattices import Cells
from render.base.lazy import Array, np
from render.base.progress import listener
from render.schema.containers import Nullable
from render.schema.sections import setting
from render.sim.board import WindowSize
from render.sim.pieces import Piece, PieceType
from render.sim.region import Region, Squares
from render.sim.run import Feature, Player, Run, Simulation, Table, require_rows

_DEFAULT_WINDOW = 201
_FACTS = "stop squares colours highest zeros piece size board step label value complexity"


class Colouring(Simulation):
    """In label order, each square gets the least number that is on no earlier square it attacks.

    The numbers start from 0, and nothing blocks a rider. They are Sprague-Grundy values, and the
    field `value` holds them.
    """

    features = frozenset({Feature.VALUES})
    default_mark = "cells"
    default_field = "value"
    in_this_game = "in a colouring"
    why_no_moves = "a colouring makes no moves"
    reveal_facts = ("step", "label", "value")
    sequences = ("route", "squares")
    default_term = "value"
    default_offset = 0
    table_too_large_fix = "use a smaller window or board"

    piece: Piece = setting(PieceType(), "queen", "The piece that attacks from each square.")
    window: int | None = setting(
        Nullable(WindowSize(limits.COLOURING_SIZE)),
        None,
        "The width of an area to keep from the colouring of the endless board, or of a custom one. "
        "It is central and must be odd, except on diagonal and hilbert, where it is the corner. "
        f"With no window and no board.size, it is {_DEFAULT_WINDOW}.",
        "cells",
    )

    def resolved(self) -> Self:
        if self.piece.cycle:
            cause = "a colouring takes no turns, so its piece cannot be a cycle"
            fix = "use one piece, or one with the moves of several, like [knight, zebra]"
            raise self.error("piece", cause, fix)
        board = self.board.counting_from(0)
        board.check_window(self.window, self.place("window"))
        limits.COLOURING_SIZE.enforce(board.size or 0, "use a smaller size", board.place("size"))
        return self.replace(board=board)

    def fitted_to_board(self) -> Self:
        first_cell = self.board.region.cell_of(self.board.lowest_label())
        if self.kept_region.lowest_label() is None:
            cause = f"none of the board's squares is in a window of {self.width}"
            fix = f"use a window that reaches its first square, at {first_cell}"
            raise MeaninglessError(cause, fix, self.place("window"))
        return self

    def warnings(self) -> dict[str, str]:
        warning = self.piece.symmetry_warning(self.board.lattice)
        return {"piece": warning} if warning else {}

    @property
    def default_sequence(self) -> str:
        return "squares"

    @property
    def default_background(self) -> Colour:
        return Colour.from_hex("#f4efe4")

    @property
    def players(self) -> list[Player]:
        return [Player("", self.piece, None)]

    @property
    def fact_names(self) -> list[str]:
        return _FACTS.split()

    @property
    def width(self) -> int:
        """The number of squares across the window, or across the board if that is smaller."""
        return min(filter(None, (self.board.size, self.window)), default=_DEFAULT_WINDOW)

    @property
    def kept_region(self) -> Region:
        """The squares that the result covers."""
        return self.board.region.window(self.width)

    @property
    def fewest_steps(self) -> int:
        return 0 if self.board.where else self.kept_region.squares

    def run(self) -> ColouringRun:
        from render.sim.colouring.driver import least_values
        from render.sim.colouring.edge import is_cut_by_edge

        board = self.board.region
        kept = self.kept_region
        # A square outside a window still counts, if its label is below one inside.
        require_rows(min(kept.end, board.squares), self.table_too_large_fix)
        batches = board.batches(stop=kept.end)
        labels, cells = map(np.concatenate, zip(*batches, strict=True))
        values = least_values(cells, self.piece.leaps(kept.lattice), self.piece.lines(kept.lattice))
        if is_cut_by_edge(board, Squares(labels, cells), self.piece):
            listener().warn(
                "the edge of the custom board may have changed this colouring, since squares "
                "beyond it have lower labels than some that attack them: use a larger board.size "
                "with a window, or leave those squares out with board.where"
            )
        is_kept = kept.holds(*cells.T)
        return ColouringRun(self, Squares(labels[is_kept], cells[is_kept]), values[is_kept])


class ColouringRun(Run):
    """The result of a colouring. Each step gives one square its value, in the order of labels."""

    simulation: Colouring
    values: Array
    stop = "full"

    def __init__(self, game: Colouring, squares: Squares, values: Array) -> None:
        self.simulation = game
        self.region = game.kept_region
        self.steps = len(values)
        self.values = values
        self.table = Table(*squares, np.zeros(len(values), np.uint8))

    @property
    def owners(self) -> Array:
        return self.values

    @property
    def hull(self) -> Cells:
        return self.table.cells if self.region.where else np.array(self.region.corners)

    def deciding_rows(self, step: int) -> Array | None:
        if step >= self.steps:
            return None
        offsets = self.table.cells[:step] - self.table.cells[step]
        is_lower = self.values[:step] < self.values[step]
        rows = np.flatnonzero(is_lower & self.simulation.piece.attacks(offsets, self.lattice))
        distances = np.hypot(*(self.points[rows] - self.points[step]).T)
        nearest_first = rows[np.argsort(distances, kind="stable")]
        _, firsts = np.unique(self.values[nearest_first], return_index=True)
        return np.asarray(nearest_first[firsts])

    @cached_property
    def facts(self) -> dict[str, Any]:
        counts = np.bincount(self.values)
        return {
            "stop": self.stop,
            "squares": self.steps,
            "colours": int(np.count_nonzero(counts)),
            "highest": len(counts) - 1,
            "zeros": int(counts[0]),
        }

    @property
    def summary(self) -> str:
        colours = counted(self.facts["colours"], "colour")
        return f"{counted(self.steps, 'square')} in {colours}, up to {self.facts['highest']}"

    def facts_at(self, step: int) -> dict[str, Any]:
        """Return the facts at a step. `label` and `value` are the latest square's."""
        game = self.simulation
        row = min(max(step, 1), self.steps) - 1
        latest = {"label": int(self.table.labels[row]), "value": int(self.values[row])}
        given = {"piece": game.piece.name, "size": game.width, "board": game.board.kind}
        return {**self.facts, **latest, **given, "step": step}
