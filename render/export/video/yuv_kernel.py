"""The compiled twin of `yuv.py`. Its 32-bit casts let eight pixels go at a time."""

from __future__ import annotations

from typing import Any

from numpy import int32, uint8, uint32

from render.base.lazy import Array

# BT.709 in limited range: for blue, green and red, and then an offset. All are in 2^15ths.
LUMA = (2032, 20127, 5983, 16 << 15)
BLUE_CHROMA = (14392, -11094, -3298, (128 << 15) + 512)
RED_CHROMA = (-1320, -13072, 14392, (128 << 15) + 512)
PLAIN_WEIGHT = 32


def channels(word: Any) -> tuple[Any, Any, Any]:
    return int32(word & 255), int32(word >> 8 & 255), int32(word >> 16 & 255)


def product(row: tuple[int, int, int, int], word: Any) -> Any:
    blue, green, red = channels(word)
    return int32(row[0] * blue + row[1] * green + row[2] * red + row[3])


def weight_of(word: Any) -> Any:
    blue, green, red = channels(word)
    redness = int32(red - green - 3 * max(int32(green - blue), int32(0)))
    return int32(PLAIN_WEIGHT + (max(redness, int32(0)) >> 2))


def weighted_sum(row: tuple[int, int, int, int], upper: Any, lower: Any) -> Any:
    total = weight_of(upper) * int32(product(row, upper) >> 10)
    return int32(total + weight_of(lower) * int32(product(row, lower) >> 10))


def repeats(words: Array, first: int) -> bool:
    """Whether two rows are as the two above them."""
    for y in range(first, first + 2):
        row = words[y]
        earlier = words[y - 2]
        differences = uint32(0)
        for x in range(len(row)):
            differences = uint32(differences | row[x] ^ earlier[x])
        if differences:
            return False
    return True


def copy_row(plane: Array, source: int, target: int) -> None:
    earlier = plane[source]
    row = plane[target]
    for x in range(len(row)):
        row[x] = earlier[x]


def convert(words: Array, thresholds: Array, luma: Array, chroma: Array, sums: Array) -> None:
    """`sums` is room for the two chromas and the weight of each column of two pixels."""
    height, width = words.shape
    weights = sums[2]
    is_dithered = thresholds[0, 0] != thresholds[1, 0]
    for block in range(height // 2):
        # As in a margin, or across a row of large squares.
        if block and not is_dithered and repeats(words, 2 * block):
            for y in range(2 * block, 2 * block + 2):
                copy_row(luma, y - 2, y)
            for plane in range(2):
                copy_row(chroma[plane], block - 1, block)
            continue
        for y in range(2 * block, 2 * block + 2):
            row = words[y]
            levels = luma[y]
            rounding = thresholds[y % 4]
            for x in range(width):
                levels[x] = uint8(int32(product(LUMA, row[x]) + (rounding[x] << 7)) >> 15)
        upper = words[2 * block]
        lower = words[2 * block + 1]
        blues = sums[0]
        reds = sums[1]
        for x in range(width):
            above = upper[x]
            below = lower[x]
            blues[x] = weighted_sum(BLUE_CHROMA, above, below)
            reds[x] = weighted_sum(RED_CHROMA, above, below)
            weights[x] = weight_of(above) + weight_of(below)
        rounding = thresholds[block % 4]
        for plane in range(2):
            totals = sums[plane]
            levels = chroma[plane, block]
            for x in range(width // 2):
                total = int32(totals[2 * x] + totals[2 * x + 1]) + 0.5
                mean = int32(total / int32(weights[2 * x] + weights[2 * x + 1]))
                levels[x] = uint8(int32(8 * mean + rounding[x]) >> 8)
