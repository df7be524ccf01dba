"""The kernel that draws copies of outlines from summed-area tables.

An entry of the table is how much of the outline lies above and to the left of that point. A pixel's
coverage is then the difference of the sums at its four corners, wherever it falls on the table.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from render.base.lazy import Array
from render.base.named_tuple import NamedTuple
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
    """Summed-area tables, and the copies that are to be drawn from them."""

    # All the tables, flattened and joined end to end.
    sums: Array
    # For each table: its start in `sums`, its number of columns and its number of rows.
    layouts: Array
    # For each copy: the index of its table, the position of that table's corner on the page, the
    # size of a texel in pixels, and an RGBA word.
    tables: Array
    corners: Array
    texel_sizes: Array
    colours: Array


def table_position(texels: float, count: int) -> tuple[int, float]:
    """Return the entry before a position on one axis, and the fraction of the way to the next."""
    position = min(max(texels, 0.0), count - 1.0)
    entry = min(int(position), count - 2)
    return entry, position - entry


class StampColumns(NamedTuple):
    """Scratch space, with one value for each vertical edge between pixels."""

    # The edge's position on the table, from `table_position`.
    entries: Array
    fractions: Array
    # The summed area at this edge on the previous row.
    above: Array


def draw_stamps(canvas: PixelBuffer, stamps: Stamps, replaces: bool, columns: StampColumns) -> None:
    """Draw each copy. It overwrites what it covers if `replaces`, and is otherwise composited."""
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
            columns.entries[x], columns.fractions[x] = table_position(
                (left + x - corner_x) / size, width
            )
        # Each step finds the sum at a pixel's bottom right corner.
        for y in range(top, bottom + 1):
            table_row, down = table_position((y - corner_y) / size, height)
            upper = stamps.sums[start + table_row * width :]
            lower = upper[width:]
            row = canvas.words[max(y - 1 - canvas.y, 0), left - canvas.x :]
            strip_before = 0.0
            for x in range(edges):
                entry = columns.entries[x]
                total = interpolate(upper, entry, columns.fractions[x]) * (1 - down)
                total += interpolate(lower, entry, columns.fractions[x]) * down
                strip = total - columns.above[x]
                columns.above[x] = total
                covered = int((strip - strip_before) * to_256ths + 0.5)
                strip_before = strip
                if x > 0 and y > top and covered > 0:
                    under = spread(row[x - 1])
                    whole = ink if hides else over(ink, under)
                    row[x - 1] = packed(mixed(under, whole, min(covered, 256)))


def interpolate(sums: Array, entry: Any, fraction: float) -> Any:
    """Return the value that is a `fraction` of the way from one entry of a table to the next."""
    return sums[entry] + (sums[entry + np.uint32(1)] - sums[entry]) * fraction
