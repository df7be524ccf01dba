"""The places on the board that a callout, a line or a camera can be aimed at."""

from __future__ import annotations

from render.base import limits
from render.base.errors import SceneError, SourceLocation
from render.base.lattices import Points
from render.base.lazy import np
from render.schema.containers import Either, WordOrNumber
from render.schema.nodes import SequenceNode
from render.schema.scalars import Choice, Integer
from render.sim.run import Run, Simulation
from render.style.scales.channels import POINT

# "start", "end", a label, or a point in cells.
Target = str | int | tuple[float, float]

_END_OR_LABEL = WordOrNumber(
    Choice("place", ("start", "end"), {"trap": "end"}),
    str,
    Integer(-limits.LABEL.most, limits.LABEL, usual=(1, 9)),
    "start, end, a label",
)
# The value type of a `Target`.
TARGET = Either(_END_OR_LABEL, str | int, POINT, SequenceNode)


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
