"""Lengths that may be typed in a page's units, such as 0.3mm, in place of their own.

A stage turns each into its key's own unit before anything is drawn, once it knows the page.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from render.base.errors import SceneError, quoted
from render.schema.nodes import Node, Plain
from render.schema.scalars import Number, parse_number, split_unit, tidy

_INCHES = {"mm": 1 / 25.4, "cm": 1 / 2.54, "in": 1, "pt": 1 / 72}
_PIXELS = ("px", "pixel", "pixels")
_LONGEST = 1e6


class PageLength(NamedTuple):
    """A sum of three units, so that a track can run from any one of them to another."""

    own: float = 0
    inches: float = 0
    pixels: float = 0
    text: str = ""


class LengthType(Number):
    """A share of the shorter side, if it is a `fraction`, and otherwise in cells."""

    noun = "a number or a length"

    def read(self, node: Node, where: str) -> Any:
        text = self.text_of(node, where)
        digits, unit = split_unit(text)
        amount = parse_number(digits)
        if amount is None or not (unit in _INCHES or unit in _PIXELS):
            return super().read(node, where)
        if not 0 <= amount <= _LONGEST:
            fix = "use a length such as 0.3mm, 11pt or 2px"
            raise SceneError(f"{where} is out of range: {quoted(text)}", fix, node.place)
        if unit in _PIXELS:
            return PageLength(pixels=amount, text=f"{tidy(amount)}px")
        return PageLength(inches=amount * _INCHES[unit], text=f"{tidy(amount)}{unit}")

    def write(self, value: Any) -> Plain:
        return value.text if isinstance(value, PageLength) else super().write(value)

    def interpolate(self, start: Any, end: Any, t: float) -> Any:
        if not (isinstance(start, PageLength) or isinstance(end, PageLength)):
            return super().interpolate(start, end, t)
        start, end = (
            own if isinstance(own, PageLength) else PageLength(own) for own in (start, end)
        )
        own, inches, pixels = (a + (b - a) * t for a, b in zip(start[:3], end[:3], strict=True))
        return PageLength(own, inches, pixels)

    def in_own_unit(self, measure: PageLength, pixels: float, unit: float) -> float:
        """`pixels` is its inches and pixels together, and `unit` is its own unit, in pixels."""
        return min(max(measure.own + pixels / unit, self.low), self.high)
