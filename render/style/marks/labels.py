from __future__ import annotations

from collections.abc import Iterator

from render.colour import Colour, ink_for
from render.draw.glyphs import set_line
from render.draw.shapes import Shape
from render.draw.viewport import turned
from render.lazy import Array, np
from render.report import listener
from render.schema.assets import Asset
from render.schema.containers import Maybe
from render.schema.scalars import Number, Word
from render.schema.sections import key
from render.style.channels import COLOUR_CHANNEL, Scale, faded
from render.style.context import MarkContext
from render.style.fonts import font_key, typeface
from render.style.layer import DataLayer
from render.style.lettering import lettering
from render.style.samples import Samples

# In pixels. Between these a label fades, so that a zoom has no sudden change.
_ILLEGIBLE = 4.5
_LEGIBLE = 7
_MOST = 250_000
# Where a label is in its cell, its share of `size`, and the widest that it may be.
_PLACES = {"middle": ((0, 0), 1, 0.8), "corner": ((-0.27, 0.34), 0.55, 0.38)}


class Labels(DataLayer):
    """The squares' numbers. They shrink to fit, and drop out when too small to read."""

    color: Colour | Scale | None = key(
        Maybe(COLOUR_CHANNEL, "auto"), None, "auto is dark or light, to suit what is under each."
    )
    of: str = key(
        Word("set of cells", ("board", "visited"), {"taken": "visited"}),
        "board",
        "Every square in view, or the visited or taken ones.",
    )
    show: str = key(Word("number", ("label", "step")), "label", "step goes with of: visited.")
    at: str = key(Word("place", _PLACES), "middle", "corner leaves room for a piece.")
    size: float = key(Number(0, 10, usual=(0.1, 0.6)), 0.34, "The type's size, at most.", "cells")
    font: Asset | None = font_key()

    @property
    def shows_board(self) -> bool:
        return self.of == "board"

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        view = context.view
        offset, share, widest = _PLACES[self.at]
        if self.size * share * view.cell_size <= _ILLEGIBLE:
            return
        samples, rows = self._in_view(context)
        face = typeface(self.font)
        numbers = samples.labels if self.show == "label" else samples.steps
        lines = [set_line(str(number), face) for number in numbers[rows].tolist()]
        widths = np.array([max(line.width, 1e-6) for line in lines])
        sizes = np.minimum(self.size * share, widest / widths)
        inset = 0.7 if context.run.lattice.skew else 1
        points = samples.points[rows] + turned(np.array(offset) * inset, -view.turns)
        auto = ink_for(context.colours_under(points)) if self.color is None else None
        clarity = np.clip((sizes * view.cell_size - _ILLEGIBLE) / (_LEGIBLE - _ILLEGIBLE), 0, 1)
        yield lettering(
            lines, points, sizes, faded(self.colours(context, samples, rows, auto), clarity), view
        )

    def _in_view(self, context: MarkContext) -> tuple[Samples, Array]:
        nothing = np.zeros(0, int)
        if not self.shows_board:
            table = context.subject.rows
            seen = context.view.sees(table.points[context.rows], 1)
            rows = table.first_visits(context.rows.start + np.flatnonzero(seen))
            return table, rows if _few_enough(len(rows)) else nothing
        box = context.board_in_view
        cells = (box.cells() if _few_enough(box.area) else nothing).reshape(-1, 2)
        squares = context.subject.squares(cells[context.run.region.contains(cells)])
        return squares, np.flatnonzero(context.view.sees(squares.points, 1))


def _few_enough(count: int) -> bool:
    if count > _MOST:
        listener().warn(f"labels are left out, since more than {_MOST:,} squares are in view")
    return count <= _MOST
