"""A run, with what is worked out from it once for all frames."""

from __future__ import annotations

from functools import cached_property

from render import limits
from render.cache import Cache
from render.lattices import Cells
from render.lazy import np
from render.machine import require_memory
from render.sim.run import Run
from render.style.samples import BoardSamples, PlayerSamples, TableSamples

_BYTES_A_SAMPLE = 200


class Subject:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.cache = Cache(2 * limits.LAYERS.most)

    @cached_property
    def rows(self) -> TableSamples:
        return TableSamples(self.run)

    @cached_property
    def players(self) -> PlayerSamples:
        return PlayerSamples(self.run)

    @cached_property
    def board(self) -> BoardSamples:
        """In order: all of a finite board, or the rings that the run reaches on an endless one."""
        region = self.run.region
        numbering = region.numbering
        if region.finite:
            end = region.end
        else:
            highest = int(numbering.indices(self.run.hull).max())
            end = numbering.count(numbering.ring_of(highest))
        fix = "draw the board only where it is small"
        require_memory(end * _BYTES_A_SAMPLE, f"drawing each of {end:,} squares", fix)
        cells = numbering.cells(np.arange(end))
        if not region.solid:
            cells = cells[region.contains(cells)]
        return self.squares(cells)

    def squares(self, cells: Cells) -> BoardSamples:
        return BoardSamples(self.run, cells, lambda: self.board)
