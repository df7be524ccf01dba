"""Sorts a picture's lines by pen, and writes them as layers of SVG."""

from __future__ import annotations

from collections.abc import Iterator

import shapely

from render.base import limits
from render.base.errors import SourceLocation
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.draw.geometry import polygons
from render.draw.picture import Picture
from render.draw.plotter import wide_lines
from render.draw.plotter.backend import LineCollector
from render.draw.plotter.items import TOLERANCE, PenItems, segments_of, uncovered
from render.draw.plotter.pen_count import PenCount
from render.draw.plotter.routing import order_lines, trails, travel, without_overlaps
from render.draw.vector.svg_syntax import numbers

# The most segments in one polyline, because XML readers refuse an attribute of 10 MB.
_LONGEST_LINE = 200_000


class Pen(NamedTuple):
    """The lines of one colour, in drawing order, with complex numbers for their points."""

    colour: str
    lines: list[Array]

    @property
    def ink(self) -> float:
        """The total length of the lines, in pixels."""
        return float(sum(np.abs(np.diff(line)).sum() for line in self.lines))

    @property
    def travel(self) -> float:
        """The distance that the pen moves while it is lifted, in pixels."""
        return travel(self.lines)


def pens_for(
    picture: Picture, wide: str = "center", place: SourceLocation | None = None
) -> list[Pen]:
    """Return the pens that draw a picture, in the order in which their colours first appear.

    `wide` is what becomes of lines that are wider than the nib: center, fill or outline. `place` is
    where the pens were asked for.
    """
    collector = LineCollector(picture, wide, PenCount(place))
    areas = PenItems.joined(collector.areas)
    covers = PenItems.joined(collector.covers)
    lines = uncovered(PenItems.joined(collector.lines), covers)
    if wide == "fill":
        lines = PenItems.joined([lines, wide_lines.filled(areas, covers, collector.nib)])
    routes = _routes(lines)
    if wide == "outline":
        # A cutter makes these last, since a piece that is cut free may move.
        for pen, rings in wide_lines.outlines(areas, covers).items():
            routes[pen] = routes.get(pen, []) + rings
    return [Pen(f"#{pen:06x}", route) for pen, route in routes.items()]


def _routes(lines: PenItems) -> dict[int, list[Array]]:
    """Return the lines of each pen, joined and in drawing order, with nothing drawn twice."""
    segments, owners = segments_of(polygons.lines_of(lines.geometries))
    limits.PEN_LINES.enforce(len(segments), "draw less, or use a wider pen")
    if not len(segments):
        return {}
    order = np.argsort(lines.times[owners], kind="stable")
    segments, sources = without_overlaps(segments[order])
    colours = lines.pens[owners[order]]
    routes = {}
    for colour in dict.fromkeys(colours.tolist()):
        pen_segments = segments[colours[sources] == colour]
        if not len(pen_segments):
            continue
        joined = shapely.simplify(polygons.shapely_lines(trails(pen_segments)), TOLERANCE / 10)
        points, firsts, _ = polygons.lines_of(joined)
        complex_lines = np.split(points @ (1, 1j), firsts[1:-1])
        routes[colour] = order_lines(complex_lines)
    return routes


def svg_layers(pens: list[Pen], nib: float) -> Iterator[str]:
    """Yield a numbered Inkscape layer for each pen, with lines that are `nib` pixels wide."""
    for number, pen in enumerate(pens, 1):
        yield (
            f'<g id="layer{number}" inkscape:groupmode="layer" '
            f'inkscape:label="{number} {pen.colour}" fill="none" stroke="{pen.colour}" '
            f'stroke-width="{numbers(nib)}" stroke-linecap="round" stroke-linejoin="round">'
        )
        for line in pen.lines:
            for start in range(0, len(line) - 1, _LONGEST_LINE):
                piece = line[start : start + _LONGEST_LINE + 1].tolist()
                points = " ".join(f"{point.real:z.2f},{point.imag:z.2f}" for point in piece)
                yield f'<polyline points="{points}"/>'
        yield "</g>"
