"""The `links` mark: lines between the squares of one owner that are a move apart.

All the links are strung together into one route, which goes along the first link, jumps to the
second link, and so on. The jumps are left undrawn. So links are styled and drawn by the same code
as a path, and a reveal shows the start of that route.
"""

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
from render.style.layers.layer import MarkContext, Traits
from render.style.layers.lines import LineStyle, RouteSection
from render.style.samples import RouteSamples, Samples, TableSamples
from render.style.scales.channels import WIDTH_CHANNEL, Scale


class LinksMark(DataLayer):
    """A line between every two squares of one owner that are one move of a piece apart.

    A link starts on the earlier of its squares, and `where` must be true on both of them. Its
    `direction` is less than half a turn. In a colouring, squares are linked whatever their values,
    and `where: value == 0` picks those of one value.
    """

    width: float | Scale = setting(WIDTH_CHANNEL, 0.12, "The width of each link.", "cells")
    piece: Piece | None = setting(
        Nullable(PieceType(), "auto"),
        None,
        "The piece whose moves link the squares. auto is each owner's piece. A rider links each "
        "square to the next one along each of its lines. A one-way move links its two squares all "
        "the same. In a cycle, each square has the moves of the first piece that stood on it.",
    )

    @property
    def traits(self) -> Traits:
        return super().traits._replace(draws_lines=True)

    def fitted_to(self, simulation: Simulation) -> Self:
        self._refuse_too_many(simulation, simulation.fewest_steps)
        return self.with_default_colour()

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
        route = context.cached(_find_links, table, is_drawn, context.rows.start, self.piece)
        # A link shows once the later of its two squares is revealed.
        later_rows = route.steps[1::2]
        shown_count = int(np.searchsorted(later_rows, context.rows.stop))
        if not shown_count:
            return
        is_link = np.arange(len(route)) % 2 == 0
        section = RouteSection(route, 0, 2 * shown_count - 1, is_link)
        if self._style.is_ribbon:
            yield Ribbon(self._style.arcs(section, context.theme, context.view.is_vector))
        else:
            yield self._style.strokes(section, context.theme)

    @property
    def _style(self) -> LineStyle:
        assert self.color is not None
        opacity = self.opacity if isinstance(self.opacity, Scale) else None
        return LineStyle(self.color, self.width, opacity)

    def _most_links(self, simulation: Simulation, squares: int) -> float:
        """Return an upper bound on the number of links among this many squares."""
        lattice = simulation.board.numbering.lattice
        pieces = [self.piece or player.piece for player in simulation.players]
        return squares * max(_links_per_square(piece, lattice) for piece in pieces)

    def _refuse_too_many(self, simulation: Simulation, squares: int) -> None:
        fix = "use a smaller board; links read best up to about 100 squares across"
        limits.LINKS.enforce(self._most_links(simulation, squares), fix, self.place("mark"))


class _LinkRoute(RouteSamples):
    """A route along each link in turn. Its even moves are the links, and its odd moves jumps."""

    def domain_for(self, fields: Collection[str]) -> Samples:
        return self if "direction" in fields else self.table

    def on_some_moves(self, moves: Array, fractions: tuple[float, ...]) -> Samples:
        # A jump is never drawn, so the link before it is read in its place.
        return super().on_some_moves(moves - moves % 2, fractions)

    @cached_property
    def directions(self) -> Array:
        # A link has the same direction from either end. Rounding first makes half a turn wrap to 0.
        link_headings = np.round(self.move_headings()[::2], 12) % 0.5
        return np.repeat(link_headings, 2)


def _find_links(
    table: TableSamples, is_drawn: Array, first_row: int, piece: Piece | None
) -> _LinkRoute:
    """Find every link from `first_row` on, in the order in which the links are completed.

    `is_drawn` has an entry for each row. With no `piece`, each player's own piece is used.
    """
    rows = table.first_visits(np.arange(first_row, len(table)))
    rows = rows[is_drawn[rows]]
    row_pairs = [np.zeros((0, 2), int)]
    for index, player in enumerate(table.run.simulation.players):
        players_rows = rows[table.players[rows] == index]
        cells = table.cells[players_rows]
        its_piece = piece or player.piece
        if its_piece.cycle:
            turns = table.run.turn_numbers[players_rows]
            found = _pairs_in_cycle(cells, turns, its_piece, table.lattice)
        else:
            found = _linked_pairs(cells, its_piece, table.lattice)
        for pairs in found:
            row_pairs.append(np.sort(players_rows[pairs], axis=1))
    # Each pair is coded as one number, to sort the pairs by their later rows and to remove repeats.
    # There are repeats if a rider's link is also one of its leaps, or if two pieces of a cycle
    # attack each other.
    codes = np.unique(np.concatenate(row_pairs) @ np.array([1, len(table)]))
    later, earlier = np.divmod(codes, len(table))
    return _LinkRoute(table, np.stack([earlier, later], axis=1).ravel())


def _links_per_square(piece: Piece, lattice: Lattice) -> int:
    """Return an upper bound on the links that a piece makes for each of its squares."""
    if piece.cycle:
        return max(len(phase.leaps(lattice)) for phase in piece.cycle)
    return len(_undirected_leaps(piece, lattice)) + len(piece.lines(lattice))


def _undirected_leaps(piece: Piece, lattice: Lattice) -> set[Cell]:
    """Return a piece's leaps, with a leap and its reverse as one: they link the same pairs."""
    return {max((dx, dy), (-dx, -dy)) for dx, dy in piece.leaps(lattice)}


def _pairs_in_cycle(cells: Cells, turns: Array, piece: Piece, lattice: Lattice) -> Iterator[Array]:
    """Yield N × 2 indices, which pair each cell with those that its phase of a cycle attacks."""
    from render.sim.analysis.patches import NONE, CellIndex

    index = CellIndex(cells)
    for number, phase in enumerate(piece.cycle):
        attackers = np.flatnonzero(turns % len(piece.cycle) == number)
        for leap in phase.leaps(lattice):
            others = index.find(cells[attackers] + leap)
            yield np.stack([attackers, others], axis=1)[others != NONE]


def _linked_pairs(cells: Cells, piece: Piece, lattice: Lattice) -> Iterator[Array]:
    """For each of a piece's leaps and lines, yield N × 2 indices of the cells that it links."""
    from render.sim.analysis.patches import NONE, CellIndex

    index = CellIndex(cells)
    for leap in _undirected_leaps(piece, lattice):
        others = index.find(cells + leap)
        pairs = np.stack([np.arange(len(cells)), others], axis=1)
        yield pairs[others != NONE]
    for direction in piece.lines(lattice):
        yield _neighbours_along(cells, direction)


def _neighbours_along(cells: Cells, direction: Cell) -> Array:
    """Return N × 2 indices, which pair each cell with the next one on its line in a direction."""
    line_of_cell = cells @ np.array([direction[1], -direction[0]])
    position_on_line = cells @ np.array(direction)
    order = np.lexsort((position_on_line, line_of_cell))
    pairs = np.stack([order[:-1], order[1:]], axis=1)
    is_same_line = np.diff(line_of_cell[order]) == 0
    return np.asarray(pairs[is_same_line])
