"""Sizes, lengths, rates and byte counts, as people write them."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from render.base.errors import SceneError, near_miss, quoted
from render.schema.nodes import Node, Plain, Scalar, SequenceNode, spelled, word_of
from render.schema.scalars import Number, parse_number, thousands_warning, tidy
from render.schema.value_type import ValueType
from render.schema.yaml_reader import decimal_comma

MM_AN_INCH = 25.4
_MILLIMETRES = {"mm": 1, "cm": 10, "m": 1000, "in": MM_AN_INCH, "pt": MM_AN_INCH / 72, "px": 0}
_UNIT_NAMES = {
    "inch": "in",
    "inches": "in",
    '"': "in",
    "”": "in",
    "″": "in",
    "pixels": "px",
    "": "px",
}
_LENGTH = r"([\d._]+(?:e\+?\d+)?) ?([a-wyz]*|pixels|px|[\"”″])"


def _halved(letter: str, width: int, height: int) -> dict[str, str]:
    """An ISO 216 series: each size is the one before cut in two, rounded down to a millimetre."""
    series = {}
    for number in range(11):
        series[f"{letter}{number}"] = f"{width}x{height}mm"
        width, height = height // 2, width
    return series


NAMED_SIZES = {
    **_halved("a", 841, 1189),
    **_halved("b", 1000, 1414),
    "letter": "8.5x11in",
    "legal": "8.5x14in",
    "tabloid": "11x17in",
    "ledger": "17x11in",
    "720p": "1280x720",
    "1080p": "1920x1080",
    "4k": "3840x2160",
}


class Length(NamedTuple):
    amount: float
    unit: str

    @property
    def physical(self) -> bool:
        return self.unit != "px"

    def pixels(self, dpi: float) -> float:
        if not self.physical:
            return self.amount
        return self.amount * (_MILLIMETRES[self.unit] / MM_AN_INCH * dpi)


class Size(NamedTuple):
    width: Length
    height: Length
    text: str

    @classmethod
    def in_pixels(cls, width: int, height: int) -> Size:
        text = str(width) if width == height else f"{width}x{height}"
        return cls(Length(width, "px"), Length(height, "px"), text)

    @property
    def physical(self) -> bool:
        return self.width.physical


def nearest(number: float) -> int:
    """Halves round up, where Python's own `round` takes the even one."""
    return math.floor(number + 0.5 + 1e-9)


def scaled(sides: Sequence[float], zoom: float) -> list[int]:
    """Each side in whole pixels, and never less than one."""
    return [max(1, nearest(side * zoom)) for side in sides]


def _length(number: str, unit: str) -> Length | None:
    amount = parse_number(number)
    unit = _UNIT_NAMES.get(unit, unit)
    if amount is None or amount >= 1e12 or unit not in _MILLIMETRES:
        return None
    return Length(amount, unit)


class SizeType(ValueType[Size]):
    noun = "a size"
    example = "1080, 1920x1080, A2, A2 landscape, 50x70cm or 18x24in"

    def read(self, node: Node, where: str) -> Size:
        if isinstance(node, SequenceNode) and len(node.items) == 2:
            typed = "x".join(map(spelled, node.items))
        else:
            typed = self.text_of(node, where)
        words = re.sub("[×✕*]", "x", typed.lower()).split()
        way = next((word for word in words if word in ("landscape", "portrait")), "")
        name = " ".join(word for word in words if word != way)
        sides = _sides(NAMED_SIZES.get(name, name))
        if sides is None:
            raise self._unreadable(name, node, where)
        if way:
            sides.sort(key=lambda side: side.pixels(1), reverse=way == "landscape")
        width, height = sides
        if not width.physical:
            return Size.in_pixels(int(width.amount), int(height.amount))
        if name in NAMED_SIZES:
            return Size(width, height, f"{name.title()} {way}".strip())
        first_unit = width.unit if width.unit != height.unit else ""
        plain = f"{tidy(width.amount)}{first_unit}x{tidy(height.amount)}{height.unit}"
        return Size(width, height, plain)

    def _unreadable(self, name: str, node: Node, where: str) -> SceneError:
        if re.search(r"\d,\d", name):
            return decimal_comma(node.place)
        if ratio := re.fullmatch(r"([1-9]\d{0,3}) ?: ?([1-9]\d{0,3})", name):
            sides = [int(side) for side in ratio.groups()]
            size = "x".join(str(2 * round(540 * side / min(sides))) for side in sides)
            return SceneError(f"{quoted(name)} is a shape, not a size", f"write {size}", node.place)
        if name[:1].isalpha():
            return self.mismatch(node, where, near_miss(name, NAMED_SIZES))
        return self.mismatch(node, where)

    def warning(self, node: Node, in_list: bool = False) -> str:
        return thousands_warning(word_of(node))

    def nearest(self, number: float) -> float:
        """Even, as an MP4 needs, unless it is whole already."""
        return number if number % 1 == 0 else 2 * nearest(number / 2)

    def write(self, value: Size) -> Plain:
        return int(value.text) if value.text.isdigit() else value.text

    def schema(self) -> dict[str, Any]:
        return {"type": ["string", "integer", "array"]}


def _sides(text: str) -> list[Length] | None:
    match = re.fullmatch(f"{_LENGTH}(?: ?x ?{_LENGTH})?", text)
    if match is None:
        return None
    last_unit = match[4] if match[3] else match[2]
    width = _length(match[1], match[2] or last_unit)
    height = _length(match[3] or match[1], last_unit)
    if width is None or height is None or width.physical != height.physical:
        return None
    for side in (width, height):
        if side.amount <= 0 or (side.amount % 1 and not side.physical):
            return None
    return [width, height]


class PrintLengthType(ValueType[Length]):
    noun = "a length with its unit"
    example = "3mm, 0.125in or 36px"

    def read(self, node: Node, where: str) -> Length:
        text = self.text_of(node, where).lower()
        if match := re.fullmatch(_LENGTH, text):
            number, unit = match.groups()
            length = _length(number, unit)
            if length and (unit or not length.amount):  # only 0 needs no unit
                return length
        if re.search(r"\d,\d", text):
            raise decimal_comma(node.place)
        raise self.mismatch(node, where)

    def write(self, value: Length) -> Plain:
        return f"{tidy(value.amount)}{value.unit}" if value.amount or value.physical else 0

    def schema(self) -> dict[str, Any]:
        return {"type": ["string", "number"]}


class Rate(Number):
    """Frames a second. 29.97 and its kin stand for the television rates that they abbreviate."""

    def __init__(self) -> None:
        super().__init__(0.01, 1000, usual=(1, 60), unit="frames a second")

    def read(self, node: Node, where: str) -> float:
        rate = super().read(node, where)
        return nearest(rate) * 1000 / 1001 if rate in (23.976, 23.98, 29.97, 59.94) else rate

    def write(self, value: float) -> Plain:
        exact = parse_number(as_fraction(value)) == value
        return as_fraction(value) if exact and round(value, 3) != value else tidy(value)


def as_fraction(rate: float) -> str:
    from fractions import Fraction

    return str(Fraction(rate).limit_denominator(10_000))


class ByteCount(ValueType[int]):
    noun = "a file size"
    example = "8MB, 500kB or 2MiB"

    def read(self, node: Node, where: str) -> int:
        match = re.fullmatch(r"(.*?) ?(?:([kmg])(i?))?b?", self.text_of(node, where).lower())
        if match is None or not (re.search(r"\d,\d", match[1]) or parse_number(match[1])):
            raise self.mismatch(node, where)
        amount = Number(0).read(Scalar(match[1], node.place), where)
        factor: int = (1024 if match[3] else 1000) ** (" kmg".index(match[2] or " "))
        return max(1, min(nearest(amount * factor), 10**15))

    def schema(self) -> dict[str, Any]:
        return {"type": ["string", "integer"]}
