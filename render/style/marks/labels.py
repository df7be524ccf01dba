"""The `labels` mark: a number written on each square."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Self

from render.base import limits
from render.base.colour import Colour, ink_for
from render.base.lattices import Box
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.base.progress import listener
from render.draw.shapes import Shape
from render.draw.text.glyphs import set_line
from render.draw.viewport import Viewport, rotate_points
from render.formulas.terms import Formula
from render.schema.containers import Nullable
from render.schema.lengths import LengthType
from render.schema.scalars import Choice
from render.schema.sections import setting
from render.schema.value_type import Affects
from render.sim.run import Simulation
from render.style.layers import costs
from render.style.layers.costs import Workload
from render.style.layers.data_layer import DataLayer, needed_fields
from render.style.layers.layer import DrawnOn, MarkContext, Traits
from render.style.samples import Samples
from render.style.scales.channels import COLOUR_CHANNEL, Scale, faded
from render.style.scales.fields import FIELDS, FieldFormula
from render.style.text.fonts import FontSettings
from render.style.text.typesetting import ILLEGIBLE_EM, LEGIBLE_EM, upright_text

# A hexagon has no room in the corners that a square has, so offsets shrink by this factor.
_HEXAGON_OFFSET = 0.7


class _LabelPosition(NamedTuple):
    """Where a label goes in its square, and how large it may be there."""

    # From the centre of the square, in cells.
    offset: tuple[float, float]
    # The fraction of the layer's `size` that it has.
    size_factor: float
    # In cells.
    most_width: float


_POSITIONS = {
    "middle": _LabelPosition((0, 0), size_factor=1, most_width=0.8),
    "corner": _LabelPosition((-0.27, 0.34), size_factor=0.55, most_width=0.38),
}


class LabelsMark(FontSettings, DataLayer):
    """The number of each square. Numbers shrink to fit, and are left out when too small to read."""

    color: Colour | Scale | None = setting(
        Nullable(COLOUR_CHANNEL, "auto"),
        None,
        "The colour of the numbers. auto is dark or light, to suit what is under each number.",
        affects=Affects.COLOUR,
    )
    of: str = setting(
        Choice("set of cells", ("board", "visited"), {"taken": "visited"}),
        "board",
        "Which squares are numbered: every square of the board that is in view, or only the "
        "visited or taken ones.",
        affects=Affects.PATHS,
    )
    show: str = setting(
        Choice("number", ("label", "step", "value")),
        "label",
        "Which number is shown: the square's label, the step that reached it, or its value in a "
        "colouring. With step, a square that was never reached is left blank.",
    )
    at: str = setting(
        Choice("place", _POSITIONS),
        "middle",
        "Where in its square each number goes. corner leaves room for a piece.",
        affects=Affects.PATHS,
    )
    size: float = setting(
        LengthType(0, 10, usual=(0.1, 0.6), unit="cells"),
        0.34,
        "The largest font size. A long number is made smaller, to fit its square.",
        "cells",
    )

    @property
    def _drawn_on(self) -> DrawnOn:
        return DrawnOn.BOARD if self.of == "board" else DrawnOn.RUN

    @property
    def traits(self) -> Traits:
        return super().traits._replace(
            reads_picture_under=self.color is None, follows_symmetry=False
        )

    def fitted_to(self, simulation: Simulation) -> Self:
        if not FIELDS[self.show].has_meaning_in(simulation):
            cause = f"a square has no {self.show} to show {simulation.in_this_game}"
            raise self.error("show", cause, "show label or step")
        return self

    def workload(self, context: MarkContext) -> Workload:
        count = context.board_in_view.area
        if self.of != "board":
            count = min(count, context.rows.stop - context.rows.start)
        if count <= limits.LABELS.most and self._may_be_legible(context.view):
            digits = len(str(count))
            yield costs.GLYPH, count * digits

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        view = context.view
        if not self._may_be_legible(view):
            self._note_illegible(context)
            return
        samples, rows = self._squares_in_view(context)
        rows = self.drawn_rows(samples, rows)
        face = self.typeface
        numbers = FieldFormula(Formula.named(self.show)).inputs(samples)[self.show]
        lines = [set_line(str(number), face) for number in numbers[rows].astype(np.int64).tolist()]

        position = _POSITIONS[self.at]
        widths = np.array([max(line.width, 1e-6) for line in lines])
        sizes = np.minimum(self._largest_size, position.most_width / widths)
        legibility = _legibility(sizes, view)
        if lines and not legibility.any():
            self._note_illegible(context)

        offset = np.array(position.offset)
        if context.run.lattice.skew:
            offset = offset * _HEXAGON_OFFSET
        points = samples.points[rows] + rotate_points(offset, -view.turns)
        auto = None
        if self.color is None:
            auto = ink_for(context.colours_under(points))
        colours = faded(self.colours(context.theme, samples, rows, auto), legibility)
        yield upright_text(lines, points, sizes, colours, view)

    @property
    def _largest_size(self) -> float:
        """The em of a label that does not have to shrink, in cells."""
        return self.size * _POSITIONS[self.at].size_factor

    def _may_be_legible(self, view: Viewport) -> bool:
        """Return whether even its largest label would show."""
        return bool(_legibility(np.array(self._largest_size), view))

    def _note_illegible(self, context: MarkContext) -> None:
        if self.size:
            context.notices.append(
                f"{self.path} is left out, since no label would be large enough to read: "
                "use a larger size, a smaller camera.span, or pdf or svg"
            )

    def _squares_in_view(self, context: MarkContext) -> tuple[Samples, Array]:
        """Return some samples, and the indices of those to label: none, if there are too many."""
        run_samples = context.run_samples
        nothing = np.zeros(0, int)
        if self.of != "board":
            table = run_samples.rows
            is_in_view = context.view.sees(table.points[context.rows], 1)
            rows = table.first_visits(context.rows.start + np.flatnonzero(is_in_view))
            return table, rows if _check_count(len(rows)) else nothing

        fields = needed_fields(self) | {self.show}
        box = context.board_in_view
        if not run_samples.occupied_fields.isdisjoint(fields):
            box = box.within(Box.around(context.run.hull))
        cells = box.cells() if _check_count(box.area) else nothing
        squares = run_samples.squares(cells.reshape(-1, 2), fields)
        return squares, np.flatnonzero(context.view.sees(squares.points, 1))


def _legibility(sizes: Array, view: Viewport) -> Array:
    """Return an opacity from 0 to 1 for labels of these sizes, which are ems in cells."""
    if view.is_vector:  # A reader can zoom in, so any size above 0 shows.
        return np.asarray(np.sign(sizes))
    pixels = sizes * view.cell_size
    return np.asarray(np.clip((pixels - ILLEGIBLE_EM) / (LEGIBLE_EM - ILLEGIBLE_EM), 0, 1))


def _check_count(count: int) -> bool:
    """Return whether this many labels may be drawn, and warn if they may not."""
    most = limits.LABELS.most
    if count > most:
        listener().warn(f"labels are left out, since more than {most:,} squares are in view")
    return count <= most
