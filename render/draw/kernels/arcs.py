"""The kernels for ribbons: curved lines of varying width.

A ribbon's arcs are flattened into straight pieces, whose round ends overlap. Composited one over
another, they would thicken the edge and smear each colour back over the one before. So each pixel
remembers the last piece that touched it. Pieces that follow on from each other count as one pass of
the line over that pixel, and only the piece that the pixel lies deepest in is drawn.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from numpy import float32, int32, int64, uint64

from render.base.lazy import Array
from render.draw.kernels.blend import PixelBuffer, mixed, packed, premultiplied, spread, spread_rgba
from render.draw.kernels.lines import (
    LinePatch,
    MeasuredLine,
    PixelBatch,
    coverage,
    line_between,
    list_pixels,
    offsets,
    round_up_to_lanes,
    row_and_column,
    rows_in,
)

# How far a piece may stray from its arc, in pixels.
_TOLERANCE = 0.04
# Pieces overlap by this many pixels, so that rounding leaves no crack between them.
_OVERLAP = 0.02
# The most pieces in one arc.
_MOST_PIECES = 256
# The limit on the change of radius per unit of length.
_STEEPEST = 0.95
_NO_PIECE = -1


class PassBuffer(NamedTuple):
    """The state of the current pass over each pixel, for one band of rows."""

    # The number of the last piece that touched the pixel.
    pieces: Array
    # The deepest that the pixel has been inside the line during this pass.
    depths: Array
    # The pixel's value before this pass. When recording, it is the index of the pass's fragment.
    unders: Array


class ArcFragments(NamedTuple):
    """A recording of each pass of a ribbon over a pixel, in drawing order."""

    # Indices into the flattened page.
    pixels: Array
    arcs: Array
    # How far along its arc each fragment is, and how much of its pixel it covers, both in 256ths.
    fractions: Array
    coverages: Array
    # One number, which counts the fragments, including any that did not fit.
    total: Array


class ArcSegment(NamedTuple):
    """One straight piece of an arc."""

    number: int
    # The number of the piece that this one continues.
    previous: int
    line: MeasuredLine
    # The fractions of the round start and the round end that are drawn. An end that another piece
    # hides is left out, except for the wedge that a bend opens.
    behind: float
    ahead: float
    radius: float
    end_radius: float
    # The spread colours at the two ends of the whole arc.
    colour: int
    end_colour: int
    # The index of the arc, and the range of its parameter that this piece covers.
    arc: int
    start: float
    end: float


def nearest_disc_lead(piece: ArcSegment) -> float:
    """Return how far ahead of a pixel the nearest disc of a widening line is centred.

    The result is a multiple of the pixel's distance from the centre line.
    """
    slope = (piece.end_radius - piece.radius) / max(piece.line.length, 1e-6)
    slope = min(max(slope, -_STEEPEST), _STEEPEST)
    return slope / math.sqrt(1 - slope * slope)


def measure_piece(batch: PixelBatch, count: int, piece: ArcSegment, canvas: PixelBuffer) -> None:
    """Fill in a batch's depths, coverages and fractions, which are in 256ths of the arc."""
    line = piece.line
    lead = float32(nearest_disc_lead(piece))
    per_length = 1 / max(line.length, 1e-6)
    growth = float32((piece.end_radius - piece.radius) * per_length)
    fraction_per_pixel = float32(256 * (piece.end - piece.start) * per_length)
    for member in range(round_up_to_lanes(count)):
        along, aside = offsets(batch.codes[member], line, canvas)
        nearest = min(max(along + lead * aside, float32(0)), float32(line.length))
        radius = float32(piece.radius) + growth * nearest
        distance = math.sqrt(aside * aside + (along - nearest) * (along - nearest))
        batch.depths[member] = radius - distance
        batch.coverages[member] = coverage(distance, radius, line)
        batch.fractions[member] = int32(
            float32(256 * piece.start + 0.5) + nearest * fraction_per_pixel
        )


def draw_piece(
    band: PixelBuffer,
    passes: PassBuffer,
    piece: ArcSegment,
    batch: PixelBatch,
    recorded: ArcFragments,
) -> None:
    """Draw one piece on a band of rows, or record its fragments if `recorded` has any room."""
    line = piece.line
    reach = max(piece.radius, piece.end_radius) + line.fringe
    behind = reach * min(piece.behind + max(nearest_disc_lead(piece), 0.0), 1.0)
    ahead = reach * min(piece.ahead - min(nearest_disc_lead(piece), 0.0), 1.0)
    patch = LinePatch(reach, -behind - _OVERLAP, line.length + ahead + _OVERLAP)
    width = band.words.shape[1]
    y, bottom = rows_in(patch, line, band.top, band.bottom)
    while y < bottom:
        count, y = list_pixels(batch.codes, patch, line, band, y, bottom)
        measure_piece(batch, count, piece, band)
        for member in range(count):
            if not batch.coverages[member]:
                continue
            row, column = row_and_column(batch.codes[member])
            pixel = int64(row) * width + int64(column)
            in_band = uint64(pixel - (band.top - band.y) * width)
            is_same_pass = passes.pieces[in_band] == piece.previous
            passes.pieces[in_band] = piece.number
            if is_same_pass and batch.depths[member] <= passes.depths[in_band]:
                continue
            passes.depths[in_band] = batch.depths[member]
            if len(recorded.pixels):
                if not is_same_pass:
                    passes.unders[in_band] = min(recorded.total[0], len(recorded.pixels) - 1)
                    recorded.total[0] += 1
                record_fragment(recorded, passes.unders[in_band], pixel, piece.arc, batch, member)
                continue
            under = passes.unders[in_band] if is_same_pass else band.words[row, column]
            passes.unders[in_band] = under
            ink = premultiplied(mixed(piece.colour, piece.end_colour, batch.fractions[member]))
            band.words[row, column] = packed(mixed(spread(under), ink, batch.coverages[member]))


def record_fragment(
    recorded: ArcFragments, slot: int, pixel: Any, arc: int, batch: PixelBatch, member: int
) -> None:
    """Store one measured pixel of a batch as the fragment at index `slot`."""
    recorded.pixels[slot] = pixel
    recorded.arcs[slot] = arc
    recorded.fractions[slot] = batch.fractions[member]
    recorded.coverages[slot] = batch.coverages[member]


class ArcArrays(NamedTuple):
    """A ribbon's quadratic Béziers, in the form that the kernel reads."""

    points: Array
    # Arcs × 2 RGBA words, for the two ends. `radii` has the same shape.
    colours: Array
    radii: Array
    # Whether each arc continues the one that is listed before it.
    joined: Array
    # The indices of the arcs, in drawing order.
    order: Array
    # Scratch space for the number and the direction of each arc's last piece.
    last_pieces: Array
    headings: Array


def bezier(points: Array, axis: int, t: float) -> Any:
    """Return one coordinate of a quadratic Bézier at the parameter `t`."""
    return (1 - t) * ((1 - t) * points[0, axis] + 2 * t * points[1, axis]) + t * t * points[2, axis]


def draw_arcs(
    canvas: PixelBuffer,
    arcs: ArcArrays,
    passes: PassBuffer,
    batch: PixelBatch,
    recorded: ArcFragments,
) -> None:
    """Draw a ribbon, one band of rows at a time so that `passes` stays small.

    `passes.pieces` must start at 0. If `recorded` has any room, nothing is drawn, and the fragments
    are stored there instead.
    """
    rows = len(passes.pieces) // canvas.words.shape[1]
    number = 0
    for top in range(canvas.top, canvas.bottom, rows):
        bottom = min(top + rows, canvas.bottom)
        band = PixelBuffer(canvas.words, canvas.x, canvas.y, canvas.left, top, canvas.right, bottom)
        for arc in arcs.order:
            points = arcs.points[arc]
            radius = arcs.radii[arc, 0]
            growth = arcs.radii[arc, 1] - radius
            reach = radius + max(growth, 0.0) + 1
            arcs.last_pieces[arc] = _NO_PIECE
            if max(points[0, 1], points[1, 1], points[2, 1]) + reach < top:
                continue
            if min(points[0, 1], points[1, 1], points[2, 1]) - reach > bottom:
                continue
            # The bow is how far the arc strays from its chord. Each of n pieces strays 1/n² as far.
            bow_x = points[0, 0] - 2 * points[1, 0] + points[2, 0]
            bow_y = points[0, 1] - 2 * points[1, 1] + points[2, 1]
            bow = math.sqrt(bow_x * bow_x + bow_y * bow_y) / 4
            count = min(1 + int(math.sqrt(bow / _TOLERANCE)), _MOST_PIECES)
            first = spread_rgba(arcs.colours[arc, 0])
            last = spread_rgba(arcs.colours[arc, 1])
            previous = arcs.last_pieces[arc - 1] if arcs.joined[arc] else _NO_PIECE
            is_last = arc + 1 == len(arcs.joined) or not arcs.joined[arc + 1]
            heading_x, heading_y = arcs.headings[arc - 1]
            for index in range(count):
                start = index / count
                end = (index + 1) / count
                line = line_between(
                    bezier(points, 0, start),
                    bezier(points, 1, start),
                    bezier(points, 0, end),
                    bezier(points, 1, end),
                )
                behind = abs(heading_x * line.along_y - heading_y * line.along_x)
                if previous == _NO_PIECE or heading_x * line.along_x + heading_y * line.along_y < 0:
                    behind = 1.0
                number += 1
                piece = ArcSegment(
                    number,
                    previous,
                    line,
                    behind,
                    1.0 if is_last and index == count - 1 else 0.0,
                    radius + growth * start,
                    radius + growth * end,
                    first,
                    last,
                    arc,
                    start,
                    end,
                )
                draw_piece(band, passes, piece, batch, recorded)
                previous = number
                heading_x = line.along_x
                heading_y = line.along_y
            arcs.last_pieces[arc] = number
            arcs.headings[arc, 0] = heading_x
            arcs.headings[arc, 1] = heading_y


def replay(words: Array, recorded: ArcFragments, colours: Array) -> None:
    """Draw recorded fragments on the flattened page. `colours` is arcs × 2 RGBA words."""
    for index in range(len(recorded.pixels)):
        pixel = recorded.pixels[index]
        arc = recorded.arcs[index]
        ink = mixed(
            spread_rgba(colours[arc, 0]), spread_rgba(colours[arc, 1]), recorded.fractions[index]
        )
        words[pixel] = packed(
            mixed(spread(words[pixel]), premultiplied(ink), recorded.coverages[index])
        )
