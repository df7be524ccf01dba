"""Pyramids of a whole board: who owns each square, and the chequer."""

from __future__ import annotations

from render.base.lattices import Box
from render.base.lazy import np
from render.draw.cells.pyramid import FULL, Pyramid, Texels
from render.sim.board import Region
from render.sim.run import Run


def owners(run: Run) -> Pyramid:
    territory = run.territory
    assert territory is not None

    def read(level: int, box: Box) -> Texels:
        return Texels(box, territory.tally(run.region, box, level), 4**level)

    return Pyramid(Box.around(run.hull), territory.factions, read, value_bytes=1)


def chequer(region: Region, seen: Box) -> Pyramid:
    lattice = region.numbering.lattice
    count = 2 + lattice.skew

    def read(level: int, box: Box) -> Texels:
        cells = box.cells() << level
        if level:
            shares = np.full((count, *box.shape), FULL // count)
        else:
            shares = np.where(lattice.chequer(cells) == np.arange(count)[:, None, None], FULL, 0)
        return Texels(box, np.where(region.contains(cells), shares, 0).astype(np.uint16), FULL)

    # Only the part in view, since an endless board has no pyramid to keep.
    return Pyramid(seen.grown(2), count, read, keep=seen.area < 1_000_000)
