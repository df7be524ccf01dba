"""Between cairo's premultiplied BGRA and everyone else's RGB(A)."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from render.lazy import Array, np


class Indexed(NamedTuple):
    """A frame as a table of pixels, each one word, and the entry that each place shows."""

    table: Array
    entries: Array

    @classmethod
    def of(cls, pixels: Array) -> Indexed:
        words = to_words(pixels)
        return cls(words.ravel(), np.arange(words.size).reshape(words.shape))


def premultiplied(rgba: Array) -> Array:
    bgra = rgba[..., [2, 1, 0, 3]].astype(np.uint16)
    bgra[..., :3] = (bgra[..., :3] * bgra[..., 3:] + 127) // 255
    return np.ascontiguousarray(bgra, np.uint8)


def flat(rgba: tuple[int, ...], height: int, width: int) -> Array:
    word = premultiplied(np.array(rgba, np.uint8)).view(np.uint32)[0]
    return from_words(np.full((height, width), word, np.uint32))


def from_words(words: Array) -> Array:
    return words.view(np.uint8).reshape(*words.shape, 4)


def to_words(pixels: Array) -> Array:
    return pixels.view(np.uint32)[..., 0]


@cache
def _quotients() -> Array:
    alpha, value = np.ogrid[:256, :256]
    return np.asarray(
        np.minimum((value * 255 + alpha // 2) // np.maximum(alpha, 1), 255).astype(np.uint8).ravel()
    )


def straight(pixels: Array, alpha: bool, out: Array | None = None) -> Array:
    """RGBA that is no longer premultiplied, or RGB for pixels that are known to be opaque."""
    out = np.empty((*pixels.shape[:-1], 4 if alpha else 3), np.uint8) if out is None else out
    if alpha:
        out[..., 3] = pixels[..., 3]
        rows = pixels[..., 3].astype(np.uint16) << 8
    for channel in range(3):
        value = pixels[..., 2 - channel]
        out[..., channel] = _quotients()[rows | value] if alpha else value
    return out
