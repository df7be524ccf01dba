"""The `dots` mark: a disc, or another small shape, on each of some squares."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import cycle
from typing import Self

from render.base.lattices import HEXAGONAL, SQUARE
from render.base.lazy import Array, np
from render.draw.shapes import DISC, Instances, Outline, Shape
from render.schema.containers import ListOf, Nullable
from render.schema.scalars import Choice
from render.schema.sections import optional_setting, setting
from render.schema.value_type import Affects
from render.sim.run import Simulation
from render.style.layers import costs
from render.style.layers.costs import Workload
from render.style.layers.data_layer import SquaresLayer, may_overlap
from render.style.layers.layer import MarkContext, Symbol, Traits
from render.style.samples import Samples
from render.style.scales import channels
from render.style.scales.channels import WIDTH_CHANNEL, WidthScale
from render.style.scales.fields import FIELDS

# The diameter of a ring's hole, and the width of a plus's bars, as fractions of the dot's width.
_HOLE = 0.6
_BAR = 0.24
# A shape with corners may overlap its neighbour as if it were a disc this many times as wide.
_CORNER_REACH = 1.2


def _ring() -> Outline:
    """Return a disc with a hole. The hole is a mirror image, so that it winds the other way."""
    hole = []
    for command, coordinates in DISC.commands:
        # The coordinates are x and y in turn.
        factors = cycle((_HOLE, -_HOLE))
        hole.append((command, tuple(value * next(factors) for value in coordinates)))
    return Outline((*DISC.commands, *hole))


def _plus(rotation: complex) -> Outline:
    """Return a plus sign, turned by the angle of a complex number."""
    arm = (complex(1, -_BAR), complex(1, _BAR), complex(_BAR, _BAR))
    # Multiplying a complex number by 1j turns it by a quarter.
    corners = [corner * 1j**quarter * rotation for quarter in range(4) for corner in arm]
    width = 2 * max(corner.real for corner in corners)
    return Outline.polygon([(corner.real / width, corner.imag / width) for corner in corners])


# Each outline is centred on the origin, and measures 1 from left to right.
SHAPES = {
    "disc": DISC,
    "ring": _ring(),
    "square": Outline.polygon(SQUARE.corners),
    "diamond": Outline.polygon([(0.5, 0), (0, 0.5), (-0.5, 0), (0, -0.5)]),
    "hexagon": Outline.polygon(HEXAGONAL.corners),
    "plus": _plus(1),
    "cross": _plus(complex(1, 1) / math.sqrt(2)),
}


class DotsMark(SquaresLayer):
    """A dot on each visited or taken square, on every square, or on just the first and the last."""

    width: float | WidthScale = setting(
        WIDTH_CHANNEL, 0.7, "The width of each dot, from left to right.", "cells"
    )
    at: tuple[str, ...] | None = setting(
        Nullable(ListOf(Choice("place", ("start", "end"), {"trap": "end"})), "all"),
        None,
        "Which of the visited or taken squares have a dot: all, or only the start, the end or "
        "both. The dot at the end shows once the end is reached.",
        affects=Affects.PATHS,
    )
    of: str = optional_setting(
        Choice("set of cells", ("visited", "board"), {"taken": "visited"}),
        "visited",
        "Which squares have dots: the visited or taken ones, or every square of the board that is "
        "in view.",
        affects=Affects.PATHS,
    )
    shape: str = optional_setting(
        Choice("shape", SHAPES, {"circle": "disc"}), "disc", "The shape of each dot."
    )

    @property
    def traits(self) -> Traits:
        traits = super().traits
        return traits._replace(follows_trail=False) if self.at else traits

    def unused_settings(self) -> dict[str, str]:
        unused = super().unused_settings()
        if self.of == "board":
            unused["at"] = "of: board draws every square"
        return unused

    def fitted_to(self, simulation: Simulation) -> Self:
        if self.of == "board":
            # An empty square has no faction, for example, to take its colour from.
            uses_ink = FIELDS[simulation.default_field].needs_occupant
        else:
            uses_ink = bool(self.at)
        return self if uses_ink else self.with_default_colour()

    def workload(self, context: MarkContext) -> Workload:
        if self.of == "board":
            yield from self._board_workload(context)
        elif self.at:
            yield costs.TABLE_ROW, context.run.unbuilt_rows
        else:
            yield from super().workload(context)

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        samples, rows = self._shown_squares(context)
        rows = self.drawn_rows(samples, rows)
        widths = channels.read(self.width, samples, context.theme)[rows]
        colours = self.colours(context.theme, samples, rows)
        dots = Instances.of(SHAPES[self.shape], samples.points[rows], widths, colours)
        is_round = self.shape in ("disc", "ring")
        reaches = widths if is_round else widths * _CORNER_REACH
        yield dots._replace(may_overlap=may_overlap(context.run, reaches))

    @property
    def legend_symbol(self) -> Symbol:
        return Symbol(SHAPES[self.shape])

    def drawn_squares(self, context: MarkContext) -> tuple[Samples, Array] | None:
        if self.of == "board":
            return super().drawn_squares(context)
        samples, rows = self._shown_squares(context)
        return samples, self.drawn_rows(samples, rows)

    def _shown_squares(self, context: MarkContext) -> tuple[Samples, Array]:
        """Return some samples, and the indices of those that have a dot if `where` allows."""
        if self.of == "board":
            board = self._board_squares(context)
            return board, np.arange(len(board))
        samples = context.run_samples.rows
        if not self.at:
            return samples, np.arange(context.rows.start, context.rows.stop)
        end_rows = {0 if end == "start" else context.run.end_row for end in self.at}
        reached = [row for row in sorted(end_rows) if 0 <= row < context.rows.stop]
        return samples, np.array(reached, int)
