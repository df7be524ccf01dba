"""Reads tables as people save them: b-files, exports from spreadsheets, and pasted lists."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice

from render.base import limits
from render.base.errors import SceneError, SourceLocation, quoted
from render.base.lazy import Array, np
from render.schema.nodes import normalise
from render.sim.tables.arrays import WIDEST_TABLE

HEADINGS = {"label", "x", "y", "value", "walker", "step", "n"}
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)
# What is never a heading: a number, a mistyped one, or a sign that one is missing.
_MISSING = r"[-—?]|#?n[/.]?a\.?|#\S+[!?]|-?(nan|inf)|null|none|missing|unknown"
_VALUE = re.compile(rf"[$€£<>]?{_NUMBER.pattern}[a-z%]?[a-z]?|{_MISSING}", re.IGNORECASE)
# A number such as 1,234 or 1.234, whose mark could be for either thousands or decimals.
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
# A spreadsheet's errors, such as #N/A, start like a comment. So does a column that is called #.
_COMMENT = re.compile(r"(?<![,;])#(?!N/A|[A-Z/0]+[!?]|[,;\t]).*")
# Turns typographic dashes and spaces into plain ones, and deletes invisible characters.
_PLAIN_CHARACTERS = str.maketrans("−–\u00a0\u202f\u2009", "--   ", "\ufeff\u200b\x1a")
# A line with nothing else is blank. The backtick is for Markdown's fences.
_FILLERS = ' \t,;"`'


class NumberTable:
    """A table in columns, which stay text until they are asked for. Errors point at its lines."""

    def __init__(self, text: str, source: str, is_file: bool) -> None:
        self.source = source
        self._is_file = is_file
        breaks = max(text.count("\n"), text.count("\r"))
        limits.TABLE_ROWS.enforce(breaks, "use a shorter table", SourceLocation(source))
        # The csv module's own limit on a cell is 131,072 characters, for the whole process.
        csv.field_size_limit(max(csv.field_size_limit(), limits.TABLE_BYTES.most))
        self.lines = re.split("\r\r\n|\r\n|[\r\n]", text.translate(_PLAIN_CHARACTERS))
        self.preamble, self.separator, self.headings = _layout(self.lines)
        # The line of the source that each row starts on, counted from 1.
        self.line_numbers: list[int] = []
        self._fill(self._rows())

    @property
    def names_squares(self) -> bool:
        """Whether the header says which columns identify the squares."""
        return bool({"label", "a(n)"} & {*self.headings}) or {"x", "y"} <= {*self.headings}

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """Yield the line number and the cells of each row that is neither blank nor a comment."""
        lines = islice(enumerate(self.lines, 1), self.preamble, None)
        is_csv = bool(self.headings) and self.separator != " "
        starts_with_text = is_csv and self.headings[0] not in HEADINGS
        for number, line in lines:
            if "#" in line:
                is_row = line.lstrip()[0] != "#" or (starts_with_text and line[1:2].isalnum())
                line = _without_csv_comment(line) if is_csv and is_row else _COMMENT.sub("", line)
            try:
                if line.strip(_FILLERS):
                    yield number, _split(line, self.separator, lines)
            except csv.Error:
                fix = 'close it at the end of its cell, and write "" for a quote inside'
                self.line_numbers.append(number)
                raise self.error(-1, "a quote here is not matched", fix) from None

    def _fill(self, rows: Iterator[tuple[int, list[str]]]) -> None:
        """Fill the columns. Those that are empty, and have none of the `HEADINGS`, are dropped."""
        if not (opening := list(islice(rows, 2))):
            fix = "give rows like 1 10, or a CSV with a header"
            raise SceneError("this table has no rows of numbers", fix, SourceLocation(self.source))
        width = len(self.headings or opening[0][1])
        rows = chain(opening, rows)
        if not self.headings and (width > WIDEST_TABLE or (width > 3 and len(opening) == 1)):
            rows = ((number, [cell]) for number, cells in rows for cell in cells)
            width = 1
        fix = "remove the columns that are not needed"
        limits.TABLE_CELLS.enforce(width * len(self.lines), fix, SourceLocation(self.source))
        columns: list[list[str]] = [[] for _ in range(width)]
        for number, cells in rows:
            self.line_numbers.append(number)
            if len(cells) > width:
                cause = f"this row has {len(cells)} values, and the table's first has {width}"
                raise self.error(-1, cause, "with decimal commas, separate values by semicolons")
            for column, cell in zip(columns, cells + [""] * (width - len(cells)), strict=True):
                column.append(cell)
        named = [index for index, name in enumerate(self.headings) if name in HEADINGS]
        kept = [index for index, cells in enumerate(columns) if index in named or any(cells)]
        if len(kept) == 1:  # A lone column has another meaning, so it is not left by accident.
            kept = sorted({*kept, *(index for index, name in enumerate(self.headings) if name)})
        self.columns = [columns[index] for index in kept]
        self.headings = [name for index, name in enumerate(self.headings) if index in kept]
        self.width = len(kept)

    def line_of(self, row: int) -> int:
        """Return the line of the source that a row starts on, counted from 1."""
        return self.line_numbers[row]

    def error(self, row: int, cause: str, fix: str, cell: str = "") -> SceneError:
        """Return an error that points at a row's line, or at the text `cell` within it."""
        number = self.line_numbers[row]
        line = self.lines[number - 1]
        place = SourceLocation(self.source, number, line.find(cell) + 1, len(cell or line), line)
        return SceneError(cause, fix, place)

    @contextmanager
    def reading_by_position(self, roles: Sequence[str], renaming: str) -> Iterator[None]:
        """Explain, in any error, that columns with unknown headings were taken to be `roles`.

        `renaming` says which headings would settle it.
        """
        try:
            yield
        except SceneError as error:
            if len(roles) < 2 or not self.headings or self.names_squares:
                raise
            order = f"{', '.join(roles[:-1])} and {roles[-1]}"
            cause = f"{error.cause} (with these headings, the columns are read as {order})"
            fix = f"if the columns are something else, {renaming}; otherwise {error.fix}"
            raise SceneError(cause, fix, error.place) from None

    def words(self, column: int) -> list[str]:
        """Return a column as text. An empty cell is an error."""
        cells = self.columns[column]
        if not all(cells):
            raise self.error(cells.index(""), "a value is missing", "add it, or remove the row")
        return cells

    def numbers(self, column: int) -> Array:
        """Return a column as finite floats. A decimal comma is accepted if it is unambiguous."""
        cells = self.words(column)
        if self._is_file:
            cells = _without_thousands_marks(cells)
        texts = (cell.replace(",", ".") if _NUMBER.fullmatch(cell) else "nan" for cell in cells)
        values = np.array(list(map(float, texts)))
        if not np.isfinite(values).all():
            row = int(np.isfinite(values).argmin())
            what = "not a number" if np.isnan(values[row]) else "too large"
            fix = "write it like 1234.5, or remove the row"
            raise self.error(row, f"{quoted(cells[row])} is {what}", fix, cells[row])
        commas = [cell for cell in cells if "," in cell]
        points = [cell for cell in cells if "." in cell]
        if commas and points:
            cause = "this column has both points and commas, so one of them may mark thousands"
            raise self.error(cells.index(points[0]), cause, "write numbers like 1234.5", points[0])
        # Semicolons suggest decimal commas. So does 1.200 beside 950, which would be 950.000.
        is_uneven = len(points) < len(cells) and any(cell.endswith("0") for cell in points)
        doubts_points = self.separator == ";" or (is_uneven and self.separator != ",")
        marked = (commas if self.separator != ";" else []) or (points if doubts_points else [])
        if marked and (commas or self._is_file) and all(map(_THOUSANDS.fullmatch, marked)):
            cause = f"the {'comma' if commas else 'point'} could mark thousands or decimals"
            fix = f"for thousands, remove it in each row; for decimals, write {marked[0]}0"
            raise self.error(cells.index(marked[0]), cause, fix, marked[0])
        return values


class ArrayTable(NumberTable):
    """A table that is already rows × columns of floats. It has no lines, and no headings."""

    def __init__(self, array: Array, source: str) -> None:
        self._items_in_row = array.shape[1] if array.shape[1] > WIDEST_TABLE else 1
        self._array = array.reshape(-1, 1) if array.shape[1] > WIDEST_TABLE else array
        self.source = source
        self.width = self._array.shape[1]
        self.preamble = 0
        self.headings = []
        self.lines = []

    def line_of(self, row: int) -> int:
        return int(row) % len(self._array) // self._items_in_row + 1

    def error(self, row: int, cause: str, fix: str, cell: str = "") -> SceneError:
        return SceneError(cause, fix, SourceLocation(self.source, self.line_of(row)))

    def words(self, column: int) -> list[str]:
        return [f"{number:.17g}" for number in self._array[:, column].tolist()]

    def numbers(self, column: int) -> Array:
        values = self._array[:, column].copy()
        if not np.isfinite(values).all():
            row = int(np.isfinite(values).argmin())
            raise self.error(
                row, f'"{values[row]}" is not a number', "replace it, or remove the row"
            )
        return values


def _without_csv_comment(row: str) -> str:
    """Remove a CSV row's comment. # is text, unless it stands alone in the last cell."""
    last_cell = max(map(row.rfind, ',;\t"')) + 1
    start = row.find(" # ", last_cell)
    return row if start < 0 else row[:start]


def _without_thousands_marks(cells: list[str]) -> list[str]:
    """Remove the marks for thousands from a column, if a number such as 1.234,5 shows which it is.

    The column is left as it is unless every use of that mark fits.
    """
    both = next((cell for cell in cells if "," in cell and "." in cell), None)
    if both is None:
        return cells
    thousands, decimal = sorted(".,", key=both.index)
    grouped = re.compile(rf"[-+]?[1-9]\d{{0,2}}([{thousands}]\d{{3}})+([{decimal}]\d+)?")
    if not all(grouped.fullmatch(cell) for cell in cells if thousands in cell):
        return cells
    return [cell.replace(thousands, "") for cell in cells]


def _split(line: str, separator: str, later: Iterable[tuple[int, str]] = ()) -> list[str]:
    """Split a row, and drop empty cells at its end. Given `later` lines, quotes must be closed."""
    if separator == " " or (separator == "\t" and not re.search('[\t"]', line)):
        return _COMMENT.sub("", line).replace('"', "").split()
    cells = line.split(separator)
    if '"' in line:
        # The csv module allows spaces before a quoted cell, but not after it.
        padded_end = f'" +(?={separator}|$)'
        lines = (re.sub(padded_end, '"', text) + "\n" for _, text in chain([(0, line)], later))
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=bool(later))
        cells = next(reader)
    while cells and not cells[-1].strip():
        cells.pop()
    return [cell.strip() for cell in cells]


def _layout(lines: list[str]) -> tuple[int, str, list[str]]:
    """Return how many lines come before the rows, the separator, and the normalised headings.

    One line decides: a header that names the squares' columns, or else the first row of values.
    The lines above that row are titles, and the last of them is the header if it is wide enough.
    """
    filled = (pair for pair in enumerate(lines, 1) if _COMMENT.sub("", pair[1]).strip(_FILLERS))
    title_number, title = 0, ""
    for number, line in islice(filled, 1000):
        line = line[:10_000]
        splits = {
            mark: list(map(normalise, _split(line, mark))) for mark in ";\t, " if mark in line
        }
        separator = max(splits, key=lambda mark: _fit(splits[mark]), default=" ")
        cells = list(map(normalise, _split(line, separator)))
        names_squares = separator != " " and ("label" in cells or {"x", "y"} <= set(cells))
        if names_squares or (set(cells) <= HEADINGS and cells != ["label"]):
            return number, separator, cells
        header = list(map(normalise, _split(title, separator)))
        is_value = [bool(_VALUE.fullmatch(cell)) for cell in cells]
        starts_row = is_value[0] and (separator != " " or 2 * sum(is_value) >= len(cells))
        if starts_row or (any(is_value) and len(header) == len(cells) > 1):
            if len(header) == len(cells) or (len(header) > len(cells) and separator != " "):
                return title_number, separator, header
            return number - 1, separator, []
        title_number, title = number, line
    return len(lines), " ", []


def _fit(cells: list[str]) -> tuple[list[bool], int, int]:
    """Score a way to split a line: by its first cell, its values and headings, and its brevity."""
    known = [cell in HEADINGS or bool(_VALUE.fullmatch(cell)) for cell in cells]
    return known[:1], sum(known), -len(cells)
