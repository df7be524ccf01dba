"""What a mark is given to draw one frame."""

from __future__ import annotations

import math
from functools import cached_property
from typing import NamedTuple

from render import limits
from render.cache import Cache
from render.draw.picture import Picture
from render.draw.pixels import straight
from render.draw.raster import Painter
from render.draw.viewport import Page, Viewport
from render.lattices import Box
from render.lazy import Array, np
from render.machine import require_memory
from render.schema.scalars import Amount
from render.sim.run import Run
from render.style.channels import Theme
from render.style.samples import Samples

_BYTES_A_SAMPLE = 200
_PROBE_CELL_SIZE = 8
_PROBE_SIDE = 2048


class Subject:
    """A run, with what is worked out from it once for all frames."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.cache = Cache(2 * limits.LAYERS.most)

    @cached_property
    def rows(self) -> Samples:
        run = self.run
        return Samples(run.lattice, run.points, run.table.labels, run.table.factions)

    @cached_property
    def factions(self) -> Samples:
        """One stand-in for each faction, for channels that depend on nothing else."""
        each = np.arange(len(self.run.simulation.pieces))
        return Samples(self.run.lattice, np.zeros((len(each), 2)), each, each)

    @cached_property
    def board_cells(self) -> Array:
        """In order: all of a finite board, or the rings that the run reaches on an endless one."""
        region = self.run.region
        numbering = region.numbering
        end = region.end if region.finite else int(numbering.indices(self.run.hull).max()) + 1
        end = numbering.count(numbering.ring_of(end - 1))
        fix = "draw the board only where it is small"
        require_memory(end * _BYTES_A_SAMPLE, f"drawing each of {end:,} squares", fix)
        cells = numbering.cells(np.arange(end))
        return cells if region.solid else cells[region.contains(cells)]

    @cached_property
    def board(self) -> Samples:
        return self.samples_at(self.board_cells, whole=True)

    def samples_at(self, cells: Array, whole: bool = False) -> Samples:
        run = self.run
        indices = run.region.numbering.indices(cells)
        nobody = np.zeros(len(cells), np.uint8)
        labels = indices + run.simulation.board.first
        points = run.lattice.to_plane(cells)
        return Samples(
            run.lattice, points, labels, nobody, indices, None if whole else lambda: self.board
        )


class MarkContext(NamedTuple):
    """`under` is the picture so far. `reveal` and `trail` are this layer's."""

    subject: Subject
    group_id: str
    view: Viewport
    under: Picture
    margin: float
    reveal: Amount
    trail: Amount | None

    @property
    def run(self) -> Run:
        return self.subject.run

    @property
    def theme(self) -> Theme:
        return Theme(self.under.background, tuple(self.run.simulation.colours))

    @property
    def step(self) -> float:
        return self.reveal.of(self.run.steps)

    def shown(self, total: int) -> tuple[float, float]:
        last = self.reveal.of(total)
        return 0 if self.trail is None else max(0, last - self.trail.of(total)), last

    @property
    def rows(self) -> slice:
        """The rows of the run's table that are reached, and not yet left behind."""
        run = self.run
        end = math.floor(self.step) + run.rows_before_steps
        kept = end if self.trail is None else self.trail.of(run.steps + run.rows_before_steps)
        return slice(max(0, end - math.ceil(kept)), end)

    @property
    def board_in_view(self) -> Box:
        region = self.run.region
        seen = self.run.lattice.box_over(self.view.to_plane(self.view.visible.corners))
        return seen.within(region.bounds)

    def colours_under(self, points: Array) -> Array:
        """The RGBA at each point of what is drawn so far, from a small picture of it."""
        view = self.view
        if not any(group.shapes for group in self.under.groups):
            return np.broadcast_to(np.array(self.under.background, np.uint8), (len(points), 4))
        size = view.visible.size
        zoom = min(1, _PROBE_CELL_SIZE / view.cell_size, _PROBE_SIDE / max(size))
        page = Page(*(max(4, math.ceil(side * zoom)) for side in size))
        small = Viewport(page.trimmed, view.center, view.cell_size * zoom, view.turns)
        groups = (group._replace(view=small, effects=(), clip=None) for group in self.under.groups)
        pixels = Painter(Picture(page, self.under.background, tuple(groups))).paint()
        x, y = np.clip(small.to_page(points), 1.5, np.array(page.size) - 1.5).astype(int).T
        around = [pixels[y + i, x + j] for i in (-1, 0, 1) for j in (-1, 0, 1)]
        return straight(np.mean(around, axis=0).astype(np.uint8), alpha=True)
