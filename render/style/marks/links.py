from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Self

from render.base import limits
from render.base.lattices import Cell, Cells, Lattice
from render.base.lazy import Array, np
from render.draw.shapes import Ribbon, Shape
from render.schema.containers import Nullable
from render.schema.sections import setting
from render.sim.pieces import Piece, PieceType
from render.sim.run import Simulation
from render.style.layers import costs
from render.style.layers.costs import Workload
from render.style.layers.data_layer import DataLayer
from render.style.layers.layer import (
    MarkContext,
    Traits,
)
from render.style.layers.lines import LineStyle, RouteSection
from render.style.samples import RouteSamples, Samples, TableSamples
from render.style.scales.channels import WIDTH_CHANNEL, Scale


class LinksMark(DataLayer):
    """A line between each two squares of one owner that are one piece apart.

    A link starts on the earlier square, and `where` must be true on both. Its `direction` is
    under half a turn.
    """

    width: float | Scale = setting(WIDTH_CHANNEL, 0.12, "Of each line.", "cells")
    piece: Piece | None = setting(
        Nullable(PieceType(), "auto"),
        None,
        "auto is the owner's. A rider links each square to the next along its lines.",
    )

    def fitted_to(self, simulation: Simulation) -> Self:
        self._refuse_too_many(simulation, simulation.fewest_steps)
        return self.with_default_colour()

    @property
    def traits(self) -> Traits:
        return super().traits._replace(draws_lines=True)

    def _most_links(self, simulation: Simulation, squares: int) -> float:
        lattice = simulation.board.numbering.lattice
        pieces = [self.piece or player.piece for player in simulation.players]
        return squares * max(
            len(own.leaps(lattice)) / 2 + len(own.lines(lattice)) for own in pieces
        )

    def _refuse_too_many(self, simulation: Simulation, squares: int) -> None:
        fix = "use a smaller board; links read best up to about 100 squares across"
        limits.LINKS.enforce(self._most_links(simulation, squares), fix, self.place("mark"))

    @property
    def _style(self) -> LineStyle:
        assert self.color is not None
        opacity = self.opacity if isinstance(self.opacity, Scale) else None
        return LineStyle(self.color, self.width, opacity)

    def workload(self, context: MarkContext) -> Workload:
        run = context.run
        self._refuse_too_many(run.simulation, run.steps)
        links = self._most_links(run.simulation, run.steps)
        yield costs.TABLE_ROW, run.unbuilt_rows
        yield costs.LINK, links
        yield from self._style.workload(links)

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        self._refuse_too_many(context.run.simulation, context.run.steps)
        table = context.run_samples.rows
        is_drawn = self.is_drawn(table)
        links = context.cached(_find_links, table, is_drawn, context.rows.start, self.piece)
        shown = int(np.searchsorted(links.steps[1::2], context.rows.stop))
        if not shown:
            return
        stretch = RouteSection(links, 0, 2 * shown - 1, np.arange(len(links)) % 2 == 0)
        if self._style.is_ribbon:
            yield Ribbon(self._style.arcs(stretch, context.theme))
        else:
            yield self._style.strokes(stretch, context.theme)


def _find_links(
    table: TableSamples, is_drawn: Array, first_row: int, piece: Piece | None
) -> _Links:
    """Find every link from `first_row` on, in the order in which the links are completed.

    `is_drawn` has an entry for each row. With no `piece`, each player's own piece is used.
    """
    rows = table.first_visits(np.arange(first_row, len(table)))
    rows = rows[is_drawn[rows]]
    pairs = [np.zeros((0, 2), int)]
    for number, player in enumerate(table.run.simulation.players):
        players_rows = rows[table.players[rows] == number]
        found = _pairs(table.cells[players_rows], piece or player.piece, table.lattice)
        pairs += [np.sort(players_rows[pair], axis=1) for pair in found]
    # A rider's link may also be one of its leaps, so repeats are removed.
    codes = np.unique(np.concatenate(pairs) @ np.array([1, len(table)]))
    later, earlier = np.divmod(codes, len(table))
    return _Links(table, np.stack([earlier, later], axis=1).ravel())


def _pairs(cells: Cells, piece: Piece, lattice: Lattice) -> Iterator[Array]:
    """Arrays of pairs of places in `cells`."""
    from render.sim.analysis.patches import NONE, CellIndex

    index = CellIndex(cells)
    for leap in piece.leaps(lattice):
        if leap > (0, 0):
            others = index.find(cells + leap)
            yield np.stack([np.arange(len(cells)), others], axis=1)[others != NONE]
    for line in piece.lines(lattice):
        yield _next_along(cells, line)


def _next_along(cells: Cells, line: Cell) -> Array:
    which_line = cells @ np.array([line[1], -line[0]])
    order = np.lexsort((cells @ np.array(line), which_line))
    return np.asarray(np.stack([order[:-1], order[1:]], axis=1)[np.diff(which_line[order]) == 0])


class _Links(RouteSamples):
    """A route along each link in turn. Its moves from one link to the next are not drawn."""

    def spanned_by(self, fields: Collection[str]) -> Samples:
        return self if "direction" in fields else self.table

    def on_some_moves(self, moves: Array, fractions: tuple[float, ...]) -> Samples:
        return super().on_some_moves(moves - moves % 2, fractions)

    @cached_property
    def directions(self) -> Array:
        return np.repeat(np.round(self.headings()[::2], 12) % 0.5, 2)
