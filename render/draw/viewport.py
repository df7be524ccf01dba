"""Where the plane lands on the page."""

from __future__ import annotations

import math
from typing import NamedTuple

from render.lazy import Array, np


class Page(NamedTuple):
    """The trimmed size, and the bleed around it, in pixels. Only vector pages have fractions."""

    width: float
    height: float
    bleed: float = 0

    @property
    def shorter(self) -> float:
        return min(self.width, self.height)

    @property
    def whole(self) -> Tile:
        return Tile(0, 0, *(math.ceil(side + 2 * self.bleed) for side in (self.width, self.height)))


class Tile(NamedTuple):
    """Whole pixels, from the top left of the bleed."""

    left: int
    top: int
    width: int
    height: int

    def split(self, width: int, height: int) -> list[Tile]:
        right = self.left + self.width
        bottom = self.top + self.height
        return [
            Tile(x, y, min(width, right - x), min(height, bottom - y))
            for y in range(self.top, bottom, height)
            for x in range(self.left, right, width)
        ]

    def slices(self, outer: Tile) -> tuple[slice, slice]:
        row = self.top - outer.top
        column = self.left - outer.left
        return slice(row, row + self.height), slice(column, column + self.width)

    @property
    def corners(self) -> Array:
        xs = (self.left, self.left + self.width)
        ys = (self.top, self.top + self.height)
        return np.array([(x, y) for x in xs for y in ys], np.float64)


def turned(points: Array, turns: float) -> Array:
    """Counter-clockwise about (0, 0)."""
    if turns % 1 == 0:
        return points
    cos, sin = (round(f(math.tau * turns), 15) for f in (math.cos, math.sin))
    x = points[..., 0]
    y = points[..., 1]
    return np.stack([x * cos - y * sin, x * sin + y * cos], axis=-1)


class Viewport(NamedTuple):
    """`center` is in the middle of the page, at `scale` pixels a cell, turned by `turns`."""

    page: Page
    center: tuple[float, float]
    scale: float
    turns: float = 0

    @property
    def _middle(self) -> tuple[float, float]:
        return self.page.bleed + self.page.width / 2, self.page.bleed + self.page.height / 2

    def to_page(self, points: Array) -> Array:
        scaled = turned(points - self.center, self.turns) * (self.scale, -self.scale)
        return np.asarray(scaled + self._middle)

    def to_plane(self, pixels: Array) -> Array:
        scaled = (pixels - self._middle) / (self.scale, -self.scale)
        return np.asarray(turned(scaled, -self.turns) + self.center)

    def at(self, across: float, up: float) -> Array:
        """The point at these shares of the trimmed page, from its bottom left."""
        page = self.page
        return self.to_plane(np.array([across * page.width, (1 - up) * page.height]) + page.bleed)

    def sees(self, points: Array, reach: float) -> Array:
        """Which points are within `reach` cells of the page."""
        away = np.abs(self.to_page(points) - self._middle) - reach * self.scale
        return np.asarray((away <= self._middle).all(axis=-1))
