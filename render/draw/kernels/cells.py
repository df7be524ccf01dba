"""The kernels for upright square cells, which match `cells.sampler` and `cells.colours`."""

from __future__ import annotations

from typing import Any

import numpy as np

from render.base.lazy import Array
from render.base.named_tuple import NamedTuple
from render.draw.cells.colours import MixWeights
from render.draw.cells.pyramid import FULL
from render.draw.kernels.blend import PixelBuffer, over, packed, premultiplied, spread


class Taps(NamedTuple):
    """A filter along one axis."""

    # For each pixel, the first texel that it reads.
    firsts: Array
    # Pixels × taps, where the number of taps is a multiple of four.
    weights: Array


def filter_texels(
    fractions: Array,
    texels: Array,
    span: tuple[int, int, int],
    up: Taps,
    across: Taps,
    lines: Array,
) -> None:
    """Filter `texels` vertically and then horizontally, into `fractions`.

    Both passes run several times as fast on four rows as on one. `lines` is scratch space for four
    rows, and must start at 0. `span` is the first column of texels to read, the end of those
    columns, and the index in a line at which the first one goes.
    """
    start, end, left = span
    last = len(up.firsts) - 1
    for channel in range(len(texels)):
        for y in range(0, last + 1, 4):
            for line in range(4):
                row = min(y + line, last)
                scratch = lines[line, left : left + end - start]
                filter_up(scratch, texels[channel], start, up.firsts[row], up.weights[row])
            filter_across(fractions[channel], y, lines, across)


def filter_up(line: Array, plane: Array, start: int, first: int, weights: Array) -> None:
    """Set `line` to a weighted sum of the rows of `plane`, from row `first` and column `start`."""
    line.fill(0)
    for tap in range(0, len(weights), 4):
        a, a_weight = tap_row(plane, first + tap, start, weights[tap])
        b, b_weight = tap_row(plane, first + tap + 1, start, weights[tap + 1])
        c, c_weight = tap_row(plane, first + tap + 2, start, weights[tap + 2])
        d, d_weight = tap_row(plane, first + tap + 3, start, weights[tap + 3])
        if a_weight + b_weight + c_weight + d_weight:
            for x in range(len(line)):
                lower = np.float32(a[x]) * a_weight + np.float32(b[x]) * b_weight
                line[x] += lower + np.float32(c[x]) * c_weight + np.float32(d[x]) * d_weight


def filter_across(fractions: Array, y: int, lines: Array, across: Taps) -> None:
    """Filter four `lines` horizontally, into the rows of `fractions` from `y`."""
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


def tap_row(plane: Array, row: int, start: int, weight: float) -> tuple[Array, Any]:
    """Return a row of texels from column `start`, and its weight, which is 0 beyond the edge."""
    is_inside = 0 <= row < len(plane)
    return plane[row if is_inside else 0, start:], np.float32(weight if is_inside else 0)


def colour_fractions(
    words: Array, fractions: Array, mixing: MixWeights, lights: Array, entries: Array
) -> None:
    """Convert fractions to pixels in `words`, as `ColouredPyramid.pixels` does.

    With only three `starts` in the mixing, the pixels are opaque. `lights` and `entries` are
    scratch space for one row of each of the four outputs.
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


def composite_gathered(canvas: PixelBuffer, words: Array, rows: Array, columns: Array) -> None:
    """Composite `words` onto the canvas, repeating their rows and columns as needed.

    `rows` and `columns` have an index into `words` for each row and column that is drawn.
    """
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
