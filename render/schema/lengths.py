"""Lengths that may be typed in a page's units, such as 0.3mm, in place of their setting's own.

The panel's renderer converts each to its setting's unit before anything is drawn, once it knows the
size of the page.
"""

from __future__ import annotations

from typing import Any

from render.base.errors import SceneError, quoted
from render.base.named_tuple import NamedTuple
from render.schema.nodes import Node, Plain
from render.schema.scalars import Number, parse_number, split_unit, tidy_number

# The size of each physical unit, in inches.
_INCHES = {"mm": 1 / 25.4, "cm": 1 / 2.54, "in": 1, "pt": 1 / 72}
_PIXELS = ("px", "pixel", "pixels")
_LONGEST = 1e6


class PageLength(NamedTuple):
    """A length that was typed in a page's units, and has not been converted yet.

    It is a sum of three parts, so that a track can run from any one unit to another.
    """

    # The part that is in the setting's own unit.
    native: float = 0
    inches: float = 0
    pixels: float = 0
    # How it is written. A length that a track has interpolated has no text.
    text: str = ""


class LengthType(Number):
    """A `Number`, or a `PageLength` if it is typed with a unit such as mm or px.

    A plain number is in cells or ems, or is a fraction of the page if `fraction` is set.
    """

    noun = "a number or a length"

    def side_of(self, width: float, height: float, step: str | int) -> float:
        """Return the side of a page that a fraction is of. `step` is the last of its path."""
        return min(width, height)

    def read(self, node: Node, where: str) -> Any:
        text = self.text_of(node, where)
        digits, unit = split_unit(text)
        amount = parse_number(digits)
        if amount is None or not (unit in _INCHES or unit in _PIXELS):
            return super().read(node, where)
        if abs(amount) > _LONGEST or amount < 0 <= self.low:
            fix = "use a length such as 0.3mm, 11pt or 2px"
            raise SceneError(f"{where} is out of range: {quoted(text)}", fix, node.place)
        if unit in _PIXELS:
            return PageLength(pixels=amount, text=f"{tidy_number(amount)}px")
        return PageLength(inches=amount * _INCHES[unit], text=f"{tidy_number(amount)}{unit}")

    def write(self, value: Any) -> Plain:
        return value.text if isinstance(value, PageLength) else super().write(value)

    def interpolate(self, start: Any, end: Any, t: float) -> Any:
        if not (isinstance(start, PageLength) or isinstance(end, PageLength)):
            return super().interpolate(start, end, t)
        if not isinstance(start, PageLength):
            start = PageLength(start)
        if not isinstance(end, PageLength):
            end = PageLength(end)
        native, inches, pixels = (a + (b - a) * t for a, b in zip(start[:3], end[:3], strict=True))
        return PageLength(native, inches, pixels)

    def in_own_unit(self, length: PageLength, pixels: float, unit: float) -> float:
        """Convert a length to the setting's own unit, and clamp it to the allowed range.

        `pixels` is the length's inches and pixels together, and `unit` is the size of the setting's
        unit. Both are in pixels.
        """
        return min(max(length.native + pixels / unit, self.low), self.high)


class PageWidthType(LengthType):
    """A length whose plain number is a fraction of the page's width."""

    def side_of(self, width: float, height: float, step: str | int) -> float:
        return width


class PageCoordinateType(LengthType):
    """An item of [across, up] or [left, bottom, width, height], as fractions of the page."""

    def __init__(self) -> None:
        super().__init__(-1, 2, fraction=True, usual=(0, 1))

    def side_of(self, width: float, height: float, step: str | int) -> float:
        return height if int(step) % 2 else width
