"""A board's cells at every zoom, as an image pyramid (a mipmap).

A picture of a large board averages many cells in each pixel. Doing that afresh for each frame would
take time in proportion to the board, so the cells are reduced once, into levels. A texel on level k
stands for 2^k × 2^k cells, and holds, for each channel, the fraction of them that the channel
covers. A frame reads only the level whose texels are a little smaller than its pixels, and so costs
the same at any zoom. Each level is made from the one below when it is first asked for. Levels too
large to keep are never made whole: the part in view comes straight from the board, in one read, and
is kept as a *window* for the picture's other strips and for the next frames.
"""

from __future__ import annotations

from _thread import RLock
from collections.abc import Callable
from copy import copy
from typing import NamedTuple, TypeAlias

from render.base.lattices import Box
from render.base.lazy import Array, np

# Fractions are held as whole numbers up to this. With 10-bit weights every sum is exact in float32,
# so pixels cannot depend on the order in which a matrix product adds.
FULL = 2**14 - 1
# The size of the largest level that is stored.
_KEPT_BYTES = 260_000_000
# A level is made from this many texels of the finer level at a time.
_BAND_TEXELS = 1_000_000
# A board whose finest level that can be stored is this coarse is *huge*. Making the other levels
# from that one would take longer than reading them, so it stores none.
_HUGE_FROM_LEVEL = 7
# How many windows are kept, and how many texels beyond a view a filter may read.
_WINDOWS = 3
_FILTER_REACH = 24
# A level coarser than any that is asked for, which is used to store none.
_NO_LEVEL = 64

# Channels × rows × columns, from 0 to FULL, with row 0 at the bottom.
Fractions: TypeAlias = Array


class Texels(NamedTuple):
    """A rectangle of texels from one level of a pyramid."""

    box: Box
    # Channels × rows × columns, covering `box`.
    values: Array
    # The value of a texel that is completely covered.
    full: float


class Pyramid:
    """The levels of one board, which are computed on demand. It is safe on any thread."""

    def __init__(
        self,
        box: Box,
        channels: int,
        read: Callable[[int, Box], Texels],
        value_bytes: int = 2,
        keep: bool = True,
    ) -> None:
        """`box` bounds the cells, and `read` returns the texels for a level and a box on it.

        `value_bytes` is the size of one value from `read` on the finest levels. Without `keep`, no
        level is stored.
        """
        self.box = box
        self.channels = channels
        self._read = read
        self._levels: dict[int, Texels] = {}
        self._lock = RLock()
        # The cells that the picture shows, if that is known.
        self._in_view: Box | None = None
        # The latest windows, each with its level. The oldest is first.
        self._windows: list[tuple[int, Texels]] = []
        self._is_slow_to_read = keep
        self._finest_kept = 0 if keep else _NO_LEVEL
        while box.coarser(self._finest_kept).area * channels * value_bytes > _KEPT_BYTES:
            self._finest_kept += 1
            if self._finest_kept > 3:  # A count of 4^4 cells does not fit in a byte.
                value_bytes = 2
        self.is_huge = keep and self._finest_kept >= _HUGE_FROM_LEVEL
        if self.is_huge:
            self._finest_kept = _NO_LEVEL

    def showing(self, cells: Box) -> Pyramid:
        """Return the same pyramid, which expects to be asked for the texels over a box of cells."""
        pyramid = copy(self)
        pyramid._in_view = cells
        return pyramid

    def texels(self, level: int, box: Box) -> Texels | None:
        """Return texels that cover at least the occupied part of `box`, or None if none is."""
        is_kept = level >= self._finest_kept
        held = self._level(level).box if is_kept else self.box.coarser(level)
        overlap = box.within(held)
        if not overlap.area:
            return None
        if is_kept:
            return self._level(level)
        if self._in_view and self._is_slow_to_read:
            return self._window(level, overlap, self._in_view)
        return self._read_compactly(level, overlap)

    def fractions(self, level: int, box: Box) -> Fractions:
        """Return the fractions on exactly this box of a level, with zeros beyond the board."""
        fractions = np.zeros((self.channels, *box.shape), np.float32)
        texels = self.texels(level, box)
        if texels is None:
            return fractions
        overlap = box.within(texels.box)
        inner = fractions[:, *overlap.slices(box)]
        values = texels.values[:, *overlap.slices(texels.box)]
        np.multiply(values, np.float32(FULL / texels.full), out=inner)
        if FULL % texels.full:
            np.rint(inner, out=inner)
        return fractions

    def _window(self, level: int, box: Box, in_view: Box) -> Texels:
        """Return a window that covers a box, reading one if there is none."""
        with self._lock:
            earlier = [window for its_level, window in self._windows if its_level == level]
            for window in earlier:
                if box.within(window.box) == box:
                    return window
            del self._windows[: 1 - _WINDOWS]
            view = in_view.coarser(level).grown(_FILTER_REACH)
            window = self._read_compactly(level, self._window_box(level, box, view, bool(earlier)))
            self._windows.append((level, window))
            return window

    def _window_box(self, level: int, box: Box, view: Box, has_moved: bool) -> Box:
        """Choose a window around a box: the whole view if that fits, or else a band of it.

        A view that has moved will move again, so it is given as wide a margin as fits.
        """
        most_texels = _KEPT_BYTES // (2 * self.channels)
        board = self.box.coarser(level)
        longer = max(view.shape)
        for margin in (longer // 8, longer // 20, 0) if has_moved else (0,):
            window = _around_both(box, view.grown(margin)).within(board)
            if window.area <= most_texels:
                return window
        # Strips are drawn from the top down, but each is read from its bottom up.
        rows = most_texels // window.shape[1]
        top = min(window.top, box.top + rows // 4)
        return _around_both(box, window._replace(bottom=max(window.bottom, top - rows), top=top))

    def _read_compactly(self, level: int, box: Box) -> Texels:
        """Read texels from the board, as values of at most 16 bits."""
        texels = self._read(level, box)
        if texels.values.itemsize <= 2:
            return texels
        values = np.empty(texels.values.shape, np.uint16)
        for band in box.bands(max(1, _BAND_TEXELS // box.shape[1])):
            counts = texels.values[:, *band.slices(box)].astype(np.float32)
            values[:, *band.slices(box)] = counts * np.float32(FULL / texels.full) + 0.5
        return Texels(box, values, FULL)

    def _level(self, level: int) -> Texels:
        """Return a whole stored level, computing it first if necessary."""
        with self._lock:
            if level in self._levels:
                return self._levels[level]
            if level == self._finest_kept:
                self._levels[level] = self._read(level, self.box.coarser(level))
            else:
                self._levels[level] = self._halved(level)
            return self._levels[level]

    def _halved(self, level: int) -> Texels:
        """Compute a level from the next finer one, with the binomial filter 1, 3, 3, 1.

        A plain mean would alias, turning fine stripes into broad false ones.
        """
        box = self._level(level - 1).box.grown(1).coarser(1)
        values = np.empty((self.channels, *box.shape), np.uint16)
        rows = max(1, _BAND_TEXELS // (4 * box.shape[1]))
        for band in box.bands(rows):
            fine = self.fractions(level - 1, band.finer(1).grown(1))
            tall = fine[:, :-3:2] + fine[:, 3::2] + 3 * (fine[:, 1:-2:2] + fine[:, 2:-1:2])
            sums = tall[..., :-3:2] + tall[..., 3::2] + 3 * (tall[..., 1:-2:2] + tall[..., 2:-1:2])
            values[:, *band.slices(box)] = sums / 64 + 0.5
        return Texels(box, values, FULL)


def _around_both(first: Box, second: Box) -> Box:
    """Return the smallest box that contains two others."""
    return Box(
        min(first.left, second.left),
        min(first.bottom, second.bottom),
        max(first.right, second.right),
        max(first.top, second.top),
    )
