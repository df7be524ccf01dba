"""Packs what a page needs to name any square of a board, and to say what happened there.

A board has up to three parts. The *labels* are a rule, or on a custom board a table. The *steps*
are the revealed rows of the run's table. The *owners* are a finished game's territory, which is
far smaller than its table. A part that is over the budget is cut short, with a warning.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.export.panel_view import PanelView
from render.export.web.columns import pack_column, size_of
from render.export.web.owners import pack_owners
from render.sim.custom_labelling import CustomLabelling
from render.sim.numberings import Numbering
from render.sim.run import Feature, Run

# The most rows of a table that a browser is asked to hold and to search.
_MOST_ROWS = 4_000_000
# A finished game with more pieces than this has only its owners stored, and not its steps.
_MOST_GAME_STEPS = 300_000
_RAISE_BUDGET = ": raise max_bytes to keep more"


class PackedBoards(NamedTuple):
    """The boards of a page's panels. Panels that show the same thing have one between them."""

    # Each as static/board.js reads it.
    boards: list[dict[str, Any]]
    # For each panel, the index of its board.
    indices: list[int]
    warnings: list[str]
    # Whether they would hold more with a larger budget.
    is_over_budget: bool


def pack_boards(panels: Sequence[PanelView], most_bytes: float) -> PackedBoards:
    """Pack the panels' boards in a number of bytes. Each may take an even part of what is left."""
    shown = [(panel.run, panel.rows) for panel in panels]
    distinct = list(dict.fromkeys(shown))
    packers = []
    for number, (run, rows) in enumerate(distinct):
        packers.append(_BoardPacker(run, rows, most_bytes / (len(distinct) - number)))
        most_bytes -= size_of(packers[-1].data) + len(",")
    return PackedBoards(
        [packer.data for packer in packers],
        list(map(distinct.index, shown)),
        list(dict.fromkeys(warning for packer in packers for warning in packer.warnings)),
        any(packer.is_over_budget for packer in packers),
    )


class _BoardPacker:
    """Packs one run, of whose table `rows` rows are revealed, into `data`."""

    def __init__(self, run: Run, rows: int, most_bytes: float) -> None:
        self._run = run
        self._rows = rows
        self._most_bytes = most_bytes
        self.warnings: list[str] = []
        self.is_over_budget = False
        simulation = run.simulation
        players = simulation.players if simulation.has_colours else []
        self.data: dict[str, Any] = {
            "lattice": {"skew": run.lattice.skew, "rowHeight": run.lattice.row_height},
            "corners": run.lattice.corners,
            "bounds": run.region.bounds,
            "first": run.board.first,
            "isWalk": simulation.offers(Feature.MOVES),
            "players": [
                {"name": name, "colour": colour and colour.hex} for name, _, colour in players
            ],
            "labels": None,
            "owners": None,
            "steps": None,
        }
        self._add_labels()
        if run.territory and rows >= run.steps:
            self._add_owners()
        else:
            self._add_steps()

    @property
    def _room(self) -> float:
        return self._most_bytes - size_of(self.data)

    def _add_labels(self) -> None:
        labelling = self._run.board.labelling
        if isinstance(labelling, Numbering):
            self.data["labels"] = {"kind": "rings", "sides": labelling.sides.tolist()}
            return
        if not isinstance(labelling, CustomLabelling):
            self.data["labels"] = {"kind": self._run.simulation.board.kind}
            return
        # Along a spiral, labels change smoothly, and the first rows are the board's central part.
        cells = labelling.cells(np.arange(len(labelling.labels)))
        order = np.argsort(self._run.board.numbering.indices(cells))
        x, y = cells[order].T
        self.data["labels"] = {"kind": "table", "table": None}
        columns = {"x": x, "y": y, "label": labelling.labels[order]}
        self.data["labels"]["table"], count = _pack_table(columns, self._room / 2)
        if count < len(x):
            self._warn(f"the labels of only the central {count:,} squares", count < _MOST_ROWS)

    def _add_owners(self) -> None:
        self.data["owners"], part, is_over_budget = pack_owners(self._run, self._room)
        if part:
            rows, columns = part.shape
            self._warn(
                f"only the central {columns:,} × {rows:,} squares of the board exactly",
                is_over_budget,
            )
        elif self._rows <= _MOST_GAME_STEPS:
            # The owners already say what is on each square, so the steps are an extra.
            steps, count = _pack_table(self._step_columns(), self._room)
            if count == self._rows:
                self.data["steps"] = steps

    def _add_steps(self) -> None:
        self.data["steps"], count = _pack_table(self._step_columns(), self._room)
        if count < self._rows:
            self._warn(f"only the first {count:,} steps, for its readout", count < _MOST_ROWS)

    def _step_columns(self) -> dict[str, Array]:
        count = min(self._rows, _MOST_ROWS + 1)
        table = self._run.first_rows(count)
        x, y = table.cells[:count].T
        columns = {"x": x, "y": y}
        if self.data["players"]:
            columns["player"] = table.players[:count]
        if self._run.values is not None:
            columns["value"] = self._run.values[:count]
        return columns

    def _warn(self, kept: str, is_over_budget: bool) -> None:
        self.is_over_budget |= is_over_budget
        advice = _RAISE_BUDGET if is_over_budget else ", which is the most that a page can hold"
        self.warnings.append(f"the page keeps {kept}{advice}")


def _pack_table(columns: Mapping[str, Array], most_bytes: float) -> tuple[dict[str, Any], int]:
    """Pack the first rows of a table, about as many as fit. Return them, and their number."""
    total = len(columns["x"])
    count = min(total, _MOST_ROWS)
    while True:
        packed = {name: pack_column(column[:count]) for name, column in columns.items()}
        table = {"isWhole": count == total, "columns": packed}
        size = size_of(table)
        if size <= most_bytes or not count:
            return table, count
        count = max(0, int(count * 0.95 * most_bytes / size))
