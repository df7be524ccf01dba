"""The settings of an item of `panels`, and of the `layout` that places the panels on the page."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Self

from render.base import limits
from render.draw.viewport import Rect
from render.scene.panel import Panel, add_layers_setting
from render.scene.parts import CHANGES, SetEntry
from render.schema.containers import ListOf, Nullable
from render.schema.lengths import LengthType, PageCoordinateType, PageLength
from render.schema.scalars import Choice, Integer, Name
from render.schema.sections import Section, setting
from render.schema.value_type import Affects
from render.style.margins import LayoutSides, Margins, MarginType, Sides

# Left, bottom, width and height, as fractions of the page's own sides.
PanelBox = tuple[float, ...]


class PlacedPanel(Panel):
    """One picture among several on a page. It is the scene with changes: its own settings are
    merged with the scene's, as they are by extends.
    """

    name: str | None = setting(
        Nullable(Name(), ""), None, "A name for the panel, in paths and in SVG."
    )
    set: tuple[SetEntry, ...] = setting(CHANGES, {}, "Paths and new values, for this panel alone.")
    add_layers = add_layers_setting(
        "More layers for this panel, drawn after those that it inherits."
    )
    box: PanelBox | None = setting(
        Nullable(ListOf(PageCoordinateType(), fewest=4), "auto"),
        None,
        "Where the panel goes: [left, bottom, width, height], as fractions of the page's width "
        "and height. With auto, the layout places it.",
        affects=Affects.PICTURE,
    )

    def resolved(self) -> Self:
        if self.box and (len(self.box) != 4 or not all(map(_is_positive, self.box[2:]))):
            cause = "a box needs a left, a bottom, and a width and a height above 0"
            raise self.error("box", cause, "write it like [0.6, 0.1, 0.3, 0.3]")
        return super().resolved()


def _is_positive(side: float | PageLength) -> bool:
    amount = side.inches + side.pixels if isinstance(side, PageLength) else side
    return amount > 0


class Layout(Section):
    """Places the panels in a grid of equal boxes, in reading order and on whole pixels."""

    columns: int | None = setting(
        Nullable(Integer(1, limits.PANELS, usual=(1, 6)), "auto"),
        None,
        "The number of columns. auto chooses the one that gives the squarest boxes.",
    )
    gap: float = setting(
        LengthType(0, 1, fraction=True, usual=(0, 0.1)),
        "2%",
        "The space between panels, as a fraction of the page's shorter side.",
    )
    margin: float | Sides = setting(
        MarginType(LayoutSides),
        "4%",
        "The space around all the panels. It is written like a canvas's margin.",
    )
    share: tuple[str, ...] = setting(
        ListOf(Choice("thing to share", ("scale", "color")), fewest=0),
        [],
        "What the panels have in common. scale gives them one size of cell, and color gives "
        "their automatic colours one domain.",
    )

    def boxes(self, given: Sequence[PanelBox | None], page: Rect, margins: Margins) -> list[Rect]:
        """Return each panel's place in pixels: its `given` box, or else the next of the grid."""
        count = given.count(None)
        grid = iter(self._grid(count, page, margins) if count else ())
        return [_by_hand(box, page) if box else next(grid) for box in given]

    def _grid(self, count: int, page: Rect, margins: Margins) -> list[Rect]:
        """Return `count` equal boxes, centred inside the page's margins."""
        inner = margins.inside(page)
        gap = round(self.gap * page.shorter)

        def size(columns: int) -> tuple[int, int]:
            rows = math.ceil(count / columns)
            width = (inner.width - gap * (columns - 1)) / columns
            height = (inner.height - gap * (rows - 1)) / rows
            return math.floor(width + 1e-6), math.floor(height + 1e-6)

        def aspect_ratio(columns: int) -> float:
            shorter, longer = sorted(size(columns))
            return longer / shorter if shorter > 0 else math.inf

        # A column more that saves no row would only leave holes.
        choices = sorted({math.ceil(count / rows) for rows in range(1, count + 1)}, reverse=True)
        columns = self.columns or min(choices, key=aspect_ratio)
        width, height = size(columns)
        if min(width, height) < 1:
            cause = "the margins and gaps leave no room for the panels"
            raise self.error("margin", cause, "make them smaller, or the output larger")
        rows = math.ceil(count / columns)
        x, y = inner.middle
        left = page.left + round(x - page.left - (columns * (width + gap) - gap) / 2)
        top = page.top + round(y - page.top - (rows * (height + gap) - gap) / 2)
        places = (divmod(number, columns) for number in range(count))
        return [
            Rect(left + column * (width + gap), top + row * (height + gap), width, height)
            for row, column in places
        ]


def _by_hand(box: Sequence[float], page: Rect) -> Rect:
    """Turn a panel's own box into whole pixels, so that boxes which touch leave no gap."""
    left, bottom, width, height = box
    x = round(left * page.width)
    y = round((1 - bottom - height) * page.height)
    size = (round((left + width) * page.width) - x, round((1 - bottom) * page.height) - y)
    return Rect(page.left + x, page.top + y, *(max(1, side) for side in size))
