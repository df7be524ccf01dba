"""Formats that hold a simulation's numbers instead of a picture: CSV and JSON.

Neither holds a recipe. The user's own files often end in .json too, so that format looks at a
file's contents before it agrees to replace it.
"""

from __future__ import annotations

import os
import re
from pathlib import Path

from render.base import limits
from render.base.lazy import np
from render.export.files.ownership import read_head
from render.export.output import ExportContext, Output
from render.schema.scalars import parse_number
from render.schema.text_cleanup import decode

_ROWS_AT_ONCE = 100_000
_LEAST_BYTES_PER_CSV_ROW = 12


class Csv(Output):
    """A table with a row for each step: its number, label, x, y, and any player or value."""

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
        values = context.run.values
        if values is not None:
            headings.append("value")
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(headings)
            for start in range(0, row_count, _ROWS_AT_ONCE):
                end = min(start + _ROWS_AT_ONCE, row_count)
                x, y = table.cells[start:end].T
                columns = [np.arange(start, end), table.labels[start:end], x, y]
                if has_player_column:
                    columns.append(names[table.players[start:end]])
                if values is not None:
                    columns.append(values[start:end])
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
