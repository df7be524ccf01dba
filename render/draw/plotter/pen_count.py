"""Counts the pens that a picture needs, so that too many are refused before any slow geometry."""

from __future__ import annotations

from collections import defaultdict
from itertools import islice

import shapely

from render.base import limits
from render.base.colour import Colour, Rgba
from render.base.errors import SourceLocation
from render.base.lattices import Points
from render.base.lazy import Array, np
from render.draw.picture import Copies, Drawable, Group, Inset, Picture
from render.draw.placement import Placement
from render.draw.plotter.items import TOLERANCE
from render.draw.projection.page_paths import PagePaths, project_fills
from render.draw.projection.ribbons import project_ribbon
from render.draw.projection.segments import project_instances, project_strokes
from render.draw.repeats.views import tile_around, view_of_tile, windows
from render.draw.shapes import Fills, Instances, Ribbon, Strokes
from render.draw.viewport import PagePoints, Viewport

# The most arcs in one figure of a ribbon.
RIBBON_ARCS = 48


def pen_codes(colours: Rgba) -> Array:
    """Return the colours as numbers of the form 0xRRGGBB."""
    return np.asarray(colours[..., :3] @ np.array([1 << 16, 1 << 8, 1]))


def is_inked(colours: Rgba, paper: Colour) -> Array:
    """Return a mask of the colours that are neither transparent nor the paper's."""
    paper_code = pen_codes(np.array(paper)) if paper.alpha else -1
    return np.asarray((colours[..., 3] > 0) & (pen_codes(colours) != paper_code))


class PenCount:
    """The pens that are needed so far. `place` is where the pens were asked for."""

    def __init__(self, place: SourceLocation | None) -> None:
        self._place = place
        self._pens: set[int] = set()
        # For each group's id, the pens that it needs.
        self._pens_of_group: defaultdict[str, set[int]] = defaultdict(set)

    def add(self, pens: Array, group: Group) -> None:
        """Note some pens that a layer needs, and refuse a picture that needs too many."""
        its_pens = self._pens_of_group[group.id]
        its_pens.update(np.unique(pens).tolist())
        self._pens |= its_pens
        fix = f"use fewer colours in the layer {group.name}, or in those below it"
        if len(its_pens) > limits.PENS.most and group.pen_advice:
            fix = f"in the layer {group.name}, {group.pen_advice}"
        limits.PENS.enforce(len(self._pens), fix, self._place)

    def add_picture(self, picture: Picture, window: shapely.Polygon | None = None) -> None:
        """Note the pen of each item that starts on the page, inside its clip and any `window`.

        That is nearly always every pen. The rest are found as the lines are cut to their clips.
        """
        if window is None:
            window = shapely.Polygon(picture.page.trimmed.grown(picture.page.bleed).corners)
        for group in picture.groups:
            shown = window
            if group.clip:
                outline = group.clip.paths().flattened(TOLERANCE)
                shown = shapely.intersection(window, shapely.Polygon(outline.points))
            for shape in group.shapes:
                self._add_shape(shape, group, shown, picture.background)

    def _add_shape(
        self, shape: Drawable, group: Group, shown: shapely.Polygon, paper: Colour
    ) -> None:
        view = group.view
        if isinstance(shape, Inset):
            window = shapely.intersection(shown, shapely.Polygon(shape.window.corners))
            corner = np.array([shape.left, shape.top])
            self.add_picture(shape.picture, shapely.transform(window, lambda xy: xy - corner))
        elif isinstance(shape, Copies):
            # The first copy nearly always has every colour.
            for placement, part in islice(windows(shape, view), 1):
                source = view_of_tile(tile_around(part, view), view)
                in_source = shown_of_original(shown, placement, part, source, view)
                for inner in shape.shapes:
                    self._add_shape(inner, group._replace(view=source), in_source, paper)
        elif starts := _starts_of_items(shape, view):
            points, colours = starts
            shapely.prepare(shown)
            is_drawn = shapely.contains_xy(shown, points) & is_inked(colours, paper)
            self.add(pen_codes(colours)[is_drawn], group)


def shown_of_original(
    shown: shapely.Polygon, placement: Placement, part: Points, source: Viewport, view: Viewport
) -> shapely.Polygon:
    """Return the area of an original that one copy puts inside the area `shown` of `view`'s page.

    `part` is the polygon of the plane that is copied. The result is on the page of `source`.
    """
    undone = shapely.transform(shown, lambda xy: source.to_page(placement.undo(view.to_plane(xy))))
    return shapely.intersection(undone, shapely.Polygon(source.to_page(part)))


def _starts_of_items(shape: Drawable, view: Viewport) -> tuple[PagePoints, Rgba] | None:
    """Return a point of each of a shape's items, and the colour that a pen draws the item in.

    Return None if the colours are known only as the shape is drawn.
    """
    match shape:
        case Strokes():
            segments = project_strokes(shape, view)
            return segments.starts, segments.colours[:, 0]
        case Instances():
            instances = project_instances(shape, view)
            return instances.points, instances.colours
        case Ribbon():
            page_paths = project_ribbon(shape, view, RIBBON_ARCS, float("inf"), as_strokes=True)
            return _starts_of_figures(page_paths) if page_paths else None
        case Fills() if not shape.shading:
            return _starts_of_figures(project_fills(shape, view))
    return None


def _starts_of_figures(page_paths: PagePaths) -> tuple[PagePoints, Rgba]:
    paths, figures = page_paths.paths, page_paths.figures
    return paths.points[paths.firsts[figures], 2], page_paths.colours[page_paths.stops[figures]]
