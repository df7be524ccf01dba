from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from typing import Self, TypeVar

from render import limits
from render.cache import Cache
from render.colour import Colour, Rgba
from render.draw.shapes import Grid, Instances, Outline, Shape
from render.lattices import Box
from render.lazy import Array, np
from render.machine import require_memory
from render.schema.colours import ColourKind
from render.schema.containers import ListOf, Maybe
from render.schema.scalars import Word
from render.schema.sections import key
from render.sim.run import Rows, Simulation
from render.style import channels, costs
from render.style.channels import WIDTH_CHANNEL, WidthScale
from render.style.context import MarkContext
from render.style.layer import DataLayer
from render.style.samples import Samples
from render.style.subject import BoardSamples

T = TypeVar("T")


class Cells(DataLayer):
    """Filled squares or hexagons: the visited or taken ones, or the board itself."""

    width: float | WidthScale = key(WIDTH_CHANNEL, 1, "Below 1, gaps open between them.", "cells")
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
        if self.shows_board:
            return super().reads_rows(in_full)
        return not (in_full and by_faction and self.width == 1)

    def idle_keys(self) -> dict[str, str]:
        if not self.shows_board:
            return {"shades": "they are the chequer of the board, which needs of: board"}
        if "color" in self.scales:
            return {"shades": "the colour follows a field, and so there is no chequer"}
        if self.shades:
            return {"color": "shades are the chequer's colours in its place"}
        return {}

    def fitted_to(self, simulation: Simulation) -> Self:
        fitted = super().fitted_to(simulation)
        return fitted if self.shows_board else fitted.with_natural_colour(simulation)

    def memory_bytes(self, context: MarkContext, is_recorded: bool) -> float:
        is_recorded = is_recorded and self.width != 1  # whole cells are one image
        if self.shows_board and (self.scales or self.width != 1):
            squares = self._drawn_box(context).area
            return costs.SAMPLE * squares + self._items_bytes(squares, is_recorded)
        if self.reads_rows(in_full=context.rows == slice(0, context.run.steps)):
            return super().memory_bytes(context, is_recorded)
        return 0

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        from render.draw.grids import ByChannel
        from render.style.boards import owners

        run = context.run
        rows = context.rows
        if self.shows_board:
            if board := self._board(context):
                yield board
        elif run.territory and not self.reads_rows(in_full=rows == slice(0, run.steps)):
            pyramid = context.subject.cache.get("owners", lambda: owners(run))
            colours = self.colours(context, context.subject.players, slice(None))
            yield Grid(run.lattice, ByChannel(pyramid, colours))
        elif rows.start < rows.stop:
            look = (self, rows.start, rows.stop, context.theme)
            yield _latest(context, look, lambda: self._visited(context))

    def _board(self, context: MarkContext) -> Shape | None:
        from render.draw.grids import ByChannel
        from render.style.boards import chequer

        run = context.run
        shades = self._shades(context)
        if not self.scales and self.width == 1:
            box = context.board_in_view
            pyramid = _latest(context, box, lambda: chequer(run.region, box))
            return Grid(run.lattice, ByChannel(pyramid, shades))
        box = self._drawn_box(context)
        fields = frozenset(self.fields)

        def find() -> BoardSamples:
            task = f"drawing each of {box.area:,} squares"
            require_memory(self.memory_bytes(context, False), task, "use a smaller camera.span")
            return context.subject.squares(box.cells().reshape(-1, 2), fields)

        board = _latest(context, (box, fields), find)
        if not len(board):
            return None
        auto = shades[run.lattice.chequer(board.cells)]
        # A constant colour is already in the shades.
        layer = self if "color" in self.scales else self.replace(color=None)
        colours = layer.colours(context, board, slice(None), auto)
        return self._each(context, board, board.cells, slice(None), colours)

    def _drawn_box(self, context: MarkContext) -> Box:
        """The squares in view, and enough more that a camera can move a little within them."""
        run = context.run
        widest = max(self.width.range) if isinstance(self.width, WidthScale) else self.width
        box = context.board_in_view.grown(int(widest)).coarser(3).finer(3).within(run.region.bounds)
        reached = Box.around(run.hull)
        if not context.subject.occupied_fields.isdisjoint(self.fields):
            return box.within(reached)
        if box.area > limits.BOARD_CELLS.most and not run.region.finite:
            context.notices.append(
                f"more than {limits.BOARD_CELLS.most:,} squares are in view, so {self.title} "
                "draws only those near the simulation: use a smaller camera.span"
            )
            return box.within(Box(0, 0, 1, 1).grown(max(map(abs, reached))))
        return box

    def _visited(self, context: MarkContext) -> Shape:
        samples = context.subject.rows
        rows = np.arange(context.rows.start, context.rows.stop)
        if context.run.routes:  # a walk that backtracks comes to a square again
            rows = samples.first_visits(rows)
        colours = self.colours(context, samples, rows)
        return self._each(context, samples, context.run.table.cells, rows, colours)

    def _each(
        self, context: MarkContext, samples: Samples, cells: Array, rows: Rows, colours: Rgba
    ) -> Shape:
        from render.draw.grids import ByCell

        lattice = context.run.lattice
        if self.width == 1:
            return Grid(lattice, ByCell(cells[rows], colours))
        widths = channels.read(self.width, samples, context.theme)[rows]
        cells_drawn = Instances.of(
            Outline.polygon(lattice.corners), samples.points[rows], widths, colours
        )
        return cells_drawn._replace(may_overlap=bool(widths.max() > 1))

    def _shades(self, context: MarkContext) -> Rgba:
        count = 2 + context.run.lattice.skew
        if self.shades:
            return np.array([self.shades[i % len(self.shades)] for i in range(count)], np.uint8)
        if isinstance(self.color, Colour):
            return channels.faded(np.array(self.color, np.uint8), np.linspace(0.35, 1, count))
        return channels.faded(np.array(context.theme.ink, np.uint8), np.linspace(0.04, 0.14, count))


def _latest(context: MarkContext, look: Hashable, make: Callable[[], T]) -> T:
    """Pyramids are large, so each layer keeps only its latest."""
    own = context.subject.cache.get(("cells", context.group_id), lambda: Cache(1))
    return own.get(look, make)
