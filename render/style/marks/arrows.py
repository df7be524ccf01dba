from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Self

from render.colour import Colour
from render.draw.shapes import Instances, Outline, Shape
from render.lattices import Points
from render.lazy import np
from render.schema.colours import ColourKind
from render.schema.containers import Maybe
from render.schema.sections import key
from render.sim.run import Simulation
from render.style.channels import WIDTH
from render.style.context import MarkContext
from render.style.layer import SelectiveLayer
from render.style.samples import Samples

_USED_OPACITY = 0.22
_CHOSEN_WIDTH = 1.8


class Arrows(SelectiveLayer):
    """The walker's moves from where it stands: the chosen one bold, and used squares faint."""

    color: Colour | None = key(Maybe(ColourKind(), "auto"), None, "auto suits the background.")
    chosen: Colour = key(ColourKind(), "#e0452f", "The colour of the move that it makes next.")
    width: float = key(WIDTH, 0.045, "Of the shafts.", "cells")

    shows_walker = 3

    def fitted_to(self, simulation: Simulation) -> Self:
        self.needs_a_walk(simulation, "the arrows mark")
        return self

    def ignores(self, simulation: Simulation) -> tuple[str, ...]:
        return ("trail",)

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        for walker, route in enumerate(context.subject.rows.routes):
            yield from self._choices(context, walker, route)

    def _choices(self, context: MarkContext, walker: int, route: Samples) -> Iterator[Shape]:
        run = context.run
        moves = int(run.moves_made(walker, context.step))
        if not self.is_drawn(route)[moves]:
            return
        here = run.table.cells[route.steps[moves]]
        targets = here + np.array(run.simulation.players[walker].piece.leaps(run.lattice))
        targets = targets[run.region.contains(targets)]
        labels = run.region.numbering.indices(targets) + run.simulation.board.first
        used = np.isin(labels, run.table.labels[: context.rows.stop])
        chosen = np.isin(labels, route.labels[moves + 1 : moves + 2])
        ink = self.color or context.theme.ink
        for index in np.argsort(chosen, kind="stable"):  # the chosen one goes on top
            width = self.width
            colour = ink
            if chosen[index]:
                width *= _CHOSEN_WIDTH
                colour = self.chosen
            elif used[index]:
                colour = ink.faded(_USED_OPACITY)
            yield _arrow(route.points[moves], run.lattice.to_plane(targets[index]), width, colour)


def _arrow(start: Points, end: Points, width: float, colour: Colour) -> Instances:
    """It stops short at both ends, to leave the piece and the label clear."""
    x, y = (end - start).tolist()
    length = math.hypot(x, y)
    tail = min(0.48, length * 0.35)
    tip = length - min(0.33, length * 0.25)
    head = min(0.1 + 2.6 * width, tip - tail)
    left = [(tail, width / 2), (tip - head * 0.85, width / 2), (tip - head, width / 2 + head * 0.3)]
    right = [(along, -out) for along, out in reversed(left)]
    arrow = Instances.of(Outline.polygon([*left, (tip, 0), *right]), start[None], 1.0, colour)
    return arrow._replace(turns=math.atan2(y, x) / math.tau)
