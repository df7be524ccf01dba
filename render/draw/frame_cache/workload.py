"""Whether a film has enough drawing to repay loading the compiled painter.

The choice is made from the scene alone, and never from a clock, so that it is the same every time.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from render.draw.picture import Group, Picture, same
from render.draw.shapes import Grid, Inset, Instances, Ribbon, Shape, Strokes, Text
from render.draw.viewport import Viewport

# About what numba takes to load, and what it saves on each thing, in seconds.
_LOADING = 0.8
_STROKE = 12e-6
_ARC = 10e-6
_COPY = 20e-6
_PIXEL = 6e-9
_EFFECT_PIXEL = 8e-9


def repays_compiling(samples: Sequence[Picture], frames: int) -> bool:
    """`samples` are from all through a shot, and `frames` are those of its whole film."""
    costs = [_change_seconds(*pair) for pair in pairwise(samples)]
    return frames * sum(costs) > _LOADING * len(costs)


def _change_seconds(earlier: Picture, later: Picture) -> float:
    if same(earlier, later):
        return 0
    total = 0.0
    for before, group in zip(earlier.groups, later.groups, strict=False):
        total += len(group.effects) * later.page.width * later.page.height * _EFFECT_PIXEL
        match before.shapes, group.shapes:
            case (Inset() as inner_before,), (Inset() as inner,):
                total += _change_seconds(inner_before.picture, inner.picture)
            case _ if not _is_kept(before, group):
                total += sum(_seconds(shape, group.view) for shape in group.shapes)
    return total


def _is_kept(before: Group, group: Group) -> bool:
    """Whether a cache is likely to spare it from being redrawn."""
    if before.view != group.view:
        return False
    if group.effects:
        return same(before.shapes, group.shapes)
    match before.shapes, group.shapes:
        case (Strokes() as a,), (Strokes() as b,):
            is_recoloured = a.shown == b.shown and a.colours.shape == b.colours.shape
            is_grown = a.shown[0] == b.shown[0] and same(a.colours, b.colours)
            return (is_recoloured or is_grown) and same(a.widths, b.widths)
        case (Instances() as c,), (Instances() as d,):
            shared = slice(min(len(c.which), len(d.which)))
            return same(c.only(shared), d.only(shared))
    return same(before.shapes, group.shapes)


def _seconds(shape: Shape, view: Viewport) -> float:
    match shape:
        case Strokes(shown=(first, last)):
            return (last - first) * _STROKE
        case Ribbon():
            return len(shape.arcs.steps) * _ARC
        case Instances(which=which) | Text(glyphs=Instances(which=which)):
            return len(which) * _COPY
        case Grid():
            return view.box.width * view.box.height * _PIXEL
    return 0
