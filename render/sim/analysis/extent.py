"""How much of its board goes with a run, for a picture that shows the board."""

from __future__ import annotations

from render.base.lattices import Cells
from render.base.lazy import np
from render.base.named_tuple import NamedTuple
from render.sim.region import Region
from render.sim.run import Run

# A board with a `where` is searched for its outermost squares if it has at most this many cells.
_MOST_SEARCHED = 2001**2
# A board with no given size is searched in a window this many times as wide as the run, but no
# smaller or larger than these sizes.
_WINDOW_PER_RUN = 4
_SMALLEST_WINDOW = 257
_LARGEST_WINDOW = 1001
# It is taken to end in that window if all its squares there are within this fraction of the width.
_INNER_FRACTION = 0.75
_BAND_ROWS = 64


class BoardExtent(NamedTuple):
    """The part of a board that stands for all of it."""

    region: Region
    # The index past the last square that counts.
    end: int
    # N × 2 cells whose convex hull the camera should fit.
    outline: Cells


def board_extent(run: Run) -> BoardExtent:
    """Return all of a run's board if it has an end, and otherwise as much as the run reached.

    A custom board whose size was left out counts as endless, since that edge was not chosen.
    """
    region = run.region
    if region.finite and not run.simulation.board.has_default_edge:
        is_searched = region.where and region.squares <= _MOST_SEARCHED
        outline = _outermost(region) if is_searched else []
        return BoardExtent(region, region.end, np.array(outline or region.corners))
    size = region.labelling.size_around(run.hull)
    if region.where and (whole := _enclosed_board(run, size)):
        return whole
    if region.has_rings:
        numbering = region.numbering
        highest = int(numbering.indices(run.hull).max())
        return BoardExtent(region, numbering.count(numbering.ring_of(highest)), run.hull)
    reached = region.window(size)
    return BoardExtent(reached, reached.end, run.hull)


def _enclosed_board(run: Run, run_size: int) -> BoardExtent | None:
    """Return all of a board with no given size, if its `where` seems to close it near the run."""
    size = min(max(_WINDOW_PER_RUN * run_size, _SMALLEST_WINDOW), _LARGEST_WINDOW) | 1
    inner = run.region.window(int(_INNER_FRACTION * size) | 1)
    outline = np.array(_outermost(run.region.window(size))).reshape(-1, 2)
    if not (len(outline) and inner.holds(*outline.T).all() and inner.holds(*run.hull.T).all()):
        return None
    whole = inner.window(inner.labelling.size_around(outline))
    return BoardExtent(whole, whole.end, outline)


def _outermost(region: Region) -> list[list[int]]:
    """Return the first and the last square of each row of a finite region."""
    found = []
    for band in region.bounds.bands(_BAND_ROWS):
        cells = band.cells()
        is_square = region.contains(cells)
        rows = np.flatnonzero(is_square.any(axis=1))
        found += cells[rows, is_square[rows].argmax(axis=1)].tolist()
        found += cells[rows, -1 - is_square[rows, ::-1].argmax(axis=1)].tolist()
    return found
