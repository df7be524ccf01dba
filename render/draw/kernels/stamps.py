"""Copies of one outline, read from a table of its summed areas.

An entry of the table is how much of the outline lies above and to the left of that point. A pixel's
coverage is then the difference of the sums at its four corners, wherever it falls on the table.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from render.base.lazy import Array
from render.draw.kernels.blend import (
    PixelBuffer,
    alpha_of,
    mixed,
    over,
    packed,
    premultiplied,
    spread,
    spread_rgba,
)


class Stamps(NamedTuple):
    """`sums` is all the tables, end to end. For each of those, `layouts` has where it starts, its
    columns and its rows.

    Each copy has a table, the place of that table's corner, a texel's size, and an RGBA word.
    """

    sums: Array
    layouts: Array
    tables: Array
    corners: Array
    texel_sizes: Array
    colours: Array


def on_table(texels: float, count: int) -> tuple[int, float]:
    """The entry before a place, and the share of the way to the next."""
    place = min(max(texels, 0.0), count - 1.0)
    entry = min(int(place), count - 2)
    return entry, place - entry


class Columns(NamedTuple):
    """Room for work: for each edge between pixels, its place on the table, and the sum above."""

    entries: Array
    fractions: Array
    above: Array


def draw_stamps(canvas: PixelBuffer, stamps: Stamps, replaces: bool, columns: Columns) -> None:
    for copy in range(len(stamps.tables)):
        start, width, height = stamps.layouts[stamps.tables[copy]]
        corner_x, corner_y = stamps.corners[copy]
        size = stamps.texel_sizes[copy]
        left = max(math.floor(corner_x), canvas.left)
        top = max(math.floor(corner_y), canvas.top)
        edges = min(math.ceil(corner_x + (width - 1) * size), canvas.right) - left + 1
        bottom = min(math.ceil(corner_y + (height - 1) * size), canvas.bottom)
        ink = premultiplied(spread_rgba(stamps.colours[copy]))
        hides = replaces or alpha_of(ink) == 255
        to_256ths = size * size * 256 / 255
        for x in range(edges):
            columns.entries[x], columns.fractions[x] = on_table((left + x - corner_x) / size, width)
        # Each step finds the sum at a pixel's bottom right corner.
        for y in range(top, bottom + 1):
            table_row, down = on_table((y - corner_y) / size, height)
            upper = stamps.sums[start + table_row * width :]
            lower = upper[width:]
            row = canvas.words[max(y - 1 - canvas.y, 0), left - canvas.x :]
            strip_before = 0.0
            for x in range(edges):
                entry = columns.entries[x]
                total = between(upper, entry, columns.fractions[x]) * (1 - down)
                total += between(lower, entry, columns.fractions[x]) * down
                strip = total - columns.above[x]
                columns.above[x] = total
                covered = int((strip - strip_before) * to_256ths + 0.5)
                strip_before = strip
                if x > 0 and y > top and covered > 0:
                    under = spread(row[x - 1])
                    whole = ink if hides else over(ink, under)
                    row[x - 1] = packed(mixed(under, whole, min(covered, 256)))


def between(sums: Array, entry: Any, fraction: float) -> Any:
    return sums[entry] + (sums[entry + np.uint32(1)] - sums[entry]) * fraction
