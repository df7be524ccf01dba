"""A run, with what is worked out from it once for all frames; and the squares of its board."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property

from render.base import limits
from render.base.cache import Cache, cached_method
from render.base.lattices import Box, Cells
from render.base.lazy import Array, np
from render.base.resources import require_memory
from render.sim.analysis.lookup import BoardLookup
from render.sim.run import Feature, Run
from render.style.samples import PlayerSamples, Samples, SquareSamples, TableSamples
from render.style.scales.fields import occupant_fields

_BYTES_A_SAMPLE = 200
# A larger board's range of values is taken from a lattice of this many squares a side.
_SURVEYED_SIDE = 701


class RunSamples:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.lookup = BoardLookup(run)
        self.cache = Cache(2 * limits.LAYERS.most)
        # The fields that only a square with a piece on it, or one that was visited, has.
        self.occupied_fields = occupant_fields(run.simulation)

    @cached_property
    def rows(self) -> TableSamples:
        return TableSamples(self.lookup)

    def first_rows(self, count: int) -> Samples:
        """At least so many of `rows`, with only their points and their players."""
        # Rounded up to a power of two, so that a reveal seldom asks for more.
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
        return PlayerSamples(self.run)

    @cached_property
    def board_end(self) -> int:
        """The index past all of a finite board, or past the rings reached on an endless one."""
        region = self.run.region
        if region.finite:
            return region.end
        numbering = region.numbering
        highest = int(numbering.indices(self.run.hull).max())
        return numbering.count(numbering.ring_of(highest))

    @cached_property
    def board_cells(self) -> Cells:
        """In the order of their labels, up to `board_end`."""
        region = self.run.region
        end = self.board_end
        fix = "draw the board only where it is small"
        require_memory(end * _BYTES_A_SAMPLE, f"drawing each of {end:,} squares", fix)
        cells = region.numbering.cells(np.arange(end))
        return cells if region.solid else cells[region.contains(cells)]

    @cached_property
    def spiral(self) -> SpiralSamples:
        return SpiralSamples(self, self.board_cells)

    @cached_property
    def survey(self) -> BoardSamples:
        """The board, or enough of it to find the range of a field."""
        if self.board_end <= _SURVEYED_SIDE**2:
            return BoardSamples(self, self.board_cells)
        region = self.run.region
        numbering = region.numbering
        ring = numbering.ring_of(self.board_end - 1)
        left, bottom, right, top = Box(0, 0, 1, 1).grown(ring).within(region.bounds)
        x = np.linspace(left, right - 1, _SURVEYED_SIDE).round()
        y = np.linspace(bottom, top - 1, _SURVEYED_SIDE).round()
        lattice = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2).astype(np.int64)
        middle = Box(0, 0, 1, 1).grown(100).cells().reshape(-1, 2)
        cells = np.concatenate([lattice, middle])
        cells = cells[region.contains(cells)]
        return _Survey(self, cells[numbering.indices(cells) < self.board_end])

    def squares(self, cells: Cells, fields: Collection[str]) -> BoardSamples:
        """Those of the cells that are on the board, and on which all the fields have a value."""
        squares = BoardSamples(self, cells[self.run.region.contains(cells)])
        if self.occupied_fields.isdisjoint(fields):
            return squares
        return BoardSamples(self, squares.cells[squares.occupied])


class BoardSamples(SquareSamples):
    """Squares of the board. What they say of the run is true only where they are `occupied`."""

    def __init__(self, run_samples: RunSamples, cells: Cells) -> None:
        run = run_samples.run
        super().__init__(run_samples.lookup, cells, run.lattice.to_plane(cells))
        self.run_samples = run_samples
        self.labels = run.region.numbering.indices(cells) + run.simulation.board.first

    def spanned_by(self, fields: Collection[str]) -> Samples:
        if self.run_samples.occupied_fields.isdisjoint(fields):
            return self.run_samples.survey
        if set(fields) == {"faction"}:
            return self.run_samples.players
        return self.run_samples.rows

    def lacks(self, field: str) -> Array | None:
        return ~self.occupied if field in self.run_samples.occupied_fields else super().lacks(field)

    @cached_property
    def occupied(self) -> Array:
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
        # With no moves, this is the way that the numbering goes on.
        following = self.labels - self.run.simulation.board.first + 1
        x, y = (self.lattice.to_plane(self.run.region.numbering.cells(following)) - self.points).T
        return self.lattice.heading(x, y)


class _Survey(BoardSamples):
    @property
    def population(self) -> int:
        return self.run_samples.board_end


class SpiralSamples(BoardSamples):
    """The numbering's own route, whose steps and directions are its own and not the run's."""

    def __init__(self, run_samples: RunSamples, cells: Cells) -> None:
        super().__init__(run_samples, cells)
        self.steps = self.labels - self.run.simulation.board.first

    def spanned_by(self, fields: Collection[str]) -> Samples:
        return self

    def lacks(self, field: str) -> Array | None:
        return super().lacks(field) if field in ("faction", "data") else None

    @property
    def walkers(self) -> Array:
        return np.zeros(len(self))

    @cached_property
    def directions(self) -> Array:
        return self.headings()
