"""The series of squares that a b-file can list, each with the fields that its term reads."""

from __future__ import annotations

from collections.abc import Iterator

from render.base import limits
from render.base.errors import SourceLocation, located
from render.base.lattices import Cells
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.base.progress import listener
from render.formulas.terms import Formula
from render.schema.nodes import normalise
from render.sim.region import Squares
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
    # About how much of the series is done, from 0 to 1.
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
        self._check_steps_for_gap(player)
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
        used = np.unique(run.table.labels)
        if not len(used):
            return
        end = int(run.board.indices_of(used[-1]))
        if run.first_open is not None:
            end = min(end, run.first_open)
        elif run.stop == "limit":
            listener().warn(
                "the limit cut the walk short, so it may later visit squares that the b-file lists "
                "as unvisited: raise simulation.limit, and trust only the terms that stay the same"
            )
        limits.UNVISITED.enforce(end, "lower simulation.limit", self.place)
        outside = self._first_label_outside()
        terms = sure_terms = 0
        for labels, cells in run.region.batches(stop=end):
            is_unused = used[np.searchsorted(used, labels)] != labels
            yield self._on_board(labels[is_unused], cells[is_unused], end)
            if outside is not None:
                terms += int(is_unused.sum())
                sure_terms += int(is_unused[labels < outside].sum())
        if outside is not None and sure_terms < terms:
            self._warn_of_gap(outside, sure_terms)

    def _first_label_outside(self) -> int | None:
        """Return the board's lowest label that is outside the window, if a higher one is inside."""
        window = self.run.region
        board = self.run.board
        if window.bounds == board.bounds or (window.has_rings and window.end == window.squares):
            return None
        for labels, cells in board.batches(stop=window.end):
            is_inside = window.holds(*cells.T)
            if not is_inside.all():
                return int(labels[is_inside.argmin()])
        return None

    def _check_steps_for_gap(self, player: int | None) -> None:
        """Warn if one player's steps, or all of them, go past a square outside the window.

        Each player takes its squares in the order of their labels. So a round is sure to be listed
        whole if all its squares are below the first that is outside.
        """
        outside = self._first_label_outside()
        if outside is None:
            return
        labels, _, players = self.run.table
        listed = range(len(self.run.simulation.players)) if player is None else [player]
        if np.isin(players[labels > outside], listed).any():
            rounds = min(np.count_nonzero(players[labels < outside] == each) for each in listed)
            self._warn_of_gap(outside, int(rounds) * len(listed))

    def _warn_of_gap(self, outside: int, sure_terms: int) -> None:
        """Warn that a square outside the window may have had a term, which would move the rest."""
        text = (
            f"square {outside} is outside the window, so the b-file may skip terms after its first "
            f"{sure_terms}: trust only those, and use a larger window for more"
        )
        listener().warn(located(self.place, text))

    def _squares(self) -> Iterator[Batch]:
        """Yield the board's squares in the order of their labels, for as long as they are final.

        The series also ends at the first square outside a window, so that it skips no square.
        """
        run = self.run
        end = self._final_end()
        limits.UNVISITED.enforce(end, "use a smaller board, window or limit", self.place)
        for labels, cells in run.board.batches(stop=end):
            is_listed = np.logical_and.accumulate(run.region.holds(*cells.T))
            yield self._on_board(labels[is_listed], cells[is_listed], end)
            if not is_listed.all():
                return

    def _final_end(self) -> int:
        """Return the index at which the final squares end.

        After a walk has ended, all are final. So unless the board's size was chosen, they end with
        the highest that it visited.
        """
        run = self.run
        if run.first_open is not None:
            return min(run.first_open, run.region.end)
        if run.stop == "limit":
            return self._first_unspent()
        is_edge_by_default = run.routes and run.simulation.board.has_default_edge
        if run.region.finite and not is_edge_by_default:
            return run.region.end
        return int(run.board.indices_of(run.table.labels.max())) + 1

    def _first_unspent(self) -> int:
        """Return the index of the first square that is not closed to the walkers."""
        run = self.run
        rows = len(run.table.labels)
        end = 0
        # Each batch is held against the whole table, and so is made as long as that.
        for labels in _joined(run.board.batches(), rows):
            is_spent = run.is_spent(labels, rows)
            if not is_spent.all():
                return int(run.board.indices_of(labels[is_spent.argmin()]))
            end = int(run.board.indices_of(labels[-1])) + 1
        return end

    def _on_board(self, labels: Array, cells: Cells, end: int) -> Batch:
        """Return a batch of any squares, in a series that stops at the index `end`."""
        fields = {} if self._is_label else self._fields(BoardSamples(self.run_samples, cells))
        done = self.run.board.indices_of(labels).max(initial=0)
        return Batch(labels, fields, float(done / end))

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


def _joined(batches: Iterator[Squares], size: int) -> Iterator[Array]:
    """Yield the batches' labels, at least `size` at a time until the last."""
    waiting = []
    count = 0
    for labels, _ in batches:
        waiting.append(labels)
        count += len(labels)
        if count >= size:
            yield np.concatenate(waiting)
            waiting = []
            count = 0
    if waiting:
        yield np.concatenate(waiting)
