"""Where cells are, their shape and their symmetries, apart from how they are numbered."""

from __future__ import annotations

import math
from typing import NamedTuple, TypeAlias

from render.base.lazy import Array, np

Cell = tuple[int, int]
# ... × 2 whole numbers: x and y on the lattice, which on hexagons are axial coordinates.
Cells: TypeAlias = Array
# ... × 2 floats: x and y in the plane, in cells, with y up.
Points: TypeAlias = Array

_ROW_HEIGHT = math.sqrt(3) / 2


def exact(values: Array, among: Array | float = 0) -> Array:
    """Values that are only a rounding error from a multiple of 1/1024 become that multiple.

    `among` is the size of the numbers that they were worked out from, if that is larger.
    """
    nearest = np.rint(values * 1024) / 1024
    error = 1e-14 * (1 + np.abs(values) + among)
    return np.where(np.abs(values - nearest) <= error, nearest, values)


class Box(NamedTuple):
    """Columns from `left` up to `right`, and rows from `bottom` up to `top`."""

    left: int
    bottom: int
    right: int
    top: int

    @classmethod
    def around(cls, cells: Cells) -> Box:
        x = cells[:, 0]
        y = cells[:, 1]
        return cls(int(x.min()), int(y.min()), int(x.max()) + 1, int(y.max()) + 1)

    @property
    def shape(self) -> tuple[int, int]:
        return max(0, self.top - self.bottom), max(0, self.right - self.left)

    @property
    def area(self) -> int:
        return math.prod(self.shape)

    def grown(self, by: int) -> Box:
        return Box(self.left - by, self.bottom - by, self.right + by, self.top + by)

    def within(self, other: Box) -> Box:
        return Box(
            max(self.left, other.left),
            max(self.bottom, other.bottom),
            min(self.right, other.right),
            min(self.top, other.top),
        )

    def coarser(self, level: int) -> Box:
        """The same area, in blocks of 2^level cells a side. The far edges round up."""
        right = -(-self.right >> level)
        top = -(-self.top >> level)
        return Box(self.left >> level, self.bottom >> level, right, top)

    def finer(self, level: int) -> Box:
        return Box(*(edge << level for edge in self))

    def bands(self, rows: int) -> list[Box]:
        """From the bottom up, each at most `rows` tall."""
        bottoms = range(self.bottom, self.top, rows)
        return [self._replace(bottom=y, top=min(self.top, y + rows)) for y in bottoms]

    def cells(self) -> Cells:
        """Every cell, as rows × columns × 2."""
        x, y = np.meshgrid(np.arange(self.left, self.right), np.arange(self.bottom, self.top))
        return np.stack([x, y], axis=-1)

    def slices(self, outer: Box) -> tuple[slice, slice]:
        rows, columns = self.shape
        row = self.bottom - outer.bottom
        column = self.left - outer.left
        return slice(row, row + rows), slice(column, column + columns)


class Lattice(NamedTuple):
    """Neighbouring centres are 1 apart. `skew` is 1 where each row sits half a cell further on."""

    skew: int
    row_height: float
    corners: tuple[tuple[float, float], ...]

    def images(self, leap: Cell) -> set[Cell]:
        """A leap with all its turns and mirror images."""
        a, b = leap
        found = set()
        for _ in self.corners:
            a, b = -b, a + self.skew * b
            found |= {(a, b), (b, a)}
        return found

    @property
    def neighbours(self) -> list[Cell]:
        """The step across each side. Side k runs from corner k to the next, counter-clockwise."""
        steps = [(0, 1)]
        for _ in self.corners[1:]:
            a, b = steps[-1]
            steps.append((-b, a + self.skew * b))
        return steps

    def to_plane(self, cells: Cells) -> Points:
        points = cells.astype(np.float64)
        if self.skew:
            points[..., 0] += points[..., 1] / 2
            points[..., 1] *= self.row_height
        return points

    def from_plane(self, points: Points) -> Array:
        """Fractional cell coordinates."""
        rows = points[..., 1] / self.row_height
        return np.stack([points[..., 0] - self.skew * rows / 2, rows], axis=-1)

    def heading(self, x: Array, y: Array) -> Array:
        """Of each vector in the plane, in turns from 0 up to 1."""
        turns = np.arctan2(y, x) / math.tau
        if self.skew:
            return np.asarray(exact(turns * 12) % 12 / 12)
        return np.asarray(turns % 1)

    def box_over(self, points: Points) -> Box:
        """The cells that the area enclosed by `points` can touch."""
        return Box.around(np.floor(self.from_plane(points).reshape(-1, 2) + 0.5)).grown(1)

    def axes(self, cells: Array) -> Array:
        """How far each cell is along each of the lattice's two or three axes."""
        a = cells[..., 0]
        b = cells[..., 1]
        return np.asarray(np.abs(np.stack([a, b, a + b] if self.skew else [a, b])))

    def chequer(self, cells: Cells) -> Array:
        """Shades from 0, no two neighbours alike: two on squares, three on hexagons."""
        return np.asarray((cells[..., 0] - cells[..., 1]) % (2 + self.skew))


SQUARE = Lattice(0, 1, ((0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5), (0.5, -0.5)))
HEXAGONAL = Lattice(
    1,
    _ROW_HEIGHT,
    tuple(
        (x / 2, y / (4 * _ROW_HEIGHT))
        for x, y in ((1, 1), (0, 2), (-1, 1), (-1, -1), (0, -2), (1, -1))
    ),
)
