"""A grid's pixels from its shares, as `grids.Inked` makes them."""

from __future__ import annotations

from typing import Any

import numpy as np

from render.draw.kernels.mixing import Canvas, over, packed, premultiplied, spread
from render.draw.pyramid import FULL
from render.lazy import Array


def filter_rows(
    out: Array, left: int, values: Array, columns: tuple[int, int], firsts: Array, weights: Array
) -> None:
    """To each row of `out`, from `left`, add a weighted sum of rows of `values`, in `columns`.

    `weights` has a multiple of four columns, since four rows at a time are twice as quick as one.
    """
    start, end = columns
    for channel in range(len(values)):
        for y in range(len(firsts)):
            row = out[channel, y, left : left + end - start]
            for tap in range(0, weights.shape[1], 4):
                first = firsts[y] + tap
                a, a_weight = tapped(values[channel], first, start, weights[y, tap])
                b, b_weight = tapped(values[channel], first + 1, start, weights[y, tap + 1])
                c, c_weight = tapped(values[channel], first + 2, start, weights[y, tap + 2])
                d, d_weight = tapped(values[channel], first + 3, start, weights[y, tap + 3])
                if a_weight + b_weight + c_weight + d_weight:
                    for x in range(len(row)):
                        lower = np.float32(a[x]) * a_weight + np.float32(b[x]) * b_weight
                        row[x] += lower + np.float32(c[x]) * c_weight + np.float32(d[x]) * d_weight


def tapped(plane: Array, row: int, start: int, weight: float) -> tuple[Array, Any]:
    """A row beyond the edge has no weight."""
    is_inside = 0 <= row < len(plane)
    return plane[row if is_inside else 0, start:], np.float32(weight if is_inside else 0)


def level(light: Any, encoded: Array) -> Any:
    rounded = min(max(light + np.float32(0.5), np.float32(0)), np.float32(FULL))
    return encoded[np.uint32(np.int32(rounded))]


def ink_shares(
    words: Array, shares: Array, weights: Array, starts: Array, encoded: Array, lights: Array
) -> None:
    """Red, green, blue and cover are each a start plus the weighted shares.

    With only three `starts`, it is opaque. `lights` is room for a row of each.
    """
    red = lights[0]
    green = lights[1]
    blue = lights[2]
    cover = lights[3]
    for y in range(len(words)):
        for channel in range(len(starts)):
            light = lights[channel]
            light.fill(starts[channel])
            for ink in range(len(shares)):
                share = shares[ink, y]
                weight = weights[ink, channel]
                for x in range(len(light)):
                    light[x] += share[x] * weight
        row = words[y]
        is_opaque = len(starts) == 3
        if not is_opaque:
            for x in range(len(row)):
                gain = FULL / max(cover[x], 1e-3)
                red[x] *= gain
                green[x] *= gain
                blue[x] *= gain
        for x in range(len(row)):
            word = level(red[x], encoded) << 16 | level(green[x], encoded) << 8
            row[x] = word | level(blue[x], encoded) | 0xFF000000
        if not is_opaque:
            for x in range(len(row)):
                alpha = min(int(cover[x] * (255 / FULL) + 0.5), 255)
                row[x] = packed(premultiplied(spread(row[x] & 0xFFFFFF | alpha << 24)))


def lay_gathered(canvas: Canvas, words: Array, rows: Array, columns: Array) -> None:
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
