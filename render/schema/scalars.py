"""Value types that are typed as one word or number, and the units that a number may have."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Mapping
from typing import Any

from render.base import limits
from render.base.errors import SceneError, quoted, suggestion
from render.base.named_tuple import NamedTuple
from render.schema.nodes import (
    CarriedCount,
    MappingNode,
    Node,
    Plain,
    Scalar,
    SequenceNode,
    normalise,
    word_of,
)
from render.schema.text_cleanup import has_control_characters
from render.schema.value_type import ValueType
from render.schema.yaml_reader import decimal_comma


class Unit(NamedTuple):
    """A unit that may be typed after a number. It is `times` / `over` of the base unit `of`.

    The two factors are kept apart so that 90deg is exactly a quarter of a turn.
    """

    of: str
    times: float = 1
    over: float = 1


def _spellings(spellings: str, of: str, times: float = 1, over: float = 1) -> dict[str, Unit]:
    """Return one unit under each of its spellings, which are separated by spaces."""
    return dict.fromkeys(spellings.split(), Unit(of, times, over))


UNITS = {
    **_spellings("s sec secs second seconds", "seconds"),
    **_spellings("ms", "seconds", over=1000),
    **_spellings("min mins minute minutes", "seconds", times=60),
    **_spellings("turn turns", "turns"),
    **_spellings("deg degree degrees ° º ˚", "turns", over=360),
    **_spellings("rad radian radians", "turns", over=math.tau),
    **_spellings("fps hz", "frames a second"),
    **_spellings("db decibel decibels", "decibels"),
    **_spellings("lufs lkfs", "LUFS"),
    **_spellings("dpi ppi", "pixels an inch"),
    **_spellings("cell cells square squares", "cells"),
    **_spellings("em ems", "ems"),
    **_spellings("move moves piece pieces step steps", "moves"),
    # A plain `Number` takes none of these, but they get a better error than other words do.
    **_spellings("px pixel pixels mm cm in pt frame frames %", ""),
}
# How to write a number in each base unit, for messages.
_UNIT_EXAMPLES = {
    "seconds": "3, 3s or 250ms",
    "turns": "0.25 or 90deg",
    "frames a second": "30 or 30fps",
    "decibels": "12 or 12dB",
    "LUFS": "-14 or -14LUFS",
    "pixels an inch": "300 or 300dpi",
}
# The default bound on a number. A float holds every whole number up to here.
_HUGE = 1e15
_THOUSANDS_SEPARATORS = " '’"


def split_unit(text: str) -> tuple[str, str]:
    """Split text into its number and its unit. The unit is "" unless it is one of `UNITS`."""
    match = re.fullmatch(r"(.*[\d.]) ?([^\d. ]+)", text.lower())
    if match and match[2] in UNITS:
        return match[1], match[2]
    return text, ""


def parse_number(text: str) -> float | None:
    """Parse a finite decimal, or a fraction such as 1/4. Returns None for anything else.

    Thousands may be separated by spaces or apostrophes, and a dash is taken for a minus sign.
    """
    text = text.replace("−", "-").replace("–", "-")
    if any(separator in text for separator in _THOUSANDS_SEPARATORS):
        text = re.sub(rf"(?<=\d)[{_THOUSANDS_SEPARATORS}](?=\d{{3}}(?!\d))", "", text)
    numerator, slash, denominator = text.partition("/")
    try:
        value = float(numerator) / float(denominator) if slash else float(numerator)
    except (ValueError, ZeroDivisionError):
        return None
    return value if math.isfinite(value) else None


def tidy_number(number: float) -> float:
    """Return a whole number as an int, so that it prints without a point."""
    return int(number) if number == int(number) and abs(number) <= _HUGE else number


def thousands_warning(text: str) -> str:
    """Return a warning for text such as 1.500, whose point may mark thousands; or else "".

    The sign is a third decimal place of 0, which nobody writes in a decimal.
    """
    if not re.fullmatch(r"[1-9]\d{0,2}\.\d\d0", text):
        return ""
    whole = text.replace(".", "")
    return f"has {text}, which means {tidy_number(float(text))}: for thousands, write {whole}"


class Number(ValueType[float]):
    """A real number from `low` to `high`.

    Args:
        low: The lowest value allowed.
        high: The highest value allowed, or a stated limit.
        usual: The range that a slider should cover.
        fraction: Whether it may be typed as a percentage.
        geometric: Whether a track changes it by equal ratios, and not by equal differences.
        unit: Its base unit, such as "seconds". Any of the `UNITS` of that base may follow it.
    """

    noun = "a number"
    example = "0.25 or 1/4"
    interpolates = True
    # The step between the values that a subclass accepts, or 0 if it accepts any.
    stride = 0.0

    def __init__(
        self,
        low: float = -_HUGE,
        high: float | limits.Limit = _HUGE,
        *,
        usual: tuple[float, float] | None = None,
        fraction: bool = False,
        geometric: bool = False,
        unit: str = "",
    ) -> None:
        self.limit = None
        if isinstance(high, limits.Limit):
            self.limit = high
            high = high.most
        self.low = low
        self.high = high
        self.usual = usual
        self.fraction = fraction
        self.geometric = geometric
        self.unit = unit
        if not low <= 0.25 <= high:
            lowest, _ = usual or (low, high)
            self.example = _UNIT_EXAMPLES.get(unit, str(tidy_number(lowest)))

    def read(self, node: Node, where: str) -> float:
        text = self.text_of(node, where)
        digits, typed_unit = split_unit(text)
        value = parse_number(digits)
        if value is None:
            if re.fullmatch(r"[-+]?[\d.]+(,[\d.]+)+", digits):
                raise decimal_comma(node.place)
            raise self.mismatch(node, where)
        if typed_unit == "%" and self.fraction:
            value /= 100
        elif typed_unit and self.unit and UNITS[typed_unit].of == self.unit:
            value = value * UNITS[typed_unit].times / UNITS[typed_unit].over
        elif typed_unit:
            raise self._wrong_unit(typed_unit, node, where)
        if self.limit:
            self.limit.enforce(value, f"make {where} smaller", node.place)
        if self.low <= value <= self.high:
            return value
        if self.fraction and not typed_unit and self.low <= value / 100 <= self.high:
            fix = f"did you mean {text}%?"
        elif value < self.low:
            fix = f"use {tidy_number(self.low)} at least"
        else:
            fix = f"use {tidy_number(self.high)} at most"
        raise SceneError(f"{where} is out of range: {quoted(text)}", fix, node.place)

    def _wrong_unit(self, typed: str, node: Node, where: str) -> SceneError:
        if self.fraction:
            expected = "a fraction"
            example = "0.1 or 10%"
        else:
            expected = f"in {self.unit}" if self.unit else "a plain number"
            example = _UNIT_EXAMPLES.get(self.unit, self.example)
        cause = f"{where} is {expected}, and cannot be in {typed}"
        return SceneError(cause, f"write it like {example}", node.place)

    def warning(self, node: Node, in_list: bool = False) -> str:
        text = word_of(node)
        if self.unit == "turns":
            # A range may go round a few times, but one angle has no reason to.
            value = parse_number(text)
            if value and abs(value) >= (10 if in_list else 2):
                return f"has {text}, which means {text} whole turns: for degrees, write {text}deg"
        if self.high >= 1000 and (self.usual is None or self.usual[1] >= 100):
            return thousands_warning(text)
        return ""

    def write(self, value: float) -> Plain:
        return tidy_number(value)

    def schema(self) -> dict[str, Any]:
        return {"type": ["number", "string"], "minimum": self.low, "maximum": self.high}

    def interpolate(self, start: float, end: float, t: float) -> float:
        if self.geometric:
            return start * math.pow(end / start, t)
        return start + (end - start) * t


class Integer(ValueType[int]):
    """A whole number from `low` to `high`. The other arguments are as for `Number`."""

    noun = "a whole number"
    # The gap between the values that it accepts, counted from `low`.
    stride = 1

    def __init__(
        self,
        low: int,
        high: int | limits.Limit,
        usual: tuple[int, int] | None = None,
        unit: str = "",
    ) -> None:
        self.number = Number(low, high, usual=usual, unit=unit)
        self.number.noun = self.noun
        # The examples must be values that it accepts.
        near_a_dozen = min(max(12, low), int(self.number.high))
        self.number.example = str(near_a_dozen - (near_a_dozen - low) % self.stride)
        if self.stride == 1 and low < 1e6 <= self.number.high:
            self.number.example += " or 1e6"

    def read(self, node: Node, where: str) -> int:
        value = self.number.read(node, where)
        if value != int(value):
            raise self.mismatch(node, where, f"use {math.floor(value)} or {math.ceil(value)}")
        return int(value)

    def warning(self, node: Node, in_list: bool = False) -> str:
        return thousands_warning(word_of(node))

    def nearest(self, number: float) -> float:
        offset = self.number.low % self.stride
        return offset + math.floor((number - offset) / self.stride + 0.5) * self.stride

    def schema(self) -> dict[str, Any]:
        return {**self.number.schema(), "type": ["integer", "string"]}


class SteppedInteger(Integer):
    """A whole number that a track can animate, by rounding to the nearest."""

    interpolates = True

    def interpolate(self, start: int, end: int, t: float) -> int:
        return math.floor(start + (end - start) * t + 0.5)


class Flag(ValueType[bool]):
    """True or false, which may also be typed as yes or no, on or off, y or n, and 1 or 0."""

    noun = "true or false"

    def read(self, node: Node, where: str) -> bool:
        word = normalise(self.text_of(node, where))
        if word in ("true", "yes", "on", "y", "1"):
            return True
        if word in ("false", "no", "off", "n", "0"):
            return False
        raise self.mismatch(node, where, "write true or false")

    def schema(self) -> dict[str, Any]:
        return {"type": "boolean"}


class Choice(ValueType[str]):
    """One of a fixed set of `words`. Messages call it a `what`, such as "board".

    `aliases` maps other accepted spellings to words.
    """

    def __init__(
        self, what: str, words: Collection[str], aliases: Mapping[str, str] | None = None
    ) -> None:
        self.what = what
        self.words = words
        self.aliases = aliases or {}
        self.noun = self.example = "one of " + ", ".join(words)

    def read(self, node: Node, where: str) -> str:
        text = self.text_of(node, where)
        word = self.aliases.get(normalise(text), normalise(text))
        if word not in self.words:
            cause = f"unknown {self.what} {quoted(text)} in {where}"
            raise SceneError(cause, suggestion(word, self.words), node.place)
        return word

    def schema(self) -> dict[str, Any]:
        return {"enum": list(self.words)}


class String(ValueType[str]):
    """Any text."""

    noun = "text"

    def read(self, node: Node, where: str) -> str:
        if not isinstance(node, Scalar):
            fix = "put it in quotes"
            if isinstance(node, MappingNode):
                fix = "put text that starts with { or [ in quotes"
            raise self.mismatch(node, where, fix)
        limits.TEXT_LENGTH.enforce(len(node.text), "shorten it", node.place)
        rest = node.place.text[node.place.column - 1 + node.place.length :]
        if not node.quoted and re.match(r" #\d", rest):
            cause = f"{where} is cut short, because # starts a comment in YAML"
            raise SceneError(cause, "put the whole text in quotes", node.place)
        return node.text


class Name(String):
    """One short line of printable text, which is not empty."""

    noun = "a name"

    def read(self, node: Node, where: str) -> str:
        name = super().read(node, where).strip()
        if not name or len(name.encode()) > 200 or has_control_characters(name):
            raise self.mismatch(node, where, "use one short line of text")
        return name


class Amount(NamedTuple):
    """A number of moves plus a fraction of all the moves.

    It has both parts so that a track can run from 10 moves to 100%.
    """

    number: float
    fraction: float = 0

    def of(self, total: int) -> float:
        """Return the number of moves that it stands for, in a run of `total` moves."""
        # Rounding keeps 29% of 100 from falling short of the 29th move.
        return min(total, round(self.number + self.fraction * total, 9))


class AmountType(ValueType[Amount]):
    """The value type of an `Amount`, which is typed as either a number or a percentage."""

    noun = "a number of moves, or a percentage"
    example = "200 or 50%"
    interpolates = True

    def read(self, node: Node, where: str) -> Amount:
        if isinstance(node, SequenceNode):
            fix = "write it like 200 or 50%; a list like [0, 100%] belongs under animation.tracks"
            raise self.mismatch(node, where, fix)
        if self.text_of(node, where).endswith("%"):
            return Amount(0, self._read_as(Number(0, 1, fraction=True), node, where))
        return Amount(self._read_as(Number(0, unit="moves"), node, where))

    def _read_as(self, number: Number, node: Node, where: str) -> float:
        """Read a node as a `Number`, but with this type's wording in any error."""
        number.noun = self.noun
        number.example = self.example
        return number.read(node, where)

    def warning(self, node: Node, in_list: bool = False) -> str:
        if isinstance(node, CarriedCount):
            return (
                "is inherited from another kind of simulation, and a walk counts moves where a "
                "game counts pieces: give it again where the kind changes, or use a percentage"
            )
        return thousands_warning(word_of(node))

    def write(self, value: Amount) -> Plain:
        return f"{value.fraction * 100:.15g}%" if value.fraction else tidy_number(value.number)

    def schema(self) -> dict[str, Any]:
        return {"type": ["number", "string"], "minimum": 0}

    def interpolate(self, start: Amount, end: Amount, t: float) -> Amount:
        return Amount(*(a + (b - a) * t for a, b in zip(start, end, strict=True)))
