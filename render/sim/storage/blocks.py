"""The compressed blocks that a game's cells are stored in.

A block holds each faction's pieces on a range of indices, in one of two forms, and compresses them
with Zstandard. The bitmap kernel's blocks are bitmaps. The run-length kernel's are the lengths of
its runs followed by their words. Both repeat from ring to ring, so they compress very well.

A wide view would have to read every run of a game. So a block that is far out on the square spiral
also keeps *overviews*, which are its pieces already counted in large bins. Like the levels of an
image pyramid, each overview's bins are four times as wide as those of the one before.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

from render.base.errors import RenderError
from render.base.lattices import Box
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.sim.numberings import Numbering
from render.sim.region import Region
from render.sim.storage.run_lengths import BITMAP_WORD, RunLengths
from render.sim.storage.stretches import Stretches, stretches_in
from render.sim.storage.tally import Tally, count_type

# The number of cells in a block of bitmaps, and the most runs that a faction has in any block.
BITMAP_CELLS = 2**22
MOST_RUNS = 2**19
# Blocks that end inside this ring are quick to read whole, and have no overview.
_OVERVIEWS_FROM_RING = 2**14
# The coarsest overview is at this level, or else has about 2^10 bins along the block's radius.
_COARSEST_OVERVIEW = 9
_RADIUS_BITS = 10
# A finer one is kept only if it has at most this many bins for each run, and so is quicker to read.
_BINS_FOR_A_RUN = 4


class Block(NamedTuple):
    """Every faction's pieces from the index `start` up to `stop`."""

    start: int
    stop: int
    # BITMAP_WORD for a block of bitmaps, whose start is then a multiple of that.
    word_length: int
    # For each faction, its number of pieces, and those pieces compressed.
    counts: tuple[int, ...]
    pieces: tuple[bytes, ...]
    # The overviews' levels, in rising order. There may be none.
    overview_levels: tuple[int, ...] = ()
    # For each faction and then each level, the compressed counts of each side in turn.
    overviews: tuple[bytes, ...] = ()

    @classmethod
    def of_bitmaps(cls, bitmaps: Array, start: int, stop: int) -> Block:
        """Compress factions × words from the index `start`, leaving out the bits from `stop` on."""
        words, spare_bits = divmod(stop - start, BITMAP_WORD)
        if spare_bits:
            bitmaps = bitmaps[:, : words + 1].copy()
            bitmaps[:, -1] &= (1 << spare_bits) - 1
        else:
            bitmaps = bitmaps[:, :words]
        counts = np.bitwise_count(bitmaps).sum(axis=1, dtype=np.int64).tolist()
        pieces = (_compress(bitmap.astype("<u4", copy=False), effort=1) for bitmap in bitmaps)
        return cls(start, stop, BITMAP_WORD, tuple(counts), tuple(pieces))

    @classmethod
    def of_runs(
        cls, factions: Sequence[RunLengths], start: int, stop: int, numbering: Numbering
    ) -> Block:
        """Compress each faction's runs from the index `start` up to `stop`."""
        factions = [runs.between(start, stop) for runs in factions]
        counts = tuple(runs.size for runs in factions)
        pieces = tuple(map(_compress_runs, factions))
        block = cls(start, stop, factions[0].word_length, counts, pieces)
        last_ring = numbering.ring_of(stop)
        if last_ring < _OVERVIEWS_FROM_RING or not numbering.has_upright_sides:
            return block
        sides = _sides(numbering, start, stop)
        runs_each = sum(len(runs.words) for runs in factions) / len(factions)
        levels = [max(_COARSEST_OVERVIEW, last_ring.bit_length() - _RADIUS_BITS)]
        while levels[0] > 2 and _count_bins(sides, levels[0] - 2) <= _BINS_FOR_A_RUN * runs_each:
            levels.insert(0, levels[0] - 2)
        overviews = (data for runs in factions for data in _compress_overviews(runs, sides, levels))
        return block._replace(overview_levels=tuple(levels), overviews=tuple(overviews))

    @property
    def is_bitmap(self) -> bool:
        """Whether it holds bitmaps, and not runs."""
        return self.word_length == BITMAP_WORD

    @property
    def stored_bytes(self) -> int:
        """Its compressed size."""
        return sum(map(len, self.pieces + self.overviews))

    def cut(self, stop: int, numbering: Numbering) -> Block:
        """Return the part of the block below the index `stop`."""
        factions = range(len(self.counts))
        if self.is_bitmap:
            return Block.of_bitmaps(np.array(list(map(self.bitmap, factions))), self.start, stop)
        return Block.of_runs(list(map(self.runs, factions)), self.start, stop, numbering)

    def bitmap(self, faction: int) -> Array:
        """Return a faction's pieces from a block of bitmaps."""
        size = 4 * -((self.start - self.stop) // BITMAP_WORD)
        data = _decompress(self.pieces[faction], size)
        _require(len(data) == size)
        bitmap = np.frombuffer(data, "<u4")
        _require(np.bitwise_count(bitmap).sum() == self.counts[faction])
        return bitmap

    def runs(self, faction: int) -> RunLengths:
        """Return a faction's pieces from a block of either form."""
        if self.is_bitmap:
            return RunLengths.of_bitmap(self.bitmap(faction), self.start)
        data = _decompress(self.pieces[faction], 16 * (MOST_RUNS + 4))
        _require(len(data) % 16 == 0 and len(data) > 0)
        lengths, words = np.frombuffer(data, "<i8").reshape(2, -1)
        first_word = self.start // self.word_length
        end_word = -(-self.stop // self.word_length)
        starts = np.empty(len(lengths) + 1, np.int64)
        starts[0] = first_word
        starts[1:] = lengths
        np.cumsum(starts, out=starts)
        # The kernels check no bounds, so a file must not be able to lead them astray.
        _require(lengths.min() > 0 and lengths.max() <= end_word and starts[-1] == end_word)
        _require(np.bitwise_or.reduce(words) >> self.word_length == 0)
        runs = RunLengths(self.word_length, starts, words)
        _require(runs.size == self.counts[faction])
        return runs

    def overview(self, faction: int, level: int, numbering: Numbering) -> Iterator[Tally]:
        """Yield a faction's pieces on each side of the block, at one of `overview_levels`."""
        boxes = [box.coarser(level) for box in _side_boxes(numbering, self.start, self.stop)]
        dtype = count_type(level).newbyteorder("<")
        size = sum(box.area for box in boxes) * dtype.itemsize
        position = faction * len(self.overview_levels) + self.overview_levels.index(level)
        data = _decompress(self.overviews[position], size)
        _require(len(data) == size)
        counts = np.frombuffer(data, dtype)
        for box in boxes:
            yield Tally(level, box, counts[: box.area].reshape(box.shape))
            counts = counts[box.area :]


def _sides(numbering: Numbering, start: int, stop: int) -> list[Stretches]:
    """Return the stretches of some indices, side by side."""
    return list(stretches_in(numbering, start, stop, Region.across(numbering, None).bounds))


@lru_cache(maxsize=4096)
def _side_boxes(numbering: Numbering, start: int, stop: int) -> list[Box]:
    return [side.box for side in _sides(numbering, start, stop)]


def _compress_runs(runs: RunLengths) -> bytes:
    return _compress(np.concatenate([np.diff(runs.starts), runs.words]).astype("<i8", copy=False))


def _count_bins(sides: Sequence[Stretches], level: int) -> int:
    return sum(side.box.coarser(level).area for side in sides)


def _compress_overviews(
    runs: RunLengths, sides: Sequence[Stretches], levels: Sequence[int]
) -> Iterator[bytes]:
    """Yield one faction's overview at each level. Only the finest is counted from the runs."""
    finer: list[Tally] = []
    for level in levels:
        tallies = []
        for number, side in enumerate(sides):
            box = side.box.coarser(level)
            tally = Tally(level, box, np.zeros(box.shape, count_type(level)))
            if finer:
                tally.add_finer(finer[number])
            else:
                tally.add_runs(runs, side)
            tallies.append(tally)
        counts = np.concatenate([tally.counts.ravel() for tally in tallies])
        yield _compress(counts.astype(counts.dtype.newbyteorder("<"), copy=False))
        finer = tallies


def _compress(values: Array, effort: int = 3) -> bytes:
    import zstandard

    # The copy frees the rest of a buffer that was made large enough for the worst case.
    return bytes(memoryview(zstandard.ZstdCompressor(effort).compress(values.data.cast("B"))))


def _decompress(data: bytes, most_bytes: int) -> bytes:
    import zstandard

    try:
        _require(0 <= zstandard.frame_content_size(data) <= most_bytes)
        return zstandard.ZstdDecompressor().decompress(data)
    except zstandard.ZstdError:
        raise _damage() from None


def _require(is_sound: bool) -> None:
    if not is_sound:
        raise _damage()


def _damage() -> RenderError:
    """Return the error for a block that makes no sense, though its file's checksum was right."""
    fix = "find its file with --list games and delete it, or use --games none"
    return RenderError("a saved game holds impossible data", fix)
