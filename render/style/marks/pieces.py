from __future__ import annotations

from collections.abc import Iterator

from render.colour import Colour, ink_for
from render.draw.glyphs import symbol
from render.draw.shapes import Instances, Shape
from render.lazy import np
from render.schema.containers import Maybe
from render.schema.sections import key
from render.style import channels
from render.style.channels import COLOUR_CHANNEL, WIDTH_CHANNEL, Scale
from render.style.context import MarkContext
from render.style.following import position
from render.style.layer import DataLayer

# A piece within this many levels of what is under it would not be seen.
_CAMOUFLAGE = 48


class Pieces(DataLayer):
    """Chess glyphs: the walker, gliding from square to square, or each placed piece."""

    color: Colour | Scale | None = key(
        Maybe(COLOUR_CHANNEL, "auto"),
        None,
        "auto is the faction's colour, or dark or light where that would not show.",
    )
    width: float | Scale = key(WIDTH_CHANNEL, 0.7, "Each glyph's height.", "cells")

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        samples = context.subject.rows
        theme = context.theme
        if theme.factions:
            rows = context.rows.start + np.flatnonzero(
                context.view.sees(samples.points[context.rows], 2)
            )
            points = samples.points[rows]
            under = context.colours_under(samples.points[rows])
            own = np.array(theme.factions, np.uint8)[samples.factions[rows]]
            hidden = np.abs(own - under.astype(int)).max(axis=1, keepdims=True) < _CAMOUFLAGE
            auto = np.where(hidden, ink_for(under), own)
        else:
            rows = np.array([int(context.step)])
            points = position(samples.points, np.array([context.step]))
            auto = np.array([theme.ink], np.uint8)  # one colour, or it would flicker as it moves
        glyphs = [symbol(piece.glyph) for piece in context.run.simulation.pieces]
        sizes = channels.read(self.width, samples, theme)[rows]
        colours = self.colours(context, samples, rows, auto)
        yield Instances(glyphs, samples.factions[rows], points, sizes, colours, -context.view.turns)
