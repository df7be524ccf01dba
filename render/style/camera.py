"""The canvas and the camera, and the framing that holds still through a film."""

from __future__ import annotations

from collections.abc import Sequence

from render.colour import Colour
from render.draw.viewport import Page, Viewport, turned
from render.lazy import Array, np
from render.schema.containers import Either, Maybe
from render.schema.nodes import SequenceNode
from render.schema.scalars import ColourKind, Number, Word
from render.schema.sections import Section, key
from render.sim.run import Run
from render.style.channels import POINT

_FOLLOWING_SPAN = 15


class Canvas(Section):
    """What is behind and around the picture."""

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


class Camera(Section):
    """Which part of the board is seen."""

    center: str | tuple[float, float] = key(
        Either(Word("center", ("auto", "follow")), str, POINT, SequenceNode),
        "auto",
        "The point in the middle of the picture. follow keeps the walker there.",
        "cells",
    )
    span: float | None = key(
        Maybe(Number(0.1, 1e9, usual=(3, 200), geometric=True), "auto"),
        None,
        "Across the shorter side, with no margin added. auto fits the finished simulation.",
        "cells",
    )
    rotate: float = key(
        Number(usual=(-0.5, 0.5)), 0, "Turns the picture counter-clockwise.", "turns"
    )


class Framing:
    """The box that holds the finished run, as the camera sees it at each of `turns`."""

    def __init__(self, run: Run, whole_board: bool, turns: Sequence[float]) -> None:
        lattice = run.lattice
        cells = np.array(run.region.corners) if whole_board and run.region.finite else run.hull
        points = lattice.to_plane(cells)
        corners = np.array(lattice.corners)
        spinning = len(set(turns)) > 1
        turn = 0 if spinning else turns[0]
        low, high = _extent(turned(points, turn)) + _extent(turned(corners, turn))
        self.center = turned((low + high) / 2, -turn)
        self.size = high - low
        if spinning:
            radius = np.hypot(*(points - self.center).T).max() + np.hypot(*corners.T).max()
            self.size = np.full(2, 2 * radius)
        # A close-up is wanted on the first square, if the run is about that square at all.
        self.close_center = self.center * (np.abs(low + high) > self.size / 2).any()

    def view(self, page: Page, camera: Camera, margin: float, walker: Array | None) -> Viewport:
        span = camera.span or (_FOLLOWING_SPAN if camera.center == "follow" else None)
        room = 2 * margin * page.trimmed.shorter
        fit = min((page.width - room) / self.size[0], (page.height - room) / self.size[1])
        auto = walker if walker is not None else self.close_center if span else self.center
        x, y = auto.tolist() if isinstance(camera.center, str) else camera.center
        cell_size = page.trimmed.shorter / span if span else float(fit)
        return Viewport(page.trimmed, (x, y), cell_size, camera.rotate, page.bleed)


def _extent(points: Array) -> Array:
    return np.array([[axis.min() for axis in points.T], [axis.max() for axis in points.T]])
