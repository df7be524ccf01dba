"""Kinds that are typed as one word or number."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from render import limits
from render.colour import TRANSPARENT, Colour, gradient
from render.errors import SceneError, near_miss, quoted, suggestion
from render.lazy import np
from render.schema.kind import Kind
from render.schema.nodes import MappingNode, Node, Plain, Scalar, normal
from render.schema.reading import decimal_comma

_HUGE = 1e15


def parse_number(text: str) -> float | None:
    """A finite decimal or fraction, or None."""
    text = re.sub(r"(?<=\d)[ '’](?=\d{3}(?!\d))", "", text.replace("−", "-").replace("–", "-"))
    top, slash, bottom = text.partition("/")
    try:
        value = float(top) / float(bottom) if slash else float(top)
    except (ValueError, ZeroDivisionError):
        return None
    return value if math.isfinite(value) else None


def tidy(number: float) -> float:
    """Whole numbers print without a point."""
    return int(number) if number == int(number) and abs(number) <= _HUGE else number


class Number(Kind[float]):
    """`usual` is the range worth a slider. A `share` may be typed as a percentage."""

    noun = "a number"
    example = "0.25 or 1/4"
    interpolates = True

    def __init__(
        self,
        low: float = -_HUGE,
        high: float | limits.Limit = _HUGE,
        *,
        usual: tuple[float, float] | None = None,
        share: bool = False,
        geometric: bool = False,
    ) -> None:
        self.limit = None
        if isinstance(high, limits.Limit):
            self.limit = high
            high = high.most
        self.low = low
        self.high = high
        self.usual = usual
        self.share = share
        self.geometric = geometric

    def read(self, node: Node, where: str) -> float:
        text = self.text_of(node, where)
        percent = self.share and text.endswith("%")
        value = parse_number(text[:-1] if percent else text)
        if value is None:
            if re.fullmatch(r"[-+]?[\d.]+(,[\d.]+)+ ?%?", text):
                raise decimal_comma(node.place)
            raise self.mismatch(node, where)
        if percent:
            value /= 100
        if self.limit:
            self.limit.enforce(value, f"make {where} smaller", node.place)
        if self.low <= value <= self.high:
            return value
        if self.share and not percent and self.low <= value / 100 <= self.high:
            fix = f"did you mean {text}%?"
        elif value < self.low:
            fix = f"use {tidy(self.low)} at least"
        else:
            fix = f"use {tidy(self.high)} at most"
        raise SceneError(f"{where} is out of range: {quoted(text)}", fix, node.place)

    def write(self, value: float) -> Plain:
        return tidy(value)

    def schema(self) -> dict[str, Any]:
        return {"type": ["number", "string"], "minimum": self.low, "maximum": self.high}

    def interpolate(self, start: float, end: float, t: float) -> float:
        if self.geometric:
            return start * math.pow(end / start, t)
        return start + (end - start) * t


class Whole(Kind[int]):
    noun = "a whole number"
    stride = 1

    def __init__(
        self, low: int, high: int | limits.Limit, usual: tuple[int, int] | None = None
    ) -> None:
        self.number = Number(low, high, usual=usual)
        self.number.noun = self.noun
        self.number.example = "12 or 1e6"

    def read(self, node: Node, where: str) -> int:
        value = self.number.read(node, where)
        if value != int(value):
            raise self.mismatch(node, where, f"use {math.floor(value)} or {math.ceil(value)}")
        return int(value)

    def schema(self) -> dict[str, Any]:
        return {**self.number.schema(), "type": ["integer", "string"]}


class Flag(Kind[bool]):
    noun = "true or false"

    def read(self, node: Node, where: str) -> bool:
        word = normal(self.text_of(node, where))
        if word in ("true", "yes", "on", "y", "1"):
            return True
        if word in ("false", "no", "off", "n", "0"):
            return False
        raise self.mismatch(node, where, "write true or false")

    def schema(self) -> dict[str, Any]:
        return {"type": "boolean"}


class Word(Kind[str]):
    """One of a table's names."""

    def __init__(
        self, what: str, words: Collection[str], aliases: Mapping[str, str] | None = None
    ) -> None:
        self.what = what
        self.words = words
        self.aliases = aliases or {}
        self.noun = self.example = "one of " + ", ".join(words)

    def read(self, node: Node, where: str) -> str:
        text = self.text_of(node, where)
        word = self.aliases.get(normal(text), normal(text))
        if word not in self.words:
            cause = f"unknown {self.what} {quoted(text)} in {where}"
            raise SceneError(cause, suggestion(word, self.words), node.place)
        return word

    def schema(self) -> dict[str, Any]:
        return {"enum": list(self.words)}


class Text(Kind[str]):
    noun = "text"

    def read(self, node: Node, where: str) -> str:
        if not isinstance(node, Scalar):
            fix = "put text that starts with { or [ in quotes"
            raise self.mismatch(
                node, where, fix if isinstance(node, MappingNode) else "put it in quotes"
            )
        limits.TEXT_LENGTH.enforce(len(node.text), "shorten it", node.place)
        rest = node.place.text[node.place.column - 1 + node.place.length :]
        if not node.quoted and re.match(r" #\d", rest):
            cause = f"{where} is cut short, because # starts a comment in YAML"
            raise SceneError(cause, "put the whole text in quotes", node.place)
        return node.text


class Name(Text):
    noun = "a name"

    def read(self, node: Node, where: str) -> str:
        name = super().read(node, where).strip()
        if not name or len(name.encode()) > 200 or not name.isprintable():
            raise self.mismatch(node, where, "use one short line of text")
        return name


def named_colour(word: str) -> Colour | None:
    import webcolors

    extra = {"transparent": TRANSPARENT, "rebeccapurple": Colour(102, 51, 153)}
    word = normal(word).replace(" ", "")
    try:
        return extra.get(word) or Colour.from_hex(webcolors.name_to_hex(word))
    except ValueError:
        return None


class ColourKind(Kind[Colour]):
    noun = "a colour"
    example = '"#ff9a3c" or orange'
    interpolates = True

    def read(self, node: Node, where: str) -> Colour:
        text = self.text_of(node, where)
        if re.fullmatch(r"#(?:[0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})|[0-9a-f]{6}", text.lower()):
            return Colour.from_hex(text)
        if colour := named_colour(text):
            return colour
        import webcolors

        raise self.mismatch(node, where, near_miss(text, [*webcolors.names(), "transparent"]))

    def write(self, value: Colour) -> Plain:
        return value.hex

    def interpolate(self, start: Colour, end: Colour, t: float) -> Colour:
        return Colour(*gradient([start, end], np.array([t]))[0].tolist())


class Amount(NamedTuple):
    """So many moves plus a share of them all, so that a track can run from 10 to 100%."""

    number: float
    share: float = 0

    def of(self, total: int) -> float:
        # Rounding keeps 29% of 100 from falling short of the 29th move.
        return min(total, round(self.number + self.share * total, 9))


class AmountKind(Kind[Amount]):
    noun = "a number of moves, or a percentage"
    interpolates = True

    def read(self, node: Node, where: str) -> Amount:
        if self.text_of(node, where).endswith("%"):
            return Amount(0, self._read_as(Number(0, 1, share=True), node, where))
        return Amount(self._read_as(Number(0), node, where))

    def _read_as(self, number: Number, node: Node, where: str) -> float:
        number.noun = self.noun
        number.example = "200 or 50%"
        return number.read(node, where)

    def write(self, value: Amount) -> Plain:
        return f"{value.share * 100:.15g}%" if value.share else tidy(value.number)

    def schema(self) -> dict[str, Any]:
        return {"type": ["number", "string"], "minimum": 0}

    def interpolate(self, start: Amount, end: Amount, t: float) -> Amount:
        return Amount(*(a + (b - a) * t for a, b in zip(start, end, strict=True)))
