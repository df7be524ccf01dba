"""The entries of a legend: a symbol in some colours, a name, and perhaps a count of squares."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from render.base.colour import Colour, Rgba
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.draw.shapes import Instances, Outline, Shape
from render.draw.viewport import Rect, Viewport
from render.schema.scalars import Amount
from render.style.layers.data_layer import DataLayer
from render.style.layers.layer import DrawnOn, Layer, MarkContext, Symbol, TableUse
from render.style.layers.page_layer import page_lines, page_rects
from render.style.scales.channels import ColourScale, Theme
from render.style.text.wording import Wording

# How many of a palette's colours the symbol of a layer shows.
_SAMPLED_COLOURS = 3
# The width of a symbol that is a line, as a fraction of the height of its box.
_LINE_WIDTH = 0.15
# The stretches of a dashed symbol that are drawn, as fractions of its length.
_DASHES = ((0, 0.16), (0.42, 0.58), (0.84, 1))
_ARROWHEAD = Outline.polygon([(0, 0), (-0.75, 0.3), (-0.6, 0), (-0.75, -0.3)])


class Count(NamedTuple):
    """A number of squares: in this frame, and once the whole run is revealed."""

    now: int
    finished: int


class Entry(NamedTuple):
    """One named swatch of a legend."""

    name: Wording
    # N × 4 bytes. There are several if the layer's colour follows a field.
    colours: Rgba
    # None is a plain square.
    symbol: Symbol | None = None
    squares: Count | None = None

    @property
    def is_wide(self) -> bool:
        """Whether its swatch needs more room than a square."""
        return len(self.colours) > 1 or (self.symbol is not None and self.symbol.outline is None)

    def swatch(self, view: Viewport, box: Rect) -> Iterator[Shape]:
        """Yield its symbol, in a box of the page."""
        x, y = box.middle
        if self.symbol is None:
            yield page_rects(
                view, [Rect(x - box.height / 2, box.top, box.height, box.height)], self.colours
            )
        elif self.symbol.outline is None:
            yield from self._line(view, box, self.symbol)
        else:
            step = box.width / len(self.colours)
            xs = box.left + step * (np.arange(len(self.colours)) + 0.5)
            yield _figures(view, self.symbol.outline, xs, y, min(step, box.height), self.colours)

    def _line(self, view: Viewport, box: Rect, symbol: Symbol) -> Iterator[Shape]:
        _, y = box.middle
        length = box.width - symbol.has_arrow * box.height / 2
        stretches = list(pairwise(np.linspace(0, 1, len(self.colours) + 1)))
        colours = self.colours
        if symbol.is_dashed:
            stretches, colours = list(_DASHES), colours[[0] * len(_DASHES)]
        lines = [[(box.left + fraction * length, y) for fraction in ends] for ends in stretches]
        yield page_lines(view, lines, Colour(0, 0, 0), _LINE_WIDTH * box.height)._replace(
            colours=colours
        )
        if symbol.has_arrow:
            yield _figures(view, _ARROWHEAD, np.array([box.right]), y, box.height, colours[-1:])


def _figures(
    view: Viewport, outline: Outline, xs: Array, y: float, size: float, colours: Rgba
) -> Shape:
    """Return upright copies of an outline along a row of the page. Lengths are in pixels."""
    points = view.to_plane(np.stack([xs, np.full(len(xs), y)], axis=1))
    return Instances.of(outline, points, size / view.cell_size, colours)._replace(turns=-view.turns)


def colour_scale_of(layer: Layer) -> ColourScale | None:
    """Return the first of a layer's colours that follows a field, if any does."""
    return next((scale for scale in layer.scales.values() if isinstance(scale, ColourScale)), None)


def colours_of_layer(layer: Layer, theme: Theme) -> Rgba:
    """Return N × 4 bytes: a layer's flat colour, its players' colours, or some of its palette."""
    colour = getattr(layer, "color", None)
    scale = colour_scale_of(layer)
    if isinstance(colour, Colour) and (colour.alpha or scale is None):
        colours = np.array([colour])
    elif scale is None:
        colours = np.array([theme.ink])
    elif scale.takes_players_colours and theme.players:
        colours = np.array(theme.players)
    else:
        colours = scale.colours_at(np.linspace(0.1, 0.9, _SAMPLED_COLOURS), theme)
    opacity = layer.opacity if isinstance(layer.opacity, float | int) else 1
    return np.asarray(np.rint(colours * (1, 1, 1, opacity)), np.uint8)


def count_squares(
    layer: Layer, context: MarkContext, scale: ColourScale | None = None, values: range = range(1)
) -> list[Count] | None:
    """Count the squares that a layer draws, or return None if it does not draw on squares.

    With a `scale`, there is a count for each of these `values` of its field.
    """
    shown = context._replace(
        view=context.camera.view,
        notices=[],
        reveal=layer.reveal or context.reveal,
        trail=layer.trail or context.trail,
    )
    now = finished = _tally(layer, shown, scale, values)
    if not _shows_everything(shown):
        finished = _tally(layer, shown._replace(reveal=Amount(0, 1), trail=None), scale, values)
    return None if now is None or finished is None else list(map(Count, now, finished))


def _shows_everything(context: MarkContext) -> bool:
    return context.trail is None and context.step >= context.run.steps


def _tally(
    layer: Layer, context: MarkContext, scale: ColourScale | None, values: range
) -> list[int] | None:
    run = context.run
    draws_every_piece = (
        layer.traits.drawn_on is DrawnOn.RUN
        and layer.traits.table_use is not TableUse.ALWAYS
        and isinstance(layer, DataLayer)
        and "where" not in layer.formulas
    )
    if draws_every_piece and "counts" in run.facts and _shows_everything(context):
        # A huge game knows its factions' totals, and has no room for a table of its squares.
        totals = list(run.facts["counts"].values())
        if scale is None or scale.follows_players:
            return totals if scale else [sum(totals)]
    drawn = layer.drawn_squares(context)
    if drawn is None:
        return None
    samples, rows = drawn
    labels = samples.labels[rows]
    groups = [labels]
    if scale:
        fields = scale.field.values(samples, scale.place("by"))[rows]
        groups = [labels[fields == value] for value in values]
    return [len(np.unique(group) if run.revisits else group) for group in groups]
