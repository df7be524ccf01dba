"""Where the plane lands on the page.

Page coordinates are pixels from the top left corner of the bleed, with y down.
"""

from __future__ import annotations

import math
from typing import NamedTuple, TypeAlias

from render.base.colour import Colour
from render.base.lattices import Points
from render.base.lazy import Array, np

# ... × 2 floats, in page coordinates.
PagePoints: TypeAlias = Array


class Rect(NamedTuple):
    """A part of the page. Only on vector pages does it have fractions."""

    left: float
    top: float
    width: float
    height: float

    @property
    def shorter(self) -> float:
        return min(self.width, self.height)

    @property
    def size(self) -> tuple[float, float]:
        return self.width, self.height

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def corners(self) -> list[tuple[float, float]]:
        """Clockwise from the top left."""
        left, top, _, _ = self
        return [(left, top), (self.right, top), (self.right, self.bottom), (left, self.bottom)]

    def grown(self, by: float) -> Rect:
        return Rect(self.left - by, self.top - by, self.width + 2 * by, self.height + 2 * by)

    @property
    def middle(self) -> tuple[float, float]:
        return self.left + self.width / 2, self.top + self.height / 2


class Tile(NamedTuple):
    """A rectangle of whole pixels."""

    left: int
    top: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.left + self.width

    @property
    def bottom(self) -> int:
        return self.top + self.height

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    @property
    def corners(self) -> PagePoints:
        corners = [(x, y) for x in (self.left, self.right) for y in (self.top, self.bottom)]
        return np.array(corners, np.float64)

    def grown(self, by: int) -> Tile:
        return Tile(self.left - by, self.top - by, self.width + 2 * by, self.height + 2 * by)

    def within(self, other: Tile) -> Tile:
        left = max(self.left, other.left)
        top = max(self.top, other.top)
        width = max(0, min(self.right, other.right) - left)
        return Tile(left, top, width, max(0, min(self.bottom, other.bottom) - top))

    def split(self, width: int, height: int) -> list[Tile]:
        return [
            Tile(x, y, min(width, self.right - x), min(height, self.bottom - y))
            for y in range(self.top, self.bottom, height)
            for x in range(self.left, self.right, width)
        ]

    def slices(self, outer: Tile) -> tuple[slice, slice]:
        """Its rows and columns in the pixels of `outer`."""
        row = self.top - outer.top
        column = self.left - outer.left
        return slice(row, row + self.height), slice(column, column + self.width)


class Page(NamedTuple):
    """The trimmed size, and the bleed around it, in pixels. Only vector pages have fractions.

    `matte` is what shows through a transparent background, in a format that cannot keep one.
    A scene's physical lengths go through `dpi`, and they and its pixels are then multiplied by
    `scale`, which is under 1 in a draft. `pen` is a plotter's nib, in pixels.
    """

    width: float
    height: float
    bleed: float = 0
    is_vector: bool = False
    matte: Colour | None = None
    dpi: float = 300
    scale: float = 1
    pen: float = 0

    @property
    def size(self) -> tuple[float, float]:
        return self.width, self.height

    @property
    def size_with_bleed(self) -> tuple[float, float]:
        return self.width + 2 * self.bleed, self.height + 2 * self.bleed

    def behind(self, background: Colour) -> Colour:
        return background.over(self.matte) if self.matte else background

    @property
    def trimmed(self) -> Rect:
        return Rect(self.bleed, self.bleed, self.width, self.height)

    @property
    def whole(self) -> Tile:
        width, height = self.size_with_bleed
        return Tile(0, 0, math.ceil(width), math.ceil(height))


def turned(points: Points, turns: float) -> Points:
    """Counter-clockwise about (0, 0)."""
    if turns % 1 == 0:
        return points
    # Rounded, so that a quarter turn is exact.
    cos = round(math.cos(math.tau * turns), 15)
    sin = round(math.sin(math.tau * turns), 15)
    x = points[..., 0]
    y = points[..., 1]
    return np.stack([x * cos - y * sin, x * sin + y * cos], axis=-1)


class Viewport(NamedTuple):
    """The point `center` of the plane is in the middle of `box`. The view goes on into `bleed`.

    Vectors can be enlarged, so nothing in them is changed or left out for being few pixels across.
    """

    box: Rect
    center: tuple[float, float]
    cell_size: float  # pixels
    turns: float = 0
    bleed: float = 0
    is_vector: bool = False

    @property
    def visible(self) -> Tile:
        left = self.box.left - self.bleed
        top = self.box.top - self.bleed
        width = math.ceil(left % 1 + self.box.width + 2 * self.bleed)
        height = math.ceil(top % 1 + self.box.height + 2 * self.bleed)
        return Tile(math.floor(left), math.floor(top), width, height)

    def to_page(self, points: Points) -> PagePoints:
        scaled = turned(points - self.center, self.turns) * (self.cell_size, -self.cell_size)
        return np.asarray(scaled + self.box.middle)

    def to_plane(self, pixels: PagePoints) -> Points:
        scaled = (pixels - self.box.middle) / (self.cell_size, -self.cell_size)
        return np.asarray(turned(scaled, -self.turns) + self.center)

    def showing(self, point: Points | tuple[float, float], pixel: tuple[float, float]) -> Viewport:
        """The same view, moved so that a point of the plane lands on a point of the page."""
        x, y = (point - self._replace(center=(0, 0)).to_plane(np.array(pixel))).tolist()
        return self._replace(center=(x, y))

    def at(self, across: float, up: float) -> Points:
        """The point at these shares of the box, from its bottom left."""
        box = self.box
        return self.to_plane(
            np.array([box.left + across * box.width, box.top + (1 - up) * box.height])
        )

    def sees(self, points: Points, reach: float) -> Array:
        """Which points are within `reach` cells of the view."""
        away = np.abs(self.to_page(points) - self.box.middle) - reach * self.cell_size
        half_size = np.array(self.box.size) / 2 + self.bleed
        return np.asarray((away <= half_size).all(axis=-1))
