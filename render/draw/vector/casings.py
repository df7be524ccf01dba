"""Casings in a vector file, which cannot erase: each figure is clipped to what later ones leave."""

from __future__ import annotations

from typing import Any

from render.base.lazy import Array, np
from render.base.progress import listener
from render.draw.geometry.paths import Paths
from render.draw.geometry.polygons import lines_of, shapely_lines
from render.draw.projection.traces import Traces

# In pixels.
_TOLERANCE = 0.05


def casing_clips(traces: Traces) -> dict[int, Paths | None]:
    """For each figure that is cut, one figure of even-odd rings; or None, if nothing is left."""
    import shapely

    figures = traces.figures
    if not traces.casing or not len(figures):
        return {}
    bodies = _bodies(traces)
    casings = _grown(bodies, traces.widths[figures] / 2 + traces.casing)
    victims, cutters = shapely.STRtree(casings).query(
        _grown(bodies, traces.widths[figures] / 2), "intersects"
    )
    is_later = traces.cleared[figures[cutters]] > traces.drawn[figures[victims]]
    victims = victims[is_later]
    cutters = cutters[is_later]
    low, high = traces.bounds()
    clips: dict[int, Paths | None] = {}
    cut, firsts = np.unique(victims, return_index=True)
    for victim, own in zip(cut.tolist(), np.split(cutters, firsts[1:]), strict=False):
        listener().drawn(victim, len(figures))
        box = shapely.box(*low[victim] - 2, *high[victim] + 2)
        left = shapely.difference(box, shapely.union_all(casings[own]))
        rings = lines_of(np.array([shapely.boundary(shapely.simplify(left, _TOLERANCE))]))
        paths = Paths.of_lines(rings, closed=True)
        clips[int(figures[victim])] = paths if paths.figures else None
    return clips


def _bodies(traces: Traces) -> Any:
    """A line for each figure that is stroked, and an area for each that is filled."""
    import shapely

    lines = shapely_lines(traces.paths.flattened(_TOLERANCE))[traces.figures]
    if traces.widths.any():
        return lines
    points, owners = shapely.get_coordinates(lines, return_index=True)
    areas = shapely.polygons(shapely.linearrings(points, indices=owners))
    return shapely.make_valid(areas, method="structure")


def _grown(bodies: Any, by: Array) -> Any:
    import shapely

    return shapely.buffer(bodies, by, quad_segs=6) if by.any() else bodies
