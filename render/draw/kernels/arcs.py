"""Ribbons: lines that bend and swell.

A ribbon's arcs are cut into straight pieces, whose round ends overlap. Laid one over another they
would thicken the edge, and smear each colour back over the one before. So a pixel remembers the
last piece that touched it. While each piece follows from that one, they are all one pass of the
line, and only the piece that the pixel lies deepest in counts.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from numpy import float32, int32, int64, uint64

from render.base.lazy import Array
from render.draw.kernels.blend import PixelBuffer, mixed, packed, premultiplied, spread, spread_rgba
from render.draw.kernels.lines import (
    Line,
    Patch,
    Spots,
    coverage,
    in_lanes,
    line_between,
    list_pixels,
    offsets,
    place_of,
    rows_in,
)

# In pixels: how far a piece may stray from its arc.
_TOLERANCE = 0.04
# So that rounding leaves no crack between two pieces.
_OVERLAP = 0.02
_MOST_PIECES = 256
_STEEPEST = 0.95
_NO_PIECE = -1


class PassBuffer(NamedTuple):
    """For each pixel of a band of rows: the last piece that touched it, the deepest that it has
    lain in that pass, and the pixel as it was before the pass."""

    pieces: Array
    depths: Array
    unders: Array


class ArcFragments(NamedTuple):
    """Each pass over a pixel, in order: its arc, how far along that, and how much it covers.

    The last two are in 256ths. `total` holds how many there are, even past the room for them.
    """

    pixels: Array
    arcs: Array
    fractions: Array
    coverages: Array
    total: Array


class ArcSegment(NamedTuple):
    """With its own two radii, and its arc's colours. It goes on from the piece `previous`.

    A round end that another piece hides is left out, but for the wedge that a bend opens: it has
    the share `behind` of its round start, and `ahead` of its round end.
    """

    number: int
    previous: int
    line: Line
    behind: float
    ahead: float
    radius: float
    end_radius: float
    colour: int
    end_colour: int
    # Which arc it is of, and from where to where along that.
    arc: int
    start: float
    end: float


def lead_of(piece: ArcSegment) -> float:
    """The nearest disc of a line that swells is further on than the nearest point, by this share
    of the distance to it."""
    slope = (piece.end_radius - piece.radius) / max(piece.line.length, 1e-6)
    slope = min(max(slope, -_STEEPEST), _STEEPEST)
    return slope / math.sqrt(1 - slope * slope)


def measure_piece(spots: Spots, count: int, piece: ArcSegment, canvas: PixelBuffer) -> None:
    """Its `fractions` are in 256ths of the whole arc."""
    line = piece.line
    lead = float32(lead_of(piece))
    per_length = 1 / max(line.length, 1e-6)
    growth = float32((piece.end_radius - piece.radius) * per_length)
    shares_a_pixel = float32(256 * (piece.end - piece.start) * per_length)
    for spot in range(in_lanes(count)):
        along, aside = offsets(spots.codes[spot], line, canvas)
        nearest = min(max(along + lead * aside, float32(0)), float32(line.length))
        radius = float32(piece.radius) + growth * nearest
        distance = math.sqrt(aside * aside + (along - nearest) * (along - nearest))
        spots.depths[spot] = radius - distance
        spots.coverages[spot] = coverage(distance, radius, line)
        spots.fractions[spot] = int32(float32(256 * piece.start + 0.5) + nearest * shares_a_pixel)


def draw_piece(
    band: PixelBuffer, passes: PassBuffer, piece: ArcSegment, spots: Spots, noted: ArcFragments
) -> None:
    line = piece.line
    reach = max(piece.radius, piece.end_radius) + line.fringe
    behind = reach * min(piece.behind + max(lead_of(piece), 0.0), 1.0)
    ahead = reach * min(piece.ahead - min(lead_of(piece), 0.0), 1.0)
    patch = Patch(reach, -behind - _OVERLAP, line.length + ahead + _OVERLAP)
    width = band.words.shape[1]
    y, bottom = rows_in(patch, line, band.top, band.bottom)
    while y < bottom:
        count, y = list_pixels(spots.codes, patch, line, band, y, bottom)
        measure_piece(spots, count, piece, band)
        for spot in range(count):
            if not spots.coverages[spot]:
                continue
            row, column = place_of(spots.codes[spot])
            pixel = int64(row) * width + int64(column)
            own = uint64(pixel - (band.top - band.y) * width)
            is_same_pass = passes.pieces[own] == piece.previous
            passes.pieces[own] = piece.number
            if is_same_pass and spots.depths[spot] <= passes.depths[own]:
                continue
            passes.depths[own] = spots.depths[spot]
            if len(noted.pixels):
                if not is_same_pass:
                    passes.unders[own] = min(noted.total[0], len(noted.pixels) - 1)
                    noted.total[0] += 1
                note(noted, passes.unders[own], pixel, piece.arc, spots, spot)
                continue
            under = passes.unders[own] if is_same_pass else band.words[row, column]
            passes.unders[own] = under
            ink = premultiplied(mixed(piece.colour, piece.end_colour, spots.fractions[spot]))
            band.words[row, column] = packed(mixed(spread(under), ink, spots.coverages[spot]))


def note(noted: ArcFragments, slot: int, pixel: Any, arc: int, spots: Spots, spot: int) -> None:
    noted.pixels[slot] = pixel
    noted.arcs[slot] = arc
    noted.fractions[slot] = spots.fractions[spot]
    noted.coverages[slot] = spots.coverages[spot]


class ArcArrays(NamedTuple):
    """Quadratic Béziers, with RGBA words and radii at both ends, drawn in `order`.

    One that is `joined` goes on from the one listed before it. The last two are room for work:
    the number of each arc's last piece, and the way that it heads.
    """

    points: Array
    colours: Array
    radii: Array
    joined: Array
    order: Array
    last_pieces: Array
    headings: Array


def bezier(points: Array, axis: int, t: float) -> Any:
    return (1 - t) * ((1 - t) * points[0, axis] + 2 * t * points[1, axis]) + t * t * points[2, axis]


def draw_arcs(
    canvas: PixelBuffer, arcs: ArcArrays, passes: PassBuffer, spots: Spots, noted: ArcFragments
) -> None:
    """A band at a time, so that `passes` stays small. Its `pieces` must start at 0.

    If there is room in `noted`, nothing is drawn: it is noted there, and `unders` holds where.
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
                draw_piece(band, passes, piece, spots, noted)
                previous = number
                heading_x = line.along_x
                heading_y = line.along_y
            arcs.last_pieces[arc] = number
            arcs.headings[arc, 0] = heading_x
            arcs.headings[arc, 1] = heading_y


def replay(words: Array, noted: ArcFragments, colours: Array) -> None:
    """`words` are all the pixels in one row, and `colours` the arcs' RGBA words at both ends."""
    for index in range(len(noted.pixels)):
        pixel = noted.pixels[index]
        arc = noted.arcs[index]
        ink = mixed(
            spread_rgba(colours[arc, 0]), spread_rgba(colours[arc, 1]), noted.fractions[index]
        )
        words[pixel] = packed(
            mixed(spread(words[pixel]), premultiplied(ink), noted.coverages[index])
        )
