"""Frames to palette indices. A film repeats its colours, so each is matched only once."""

from __future__ import annotations

from render.base.lazy import Array, np
from render.draw.pixels import Indexed, bayer, from_words, to_words, unpremultiply

CLEAR = 255
_MATCHED_AT_ONCE = 2048


def dither_thresholds(width: int, height: int) -> Array:
    """Bayer's ordered pattern. It holds still from frame to frame, and so compresses well."""
    return np.asarray(bayer(0, width)[np.arange(height) % 4].ravel())


class Quantiser:
    """`palette` is 256 × RGBA, whose last entry is kept for transparency.

    A pixel is clear where its alpha is below its threshold: one for all, or one for each pixel.
    """

    def __init__(self, palette: Array, transparent: bool, thresholds: Array | int) -> None:
        self.thresholds = thresholds
        self.transparent = transparent
        # ffmpeg reads a frame's palette after its indices, as BGRA.
        self.trailer = palette[:, [2, 1, 0, 3]].ravel()
        bgr = palette[:CLEAR, 2::-1].astype(np.float32)
        self.doubled = -2 * bgr.T
        self.lengths = (bgr * bgr).sum(axis=1)
        # For each 24-bit colour, 1 + its index, or 0 until it is seen. Unseen pages take no memory.
        self.known = np.zeros(2**24, np.uint8)

    def __call__(self, frame: Array | Indexed) -> Array:
        """A frame as ffmpeg reads it."""
        if isinstance(frame, Indexed) and not self.transparent:
            indices = self._indices(frame.table).take(frame.entries.ravel(), mode="wrap")
        elif isinstance(frame, Indexed):
            indices = self._indices(frame.table.take(frame.entries.ravel()))
        else:
            indices = self._indices(to_words(frame).ravel())
        return np.concatenate([indices, self.trailer])

    def _indices(self, words: Array) -> Array:
        if self.transparent:
            words = to_words(unpremultiply(from_words(words), True).take([2, 1, 0, 3], axis=1))
        colours = np.bitwise_and(words, 0xFFFFFF, dtype=np.intp)
        indices = self.known.take(colours, mode="wrap")
        if len(unseen := np.flatnonzero(indices == 0)):
            new = colours.take(unseen)
            self._learn(new)
            indices[unseen] = self.known.take(new)
        indices -= 1
        if self.transparent:
            indices[words >> 24 < self.thresholds] = CLEAR
        return indices

    def _learn(self, colours: Array) -> None:
        colours = np.sort(colours.astype(np.uint32))
        colours = colours[np.diff(colours, append=np.uint32(2**24)) != 0]
        for start in range(0, len(colours), _MATCHED_AT_ONCE):
            own = colours[start : start + _MATCHED_AT_ONCE]
            distances = from_words(own)[:, :3].astype(np.float32) @ self.doubled
            distances += self.lengths
            self.known[own] = 1 + distances.argmin(axis=1)
