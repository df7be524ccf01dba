"""The `frames` mark: nested squares that show the powers of ten, as in a long zoom."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Self

from render.base.colour import Colour
from render.base.lazy import np
from render.draw.shapes import Shape
from render.draw.viewport import Rect
from render.schema.colours import ColourType
from render.schema.containers import Nullable
from render.schema.lengths import LengthType
from render.schema.scalars import Number, String
from render.schema.sections import optional_setting, setting
from render.schema.value_type import Affects
from render.sim.run import Simulation
from render.style.layers.layer import Layer, MarkContext, Symbol, Traits, ink_setting
from render.style.layers.page_layer import page_lines, page_rects, page_text
from render.style.scales.channels import POINT
from render.style.text.facts import check_facts
from render.style.text.fonts import FontSettings
from render.style.text.labels import label_line

# A frame that is narrower than this fraction of the page's shorter side is left out.
_NARROWEST = 0.025
# A label's backing is this high, and this much wider than its words, in ems.
_BACKING_HEIGHT = 1.6
_BACKING_EXTRA = 1.0
# A label is left out unless its frame is this many times as wide.
_SIDE_TO_LABEL = 1.5


class FramesMark(FontSettings, Layer):
    """Labelled square frames around one place, which are 1, 10, 100 and so on squares wide."""

    text: str = setting(
        String(),
        "{width:,}",
        "The label on each frame, in which {width} is its width and {area} is the number of "
        "squares inside it. {area:e} gives a power of ten.",
    )
    center: tuple[float, float] = setting(
        POINT, [0, 0], "The middle of the smallest frame.", "cells", affects=Affects.PATHS
    )
    ratio: float = setting(
        Number(2, 1000, usual=(2, 10)),
        10,
        "How many times wider each frame is than the last. Widths are rounded to whole squares.",
    )
    color: Colour | None = ink_setting("the lines and the words")
    width: float = setting(
        LengthType(0, 1, fraction=True, usual=(0, 0.01)),
        "0.2%",
        "The width of the lines, as a fraction of the page's shorter side.",
    )
    size: float = setting(
        LengthType(0, 0.5, fraction=True, usual=(0.008, 0.04)),
        "2%",
        "The font size, as a fraction of the page's shorter side.",
    )
    background: Colour | None = optional_setting(
        Nullable(ColourType(), "auto"),
        None,
        "The colour of the backing behind each label. auto is the canvas's background.",
        affects=Affects.COLOUR,
    )

    traits = Traits(follows_reveal=False, follows_trail=False)

    def fitted_to(self, simulation: Simulation) -> Self:
        check_facts(self.text, ["width", "area"], self.place("text"))
        return self

    @property
    def legend_symbol(self) -> Symbol:
        return Symbol()

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        view = context.view
        region = context.run.region
        # A wider frame would lie outside the picture, or outside the board.
        widest = 2 * np.abs(view.board_outline - self.center).max() + 1
        if region.finite:
            widest = min(widest, max(region.bounds.shape))
        cells = 1.0
        while round(cells) <= widest:
            yield from self._frame(context, round(cells))
            cells *= self.ratio

    def _frame(self, context: MarkContext, cells: int) -> Iterator[Shape]:
        """Yield the frame that is `cells` wide, and its label, unless they would be too small."""
        view = context.view
        side = cells * view.cell_size
        presence = _presence(context, side / (_NARROWEST * view.box.shorter))
        if not presence:
            return
        # An even frame has its extra squares above and to the right, as the spiral has.
        low = np.array(self.center) - (cells - 1) // 2 - 0.5
        corners = view.to_page(low + cells * np.array([(0, 1), (1, 1), (1, 0), (0, 0)]))
        ink = (self.color or context.theme.ink).faded(presence)
        yield page_lines(view, [corners.tolist()], ink, self.width * view.box.shorter, closed=True)
        x, y = corners[:2].mean(axis=0).tolist()
        yield from self._label(context, cells, (x, y), presence)

    def _label(
        self, context: MarkContext, cells: int, middle: tuple[float, float], presence: float
    ) -> Iterator[Shape]:
        """Yield a frame's label at a point of the page, if it fits on the frame's side."""
        view = context.view
        em = self.size * view.box.shorter
        area = cells**2
        if context.run.lattice.skew:
            area = round(area / context.run.lattice.row_height)
        facts = {**context.edition, "width": cells, "area": area}
        line = label_line(self.text, facts, self.typeface)
        if not (em and line.text):
            return
        width = (line.width + _BACKING_EXTRA) * em
        height = _BACKING_HEIGHT * em
        presence *= _presence(context, cells * view.cell_size / (_SIDE_TO_LABEL * width))
        x, y = middle
        if not (presence and view.sees(view.to_plane(np.array(middle)), width / view.cell_size)):
            return
        backing = Rect(x - width / 2, y - height / 2, width, height)
        backing_colour = self.background or context.theme.background
        yield page_rects(view, [backing], backing_colour.faded(presence))
        ink = self.color or context.theme.ink_on(self.background)
        yield page_text(view, [line], [middle], em, ink.faded(presence))


def _presence(context: MarkContext, ratio: float) -> float:
    """Return the opacity of something that is `ratio` times its least size. A pen cannot fade."""
    return float(ratio >= 1) if context.under.page.pen else context.camera.faded_in(ratio)
