"""Joins the copies of a shape into one shape, in which they act on each other as its items do.

Translucent copies are then no darker where they overlap, and a casing cuts earlier copies. Items
that are wholly transparent are left out, or the faded end of a tail would erase the other copies.
A ribbon loses only those at its ends.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TypeAlias

from render.base.lattices import Points
from render.base.lazy import Array, np
from render.draw.placement import Placement
from render.draw.projection.segments import colours_at
from render.draw.repeats.translucency import is_translucent
from render.draw.shapes import DISC, Arcs, Instances, Outline, Ribbon, Strokes
from render.draw.viewport import rotate_points

# The shapes that are plain lists of items.
Joinable: TypeAlias = Strokes | Ribbon | Instances


def erases(shape: Joinable) -> bool:
    """Return whether a shape's items take anything away from the earlier items under them."""
    return is_translucent(shape) or (isinstance(shape, Ribbon) and shape.casing > 0)


def joined(shape: Joinable, placements: Sequence[Placement]) -> Joinable:
    """Return one shape that draws a whole copy for each placement, in order."""
    if isinstance(shape, Strokes):
        return _joined_strokes(shape, placements)
    if isinstance(shape, Ribbon):
        return _joined_ribbon(shape, placements)
    return _joined_instances(shape, placements)


def _placed(points: Points, placements: Sequence[Placement]) -> Points:
    return np.concatenate([placement.apply(points) for placement in placements])


def _repeated(column: Array, placements: Sequence[Placement]) -> Array:
    return np.concatenate([column] * len(placements))


def _joined_strokes(strokes: Strokes, placements: Sequence[Placement]) -> Strokes:
    shown = _only_shown(strokes)
    is_visible = shown.colours[..., 3].any(axis=1)
    starts, ends = shown.starts[is_visible], shown.ends[is_visible]
    colours, widths = shown.colours[is_visible], shown.widths[is_visible]
    return strokes._replace(
        starts=_placed(starts, placements),
        ends=_placed(ends, placements),
        colours=_repeated(colours, placements),
        widths=_repeated(widths, placements),
        shown=(0, len(widths) * len(placements)),
        head=_joined_instances(strokes.head, placements) if strokes.head else None,
    )


def _only_shown(strokes: Strokes) -> Strokes:
    """Return the lines that are shown, with any partial ones cut to their shown parts."""
    first, last = strokes.shown
    rows = np.arange(math.floor(first), math.ceil(last) if first < last else 0)
    begin = np.maximum(first - rows, 0)
    finish = np.minimum(last - rows, 1)
    starts = strokes.starts[rows]
    moves = strokes.ends[rows] - starts
    colours = strokes.colours[rows]
    cut = np.flatnonzero(finish - begin < 1)
    fractions = np.linspace(begin[cut], finish[cut], colours.shape[1], axis=1)
    colours[cut] = colours_at(colours, fractions, cut)
    ends = starts + moves * finish[:, None]
    starts = starts + moves * begin[:, None]
    return Strokes(starts, ends, colours, strokes.widths[rows], (0, len(rows)))


def _joined_ribbon(ribbon: Ribbon, placements: Sequence[Placement]) -> Ribbon:
    arcs = _without_clear_ends(ribbon.arcs)
    # A gap in the steps keeps one copy's end from counting as a neighbour of the next one's start.
    stride = 2 * (int(arcs.steps.max(initial=0)) + 1)
    all_arcs = Arcs(
        points=_placed(arcs.points, placements),
        colours=_repeated(arcs.colours, placements),
        widths=_repeated(arcs.widths, placements),
        steps=np.concatenate([arcs.steps + copy * stride for copy in range(len(placements))]),
        follows=_repeated(arcs.follows & (np.arange(len(arcs.steps)) > 0), placements),
        had_gradient=_repeated(arcs.had_gradient, placements),
    )
    heads = tuple(_joined_instances(head, placements) for head in ribbon.heads)
    return Ribbon(all_arcs, ribbon.casing, heads)


def _without_clear_ends(arcs: Arcs) -> Arcs:
    """Return arcs without those that are wholly transparent at either end of each line.

    A transparent stretch within a line stays, or the pieces beside it would gain round ends.
    """
    is_visible = arcs.colours[..., 3].max(axis=1) > 0
    # The transparent arc next to each visible one is needed too, for the same reason.
    joint_touches_visible = arcs.follows[1:] & (is_visible[1:] | is_visible[:-1])
    is_needed = is_visible.copy()
    is_needed[1:] |= joint_touches_visible
    is_needed[:-1] |= joint_touches_visible
    # The lines are numbered. An arc stays if the nearest needed arcs before and after it, counting
    # itself, are on the same line.
    line = np.cumsum(~arcs.follows)
    before = np.maximum.accumulate(np.where(is_needed, line, -1))
    after = np.minimum.accumulate(np.where(is_needed, line, len(line) + 1)[::-1])[::-1]
    return arcs.only(before == after)


def _joined_instances(instances: Instances, placements: Sequence[Placement]) -> Instances:
    """Join copies of outlines. They all have one rotation, so each copy's goes in its outlines."""
    outlines = [
        _turned(outline, instances.turns, placement)
        for placement in placements
        for outline in instances.outlines
    ]
    firsts = range(0, len(outlines), len(instances.outlines) or 1)
    instances = instances.only(instances.colours[:, 3] > 0)
    return Instances(
        outlines=outlines,
        which=np.add.outer(np.array(firsts, int), instances.which).ravel(),
        points=_placed(instances.points, placements),
        sizes=_repeated(instances.sizes, placements),
        colours=_repeated(instances.colours, placements),
        may_overlap=not instances.builds_up,
        builds_up=instances.builds_up,
    )


def _turned(outline: Outline, turns: float, placement: Placement) -> Outline:
    """Return an outline rotated by `turns`, and then reflected and rotated as a copy is."""
    if outline is DISC:
        return outline
    points = rotate_points(np.reshape(outline.numbers, (-1, 2)), turns)
    numbers = iter(placement._replace(shift=(0, 0)).apply(points).ravel().tolist())
    return Outline(
        tuple((command, tuple(next(numbers) for _ in old)) for command, old in outline.commands)
    )
