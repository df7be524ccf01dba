"""The steps of glow and grain that visit every pixel. `Rasteriser` describes their arguments."""

from __future__ import annotations

import numpy as np

from render.base.lazy import Array


def gather_light(light: Array, top: int, words: Array, oversampling: int, table: Array) -> None:
    """Add the mean light of each square of `oversampling`² words to `light`, from row `top`."""
    fraction = np.float32(1 / (oversampling * oversampling))
    for y in range(len(words)):
        row = words[y]
        for x in range(len(row)):
            word = row[x]
            if word:
                alpha = word >> 24 << 8
                for channel in range(3):
                    value = table[alpha | word >> 8 * channel & 255]
                    light[channel, top + y // oversampling, x // oversampling] += value * fraction


def add_light(
    pixels: Array, corner: tuple[int, int], light: Array, dither: Array, tables: tuple[Array, Array]
) -> None:
    """Add linear light to opaque pixels, from `corner`. Each row of `pixels` is a row of bytes."""
    to_light, to_levels = tables
    left, top = corner
    brightest = np.uint32(len(to_levels) - 1)
    for y in range(len(light)):
        row = pixels[top + y, 4 * left :]
        for x in range(light.shape[1]):
            total = np.uint32(np.int32(max(light[y, x], np.float32(0))) + to_light[row[x]])
            row[x] = (to_levels[min(total, brightest)] + dither[y, x]) >> 8


def add_grain(words: Array, corner: tuple[int, int], texture: Array, table: Array) -> None:
    """Apply a texture to opaque pixels, from `corner`."""
    left, top = corner
    for y in range(len(texture)):
        row = words[top + y, left:]
        for x in range(texture.shape[1]):
            levels = table[256 * texture[y, x] :]
            word = row[x]
            colour = levels[word & 255] | levels[word >> 8 & 255] << 8
            row[x] = colour | levels[word >> 16 & 255] << 16 | 0xFF000000
