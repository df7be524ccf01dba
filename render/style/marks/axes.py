from __future__ import annotations

import math
from collections.abc import Iterator

from render.colour import Colour
from render.draw.glyphs import set_line
from render.draw.shapes import Shape, Strokes
from render.lazy import Array, np
from render.schema.assets import Asset
from render.schema.containers import Maybe, Pair
from render.schema.scalars import ColourKind, Flag, Number, Text
from render.schema.sections import key
from render.style.context import MarkContext
from render.style.fonts import font_key, typeface
from render.style.layer import Layer
from render.style.lettering import lettering

_TICKS_ACROSS = 8
_GRID_OPACITY = 0.13


class Axes(Layer):
    """A frame with round ticks, a grid and the axes' names. Its numbers go in the margin."""

    color: Colour | None = key(Maybe(ColourKind(), "auto"), None, "auto suits the background.")
    names: tuple[str, str] = key(Pair(Text(), "[across, up]"), ["x", "y"], "The axes' names.")
    grid: bool = key(Flag(), True, "Lines across the picture at each tick.")
    size: float = key(
        Number(0.001, 0.2, share=True, usual=(0.008, 0.04)),
        "1.7%",
        "The type's size, as a share of the shorter side.",
    )
    font: Asset | None = font_key()

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        view = context.view
        box = context.view.box
        ink = self.color or context.theme.ink
        em = self.size * box.shorter / view.cell_size
        inset = min(0.4, max(0.85 * context.margin, 5 * self.size)) * box.shorter
        half = (np.array(box.size) / 2 - inset) / view.cell_size
        low = view.center - half
        high = view.center + half
        spacing = round_step(2 * half.min() / _TICKS_ACROSS)
        face = typeface(self.font)
        spacing = max(spacing, round_step(2 * half.max() / 200))
        line = max(em / 14, 1 / view.cell_size)
        for axis, outward in enumerate(-np.eye(2)[::-1]):
            values = np.arange(math.ceil(low[axis] / spacing), high[axis] // spacing + 1) * spacing
            feet = np.tile(low, (len(values), 1))
            feet[:, axis] = values
            if self.grid:
                faint = ink._replace(alpha=round(ink.alpha * _GRID_OPACITY))
                yield Strokes.plain(feet, feet - outward * 2 * half, faint, line)
            yield Strokes.plain(feet, feet + outward * em * 0.4, ink, line)
            numbers = [set_line(str(int(value)).replace("-", "−"), face) for value in values]
            gap, align = ((1.3, 0.5), (0.8, 1))[axis]
            yield lettering(numbers, feet + outward * em * gap, em, ink, view, align, view.turns)
            longest = max((number.width for number in numbers), default=0)
            middle = view.center + outward * (half + em * (2 + longest if axis else 3.1))
            name = set_line(self.names[axis], face)
            upright = axis == 0 or len(self.names[axis]) < 3
            turns = view.turns + (0 if upright else 0.25)
            yield lettering([name], middle[None], em * 1.15, ink, view, turns=turns)
        corners: Array = np.array([low, (high[0], low[1]), high, (low[0], high[1]), low])
        yield Strokes.plain(corners[:-1], corners[1:], ink, line)


def round_step(least: float) -> int:
    """The smallest of 1, 2, 5, 10, 20 ... that is at least this."""
    power = 10 ** math.floor(math.log10(max(least, 1)))
    return int(next(power * digit for digit in (1, 2, 5, 10) if power * digit >= least))
