"""The canvas and the camera, and the framing that holds still through a film."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from render.base import limits
from render.base.colour import Colour
from render.base.lattices import Points
from render.base.lazy import np
from render.draw.shapes import DISC, Outline
from render.draw.viewport import Rect, turned
from render.schema.colours import ColourType
from render.schema.containers import Either, Nullable
from render.schema.nodes import MappingNode, Node, SequenceNode
from render.schema.scalars import Choice, Integer, Number
from render.schema.sections import InterpolatedRecord, Record, Section, optional_setting, setting
from render.schema.value_type import Assignment
from render.sim.run import Run, Simulation
from render.style.layers.callouts import check_target, target_point
from render.style.layers.effects import Grain
from render.style.margins import CanvasSides, Margins, MarginType, Sides
from render.style.scales.channels import POINT

_FOLLOWING_SPAN = 15


class Canvas(Section):
    """What is behind, around and over the picture."""

    background: Colour = setting(
        Nullable(ColourType(), "auto"),
        None,
        "auto is #0b0d17 for a walk and #f4efe4 for factions. May be transparent.",
    )
    margin: float | Sides = setting(
        MarginType(CanvasSides),
        "10%",
        "Space on every side, as a share of the shorter side; auto; or {top, right, bottom, left}.",
    )
    clip: str = optional_setting(
        Choice("clip", ("none", "margin", "circle")),
        "none",
        "Cuts the board's layers off at the margins, or at the largest circle inside them.",
    )
    grain: Grain | None = optional_setting(
        Nullable(InterpolatedRecord(Grain, "amount")),
        None,
        "Paper's texture: an amount, or {amount, size}.",
    )

    def outline(self, inner: Rect) -> Outline | None:
        """Of its clip, for the part of the page that is inside the margins."""
        if self.clip == "margin":
            return Outline.polygon(inner.corners)
        if self.clip == "circle":
            return DISC.placed(inner.middle, inner.shorter)
        return None


class Labelled(Section):
    label: int = setting(
        Integer(-limits.LABEL.most, limits.LABEL, usual=(1, 200)), 1, "A square's."
    )


Center = str | tuple[float, float] | Labelled


class _CenterType(Either):
    """Any two blend, since each becomes a point first."""

    def __init__(self) -> None:
        named = Choice("center", ("auto", "follow", "start", "end"))
        super().__init__(
            Either(named, str, POINT, SequenceNode), str | tuple, Record(Labelled), MappingNode
        )
        self.noun = f"{self.simple.noun}, or {{label: N}}"

    def can_interpolate(self, start: Center, end: Center) -> bool:
        return True

    def assign_inside(self, node: Node, steps: Sequence[str], edit: Assignment, where: str) -> Node:
        if steps[0] == "label":
            return super().assign_inside(node, steps, edit, where)
        return self.simple.assign_inside(node, steps, edit, where)


class _SpanType(Nullable[float]):
    def can_interpolate(self, start: float | None, end: float | None) -> bool:
        return True


class Camera(Section):
    """Which part of the board is seen."""

    center: Center = setting(
        _CenterType(),
        "auto",
        "The point in the middle of the picture. follow keeps the walker there, as the pieces "
        "layer has it, or else the least revealed path. start and end are the walk's squares.",
        "cells",
    )
    span: float | None = setting(
        _SpanType(Number(0.1, 1e9, usual=(3, 200), geometric=True, unit="cells"), "auto"),
        None,
        "Across the shorter side, with no margin added. auto fits the finished simulation, or is "
        f"{_FOLLOWING_SPAN} when the camera follows.",
        "cells",
    )
    rotate: float = setting(
        Number(usual=(-0.5, 0.5), unit="turns"), 0, "Turns the picture counter-clockwise.", "turns"
    )

    def check(self, simulation: Simulation) -> None:
        if self.center == "follow" and not simulation.has_routes:
            cause = "the camera can follow only a walker, and factions have none"
            raise self.error("center", cause, "give a point, like [0, 0]")
        if isinstance(self.center, Labelled):
            check_target(self.center.label, simulation, self.center.place("label"))


class Framing:
    """The box that holds the finished run, in cells, as the camera sees it at each of `turns`."""

    def __init__(self, run: Run, whole_board: bool, turns: Sequence[float]) -> None:
        self._run = run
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
        if isinstance(camera.center, tuple):
            return camera.center
        if isinstance(camera.center, Labelled):
            x, y = target_point(camera.center.label, self._run).tolist()
        elif camera.center in ("start", "end"):
            x, y = target_point(camera.center, self._run).tolist()
        elif camera.center == "follow":
            x, y = walker().tolist()
        elif camera.span is not None:
            x, y = self._close_middle.tolist()
        else:
            x, y = self._middle.tolist()
        return x, y

    def cell_size(self, camera: Camera, box: Rect, margins: Margins) -> float:
        """In pixels."""
        if camera.span is not None:
            return box.shorter / camera.span
        if camera.center == "follow":
            return box.shorter / _FOLLOWING_SPAN
        inner = margins.inside(box)
        width, height = self._size
        return float(min(inner.width / width, inner.height / height))


def _extent(points: Points) -> Points:
    """The lowest x and y, and the highest."""
    return np.array([[axis.min() for axis in points.T], [axis.max() for axis in points.T]])
