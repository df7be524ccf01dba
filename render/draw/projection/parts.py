"""What a backend draws as one: each part replaces whatever it covers of those before."""

from __future__ import annotations

from collections.abc import Sequence

from render.base.lazy import np
from render.draw.projection.ribbons import project_ribbon
from render.draw.projection.segments import Figures, Segments, project_instances, project_strokes
from render.draw.projection.traces import Traces
from render.draw.shapes import Ribbon, Strokes
from render.draw.viewport import Viewport

ProjectedPart = Segments | Figures | Traces
ProjectedParts = Sequence[ProjectedPart]


def parts_of(strokes: Strokes, view: Viewport) -> ProjectedParts:
    segments = project_strokes(strokes, view)
    if strokes.head is None:
        return [segments]
    return [segments, project_instances(strokes.head, view)]


def ribbon_parts(
    ribbon: Ribbon, view: Viewport, most_arcs: int, most_gradients: float = float("inf")
) -> ProjectedParts:
    """A figure has `most_arcs` at most. Past `most_gradients`, colours flow in flat steps."""
    heads = [project_instances(head, view) for head in ribbon.heads]
    traces = project_ribbon(ribbon, view, most_arcs, most_gradients)
    return heads if traces is None else [traces, *heads]


def alphas_of(parts: ProjectedParts) -> list[int]:
    """The different alphas, rising."""
    counts = sum(np.bincount(part.colours[..., 3].ravel(), minlength=256) for part in parts)
    return list(np.flatnonzero(counts).tolist())


def opaque(part: ProjectedPart) -> ProjectedPart:
    return part._replace(colours=part.colours | np.array([0, 0, 0, 255], np.uint8))
