"""A picture: groups of shapes on a page, each seen through a viewport of its own."""

from __future__ import annotations

from typing import Any, NamedTuple, Protocol, TypeAlias

from render.colour import Colour
from render.draw.shapes import Outline, Shape
from render.draw.viewport import Page, Tile, Viewport
from render.lazy import Array, np

# Rows × columns × 4 floats from 0 to 1: premultiplied blue, green, red and alpha, in sRGB.
FloatPixels: TypeAlias = Array


class Effect(Protocol):
    """Changes pixels that are already drawn. It never needs to know about strips."""

    @property
    def reach(self) -> int:
        """How far, in pixels, one pixel can affect another."""

    def apply(self, image: FloatPixels, tile: Tile) -> FloatPixels:
        """`image` covers `tile`. The result may be wrong within `reach` of its edges."""


class Group(NamedTuple):
    """One layer. Its shapes are drawn, and then come its effects, its opacity and its clip.

    `id` stays the same from frame to frame. `clip` is in page coordinates. `notices` tell the
    user of anything that could not be drawn as asked.
    """

    id: str
    name: str
    view: Viewport
    shapes: tuple[Shape, ...]
    opacity: float = 1
    effects: tuple[Effect, ...] = ()
    clip: Outline | None = None
    notices: tuple[str, ...] = ()


class Picture(NamedTuple):
    """Its own effects come last, on everything."""

    page: Page
    background: Colour
    groups: tuple[Group, ...] = ()
    effects: tuple[Effect, ...] = ()

    def with_group(self, group: Group) -> Picture:
        return self._replace(groups=(*self.groups, group))

    def ground_under(self, index: int) -> Colour | None:
        """The one opaque colour that a group is drawn straight onto, if there is only one."""
        if not self.background.opaque or self.groups[index].effects:
            return None
        if any(group.shapes for group in self.groups[:index]):
            return None
        return self.background


def same(a: Any, b: Any) -> bool:
    """Whether two pictures, or parts of them, are equal."""
    if a is b:
        return True
    if isinstance(a, np.ndarray):
        return bool(np.array_equal(a, b))
    if isinstance(a, tuple) and type(a) is type(b):
        return len(a) == len(b) and all(map(same, a, b))
    return type(a) is type(b) and bool(a == b)
