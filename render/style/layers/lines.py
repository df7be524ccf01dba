"""A route with its colour and width, as straight strokes or as the arcs of a ribbon.

A ribbon is cut at knots, and its colour and width go straight from each to the next. There are
knots where each corner starts and ends, and at the stops that `along.py` asks for. More are added
wherever a channel still strays between two, as one that follows a tangent does in a tight turn;
where a taper ends; and on each edge between two steps, so that the edge is crisp.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from render.base.colour import BLACK, Colour, Rgba
from render.base.lazy import Array, np
from render.draw.geometry.curve import STRAIGHT, Bend, Curve, with_knots
from render.draw.geometry.paths import repeated
from render.draw.shapes import Arcs, Strokes
from render.style.layers import costs
from render.style.layers.costs import Workload
from render.style.samples import Samples
from render.style.scales import channels
from render.style.scales.channels import Scale, Theme
from render.style.scales.stops import (
    FEWEST_GAPS,
    TOLERANCE,
    Channel,
    at_phase,
    flows,
    gaps_needed,
    read_on_moves,
)

_MOST_HALVINGS = 5
_MOST_KNOTS = 4_000_000
# A longer line's knots are too large to keep for the next frame.
_MOST_KEPT_MOVES = 50_000
# In levels of t, near enough to find the edge of a step by.
_STEP_TOLERANCE = 0.5
# In cells of width a cell of length. A line that swelled faster would be a string of beads; and a
# width that follows the tangent would leave a blot at every tight turn.
_STEEPEST_SWELL = 1.8
_STEEPEST_NIB = 0.6
_ANY_THEME = Theme(BLACK, (), "night")


class RouteSection(NamedTuple):
    """A route from its move `first` to its move `last`. Only the `chosen` moves are drawn."""

    route: Samples
    first: float
    last: float
    chosen: Array


class LineStyle(NamedTuple):
    colour: Colour | Scale
    width: float | Scale
    opacity: Scale | None
    bend: Bend = STRAIGHT
    taper: float = 0
    casing: float = 0

    @property
    def flowing(self) -> list[Scale]:
        return [channel for channel in (self.colour, self.width, self.opacity) if flows(channel)]

    @property
    def is_ribbon(self) -> bool:
        if self.bend != STRAIGHT or self.taper or self.casing or flows(self.width):
            return True
        return any(scale.steps for scale in self.flowing)

    def workload(self, moves: float) -> Workload:
        """Count what drawing so many moves in this style holds in memory."""
        channels = (self.colour, self.width, self.opacity)
        scales = sum(isinstance(channel, Scale) for channel in channels)
        # Lines of one style are joined, and cost a PDF little.
        if scales or self.casing:
            yield costs.STYLED_SEGMENT, moves
        if self.is_ribbon:
            arcs = (FEWEST_GAPS if self.flowing else 1) + 2 * bool(self.bend.curve)
            yield (costs.OUTLINED_ARC if scales or self.taper else costs.ARC), moves * arcs
        else:
            stops = FEWEST_GAPS + 1 if self.flowing else 1
            yield costs.SAMPLE_IN_PARTS, moves * stops * scales
            yield costs.SEGMENT, moves

    def strokes(self, stretch: RouteSection, theme: Theme) -> Strokes:
        """For all the route, so that the frames of a reveal hand the painter the same arrays."""
        route, first, last, chosen = stretch
        colours = route.cached(_colour_stops, self.colour, self.opacity, theme)
        # A width is a number, which no theme changes, so a changing background keeps the array.
        widths = route.cached(_move_widths, self.width)
        if not chosen.all():
            widths = np.where(chosen[:-1], widths, 0)
        return Strokes(*route.move_ends, colours, widths, (first, last))

    def arcs(self, stretch: RouteSection, theme: Theme) -> Arcs:
        route, first, last, chosen = stretch
        # A wave's phase is what most films move, and it need not move the knots.
        scales = tuple(at_phase(scale, 0) if not scale.steps else scale for scale in self.flowing)
        settings = (self.bend, theme, scales, (first, last), self.taper)
        if last - first < _MOST_KEPT_MOVES:
            arcs = route.cache.section("cuts", 3).call(route, _cut_into_arcs, *settings)
        else:
            arcs = _cut_into_arcs(route, *settings)
        colours = arcs.read(self.colour)
        if self.opacity:
            colours = channels.faded(colours, arcs.read(self.opacity))
        widths = arcs.read(self.width)
        if flows(self.width) and not self.width.steps:
            is_nib = "direction" in self.width.by.names
            widths = _gradual(widths, arcs.points, _STEEPEST_NIB if is_nib else _STEEPEST_SWELL)
        spans = arcs.spans
        if self.taper:
            from_an_end = np.minimum(spans - spans[:1, 0], spans[-1:, 1] - spans)
            widths = widths * (np.minimum(from_an_end, self.taper) / self.taper)
        moves = _moves(spans)
        follows = np.arange(len(spans)) > 0
        return Arcs(arcs.points, colours, widths, route.steps[moves + 1], follows).only(
            chosen[moves]
        )


def _colour_stops(
    route: Samples, colour: Colour | Scale, opacity: Scale | None, theme: Theme
) -> Rgba:
    """Return moves × stops × 4: the colours along each move, faded by `opacity`."""
    gaps = max(gaps_needed(colour, route, theme), gaps_needed(opacity, route, theme))
    colours = read_on_moves(colour, route, theme, gaps)
    if opacity:
        return channels.faded(colours, read_on_moves(opacity, route, theme, gaps))
    return colours


def _move_widths(route: Samples, width: float | Scale) -> Array:
    return read_on_moves(width, route, _ANY_THEME, 0)[:, 0]


def _cut_into_arcs(
    route: Samples,
    bend: Bend,
    theme: Theme,
    scales: Sequence[Scale],
    shown: tuple[float, float],
    taper: float,
) -> _Cut:
    """Cut the `shown` moves of a route at enough knots to follow each of `scales`."""
    first, last = shown
    line = _Line(route, route.bent(bend), theme)
    gaps = max((gaps_needed(scale, route, theme) for scale in scales), default=1)
    knots = line.curve.knots(first, last, gaps)
    if taper:
        length = min(taper, (last - first) / 2)
        knots = with_knots(knots, np.array([first + length, last - length]))
    for scale in scales:
        knots = line.refined(knots, scale)
    for scale in scales:
        knots = with_knots(knots, line.step_edges(knots, scale))
    return _Cut(line, knots)


class _Cut:
    """A line, cut into arcs at its knots."""

    def __init__(self, line: _Line, knots: Array) -> None:
        self.line = line
        self.spans = _spans(knots)
        self.points = line.curve.arcs(knots)
        self._samples = cache(partial(line.samples, self.spans))

    def read(self, channel: Channel) -> Array:
        """Arcs × 2, and × 4 for a colour: at both ends of each."""
        route, _, theme = self.line
        if not flows(channel):
            values = read_on_moves(channel, route, theme, 0).take(_moves(self.spans), axis=0)
            return np.repeat(values, 2, axis=1)
        fractions = (0.5, 0.5) if channel.steps else (0.0, 1.0)
        values = channel.values(self._samples(fractions), theme)
        return values.reshape(len(self.spans), 2, *values.shape[1:])


def _gradual(widths: Array, arcs: Array, steepest: float) -> Array:
    """Narrowed wherever they would grow by more than `steepest` in a cell along the line."""
    rises = np.empty_like(widths)
    rises[:, 1] = steepest * np.hypot(*(arcs[:, 2] - arcs[:, 0]).T)
    # A width may still jump at a corner, and then neither side knows of the other.
    jumps = np.abs(widths[:, 0] - np.roll(widths[:, 1], 1)) > 1e-9
    rises[:, 0] = np.where(jumps, widths.max(initial=0), 0)
    allowance = np.cumsum(rises)
    own = widths.ravel()
    from_behind = np.minimum.accumulate(own - allowance) + allowance
    from_ahead = np.minimum.accumulate((own + allowance)[::-1])[::-1] - allowance
    most = np.minimum(from_behind, from_ahead)
    return np.where(most < own - 1e-6, most, own).reshape(-1, 2)


def _spans(knots: Array) -> Array:
    """Arcs × 2: where each starts and ends."""
    return np.stack([knots[:-1], knots[1:]], axis=1)


def _moves(spans: Array) -> Array:
    return spans[:, 0].astype(int)


class _Line(NamedTuple):
    route: Samples
    curve: Curve
    theme: Theme

    def samples(self, spans: Array, fractions: tuple[float, ...]) -> Samples:
        t = spans[:, :1] * (1 - np.array(fractions)) + spans[:, 1:] * fractions
        return self.route.on_curve(self.curve, np.repeat(_moves(spans), len(fractions)), t.ravel())

    def refined(self, knots: Array, scale: Scale) -> Array:
        smooth = scale.replace(steps=None)
        # Where a wave is straight at one phase, it bends most a quarter turn on.
        versions = [smooth, at_phase(smooth, 0.25)] if scale.wave and not scale.steps else [smooth]
        spans = _spans(knots)
        for _ in range(_MOST_HALVINGS):
            if not len(spans) or len(knots) > _MOST_KNOTS:
                break
            samples = self.samples(spans, (0.0, 0.5, 1.0))
            if scale.steps:
                levels = smooth.t_levels(samples)
            else:
                levels = np.stack([own.levels(samples, self.theme) for own in versions], axis=1)
            start, middle, end = levels.reshape(len(spans), 3, -1).swapaxes(0, 1)
            errors = np.abs(start / 2 + end / 2 - middle).max(axis=1)
            starts, ends = spans[errors > (_STEP_TOLERANCE if scale.steps else TOLERANCE)].T
            middles = (starts + ends) / 2
            knots = with_knots(knots, middles)
            spans = np.stack([np.append(starts, middles), np.append(middles, ends)], axis=1)
        return knots

    def step_edges(self, knots: Array, scale: Scale) -> Array:
        if not scale.steps or len(knots) < 2:
            return np.zeros(0)
        spans = _spans(knots)
        levels = scale.replace(steps=None).t_levels(self.samples(spans, (0.0, 1.0)))
        start, end = (levels.reshape(-1, 2) * (scale.steps / 255)).T
        lowest = np.floor(np.minimum(start, end)) + 1
        counts = np.maximum(np.ceil(np.maximum(start, end)) - lowest, 0).astype(int)
        if counts.sum() > _MOST_KNOTS:  # then they are too close to be seen
            return np.zeros(0)
        arcs, numbers = repeated(counts)
        fractions = (lowest[arcs] + numbers - start[arcs]) / (end - start)[arcs]
        return np.asarray(spans[arcs, 0] + fractions * np.diff(spans)[arcs, 0])


def joined(lines: list[Arcs]) -> Arcs:
    return lines[0] if len(lines) == 1 else Arcs(*map(np.concatenate, zip(*lines, strict=True)))
