"""The `scale` mark: a scale bar, which shows how long a round number of squares is."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Self

from render.base.colour import Colour
from render.base.lattices import Box
from render.base.lazy import np
from render.draw.shapes import Grid, Shape
from render.draw.text.glyphs import TextLine
from render.draw.viewport import Rect
from render.schema.colours import ColourType
from render.schema.containers import Nullable
from render.schema.lengths import LengthType
from render.schema.scalars import String
from render.schema.sections import optional_setting, setting
from render.schema.value_type import Affects
from render.sim.run import Simulation
from render.style.layers.layer import MarkContext
from render.style.layers.page_layer import PageLayer, page_lines, page_rects, page_text
from render.style.positions import POSITIONS, position_setting
from render.style.text.facts import check_facts
from render.style.text.fonts import FontSettings
from render.style.text.labels import label_line

# These lengths are in ems.
_LABEL_HEIGHT = 1.4
_TICK_LENGTH = 0.4
_LINE_WIDTH = 0.07
_PADDING = 0.6


class ScaleMark(FontSettings, PageLayer):
    """A scale bar, whose length is a round number of squares. It follows the camera's zoom."""

    text: str | None = setting(
        Nullable(String(), "auto"),
        None,
        "The words above the bar, in which {length} is its length in squares. auto is that number "
        "and the word squares, or hexagons.",
    )
    position = position_setting("bottom-left")
    length: float = setting(
        LengthType(0.01, 2, fraction=True, usual=(0.1, 0.5)),
        "25%",
        "The longest that the bar may be, as a fraction of the page's shorter side.",
    )
    size: float = setting(
        LengthType(0, 0.5, fraction=True, usual=(0.008, 0.03)),
        "1.6%",
        "The font size, as a fraction of the page's shorter side. The lines are in proportion to "
        "it.",
    )
    color: Colour | None = setting(
        Nullable(ColourType(), "auto"),
        None,
        "The colour of the bar and the words. auto is dark or light, to suit the background. Over "
        "cells, it also puts a patch of that background behind them.",
        affects=Affects.COLOUR,
    )
    background: Colour | None = optional_setting(
        Nullable(ColourType()),
        None,
        "The colour of a backing behind the bar and the words.",
        affects=Affects.COLOUR,
    )

    def fitted_to(self, simulation: Simulation) -> Self:
        check_facts(self.text or "", ["length"], self.place("text"))
        return self

    def check_under_lens(self) -> None:
        cause = "under camera.lens every part of the picture has another scale, so no bar is true"
        fix = "use callouts, remove camera.lens, or put it in the add_layers of a flat panel"
        raise self.error("mark", cause, fix)

    def room(self, context: MarkContext) -> dict[str, float]:
        return self.room_for(*self._block_size(context), context)

    def page_block(self, context: MarkContext) -> Rect | None:
        em = self.size * context.view.box.shorter
        return self.place_block(context, *self._block_size(context), gap=em) if em else None

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        block = self.page_block(context)
        if block is None:
            return
        view = context.view
        em = self.size * view.box.shorter
        if self.background is not None:
            yield page_rects(view, [block], self.background)
            block = block.grown(-_PADDING * em)
        elif self.color is None and _is_over_board(context, block):
            # No one ink shows on every board.
            yield page_rects(view, [block.grown(_PADDING * em)], context.theme.background)
        ink = self.color or context.theme.ink_on(self.background)

        # As the camera zooms, the bar fades from one round length to the next.
        most_cells = block.width / view.cell_size
        shorter, longer = _round_lengths(most_cells)
        presence = 1 if context.under.page.pen else context.camera.faded_in(most_cells / longer)
        if presence < 1:
            yield self._bar(context, block, shorter, ink, with_ticks=False)
            yield self._bar(context, block, shorter, ink.faded(1 - presence))
        yield self._bar(context, block, longer, ink.faded(presence))

        # One label goes before the other comes, since two at once could not be read.
        label = self._label(context, longer if presence >= 0.5 else shorter)
        anchor = (block.left + self._align * block.width, block.top + 0.4 * _LABEL_HEIGHT * em)
        em = min(em, block.width / max(label.width, 1e-6))
        yield page_text(view, [label], [anchor], em, ink.faded(abs(2 * presence - 1)), self._align)

    @property
    def _align(self) -> float:
        """Which point of the bar stays put, from 0 for its left end to 1 for its right."""
        return POSITIONS[self.position][0] if isinstance(self.position, str) else 0.5

    def _block_size(self, context: MarkContext) -> tuple[float, float]:
        """Return the width and the height that it takes at any zoom, in pixels."""
        shorter = context.view.box.shorter
        em = self.size * shorter
        padding = 0 if self.background is None else 2 * _PADDING * em
        return self.length * shorter + padding, (_LABEL_HEIGHT + _TICK_LENGTH) * em + padding

    def _bar(
        self, context: MarkContext, block: Rect, cells: float, ink: Colour, with_ticks: bool = True
    ) -> Shape:
        """Return a bar that is `cells` long, along the bottom of the block."""
        view = context.view
        em = self.size * view.box.shorter
        length = cells * view.cell_size
        left = block.left + self._align * (block.width - length)
        line = [(left, block.bottom), (left + length, block.bottom)]
        if with_ticks:
            top = block.bottom - _TICK_LENGTH * em
            line = [(left, top), *line, (left + length, top)]
        return page_lines(view, [line], ink, _LINE_WIDTH * em)

    def _label(self, context: MarkContext, cells: float) -> TextLine:
        text = self.text
        if text is None:
            noun = "hexagon" if context.run.lattice.skew else "square"
            text = f"{{length:,}} {noun}{'' if cells == 1 else 's'}"
        return label_line(text, {**context.edition, "length": cells}, self.typeface)


def _is_over_board(context: MarkContext, block: Rect) -> bool:
    """Return whether a block of the page may have the run's cells under it."""
    view = context.view
    under = context.run.lattice.box_over(view.to_plane(np.array(block.corners))).grown(-1)
    has_cells = any(isinstance(shape, Grid) for it in context.under.groups for shape in it.shapes)
    return has_cells and under.within(Box.around(context.run.hull)).area > 0


def _round_lengths(most: float) -> list[float]:
    """Return the last two of … 0.5, 1, 2, 5, 10, 20 … that are not over `most`."""
    power = math.floor(math.log10(most))
    lengths = (
        digit * 10**exponent if exponent >= 0 else digit / 10**-exponent
        for exponent in range(power - 1, power + 1)
        for digit in (1, 2, 5)
    )
    return [length for length in lengths if length <= most][-2:]
