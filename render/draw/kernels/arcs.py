"""Ribbons: lines that bend and swell.

A ribbon's arcs are cut into straight pieces, whose round ends overlap. Laid one over another they
would thicken the edge, and smear each colour back over the one before. So a pixel remembers the
last piece that touched it. While each piece follows from that one, they are all one pass of the
line, and only the piece that the pixel lies deepest in counts.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from render.draw.kernels.lines import Line, Patch, columns_in, coverage, line_between, rows_in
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

# In pixels: how far a piece may stray from its arc.
_TOLERANCE = 0.04
# So that rounding leaves no crack between two pieces.
_OVERLAP = 0.02
_MOST_PIECES = 256
_STEEPEST = 0.95
_NO_PIECE = -1


class Passes(NamedTuple):
    """For each pixel of a band of rows: the last piece that touched it, the deepest that it has
    lain in that pass, and the pixel as it was before the pass."""

    pieces: Array
    depths: Array
    unders: Array


class Fragments(NamedTuple):
    """Each pass over a pixel, in order: its arc, how far along that, and how much it covers.

    The last two are in 256ths. `total` holds how many there are, even past the room for them.
    """

    pixels: Array
    arcs: Array
    shares: Array
    coverages: Array
    total: Array


class Piece(NamedTuple):
    """With a radius and a colour at each end. It goes on from the piece numbered `previous`.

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


def draw_piece(
    canvas: Canvas, top: int, bottom: int, passes: Passes, piece: Piece, noted: Fragments
) -> None:
    line = piece.line
    room = len(noted.pixels)
    per_length = 1 / max(line.length, 1e-6)
    growth = piece.end_radius - piece.radius
    # The nearest disc of a line that swells is a little further on than the nearest point.
    slope = min(max(growth * per_length, -_STEEPEST), _STEEPEST)
    lead = slope / math.sqrt(1 - slope * slope)
    reach = max(piece.radius, piece.end_radius) + line.fringe
    behind = reach * min(piece.behind + max(lead, 0.0), 1.0)
    ahead = reach * min(piece.ahead - min(lead, 0.0), 1.0)
    patch = Patch(reach, -behind - _OVERLAP, line.length + ahead + _OVERLAP)
    for y in rows_in(patch, line, top, bottom):
        down = y + 0.5 - line.y
        column, count = columns_in(patch, line, down, canvas)
        row = canvas.words[y - canvas.y, column - canvas.x :]
        start = (y - top) * (canvas.right - canvas.left) + column - canvas.left
        pieces = passes.pieces[start:]
        depths = passes.depths[start:]
        unders = passes.unders[start:]
        for x in range(count):
            right = x + (column + 0.5 - line.x)
            along = right * line.along_x + down * line.along_y
            aside = abs(right * line.along_y - down * line.along_x)
            nearest = min(max(along + lead * aside, 0.0), line.length)
            share = nearest * per_length
            radius = piece.radius + growth * share
            distance = math.sqrt(aside * aside + (along - nearest) ** 2)
            depth = radius - distance
            if depth <= -line.fringe:
                continue
            is_same_pass = pieces[x] == piece.previous
            pieces[x] = piece.number
            if is_same_pass and depth <= depths[x]:
                continue
            depths[x] = depth
            if room:
                if not is_same_pass:
                    unders[x] = min(noted.total[0], room - 1)
                    noted.total[0] += 1
                noted.pixels[unders[x]] = (
                    (y - canvas.y) * canvas.words.shape[1] + column - canvas.x + x
                )
                noted.arcs[unders[x]] = piece.arc
                noted.shares[unders[x]] = in_256ths(piece.start + (piece.end - piece.start) * share)
                noted.coverages[unders[x]] = coverage(distance, radius, line)
                continue
            if not is_same_pass:
                unders[x] = row[x]
            ink = premultiplied(mixed(piece.colour, piece.end_colour, in_256ths(share)))
            row[x] = packed(mixed(spread(unders[x]), ink, coverage(distance, radius, line)))


class Arcs(NamedTuple):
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


def draw_arcs(canvas: Canvas, arcs: Arcs, passes: Passes, noted: Fragments) -> None:
    """A band at a time, so that `passes` stays small. Its `pieces` must start at 0.

    If there is room in `noted`, nothing is drawn: it is noted there, and `unders` holds where.
    """
    band = len(passes.pieces) // (canvas.right - canvas.left)
    number = 0
    for top in range(canvas.top, canvas.bottom, band):
        bottom = min(top + band, canvas.bottom)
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
                piece = Piece(
                    number,
                    previous,
                    line,
                    behind,
                    1.0 if is_last and index == count - 1 else 0.0,
                    radius + growth * start,
                    radius + growth * end,
                    mixed(first, last, in_256ths(start)),
                    mixed(first, last, in_256ths(end)),
                    arc,
                    start,
                    end,
                )
                draw_piece(canvas, top, bottom, passes, piece, noted)
                previous = number
                heading_x = line.along_x
                heading_y = line.along_y
            arcs.last_pieces[arc] = number
            arcs.headings[arc, 0] = heading_x
            arcs.headings[arc, 1] = heading_y


def replay(words: Array, noted: Fragments, colours: Array) -> None:
    """`words` are all the pixels in one row, and `colours` the arcs' RGBA words at both ends."""
    for index in range(len(noted.pixels)):
        pixel = noted.pixels[index]
        arc = noted.arcs[index]
        ink = mixed(spread_rgba(colours[arc, 0]), spread_rgba(colours[arc, 1]), noted.shares[index])
        words[pixel] = packed(
            mixed(spread(words[pixel]), premultiplied(ink), noted.coverages[index])
        )
