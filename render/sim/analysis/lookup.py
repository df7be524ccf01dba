"""What a finished run says about any square: its visits, owner, attackers and patch."""

from __future__ import annotations

from functools import cached_property

from render.base import limits
from render.base.lattices import Box, Cells
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.base.progress import listener
from render.base.resources import require_memory
from render.sim.analysis.patches import NONE, patches_of
from render.sim.run import Run
from render.sim.tables.data import look_up_sorted

# Cells that fill less than one part in this many of their box are looked up one by one.
_SCATTERED = 50


class _Occupied(NamedTuple):
    """The squares that have a row in the table, in rising order of their labels."""

    labels: Array
    first_rows: Array
    visits: Array


class BoardLookup:
    """Answers questions about N squares of a run at once, given their labels or their cells."""

    def __init__(self, run: Run) -> None:
        self.run = run

    @cached_property
    def _occupied(self) -> _Occupied:
        return _Occupied(*np.unique(self.run.table.labels, return_index=True, return_counts=True))

    def _look_up(self, values: Array, labels: Array, otherwise: int) -> Array:
        """Return each label's entry of `values`, which has one for each occupied square."""
        return look_up_sorted(self._occupied.labels, values, labels, otherwise)

    def first_rows(self, labels: Array) -> Array:
        """Return the first row of the table that is on each label's square, or NONE."""
        return self._look_up(self._occupied.first_rows, labels, NONE)

    def data(self, labels: Array) -> Array:
        """Return each label's value in the scene's data, or NaN where it has none."""
        data = self.run.simulation.data
        return data.at(labels) if data else np.full(len(labels), np.nan)

    def values(self, labels: Array) -> Array:
        """Return the number that the game gave each label's square, or 0 if it gave none."""
        if self.run.values is None:
            return np.zeros(len(labels), np.int64)
        rows = self.first_rows(labels)
        return np.where(rows == NONE, 0, self.run.values[rows])

    def is_occupied(self, labels: Array, cells: Cells) -> Array:
        """Return whether each square was visited or holds a piece."""
        return self.visits(labels, cells) > 0

    def visits(self, labels: Array, cells: Cells) -> Array:
        """Return each square's number of visits. A faction's piece counts as one."""
        if self.run.territory:
            return np.asarray(self.owners(cells) != NONE)
        return self._look_up(self._occupied.visits, labels, 0)

    @cached_property
    def _patch_sizes(self) -> Array:
        """The size of the patch that each occupied square is in."""
        run = self.run
        fix = "use a smaller board, or leave out the field island"
        limits.PATCH_SQUARES.enforce(run.steps, fix)
        rows = self._occupied.first_rows
        patches = patches_of(run.table.cells[rows], run.owners[rows], run.lattice)
        return np.bincount(patches)[patches]

    def islands(self, labels: Array) -> Array:
        """Return the number of squares in each label's patch, or 0 for an empty square."""
        return self._look_up(self._patch_sizes, labels, 0)

    def _pieces(self, box: Box) -> Array:
        """Return factions × rows × columns, with 1 for each piece in a box.

        This reads the territory, since a large game has no table.
        """
        territory = self.run.territory
        assert territory is not None
        task = f"looking at each of {box.area:,} squares"
        require_memory(territory.factions * box.area, task, "use a smaller board")
        return territory.tally(self.run.region, box, 0)

    def owners(self, cells: Cells) -> Array:
        """Return the index of the faction that has a piece on each cell, or NONE."""
        if self.run.territory is None or not len(cells):
            return np.full(len(cells), NONE)
        box = Box.around(cells)
        if box.area > _SCATTERED * len(cells):
            region = self.run.region
            indices = np.where(region.contains(cells), region.numbering.indices(cells), NONE)
            return self.run.territory.owners(indices)
        x = cells[:, 0] - box.left
        y = cells[:, 1] - box.bottom
        return np.asarray(self._owners_in(box).take(y * box.shape[1] + x), np.int64)

    def owners_on_grid(self, xs: Array, ys: Array) -> Array:
        """Return `owners` with a row for each of `ys` and a column for each of `xs`."""
        box = Box.around(np.array([(xs.min(), ys.min()), (xs.max(), ys.max())]))
        if box.area > _SCATTERED * len(xs) * len(ys):
            cells = np.stack(np.meshgrid(xs, ys), axis=-1)
            return self.owners(cells.reshape(-1, 2)).reshape(len(ys), len(xs))
        return self._owners_in(box).take(ys - box.bottom, axis=0).take(xs - box.left, axis=1)

    def _owners_in(self, box: Box) -> Array:
        """Return the owner of every cell of a box, or NONE, as rows × columns."""
        owners = np.full(box.shape, NONE, np.int8)
        for faction, has_piece in enumerate(self._pieces(box)):
            owners += has_piece.view(np.int8) * (faction - NONE)
        return owners

    def attackers(self, cells: Cells) -> Array:
        """Return how many factions attack each cell, from inside a window or from outside it."""
        if self.run.territory is None or not len(cells):
            return np.zeros(len(cells), np.uint8)
        return BoardLookup(self.run.with_surroundings)._count_attackers(cells)

    def _count_attackers(self, cells: Cells) -> Array:
        """Return how many factions attack each cell with the pieces in the run's region."""
        run = self.run
        counts = np.zeros(len(cells), np.uint8)
        is_window = run.region.bounds != run.board.bounds
        pieces = [player.piece for player in run.simulation.players]
        leaps = [piece.leaps(run.lattice) for piece in pieces]
        reach = max(
            (abs(step) for its_leaps in leaps for leap in its_leaps for step in leap), default=0
        )
        box = Box.around(cells).grown(reach)
        x, y = (cells - (box.left, box.bottom)).T
        for faction, has_piece in enumerate(self._pieces(box)):
            attacked = np.zeros(len(cells), bool)
            for number, phase in enumerate(pieces[faction].phases):
                if pieces[faction].cycle:
                    has_piece = self._pieces_in_phase(faction, number, box)
                for dx, dy in phase.leaps(run.lattice):
                    attacked |= has_piece[y - dy, x - dx] > 0
            for line in pieces[faction].lines(run.lattice):
                # A piece is on its own line, but does not attack its own cell.
                attacked |= self._count_on_line(faction, line, cells) > has_piece[y, x]
            if is_window and pieces[faction].rides and not attacked.all():
                listener().warn(
                    "the field attacked may be too low, since riders can attack a window from any "
                    "distance: for exact counts, use simulation.board.size in place of window"
                )
            counts += attacked
        return counts

    def _pieces_in_phase(self, faction: int, phase: int, box: Box) -> Array:
        """Return rows × columns over a box, true for a faction's pieces in one phase of a cycle."""
        run = self.run
        phases = len(run.simulation.players[faction].piece.phases)
        is_wanted = (run.table.players == faction) & (run.turn_numbers % phases == phase)
        x, y = (run.table.cells[is_wanted] - (box.left, box.bottom)).T
        rows, columns = box.shape
        inside = (x >= 0) & (x < columns) & (y >= 0) & (y < rows)
        has_piece = np.zeros(box.shape, bool)
        has_piece[y[inside], x[inside]] = True
        return has_piece

    def _count_on_line(self, faction: int, line: tuple[int, int], cells: Cells) -> Array:
        """Count a faction's pieces on the line through each cell. Nothing blocks a rider."""
        table = self.run.table
        normal = np.array([line[1], -line[0]])
        taken = np.sort(table.cells[table.players == faction] @ normal)
        lines = cells @ normal
        return np.asarray(np.searchsorted(taken, lines, "right") - np.searchsorted(taken, lines))
