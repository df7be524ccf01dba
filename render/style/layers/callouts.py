"""A text that points at a place on the board."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

from render.base import limits
from render.base.colour import Colour
from render.base.errors import SceneError, SourceLocation
from render.base.lattices import Points
from render.base.lazy import np
from render.draw.shapes import Shape
from render.draw.viewport import Rect, Viewport
from render.schema.containers import Either
from render.schema.nodes import Node, Scalar, SequenceNode, word_of
from render.schema.scalars import Choice, Integer
from render.sim.run import Run, Simulation
from render.style.layers.page_layer import rules
from render.style.scales.channels import POINT

# start, end, a label, or a point in cells.
CalloutTarget = str | int | tuple[float, float]

# In ems.
_LEADER = 3
_RING = 0.4
_LINE = 0.07


class _EndOrLabel(Either):
    def __init__(self) -> None:
        ends = Choice("place", ("start", "end"), {"trap": "end"})
        super().__init__(ends, str, Integer(-limits.LABEL.most, limits.LABEL, usual=(1, 9)), Scalar)
        self.noun = "start, end, a label"

    def read(self, node: Node, where: str) -> Any:
        return (self.simple if word_of(node).isalpha() else self.rich).read(node, where)


TARGET = Either(_EndOrLabel(), str | int, POINT, SequenceNode)


def check_target(
    target: CalloutTarget | None, simulation: Simulation, place: SourceLocation
) -> None:
    first = simulation.board.first
    if isinstance(target, int) and target < first:
        cause = f"the label {target} is off the board, whose first is {first}"
        raise SceneError(cause, f"use {first} or higher", place)


def target_point(target: CalloutTarget, run: Run) -> Points:
    if isinstance(target, tuple):
        return np.array(target)
    if isinstance(target, str):
        return np.asarray(run.points[0 if target == "start" else run.end_row])
    cell = run.region.numbering.cell(target - run.simulation.board.first)
    return run.lattice.to_plane(np.array(cell))


def beside(point: Points, width: float, height: float, em: float, box: Rect) -> Rect:
    """A block up and to the right of a point in the middle, and outwards of one further out.

    It keeps on the page while the point does, and never jumps as the camera moves.
    """
    x, y = point.tolist()
    middle_x, middle_y = box.middle
    across = math.tanh(8 * (x - middle_x) / box.width + 1)
    down = math.tanh(8 * (y - middle_y) / box.height - 1.5)
    reach = max(abs(across), abs(down), 0.2)
    left = x + across / reach * (width / 2 + _LEADER * em) - width / 2
    top = y + down / reach * (height / 2 + _LEADER * em) - height / 2
    left = min(max(left, min(box.left + em, x)), max(box.right - em, x) - width)
    top = min(max(top, min(box.top + em, y)), max(box.bottom - em, y) - height)
    return Rect(left, top, width, height)


def leader(view: Viewport, point: Points, block: Rect, em: float, ink: Colour) -> Iterator[Shape]:
    """A ring round the point, and a line from that to the block."""
    turns = np.exp(1j * math.tau * np.arange(48) / 48)
    ring = point + _RING * em * np.stack([turns.real, turns.imag], axis=1)
    lines = [[*ring, ring[0]]]
    nearest = np.clip(point, (block.left, block.top), (block.right, block.bottom))
    distance = math.dist(nearest, point)
    if distance > _RING * em:
        lines.append([point + (nearest - point) * (_RING * em / distance), nearest])
    yield rules(view, lines, ink, _LINE * em)
