"""Arithmetic on pixels, on all four channels at once.

A pixel is spread over 64 bits, with each channel in a lane of 16 bits, so that one multiplication
scales every channel. The technique is known as SWAR: SIMD within a register.

Products are unsigned, because the alpha lane then reaches the highest bit. numba tells the compiler
that signed arithmetic never overflows, and the compiler drops that bit where it suits.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from render.base.lazy import Array
from render.base.named_tuple import NamedTuple

# A mask of the low byte of each lane.
_LANES = 0x00FF00FF00FF00FF
# 128 in each lane, for rounding before a division by 256.
_HALVES = 0x0080008000800080


class PixelBuffer(NamedTuple):
    """The pixels that a kernel draws on. All the coordinates are on the page."""

    # Rows × columns.
    words: Array
    # The position of the first word.
    x: int
    y: int
    # The rectangle that may be drawn on, excluding `right` and `bottom`.
    left: int
    top: int
    right: int
    bottom: int


def spread(word: Any) -> Any:
    """Spread a BGRA word into lanes: blue, red, green and alpha, from the lowest bits up."""
    wide = np.int64(word)
    return (wide | wide << 24) & _LANES


def spread_rgba(word: Any) -> Any:
    """Spread an RGBA word into the same lanes as `spread` gives."""
    wide = np.int64(word)
    return spread(wide & 0xFF00FF00 | (wide & 0xFF) << 16 | wide >> 16 & 0xFF)


def packed(lanes: Any) -> Any:
    """Pack lanes back into a BGRA word."""
    return np.uint32(lanes | lanes >> 24)


def alpha_of(lanes: Any) -> Any:
    """Return the alpha lane, from 0 to 255."""
    return lanes >> 48


def mixed(first: Any, second: Any, weight: Any) -> Any:
    """Interpolate between two spread pixels. `weight` is the fraction of `second`, in 256ths."""
    change = np.uint64(second - first) * np.uint64(weight)
    return _high_bytes((np.uint64(first) << 8) + change + np.uint64(_HALVES))


def premultiplied(lanes: Any) -> Any:
    """Multiply the colour lanes by the alpha lane."""
    alpha = alpha_of(lanes)
    if alpha == 255:
        return lanes
    return mixed(0, lanes | 255 << 48, alpha + (alpha >> 7))


def over(upper: Any, lower: Any) -> Any:
    """Composite one spread, premultiplied pixel over another, with Porter and Duff's OVER."""
    alpha = alpha_of(upper)
    products = np.uint64(lower) * np.uint64(255 - alpha) + np.uint64(_HALVES)
    # Adding a 256th of each product turns the division by 256 into one by 255.
    return upper + _high_bytes(products + np.uint64(_high_bytes(products)))


def _high_bytes(products: Any) -> Any:
    """Divide each lane of an unsigned number by 256, and return the result as a spread pixel."""
    return np.int64(products >> 8) & _LANES
