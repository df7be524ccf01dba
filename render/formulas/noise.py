"""Random numbers and smooth noise that depend only on a position and a seed.

Each function takes numbers or arrays alike, and can be compiled into a kernel. They use only
integers and the operations that IEEE 754 rounds exactly, so every machine gets the same values.
"""

from __future__ import annotations

from typing import Any

import numpy as np

_WORD = 2**32 - 1
# Spreads the values over most of 0..1.
_CONTRAST = 5.0
# The rates at which gradients turn, in turns for each unit of the fourth coordinate. They make the
# noise change about as fast along that axis as along the others.
_SLOWEST_TURN = 0.1
_TURN_SPREAD = 0.65


def scrambled(word: Any) -> Any:
    """Mix a 32-bit word, so that each bit of the result depends on every bit of the input.

    This is a xorshift-multiply hash. No product passes 2^63, so signed 64-bit integers hold it.
    """
    word = (word ^ word >> 16) * 0x21F0AAAD & _WORD
    word = (word ^ word >> 15) * 0x735A2D97 & _WORD
    return word ^ word >> 15


def hashed(word: Any, number: Any) -> Any:
    """Combine a 32-bit hash with the low 32 bits of one more number."""
    return scrambled((word + 0x9E3779B9 ^ number) & _WORD)


def seed_word(seed: Any) -> Any:
    """Reduce a seed of up to 64 bits to a 32-bit hash."""
    return hashed(scrambled(seed >> 32), seed)


def random_at(x: Any, y: Any, seed: Any) -> Any:
    """Return the random number of the cell (x, y), uniform from 0 up to 1."""
    return hashed(hashed(seed_word(seed), x), y) / 2.0**32


def _fade(t: Any) -> Any:
    """Perlin's quintic easing, whose first two derivatives are zero at 0 and at 1."""
    return t * t * t * (t * (t * 6 - 15) + 10)


def _cosine(turns: Any) -> Any:
    """Return nearly the cosine of an angle in turns, by easing a triangle wave with a cubic."""
    triangle = 4 * np.abs(turns - np.floor(turns) - 0.5) - 1
    return triangle * (3 - triangle * triangle) / 2


def _rise(word: Any, x: Any, y: Any, z: Any) -> Any:
    """Return the rise over an offset, of the gradient in a word's three fields of ten bits."""
    rise = ((word & 1023) - 511.5) * x
    rise = rise + ((word >> 10 & 1023) - 511.5) * y
    return rise + ((word >> 20 & 1023) - 511.5) * z


def noise(a: Any, b: Any, c: Any, d: Any, seed: Any, has_d: bool) -> Any:
    """Return Ken Perlin's gradient noise at the point (a, b, c, d), from 0 to 1.

    Each corner of the cube around the point has a random gradient, and their contributions are
    blended. The lattice of cubes is rotated and shifted. Upright, the noise would be 0.5 on every
    square of the board, and would show its grid. Rotated so that none of its axes lies along a row
    of squares, it does neither.

    The fourth coordinate turns each gradient towards a second random one, at a random rate of its
    own. That needs half the corners of a lattice in four dimensions, and no value of `d` is
    special, so a film does not pulse. Where every `d` is 0, a false `has_d` saves the work.
    """
    x = 0.6914 * a - 0.4412 * b + 0.5721 * c + 0.3183
    y = 0.5837 * a + 0.8078 * b - 0.0824 * c + 0.5772
    z = -0.4258 * a + 0.3909 * b + 0.8160 * c + 0.6931
    i = np.int64(np.floor(x) % 2.0**32)
    j = np.int64(np.floor(y) % 2.0**32)
    k = np.int64(np.floor(z) % 2.0**32)
    x = x - np.floor(x)
    y = y - np.floor(y)
    z = z - np.floor(z)
    fade_x = _fade(x)
    fade_y = _fade(y)
    fade_z = _fade(z)
    total = 0.0
    for right in range(2):
        word_x = hashed(seed_word(seed), i + right)
        weight_x = fade_x if right else 1 - fade_x
        for up in range(2):
            word_y = hashed(word_x, j + up)
            weight_y = weight_x * (fade_y if up else 1 - fade_y)
            for back in range(2):
                word = hashed(word_y, k + back)
                rise = _rise(word, x - right, y - up, z - back)
                if has_d:
                    second = hashed(word, 1)
                    turns = d * (_SLOWEST_TURN + hashed(word, 2) * (_TURN_SPREAD / 2.0**32))
                    second_rise = _rise(second, x - right, y - up, z - back)
                    rise = rise * _cosine(turns) + second_rise * _cosine(turns - 0.25)
                total = total + rise * weight_y * (fade_z if back else 1 - fade_z)
    # The last line squeezes this value smoothly into the range 0 to 1.
    value = total * (_CONTRAST / 1024)
    return 0.5 + 0.5 * value / np.sqrt(1 + value * value)
