"""How a film's captions look."""

from __future__ import annotations

from functools import lru_cache

from render.base.errors import SourceLocation
from render.draw.viewport import Rect
from render.schema.nodes import to_node
from render.schema.sections import Record
from render.style.marks.text import TextMark


class _Subtitle(TextMark):
    """Its position is the bottom of its plate, and the plate is no wider than its words."""

    is_subtitle = True


@lru_cache(maxsize=4)
def caption_layer(words: str, page: Rect) -> TextMark:
    """On a phone held upright, buttons cover a fifth at the bottom and an eighth at the sides."""
    is_upright = page.height > 1.2 * page.width
    keys = {
        "mark": "text",
        "name": "captions",
        "text": words,
        "size": 0.046 if is_upright else 0.042,
        "leading": 1.3,
        "width": 0.68 if is_upright else 0.76,
        "position": [0.5, 0.22 if is_upright else 0.07],
    }
    return Record(_Subtitle).read(to_node(keys, SourceLocation("")), "").replace(home="animation")
