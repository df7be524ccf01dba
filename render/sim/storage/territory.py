"""`Territory`, which says which faction owns each cell of a game."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property

from render.base.lattices import Box
from render.base.lazy import Array, np
from render.base.resources import cores, map_in_threads
from render.sim.numberings import Numbering
from render.sim.region import Region
from render.sim.storage.blocks import BITMAP_CELLS, Block
from render.sim.storage.run_lengths import BITMAP_WORD, RunLengths
from render.sim.storage.stretches import Stretches, stretches_in
from render.sim.storage.tally import Tally, count_type

# From this many cells on, numba and threads are worth loading to count even bitmaps.
_LARGE = 2**27
# Below this level, numpy counts a bitmap faster than the kernel does, unless its runs of equal
# words are this long on average.
_COARSE = 3
_WORDS_IN_A_RUN = 3


class Territory:
    """The pieces of every faction on the indices below `end`. It never changes.

    Its `blocks` follow each other from index 0, and each is decompressed only while it is read.
    """

    def __init__(self, numbering: Numbering, factions: int, blocks: Sequence[Block] = ()) -> None:
        self.numbering = numbering
        self.factions = factions
        self.blocks = blocks
        self.end = blocks[-1].stop if blocks else 0

    @classmethod
    def of_grid(cls, numbering: Numbering, factions: int, owners: Array, box: Box) -> Territory:
        """Store rows × columns over a box, each of which is 0 or else a faction + 1."""
        end = numbering.count(numbering.rings_crossing(box).stop - 1)
        flat = owners.reshape(-1)
        codes = np.arange(1, factions + 1, dtype=np.uint8)[:, None]
        blocks = []
        for start in range(0, end, BITMAP_CELLS):
            stop = min(end, start + BITMAP_CELLS)
            in_order = np.zeros(-((start - stop) // BITMAP_WORD) * BITMAP_WORD, np.uint8)
            for side in stretches_in(numbering, start, stop, box):
                stride = side.step_y * box.shape[1] + side.step_x or 1
                corners = (side.y - box.bottom) * box.shape[1] + side.x - box.left
                for first, length, corner in zip(side.starts, side.lengths, corners, strict=True):
                    in_order[first - start :][:length] = flat[corner::stride][:length]
            bitmaps = np.packbits(in_order == codes, axis=1, bitorder="little").view(np.uint32)
            blocks.append(Block.of_bitmaps(bitmaps, start, stop))
        return cls(numbering, factions, blocks)

    def cut(self, end: int) -> Territory:
        """Return the territory below the index `end`."""
        if end >= self.end:
            return self
        blocks = list(self.blocks_between(0, end))
        if blocks and blocks[-1].stop > end:
            blocks[-1] = blocks[-1].cut(end, self.numbering)
        return Territory(self.numbering, self.factions, blocks)

    def blocks_between(self, start: int, stop: int) -> Sequence[Block]:
        """Return the blocks that hold any of the indices from `start` up to `stop`."""
        first = bisect_right(self.blocks, start, key=lambda block: block.stop)
        return self.blocks[first : bisect_left(self.blocks, stop, key=lambda block: block.start)]

    @cached_property
    def last(self) -> int:
        """The highest index that has a piece, or 0 if none has."""
        for block in reversed(self.blocks):
            present = [faction for faction, count in enumerate(block.counts) if count]
            if present:
                return max(block.runs(faction).highest for faction in present)
        return 0

    @cached_property
    def totals(self) -> list[int]:
        """Each faction's number of pieces."""
        factions = range(self.factions)
        return [sum(block.counts[faction] for block in self.blocks) for faction in factions]

    def counts(self, region: Region) -> list[int]:
        """Return each faction's number of pieces inside a region that reaches the end."""
        if not region.finite or (region.solid and region.has_rings):
            return self.totals
        level = max(0, region.bounds.shape[0].bit_length() - 8)
        tally = self.tally(region, region.bounds.coarser(level), level)
        return list(tally.sum(axis=(1, 2), dtype=np.int64).tolist())

    def indices(self, faction: int, most: int | None = None) -> Array:
        """Return the indices of a faction's pieces in rising order, or only the first `most`."""
        found = [np.zeros(0, np.int64)]
        for block in self.blocks:
            if block.counts[faction] and most != 0:
                found.append(block.runs(faction).indices(most))
                if most is not None:
                    most -= len(found[-1])
        return np.concatenate(found)

    def owners(self, indices: Array) -> Array:
        """Return the faction that has a piece on each index, or -1."""
        owners = np.full(len(indices), -1)
        numbers = np.searchsorted([0, *(block.stop for block in self.blocks)], indices, "right") - 1
        for number in np.unique(numbers[(indices >= 0) & (indices < self.end)]):
            inside = np.flatnonzero(numbers == number)
            for faction in range(self.factions):
                owners[inside[self.blocks[number].runs(faction).holds(indices[inside])]] = faction
        return owners

    def runs(self, faction: int, start: int, stop: int, word_length: int) -> RunLengths:
        """Return a faction's pieces on some of the territory's indices, in words of any length."""
        parts = [
            block.runs(faction).recut(word_length, max(start, block.start), min(stop, block.stop))
            for block in self.blocks_between(start, stop)
        ]
        return RunLengths.joined(parts)

    def bitmap(self, faction: int, start: int, stop: int) -> Array:
        """Do as `runs`, but return a bitmap, from the start of the word that holds `start`."""
        runs = self.runs(faction, start, stop, BITMAP_WORD)
        return np.repeat(runs.words.astype(np.uint32), np.diff(runs.starts))

    def tally(self, region: Region, box: Box, level: int) -> Array:
        """Count each faction's pieces in square bins, 2^level cells a side.

        `box` is in bins, and the result is factions × rows × columns. Only the blocks whose rings
        cross the box are read, and of those only the overviews, if they are fine enough.
        """
        counts = np.zeros((self.factions, *box.shape), count_type(level))
        cells = box.finer(level).within(region.bounds)
        if not cells.area:
            return counts
        rings = self.numbering.rings_crossing(cells)
        start_of = self.numbering.start_of
        blocks = self.blocks_between(start_of(rings.start), start_of(rings.stop))
        # A thread too many costs less than a core that waits for the last faction.
        threads = min(2 * cores() - 1, self.factions) if self.end >= _LARGE else 1

        def add_faction(faction: int) -> None:
            tally = Tally(level, box, counts[faction])
            for block in blocks:
                if block.counts[faction]:
                    self._add_block(tally, cells, block, faction)

        for _ in map_in_threads(add_faction, range(self.factions), threads):
            pass
        return counts

    def _add_block(self, tally: Tally, cells: Box, block: Block, faction: int) -> None:
        """Add a faction's pieces in one block, where they are inside a box of cells."""
        if levels := [level for level in block.overview_levels if level <= tally.level]:
            for overview in block.overview(faction, max(levels), self.numbering):
                tally.add_finer(overview)
            return
        sides = list(stretches_in(self.numbering, block.start, block.stop, cells))
        if not sides:
            return
        if block.is_bitmap and self.end < _LARGE:
            _add_bitmap(tally, block, faction, sides)
            return
        runs = block.runs(faction)
        if block.is_bitmap:
            word_count = len(runs.words)
            runs = runs.merged()
            if tally.level < _COARSE and len(runs.words) > word_count / _WORDS_IN_A_RUN:
                _add_bitmap(tally, block, faction, sides)
                return
        for side in sides:
            tally.add_runs(runs, side)


def _add_bitmap(tally: Tally, block: Block, faction: int, sides: Sequence[Stretches]) -> None:
    """Add a faction's pieces on some stretches of a block of bitmaps, with numpy."""
    pieces = np.unpackbits(block.bitmap(faction).view(np.uint8), bitorder="little")
    for side in sides:
        tally.add_cells(pieces, block.start, side)
