"""How much a picture's texture changes from place to place, from 0 to 1.

Up to 32 × 32 small blocks are sampled evenly over the board, and in each the patterns of 2 × 2
squares are counted. Two blocks differ by the total variation between their counts, and the result
is the mean of its square over blocks two apart. So a plain board or an even texture gives 0.

Two blocks of the same noise differ too, just by chance. What chance alone would give, if each
pattern's occurrences fell to either block by the toss of a coin, is taken off.
"""

from __future__ import annotations

import math
from collections.abc import Collection
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

from render.base.lattices import Box, Cells
from render.base.lazy import Array, np
from render.sim.analysis.lookup import BoardLookup
from render.sim.run import Run

_BLOCK = 12
_BLOCKS = 32
_FEWEST_BLOCKS = 8
_APART = 2
# Patterns are counted modulo this. Up to four factions, no two share a count.
_PATTERNS = 631
_HEADINGS = 8
_HELD_WHOLE = 4000**2


_measured: WeakKeyDictionary[Run, float] = WeakKeyDictionary()


def facts_with_complexity(run: Run, names: Collection[str], step: int) -> dict[str, Any]:
    """Return `run.facts_at(step)`, with the complexity too if it is among `names`."""
    facts = run.facts_at(step)
    if "complexity" in names:
        return {"complexity": complexity_of(run), **facts}
    return facts


def complexity_of(run: Run) -> float:
    """Return a run's complexity, from 0 to 1. Each run is measured only once."""
    if run not in _measured:
        _measured[run] = _measure(run)
    return _measured[run]


def _measure(run: Run) -> float:
    box = Box.around(run.hull)
    side = min(box.shape) - 1
    block = min(_BLOCK, side // _FEWEST_BLOCKS)
    if block < 1:
        return 0.0
    blocks = min(_BLOCKS, side // block)

    def sampled(low: int, high: int) -> Array:
        starts = np.linspace(low, high - block - 1, blocks).astype(np.int64)
        return starts[:, None] + np.arange(block + 1)

    x, y = np.broadcast_arrays(
        sampled(box.left, box.right)[None, :, None, :],
        sampled(box.bottom, box.top)[:, None, :, None],
    )
    kinds = _kinds(run, np.stack([x, y], axis=-1))
    counts = _pattern_counts(kinds)
    pairs = ((counts[_APART:], counts[:-_APART]), (counts[:, _APART:], counts[:, :-_APART]))
    excesses = []
    for first, second in pairs:
        variation = np.abs(first - second).sum(axis=-1) / (2 * block**2)
        by_chance = _mean_leads()[first + second].sum(axis=-1) / (2 * block**2)
        excesses.append(np.maximum(0, variation**2 - by_chance**2).mean())
    return round(float(np.mean(excesses)), 4)


def _kinds(run: Run, cells: Cells) -> Array:
    """0 on an empty square. Otherwise its faction, or the way that the walk left it, from 1."""
    lookup = BoardLookup(run)
    if run.territory:
        # A large board is never held whole, and so is read a row of blocks at a time.
        is_large = Box.around(run.hull).area > _HELD_WHOLE
        owners = [lookup.owners(part.reshape(-1, 2)) for part in (cells if is_large else [cells])]
        return np.reshape(owners, cells.shape[:-1]).astype(np.int64) + 1
    headings = np.ones(len(run.points) + 1, np.int64)
    headings[-1] = 0  # for the squares that have no row
    for rows in run.routes:
        x, y = np.diff(run.points[rows], axis=0, append=run.points[rows][-1:]).T
        headings[:-1][rows] += (
            np.floor(np.arctan2(y, x) / math.tau * _HEADINGS).astype(int) % _HEADINGS
        )
    labels = run.region.numbering.indices(cells) + run.simulation.board.first
    return np.asarray(headings[lookup.first_rows(labels)])


def _pattern_counts(kinds: Array) -> Array:
    """From rows × columns of blocks, to rows × columns × patterns."""
    base = int(kinds.max()) + 1
    pairs = kinds[..., 1:] * base + kinds[..., :-1]
    patterns = (pairs[..., 1:, :] * base**2 + pairs[..., :-1, :]) % _PATTERNS
    count = min(_PATTERNS, base**4)
    rows, columns = kinds.shape[:2]
    keys = np.arange(rows * columns).reshape(rows, columns, 1, 1) * count + patterns
    return np.bincount(keys.ravel(), minlength=rows * columns * count).reshape(rows, columns, -1)


@cache
def _mean_leads() -> Array:
    """For each number of tosses, the mean of |heads - tails|."""
    tosses = range(2 * _BLOCK**2 + 1)
    return np.array([n and n * math.comb(n - 1, (n - 1) // 2) / 2 ** (n - 1) for n in tosses])
