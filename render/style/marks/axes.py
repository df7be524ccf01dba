from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from render.base.colour import Colour
from render.base.lazy import Array, np
from render.draw.shapes import Shape, Strokes
from render.draw.text.glyphs import set_line
from render.draw.viewport import Viewport
from render.schema.colours import ColourType
from render.schema.containers import Nullable, Pair
from render.schema.lengths import LengthType
from render.schema.scalars import Flag, String
from render.schema.sections import setting
from render.schema.value_type import Affects
from render.style.layers.layer import (
    Layer,
    MarkContext,
    Traits,
)
from render.style.margins import Margins
from render.style.text.fonts import Lettered
from render.style.text.upright import lettering

_TICKS_ACROSS = 8
_MOST_TICKS = 200
_GRID_OPACITY = 0.13
_ACROSS, _UP = range(2)


class _Frame(NamedTuple):
    """In cells. `half` is half its width and height, and `spacing` is from tick to tick."""

    view: Viewport
    center: Array
    half: Array
    spacing: int
    em: float
    line: float
    ink: Colour


class AxesMark(Lettered, Layer):
    """A frame with round ticks, a grid and the axes' names. Its numbers go in the margin."""

    color: Colour | None = setting(
        Nullable(ColourType(), "auto"), None, "auto suits the background.", affects=Affects.COLOUR
    )
    names: tuple[str, str] = setting(Pair(String(), "[across, up]"), ["x", "y"], "The axes' names.")
    grid: bool = setting(Flag(), True, "Lines across the picture at each tick.")
    size: float = setting(
        LengthType(0.001, 0.2, fraction=True, usual=(0.008, 0.04)),
        "1.7%",
        "The type's size, as a share of the shorter side.",
    )

    traits = Traits(is_on_board=False, follows_reveal=False, follows_trail=False, uses_margin=True)

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        view = context.view
        box = view.box
        insets = (min(0.4, max(0.85 * side, 5 * self.size)) for side in context.margins)
        inner = Margins(*insets).inside(box)
        half = np.array(inner.size) / 2 / view.cell_size
        center = view.to_plane(np.array(inner.middle))
        em = self.size * box.shorter / view.cell_size
        frame = _Frame(
            view=view,
            center=center,
            half=half,
            spacing=round_step(max(2 * half.min() / _TICKS_ACROSS, 2 * half.max() / _MOST_TICKS)),
            em=em,
            line=em / 14 if view.is_vector else max(em / 14, 1 / view.cell_size),
            ink=self.color or context.theme.ink,
        )
        for axis in (_ACROSS, _UP):
            yield from self._axis(frame, axis)
        left, bottom = center - half
        right, top = center + half
        corners = np.array([(left, bottom), (right, bottom), (right, top), (left, top)])
        yield Strokes.plain(corners, np.roll(corners, -1, axis=0), frame.ink, frame.line)

    def _axis(self, frame: _Frame, axis: int) -> Iterator[Shape]:
        view, center, half, spacing, em, line, ink = frame
        face = self.typeface
        low = center - half
        high = center + half
        values = np.arange(math.ceil(low[axis] / spacing), high[axis] // spacing + 1) * spacing
        feet = np.tile(low, (len(values), 1))
        feet[:, axis] = values
        outward = -np.eye(2)[1 - axis]
        if self.grid:
            yield Strokes.plain(feet, feet - outward * 2 * half, ink.faded(_GRID_OPACITY), line)
        yield Strokes.plain(feet, feet + outward * em * 0.4, ink, line)

        numbers = [set_line(str(int(value)).replace("-", "−"), face) for value in values]
        name_turns = view.turns
        if axis == _ACROSS:
            yield lettering(numbers, feet + outward * em * 1.3, em, ink, view, 0.5, view.turns)
            name_gap = 3.1
        else:
            yield lettering(numbers, feet + outward * em * 0.8, em, ink, view, 1, view.turns)
            name_gap = 2 + max((number.width for number in numbers), default=0)
            if len(self.names[axis]) >= 3:
                name_turns += 0.25
        middle = center + outward * (half + em * name_gap)
        name = set_line(self.names[axis], face)
        yield lettering([name], middle[None], em * 1.15, ink, view, turns=name_turns)


def round_step(least: float) -> int:
    """The smallest of 1, 2, 5, 10, 20 ... that is at least this."""
    power = 10 ** math.floor(math.log10(max(least, 1)))
    return int(next(power * digit for digit in (1, 2, 5, 10) if power * digit >= least))
