"""A picture that lies on the board as the scene's `data`, and its values on cells and at points.

This module knows nothing of files or fonts. `render.style.data_picture` supplies the pixels.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from render.base import limits
from render.base.colour import to_srgb
from render.base.lattices import Cells, Lattice, Points
from render.base.lazy import Array, np
from render.schema.containers import Pair
from render.schema.scalars import Flag, Number
from render.schema.sections import Section, optional_setting, setting

if TYPE_CHECKING:
    from render.sim.tables.area_means import Footprint

# Between the squares, a picture is read from a grid of blocks. Its longer side has a few blocks for
# each cell, within these bounds. A finer grid would only pass a photograph's noise on to a line.
_BLOCKS_IN_CELL = 3
_FEWEST_BLOCKS = 720
_MOST_BLOCKS = 4096
# A mean is rounded to this many decimals, so that a formula finds plain white to be exactly 1.
_DECIMALS = 6
# The bins of the histogram that `equalize` evens out, and the power of their counts that it uses.
_BINS = 256
_EQUALISING_POWER = 0.6


class BoardPicture(Section):
    """A picture that lies on the board. A subclass implements `name`, `pixel_size` and `light`."""

    span: float = setting(
        Number(1, limits.PICTURE_SPAN, usual=(21, 301), unit="cells"),
        101,
        "How much of the board the picture's longer side covers.",
        "cells",
    )
    center: tuple[float, float] = setting(
        Pair(Number(-1e7, 1e7, usual=(-40, 40), unit="cells"), "[x, y]"),
        [0, 0],
        "The point of the board that the picture's middle lies on.",
        "cells",
    )
    equalize: bool = optional_setting(
        Flag(),
        False,
        "Whether the picture's tones are spread out from 0 to 1, so that a dark, pale or flat "
        "photograph shows clearly. It changes data, and not color: picture.",
    )

    @property
    def has_white_surround(self) -> bool:
        """Whether a line that leaves it reads white. Otherwise it reads the nearest edge."""
        return False

    @property
    def name(self) -> str:
        """What to call it in a list, such as its file's name."""
        raise NotImplementedError

    @property
    def pixel_size(self) -> tuple[int, int]:
        """Its numbers of columns and of rows."""
        raise NotImplementedError

    def light(self, in_colour: bool) -> Iterator[Array]:
        """Yield bands of its rows from the top, as rows × columns × channels of linear light.

        The channels are red, green and blue if `in_colour`, and otherwise just the luminance.
        """
        raise NotImplementedError

    @property
    def footprint(self) -> Footprint:
        """Where it lies in the plane."""
        from render.sim.tables.area_means import Footprint

        columns, rows = self.pixel_size
        width, height = (self.span * side / max(columns, rows) for side in (columns, rows))
        x, y = self.center
        return Footprint(x - width / 2, y + height / 2, width, height, columns, rows)

    def values(self, lattice: Lattice, in_colour: bool = False) -> PictureValues:
        """Return its luminance or its colours on a lattice. Recent results are reused."""
        return _values_of(self, lattice, in_colour)


class PictureValues:
    """A picture's means, encoded as sRGB from 0 to 1. Each has one channel, or three for colour."""

    def __init__(self, picture: BoardPicture, lattice: Lattice, in_colour: bool) -> None:
        from render.sim.tables.area_means import Band, CellMeans, GridMeans

        self._footprint = footprint = picture.footprint
        self._has_white_surround = picture.has_white_surround
        channels = 3 if in_colour else 1
        across = min(max(_BLOCKS_IN_CELL * picture.span, _FEWEST_BLOCKS), _MOST_BLOCKS)
        sides = (footprint.height, footprint.width)
        rows, columns = (max(1, round(across * side / picture.span)) for side in sides)
        grid = GridMeans(footprint, rows, columns, channels)
        cells = CellMeans(footprint, lattice, channels)
        top = 0
        for light in picture.light(in_colour):
            band = Band(top, light)
            grid.add(band)
            cells.add(band)
            top = band.bottom

        self._box = cells.box
        self._blocks = to_srgb(grid.means)
        self._cells = to_srgb(cells.means)
        if picture.equalize and not in_colour and np.ptp(self._blocks) > 1 / _BINS:
            before, after = _equalising_curve(self._blocks)
            self._blocks = np.interp(self._blocks, before, after).astype(np.float32)
            self._cells = np.interp(self._cells, before, after)
        self._cells = self._cells.round(_DECIMALS)

    @property
    def cells(self) -> Cells:
        """The N × 2 cells whose centres are on the picture."""
        return np.asarray(self._box.cells()[~np.isnan(self._cells[..., 0])])

    def on_cells(self, cells: Cells) -> Array:
        """Return N × channels: the mean under each cell, or NaN if it is outside the picture."""
        # The cells around the edge of the box are all outside the picture.
        left, bottom, right, top = self._box
        columns = np.clip(cells[:, 0], left, right - 1) - left
        rows = np.clip(cells[:, 1], bottom, top - 1) - bottom
        return np.asarray(self._cells[rows, columns])

    def at_points(self, points: Points) -> Array:
        """Return N × channels, interpolated bilinearly. Points outside it have values too."""
        rows, columns, channels = self._blocks.shape
        across, down = self._footprint.fractions(points).T
        left, right, rightward = _neighbours(across, columns)
        upper, lower, downward = _neighbours(down, rows)
        blocks = self._blocks.reshape(-1, channels)

        def along(row: Array) -> Array:
            first = blocks.take(row * columns + left, axis=0)
            last = blocks.take(row * columns + right, axis=0)
            return np.asarray(first + (last - first) * rightward)

        above = along(upper)
        values: Array = above + (along(lower) - above) * downward
        if self._has_white_surround:
            values[~self._footprint.holds(points)] = 1
        return values.round(_DECIMALS)


_values_of = lru_cache(maxsize=8)(PictureValues)


def _neighbours(fractions: Array, count: int) -> tuple[Array, Array, Array]:
    """Return the blocks before and after each position on one axis, and the weight of the later."""
    positions = np.clip(fractions * count - 0.5, 0, count - 1)
    before = positions.astype(np.intp)
    return before, np.minimum(before + 1, count - 1), (positions - before)[:, None]


def _equalising_curve(tones: Array) -> tuple[Array, Array]:
    """Return some rising tones, and what each becomes.

    This is histogram equalisation, in which a range of tones gets room in proportion to how common
    it is. A power of each count is used, or a plain background would take most of the room.
    """
    counts, edges = np.histogram(tones, _BINS)
    room = np.append(0, np.cumsum(counts**_EQUALISING_POWER))
    return edges, room / room[-1]
