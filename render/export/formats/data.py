"""Formats that hold a simulation's numbers instead of a picture: CSV, JSON and OEIS b-files.

None of them holds a recipe. The user's own files often end in .json or .txt too, so those two
formats look at a file's contents before they agree to replace it.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from render.base import limits
from render.base.errors import quoted, suggestion
from render.base.lazy import Array, np
from render.base.progress import listener
from render.export.files.ownership import read_head
from render.export.output import ExportContext, Output
from render.schema.containers import Nullable
from render.schema.nodes import normalise
from render.schema.scalars import Integer, Name, parse_number
from render.schema.sections import setting
from render.schema.text_cleanup import decode
from render.sim.run import Run, Simulation

_ROWS_AT_ONCE = 100_000
_LEAST_BYTES_PER_CSV_ROW = 12
# A b-file that we wrote begins with a line of two integers, or is empty.
_BFILE_START = rb"-?\d+ -?\d+\n|\Z"
# The sequences that every simulation has, besides one for each named faction or walker.
_COMMON_SEQUENCES = ("route", "unvisited")


class Csv(Output):
    """A table with a row for each step: its number, label, x and y, and any faction or walker."""

    chunking = None
    reads_rows = True

    def least_bytes(self, duration: float, steps: int) -> float:
        return steps * _LEAST_BYTES_PER_CSV_ROW

    def write(self, context: ExportContext, path: Path) -> None:
        import csv

        table = context.run.table
        simulation = context.run.simulation
        row_count = len(table.labels)
        names = np.array([escape_formula(player.name) for player in simulation.players], object)
        headings = ["step", "label", "x", "y"]
        has_player_column = simulation.has_colours
        if has_player_column:
            headings.append(simulation.player_noun)
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(headings)
            for start in range(0, row_count, _ROWS_AT_ONCE):
                end = min(start + _ROWS_AT_ONCE, row_count)
                x, y = table.cells[start:end].T
                columns = [np.arange(start, end), table.labels[start:end], x, y]
                if has_player_column:
                    columns.append(names[table.players[start:end]])
                writer.writerows(zip(*(column.tolist() for column in columns), strict=True))
                context.progress(end, row_count)


def escape_formula(text: str) -> str:
    """Put an apostrophe before a CSV cell that a spreadsheet would otherwise run as a formula.

    This guards against CSV injection. A plain signed number is left as it is.
    """
    if not text.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r")):
        return text
    is_plain_number = "/" not in text and parse_number(text) is not None
    return text if is_plain_number else f"'{text}"


class Json(Output):
    """The facts about the simulation, as JSON: how it stopped, and its counts."""

    chunking = None
    reads_only_facts = True

    def conflict_at(self, path: Path, is_named: bool) -> str:
        if not is_named and os.path.isfile(path) and _is_other_json(path):
            return f"the facts would replace {path}, which render did not write"
        return super().conflict_at(path, is_named)

    def write(self, context: ExportContext, path: Path) -> None:
        import json

        text = json.dumps(context.run.facts, indent=2, ensure_ascii=False)
        path.write_text(text + "\n", encoding="utf-8", newline="\n")


def _is_other_json(path: Path) -> bool:
    """Return whether a file holds other data, such as a scene. Facts always begin with `stop`."""
    text = decode(read_head(path, limits.FILE_BYTES.most))
    first_key = re.search(r"""(\w+)["']?\s*:""", text)
    return first_key is not None and first_key[1] != "stop"


class BFile(Output):
    """A sequence of labels as an OEIS b-file, NAME.txt, with n and a(n) on each line."""

    chunking = None
    reads_rows = True
    ending = "txt"

    of: str | None = setting(
        Nullable(Name(), "auto"),
        None,
        "The sequence to write. route is every label in the order of play, and the name of a "
        "faction or walker gives only its labels. unvisited is the unused labels below the highest "
        "one used, and in a game it stops before the first square that could still be taken. auto "
        "is the route of a walk, or the first faction of a game.",
    )
    offset: int = setting(
        Integer(-limits.LABEL.most, limits.LABEL, usual=(0, 1)),
        1,
        "The index n of the first term.",
    )

    def check_simulation(self, simulation: Simulation) -> None:
        player_names = [normalise(player.name) for player in simulation.players if player.name]
        known = [*_COMMON_SEQUENCES, *player_names]
        if self.of and normalise(self.of) not in known:
            cause = f"there is no sequence called {quoted(self.of)}"
            raise self.error("of", cause, suggestion(self.of, known))

    def conflict_at(self, path: Path, is_named: bool) -> str:
        would_replace_unasked = not is_named and os.path.isfile(path)
        if would_replace_unasked and not re.match(_BFILE_START, read_head(path, 100)):
            return f"the b-file would replace {path}, which render did not write"
        return super().conflict_at(path, is_named)

    def write(self, context: ExportContext, path: Path) -> None:
        steps = context.run.steps
        written = 0
        with path.open("w", encoding="ascii", newline="\n") as file:
            for terms in self._term_batches(context.run):
                numbered = enumerate(terms.tolist(), self.offset + written)
                file.writelines(f"{n} {term}\n" for n, term in numbered)
                written += len(terms)
                context.progress(min(written, steps), steps + 1)

    def _term_batches(self, run: Run) -> Iterator[Array]:
        """Yield the terms of the chosen sequence, a batch at a time."""
        labels, _, players = run.table
        player_names = [normalise(player.name) for player in run.simulation.players]
        sequence = normalise(self.of or run.simulation.default_sequence)
        if sequence in player_names:
            labels = labels[players == player_names.index(sequence)]
        elif sequence == "unvisited":
            yield from self._unvisited_batches(run)
            return
        for start in range(0, len(labels), _ROWS_AT_ONCE):
            yield labels[start : start + _ROWS_AT_ONCE]

    def _unvisited_batches(self, run: Run) -> Iterator[Array]:
        """Yield the labels of the board's unused squares, up to the highest label that was used.

        A game that was cut short stops sooner, at the first square that is not final.
        """
        first_label = run.simulation.board.first
        used = np.unique(run.table.labels) - first_label
        end = int(used[-1])
        if run.first_open is not None:
            end = min(end, run.first_open)
        elif run.stop == "limit":
            listener().warn(
                "the limit cut the walk short, so it may later visit squares that the b-file lists "
                "as unvisited: raise simulation.limit, and trust only the terms that stay the same"
            )
        limits.UNVISITED.enforce(end, "lower simulation.limit", self.place("of"))
        for start in range(0, end, _ROWS_AT_ONCE):
            indices = np.arange(start, min(end, start + _ROWS_AT_ONCE))
            is_unused = used[np.searchsorted(used, indices)] != indices
            unused = indices[is_unused]
            is_on_board = run.region.contains(run.region.numbering.cells(unused))
            yield unused[is_on_board] + first_label
