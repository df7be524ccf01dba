"""The settings that repeat a panel's layers: `symmetry`, and the canvas's `wrap`."""

from __future__ import annotations

from typing import Any

from render.base import limits
from render.schema.nodes import Plain
from render.schema.scalars import Choice, Flag, SteppedInteger
from render.schema.sections import Section, setting
from render.style.scales.channels import POINT


class Symmetry(Section):
    """Repeats each layer on the board round a pivot. Labels, axes and text are not repeated."""

    copies: int = setting(
        SteppedInteger(1, limits.COPIES, usual=(1, 12)),
        1,
        "How many copies there are, counting the original. They are evenly rotated, and drawn "
        "counter-clockwise.",
    )
    center: tuple[float, float] = setting(POINT, [0, 0], "The pivot.", "cells")
    mirror: bool = setting(
        Flag(),
        False,
        "Whether the original is also reflected in the horizontal line through the pivot. Each "
        "copy is then followed by its reflection.",
    )
    wedge: bool = setting(
        Flag(),
        False,
        "Makes a kaleidoscope. Only the sector from angle 0 to 1/copies of a turn is used, or half "
        "of that with mirror.",
    )

    @property
    def total(self) -> int:
        """How many times the original is drawn, counting its reflections."""
        return self.copies * (2 if self.mirror else 1)

    def unused_settings(self) -> dict[str, str]:
        if self.total > 1:
            return {}
        return dict.fromkeys(("center", "wedge"), "there is one copy, and no mirror")


class WrapType(Choice):
    """The value type of `canvas.wrap`: a flag, or half-drop. It is read as a word."""

    def __init__(self) -> None:
        aliases = dict.fromkeys(("yes", "on", "y", "1"), "true")
        aliases |= dict.fromkeys(("no", "off", "n", "0", "none"), "false")
        super().__init__("wrap", ("false", "true", "half-drop"), aliases)

    def write(self, value: str) -> Plain:
        return {"false": False, "true": True}.get(value, value)

    def schema(self) -> dict[str, Any]:
        return {"enum": [False, True, *self.words]}
