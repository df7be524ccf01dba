"""The `legend` mark, which explains another layer's colours.

A legend takes one of three forms: named swatches for the players or for a colouring's few values, a
bar of flat bands for a scale with a few steps, or a bar with a gradient. It must be measured before
it can be placed, so each form is built as a `_LegendBlock`, which has a size and can then be drawn
anywhere.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from render.base.colour import Colour, Rgba
from render.base.errors import quoted, suggestion
from render.base.lattices import Points
from render.base.lazy import Array, np
from render.draw.shapes import Shape
from render.draw.text.glyphs import TextLine, Typeface, set_line
from render.draw.viewport import Rect, Viewport
from render.schema.colours import ColourType
from render.schema.containers import Nullable
from render.schema.lengths import LengthType
from render.schema.nodes import normalise
from render.schema.scalars import Name, String
from render.schema.sections import setting
from render.schema.value_type import Affects
from render.style.layers.layer import Layer, MarkContext, domain_samples
from render.style.layers.page_layer import (
    PageLayer,
    page_lines,
    page_rects,
    page_text,
    position_setting,
)
from render.style.scales.channels import ColourScale
from render.style.text.fonts import FontSettings

# These lengths are in ems.
_BAR_LENGTH = 22
_BAR_HEIGHT = 0.7
_TICK_LENGTH = 0.3
_ROW_HEIGHT = 1.6
_SWATCH_SIDE = 0.9
_SWATCH_TO_NAME = 0.5
_COLUMN_GAP = 1.6

# The most intervals between the ticks of a gradient.
_MOST_INTERVALS = 6
# A scale with more steps than this has round ticks, and not a tick on the edge of each band.
_MOST_BANDS = 12
# The widest that a legend may be, as a fraction of the page's width.
_WIDEST = 0.84


class LegendMark(FontSettings, PageLayer):
    """A legend for another layer's colours: a bar with numbered ticks, or named swatches."""

    # Its bar spans a scale's domain, even if a wave makes no other use of that.
    reads_elsewhere = ("domain",)

    of: str | None = setting(
        Nullable(Name(), "auto"),
        None,
        "The name or the mark of the layer to explain. auto is the first layer whose colour "
        "follows a field.",
        affects=Affects.PATHS,
        refers_to="layers",
    )
    title: str = setting(String(), "", "A title to show above the legend.")
    position = position_setting("bottom")
    size: float = setting(
        LengthType(0, 0.5, fraction=True, usual=(0.008, 0.03)),
        "1.6%",
        "The font size, as a fraction of the page's shorter side. The rest of the legend is in "
        "proportion to it.",
    )
    color: Colour | None = setting(
        Nullable(ColourType(), "auto"),
        None,
        "The colour of the words and the ticks. auto is dark or light, to suit the background.",
        affects=Affects.COLOUR,
    )

    def check_references(self, layers: Sequence[Layer]) -> None:
        self._find_subject(layers)

    def room(self, context: MarkContext) -> dict[str, float]:
        block = self._lay_out(context)
        return self.room_for(block.width, block.height, context)

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        if not self.size:
            return
        block = self._lay_out(context)
        em = self.size * context.view.box.shorter
        yield from block.draw(self.place_block(context, block.width, block.height, gap=em))

    def _find_subject(self, layers: Sequence[Layer]) -> tuple[Layer, ColourScale]:
        """Return the layer that it explains, with that layer's colour scale, or raise an error."""
        names = []
        # A hidden layer is explained only if no visible one fits.
        for layer in sorted(layers, key=lambda layer: layer.hidden):
            scale = _first_colour_scale(layer)
            if scale is None:
                continue
            name = normalise(layer.name or layer.mark)
            if self.of is None or normalise(self.of) in (name, layer.mark):
                return layer, scale
            names.append(name)
        fix = "give a layer a colour like {by: step}, or remove the legend"
        if self.of is None:
            raise self.error(
                "mark", "no layer's colour follows a field, so none needs a legend", fix
            )
        cause = f"no layer called {quoted(self.of)} has a colour that follows a field"
        raise self.error("of", cause, suggestion(self.of, names) or fix)

    def _lay_out(self, context: MarkContext) -> _LegendBlock:
        """Return the whole legend, with its title."""
        view = context.view
        ink = self.color or context.theme.ink
        builder = _LegendBuilder(view, self.size * view.box.shorter, ink, self.typeface)
        body = self._lay_out_body(context, builder)
        return builder.with_title(body, self.title) if self.title else body

    def _lay_out_body(self, context: MarkContext, builder: _LegendBuilder) -> _LegendBlock:
        """Return the swatches or the bar, whichever suits the scale."""
        layer, scale = self._find_subject(context.layers)
        theme = context.theme
        names = [player.name for player in context.run.simulation.players]
        is_column = self.position in ("left", "right")
        if scale.takes_players_colours and theme.players:
            return builder.swatches(names, np.array(theme.players), is_column)

        samples = domain_samples(layer, context.run_samples)
        low, high = scale.extremes(samples)
        to_t = scale.t_function(samples)

        def colours_of(values: Array) -> Rgba:
            return scale.colours_at(to_t(values), theme)

        if scale.follows_players and theme.players:
            return builder.swatches(names, colours_of(np.arange(len(names))), is_column)
        classes = range(math.ceil(min(low, high)), math.floor(max(low, high)) + 1)
        if scale.follows_class and classes and classes.stop - classes.start <= _MOST_BANDS:
            numbers = [_format_tick(number, decimals=0) for number in classes]
            return builder.swatches(numbers, colours_of(np.array(classes, float)), is_column)
        if scale.steps and scale.steps <= _MOST_BANDS and not scale.wave:
            return builder.banded_bar(np.linspace(low, high, scale.steps + 1), colours_of)
        return builder.gradient_bar(low, high, colours_of)


def _first_colour_scale(layer: Layer) -> ColourScale | None:
    scales = layer.scales.values()
    return next((scale for scale in scales if isinstance(scale, ColourScale)), None)


class _LegendBlock(NamedTuple):
    """A legend, or a part of one, that has been measured but not yet placed."""

    # In pixels.
    width: float
    height: float
    # Yields its shapes, given a rectangle of the page that has its size.
    draw: Callable[[Rect], Iterator[Shape]]


class _LegendBuilder(NamedTuple):
    """Lays out each form of legend, in one size, colour and typeface."""

    view: Viewport
    # In pixels.
    em: float
    ink: Colour
    typeface: Typeface

    def with_title(self, body: _LegendBlock, text: str) -> _LegendBlock:
        """Return a block with a title centred above it."""
        title = self._set_line(text)
        title_height = _ROW_HEIGHT * self.em

        def draw(rect: Rect) -> Iterator[Shape]:
            x, _ = rect.middle
            anchor = (x, rect.top + 0.4 * title_height)
            yield page_text(self.view, [title], [anchor], self.em, self.ink)
            body_rect = Rect(x - body.width / 2, rect.top + title_height, body.width, body.height)
            yield from body.draw(body_rect)

        width = max(body.width, title.width * self.em)
        return _LegendBlock(width, body.height + title_height, draw)

    def swatches(self, names: Sequence[str], colours: Rgba, is_column: bool) -> _LegendBlock:
        """Return a named square of each colour: in a column, in a row, or in a grid if too wide."""
        em = self.em
        lines = [self._set_line(name) for name in names]
        widths = [
            (_SWATCH_SIDE + _SWATCH_TO_NAME + line.width + _COLUMN_GAP) * em for line in lines
        ]
        most_width = _WIDEST * self.view.box.width
        if is_column:
            column_widths = [max(widths)]
        elif sum(widths) > most_width:
            column_widths = [max(widths)] * max(1, int(most_width / max(widths)))
        else:
            column_widths = widths
        column_count = len(column_widths)
        lefts = list(accumulate(column_widths, initial=0.0))

        def draw(rect: Rect) -> Iterator[Shape]:
            side = _SWATCH_SIDE * em
            squares = []
            anchors = []
            for index in range(len(lines)):
                row, column = divmod(index, column_count)
                x = rect.left + lefts[column]
                y = rect.top + (row + 0.5) * _ROW_HEIGHT * em
                squares.append(Rect(x, y - side / 2, side, side))
                anchors.append((x + side + _SWATCH_TO_NAME * em, y))
            yield page_rects(self.view, squares, colours)
            yield page_text(self.view, lines, anchors, em, self.ink, align=0)

        row_count = math.ceil(len(lines) / column_count)
        return _LegendBlock(lefts[-1] - _COLUMN_GAP * em, row_count * _ROW_HEIGHT * em, draw)

    def banded_bar(self, edges: Array, colours_of: Callable[[Array], Rgba]) -> _LegendBlock:
        """Return a bar of equal bands. `edges` are the field's values where the bands meet."""
        count = len(edges) - 1

        def fill(bar: Rect) -> Shape:
            width = bar.width / count
            bands = [
                bar._replace(left=bar.left + index * width, width=width) for index in range(count)
            ]
            middles = (edges[:-1] + edges[1:]) / 2
            return page_rects(self.view, bands, colours_of(middles))

        # The numbers have enough decimals to show the interval to two significant figures.
        interval = abs(edges[1] - edges[0]) or 1
        decimals = max(0, 1 - math.floor(math.log10(interval)))
        return self._bar_with_ticks(fill, np.linspace(0, 1, len(edges)), edges, decimals)

    def gradient_bar(
        self, low: float, high: float, colours_of: Callable[[Array], Rgba]
    ) -> _LegendBlock:
        """Return a bar that is shaded from the value `low` to `high`, with round ticks."""

        def shading(bar: Rect, points: Points) -> Rgba:
            fractions = np.clip((self.view.to_page(points)[:, 0] - bar.left) / bar.width, 0, 1)
            return colours_of(low + fractions * (high - low))

        def fill(bar: Rect) -> Shape:
            return page_rects(self.view, [bar], self.ink)._replace(shading=partial(shading, bar))

        if math.isclose(low, high, rel_tol=1e-9, abs_tol=1e-12):
            return self._bar_with_ticks(fill, np.array([0.5]), np.array([low]), decimals=3)
        ticks, decimals = _round_ticks(low, high)
        return self._bar_with_ticks(fill, (ticks - low) / (high - low), ticks, decimals)

    def _bar_with_ticks(
        self, fill: Callable[[Rect], Shape], fractions: Array, values: Array, decimals: int
    ) -> _LegendBlock:
        """Return a bar that `fill` paints, with ticks for `values` at `fractions` of its length."""
        em = self.em
        lines = [self._set_line(_format_tick(value, decimals)) for value in values.tolist()]
        ems_needed = (max(line.width for line in lines) + 1) * len(lines)
        length = min(max(_BAR_LENGTH, ems_needed) * em, _WIDEST * self.view.box.width)

        def draw(rect: Rect) -> Iterator[Shape]:
            bar = rect._replace(height=_BAR_HEIGHT * em)
            yield fill(bar)
            tick_xs = (bar.left + fractions * bar.width).tolist()
            tick_bottom = bar.bottom + _TICK_LENGTH * em
            ticks = [[(x, bar.bottom), (x, tick_bottom)] for x in tick_xs]
            yield page_lines(self.view, ticks, self.ink, em / 16)
            anchors = [(x, tick_bottom + 0.8 * em) for x in tick_xs]
            yield page_text(self.view, lines, anchors, em, self.ink)

        return _LegendBlock(length, (_BAR_HEIGHT + _TICK_LENGTH + 1.4) * em, draw)

    def _set_line(self, text: str) -> TextLine:
        """Set a text on one line, with each run of white space as a single space."""
        return set_line(" ".join(text.split()), self.typeface)


def _round_ticks(low: float, high: float) -> tuple[Array, int]:
    """Return round values between two ends, and the number of decimals that they need.

    The interval between them is 1, 2 or 5 times a power of ten.
    """
    least_interval = abs(high - low) / _MOST_INTERVALS
    power = math.floor(math.log10(least_interval))
    intervals = (multiple * 10.0**power for multiple in (1, 2, 5, 10))
    interval = next(interval for interval in intervals if interval >= least_interval * 0.999)
    first = math.ceil(min(low, high) / interval - 1e-9)
    last = math.floor(max(low, high) / interval + 1e-9)
    return np.arange(first, last + 1) * interval, max(0, -power)


def _format_tick(value: float, decimals: int) -> str:
    """Write a number with commas for thousands, a true minus sign, and no trailing zeros."""
    if abs(value) >= 1e16 or decimals > 12:
        return f"{value:.3g}".replace("-", "−")
    text = f"{value:z,.{decimals}f}"
    if "." in text:
        text = text.rstrip("0").rstrip(".")
    return text.replace("-", "−")
