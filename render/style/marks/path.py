from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial
from typing import Self

from render.colour import Colour, Rgba
from render.draw.curve import Curve
from render.draw.projection import colours_at
from render.draw.shapes import Instances, Outline, Shape, Strokes
from render.lazy import Array, np
from render.schema.containers import Maybe
from render.schema.scalars import Flag, Word
from render.schema.sections import key
from render.sim.run import Simulation
from render.style import channels
from render.style.channels import COLOUR_CHANNEL, WAVY, WIDTH_CHANNEL, Scale, Theme
from render.style.context import MarkContext
from render.style.layer import DataLayer
from render.style.samples import Samples

_ARROWHEAD = Outline.polygon([(0.62, 0), (-0.38, 0.5), (-0.38, -0.5)])
# A move whose width flows is drawn as this many pieces.
_TAPER = 16


class Path(DataLayer):
    """The moves as lines, with round ends and joints."""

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
    def whole_opacity(self) -> float:
        # A constant alpha fades the layer as one, so the arrowhead does not darken the line.
        alpha = self.color.alpha / 255 if isinstance(self.color, Colour) else 1
        return super().whole_opacity * alpha

    def fitted_to(self, simulation: Simulation) -> Self:
        if self.of == "moves":
            self.needs_a_walk(simulation, "a path of moves")
        arrow = self.of == "spiral" if self.arrow is None else self.arrow
        return super().fitted_to(simulation).replace(arrow=arrow)

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        for route, first, last in self._routes(context):
            if len(route) < 2:
                continue
            style = (self.color, self.width, self.scales.get("opacity"), context.theme)
            colours, widths = route.cache.get(style, partial(self._paint, route, context.theme))
            shown = route.curve.cut(first, last)
            pieces = shown.flatten(len(widths) // shown.moves)
            strokes = Strokes(pieces.starts, pieces.ends, colours, widths, pieces.shown)
            yield strokes
            if self.arrow and first < last:
                yield _arrowhead(shown, strokes)

    def _routes(self, context: MarkContext) -> Iterator[tuple[Samples, float, float]]:
        """Each line, with the moves of its own at which it begins and ends."""
        if self.of == "spiral":
            board = context.subject.board
            yield board, *context.shown(len(board) - 1)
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
        colours = channels.read_on_moves(colour, route, theme)
        if opacity := self.scales.get("opacity"):
            colours = channels.faded(colours, channels.read_on_moves(opacity, route, theme))
        read_widths = partial(channels.read_on_moves, self.width, route, theme)
        widths = route.cache.get(("widths", self.width), read_widths)
        if widths.shape[1] == 1:
            return colours, widths[:, 0]
        middles = (np.arange(_TAPER) + 0.5) / _TAPER
        readings = channels.READINGS["along"]
        weights = [np.interp(middles, readings, reading) for reading in np.eye(len(readings))]
        colours = colours_at(colours, middles[None]).reshape(-1, 1, 4)
        return colours, (widths @ np.array(weights)).ravel()


def _arrowhead(curve: Curve, strokes: Strokes) -> Instances:
    _, end = curve.span
    x, y = curve.tangent(end, arriving=True)
    last_piece = math.ceil(strokes.shown[1]) - 1
    size = 0.25 + 2.2 * strokes.widths[last_piece]
    head = Instances.of(_ARROWHEAD, curve.point(end)[None], size, strokes.colours[last_piece, -1])
    return head._replace(turns=math.atan2(y, x) / math.tau)
