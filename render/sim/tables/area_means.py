"""The mean of a picture under each cell of a lattice, and under each block of a finer grid.

A picture arrives in bands of rows, so that a large one is never held whole as floats. Each row is
summed from the left, which makes the integral between any two points of it a difference of two
lookups. The picture is then cut into horizontal *slabs*, each within one row of pixels and one row
of cells. A slab's integral under a cell is its height times the integral along its middle line.
That is exact where the cell's sides are upright. Where a hexagon's sides slope, the slabs are thin.
"""

from __future__ import annotations

from render.base.lattices import Box, Lattice, Points
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple

# The slabs into which the pointed end of a hexagon is cut, at least.
_SLABS_IN_POINT = 16
# The most pairs of a slab and a cell that are worked on at once.
_MOST_PAIRS = 1_000_000


class Footprint(NamedTuple):
    """Where a picture lies in the plane, in cells, and how many pixels it has."""

    left: float
    top: float
    width: float
    height: float
    columns: int
    rows: int

    @property
    def corners(self) -> Points:
        """Its four corners."""
        xs = (self.left, self.left + self.width)
        return np.array([(x, y) for x in xs for y in (self.top - self.height, self.top)])

    def fractions(self, points: Points) -> Array:
        """Return how far across and how far down the picture each point is, from 0 to 1."""
        return np.asarray((points - (self.left, self.top)) / (self.width, -self.height))

    def holds(self, points: Points) -> Array:
        """Return whether each point is on the picture or on its edge."""
        return np.asarray((np.abs(self.fractions(points) - 0.5) <= 0.5 + 1e-9).all(axis=-1))


class Band:
    """Some whole rows of a picture, as rows × columns × channels, from the row `top` down."""

    def __init__(self, top: int, values: Array) -> None:
        rows, self.columns, channels = values.shape
        self.top = top
        self.bottom = top + rows
        self._sums = np.zeros((rows, self.columns + 1, channels))
        np.cumsum(values, axis=1, dtype=np.float64, out=self._sums[:, 1:])

    def slabs(self, cuts: Array) -> tuple[Array, Array]:
        """Cut it between its rows, and at `cuts`. Return each slab's middle and its height."""
        cuts = cuts[(self.top < cuts) & (cuts < self.bottom)]
        edges = np.union1d(np.arange(self.top, self.bottom + 1), cuts)
        heights = np.diff(edges)
        is_real = heights > 1e-9  # A cut may miss the edge of a row by a rounding error.
        return (edges[:-1] + heights / 2)[is_real], heights[is_real]

    def integrals(self, depths: Array, ends: Array) -> Array:
        """Integrate along the line at each depth, from the left edge to each of a row of `ends`.

        Both are in pixels. The result is depths × ends × channels.
        """
        columns = np.minimum(ends.astype(np.intp), self.columns - 1)
        starts = (depths.astype(np.intp) - self.top)[:, None] * (self.columns + 1) + columns
        sums = self._sums.reshape(-1, self._sums.shape[-1])
        before = sums.take(starts, axis=0)
        after = sums.take(starts + 1, axis=0)
        return np.asarray(before + (after - before) * (ends - columns)[..., None])


def _add_to_rows(totals: Array, rows: Array, values: Array) -> None:
    """Add each item of `values` to its row of `totals`. Equal `rows` are next to each other."""
    starts = np.flatnonzero(np.diff(rows, prepend=rows[0] - 1))
    totals[rows[starts]] += np.add.reduceat(values, starts, axis=0)


class GridMeans:
    """Resamples a picture to `rows` × `columns` blocks, each the mean of what it covers."""

    def __init__(self, footprint: Footprint, rows: int, columns: int, channels: int) -> None:
        self._row_edges = np.linspace(0, footprint.rows, rows + 1)
        self._column_edges = np.linspace(0, footprint.columns, columns + 1)
        self.means = np.zeros((rows, columns, channels), np.float32)

    def add(self, band: Band) -> None:
        """Take in one band of the picture."""
        depths, heights = band.slabs(self._row_edges)
        block_area = self._row_edges[1] * self._column_edges[1]
        for part in _parts(len(depths), len(self._column_edges)):
            along = np.diff(band.integrals(depths[part], self._column_edges), axis=1)
            rows = np.searchsorted(self._row_edges, depths[part]) - 1
            _add_to_rows(self.means, rows, along * (heights[part] / block_area)[:, None, None])


class CellMeans:
    """Averages a picture under each cell of `box`, which covers it."""

    def __init__(self, footprint: Footprint, lattice: Lattice, channels: int) -> None:
        self._footprint = footprint
        self._lattice = lattice
        self.box: Box = lattice.box_over(footprint.corners)
        self._totals = np.zeros((*self.box.shape, channels))
        self._areas = np.zeros((*self.box.shape, 1))
        # How far a cell's upright sides reach above its centre, and how far its top does.
        self._shoulder = lattice.corners[0][1]
        self._peak = max(y for _, y in lattice.corners)
        above_centre = np.unique(np.linspace(self._shoulder, self._peak, _SLABS_IN_POINT + 1))
        centres = np.arange(self.box.bottom, self.box.top) * lattice.row_height
        heights = np.add.outer(centres, above_centre).ravel()
        self._cuts = (footprint.top - heights) * (footprint.rows / footprint.height)

    def add(self, band: Band) -> None:
        """Take in one band of the picture."""
        depths, heights = band.slabs(self._cuts)
        footprint = self._footprint
        y = footprint.top - depths * (footprint.height / footprint.rows)
        row_below = np.floor(y / self._lattice.row_height).astype(np.intp)
        for rows in (row_below, row_below + 1):
            from_centre = np.abs(y - rows * self._lattice.row_height)
            inside = np.flatnonzero(from_centre < self._peak)
            for part in _parts(len(inside), self.box.shape[1]):
                slabs = inside[part]
                self._add_slabs(
                    band, depths[slabs], heights[slabs], rows[slabs], from_centre[slabs]
                )

    def _add_slabs(
        self, band: Band, depths: Array, heights: Array, rows: Array, from_centre: Array
    ) -> None:
        """Add slabs to the cells of their `rows`, whose centres are `from_centre` cells away."""
        footprint = self._footprint
        half_widths = np.full(len(rows), 0.5)
        if self._peak > self._shoulder:
            half_widths *= np.minimum((self._peak - from_centre) / (self._peak - self._shoulder), 1)
        centres = np.arange(self.box.left, self.box.right) + self._lattice.skew * rows[:, None] / 2

        def in_pixels(x: Array) -> Array:
            fractions = np.clip((x - footprint.left) / footprint.width, 0, 1)
            return np.asarray(fractions * footprint.columns)

        lefts = in_pixels(centres - half_widths[:, None])
        rights = in_pixels(centres + half_widths[:, None])
        along = band.integrals(depths, rights) - band.integrals(depths, lefts)
        weights = heights[:, None, None]
        _add_to_rows(self._totals, rows - self.box.bottom, along * weights)
        _add_to_rows(self._areas, rows - self.box.bottom, (rights - lefts)[..., None] * weights)

    @property
    def means(self) -> Array:
        """Rows × columns × channels over `box`. It is NaN where a cell's centre is outside."""
        is_inside = self._footprint.holds(self._lattice.to_plane(self.box.cells()))
        means = self._totals / np.maximum(self._areas, 1e-300)
        return np.where(is_inside[..., None], means, np.nan)


def _parts(slabs: int, width: int) -> list[slice]:
    """Split some slabs, which each cross `width` cells, into parts that need little memory."""
    size = 1 + _MOST_PAIRS // width
    return [slice(start, start + size) for start in range(0, slabs, size)]
