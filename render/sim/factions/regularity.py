"""Chooses the kernel for a game, from how regular its latest ring is.

The bitmap kernel's time grows with the number of words in a ring, and the run-length kernel's with
the number of runs, each of which costs much more than a word. Both also pay for every piece that
they place singly. The number of runs depends on the length of a word, which must be a multiple of
the periods of the game's textures. Every period up to 63 divides one of the lengths that are tried.

The choice depends on counts and never on a clock, and it does not affect the result.
"""

from __future__ import annotations

from collections.abc import Sequence

from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.sim.storage.run_lengths import BITMAP_WORD, RunLengths
from render.sim.storage.territory import Territory

# This suits the most periods, so it comes first in the order of preference.
USUAL_WORD_LENGTH = 60
_WORD_LENGTHS = (USUAL_WORD_LENGTH, *range(63, 60, -1), *range(59, BITMAP_WORD, -1))
# Costs, as measured on random armies, in units of one word in the bitmap kernel.
_BITMAP_SINGLE = 4
_RUN_LENGTH_SINGLE = 5
_RUN = 20
# The extra cost to the run-length kernel of taking a faction round the corners of a ring.
_CORNERS = 150
# About how many pieces go singly after each run, before factions fall into lockstep again.
_SINGLES_FOR_A_RUN = 60
# A change must promise to cost no more than this fraction. The costs of a kernel that is not in
# use are less certain than those of another word length.
_WORTH_ANOTHER_KERNEL = 0.65
_WORTH_ANOTHER_LENGTH = 0.8
# Late in a game there is little to gain, and no later review to undo a mistake.
_WORTH_A_LATE_CHANGE = 0.5


class RecentPlay(NamedTuple):
    """How a game has been played lately."""

    # BITMAP_WORD stands for the bitmap kernel.
    word_length: int
    # The fractions of the pieces that were placed one at a time, and in lockstep.
    singles: float
    locksteps: float
    # Whether at least a quarter of the game has been played.
    is_late: bool


def best_word_length(territory: Territory, phases: Sequence[int], recent: RecentPlay) -> int:
    """Return the word length with which to go on from the end of a territory.

    `phases` has the number of pieces in each faction's cycle, or 1.
    """
    numbering = territory.numbering
    stop = territory.end // 64 * 64
    start = max(0, stop - numbering.perimeter * numbering.ring_of(stop)) // 64 * 64
    if stop - start < 128:
        return recent.word_length
    factions = range(territory.factions)
    bitmaps = np.array([territory.bitmap(faction, start, stop) for faction in factions])
    pieces = int(np.bitwise_count(bitmaps).sum())
    # The pieces in each phase of a cycle are kept apart too, and repeat less often than the whole.
    for bitmap, count in zip(bitmaps, phases, strict=True):
        if count > 1:
            dealt = [runs.words for runs in RunLengths.of_bitmap(bitmap, 0).dealt(count, 0)]
            bitmaps = np.concatenate([bitmaps, np.array(dealt, np.uint32)])
    runs = {length: _count_runs(bitmaps.view(np.uint64), length) for length in _WORD_LENGTHS}
    fewest = min(runs.values())
    length = next(length for length, count in runs.items() if count <= 1.1 * fewest)

    singles = pieces * recent.singles
    bitmap_cost = bitmaps.size + _BITMAP_SINGLE * (singles + pieces * recent.locksteps)
    if recent.word_length != length:
        singles = min(singles, _SINGLES_FOR_A_RUN * runs[length])
    run_length_cost = _RUN * runs[length] + _RUN_LENGTH_SINGLE * singles + _CORNERS * len(factions)

    if recent.word_length == BITMAP_WORD:
        worth = _WORTH_A_LATE_CHANGE if recent.is_late else _WORTH_ANOTHER_KERNEL
        return length if run_length_cost < worth * bitmap_cost else BITMAP_WORD
    if bitmap_cost < _WORTH_ANOTHER_KERNEL * run_length_cost:
        return BITMAP_WORD
    if runs[length] + _CORNERS < _WORTH_ANOTHER_LENGTH * (runs[recent.word_length] + _CORNERS):
        return length
    return recent.word_length


def _count_runs(bitmaps: Array, word_length: int) -> float:
    """Estimate the number of runs, from the 64-bit words that differ from those one word on."""
    shifted = bitmaps[:, :-1] >> word_length | bitmaps[:, 1:] << 64 - word_length
    return int(np.count_nonzero(shifted != bitmaps[:, :-1])) * 64 / word_length
