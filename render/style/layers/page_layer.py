"""What the marks share that stay put on the page. They work in its pixels, with y down."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from render.base.colour import Colour
from render.base.lazy import np
from render.draw.geometry.paths import Paths, Polylines
from render.draw.shapes import Fills, Lines, Text
from render.draw.text.glyphs import TextLine
from render.draw.viewport import Rect, Viewport
from render.schema.containers import Either, Pair
from render.schema.nodes import SequenceNode
from render.schema.scalars import Choice, Number
from render.schema.sections import setting
from render.style.layers.layer import (
    Layer,
    MarkContext,
    Traits,
)
from render.style.text.upright import lettering

# Shares of the page: across, and up.
POSITIONS = {
    "center": (0.5, 0.5),
    **{
        edge + side: (across, up)
        for edge, up in (("top", 1), ("bottom", 0))
        for side, across in (("", 0.5), ("-left", 0), ("-right", 1))
    },
    "left": (0, 0.5),
    "right": (1, 0.5),
}
PAGE_POINT = Pair(Number(-1, 2, fraction=True, usual=(0, 1)), "[across, up]")
# As shares of the shorter side: kept clear at the edges, and on each side of what is in a margin.
EDGE = 0.04
_BREATH = 0.04


def position_setting(default: str) -> Any:
    value_type = Either(Choice("position", POSITIONS), str, PAGE_POINT, SequenceNode)
    return setting(
        value_type, default, "A place in the margin, or shares of the page from its bottom left."
    )


class PageLayer(Layer):
    """The base class of the marks that stay put on the page, however the camera moves."""

    position: str | tuple[float, float]

    @property
    def traits(self) -> Traits:
        return Traits(
            is_on_board=False,
            follows_reveal=False,
            follows_trail=False,
            uses_margin=self._is_in_margin,
        )

    @property
    def _is_in_margin(self) -> bool:
        return isinstance(self.position, str) and self.position != "center"

    def room_for(self, width: float, height: float, box: Rect) -> dict[str, float]:
        if not isinstance(self.position, str) or self.position == "center":
            return {}
        side = self.position.partition("-")[0]
        extent = height if side in ("top", "bottom") else width
        return {side: extent / box.shorter + 2 * _BREATH}

    def placed(self, context: MarkContext, width: float, height: float, gap: float) -> Rect:
        """Where a block goes. In a margin that is too small for it, it keeps `gap` off the edge."""
        box = context.view.box
        if not isinstance(self.position, str):
            x, y = page_point(box, self.position)
            return Rect(x - width / 2, y - height / 2, width, height)
        across, up = POSITIONS[self.position]
        top, right, bottom, left = (side * box.shorter for side in context.margins)
        side = right if across else left
        from_side = max(side, EDGE * box.shorter)
        if up == 0.5:
            from_side = max((side - width) / 2, gap)
        from_end = max(((top if up else bottom) - height) / 2, gap)
        x = from_side + across * (box.width - 2 * from_side - width)
        y = from_end + (1 - up) * (box.height - 2 * from_end - height)
        return Rect(box.left + x, box.top + y, width, height)


def page_point(box: Rect, fractions: tuple[float, float]) -> tuple[float, float]:
    across, up = fractions
    return box.left + across * box.width, box.top + (1 - up) * box.height


def _paths(view: Viewport, lines: Sequence[Sequence[Any]], closed: bool) -> Paths:
    if closed:
        lines = [[*line, line[0]] for line in lines]
    points = view.to_plane(np.array([point for line in lines for point in line], np.float64))
    firsts = np.cumsum([0, *map(len, lines)])
    return Paths.of_lines(Polylines(points, firsts, np.arange(len(lines))), closed)


def plates(view: Viewport, rects: Sequence[Rect], colours: Any) -> Fills:
    paths = _paths(view, [rect.corners for rect in rects], closed=True)
    return Fills(paths, np.broadcast_to(np.array(colours, np.uint8), (len(rects), 4)))


def rules(
    view: Viewport,
    lines: Sequence[Sequence[Any]],
    colour: Colour,
    width: float,
    closed: bool = False,
) -> Lines:
    colours = np.broadcast_to(np.array(colour, np.uint8), (len(lines), 4))
    return Lines(_paths(view, lines, closed), colours, width / view.cell_size, stays_bright=False)


def words(
    view: Viewport,
    lines: Sequence[TextLine],
    anchors: Sequence[Any],
    em: float,
    colour: Colour,
    align: Any = 0.5,
) -> Text:
    """Each anchor is level with the middle of its line's capitals."""
    points = view.to_plane(np.array(anchors, np.float64).reshape(-1, 2))
    text = lettering(lines, points, em / view.cell_size, colour, view, align)
    return text._replace(glyphs=text.glyphs._replace(may_overlap=True))
