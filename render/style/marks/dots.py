from __future__ import annotations

from collections.abc import Iterator
from typing import Self

from render.draw.shapes import DISC, Instances, Shape
from render.lazy import np
from render.schema.containers import ListOf, Maybe
from render.schema.scalars import Word
from render.schema.sections import key
from render.sim.run import Simulation
from render.style import channels, costs
from render.style.channels import WIDTH_CHANNEL, Scale
from render.style.context import MarkContext
from render.style.layer import DataLayer


class Dots(DataLayer):
    """A disc on each visited or taken square, or only on the first and the last."""

    width: float | Scale = key(WIDTH_CHANNEL, 0.7, "Each disc's diameter.", "cells")
    at: tuple[str, ...] | None = key(
        Maybe(ListOf(Word("place", ("start", "end"), {"trap": "end"})), "all"),
        None,
        "start, end or both. The end shows once it is reached.",
    )

    def fitted_to(self, simulation: Simulation) -> Self:
        fitted = super().fitted_to(simulation)
        return fitted if self.at else fitted.with_natural_colour(simulation)

    def ignores(self, simulation: Simulation) -> tuple[str, ...]:
        return ("trail",) if self.at else ()

    def memory_bytes(self, context: MarkContext, is_recorded: bool) -> float:
        return costs.table(context) if self.at else super().memory_bytes(context, is_recorded)

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        samples = context.subject.rows
        rows = np.arange(context.rows.start, context.rows.stop)
        if self.at:
            ends = {0 if end == "start" else len(samples) - 1 for end in self.at}
            rows = np.array([row for row in sorted(ends) if 0 <= row < context.rows.stop], int)
        widths = channels.read(self.width, samples, context.theme)[rows]
        dots = Instances.of(
            DISC, samples.points[rows], widths, self.colours(context, samples, rows)
        )
        yield dots._replace(may_overlap=self.may_overlap(context, widths))
