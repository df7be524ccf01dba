"""Callouts: texts that point at a place on the board, with a ring and a leader line."""

from __future__ import annotations

import math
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
from render.style.layers.page_layer import page_lines
from render.style.scales.channels import POINT

# "start", "end", a label, or a point in cells.
CalloutTarget = str | int | tuple[float, float]

# These three are in ems of the callout's text.
_LEADER_LENGTH = 3
_RING_RADIUS = 0.4
_LINE_WIDTH = 0.07
_RING_CORNERS = 48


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


# The value type of a `CalloutTarget`.
TARGET = Either(_EndOrLabelType(), str | int, POINT, SequenceNode)


def check_target(
    target: CalloutTarget | None, simulation: Simulation, place: SourceLocation
) -> None:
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


def target_point(target: CalloutTarget, run: Run) -> Points:
    """Return the point of the plane that a target names, in cells."""
    if isinstance(target, tuple):
        return np.array(target)
    if isinstance(target, str):
        row = 0 if target == "start" else run.end_row
        return np.asarray(run.points[row])
    return run.lattice.to_plane(np.array(run.board.cell_of(target)))


def place_beside(point: Points, width: float, height: float, em: float, box: Rect) -> Rect:
    """Return where a callout's text goes, beside a point. All the arguments are in page pixels.

    The text is above and to the right of a point in the middle of `box`, and on the outer side of a
    point further out. It stays inside `box` while the point does.
    """
    x, y = point.tolist()
    middle_x, middle_y = box.middle
    # The direction is a smooth function of the point, so the text never jumps as the camera moves.
    across = math.tanh(8 * (x - middle_x) / box.width + 1)
    down = math.tanh(8 * (y - middle_y) / box.height - 1.5)
    longest = max(abs(across), abs(down), 0.2)
    left = x + across / longest * (width / 2 + _LEADER_LENGTH * em) - width / 2
    top = y + down / longest * (height / 2 + _LEADER_LENGTH * em) - height / 2

    # It keeps an em from the edges, but follows a point that goes beyond that.
    least_left = min(box.left + em, x)
    most_left = max(box.right - em, x) - width
    least_top = min(box.top + em, y)
    most_top = max(box.bottom - em, y) - height
    left = min(max(left, least_left), most_left)
    top = min(max(top, least_top), most_top)
    return Rect(left, top, width, height)


def leader(view: Viewport, point: Points, block: Rect, em: float, ink: Colour) -> Shape:
    """Return a ring around a point of the page, with a line from the ring to a block of text."""
    radius = _RING_RADIUS * em
    circle = np.exp(1j * math.tau * np.arange(_RING_CORNERS) / _RING_CORNERS)
    ring = point + radius * np.stack([circle.real, circle.imag], axis=1)
    lines = [[*ring, ring[0]]]
    nearest = np.clip(point, (block.left, block.top), (block.right, block.bottom))
    distance = math.dist(nearest, point)
    if distance > radius:
        on_ring = point + (nearest - point) * (radius / distance)
        lines.append([on_ring, nearest])
    return page_lines(view, lines, ink, _LINE_WIDTH * em)
