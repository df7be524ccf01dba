"""The scene's `data`: a value for some of the board's squares."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from render.base import limits
from render.base.errors import SceneError, SourceLocation
from render.base.lattices import Cells
from render.base.lazy import Array, np
from render.sim.board import Board
from render.sim.tables.numbers import Numbers, table_of

if TYPE_CHECKING:
    from render.sim.tables.reader import NumberTable

# The largest coordinate in a table. Within it, every board's labels are exact.
_FARTHEST = 30_000_000


def look_up_sorted(known: Array, values: Array, wanted: Array, missing: float) -> Array:
    """Return the entry of `values` for each wanted number, or `missing` if it is not in `known`.

    This is a binary search, so `known` must be in rising order. It must not be empty.
    """
    nearest = np.minimum(np.searchsorted(known, wanted), len(known) - 1)
    return np.where(known[nearest] == wanted, values[nearest], missing)


class Data:
    """The labels that have a value, in rising order, and their values.

    It is compared and hashed by its `source`, which is the table that it was read from.
    """

    def __init__(self, source: Numbers, labels: Array, values: Array) -> None:
        self.source = source
        self.labels = labels
        self.values = values

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Data) and self.source == other.source

    def __hash__(self) -> int:
        return hash(self.source)

    def at(self, labels: Array) -> Array:
        """Return each label's value, or NaN where it has none."""
        return look_up_sorted(self.labels, self.values, labels, np.nan)


def cells_in(table: NumberTable, x_column: int, y_column: int) -> Cells:
    """Read two columns of a table as N × 2 coordinates."""
    x = table.integers(x_column, "x", _FARTHEST)
    y = table.integers(y_column, "y", _FARTHEST)
    return np.stack([x, y], axis=-1)


def labels_in(table: NumberTable, column: int) -> Array:
    """Read a column of a table as labels."""
    return table.integers(column, "a label", limits.LABEL.most)


def _column_roles(table: NumberTable) -> dict[str, int]:
    """Return the index of the column "value", and of "label" or "x" and "y" if there are any.

    A header decides, if it says which columns identify the squares. The value is then the column
    called value or data, or else the last other one. Otherwise the table's width decides.
    """
    named = {name: column for column, name in enumerate(table.headings)}
    square_columns = ["label"] if "label" in named else ["x", "y"]
    others = [column for name, column in named.items() if name not in ("label", "x", "y")]
    if others and all(name in named for name in square_columns):
        value = named.get("value", named.get("data", others[-1]))
        return {**{name: named[name] for name in square_columns}, "value": value}
    if table.width > 3:
        cause = f"this table has {table.width} columns, and no header that says which to use"
        fix = "name them label and value, or x, y and value"
        raise SceneError(cause, fix, SourceLocation(table.source))
    names = [["value"], ["label", "value"], ["x", "y", "value"]][table.width - 1]
    return {name: column for column, name in enumerate(names)}


@lru_cache(maxsize=2)
def data_on(board: Board, numbers: Numbers) -> Data:
    """Read a table as the data of a board. A square with two values is an error.

    Rows for squares that the board does not number, such as a b-file's n = 0, are left out.
    """
    table = table_of(numbers, "data")
    roles = _column_roles(table)
    values = table.numbers(roles["value"])
    if "x" in roles:
        labels = board.numbering.indices(cells_in(table, roles["x"], roles["y"])) + board.first
    elif "label" in roles:
        labels = labels_in(table, roles["label"])
    else:
        labels = board.first + np.arange(len(table))
    rows = np.argsort(labels, kind="stable")
    rows = rows[labels[rows] >= board.first]
    if not len(rows):
        cause = f"none of these squares is on the board, whose first label is {board.first}"
        raise table.error(0, cause, "check the columns, and simulation.board")
    repeats = np.flatnonzero(np.diff(labels[rows]) == 0)
    if len(repeats):
        # Report the repeat that comes first in the file.
        first = repeats[rows[repeats + 1].argmin()]
        earlier = table.line_of(rows[first])
        cause = f"square {labels[rows[first]]} has a value already, on line {earlier}"
        raise table.error(rows[first + 1], cause, "remove one of the two")
    return Data(numbers, labels[rows], values[rows])
