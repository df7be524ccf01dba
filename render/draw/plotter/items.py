"""The lines that a pen draws, and the covers that hide them.

Each line and each cover has a time, which is its position in the order of drawing. A cover hides
the lines whose times are earlier.
"""

from __future__ import annotations

import shapely

from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.base.progress import listener
from render.draw.geometry import polygons
from render.draw.geometry.paths import Polylines
from render.draw.geometry.polygons import Geometries

# How far a flattened curve may stray from the true one, in pixels.
TOLERANCE = 0.1
# In place of a pen, for a cover: one that has the paper's colour, and one that is a hatched fill.
PAPER = -1
HATCHED = -2


class PenItems(NamedTuple):
    """Lines, areas or covers, in parallel arrays."""

    geometries: Geometries
    times: Array
    # The colour of each, as 0xRRGGBB, or else `PAPER` or `HATCHED`.
    pens: Array

    @classmethod
    def joined(cls, several: list[PenItems]) -> PenItems:
        """Concatenate any number of batches."""
        nothing = cls(np.zeros(0, object), np.zeros(0), np.zeros(0, int))
        return cls(*map(np.concatenate, zip(nothing, *several, strict=True)))

    def only(self, kept: Array) -> PenItems:
        """Return the items that a mask selects."""
        return PenItems(*(column[kept] for column in self))


def uncovered(lines: PenItems, covers: PenItems) -> PenItems:
    """Return what is left of each line once the later covers are subtracted from it."""
    hidden, hiding = shapely.STRtree(covers.geometries).query(lines.geometries, "intersects")
    is_later = covers.times[hiding] > lines.times[hidden]
    hidden = hidden[is_later]
    used, hiding = np.unique(hiding[is_later], return_inverse=True)
    # A line along a cover's very edge stays, to be merged with that cover's own outline.
    areas = polygons.shrunk(covers.geometries[used], TOLERANCE / 10)
    remainders = lines.geometries.copy()
    rows, firsts = np.unique(hidden, return_index=True)
    for row, its_covers in zip(rows.tolist(), np.split(hiding, firsts[1:]), strict=False):
        listener().drawn(row, len(remainders))
        remainders[row] = shapely.difference(remainders[row], shapely.union_all(areas[its_covers]))
    return lines._replace(geometries=remainders)


def segments_of(lines: Polylines) -> tuple[Array, Array]:
    """Split polylines into segments × 2 × 2, and return those with each segment's figure."""
    line = lines.line_of_point
    is_within = line[1:] == line[:-1]
    ends = np.stack([lines.points[:-1], lines.points[1:]], axis=1)[is_within]
    return ends, lines.figures[line[1:][is_within]]
