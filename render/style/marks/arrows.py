from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Self

from render.colour import Colour
from render.draw.shapes import Instances, Outline, Shape
from render.lazy import Array, np
from render.schema.containers import Maybe
from render.schema.scalars import ColourKind
from render.schema.sections import key
from render.sim.run import Simulation
from render.style.channels import WIDTH
from render.style.context import MarkContext
from render.style.layer import Layer

_USED_OPACITY = 0.22
_CHOSEN_WIDTH = 1.8


class Arrows(Layer):
    """The walker's moves from where it stands: the chosen one bold, and used squares faint."""

    color: Colour | None = key(Maybe(ColourKind(), "auto"), None, "auto suits the background.")
    chosen: Colour = key(ColourKind(), "#e0452f", "The colour of the move that it makes next.")
    width: float = key(WIDTH, 0.045, "Of the shafts.", "cells")

    def fitted_to(self, simulation: Simulation) -> Self:
        self.needs_a_walk(simulation, "the arrows mark")
        return self

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        run = context.run
        row = int(context.step)
        cells = run.table.cells
        ink = self.color or context.theme.ink
        leaps = np.array(run.simulation.pieces[0].leaps(run.lattice))
        targets = (cells[row] + leaps)[run.region.contains(cells[row] + leaps)]
        labels = run.region.numbering.indices(targets) + run.simulation.board.first
        used = np.isin(labels, run.table.labels[: row + 1])
        chosen = np.isin(labels, run.table.labels[row + 1 : row + 2])
        for index in np.argsort(chosen, kind="stable"):
            faint = ink._replace(alpha=round(ink.alpha * _USED_OPACITY))
            colour = self.chosen if chosen[index] else faint if used[index] else ink
            width = self.width * (_CHOSEN_WIDTH if chosen[index] else 1)
            yield _arrow(run.points[row], run.lattice.to_plane(targets[index]), width, colour)


def _arrow(start: Array, end: Array, width: float, colour: Colour) -> Instances:
    """It stops short at both ends, to leave the piece and the label clear."""
    x, y = (end - start).tolist()
    length = math.hypot(x, y)
    tail = min(0.48, length * 0.35)
    tip = length - min(0.33, length * 0.25)
    head = min(0.1 + 2.6 * width, tip - tail)
    side = [(tail, width / 2), (tip - head * 0.85, width / 2), (tip - head, width / 2 + head * 0.3)]
    outline = Outline.polygon([*side, (tip, 0), *((along, -out) for along, out in reversed(side))])
    return Instances.of(outline, start[None], 1.0, colour)._replace(
        turns=math.atan2(y, x) / math.tau
    )
