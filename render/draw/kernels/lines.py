"""The kernel for straight strokes, with analytic anti-aliasing.

A pixel's coverage comes from its distance to the line. Projected onto the line's normal, the area
of a square pixel is distributed as a trapezium, so the fraction of it on one side of an edge is
exact in a few operations. Round ends use the same formula, with the distance to the end.
"""

from __future__ import annotations

import math
from typing import Any

from numpy import float32, int32, uint32, uint64, zeros

from render.base.lazy import Array
from render.base.named_tuple import NamedTuple
from render.draw.kernels.blend import PixelBuffer, mixed, packed, premultiplied, spread, spread_rgba

# The number of values that the processor's vector instructions handle at once.
LANES = 8
# Pixels are listed until there are this many, and then to the end of the current row.
BATCH_PIXELS = 1024


class MeasuredLine(NamedTuple):
    """A line segment, with the values that measuring pixels against it needs. Units are pixels."""

    # The start.
    x: float
    y: float
    # The direction, as a unit vector.
    along_x: float
    along_y: float
    length: float
    # The lengths of a pixel's two sides, when they are projected onto the line's normal.
    long: float
    short: float
    # A pixel whose centre is further than this outside an edge is not touched.
    fringe: float


def line_between(x: float, y: float, end_x: float, end_y: float) -> MeasuredLine:
    """Return the line between two points. One of no length points to the right."""
    length = math.sqrt((end_x - x) ** 2 + (end_y - y) ** 2)
    along_x = 1.0
    along_y = 0.0
    if length > 1e-6:
        along_x = (end_x - x) / length
        along_y = (end_y - y) / length
    long = max(abs(along_x), abs(along_y))
    short = max(min(abs(along_x), abs(along_y)), 1e-3)
    return MeasuredLine(x, y, along_x, along_y, length, long, short, (long + short) / 2)


class LinePatch(NamedTuple):
    """A rectangle around a line, which holds the centres of the pixels that may be touched."""

    # The distance to each side of the line.
    reach: float
    # The range of distances along the line, from its start.
    first: float
    last: float


def rows_in(patch: LinePatch, line: MeasuredLine, top: int, bottom: int) -> tuple[int, int]:
    """Return the first row and the end row of a patch, limited to `top` and `bottom`."""
    middle = line.y + line.along_y * (patch.first + patch.last) / 2 + 0.5
    half = abs(line.along_y) * (patch.last - patch.first) / 2 + abs(line.along_x) * patch.reach
    return math.floor(max(middle - half, top)), math.floor(min(middle + half, bottom))


class PixelBatch(NamedTuple):
    """Scratch space for a batch of a line's pixels, which are listed, measured and then blended.

    One row has too few pixels to fill the processor's vectors, so several rows are measured
    together.
    """

    # Each pixel's row in the canvas, shifted left by 16 bits, plus its column.
    codes: Array
    # How far along the line each pixel is, for interpolating its colour.
    fractions: Array
    # In 256ths.
    coverages: Array
    # How far inside the line's edge each pixel is. Only ribbons use this.
    depths: Array


def list_pixels(
    codes: Array, patch: LinePatch, line: MeasuredLine, canvas: PixelBuffer, y: int, bottom: int
) -> tuple[int, int]:
    """List a batch of the patch's pixels from row `y`, and return the count and the next row."""
    per_x = 1 / math.copysign(max(abs(line.along_x), 1e-9), line.along_x)
    per_y = 1 / math.copysign(max(abs(line.along_y), 1e-9), line.along_y)
    half_across = patch.reach * abs(per_y)
    half_along = (patch.last - patch.first) / 2 * abs(per_x)
    count = 0
    while y < bottom and count < BATCH_PIXELS:
        down = y + 0.5 - line.y
        crossing = down * line.along_x * per_y
        middle = ((patch.first + patch.last) / 2 - down * line.along_y) * per_x
        first = max(crossing - half_across, middle - half_along) + line.x + 0.5
        last = min(crossing + half_across, middle + half_along) + line.x + 0.5
        column = math.floor(min(max(first, canvas.left), canvas.right))
        width = math.floor(min(max(last, column), canvas.right)) - column
        code = (y - canvas.y << 16) + column - canvas.x
        # Write eight at a time, because the processor cannot predict where a short loop ends.
        for start in range(0, max(width, 1), LANES):
            for lane in range(LANES):
                codes[uint64(count + start + lane)] = code + start + lane
        count += width
        y += 1
    return count, y


def round_up_to_lanes(count: int) -> int:
    """Round a count up to a multiple of `LANES`."""
    return (count + LANES - 1) // LANES * LANES


def offsets(code: Any, line: MeasuredLine, canvas: PixelBuffer) -> tuple[Any, Any]:
    """Return how far a pixel's centre is along the line, and how far it is to one side."""
    x = math.floor(line.x)
    y = math.floor(line.y)
    right = float32(int32(int32(code & 0xFFFF) + int32(canvas.x - x))) + float32(x + 0.5 - line.x)
    down = float32(int32(int32(code >> 16) + int32(canvas.y - y))) + float32(y + 0.5 - line.y)
    along_x = float32(line.along_x)
    along_y = float32(line.along_y)
    return right * along_x + down * along_y, abs(right * along_y - down * along_x)


def fraction_beyond(depth: Any, line: MeasuredLine) -> Any:
    """Return the fraction of a pixel across an edge, when its centre is `depth` from the edge."""
    overhang = max(float32(line.fringe) - depth, float32(0))
    corner = min(overhang, float32(line.short))
    area = corner * corner * float32(0.5 / line.short) + overhang - corner
    return area * float32(1 / line.long)


def coverage(distance: Any, radius: Any, line: MeasuredLine) -> Any:
    """Return the coverage, in 256ths, of a pixel at `distance` from the middle of a line.

    The far edge of a thin line may cut the pixel too.
    """
    beyond = fraction_beyond(abs(radius - distance), line)
    fraction = float32(1) - beyond if distance < radius else beyond
    return int32(
        (fraction - fraction_beyond(radius + distance, line)) * float32(256) + float32(0.5)
    )


def end_excess(radius: float) -> float:
    """Return how much to shorten each end of a line, which measuring by distance enlarges."""
    if radius >= 0.5:
        return math.pi / (48 * radius)
    return math.pi * (1 / 8 - radius / 4 + radius * radius / 6)


def measure_stroke(
    batch: PixelBatch, count: int, line: MeasuredLine, radius: float, gaps: int, canvas: PixelBuffer
) -> None:
    """Fill in the coverages and fractions of a batch of pixels.

    `gaps` counts the intervals between the gradient's stops, and fractions are in 256ths of one
    interval.
    """
    trim = min(end_excess(radius), line.length / 2)
    fraction_per_pixel = float32(gaps * 256 / max(line.length, 1e-6))
    for member in range(round_up_to_lanes(count)):
        along, aside = offsets(batch.codes[member], line, canvas)
        past_end = max(float32(trim) - along, along - float32(line.length - trim), float32(0))
        distance = math.sqrt(aside * aside + past_end * past_end)
        batch.coverages[member] = coverage(distance, float32(radius), line)
        fraction = min(max(along * fraction_per_pixel, float32(0)), float32(gaps * 256))
        batch.fractions[member] = int32(fraction + float32(0.5))


def draw_strokes(
    canvas: PixelBuffer, starts: Array, ends: Array, stops: Array, widths: Array, batch: PixelBatch
) -> None:
    """Draw strokes in order, each replacing what it covers.

    `stops` is strokes × gradient stops, as RGBA words.
    """
    gaps = stops.shape[1] - 1
    for stroke in range(len(widths)):
        radius = widths[stroke] / 2
        if max(starts[stroke, 1], ends[stroke, 1]) + radius + 1 < canvas.top:
            continue
        if min(starts[stroke, 1], ends[stroke, 1]) - radius - 1 > canvas.bottom:
            continue
        line = line_between(starts[stroke, 0], starts[stroke, 1], ends[stroke, 0], ends[stroke, 1])
        reach = radius + line.fringe
        patch = LinePatch(reach, -reach, line.length + reach)
        ink = premultiplied(spread_rgba(stops[stroke, 0]))
        y, bottom = rows_in(patch, line, canvas.top, canvas.bottom)
        while y < bottom:
            count, y = list_pixels(batch.codes, patch, line, canvas, y, bottom)
            measure_stroke(batch, count, line, radius, gaps, canvas)
            for member in range(count):
                if gaps:
                    fraction = batch.fractions[member]
                    stop = uint64(min(fraction >> 8, gaps - 1))
                    earlier = spread_rgba(stops[stroke, stop])
                    later = spread_rgba(stops[stroke, stop + uint64(1)])
                    ink = premultiplied(mixed(earlier, later, fraction - 256 * int32(stop)))
                pixel = row_and_column(batch.codes[member])
                under = spread(canvas.words[pixel])
                canvas.words[pixel] = packed(mixed(under, ink, batch.coverages[member]))


def row_and_column(code: Any) -> tuple[Any, Any]:
    """Return the row and the column that a pixel's code holds."""
    return uint64(code >> 16), uint64(code & 0xFFFF)


def new_pixel_batch(canvas: PixelBuffer) -> PixelBatch:
    """Allocate a batch that is large enough for a canvas. This runs as plain Python."""
    size = BATCH_PIXELS + canvas.words.shape[1] + 2 * LANES
    return PixelBatch(*(zeros(size, dtype) for dtype in (uint32, int32, int32, float32)))
