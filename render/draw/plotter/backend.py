"""Converts every shape to pen lines, and to the areas in which it hides earlier lines.

A stroke becomes its centre line, and a fill becomes its outline and hatching. With `wide: fill`, a
wide stroke is kept as an area instead, and with `wide: outline` so is a fill. Anything in the
paper's own colour is not drawn, but still hides what is under it.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

import shapely

from render.base import limits
from render.base.colour import WHITE, Colour, Rgba
from render.base.lattices import Points
from render.base.lazy import Array, np
from render.base.progress import listener
from render.draw.geometry import polygons
from render.draw.geometry.paths import Polylines, group_starts
from render.draw.geometry.polygons import Geometries
from render.draw.picture import Backend, Copies, Group, Inset, Picture, draw
from render.draw.plotter import wide_lines
from render.draw.plotter.items import HATCHED, PAPER, TOLERANCE, PenItems, segments_of, uncovered
from render.draw.plotter.pen_count import (
    RIBBON_ARCS,
    PenCount,
    is_inked,
    pen_codes,
    shown_of_original,
)
from render.draw.plotter.skeletons import skeleton
from render.draw.plotter.stroke_font import single_strokes
from render.draw.projection.page_paths import PagePaths, project_fills, project_lines
from render.draw.projection.ribbons import arc_widths, project_ribbon
from render.draw.projection.segments import PageInstances, project_instances, project_strokes
from render.draw.repeats.views import matrix_of, tile_around, view_of_tile, windows
from render.draw.shapes import (
    Fills,
    Grid,
    Image,
    Instances,
    Lines,
    Outline,
    Photo,
    Ribbon,
    Strokes,
    Text,
)
from render.draw.viewport import Rect

# The angle of hatching, where one turn is 360°.
_HATCH_TURNS = -0.125
# Fills with a lower opacity are hatched as if they had this one.
_FAINTEST = 0.02
# A line that is wider than this many nibs gets a warning.
_MOST_NIBS = 2.5
# A line up to this many nibs wide is one stroke, whatever `wide` is.
_ONE_STROKE = 1.05
# A line with this opacity or less is faint, and gets a paler pen.
_FAINT = 0.5
# The size in pixels at which a glyph is flattened, to find its skeleton.
_SKELETON_EM = 200
_COLLECTION = shapely.GeometryType.GEOMETRYCOLLECTION


class LineCollector:
    """Collects the lines, the areas and the covers of a whole picture."""

    def __init__(self, picture: Picture, wide: str, pens: PenCount) -> None:
        self.wide = wide
        self.nib = picture.page.pen
        self.lines: list[PenItems] = []
        # What `wide_lines` will fill or outline.
        self.areas: list[PenItems] = []
        self.covers: list[PenItems] = []
        self.pens = pens
        self.time = 0.0
        self.add(picture, 0, 0, _box(picture.page.trimmed.grown(picture.page.bleed)))

    def add(self, picture: Picture, left: float, top: float, window: shapely.Polygon) -> None:
        """Collect a picture whose page has its corner at `left`, `top`, clipped to `window`."""
        for group in picture.groups:
            if group.effects:
                listener().warn("a pen can draw neither glow nor grain, so they are left out")
            clip = window
            if group.clip:
                outline = shapely.transform(
                    _area_of(group.clip, 1), lambda points: points + np.array([left, top])
                )
                clip = shapely.intersection(window, outline)
            backend = _PenBackend(self, group, (left, top), clip, clip, picture.background)
            first_area = len(self.areas)
            for shape in group.shapes:
                draw(shape, backend)
                self.time += 2
            if self.wide == "center" and backend.widest > _MOST_NIBS * self.nib:
                listener().warn(
                    f"{group.name} has lines {backend.widest / self.nib:.1f} times as wide as the "
                    "pen, but each is drawn as one thin line: make them as wide as the output's "
                    "pen, use a wider pen, or give the output wide: fill or wide: outline"
                )
            if self.wide == "outline":
                if backend.widest > _ONE_STROKE * self.nib:
                    self._give_one_pen(first_area, group.name)
                for areas in self.areas[first_area:]:
                    self.pens.add(areas.pens[~shapely.is_empty(areas.geometries)], group)

    def _give_one_pen(self, first_area: int, name: str) -> None:
        """Give a layer's areas the colour that covers most, so that they are cut as one piece."""
        areas = PenItems.joined(self.areas[first_area:])
        pens, which = np.unique(areas.pens, return_inverse=True)
        if len(pens) > 1:
            pen = pens[np.bincount(which, shapely.area(areas.geometries)).argmax()]
            self.areas[first_area:] = [areas._replace(pens=np.full(len(which), pen))]
            listener().note(f"{name} has several colours, and is one outline in #{pen:06x}")


class _PenBackend(Backend[None]):
    """A `Backend` that adds the shapes of one group to a collector.

    The times of a shape's items run from 0 up to 1, and are added to the collector's current time.
    The items are cut to `clip`, and need a pen if they reach `shown`. The two differ only inside a
    copy, which is cut again once it is in place.
    """

    def __init__(
        self,
        collector: LineCollector,
        group: Group,
        offset: tuple[float, float],
        clip: shapely.Polygon,
        shown: shapely.Polygon,
        paper: Colour,
    ) -> None:
        self.collector = collector
        self.group = group
        self.offset = offset
        box = group.view.box
        self.view = group.view._replace(
            box=box._replace(left=box.left + offset[0], top=box.top + offset[1])
        )
        self.clip = clip
        self._shown = shown
        self._paper_colour = paper
        # The greatest width of a stroke that takes ink, in pixels.
        self.widest = 0.0
        shapely.prepare([clip, shown])

    def _clipped(self, geometries: Geometries, times: Array, pens: Array) -> PenItems:
        """Return geometries cut to the clip, with their times counted from the picture's start."""
        geometries = geometries.copy()
        crossing = ~shapely.contains(self.clip, geometries)
        are_areas = crossing & (shapely.get_dimensions(geometries) == 2)
        geometries[crossing] = shapely.intersection(geometries[crossing], self.clip)
        # An area that touches the clip leaves loose lines, and GEOS can fail on such a mixture.
        are_mixed = are_areas & (shapely.get_type_id(geometries) == _COLLECTION)
        geometries[are_mixed] = shapely.buffer(geometries[are_mixed], 0)
        return PenItems(geometries, self.collector.time + times, pens)

    def _is_inked(self, colours: Rgba) -> Array:
        """Return a mask of the colours that are neither transparent nor the paper's."""
        return is_inked(colours, self._paper_colour)

    def _count_pens(self, geometries: Geometries, colours: Rgba) -> None:
        """Note the pens of the geometries that show, whose colours all take ink."""
        shows = shapely.intersects(self._shown, geometries)
        self.collector.pens.add(pen_codes(colours)[shows], self.group)

    def _pens(self, colours: Rgba) -> Array:
        """Return the pen for each colour. A pen has no opacity, so a faint colour gets a pale pen.

        The faint colours share their mean opacity, or a fading line would need a pen for each step.
        """
        opacities = colours[:, 3] / 255 * self.group.opacity
        is_faint = opacities.round(2) <= _FAINT
        if not is_faint.any():
            return pen_codes(colours)
        listener().warn(
            f"{self.group.name} has faint lines, and a pen has no opacity, so they have a paler "
            "pen of their own: skip that layer of the file to leave them out"
        )
        opacity = opacities[is_faint].mean()
        paper = np.array(self._paper_colour.over(WHITE))
        pale = np.rint(opacity * colours + (1 - opacity) * paper).astype(np.uint8)
        return pen_codes(np.where(is_faint[:, None], pale, colours))

    def _add_lines(self, lines: Geometries, times: Array, colours: Rgba, pens: Array) -> None:
        """Add lines whose colours all take ink."""
        self._count_pens(lines, colours)
        self.collector.lines.append(self._clipped(lines, times, pens))

    def _add_covers(self, areas: Geometries, times: Array, pens: Array | int) -> None:
        self.collector.covers.append(self._clipped(areas, times, np.full(len(times), pens)))

    def _hides(self, colours: Rgba) -> Array:
        """Return a mask of the colours that completely hide what is under them."""
        is_solid = self.group.opacity == 1 and self.group.blend == "normal"
        return np.asarray((colours[:, 3] == 255) & is_solid)

    def _add_strokes(
        self, lines: Geometries, times: Array, colours: Rgba, widths: Array, is_text: bool = False
    ) -> None:
        """Add one batch of centre lines, and one batch of areas for the strokes that are too wide.

        A stroke in the paper's colour becomes a cover of its full width. `widths` is as in
        `wide_lines.stroked`.
        """
        erases = self._hides(colours) & ~self._is_inked(colours)
        self._add_covers(wide_lines.stroked(lines[erases], widths[erases]), times[erases], PAPER)
        inked = self._is_inked(colours)
        lines, times, colours, widths = lines[inked], times[inked], colours[inked], widths[inked]
        pens = self._pens(colours)
        wide = np.zeros(len(lines), bool)
        if not is_text:
            self.widest = widths.max(initial=self.widest)
            mean_widths = widths.mean(axis=tuple(range(1, widths.ndim)))
            if self.collector.wide != "center":
                wide = mean_widths > _ONE_STROKE * self.collector.nib
            if self.collector.wide == "outline" and wide.any():
                wide = mean_widths > 0  # A tapered end belongs to the same piece.
        self._add_lines(lines[~wide], times[~wide], colours[~wide], pens[~wide])

        if self.collector.wide != "outline":  # An outline may yet merge its colours into one.
            self._count_pens(lines[wide], colours[wide])
        limits.WIDE_LINES.enforce(wide.sum(), "draw fewer moves, or use wide: center")
        areas = wide_lines.stroked(lines[wide], widths[wide])
        self.collector.areas.append(self._clipped(areas, times[wide], pens[wide]))
        if self.collector.wide == "fill":
            hides = self._hides(colours[wide])
            self._add_covers(areas[hides], times[wide][hides], pens[wide][hides])

    def _add_fills(self, areas: Geometries, colours: Rgba) -> None:
        """Add each area's outline and hatching, and a cover if it is opaque."""
        times = _sequential_times(len(areas))
        hides = self._hides(colours)
        inked = self._is_inked(colours)
        self._add_covers(areas[hides], times[hides], np.where(inked, HATCHED, PAPER)[hides])
        areas, times, colours = areas[inked], times[inked], colours[inked]
        if self.collector.wide == "outline":
            self.collector.areas.append(self._clipped(areas, times, self._pens(colours)))
            return
        self._add_lines(shapely.boundary(areas), times, colours, self._pens(colours))
        # Hatching shows an opacity by its spacing, and so keeps the full colour.
        pens = pen_codes(colours)
        for alpha in np.unique(colours[:, 3]).tolist():
            matching = np.flatnonzero(colours[:, 3] == alpha)
            hatching = self._hatching(areas[matching], alpha / 255)
            rows = matching[hatching.figures]
            self._add_lines(
                polygons.shapely_lines(hatching), times[rows], colours[rows], pens[rows]
            )

    def _hatching(self, areas: Geometries, alpha: float) -> Polylines:
        """Return hatching whose lines touch for a solid fill, and spread out as it fades."""
        nib = self.collector.nib
        spacing = nib / max(alpha * self.group.opacity, _FAINTEST)
        inner = polygons.shrunk(shapely.intersection(areas, self.clip.buffer(nib)), nib / 2)
        limits.PEN_LINES.enforce(shapely.length(inner).sum() / spacing / 3, "use a wider pen")
        return polygons.hatched(inner, spacing, _HATCH_TURNS)

    def strokes(self, shape: Strokes) -> None:
        """Add each stroke's centre line, in the first colour of its gradient."""
        segments = project_strokes(shape, self.view).within(self.view.visible)
        limits.PEN_LINES.enforce(len(segments.widths), "draw fewer moves")
        lines = shapely.linestrings(np.stack([segments.starts, segments.ends], axis=1))
        self._add_strokes(
            lines, _sequential_times(len(lines)), segments.colours[:, 0], segments.widths
        )
        if shape.head:
            self.collector.time += 1
            self.instances(shape.head)

    def ribbon(self, shape: Ribbon) -> None:
        """Add the ribbon's centre lines, and then its arrowheads."""
        # If its true edge is needed and its width varies, each arc is a figure of its own.
        by_arc = self.collector.wide != "center" and len(np.unique(shape.arcs.widths)) > 1
        most_arcs = 1 if by_arc else RIBBON_ARCS
        if page_paths := project_ribbon(shape, self.view, most_arcs, float("inf"), as_strokes=True):
            self._add_paths(page_paths, arc_widths(shape, self.view) if by_arc else None)
        for head in shape.heads:
            self.collector.time += 1
            self.instances(head)

    def lines(self, shape: Lines) -> None:
        self._add_paths(project_lines(shape, self.view))

    def _add_paths(self, page_paths: PagePaths, end_widths: Array | None = None) -> None:
        """Add stroked figures, cut by their own casings. They may have a width at each end."""
        if not len(page_paths.figures):
            return
        polylines = page_paths.paths.flattened(TOLERANCE)
        lines = polygons.shapely_lines(polylines)
        count = page_paths.paths.figures
        widths = page_paths.widths[polylines.figures]
        strokes, figures, stroke_widths = lines, polylines.figures, widths
        if end_widths is not None:
            segments, figures = segments_of(polylines)
            strokes = shapely.linestrings(segments)
            stroke_widths = wide_lines.segment_widths(figures, end_widths)
        colours = page_paths.colours[page_paths.stops[figures]]
        self._add_strokes(strokes, page_paths.drawn[figures] / count, colours, stroke_widths)
        if page_paths.casing:
            # A casing erases only its own shape's lines, so it is applied at once.
            casings = shapely.buffer(lines, widths / 2 + page_paths.casing, quad_segs=4)
            times = (page_paths.cleared[polylines.figures] - 0.5) / count + self.collector.time
            for added in (self.collector.lines, self.collector.areas):
                added[-1] = uncovered(added[-1], PenItems(casings, times, times))

    def fills(self, shape: Fills) -> None:
        page_paths = project_fills(shape, self.view).within(self.view.visible)
        areas = _areas(page_paths.paths.flattened(TOLERANCE), shape.even_odd)[page_paths.figures]
        if shape.shading and self.collector.wide == "outline":
            middles = shapely.get_coordinates(shapely.point_on_surface(areas))
            colours = shape.shading(self.view.to_plane(middles))
            self._add_fills(areas[~shapely.is_empty(areas)], colours)
        elif shape.shading:
            self._add_shaded_fills(areas, shape.shading)
        else:
            self._add_fills(areas, page_paths.colours[page_paths.figures])

    def _add_shaded_fills(self, areas: Geometries, shading: Callable[[Points], Rgba]) -> None:
        """Add fills whose lines are cut into short pieces, each in the colour at its middle."""
        self._add_covers(areas, np.zeros(len(areas)), HATCHED)
        lines = np.append(shapely.boundary(areas), polygons.shapely_lines(self._hatching(areas, 1)))
        short_lines = shapely.segmentize(lines, 2 * self.collector.nib)
        pieces, _ = segments_of(polygons.lines_of(short_lines))
        colours = shading(self.view.to_plane(pieces.mean(axis=1)))
        inked = self._is_inked(colours)
        lines, colours = shapely.linestrings(pieces[inked]), colours[inked]
        self._add_lines(lines, np.zeros(len(lines)), colours, self._pens(colours))

    def instances(self, shape: Instances) -> None:
        figures = project_instances(shape, self.view).within(self.view.visible)
        limits.PEN_LINES.enforce(20 * len(figures.which), "draw fewer squares")
        largest = figures.sizes.max(initial=1)
        outline_areas = [_area_of(outline, largest) for outline in figures.outlines]
        self._add_fills(_placed(outline_areas, figures), figures.colours)

    def text(self, shape: Text) -> None:
        """Add the text in a single-stroke font, in place of its glyphs' outlines.

        That font has no mathematics, so a formula follows the middles of its own glyphs.
        """
        if shape.formulas:
            is_formula = np.isin(shape.line_of_glyph, shape.formulas)
            self._add_skeletons(shape.glyphs.only(is_formula))
            words = shape.glyphs.only(~is_formula)
            shape = shape._replace(glyphs=words, line_of_glyph=shape.line_of_glyph[~is_formula])
        strokes = single_strokes(shape, self.view)
        colours = np.zeros((len(shape.strings), 4), np.uint8)
        colours[shape.line_of_glyph] = shape.glyphs.colours
        self._add_lettering(polygons.shapely_lines(strokes), colours[strokes.figures])

    def _add_skeletons(self, glyphs: Instances) -> None:
        figures = project_instances(glyphs, self.view).within(self.view.visible)
        used, which = np.unique(figures.which, return_inverse=True)
        skeletons = [_skeleton_of(figures.outlines[index]) for index in used.tolist()]
        self._add_lettering(_placed(skeletons, figures._replace(which=which)), figures.colours)

    def _add_lettering(self, lines: Geometries, colours: Rgba) -> None:
        widths = np.full(len(lines), 2 * self.collector.nib)
        self._add_strokes(lines, _sequential_times(len(lines)), colours, widths, is_text=True)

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
            self._add_covers(np.array([window]), np.zeros(1), PAPER)
        self.collector.time += 1
        window = shapely.intersection(window, self.clip)
        self.collector.add(shape.picture, left + shape.left, top + shape.top, window)

    def copies(self, shape: Copies) -> None:
        """Add the part of the original that each copy shows, and then move that into place."""
        collector = self.collector
        for placement, window in windows(shape, self.view):
            source = view_of_tile(tile_around(window, self.view), self.view)
            matrix = np.reshape(matrix_of(placement, source, self.view), (3, 2))
            clip = shapely.Polygon(source.to_page(window))
            group = self.group._replace(view=source)
            shown = shown_of_original(self._shown, placement, window, source, self.view)
            backend = _PenBackend(collector, group, (0, 0), clip, shown, self._paper_colour)
            kinds = (collector.lines, collector.areas, collector.covers)
            firsts = list(map(len, kinds))
            for inner in shape.shapes:
                draw(inner, backend)
                collector.time += 2
            for batches, first in zip(kinds, firsts, strict=True):
                batches[first:] = [self._moved(batch, matrix) for batch in batches[first:]]
            self.widest = max(self.widest, backend.widest)
            count = sum(len(batch.times) for batch in collector.lines)
            limits.PEN_LINES.enforce(count, "draw less, or make fewer copies")
            count = sum(len(batch.times) for batch in collector.areas)
            limits.WIDE_LINES.enforce(count, "draw less, or make fewer copies")

    def _moved(self, items: PenItems, matrix: Array) -> PenItems:
        """Return items under an affine transform, which is 3 × 2, and cut to the clip."""
        moved = shapely.transform(items.geometries, lambda points: points @ matrix[:2] + matrix[2])
        moved = polygons.made_valid(moved)
        return self._clipped(moved, items.times, items.pens)._replace(times=items.times)


def _sequential_times(count: int) -> Array:
    """Return `count` evenly spaced times from 0 up to 1."""
    return np.arange(count) / max(count, 1)


def _box(rect: Rect) -> shapely.Polygon:
    return shapely.box(rect.left, rect.top, rect.right, rect.bottom)


def _placed(geometries: list[Geometries], figures: PageInstances) -> Geometries:
    """Return each figure on the page, given a geometry for each of their outlines."""
    copies = np.array(geometries, object)[figures.which]
    points, owners = shapely.get_coordinates(copies, return_index=True)
    cos, sin = figures.axis
    points = points @ np.array([[cos, sin], [sin, -cos]]) * figures.sizes[owners, None]
    return shapely.set_coordinates(copies, points + figures.points[owners])


@lru_cache(maxsize=1024)
def _skeleton_of(glyph: Outline) -> Geometries:
    return skeleton(_area_of(glyph, _SKELETON_EM))


def _area_of(outline: Outline, size: float) -> Geometries:
    """Return an outline as a shapely area, flattened finely enough to be drawn at `size` pixels."""
    rings = outline.paths().flattened(TOLERANCE / size)
    # Further rings are holes. A lone one that crosses itself, as a pentagram does, is all filled.
    return _areas(rings, even_odd=len(rings.figures) > 1)[0]


def _areas(rings: Polylines, even_odd: bool) -> Geometries:
    """Return a valid shapely area for each figure, even if its rings cross."""
    areas = np.full(rings.figures.max(initial=0) + 1, shapely.Polygon(), object)
    ring_areas = shapely.polygons(shapely.linearrings(rings.points, indices=rings.line_of_point))
    is_alone = np.diff(group_starts(rings.figures)) == 1
    shapely.multipolygons(ring_areas, indices=rings.figures, out=areas)
    alone = np.unique(rings.figures)[is_alone]
    is_tangled = np.ones(len(areas), bool)
    is_tangled[alone] = ~shapely.is_valid(areas[alone])
    mended = shapely.make_valid(areas[is_tangled], method="linework" if even_odd else "structure")
    areas[is_tangled] = shapely.buffer(mended, 0)  # A buffer of 0 drops any loose lines.
    return areas
