"""The `margin` setting, which leaves space around the art, and its size on each side."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from render.base.named_tuple import NamedTuple
from render.draw.viewport import Rect
from render.schema.containers import Either, Nullable
from render.schema.lengths import LengthType, PageLength
from render.schema.nodes import MappingNode, Node, word_of
from render.schema.sections import InterpolatedRecord, Section, optional_setting, setting

SIDES = ("top", "right", "bottom", "left")


class Margins(NamedTuple):
    """The size of each margin, as a fraction of the shorter side of the box around it."""

    top: float
    right: float
    bottom: float
    left: float
    # The distance from the box's edge to what is placed in a margin, or None to centre it there.
    outer: float | None = None
    # The named positions at which axes use some of the margin, each with the depth that they leave.
    clear: tuple[tuple[str, float], ...] = ()

    @property
    def sides(self) -> tuple[float, float, float, float]:
        """The four sizes, in the order of `SIDES`."""
        return self.top, self.right, self.bottom, self.left

    def inside(self, box: Rect) -> Rect:
        """Return the part of `box` that is inside these margins."""
        top, right, bottom, left = (side * box.shorter for side in self.sides)
        size = (box.width - (left + right), box.height - (top + bottom))
        return Rect(box.left + left, box.top + top, *size)


def _side_setting(default: str) -> Any:
    return setting(
        Nullable(LengthType(0, 5, fraction=True, usual=(0, 0.3)), "auto"),
        default,
        "The margin on this side. auto leaves room for the text, legend or image that is placed "
        "there.",
    )


def _outer_setting() -> Any:
    return optional_setting(
        Nullable(LengthType(0, 0.49, fraction=True, usual=(0, 0.3)), "auto"),
        None,
        "The distance from the page's edge to a text, legend or image that is placed in a margin. "
        "auto centres it in its margin, which leaves 4% if that margin is auto.",
    )


class CanvasSides(Section):
    """The canvas's margin on each side, as a length or a fraction of the shorter side."""

    # The least that an automatic margin can be, as a fraction of the shorter side.
    least_auto = 0.1
    top = right = bottom = left = _side_setting("10%")
    outer: float | None = _outer_setting()


class LayoutSides(Section):
    """The margin on each side of the panels, as a length or a fraction of the shorter side."""

    least_auto = 0.04
    top = right = bottom = left = _side_setting("4%")
    outer: float | None = _outer_setting()


Sides = CanvasSides | LayoutSides


class MarginType(Either):
    """The value type of a margin: one size for all the sides, `auto`, or a size for each side."""

    def __init__(self, sides: type[Sides]) -> None:
        everywhere = LengthType(0, 0.49, fraction=True, usual=(0, 0.3))
        super().__init__(everywhere, float | PageLength, InterpolatedRecord(sides), MappingNode)

    def expanded(self, node: Node) -> Node:
        if word_of(node) == "auto":
            return _on_each_side(node)
        return node

    def assign_inside(self, node: Node, steps: Any, edit: Any, where: str) -> Node:
        """Set one side, and leave the other sides as they were."""
        if not isinstance(node, MappingNode):
            node = _on_each_side(node)
        return super().assign_inside(node, steps, edit, where)


def _on_each_side(node: Node) -> Node:
    """Return a mapping that gives all four sides the value `node`."""
    mapping = MappingNode({}, node.place)
    for side in SIDES:
        mapping = mapping.put(side, node)
    return mapping


def has_auto_side(margin: float | Sides) -> bool:
    """Return whether any side of a margin is `auto`."""
    return isinstance(margin, Section) and any(getattr(margin, side) is None for side in SIDES)


def margins_of(margin: float | Sides, room: Mapping[str, float]) -> Margins:
    """Return the sizes that a `margin` setting gives.

    `room` is the space that the layers need on each side, as a fraction of the shorter side. A side
    that is `auto` takes that much, or its default size or `outer` if either is larger.
    """
    if not isinstance(margin, Section):
        return Margins(margin, margin, margin, margin)
    sizes = []
    for side in SIDES:
        size = getattr(margin, side)
        if size is None:
            size = max(margin.least_auto, margin.outer or 0, room.get(side, 0))
        sizes.append(size)
    top, right, bottom, left = sizes
    return Margins(top, right, bottom, left, margin.outer)
