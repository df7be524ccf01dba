"""Packs the owner of every square of a game, so that a page can read any part without the rest.

The board is cut into square *chunks*, with a corner of four of them at the square (0, 0). A chunk
has a byte for each square, and is deflated by itself. Equal chunks are stored once, and an index
says which chunk is where. A large game is mostly solid territory and repeating borders, so few of
its chunks differ. One coarse tally finds the solid ones, whose squares are then never read.

Chunks are taken in rings from the middle outwards, so what fits in a budget is the central part.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

from render.base.lattices import Box
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.base.progress import listener
from render.export.web.columns import pack_bytes, pack_column, size_of
from render.sim.run import Run

# A chunk is 2^level squares a side, with about 2^5 chunks across the board.
_LEVELS = range(5, 11)
_BITS_ACROSS = 5
# These two limit the browser's memory and the command's time.
_MOST_RINGS = 1024
_MOST_SQUARES_READ = 2**33
# The most squares that are read at once.
_STRETCH_SQUARES = 2**24
_MIXED = -1


class PackedOwners(NamedTuple):
    """The owners of a board, or of its central part."""

    # As static/owners.js reads it.
    data: dict[str, Any]
    # The squares that it holds, if they are not all of the board.
    part: Box | None
    # Whether it would hold more with a larger budget.
    is_over_budget: bool


def pack_owners(run: Run, most_bytes: float) -> PackedOwners:
    """Pack as much of a game of factions as fits in a number of bytes, which may be none of it."""
    packer = _Packer(run)
    # The number of distinct chunks in the first 0, 1, 2, … rings.
    chunk_counts = [0]
    while len(chunk_counts) <= packer.ring_count and packer.squares_read < _MOST_SQUARES_READ:
        if packer.chunk_bytes > most_bytes:
            break
        listener().progress("packing the board", len(chunk_counts) - 1, packer.ring_count)
        packer.add_ring(len(chunk_counts))
        chunk_counts.append(len(packer.chunks))

    def is_too_large(rings: int) -> bool:
        return size_of(packer.data(rings, chunk_counts[rings])) > most_bytes

    rings = len(chunk_counts) - 1
    if is_too_large(rings):
        rings = max(0, bisect_left(range(rings), True, key=is_too_large) - 1)
    data = packer.data(rings, chunk_counts[rings])
    kept = packer.box_of(rings).finer(packer.level).within(packer.hull)
    return PackedOwners(data, None if kept == packer.hull else kept, rings < len(chunk_counts) - 1)


class _Packer:
    """Reads a game's chunks, ring by ring. All its boxes are in chunks, except for `hull`."""

    def __init__(self, run: Run) -> None:
        assert run.territory is not None
        self._run = run
        self._territory = run.territory
        self.hull = Box.around(run.hull)
        level = max(self.hull.shape).bit_length() - _BITS_ACROSS
        self.level = min(max(level, _LEVELS[0]), _LEVELS[-1])
        whole = self.hull.coarser(self.level)
        self.ring_count = min(_MOST_RINGS, max(map(abs, whole)))
        self._box = whole.within(Box(0, 0, 0, 0).grown(self.ring_count))
        # Rows × columns over the box: the number of the chunk that is there.
        self._index = np.zeros(self._box.shape, np.int32)
        # For each chunk, the code of all its squares, or _MIXED. A code is 0 or a faction + 1.
        counts = self._territory.tally(run.region, self._box, self.level)
        self._codes = np.where(counts.any(axis=0), _MIXED, 0)
        for faction, faction_counts in enumerate(counts):
            self._codes[faction_counts == 4**self.level] = faction + 1
        # A solid chunk is its code, and any other is its packed squares.
        self.chunks: list[int | str] = []
        self._numbers: dict[int | bytes, int] = {}
        self.chunk_bytes = 0
        self.squares_read = 0

    def box_of(self, rings: int) -> Box:
        """Return the chunks of the board in the first few rings."""
        return Box(0, 0, 0, 0).grown(rings).within(self._box)

    def add_ring(self, radius: int) -> None:
        """Read the chunks that are in the first `radius` rings, and not in fewer."""
        sides = (
            Box(-radius, -radius, radius, 1 - radius),
            Box(-radius, radius - 1, radius, radius),
            Box(-radius, 1 - radius, 1 - radius, radius - 1),
            Box(radius - 1, 1 - radius, radius, radius - 1),
        )
        for whole_side in sides:
            side = whole_side.within(self._box)
            if not side.area:
                continue
            codes = self._codes[side.slices(self._box)]
            for code in np.unique(codes[codes != _MIXED]).tolist():
                if code not in self._numbers:
                    self._numbers[code] = len(self.chunks)
                    self.chunks.append(code)
                self._index[side.slices(self._box)][codes == code] = self._numbers[code]
            for stretch in self._mixed_stretches(side, codes):
                self._read(stretch)

    def _mixed_stretches(self, side: Box, codes: Array) -> Iterator[Box]:
        """Yield the chunks of one side of a ring that are not solid, with neighbours together."""
        places = np.argwhere(codes == _MIXED)[:, ::-1] + (side.left, side.bottom)
        gaps = np.flatnonzero(np.diff(places, axis=0).sum(axis=1) > 1) + 1
        most = _STRETCH_SQUARES // 4**self.level
        for neighbours in np.split(places, gaps):
            for start in range(0, len(neighbours), most):
                yield Box.around(neighbours[start : start + most])

    def _read(self, stretch: Box) -> None:
        from hashlib import sha256

        cells = stretch.finer(self.level)
        self.squares_read += cells.area
        codes = np.zeros(cells.shape, np.uint8)
        for faction, has_piece in enumerate(self._territory.tally(self._run.region, cells, 0)):
            codes += has_piece * np.uint8(faction + 1)
        for x, y in stretch.cells().reshape(-1, 2).tolist():
            place = Box(x, y, x + 1, y + 1)
            chunk = np.ascontiguousarray(codes[place.finer(self.level).slices(cells)])
            digest = sha256(chunk.data).digest()
            if digest not in self._numbers:
                self._numbers[digest] = len(self.chunks)
                packed = pack_bytes(chunk)
                self.chunks.append(packed)
                self.chunk_bytes += len(packed)
            self._index[place.slices(self._box)] = self._numbers[digest]

    def data(self, rings: int, chunk_count: int) -> dict[str, Any]:
        """Return the first few rings, which use only the first `chunk_count` chunks."""
        box = self.box_of(rings)
        diagonals = self._run.hull.sum(axis=1)
        return {
            "level": self.level,
            "box": box,
            "hull": self.hull,
            # The least and the greatest x + y, which cut two corners off a board of hexagons.
            "diagonals": [int(diagonals.min()), int(diagonals.max())],
            "index": pack_column(self._index[box.slices(self._box)].reshape(-1)),
            "chunks": self.chunks[:chunk_count],
        }
