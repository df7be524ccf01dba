"""The series of squares that a b-file can list, each with the fields that its term reads."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from render.base import limits
from render.base.errors import SourceLocation
from render.base.lattices import Cells
from render.base.lazy import Array, np
from render.base.progress import listener
from render.formulas.terms import Formula
from render.schema.nodes import normalise
from render.sim.run import Run
from render.style.run_samples import BoardSamples, RunSamples
from render.style.samples import Samples
from render.style.scales.fields import FIELDS, FieldFormula

_AT_ONCE = 100_000


class Batch(NamedTuple):
    """Some consecutive squares of a series."""

    labels: Array
    # The values of each field on those squares, with NaN where a square lacks the field.
    fields: dict[str, Array]
    # How much of the series came before it, from 0 to 1.
    progress: float


class SquareSeries:
    """Lists a run's squares in batches, with the fields of `formula`. Errors point at `place`."""

    def __init__(self, run: Run, formula: Formula, place: SourceLocation) -> None:
        self.run = run
        self.formula = formula
        self.place = place
        self.run_samples = RunSamples(run)

    def batches(self, name: str) -> Iterator[Batch]:
        """Yield the series called `name`. A player's name comes before any built-in one."""
        player_names = [normalise(player.name) for player in self.run.simulation.players]
        if name in player_names:
            return self._steps(player_names.index(name))
        if name == "route":
            return self._steps(None)
        if name == "unvisited":
            return self._unvisited()
        return self._squares()

    def _steps(self, player: int | None) -> Iterator[Batch]:
        """Yield the rows of the table: one player's, or all of them."""
        labels, _, players = self.run.table
        fields = {} if self._is_label else self._fields(self.run_samples.rows)
        for start in range(0, len(labels), _AT_ONCE):
            rows = np.arange(start, min(start + _AT_ONCE, len(labels)))
            if player is not None:
                rows = rows[players[rows] == player]
            subset = {name: values[rows] for name, values in fields.items()}
            yield Batch(labels[rows], subset, start / len(labels))

    def _unvisited(self) -> Iterator[Batch]:
        """Yield the board's unused squares, up to the highest label that was used.

        A game that was cut short stops sooner, at the first square that is not final.
        """
        run = self.run
        used = np.unique(run.table.labels) - run.simulation.board.first
        end = int(used[-1])
        if run.first_open is not None:
            end = min(end, run.first_open)
        elif run.stop == "limit":
            listener().warn(
                "the limit cut the walk short, so it may later visit squares that the b-file lists "
                "as unvisited: raise simulation.limit, and trust only the terms that stay the same"
            )
        limits.UNVISITED.enforce(end, "lower simulation.limit", self.place)
        for indices, cells, progress in self._board_up_to(end):
            is_unused = used[np.searchsorted(used, indices)] != indices
            is_listed = is_unused & run.region.contains(cells)
            yield self._on_board(indices[is_listed], cells[is_listed], progress)

    def _squares(self) -> Iterator[Batch]:
        """Yield the board's squares in the order of their labels, for as long as they are final.

        The series also ends at the first square outside a window, so that it skips no square.
        """
        run = self.run
        end = self._final_end()
        limits.UNVISITED.enforce(end, "use a smaller board, window or limit", self.place)
        for indices, cells, progress in self._board_up_to(end):
            is_listed = np.logical_and.accumulate(run.region.contains(cells))
            yield self._on_board(indices[is_listed], cells[is_listed], progress)
            if not is_listed.all():
                return

    def _final_end(self) -> int:
        """Return the index at which the final squares end.

        After a walk has ended, all are final, so an endless board ends with its highest visit.
        """
        run = self.run
        if run.first_open is not None:
            return min(run.first_open, run.region.end)
        if run.stop == "limit":
            return self._first_unspent()
        if run.region.finite:
            return run.region.end
        return int(run.table.labels.max()) - run.simulation.board.first + 1

    def _first_unspent(self) -> int:
        """Return the index of the first square that is not closed to the walkers."""
        run = self.run
        rows = len(run.table.labels)
        # Each batch is held against the whole table, so it is as long as the table.
        for indices, _, _ in self._board_up_to(run.region.end, max(rows, _AT_ONCE)):
            is_spent = run.is_spent(indices + run.simulation.board.first, rows)
            if not is_spent.all():
                return int(indices[is_spent.argmin()])
        return run.region.end

    def _board_up_to(self, end: int, size: int = _AT_ONCE) -> Iterator[tuple[Array, Cells, float]]:
        """Yield the indices and cells of the board's squares below `end`, with the progress."""
        region = self.run.simulation.board.region
        for start in range(0, end, size):
            indices = np.arange(start, min(end, start + size))
            cells = region.numbering.cells(indices)
            is_on_board = region.contains(cells)
            yield indices[is_on_board], cells[is_on_board], start / end

    def _on_board(self, indices: Array, cells: Cells, progress: float) -> Batch:
        """Return a batch of any squares, whether or not the run reached them."""
        fields = {} if self._is_label else self._fields(BoardSamples(self.run_samples, cells))
        return Batch(indices + self.run.simulation.board.first, fields, progress)

    @property
    def _is_label(self) -> bool:
        """Whether the term is just the label, which needs no samples."""
        return self.formula.term == "label"

    def _fields(self, samples: Samples) -> dict[str, Array]:
        """Read the formula's fields. Every square lacks one that has no meaning in this game."""
        fields = FieldFormula(self.formula).inputs(samples)
        for name in fields:
            if not FIELDS[name].has_meaning_in(self.run.simulation):
                fields[name] = np.full(len(samples), np.nan)
        return fields
