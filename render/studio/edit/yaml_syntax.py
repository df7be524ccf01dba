"""Where each value of a scene lies in its text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import yaml

from render.schema.text_cleanup import INVISIBLE, LINE_END, clean_lines


class TextSpan(NamedTuple):
    """`kind` is scalar, alias, list or mapping. In a mapping, keys and values take turns."""

    kind: str
    start: int
    end: int
    text: str = ""
    is_flow: bool = False
    children: tuple[TextSpan, ...] = ()

    def leaves(self) -> Iterator[TextSpan]:
        if self.kind in ("scalar", "alias"):
            yield self
        for child in self.children:
            yield from child.leaves()


@lru_cache(maxsize=8)
def spans(text: str) -> TextSpan:
    """Of its one document."""
    parser = _Parser(text)
    documents = (
        parser.span(next(parser.events))
        for event in parser.events
        if isinstance(event, yaml.DocumentStartEvent)
    )
    return next(own for own in documents if own.kind == "mapping")


class Comment(NamedTuple):
    """`line` counts from 0."""

    line: int
    text: str


def comments(text: str) -> list[Comment]:
    if "#" not in text:
        return []
    bare = list(text)
    for leaf in spans(text).leaves():
        start = leaf.start
        if text.startswith(("|", ">"), start):  # the first line of a block may have one
            start = line_end(text, start)
        bare[start : leaf.end] = re.sub(".", "x", text[start : leaf.end])
    lines = enumerate("".join(bare).split("\n"))
    found = ((number, re.search(r"(?<!\S)#.*", line)) for number, line in lines)
    return [Comment(number, own[0].rstrip()) for number, own in found if own]


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return len(text) if end < 0 else end


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        pieces = re.split(f"({LINE_END})", text)
        self.lines = pieces[::2]
        self.starts = [0, *accumulate(map(len, pieces))][::2]
        cleaned = "\n".join(clean_lines(text, ""))
        self.events: Iterator[Any] = yaml.parse(
            cleaned, getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        )

    def _offset(self, mark: Any) -> int:
        if mark.line >= len(self.lines):
            return len(self.text)
        line = self.lines[mark.line]
        column: int = mark.column
        if not line.isascii():  # cleaning took out what cannot be seen
            seen = [index for index, character in enumerate(line) if character not in INVISIBLE]
            column = [*seen, len(line)][min(column, len(seen))]
        return int(self.starts[mark.line] + column)

    def span(self, event: Any) -> TextSpan:
        start = self._offset(event.start_mark)
        end = self._offset(event.end_mark)
        if isinstance(event, yaml.AliasEvent):
            return TextSpan("alias", start, end)
        if isinstance(event, yaml.ScalarEvent):
            return TextSpan(
                "scalar", start, start + len(self.text[start:end].rstrip()), event.value
            )
        children = []
        for inner in self.events:
            if isinstance(inner, yaml.CollectionEndEvent):
                break
            children.append(self.span(inner))
        end = self._offset(inner.end_mark) if event.flow_style else children[-1].end
        kind = "list" if isinstance(event, yaml.SequenceStartEvent) else "mapping"
        return TextSpan(kind, start, end, "", bool(event.flow_style), tuple(children))
