"""A board's cells at every zoom: reduced once into a pyramid, then read from the nearest level."""

from __future__ import annotations

from _thread import RLock
from collections.abc import Callable
from functools import cache

from render.colour import Colour, to_bytes, to_linear, to_srgb
from render.draw.pixels import premultiplied
from render.draw.shapes import Grid
from render.lattices import Box
from render.lazy import Array, np

# Shares are whole numbers up to this. With 10-bit weights every sum is exact in float32, so
# pixels cannot depend on the order in which a matrix product adds.
FULL = 2**14 - 1
_KEPT_BYTES = 260_000_000
_BAND_TILES = 1_000_000

# Takes a level and a box of tiles; gives channels × rows × columns, and the value of a full tile.
Source = Callable[[int, Box], tuple[Array, float]]


class Pyramid:
    """A tile on level k is 2^k cells a side. Levels too large to keep come from the source."""

    def __init__(
        self, box: Box, channels: int, source: Source, value_bytes: int = 2, keep: bool = True
    ) -> None:
        self.box = box
        self.channels = channels
        self._source = source
        self._levels: dict[int, tuple[Box, Array, float]] = {}
        self._lock = RLock()
        self._finest = 0 if keep else 64
        while box.coarser(self._finest).area * channels * value_bytes > _KEPT_BYTES:
            self._finest += 1
            value_bytes = 2 if self._finest > 3 else value_bytes

    def shares(self, level: int, box: Box) -> Array:
        """Channels × rows × columns, from 0 to FULL, with row 0 at the bottom."""
        shares = np.zeros((self.channels, *box.shape), np.float32)
        if level >= self._finest:
            held, values, full = self._level(level)
            both = box.within(held)
            values = values[:, *both.slices(held)] if both.area else values
        else:
            both = box.within(self.box.coarser(level))
            values, full = self._source(level, both) if both.area else (shares, FULL)
        if both.area:
            inner = shares[:, *both.slices(box)]
            np.multiply(values, np.float32(FULL / full), out=inner)
            if FULL % full:
                np.rint(inner, out=inner)
        return shares

    def _level(self, level: int) -> tuple[Box, Array, float]:
        with self._lock:
            if level not in self._levels:
                box = self.box.coarser(level)
                finest = level == self._finest
                self._levels[level] = (
                    (box, *self._source(level, box)) if finest else self._halved(level)
                )
            return self._levels[level]

    def _halved(self, level: int) -> tuple[Box, Array, float]:
        """Weights of 1, 3, 3, 1: a plain mean would turn fine stripes into broad false ones."""
        box = self._level(level - 1)[0].grown(1).coarser(1)
        values = np.empty((self.channels, *box.shape), np.uint16)
        rows = max(1, _BAND_TILES // (4 * box.shape[1]))
        for bottom in range(box.bottom, box.top, rows):
            band = box._replace(bottom=bottom, top=min(box.top, bottom + rows))
            v = self.shares(level - 1, Box(*(2 * edge for edge in band)).grown(1))
            v = v[:, :-3:2] + v[:, 3::2] + 3 * (v[:, 1:-2:2] + v[:, 2:-1:2])
            v = v[..., :-3:2] + v[..., 3::2] + 3 * (v[..., 1:-2:2] + v[..., 2:-1:2])
            values[:, *band.slices(box)] = v / 64 + 0.5
        return box, values, FULL


@cache
def _linear() -> Array:
    return to_linear(np.arange(256) / 255).astype(np.float32)


@cache
def _encoded() -> Array:
    return to_bytes(to_srgb(np.arange(FULL + 1) / FULL))


def linear_inks(colours: Array, ground: Colour | None) -> Array:
    """RGBA bytes as a Grid's inks. On a ground, translucency is settled as cairo would."""
    alpha = colours[:, 3:] / np.float32(255)
    rgb = colours[:, :3]
    if ground is not None:
        rgb = (rgb * alpha + np.array(ground[:3], np.float32) * (1 - alpha) + 0.5).astype(np.uint8)
        alpha = np.ceil(alpha)
    return np.concatenate([_linear()[rgb] * alpha, alpha], axis=1)


def scattered(cells: Array, inks: Array) -> Pyramid:
    """Cells with a colour each, as four channels for the identity's inks. No cell comes twice."""

    def source(level: int, box: Box) -> tuple[Array, float]:
        rows, columns = box.shape
        x = (cells[:, 0] >> level) - box.left
        y = (cells[:, 1] >> level) - box.bottom
        inside = (x >= 0) & (x < columns) & (y >= 0) & (y < rows)
        tiles = (y * columns + x)[inside]
        values = np.zeros((4, rows * columns), np.uint16)
        if level:
            tiles, members = np.unique(tiles, return_inverse=True)
        for channel, ink in zip(values, inks[inside].T, strict=True):
            channel[tiles] = (np.bincount(members, ink) / 4**level if level else ink) * FULL + 0.5
        return values.reshape(4, rows, columns), FULL

    return Pyramid(Box.around(cells), 4, source)


def coloured(grid: Grid, shares: Array) -> Array:
    """Pixels for channels × ... shares of a grid's inks."""
    inks = grid.inks.astype(np.float32)
    ground = np.zeros(3, np.float32) if grid.ground is None else _linear()[list(grid.ground[:3])]

    def mixed(weights: Array, start: float) -> Array:
        total = np.full(shares.shape[1:], start, np.float32)
        for share, weight in zip(shares, weights, strict=True):
            if weight:
                total += share * weight
        return total

    pixels = np.full((*shares.shape[1:], 4), 255, np.uint8)
    if grid.ground is None:
        cover = mixed(inks[:, 3], 0)
        pixels[..., 3] = np.minimum(cover * (255 / FULL) + 0.5, 255)
    for channel in range(3):
        light = mixed(inks[:, channel] - inks[:, 3] * ground[channel], FULL * ground[channel])
        if grid.ground is None:
            light *= FULL / np.maximum(cover, 1e-3)
        place = channel if grid.ground is None else 2 - channel
        pixels[..., place] = _encoded().take((light + 0.5).astype(np.intp), mode="clip")
    return premultiplied(pixels) if grid.ground is None else pixels
