"""The places on the board that a callout, a line or a camera can be aimed at."""

from __future__ import annotations

from typing import Any

from render.base import limits
from render.base.errors import SceneError, SourceLocation
from render.base.lattices import Points
from render.base.lazy import np
from render.schema.containers import Either
from render.schema.nodes import Node, Scalar, SequenceNode, word_of
from render.schema.scalars import Choice, Integer
from render.sim.run import Run, Simulation
from render.style.scales.channels import POINT

# "start", "end", a label, or a point in cells.
Target = str | int | tuple[float, float]


class _EndOrLabelType(Either):
    """The value type of `start`, `end` or a square's label."""

    def __init__(self) -> None:
        ends = Choice("place", ("start", "end"), {"trap": "end"})
        label = Integer(-limits.LABEL.most, limits.LABEL, usual=(1, 9))
        super().__init__(ends, str, label, Scalar)
        self.noun = "start, end, a label"

    def read(self, node: Node, where: str) -> Any:
        value_type = self.simple if word_of(node).isalpha() else self.rich
        return value_type.read(node, where)


# The value type of a `Target`.
TARGET = Either(_EndOrLabelType(), str | int, POINT, SequenceNode)


def check_target(target: Target | None, simulation: Simulation, place: SourceLocation) -> None:
    """Refuse a label that no square has."""
    if not isinstance(target, int):
        return
    region = simulation.board.region
    if target < region.first:
        cause = f"the label {target} is off the board, whose first is {region.first}"
        raise SceneError(cause, f"use {region.first} or higher", place)
    if region.cell_of(target) is None:
        fix = f"use one that is, such as {region.label_near(target)}"
        raise SceneError(f"the label {target} is not on the board", fix, place)


def target_point(target: Target, run: Run) -> Points:
    """Return the point of the plane that a target names, in cells."""
    if isinstance(target, tuple):
        return np.array(target)
    if isinstance(target, str):
        row = 0 if target == "start" else run.end_row
        return np.asarray(run.points[row])
    return run.lattice.to_plane(np.array(run.board.cell_of(target)))
