"""The canvas and the camera, and the framing that holds still through a film."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from render.colour import Colour
from render.draw.viewport import Rect, turned
from render.lattices import Points
from render.lazy import np
from render.schema.colours import ColourKind
from render.schema.containers import Either, Maybe
from render.schema.nodes import SequenceNode
from render.schema.scalars import Number, Word
from render.schema.sections import Blendable, Section, extra, key
from render.sim.run import Run
from render.style.channels import POINT
from render.style.light import Grain

_FOLLOWING_SPAN = 15


class Canvas(Section):
    """What is behind, around and over the picture."""

    background: Colour = key(
        Maybe(ColourKind(), "auto"),
        None,
        "auto is #0b0d17 for a walk and #f4efe4 for factions. May be transparent.",
    )
    margin: float = key(
        Number(0, 0.49, share=True, usual=(0, 0.3)),
        "10%",
        "Space on every side, as a share of the shorter side.",
    )
    grain: Grain | None = extra(
        Maybe(Blendable(Grain, "amount")), None, "Paper's texture: an amount, or {amount, size}."
    )


class Camera(Section):
    """Which part of the board is seen."""

    center: str | tuple[float, float] = key(
        Either(Word("center", ("auto", "follow")), str, POINT, SequenceNode),
        "auto",
        "The point in the middle of the picture. follow keeps the walker there, as the pieces "
        "layer has it, or else the least revealed path.",
        "cells",
    )
    span: float | None = key(
        Maybe(Number(0.1, 1e9, usual=(3, 200), geometric=True, unit="cells"), "auto"),
        None,
        "Across the shorter side, with no margin added. auto fits the finished simulation, or is "
        f"{_FOLLOWING_SPAN} when the camera follows.",
        "cells",
    )
    rotate: float = key(
        Number(usual=(-0.5, 0.5), unit="turns"), 0, "Turns the picture counter-clockwise.", "turns"
    )


class Framing:
    """The box that holds the finished run, in cells, as the camera sees it at each of `turns`."""

    def __init__(self, run: Run, whole_board: bool, turns: Sequence[float]) -> None:
        cells = np.array(run.region.corners) if whole_board and run.region.finite else run.hull
        points = run.lattice.to_plane(cells)
        cell_corners = np.array(run.lattice.corners)
        spinning = len(set(turns)) > 1
        turn = 0 if spinning else turns[0]
        low, high = _extent(turned(points, turn)) + _extent(turned(cell_corners, turn))
        self._middle = turned((low + high) / 2, -turn)
        self._size = high - low
        if spinning:
            radius = np.hypot(*(points - self._middle).T).max() + np.hypot(*cell_corners.T).max()
            self._size = np.full(2, 2 * radius)
        # A close-up is wanted on the first square, if the run is about that square at all.
        is_off_centre = (np.abs(low + high) > self._size / 2).any()
        self._close_middle = self._middle if is_off_centre else np.zeros(2)

    def center(self, camera: Camera, walker: Callable[[], Points]) -> tuple[float, float]:
        """The point in the middle of the picture. `walker` is asked only if it is followed."""
        if not isinstance(camera.center, str):
            return camera.center
        if camera.center == "follow":
            x, y = walker().tolist()
        elif camera.span is not None:
            x, y = self._close_middle.tolist()
        else:
            x, y = self._middle.tolist()
        return x, y

    def cell_size(self, camera: Camera, box: Rect, margin: float) -> float:
        """In pixels."""
        if camera.span is not None:
            return box.shorter / camera.span
        if camera.center == "follow":
            return box.shorter / _FOLLOWING_SPAN
        margins = 2 * margin * box.shorter
        width, height = self._size
        return float(min((box.width - margins) / width, (box.height - margins) / height))


def _extent(points: Points) -> Points:
    """The lowest x and y, and the highest."""
    return np.array([[axis.min() for axis in points.T], [axis.max() for axis in points.T]])
