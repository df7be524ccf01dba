"""Reads YAML text into nodes, and explains the mistakes that people often make in it.

This reads the parser's events rather than calling `safe_load`, which guesses types (`no` is false,
`001100` is 576, `16:9` is 969), keeps the last of two equal keys, and has no limits.
"""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import yaml

from render.base import limits
from render.base.errors import SceneError, SourceLocation, quoted
from render.schema.nodes import (
    Entry,
    MappingNode,
    Node,
    Scalar,
    SequenceNode,
    is_null,
    normalise,
    word_of,
)
from render.schema.text_cleanup import (
    LONGEST_TYPED_LINE,
    QUESTION_MARK,
    clean_lines,
    mask_question_marks,
)

# A colour such as #f00 without quotes, which YAML takes for a comment.
_BARE_COLOUR = r"(?:[:\-\[,] *|^ *)(#(?:[0-9a-fA-F]{3,4}){1,2})(?= *(?:$|[,\]}#]))"
# The start of a CSS colour function, such as "rgb(".
COLOUR_FUNCTION = r"(rgba?|hsla?|hwb|(ok)?l(ab|ch)|color) ?\("
# A text with a fact such as {last} and no quotes, which YAML may take for a mapping.
_BARE_FACT = r"(?i)\btext: +[^\"'\n]*?\{\w+\}"
_HARMLESS_TAGS = ("str", "int", "float", "bool", "null", "map", "seq")
_QUOTE_IT = "quote any text that has : ? [ or {"
# Phrases of PyYAML's errors, and the fix to suggest for each.
_SYNTAX_FIXES = {
    "mapping values are not allowed": "check the indentation, and quote any text that has a colon",
    "could not find expected ':'": 'write "key: value", with a space after the colon',
    "expected <block end>": "line this up with the keys or list items beside it",
    "end of stream": "close the quote",
    "expected ',' or ']'": f"close the list with ], put commas between items, and {_QUOTE_IT}",
    "expected ',' or '}'": f"close the mapping with }}, put commas between keys, and {_QUOTE_IT}",
    "escape": "use / in paths, or put the text in single quotes",
}


@lru_cache(maxsize=16)  # the studio reads one text several times for each move of a slider
def read_yaml(text: str, source: str) -> Node | None:
    """Return the one document in `text`, or None if it is empty. Errors call the text `source`."""
    reader = _Reader(clean_lines(text, source), source)
    try:
        return reader.document()
    except yaml.MarkedYAMLError as error:
        raise reader.syntax_error(error) from None
    except yaml.reader.ReaderError as error:
        before = reader.text[: error.position]
        place = reader.at(before.count("\n"), len(before) - before.rfind("\n") - 1)
        cause = f"this is not plain text: it holds the character U+{error.character:04X}"
        raise SceneError(cause, "save the scene as plain UTF-8 text", place) from None
    except (ValueError, OverflowError):  # the scanner's own failure on "\UFFFFFFFF"
        raise SceneError(
            "a \\U escape names no character", "remove it", SourceLocation(source)
        ) from None


def read_value(text: str, source: str) -> Node:
    """Read one value from the command line, where a leading # cannot be meant as a comment."""
    place = SourceLocation(source)
    if text.strip().startswith("#"):
        return Scalar(text.strip(), place, quoted=True)
    return read_yaml(text, source) or Scalar("", place)


class _Reader:
    """Builds the nodes of one text from PyYAML's events, by recursive descent."""

    def __init__(self, lines: list[str], source: str) -> None:
        self.lines = lines
        self.source = source
        self.text = "\n".join(lines)
        self.events: Iterator[Any] = yaml.parse(mask_question_marks(self.text), yaml.BaseLoader)
        # Each anchor's node, and the number of values in it.
        self.anchors: dict[str, tuple[Node, int]] = {}
        # The number of values so far, with aliases expanded. Limiting it stops a "billion laughs".
        self.values = 0

    def at(self, line: int, column: int, length: int = 1) -> SourceLocation:
        """Return the location of a line and a column that count from 0, as PyYAML's do."""
        line = min(line, len(self.lines) - 1)
        return SourceLocation(self.source, line + 1, column + 1, length, self.lines[line])

    def document(self) -> Node | None:
        """Read the only document that is not empty, if there is one."""
        found: Node | None = None
        for event in self.events:
            if isinstance(event, yaml.DocumentStartEvent):
                node = self.node(next(self.events), 0)
                if isinstance(node, Scalar) and not node.text and not node.quoted:
                    continue
                if found is not None:
                    fix = "keep one scene in each file"
                    raise SceneError('a second scene starts after "---"', fix, node.place)
                found = node
        return found

    def node(self, event: Any, depth: int) -> Node:
        """Read the node that starts with `event`, inside `depth` lists and mappings."""
        start = event.start_mark
        end = event.end_mark
        length = end.column - start.column if end.line == start.line else 1
        place = self.at(start.line, start.column, length)
        limits.NESTING.enforce(depth, "a scene needs only a few", place)
        if isinstance(event, yaml.AliasEvent):
            return self.alias(str(event.anchor), place)
        if event.tag and event.tag.removeprefix("tag:yaml.org,2002:") not in _HARMLESS_TAGS:
            raise SceneError("a scene is plain data and has no YAML tags", "remove it", place)
        before = self.values
        self.count(1, place)
        node: Node
        if isinstance(event, yaml.ScalarEvent):
            node = self.scalar(event, place)
        elif isinstance(event, yaml.SequenceStartEvent):
            items = list(self.children(event, depth))
            if event.flow_style:
                _refuse_cut_call(items, COLOUR_FUNCTION)
            node = SequenceNode(tuple(items), place)
        else:
            children = list(self.children(event, depth))
            if event.flow_style:
                _refuse_cut_call(children, r".*\(", is_mapping=True)
            node = self.mapping(children, place)
        if event.anchor:
            self.anchors[event.anchor] = node, self.values - before
        return node

    def count(self, values: int, place: SourceLocation) -> None:
        """Add to the number of values, and enforce its limit."""
        self.values += values
        limits.VALUES.enforce(self.values, "use fewer values and aliases", place)

    def alias(self, name: str, place: SourceLocation) -> Node:
        """Return the node that `*name` refers to."""
        if name not in self.anchors:
            raise SceneError(f"*{name} names no anchor", f"define &{name} above this line", place)
        node, values = self.anchors[name]
        self.count(values, place)
        limits.NESTING.enforce(_depth(node), "a scene needs only a few", place)
        return node

    def scalar(self, event: Any, place: SourceLocation) -> Scalar:
        """Read a scalar. An empty one may be a colour that was taken for a comment."""
        if not event.value and not event.style:
            self.refuse_bare_colour(place.line - 1, max(0, place.column - 2))
        # JSON writes characters beyond the first plane as two escapes.
        text = event.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return Scalar(text.replace(QUESTION_MARK, "?"), place, quoted=bool(event.style))

    def children(self, opening: Any, depth: int) -> Iterator[Node]:
        """Yield the nodes in the list or mapping that the event `opening` started."""
        for event in self.events:
            last_line = event.start_mark.line
            if isinstance(event, yaml.CollectionEndEvent):
                if opening.flow_style:  # `[red, #f00,` would quietly lose the rest of its line
                    for line in range(opening.start_mark.line, last_line):
                        self.refuse_bare_colour(line)
                return
            yield self.node(event, depth + 1)

    def mapping(self, children: list[Node], place: SourceLocation) -> MappingNode:
        """Build a mapping from alternating keys and values, applying `<<` and refusing repeats."""
        entries: dict[str, Entry] = {}
        merged: dict[str, Entry] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key, Scalar):
                raise SceneError(
                    "a key must be a word", "put text that has { } in quotes", key.place
                )
            if key.text == "<<" and not key.quoted:
                for base in value.items if isinstance(value, SequenceNode) else [value]:
                    if not isinstance(base, MappingNode):
                        raise SceneError("<< merges only mappings", "write <<: *name", key.place)
                    merged = {**base.entries, **merged}
            elif earlier := entries.get(normalise(key.text)):
                cause = f"{quoted(key.text)} is given twice"
                fix = f"keep either this one or the one on line {earlier.key.place.line}"
                raise SceneError(cause, fix, key.place)
            else:
                entries[normalise(key.text)] = Entry(key, value)
                # YAML reads {width: 0,5} as a width of 0, and a key 5 with no value.
                if (
                    key.text[:1].isdigit()
                    and is_null(value)
                    and re.fullmatch(r"\d,", _text_before(key)[-2:])
                ):
                    raise decimal_comma(key.place)
        return MappingNode({**merged, **entries}, place)

    def refuse_bare_colour(self, line: int, column: int = 0) -> None:
        """Raise an error if a line has a #colour without quotes, at or after `column`."""
        text = self.lines[min(line, len(self.lines) - 1)]
        if len(text) > LONGEST_TYPED_LINE or "#" not in text:
            return
        match = re.compile(_BARE_COLOUR).search(text, column)
        if match and text[: match.start(1)].count('"') % 2 == 0:
            raise SceneError(
                f"the colour {match[1]} needs quotes, because # starts a comment in YAML",
                f'write "{match[1]}"',
                self.at(line, match.start(1), len(match[1])),
            )

    def syntax_error(self, error: yaml.MarkedYAMLError) -> SceneError:
        """Translate PyYAML's error into one with a location and a likely fix."""
        problem = str(error.problem)
        unclosed = any(
            sign in problem for sign in ("expected ','", "expected ':'", "end of stream")
        )
        mark = (error.context_mark if unclosed else None) or error.problem_mark
        line, column = (mark.line, mark.column) if mark else (0, 0)
        last = error.problem_mark.line if error.problem_mark else line
        for suspect in range(max(0, line - 1), last + 1):
            self.refuse_bare_colour(suspect)
        fixes = (fix for sign, fix in _SYNTAX_FIXES.items() if sign in problem)
        fix = next(fixes, "check the brackets here, or put the value in quotes")
        suspects = "\n".join(self.lines[line : last + 1])
        if re.search(_BARE_FACT, suspects[:LONGEST_TYPED_LINE]):
            fix = 'put text that has { } in quotes, like "{last} is the end"'
        return SceneError(f"this is not valid YAML: {problem}", fix, self.at(line, column))


def decimal_comma(place: SourceLocation) -> SceneError:
    """Return the error for a comma inside a number."""
    fix = "write decimals with a point (0.5), and thousands as 1000 or 1_000"
    return SceneError("a comma inside a number could mean two things", fix, place)


def _refuse_cut_call(children: list[Node], opening: str, is_mapping: bool = False) -> None:
    """Raise an error if YAML has cut a call such as rgb(255, 128, 0) or max(x, y) at its commas.

    That happens inside { } or [ ]. `opening` is the pattern that the start of the call must match.
    """
    # In a mapping, the pieces become keys with no values, and so every other child is one.
    stride = 2 if is_mapping else 1
    closing_indices = [
        [
            index
            for index in range(start, len(children), stride)
            if _open_brackets(children[index]) < 0
        ]
        for start in range(stride)
    ]
    for index, first in enumerate(children):
        if _open_brackets(first) <= 0 or not re.match(opening, word_of(first)):
            continue
        closers = closing_indices[(index + 1) % stride]
        following = bisect(closers, index)
        last = children[closers[following]] if following < len(closers) else None
        if last and last.place.line == first.place.line:
            start = first.place.column - 1
            whole = first.place.text[start : last.place.column - 1 + last.place.length]
            cause = f"{quoted(whole)} is cut at its commas, since it is inside brackets"
            place = first.place._replace(length=len(whole))
            raise SceneError(cause, f'put it in quotes: "{whole}"', place)


def _open_brackets(node: Node) -> int:
    """Return how many more round brackets an unquoted scalar opens than it closes."""
    if not isinstance(node, Scalar) or node.quoted:
        return 0
    return node.text.count("(") - node.text.count(")")


def _text_before(node: Node) -> str:
    return node.place.text[: node.place.column - 1]


def _depth(node: Node) -> int:
    """Return how many lists and mappings deep a node goes."""
    if isinstance(node, Scalar):
        return 0
    if isinstance(node, SequenceNode):
        children = node.items
    else:
        children = tuple(entry.value for entry in node.entries.values())
    return 1 + max(map(_depth, children), default=0)
