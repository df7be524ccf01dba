"""Pixel arrays, and conversions between cairo's premultiplied BGRA and ordinary RGB or RGBA."""

from __future__ import annotations

from functools import cache
from typing import TypeAlias

from render.base.colour import Rgba
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple

# Rows × columns × 4 bytes, in cairo's order: premultiplied blue, green, red and alpha.
Pixels: TypeAlias = Array
# The same memory, with each pixel as one 32-bit word.
Words: TypeAlias = Array
# The blend modes, as in CSS, where `add` is called plus-lighter. All but `normal` are also the
# names of cairo's operators.
BLENDS = ("normal", "multiply", "screen", "add", "darken", "lighten", "overlay", "difference")


class Indexed(NamedTuple):
    """A frame in indexed colour: a table of pixel values, and an index into it for each pixel."""

    table: Words
    # Rows × columns of indices into `table`.
    entries: Array

    @classmethod
    def of(cls, pixels: Pixels) -> Indexed:
        """Wrap ordinary pixels, giving each one its own entry in the table."""
        words = to_words(pixels)
        return cls(words.ravel(), np.arange(words.size).reshape(words.shape))


def premultiply(rgba: Rgba) -> Pixels:
    """Convert RGBA bytes to cairo's premultiplied BGRA."""
    bgra = rgba[..., [2, 1, 0, 3]].astype(np.uint16)
    bgra[..., :3] = (bgra[..., :3] * bgra[..., 3:] + 127) // 255
    return np.ascontiguousarray(bgra, np.uint8)


def solid_pixels(rgba: tuple[int, ...], height: int, width: int) -> Pixels:
    """Return an image that is filled with one colour."""
    word = premultiply(np.array(rgba, np.uint8)).view(np.uint32)[0]
    return from_words(np.full((height, width), word, np.uint32))


def from_words(words: Words) -> Pixels:
    """View 32-bit words as pixels of four bytes, without copying."""
    return words.view(np.uint8).reshape(*words.shape, 4)


def to_words(pixels: Pixels) -> Words:
    """View pixels, or any contiguous colours of four bytes, as 32-bit words, without copying."""
    return pixels.view(np.uint32)[..., 0]


def is_opaque(pixels: Pixels) -> bool:
    """Return whether every pixel has full alpha."""
    return bool(to_words(pixels).min() >> 24 == 255)


@cache
def _quotients() -> Array:
    """Return a lookup table whose entry at alpha × 256 + value is that value, unpremultiplied."""
    alpha, value = np.ogrid[:256, :256]
    quotients = (value * 255 + alpha // 2) // np.maximum(alpha, 1)
    return np.asarray(np.minimum(quotients, 255).astype(np.uint8).ravel())


def unpremultiply(pixels: Pixels, alpha: bool, out: Array | None = None) -> Rgba:
    """Convert cairo's pixels to ordinary RGBA. Without `alpha`, opaque pixels become RGB."""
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
    """Return four rows of Bayer's ordered dither, from column `left`, as thresholds out of 256."""
    pattern = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]], np.uint8)
    return np.asarray(pattern[:, np.arange(left, left + width) % 4] * 16 + 8)


def least_alphas(before: Pixels, after: Pixels) -> Array:
    """Return, for each pixel, the lowest alpha of an overlay that turns `before` into `after`."""
    needed = _alphas_needed().take(before.astype(np.uint16) << 8 | after)
    return np.asarray(np.maximum.reduce([needed[..., channel] for channel in range(4)]))


@cache
def _alphas_needed() -> Array:
    """Return a lookup table of the alpha of white or black that turns one level into another.

    Its index is before × 256 + after.
    """
    before, after = np.ogrid[:256, :256]
    room = np.where(after > before, 255 - before, before)
    alphas = np.ceil(255 * np.abs(after - before) / np.maximum(room, 1))
    return np.asarray(alphas.astype(np.uint8).ravel())


def downscaled(pixels: Pixels, width: float, height: float) -> Pixels:
    """Shrink an image to the size at which it will be shown. It is never enlarged."""
    from PIL import Image

    if width >= pixels.shape[1]:
        return pixels
    size = (max(1, round(width)), max(1, round(height)))
    image = Image.frombuffer("RGBa", pixels.shape[1::-1], pixels.tobytes(), "raw", "RGBa", 0, 1)
    smaller = np.array(image.resize(size, Image.Resampling.LANCZOS))
    # The Lanczos filter can overshoot, but a premultiplied colour must not exceed its alpha.
    return np.asarray(np.minimum(smaller, smaller[..., 3:]))


def neighbourhood_max(values: Array) -> Array:
    """Return the largest of each 3 × 3 values. The result lacks the outermost rows and columns."""
    tall = np.maximum.reduce([values[:-2], values[1:-1], values[2:]])
    return np.asarray(np.maximum.reduce([tall[:, :-2], tall[:, 1:-1], tall[:, 2:]]))
