"""Straight strokes. A pixel's coverage comes from its distance to the line.

Seen along a line's normal, a square pixel is a trapezium, so the share of it on one side of an edge
is exact in a few operations. Round ends use the same share, by the distance to the end.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from numpy import float32, int32, uint32, uint64, zeros

from render.base.lazy import Array
from render.draw.kernels.blend import PixelBuffer, mixed, packed, premultiplied, spread, spread_rgba

LANES = 8
# So many pixels are listed at a time, and then the rest of their last row.
ENOUGH = 1024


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


def rows_in(patch: Patch, line: Line, top: int, bottom: int) -> tuple[int, int]:
    middle = line.y + line.along_y * (patch.first + patch.last) / 2 + 0.5
    half = abs(line.along_y) * (patch.last - patch.first) / 2 + abs(line.along_x) * patch.reach
    return math.floor(max(middle - half, top)), math.floor(min(middle + half, bottom))


class Spots(NamedTuple):
    """Room for some of a line's pixels. Each is listed, then measured, and then mixed.

    A row holds too few to fill the processor's vectors, and so they are measured together.
    `codes` have a row of the canvas above their 16th bit, and a column below.
    """

    codes: Array
    fractions: Array
    coverages: Array
    depths: Array


def list_pixels(
    codes: Array, patch: Patch, line: Line, canvas: PixelBuffer, y: int, bottom: int
) -> tuple[int, int]:
    """From row `y`, until there are enough. Gives how many, and the next row."""
    per_x = 1 / math.copysign(max(abs(line.along_x), 1e-9), line.along_x)
    per_y = 1 / math.copysign(max(abs(line.along_y), 1e-9), line.along_y)
    half_across = patch.reach * abs(per_y)
    half_along = (patch.last - patch.first) / 2 * abs(per_x)
    count = 0
    while y < bottom and count < ENOUGH:
        down = y + 0.5 - line.y
        crossing = down * line.along_x * per_y
        middle = ((patch.first + patch.last) / 2 - down * line.along_y) * per_x
        first = max(crossing - half_across, middle - half_along) + line.x + 0.5
        last = min(crossing + half_across, middle + half_along) + line.x + 0.5
        column = math.floor(min(max(first, canvas.left), canvas.right))
        width = math.floor(min(max(last, column), canvas.right)) - column
        code = (y - canvas.y << 16) + column - canvas.x
        # Always eight at a time, since the processor cannot guess where a short loop ends.
        for start in range(0, max(width, 1), LANES):
            for lane in range(LANES):
                codes[uint64(count + start + lane)] = code + start + lane
        count += width
        y += 1
    return count, y


def in_lanes(count: int) -> int:
    return (count + LANES - 1) // LANES * LANES


def offsets(code: Any, line: Line, canvas: PixelBuffer) -> tuple[Any, Any]:
    """How far a pixel's centre is along the line, and how far to one side."""
    x = math.floor(line.x)
    y = math.floor(line.y)
    right = float32(int32(int32(code & 0xFFFF) + int32(canvas.x - x))) + float32(x + 0.5 - line.x)
    down = float32(int32(int32(code >> 16) + int32(canvas.y - y))) + float32(y + 0.5 - line.y)
    along_x = float32(line.along_x)
    along_y = float32(line.along_y)
    return right * along_x + down * along_y, abs(right * along_y - down * along_x)


def share_beyond(depth: Any, line: Line) -> Any:
    """Of a pixel whose centre is this far from an edge: the share on the other side."""
    overhang = max(float32(line.fringe) - depth, float32(0))
    corner = min(overhang, float32(line.short))
    return (corner * corner * float32(0.5 / line.short) + overhang - corner) * float32(
        1 / line.long
    )


def coverage(distance: Any, radius: Any, line: Line) -> Any:
    """In 256ths. The far edge of a thin line may cut the pixel too."""
    beyond = share_beyond(abs(radius - distance), line)
    fraction = float32(1) - beyond if distance < radius else beyond
    return int32((fraction - share_beyond(radius + distance, line)) * float32(256) + float32(0.5))


def end_excess(radius: float) -> float:
    """Measuring by distance makes a round end too large, by as much as this length of line."""
    if radius >= 0.5:
        return math.pi / (48 * radius)
    return math.pi * (1 / 8 - radius / 4 + radius * radius / 6)


def measure_stroke(
    spots: Spots, count: int, line: Line, radius: float, gaps: int, canvas: PixelBuffer
) -> None:
    """Its `fractions` are in 256ths of a gap between stops."""
    trim = min(end_excess(radius), line.length / 2)
    shares_a_pixel = float32(gaps * 256 / max(line.length, 1e-6))
    for spot in range(in_lanes(count)):
        along, aside = offsets(spots.codes[spot], line, canvas)
        past_end = max(float32(trim) - along, along - float32(line.length - trim), float32(0))
        distance = math.sqrt(aside * aside + past_end * past_end)
        spots.coverages[spot] = coverage(distance, float32(radius), line)
        fraction = min(max(along * shares_a_pixel, float32(0)), float32(gaps * 256))
        spots.fractions[spot] = int32(fraction + float32(0.5))


def draw_strokes(
    canvas: PixelBuffer, starts: Array, ends: Array, stops: Array, widths: Array, spots: Spots
) -> None:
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
        ink = premultiplied(spread_rgba(stops[stroke, 0]))
        y, bottom = rows_in(patch, line, canvas.top, canvas.bottom)
        while y < bottom:
            count, y = list_pixels(spots.codes, patch, line, canvas, y, bottom)
            measure_stroke(spots, count, line, radius, gaps, canvas)
            for spot in range(count):
                if gaps:
                    fraction = spots.fractions[spot]
                    stop = uint64(min(fraction >> 8, gaps - 1))
                    earlier = spread_rgba(stops[stroke, stop])
                    later = spread_rgba(stops[stroke, stop + uint64(1)])
                    ink = premultiplied(mixed(earlier, later, fraction - 256 * int32(stop)))
                pixel = place_of(spots.codes[spot])
                under = spread(canvas.words[pixel])
                canvas.words[pixel] = packed(mixed(under, ink, spots.coverages[spot]))


def place_of(code: Any) -> tuple[Any, Any]:
    return uint64(code >> 16), uint64(code & 0xFFFF)


def spots_for(canvas: PixelBuffer) -> Spots:
    """This alone runs as plain Python."""
    size = ENOUGH + canvas.words.shape[1] + 2 * LANES
    return Spots(*(zeros(size, kind) for kind in (uint32, int32, int32, float32)))
