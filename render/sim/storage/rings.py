"""Counts a game's pieces ring by ring, and how often the owner changes along each ring."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.base.resources import map_in_threads
from render.sim.numberings import Numbering
from render.sim.storage.blocks import Block
from render.sim.storage.run_lengths import edges
from render.sim.storage.territory import Territory


class _BlockRings(NamedTuple):
    """What one block adds to the rings that it touches."""

    first_ring: int
    # Rings × (factions + 1): each faction's pieces, and the changes of owner inside the block.
    counts: Array
    # For each faction, whether it has the block's first cell and its last.
    first_cell: list[bool]
    last_cell: list[bool]


def ring_rows(territory: Territory, ring_count: int, threads: int) -> Iterator[Array]:
    """Yield a row for each of the first `ring_count` rings, a few rings at a time.

    The columns are the ring, each faction's pieces, the empty cells, and the number of cells whose
    owner differs from that of the cell before them in the ring.
    """
    numbering = territory.numbering
    blocks = territory.blocks_between(0, numbering.start_of(ring_count))
    counted = map_in_threads(partial(_count_block, numbering), blocks, threads)
    # The counts so far of the ring that the last block ended in, unless it ended with that ring.
    unfinished = None
    last_cell: list[bool] = []
    for block, part in zip(blocks, counted, strict=True):
        counts = part.counts
        if unfinished is not None:
            counts[0] += unfinished
            counts[0, -1] += part.first_cell != last_cell
        last_cell = part.last_cell
        finished = min(numbering.ring_of(block.stop), ring_count) - part.first_ring
        unfinished = counts[finished] if finished < len(counts) else None
        rings = part.first_ring + np.arange(finished)
        pieces = counts[:finished, :-1]
        sizes = _ring_starts(numbering, rings + 1) - _ring_starts(numbering, rings)
        yield np.column_stack([rings, pieces, sizes - pieces.sum(axis=1), counts[:finished, -1]])


def _count_block(numbering: Numbering, block: Block) -> _BlockRings:
    first_ring = numbering.ring_of(block.start)
    rings = np.arange(first_ring, numbering.ring_of(block.stop - 1) + 2)
    bounds = _ring_starts(numbering, rings).clip(block.start, block.stop)
    factions = [block.runs(faction) for faction in range(len(block.counts))]
    columns = [np.diff(runs.count_below(bounds)) for runs in factions]
    # A ring's first cell in the block is left out, since the cell before it is not counted here.
    changes = edges(factions)
    columns.append(changes.count_below(bounds[1:]) - changes.count_below(bounds[:-1] + 1))
    ends = np.array([runs.holds(np.array([block.start, block.stop - 1])) for runs in factions])
    first_cell, last_cell = ends.T.tolist()
    return _BlockRings(first_ring, np.column_stack(columns), first_cell, last_cell)


def _ring_starts(numbering: Numbering, rings: Array) -> Array:
    """Return the first index of each ring. This is `Numbering.start_of` for arrays."""
    later = 1 + numbering.is_open * (rings - 1) + numbering.perimeter * rings * (rings - 1) // 2
    return np.where(rings == 0, 0, later)
