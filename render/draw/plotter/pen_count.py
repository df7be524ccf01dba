"""Counts the pens that a picture needs, so that too many are refused before any slow geometry."""

from __future__ import annotations

from itertools import islice

from render.base import limits
from render.base.colour import Colour, Rgba
from render.base.errors import SourceLocation
from render.base.lazy import Array, np
from render.draw.picture import Copies, Drawable, Inset, Picture
from render.draw.projection.page_paths import project_fills
from render.draw.projection.ribbons import project_ribbon
from render.draw.projection.segments import project_instances, project_strokes
from render.draw.repeats.views import tile_around, view_of_tile, windows
from render.draw.shapes import Fills, Instances, Ribbon, Strokes
from render.draw.viewport import Viewport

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

    def add(self, pens: Array, layer_name: str) -> None:
        """Note some pens that a layer needs, and refuse a picture that needs too many."""
        its_pens = np.unique(pens).tolist()
        self._pens.update(its_pens)
        fix = f"use fewer colours in the layer {layer_name}, or in those below it"
        if len(its_pens) > limits.PENS.most:
            fix = f"give the layer {layer_name} a few steps, like color: {{by: step, steps: 4}}"
        limits.PENS.enforce(len(self._pens), fix, self._place)

    def add_picture(self, picture: Picture) -> None:
        """Note the pens of all that is in view, as far as they are known with no geometry."""
        for group in picture.groups:
            for shape in group.shapes:
                self._add_shape(shape, group.view, picture.background, group.name)

    def _add_shape(self, shape: Drawable, view: Viewport, paper: Colour, layer_name: str) -> None:
        if isinstance(shape, Inset):
            self.add_picture(shape.picture)
        elif isinstance(shape, Copies):
            # The first copy nearly always has every colour.
            for _, window in islice(windows(shape, view), 1):
                source = view_of_tile(tile_around(window, view), view)
                for inner in shape.shapes:
                    self._add_shape(inner, source, paper, layer_name)
        elif (colours := _colours_in_view(shape, view)) is not None:
            self.add(pen_codes(colours)[is_inked(colours, paper)], layer_name)


def _colours_in_view(shape: Drawable, view: Viewport) -> Rgba | None:
    """Return the colours of a shape's items, or None if they are known only as it is drawn."""
    match shape:
        case Strokes():
            return project_strokes(shape, view).within(view.visible).colours
        case Instances():
            return project_instances(shape, view).within(view.visible).colours
        case Ribbon():
            page_paths = project_ribbon(shape, view, RIBBON_ARCS, float("inf"), as_strokes=True)
            return page_paths.colours if page_paths else None
        case Fills() if not shape.shading:
            page_paths = project_fills(shape, view).within(view.visible)
            return page_paths.colours[page_paths.figures]
    return None
