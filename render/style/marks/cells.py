from __future__ import annotations

from collections.abc import Iterator
from typing import Self

from render.cache import Cache
from render.colour import Colour
from render.draw.grids import ByCell, ByChannel
from render.draw.pyramid import FULL, Pyramid, Texels
from render.draw.shapes import Grid, Instances, Outline, Shape
from render.lattices import Box
from render.lazy import Array, np
from render.schema.containers import ListOf, Maybe
from render.schema.scalars import ColourKind, Word
from render.schema.sections import key
from render.sim.board import Region
from render.sim.factions import FactionsRun
from render.sim.run import Simulation
from render.style import channels
from render.style.channels import WIDTH_CHANNEL, Scale
from render.style.context import MarkContext
from render.style.layer import DataLayer
from render.style.samples import Samples


class Cells(DataLayer):
    """Filled squares or hexagons: the visited or taken ones, or the board itself."""

    width: float | Scale = key(WIDTH_CHANNEL, 1, "Below 1, gaps open between them.", "cells")
    of: str = key(
        Word("set of cells", ("visited", "board"), {"taken": "visited"}),
        "visited",
        "board is every cell, chequered unless color follows a field.",
    )
    shades: tuple[Colour, ...] | None = key(
        Maybe(ListOf(ColourKind(), fewest=2), "auto"),
        None,
        "The chequer's colours: two for squares, three for hexagons. auto is tints of color.",
    )

    @property
    def shows_board(self) -> bool:
        return self.of == "board"

    def reads_rows(self, in_full: bool) -> bool:
        by_faction = all(channel.by.term == "faction" for channel in self.scales.values())
        return not self.shows_board and not (in_full and by_faction and self.width == 1)

    def fitted_to(self, simulation: Simulation) -> Self:
        fitted = super().fitted_to(simulation)
        return fitted if self.shows_board else fitted.with_natural_colour(simulation)

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        run = context.run
        subject = context.subject
        if self.shows_board and not self.scales and self.width == 1:
            box = context.board_in_view
            latest = subject.cache.get("chequer", lambda: Cache(1))
            pyramid = latest.get(box, lambda: _chequer(run.region, box))
            yield Grid(run.lattice, ByChannel(pyramid, self._shades(context)))
        elif self.shows_board:
            auto = self._shades(context)[run.lattice.chequer(subject.board_cells)]
            layer = self if "color" in self.scales else self.replace(color=None)
            colours = layer.colours(context, subject.board, slice(None), auto)
            yield self._each(context, subject.board, subject.board_cells, slice(None), colours)
        elif isinstance(run, FactionsRun) and not self.reads_rows(
            context.rows == slice(0, run.steps)
        ):
            pyramid = subject.cache.get("owners", lambda: _owners(run))
            yield Grid(
                run.lattice,
                ByChannel(pyramid, self.colours(context, subject.factions, slice(None))),
            )
        elif context.rows.start < context.rows.stop:
            # Mosaics are large, so each layer keeps only its latest.
            latest = subject.cache.get(("cells", context.group_id), lambda: Cache(1))
            look = (self, context.rows.start, context.rows.stop, context.theme)
            yield latest.get(look, lambda: self._visited(context))

    def _visited(self, context: MarkContext) -> Shape:
        samples = context.subject.rows
        rows = np.arange(context.rows.start, context.rows.stop)
        if not context.run.simulation.colours:  # a walk that backtracks comes to a square again
            rows = rows[np.unique(samples.labels[rows], return_index=True)[1]]
        return self._each(
            context, samples, context.run.table.cells, rows, self.colours(context, samples, rows)
        )

    def _each(
        self,
        context: MarkContext,
        samples: Samples,
        cells: Array,
        rows: Array | slice,
        colours: Array,
    ) -> Shape:
        lattice = context.run.lattice
        if self.width == 1:
            return Grid(lattice, ByCell(cells[rows], colours))
        widths = channels.read(self.width, samples, context.theme)[rows]
        return Instances.of(Outline.polygon(lattice.corners), samples.points[rows], widths, colours)

    def _shades(self, context: MarkContext) -> Array:
        count = 2 + context.run.lattice.skew
        if self.shades:
            return np.array([self.shades[i % len(self.shades)] for i in range(count)], np.uint8)
        given = isinstance(self.color, Colour)
        tints = np.linspace(0.35, 1, count) if given else np.linspace(0.04, 0.14, count)
        return channels.faded(np.array(self.color if given else context.theme.ink, np.uint8), tints)


def _owners(run: FactionsRun) -> Pyramid:
    def source(level: int, box: Box) -> Texels:
        return Texels(box, run.territory.tally(run.region, box, level), 4**level)

    return Pyramid(Box.around(run.hull), len(run.counts), source, value_bytes=1)


def _chequer(region: Region, seen: Box) -> Pyramid:
    lattice = region.numbering.lattice
    count = 2 + lattice.skew

    def source(level: int, box: Box) -> Texels:
        cells = box.cells() << level
        shades = lattice.chequer(cells) == np.arange(count)[:, None, None]
        shares = np.full(shades.shape, FULL // count) if level else shades * FULL
        return Texels(box, (shares * region.contains(cells)).astype(np.uint16), FULL)

    # Worked out for each tile that is asked for, since an endless board has no pyramid to keep.
    return Pyramid(seen.grown(2), count, source, keep=seen.area < 1_000_000)
