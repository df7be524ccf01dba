"""The picture: everything to be drawn on one page, as plain values.

A picture is a stack of groups. A group holds shapes, and may hold whole pictures as insets. `draw`
passes each of these to the matching method of a `Backend`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol, TypeAlias, TypeVar, assert_never

from render.base.colour import Colour
from render.base.lazy import np
from render.base.named_tuple import NamedTuple
from render.draw.pixels import Pixels
from render.draw.placement import HalfPlane, Placement
from render.draw.shapes import (
    Fills,
    Grid,
    Image,
    Instances,
    Lines,
    Outline,
    Photo,
    Ribbon,
    Shape,
    Strokes,
    Text,
)
from render.draw.viewport import Page, Rect, Tile, Viewport

# A function that changes the pixels of a tile in place.
PostEffect: TypeAlias = Callable[[Pixels, Tile], None]


class Effect(Protocol):
    """A change to everything drawn so far, which is applied once its group has been drawn."""

    # The rasteriser is a `raster.rasteriser.Rasteriser`. That module is built on this one, so its
    # type cannot be named here.
    def prepare(self, group: Group, rasteriser: Any) -> PostEffect:
        """Return the function that applies the effect. No seam may show between its tiles."""


class Inset(NamedTuple):
    """A whole picture inside another, such as a panel. It is drawn just as it would be alone."""

    picture: Picture
    # The position of the inner page's top left corner, in the outer page's coordinates.
    left: float
    top: float
    # The part of the outer page in which the picture shows.
    window: Rect
    # Images whose alphas fade the picture. Only `vector.overlays` adds them, for PDF and SVG.
    mask: tuple[Image, ...] = ()


class Copies(NamedTuple):
    """Some shapes of the board, which are all drawn once for each of several placements."""

    shapes: tuple[Drawable, ...]
    placements: tuple[Placement, ...]
    # If there are any, only the part of the original that is inside them all is copied. The copies
    # of that part must not overlap, and they meet without seams.
    clip: tuple[HalfPlane, ...] = ()


# Anything that a group can hold.
Drawable: TypeAlias = Shape | Inset | Copies
SomeDrawable = TypeVar("SomeDrawable", bound=Drawable)


class Group(NamedTuple):
    """The shapes of one layer. They are composited onto the picture, and then the effects apply."""

    # Identifies the group from one frame to the next.
    id: str
    # The name that users see, as on a layer of an SVG file.
    name: str
    view: Viewport
    shapes: tuple[Drawable, ...]
    opacity: float = 1
    blend: str = "normal"
    effects: tuple[Effect, ...] = ()
    # In page coordinates.
    clip: Outline | None = None
    # Warnings for the user about anything that could not be drawn as asked.
    notices: tuple[str, ...] = ()
    # Whether it has so many copies to draw that even a still should use the compiled rasteriser.
    is_heavy: bool = False
    # On a plotter's page, what the user can do if the layer needs too many pens.
    pen_advice: str = ""

    @property
    def is_plain(self) -> bool:
        """Whether the group has full opacity, the normal blend mode and no clip."""
        return self.opacity == 1 and self.blend == "normal" and not self.clip

    def only_shape(self, shape_type: type[SomeDrawable]) -> SomeDrawable | None:
        """Return the group's shape, if it has exactly one and that is of this type."""
        if len(self.shapes) == 1 and isinstance(self.shapes[0], shape_type):
            return self.shapes[0]
        return None


class Picture(NamedTuple):
    """A page with a background colour, and groups of shapes from the lowest to the highest."""

    page: Page
    background: Colour
    groups: tuple[Group, ...] = ()
    # These are applied last, to the whole picture.
    post_effects: tuple[PostEffect, ...] = ()

    def with_group(self, group: Group) -> Picture:
        """Return the picture with another group on top."""
        return self._replace(groups=(*self.groups, group))

    @property
    def has_effects(self) -> bool:
        """Whether any group has an effect, here or in an inset."""
        for group in self.groups:
            insets = (shape for shape in group.shapes if isinstance(shape, Inset))
            if group.effects or any(inset.picture.has_effects for inset in insets):
                return True
        return False

    def is_lowest(self, index: int) -> bool:
        """Return whether the group at `index` is drawn directly onto the background."""
        return not any(group.shapes or group.effects for group in self.groups[:index])

    def background_under(self, index: int) -> Colour | None:
        """Return the background, if it is opaque and the group at `index` goes directly onto it.

        The group must also have the normal blend mode. Cells can then be mixed with this colour in
        linear light.
        """
        is_plain = self.background.opaque and self.groups[index].blend == "normal"
        return self.background if is_plain and self.is_lowest(index) else None


def same(a: Any, b: Any) -> bool:
    """Return whether two pictures, or parts of pictures, are equal, comparing arrays by value."""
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


Drawn = TypeVar("Drawn", covariant=True)


class Backend(Protocol[Drawn]):
    """Draws the shapes of one group: as pixels, as PDF, as SVG or for a pen plotter.

    `Drawn` is what a backend returns for each shape, such as lines of SVG.
    """

    def strokes(self, shape: Strokes) -> Drawn:
        """Draw straight lines, and then their arrowhead."""

    def ribbon(self, shape: Ribbon) -> Drawn:
        """Draw curved lines of varying width, and then their arrowheads."""

    def lines(self, shape: Lines) -> Drawn:
        """Draw stroked figures."""

    def fills(self, shape: Fills) -> Drawn:
        """Draw filled figures."""

    def instances(self, shape: Instances) -> Drawn:
        """Draw copies of outlines."""

    def text(self, shape: Text) -> Drawn:
        """Draw lines of text."""

    def grid(self, shape: Grid) -> Drawn:
        """Draw the cells of a lattice."""

    def image(self, shape: Image) -> Drawn:
        """Draw pixels that are aligned with the page."""

    def photo(self, shape: Photo) -> Drawn:
        """Draw a scaled image."""

    def inset(self, shape: Inset) -> Drawn:
        """Draw a whole picture inside this one."""

    def copies(self, shape: Copies) -> Drawn:
        """Draw rotated, reflected or shifted copies of other shapes."""


def draw(shape: Drawable, backend: Backend[Drawn]) -> Drawn:
    """Call the backend's method for this type of shape, and return its result."""
    match shape:
        case Strokes():
            return backend.strokes(shape)
        case Ribbon():
            return backend.ribbon(shape)
        case Lines():
            return backend.lines(shape)
        case Fills():
            return backend.fills(shape)
        case Instances():
            return backend.instances(shape)
        case Text():
            return backend.text(shape)
        case Grid():
            return backend.grid(shape)
        case Image():
            return backend.image(shape)
        case Photo():
            return backend.photo(shape)
        case Inset():
            return backend.inset(shape)
        case Copies():
            return backend.copies(shape)
        case _:
            assert_never(shape)
