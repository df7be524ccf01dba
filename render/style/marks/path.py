from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Self

from render.colour import Colour
from render.draw.projection import colours_at
from render.draw.shapes import Instances, Outline, Shape, Strokes
from render.lazy import np
from render.schema.containers import Maybe
from render.schema.scalars import Flag, Word
from render.schema.sections import key
from render.sim.run import Simulation
from render.style import channels
from render.style.channels import COLOUR_CHANNEL, WAVY, WIDTH_CHANNEL, Scale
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
        route = context.subject.board if self.of == "spiral" else context.subject.rows
        moves = len(route) - 1
        opacity = self.scales.get("opacity")
        if moves < 1:
            return
        style = (self.color, self.width, opacity, context.theme)
        strokes = route.cache.get(style, lambda: self._strokes(context, route))
        first, last = (end * (len(strokes.widths) // moves) for end in context.shown(moves))
        yield strokes._replace(shown=(first, last))
        if self.arrow and first < last:
            yield _arrowhead(strokes, last)

    def _strokes(self, context: MarkContext, route: Samples) -> Strokes:
        colour = self.color._replace(alpha=255) if isinstance(self.color, Colour) else self.color
        colours = channels.read_on_moves(colour, route, context.theme)
        if opacity := self.scales.get("opacity"):
            colours = channels.faded(colours, channels.read_on_moves(opacity, route, context.theme))
        widths = route.cache.get(
            ("widths", self.width), lambda: channels.read_on_moves(self.width, route, context.theme)
        )
        starts, ends = route.cache.get("ends", lambda: (route.points[:-1], route.points[1:]))
        if widths.shape[1] == 1:
            return Strokes(starts, ends, colours, widths[:, 0], (0, 0))
        pieces = np.arange(_TAPER) / _TAPER
        middles = pieces + 0.5 / _TAPER
        starts, ends = (
            route.on_moves(tuple(at.tolist())).points for at in (pieces, pieces + 1 / _TAPER)
        )
        mix = [
            np.interp(middles, channels.READINGS["along"], row) for row in np.eye(widths.shape[1])
        ]
        colours = colours_at(colours, middles[None]).reshape(-1, 1, 4)
        return Strokes(starts, ends, colours, (widths @ np.array(mix)).ravel(), (0, 0))


def _arrowhead(strokes: Strokes, last: float) -> Instances:
    row = math.ceil(last) - 1
    move = strokes.ends[row] - strokes.starts[row]
    tip = strokes.starts[row] + move * (last - row)
    head = Instances.of(
        _ARROWHEAD, tip[None], 0.25 + 2.2 * strokes.widths[row], strokes.colours[row, -1]
    )
    return head._replace(turns=math.atan2(move[1], move[0]) / math.tau)
