from __future__ import annotations

from collections.abc import Iterator

from render.colour import Colour, ink_for
from render.draw.glyphs import symbol
from render.draw.shapes import Shape, Stamps
from render.lazy import np
from render.schema.containers import Maybe
from render.schema.sections import key
from render.style import channels
from render.style.channels import COLOUR_CHANNEL, WIDTH_CHANNEL, FieldMap
from render.style.following import position
from render.style.layer import DataLayer
from render.style.shot import Shot

# A piece within this many levels of what is under it would not be seen.
_CAMOUFLAGE = 48


class Pieces(DataLayer):
    """Chess glyphs: the walker, gliding from square to square, or each placed piece."""

    color: Colour | FieldMap | None = key(
        Maybe(COLOUR_CHANNEL, "auto"),
        None,
        "auto is the faction's colour, or dark or light where that would not show.",
    )
    width: float | FieldMap = key(WIDTH_CHANNEL, 0.7, "Each glyph's height.", "cells")

    def shapes(self, shot: Shot) -> Iterator[Shape]:
        sites = shot.subject.rows
        setting = shot.setting
        if setting.factions:
            rows = shot.rows.start + np.flatnonzero(shot.view.sees(sites.points[shot.rows], 2))
            points = sites.points[rows]
            under = shot.colours_under(sites.points[rows])
            own = np.array(setting.factions, np.uint8)[sites.factions[rows]]
            hidden = np.abs(own - under.astype(int)).max(axis=1, keepdims=True) < _CAMOUFLAGE
            auto = np.where(hidden, ink_for(under), own)
        else:
            rows = np.array([int(shot.step)])
            points = position(sites.points, np.array([shot.step]))
            auto = np.array([setting.ink], np.uint8)  # one colour, or it would flicker as it moves
        glyphs = [symbol(piece.glyph) for piece in shot.run.simulation.pieces]
        sizes = channels.read(self.width, sites, setting)[rows]
        colours = self.colours(shot, sites, rows, auto)
        yield Stamps(glyphs, sites.factions[rows], points, sizes, colours, -shot.view.turns)
