"""Arithmetic on pixels. Spread over 64 bits, all four channels take one multiplication."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from render.base.lazy import Array

_LANES = 0x00FF00FF00FF00FF
_HALVES = 0x0080008000800080


class PixelBuffer(NamedTuple):
    """Rows × columns of words, whose first is at `x`, `y` on the page.

    Only from `left` and `top`, up to `right` and `bottom`, may the page be drawn on.
    """

    words: Array
    x: int
    y: int
    left: int
    top: int
    right: int
    bottom: int


def spread(word: Any) -> Any:
    """Blue, red, green and alpha, from the lowest bits up, in 16 bits each."""
    wide = np.int64(word)
    return (wide | wide << 24) & _LANES


def spread_rgba(word: Any) -> Any:
    wide = np.int64(word)
    return spread(wide & 0xFF00FF00 | (wide & 0xFF) << 16 | wide >> 16 & 0xFF)


def packed(lanes: Any) -> Any:
    return np.uint32(lanes | lanes >> 24)


def alpha_of(lanes: Any) -> Any:
    return lanes >> 48


def mixed(first: Any, second: Any, weight: Any) -> Any:
    """`weight` is the second's share, in 256ths."""
    return ((first << 8) + (second - first) * weight + _HALVES) >> 8 & _LANES


def premultiplied(lanes: Any) -> Any:
    alpha = alpha_of(lanes)
    if alpha == 255:
        return lanes
    return mixed(0, lanes | 255 << 48, alpha + (alpha >> 7))


def over(upper: Any, lower: Any) -> Any:
    alpha = alpha_of(upper)
    products = lower * (255 - alpha) + _HALVES
    return upper + ((products + (products >> 8 & _LANES)) >> 8 & _LANES)
