"""A grid's pixels from its shares, as `grids.Inked` makes them."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from render.base.lazy import Array
from render.draw.cells.colours import Mixing
from render.draw.cells.pyramid import FULL
from render.draw.kernels.blend import PixelBuffer, over, packed, premultiplied, spread


class Taps(NamedTuple):
    """For each pixel along an axis: its first texel, and a multiple of four weights from there."""

    firsts: Array
    weights: Array


def filter_texels(
    fractions: Array,
    texels: Array,
    span: tuple[int, int, int],
    up: Taps,
    across: Taps,
    lines: Array,
) -> None:
    """Up, and then across. Either goes several times as fast on four rows as on one.

    `lines` is room for four, and starts at 0. `span` is the first column of texels to read, the
    end, and where in a line the first goes.
    """
    start, end, left = span
    last = len(up.firsts) - 1
    for channel in range(len(texels)):
        for y in range(0, last + 1, 4):
            for line in range(4):
                own = min(y + line, last)
                room = lines[line, left : left + end - start]
                filter_up(room, texels[channel], start, up.firsts[own], up.weights[own])
            filter_across(fractions[channel], y, lines, across)


def filter_up(line: Array, plane: Array, start: int, first: int, weights: Array) -> None:
    line.fill(0)
    for tap in range(0, len(weights), 4):
        a, a_weight = tapped(plane, first + tap, start, weights[tap])
        b, b_weight = tapped(plane, first + tap + 1, start, weights[tap + 1])
        c, c_weight = tapped(plane, first + tap + 2, start, weights[tap + 2])
        d, d_weight = tapped(plane, first + tap + 3, start, weights[tap + 3])
        if a_weight + b_weight + c_weight + d_weight:
            for x in range(len(line)):
                lower = np.float32(a[x]) * a_weight + np.float32(b[x]) * b_weight
                line[x] += lower + np.float32(c[x]) * c_weight + np.float32(d[x]) * d_weight


def filter_across(fractions: Array, y: int, lines: Array, across: Taps) -> None:
    last = len(fractions) - 1
    for x in range(len(across.firsts)):
        a = b = c = d = np.float32(0)
        first = np.uint64(across.firsts[x])
        for tap in range(across.weights.shape[1]):
            weight = across.weights[x, tap]
            column = first + np.uint64(tap)
            a += lines[0, column] * weight
            b += lines[1, column] * weight
            c += lines[2, column] * weight
            d += lines[3, column] * weight
        fractions[y, x] = a
        fractions[min(y + 1, last), x] = b
        fractions[min(y + 2, last), x] = c
        fractions[min(y + 3, last), x] = d


def tapped(plane: Array, row: int, start: int, weight: float) -> tuple[Array, Any]:
    """A row beyond the edge has no weight."""
    is_inside = 0 <= row < len(plane)
    return plane[row if is_inside else 0, start:], np.float32(weight if is_inside else 0)


def ink_shares(
    words: Array, fractions: Array, mixing: Mixing, lights: Array, entries: Array
) -> None:
    """Red, green, blue and cover are each a start plus the weighted shares.

    With only three `starts`, it is opaque. `lights` and `entries` are room for a row of each.
    """
    weights, starts, encoded = mixing
    red = lights[0]
    green = lights[1]
    blue = lights[2]
    cover = lights[3]
    for y in range(len(words)):
        for channel in range(len(starts)):
            light = lights[channel]
            light.fill(starts[channel])
            for ink in range(len(fractions)):
                fraction = fractions[ink, y]
                weight = weights[ink, channel]
                for x in range(len(light)):
                    light[x] += fraction[x] * weight
        row = words[y]
        is_opaque = len(starts) == 3
        if not is_opaque:
            for x in range(len(row)):
                gain = FULL / max(cover[x], 1e-3)
                red[x] *= gain
                green[x] *= gain
                blue[x] *= gain
        for channel in range(3):
            for x in range(len(row)):
                rounded = np.int32(lights[channel, x] + np.float32(0.5))
                entries[channel, x] = min(max(rounded, np.int32(0)), np.int32(FULL))
        for x in range(len(row)):
            word = encoded[entries[0, x]] << 16 | encoded[entries[1, x]] << 8
            row[x] = word | encoded[entries[2, x]] | 0xFF000000
        if not is_opaque:
            for x in range(len(row)):
                alpha = min(int(cover[x] * (255 / FULL) + 0.5), 255)
                row[x] = packed(premultiplied(spread(row[x] & 0xFFFFFF | alpha << 24)))


def lay_gathered(canvas: PixelBuffer, words: Array, rows: Array, columns: Array) -> None:
    """Each pixel that may be drawn on has its own of the `rows` and `columns` of `words`."""
    is_opaque = False
    is_clear = False
    for y in range(len(rows)):
        source = words[rows[y]]
        target = canvas.words[canvas.top + y - canvas.y, canvas.left - canvas.x :]
        is_repeat = y > 0 and rows[y] == rows[y - 1]
        if not is_repeat:
            least = np.uint32(0xFFFFFFFF)
            most = np.uint32(0)
            for x in range(len(source)):
                least = min(least, source[x])
                most = max(most, source[x])
            is_opaque = int(least) >= 0xFF000000
            is_clear = int(most) == 0
        if is_opaque and is_repeat:
            above = canvas.words[canvas.top + y - 1 - canvas.y, canvas.left - canvas.x :]
            for x in range(len(columns)):
                target[x] = above[x]
        elif is_opaque:
            for x in range(len(columns)):
                target[x] = source[np.uint64(columns[x])]
        elif not is_clear:
            for x in range(len(columns)):
                word = source[np.uint64(columns[x])]
                if word:
                    target[x] = packed(over(spread(word), spread(target[x])))
