"""Reads tables as people save them: b-files, exports from spreadsheets, and pasted lists.

Comments and blank rows are dropped. The separator is guessed from the last rows. Rows of words
before the first row of numbers are titles, and the last of those is the header if it is as wide as
the table.
"""

from __future__ import annotations

import csv
import math
import re
from collections.abc import Iterator, Sequence
from itertools import chain

from render.base import limits
from render.base.errors import SceneError, SourceLocation, quoted
from render.base.lazy import Array, np
from render.schema.nodes import normalise

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)
# A number such as 1,234, whose comma could mark either thousands or decimals.
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
# A spreadsheet's errors, such as #N/A, start like a comment.
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?]).*")
_KNOWN_HEADINGS = {"label", "x", "y"}
# Turns typographic dashes and spaces into plain ones, and deletes invisible characters.
_PLAIN_CHARACTERS = str.maketrans("−–\u00a0\u202f\u2009", "--   ", "\ufeff\u200b\x1a")
# With no header, rows that are wider than this are one long list, as the OEIS prints it.
_WIDEST = 5
# How many of the last rows the separator is guessed from.
_ROWS_SAMPLED = 50


class NumberTable:
    """A table split into columns, whose errors point at the lines of its `source`.

    Its cells stay text until a column is asked for, since other columns may hold anything.
    """

    def __init__(self, text: str, source: str) -> None:
        self.source = source
        breaks = max(text.count("\n"), text.count("\r"))
        limits.TABLE_ROWS.enforce(breaks, "use a shorter table", SourceLocation(source))
        self._lines = re.split("\r\r\n|\r\n|[\r\n]", text.translate(_PLAIN_CHARACTERS))
        kept = (_COMMENT.sub("", line) if "#" in line else line for line in self._lines)
        filled = {number: line for number, line in enumerate(kept, 1) if line.strip(' \t,;"`')}
        self._separator = _separator_of(list(filled.values())[-_ROWS_SAMPLED:])
        # The columns' names in their normalised form, or none if there is no header.
        self.headings: list[str] = []
        # The line of the source that each row came from, counted from 1.
        self._line_numbers: list[int] = []
        self._columns: list[list[str]] = []
        rows = ((number, self._split(line)) for number, line in filled.items())
        self._fill(rows, max(filled, default=0))

    def _split(self, line: str) -> list[str]:
        """Split a line into cells, without any empty ones at its end."""
        if self._separator is None:
            cells = line.split()
        elif '"' in line and len(line) < csv.field_size_limit():
            cells = next(csv.reader([line], delimiter=self._separator, skipinitialspace=True))
        else:
            cells = line.split(self._separator)
        while not cells[-1].strip() and len(cells) > 1:
            cells.pop()
        return cells

    def _fill(self, rows: Iterator[tuple[int, list[str]]], last_line: int) -> None:
        """Find the header, and fill the columns from (line number, cells) rows.

        Columns that are wholly empty are dropped.
        """
        header: list[str] = []
        for first_line, first_cells in rows:  # noqa: B007
            is_headed = len(header) == len(first_cells) and _KNOWN_HEADINGS & set(_headings(header))
            if is_headed or _is_data(first_cells, len(header)):
                break
            header = first_cells
        else:
            fix = "give rows like 1 10, or a CSV with a header"
            raise SceneError("this table has no rows of numbers", fix, SourceLocation(self.source))
        width = len(first_cells)
        rows = chain([(first_line, first_cells)], rows)
        if len(header) == width or (len(header) > width and self._separator):
            self.headings = _headings(header)
            width = len(header)
        elif width > _WIDEST or (width > 3 and first_line == last_line):
            rows = ((number, [cell]) for number, cells in rows for cell in cells)
            width = 1
        self._columns = [[] for _ in range(width)]
        for number, cells in rows:
            self._line_numbers.append(number)
            if len(cells) > width:
                cause = f"this row has {len(cells)} values, and the table's first has {width}"
                raise self.error(-1, cause, "with decimal commas, separate values by semicolons")
            cells += [""] * (width - len(cells))
            for column, cell in zip(self._columns, cells, strict=True):
                column.append(cell)
        kept = [index for index, cells in enumerate(self._columns) if any(map(str.strip, cells))]
        self._columns = [self._columns[index] for index in kept]
        self.headings = [heading for index, heading in enumerate(self.headings) if index in kept]

    def __len__(self) -> int:
        return len(self._line_numbers)

    @property
    def width(self) -> int:
        """Its number of columns."""
        return len(self._columns)

    def error(self, row: int, cause: str, fix: str, cell: str = "") -> SceneError:
        """Return an error that points at a row's line, or at the text `cell` within it."""
        number = self._line_numbers[row]
        line = self._lines[number - 1]
        place = SourceLocation(self.source, number, line.find(cell) + 1, len(cell or line), line)
        return SceneError(cause, fix, place)

    def line_of(self, row: int) -> int:
        """Return the line of the source that a row came from, counted from 1."""
        return self._line_numbers[row]

    def words(self, column: int) -> list[str]:
        """Return a column as text. An empty cell is an error."""
        cells = [cell.strip(' \t"') for cell in self._columns[column]]
        if not all(cells):
            raise self.error(
                cells.index(""), "a value is missing here", "add it, or remove the row"
            )
        return cells

    def numbers(self, column: int) -> Array:
        """Return a column as finite floats. A decimal comma is accepted if it is unambiguous."""
        cells = self.words(column)
        commas = [cell for cell in cells if "," in cell]
        if commas and self._separator != ";" and all(map(_THOUSANDS.fullmatch, commas)):
            cause = f"the comma in {commas[0]} could mark thousands or decimals"
            raise self.error(cells.index(commas[0]), cause, "write 1234 or 1.234", commas[0])
        if commas and (point := next((cell for cell in cells if "." in cell), None)):
            cause = "this column has both points and commas, so one of them may mark thousands"
            raise self.error(cells.index(point), cause, "write numbers like 1234.5", point)
        values = np.array(
            [
                float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else math.nan
                for cell in cells
            ]
        )
        if not np.isfinite(values).all():
            row = int(np.isfinite(values).argmin())
            what = "not a number" if np.isnan(values[row]) else "too large"
            cause = f"{quoted(cells[row])} is {what}"
            raise self.error(row, cause, "correct it, or start the line with #", cells[row])
        return values

    def integers(self, column: int, what: str, most: int) -> Array:
        """Return a column as integers from -`most` to `most`. Errors call a value `what`."""
        values = self.numbers(column)
        is_wrong = (values % 1 != 0) | (np.abs(values) > most)
        if is_wrong.any():
            row = int(is_wrong.argmax())
            cell = self._columns[column][row].strip()
            cause = f"{what} must be a whole number, at most {most:,}, and not {quoted(cell)}"
            raise self.error(row, cause, "correct it, or check the order of the columns", cell)
        return values.astype(np.int64)


def _separator_of(lines: Sequence[str]) -> str | None:
    """Guess the character between cells, or None for spaces.

    Only rows of numbers count, since a title may hold anything.
    """
    numeric_lines = [line for line in lines if re.match(r'[\s"]*[-+.\d]', line)]
    text = "\n".join(numeric_lines or lines[-1:])
    for separator in ";\t":
        if separator in text and not re.search(r"\d +[-+.\d]", text):
            return separator
    if "," in text and not re.search(r"\d[ \t]+[-+.\d]", text):
        return ","
    return None


def _headings(cells: Sequence[str]) -> list[str]:
    return [normalise(cell.strip('" ')) for cell in cells]


def _is_data(cells: Sequence[str], header_width: int) -> bool:
    """Return whether a row looks like data, and not like a title or a header."""
    are_numbers = [bool(_NUMBER.fullmatch(cell.strip(' \t"'))) for cell in cells]
    if are_numbers[0]:
        return 2 * sum(are_numbers) >= len(cells)
    return any(are_numbers) and len(cells) == header_width > 1
