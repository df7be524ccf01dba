from __future__ import annotations

from collections.abc import Iterator

from render.base import limits
from render.base.colour import Colour, ink_for
from render.base.lattices import Box
from render.base.lazy import Array, np
from render.base.progress import listener
from render.draw.shapes import Shape
from render.draw.text.glyphs import set_line
from render.draw.viewport import Viewport, turned
from render.schema.containers import Nullable
from render.schema.lengths import LengthType
from render.schema.scalars import Choice
from render.schema.sections import setting
from render.schema.value_type import Affects
from render.style.layers import costs
from render.style.layers.costs import Workload
from render.style.layers.data_layer import DataLayer, needed_fields
from render.style.layers.layer import (
    DrawnOn,
    MarkContext,
    Traits,
)
from render.style.samples import Samples
from render.style.scales.channels import COLOUR_CHANNEL, Scale, faded
from render.style.text.fonts import Lettered
from render.style.text.upright import ILLEGIBLE, lettering

# In pixels. From this down to ILLEGIBLE a label fades, so that a zoom has no sudden change.
_LEGIBLE = 7
# Where a label is in its cell, its share of `size`, and the widest that it may be.
_PLACES = {"middle": ((0, 0), 1, 0.8), "corner": ((-0.27, 0.34), 0.55, 0.38)}


class LabelsMark(Lettered, DataLayer):
    """The squares' numbers. They shrink to fit, and drop out when too small to read."""

    color: Colour | Scale | None = setting(
        Nullable(COLOUR_CHANNEL, "auto"),
        None,
        "auto is dark or light, to suit what is under each.",
        affects=Affects.COLOUR,
    )
    of: str = setting(
        Choice("set of cells", ("board", "visited"), {"taken": "visited"}),
        "board",
        "Every square in view, or the visited or taken ones.",
        affects=Affects.PATHS,
    )
    show: str = setting(
        Choice("number", ("label", "step")),
        "label",
        "step leaves a square blank if nothing came to it.",
    )
    at: str = setting(
        Choice("place", _PLACES), "middle", "corner leaves room for a piece.", affects=Affects.PATHS
    )
    size: float = setting(
        LengthType(0, 10, usual=(0.1, 0.6), unit="cells"),
        0.34,
        "The type's size, at most.",
        "cells",
    )

    @property
    def _drawn_on(self) -> DrawnOn:
        return DrawnOn.BOARD if self.of == "board" else DrawnOn.RUN

    @property
    def traits(self) -> Traits:
        return super().traits._replace(reads_picture_under=self.color is None)

    def workload(self, context: MarkContext) -> Workload:
        _, fraction, _ = _PLACES[self.at]
        count = context.board_in_view.area
        if self.of != "board":
            count = min(count, context.rows.stop - context.rows.start)
        if count > limits.LABELS.most or not _clarity(np.array(self.size * fraction), context.view):
            return
        yield costs.GLYPH, count * len(str(count))

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        view = context.view
        offset, fraction, widest = _PLACES[self.at]
        if not _clarity(np.array(self.size * fraction), view).any():
            self._note_illegible(context)
            return
        samples, rows = self._in_view(context)
        rows = self.drawn_rows(samples, rows)
        face = self.typeface
        numbers = samples.labels if self.show == "label" else samples.steps
        lines = [set_line(str(number), face) for number in numbers[rows].tolist()]
        widths = np.array([max(line.width, 1e-6) for line in lines])
        sizes = np.minimum(self.size * fraction, widest / widths)
        clarity = _clarity(sizes, view)
        if lines and not clarity.any():
            self._note_illegible(context)
        inset = 0.7 if context.run.lattice.skew else 1
        points = samples.points[rows] + turned(np.array(offset) * inset, -view.turns)
        auto = None
        if self.color is None:
            auto = ink_for(context.colours_under(points))
        colours = faded(self.colours(context.theme, samples, rows, auto), clarity)
        yield lettering(lines, points, sizes, colours, view)

    def _note_illegible(self, context: MarkContext) -> None:
        if self.size:
            context.notices.append(
                f"{self.path} is left out, since no label would be large enough to read: "
                "use a larger size, a smaller camera.span, or pdf or svg"
            )

    def _in_view(self, context: MarkContext) -> tuple[Samples, Array]:
        run_samples = context.run_samples
        nothing = np.zeros(0, int)
        fields = needed_fields(self) | {self.show}
        if self.of == "board" and run_samples.occupied_fields.isdisjoint(fields):
            box = context.board_in_view
        elif self.of == "board":
            box = context.board_in_view.within(Box.around(context.run.hull))
        else:
            seen = context.view.sees(run_samples.rows.points[context.rows], 1)
            rows = run_samples.rows.first_visits(context.rows.start + np.flatnonzero(seen))
            return run_samples.rows, rows if _few_enough(len(rows)) else nothing
        cells = box.cells() if _few_enough(box.area) else nothing
        squares = run_samples.squares(cells.reshape(-1, 2), fields)
        return squares, np.flatnonzero(context.view.sees(squares.points, 1))


def _clarity(sizes: Array, view: Viewport) -> Array:
    """How much each label of these sizes, in cells, shows."""
    if view.is_vector:
        return np.asarray(np.sign(sizes))
    pixels = sizes * view.cell_size
    return np.asarray(np.clip((pixels - ILLEGIBLE) / (_LEGIBLE - ILLEGIBLE), 0, 1))


def _few_enough(count: int) -> bool:
    most = limits.LABELS.most
    if count > most:
        listener().warn(f"labels are left out, since more than {most:,} squares are in view")
    return count <= most
