"""A picture: groups of shapes on a page, each seen through a viewport of its own."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol, TypeAlias

from render.base.colour import Colour
from render.base.lazy import np
from render.draw.pixels import Pixels
from render.draw.shapes import Inset, Outline, Shape
from render.draw.viewport import Page, Tile, Viewport

# Changes, in place, the pixels of a tile.
PostEffect: TypeAlias = Callable[[Pixels, Tile], None]
# As in CSS, where `add` is plus-lighter. The rest are also the names of cairo's operators.
BLENDS = ("normal", "multiply", "screen", "add", "darken", "lighten", "overlay", "difference")


class Effect(Protocol):
    """Changes all that is drawn so far, once its group is. No join between tiles may show."""

    def prepare(self, group: Group, is_compiled: bool) -> PostEffect: ...


class Group(NamedTuple):
    """One layer. Its shapes are drawn and laid on the picture, and then come its effects.

    `id` stays the same from frame to frame. `clip` is in page coordinates. `notices` tell the
    user of anything that could not be drawn as asked.
    """

    id: str
    name: str
    view: Viewport
    shapes: tuple[Shape, ...]
    opacity: float = 1
    blend: str = "normal"
    effects: tuple[Effect, ...] = ()
    clip: Outline | None = None
    notices: tuple[str, ...] = ()


class Picture(NamedTuple):
    """Its `post_effects` come last, on everything."""

    page: Page
    background: Colour
    groups: tuple[Group, ...] = ()
    post_effects: tuple[PostEffect, ...] = ()

    def with_group(self, group: Group) -> Picture:
        return self._replace(groups=(*self.groups, group))

    @property
    def has_effects(self) -> bool:
        insets = (s for group in self.groups for s in group.shapes if isinstance(s, Inset))
        return any(group.effects for group in self.groups) or any(
            inset.picture.has_effects for inset in insets
        )

    def is_lowest(self, index: int) -> bool:
        """Whether a group is drawn straight onto the background."""
        return not any(group.shapes or group.effects for group in self.groups[:index])

    def ground_under(self, index: int) -> Colour | None:
        """The one opaque colour that a group is drawn straight onto, if there is only one."""
        is_plain = self.background.opaque and self.groups[index].blend == "normal"
        return self.background if is_plain and self.is_lowest(index) else None


def same(a: Any, b: Any) -> bool:
    """Whether two pictures, or parts of them, are equal."""
    if a is b:
        return True
    if isinstance(a, np.ndarray):
        return bool(np.array_equal(a, b))
    if isinstance(a, tuple | list) and type(a) is type(b):
        return len(a) == len(b) and all(map(same, a, b))
    return type(a) is type(b) and bool(a == b)


class ByValue:
    """Wraps a value that holds arrays, such as a picture, so that it can be in a cache key.

    All of them have one hash, so use it only in a cache of a few entries.
    """

    def __init__(self, value: Any) -> None:
        self.value = value

    def __hash__(self) -> int:
        return 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ByValue) and same(self.value, other.value)
