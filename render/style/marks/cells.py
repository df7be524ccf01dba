from __future__ import annotations

from collections.abc import Iterator
from typing import Self

from render.colour import Colour
from render.draw.mosaic import FULL, Mosaic, linear_inks, scattered
from render.draw.shapes import Grid, Outline, Shape, Stamps
from render.lattices import Box
from render.lazy import Array, np
from render.schema.containers import ListOf, Maybe
from render.schema.scalars import ColourKind, Word
from render.schema.sections import key
from render.sim.board import Region
from render.sim.factions import FactionsRun
from render.sim.run import Simulation
from render.style import channels
from render.style.channels import WIDTH_CHANNEL, FieldMap
from render.style.layer import DataLayer
from render.style.shot import Shot
from render.style.sites import Memory, Sites


class Cells(DataLayer):
    """Filled squares or hexagons: the visited or taken ones, or the board itself."""

    width: float | FieldMap = key(WIDTH_CHANNEL, 1, "Below 1, gaps open between them.", "cells")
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
        by_faction = all(channel.by.term == "faction" for channel in self.maps.values())
        return not self.shows_board and not (in_full and by_faction and self.width == 1)

    def fitted_to(self, simulation: Simulation) -> Self:
        fitted = super().fitted_to(simulation)
        return fitted if self.shows_board else fitted.with_natural_colour(simulation)

    def shapes(self, shot: Shot) -> Iterator[Shape]:
        run = shot.run
        subject = shot.subject
        if self.shows_board and not self.maps and self.width == 1:
            box = shot.board_in_view
            latest = subject.memory.recall("chequer", lambda: Memory(1))
            mosaic = latest.recall(box, lambda: _chequer(run.region, box))
            yield Grid(
                run.lattice, mosaic, linear_inks(self._shades(shot), shot.ground), shot.ground
            )
        elif self.shows_board:
            auto = self._shades(shot)[run.lattice.chequer(subject.board_cells)]
            layer = self if "color" in self.maps else self.replace(color=None)
            colours = layer.colours(shot, subject.board, slice(None), auto)
            yield self._each(shot, subject.board, subject.board_cells, slice(None), colours)
        elif isinstance(run, FactionsRun) and not self.reads_rows(shot.rows == slice(0, run.steps)):
            inks = linear_inks(self.colours(shot, subject.factions, slice(None)), shot.ground)
            yield Grid(
                run.lattice,
                subject.memory.recall("owners", lambda: _owners(run)),
                inks,
                shot.ground,
            )
        elif shot.rows.start < shot.rows.stop:
            # Mosaics are large, so each layer keeps only its latest.
            latest = subject.memory.recall(("cells", len(shot.under.groups)), lambda: Memory(1))
            look = (self, shot.rows.start, shot.rows.stop, shot.setting, shot.ground)
            yield latest.recall(look, lambda: self._visited(shot))

    def _visited(self, shot: Shot) -> Shape:
        sites = shot.subject.rows
        rows = np.arange(shot.rows.start, shot.rows.stop)
        if not shot.run.simulation.colours:  # a walk that backtracks comes to a square again
            rows = rows[np.unique(sites.labels[rows], return_index=True)[1]]
        return self._each(shot, sites, shot.run.table.cells, rows, self.colours(shot, sites, rows))

    def _each(
        self, shot: Shot, sites: Sites, cells: Array, rows: Array | slice, colours: Array
    ) -> Shape:
        lattice = shot.run.lattice
        if self.width == 1:
            mosaic = scattered(cells[rows], linear_inks(colours, shot.ground))
            return Grid(lattice, mosaic, np.eye(4), shot.ground)
        widths = channels.read(self.width, sites, shot.setting)[rows]
        return Stamps.of(Outline.polygon(lattice.corners), sites.points[rows], widths, colours)

    def _shades(self, shot: Shot) -> Array:
        count = 2 + shot.run.lattice.skew
        if self.shades:
            return np.array([self.shades[i % len(self.shades)] for i in range(count)], np.uint8)
        given = isinstance(self.color, Colour)
        tints = np.linspace(0.35, 1, count) if given else np.linspace(0.04, 0.14, count)
        return channels.faded(np.array(self.color if given else shot.setting.ink, np.uint8), tints)


def _owners(run: FactionsRun) -> Mosaic:
    def source(level: int, box: Box) -> tuple[Array, float]:
        return run.territory.tally(run.region, box, level), 4**level

    return Mosaic(Box.around(run.hull), len(run.counts), source, value_bytes=1)


def _chequer(region: Region, seen: Box) -> Mosaic:
    lattice = region.numbering.lattice
    count = 2 + lattice.skew

    def source(level: int, box: Box) -> tuple[Array, float]:
        cells = box.cells() << level
        shades = lattice.chequer(cells) == np.arange(count)[:, None, None]
        shares = np.full(shades.shape, FULL // count) if level else shades * FULL
        return (shares * region.contains(cells)).astype(np.uint16), FULL

    # Worked out for each tile that is asked for, since an endless board has no pyramid to keep.
    return Mosaic(seen.grown(2), count, source, keep=seen.area < 1_000_000)
