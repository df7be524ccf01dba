"""The `axes` mark: a frame around the art, with ticks that give the board's coordinates."""

from __future__ import annotations

import math
from collections.abc import Iterator

from render.base.colour import Colour
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.draw.shapes import Shape, Strokes
from render.draw.text.glyphs import set_line
from render.draw.viewport import Viewport
from render.schema.containers import Pair
from render.schema.lengths import LengthType
from render.schema.scalars import Flag, String
from render.schema.sections import setting
from render.style.layers.layer import Layer, MarkContext, Traits, ink_setting, refuse_lens
from render.style.margins import Margins
from render.style.text.fonts import FontSettings
from render.style.text.typesetting import upright_text

# The most intervals between ticks, along the frame's shorter side and along its longer side.
_MOST_ON_SHORT_SIDE = 8
_MOST_ON_LONG_SIDE = 200
_GRID_OPACITY = 0.13
# The frame lies a little outside the art, this far across the margin from the page's edge.
_FRAME_FRACTION = 0.85
# The index of each axis in a point.
_X, _Y = range(2)


class _AxesLayout(NamedTuple):
    """The place and the style of the frame in one picture. All the lengths are in cells."""

    view: Viewport
    center: Array
    # Half of the frame's width, and half of its height.
    half_size: Array
    tick_spacing: int
    em: float
    line_width: float
    ink: Colour


class AxesMark(FontSettings, Layer):
    """A frame with numbered ticks, a grid and the axes' names. The numbers go in the margin."""

    color: Colour | None = ink_setting("the lines and the text")
    names: tuple[str, str] = setting(
        Pair(String(), "[across, up]"),
        ["x", "y"],
        "The names of the horizontal axis and the vertical axis.",
    )
    grid: bool = setting(Flag(), True, "Whether a faint line crosses the picture at each tick.")
    size: float = setting(
        LengthType(0.001, 0.2, fraction=True, usual=(0.008, 0.04)),
        "1.7%",
        "The font size, as a fraction of the page's shorter side.",
    )

    traits = Traits(is_on_board=False, follows_reveal=False, follows_trail=False, uses_margin=True)

    def check_under_lens(self) -> None:
        refuse_lens(self)  # Its evenly spaced numbers would be false.

    def room(self, context: MarkContext) -> dict[str, float]:
        """Ask for the margin's `outer` beyond its frame. `margin_leaving` adds its lettering."""
        outer = context.margins.outer
        if outer is None:
            return {}
        # A number at the end of an axis may reach an em past the corner of the frame.
        beyond_frame = (outer + self.size) / _FRAME_FRACTION
        return {"top": beyond_frame, "right": beyond_frame, "bottom": outer, "left": outer}

    def clear_depths(self, margins: Margins) -> dict[str, float]:
        return {
            position: self._frame_inset(getattr(margins, position.partition("-")[0])) - depth
            for position, depth in self._lettering_depths.items()
        }

    def margin_leaving(self, side: str, depth: float) -> float:
        if side not in self._lettering_depths:
            return depth
        return (depth + self._lettering_depths[side]) / _FRAME_FRACTION

    @property
    def _lettering_depths(self) -> dict[str, float]:
        """How far its numbers and names reach out of the frame, at each named position."""
        x_name, y_name = self.names
        ems = {
            "bottom": 3.7 if x_name else 1.9,
            "bottom-left": 1.9,
            "bottom-right": 1.9,
            "left": 5 if y_name else 3,
        }
        return {position: depth * self.size for position, depth in ems.items()}

    def _frame_inset(self, margin: float) -> float:
        """Return the frame's distance from the page's edge, which leaves five ems for lettering."""
        return min(0.4, max(_FRAME_FRACTION * margin, 5 * self.size))

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        layout = self._lay_out(context)
        for axis in (_X, _Y):
            yield from self._draw_axis(layout, axis)
        left, bottom = layout.center - layout.half_size
        right, top = layout.center + layout.half_size
        corners = np.array([(left, bottom), (right, bottom), (right, top), (left, top)])
        yield Strokes.plain(corners, np.roll(corners, -1, axis=0), layout.ink, layout.line_width)

    def _lay_out(self, context: MarkContext) -> _AxesLayout:
        view = context.view
        top, right, bottom, left = map(self._frame_inset, context.margins.sides)
        frame = Margins(top, right, bottom, left).inside(view.box)
        half_size = np.array(frame.size) / 2 / view.cell_size
        least_spacing = max(
            2 * half_size.min() / _MOST_ON_SHORT_SIDE, 2 * half_size.max() / _MOST_ON_LONG_SIDE
        )
        em = self.size * view.box.shorter / view.cell_size
        line_width = em / 14
        if not view.is_vector:  # A line is at least one pixel wide.
            line_width = max(line_width, 1 / view.cell_size)
        return _AxesLayout(
            view=view,
            center=view.to_plane(np.array(frame.middle)),
            half_size=half_size,
            tick_spacing=_round_spacing(least_spacing),
            em=em,
            line_width=line_width,
            ink=self.color or context.theme.ink,
        )

    def _draw_axis(self, layout: _AxesLayout, axis: int) -> Iterator[Shape]:
        """Yield the grid lines, the ticks, the numbers and the name of one axis."""
        view, center, half_size, spacing, em, line_width, ink = layout
        low = center - half_size
        high = center + half_size
        values = np.arange(math.ceil(low[axis] / spacing), high[axis] // spacing + 1) * spacing
        # The points at which the ticks meet the frame's bottom or left side.
        ticks = np.tile(low, (len(values), 1))
        ticks[:, axis] = values
        # A unit vector out of the frame: down from the x axis, or left from the y axis.
        outward = -np.eye(2)[1 - axis]
        if self.grid:
            far_side = ticks - outward * 2 * half_size
            yield Strokes.plain(ticks, far_side, ink.faded(_GRID_OPACITY), line_width)
        yield Strokes.plain(ticks, ticks + outward * em * 0.4, ink, line_width)

        face = self.typeface
        numbers = [set_line(str(int(value)).replace("-", "−"), face) for value in values]
        name_turns = view.turns
        # The gaps are measured out from the frame, in ems.
        if axis == _X:
            number_gap = 1.3
            align = 0.5
            name_gap = 3.1
        else:
            number_gap = 0.8
            align = 1
            name_gap = 2 + max((number.width for number in numbers), default=0)
            if len(self.names[axis]) >= 3:  # A longer name runs up the side.
                name_turns += 0.25
        yield upright_text(
            numbers, ticks + outward * em * number_gap, em, ink, view, align, view.turns
        )
        name = set_line(self.names[axis], face)
        name_anchor = center + outward * (half_size + em * name_gap)
        yield upright_text([name], name_anchor[None], em * 1.15, ink, view, turns=name_turns)


def _round_spacing(least: float) -> int:
    """Return the first of 1, 2, 5, 10, 20, 50 and so on that is at least `least`."""
    power = 10 ** math.floor(math.log10(max(least, 1)))
    return int(next(power * digit for digit in (1, 2, 5, 10) if power * digit >= least))
