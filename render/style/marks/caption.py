"""The layer that draws a film's captions. It is a text, but a scene cannot list it as a mark."""

from __future__ import annotations

from functools import lru_cache

from render.base.colour import Colour
from render.base.errors import SourceLocation
from render.draw.viewport import Rect
from render.schema.nodes import to_node
from render.schema.sections import Record
from render.style.layers.layer import MarkContext
from render.style.layers.page_layer import page_point
from render.style.marks.text import TextMark

# Dark and nearly opaque, so that the board's own numbers do not show through the words.
_CAPTION_BACKING = Colour(16, 17, 24, 245)


class _CaptionMark(TextMark):
    """A text on a dark backing, which grows upwards from its position as it gains lines."""

    @property
    def _is_over_the_art(self) -> bool:
        return True

    def _backing_colour(self, context: MarkContext) -> Colour:
        return _CAPTION_BACKING

    def _place_stack(self, context: MarkContext, width: float, height: float, em: float) -> Rect:
        assert not isinstance(self.position, str)
        x, bottom = page_point(context.view.box, self.position)
        return Rect(x - width / 2, bottom - height, width, height)


@lru_cache(maxsize=4)
def caption_layer(words: str, page: Rect) -> TextMark:
    """Return the layer that shows a caption on a page of this shape."""
    is_portrait = page.height > 1.2 * page.width
    if is_portrait:
        # On a phone held upright, buttons cover a fifth at the bottom and an eighth at the sides.
        layout = {"size": 0.046, "width": 0.68, "position": [0.5, 0.22]}
    else:
        layout = {"size": 0.042, "width": 0.76, "position": [0.5, 0.07]}
    settings = {"mark": "text", "name": "captions", "text": words, "leading": 1.3, **layout}
    caption = Record(_CaptionMark).read(to_node(settings, SourceLocation("")), "")
    return caption.replace(home="animation")
