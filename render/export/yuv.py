"""Indexed frames to BT.709 4:2:0. Converting the table costs far less than converting pixels."""

from __future__ import annotations

from render.draw.pixels import Indexed, from_words
from render.lazy import Array, np

_RED = 0.2126
_BLUE = 0.0722
# Chroma keeps this many fractional steps until four pixels are averaged.
_FINE = 64


class YuvConverter:
    def __init__(self) -> None:
        luma = np.array([_BLUE, 1 - _RED - _BLUE, _RED, 0])
        blue = (np.eye(4)[0] - luma) / (1 - _BLUE)
        red = (np.eye(4)[2] - luma) / (1 - _RED)
        rows = np.stack([219 * luma, 112 * _FINE * blue, 112 * _FINE * red])
        self.matrix = (rows / 255).astype(np.float32)
        self.offsets = np.array([[16.5], [128 * _FINE + 0.5], [128 * _FINE + 0.5]], np.float32)
        self.entries: Array | None = None

    def _survey(self, entries: Array) -> None:
        """Find the 2 × 2 blocks that show more than one entry: only they need an average."""
        corners = [entries[row::2, column::2].ravel() for row in (0, 1) for column in (0, 1)]
        self.entries = entries
        self.first = corners[0]
        self.mixed = np.flatnonzero(np.any([c != self.first for c in corners[1:]], axis=0))
        self.corners = [corner.take(self.mixed) for corner in corners]

    def __call__(self, frame: Indexed) -> Array:
        if frame.entries is not self.entries:
            self._survey(frame.entries)
        converted = self.matrix @ from_words(frame.table).astype(np.float32).T
        converted += self.offsets
        y, u, v = converted.astype(np.uint16)
        # U and V share a word, so that one gather and one sum serve both.
        both = u | v.astype(np.uint32) << 16
        count = frame.entries.size
        planes = np.empty(count * 3 // 2, np.uint8)
        y.astype(np.uint8).take(frame.entries.ravel(), out=planes[:count], mode="wrap")
        sums = (both << 2).take(self.first, mode="wrap")
        sums[self.mixed] = sum(both.take(corner, mode="wrap") for corner in self.corners)
        sums += 0x00800080
        planes[count:].reshape(2, -1)[:] = from_words(sums)[:, 1::2].T
        return planes
