"""The quantities in an output's settings, as people write them.

These are page sizes (`A2`, `1920x1080`), print lengths (`3mm`), frame rates (`29.97`) and file
sizes (`8MB`). Each has a value type here that reads and writes it.
"""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Any

from render.base import limits
from render.base.errors import SceneError, near_miss, quoted
from render.base.named_tuple import NamedTuple
from render.schema.nodes import Node, Plain, Scalar, SequenceNode, to_text, word_of
from render.schema.scalars import Number, parse_number, thousands_warning, tidy_number
from render.schema.value_type import ValueType
from render.schema.yaml_reader import decimal_comma

MM_PER_INCH = 25.4
# The millimetres in each physical unit.
_MILLIMETRES = {"mm": 1, "cm": 10, "m": 1000, "in": MM_PER_INCH, "pt": MM_PER_INCH / 72}
_UNIT_ALIASES = {
    "inch": "in",
    "inches": "in",
    '"': "in",
    "”": "in",
    "″": "in",
    "pixels": "px",
    "": "px",
}
# Two groups: a number and its unit. Most units may not contain an x, which separates two sides.
_LENGTH_PATTERN = r"([\d._]+(?:e\+?\d+)?) ?([a-wyz]*|pixels|px|\"|”|″)"
_TIMES_SIGNS = str.maketrans("×✕*", "xxx")
_COMMA_IN_NUMBER = r"\d,\d"
# The usual abbreviations of NTSC frame rates, which are really 1000/1001 of a whole number.
_NTSC_RATES = (23.976, 23.98, 29.97, 59.94)
_BYTE_PREFIX_POWERS = {None: 0, "k": 1, "m": 2, "g": 3}


def _paper_series(letter: str, width: int, height: int) -> dict[str, str]:
    """Return an ISO 216 series, in which each size is half the one before, rounded down to 1 mm."""
    series = {}
    for number in range(11):
        series[f"{letter}{number}"] = f"{width}x{height}mm"
        width, height = height // 2, width
    return series


NAMED_SIZES = {
    **_paper_series("a", 841, 1189),
    **_paper_series("b", 1000, 1414),
    "letter": "8.5x11in",
    "legal": "8.5x14in",
    "tabloid": "11x17in",
    "ledger": "17x11in",
    "720p": "1280x720",
    "1080p": "1920x1080",
    "4k": "3840x2160",
}


class Length(NamedTuple):
    """A length in pixels or in a physical unit."""

    amount: float
    # One of px, mm, cm, m, in and pt.
    unit: str

    @property
    def physical(self) -> bool:
        """Whether it is a length on paper, rather than a number of pixels."""
        return self.unit != "px"

    def pixels(self, dpi: float) -> float:
        """Return the length in pixels, without rounding."""
        if not self.physical:
            return self.amount
        return self.amount * (_MILLIMETRES[self.unit] / MM_PER_INCH * dpi)


class Size(NamedTuple):
    """The size of an output. Its sides are both physical, or both whole numbers of pixels."""

    width: Length
    height: Length
    # Its standard spelling, such as "A2 landscape", for messages and for writing the scene.
    text: str

    @classmethod
    def in_pixels(cls, width: int, height: int) -> Size:
        """Return the size with these sides in pixels."""
        text = str(width) if width == height else f"{width}x{height}"
        return cls(Length(width, "px"), Length(height, "px"), text)

    @property
    def physical(self) -> bool:
        """Whether it is a size on paper, rather than a number of pixels."""
        return self.width.physical


def round_half_up(number: float) -> int:
    """Round to the nearest integer. Halves go up, whereas Python's `round` takes the even one."""
    return math.floor(number + 0.5 + 1e-9)


def scale_sides(sides: Sequence[float], zoom: float) -> list[int]:
    """Multiply each side by `zoom`, and round it to whole pixels, with a minimum of 1."""
    return [max(1, round_half_up(side * zoom)) for side in sides]


def even_size(sides: Sequence[float], zoom: float) -> Size:
    """Multiply each side by `zoom`, and round it to an even number of pixels, as video needs."""
    half_width, half_height = scale_sides(sides, zoom / 2)
    return Size.in_pixels(2 * half_width, 2 * half_height)


def _parse_length(number: str, unit: str) -> Length | None:
    """Return the length for the two groups of `_LENGTH_PATTERN`, or None if either is invalid."""
    amount = parse_number(number)
    unit = _UNIT_ALIASES.get(unit, unit)
    is_known_unit = unit == "px" or unit in _MILLIMETRES
    if amount is None or amount >= 1e12 or not is_known_unit:
        return None
    return Length(amount, unit)


def _parse_sides(text: str) -> list[Length] | None:
    """Return the width and height in a text such as "1080" or "50x70cm", or None if invalid."""
    match = re.fullmatch(f"{_LENGTH_PATTERN}(?: ?x ?{_LENGTH_PATTERN})?", text)
    if match is None:
        return None
    width_number, width_unit, height_number, height_unit = match.groups()
    if not height_number:  # One length makes a square.
        height_number, height_unit = width_number, width_unit
    width = _parse_length(width_number, width_unit or height_unit)
    height = _parse_length(height_number, height_unit)
    if width is None or height is None or width.physical != height.physical:
        return None
    for side in (width, height):
        splits_a_pixel = side.amount % 1 and not side.physical
        if side.amount <= 0 or splits_a_pixel:
            return None
    return [width, height]


class SizeType(ValueType[Size]):
    """The value type of `size`: one side, two sides or a name, with an optional orientation."""

    noun = "a size"
    example = "1080, 1920x1080, A2, A2 landscape, 50x70cm or 18x24in"

    def read(self, node: Node, where: str) -> Size:
        if isinstance(node, SequenceNode) and len(node.items) == 2:
            typed = "x".join(map(to_text, node.items))
        else:
            typed = self.text_of(node, where)
        words = typed.lower().translate(_TIMES_SIGNS).split()
        orientation = next((word for word in words if word in ("landscape", "portrait")), "")
        name = " ".join(word for word in words if word != orientation)
        sides = _parse_sides(NAMED_SIZES.get(name, name))
        if sides is None:
            raise self._error_for(name, node, where)
        if orientation:
            sides.sort(key=lambda side: side.pixels(1), reverse=orientation == "landscape")
        width, height = sides
        if not width.physical:
            return Size.in_pixels(int(width.amount), int(height.amount))
        if name in NAMED_SIZES:
            return Size(width, height, f"{name.title()} {orientation}".strip())
        first_unit = width.unit if width.unit != height.unit else ""
        text = f"{tidy_number(width.amount)}{first_unit}x{tidy_number(height.amount)}{height.unit}"
        return Size(width, height, text)

    def _error_for(self, name: str, node: Node, where: str) -> SceneError:
        """Return the error for a size that cannot be read, with a guess at what was meant."""
        if re.search(_COMMA_IN_NUMBER, name):
            return decimal_comma(node.place)
        if aspect_ratio := re.fullmatch(r"([1-9]\d{0,3}) ?: ?([1-9]\d{0,3})", name):
            # Suggest that shape with even sides, the shorter of which is 1080 if a film allows.
            sides = [int(side) for side in aspect_ratio.groups()]
            scale = min(1080 / min(sides), limits.FILM_SIDE.most / max(sides))
            size = "x".join(str(2 * max(1, round(scale * side / 2))) for side in sides)
            return SceneError(f"{quoted(name)} is a shape, not a size", f"write {size}", node.place)
        if name[:1].isalpha():
            return self.mismatch(node, where, near_miss(name, NAMED_SIZES))
        return self.mismatch(node, where)

    def warning(self, node: Node, in_list: bool = False) -> str:
        return thousands_warning(word_of(node))

    def nearest(self, number: float) -> float:
        """Keep a whole number, and round any other to an even one, as an MP4 needs."""
        return number if number % 1 == 0 else 2 * round_half_up(number / 2)

    def write(self, value: Size) -> Plain:
        return int(value.text) if value.text.isdigit() else value.text

    def schema(self) -> dict[str, Any]:
        return {"type": ["string", "integer", "array"]}


class PrintLengthType(ValueType[Length]):
    """The value type of a length on the output's page, such as a bleed. Only 0 needs no unit."""

    noun = "a length with its unit"
    example = "3mm, 0.125in or 36px"

    def read(self, node: Node, where: str) -> Length:
        text = self.text_of(node, where).lower()
        if match := re.fullmatch(_LENGTH_PATTERN, text):
            number, unit = match.groups()
            length = _parse_length(number, unit)
            if length and (unit or length.amount == 0):
                return length
        if re.search(_COMMA_IN_NUMBER, text):
            raise decimal_comma(node.place)
        raise self.mismatch(node, where)

    def write(self, value: Length) -> Plain:
        if value.amount == 0 and not value.physical:
            return 0
        return f"{tidy_number(value.amount)}{value.unit}"

    def schema(self) -> dict[str, Any]:
        return {"type": ["string", "number"]}


class FrameRateType(Number):
    """The value type of `fps`. An NTSC rate such as 29.97 is read as its exact fraction."""

    def __init__(self) -> None:
        super().__init__(0.01, 1000, usual=(1, 60), unit="frames a second")

    def read(self, node: Node, where: str) -> float:
        rate = super().read(node, where)
        if rate in _NTSC_RATES:
            return round_half_up(rate) * 1000 / 1001
        return rate

    def write(self, value: float) -> Plain:
        fraction = as_fraction(value)
        is_long_decimal = round(value, 3) != value
        if is_long_decimal and parse_number(fraction) == value:
            return fraction
        return tidy_number(value)


def as_fraction(rate: float) -> str:
    """Spell a frame rate as a whole number or a simple fraction, such as "30000/1001"."""
    from fractions import Fraction

    return str(Fraction(rate).limit_denominator(10_000))


class ByteCountType(ValueType[int]):
    """The value type of a file size. A kB is 1000 bytes, and a KiB is 1024."""

    noun = "a file size"
    example = "8MB, 500kB or 2MiB"

    def read(self, node: Node, where: str) -> int:
        match = re.fullmatch(r"(.*?) ?(?:([kmg])(i?))?b?", self.text_of(node, where).lower())
        if match is None:
            raise self.mismatch(node, where)
        number, prefix, binary = match.groups()
        # A number with a comma is passed on, because `Number` has a better message for it.
        if not (re.search(_COMMA_IN_NUMBER, number) or parse_number(number)):
            raise self.mismatch(node, where)
        amount = Number(0).read(Scalar(number, node.place), where)
        base = 1024 if binary else 1000
        factor: int = base ** _BYTE_PREFIX_POWERS[prefix]
        return max(1, min(round_half_up(amount * factor), 10**15))

    def schema(self) -> dict[str, Any]:
        return {"type": ["string", "integer"]}
