"""Numberings: rings of straight sides around (0, 0). An index is a label counted from 0."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from render.base.lattices import HEXAGONAL, SQUARE, Cell, Lattice
from render.base.lazy import Array, np

# The columns of `Numbering.sides`. On ring r a side starts at r × CORNER, is r × LENGTH long, and
# has r × BEFORE cells before it. NORMAL · cell is the ring; ALONG · offset counts steps.
CORNER_X, CORNER_Y, STEP_X, STEP_Y, LENGTH, BEFORE = range(6)
NORMAL_X, NORMAL_Y, ALONG_X, ALONG_Y, PERIMETER, OPEN = range(6, 12)


class RingSide(NamedTuple):
    """Consecutive indices in a straight line."""

    start: int
    length: int
    x: int
    y: int
    step_x: int
    step_y: int


class Numbering:
    """Ring r runs through r × each corner. A closed ring starts just after its first corner."""

    def __init__(self, lattice: Lattice, *corners: Cell) -> None:
        self.lattice = lattice
        self.corners = corners
        self.is_open = corners[0] != corners[-1]
        self._rows: list[list[int]] = []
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
        return np.array([[*row, self.perimeter, self.is_open] for row in self._rows], np.int64)

    def count(self, ring: int) -> int:
        """The cells in rings 0 to `ring`."""
        return 1 + self.is_open * ring + self.perimeter * ring * (ring + 1) // 2

    def ring_of(self, index: int) -> int:
        ring = max(0, math.isqrt(2 * index // self.perimeter) - 2)
        while self.count(ring) <= index:
            ring += 1
        return ring

    def ring_through(self, x: int, y: int) -> int:
        return max(row[NORMAL_X] * x + row[NORMAL_Y] * y for row in self._rows)

    def stretches(self, start: int, stop: int) -> Iterator[RingSide]:
        """The indices from `start` up to `stop`, side by side."""
        ring = self.ring_of(start)
        if ring == 0 < stop:
            yield RingSide(0, 1, 0, 0, 1, 0)
            start = ring = 1
        while start < stop:
            for x, y, step_x, step_y, length, before, *_ in self._rows:
                corner = self.count(ring - 1) - (not self.is_open) + ring * before
                end = min(stop, corner + ring * length + 1)
                if start < end:
                    steps = start - corner
                    at = ring * x + steps * step_x, ring * y + steps * step_y
                    yield RingSide(start, end - start, *at, step_x, step_y)
                    start = end
            ring += 1

    def cell(self, index: int) -> Cell:
        stretch = next(self.stretches(index, index + 1))
        return stretch.x, stretch.y

    def cells(self, indices: Array) -> Array:
        perimeter = self.perimeter
        sides = self.sides
        ring = np.maximum(np.sqrt(indices * (2 / perimeter)).astype(np.int64) - 2, 0)
        for _ in range(4):
            ring += self.is_open * ring + perimeter * ring * (ring + 1) // 2 < indices
        position = indices - self.is_open * ring - perimeter * ring * (ring - 1) // 2
        side = sum((position > ring * before for before in sides[1:, BEFORE]), np.zeros_like(ring))
        steps = position - ring * sides[side, BEFORE]
        axes = ((CORNER_X, STEP_X), (CORNER_Y, STEP_Y))
        return np.stack([ring * sides[side, c] + steps * sides[side, s] for c, s in axes], axis=-1)

    def indices(self, cells: Array) -> Array:
        """The index of each cell, or -1 for one that is not numbered."""
        sides = self.sides
        x = cells[..., 0]
        y = cells[..., 1]
        rings = np.stack([x * row[NORMAL_X] + y * row[NORMAL_Y] for row in sides])
        side = rings.argmax(axis=0)
        ring = rings.max(axis=0)
        at_corner = sides[:, ALONG_X] * sides[:, CORNER_X] + sides[:, ALONG_Y] * sides[:, CORNER_Y]
        position = ring * (sides[:, BEFORE] - at_corner)[side]
        position += x * sides[side, ALONG_X] + y * sides[side, ALONG_Y]
        before = self.perimeter * ring * (ring - 1) // 2
        around = self.perimeter * ring
        if self.is_open:
            return np.where((position >= 0) & (position <= around), ring + before + position, -1)
        return np.asarray(before + np.where(position == 0, around, position))


NUMBERINGS = {
    "spiral": Numbering(SQUARE, (1, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)),
    "diamond": Numbering(SQUARE, (0, -1), (1, 0), (0, 1), (-1, 0), (0, -1)),
    "diagonal": Numbering(SQUARE, (1, 0), (0, -1)),
    "hex": Numbering(HEXAGONAL, (1, -1), (1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)),
}
