"""The `legend` mark, which explains the colours of other layers.

A legend takes one of three forms: named swatches for the players or for a colouring's few values, a
bar of flat bands for a scale with a few steps, or a bar with a gradient. It must be measured before
it can be placed, so each form is built as a `_LegendBlock`, which has a size and can then be drawn
anywhere. Layers with a `label` add swatches of their own, under any of those forms.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, repeat

from render.base.colour import Colour, Rgba
from render.base.errors import quoted, suggestion
from render.base.lattices import Points
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.draw.shapes import Shape
from render.draw.text.glyphs import TextSpacing, set_line
from render.draw.viewport import Rect, Viewport
from render.schema.containers import Nullable
from render.schema.lengths import LengthType
from render.schema.nodes import normalise
from render.schema.scalars import Flag, Name, String
from render.schema.sections import optional_setting, setting
from render.schema.value_type import Affects
from render.style.layers.layer import Layer, MarkContext, Traits, domain_samples, ink_setting
from render.style.layers.legend_entries import (
    Entry,
    colour_scale_of,
    colours_of_layer,
    count_squares,
)
from render.style.layers.page_layer import PageLayer, page_lines, page_rects, page_rows, page_text
from render.style.positions import position_setting
from render.style.text.fonts import FontSettings
from render.style.text.paragraphs import Piece, Row, set_rows
from render.style.text.settings import markup_setting
from render.style.text.wording import Wording

# These lengths are in ems.
_BAR_LENGTH = 22
_BAR_HEIGHT = 0.7
_TICK_LENGTH = 0.3
_ROW_HEIGHT = 1.6
_TITLE_RISE = 0.16
_SWATCH_SIDE = 0.9
_WIDE_SWATCH = 1.9
_SWATCH_TO_NAME = 0.5
_COLUMN_GAP = 1.6

# The most intervals between the ticks of a gradient.
_MOST_INTERVALS = 6
# A scale with more steps than this has round ticks, and not a tick on the edge of each band.
_MOST_BANDS = 12
# The widest that a legend may be, as a fraction of the page's width.
_WIDEST = 0.84


class LegendMark(FontSettings, PageLayer):
    """A legend for another layer's colours, and for every layer that has a label.

    A colour that follows a field is shown as a bar with numbered ticks, or as named swatches.
    """

    # Its bar spans a scale's domain, even if a wave makes no other use of that.
    reads_elsewhere = ("domain", "label")

    of: str | None = setting(
        Nullable(Name(), "auto"),
        None,
        "The name or the mark of the one layer to explain. auto is every layer with a label, and "
        "the first other layer whose colour follows a field.",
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
    color: Colour | None = ink_setting("the words and the ticks")
    counts: bool = optional_setting(
        Flag(),
        False,
        "Whether each swatch is followed by the number of squares that it stands for.",
    )
    markup: bool = markup_setting("the title and the layers' labels")

    @property
    def traits(self) -> Traits:
        return super().traits._replace(follows_reveal=self.counts, follows_trail=self.counts)

    @property
    def uses_emphasis(self) -> bool:
        return self.markup

    def check_references(self, layers: Sequence[Layer]) -> None:
        _, labelled = self._find_subjects(layers)
        self._wording(self.title).check((), self.simulation, self.place("title"))
        for layer in labelled:
            self._wording(layer.label).check((), self.simulation, layer.place("label"))

    def _wording(self, text: str) -> Wording:
        """Return a title or a label for one line, with each run of white space as one space."""
        return Wording(" ".join(text.split()), self.markup, has_facts=False)

    def room(self, context: MarkContext) -> dict[str, float]:
        block = self._lay_out(context)
        return self.room_for(block.width, block.height, context)

    def page_block(self, context: MarkContext) -> Rect | None:
        return self._place(self._lay_out(context), context) if self.size else None

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        if self.size:
            block = self._lay_out(context)
            yield from block.draw(self._place(block, context))

    def _place(self, block: _LegendBlock, context: MarkContext) -> Rect:
        em = self.size * context.view.box.shorter
        return self.place_block(context, block.width, block.height, gap=em)

    def _find_subjects(self, layers: Sequence[Layer]) -> tuple[Layer | None, list[Layer]]:
        """Return the layer whose scale it explains, if any, and those whose labels it lists."""
        # A hidden layer is explained only if no visible one fits.
        by_visibility = sorted(layers, key=lambda layer: layer.hidden)
        candidates = [layer for layer in by_visibility if layer.label or colour_scale_of(layer)]
        fix = "give a layer a colour like {by: step} or a label, or remove the legend"
        if self.of is not None:
            for layer in candidates:
                if normalise(self.of) in (normalise(layer.name or layer.mark), layer.mark):
                    return (layer, []) if colour_scale_of(layer) else (None, [layer])
            names = [normalise(layer.name or layer.mark) for layer in candidates]
            cause = (
                f"no layer called {quoted(self.of)} has a colour that follows a field, or a label"
            )
            raise self.error("of", cause, suggestion(self.of, names) or fix)
        if not candidates:
            cause = (
                "no layer's colour follows a field, and none has a label, so none needs a legend"
            )
            raise self.error("mark", cause, fix)
        labelled = [layer for layer in candidates if layer.label and not layer.hidden]
        scaled = (layer for layer in candidates if not (layer.label or (layer.hidden and labelled)))
        return next(scaled, None), labelled

    def _lay_out(self, context: MarkContext) -> _LegendBlock:
        """Return the whole legend, with its title."""
        view = context.view
        ink = self.color or context.theme.ink
        builder = _LegendBuilder(view, self.size * view.box.shorter, ink, self)
        subject, labelled = self._find_subjects(context.layers)
        explanation = self._explain_scale(subject, context, builder) if subject else []
        entries = [self._entry_of(layer, context) for layer in labelled]
        for text in (self.title, *(layer.label for layer in labelled)):
            self.check_emphasis(self._wording(text), context)
        blocks = [builder.title(self._wording(self.title))] if self.title else []
        if isinstance(explanation, _LegendBlock):
            blocks.append(explanation)
        else:
            entries = explanation + entries
        if entries:
            blocks.append(builder.swatches(entries, is_column=self.position in ("left", "right")))
        if self.counts and not any(entry.squares for entry in entries):
            context.notices.append(
                f"{self.path} has no swatch for squares, so it shows no counts: remove counts, or "
                "give a layer of cells or dots a label"
            )
        return _stacked(blocks)

    def _entry_of(self, layer: Layer, context: MarkContext) -> Entry:
        counts = count_squares(layer, context) if self.counts else None
        colours = colours_of_layer(layer, context.theme)
        return Entry(
            self._wording(layer.label), colours, layer.legend_symbol, counts[0] if counts else None
        )

    def _explain_scale(
        self, layer: Layer, context: MarkContext, builder: _LegendBuilder
    ) -> list[Entry] | _LegendBlock:
        """Return some swatches or a bar, whichever suits a layer's colour scale."""
        scale = colour_scale_of(layer)
        assert scale is not None
        theme = context.theme
        names = [player.name for player in context.run.simulation.players]

        def swatches(names: Sequence[str], values: range, colours: Rgba) -> list[Entry]:
            counts = count_squares(layer, context, scale, values) if self.counts else None
            return [
                Entry(Wording(" ".join(name.split()), has_facts=False), colour[None], None, count)
                for name, colour, count in zip(names, colours, counts or repeat(None), strict=False)
            ]

        if scale.takes_players_colours and theme.players:
            return swatches(names, range(len(names)), np.array(theme.players))

        samples = domain_samples(layer, context.run_samples)
        low, high = scale.extremes(samples)
        to_t = scale.t_function(samples)

        def colours_of(values: Array) -> Rgba:
            return scale.colours_at(to_t(values), theme)

        if scale.follows_players and theme.players:
            return swatches(names, range(len(names)), colours_of(np.arange(len(names))))
        classes = range(math.ceil(min(low, high)), math.floor(max(low, high)) + 1)
        if scale.follows_class and classes and classes.stop - classes.start <= _MOST_BANDS:
            numbers = [_format_tick(number, decimals=0) for number in classes]
            return swatches(numbers, classes, colours_of(np.array(classes, float)))
        if scale.steps and scale.steps <= _MOST_BANDS and not scale.wave:
            return builder.banded_bar(np.linspace(low, high, scale.steps + 1), colours_of)
        return builder.gradient_bar(low, high, colours_of)


class _LegendBlock(NamedTuple):
    """A legend, or a part of one, that has been measured but not yet placed."""

    # In pixels.
    width: float
    height: float
    # Yields its shapes, given a rectangle of the page that has its size.
    draw: Callable[[Rect], Iterator[Shape]]


def _stacked(blocks: Sequence[_LegendBlock]) -> _LegendBlock:
    """Return some blocks as one, each centred under the one before."""

    def draw(rect: Rect) -> Iterator[Shape]:
        x, _ = rect.middle
        top = rect.top
        for block in blocks:
            yield from block.draw(Rect(x - block.width / 2, top, block.width, block.height))
            top += block.height

    width = max((block.width for block in blocks), default=0)
    return _LegendBlock(width, sum(block.height for block in blocks), draw)


class _LegendBuilder(NamedTuple):
    """Lays out each form of legend, in one size, colour and font."""

    view: Viewport
    # In pixels.
    em: float
    ink: Colour
    legend: LegendMark

    def title(self, wording: Wording) -> _LegendBlock:
        """Return a title, to go above the other blocks."""
        row = self._set_row(wording)
        above, below = row.reach(_ROW_HEIGHT)

        def draw(rect: Rect) -> Iterator[Shape]:
            yield self._rows([row], [(rect.left, rect.top + (above - _TITLE_RISE) * self.em)])

        return _LegendBlock(row.width * self.em, (above + below) * self.em, draw)

    def swatches(self, entries: Sequence[Entry], is_column: bool) -> _LegendBlock:
        """Return the entries in a column, in a row, or in a grid if a row would be too wide."""
        em = self.em
        rows = [self._name_and_count(entry) for entry in entries]
        swatch_widths = [_WIDE_SWATCH if entry.is_wide else _SWATCH_SIDE for entry in entries]
        widths = [
            (swatch + _SWATCH_TO_NAME + row.width + _COLUMN_GAP) * em
            for swatch, row in zip(swatch_widths, rows, strict=True)
        ]
        most_width = _WIDEST * self.view.box.width
        column_widths = widths
        if is_column or sum(widths) > most_width:
            # The names in a column line up, so its swatches all have one width.
            swatch_widths = [max(swatch_widths)] * len(entries)
            widest = (
                swatch_widths[0] + _SWATCH_TO_NAME + max(row.width for row in rows) + _COLUMN_GAP
            ) * em
            column_widths = [widest] * (1 if is_column else max(1, int(most_width / widest)))
        column_count = len(column_widths)
        lefts = list(accumulate(column_widths, initial=0.0))
        row_height = 2 * max(max(row.reach(_ROW_HEIGHT)) for row in rows) * em

        def draw(rect: Rect) -> Iterator[Shape]:
            side = _SWATCH_SIDE * em
            anchors = []
            for index, entry in enumerate(entries):
                row, column = divmod(index, column_count)
                y = rect.top + (row + 0.5) * row_height
                box = Rect(rect.left + lefts[column], y - side / 2, swatch_widths[index] * em, side)
                yield from entry.swatch(self.view, box)
                anchors.append((box.right + _SWATCH_TO_NAME * em, y))
            yield self._rows(rows, anchors)

        row_count = math.ceil(len(entries) / column_count)
        return _LegendBlock(lefts[-1] - _COLUMN_GAP * em, row_count * row_height, draw)

    def _name_and_count(self, entry: Entry) -> Row:
        """Set an entry's words. They keep room for the final count, to hold still in a film."""
        row = self._set_row(entry.name)
        if entry.squares is None:
            return row
        numbers = (f" ({count:,})" for count in entry.squares)
        face = self.legend.typeface
        now, finished = (
            set_line(text, face, TextSpacing(tabular=((0, len(text)),))) for text in numbers
        )
        width = row.width + max(now.width, finished.width)
        return row._replace(pieces=(*row.pieces, Piece(now, row.width)), width=width)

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
        face = self.legend.typeface
        lines = [set_line(_format_tick(value, decimals), face) for value in values.tolist()]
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

    def _set_row(self, wording: Wording) -> Row:
        """Set a title or a name as one row, even if it has a displayed formula."""
        text = wording.styled({})
        return set_rows(text._replace(words=text.words.replace("\n", " ")), self.legend)[0]

    def _rows(self, rows: Sequence[Row], anchors: Sequence[tuple[float, float]]) -> Shape:
        return page_rows(self.view, rows, anchors, self.em, self.ink, self.legend.simulation)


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
