"""The square and hexagonal lattices: where cells are, their shapes and their symmetries.

How the cells are numbered is a separate matter, for `render.sim.numberings`.
"""

from __future__ import annotations

import math
from typing import TypeAlias

from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple

Cell = tuple[int, int]
# ... × 2 whole numbers: x and y on the lattice, which on hexagons are axial coordinates.
Cells: TypeAlias = Array
# ... × 2 floats: x and y in the plane, in cells, with y up.
Points: TypeAlias = Array

# The distance between rows of hexagons whose centres are 1 apart.
_ROW_HEIGHT = math.sqrt(3) / 2


def snap_to_exact(values: Array, among: Array | float = 0) -> Array:
    """Snap each value that is only a rounding error from a multiple of 1/1024 to that multiple.

    `among` is the size of the numbers that the values were computed from, if that is larger.
    """
    nearest = np.rint(values * 1024) / 1024
    error = 1e-14 * (1 + np.abs(values) + among)
    return np.where(np.abs(values - nearest) <= error, nearest, values)


class Box(NamedTuple):
    """A rectangle of cells. It includes `left` and `bottom`, and excludes `right` and `top`."""

    left: int
    bottom: int
    right: int
    top: int

    @classmethod
    def around(cls, cells: Cells) -> Box:
        """Return the smallest box that contains N × 2 cells."""
        x = cells[:, 0]
        y = cells[:, 1]
        return cls(int(x.min()), int(y.min()), int(x.max()) + 1, int(y.max()) + 1)

    @property
    def shape(self) -> tuple[int, int]:
        """Its numbers of rows and of columns."""
        return max(0, self.top - self.bottom), max(0, self.right - self.left)

    @property
    def area(self) -> int:
        """Its number of cells."""
        return math.prod(self.shape)

    def grown(self, by: int) -> Box:
        """Return the box with `by` more cells on every side."""
        return Box(self.left - by, self.bottom - by, self.right + by, self.top + by)

    def within(self, other: Box) -> Box:
        """Return the intersection of two boxes, which may be empty."""
        return Box(
            max(self.left, other.left),
            max(self.bottom, other.bottom),
            min(self.right, other.right),
            min(self.top, other.top),
        )

    def union(self, other: Box) -> Box:
        """Return the smallest box that contains both boxes."""
        return Box(
            min(self.left, other.left),
            min(self.bottom, other.bottom),
            max(self.right, other.right),
            max(self.top, other.top),
        )

    def coarser(self, level: int) -> Box:
        """Return the box in units of blocks, 2^level cells a side. The edges round outwards."""
        right = -(-self.right >> level)
        top = -(-self.top >> level)
        return Box(self.left >> level, self.bottom >> level, right, top)

    def finer(self, level: int) -> Box:
        """Convert a box in blocks of 2^level cells a side back to cells."""
        return Box(*(edge << level for edge in self))

    def bands(self, rows: int) -> list[Box]:
        """Split the box into horizontal bands of at most `rows` rows, from the bottom up."""
        bottoms = range(self.bottom, self.top, rows)
        return [self._replace(bottom=y, top=min(self.top, y + rows)) for y in bottoms]

    def cells(self) -> Cells:
        """Return the coordinates of every cell, as rows × columns × 2."""
        x, y = np.meshgrid(np.arange(self.left, self.right), np.arange(self.bottom, self.top))
        return np.stack([x, y], axis=-1)

    def slices(self, outer: Box) -> tuple[slice, slice]:
        """Return the row and column slices that select this box in an array over `outer`."""
        rows, columns = self.shape
        row = self.bottom - outer.bottom
        column = self.left - outer.left
        return slice(row, row + rows), slice(column, column + columns)


class Lattice(NamedTuple):
    """A tiling of the plane by squares or hexagons, with neighbouring centres 1 apart."""

    # 1 on hexagons, where each row is half a cell further right than the one below; otherwise 0.
    skew: int
    row_height: float
    # The corners of a cell, relative to its centre, counter-clockwise.
    corners: tuple[tuple[float, float], ...]

    def images(self, leap: Cell) -> set[Cell]:
        """Return a leap with all its rotations and mirror images."""
        a, b = leap
        found = set()
        for _ in self.corners:
            a, b = -b, a + self.skew * b
            found |= {(a, b), (b, a)}
        return found

    @property
    def neighbours(self) -> list[Cell]:
        """The step across each side of a cell. Side k runs from corner k to the next corner."""
        steps = [(0, 1)]
        for _ in self.corners[1:]:
            a, b = steps[-1]
            steps.append((-b, a + self.skew * b))
        return steps

    def to_plane(self, cells: Cells) -> Points:
        """Return the centre of each cell in the plane."""
        points = cells.astype(np.float64)
        if self.skew:
            points[..., 0] += points[..., 1] / 2
            points[..., 1] *= self.row_height
        return points

    def from_plane(self, points: Points) -> Array:
        """Convert points of the plane to cell coordinates, without rounding them."""
        rows = points[..., 1] / self.row_height
        return np.stack([points[..., 0] - self.skew * rows / 2, rows], axis=-1)

    def heading(self, x: Array, y: Array) -> Array:
        """Return the direction of each vector in the plane, in turns from 0 up to 1."""
        turns = np.arctan2(y, x) / math.tau
        if self.skew:
            return np.asarray(snap_to_exact(turns * 12) % 12 / 12)
        return np.asarray(turns % 1)

    def box_over(self, points: Points) -> Box:
        """Return a box of all the cells that the area enclosed by `points` can touch."""
        nearest_cells = np.floor(self.from_plane(points).reshape(-1, 2) + 0.5)
        return Box.around(nearest_cells).grown(1)

    def axes(self, cells: Array) -> Array:
        """Return each cell's distance along each of the lattice's two or three axes.

        The lattice's axes are the first axis of the result.
        """
        a = cells[..., 0]
        b = cells[..., 1]
        coordinates = [a, b, a + b] if self.skew else [a, b]
        return np.asarray(np.abs(np.stack(coordinates)))

    def chequer(self, cells: Cells) -> Array:
        """Return each cell's shade, from 0, in a pattern where no two neighbours are alike.

        There are two shades on squares, and three on hexagons.
        """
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
