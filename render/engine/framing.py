"""Frames the finished run, for a camera whose `center` or `span` is auto.

The box holds all the copies of any symmetry. It is fixed for the whole film, so the picture does
not breathe as more is revealed.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property

from render.base.cache import cached_method
from render.base.lattices import Points
from render.base.lazy import Array, np
from render.draw.lens import Lens
from render.draw.repeats.symmetry import Rosette
from render.draw.viewport import Rect, rotate_points
from render.scene.panel import FOLLOWING_SPAN, Camera, LabelledSquare
from render.sim.analysis.extent import board_extent
from render.sim.run import Run
from render.style.layers.targets import target_point
from render.style.margins import Margins

# Under a lens, a hull with few corners is measured at this many points between each two of them.
_MOST_CORNERS = 16
_POINTS_ON_EDGE = 65


class Framing:
    """The box that holds the finished run, in cells, as the camera sees it.

    `rotation` is in turns. It is None for a camera that turns, which needs room at every angle.
    `rosettes` are the symmetries that it must hold, where None stands for no symmetry.
    """

    def __init__(
        self,
        run: Run,
        whole_board: bool,
        rotation: float | None,
        rosettes: Sequence[Rosette | None],
    ) -> None:
        self._run = run
        may_end = run.region.finite or run.region.where
        cells = board_extent(run).outline if whole_board and may_end else run.hull
        points = run.lattice.to_plane(cells)
        cell_corners = np.array(run.lattice.corners)
        if any(rosettes):
            # The cells of a copy are turned, so their corners are copied too.
            corners = (points[:, None] + cell_corners).reshape(-1, 2)
            outlines = [each.outline_of_copies(corners) if each else corners for each in rosettes]
            points = np.concatenate(outlines)
            cell_corners = np.zeros((1, 2))
        turn = rotation or 0
        low, high = _extent(rotate_points(points, turn)) + _extent(
            rotate_points(cell_corners, turn)
        )
        self._middle = rotate_points((low + high) / 2, -turn)
        self._size = high - low
        if rotation is None:
            radius = np.hypot(*(points - self._middle).T).max() + np.hypot(*cell_corners.T).max()
            self._size = np.full(2, 2 * radius)
        self._cells = cells
        self._rotation = rotation
        # A close-up is centred on the first square, unless the run lies well to one side of it.
        is_off_centre = (np.abs(low + high) > self._size / 2).any()
        self._close_up_middle = self._middle if is_off_centre else np.zeros(2)

    def center(self, camera: Camera, walker: Callable[[], Points]) -> tuple[float, float]:
        """Return the point in the middle of the picture. `walker` is called only to follow it."""
        if isinstance(camera.center, tuple):
            return camera.center
        if isinstance(camera.center, LabelledSquare):
            point = target_point(camera.center.label, self._run)
        elif camera.center in ("start", "end"):
            point = target_point(camera.center, self._run)
        elif camera.center == "follow":
            point = walker()
        elif camera.span is not None:
            point = self._close_up_middle
        else:
            point = self._middle
        x, y = point.tolist()
        return x, y

    def cell_size(self, camera: Camera, box: Rect, margins: Margins) -> float:
        """Return the size of a cell, in pixels."""
        if camera.fixed_span:
            return box.shorter / camera.fixed_span
        if camera.center == "follow":
            return box.shorter / FOLLOWING_SPAN
        inner = margins.inside(box)
        width, height = self._size_under(camera.lens.core) if camera.lens else self._size
        return float(min(inner.width / width, inner.height / height))

    def lens_span(self, camera: Camera) -> float:
        """Return the width of the square whose edge a lens leaves in place, in cells."""
        if camera.fixed_span:
            return camera.fixed_span
        return FOLLOWING_SPAN if camera.center == "follow" else self._width

    @cached_property
    def _outline(self) -> Points:
        """Points all round the edge of the run, measured from the middle of the box."""
        lattice = self._run.lattice
        points = lattice.to_plane(self._cells)
        if len(points) <= _MOST_CORNERS:  # A lens bends the edges between them.
            points = np.linspace(points, points[:, None], _POINTS_ON_EDGE).reshape(-1, 2)
        corners = points[:, None] + np.array(lattice.corners)
        return np.asarray(corners.reshape(-1, 2) - self._middle)

    @cached_property
    def _width(self) -> float:
        """The longer side of the box before it is rotated."""
        low, high = _extent(self._outline)
        return float((high - low).max())

    @cached_method(1)
    def _size_under(self, core: float) -> Array:
        """Return the size of the box under a lens, which makes any board but a square bulge."""
        outline = Lens((0, 0), core, self._width).from_board(self._outline)
        if self._rotation is None:
            return np.full(2, 2 * np.hypot(*outline.T).max())
        return np.asarray(2 * np.abs(rotate_points(outline, self._rotation)).max(axis=0))


def framing_of(
    run: Run, whole_board: bool, rotation: float | None, rosettes: Sequence[Rosette | None]
) -> Framing:
    """Return a `Framing`. A cache needs a plain function."""
    return Framing(run, whole_board, rotation, rosettes)


def _extent(points: Points) -> Points:
    """Return 2 × 2: the lowest x and y, and the highest."""
    return np.array([[axis.min() for axis in points.T], [axis.max() for axis in points.T]])
