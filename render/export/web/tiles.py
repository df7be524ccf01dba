"""Cuts a picture into the tiles of an image pyramid, in one pass from the top down.

Level 0 is the picture itself, and each further level is half the size of the one before, rounded
up. Only level 0 is painted. If each level were painted afresh, hairlines would widen and labels
would vanish from one to the next, and a zoom would jump.

Strips of the picture arrive in order. Each level keeps only the rows of the tiles that it is
filling, and passes every strip on at half the size. So the memory grows with the picture's width,
and not with its area.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache

from render.base.colour import to_bytes, to_linear, to_srgb
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.base.resources import map_in_threads
from render.draw.picture import Copies, Drawable, Inset, Picture
from render.draw.pixels import Pixels, from_words, to_words
from render.draw.shapes import Grid
from render.draw.viewport import Tile

# A tile also holds this many pixels of each neighbour, so that no seam shows when it is scaled.
OVERLAP = 1
# The side of a tile without its overlap. With it, a tile is 512 pixels across.
TILE_SIDE = 510
# Linear light is held in whole numbers up to this, so that the sum of four fits in 16 bits.
_FULL_LIGHT = 2**14 - 1


class Level(NamedTuple):
    """The size of one level of a pyramid, and the side of its tiles."""

    width: int
    height: int
    tile_side: int = TILE_SIDE

    @property
    def columns(self) -> int:
        """The number of tiles across."""
        return -(-self.width // self.tile_side)

    @property
    def rows(self) -> int:
        """The number of tiles down."""
        return -(-self.height // self.tile_side)

    def tile(self, column: int, row: int) -> Tile:
        """Return the pixels of the level that a tile holds, with its overlap."""
        side = self.tile_side
        tile = Tile(column * side, row * side, side, side)
        return tile.grown(OVERLAP).within(Tile(0, 0, self.width, self.height))


class TileIndex(NamedTuple):
    """Where a tile is in a pyramid."""

    level: int
    column: int
    row: int


def levels_down_to(width: int, height: int, longest_side: int) -> list[Level]:
    """Return a picture's levels. The last is the first that is within `longest_side` pixels."""
    levels = [Level(width, height)]
    while max(width, height) > longest_side:
        width = -(-width // 2)
        height = -(-height // 2)
        levels.append(Level(width, height))
    return levels


def pyramid_memory_bytes(width: int) -> float:
    """Return the memory that the rows of all the levels take, for a picture of this width."""
    return 2 * 4 * width * (TILE_SIDE + 2 * OVERLAP)


def encoded_tiles(
    picture: Picture,
    strips: Iterable[Pixels],
    levels: Sequence[Level],
    encode: Callable[[Pixels], bytes],
    threads: int,
) -> Iterator[tuple[TileIndex, bytes]]:
    """Yield every tile of a pyramid, as `encode` gives it. `strips` are the painted `picture`."""
    # The renderer averages cells in linear light, and cairo averages all else in sRGB. With the
    # same choice here, a level looks like the picture as it would be drawn at that size.
    shapes = (shape for group in picture.groups for shape in group.shapes)
    is_linear = picture.background.opaque and any(map(_has_cells, shapes))
    cutter = None
    for number, level in reversed(list(enumerate(levels))):
        cutter = _LevelCutter(number, level, cutter, is_linear)
    assert cutter is not None

    @lru_cache(maxsize=64)
    def encode_flat(word: int, shape: tuple[int, ...]) -> bytes:
        return encode(from_words(np.full(shape, word, np.uint32)))

    def encode_tile(tile: tuple[TileIndex, Pixels]) -> tuple[TileIndex, bytes]:
        index, pixels = tile
        words = to_words(pixels)
        if words.min() == words.max():
            return index, encode_flat(int(words[0, 0]), words.shape)
        return index, encode(pixels)

    tiles = (tile for strip in strips for tile in cutter.add(strip))
    return map_in_threads(encode_tile, tiles, threads)


def _has_cells(shape: Drawable) -> bool:
    """Return whether a shape is a grid of cells, or holds one."""
    if isinstance(shape, Inset):
        return any(_has_cells(inner) for group in shape.picture.groups for inner in group.shapes)
    if isinstance(shape, Copies):
        return any(map(_has_cells, shape.shapes))
    return isinstance(shape, Grid)


class _LevelCutter:
    """Collects the rows of one level into tiles, and feeds the next level."""

    def __init__(
        self, number: int, level: Level, coarser: _LevelCutter | None, is_linear: bool
    ) -> None:
        self._number = number
        self._level = level
        self._coarser = coarser
        self._is_linear = is_linear
        # The pixels so far of the row of tiles that is being filled.
        band_rows = min(level.height, level.tile_side + 2 * OVERLAP)
        self._band = np.empty((band_rows, level.width, 4), np.uint8)
        self._tile_row = 0
        self._rows_received = 0
        # The last row of a strip, if it is waiting for the next strip to give it a partner.
        self._unpaired: Pixels | None = None

    def add(self, strip: Pixels) -> Iterator[tuple[TileIndex, Pixels]]:
        """Take the next rows, and yield the tiles that they finish, here and on coarser levels."""
        yield from self._cut(strip)
        if self._coarser is None:
            return
        if self._unpaired is not None:
            strip = np.concatenate([self._unpaired, strip])
            self._unpaired = None
        if len(strip) % 2 and self._rows_received < self._level.height:
            self._unpaired = strip[-1:].copy()
            strip = strip[:-1]
        if len(strip):
            yield from self._coarser.add(halved(strip, self._is_linear))

    def _cut(self, strip: Pixels) -> Iterator[tuple[TileIndex, Pixels]]:
        level = self._level
        while self._tile_row < level.rows:
            wanted = level.tile(0, self._tile_row)
            taken = strip[: wanted.bottom - self._rows_received]
            strip = strip[len(taken) :]
            self._band[self._rows_received - wanted.top :][: len(taken)] = taken
            self._rows_received += len(taken)
            if self._rows_received < wanted.bottom:
                return
            for column in range(level.columns):
                tile = level.tile(column, self._tile_row)
                pixels = self._band[: tile.height, tile.left : tile.right].copy()
                yield TileIndex(self._number, column, self._tile_row), pixels
            self._tile_row += 1
            # The next row of tiles begins with the last pixels of this one.
            shared = self._band[level.tile(0, self._tile_row).top - wanted.top : wanted.height]
            self._band[: len(shared)] = shared


def halved(pixels: Pixels, is_linear: bool) -> Pixels:
    """Return the mean of each 2 × 2 pixels. An odd last row or column is paired with itself."""
    words = to_words(pixels)
    rows, columns = words.shape
    if rows % 2 or columns % 2:
        words = np.pad(words, ((0, rows % 2), (0, columns % 2)), "edge")
    # Most blocks of a large picture have one colour, so only the others are averaged.
    means = words[::2, ::2].copy()
    differs = words[::2] != words[1::2]
    mixed = np.flatnonzero((differs.view(np.uint16) != 0) | (means != words[::2, 1::2]))
    width = words.shape[1]
    corners = 2 * mixed + mixed // (width // 2) * width
    to_light, to_byte = _light_tables(is_linear)
    total = np.zeros(4 * len(mixed), np.uint16)
    for offset in (0, 1, width, width + 1):
        total += to_light.take(words.reshape(-1)[offset:].take(corners).view(np.uint8))
    means.reshape(-1)[mixed] = to_byte.take(total).view(np.uint32)
    return from_words(means)


@cache
def _light_tables(is_linear: bool) -> tuple[Array, Array]:
    """Return lookup tables from a byte to its light, and from the sum of four lights to a byte."""
    values = np.arange(256) / 255
    means = np.arange(4 * _FULL_LIGHT + 1) / (4 * _FULL_LIGHT)
    if is_linear:
        values = to_linear(values)
        means = to_srgb(means)
    return np.rint(values * _FULL_LIGHT).astype(np.uint16), to_bytes(means)
