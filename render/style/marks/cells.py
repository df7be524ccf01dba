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
from render.schema.value_type import Affects
from render.sim.board import Region
from render.sim.run import Run, Simulation
from render.style.layers import costs
from render.style.layers.costs import Cost, Workload
from render.style.layers.data_layer import SquaresLayer
from render.style.layers.layer import (
    MarkContext,
    TableUse,
    Traits,
)
from render.style.run_samples import RunSamples
from render.style.samples import SquareSamples
from render.style.scales import channels
from render.style.scales.channels import WIDTH_CHANNEL, Theme, WidthScale


class CellsMark(SquaresLayer):
    """Filled squares or hexagons: the visited or taken ones, or the board itself."""

    width: float | WidthScale = setting(
        WIDTH_CHANNEL, 1, "Below 1, gaps open between them.", "cells"
    )
    of: str = setting(
        Choice("set of cells", ("visited", "board"), {"taken": "visited"}),
        "visited",
        "board is every cell, chequered unless color follows a field.",
        affects=Affects.PATHS,
    )
    shades: tuple[Colour, ...] | None = setting(
        Nullable(ListOf(ColourType(), fewest=2), "auto"),
        None,
        "The chequer's colours: two for squares, three for hexagons. auto is tints of color.",
        affects=Affects.COLOUR,
    )
    vector: bool = optional_setting(
        Flag(), False, "In PDF and SVG, a shape for each colour, and no image."
    )

    @property
    def traits(self) -> Traits:
        traits = super().traits
        if self.of != "board" and self._is_whole_cells_by_faction:
            return traits._replace(table_use=TableUse.IF_PARTLY_SHOWN)
        return traits

    @property
    def _is_whole_cells_by_faction(self) -> bool:
        """Whether a finished game can be drawn straight from its territory, with no table."""
        by_faction = all(scale.by.term == "faction" for scale in self.scales.values())
        return by_faction and self.width == 1 and not self.where

    @property
    def _item_cost(self) -> Cost:
        return costs.CELL if self.width == 1 else costs.INSTANCE

    def unused_settings(self) -> dict[str, str]:
        unused = super().unused_settings()
        if self.of != "board":
            unused["shades"] = "they are the chequer of the board, which needs of: board"
        elif "color" in self.scales:
            unused["shades"] = "the colour follows a field, and so there is no chequer"
        elif self.shades:
            unused["color"] = "shades are the chequer's colours in its place"
        if self.width != 1:
            unused["vector"] = "cells with a width are shapes already"
        return unused

    def fitted_to(self, simulation: Simulation) -> Self:
        return self if self.of == "board" else self.with_default_colour()

    def workload(self, context: MarkContext) -> Workload:
        if self.of == "board" and not self._is_chequer(context):
            yield from self._board_workload(context)
        elif self.of != "board" and not self._reads_territory(context):
            yield from super().workload(context)

    def _reads_territory(self, context: MarkContext) -> bool:
        run = context.run
        is_finished = context.rows == slice(0, run.steps)
        return run.territory is not None and is_finished and self._is_whole_cells_by_faction

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        from render.draw.cells.colours import ByChannel

        run = context.run
        rows = context.rows
        if self.of == "board":
            if board := self._board(context):
                yield board
            return
        as_shapes = self._as_shapes(context)
        if as_shapes and not self.where:
            self._refuse_too_many(rows.stop - rows.start)
        run_samples = context.run_samples
        if self._reads_territory(context) and not as_shapes:
            pyramid = run_samples.cache.call(run, owners)
            colours = self.colours(context.theme, run_samples.players, slice(None))
            yield Grid(run.lattice, ByChannel(pyramid, colours))
        elif rows.start < rows.stop:
            shown = range(rows.start, rows.stop)
            theme = context.theme
            visited = context.cached(CellsMark._visited, self, run_samples, shown, theme, as_shapes)
            if visited:
                yield visited

    def _is_chequer(self, context: MarkContext) -> bool:
        return not self.formulas and self.width == 1 and not self._as_shapes(context)

    def _board(self, context: MarkContext) -> Shape | None:
        from render.draw.cells.colours import ByChannel

        run = context.run
        shades = self._shades(context)
        if self._is_chequer(context):
            box = context.board_in_view
            pyramid = context.cached(chequer, run.region, box)
            return Grid(run.lattice, ByChannel(pyramid, shades))
        board = self._board_squares(context)
        rows = np.flatnonzero(self.is_drawn(board))
        if not len(rows):
            return None
        auto = shades[run.lattice.chequer(board.cells[rows])]
        # A constant colour is already in the shades.
        layer = self if "color" in self.scales else self.replace(color=None)
        colours = layer.colours(context.theme, board, rows, auto)
        return self._each(board, rows, colours, context.theme, self._as_shapes(context))

    def _visited(
        self, run_samples: RunSamples, shown: range, theme: Theme, as_shapes: bool
    ) -> Shape | None:
        samples = run_samples.rows
        rows = run_samples.run.distinct_rows(np.arange(shown.start, shown.stop))
        rows = self.drawn_rows(samples, rows)
        if not len(rows):
            return None
        return self._each(samples, rows, self.colours(theme, samples, rows), theme, as_shapes)

    def _each(
        self, samples: SquareSamples, rows: Array, colours: Rgba, theme: Theme, as_shapes: bool
    ) -> Shape:
        from render.draw.cells.colours import ByCell

        lattice = samples.lattice
        if as_shapes:
            self._refuse_too_many(len(rows))
            return _by_colour(samples.cells[rows], colours, lattice)
        if self.width == 1:
            return Grid(lattice, ByCell(samples.cells[rows], colours))
        widths = channels.read(self.width, samples, theme)[rows]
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
