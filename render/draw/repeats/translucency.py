"""Finds the alphas of a layer's shapes, and takes out an alpha that they all share.

Opaque copies that are faded together are no darker where they overlap. In a vector file, they also
let the sectors of a kaleidoscope overlap a little, which hides the lines between them. Areas whose
alpha varies cannot be faded together, so the backends draw those with the help of `solid_copies`.
"""

from __future__ import annotations

from collections.abc import Iterator

from render.base.colour import Rgba, with_full_alpha
from render.base.lazy import Array
from render.draw.cells.colours import solid_or_clear
from render.draw.picture import Copies, Drawable, Group
from render.draw.shapes import Fills, Grid, Instances, Lines, Ribbon, Strokes


def is_translucent(shape: Drawable) -> bool:
    """Return whether a shape lists any colour that is less than opaque."""
    return any(alphas.min(initial=255) < 255 for alphas in _alphas(shape))


def with_alpha_as_opacity(group: Group) -> Group:
    """Return a group with any alpha that all its colours share moved into its own opacity.

    A group of several shapes is left alone, since they show through each other.
    """
    shape, *others = group.shapes
    if others or not _can_fade_as_one(shape):
        return group
    listed = [alphas for alphas in _alphas(shape) if alphas.size]
    alpha = int(listed[0].flat[0]) if listed else 255
    if alpha == 255 or any((alphas != alpha).any() for alphas in listed):
        return group
    return group._replace(shapes=(_opaque(shape),), opacity=group.opacity * alpha / 255)


def solid_copies(copies: Copies) -> Copies | None:
    """Return the same copies with each colour opaque or clear, if they are of translucent areas.

    That is what each copy takes away from those under it, as it replaces them.
    """
    shape, *others = copies.shapes
    is_partial = (((alphas > 0) & (alphas < 255)).any() for alphas in _alphas(shape))
    if others or not any(is_partial):
        return None
    solid: Drawable | None = None
    match shape:
        case Copies():
            solid = solid_copies(shape)
        case Grid():
            solid = shape._replace(colouring=shape.colouring.solid)
        case Fills(shading=None):
            solid = shape._replace(colours=solid_or_clear(shape.colours))
    return None if solid is None else copies._replace(shapes=(solid,))


def _can_fade_as_one(shape: Drawable) -> bool:
    """Return whether a shape lists all its colours, and they are not meant to build up."""
    if isinstance(shape, Fills):
        return shape.shading is None
    if isinstance(shape, Instances | Lines):
        return not shape.builds_up
    return isinstance(shape, Strokes | Ribbon | Grid)


def _alphas(shape: Drawable) -> Iterator[Array]:
    """Yield the alphas that each part of a shape lists."""
    parts: tuple[Drawable, ...] = ()
    colours: Rgba | None = None
    match shape:
        case Strokes():
            colours, parts = shape.colours, (shape.head,) if shape.head else ()
        case Ribbon():
            colours, parts = shape.arcs.colours, shape.heads
        case Instances() | Lines() | Fills():
            colours = shape.colours
        case Grid():
            colours = shape.colouring.colours
        case Copies():
            parts = shape.shapes
    if colours is not None:
        yield colours[..., 3]
    for part in parts:
        yield from _alphas(part)


def _opaque(shape: Drawable) -> Drawable:
    match shape:
        case Strokes():
            head = _opaque_instances(shape.head) if shape.head else None
            return shape._replace(colours=with_full_alpha(shape.colours), head=head)
        case Ribbon():
            arcs = shape.arcs._replace(colours=with_full_alpha(shape.arcs.colours))
            return shape._replace(arcs=arcs, heads=tuple(map(_opaque_instances, shape.heads)))
        case Instances() | Lines() | Fills():
            return shape._replace(colours=with_full_alpha(shape.colours))
        case Grid():
            return shape._replace(colouring=shape.colouring.solid)
    raise AssertionError(f"a {type(shape).__name__} lists no colours")


def _opaque_instances(instances: Instances) -> Instances:
    return instances._replace(colours=with_full_alpha(instances.colours))
