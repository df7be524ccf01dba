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

import math
from _thread import RLock
from collections.abc import Callable
from copy import copy
from typing import TypeAlias

from render.base.lattices import Box
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple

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
# A narrower board is never huge, so that its picture does not depend on how many factions it has.
_HUGE_FROM_WIDTH = 200_002
# The fewest and the most windows that are kept. Between these, `_KEPT_BYTES` limits them.
_FEWEST_WINDOWS = 3
_MOST_WINDOWS = 32
# How many texels beyond a view a filter may read.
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
        self._room_to_zoom = 1.0
        # The windows, each with its level. The one that was used longest ago is first.
        self._windows: list[tuple[int, Texels]] = []
        self._is_slow_to_read = keep
        self._finest_kept = 0 if keep else _NO_LEVEL
        while box.coarser(self._finest_kept).area * channels * value_bytes > _KEPT_BYTES:
            self._finest_kept += 1
            if self._finest_kept > 3:  # A count of 4^4 cells does not fit in a byte.
                value_bytes = 2
        is_wide = max(box.shape) >= _HUGE_FROM_WIDTH
        self.is_huge = keep and is_wide and self._finest_kept >= _HUGE_FROM_LEVEL
        if self.is_huge:
            self._finest_kept = _NO_LEVEL

    def showing(self, cells: Box, room_to_zoom: float = 1) -> Pyramid:
        """Return the same pyramid, which expects to be asked for the texels over a box of cells.

        `room_to_zoom` is how many times wider that view can grow and still read the same level.
        """
        pyramid = copy(self)
        pyramid._in_view = cells
        pyramid._room_to_zoom = room_to_zoom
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
            for index, (its_level, window) in enumerate(self._windows):
                if its_level == level and _contains(window.box, box):
                    self._windows.append(self._windows.pop(index))
                    return window
            wanted = self._window_box(level, box, in_view.coarser(level))
            self._make_room_for(level, wanted)
            window = self._read_compactly(level, wanted)
            self._windows.append((level, window))
            return window

    def _make_room_for(self, level: int, box: Box) -> None:
        """Drop the windows that a new one will cover, and then the oldest, until it fits."""
        windows = self._windows
        windows[:] = [
            (its_level, window)
            for its_level, window in windows
            if not (its_level == level and _contains(box, window.box))
        ]
        del windows[: 1 - _MOST_WINDOWS]
        room = _KEPT_BYTES - 2 * self.channels * box.area
        while len(windows) >= _FEWEST_WINDOWS and sum(w.values.nbytes for _, w in windows) > room:
            del windows[0]

    def _margins(self, level: int, view: Box) -> list[int]:
        """Return the margins that a view's window might have, in texels, with the best first.

        A view that has moved will move again. One that is zooming out will go on until it needs the
        next level.
        """
        longer = max(view.shape)
        earlier = self._window_boxes(level)
        margins = [longer // 8, longer // 20, 0] if earlier else [0]
        # A filter reads beyond the view, so the view has not quite reached the window's edge.
        has_outgrown = any(_contains(view.grown(2 * _FILTER_REACH), box) for box in earlier)
        # If the middle of the view was read at the next finer level, the zoom has just left that.
        middle = view.grown(-longer // 8).finer(1)
        has_left_finer = any(_contains(box, middle) for box in self._window_boxes(level - 1))
        if has_outgrown or (has_left_finer and not earlier):
            margins.insert(0, math.ceil(longer * min(1, self._room_to_zoom - 1) / 2))
        return margins

    def _window_boxes(self, level: int) -> list[Box]:
        return [window.box for its_level, window in self._windows if its_level == level]

    def _window_box(self, level: int, box: Box, view: Box) -> Box:
        """Choose a window around a box: the whole view if that fits, or else a band of it."""
        most_texels = _KEPT_BYTES // (2 * self.channels)
        board = self.box.coarser(level)
        for margin in self._margins(level, view):
            window = box.union(view.grown(_FILTER_REACH + margin)).within(board)
            if window.area <= most_texels:
                return window
        # Strips are drawn from the top down, but each is read from its bottom up.
        rows = most_texels // window.shape[1]
        top = min(window.top, box.top + rows // 4)
        return box.union(window._replace(bottom=max(window.bottom, top - rows), top=top))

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


def _contains(outer: Box, inner: Box) -> bool:
    return inner.within(outer) == inner
