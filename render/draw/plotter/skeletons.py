"""Reduces a filled glyph to the lines along the middles of its strokes.

The single-stroke font has no mathematics, so a pen writes a formula by following these lines. They
are the glyph's medial axis: the places that are equally near to two points of its edge. If the edge
is sampled closely, the axis is made of those edges of the samples' Voronoi diagram that lie inside
the glyph. It also has a short spur into every corner, and the spurs are pruned.
"""

from __future__ import annotations

from typing import Any

import shapely

from render.base.lazy import np
from render.draw.geometry.polygons import Geometries

# The distance between the samples of an edge, as a fraction of the glyph's mean half-thickness.
_SPACING = 0.4
# The most samples of one glyph's edge, give or take its own corners.
_MOST_SAMPLES = 4000
# The corners of the Voronoi diagram are rounded to this many decimal places of an em.
_CENTRE_DIGITS = 9
# A spur ends within this many half-thicknesses of its stroke's middle. A right angle's is at √2.
_SPUR_LENGTH = 1.7
# Pruning a forked spur leaves its stem, which the next pass takes.
_PASSES = 3
# A shape has no strokes if it is this near to a disc, and this large in square ems, as ■ and ▲ are.
_SOLID_ROUNDNESS = 0.5
_SOLID_AREA = 0.05


def skeleton(glyph: Any) -> Any:
    """Return the lines along the middle of a shapely area, which is measured in ems.

    A dot becomes a tiny ring, and a solid shape keeps its edge.
    """
    lines = []
    for part in shapely.get_parts(glyph):
        if part.area > _SOLID_AREA and 4 * np.pi * part.area / part.length**2 > _SOLID_ROUNDNESS:
            lines.append(shapely.LineString(part.exterior))
        elif part.area:
            lines.extend(_medial_axis(part))
    return shapely.MultiLineString(lines)


def _medial_axis(polygon: Any) -> Geometries:
    spacing = max(_SPACING * polygon.area / polygon.length, polygon.length / _MOST_SAMPLES)
    edge = polygon.boundary
    samples = shapely.extract_unique_points(shapely.segmentize(edge, spacing))
    lines = _voronoi_edges(samples, tolerance=spacing / 10)
    shapely.prepare(polygon)
    lines = _joined(lines[shapely.contains_properly(polygon, lines)])
    for _ in range(_PASSES):
        lines = _joined(_without_spurs(lines, edge))
    if not len(lines):
        lines = np.array([polygon.point_on_surface().buffer(spacing, quad_segs=2).boundary])
    return shapely.simplify(lines, spacing / 4)


def _voronoi_edges(samples: Any, tolerance: float) -> Geometries:
    """Return the finite edges of a Voronoi diagram. Samples within `tolerance` count as one.

    Each joins the circumcentres of two Delaunay triangles that share a side. shapely's own
    `voronoi_polygons` raises an error on about one glyph in a hundred.
    """
    triangles = shapely.delaunay_triangles(samples, tolerance=tolerance)
    corners = (shapely.get_coordinates(triangles) @ (1, 1j)).reshape(-1, 4)[:, :3]
    a, b = (corners[:, 1:] - corners[:, :1]).T
    with np.errstate(all="ignore"):  # A flat triangle has no circumcentre.
        centres = corners[:, 0] + (abs(a) ** 2 * b - abs(b) ** 2 * a) / (2j * (a.conj() * b).imag)
        # Triangles on one circle must get the very same centre.
        centres = centres.round(_CENTRE_DIGITS)

    # A side is known by the numbers of its two corners. Sorting brings a shared one together.
    _, starts = np.unique(corners.ravel(), return_inverse=True)
    ends = np.roll(starts.reshape(-1, 3), 1, axis=1).ravel()
    sides = np.minimum(starts, ends) * len(starts) + np.maximum(starts, ends)
    order = np.argsort(sides, kind="stable")
    shared = np.flatnonzero(np.diff(sides[order]) == 0)
    edges = centres[np.stack([order[shared], order[shared + 1]], axis=1) // 3]
    edges = edges[np.isfinite(edges).all(axis=1) & (edges[:, 0] != edges[:, 1])]
    return shapely.linestrings(np.stack([edges.real, edges.imag], axis=-1))


def _joined(lines: Geometries) -> Geometries:
    """Join lines end to end, so that each runs from one fork or tip to the next."""
    return shapely.get_parts(shapely.line_merge(shapely.MultiLineString(list(lines))))


def _without_spurs(lines: Geometries, edge: Any) -> Geometries:
    """Drop each line with a free end that is short beside the thickness at its other end."""
    ends = np.stack([shapely.get_point(lines, 0), shapely.get_point(lines, -1)], axis=1)
    places = shapely.get_coordinates(ends) @ (1, 1j)
    _, which, counts = np.unique(places, return_inverse=True, return_counts=True)
    has_tip = (counts[which] == 1).reshape(-1, 2).any(axis=1)
    half_thicknesses = shapely.distance(ends, edge).max(axis=1)
    return lines[~(has_tip & (shapely.length(lines) < _SPUR_LENGTH * half_thicknesses))]
