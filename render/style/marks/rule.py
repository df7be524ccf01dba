from __future__ import annotations

from collections.abc import Iterator

from render.base.colour import Colour
from render.draw.shapes import Shape
from render.schema.colours import ColourType
from render.schema.containers import ListOf, Nullable
from render.schema.lengths import LengthType
from render.schema.sections import setting
from render.schema.value_type import Affects
from render.style.layers.layer import (
    MarkContext,
)
from render.style.layers.page_layer import PAGE_POINT, PageLayer, page_point, rules


class RuleMark(PageLayer):
    """A line on the page, or a frame along its margins."""

    points: tuple[tuple[float, float], ...] | None = setting(
        Nullable(ListOf(PAGE_POINT, fewest=2)),
        None,
        "Shares of the page's sides, from its bottom left. With none, it is a frame.",
    )
    color: Colour | None = setting(
        Nullable(ColourType(), "auto"), None, "auto suits the background.", affects=Affects.COLOUR
    )
    width: float = setting(
        LengthType(0, 1, fraction=True, usual=(0, 0.01)), "0.12%", "As a share of the shorter side."
    )

    @property
    def _is_in_margin(self) -> bool:
        return self.points is None

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        box = context.view.box
        line = context.margins.inside(box).corners
        if self.points:
            line = [page_point(box, fractions) for fractions in self.points]
        colour = self.color or context.theme.ink
        yield rules(context.view, [line], colour, self.width * box.shorter, not self.points)
