"""A set of cells for the kernels: a hash table of chunks, so that a walk can wander anywhere.

A chunk is 8 × 4 cells. Each row of the table holds a chunk's x and y, and a bit for each of its
cells. The table uses open addressing with linear probing: a row with no bits is free, and a
collision moves on to the next row. Its length must be a power of two, and the drivers enlarge it
when it is half full.

The same layout serves as a table of counts. There a chunk is a few cells side by side, whose counts
are packed into its bits. The smaller the counts, the more cells a chunk has.
"""

from __future__ import annotations

from render.sim.kernel_support import FINISHED, Buffer

# The columns of a table.
CHUNK_X, CHUNK_Y, BITS = range(3)
# The bits of a row that a table of counts uses. They stop short of the sign.
COUNT_BITS = 63


def chunk_row(visited: Buffer, x: int, y: int) -> int:
    """Return the row that holds the chunk of the cell (x, y), or the free row where it would go."""
    chunk_x = x >> 3
    chunk_y = y >> 2
    last = len(visited) - 1
    mixed = chunk_x * 73856093 + chunk_y * 19349663
    row = (mixed ^ (mixed >> 15)) & last
    while visited[row, BITS] and (
        visited[row, CHUNK_X] != chunk_x or visited[row, CHUNK_Y] != chunk_y
    ):
        row = (row + 1) & last
    return row


def cell_bit(x: int, y: int) -> int:
    """Return the mask of a cell's bit within its chunk."""
    return 1 << ((x & 7) + 8 * (y & 3))


def is_visited(visited: Buffer, x: int, y: int) -> bool:
    """Return whether a cell is in the set."""
    return bool(visited[chunk_row(visited, x, y), BITS] & cell_bit(x, y))


def visit(visited: Buffer, x: int, y: int) -> bool:
    """Add a cell to the set, and return whether that took a new row."""
    row = chunk_row(visited, x, y)
    is_new = not visited[row, BITS]
    visited[row, CHUNK_X] = x >> 3
    visited[row, CHUNK_Y] = y >> 2
    visited[row, BITS] |= cell_bit(x, y)
    return is_new


def count_shift(most: int) -> int:
    """Return k, such that a row of a table of counts can hold 2^k counts of up to `most`."""
    return (COUNT_BITS // most.bit_length()).bit_length() - 1


def count_at(counts: Buffer, shift: int, x: int, y: int) -> int:
    """Return a cell's count in a table of counts. `shift` is from `count_shift`."""
    width = COUNT_BITS >> shift
    word = counts[chunk_row(counts, x >> shift << 3, y << 2), BITS]
    return int(word >> width * (x & (1 << shift) - 1) & (1 << width) - 1)


def add_one(counts: Buffer, shift: int, x: int, y: int) -> tuple[int, bool]:
    """Add 1 to a cell's count. Return the new count, and whether that took a new row."""
    width = COUNT_BITS >> shift
    lowest_bit = width * (x & (1 << shift) - 1)
    row = chunk_row(counts, x >> shift << 3, y << 2)
    is_new = not counts[row, BITS]
    counts[row, CHUNK_X] = x >> shift
    counts[row, CHUNK_Y] = y
    counts[row, BITS] += 1 << lowest_bit
    return int(counts[row, BITS] >> lowest_bit & (1 << width) - 1), is_new


def rehash(old: Buffer, new: Buffer) -> int:
    """Copy every row of a table into a larger, empty one. This is a kernel."""
    for old_row in range(len(old)):
        if old[old_row, BITS]:
            row = chunk_row(new, old[old_row, CHUNK_X] << 3, old[old_row, CHUNK_Y] << 2)
            for column in range(3):
                new[row, column] = old[old_row, column]
    return FINISHED
