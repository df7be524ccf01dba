"""Compact storage for which faction owns each cell of a finished game.

Cells are stored in the order of their indices, in blocks. A cell's code is 0 if it is empty, and
otherwise its faction + 1. A block holds one *bit plane* for each binary digit of the codes, so a
cell takes one to five bits before compression. Bits are packed into 32-bit words, lowest first.
"""

from __future__ import annotations

from collections.abc import Iterator

from render.base.lattices import Box
from render.base.lazy import Array, np
from render.sim.board import Region
from render.sim.numberings import RingSide

# The number of cells in a block, and the number of words in each of its planes.
BLOCK = 2**21
_WORDS = BLOCK // 32
# Blocks after this many bytes are compressed. Large games are mostly regular, and shrink a
# hundredfold.
_PLAIN_BYTES = 64_000_000


def _clipped(stretch: RingSide, box: Box) -> RingSide:
    """Return the part of a stretch that is inside a box of cells. Its length may be 0."""
    start, length, x, y, step_x, step_y = stretch
    first = 0
    end = length
    for coordinate, step, low, high in (
        (x, step_x, box.left, box.right),
        (y, step_y, box.bottom, box.top),
    ):
        if step > 0:
            first = max(first, low - coordinate)
            end = min(end, high - coordinate)
        elif step < 0:
            first = max(first, coordinate - high + 1)
            end = min(end, coordinate - low + 1)
        elif not low <= coordinate < high:
            end = 0
    x = x + first * step_x
    y = y + first * step_y
    return RingSide(start + first, max(0, end - first), x, y, step_x, step_y)


def region_bits(region: Region, start: int, words: int) -> Array:
    """Return `words` words of bits from the index `start`, set for the cells in a square region."""
    inside = np.zeros(32 * words, bool)
    for stretch in region.numbering.stretches(start, start + 32 * words):
        first, length, *_ = _clipped(stretch, region.bounds)
        inside[first - start : first - start + length] = True
    return np.packbits(inside, bitorder="little").view(np.uint32)


def _unpacked(words: Array) -> Array:
    """Unpack words into a flat array with a byte, 0 or 1, for each bit."""
    return np.unpackbits(words.view(np.uint8), bitorder="little")


class Territory:
    """The owner of every cell. A game builds it with `extend`, and completes it with `finish`."""

    def __init__(self, factions: int) -> None:
        self.factions = factions
        # The number of bit planes in a block.
        self.digits = factions.bit_length()
        self.blocks: list[bytes] = []
        # Each faction's number of pieces.
        self.totals = np.zeros(factions, np.int64)
        # The highest index that has a piece.
        self.last = 0

    def _is_compressed(self, block: int) -> bool:
        return block * self.digits * _WORDS * 4 > _PLAIN_BYTES

    def extend(self, owned: Array) -> None:
        """Append whole blocks of cells. `owned` is factions × words, with a bit for each piece."""
        from zlib_ng import zlib_ng

        for start in range(0, owned.shape[1], _WORDS):
            block = owned[:, start : start + _WORDS]
            planes = np.zeros((self.digits, block.shape[1]), np.uint32)
            for faction, bits in enumerate(block):
                for digit, plane in enumerate(planes):
                    if ((faction + 1) >> digit) & 1:
                        plane |= bits
            self.totals += np.bitwise_count(block).sum(axis=1, dtype=np.int64)
            data = planes.tobytes()
            if self._is_compressed(len(self.blocks)):
                data = zlib_ng.compress(data, 2)
            self.blocks.append(data)

    def finish(self, owned: Array, end: int) -> None:
        """Append the last cells, dropping those from the index `end` on."""
        words, bits = divmod(end - len(self.blocks) * BLOCK, 32)
        owned[:, words] &= (1 << bits) - 1
        self.extend(owned[:, : words + 1])
        for block in reversed(range(len(self.blocks))):
            taken = np.bitwise_or.reduce(self._planes(block))
            if taken.any():
                word = int(np.flatnonzero(taken)[-1])
                self.last = block * BLOCK + 32 * word + int(taken[word]).bit_length() - 1
                break

    def _planes(self, block: int) -> Array:
        """Return a block as digits × words."""
        from zlib_ng import zlib_ng

        data = self.blocks[block]
        if self._is_compressed(block):
            data = zlib_ng.decompress(data)
        return np.frombuffer(data, np.uint32).reshape(self.digits, -1)

    def _faction_bits(self, block: int) -> Iterator[Array]:
        """Yield each faction's words for a block, with a bit set for each of its pieces."""
        planes = self._planes(block)
        for code in range(1, self.factions + 1):
            matches = [
                plane if (code >> digit) & 1 else ~plane for digit, plane in enumerate(planes)
            ]
            yield np.bitwise_and.reduce(matches)

    def counts(self, region: Region) -> list[int]:
        """Return each faction's number of pieces inside a region."""
        if region.solid:
            return list(self.totals.tolist())
        counts = np.zeros(self.factions, np.int64)
        for block in range(len(self.blocks)):
            owned = np.array(list(self._faction_bits(block)))
            inside = region_bits(region, block * BLOCK, owned.shape[1])
            counts += np.bitwise_count(owned & inside).sum(axis=1, dtype=np.int64)
        return list(counts.tolist())

    def indices(self, faction: int, most: int | None = None) -> Array:
        """Return the indices of a faction's pieces in rising order, or only the first `most`."""
        found = []
        for block in range(len(self.blocks)):
            bits = list(self._faction_bits(block))[faction]
            words = np.flatnonzero(bits)
            set_bits = np.flatnonzero(_unpacked(bits[words]))
            found.append(block * BLOCK + 32 * words[set_bits >> 5] + (set_bits & 31))
            if most is not None and sum(map(len, found)) >= most:
                break
        return np.concatenate(found)[:most]

    def tally(self, region: Region, box: Box, level: int) -> Array:
        """Count each faction's pieces in square bins, 2^level cells a side.

        `box` is in bins, and the result is factions × rows × columns. The rings are scanned from
        the centre outwards, and each straight stretch that crosses the box is added to the bins.
        """
        tally = np.zeros((self.factions, *box.shape), np.min_scalar_type(4**level))
        cells = box.finer(level).within(region.bounds)
        numbering = region.numbering
        corners = [(x, y) for x in (cells.left, cells.right) for y in (cells.bottom, cells.top)]
        last_ring = max(numbering.ring_through(x, y) for x, y in corners)
        end = min(self.last + 1, numbering.count(last_ring))
        for start in range(0, end, BLOCK):
            in_block = numbering.stretches(start, min(end, start + BLOCK))
            clipped = (_clipped(stretch, cells) for stretch in in_block)
            if stretches := [stretch for stretch in clipped if stretch.length]:
                owned = _unpacked(np.array(list(self._faction_bits(start // BLOCK))))
                owned = owned.reshape(self.factions, -1)
                for stretch in stretches:
                    pieces = owned[:, stretch.start - start :][:, : stretch.length]
                    _add_stretch(tally, box, level, stretch, pieces)
        return tally


def _add_stretch(tally: Array, box: Box, level: int, stretch: RingSide, pieces: Array) -> None:
    """Add the pieces of one stretch to the bins that it crosses.

    `pieces` is factions × the stretch's length, with 1 where a faction has a piece.
    """
    _, length, x, y, step_x, step_y = stretch
    side = 1 << level
    # How far into its first bin the stretch starts, on each axis that it moves along.
    leads = set()
    for coordinate, step in ((x, step_x), (y, step_y)):
        if step > 0:
            leads.add(coordinate % side)
        elif step < 0:
            leads.add((-coordinate - 1) % side)
    flat = tally.reshape(len(tally), -1)
    row = (y >> level) - box.bottom
    column = (x >> level) - box.left
    if len(leads) == 1:  # it crosses whole bins, evenly spaced in memory
        counts = _bin_counts(pieces, leads.pop(), side)
        stride = step_y * tally.shape[2] + step_x or 1
        for bins, added in zip(flat, counts, strict=True):
            bins[row * tally.shape[2] + column :: stride][: len(added)] += added
        return
    # A diagonal stretch enters a new bin whenever it crosses a boundary on either axis.
    steps = np.sort(
        np.concatenate([[0], *(np.arange(side - lead, length, side) for lead in leads)])
    )
    rows = (y + steps * step_y >> level) - box.bottom
    columns = (x + steps * step_x >> level) - box.left
    for bins, added in zip(flat, pieces, strict=True):
        bins[rows * tally.shape[2] + columns] += np.add.reduceat(added, steps, dtype=tally.dtype)


def _bin_counts(pieces: Array, lead: int, side: int) -> Array:
    """Sum each row of zeros and ones in groups of `side`, after `lead` zeros of padding.

    Up to eight bytes are summed at once, by counting the bits of the integer that they make.
    """
    if side == 1:
        return pieces
    bins = (lead + pieces.shape[1] + side - 1) // side
    padded = np.zeros((len(pieces), bins * side), np.uint8)
    padded[:, lead : lead + pieces.shape[1]] = pieces
    counts = np.bitwise_count(padded.view(f"u{min(side, 8)}"))
    while counts.shape[1] * side > padded.shape[1]:
        counts = np.add(counts[:, ::2], counts[:, 1::2], dtype=np.min_scalar_type(side))
    return np.asarray(counts)
