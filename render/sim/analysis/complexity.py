"""Measures how much a picture's texture changes from place to place, from 0 to 1.

Up to 32 × 32 small blocks are sampled evenly over the board, and the patterns of 2 × 2 squares in
each block are counted. The difference between two blocks is the total variation distance between
their counts. The result is the mean squared difference between blocks that are two apart, so a
plain board or an even texture gives 0.

Two blocks of the same noise differ too, just by chance. So we subtract the difference that is
expected if each occurrence of a pattern falls in either block by the toss of a coin.
"""

from __future__ import annotations

import math
from collections.abc import Collection
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

from render.base.lattices import Box
from render.base.lazy import Array, np
from render.sim.analysis.lookup import BoardLookup
from render.sim.run import Run

# The largest side of a block, in squares.
_BLOCK = 12
# The most and the fewest blocks that are sampled along each side of the board.
_BLOCKS = 32
_FEWEST_BLOCKS = 8
# The distance between the blocks that are compared, in blocks.
_APART = 2
# Patterns are counted modulo this prime. It is above 5⁴, so with up to four factions and the empty
# square, each pattern has its own count.
_PATTERNS = 631
# The number of directions that a walk's moves are sorted into.
_HEADINGS = 8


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
    """Compute the complexity, by the method at the top of this module."""
    box = Box.around(run.hull)
    side = min(box.shape) - 1
    block = min(_BLOCK, side // _FEWEST_BLOCKS)
    if block < 1:
        return 0.0
    blocks = min(_BLOCKS, side // block)

    def sampled(low: int, high: int) -> Array:
        """Return block + 1 coordinates for each of the blocks, which spread evenly on one axis."""
        starts = np.linspace(low, high - block - 1, blocks).astype(np.int64)
        return (starts[:, None] + np.arange(block + 1)).ravel()

    kinds = _classify_cells(run, sampled(box.left, box.right), sampled(box.bottom, box.top))
    counts = _pattern_counts(kinds.reshape(blocks, block + 1, blocks, block + 1).swapaxes(1, 2))
    pairs = ((counts[_APART:], counts[:-_APART]), (counts[:, _APART:], counts[:, :-_APART]))
    excesses = []
    for first, second in pairs:
        variation = np.abs(first - second).sum(axis=-1) / (2 * block**2)
        by_chance = _expected_imbalance()[first + second].sum(axis=-1) / (2 * block**2)
        excesses.append(np.maximum(0, variation**2 - by_chance**2).mean())
    return round(float(np.mean(excesses)), 4)


def _classify_cells(run: Run, xs: Array, ys: Array) -> Array:
    """Classify a grid of cells, with a row for each of `ys` and a column for each of `xs`.

    A cell gets 0 if it is empty, or else its owner or its heading, counted from 1. Its heading is
    the direction in which the walk left it.
    """
    lookup = BoardLookup(run)
    if run.territory:
        return lookup.owners_on_grid(xs, ys) + 1
    # An unvisited square has the row -1, and so gets the 0 at the end.
    classes = np.append(run.owners.astype(np.int64) + 1, 0)
    for rows in run.routes:
        points = run.points[rows]
        dx, dy = np.diff(points, axis=0, append=points[-1:]).T
        turns = np.arctan2(dy, dx) / math.tau
        classes[:-1][rows] += np.floor(turns * _HEADINGS).astype(int) % _HEADINGS
    labels = run.board.labels_of(np.stack(np.meshgrid(xs, ys), axis=-1))
    return np.asarray(classes[lookup.first_rows(labels)])


def _pattern_counts(kinds: Array) -> Array:
    """Count the 2 × 2 patterns in each block.

    `kinds` is block rows × block columns × rows × columns of squares. The result is block rows ×
    block columns × the patterns that occur anywhere.
    """
    # The arrays have small integer types, since 64-bit ones would slow a search of many runs.
    base = int(kinds.max()) + 1
    kinds = kinds.astype(np.int32)
    pairs = kinds[..., 1:] * base + kinds[..., :-1]
    patterns = pairs[..., 1:, :] * base**2 + pairs[..., :-1, :]
    if base**4 > _PATTERNS:
        patterns %= _PATTERNS
    count = min(_PATTERNS, base**4)
    columns = kinds.shape[1]
    first_bins = count * np.arange(columns, dtype=np.int32)[:, None, None]
    rows = [np.bincount((row + first_bins).ravel(), minlength=columns * count) for row in patterns]
    counts = np.array(rows, np.int16).reshape(-1, columns, count)
    return np.compress(counts.any(axis=(0, 1)), counts, axis=-1)


@cache
def _expected_imbalance() -> Array:
    """Return the mean of |heads - tails| for each number of tosses of a fair coin."""
    tosses = range(1, 2 * _BLOCK**2 + 1)
    return np.array([0, *(n * math.comb(n - 1, (n - 1) // 2) / 2 ** (n - 1) for n in tosses)])
