"""Who owns each cell of a finished game, by index, in two to five bits a cell or fewer."""

from __future__ import annotations

from collections.abc import Iterator

from render.base.lattices import Box
from render.base.lazy import Array, np
from render.sim.board import Region
from render.sim.numberings import RingSide

BLOCK = 2**21
_WORDS = BLOCK // 32
# Past this, blocks are compressed. Large games are mostly regular, and shrink a hundredfold.
_PLAIN_BYTES = 64_000_000


def _clipped(stretch: RingSide, box: Box) -> RingSide:
    """The part of a stretch that is inside a box of cells."""
    start, length, x, y, step_x, step_y = stretch
    first = 0
    end = length
    for at, step, low, high in ((x, step_x, box.left, box.right), (y, step_y, box.bottom, box.top)):
        if step > 0:
            first = max(first, low - at)
            end = min(end, high - at)
        elif step < 0:
            first = max(first, at - high + 1)
            end = min(end, at - low + 1)
        elif not low <= at < high:
            end = 0
    x = x + first * step_x
    y = y + first * step_y
    return RingSide(start + first, max(0, end - first), x, y, step_x, step_y)


def region_bits(region: Region, start: int, words: int) -> Array:
    """A bit for each index from `start` that lies in a square region."""
    inside = np.zeros(32 * words, bool)
    for stretch in region.numbering.stretches(start, start + 32 * words):
        first, length, *_ = _clipped(stretch, region.bounds)
        inside[first - start : first - start + length] = True
    return np.packbits(inside, bitorder="little").view(np.uint32)


def _unpacked(words: Array) -> Array:
    return np.unpackbits(words.view(np.uint8), bitorder="little")


class Territory:
    """Each block is the binary digits of (faction + 1), a plane of bits for each digit."""

    def __init__(self, factions: int) -> None:
        self.factions = factions
        self.digits = factions.bit_length()
        self.blocks: list[bytes] = []
        self.totals = np.zeros(factions, np.int64)
        self.last = 0

    def _compressed(self, block: int) -> bool:
        return block * self.digits * _WORDS * 4 > _PLAIN_BYTES

    def extend(self, owned: Array) -> None:
        """Add the next cells, as one row of bits for each faction."""
        from zlib_ng import zlib_ng

        for start in range(0, owned.shape[1], _WORDS):
            block = owned[:, start : start + _WORDS]
            planes = np.zeros((self.digits, block.shape[1]), np.uint32)
            for faction, bits in enumerate(block):
                for digit, plane in enumerate(planes):
                    if faction + 1 >> digit & 1:
                        plane |= bits
            self.totals += np.bitwise_count(block).sum(axis=1, dtype=np.int64)
            data = planes.tobytes()
            if self._compressed(len(self.blocks)):
                data = zlib_ng.compress(data, 2)
            self.blocks.append(data)

    def finish(self, owned: Array, end: int) -> None:
        """Add the last cells, and forget those from `end` on."""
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
        from zlib_ng import zlib_ng

        data = self.blocks[block]
        if self._compressed(block):
            data = zlib_ng.decompress(data)
        return np.frombuffer(data, np.uint32).reshape(self.digits, -1)

    def _owned(self, block: int) -> Iterator[Array]:
        """For each faction, a bit for each cell of the block."""
        planes = self._planes(block)
        for code in range(1, self.factions + 1):
            yield np.bitwise_and.reduce([p if code >> d & 1 else ~p for d, p in enumerate(planes)])

    def counts(self, region: Region) -> list[int]:
        if region.solid:
            return list(self.totals.tolist())
        counts = np.zeros(self.factions, np.int64)
        for block in range(len(self.blocks)):
            owned = np.array(list(self._owned(block)))
            inside = region_bits(region, block * BLOCK, owned.shape[1])
            counts += np.bitwise_count(owned & inside).sum(axis=1, dtype=np.int64)
        return list(counts.tolist())

    def indices(self, faction: int, most: int | None = None) -> Array:
        """One faction's cells, rising; or only the first so many."""
        found = []
        for block in range(len(self.blocks)):
            bits = list(self._owned(block))[faction]
            words = np.flatnonzero(bits)
            places = np.flatnonzero(_unpacked(bits[words]))
            found.append(block * BLOCK + 32 * words[places >> 5] + (places & 31))
            if most is not None and sum(map(len, found)) >= most:
                break
        return np.concatenate(found)[:most]

    def tally(self, region: Region, box: Box, level: int) -> Array:
        """Factions × rows × columns: the pieces in each bin of `box`, 2^level cells a side."""
        tally = np.zeros((self.factions, *box.shape), np.min_scalar_type(4**level))
        cells = box.finer(level).within(region.bounds)
        numbering = region.numbering
        corners = [(x, y) for x in (cells.left, cells.right) for y in (cells.bottom, cells.top)]
        end = min(self.last + 1, numbering.count(max(numbering.ring_through(*c) for c in corners)))
        for start in range(0, end, BLOCK):
            clipped = (
                _clipped(s, cells) for s in numbering.stretches(start, min(end, start + BLOCK))
            )
            if stretches := [stretch for stretch in clipped if stretch.length]:
                owned = _unpacked(np.array(list(self._owned(start // BLOCK))))
                owned = owned.reshape(self.factions, -1)
                for stretch in stretches:
                    pieces = owned[:, stretch.start - start :][:, : stretch.length]
                    _add_stretch(tally, box, level, stretch, pieces)
        return tally


def _add_stretch(tally: Array, box: Box, level: int, stretch: RingSide, pieces: Array) -> None:
    """`pieces` is factions × the stretch's length, with 1 where a faction has a piece."""
    _, length, x, y, step_x, step_y = stretch
    side = 1 << level
    # How far into its first bin the stretch starts, on each axis that it moves along.
    leads = {
        (at if step > 0 else -at - 1) % side for at, step in ((x, step_x), (y, step_y)) if step
    }
    flat = tally.reshape(len(tally), -1)
    row = (y >> level) - box.bottom
    column = (x >> level) - box.left
    if len(leads) == 1:  # it crosses whole bins, evenly spaced in memory
        counts = _bin_counts(pieces, leads.pop(), side)
        stride = step_y * tally.shape[2] + step_x or 1
        for own, more in zip(flat, counts, strict=True):
            own[row * tally.shape[2] + column :: stride][: len(more)] += more
        return
    steps = np.sort(
        np.concatenate([[0], *(np.arange(side - lead, length, side) for lead in leads)])
    )
    rows = (y + steps * step_y >> level) - box.bottom
    columns = (x + steps * step_x >> level) - box.left
    for own, more in zip(flat, pieces, strict=True):
        own[rows * tally.shape[2] + columns] += np.add.reduceat(more, steps, dtype=tally.dtype)


def _bin_counts(pieces: Array, lead: int, side: int) -> Array:
    """Sums of every `side` zeros and ones, by counting the bits of up to eight at a time."""
    if side == 1:
        return pieces
    padded = np.zeros((len(pieces), -(-(lead + pieces.shape[1]) // side) * side), np.uint8)
    padded[:, lead : lead + pieces.shape[1]] = pieces
    counts = np.bitwise_count(padded.view(f"u{min(side, 8)}"))
    while counts.shape[1] * side > padded.shape[1]:
        counts = np.add(counts[:, ::2], counts[:, 1::2], dtype=np.min_scalar_type(side))
    return np.asarray(counts)
