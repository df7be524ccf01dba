"""Positions on the page, as a scene gives them for a text, a legend or a caption."""

from typing import Any

from render.schema.containers import Either, Pair
from render.schema.lengths import PageCoordinateType
from render.schema.nodes import SequenceNode
from render.schema.scalars import Choice
from render.schema.sections import setting

# The named positions, as fractions of the page: across from its left, and up from its bottom.
POSITIONS = {
    "center": (0.5, 0.5),
    "top": (0.5, 1),
    "top-left": (0, 1),
    "top-right": (1, 1),
    "bottom": (0.5, 0),
    "bottom-left": (0, 0),
    "bottom-right": (1, 0),
    "left": (0, 0.5),
    "right": (1, 0.5),
}
# The value type of any such pair of fractions.
PAGE_POINT = Pair(PageCoordinateType(), "[across, up]")
# The value type of a named position, or such a pair.
POSITION = Either(Choice("position", POSITIONS), str, PAGE_POINT, SequenceNode)


def position_setting(default: str) -> Any:
    """Declare a mark's `position` setting."""
    return setting(
        POSITION,
        default,
        "Where it goes on the page: a named position such as top-left, or [across, up] as "
        "fractions of the page from its bottom left corner.",
    )
