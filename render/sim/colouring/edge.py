"""Finds out whether the edge of a custom board may have changed a colouring.

It may if a coloured square attacks a square beyond the edge to which the board's formulas give a
lower label, since on a larger board that square would have had its value first. Along a ride, only
the first square beyond the edge is looked at.
"""

from __future__ import annotations

from collections.abc import Iterator

from render.base.lattices import SQUARE, Box, Cells
from render.base.lazy import np
from render.sim.custom_labelling import CustomLabelling
from render.sim.pieces import Piece
from render.sim.region import Region, Squares


def is_cut_by_edge(board: Region, coloured: Squares, piece: Piece) -> bool:
    """Return whether a board is custom, and a coloured square attacks a lower label beyond it."""
    if not isinstance(board.labelling, CustomLabelling):
        return False
    for targets in _targets(coloured.cells, piece, board.bounds):
        is_beyond = ~board.holds(*targets.T)
        labels = board.labelling.labels_beyond(targets[is_beyond])
        if (labels < coloured.labels[is_beyond]).any():
            return True
    return False


def _targets(cells: Cells, piece: Piece, bounds: Box) -> Iterator[Cells]:
    """Yield where each leap goes from every cell, and where each ride first leaves the bounds."""
    for leap in piece.leaps(SQUARE):
        yield cells + leap
    ends = ((bounds.left, bounds.right - 1), (bounds.bottom, bounds.top - 1))
    for dx, dy in piece.lines(SQUARE):
        for ride in ((dx, dy), (-dx, -dy)):
            # Along each axis, the number of steps that stay inside.
            room = [
                ((high if step > 0 else low) - coordinates) // step
                for step, coordinates, (low, high) in zip(ride, cells.T, ends, strict=True)
                if step
            ]
            yield cells + (1 + np.min(room, axis=0))[:, None] * ride
