"""The samples of one run, which all the frames reuse, and the samples of its board."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property
from itertools import islice

from render.base import limits
from render.base.cache import Cache, cached_method
from render.base.lattices import Box, Cells
from render.base.lazy import Array, np
from render.base.resources import require_memory
from render.sim.analysis.extent import BoardExtent, board_extent
from render.sim.analysis.lookup import BoardLookup
from render.sim.labelling import NO_LABEL
from render.sim.run import Feature, Run
from render.style.samples import PlayerSamples, Samples, SquareSamples, TableSamples
from render.style.scales.fields import FIELDS, occupant_fields, owner_fields

_BYTES_PER_SAMPLE = 200
# A larger board is surveyed on a grid with this many squares on each side.
_SURVEYED_SIDE = 701
# The survey also takes every square that is within this many cells of the origin.
_SURVEYED_CENTRE = 100


class RunSamples:
    """A finished run, with the sets of samples that its layers read fields on.

    Each set is made when it is first asked for, and is then kept for all the frames. `cache` holds
    the layers' own costly results.
    """

    def __init__(self, run: Run) -> None:
        self.run = run
        self.lookup = BoardLookup(run)
        self.cache = Cache(2 * limits.LAYERS.most)
        # The fields that have a value only on a square that was visited, or that holds a piece.
        self.occupied_fields = occupant_fields(run.simulation)

    @cached_property
    def rows(self) -> TableSamples:
        """One sample for each row of the run's table."""
        return TableSamples(self.lookup)

    def first_rows(self, count: int) -> Samples:
        """Return at least the first `count` of `rows`, without building all of a huge table.

        Only the points and the players of these samples may be read.
        """
        # The count is rounded up to a power of two, so that a reveal seldom asks for more.
        return self._first_rows(1 << count.bit_length())

    @cached_method(2)
    def _first_rows(self, count: int) -> Samples:
        table = self.run.first_rows(count)
        if len(table.players) >= self.run.steps:
            return self.rows
        samples = Samples(self.run.lattice, self.run.lattice.to_plane(table.cells))
        samples.players = table.players
        return samples

    @cached_property
    def players(self) -> PlayerSamples:
        """One stand-in sample for each player."""
        return PlayerSamples(self.run)

    @cached_property
    def extent(self) -> BoardExtent:
        """The part of the board that stands for all of it, since it may be endless."""
        return board_extent(self.run)

    @property
    def board_end(self) -> int:
        """The index just past the last square of `extent`."""
        return self.extent.end

    @cached_property
    def board_cells(self) -> Cells:
        """The cells of `extent`, in the order of their labels."""
        end = self.board_end
        fix = "draw the board only where it is small"
        require_memory(end * _BYTES_PER_SAMPLE, f"drawing each of {end:,} squares", fix)
        return self.extent.region.squares_between(0, end).cells

    @cached_property
    def spiral(self) -> SpiralSamples:
        """The route through all the squares of the board, in the order of their labels."""
        return SpiralSamples(self, self.board_cells)

    @cached_property
    def survey(self) -> BoardSamples:
        """The whole board if it is small, or else enough of it to find the range of a field."""
        if self.board_end <= _SURVEYED_SIDE**2:
            return BoardSamples(self, self.board_cells)
        region = self.extent.region
        origin = Box(0, 0, 1, 1)
        box = region.bounds
        if region.has_rings:
            box = box.within(origin.grown(region.numbering.ring_of(self.board_end - 1)))
        left, bottom, right, top = box
        x = np.linspace(left, right - 1, _SURVEYED_SIDE).round()
        y = np.linspace(bottom, top - 1, _SURVEYED_SIDE).round()
        grid = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2).astype(np.int64)
        centre = origin.grown(_SURVEYED_CENTRE).cells().reshape(-1, 2)
        cells = np.concatenate([grid, centre])
        if region.where:  # The grid may miss all the squares of a sparse board.
            first_squares = islice(region.batches(stop=self.board_end), 1)
            cells = np.concatenate([cells, *(squares.cells for squares in first_squares)])
        cells = cells[region.contains(cells)]
        return _Survey(self, cells[region.labelling.indices(cells) < self.board_end])

    def squares(self, cells: Cells, fields: Collection[str]) -> BoardSamples:
        """Return samples on those of `cells` that are on the board.

        Empty squares are left out if any of `fields` has no value on an empty square.
        """
        squares = BoardSamples(self, cells[self.run.region.contains(cells)])
        if self.occupied_fields.isdisjoint(fields):
            return squares
        return BoardSamples(self, squares.cells[squares.occupied])


class BoardSamples(SquareSamples):
    """Samples on any squares of the board, whether or not the run reached them.

    The values that come from the run, such as `steps`, are valid only on `occupied` squares.
    """

    def __init__(self, run_samples: RunSamples, cells: Cells) -> None:
        run = run_samples.run
        super().__init__(run_samples.lookup, cells, run.lattice.to_plane(cells))
        self.run_samples = run_samples
        self.labels = run.board.labels_of(cells)

    def domain_for(self, fields: Collection[str]) -> Samples:
        if self.run_samples.occupied_fields.isdisjoint(fields):
            return self.run_samples.survey
        if owner_fields().issuperset(fields):
            return self.run_samples.players
        return self.run_samples.rows

    def lacks(self, field: str) -> Array | None:
        if field in self.run_samples.occupied_fields:
            return ~self.occupied
        return super().lacks(field)

    @cached_property
    def occupied(self) -> Array:
        """Whether each square was visited, or holds a piece."""
        return self.lookup.is_occupied(self.labels, self.cells)

    @cached_property
    def steps(self) -> Array:
        return self.lookup.first_rows(self.labels)

    @cached_property
    def players(self) -> Array:
        return np.asarray(np.maximum(self.lookup.owners(self.cells), 0))

    @cached_property
    def directions(self) -> Array:
        if self.run.simulation.offers(Feature.MOVES):
            return np.asarray(self.run_samples.rows.directions[self.steps])
        # With no moves, the direction is towards the square that has the next label.
        board = self.run.board
        next_labels = board.labels_at(board.indices_of(self.labels) + 1)
        next_labels = np.where(next_labels == NO_LABEL, self.labels, next_labels)
        next_points = self.lattice.to_plane(board.cells_of(next_labels))
        x, y = (next_points - self.points).T
        return self.lattice.heading(x, y)


class _Survey(BoardSamples):
    """A selection of the squares of a large board, which stands for all of them."""

    @property
    def population(self) -> int:
        return self.run_samples.board_end


class SpiralSamples(BoardSamples):
    """The route through the squares in the order of their labels.

    Its steps, directions and walkers describe this route, and not the run.
    """

    def __init__(self, run_samples: RunSamples, cells: Cells) -> None:
        super().__init__(run_samples, cells)
        self.steps = self.run.board.indices_of(self.labels)

    def domain_for(self, fields: Collection[str]) -> Samples:
        return self

    def lacks(self, field: str) -> Array | None:
        # This route visits every square, but does not give any square an owner.
        definition = FIELDS[field]
        if definition.needs_occupant and not definition.depends_only_on_owner:
            return None
        return super().lacks(field)

    @property
    def walkers(self) -> Array:
        return np.zeros(len(self))

    @cached_property
    def directions(self) -> Array:
        return self.move_headings()
