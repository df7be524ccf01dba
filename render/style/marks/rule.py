"""The `rule` mark: a plain line on the page, or a frame around the art."""

from __future__ import annotations

from collections.abc import Iterator

from render.base.colour import Colour
from render.draw.shapes import Shape
from render.schema.containers import ListOf, Nullable
from render.schema.lengths import LengthType
from render.schema.sections import setting
from render.style.layers.layer import MarkContext, Symbol, ink_setting
from render.style.layers.page_layer import PageLayer, page_lines, page_point
from render.style.positions import PAGE_POINT


class RuleMark(PageLayer):
    """A line on the page, or a frame along the page's margins."""

    points: tuple[tuple[float, float], ...] | None = setting(
        Nullable(ListOf(PAGE_POINT, fewest=2)),
        None,
        "The points that the line joins, each [across, up] as fractions of the page from its "
        "bottom left corner. With no points, the rule is a frame.",
    )
    color: Colour | None = ink_setting("the line")
    width: float = setting(
        LengthType(0, 1, fraction=True, usual=(0, 0.01)),
        "0.12%",
        "The width of the line, as a fraction of the page's shorter side.",
    )

    @property
    def _is_in_margin(self) -> bool:
        return self.points is None

    @property
    def legend_symbol(self) -> Symbol:
        return Symbol()

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        box = context.view.box
        line = context.margins.inside(box).corners
        if self.points:
            line = [page_point(box, fractions) for fractions in self.points]
        colour = self.color or context.theme.ink
        width = self.width * box.shorter
        yield page_lines(context.view, [line], colour, width, closed=not self.points)
