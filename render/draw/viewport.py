"""Pages, rectangles, and the viewport that maps the plane of the board onto the page.

Plane coordinates are in cells, with y up. Page coordinates are in pixels from the top left corner
of the bleed, with y down.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, TypeAlias

from render.base.colour import Colour
from render.base.lattices import Points
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple

if TYPE_CHECKING:
    from render.draw.lens import Lens

# ... × 2 floats, in page coordinates.
PagePoints: TypeAlias = Array

# A lens that moves nothing by this many pixels gives the flat picture.
_LEAST_DISTORTION = 0.004


class Rect(NamedTuple):
    """A rectangle in page coordinates. Its edges can be fractional only on vector pages."""

    left: float
    top: float
    width: float
    height: float

    @property
    def shorter(self) -> float:
        """The length of the shorter side."""
        return min(self.width, self.height)

    @property
    def size(self) -> tuple[float, float]:
        """The width and the height."""
        return self.width, self.height

    @property
    def right(self) -> float:
        """The x coordinate of the right edge."""
        return self.left + self.width

    @property
    def bottom(self) -> float:
        """The y coordinate of the bottom edge."""
        return self.top + self.height

    @property
    def corners(self) -> list[tuple[float, float]]:
        """The four corners, clockwise from the top left."""
        left, top, _, _ = self
        return [(left, top), (self.right, top), (self.right, self.bottom), (left, self.bottom)]

    def grown(self, by: float) -> Rect:
        """Return the rectangle with each edge moved outwards by `by` pixels."""
        return Rect(self.left - by, self.top - by, self.width + 2 * by, self.height + 2 * by)

    @property
    def middle(self) -> tuple[float, float]:
        """The coordinates of the centre."""
        return self.left + self.width / 2, self.top + self.height / 2


class Tile(NamedTuple):
    """A rectangle of whole pixels, in page coordinates."""

    left: int
    top: int
    width: int
    height: int

    @property
    def right(self) -> int:
        """The first column past the right edge."""
        return self.left + self.width

    @property
    def bottom(self) -> int:
        """The first row past the bottom edge."""
        return self.top + self.height

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height."""
        return self.width, self.height

    @property
    def corners(self) -> PagePoints:
        """The four corners, as a 4 × 2 array."""
        corners = [(x, y) for x in (self.left, self.right) for y in (self.top, self.bottom)]
        return np.array(corners, np.float64)

    def grown(self, by: int) -> Tile:
        """Return the tile with each edge moved outwards by `by` pixels."""
        return Tile(self.left - by, self.top - by, self.width + 2 * by, self.height + 2 * by)

    def within(self, other: Tile) -> Tile:
        """Return the intersection with another tile, which may have no width or no height."""
        left = max(self.left, other.left)
        top = max(self.top, other.top)
        width = max(0, min(self.right, other.right) - left)
        height = max(0, min(self.bottom, other.bottom) - top)
        return Tile(left, top, width, height)

    def split(self, width: int, height: int) -> list[Tile]:
        """Cut the tile into tiles of at most this size, in reading order."""
        return [
            Tile(x, y, min(width, self.right - x), min(height, self.bottom - y))
            for y in range(self.top, self.bottom, height)
            for x in range(self.left, self.right, width)
        ]

    def relative_to(self, outer: Tile) -> Tile:
        """Return this tile, counted from the top left corner of `outer`."""
        return self._replace(left=self.left - outer.left, top=self.top - outer.top)

    def slices(self, outer: Tile) -> tuple[slice, slice]:
        """Return the rows and columns of this tile in an array of pixels that covers `outer`."""
        row = self.top - outer.top
        column = self.left - outer.left
        return slice(row, row + self.height), slice(column, column + self.width)


class Page(NamedTuple):
    """The surface that a picture is drawn on. Only a vector page can have a fractional size."""

    # The size after trimming, in pixels.
    width: float
    height: float
    # The extra border on each side that a printer trims off, in pixels.
    bleed: float = 0
    is_vector: bool = False
    # The colour that shows through a transparent background, in a format that has no alpha.
    matte: Colour | None = None
    # Converts a scene's physical lengths to pixels.
    dpi: float = 300
    # Multiplies all of a scene's lengths, whether physical or in pixels. It is under 1 in a draft.
    scale: float = 1
    # The width of a plotter's nib in pixels, or 0 if the page is not for a plotter.
    pen: float = 0

    @property
    def size(self) -> tuple[float, float]:
        """The width and the height after trimming."""
        return self.width, self.height

    @property
    def size_with_bleed(self) -> tuple[float, float]:
        """The width and the height before trimming."""
        return self.width + 2 * self.bleed, self.height + 2 * self.bleed

    def behind(self, background: Colour) -> Colour:
        """Return the background as this page shows it, over the matte if there is one."""
        return background.over(self.matte) if self.matte else background

    @property
    def trimmed(self) -> Rect:
        """The rectangle that remains after trimming."""
        return Rect(self.bleed, self.bleed, self.width, self.height)

    @property
    def whole(self) -> Tile:
        """The tile that covers the page and its bleed."""
        width, height = self.size_with_bleed
        return Tile(0, 0, math.ceil(width), math.ceil(height))


def rotate_points(points: Points, turns: float) -> Points:
    """Rotate points counter-clockwise about (0, 0). One turn is 360°."""
    if turns % 1 == 0:
        return points
    # Rounded, so that a quarter turn is exact.
    cos = round(math.cos(math.tau * turns), 15)
    sin = round(math.sin(math.tau * turns), 15)
    x = points[..., 0]
    y = points[..., 1]
    return np.stack([x * cos - y * sin, x * sin + y * cos], axis=-1)


class Viewport(NamedTuple):
    """The mapping from the plane to the page: a position, a zoom and a rotation."""

    box: Rect
    # The point of the plane that lands in the middle of `box`.
    center: tuple[float, float]
    # In pixels.
    cell_size: float
    # The counter-clockwise rotation of the plane. One turn is 360°.
    turns: float = 0
    # How far the view extends beyond `box`, in pixels.
    bleed: float = 0
    # Vectors can be enlarged, so nothing in them is changed or left out for being only a few pixels
    # across.
    is_vector: bool = False
    # A lens maps the board onto the plane, so `to_page` and `to_plane` take no account of it. That
    # leaves texts and other shapes undistorted. Only grids are drawn through it.
    lens: Lens | None = None

    @property
    def is_distorted(self) -> bool:
        """Whether it has a lens that makes a visible difference."""
        if self.lens is None:
            return False
        # The lens magnifies its centre the most, and no part of the page differs much more.
        magnification = self.lens.gain / self.lens.core
        widths_in_view = max(self.visible.size) / self.cell_size / self.lens.span
        pixels = (magnification - 1) * max(1, widths_in_view) * max(self.visible.size)
        return pixels > _LEAST_DISTORTION

    @property
    def board_outline(self) -> Points:
        """Four points of the board, which enclose all of it that is visible."""
        corners = self.to_plane(self.visible.corners)
        return self.lens.board_under(corners) if self.lens and self.is_distorted else corners

    @property
    def visible(self) -> Tile:
        """The tile that covers the box and its bleed."""
        left = self.box.left - self.bleed
        top = self.box.top - self.bleed
        width = math.ceil(left % 1 + self.box.width + 2 * self.bleed)
        height = math.ceil(top % 1 + self.box.height + 2 * self.bleed)
        return Tile(math.floor(left), math.floor(top), width, height)

    def to_page(self, points: Points) -> PagePoints:
        """Convert points from the plane to page coordinates."""
        scaled = rotate_points(points - self.center, self.turns) * (self.cell_size, -self.cell_size)
        return np.asarray(scaled + self.box.middle)

    def to_plane(self, pixels: PagePoints) -> Points:
        """Convert points from page coordinates to the plane."""
        scaled = (pixels - self.box.middle) / (self.cell_size, -self.cell_size)
        return np.asarray(rotate_points(scaled, -self.turns) + self.center)

    def locate(self, points: Points) -> PagePoints:
        """Return where points of the board are on the page, through any lens."""
        return self.to_page(self.lens.from_board(points) if self.lens else points)

    def showing(self, point: Points | tuple[float, float], pixel: tuple[float, float]) -> Viewport:
        """Return this view, moved so that a `point` of the plane lands on a `pixel` of the page."""
        from_center = self._replace(center=(0, 0)).to_plane(np.array(pixel))
        x, y = (point - from_center).tolist()
        return self._replace(center=(x, y))

    def at(self, across: float, up: float) -> Points:
        """Return the point of the plane at these fractions of the box, from its bottom left."""
        box = self.box
        return self.to_plane(
            np.array([box.left + across * box.width, box.top + (1 - up) * box.height])
        )

    def sees(self, points: Points, reach: float) -> Array:
        """Return a mask of the points that are visible, or within `reach` cells of being so."""
        away = np.abs(self.to_page(points) - self.box.middle) - reach * self.cell_size
        half_size = np.array(self.box.size) / 2 + self.bleed
        return np.asarray((away <= half_size).all(axis=-1))
