"""Numberings: the labellings that run in rings, such as the square spiral.

Every numbering is a series of rings around (0, 0), and every ring is a polygon of straight sides.
Ring r is ring 1 scaled by r, so closed formulas convert between a cell and its index. An index is a
label counted from 0.
"""

from __future__ import annotations

import math
from functools import cached_property
from itertools import pairwise

from render.base.lattices import HEXAGONAL, SQUARE, Box, Cell, Lattice
from render.base.lazy import Array, np
from render.sim.labelling import NO_INDEX, Labelling

# The columns of `Numbering.sides`, which has a row for each side of a ring. On ring r, a side
# starts at r × CORNER, advances by STEP, is r × LENGTH cells long, and has r × BEFORE cells before
# it.
CORNER_X, CORNER_Y, STEP_X, STEP_Y, LENGTH, BEFORE = range(6)
# For a cell on that side, NORMAL · cell is its ring, and ALONG · (its offset from the corner) is
# its number of steps. PERIMETER and OPEN are the numbering's, and are the same in every row.
NORMAL_X, NORMAL_Y, ALONG_X, ALONG_Y, PERIMETER, OPEN = range(6, 12)


class Numbering(Labelling):
    """One way to number the cells, given by the corners of ring 1.

    Ring r runs through r × each corner. A ring is *closed* if its last corner is its first, and it
    then starts just after that corner. An *open* numbering covers only a sector of the plane, and
    each of its rings includes both ends.
    """

    def __init__(self, lattice: Lattice, *corners: Cell) -> None:
        self.lattice = lattice
        self.corners = corners
        self.is_open = corners[0] != corners[-1]
        self._rows: list[list[int]] = []
        # The number of steps along ring 1.
        self.perimeter = 0
        for (x, y), (to_x, to_y) in pairwise(corners):
            length = math.gcd(to_x - x, to_y - y)
            step_x = (to_x - x) // length
            step_y = (to_y - y) // length
            outward = step_y * x - step_x * y
            normal = (step_y // outward, -step_x // outward)
            along = (step_x, 0) if step_x else (0, step_y)
            self._rows.append([x, y, step_x, step_y, length, self.perimeter, *normal, *along])
            self.perimeter += length

    @cached_property
    def sides(self) -> Array:
        """The sides of a ring as an array for the kernels, with the columns listed above."""
        return np.array([[*row, self.perimeter, self.is_open] for row in self._rows], np.int64)

    def count(self, ring: int) -> int:
        """Return the number of cells in rings 0 to `ring`."""
        extra_ends = ring if self.is_open else 0
        return 1 + extra_ends + self.perimeter * ring * (ring + 1) // 2

    def start_of(self, ring: int) -> int:
        """Return the first index of a ring, which is the number of cells inside it."""
        return self.count(ring - 1) if ring > 0 else 0

    def ring_of(self, index: int) -> int:
        """Return the ring that an index is on."""
        ring = max(0, math.isqrt(2 * index // self.perimeter) - 2)
        while self.count(ring) <= index:
            ring += 1
        return ring

    def ring_through(self, x: int, y: int) -> int:
        """Return the ring that the cell (x, y) is on."""
        return max(row[NORMAL_X] * x + row[NORMAL_Y] * y for row in self._rows)

    def rings_crossing(self, box: Box) -> range:
        """Return a range that includes every ring with a cell in a box, which must not be empty."""
        corners = [(x, y) for x in (box.left, box.right - 1) for y in (box.bottom, box.top - 1)]
        by_side = [
            [row[NORMAL_X] * x + row[NORMAL_Y] * y for x, y in corners] for row in self._rows
        ]
        return range(max(0, *map(min, by_side)), max(0, *map(max, by_side)) + 1)

    @property
    def has_upright_sides(self) -> bool:
        """Whether every side of a ring is a row or a column of cells."""
        return not any(row[STEP_X] and row[STEP_Y] for row in self._rows)

    def bounds_across(self, size: int) -> Box:
        return Box(0, 1 - size, size, 1) if self.is_open else super().bounds_across(size)

    def size_around(self, cells: Array) -> int:
        return int(np.abs(cells).max()) + 1 if self.is_open else super().size_around(cells)

    def end_of(self, bounds: Box) -> int:
        if self.lattice.skew:
            return self.count(bounds.right - 1)
        if self.has_upright_sides:
            return bounds.area  # An even size ends half way round a ring of the spiral.
        return self.count(self.rings_crossing(bounds).stop - 1)

    def cell(self, index: int) -> Cell:
        ring = self.ring_of(index)
        position = index - self.is_open * ring - self.perimeter * ring * (ring - 1) // 2
        side = next(row for row in self._rows if position <= ring * (row[BEFORE] + row[LENGTH]))
        steps = position - ring * side[BEFORE]
        x = ring * side[CORNER_X] + steps * side[STEP_X]
        y = ring * side[CORNER_Y] + steps * side[STEP_Y]
        return x, y

    def cells(self, indices: Array) -> Array:
        perimeter = self.perimeter
        sides = self.sides
        # Estimate each ring from below with a square root, and then step up to the true one.
        ring = np.maximum(np.sqrt(indices * (2 / perimeter)).astype(np.int64) - 2, 0)
        for _ in range(4):
            ring += self.is_open * ring + perimeter * ring * (ring + 1) // 2 < indices
        position = indices - self.is_open * ring - perimeter * ring * (ring - 1) // 2
        # A cell's side is the number of later corners that it has passed.
        side = sum((position > ring * before for before in sides[1:, BEFORE]), np.zeros_like(ring))
        steps = position - ring * sides[side, BEFORE]
        x = ring * sides[side, CORNER_X] + steps * sides[side, STEP_X]
        y = ring * sides[side, CORNER_Y] + steps * sides[side, STEP_Y]
        return np.stack([x, y], axis=-1)

    def indices(self, cells: Array) -> Array:
        sides = self.sides
        x = cells[..., 0]
        y = cells[..., 1]
        # A ring is convex, so a cell is on the side whose normal gives it the highest ring.
        rings = np.stack([x * row[NORMAL_X] + y * row[NORMAL_Y] for row in sides])
        side = rings.argmax(axis=0)
        ring = rings.max(axis=0)
        at_corner = sides[:, ALONG_X] * sides[:, CORNER_X] + sides[:, ALONG_Y] * sides[:, CORNER_Y]
        position = ring * (sides[:, BEFORE] - at_corner)[side]
        position += x * sides[side, ALONG_X] + y * sides[side, ALONG_Y]
        before = self.perimeter * ring * (ring - 1) // 2
        around = self.perimeter * ring
        if self.is_open:
            is_numbered = (position >= 0) & (position <= around)
            return np.where(is_numbered, ring + before + position, NO_INDEX)
        return np.asarray(before + np.where(position == 0, around, position))


NUMBERINGS = {
    "spiral": Numbering(SQUARE, (1, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)),
    "diamond": Numbering(SQUARE, (0, -1), (1, 0), (0, 1), (-1, 0), (0, -1)),
    "diagonal": Numbering(SQUARE, (1, 0), (0, -1)),
    "hex": Numbering(HEXAGONAL, (1, -1), (1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)),
}
