"""The scene's `data`: a value for some of the board's squares."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from render.base import limits
from render.base.errors import SceneError, SourceLocation, quoted
from render.base.lattices import Cells
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.schema.scalars import parse_number
from render.sim.labelling import NO_LABEL, Labelling
from render.sim.tables.numbers import Numbers, table_of
from render.sim.tables.picture import BoardPicture

if TYPE_CHECKING:
    from render.sim.tables.reader import NumberTable

# The largest coordinate in a table. Within it, every board's labels are exact.
_FARTHEST = 30_000_000
_RENAMING = "name the ones to use label and value, or x, y and value"

# What the scene's `data` is read from.
DataSource = Numbers | BoardPicture


def look_up_sorted(known: Array, values: Array, wanted: Array, missing: float) -> Array:
    """Return the entry of `values` for each wanted number, or `missing` if it is not in `known`.

    This is a binary search, so `known` must be in rising order. It must not be empty.
    """
    nearest = np.minimum(np.searchsorted(known, wanted), len(known) - 1)
    return np.where(known[nearest] == wanted, values[nearest], missing)


class Data:
    """The labels that have a value, in rising order, and their values.

    It is compared and hashed by its `source`, which is the table or the picture that it is from.
    """

    source: DataSource

    @property
    def columns(self) -> tuple[Array, Array]:
        """Its labels and its values."""
        raise NotImplementedError

    @property
    def labels(self) -> Array:
        """The labels that have a value, in rising order."""
        return self.columns[0]

    @property
    def values(self) -> Array:
        """The value of each of `labels`."""
        return self.columns[1]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Data) and self.source == other.source

    def __hash__(self) -> int:
        return hash(self.source)

    def at(self, labels: Array) -> Array:
        """Return each label's value, or NaN where it has none."""
        return look_up_sorted(*self.columns, labels, np.nan)


class TableData(Data):
    """The data in a table."""

    def __init__(self, source: Numbers, labels: Array, values: Array) -> None:
        self.source = source
        self._columns = (labels, values)

    @property
    def columns(self) -> tuple[Array, Array]:
        return self._columns


class PictureData(Data):
    """A picture's luminance on each square. `labelled` gives the board's labelling and first label.

    It is worked out on first use, so a scene is quick to check and small to send to a worker.
    """

    source: BoardPicture

    def __init__(self, source: BoardPicture, labelled: Callable[[], tuple[Labelling, int]]) -> None:
        self.source = source
        self._labelled = labelled

    @property
    def columns(self) -> tuple[Array, Array]:
        return _luminance_on(*self._labelled(), self.source)


@lru_cache(maxsize=8)
def _luminance_on(
    labelling: Labelling, first_label: int, picture: BoardPicture
) -> tuple[Array, Array]:
    """Return the labels of the squares under a picture, in rising order, and their luminances."""
    luminance = picture.values(labelling.lattice)
    cells = luminance.cells
    labels = labelling.labels_at(labelling.indices(cells), first_label)
    rows = np.argsort(labels)
    rows = rows[labels[rows] != NO_LABEL]
    if not len(rows):
        cause = "the picture covers none of the board's squares"
        raise picture.error("center", cause, "change data.center, or use a larger data.span")
    return labels[rows], luminance.on_cells(cells[rows])[:, 0]


def _integers(table: NumberTable, column: int, what: str, most: int) -> Array:
    """Read a column as integers from -`most` to `most`. Errors call a value `what`."""
    values = table.numbers(column)
    is_wrong = (values % 1 != 0) | (np.abs(values) > most)
    if is_wrong.any():
        row = int(is_wrong.argmax())
        cell = table.words(column)[row]
        cause = f"{what} must be a whole number, at most {most:,}, and not {quoted(cell)}"
        raise table.error(row, cause, "correct it, or check the order of the columns", cell)
    return values.astype(np.int64)


def cells_in(table: NumberTable, x_column: int, y_column: int) -> Cells:
    """Read two columns of a table as N × 2 coordinates."""
    x = _integers(table, x_column, "x", _FARTHEST)
    y = _integers(table, y_column, "y", _FARTHEST)
    return np.stack([x, y], axis=-1)


def labels_in(table: NumberTable, column: int) -> Array:
    """Read a column of a table as labels."""
    return _integers(table, column, "a label", limits.LABEL.most)


def _column_roles(table: NumberTable) -> dict[str, int]:
    """Return the index of the column "value", and of "label" or "x" and "y" if there are any.

    A header decides, if it says which columns identify the squares. The value is then the column
    called value or data, or else the last other one. Otherwise the table's width decides.
    """
    named = {name: column for column, name in enumerate(table.headings)}
    if "label" not in named and named.keys() >= {"n", "a(n)"}:  # These are the OEIS's names.
        return {"label": named["n"], "value": named["a(n)"]}
    square_columns = ["label"] if "label" in named else ["x", "y"]
    others = [column for name, column in named.items() if name not in ("label", "x", "y")]
    if others and all(name in named for name in square_columns):
        value = named.get("value", named.get("data", others[-1]))
        return {**{name: named[name] for name in square_columns}, "value": value}
    if "value" in named and not named.keys() & {"label", "x", "y"}:
        first_row = (cells[0] for cells in table.columns)
        if sum(parse_number(cell.replace(",", ".")) is not None for cell in first_row) <= 1:
            return {"value": named["value"]}  # The other columns are only notes.
    has_misplaced_value = "value" in table.headings[:-1]
    if table.width > 3 or has_misplaced_value:
        cause = f"this table has {table.width} columns, and no header that says which to use"
        raise SceneError(cause, _RENAMING, SourceLocation(table.source))
    names = [["value"], ["label", "value"], ["x", "y", "value"]][table.width - 1]
    return {name: column for column, name in enumerate(names)}


def _refuse_gaps(table: NumberTable) -> None:
    """Refuse an empty cell in a lone column, which would move later values to other squares."""
    if len(set(table.line_numbers)) < len(table.line_numbers):
        return  # It is a pasted list, in which blank lines only separate paragraphs.
    for number, line in enumerate(table.lines[: table.line_numbers[-1]], 1):
        is_among_rows = number > table.preamble or (line == '""' and not table.headings)
        if is_among_rows and not line.strip(' \t,;"'):
            cause = "a value is missing, so later values would move to other squares"
            fix = "add it, remove the line, or give the table a column of labels"
            raise SceneError(cause, fix, SourceLocation(table.source, number, text=line))


def _refuse_decimal_commas(table: NumberTable) -> None:
    """Refuse rows such as 1,5 under a lone heading, which could be one number or two."""
    above = table.lines[table.preamble - 1].strip() if table.preamble else ""
    rows = (table.lines[number - 1] for number in table.line_numbers)
    is_heading = above[:1].isalpha() and not table.headings and above.lower() != "sep=,"
    if is_heading and all(re.fullmatch(r"-?\d+,\d+", row.strip()) for row in rows):
        cause = "this could be one value with a decimal comma, or a label and a value"
        raise table.error(0, cause, "make the line above either value or label,value")


class DataRows(NamedTuple):
    """The rows of a table of data. They name their squares by cell, by label or not at all."""

    table: NumberTable
    cells: Cells | None
    labels: Array | None
    values: Array


def squares_in(numbers: Numbers) -> DataRows:
    """Read a table's values, and whatever says which square each belongs to."""
    table = table_of(numbers, "data")
    roles = _column_roles(table)
    with table.reading_by_position(list(roles), _RENAMING):
        values = table.numbers(roles["value"])
        if "x" in roles:
            return DataRows(table, cells_in(table, roles["x"], roles["y"]), None, values)
        if "label" in roles:
            if table.lines:
                _refuse_decimal_commas(table)
            return DataRows(table, None, labels_in(table, roles["label"]), values)
        if table.lines:  # An array has none.
            _refuse_gaps(table)
        return DataRows(table, None, None, values)


@lru_cache(maxsize=2)
def data_on(labelling: Labelling, first_label: int, numbers: Numbers) -> Data:
    """Read a table as the data of a board. A square with two values is an error.

    Rows for squares that the board does not number, such as a b-file's n = 0, are left out.
    """
    table, cells, labels, values = squares_in(numbers)
    if cells is not None:
        indices = labelling.indices(cells)
    elif labels is not None:
        indices = labelling.indices_of_labels(labels, first_label)
    else:
        indices = np.arange(len(values))
    labels = labelling.labels_at(indices, first_label)
    rows = np.argsort(labels, kind="stable")
    rows = rows[labels[rows] != NO_LABEL]
    if not len(rows):
        cause = f"none of these squares is on the board, whose first label is {first_label}"
        raise table.error(0, cause, "check the columns, and simulation.board")
    repeats = np.flatnonzero(np.diff(labels[rows]) == 0)
    if len(repeats):
        # Report the repeat that comes first in the file.
        first = repeats[rows[repeats + 1].argmin()]
        earlier = table.line_of(rows[first])
        cause = f"square {labels[rows[first]]} has a value already, on line {earlier}"
        raise table.error(rows[first + 1], cause, "remove one of the two")
    return TableData(numbers, labels[rows], values[rows])
