from __future__ import annotations

from collections.abc import Iterator
from typing import Self

from render.base import limits
from render.base.colour import Colour, Rgba
from render.base.lattices import Box, Lattice
from render.base.lazy import Array, np
from render.draw.cells.pyramid import FULL, Pyramid, Texels
from render.draw.geometry.paths import Paths
from render.draw.shapes import Fills, Grid, Instances, Outline, Shape
from render.schema.colours import ColourType
from render.schema.containers import ListOf, Nullable
from render.schema.scalars import Choice, Flag
from render.schema.sections import optional_setting, setting
from render.sim.board import Region
from render.sim.run import Run, Simulation
from render.style.layers.context import MarkContext
from render.style.layers.squares import SquaresLayer
from render.style.samples import SquareSamples
from render.style.scales import channels
from render.style.scales.channels import WIDTH_CHANNEL, WidthScale


class CellsMark(SquaresLayer):
    """Filled squares or hexagons: the visited or taken ones, or the board itself."""

    width: float | WidthScale = setting(
        WIDTH_CHANNEL, 1, "Below 1, gaps open between them.", "cells"
    )
    of: str = setting(
        Choice("set of cells", ("visited", "board"), {"taken": "visited"}),
        "visited",
        "board is every cell, chequered unless color follows a field.",
    )
    shades: tuple[Colour, ...] | None = setting(
        Nullable(ListOf(ColourType(), fewest=2), "auto"),
        None,
        "The chequer's colours: two for squares, three for hexagons. auto is tints of color.",
    )
    vector: bool = optional_setting(
        Flag(), False, "In PDF and SVG, a shape for each colour, and no image."
    )

    def reads_rows(self, in_full: bool) -> bool:
        by_faction = all(channel.by.term == "faction" for channel in self.scales.values())
        if self.shows_board:
            return super().reads_rows(in_full)
        return not (in_full and by_faction and self.width == 1 and not self.where)

    def unused_settings(self) -> dict[str, str]:
        unused = {}
        if not self.shows_board:
            unused["shades"] = "they are the chequer of the board, which needs of: board"
        elif "color" in self.scales:
            unused["shades"] = "the colour follows a field, and so there is no chequer"
        elif self.shades:
            unused["color"] = "shades are the chequer's colours in its place"
        if self.width != 1:
            unused["vector"] = "cells with a width are shapes already"
        return unused

    def fitted_to(self, simulation: Simulation) -> Self:
        fitted = super().fitted_to(simulation)
        return fitted if self.shows_board else fitted.with_natural_colour(simulation)

    def memory_bytes(self, context: MarkContext, is_recorded: bool) -> float:
        is_recorded = is_recorded and self.width != 1  # whole cells are one image
        if self.shows_board and not self._is_chequer(context):
            return self.board_bytes(context, is_recorded)
        if self.reads_rows(in_full=context.rows == slice(0, context.run.steps)):
            return super().memory_bytes(context, is_recorded)
        return 0

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        from render.draw.cells.colours import ByChannel

        run = context.run
        rows = context.rows
        if self.shows_board:
            if board := self._board(context):
                yield board
            return
        is_whole = rows == slice(0, run.steps) and not self._as_shapes(context)
        if self._as_shapes(context) and not self.where:
            self._refuse_too_many(rows.stop - rows.start)
        if run.territory and not self.reads_rows(in_full=is_whole):
            pyramid = context.run_samples.cache.get("owners", lambda: owners(run))
            colours = self.colours(context, context.run_samples.players, slice(None))
            yield Grid(run.lattice, ByChannel(pyramid, colours))
        elif rows.start < rows.stop:
            look = (self, rows.start, rows.stop, context.theme, self._as_shapes(context))
            if visited := context.latest(look, lambda: self._visited(context)):
                yield visited

    def _is_chequer(self, context: MarkContext) -> bool:
        return not self.formulas and self.width == 1 and not self._as_shapes(context)

    def _board(self, context: MarkContext) -> Shape | None:
        from render.draw.cells.colours import ByChannel

        run = context.run
        shades = self._shades(context)
        if self._is_chequer(context):
            box = context.board_in_view
            pyramid = context.latest(box, lambda: chequer(run.region, box))
            return Grid(run.lattice, ByChannel(pyramid, shades))
        board = self.board_squares(context)
        rows = np.flatnonzero(self.is_drawn(board))
        if not len(rows):
            return None
        auto = shades[run.lattice.chequer(board.cells[rows])]
        # A constant colour is already in the shades.
        layer = self if "color" in self.scales else self.replace(color=None)
        colours = layer.colours(context, board, rows, auto)
        return self._each(context, board, rows, colours)

    def _visited(self, context: MarkContext) -> Shape | None:
        samples = context.run_samples.rows
        rows = np.arange(context.rows.start, context.rows.stop)
        if context.run.routes:  # a walk that backtracks comes to a square again
            rows = samples.first_visits(rows)
        rows = self.drawn_rows(samples, rows)
        if not len(rows):
            return None
        return self._each(context, samples, rows, self.colours(context, samples, rows))

    def _each(
        self, context: MarkContext, samples: SquareSamples, rows: Array, colours: Rgba
    ) -> Shape:
        from render.draw.cells.colours import ByCell

        lattice = context.run.lattice
        if self._as_shapes(context):
            self._refuse_too_many(len(rows))
            return _by_colour(samples.cells[rows], colours, lattice)
        if self.width == 1:
            return Grid(lattice, ByCell(samples.cells[rows], colours))
        widths = channels.read(self.width, samples, context.theme)[rows]
        cells_drawn = Instances.of(
            Outline.polygon(lattice.corners), samples.points[rows], widths, colours
        )
        return cells_drawn._replace(may_overlap=bool(widths.max() > 1))

    def _as_shapes(self, context: MarkContext) -> bool:
        is_wanted = (self.vector and context.view.is_vector) or context.under.page.pen > 0
        return is_wanted and self.width == 1

    def _refuse_too_many(self, cells: int) -> None:
        fix = "use a smaller board"
        if self.vector:
            fix += ", or leave out vector: an image of cells is just as crisp"
        limits.VECTOR_CELLS.enforce(cells, fix, self.place("vector"))

    def _shades(self, context: MarkContext) -> Rgba:
        count = 2 + context.run.lattice.skew
        if self.shades:
            return np.array([self.shades[i % len(self.shades)] for i in range(count)], np.uint8)
        if isinstance(self.color, Colour):
            return channels.faded(np.array(self.color, np.uint8), np.linspace(0.35, 1, count))
        return channels.faded(np.array(context.theme.ink, np.uint8), np.linspace(0.04, 0.14, count))


def _by_colour(cells: Array, colours: Rgba, lattice: Lattice) -> Fills:
    """One figure for each colour. Cells that were filled one by one would show seams."""
    from render.style.layers.outlines import rings_around

    inks, groups = np.unique(colours, axis=0, return_inverse=True)
    return Fills(Paths.of_lines(rings_around(cells, groups.ravel(), lattice), closed=True), inks)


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
            fractions = np.full((count, *box.shape), FULL // count)
        else:
            fractions = np.where(lattice.chequer(cells) == np.arange(count)[:, None, None], FULL, 0)
        return Texels(box, np.where(region.contains(cells), fractions, 0).astype(np.uint16), FULL)

    # Only the part in view, since an endless board has no pyramid to keep.
    return Pyramid(seen.grown(2), count, read, keep=seen.area < 1_000_000)
