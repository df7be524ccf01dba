"""Turns a route, with its colour and width, into straight strokes or the arcs of a ribbon.

Strokes are the simple and quick case: one straight line of one width for each move. A line that
bends, swells, tapers, has a casing, or changes in steps along a move is a *ribbon*.

A ribbon is cut into arcs at *knots*, which are positions along the route, counted in moves. Its
colour and width are interpolated linearly from each knot to the next. There are knots:

- where each rounded corner starts and ends, and where a taper ends;
- at the evenly spaced stops that `render.style.scales.stops` asks for;
- wherever a channel still strays between two knots, as one that follows the tangent does in a tight
  turn;
- on each edge between two steps of a scale, so that the edge is crisp.

A *span* is the stretch between two knots. A *stop* is one of the evenly spaced points of a move at
which a channel is read, and a *gap* is the stretch between two stops. A scale maps its field to
*t*, from 0 to 1, and its *steps* are flat bands of t. Errors are measured in *levels*, out of 255.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache, partial

from render.base.colour import BLACK, Colour, Rgba
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.draw.geometry.curve import STRAIGHT, Bend, Curve, with_knots
from render.draw.geometry.paths import repeat_indices
from render.draw.shapes import Arcs, Strokes
from render.style.layers import costs
from render.style.layers.costs import Workload
from render.style.layers.merging import StyledSpans
from render.style.samples import Samples
from render.style.scales import channels
from render.style.scales.channels import Channel, Scale, Theme
from render.style.scales.stops import (
    FEWEST_GAPS,
    at_phase,
    gaps_needed,
    read_on_moves,
    tolerance_of,
    varies_along,
)

_MOST_HALVINGS = 5
_MOST_KNOTS = 4_000_000
# If a move has more arcs than this, those of a vector file are merged.
_MOST_UNMERGED_ARCS = 16
# A longer line's knots are too large to keep for the next frame.
_MOST_CACHED_MOVES = 50_000
# Several layers may draw the same route, each with its own cut.
_CACHED_CUTS = 3
# A shorter part of a route is quick enough to cut afresh in every frame.
_FEWEST_TRIMMED_MOVES = 100
# The error in t, in levels out of 255, that is small enough to find the edge of a step by.
_STEP_TOLERANCE = 0.5
# The most that a width may grow, in cells for each cell of length. A line that swelled faster would
# look like a string of beads.
_STEEPEST_SWELL = 1.8
# A width that follows the direction, like a pen's nib, needs a lower limit, or it would leave a
# blot at every tight turn.
_STEEPEST_NIB_SWELL = 0.6
# Widths do not depend on the theme, so with this one they stay cached as the background changes.
_ANY_THEME = Theme(BLACK, (), "night")


class RouteSection(NamedTuple):
    """The part of a route that a frame shows."""

    route: Samples
    # Where the part starts and ends, in moves from the start of the route.
    first: float
    last: float
    # For each sample of the route, whether the move that leaves it is drawn.
    is_drawn: Array


class LineStyle(NamedTuple):
    """How a route is drawn. The fields are the settings of the `path` mark."""

    colour: Colour | Scale
    width: float | Scale
    # None for a constant opacity, which is applied to the layer as a whole.
    opacity: Scale | None
    bend: Bend = STRAIGHT
    # In moves.
    taper: float = 0
    # In cells.
    casing: float = 0

    @property
    def _channels(self) -> tuple[Channel | None, ...]:
        return self.colour, self.width, self.opacity

    @property
    def _scales_along(self) -> list[Scale]:
        """Its channels that vary within each move."""
        return [channel for channel in self._channels if varies_along(channel)]

    @property
    def is_ribbon(self) -> bool:
        """Whether it must be drawn with `arcs`, because `strokes` cannot show it."""
        if self.bend != STRAIGHT or self.taper or self.casing or varies_along(self.width):
            return True
        return any(scale.steps for scale in self._scales_along)

    def workload(self, moves: float) -> Workload:
        """Count what is held in memory to draw this number of moves in this style."""
        scale_count = len([channel for channel in self._channels if isinstance(channel, Scale)])
        # A PDF joins lines of one style into a single path. Only other lines cost it much.
        if scale_count or self.casing:
            yield costs.STYLED_SEGMENT, moves
        if self.is_ribbon:
            arcs_per_move = FEWEST_GAPS if self._scales_along else 1
            if self.bend.curve:
                arcs_per_move += 2
            cost = costs.OUTLINED_ARC if scale_count or self.taper else costs.ARC
            yield cost, moves * arcs_per_move
        else:
            stops_per_move = FEWEST_GAPS + 1 if self._scales_along else 1
            yield costs.SAMPLE_IN_PARTS, moves * stops_per_move * scale_count
            yield costs.SEGMENT, moves

    def strokes(self, section: RouteSection, theme: Theme) -> Strokes:
        """Return a section of a route as straight strokes.

        The arrays cover the whole route, so that every frame of a reveal has the same arrays.
        """
        route, first, last, is_drawn = section
        colours = route.cached(_colour_stops, self.colour, self.opacity, theme)
        widths = route.cached(_move_widths, self.width)
        if not is_drawn.all():
            widths = np.where(is_drawn[:-1], widths, 0)
        return Strokes(*route.move_ends, colours, widths, (first, last))

    def arcs(self, section: RouteSection, theme: Theme, is_vector: bool = False) -> Arcs:
        """Return a section of a route as the arcs of a ribbon. A vector file gets fewer of them."""
        cut = self._cut(section, theme)
        colours = cut.read(self.colour)
        if self.opacity:
            colours = channels.faded(colours, cut.read(self.opacity))
        widths = self._arc_widths(cut)
        spans = cut.spans
        points = cut.points
        moves = _moves_of(spans)
        had_gradient = np.zeros(len(moves), bool)
        if is_vector and np.bincount(moves).max(initial=0) > _MOST_UNMERGED_ARCS:
            with_gradients = moves[(colours[:, 0] != colours[:, 1]).any(axis=1)]
            curve = cut.line.curve
            spans, colours, widths = StyledSpans(spans, colours, widths).merged(curve)
            points = curve.arcs(np.append(spans[:, 0], spans[-1, 1]))
            moves = _moves_of(spans)
            had_gradient = np.isin(moves, with_gradients)
        follows_previous = np.arange(len(moves)) > 0
        # The step of the run at which each arc is drawn decides which arcs pass over which.
        drawing_order = section.route.steps[moves + 1]
        arcs = Arcs(points, colours, widths, drawing_order, follows_previous, had_gradient)
        return arcs.only(section.is_drawn[moves])

    def _cut(self, section: RouteSection, theme: Theme) -> _CutLine | _TrimmedCut:
        """Cut a section into arcs, or reuse the cut of an earlier frame."""
        route, first, last, _ = section
        # A wave's phase and the clock move the knots only if the scale has steps.
        scales = tuple(
            version
            for scale in self._scales_along
            for version in ((scale,) if scale.steps else at_phase(scale, 0).through_shot())
        )
        style = (self.bend, theme, scales)
        shown = (first, last)
        taper = min(self.taper, (last - first) / 2)
        taper_ends = (first + taper, last - taper) if taper else ()
        if last - first >= _MOST_CACHED_MOVES:
            return _cut_into_arcs(route, *style, shown, taper_ends)
        cuts = route.cache.subcache("cuts", _CACHED_CUTS)
        if last - first < _FEWEST_TRIMMED_MOVES or shown == (0, len(route) - 1):
            return cuts.call(route, _cut_into_arcs, *style, shown, taper_ends)
        longer = cuts.call(route, _cut_into_arcs, *style, _rounded_outwards(section), ())
        return _TrimmedCut(longer, shown, taper_ends)

    def _arc_widths(self, cut: _CutLine | _TrimmedCut) -> Array:
        """Return arcs × 2: the width at both ends of each arc, in cells."""
        widths = cut.read(self.width)
        if varies_along(self.width) and not self.width.steps:
            is_nib = "direction" in self.width.by.names
            steepest = _STEEPEST_NIB_SWELL if is_nib else _STEEPEST_SWELL
            widths = _limit_swelling(widths, cut.points, steepest)
        if self.taper:
            spans = cut.spans
            to_nearest_end = np.minimum(spans - spans[:1, 0], spans[-1:, 1] - spans)
            widths = widths * (np.minimum(to_nearest_end, self.taper) / self.taper)
        return widths


def join_arcs(lines: list[Arcs]) -> Arcs:
    """Concatenate the arcs of several routes, so that they can be drawn as one ribbon."""
    if len(lines) == 1:
        return lines[0]
    columns = zip(*lines, strict=True)
    return Arcs(*map(np.concatenate, columns))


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


def _rounded_outwards(section: RouteSection) -> tuple[float, float]:
    """Return a range of moves around a section, which many frames of a reveal have in common."""
    route, first, last, _ = section
    # A power of two, from a quarter to a half of the section.
    unit = 1 << max(0, int(last - first).bit_length() - 2)
    return unit * math.floor(first / unit), min(unit * math.ceil(last / unit), len(route) - 1)


def _cut_into_arcs(
    route: Samples,
    bend: Bend,
    theme: Theme,
    scales: Sequence[Scale],
    shown: tuple[float, float],
    taper_ends: tuple[float, ...],
) -> _CutLine:
    """Cut the `shown` moves of a route at enough knots to follow each of `scales`."""
    first, last = shown
    line = _RouteCurve(route, route.bent(bend), theme)
    gaps = max((gaps_needed(scale, route, theme) for scale in scales), default=1)
    knots = line.curve.knots(first, last, gaps)
    if taper_ends:
        knots = with_knots(knots, np.array(taper_ends))
    for scale in scales:
        knots = line.refine(knots, scale)
    for scale in scales:
        knots = with_knots(knots, line.step_edges(knots, scale))
    return _CutLine(line, knots)


class _RouteCurve(NamedTuple):
    """A route with the curve that it is drawn as. It finds the knots that a scale needs."""

    route: Samples
    curve: Curve
    theme: Theme

    def samples(self, spans: Array, fractions: tuple[float, ...]) -> Samples:
        """Return samples at these fractions of the way along each span, ordered by span."""
        positions = spans[:, :1] * (1 - np.array(fractions)) + spans[:, 1:] * fractions
        moves = np.repeat(_moves_of(spans), len(fractions))
        return self.route.on_curve(self.curve, moves, positions.ravel())

    def refine(self, knots: Array, scale: Scale) -> Array:
        """Return the knots, with more wherever linear interpolation strays from a scale.

        This is adaptive subdivision. A span is halved if the scale's value at its middle is too far
        from the mean of the values at its ends, and then both halves are tested in the same way.
        """
        smooth = scale.replace(steps=None)
        versions = [smooth]
        if scale.wave and not scale.steps:
            # Where a wave is straight at one phase, it bends most a quarter of a turn later.
            versions.append(at_phase(smooth, 0.25))
        tolerance = _STEP_TOLERANCE if scale.steps else tolerance_of(scale)

        spans = _spans_between(knots)
        for _ in range(_MOST_HALVINGS):
            if not len(spans) or len(knots) > _MOST_KNOTS:
                break
            samples = self.samples(spans, (0.0, 0.5, 1.0))
            if scale.steps:
                levels = smooth.t_levels(samples)
            else:
                by_version = [version.levels(samples, self.theme) for version in versions]
                levels = np.stack(by_version, axis=1)
            at_start, at_middle, at_end = levels.reshape(len(spans), 3, -1).swapaxes(0, 1)
            errors = np.abs(at_start / 2 + at_end / 2 - at_middle).max(axis=1)
            starts, ends = spans[errors > tolerance].T
            middles = (starts + ends) / 2
            knots = with_knots(knots, middles)
            spans = np.stack([np.append(starts, middles), np.append(middles, ends)], axis=1)
        return knots

    def step_edges(self, knots: Array, scale: Scale) -> Array:
        """Return the positions, in moves, at which a scale passes from one step to the next.

        Between two knots t is nearly linear, so each edge is found by inverse interpolation.
        """
        if not scale.steps or len(knots) < 2:
            return np.zeros(0)
        spans = _spans_between(knots)
        levels = scale.replace(steps=None).t_levels(self.samples(spans, (0.0, 1.0)))
        # Measured in steps, t is a whole number at each edge.
        start, end = (levels.reshape(-1, 2) * (scale.steps / 255)).T
        lowest_edge = np.floor(np.minimum(start, end)) + 1
        edge_counts = np.maximum(np.ceil(np.maximum(start, end)) - lowest_edge, 0).astype(int)
        if edge_counts.sum() > _MOST_KNOTS:  # Then the edges are too close together to be seen.
            return np.zeros(0)
        span_of_edge, index_in_span = repeat_indices(edge_counts)
        edges = lowest_edge[span_of_edge] + index_in_span
        fractions = (edges - start[span_of_edge]) / (end - start)[span_of_edge]
        return np.asarray(spans[span_of_edge, 0] + fractions * np.diff(spans)[span_of_edge, 0])


class _CutLine:
    """A route's curve, cut into arcs at its knots."""

    def __init__(self, line: _RouteCurve, knots: Array) -> None:
        self.line = line
        self.knots = knots
        self.spans = _spans_between(knots)
        # Arcs × 3 × 2: the start, the control point and the end of each arc.
        self.points = line.curve.arcs(knots)
        self._samples_at = cache(partial(line.samples, self.spans))

    def read(self, channel: Channel) -> Array:
        """Return a channel at both ends of each arc: arcs × 2, or arcs × 2 × 4 for a colour."""
        route, _, theme = self.line
        if not varies_along(channel):
            values = read_on_moves(channel, route, theme, 0).take(_moves_of(self.spans), axis=0)
            return np.repeat(values, 2, axis=1)
        # An arc lies within one step, and its ends may be on the step's edges, so read its middle.
        fractions = (0.5, 0.5) if channel.steps else (0.0, 1.0)
        values = channel.values(self._samples_at(fractions), theme)
        return values.reshape(len(self.spans), 2, *values.shape[1:])


class _TrimmedCut:
    """The `shown` part of a longer cut, with more knots at `taper_ends`.

    Channels are linear between knots, so an arc that a new knot splits is interpolated, and no
    field is read again.
    """

    def __init__(
        self, longer: _CutLine, shown: tuple[float, float], taper_ends: tuple[float, ...]
    ) -> None:
        self._longer = longer
        self.line = longer.line
        knots = with_knots(np.array(shown), np.append(longer.knots, taper_ends))
        self.spans = _spans_between(knots)
        # For each arc, the arc of the longer cut that it lies in.
        self._owners = np.searchsorted(longer.knots, knots[:-1], "right") - 1
        starts = longer.knots[self._owners]
        ends = longer.knots[self._owners + 1]
        # The arcs that are only part of their owner, and how far along it they start and end.
        self._split = split = np.flatnonzero((starts != knots[:-1]) | (ends != knots[1:]))
        self._fractions = (self.spans[split] - starts[split, None]) / (ends - starts)[split, None]
        self.points = longer.points.take(self._owners, axis=0)
        # Every other arc between these knots is the gap from one split arc to the next.
        self.points[split] = self.line.curve.arcs(self.spans[split].ravel())[::2]

    def read(self, channel: Channel) -> Array:
        """Return a channel at both ends of each arc, as `_CutLine.read` does."""
        values = self._longer.read(channel).take(self._owners, axis=0)
        whole = values[self._split].astype(float)
        fractions = self._fractions[..., None] if values.ndim == 3 else self._fractions
        parts = whole[:, :1] + (whole[:, 1:] - whole[:, :1]) * fractions
        values[self._split] = np.rint(parts) if values.dtype == np.uint8 else parts
        return values


def _limit_swelling(widths: Array, arcs: Array, steepest: float) -> Array:
    """Narrow arcs × 2 widths wherever they change by more than `steepest` per cell of length.

    This is a slope limit, or Lipschitz lower envelope. No width may exceed any other by more than
    the growth that is allowed between the two. A running minimum in each direction finds that bound
    for all the widths at once.
    """
    # The growth that is allowed up to each arc's start, and then along the arc.
    growth = np.empty_like(widths)
    growth[:, 1] = steepest * np.hypot(*(arcs[:, 2] - arcs[:, 0]).T)
    # A width may still jump at a corner, and then neither side limits the other.
    is_jump = np.abs(widths[:, 0] - np.roll(widths[:, 1], 1)) > 1e-9
    growth[:, 0] = np.where(is_jump, widths.max(initial=0), 0)
    allowance = np.cumsum(growth)

    wanted = widths.ravel()
    from_behind = np.minimum.accumulate(wanted - allowance) + allowance
    from_ahead = np.minimum.accumulate((wanted + allowance)[::-1])[::-1] - allowance
    most = np.minimum(from_behind, from_ahead)
    return np.where(most < wanted - 1e-6, most, wanted).reshape(-1, 2)


def _spans_between(knots: Array) -> Array:
    """Return arcs × 2: the knots at which each arc starts and ends."""
    return np.stack([knots[:-1], knots[1:]], axis=1)


def _moves_of(spans: Array) -> Array:
    """Return the index of the move that each span is part of."""
    return spans[:, 0].astype(int)
