"""The kind of value that holds a user's own numbers: a file, a list, or a table typed as text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from render.base import limits
from render.base.errors import SceneError, SourceLocation
from render.schema.assets import Asset, AssetType
from render.schema.nodes import MappingNode, Node, Plain, Scalar, SequenceNode, spelled
from render.schema.text_cleanup import decode

if TYPE_CHECKING:
    from render.sim.tables.reader import NumberTable

# Spreadsheets' own formats: zip for .xlsx and .ods, and the older .xls. And numpy's.
_NOT_TEXT = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x93NUMPY")
_TABLE_KEYS = ("data", "labels", "cells")


class Typed(NamedTuple):
    """Numbers that are in the scene itself, with a line for each row."""

    text: str


Numbers = Asset | Typed


class NumbersType(AssetType):
    noun = "a table's file, or a list"
    example = "b316667.txt or [1, 10, 3]"
    what = "table of text"
    endings = ".csv, .tsv or .txt"
    limit = limits.TABLE_BYTES

    def accepts(self, data: bytes) -> bool:
        return not data.startswith(_NOT_TEXT)

    def read(self, node: Node, where: str) -> Any:
        rows: list[Sequence[Node]]
        if isinstance(node, SequenceNode):
            rows = [own.items if isinstance(own, SequenceNode) else [own] for own in node.items]
        elif isinstance(node, MappingNode) and "sha256" not in node.entries:
            rows = [[entry.key, entry.value] for entry in node.entries.values()]
        elif isinstance(node, Scalar) and "\n" in node.text:
            return Typed(node.text)
        else:
            return super().read(node, where)
        return Typed("".join(";".join(map(spelled, row)) + ";\n" for row in rows))

    def write(self, value: Any) -> Plain:
        return value.text if isinstance(value, Typed) else super().write(value)

    def schema(self) -> dict[str, Any]:
        return {"type": ["string", "array", "object"]}


@lru_cache(maxsize=1)
def table_of(numbers: Numbers, name: str) -> NumberTable:
    """`name` is what errors call it, if it is no file."""
    from render.sim.tables.reader import NumberTable

    if isinstance(numbers, Typed):
        return NumberTable(numbers.text, name)
    return NumberTable(decode(numbers.data), str(numbers.path))


def within_scene(error: SceneError, numbers: Numbers, place: SourceLocation) -> SceneError:
    """An error in numbers that have no file points at their key."""
    if isinstance(numbers, Asset) or error.place is None:
        return error
    which = f", at item {error.place.line}" if error.place.line else ""
    return SceneError(f"in {error.place.source}{which}: {error.cause}", error.fix, place)


def with_tables(value: Any, name: str = "") -> Any:
    """A scene from Python, with its own numbers as text. They may be far more than a list holds."""
    if name in _TABLE_KEYS and (text := _as_text(value)):
        return text
    if isinstance(value, Mapping):
        return {own: with_tables(item, str(own).rpartition(".")[2]) for own, item in value.items()}
    if isinstance(value, list | tuple):
        return [with_tables(item) for item in value]
    return value


def _as_text(value: Any) -> str:
    """Nothing, unless it is rows of numbers."""
    from numbers import Real

    fix = "save it as a file, such as with numpy.savetxt, and name that"
    if isinstance(value, range) or getattr(value, "shape", None):
        limits.ARRAY_BYTES.enforce(2 * len(value), fix)
        value = list(value) if isinstance(value, range) else value.tolist()
    if isinstance(value, Mapping):
        rows = [[*_row(own), item] for own, item in value.items()]
    elif isinstance(value, list | tuple):
        rows = list(map(_row, value))
    else:
        return ""
    if not all(isinstance(cell, Real) for row in rows for cell in row):
        return ""
    text = "".join(" ".join(f"{cell:.17g}" for cell in row) + "\n" for row in rows)
    limits.ARRAY_BYTES.enforce(len(text), fix)
    return text


def _row(item: Any) -> list[Any]:
    item = item.tolist() if hasattr(item, "tolist") else item
    return list(item) if isinstance(item, list | tuple) else [item]
