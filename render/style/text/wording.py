"""A text as it was typed, with or without markup: how to check it, and how to fill it in."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from render.base.colour import Colour
from render.base.errors import SceneError, SourceLocation, near_miss, quoted
from render.base.named_tuple import NamedTuple
from render.draw.text.mathematics import typeset
from render.schema.colours import ColourType
from render.schema.nodes import Scalar, normalise
from render.sim.run import Simulation
from render.style.text.facts import UnknownFactError, check_facts, fact_names_in, fill_in_facts
from render.style.text.markup import Role, Span, Style, parse_markup

# The character that holds the place of a formula among words: the object replacement character.
FORMULA = "\ufffc"
_MATH_ROLES = (Role.INLINE_MATH, Role.DISPLAY_MATH)
# Dollar signs around a command or a script, and then a brace.
_LOOKS_LIKE_TEX = re.compile(r"\$[^$]*[\\^_][a-zA-Z]*\{[^$]*\$")
# The control characters that YAML makes of commands such as \frac and \times in double quotes.
_YAML_ESCAPES = {"\a": "a", "\b": "b", "\t": "t", "\v": "v", "\f": "f", "\r": "r", "\x1b": "e"}
_YAML_ESCAPES |= {"\x85": "N", "\u2028": "L", "\u2029": "P"}


class StyledText(NamedTuple):
    """A text that is ready to set. Each number in it is an index into `words`."""

    words: str
    # The start and end of each fact's value.
    fact_spans: tuple[tuple[int, int], ...] = ()
    # Where each style starts. It lasts until the next one.
    styles: tuple[tuple[int, Style], ...] = ((0, Style()),)
    # The formula that each `FORMULA` character stands for.
    formulas: tuple[tuple[int, Span], ...] = ()
    # The marker of each paragraph that is an item of a list, with where that paragraph starts.
    markers: tuple[tuple[int, Span], ...] = ()


class Wording(NamedTuple):
    """The words of a text, a caption or a legend, as they were typed."""

    text: str
    has_markup: bool = False
    # Without facts, braces are literal.
    has_facts: bool = True

    @property
    def fact_names(self) -> set[str]:
        """The names of the facts that it shows."""
        return fact_names_in(self._typed_facts)

    @property
    def has_emphasis(self) -> bool:
        """Whether its markup makes any words italic or bold."""
        spans = parse_markup(self.text) if self.has_markup else ()
        return any(span.style.is_italic or span.style.is_bold for span in spans)

    @property
    def _typed_facts(self) -> str:
        """A text with no markup that has the same facts."""
        if not self.has_facts:
            return ""
        if not self.has_markup:
            return self.text
        spans = parse_markup(self.text)
        return " ".join(f"{{{span.text}}}" for span in spans if span.role is Role.FACT)

    def check(self, facts: Collection[str], simulation: Simulation, place: SourceLocation) -> None:
        """Refuse a fact that is not among `facts`, bad mathematics, or an unknown colour."""
        try:
            for name in self._colour_names():
                markup_colour(name, simulation)
        except SceneError as error:
            raise SceneError(error.cause, error.fix, place) from None
        try:
            check_facts(self._typed_facts, facts, place)
        except UnknownFactError as error:
            if not self.has_markup and _LOOKS_LIKE_TEX.search(self.text):
                error.fix = "for mathematics, add markup: true"
            raise

    def _colour_names(self) -> Iterator[str]:
        """Yield each colour that its markup names. This also checks its formulas."""
        for span in parse_markup(self.text) if self.has_markup else ():
            names = [span.style.colour]
            if span.role in _MATH_ROLES:
                _refuse_yaml_escapes(span)
                equation = typeset(span.text, span.role is Role.DISPLAY_MATH)
                names += [name for name, _ in equation.parts]
            yield from filter(None, names)

    def styled(self, facts: Mapping[str, Any]) -> StyledText:
        """Return it with its facts filled in. A fact's value is never read as markup."""
        if self.has_markup:
            return _joined(_with_displays_apart(self._filled_spans(facts)))
        return (
            StyledText(*fill_in_facts(self.text, facts))
            if self.has_facts
            else StyledText(self.text)
        )

    def plain(self, facts: Mapping[str, Any]) -> str:
        """Return just its words, with its facts filled in and its mathematics spelt out."""
        if not self.has_markup:
            return self.styled(facts).words
        words = ""
        for role, text, _ in _with_displays_apart(self._filled_spans(facts)):
            if role in _MATH_ROLES:
                words += typeset(text, role is Role.DISPLAY_MATH).text
            elif role is Role.LIST_MARKER:
                words += f"{shown_marker(text)} "
            else:
                words += text
        return words

    def _filled_spans(self, facts: Mapping[str, Any]) -> list[Span]:
        spans = []
        for span in parse_markup(self.text):
            if span.role is Role.FACT:
                typed = f"{{{span.text}}}"
                span = span._replace(
                    text=fill_in_facts(typed, facts).words if self.has_facts else typed
                )
            spans.append(span)
        return spans


def shown_marker(typed: str) -> str:
    """Return the bullet or the number that a list's typed marker is drawn as."""
    return typed.strip().replace("-", "•")


def markup_colour(name: str, simulation: Simulation) -> Colour:
    """Return the colour of the faction or walker that has a name, or else the colour with it."""
    players = {normalise(each.name): each.colour for each in simulation.players if each.colour}
    if normalise(name) in players:
        return players[normalise(name)]
    try:
        return ColourType().read(Scalar(name, SourceLocation(""), quoted=True), "")
    except SceneError as error:
        fix = near_miss(name, players) or error.fix
        if not fix.startswith("did you mean"):
            fix = r"use a colour such as #e0452f, or write \[ for a plain bracket"
        raise SceneError(
            f"{quoted(name)} in the markup is not a colour or a faction", fix
        ) from None


def _refuse_yaml_escapes(formula: Span) -> None:
    """Refuse a formula in which double quotes have turned a command into a control character."""
    escapes = dict(_YAML_ESCAPES)
    if formula.role is Role.INLINE_MATH:
        escapes["\n"] = "n"
    for character, following in zip(formula.text, formula.text[1:], strict=False):
        if character in escapes and following.isalpha():
            cause = (
                f"a formula has a control character, as \\{escapes[character]} is in double quotes"
            )
            raise SceneError(
                cause, "put the text in 'single quotes', with each formula on one line"
            )


def _with_displays_apart(spans: Sequence[Span]) -> list[Span]:
    """Return the spans with a line break on each side of each displayed formula."""
    apart: list[Span] = []
    is_after_display = False
    for span in spans:
        if is_after_display:
            if span.role is Role.WORDS:
                span = span._replace(text=span.text.lstrip(" "))
            if not span.text:
                continue
            if not span.text.startswith("\n"):
                apart.append(Span(Role.WORDS, "\n", span.style))
        is_after_display = span.role is Role.DISPLAY_MATH
        if is_after_display and apart and apart[-1].role is not Role.LIST_MARKER:
            before = apart.pop()
            if before.role is Role.WORDS:
                apart.append(before._replace(text=before.text.rstrip(" ").removesuffix("\n")))
            else:
                apart.append(before)
            apart.append(Span(Role.WORDS, "\n", span.style))
        apart.append(span)
    return apart


def _joined(spans: Sequence[Span]) -> StyledText:
    """Join spans whose facts are filled in."""
    words = ""
    facts = []
    styles = [(0, Style())]
    formulas = []
    markers = []
    for span in spans:
        start = len(words)
        if span.style != styles[-1][1]:
            styles.append((start, span.style))
        if span.role in _MATH_ROLES:
            formulas.append((start, span))
            words += FORMULA
        elif span.role is Role.LIST_MARKER:
            markers.append((start, span))
        else:
            words += span.text
        if span.role is Role.FACT:
            facts.append((start, len(words)))
    return StyledText(words, tuple(facts), tuple(styles), tuple(formulas), tuple(markers))
