"""A scene as typed: every scalar still text, and everything with its place in the file."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

from render.base import limits
from render.base.errors import SourceLocation

# What JSON can hold.
Plain: TypeAlias = Any
_AMERICAN = {"colour": "color", "centre": "center"}


class Scalar(NamedTuple):
    text: str
    place: SourceLocation
    quoted: bool = False


class SequenceNode(NamedTuple):
    items: tuple[Node, ...]
    place: SourceLocation


class Entry(NamedTuple):
    key: Scalar
    value: Node


class MappingNode(NamedTuple):
    """A mapping, by `normal` key."""

    entries: dict[str, Entry]
    place: SourceLocation

    def get(self, key: str) -> Node | None:
        entry = self.entries.get(key)
        return None if entry is None or is_null(entry.value) else entry.value

    def put(self, key: str, value: Node, place: SourceLocation | None = None) -> MappingNode:
        entry = Entry(Scalar(key, place or value.place), value)
        return MappingNode({**self.entries, normal(key): entry}, self.place)

    def without(self, *keys: str) -> MappingNode:
        return MappingNode(
            {k: entry for k, entry in self.entries.items() if k not in keys}, self.place
        )


Node: TypeAlias = Scalar | SequenceNode | MappingNode


def normal(word: str) -> str:
    """Keys, names in paths and fixed words match in any letter case, width and spelling."""
    if not word.isascii():
        from unicodedata import normalize

        word = normalize("NFKC", word)
    word = word.strip().lower()
    return _AMERICAN.get(word, word)


def is_null(node: Node) -> bool:
    return isinstance(node, Scalar) and not node.quoted and normal(node.text) in ("", "~", "null")


def word_of(node: Node | None) -> str:
    return normal(node.text) if isinstance(node, Scalar) else ""


def to_node(value: Plain, place: SourceLocation) -> Node:
    if isinstance(value, range) or hasattr(value, "tolist"):  # the second is numpy's
        size = len(value) if isinstance(value, range) else getattr(value, "size", 1)
        limits.VALUES.enforce(size, "use fewer values", place)
        value = list(value) if isinstance(value, range) else value.tolist()
    if isinstance(value, Mapping):
        keys = {str(key): to_node(item, place) for key, item in value.items()}
        return MappingNode({normal(k): Entry(Scalar(k, place), v) for k, v in keys.items()}, place)
    if isinstance(value, list | tuple):
        return SequenceNode(tuple(to_node(item, place) for item in value), place)
    if value is None or isinstance(value, bool):
        return Scalar({None: "null", True: "true", False: "false"}[value], place)
    return Scalar(str(value), place, quoted=isinstance(value, str))


def to_plain(node: Node) -> Plain:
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


def spelled(node: Node) -> str:
    """On one line, as a person would type it."""
    if isinstance(node, MappingNode):
        return "{" + ", ".join(f"{k}: {spelled(e.value)}" for k, e in node.entries.items()) + "}"
    return (
        f"[{', '.join(map(spelled, node.items))}]" if isinstance(node, SequenceNode) else node.text
    )
