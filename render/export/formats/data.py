from __future__ import annotations

import os
import re
from pathlib import Path

from render.base import limits
from render.base.lazy import np
from render.export.files.ownership import head_of
from render.export.output import ExportContext, Output
from render.schema.scalars import parse_number
from render.schema.text_cleanup import decode

_ROWS_AT_ONCE = 100_000
_LEAST_BYTES_A_ROW = 12


class Csv(Output):
    """One row for each step: step, label, x, y, and the faction or walker where there are such."""

    chunking = None
    reads_rows = True

    def least_bytes(self, duration: float, steps: int) -> float:
        return steps * _LEAST_BYTES_A_ROW

    def write(self, context: ExportContext, path: Path) -> None:
        import csv

        table = context.run.table
        names = np.array([inert(player.name) for player in context.run.simulation.players], object)
        headings = ["step", "label", "x", "y"]
        is_named = context.run.simulation.has_colours
        if is_named:
            headings.append(context.run.simulation.player_noun)
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(headings)
            for start in range(0, len(table.labels), _ROWS_AT_ONCE):
                end = min(start + _ROWS_AT_ONCE, len(table.labels))
                columns = [
                    np.arange(start, end),
                    table.labels[start:end],
                    *table.cells[start:end].T,
                ]
                if is_named:
                    columns.append(names[table.players[start:end]])
                writer.writerows(zip(*(column.tolist() for column in columns), strict=True))
                context.progress(end, len(table.labels))


class Json(Output):
    """The facts: how the simulation stopped, and its counts."""

    chunking = None

    def obstacle(self, path: Path, is_named: bool) -> str:
        if not is_named and os.path.isfile(path) and _is_other_data(path):
            return f"the facts would replace {path}, which render did not write"
        return super().obstacle(path, is_named)

    def write(self, context: ExportContext, path: Path) -> None:
        import json

        text = json.dumps(context.run.facts, indent=2, ensure_ascii=False)
        path.write_text(text + "\n", encoding="utf-8", newline="\n")


def _is_other_data(path: Path) -> bool:
    """Such as a scene, which may be JSON too. Facts always begin with `stop`."""
    text = decode(head_of(path, limits.FILE_BYTES.most))
    first_key = re.search(r"""(\w+)["']?\s*:""", text)
    return first_key is not None and first_key[1] != "stop"


def inert(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    is_formula = text.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{text}" if is_formula and ("/" in text or parse_number(text) is None) else text
