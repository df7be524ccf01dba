"""Between cairo's premultiplied BGRA and everyone else's RGB(A)."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple, TypeAlias

from render.base.colour import Rgba
from render.base.lazy import Array, np

# Rows × columns × 4 bytes, in cairo's order: premultiplied blue, green, red and alpha.
Pixels: TypeAlias = Array
# The same memory, with each pixel as one 32-bit word.
Words: TypeAlias = Array


class Indexed(NamedTuple):
    """A frame as a table of pixels, each one word, and the entry that each place shows."""

    table: Words
    entries: Array

    @classmethod
    def of(cls, pixels: Pixels) -> Indexed:
        words = to_words(pixels)
        return cls(words.ravel(), np.arange(words.size).reshape(words.shape))


def premultiply(rgba: Rgba) -> Pixels:
    bgra = rgba[..., [2, 1, 0, 3]].astype(np.uint16)
    bgra[..., :3] = (bgra[..., :3] * bgra[..., 3:] + 127) // 255
    return np.ascontiguousarray(bgra, np.uint8)


def flat(rgba: tuple[int, ...], height: int, width: int) -> Pixels:
    word = premultiply(np.array(rgba, np.uint8)).view(np.uint32)[0]
    return from_words(np.full((height, width), word, np.uint32))


def from_words(words: Words) -> Pixels:
    return words.view(np.uint8).reshape(*words.shape, 4)


def to_words(pixels: Pixels) -> Words:
    return pixels.view(np.uint32)[..., 0]


def is_opaque(pixels: Pixels) -> bool:
    return bool(to_words(pixels).min() >> 24 == 255)


@cache
def _quotients() -> Array:
    """At alpha × 256 + value, that value with its alpha divided out."""
    alpha, value = np.ogrid[:256, :256]
    quotients = (value * 255 + alpha // 2) // np.maximum(alpha, 1)
    return np.asarray(np.minimum(quotients, 255).astype(np.uint8).ravel())


def unpremultiply(pixels: Pixels, alpha: bool, out: Array | None = None) -> Rgba:
    """RGBA that is no longer premultiplied, or RGB for pixels that are known to be opaque."""
    if out is None:
        out = np.empty((*pixels.shape[:-1], 4 if alpha else 3), np.uint8)
    if not alpha:
        for channel in range(3):
            out[..., channel] = pixels[..., 2 - channel]
        return out
    out[..., 3] = pixels[..., 3]
    rows = pixels[..., 3].astype(np.uint16) << 8
    for channel in range(3):
        out[..., channel] = _quotients()[rows | pixels[..., 2 - channel]]
    return out


def bayer(left: int, width: int) -> Array:
    """Four rows of Bayer's ordered pattern, from a column on, as thresholds out of 256."""
    pattern = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]], np.uint8)
    return np.asarray(pattern[:, np.arange(left, left + width) % 4] * 16 + 8)


def least_alphas(before: Pixels, after: Pixels) -> Array:
    """For each pixel, the alpha of the clearest colour that turns the one into the other."""
    needed = _alphas_needed().take(before.astype(np.uint16) << 8 | after)
    return np.asarray(np.maximum.reduce([needed[..., channel] for channel in range(4)]))


@cache
def _alphas_needed() -> Array:
    """At before × 256 + after: how much white or black it takes to get from one to the other."""
    before, after = np.ogrid[:256, :256]
    room = np.where(after > before, 255 - before, before)
    alphas = np.ceil(255 * np.abs(after - before) / np.maximum(room, 1))
    return np.asarray(alphas.astype(np.uint8).ravel())


def reduced(pixels: Pixels, width: float, height: float) -> Pixels:
    """No larger than it is to be shown."""
    from PIL import Image

    if width >= pixels.shape[1]:
        return pixels
    size = (max(1, round(width)), max(1, round(height)))
    image = Image.frombuffer("RGBa", pixels.shape[1::-1], pixels.tobytes(), "raw", "RGBa", 0, 1)
    smaller = np.array(image.resize(size, Image.Resampling.LANCZOS))
    return np.asarray(np.minimum(smaller, smaller[..., 3:]))
