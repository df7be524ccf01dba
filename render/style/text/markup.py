"""Parses the notation of a text with `markup: true`, into a flat list of spans.

markdown-it-py supplies the inline parser, with CommonMark's rules for emphasis and escapes. The
rules here add colours, mathematics, facts and list markers. Nothing else of Markdown is turned on,
so HTML, images and links are never read. Errors have no place, which the caller adds.
"""

from __future__ import annotations

import re
from enum import Enum, auto
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from render.base import limits
from render.base.errors import SceneError, quoted
from render.base.named_tuple import NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline

_MATHEMATICS = re.compile(r"(\$\$?)((?:\\.|[^\\$])+)\1", re.DOTALL)
_FACT = re.compile(r"\{([^{}]+)\}")
# Doubled braces stand for one. Underscores would otherwise be Markdown's other sign for emphasis.
_LITERAL = re.compile(r"(\{)\{|(\})\}|(_+)")
_LIST_MARKER = re.compile(r"( *(?:-|\d{1,9}\.)) +")
# A colour in round brackets, which may itself have one pair, as in (rgb(255, 0, 0)).
_COLOUR = re.compile(r"\(((?:[^()\n]|\([^()\n]*\))*)\)")
_FLATTEN = r"use fewer styles inside each other, or write \[ and \* for those characters"


class Role(Enum):
    """What the text of a span is."""

    WORDS = auto()
    # What is typed between the braces of a fact.
    FACT = auto()
    # TeX, among words or on a line of its own.
    INLINE_MATH = auto()
    DISPLAY_MATH = auto()
    # The "-" or "1." that starts an item of a list, with any spaces before it.
    LIST_MARKER = auto()


class Style(NamedTuple):
    """How some characters differ from the rest of their text."""

    is_italic: bool = False
    is_bold: bool = False
    # A colour or a player's name, as typed, or "" for the text's own colour.
    colour: str = ""


class Span(NamedTuple):
    """A stretch of a text that has one role and one style."""

    role: Role
    text: str
    style: Style


@lru_cache(maxsize=1024)
def parse_markup(text: str) -> tuple[Span, ...]:
    """Return the spans of a text, in order."""
    spans = []
    styles = [Style()]
    parser = _parser()
    for token in parser.inline.parse(text, parser, {}, []):
        style = styles[-1]
        match token.type:
            case "em_open":
                styles.append(style._replace(is_italic=not style.is_italic))
            case "strong_open":
                styles.append(style._replace(is_bold=True))
            case "colour_open":
                styles.append(style._replace(colour=token.content))
            case "em_close" | "strong_close" | "colour_close":
                styles.pop()
            case "hardbreak":
                spans.append(Span(Role.WORDS, "\n", style))
            case name if token.content:
                spans.append(Span(Role.__members__.get(name, Role.WORDS), token.content, style))
        limits.MARKUP_NESTING.enforce(len(styles) - 1, _FLATTEN)
    return tuple(spans)


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("zero").enable(["emphasis", "escape"])
    for rule in (_list_marker, _mathematics, _literal, _fact, _colour):
        parser.inline.ruler.before("text", rule.__name__, rule)
    return parser


# Each rule returns whether it matches at the parser's position, and if so moves past what it read.
# When it is `silent` the parser is only looking ahead, and wants no token.


def _take(state: StateInline, silent: bool, match: re.Match[str], role: Role, text: str) -> bool:
    if not silent:
        state.push(role.name, "", 0).content = text
    state.pos = match.end()
    return True


def _list_marker(state: StateInline, silent: bool) -> bool:
    starts_line = state.pos == 0 or state.src[state.pos - 1] == "\n"
    match = _LIST_MARKER.match(state.src, state.pos, state.posMax) if starts_line else None
    return match is not None and _take(state, silent, match, Role.LIST_MARKER, match[1])


def _mathematics(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] != "$":
        return False
    match = _MATHEMATICS.match(state.src, state.pos, state.posMax)
    if match is None:
        cause = f"the mathematics that starts at {quoted(state.src[state.pos :])} is never closed"
        raise SceneError(cause, r"close it with the same dollar signs, or write \$ to show one")
    role = Role.DISPLAY_MATH if match[1] == "$$" else Role.INLINE_MATH
    return _take(state, silent, match, role, match[2])


def _literal(state: StateInline, silent: bool) -> bool:
    match = _LITERAL.match(state.src, state.pos, state.posMax)
    return match is not None and _take(state, silent, match, Role.WORDS, "".join(match.groups("")))


def _fact(state: StateInline, silent: bool) -> bool:
    match = _FACT.match(state.src, state.pos, state.posMax)
    return match is not None and _take(state, silent, match, Role.FACT, match[1])


def _colour(state: StateInline, silent: bool) -> bool:
    """Read `[words](colour)`. Square brackets with no colour after them are just characters."""
    if state.src[state.pos] != "[":
        return False
    limits.MARKUP_NESTING.enforce(state.level, _FLATTEN)
    words_end = state.md.helpers.parseLinkLabel(state, state.pos)
    match = _COLOUR.match(state.src, words_end + 1, state.posMax) if words_end >= 0 else None
    if match is None:
        return False
    if not silent:
        outer_end = state.posMax
        state.push("colour_open", "", 1).content = match[1].strip()
        state.pos += 1
        state.posMax = words_end
        state.md.inline.tokenize(state)
        state.push("colour_close", "", -1)
        state.posMax = outer_end
    state.pos = match.end()
    return True
