from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial
from typing import Self

from render.colour import Colour, Rgba
from render.draw.curve import Curve
from render.draw.shapes import Instances, Outline, Shape, Strokes
from render.lazy import Array, np
from render.schema.containers import Maybe
from render.schema.scalars import Flag, Word
from render.schema.sections import key
from render.sim.run import Simulation
from render.style import channels, costs
from render.style.along import FEWEST_GAPS, between_stops, gaps_needed, read_on_moves
from render.style.channels import COLOUR_CHANNEL, WAVY, WIDTH_CHANNEL, Scale, Theme
from render.style.context import MarkContext
from render.style.layer import DataLayer
from render.style.samples import Samples
from render.style.subject import SpiralSamples, Subject

_ARROWHEAD = Outline.polygon([(0.62, 0), (-0.38, 0.5), (-0.38, -0.5)])
# A move whose width flows is drawn as at least this many pieces.
_TAPER = 16


class Path(DataLayer):
    """The moves as lines, with round ends and joints."""

    reads_on_moves = True

    color: Colour | Scale = key(COLOUR_CHANNEL, WAVY, "By default, a wave that flows along it.")
    width: float | Scale = key(WIDTH_CHANNEL, 0.28, "From 0.45 the lines fuse.", "cells")
    of: str = key(
        Word("route", ("moves", "spiral")), "moves", "spiral is the numbering's own route."
    )
    arrow: bool = key(Maybe(Flag(), "auto"), None, "An arrowhead at the end. auto: on a spiral.")

    @property
    def shows_board(self) -> bool:
        return self.of == "spiral"

    @property
    def shows_walker(self) -> int:
        return 0 if self.shows_board else 2

    def samples(self, subject: Subject) -> Samples:
        return subject.spiral if self.shows_board else subject.rows

    def reads_rows(self, in_full: bool) -> bool:
        return not self.shows_board

    @property
    def whole_opacity(self) -> float:
        # A constant alpha fades the layer as one, so the arrowhead does not darken the line.
        alpha = self.color.alpha / 255 if isinstance(self.color, Colour) else 1
        return super().whole_opacity * alpha

    def fitted_to(self, simulation: Simulation) -> Self:
        if self.of == "moves":
            self.needs_a_walk(simulation, "a path of moves")
        arrow = self.of == "spiral" if self.arrow is None else self.arrow
        return super().fitted_to(simulation).replace(arrow=arrow)

    def ignores(self, simulation: Simulation) -> tuple[str, ...]:
        return ()

    def meaningless_fields(self, simulation: Simulation) -> dict[str, str]:
        return super().meaningless_fields(simulation) if simulation.has_routes else {}

    def memory_bytes(self, context: MarkContext, is_recorded: bool) -> float:
        moves = context.subject.board_end if self.shows_board else context.run.steps
        flowing = [scale for scale in self.scales.values() if scale.at == "along"]
        # Scales share their samples' points, so each one more costs only half as much.
        samples = FEWEST_GAPS + 1 if flowing else 1
        each = costs.SAMPLE * samples * (1 + len(self.scales)) / 2
        segments = 1
        if self.width in flowing:
            segments = _TAPER
            each += _TAPER * costs.TAPER
        each += segments * costs.SEGMENT
        if is_recorded and self.scales:  # lines of one style are joined, and cost little
            each += segments * costs.PDF_SEGMENT
        return moves * each

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        for route, first, last in self._routes(context):
            if len(route) < 2:
                continue
            style = (self.color, self.width, self.scales.get("opacity"), context.theme)
            colours, widths = route.cache.get(style, partial(self._paint, route, context.theme))
            shown = route.curve.cut(first, last)
            pieces = shown.flatten(len(widths) // shown.moves)
            strokes = Strokes(pieces.starts, pieces.ends, colours, widths, pieces.shown)
            if self.arrow and first < last:
                strokes = strokes._replace(head=_arrowhead(shown, strokes))
            yield strokes

    def _routes(self, context: MarkContext) -> Iterator[tuple[Samples, float, float]]:
        """Each line, with the moves of its own at which it begins and ends."""
        if self.of == "spiral":
            spiral = context.subject.spiral
            yield spiral, *context.shown(len(spiral) - 1)
            return
        run = context.run
        first, last = context.shown(run.steps)
        for walker, route in enumerate(context.subject.rows.routes):
            yield route, run.moves_made(walker, first), run.moves_made(walker, last)

    def _paint(self, route: Samples, theme: Theme) -> tuple[Rgba, Array]:
        """For each straight piece, its colours' stops and its width."""
        colour = self.color
        if isinstance(colour, Colour):
            colour = colour._replace(alpha=255)  # see `whole_opacity`
        opacity = self.scales.get("opacity")
        colour_gaps = max(gaps_needed(colour, route, theme), gaps_needed(opacity, route, theme))
        colours = read_on_moves(colour, route, theme, colour_gaps)
        if opacity:
            colours = channels.faded(colours, read_on_moves(opacity, route, theme, colour_gaps))
        width_gaps = gaps_needed(self.width, route, theme)
        read_widths = partial(read_on_moves, self.width, route, theme, width_gaps)
        widths = route.cache.get(("widths", self.width), read_widths)
        if isinstance(route, SpiralSamples) and route.run.territory and "faction" in self.fields:
            widths = np.where(route.occupied[:-1, None], widths, 0)
        if not width_gaps:
            return colours, widths[:, 0]
        pieces = _TAPER * max(colour_gaps, width_gaps) // FEWEST_GAPS
        middles = (np.arange(pieces) + 0.5) / pieces
        colours = _flat_colours(colours, middles).reshape(-1, 1, 4)
        return colours, between_stops(widths, middles).ravel()


def _flat_colours(stops: Rgba, shares: Array) -> Rgba:
    if stops.shape[1] == 1:
        return np.repeat(stops, len(shares), axis=1)
    return (between_stops(stops, shares) + 0.5).astype(np.uint8)


def _arrowhead(curve: Curve, strokes: Strokes) -> Instances:
    _, end = curve.span
    x, y = curve.tangent(end, arriving=True)
    last_piece = math.ceil(strokes.shown[1]) - 1
    size = 0.25 + 2.2 * strokes.widths[last_piece]
    head = Instances.of(_ARROWHEAD, curve.point(end)[None], size, strokes.colours[last_piece, -1])
    return head._replace(turns=math.atan2(y, x) / math.tau)
