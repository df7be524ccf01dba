"""The kernel that counts run-length encoded pieces in square bins.

The stretches that it is given run along an axis u, and diagonal ones also along v. Both coordinates
rise, and are measured in cells from the corner of the first bin.

A run's word repeats every `word_length` cells and the bins every 2^level, so its counts repeat
after some `period` of bins. A long run therefore needs only one period of counts. Each is written
into a difference array twice, once where it starts and negated where it ends, and a running sum
with a stride of `period` then recovers all the runs of a line of bins at once.
"""

from __future__ import annotations

from render.base.bits import bit_count, low_bits
from render.base.named_tuple import NamedTuple
from render.sim.kernel_support import Buffer

# The columns of `stretches`.
START, LENGTH, U, V = range(4)


class Bins(NamedTuple):
    """How the bins lie in a flat array of counts."""

    level: int  # a bin is 2^level cells a side
    # Bin (u, v) is at first + u × u_stride + v × v_stride.
    first: int
    u_stride: int
    v_stride: int
    is_diagonal: bool
    word_length: int
    period: int


def rotated(bins: Bins, word: int, cells: int) -> int:
    """Return a repeating word as it is `cells` further on, for fewer cells than its length."""
    return word >> cells | (word & low_bits(cells)) << bins.word_length - cells


def read_cells(bins: Bins, word: int, cells: int) -> tuple[int, int]:
    """Count the pieces on the next `cells` cells of a repeating word, and move the word on."""
    pieces = 0
    if cells >= bins.word_length:
        whole_words, cells = divmod(cells, bins.word_length)
        pieces = whole_words * bit_count(word)
    return pieces + bit_count(word & low_bits(cells)), rotated(bins, word, cells)


def add_periods(differences: Buffer, bins: Bins, word: int, first_bin: int, count: int) -> None:
    """Record a repeating word on `count` bins of a line, which is a whole number of periods."""
    whole_words, other_cells = divmod(1 << bins.level, bins.word_length)
    in_whole_words = whole_words * bit_count(word)
    for position in range(first_bin, first_bin + bins.period):
        pieces = in_whole_words + bit_count(word & low_bits(other_cells))
        differences[position] += pieces
        differences[position + count] -= pieces
        word = rotated(bins, word, other_cells)


def add_line(counts: Buffer, differences: Buffer, bins: Bins, line: int) -> None:
    """Sum the differences into a line of bins, and clear them."""
    first = bins.first + line * bins.v_stride
    length = len(differences) - bins.period
    for position in range(length):
        pieces = differences[position]
        if pieces:
            differences[position] = 0
            differences[position + bins.period] += pieces
            counts[first + position * bins.u_stride] += pieces
    for position in range(length, len(differences)):
        differences[position] = 0


def add_run(
    counts: Buffer, differences: Buffer, bins: Bins, word: int, u: int, v: int, cells: int
) -> None:
    """Count `cells` cells of a repeating word, whose lowest bit is the cell (u, v)."""
    side = 1 << bins.level
    while cells:
        room = side - (u & side - 1)
        if bins.is_diagonal:
            room = min(room, side - (v & side - 1))
        elif room == side and cells >> bins.level >= bins.period:
            count = (cells >> bins.level) // bins.period * bins.period
            add_periods(differences, bins, word, u >> bins.level, count)
            u += count * side
            cells -= count * side
            continue
        room = min(room, cells)
        pieces, word = read_cells(bins, word, room)
        position = (u >> bins.level) * bins.u_stride + (v >> bins.level) * bins.v_stride
        counts[bins.first + position] += pieces
        cells -= room
        u += room
        if bins.is_diagonal:
            v += room


def find_run(starts: Buffer, word: int) -> int:
    """Return the run that holds a word, by bisection."""
    low = 0
    high = len(starts) - 1
    while high - low > 1:
        middle = (low + high) >> 1
        if starts[middle] <= word:
            low = middle
        else:
            high = middle
    return low


def tally_runs(
    counts: Buffer,
    differences: Buffer,
    bins: Bins,
    stretches: Buffer,
    starts: Buffer,
    words: Buffer,
) -> None:
    """Add the pieces on some stretches to `counts`.

    `starts` and `words` are those of a `RunLengths`. `differences` holds zeros, one for each bin
    along u and for one period more.
    """
    for stretch in range(len(stretches)):
        first = stretches[stretch, START]
        end = first + stretches[stretch, LENGTH]
        number, bit = divmod(first, bins.word_length)
        run = find_run(starts, number)
        word = rotated(bins, words[run], bit)
        index = first
        while True:
            run_end = min(end, starts[run + 1] * bins.word_length)
            if word:
                u = stretches[stretch, U] + index - first
                v = stretches[stretch, V] + (index - first if bins.is_diagonal else 0)
                add_run(counts, differences, bins, word, u, v, run_end - index)
            if run_end == end:
                break
            index = run_end
            run += 1
            word = words[run]
        line = stretches[stretch, V] >> bins.level
        is_last = stretch + 1 == len(stretches)
        if not bins.is_diagonal and (is_last or stretches[stretch + 1, V] >> bins.level != line):
            add_line(counts, differences, bins, line)
