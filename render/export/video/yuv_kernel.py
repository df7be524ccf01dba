"""The numba kernel that converts a frame to YUV 4:2:0. `yuv.py` explains and compiles it.

numba would widen all integer arithmetic to 64 bits. The casts keep it at 32, so that the compiler
can vectorise the loops eight pixels at a time. A `word` is one BGRA pixel.
"""

from __future__ import annotations

from typing import Any

from numpy import int32, uint8, uint32

from render.base.lazy import Array

# The rows of the matrix for BT.709 in limited range. Each has factors for blue, green and red, and
# then an offset. All are fixed-point numbers with 15 bits of fraction. The 512 is half of a 32nd of
# a level, so that `_weighted_sum` rounds to the nearest 32nd when it shifts.
LUMA = (2032, 20127, 5983, 16 << 15)
BLUE_CHROMA = (14392, -11094, -3298, (128 << 15) + 512)
RED_CHROMA = (-1320, -13072, 14392, (128 << 15) + 512)
# The weight in its block's mean chroma of a pixel that is not red. Pure red weighs 95.
BASE_WEIGHT = 32


def _channels(word: Any) -> tuple[Any, Any, Any]:
    """Return a pixel's blue, green and red."""
    return int32(word & 255), int32(word >> 8 & 255), int32(word >> 16 & 255)


def _apply_row(row: tuple[int, int, int, int], word: Any) -> Any:
    """Return a pixel's luma or one of its chromas, with 15 bits of fraction."""
    blue, green, red = _channels(word)
    return int32(row[0] * blue + row[1] * green + row[2] * red + row[3])


def _chroma_weight(word: Any) -> Any:
    """Return a pixel's weight in its block's mean, which grows with its redness."""
    blue, green, red = _channels(word)
    # Red above green, less a penalty for green above blue, so that orange does not count.
    redness = int32(red - green - 3 * max(int32(green - blue), int32(0)))
    return int32(BASE_WEIGHT + (max(redness, int32(0)) >> 2))


def _weighted_sum(row: tuple[int, int, int, int], upper: Any, lower: Any) -> Any:
    """Return the weighted sum of one chroma of two pixels, in 32nds of a level."""
    total = _chroma_weight(upper) * int32(_apply_row(row, upper) >> 10)
    return int32(total + _chroma_weight(lower) * int32(_apply_row(row, lower) >> 10))


def _repeats_rows_above(words: Array, first: int) -> bool:
    """Return whether the two rows from `first` are the same as the two rows above them."""
    for y in range(first, first + 2):
        row = words[y]
        earlier = words[y - 2]
        differences = uint32(0)
        for x in range(len(row)):
            differences = uint32(differences | row[x] ^ earlier[x])
        if differences:
            return False
    return True


def _copy_row(plane: Array, source: int, target: int) -> None:
    earlier = plane[source]
    row = plane[target]
    for x in range(len(row)):
        row[x] = earlier[x]


def convert(words: Array, offsets: Array, luma: Array, chroma: Array, sums: Array) -> None:
    """Convert one frame with even sides, a row of 2 × 2 blocks at a time.

    Args:
        words: The frame's pixels, height × width.
        offsets: What is added before rounding down, in 256ths of a level, 4 × width.
        luma: Receives the luma, height × width.
        chroma: Receives the blue and the red chroma, 2 × height/2 × width/2.
        sums: Scratch space, 3 × width, for both chromas and the weight of each column of 2 pixels.
    """
    height, width = words.shape
    weights = sums[2]
    # Without dithering, all the offsets are equal.
    is_dithered = offsets[0, 0] != offsets[1, 0]
    for block_row in range(height // 2):
        # Rows often repeat, as in a margin or across a row of large squares.
        if block_row and not is_dithered and _repeats_rows_above(words, 2 * block_row):
            for y in range(2 * block_row, 2 * block_row + 2):
                _copy_row(luma, y - 2, y)
            for plane in range(2):
                _copy_row(chroma[plane], block_row - 1, block_row)
            continue
        # Convert the luma of both rows.
        for y in range(2 * block_row, 2 * block_row + 2):
            row = words[y]
            levels = luma[y]
            rounding = offsets[y % 4]
            for x in range(width):
                levels[x] = uint8(int32(_apply_row(LUMA, row[x]) + (rounding[x] << 7)) >> 15)
        # Sum the weighted chromas down each column.
        upper = words[2 * block_row]
        lower = words[2 * block_row + 1]
        blues = sums[0]
        reds = sums[1]
        for x in range(width):
            above = upper[x]
            below = lower[x]
            blues[x] = _weighted_sum(BLUE_CHROMA, above, below)
            reds[x] = _weighted_sum(RED_CHROMA, above, below)
            weights[x] = _chroma_weight(above) + _chroma_weight(below)
        # Add each pair of columns, and divide by their weight. The extra half keeps a quotient
        # that should be whole from being truncated to the number below.
        rounding = offsets[block_row % 4]
        for plane in range(2):
            totals = sums[plane]
            levels = chroma[plane, block_row]
            for x in range(width // 2):
                total = int32(totals[2 * x] + totals[2 * x + 1]) + 0.5
                mean = int32(total / int32(weights[2 * x] + weights[2 * x + 1]))
                levels[x] = uint8(int32(8 * mean + rounding[x]) >> 8)
