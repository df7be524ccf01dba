"""The value type that holds a user's own numbers: a file, a list, or a table typed as text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from render.base import limits
from render.base.errors import SceneError, SourceLocation, quoted
from render.base.named_tuple import NamedTuple
from render.schema.assets import Asset, AssetType
from render.schema.nodes import MappingNode, Node, Plain, Scalar, SequenceNode, to_text, word_of
from render.schema.scalars import parse_number
from render.schema.text_cleanup import decode
from render.sim.tables.arrays import ARRAY_NAME, ArrayAsset, ArrayScalar

if TYPE_CHECKING:
    from render.sim.tables.reader import NumberTable

# The first bytes of binary formats: zip (for .xlsx and .ods), the older .xls, numpy's .npy, gzip,
# PDF and WAV.
_NOT_TEXT = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x93NUMPY", b"\x1f\x8b", b"%PDF", b"RIFF")
# How a PNG, a JPEG, a GIF, a WebP, a TIFF of either byte order and a BMP begin.
_PICTURE = rb"(?s)\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*|BM....\0{4}"


class InlineTable(NamedTuple):
    """Numbers that are written in the scene itself, as text with a line for each row."""

    text: str

    @property
    def name(self) -> str:
        """What to call it where a file would have its name."""
        return "in the scene"


# A table that has not been split into columns yet.
Numbers = Asset | InlineTable


class NumbersType(AssetType):
    """The value type of a table. A list or a mapping is turned into text, and read like a file."""

    noun = "a table's file, or a list"
    example = "b316667.txt or [1, 10, 3]"
    what = "table of text"
    endings = ".csv, .tsv or .txt"
    limit = limits.TABLE_BYTES

    def accepts(self, data: bytes) -> bool:
        return not (data.startswith(_NOT_TEXT) or re.match(_PICTURE, data))

    def refusal(self, asset: Asset) -> tuple[str, str]:
        if not re.match(_PICTURE, asset.data):
            return super().refusal(asset)
        fix = (
            f"use a {self.endings} file of numbers; to draw from a picture, use data: {asset.name}"
        )
        return f"{asset.name} is a picture, and not a table of numbers", fix

    def read(self, node: Node, where: str) -> Any:
        if isinstance(node, ArrayScalar):
            return node.asset
        if isinstance(node, MappingNode) and word_of(node.get("name")) == ARRAY_NAME.lower():
            cause = f"{where} was an array from Python, and was too large to be stored"
            fix = (
                f'give it again, with --set {where}=PATH or render.load(FILE, {{"{where}": ARRAY}})'
            )
            raise SceneError(cause, fix, node.place)
        rows: list[Sequence[Node]]
        if isinstance(node, SequenceNode):
            rows = [item.items if isinstance(item, SequenceNode) else [item] for item in node.items]
        elif isinstance(node, MappingNode) and "sha256" not in node.entries:
            rows = [[entry.key, entry.value] for entry in node.entries.values()]
        elif isinstance(node, Scalar) and "\n" in node.text:
            return InlineTable(node.text)
        else:
            return super().read(node, where)
        _refuse_title(rows[0] if rows else [], where)
        lines = [";".join(map(to_text, row)) + ";\n" for row in rows]
        return InlineTable("".join(lines))

    def write(self, value: Any) -> Plain:
        if isinstance(value, ArrayAsset):
            return {"name": value.name, "sha256": value.sha256}
        return value.text if isinstance(value, InlineTable) else super().write(value)

    def schema(self) -> dict[str, Any]:
        return {"type": ["string", "array", "object"]}


def _refuse_title(first_row: Sequence[Node], where: str) -> None:
    """Refuse a list that starts with a stray word, which a file would have as its title."""
    from render.sim.tables.reader import HEADINGS

    words = list(map(word_of, first_row))
    if words and parse_number(words[0].replace(",", ".")) is None and not HEADINGS & set(words):
        cause = f"in {where}, at item 1: {quoted(to_text(first_row[0]))} is not a number"
        fix = "correct it, or remove it"
        if words[0] == "file":
            fix = "to read a file, give just its name, with no mapping around it"
        raise SceneError(cause, fix, first_row[0].place)


@lru_cache(maxsize=1)
def table_of(numbers: Numbers, name: str) -> NumberTable:
    """Split numbers into columns. `name` is what errors call them, if they are not in a file."""
    from render.sim.tables.reader import ArrayTable, NumberTable

    if isinstance(numbers, ArrayAsset):
        return ArrayTable(numbers.array, name)
    if isinstance(numbers, InlineTable):
        return NumberTable(numbers.text, name, is_file=False)
    return NumberTable(decode(numbers.data), str(numbers.path), is_file=True)


def within_scene(error: SceneError, numbers: Numbers, place: SourceLocation) -> SceneError:
    """Point an error in an inline table at its setting. An error in a file is left as it is."""
    if type(numbers) is Asset or error.place is None:
        return error
    which = f", at item {error.place.line}" if error.place.line else ""
    return SceneError(f"in {error.place.source}{which}: {error.cause}", error.fix, place)
