"""The layer that draws one of a film's captions, in the scene's `caption_style`."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, Self

from render.base.errors import SourceLocation
from render.draw.viewport import Rect
from render.schema.nodes import to_node
from render.schema.sections import Record
from render.sim.run import Simulation
from render.style.layers.layer import MarkContext
from render.style.layers.page_layer import page_point
from render.style.marks.text import TextMark
from render.style.positions import POSITIONS
from render.style.text.settings import CaptionStyle
from render.style.text.wording import Wording

# The size, the width, and the fraction of the page below a caption, on each shape of page. On a
# phone held upright, buttons cover a fifth at the bottom and an eighth at the sides.
_LANDSCAPE = (0.042, 0.76, 0.07)
_PORTRAIT = (0.046, 0.68, 0.22)
# The space between the page's edge and a caption at a named position, as a fraction of the shorter
# side.
_INSET = 0.07


class _CaptionMark(TextMark):
    """A text on a backing. At the bottom of the page, it grows upwards as it gains lines."""

    # The fraction of the page that is below it, if its position is automatic.
    floor: float | None = None
    # As in `Wording`.
    has_facts: bool = True

    @property
    def wording(self) -> Wording:
        return Wording(self.text, self.markup, self.has_facts)

    def _values(self) -> tuple[Any, ...]:
        return *super()._values(), self.floor, self.has_facts

    @property
    def _is_over_the_art(self) -> bool:
        return True

    def _place_stack(self, context: MarkContext, width: float, height: float) -> Rect:
        box = context.view.box
        if self.floor is not None:
            x, bottom = page_point(box, (0.5, self.floor))
            return Rect(x - width / 2, bottom - height, width, height)
        if not isinstance(self.position, str):
            return self.place_block(context, width, height, gap=0)
        across, up = POSITIONS[self.position]
        x, y = page_point(box.grown(-_INSET * box.shorter), (across, up))
        return Rect(x - across * width, y - (1 - up) * height, width, height)

    def styled(self, style: CaptionStyle, page: Rect) -> Self:
        """Return it with a style's settings, and with the automatic ones that suit a page."""
        size, width, floor = _PORTRAIT if page.height > 1.2 * page.width else _LANDSCAPE
        given = {
            name: value for name in style.settings if (value := getattr(style, name)) is not None
        }
        automatic = {"size": size, "width": width, "floor": None if style.position else floor}
        return self.replace(**{**automatic, **given})


@lru_cache(maxsize=4)
def caption_layer(
    words: Wording, style: CaptionStyle, page: Rect, simulation: Simulation
) -> TextMark:
    """Return the layer that shows a caption about a simulation, on a page of this shape."""
    settings = {"mark": "text", "name": "captions", "leading": 1.3, "position": [0.5, 0.5]}
    caption = Record(_CaptionMark).read(to_node(settings, SourceLocation("")), "")
    return caption.styled(style, page).replace(
        text=words.text,
        markup=words.has_markup,
        has_facts=words.has_facts,
        home="animation",
        simulation=simulation,
    )
