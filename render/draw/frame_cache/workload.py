"""Estimates whether a film has enough drawing to repay loading the compiled rasteriser.

The choice is made from the scene alone, and never from a clock, so that it is the same every time.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from render.draw.cells.sampler import is_upright
from render.draw.picture import Copies, Drawable, Group, Inset, Picture, same
from render.draw.raster.rasteriser import COMPILED, PLAIN, Rasteriser
from render.draw.shapes import Grid, Instances, Ribbon, Strokes, Text
from render.draw.viewport import Viewport

# Roughly how long numba takes to load, in seconds.
_LOADING_SECONDS = 0.8
# The seconds that the kernels save on each stroke, arc, copy of an outline, pixel of a grid and
# pixel of an effect.
_SECONDS_PER_STROKE = 12e-6
_SECONDS_PER_ARC = 10e-6
_SECONDS_PER_COPY = 20e-6
_SECONDS_PER_PIXEL = 6e-9
_SECONDS_PER_EFFECT_PIXEL = 8e-9
# The same for a pixel of hexagons or rotated squares.
_SECONDS_PER_SLANTED_PIXEL = 60e-9


def choose_rasteriser(samples: Sequence[Picture], frames: int) -> Rasteriser:
    """Return the faster rasteriser for a shot.

    `samples` are pictures from all through the shot. `frames` counts the frames of the whole film,
    since numba is loaded only once for all its shots.
    """
    return COMPILED if _repays_compiling(samples, frames) else PLAIN


def repays_compiling_alone(group: Group) -> bool:
    """Return whether the kernels would save more on drawing a group once than they take to load."""
    saved = sum(_seconds_saved_on_shape(shape, group.view) for shape in group.shapes)
    return saved > _LOADING_SECONDS


def _repays_compiling(samples: Sequence[Picture], frames: int) -> bool:
    """Return whether the kernels would save more time over a film than they take to load."""
    savings = [_seconds_saved_on_frame(*pair) for pair in pairwise(samples)]
    return frames * sum(savings) > _LOADING_SECONDS * len(savings)


def _seconds_saved_on_frame(earlier: Picture, later: Picture) -> float:
    """Estimate what the kernels save on drawing `later`, when `earlier` was the previous frame."""
    if same(earlier, later):
        return 0
    total = 0.0
    for before, group in zip(earlier.groups, later.groups, strict=False):
        total += (
            len(group.effects) * later.page.width * later.page.height * _SECONDS_PER_EFFECT_PIXEL
        )
        match before.shapes, group.shapes:
            case (Inset() as inner_before,), (Inset() as inner,):
                total += _seconds_saved_on_frame(inner_before.picture, inner.picture)
            case _ if not _is_likely_cached(before, group):
                total += sum(_seconds_saved_on_shape(shape, group.view) for shape in group.shapes)
    return total


def _is_likely_cached(before: Group, group: Group) -> bool:
    """Return whether a cache is likely to spare the group from being redrawn."""
    if before.view != group.view:
        return False
    if group.effects:
        return same(before.shapes, group.shapes)
    match before.shapes, group.shapes:
        case (Copies(shapes=earlier) as old_set,), (Copies(shapes=later) as new_set,):
            originals = before._replace(shapes=earlier), group._replace(shapes=later)
            return old_set.placements == new_set.placements and _is_likely_cached(*originals)
        case (Strokes() as old,), (Strokes() as new,):
            is_recoloured = old.shown == new.shown and old.colours.shape == new.colours.shape
            is_grown = old.shown[0] == new.shown[0] and same(old.colours, new.colours)
            return (is_recoloured or is_grown) and same(old.widths, new.widths)
        case (Instances() as old_copies,), (Instances() as new_copies,):
            common = slice(min(len(old_copies.which), len(new_copies.which)))
            return same(old_copies.only(common), new_copies.only(common))
    return same(before.shapes, group.shapes)


def _seconds_saved_on_shape(shape: Drawable, view: Viewport) -> float:
    match shape:
        case Strokes(shown=(first, last), numbers=None):
            return (last - first) * _SECONDS_PER_STROKE
        case Strokes():
            return len(shape.widths[shape.shown_rows]) * _SECONDS_PER_STROKE
        case Copies():
            # Copies that are cut to fit together hold about as much as one whole original.
            count = 1 if shape.clip else len(shape.placements)
            return count * sum(_seconds_saved_on_shape(inner, view) for inner in shape.shapes)
        case Ribbon():
            return len(shape.arcs.steps) * _SECONDS_PER_ARC
        case Instances(which=which) | Text(glyphs=Instances(which=which)):
            return len(which) * _SECONDS_PER_COPY
        case Grid() if not (is_upright(shape.lattice, view) or view.is_distorted):
            return view.box.width * view.box.height * _SECONDS_PER_SLANTED_PIXEL
        case Grid():
            return view.box.width * view.box.height * _SECONDS_PER_PIXEL
    return 0
