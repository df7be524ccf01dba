"""Tables that are given from Python, as lists, mappings or arrays.

A small one becomes text, as if it were typed in the scene, and so a recipe holds it whole. A large
one stays an array. Like a file, it is then known by its hash.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from render.base import limits
from render.base.errors import SceneError, SourceLocation
from render.base.lazy import Array, np
from render.base.progress import listener
from render.schema.assets import Asset
from render.schema.nodes import Scalar, length_of

# What a recipe calls a large array, in place of a file's name.
ARRAY_NAME = "an array from Python"
# With no header, rows that are wider than this are one long list, as the OEIS prints it.
WIDEST_TABLE = 5
# The most characters of a table that is kept as text.
_MOST_CHARACTERS = 2_000_000
# The settings whose values are tables.
_TABLE_SETTINGS = ("data", "labels", "cells")


class ArrayAsset(Asset):
    """Rows × columns of floats, which stand in for a table's file."""

    def __init__(self, array: Array) -> None:
        # The shape goes first, since it is part of what the hash must tell apart.
        data = np.array(array.shape, "<f8").tobytes() + array.astype("<f8", copy=False).tobytes()
        super().__init__(Path(ARRAY_NAME), data, limits.TABLE_BYTES)
        self._shape = array.shape

    @property
    def array(self) -> Array:
        """The numbers, which cannot be changed."""
        return np.frombuffer(self.data, "<f8")[2:].reshape(self._shape)

    def __getstate__(self) -> dict[str, Any]:
        """Keep the bytes, since there is no file to read them from again."""
        return vars(self)


class ArrayScalar(Scalar):
    """Carries a large array through a scene's tree."""

    asset: ArrayAsset


def with_tables(value: Any, name: str = "", depth: int = 0) -> Any:
    """Return a scene given from Python, with each table of numbers as text or an `ArrayScalar`.

    A table may hold far more values than a list in a scene is allowed to. `name` is the setting
    that `value` belongs to, and `depth` is the number of lists and mappings that it is inside.
    """
    limits.NESTING.enforce(depth, "a scene needs only a few")
    if name in _TABLE_SETTINGS and (table := _as_table(value, name)):
        return table
    if isinstance(value, Mapping):
        return {
            key: with_tables(item, str(key).rpartition(".")[2], depth + 1)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [with_tables(item, "", depth + 1) for item in value]
    return value


def _as_table(value: Any, name: str) -> str | ArrayScalar:
    """Return rows of numbers as a table, or "" if `value` is anything else."""
    is_array = bool(getattr(value, "shape", None))
    if not (is_array or isinstance(value, range | list | tuple | Mapping)):
        return ""
    limits.TABLE_ROWS.enforce(length_of(value), "use a shorter table")
    if is_array:
        limits.ARRAY_NUMBERS.enforce(value.size, "use a smaller array")
        value = np.asanyarray(value)
    elif isinstance(value, Mapping):
        value = [[*_row(key), item] for key, item in value.items()]
    try:
        text = _as_text(map(_row, value))
    except OverflowError:
        raise SceneError(f"{name} has a number that is too large", "remove it") from None
    table = _as_array(value, name) if text is None else text
    if table and len(value) > 1 and (width := len(_row(value[0]))) > WIDEST_TABLE:
        listener().warn(
            f"{name} has {len(value):,} rows of {width:,} numbers, which are read as one long list "
            "and not as a picture of the board: give a mapping from (x, y) to each value, or "
            "flatten it first if a list is what you mean"
        )
    return table


def _as_text(rows: Iterable[list[Any]]) -> str | None:
    """Return rows as text, or "" if they hold anything but numbers, or None if they are many."""
    from numbers import Real

    lines = []
    length = 0
    for row in rows:
        if not all(isinstance(cell, int | float | Real) for cell in row):
            return ""
        lines.append(" ".join(f"{cell:.17g}" for cell in row) + "\n")
        length += len(lines[-1])
        if length > _MOST_CHARACTERS:
            return None
    return "".join(lines)


def _as_array(rows: Any, name: str) -> ArrayScalar:
    try:
        array = np.ma.filled(np.asanyarray(rows, np.float64), np.nan).reshape(len(rows), -1)
    except (ValueError, TypeError, OverflowError):
        fix = "give only numbers, with the same count in every row"
        raise SceneError(f"{name} is not a table of numbers", fix) from None
    limits.ARRAY_NUMBERS.enforce(array.size, "use a smaller array")
    node = ArrayScalar(ARRAY_NAME, SourceLocation(""), quoted=True)
    node.asset = ArrayAsset(array)
    return node


def _row(item: Any) -> list[Any]:
    """Return a number, a sequence or an array as a list."""
    item = item.tolist() if hasattr(item, "tolist") else item
    return list(item) if isinstance(item, list | tuple) else [item]
