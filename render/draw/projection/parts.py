"""Lists of projected parts that a backend draws as one shape, such as lines and their arrowheads.

Each part replaces whatever it covers of the parts before it.
"""

from __future__ import annotations

from collections.abc import Sequence

from render.base.colour import with_full_alpha
from render.base.lazy import np
from render.draw.projection.page_paths import PagePaths
from render.draw.projection.ribbons import project_ribbon
from render.draw.projection.segments import (
    PageInstances,
    Segments,
    project_instances,
    project_strokes,
)
from render.draw.shapes import Ribbon, Strokes
from render.draw.viewport import Viewport

ProjectedPart = Segments | PageInstances | PagePaths
ProjectedParts = Sequence[ProjectedPart]


def stroke_parts(strokes: Strokes, view: Viewport) -> ProjectedParts:
    """Project strokes, followed by their arrowhead if they have one."""
    segments = project_strokes(strokes, view)
    if strokes.head is None:
        return [segments]
    return [segments, project_instances(strokes.head, view)]


def ribbon_parts(
    ribbon: Ribbon, view: Viewport, most_arcs: int, most_gradients: float = float("inf")
) -> ProjectedParts:
    """Project a ribbon, followed by its arrowheads. See `project_ribbon` for the limits."""
    heads = [project_instances(head, view) for head in ribbon.heads]
    page_paths = project_ribbon(ribbon, view, most_arcs, most_gradients)
    return heads if page_paths is None else [page_paths, *heads]


def alphas_of(parts: ProjectedParts) -> list[int]:
    """Return the distinct alphas of the parts' colours, in rising order."""
    counts = sum(np.bincount(part.colours[..., 3].ravel(), minlength=256) for part in parts)
    return list(np.flatnonzero(counts).tolist())


def opaque(part: ProjectedPart) -> ProjectedPart:
    """Return the part with every alpha set to 255."""
    return part._replace(colours=with_full_alpha(part.colours))
