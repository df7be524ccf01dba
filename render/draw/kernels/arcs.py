"""The kernels for ribbons: curved lines of varying width.

A ribbon's arcs are flattened into straight pieces, whose round ends overlap. Composited one over
another, they would thicken the edge and smear each colour back over the one before. So each pixel
remembers the last piece that touched it. Pieces that follow on from each other count as one pass of
the line over that pixel, and only the piece that the pixel lies deepest in is drawn.
"""

from __future__ import annotations

import math
from typing import Any

from numpy import float32, int32, int64, uint64

from render.base.lazy import Array
from render.base.named_tuple import NamedTuple
from render.draw.geometry.envelope import STEEPEST_SLOPE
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
# The most pixels by which the rim may open between two pieces. The wedge there has one colour.
_WIDEST_WEDGE = 3
# Pieces overlap by this many pixels, so that rounding leaves no crack between them.
_OVERLAP = 0.02
# The most pieces in one arc.
_MOST_PIECES = 256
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
    # Scratch space for the number and the unit direction of each arc's last piece.
    last_pieces: Array
    directions: Array


class Piece(NamedTuple):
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
    # The colours, as `blend.spread` gives them, at the two ends of the whole arc.
    colour: int
    end_colour: int
    # The index of the arc, and the range of its parameter that this piece covers.
    arc: int
    start: float
    end: float
    # The length of the whole arc.
    arc_length: float


def slope_of(piece: Piece) -> float:
    """Return how much the radius of a piece grows for each pixel of its length."""
    slope = (piece.end_radius - piece.radius) / max(piece.line.length, 1e-6)
    return min(max(slope, -STEEPEST_SLOPE), STEEPEST_SLOPE)


def measure_piece(batch: PixelBatch, count: int, piece: Piece, canvas: PixelBuffer) -> None:
    """Fill in a batch's depths, coverages and fractions, which are in 256ths of the arc.

    A piece is a row of discs, and a pixel is measured against the one that it is deepest in. Depth
    is the square of the radius less the square of the distance, so all the pixels with
    one foot on the centre line choose the same disc.

    A fraction is that of the pixel's foot on the centre line. Where the width changes, the foot may
    be beyond the piece, or even beyond the arc. See `render.draw.projection.cuts`.
    """
    line = piece.line
    slope = slope_of(piece)
    # The deepest disc is centred at (along + slope × radius) / (1 − slope²).
    shift = float32(slope * piece.radius)
    factor = float32(1 / (1 - slope * slope))
    first_foot = float32(min(-slope * piece.radius, 0.0))
    last_foot = float32(line.length + max(-slope * piece.radius, 0.0))
    per_length = 1 / max(line.length, 1e-6)
    growth = float32((piece.end_radius - piece.radius) * per_length)
    fraction_per_pixel = float32(256 * (piece.end - piece.start) * per_length)
    # Beyond the piece, use the whole arc's rate. Near a cusp, the piece's own is far too high.
    fraction_per_outer_pixel = float32(256 / piece.arc_length)
    for member in range(round_up_to_lanes(count)):
        along, aside = offsets(batch.codes[member], line, canvas)
        centre = min(max((along + shift) * factor, float32(0)), float32(line.length))
        radius = float32(piece.radius) + growth * centre
        squared_distance = aside * aside + (along - centre) * (along - centre)
        batch.depths[member] = radius * radius - squared_distance
        batch.coverages[member] = coverage(math.sqrt(squared_distance), radius, line)
        foot = min(max(along, first_foot), last_foot)
        inner_foot = min(max(along, float32(0)), float32(line.length))
        fraction = float32(256 * piece.start + 0.5) + inner_foot * fraction_per_pixel
        fraction += (foot - inner_foot) * fraction_per_outer_pixel
        batch.fractions[member] = int32(min(max(fraction, float32(-1e9)), float32(1e9)))


def chord_length(arcs: ArcArrays, arc: int) -> float:
    """Return the distance between the ends of an arc, which is never quite 0."""
    across = arcs.points[arc, 2, 0] - arcs.points[arc, 0, 0]
    down = arcs.points[arc, 2, 1] - arcs.points[arc, 0, 1]
    return max(math.sqrt(across * across + down * down), 1e-6)


def find_foot(arcs: ArcArrays, arc: int, fraction: int) -> tuple[int, int]:
    """Follow the line to a fraction that is beyond an arc, and return its arc and fraction."""
    distance = fraction / 256 * chord_length(arcs, arc)
    while distance < 0 and arc > 0 and arcs.joined[arc]:
        arc -= 1
        distance += chord_length(arcs, arc)
    while distance > chord_length(arcs, arc) and is_continued(arcs, arc):
        distance -= chord_length(arcs, arc)
        arc += 1
    return arc, int(256 * min(max(distance / chord_length(arcs, arc), 0.0), 1.0) + 0.5)


def is_continued(arcs: ArcArrays, arc: int) -> bool:
    """Return whether the line carries on from an arc into the next one."""
    return bool(arc + 1 < len(arcs.joined) and arcs.joined[arc + 1])


def draw_piece(
    band: PixelBuffer,
    passes: PassBuffer,
    arcs: ArcArrays,
    piece: Piece,
    batch: PixelBatch,
    recorded: ArcFragments,
) -> None:
    """Draw one piece on a band of rows, or record its fragments if `recorded` has any room."""
    line = piece.line
    reach = max(piece.radius, piece.end_radius) + line.fringe
    behind = reach * min(piece.behind + max(slope_of(piece), 0.0), 1.0)
    ahead = reach * min(piece.ahead - min(slope_of(piece), 0.0), 1.0)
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
            arc, fraction = piece.arc, int(batch.fractions[member])
            colour, end_colour = piece.colour, piece.end_colour
            if not 0 <= fraction <= 256:
                arc, fraction = find_foot(arcs, arc, fraction)
                colour = spread_rgba(arcs.colours[arc, 0])
                end_colour = spread_rgba(arcs.colours[arc, 1])
            if len(recorded.pixels):
                if not is_same_pass:
                    passes.unders[in_band] = min(recorded.total[0], len(recorded.pixels) - 1)
                    recorded.total[0] += 1
                slot = passes.unders[in_band]
                recorded.pixels[slot] = pixel
                recorded.arcs[slot] = arc
                recorded.fractions[slot] = fraction
                recorded.coverages[slot] = batch.coverages[member]
                continue
            under = passes.unders[in_band] if is_same_pass else band.words[row, column]
            passes.unders[in_band] = under
            ink = premultiplied(mixed(colour, end_colour, fraction))
            band.words[row, column] = packed(mixed(spread(under), ink, batch.coverages[member]))


def bezier(points: Array, axis: int, t: float) -> Any:
    """Return one coordinate of a quadratic Bézier at the parameter `t`."""
    return (1 - t) * ((1 - t) * points[0, axis] + 2 * t * points[1, axis]) + t * t * points[2, axis]


def count_pieces(points: Array, radius: float) -> int:
    """Return how many straight pieces an arc needs, for both its centre line and its rim."""
    first_x, first_y = points[1, 0] - points[0, 0], points[1, 1] - points[0, 1]
    second_x, second_y = points[2, 0] - points[1, 0], points[2, 1] - points[1, 1]
    # The bow is how far the arc strays from its chord. Each of n pieces strays 1/n² as far.
    bow = math.sqrt((second_x - first_x) ** 2 + (second_y - first_y) ** 2) / 4
    # An arc turns fastest at about its shorter leg. This is in radians for the whole arc.
    shorter_squared = min(first_x**2 + first_y**2, second_x**2 + second_y**2)
    turn_rate = abs(first_x * second_y - first_y * second_x) / max(shorter_squared, 1e-6)
    count = max(math.sqrt(bow / _TOLERANCE), turn_rate * radius / _WIDEST_WEDGE)
    return 1 + int(min(count, _MOST_PIECES - 1))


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
            count = count_pieces(points, reach)
            arc_length = chord_length(arcs, arc)
            first = spread_rgba(arcs.colours[arc, 0])
            last = spread_rgba(arcs.colours[arc, 1])
            previous = arcs.last_pieces[arc - 1] if arcs.joined[arc] else _NO_PIECE
            is_last = not is_continued(arcs, arc)
            direction_x, direction_y = arcs.directions[arc - 1]
            for index in range(count):
                start = index / count
                end = (index + 1) / count
                line = line_between(
                    bezier(points, 0, start),
                    bezier(points, 1, start),
                    bezier(points, 0, end),
                    bezier(points, 1, end),
                )
                behind = abs(direction_x * line.along_y - direction_y * line.along_x)
                turns_back = direction_x * line.along_x + direction_y * line.along_y < 0
                if previous == _NO_PIECE or turns_back:
                    behind = 1.0
                number += 1
                piece = Piece(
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
                    arc_length,
                )
                draw_piece(band, passes, arcs, piece, batch, recorded)
                previous = number
                direction_x = line.along_x
                direction_y = line.along_y
            arcs.last_pieces[arc] = number
            arcs.directions[arc, 0] = direction_x
            arcs.directions[arc, 1] = direction_y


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
