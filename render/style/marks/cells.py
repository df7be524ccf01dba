"""The `cells` mark: filled squares or hexagons.

A board can have billions of cells, so the mark picks the cheapest shape that will do:

- A finished game in its owners' colours, and a plain chequerboard, are each a `Grid` that reads a
  `Pyramid` of ever coarser images. Nothing is then held for each cell.
- Other whole cells are a `Grid` with a colour for each cell.
- Cells whose width is not 1 are `Instances` of the cell's outline.
- For a plotter, or with `vector: true`, the cells of each colour are traced into one figure.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Self

from render.base import limits
from render.base.colour import Colour, Rgba
from render.base.lattices import Box, Cells, Lattice
from render.base.lazy import Array, np
from render.draw.cells.pyramid import FULL, Pyramid, Texels
from render.draw.geometry.paths import Paths
from render.draw.shapes import Fills, Grid, Instances, Outline, Shape
from render.schema.colours import ColourType
from render.schema.containers import ListOf, Nullable
from render.schema.scalars import Choice, Flag
from render.schema.sections import optional_setting, setting
from render.schema.value_type import Affects
from render.sim.region import Region
from render.sim.run import Run, Simulation
from render.style.layers import costs
from render.style.layers.costs import Cost, Workload
from render.style.layers.data_layer import SquaresLayer
from render.style.layers.layer import MarkContext, TableUse, Traits
from render.style.run_samples import RunSamples
from render.style.samples import SquareSamples
from render.style.scales import channels
from render.style.scales.channels import WIDTH_CHANNEL, Theme, WidthScale

# The pyramid of a chequerboard keeps its images only if fewer cells than this are in view.
_MOST_KEPT_CELLS = 1_000_000


class CellsMark(SquaresLayer):
    """Filled squares or hexagons: those that were visited or taken, or the whole board."""

    width: float | WidthScale = setting(
        WIDTH_CHANNEL, 1, "The width of each cell. Below 1, gaps open between the cells.", "cells"
    )
    of: str = setting(
        Choice("set of cells", ("visited", "board"), {"taken": "visited"}),
        "visited",
        "Which cells are filled: the visited or taken ones, or the whole board. The board is "
        "chequered, unless color follows a field.",
        affects=Affects.PATHS,
    )
    shades: tuple[Colour, ...] | None = setting(
        Nullable(ListOf(ColourType(), fewest=2), "auto"),
        None,
        "The colours of a chequered board: two for squares, or three for hexagons. auto uses "
        "tints of color.",
        affects=Affects.COLOUR,
    )
    vector: bool = optional_setting(
        Flag(),
        False,
        "Whether PDF and SVG files draw the cells as one shape for each colour, and not as an "
        "image.",
    )

    @property
    def traits(self) -> Traits:
        traits = super().traits
        if self.of != "board" and self._needs_only_owners:
            return traits._replace(table_use=TableUse.IF_PARTLY_SHOWN)
        return traits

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

    def check_under_lens(self) -> None:
        if self.width != 1:
            cause = "camera.lens draws only whole cells, and these have a width"
            raise self.error("width", cause, "remove the width, or remove camera.lens")
        if self.vector:
            cause = "camera.lens draws cells only as an image, and not as vectors"
            raise self.error("vector", cause, "remove vector, or remove camera.lens")

    def workload(self, context: MarkContext) -> Workload:
        if self.of == "board":
            if not self._is_plain_chequer(context):
                yield from self._board_workload(context)
        elif not self._can_read_territory(context):
            yield from super().workload(context)

    @property
    def _item_cost(self) -> Cost:
        return costs.CELL if self.width == 1 else costs.INSTANCE

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        if context.view.lens and context.under.page.pen:
            cause = "camera.lens draws cells only as an image, which a pen cannot draw"
            raise self.error("mark", cause, "remove the output's pen, or remove camera.lens")
        if context.run.territory and not context.board_in_view.area:
            context.notices.append(
                "the camera looks beyond the game's last square: move camera.center, or use a "
                "larger simulation.window or board.size"
            )
        shape = self._draw_board(context) if self.of == "board" else self._draw_run(context)
        if shape is not None:
            yield shape

    # Choosing a way to draw.

    @property
    def _needs_only_owners(self) -> bool:
        """Whether it draws whole cells, and needs to know nothing about them but their owners."""
        is_by_owner = all(scale.follows_owner for scale in self.scales.values())
        return is_by_owner and self.width == 1 and not self.where

    def _can_read_territory(self, context: MarkContext) -> bool:
        """Return whether this frame can be drawn from the run's territory, with no table."""
        run = context.run
        is_all_shown = context.rows == slice(0, run.steps)
        return run.territory is not None and is_all_shown and self._needs_only_owners

    def _is_plain_chequer(self, context: MarkContext) -> bool:
        """Return whether the board is just a pattern, with nothing to read on each cell."""
        return not self.formulas and self.width == 1 and not self._is_traced(context)

    def _is_traced(self, context: MarkContext) -> bool:
        """Return whether whole cells must be traced into outlines, and not drawn as an image."""
        is_for_plotter = context.under.page.pen > 0
        wants_outlines = (self.vector and context.view.is_vector) or is_for_plotter
        return wants_outlines and self.width == 1

    # Drawing.

    def _draw_run(self, context: MarkContext) -> Shape | None:
        """Return the cells that have been visited or taken, or None if there are none."""
        from render.draw.cells.colours import ByChannel

        run = context.run
        run_samples = context.run_samples
        theme = context.theme
        shown = range(context.rows.start, context.rows.stop)
        is_traced = self._is_traced(context)
        if is_traced and not self.where:
            self._refuse_too_many(len(shown))
        if self._can_read_territory(context) and not is_traced:
            pyramid = run_samples.cache.call(run, _owner_pyramid)
            colours = self.colours(theme, run_samples.players, slice(None))
            return Grid(run.lattice, ByChannel(pyramid, colours))
        if not shown:
            return None
        return context.cached(CellsMark._draw_rows, self, run_samples, shown, theme, is_traced)

    def _draw_rows(
        self, run_samples: RunSamples, shown: range, theme: Theme, is_traced: bool
    ) -> Shape | None:
        """Return the cells of some rows of the run's table, or None if none of them is drawn."""
        samples = run_samples.rows
        rows = run_samples.run.distinct_rows(np.arange(shown.start, shown.stop))
        rows = self.drawn_rows(samples, rows)
        if not len(rows):
            return None
        colours = self.colours(theme, samples, rows)
        return self._draw_cells(samples, rows, colours, theme, is_traced)

    def _draw_board(self, context: MarkContext) -> Shape | None:
        """Return the cells of the board that are in view, or None if none of them is drawn."""
        from render.draw.cells.colours import ByChannel

        run = context.run
        shades = self._chequer_colours(context)
        if self._is_plain_chequer(context):
            pyramid = context.cached(_chequer_pyramid, run.region, context.board_in_view)
            return Grid(run.lattice, ByChannel(pyramid, shades))
        board = self._board_squares(context)
        rows = np.flatnonzero(self.is_drawn(board))
        if not len(rows):
            return None
        chequered = shades[run.lattice.chequer(board.cells[rows])]
        # A constant colour is already in the shades.
        layer = self if "color" in self.scales else self.replace(color=None)
        colours = layer.colours(context.theme, board, rows, auto=chequered)
        return self._draw_cells(board, rows, colours, context.theme, self._is_traced(context))

    def _draw_cells(
        self, samples: SquareSamples, rows: Array, colours: Rgba, theme: Theme, is_traced: bool
    ) -> Shape:
        """Return the cells of the samples at the indices `rows`, with a colour for each."""
        from render.draw.cells.colours import ByCell

        lattice = samples.lattice
        if is_traced:
            self._refuse_too_many(len(rows))
            return _trace_by_colour(samples.cells[rows], colours, lattice)
        if self.width == 1:
            return Grid(lattice, ByCell(samples.cells[rows], colours))
        widths = channels.read(self.width, samples, theme)[rows]
        outline = Outline.polygon(lattice.corners)
        cells = Instances.of(outline, samples.points[rows], widths, colours)
        return cells._replace(may_overlap=bool(widths.max() > 1))

    def _chequer_colours(self, context: MarkContext) -> Rgba:
        """Return the two or three colours of the chequerboard, as rows of 4 bytes."""
        count = _shade_count(context.run.lattice)
        if self.shades:
            shades = [self.shades[index % len(self.shades)] for index in range(count)]
            return np.array(shades, np.uint8)
        if isinstance(self.color, Colour):
            return channels.faded(np.array(self.color, np.uint8), np.linspace(0.35, 1, count))
        return channels.faded(np.array(context.theme.ink, np.uint8), np.linspace(0.04, 0.14, count))

    def _refuse_too_many(self, cells: int) -> None:
        """Refuse to trace more cells than a vector file should hold."""
        fix = "use a smaller board"
        if self.vector:
            fix += ", or leave out vector: an image of cells is just as crisp"
        limits.VECTOR_CELLS.enforce(cells, fix, self.place("vector"))


def _shade_count(lattice: Lattice) -> int:
    """Return how many colours a chequerboard needs, so that no two neighbours match."""
    return 3 if lattice.skew else 2


def _trace_by_colour(cells: Array, colours: Rgba, lattice: Lattice) -> Fills:
    """Return one figure for each colour. Cells that were filled one by one would show seams."""
    from render.style.layers.outlines import trace_outlines

    distinct_colours, groups = np.unique(colours, axis=0, return_inverse=True)
    outlines = trace_outlines(cells, groups.ravel(), lattice)
    return Fills(Paths.of_lines(outlines, closed=True), distinct_colours)


def _owner_pyramid(run: Run) -> Pyramid:
    """Return a pyramid with a channel for each faction, which counts that faction's squares."""
    territory = run.territory
    assert territory is not None

    def read(level: int, box: Box) -> Texels:
        squares_per_texel = 4**level
        return Texels(box, territory.tally(run.region, box, level), squares_per_texel)

    return Pyramid(Box.around(run.hull), territory.factions, read, value_bytes=1)


def _chequer_pyramid(region: Region, in_view: Box) -> Pyramid:
    """Return a pyramid with a channel for each shade of a chequerboard.

    It covers only the part that is in view, since the board may be endless.
    """
    lattice = region.lattice
    count = _shade_count(lattice)

    def read(level: int, box: Box) -> Texels:
        cells = box.cells() << level
        if level:
            # A texel covers several cells, so it is taken as an even mix of the shades.
            fractions = np.full((count, *box.shape), FULL // count)
        else:
            has_shade = lattice.chequer(cells) == np.arange(count)[:, None, None]
            fractions = np.where(has_shade, FULL, 0)
        on_board = fractions * _coverage(region, cells, level)
        return Texels(box, on_board.astype(np.uint16), FULL)

    return Pyramid(in_view.grown(2), count, read, keep=in_view.area < _MOST_KEPT_CELLS)


def _coverage(region: Region, corners: Cells, level: int) -> Array:
    """Return the fraction of each texel that is on the board, given its lower left cell.

    A `where` may have a fine pattern, so a cell in each quarter of the texel is tried. They are
    scattered at random, since a regular grid could fall on only one phase of the pattern.
    """
    if region.where is None or not level:
        return region.contains(corners)
    from render.formulas.noise import random_at

    half = 1 << level - 1
    x, y = corners[..., 0], corners[..., 1]
    hits = np.zeros(x.shape)
    for quarter, offset in enumerate(Box(0, 0, 2, 2).cells().reshape(-1, 2)):
        scatter = np.stack([random_at(x, y, 2 * quarter + axis) for axis in (1, 2)], axis=-1)
        hits += region.contains(corners + half * offset + (half * scatter).astype(np.int64))
    return hits / 4
