"""The kernel of a colouring, which gives each square the least value that it does not attack.

A leap is looked up in a grid of the values so far. A ride is never followed, since that would take
as long as the board is wide. Instead each line of the board has a bit set of the values on it. The
sets of a square's lines are joined a word at a time, and the lowest clear bit is its value. The
search skips the words at the start of any of those lines that are already full.
"""

from __future__ import annotations

from render.base.bits import trailing_zeros
from render.base.named_tuple import NamedTuple
from render.sim.kernel_support import FINISHED, Buffer

WORD_BITS = 32
_FULL_WORD = 2**WORD_BITS - 1
# In the grid, a square that has no value yet, or is off the board.
NO_VALUE = -1


class ColouringState(NamedTuple):
    """All that the kernel reads and writes. Coordinates are counted from the grid's corner."""

    # N × 2: the squares, in the order of their labels.
    cells: Buffer
    # Leaps × 2.
    leaps: Buffer
    # Directions × 3: a, b and c, such that (x, y) is on the line numbered a·x + b·y + c.
    directions: Buffer
    # Rows × columns: the value of each square, or NO_VALUE.
    grid: Buffer
    # Lines × words: the bit set of the values on each line.
    on_line: Buffer
    # For each line, how many words at the start of its set are full.
    full_words: Buffer
    # Scratch space: the lines through the current square, and the bit set of what it leaps to.
    lines: Buffer
    leapt_to: Buffer


def colour(state: ColouringState, start: int, end: int) -> int:
    """Give a value to each of the squares from `start` up to `end`."""
    directions = state.directions
    for square in range(start, end):
        x = state.cells[square, 0]
        y = state.cells[square, 1]
        for way in range(len(directions)):
            state.lines[way] = directions[way, 0] * x + directions[way, 1] * y + directions[way, 2]
        _note_leaps(state, x, y, True)
        value = _least_missing(state)
        _note_leaps(state, x, y, False)
        state.grid[y, x] = value
        for way in range(len(directions)):
            _add_to_line(state, state.lines[way], value)
    return FINISHED


def _note_leaps(state: ColouringState, x: int, y: int, is_adding: bool) -> None:
    """Add to `leapt_to` each value that is a leap away from (x, y), or else clear them again."""
    rows, columns = state.grid.shape
    for leap in range(len(state.leaps)):
        to_x = x + state.leaps[leap, 0]
        to_y = y + state.leaps[leap, 1]
        if not (0 <= to_x < columns and 0 <= to_y < rows):
            continue
        value = state.grid[to_y, to_x]
        if value == NO_VALUE:
            continue
        if is_adding:
            state.leapt_to[value // WORD_BITS] |= 1 << value % WORD_BITS
        else:
            state.leapt_to[value // WORD_BITS] = 0


def _least_missing(state: ColouringState) -> int:
    """Return the least value that is neither in `leapt_to` nor on any of `lines`."""
    ways = len(state.directions)
    word = 0
    for way in range(ways):
        word = max(word, state.full_words[state.lines[way]])
    while True:
        taken = state.leapt_to[word]
        for way in range(ways):
            taken |= state.on_line[state.lines[way], word]
        if taken != _FULL_WORD:
            return word * WORD_BITS + trailing_zeros(taken ^ _FULL_WORD)
        word += 1


def _add_to_line(state: ColouringState, line: int, value: int) -> None:
    state.on_line[line, value // WORD_BITS] |= 1 << value % WORD_BITS
    while state.on_line[line, state.full_words[line]] == _FULL_WORD:
        state.full_words[line] += 1
