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
from render.draw.text.glyphs import TextLine, set_line
from render.draw.viewport import Rect, Viewport
from render.schema.colours import ColourType
from render.schema.containers import Nullable
from render.schema.lengths import LengthType
from render.schema.nodes import normal
from render.schema.scalars import Name, String
from render.schema.sections import setting
from render.schema.value_type import Affects
from render.style.layers.layer import (
    Layer,
    MarkContext,
    domain_samples,
)
from render.style.layers.page_layer import PageLayer, plates, position_setting, rules, words
from render.style.scales.channels import ColourScale
from render.style.text.fonts import Lettered

# In ems.
_BAR_LENGTH = 22
_BAR_HEIGHT = 0.7
_TICK = 0.3
_ROW = 1.6
_SWATCH = 0.9
_MOST_TICKS = 6
_MOST_SWATCHES = 12
# Of the page's width.
_WIDEST = 0.84


class _Key(NamedTuple):
    """Its size in pixels, and what draws it with its top left corner at a place."""

    width: float
    height: float
    draw: Callable[[Rect], Iterator[Shape]]


class LegendMark(Lettered, PageLayer):
    """The key to a layer's colours: a bar with round ticks, or swatches."""

    of: str | None = setting(
        Nullable(Name(), "auto"),
        None,
        "A layer's name or mark. auto is the first that needs a key.",
        affects=Affects.PATHS,
        refers_to="layers",
    )
    title: str = setting(String(), "", "Words above it.")
    position = position_setting("bottom")
    size: float = setting(
        LengthType(0, 0.5, fraction=True, usual=(0.008, 0.03)),
        "1.6%",
        "The type's size, as a share of the shorter side. The rest is in proportion.",
    )
    color: Colour | None = setting(
        Nullable(ColourType(), "auto"), None, "auto suits the background.", affects=Affects.COLOUR
    )

    def check_references(self, layers: Sequence[Layer]) -> None:
        self._explained(layers)

    def _explained(self, layers: Sequence[Layer]) -> tuple[Layer, ColourScale]:
        # A hidden layer is explained only if no visible one fits.
        layers = sorted(layers, key=lambda layer: layer.hidden)
        keyed = [(layer, scale) for layer in layers if (scale := _colour_scale(layer))]
        names = [normal(layer.name or layer.mark) for layer, _ in keyed]
        for (layer, scale), name in zip(keyed, names, strict=True):
            if self.of is None or normal(self.of) in (name, layer.mark):
                return layer, scale
        fix = "give a layer a colour like {by: step}, or remove the legend"
        if self.of is None:
            raise self.error("mark", "no layer's colour follows a field, so none needs a key", fix)
        cause = f"no layer called {quoted(self.of)} has a colour that follows a field"
        raise self.error("of", cause, suggestion(self.of, names) or fix)

    def room(self, context: MarkContext) -> dict[str, float]:
        width, height, _ = self._whole(context)
        return self.room_for(width, height, context.view.box)

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        if self.size:
            width, height, draw = self._whole(context)
            yield from draw(
                self.placed(context, width, height, self.size * context.view.box.shorter)
            )

    def _whole(self, context: MarkContext) -> _Key:
        layer, scale = self._explained(context.layers)
        view = context.view
        pen = _Pen(view, self.size * view.box.shorter, self.color or context.theme.ink, self._line)
        is_upright = self.position in ("left", "right")
        if scale.takes_players_colours and context.theme.players:
            names = [player.name for player in context.run.simulation.players]
            key = pen.swatches(names, np.array(context.theme.players), is_upright)
        else:
            samples = domain_samples(layer, context.run_samples)
            low, high = scale.extremes(samples)
            to_t = scale.to_t(samples)

            def colours(values: Array) -> Rgba:
                return scale.colours_at(to_t(values), context.theme)

            if scale.follows_players and context.theme.players:
                names = [player.name for player in context.run.simulation.players]
                key = pen.swatches(names, colours(np.arange(len(names))), is_upright)
            elif scale.steps and scale.steps <= _MOST_SWATCHES and not scale.wave:
                key = pen.steps(np.linspace(low, high, scale.steps + 1), colours)
            else:
                key = pen.bar(low, high, colours)
        return pen.titled(key, self.title) if self.title else key

    def _line(self, text: str) -> TextLine:
        return set_line(" ".join(text.split()), self.typeface)


def _colour_scale(layer: Layer) -> ColourScale | None:
    scales = layer.scales.values()
    return next((scale for scale in scales if isinstance(scale, ColourScale)), None)


class _Pen(NamedTuple):
    view: Viewport
    em: float
    ink: Colour
    line: Callable[[str], TextLine]

    def titled(self, key: _Key, text: str) -> _Key:
        title = self.line(text)
        above = _ROW * self.em

        def draw(rect: Rect) -> Iterator[Shape]:
            x, _ = rect.middle
            yield words(self.view, [title], [(x, rect.top + 0.4 * above)], self.em, self.ink)
            yield from key.draw(Rect(x - key.width / 2, rect.top + above, key.width, key.height))

        return _Key(max(key.width, title.width * self.em), key.height + above, draw)

    def swatches(self, names: Sequence[str], colours: Rgba, is_upright: bool) -> _Key:
        em = self.em
        lines = list(map(self.line, names))
        widths = [(_SWATCH + 0.5 + line.width + _ROW) * em for line in lines]
        across = len(lines)
        if is_upright or sum(widths) > _WIDEST * self.view.box.width:
            widths = [max(widths)] * len(lines)
            across = 1 if is_upright else max(1, int(_WIDEST * self.view.box.width / widths[0]))
        lefts = list(accumulate(widths[:across], initial=0.0))

        def draw(rect: Rect) -> Iterator[Shape]:
            places = (divmod(number, across) for number in range(len(lines)))
            points = [(rect.left + lefts[x], rect.top + (y + 0.5) * _ROW * em) for y, x in places]
            side = _SWATCH * em
            yield plates(self.view, [Rect(x, y - side / 2, side, side) for x, y in points], colours)
            anchors = [(x + side + 0.5 * em, y) for x, y in points]
            yield words(self.view, lines, anchors, em, self.ink, align=0)

        return _Key(lefts[-1] - _ROW * em, math.ceil(len(lines) / across) * _ROW * em, draw)

    def steps(self, edges: Array, colours: Callable[[Array], Rgba]) -> _Key:
        def fill(bar: Rect) -> Shape:
            each = bar.width / (len(edges) - 1)
            rects = [
                bar._replace(left=bar.left + k * each, width=each) for k in range(len(edges) - 1)
            ]
            return plates(self.view, rects, colours((edges[:-1] + edges[1:]) / 2))

        step = abs(edges[1] - edges[0]) or 1
        decimals = max(0, 1 - math.floor(math.log10(step)))
        return self._scale(fill, np.linspace(0, 1, len(edges)), edges, decimals)

    def bar(self, low: float, high: float, colours: Callable[[Array], Rgba]) -> _Key:
        def shading(bar: Rect, points: Points) -> Rgba:
            fractions = np.clip((self.view.to_page(points)[:, 0] - bar.left) / bar.width, 0, 1)
            return colours(low + fractions * (high - low))

        def fill(bar: Rect) -> Shape:
            return plates(self.view, [bar], self.ink)._replace(shading=partial(shading, bar))

        if math.isclose(low, high, rel_tol=1e-9, abs_tol=1e-12):
            return self._scale(fill, np.array([0.5]), np.array([low]), 3)
        least = abs(high - low) / _MOST_TICKS
        power = math.floor(math.log10(least))
        step = next(n * 10.0**power for n in (1, 2, 5, 10) if n * 10.0**power >= least * 0.999)
        first = math.ceil(min(low, high) / step - 1e-9)
        ticks = np.arange(first, math.floor(max(low, high) / step + 1e-9) + 1) * step
        return self._scale(fill, (ticks - low) / (high - low), ticks, max(0, -power))

    def _scale(
        self, fill: Callable[[Rect], Shape], fractions: Array, values: Array, decimals: int
    ) -> _Key:
        em = self.em
        lines = [self.line(_written(value, decimals)) for value in values.tolist()]
        needed = (max(line.width for line in lines) + 1) * len(lines)
        length = min(max(_BAR_LENGTH, needed) * em, _WIDEST * self.view.box.width)

        def draw(rect: Rect) -> Iterator[Shape]:
            bar = rect._replace(height=_BAR_HEIGHT * em)
            yield fill(bar)
            places = (bar.left + fractions * bar.width).tolist()
            foot = bar.bottom + _TICK * em
            yield rules(
                self.view, [[(x, bar.bottom), (x, foot)] for x in places], self.ink, em / 16
            )
            yield words(self.view, lines, [(x, foot + 0.8 * em) for x in places], em, self.ink)

        return _Key(length, (_BAR_HEIGHT + _TICK + 1.4) * em, draw)


def _written(value: float, decimals: int) -> str:
    if abs(value) >= 1e16 or decimals > 12:
        return f"{value:.3g}".replace("-", "−")
    text = f"{value:z,.{decimals}f}"
    if "." in text:
        text = text.rstrip("0").rstrip(".")
    return text.replace("-", "−")
