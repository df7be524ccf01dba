"""A picture's lines, pen by pen, and their SVG."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import shapely

from render.base import limits
from render.base.lazy import Array, np
from render.draw.geometry import polygons
from render.draw.picture import Picture
from render.draw.plotter.backend import TOLERANCE, Gathering, Items, segments_of, uncovered
from render.draw.plotter.line_merge import only_once, trails
from render.draw.plotter.line_order import ordered, travel
from render.draw.vector.svg_syntax import numbers

# XML readers refuse an attribute of 10 MB.
_LONGEST_LINE = 200_000


class Pen(NamedTuple):
    """Its lines are in the order of drawing, with complex numbers for points."""

    colour: str
    lines: list[Array]

    @property
    def ink(self) -> float:
        return float(sum(np.abs(np.diff(line)).sum() for line in self.lines))

    @property
    def travel(self) -> float:
        return travel(self.lines)


def pens_for(picture: Picture) -> list[Pen]:
    """In the order in which their colours first come."""
    gathering = Gathering(picture)
    lines = uncovered(Items.joined(gathering.lines), Items.joined(gathering.covers))
    segments, owners = segments_of(polygons.lines_of(lines.geometries))
    limits.PEN_LINES.enforce(len(segments), "draw less, or use a wider pen")
    if not len(segments):
        return []
    in_turn = np.argsort(lines.turns[owners], kind="stable")
    segments, sources = only_once(segments[in_turn])
    colours = lines.pens[owners[in_turn]]
    pens = []
    for colour in dict.fromkeys(colours.tolist()):
        if len(own := segments[colours[sources] == colour]):
            joined = shapely.simplify(polygons.shapely_lines(trails(own)), TOLERANCE / 10)
            points, firsts, _ = polygons.lines_of(joined)
            pens.append(Pen(f"#{colour:06x}", ordered(np.split(points @ (1, 1j), firsts[1:-1]))))
    return pens


def svg_layers(pens: list[Pen], nib: float) -> Iterator[str]:
    for number, pen in enumerate(pens, 1):
        yield (
            f'<g id="layer{number}" inkscape:groupmode="layer" '
            f'inkscape:label="{number} {pen.colour}" fill="none" stroke="{pen.colour}" '
            f'stroke-width="{numbers(nib)}" stroke-linecap="round" stroke-linejoin="round">'
        )
        for line in pen.lines:
            for start in range(0, len(line) - 1, _LONGEST_LINE):
                own = line[start : start + _LONGEST_LINE + 1].tolist()
                points = " ".join(f"{point.real:z.2f},{point.imag:z.2f}" for point in own)
                yield f'<polyline points="{points}"/>'
        yield "</g>"
