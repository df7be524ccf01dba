"""Straight strokes. A pixel's coverage comes from its distance to the line.

Seen along a line's normal, a square pixel is a trapezium, so the share of it on one side of an edge
is exact in a few operations. Round ends use the same share, by the distance to the end.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from render.draw.kernels.mixing import (
    Canvas,
    in_256ths,
    mixed,
    packed,
    premultiplied,
    spread,
    spread_rgba,
)
from render.lazy import Array


class Line(NamedTuple):
    """From `x`, `y`, along a unit vector. A pixel's sides cast a `long` and a `short` shadow on its
    normal, and no pixel is touched whose centre is more than `fringe` outside an edge."""

    x: float
    y: float
    along_x: float
    along_y: float
    length: float
    long: float
    short: float
    fringe: float


def line_between(x: float, y: float, end_x: float, end_y: float) -> Line:
    length = math.sqrt((end_x - x) ** 2 + (end_y - y) ** 2)
    along_x = 1.0
    along_y = 0.0
    if length > 1e-6:
        along_x = (end_x - x) / length
        along_y = (end_y - y) / length
    long = max(abs(along_x), abs(along_y))
    short = max(min(abs(along_x), abs(along_y)), 1e-3)
    return Line(x, y, along_x, along_y, length, long, short, (long + short) / 2)


class Patch(NamedTuple):
    """A rectangle about a line. A pixel's centre is in it when it is within `reach` of the line,
    and from `first` to `last` along it."""

    reach: float
    first: float
    last: float


def rows_in(patch: Patch, line: Line, top: int, bottom: int) -> range:
    middle = line.y + line.along_y * (patch.first + patch.last) / 2 + 0.5
    half = abs(line.along_y) * (patch.last - patch.first) / 2 + abs(line.along_x) * patch.reach
    return range(math.floor(max(middle - half, top)), math.floor(min(middle + half, bottom)))


def columns_in(patch: Patch, line: Line, down: float, canvas: Canvas) -> tuple[int, int]:
    """The first, and how many, in the row whose centre is `down` below the line's start."""
    per_x = 1 / math.copysign(max(abs(line.along_x), 1e-9), line.along_x)
    per_y = 1 / math.copysign(max(abs(line.along_y), 1e-9), line.along_y)
    crossing = down * line.along_x * per_y
    half_across = patch.reach * abs(per_y)
    middle = ((patch.first + patch.last) / 2 - down * line.along_y) * per_x
    half_along = (patch.last - patch.first) / 2 * abs(per_x)
    first = max(crossing - half_across, middle - half_along) + line.x + 0.5
    last = min(crossing + half_across, middle + half_along) + line.x + 0.5
    column = math.floor(min(max(first, canvas.left), canvas.right))
    return column, math.floor(min(max(last, column), canvas.right)) - column


def share_within(depth: float, line: Line) -> float:
    """Of a pixel whose centre is this far inside an edge."""
    overhang = max(line.fringe - abs(depth), 0.0)
    corner = min(overhang, line.short)
    beyond = (corner * corner * (0.5 / line.short) + overhang - corner) * (1 / line.long)
    return 0.5 + math.copysign(0.5 - beyond, depth)


def coverage(distance: float, radius: float, line: Line) -> Any:
    """In 256ths."""
    if distance < radius - line.fringe:
        return 256
    share = share_within(radius - distance, line)
    if radius < line.fringe:  # the far edge may cut the pixel too
        share -= share_within(-radius - distance, line)
    return in_256ths(share)


def end_excess(radius: float) -> float:
    """Measuring by distance makes a round end too large, by as much as this length of line."""
    if radius >= 0.5:
        return math.pi / (48 * radius)
    return math.pi * (1 / 8 - radius / 4 + radius * radius / 6)


def draw_strokes(canvas: Canvas, starts: Array, ends: Array, stops: Array, widths: Array) -> None:
    """`stops` is strokes × stops of RGBA words. Each stroke replaces what it covers."""
    gaps = stops.shape[1] - 1
    for stroke in range(len(widths)):
        radius = widths[stroke] / 2
        if max(starts[stroke, 1], ends[stroke, 1]) + radius + 1 < canvas.top:
            continue
        if min(starts[stroke, 1], ends[stroke, 1]) - radius - 1 > canvas.bottom:
            continue
        line = line_between(starts[stroke, 0], starts[stroke, 1], ends[stroke, 0], ends[stroke, 1])
        reach = radius + line.fringe
        patch = Patch(reach, -reach, line.length + reach)
        trim = min(end_excess(radius), line.length / 2)
        stops_a_pixel = gaps * 256 / max(line.length, 1e-6)
        ink = premultiplied(spread_rgba(stops[stroke, 0]))
        for y in rows_in(patch, line, canvas.top, canvas.bottom):
            down = y + 0.5 - line.y
            column, count = columns_in(patch, line, down, canvas)
            row = canvas.words[y - canvas.y, column - canvas.x :]
            for x in range(count):
                right = x + (column + 0.5 - line.x)
                along = right * line.along_x + down * line.along_y
                distance = abs(right * line.along_y - down * line.along_x)
                past_end = max(trim - along, along - line.length + trim)
                if past_end > 0:
                    distance = math.sqrt(distance * distance + past_end * past_end)
                if gaps:
                    place = min(max(int(along * stops_a_pixel + 0.5), 0), gaps * 256)
                    stop = min(place >> 8, gaps - 1)
                    earlier = spread_rgba(stops[stroke, stop])
                    later = spread_rgba(stops[stroke, stop + 1])
                    ink = premultiplied(mixed(earlier, later, place - stop * 256))
                row[x] = packed(mixed(spread(row[x]), ink, coverage(distance, radius, line)))
