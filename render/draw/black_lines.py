"""Finds the text and the lines that are pure black, which a press prints with its black ink alone.

A press never aligns its four plates exactly, so fine black detail in four inks has coloured
fringes. A large area needs all four to be deep. Text, lines and markers count as detail here.
Backgrounds, fills, cells and images count as areas.
"""

from __future__ import annotations

from typing import assert_never

from render.base.colour import Colour, Rgba
from render.base.lazy import np
from render.draw.picture import Copies, Drawable, Group, Inset, Picture
from render.draw.shapes import Fills, Grid, Image, Instances, Lines, Photo, Ribbon, Strokes, Text

# The blend modes in which black comes out black.
_DARKENING_BLENDS = ("normal", "multiply", "darken")


def with_black_lines_in(picture: Picture, colour: Colour) -> Picture:
    """Return the picture with its pure black text and lines in another colour, at their alphas."""

    def recoloured(group: Group) -> Group:
        if group.blend not in _DARKENING_BLENDS:
            return group
        return group._replace(shapes=tuple(_shape(shape, colour) for shape in group.shapes))

    return picture._replace(groups=tuple(map(recoloured, picture.groups)))


def without_effects(picture: Picture) -> Picture:
    """Return the picture with no glow, grain or dissolve, here or in any inset."""

    def plain(shape: Drawable) -> Drawable:
        if isinstance(shape, Inset):
            return shape._replace(picture=without_effects(shape.picture))
        return shape

    groups = tuple(
        group._replace(shapes=tuple(map(plain, group.shapes)), effects=())
        for group in picture.groups
    )
    return picture._replace(groups=groups, post_effects=())


def _shape(shape: Drawable, colour: Colour) -> Drawable:
    match shape:
        case Strokes():
            head = shape.head and _instances(shape.head, colour)
            return shape._replace(colours=_items(shape.colours, colour), head=head)
        case Ribbon():
            arcs = shape.arcs._replace(colours=_items(shape.arcs.colours, colour))
            heads = tuple(_instances(head, colour) for head in shape.heads)
            return shape._replace(arcs=arcs, heads=heads)
        case Lines():
            return shape._replace(colours=_items(shape.colours, colour))
        case Instances():
            return _instances(shape, colour)
        case Text():
            return shape._replace(glyphs=_instances(shape.glyphs, colour))
        case Inset():
            return shape._replace(picture=with_black_lines_in(shape.picture, colour))
        case Copies():
            return shape._replace(shapes=tuple(_shape(inner, colour) for inner in shape.shapes))
        case Fills() | Grid() | Image() | Photo():
            return shape
        case _:
            assert_never(shape)


def _instances(shape: Instances, colour: Colour) -> Instances:
    return shape._replace(colours=_items(shape.colours, colour))


def _items(colours: Rgba, colour: Colour) -> Rgba:
    """Recolour the items that are black at every one of their stops."""
    is_black = ~colours[..., :3].any(axis=tuple(range(1, colours.ndim)))
    if not is_black.any():
        return colours
    changed = np.array(colours)
    changed[is_black, ..., :3] = colour[:3]
    return changed
