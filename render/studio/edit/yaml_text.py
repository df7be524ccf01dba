"""YAML as text: where each value and comment lies in it, and how a new value is typed.

YAML has two styles of collection. In *block* style each entry or item has its own lines. In *flow*
style they are in brackets, with commas between them.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import Any

import yaml

from render.base.named_tuple import NamedTuple
from render.schema.nodes import MappingNode, Node, Scalar, SequenceNode, normalise
from render.schema.text_cleanup import (
    INVISIBLE,
    LINE_END,
    QUESTION_MARK,
    clean_lines,
    mask_question_marks,
)

# A scalar that matches this needs no quotes, in either style.
_PLAIN_SCALAR = r"-?[\w.][\w.%/+*-]*"
_ESCAPES = {"\n": "\\n", '"': '\\"', "\\": "\\\\"}
# A mapping that takes more characters than this in flow style is typed in block style.
_LONGEST_FLOW = 80
# These mappings grow an entry at a time, so they are typed in block style from the start.
_BLOCK_MAPPINGS = ("set", "animation", "tracks", "captions")


# Finding values and comments.


class TextSpan(NamedTuple):
    """The characters of one YAML value, from the offset `start` up to the offset `end`."""

    # "scalar", "alias", "list" or "mapping".
    kind: str
    start: int
    end: int
    # A scalar's value, without its quotes.
    text: str = ""
    is_flow: bool = False
    # A list's items, or a mapping's keys and values in turn.
    children: tuple[TextSpan, ...] = ()

    def leaves(self) -> Iterator[TextSpan]:
        """Yield the scalars and aliases that it is made of."""
        if self.kind in ("scalar", "alias"):
            yield self
        for child in self.children:
            yield from child.leaves()


@lru_cache(maxsize=8)
def root_span(text: str) -> TextSpan:
    """Return the span of the mapping that is a scene's whole text."""
    parser = _SpanParser(text)
    documents = (
        parser.read_span(next(parser.events))
        for event in parser.events
        if isinstance(event, yaml.DocumentStartEvent)
    )
    return next(span for span in documents if span.kind == "mapping")


class _SpanParser:
    """Builds spans from the events of PyYAML's parser.

    The parser is given the cleaned text, as it is when a scene is loaded. Its positions are turned
    back into offsets in the original text.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        lines_and_ends = re.split(f"({LINE_END})", text)
        self.lines = lines_and_ends[::2]
        self.line_starts = [0, *accumulate(map(len, lines_and_ends))][::2]
        cleaned = mask_question_marks("\n".join(clean_lines(text, "")))
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        self.events: Iterator[Any] = yaml.parse(cleaned, loader)

    def _offset(self, mark: Any) -> int:
        """Convert one of the parser's positions to an offset in the original text."""
        if mark.line >= len(self.lines):
            return len(self.text)
        line = self.lines[mark.line]
        column: int = mark.column
        if not line.isascii():  # Cleaning may have removed invisible characters.
            visible = [index for index, character in enumerate(line) if character not in INVISIBLE]
            column = visible[column] if column < len(visible) else len(line)
        return int(self.line_starts[mark.line] + column)

    def read_span(self, event: Any) -> TextSpan:
        """Return the span of the value that `event` starts, and consume that value's events."""
        start = self._offset(event.start_mark)
        end = self._offset(event.end_mark)
        if isinstance(event, yaml.AliasEvent):
            return TextSpan("alias", start, end)
        if isinstance(event, yaml.ScalarEvent):
            end = start + len(self.text[start:end].rstrip())
            return TextSpan("scalar", start, end, event.value.replace(QUESTION_MARK, "?"))
        children = []
        for inner in self.events:
            if isinstance(inner, yaml.CollectionEndEvent):
                break
            children.append(self.read_span(inner))
        end = self._offset(inner.end_mark) if event.flow_style else children[-1].end
        kind = "list" if isinstance(event, yaml.SequenceStartEvent) else "mapping"
        return TextSpan(kind, start, end, "", bool(event.flow_style), tuple(children))


class Comment(NamedTuple):
    """A comment, with its # sign, and the index of its line from 0."""

    line: int
    text: str


def find_comments(text: str) -> list[Comment]:
    """Return the comments in a scene's text, in order."""
    if "#" not in text:
        return []
    # Every scalar is masked first, so that a # inside one is not taken for a comment.
    masked = list(text)
    for leaf in root_span(text).leaves():
        start = leaf.start
        if text.startswith(("|", ">"), start):  # A block scalar's first line may have a comment.
            start = line_end(text, start)
        masked[start : leaf.end] = re.sub(".", "x", text[start : leaf.end])
    comments = []
    for index, line in enumerate("".join(masked).split("\n")):
        if found := re.search(r"(?<!\S)#.*", line):
            comments.append(Comment(index, found[0].rstrip()))
    return comments


def line_start(text: str, offset: int) -> int:
    """Return the offset of the first character of the line that contains `offset`."""
    return text.rfind("\n", 0, offset) + 1


def line_end(text: str, offset: int) -> int:
    """Return the offset of the next line break at or after `offset`, or of the text's end."""
    end = text.find("\n", offset)
    return len(text) if end < 0 else end


# Typing new values, the way a person would.


def format_flow(node: Node) -> str:
    """Return a value on one line, in flow style, with quotes only where they are needed."""
    if isinstance(node, MappingNode):
        entries = node.entries.values()
        pairs = (f"{format_flow(key)}: {format_flow(value)}" for key, value in entries)
        return "{" + ", ".join(pairs) + "}"
    if isinstance(node, SequenceNode):
        return "[" + ", ".join(map(format_flow, node.items)) + "]"
    if not node.quoted and not node.text:
        return "null"
    is_the_word_null = node.quoted and normalise(node.text) == "null"
    if re.fullmatch(_PLAIN_SCALAR, node.text) and not is_the_word_null:
        return node.text
    return '"' + "".join(map(_escape, node.text)) + '"'


def _escape(character: str) -> str:
    """Return a character as it is typed inside double quotes.

    One that is not printable, such as a no-break space, is escaped because loading would clean it
    away.
    """
    if character in _ESCAPES:
        return _ESCAPES[character]
    if character.isprintable():
        return character
    code = ord(character)
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def format_entry(key: Scalar, value: Node, indent: int) -> str:
    """Return an entry of a block mapping whose keys are in the column `indent`.

    The first line has no indentation, and any later lines do.
    """
    return f"{format_flow(key)}:{format_after_colon(key.text, value, indent)}"


def format_after_colon(name: str, value: Node, indent: int) -> str:
    """Return what follows the colon of `format_entry`: a space and a value, or further lines."""
    inner = indent + 2
    if (
        isinstance(value, MappingNode)
        and value.entries
        and (name in _BLOCK_MAPPINGS or _needs_block(value))
    ):
        lines = [format_entry(key, child, inner) for key, child in value.entries.values()]
    elif isinstance(value, SequenceNode) and any(
        isinstance(item, MappingNode) for item in value.items
    ):
        lines = [format_item(item, inner) for item in value.items]
    else:
        return f" {format_flow(value)}"
    return "".join(f"\n{' ' * inner}{line}" for line in lines)


def format_item(value: Node, indent: int) -> str:
    """Return an item of a block list whose dashes are in the column `indent`.

    The first line has no indentation, and any later lines do.
    """
    if not (isinstance(value, MappingNode) and _needs_block(value)):
        return f"- {format_flow(value)}"
    inner = indent + 2
    lines = (format_entry(key, child, inner) for key, child in value.entries.values())
    return "- " + f"\n{' ' * inner}".join(lines)


def _needs_block(mapping: MappingNode) -> bool:
    """Return whether a mapping is too long for one line, or is likely to grow, as a shot is."""
    if len(format_flow(mapping)) > _LONGEST_FLOW:
        return True
    return any(name in mapping.entries for name in (*_BLOCK_MAPPINGS, "duration"))
