"""Every shape as lines, and as the areas in which it hides the lines before it.

A stroke is its centre line, whatever its width. A fill is its outline and hatching. Whatever has
the paper's own colour is not drawn, but still hides what is under it.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import shapely

from render.base import limits
from render.base.colour import Colour, Rgba
from render.base.lattices import Points
from render.base.lazy import Array, np
from render.base.progress import listener
from render.draw.geometry import polygons
from render.draw.geometry.paths import Polylines, group_starts
from render.draw.geometry.polygons import Geometries
from render.draw.picture import Group, Picture
from render.draw.plotter.stroke_font import single_strokes
from render.draw.projection.ribbons import project_ribbon
from render.draw.projection.segments import project_instances, project_strokes
from render.draw.projection.traces import Traces, project_fills, project_lines
from render.draw.shapes import (
    Fills,
    Grid,
    Image,
    Inset,
    Instances,
    Lines,
    Outline,
    Photo,
    Ribbon,
    Strokes,
    Text,
    draw,
)
from render.draw.viewport import Rect

# In pixels.
TOLERANCE = 0.1
_HATCH_TURNS = -0.125
_FAINTEST = 0.02
TOO_MANY_COLOURS = "give each colour a few steps, like color: {by: step, steps: 4}"


class Items(NamedTuple):
    """Geometries, the turn in which each is drawn, and its pen as 0xRRGGBB."""

    geometries: Geometries
    turns: Array
    pens: Array

    @classmethod
    def joined(cls, several: list[Items]) -> Items:
        nothing = cls(np.zeros(0, object), np.zeros(0), np.zeros(0, int))
        return cls(*map(np.concatenate, zip(nothing, *several, strict=True)))


def _pens(colours: Rgba) -> Array:
    return np.asarray(colours[..., :3] @ np.array([1 << 16, 1 << 8, 1]))


class Gathering:
    def __init__(self, picture: Picture) -> None:
        self.nib = picture.page.pen
        self.lines: list[Items] = []
        self.covers: list[Items] = []
        self.pens: set[int] = set()
        self.turn = 0.0
        self.add(picture, 0, 0, _box(picture.page.trimmed.grown(picture.page.bleed)))

    def add(self, picture: Picture, left: float, top: float, window: shapely.Polygon) -> None:
        for group in picture.groups:
            if group.effects:
                listener().warn("a pen can draw neither glow nor grain, so they are left out")
            clip = window
            if group.clip:
                outline = shapely.transform(
                    _area_of(group.clip, 1), lambda own: own + np.array([left, top])
                )
                clip = shapely.intersection(window, outline)
            backend = _PenBackend(self, group, (left, top), clip, picture.background)
            for shape in group.shapes:
                draw(shape, backend)
                self.turn += 2


class _PenBackend:
    """Within one shape, turns run from 0 up to 1."""

    def __init__(
        self,
        gathering: Gathering,
        group: Group,
        offset: tuple[float, float],
        clip: shapely.Polygon,
        paper: Colour,
    ) -> None:
        self.gathering = gathering
        self.group = group
        self.offset = offset
        box = group.view.box
        self.view = group.view._replace(
            box=box._replace(left=box.left + offset[0], top=box.top + offset[1])
        )
        self.clip = clip
        self.paper = int(_pens(np.array(paper))) if paper.alpha else None
        shapely.prepare(clip)

    def _kept(self, geometries: Geometries, turns: Array, pens: Array) -> Items:
        geometries = geometries.copy()
        crossing = ~shapely.contains(self.clip, geometries)
        geometries[crossing] = shapely.intersection(geometries[crossing], self.clip)
        return Items(geometries, self.gathering.turn + turns, pens)

    def _require_pens(self, colours: Rgba) -> None:
        used = _pens(colours)[colours[..., 3] > 0]
        self.gathering.pens |= set(np.unique(used).tolist()) - {self.paper}
        limits.PENS.enforce(len(self.gathering.pens), TOO_MANY_COLOURS)

    def _ink(self, lines: Geometries, turns: Array, colours: Rgba) -> None:
        self._require_pens(colours)
        pens = _pens(colours)
        inked = (colours[:, 3] > 0) & (pens != self.paper)
        self.gathering.lines.append(self._kept(lines[inked], turns[inked], pens[inked]))

    def _cover(self, areas: Geometries, turns: Array) -> None:
        self.gathering.covers.append(self._kept(areas, turns, np.zeros(len(turns), int)))

    def _hides(self, colours: Rgba) -> Array:
        is_solid = self.group.opacity == 1 and self.group.blend == "normal"
        return np.asarray((colours[:, 3] == 255) & is_solid)

    def _stroked(self, lines: Geometries, turns: Array, colours: Rgba, widths: Array) -> None:
        self._ink(lines, turns, colours)
        erases = self._hides(colours) & (_pens(colours) == self.paper)
        self._cover(shapely.buffer(lines[erases], widths[erases] / 2), turns[erases])

    def _filled(self, areas: Geometries, colours: Rgba) -> None:
        self._require_pens(colours)
        turns = _in_turn(len(areas))
        hides = self._hides(colours)
        self._cover(areas[hides], turns[hides])
        self._ink(shapely.boundary(areas), turns, colours)
        for alpha in np.unique(colours[:, 3]).tolist():
            own = np.flatnonzero((colours[:, 3] == alpha) & (_pens(colours) != self.paper))
            hatching = self._hatching(areas[own], alpha / 255)
            rows = own[hatching.figures]
            self._ink(polygons.shapely_lines(hatching), turns[rows], colours[rows])

    def _hatching(self, areas: Geometries, alpha: float) -> Polylines:
        """Its lines touch where the fill is solid, and open up as it fades."""
        nib = self.gathering.nib
        spacing = nib / max(alpha * self.group.opacity, _FAINTEST)
        inner = polygons.shrunk(shapely.intersection(areas, self.clip.buffer(nib)), nib / 2)
        limits.PEN_LINES.enforce(shapely.length(inner).sum() / spacing / 3, "use a wider pen")
        return polygons.hatched(inner, spacing, _HATCH_TURNS)

    def strokes(self, shape: Strokes) -> None:
        segments = project_strokes(shape, self.view).within(self.view.visible)
        self._require_pens(segments.colours)
        limits.PEN_LINES.enforce(len(segments.widths), "draw fewer moves")
        lines = shapely.linestrings(np.stack([segments.starts, segments.ends], axis=1))
        self._stroked(lines, _in_turn(len(lines)), segments.colours[:, 0], segments.widths)
        if shape.head:
            self.gathering.turn += 1
            self.instances(shape.head)

    def ribbon(self, shape: Ribbon) -> None:
        if traces := project_ribbon(shape, self.view, 48, float("inf"), as_strokes=True):
            self._require_pens(traces.colours)
            self._traced(traces)
        for head in shape.heads:
            self.gathering.turn += 1
            self.instances(head)

    def lines(self, shape: Lines) -> None:
        self._traced(project_lines(shape, self.view))

    def _traced(self, traces: Traces) -> None:
        if not len(traces.figures):
            return
        flat = traces.paths.flattened(TOLERANCE)
        lines = polygons.shapely_lines(flat)
        count = traces.paths.figures
        widths = traces.widths[flat.figures]
        colours = traces.colours[traces.stops[flat.figures]]
        self._stroked(lines, traces.drawn[flat.figures] / count, colours, widths)
        if traces.casing:
            # It clears only its own layer, which starts at turn 0.
            casings = shapely.buffer(lines, widths / 2 + traces.casing, quad_segs=4)
            own = self.gathering.lines.pop()
            times = (traces.cleared[flat.figures] - 0.5) / count + self.gathering.turn
            self.gathering.lines.append(uncovered(own, Items(casings, times, times)))

    def fills(self, shape: Fills) -> None:
        traces = project_fills(shape, self.view).within(self.view.visible)
        areas = _areas(traces.paths.flattened(TOLERANCE), shape.even_odd)[traces.figures]
        if shape.shading:
            self._shaded(areas, shape.shading)
        else:
            self._filled(areas, traces.colours[traces.figures])

    def _shaded(self, areas: Geometries, shading: Callable[[Points], Rgba]) -> None:
        """Its lines are cut into short pieces, and each takes the colour at its middle."""
        self._cover(areas, np.zeros(len(areas)))
        lines = np.append(shapely.boundary(areas), polygons.shapely_lines(self._hatching(areas, 1)))
        pieces = segments_of(polygons.lines_of(shapely.segmentize(lines, 2 * self.gathering.nib)))[
            0
        ]
        colours = shading(self.view.to_plane(pieces.mean(axis=1)))
        self._require_pens(colours)
        self._ink(shapely.linestrings(pieces), np.zeros(len(pieces)), colours)

    def instances(self, shape: Instances) -> None:
        figures = project_instances(shape, self.view).within(self.view.visible)
        self._require_pens(figures.colours)
        limits.PEN_LINES.enforce(20 * len(figures.which), "draw fewer squares")
        largest = figures.sizes.max(initial=1)
        areas = np.array([_area_of(outline, largest) for outline in figures.outlines], object)[
            figures.which
        ]
        points, owners = shapely.get_coordinates(areas, return_index=True)
        cos, sin = figures.axis
        points = points @ np.array([[cos, sin], [sin, -cos]]) * figures.sizes[owners, None]
        self._filled(
            shapely.set_coordinates(areas, points + figures.points[owners]), figures.colours
        )

    def text(self, shape: Text) -> None:
        strokes = single_strokes(shape, self.view)
        colours = np.zeros((len(shape.strings), 4), np.uint8)
        colours[shape.line_of_glyph] = shape.glyphs.colours
        lines = polygons.shapely_lines(strokes)
        widths = np.full(len(lines), 2 * self.gathering.nib)
        self._stroked(lines, _in_turn(len(lines)), colours[strokes.figures], widths)

    def grid(self, shape: Grid) -> None:
        raise AssertionError("cells are shapes on a plotter's page")

    def image(self, shape: Image) -> None:
        listener().warn("a pen cannot draw an image, so it is left out")

    def photo(self, shape: Photo) -> None:
        listener().warn("a pen cannot draw an image, so it is left out")

    def inset(self, shape: Inset) -> None:
        left, top = self.offset
        window = shapely.transform(_box(shape.window), lambda points: points + self.offset)
        if shape.picture.background.opaque:
            self._cover(np.array([window]), np.zeros(1))
        self.gathering.turn += 1
        window = shapely.intersection(window, self.clip)
        self.gathering.add(shape.picture, left + shape.left, top + shape.top, window)


def _in_turn(count: int) -> Array:
    return np.arange(count) / max(count, 1)


def _box(rect: Rect) -> shapely.Polygon:
    return shapely.box(rect.left, rect.top, rect.right, rect.bottom)


def _area_of(outline: Outline, size: float) -> Geometries:
    """Fine enough to be drawn at that size."""
    return _areas(outline.paths().flattened(TOLERANCE / size), even_odd=True)[0]


def _areas(rings: Polylines, even_odd: bool) -> Geometries:
    """One for each figure, whose rings may cross."""
    areas = np.full(rings.figures.max(initial=0) + 1, shapely.Polygon(), object)
    polygons = shapely.polygons(shapely.linearrings(rings.points, indices=rings.line_of_point))
    is_alone = np.diff(group_starts(rings.figures)) == 1
    shapely.multipolygons(polygons, indices=rings.figures, out=areas)
    alone = np.unique(rings.figures)[is_alone]
    is_tangled = np.ones(len(areas), bool)
    is_tangled[alone] = ~shapely.is_valid(areas[alone])
    mended = shapely.make_valid(areas[is_tangled], method="linework" if even_odd else "structure")
    areas[is_tangled] = shapely.buffer(mended, 0)  # which drops any loose lines
    return areas


def uncovered(lines: Items, covers: Items) -> Items:
    """What is left of each line once the later covers are taken from it."""
    hidden, hiding = shapely.STRtree(covers.geometries).query(lines.geometries, "intersects")
    is_later = covers.turns[hiding] > lines.turns[hidden]
    hidden = hidden[is_later]
    used, hiding = np.unique(hiding[is_later], return_inverse=True)
    # A line along a cover's very edge stays, to be merged with that cover's own outline.
    areas = polygons.shrunk(covers.geometries[used], TOLERANCE / 10)
    left = lines.geometries.copy()
    rows, firsts = np.unique(hidden, return_index=True)
    for row, own in zip(rows.tolist(), np.split(hiding, firsts[1:]), strict=False):
        listener().drawn(row, len(left))
        left[row] = shapely.difference(left[row], shapely.union_all(areas[own]))
    return lines._replace(geometries=left)


def segments_of(lines: Polylines) -> tuple[Array, Array]:
    """Segments × 2 × 2, and the figure of each."""
    line = lines.line_of_point
    is_within = line[1:] == line[:-1]
    ends = np.stack([lines.points[:-1], lines.points[1:]], axis=1)[is_within]
    return ends, lines.figures[line[1:][is_within]]
