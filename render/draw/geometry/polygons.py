"""Offsetting and hatching of areas, with shapely. It is slow to load, so it is imported on use."""

from __future__ import annotations

from typing import Any, TypeAlias

from render.base.lazy import Array, np
from render.base.progress import listener
from render.draw.geometry.paths import Polylines, group_starts, repeat_indices

# An array of shapely's geometries, one for each figure.
Geometries: TypeAlias = Any

# shapely's type ids for a line string and a linear ring.
_LINE_TYPES = (1, 2)
# Areas are offset this many at a time, so that progress can be reported.
_BATCH = 2000


def shapely_lines(lines: Polylines) -> Geometries:
    """Return a shapely line string for each polyline, whatever figure it belongs to."""
    import shapely

    if not len(lines.figures):
        return np.zeros(0, object)
    return shapely.linestrings(lines.points, indices=lines.line_of_point)


def areas_of(rings: Polylines, figures: int) -> Geometries:
    """Return a multipolygon for each of `figures` figures.

    A figure's outer rings must run counter-clockwise, and each must be followed by its holes.
    """
    import shapely

    areas = np.full(figures, shapely.MultiPolygon(), object)
    if not len(rings.figures):
        return areas
    closed = shapely.linearrings(rings.points, indices=rings.line_of_point)
    is_shell = shapely.is_ccw(closed)
    is_shell[group_starts(rings.figures)[:-1]] = True
    polygons = shapely.polygons(closed, indices=np.cumsum(is_shell) - 1)
    shapely.multipolygons(polygons, indices=rings.figures[is_shell], out=areas)
    return made_valid(areas)  # A patch may touch itself at a corner.


def made_valid(geometries: Geometries) -> Geometries:
    """Repair any invalid areas among the geometries, in place, and return the geometries.

    Even a rotation can make an area invalid, if rounding moves a corner across a nearby edge.
    shapely may then refuse to intersect it with anything.
    """
    import shapely

    areas = np.flatnonzero(shapely.get_dimensions(geometries) == 2)
    invalid = areas[~shapely.is_valid(geometries[areas])]
    geometries[invalid] = shapely.make_valid(
        geometries[invalid], method="structure", keep_collapsed=False
    )
    return geometries


def lines_of(geometries: Geometries) -> Polylines:
    """Return the lines and rings among the geometries, with one figure for each geometry."""
    import shapely

    parts, figures = shapely.get_parts(geometries, return_index=True)
    is_line = np.isin(shapely.get_type_id(parts), _LINE_TYPES) & ~shapely.is_empty(parts)
    points, lines = shapely.get_coordinates(parts[is_line], return_index=True)
    return Polylines(points, group_starts(lines), figures[is_line])


def rings_of(areas: Geometries) -> Polylines:
    """Return the boundaries of areas, with outer rings counter-clockwise and holes clockwise."""
    import shapely

    return lines_of(shapely.boundary(shapely.orient_polygons(areas)))


def shrunk(areas: Geometries, by: float, keeps_corners: bool = True) -> Geometries:
    """Move each area's edge inwards by a distance, with mitred or else rounded corners."""
    import shapely

    join = "mitre" if keeps_corners else "round"
    smaller = np.empty_like(areas)
    for start in range(0, len(areas), _BATCH):
        listener().drawn(start, len(areas))
        batch = slice(start, start + _BATCH)
        smaller[batch] = shapely.buffer(areas[batch], -by, join_style=join)
    return smaller


def hatched(areas: Geometries, spacing: float, turns: float | Array) -> Polylines:
    """Fill areas with parallel lines, at one angle of `turns` or at an angle for each area.

    Lines at the same angle are aligned across all the areas. The two that are nearest to the origin
    are half a spacing from it.
    """
    import shapely

    figures = np.flatnonzero(~shapely.is_empty(areas))
    angles = np.broadcast_to(turns, len(areas))[figures]
    corners, area_of_corner = shapely.get_coordinates(areas[figures], return_index=True)
    rotated = shapely.set_coordinates(areas[figures], _rotated(corners, -angles[area_of_corner]))
    left, bottom, right, top = shapely.bounds(rotated).T
    lowest = np.ceil(bottom / spacing - 0.5)
    counts = (np.floor(top / spacing - 0.5) - lowest + 1).astype(int)
    owners, numbers = repeat_indices(counts)
    y = (lowest[owners] + numbers + 0.5) * spacing
    ends = np.stack([left[owners] - 1, y, right[owners] + 1, y], axis=1).reshape(-1, 2, 2)
    rulings = np.full(len(rotated), shapely.MultiLineString(), object)
    if len(owners):
        shapely.multilinestrings(shapely.linestrings(ends), indices=owners, out=rulings)
    lines = lines_of(shapely.intersection(rotated, rulings))
    points = _rotated(lines.points, angles[lines.figures[lines.line_of_point]])
    return Polylines(points, lines.firsts, figures[lines.figures])


def _rotated(points: Array, turns: Array) -> Array:
    """Rotate each point about (0, 0) by its own angle. A quarter turn is exact."""
    cos = np.cos(2 * np.pi * turns).round(15)
    sin = np.sin(2 * np.pi * turns).round(15)
    x, y = points.T
    return np.stack([x * cos - y * sin, x * sin + y * cos], axis=-1)


def contours(areas: Geometries, first: float, spacing: float, keeps_corners: bool) -> Polylines:
    """Return each area's edge, inset by `first` and then by `spacing` until nothing is left."""
    import shapely

    figures = np.arange(len(areas))
    found = []
    owners = []
    depth = first
    while len(figures):
        inner = shrunk(areas[figures], depth, keeps_corners)
        remains = ~shapely.is_empty(inner)
        figures = figures[remains]
        found.append(inner[remains])
        owners.append(figures)
        depth += spacing
    if not found:
        return rings_of(areas)
    figures = np.concatenate(owners)
    order = np.argsort(figures, kind="stable")
    rings = rings_of(np.concatenate(found)[order])
    return rings._replace(figures=figures[order][rings.figures])
