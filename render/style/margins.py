"""The space around the art."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from render.draw.viewport import Rect
from render.schema.containers import Either, Nullable
from render.schema.lengths import LengthType, PageLength
from render.schema.nodes import MappingNode, Node, word_of
from render.schema.sections import InterpolatedRecord, Section, setting

SIDES = ("top", "right", "bottom", "left")


class Margins(NamedTuple):
    """As shares of the shorter side."""

    top: float
    right: float
    bottom: float
    left: float

    def inside(self, box: Rect) -> Rect:
        top, right, bottom, left = (side * box.shorter for side in self)
        size = (box.width - (left + right), box.height - (top + bottom))
        return Rect(box.left + left, box.top + top, *size)


def _side_key(default: str) -> Any:
    about = "auto leaves room for the text, legend or image that is placed there."
    return setting(
        Nullable(LengthType(0, 5, fraction=True, usual=(0, 0.3)), "auto"), default, about
    )


class CanvasSides(Section):
    """A margin for each side, as a share of the shorter side or a length."""

    usual = 0.1
    top = right = bottom = left = _side_key("10%")


class LayoutSides(Section):
    usual = 0.04
    top = right = bottom = left = _side_key("4%")


Sides = CanvasSides | LayoutSides


class MarginType(Either):
    def __init__(self, sides: type[Sides]) -> None:
        everywhere = LengthType(0, 0.49, fraction=True, usual=(0, 0.3))
        super().__init__(everywhere, float | PageLength, InterpolatedRecord(sides), MappingNode)

    def expanded(self, node: Node) -> Node:
        if word_of(node) == "auto":
            return self._on_each_side(node)
        return node

    def _on_each_side(self, node: Node) -> Node:
        mapping = MappingNode({}, node.place)
        for side in SIDES:
            mapping = mapping.put(side, node)
        return mapping

    def assign_inside(self, node: Node, steps: Any, edit: Any, where: str) -> Node:
        """Setting one side leaves the others as they were."""
        if not isinstance(node, MappingNode):
            node = self._on_each_side(node)
        return super().assign_inside(node, steps, edit, where)


def has_auto(margin: float | Sides) -> bool:
    return isinstance(margin, Section) and any(getattr(margin, side) is None for side in SIDES)


def margins_of(margin: float | Sides, room: Mapping[str, float]) -> Margins:
    """`room` is what each side that is auto needs. It is never less than the usual."""
    if not isinstance(margin, Section):
        return Margins(margin, margin, margin, margin)
    given = {side: getattr(margin, side) for side in SIDES}
    auto = {side: max(margin.usual, room.get(side, 0)) for side in SIDES}
    return Margins(*(auto[side] if given[side] is None else given[side] for side in SIDES))
