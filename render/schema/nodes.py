"""The tree of a scene as typed: every scalar is still text, and every node knows its source."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sized
from functools import lru_cache
from typing import Any, TypeAlias

from render.base import limits
from render.base.errors import SceneError, SourceLocation, quoted
from render.base.named_tuple import NamedTuple

# What JSON can hold.
Plain: TypeAlias = Any
# British spellings that are accepted, and the spelling that settings use.
_AMERICAN = {"colour": "color", "centre": "center"}


class Scalar(NamedTuple):
    """One word, number or text. If it was `quoted`, it is never taken for a null."""

    text: str
    place: SourceLocation
    quoted: bool = False


class CarriedScalar(Scalar):
    """A scalar that was kept when its mapping's kind, mark or format changed."""

    # The kind, mark or format that it was typed for.
    typed_for = ""

    def _replace(self, **changes: Any) -> CarriedScalar:
        """Return a changed copy. A named tuple's own method would lose `typed_for`."""
        changed = super()._replace(**changes)
        changed.typed_for = self.typed_for
        return changed


class CarriedCount(Scalar):
    """A number of moves that was inherited by a game of pieces, or the other way round."""


class SequenceNode(NamedTuple):
    """A YAML list."""

    items: tuple[Node, ...]
    place: SourceLocation


class Entry(NamedTuple):
    """One key of a mapping, as it was spelled, and its value."""

    key: Scalar
    value: Node


class MappingNode(NamedTuple):
    """A YAML mapping. Its entries are stored under the normalised form of their keys."""

    entries: dict[str, Entry]
    place: SourceLocation

    def get(self, key: str) -> Node | None:
        """Return the value of a key, or None if it is missing or null."""
        entry = self.entries.get(key)
        if entry is None or is_null(entry.value):
            return None
        return entry.value

    def put(self, key: str, value: Node, place: SourceLocation | None = None) -> MappingNode:
        """Return a copy with one key set. `place` is where the key was typed."""
        entry = Entry(Scalar(key, place or value.place), value)
        return MappingNode({**self.entries, normalise(key): entry}, self.place)

    def without(self, *keys: str) -> MappingNode:
        """Return a copy without some keys."""
        entries = {key: entry for key, entry in self.entries.items() if key not in keys}
        return MappingNode(entries, self.place)


Node: TypeAlias = Scalar | SequenceNode | MappingNode


@lru_cache(maxsize=1024)  # Reading a scene asks about the same few words hundreds of times.
def normalise(word: str) -> str:
    """Return the form of a word in which keys, names and choices are compared.

    It ignores letter case, surrounding space, full-width characters and British spelling.
    """
    if not word.isascii():
        from unicodedata import normalize

        word = normalize("NFKC", word)
    word = word.strip().lower()
    return _AMERICAN.get(word, word)


def is_null(node: Node) -> bool:
    """Return whether a node is YAML's null: nothing, ~ or null, without quotes."""
    return (
        isinstance(node, Scalar) and not node.quoted and normalise(node.text) in ("", "~", "null")
    )


def word_of(node: Node | None) -> str:
    """Return a scalar's text in its normalised form, or "" for anything else."""
    return normalise(node.text) if isinstance(node, Scalar) else ""


def to_node(value: Plain, place: SourceLocation, depth: int = 0) -> Node:
    """Convert plain data, a range or a numpy array to nodes, as if it were typed at `place`.

    `depth` is the number of lists and mappings that it is inside.
    """
    if isinstance(value, Scalar):
        return value
    if value is None:
        return Scalar("null", place)
    if isinstance(value, bool):
        return Scalar(str(value).lower(), place)
    limits.NESTING.enforce(depth, "a scene needs only a few", place)
    if isinstance(value, range) or hasattr(value, "tolist"):  # the second is numpy's
        size = length_of(value) if isinstance(value, range) else getattr(value, "size", 1)
        limits.VALUES.enforce(size, "use fewer values", place)
        plain = list(value) if isinstance(value, range) else value.tolist()
        return to_node(plain, place, depth)
    if isinstance(value, Mapping):
        nodes = {
            _whole_characters(str(key), place): to_node(item, place, depth + 1)
            for key, item in value.items()
        }
        entries = {normalise(key): Entry(Scalar(key, place), node) for key, node in nodes.items()}
        return MappingNode(entries, place)
    if isinstance(value, list | tuple):
        return SequenceNode(tuple(to_node(item, place, depth + 1) for item in value), place)
    return Scalar(_whole_characters(str(value), place), place, quoted=isinstance(value, str))


def length_of(values: Sized) -> float:
    """Return the length of a collection, or infinity for a range that is too long to have one."""
    try:
        return len(values)
    except OverflowError:
        return float("inf")


def _whole_characters(text: str, place: SourceLocation) -> str:
    """Join a text's pairs of surrogates. A lone one is refused, since no file could hold it."""
    if text.isascii():
        return text
    try:
        return text.encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeDecodeError:
        cause = f"{quoted(ascii(text)[1:-1])} has a lone surrogate, which is half of a character"
        fix = "remove it, or decode the text from its bytes with the right encoding"
        raise SceneError(cause, fix, place) from None


def to_plain(node: Node) -> Plain:
    """Convert nodes to plain data. Text becomes a number only if that would print the same."""
    if isinstance(node, MappingNode):
        return {entry.key.text: to_plain(entry.value) for entry in node.entries.values()}
    if isinstance(node, SequenceNode):
        return [to_plain(item) for item in node.items]
    if is_null(node):
        return None
    if not node.quoted and node.text in ("true", "false"):
        return node.text == "true"
    if not node.quoted and re.fullmatch(r"-?\d{1,15}(\.\d{1,15})?", node.text):
        number = float(node.text) if "." in node.text else int(node.text)
        return number if str(number) == node.text else node.text
    return node.text


def to_text(node: Node) -> str:
    """Return a node as text on one line, as a person would type it."""
    if isinstance(node, MappingNode):
        entries = (f"{key}: {to_text(entry.value)}" for key, entry in node.entries.items())
        return "{" + ", ".join(entries) + "}"
    if isinstance(node, SequenceNode):
        return "[" + ", ".join(map(to_text, node.items)) + "]"
    return node.text
