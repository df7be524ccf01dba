"""How much drawing a layer's shapes take, for the limits on its symmetry and its wrap."""

from __future__ import annotations

import math

from render.base.lazy import Array, np
from render.draw.picture import Copies, Drawable
from render.draw.shapes import Fills, Instances, Lines, Ribbon, Strokes


def count_items(shape: Drawable) -> int:
    """Return how many lines, arcs or dots a shape shows."""
    match shape:
        case Strokes():
            return len(shape.widths[shape.shown_rows])
        case Ribbon():
            return len(shape.arcs.steps)
        case Instances():
            return len(shape.which)
        case Lines() | Fills():
            return len(shape.paths.verbs)
    return 0


def count_copies(shape: Drawable) -> int:
    """Return how many times the original of a shape is drawn, counting copies of copies."""
    if not isinstance(shape, Copies):
        return 1
    return len(shape.placements) * max(map(count_copies, shape.shapes), default=1)


def painted_area(shape: Drawable) -> float:
    """Return roughly the sum of the areas of a shape's lines or dots, in square cells."""
    match shape:
        case Strokes():
            rows = shape.shown_rows
            return _area_of_lines(shape.ends[rows] - shape.starts[rows], shape.widths[rows])
        case Ribbon():
            chords = shape.arcs.points[:, -1] - shape.arcs.points[:, 0]
            widths = shape.arcs.widths.mean(axis=1) + 2 * shape.casing
            return float((widths * np.hypot(*chords.T)).sum())  # Arcs meet with no round ends.
        case Instances():
            return math.pi / 4 * float(np.square(shape.sizes).sum())
    return 0


def _area_of_lines(vectors: Array, widths: Array) -> float:
    """Return the total area of some straight lines with round ends."""
    return float((widths * (np.hypot(*vectors.T) + math.pi / 4 * widths)).sum())
