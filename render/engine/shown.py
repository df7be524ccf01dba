"""What a run has revealed so far, for a camera whose centre or span is `shown`.

A set of points is measured by its *reach* in each of a few directions, which is its support
function. Four directions give a camera's box exactly. A camera that turns uses more, and
interpolates between them.

In a film, each reach is replaced by a smooth envelope: its running maximum over a window of time,
blurred over the same window. Every value that the blur takes in is then at least the true one, so
the camera starts to move before a move needs the room, and is never late.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import reduce

from render.base.lattices import Points
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.draw.placement import Placement
from render.draw.viewport import Rect, rotate_points
from render.scene.panel import SHOWN, Camera
from render.sim.run import Feature
from render.style.run_samples import RunSamples

_TURNING_DIRECTIONS = 32
# How far the envelope's window extends on each side: in seconds, and at most as a part of the film.
_WINDOW_SECONDS = 0.7
_WINDOW_FRACTION = 0.1


class Shown(NamedTuple):
    """One frame's boxes. Each is 2 × 2: the lowest and the highest x and y on the camera's axes."""

    revealed: Array
    # Around the moves of the last and the next moments.
    recent: Array
    newest: Array

    def fitted(
        self, camera: Camera, center: Points, cell_size: float, page: Rect, inner: Rect
    ) -> Camera:
        """Return the camera with a point or a number in place of each `shown`.

        `center` and `cell_size` are what its other settings give. `inner` is the page inside its
        margins.
        """
        half_page = np.array(inner.size) / 2
        middle = self.revealed.mean(axis=0)
        if camera.span == SHOWN:
            if camera.center not in (SHOWN, "auto"):
                middle = rotate_points(center, camera.rotate)
            cell_size = float((half_page / np.abs(self.revealed - middle).max(axis=0)).min())
            camera = camera.replace(span=page.shorter / cell_size)
        else:
            for box in (self.recent, self.newest):
                middle = _nearest_showing(middle, box, half_page / cell_size)
        x, y = rotate_points(middle, -camera.rotate).tolist()
        return camera.replace(center=(x, y))


def _nearest_showing(center: Points, box: Array, half_view: Array) -> Points:
    """Move a view's centre just enough to show a box, or to the middle of one that is too large."""
    slack = np.maximum(half_view - np.ptp(box, axis=0) / 2, 0)
    middle = box.mean(axis=0)
    return np.asarray(np.clip(center, middle - slack, middle + slack))


class Reaches:
    """Measures a run as it is revealed.

    `rotation` is in turns, or None for a camera that turns. `copies` are those of any symmetry,
    with the original among them.
    """

    def __init__(
        self, run_samples: RunSamples, rotation: float | None, copies: Sequence[Placement]
    ) -> None:
        self._run_samples = run_samples
        self._run = run_samples.run
        self._rotation = rotation or 0
        self._copies = copies
        count = _TURNING_DIRECTIONS if rotation is None else 4
        angles = math.tau * (np.arange(count) / count - self._rotation)
        self._directions = np.stack([np.cos(angles), np.sin(angles)])
        self._of_cell = (np.array(self._run.lattice.corners) @ self._directions).max(axis=0)

    def revealed(self, steps: Array) -> Array:
        """Return N × directions: the reach of all that each of N reveals shows."""
        return np.asarray(
            reduce(np.maximum, (self._revealed_in(copy, steps) for copy in self._copies))
        )

    def _revealed_in(self, copy: Placement, steps: Array) -> Array:
        run = self._run
        # Turning the directions back is quicker than turning every point.
        directions = copy.undo(self._directions.T + copy.shift).T
        of_cell = (np.array(run.lattice.corners) @ directions).max(axis=0)
        # A move counts as soon as it starts. The first always does, or a cell would fill the page.
        counts = np.maximum(np.ceil(steps), 1).astype(int) + run.starts
        is_partial = counts < run.steps + run.starts
        whole = (run.lattice.to_plane(run.hull) @ directions).max(axis=0)
        reaches = np.tile(whole, (len(steps), 1))
        if is_partial.any():
            rows = counts[is_partial] - 1
            points = self._run_samples.first_rows(int(rows.max()) + 1).points[: rows.max() + 1]
            for index, direction in enumerate(directions.T):
                reaches[is_partial, index] = np.maximum.accumulate(points @ direction)[rows]
        return np.asarray(reaches + of_cell + copy.shift @ self._directions)

    def newest(self, steps: Array) -> Array:
        """Return N × directions: the reach of the newest piece, or of each walker's newest move."""
        run = self._run
        if run.simulation.offers(Feature.MOVES):
            ends = []
            for walker, route in enumerate(self._run_samples.rows.routes):
                moves = np.array([run.moves_made(walker, step) for step in steps.tolist()])
                ends += [route.curve.point(np.maximum(moves - back, 0)) for back in (0, 0.5, 1)]
            return np.asarray((np.array(ends) @ self._directions).max(axis=0) + self._of_cell)
        # A finished game needs no table, which a huge one has no room for.
        reaches = self.revealed(steps)
        is_partial = steps < run.steps
        if is_partial.any():
            rows = np.maximum(steps[is_partial].astype(int) - 1, 0)
            points = self._run_samples.first_rows(int(rows.max()) + 1).points[rows]
            reaches[is_partial] = points @ self._directions + self._of_cell
        return reaches

    def box(self, reach: Array, rotation: float) -> Array:
        """Return the box that holds points of this reach, on the axes of a camera."""
        count = len(reach)
        position = (np.arange(4) / 4 - rotation + self._rotation) * count
        before = np.floor(position).astype(int)
        # A direction is a sum of its two neighbours, so their reaches bound its own.
        gap = math.tau / count
        past = (position - before) * gap
        earlier, later = reach[before % count], reach[(before + 1) % count]
        bounds = earlier * np.sin(gap - past) + later * np.sin(past)
        right, top, left, bottom = bounds / math.sin(gap)
        return np.array([[-left, -bottom], [right, top]])

    def in_still(self, steps: float, rotation: float) -> Shown:
        """Return exactly what one reveal shows."""
        revealed = self.box(self.revealed(np.array([steps]))[0], rotation)
        newest = self.box(self.newest(np.array([steps]))[0], rotation)
        return Shown(revealed, newest, newest)


class ShownInFilm:
    """What is shown through a shot, smoothed. `steps` are its reveals, evenly over `seconds`."""

    def __init__(self, reaches: Reaches, steps: Array, seconds: float, loops: bool) -> None:
        self._reaches = reaches
        radius = max(1, round(min(_WINDOW_SECONDS / seconds, _WINDOW_FRACTION) * len(steps)))
        is_closed = bool(loops and steps[0] == steps[-1])
        self._revealed = _envelope(reaches.revealed(steps), radius, is_closed)
        self._recent = _envelope(reaches.newest(steps), radius, is_closed)

    def at(self, fraction: float, steps: float, rotation: float) -> Shown:
        """Return what is shown at a fraction of the way through, where the reveal is `steps`."""
        position = fraction * (len(self._revealed) - 1)
        before = min(int(position), len(self._revealed) - 2)
        weights = np.array([before + 1 - position, position - before])
        newest = self._reaches.newest(np.array([steps]))[0]
        # A reveal may leap out and back between two of the samples.
        revealed = np.maximum(weights @ self._revealed[before : before + 2], newest)
        recent = weights @ self._recent[before : before + 2]
        return Shown(*(self._reaches.box(reach, rotation) for reach in (revealed, recent, newest)))


def _envelope(values: Array, radius: int, is_closed: bool) -> Array:
    """Return smooth columns that are nowhere under `values`, even between their rows."""
    if is_closed:  # The last row is the first again.
        padded = np.pad(values[:-1], ((2 * radius + 1, 2 * radius + 2), (0, 0)), "wrap")
    else:
        padded = np.pad(values, ((2 * radius + 1, 2 * radius + 1), (0, 0)), "edge")
    windows = np.lib.stride_tricks.sliding_window_view
    highest = windows(padded, 2 * radius + 3, axis=0).max(axis=-1)
    weights = np.hanning(2 * radius + 3)[1:-1]
    return np.asarray(windows(highest, 2 * radius + 1, axis=0) @ (weights / weights.sum()))
