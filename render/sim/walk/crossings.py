"""An index of a walk's moves, for counting those that a new move would cross.

The plane is divided into square *buckets*, 2^shift cells a side. Each bucket has a linked list of
the segments that pass through it, so a count looks only at the buckets along the new move. A move
that is made again, in either direction, only raises its segment's count. The lists therefore stay
short however long the walk is.

Two segments may share several buckets. Their crossing is counted only in the bucket that holds the
point where they cross.

All the arithmetic is in integers. It needs no change for hexagons, since axial coordinates are a
linear map of the plane, which keeps every crossing.

`buckets` is a hash table of the module `visited`, with a row for each bucket. In place of its bits,
a row holds the row of `segments` where its list begins. Row 0 of `segments` ends every list.
"""

from __future__ import annotations

from render.base.lazy import np
from render.base.named_tuple import NamedTuple
from render.sim.kernel_support import Buffer
from render.sim.walk.visited import BITS, CHUNK_X, CHUNK_Y, chunk_row

# The columns of `segments`: the left end, the way to the other end, how many moves have followed
# it, and the next row of the same list.
START_X, START_Y, SPAN_X, SPAN_Y, TIMES, NEXT = range(6)
COLUMNS = NEXT + 1
# The entries of `MoveIndex.used`.
BUCKETS, SEGMENTS = range(2)


class MoveIndex(NamedTuple):
    """The moves so far. A walk that never reads `crosses` has None in its place.

    numba drops whatever follows a test for None, so such a walk compiles none of this module.
    """

    shift: int  # the size of the buckets, from `bucket_shift`
    most_buckets: int  # the most that one move passes through
    buckets: Buffer
    segments: Buffer
    used: Buffer  # how many rows of `buckets` and of `segments` are taken


def empty_index(shift: int, longest_move: int) -> MoveIndex:
    """Return an index with no moves in it."""
    buckets = np.zeros((64, 3), np.int64)
    segments = np.zeros((64, COLUMNS), np.int64)
    used = np.zeros(2, np.int64)
    return MoveIndex(shift, most_buckets(longest_move, shift), buckets, segments, used)


def lacks_buckets(index: MoveIndex | None) -> bool:
    """Return whether one more move might leave the table of buckets over half full."""
    if index is None:
        return False
    return bool(2 * (index.used[BUCKETS] + index.most_buckets) > len(index.buckets))


def lacks_segments(index: MoveIndex | None) -> bool:
    """Return whether one more move might not fit in `segments`."""
    if index is None:
        return False
    return bool(index.used[SEGMENTS] + index.most_buckets >= len(index.segments))


def bucket_shift(longest_leap: int) -> int:
    """Return the `shift` for leaps of up to this many cells along an axis.

    A side near the square root of the leap keeps down both the buckets that a move passes through
    and the segments in each. A side of less than 4 would only take more memory.
    """
    return max(2, longest_leap.bit_length() // 2)


def most_buckets(longest_move: int, shift: int) -> int:
    """Return an upper bound on the buckets that one move passes through."""
    return 3 * ((longest_move >> shift) + 2)


def rightwards(x: int, y: int, dx: int, dy: int) -> tuple[int, int, int, int]:
    """Return a segment as it is from its left end, or from its lower end if it is upright."""
    if dx < 0 or (dx == 0 and dy < 0):
        return x + dx, y + dy, -dx, -dy
    return x, y, dx, dy


def bucket_rows(shift: int, column: int, x: int, y: int, dx: int, dy: int) -> tuple[int, int]:
    """Return the range of buckets that a `rightwards` segment touches in one column of them."""
    enters = 0
    leaves = dy
    if dx:
        enters = dy * max(0, (column << shift) - x) // dx
        leaves = dy * min(dx, ((column + 1) << shift) - x) // dx
    return (y + min(enters, leaves)) >> shift, ((y + max(enters, leaves)) >> shift) + 1


def table_row(buckets: Buffer, column: int, row: int) -> int:
    """Return the row of the hash table that holds a bucket, or the free row where it would go."""
    # `chunk_row` takes a cell, and divides by the 8 × 4 cells of a chunk.
    return chunk_row(buckets, column << 3, row << 2)


def add_move(index: MoveIndex | None, x: int, y: int, dx: int, dy: int) -> None:
    """Add the move from (x, y) by (dx, dy)."""
    if index is None:
        return
    shift = index.shift
    buckets = index.buckets
    segments = index.segments
    x, y, dx, dy = rightwards(x, y, dx, dy)
    for column in range(x >> shift, ((x + dx) >> shift) + 1):
        low, high = bucket_rows(shift, column, x, y, dx, dy)
        for row in range(low, high):
            bucket = table_row(buckets, column, row)
            head = buckets[bucket, BITS]
            segment = find_segment(segments, head, x, y, dx, dy)
            if not segment:
                index.used[BUCKETS] += head == 0
                index.used[SEGMENTS] += 1
                segment = index.used[SEGMENTS]
                segments[segment, START_X] = x
                segments[segment, START_Y] = y
                segments[segment, SPAN_X] = dx
                segments[segment, SPAN_Y] = dy
                segments[segment, NEXT] = head
                buckets[bucket, CHUNK_X] = column
                buckets[bucket, CHUNK_Y] = row
                buckets[bucket, BITS] = segment
            segments[segment, TIMES] += 1


def find_segment(segments: Buffer, head: int, x: int, y: int, dx: int, dy: int) -> int:
    """Return the row of a segment in the list that begins at `head`, or 0."""
    segment = head
    while segment and not (
        segments[segment, START_X] == x
        and segments[segment, START_Y] == y
        and segments[segment, SPAN_X] == dx
        and segments[segment, SPAN_Y] == dy
    ):
        segment = segments[segment, NEXT]
    return segment


def crossing_at(
    segments: Buffer, segment: int, x: int, y: int, dx: int, dy: int
) -> tuple[int, int]:
    """Return how far along a move it crosses a segment, as a numerator and a denominator.

    The denominator is 0 unless they cross inside both. Parallel segments never cross.
    """
    span_x = segments[segment, SPAN_X]
    span_y = segments[segment, SPAN_Y]
    gap_x = segments[segment, START_X] - x
    gap_y = segments[segment, START_Y] - y
    whole = dx * span_y - dy * span_x
    along_move = gap_x * span_y - gap_y * span_x
    along_segment = gap_x * dy - gap_y * dx
    if whole < 0:
        whole = -whole
        along_move = -along_move
        along_segment = -along_segment
    if 0 < along_move < whole and 0 < along_segment < whole:
        return along_move, whole
    return 0, 0


def count_crossings(index: MoveIndex | None, x: int, y: int, dx: int, dy: int) -> int:
    """Count the earlier moves that the move from (x, y) by (dx, dy) would cross."""
    if index is None:
        return 0
    shift = index.shift
    buckets = index.buckets
    segments = index.segments
    x, y, dx, dy = rightwards(x, y, dx, dy)
    count = 0
    for column in range(x >> shift, ((x + dx) >> shift) + 1):
        low, high = bucket_rows(shift, column, x, y, dx, dy)
        for row in range(low, high):
            segment = buckets[table_row(buckets, column, row), BITS]
            while segment:
                along, whole = crossing_at(segments, segment, x, y, dx, dy)
                if (
                    whole
                    and (x + dx * along // whole) >> shift == column
                    and (y + dy * along // whole) >> shift == row
                ):
                    count += segments[segment, TIMES]
                segment = segments[segment, NEXT]
    return count
