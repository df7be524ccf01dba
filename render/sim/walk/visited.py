"""The cells that a walk has visited: a hash table of chunks, so that it can wander anywhere.

A chunk is 8 × 4 cells. Each row of the table holds a chunk's x and y, and a bit for each of its
cells. A row with no bits is free, and a collision moves on to the next row.
"""

from __future__ import annotations

from render.sim.kernel_support import FINISHED, Buffer

CHUNK_X, CHUNK_Y, BITS = range(3)


def chunk_row(visited: Buffer, x: int, y: int) -> int:
    chunk_x = x >> 3
    chunk_y = y >> 2
    last = len(visited) - 1
    mixed = chunk_x * 73856093 + chunk_y * 19349663
    row = (mixed ^ mixed >> 15) & last
    while visited[row, BITS] and (
        visited[row, CHUNK_X] != chunk_x or visited[row, CHUNK_Y] != chunk_y
    ):
        row = row + 1 & last
    return row


def cell_bit(x: int, y: int) -> int:
    return 1 << ((x & 7) + 8 * (y & 3))


def is_visited(visited: Buffer, x: int, y: int) -> bool:
    return bool(visited[chunk_row(visited, x, y), BITS] & cell_bit(x, y))


def visit(visited: Buffer, x: int, y: int) -> bool:
    """Mark a cell, and tell whether that took a new chunk."""
    row = chunk_row(visited, x, y)
    is_new = not visited[row, BITS]
    visited[row, CHUNK_X] = x >> 3
    visited[row, CHUNK_Y] = y >> 2
    visited[row, BITS] |= cell_bit(x, y)
    return is_new


def count_at(counts: Buffer, x: int, y: int) -> int:
    """A table of counts has a whole row for each cell, with its count in place of the bits."""
    return int(counts[chunk_row(counts, x << 3, y << 2), BITS])


def add_one(counts: Buffer, x: int, y: int) -> int:
    row = chunk_row(counts, x << 3, y << 2)
    counts[row, CHUNK_X] = x
    counts[row, CHUNK_Y] = y
    counts[row, BITS] += 1
    return int(counts[row, BITS])


def rehash(old: Buffer, new: Buffer) -> int:
    for old_row in range(len(old)):
        if old[old_row, BITS]:
            row = chunk_row(new, old[old_row, CHUNK_X] << 3, old[old_row, CHUNK_Y] << 2)
            for column in range(3):
                new[row, column] = old[old_row, column]
    return FINISHED
