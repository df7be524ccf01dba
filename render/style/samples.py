"""Samples: the points at which a channel is read, with what is known about each.

Every array has one entry for each sample. Most are worked out only when a field asks for them.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property

from render.cache import Cache
from render.draw.curve import Curve, on_each_move
from render.lattices import Cells, Lattice, Points
from render.lazy import Array, np
from render.sim.run import Rows, Run


class Samples:
    """Points in order. Unless a subclass knows better, each is a move on from the one before."""

    def __init__(self, lattice: Lattice, points: Points) -> None:
        self.lattice = lattice
        self.points = points
        self.cache = Cache(12)

    def __len__(self) -> int:
        return len(self.points)

    @property
    def whole(self) -> Samples:
        """The samples that an automatic domain spans."""
        return self

    @cached_property
    def curve(self) -> Curve:
        return Curve(self.points)

    @cached_property
    def labels(self) -> Array:
        raise NotImplementedError

    @cached_property
    def steps(self) -> Array:
        return np.arange(len(self))

    @cached_property
    def players(self) -> Array:
        return np.zeros(len(self), np.uint8)

    @cached_property
    def directions(self) -> Array:
        """In turns, of the move that leaves each sample; the last has the one that reaches it."""
        x, y = self.curve.tangent(np.arange(len(self))).T
        return np.asarray(np.arctan2(y, x) / math.tau % 1)

    def on_moves(self, shares: tuple[float, ...]) -> Samples:
        """The samples at each of these shares of each move, move by move."""
        return self.cache.get(shares, lambda: _OnMoves(self, shares))


class TableSamples(Samples):
    """One for each row of a run's table."""

    def __init__(self, run: Run) -> None:
        super().__init__(run.lattice, run.points)
        self.run = run
        self.labels = run.table.labels
        self.players = run.table.players

    @cached_property
    def routes(self) -> list[Samples]:
        """Each walker's own."""
        if len(self.run.routes) == 1:
            return [self]
        return [_Route(self, rows) for rows in self.run.routes]

    @cached_property
    def directions(self) -> Array:
        if len(self.routes) <= 1:
            return super().directions
        directions = np.empty(len(self))
        for rows, route in zip(self.run.routes, self.routes, strict=True):
            directions[rows] = route.directions
        return directions

    def first_visits(self, rows: Array) -> Array:
        """Those of the rows that are the first, among them, on their squares."""
        _, firsts = np.unique(self.labels[rows], return_index=True)
        return np.asarray(rows[firsts])


class PlayerSamples(Samples):
    """A stand-in for each player, for channels that depend on nothing else."""

    def __init__(self, run: Run) -> None:
        count = len(run.simulation.players)
        super().__init__(run.lattice, np.zeros((count, 2)))
        self.players = np.arange(count)


class BoardSamples(Samples):
    """Squares of the board, whether or not anything stands on them."""

    def __init__(self, run: Run, cells: Cells, whole: Callable[[], Samples]) -> None:
        super().__init__(run.lattice, run.lattice.to_plane(cells))
        self.cells = cells
        self.steps = run.region.numbering.indices(cells)
        self.labels = self.steps + run.simulation.board.first
        self._whole = whole

    @property
    def whole(self) -> Samples:
        return self._whole()


class _Route(Samples):
    def __init__(self, table: TableSamples, rows: Rows) -> None:
        super().__init__(table.lattice, table.points[rows])
        self.table = table
        self.labels = table.labels[rows]
        self.steps = table.steps[rows]
        self.players = table.players[rows]

    @property
    def whole(self) -> Samples:
        return self.table


class _OnMoves(Samples):
    def __init__(self, route: Samples, shares: tuple[float, ...]) -> None:
        super().__init__(route.lattice, route.curve.on_each_move(shares))
        self.route = route
        self.shares = shares

    @property
    def whole(self) -> Samples:
        return self.route.whole

    @cached_property
    def labels(self) -> Array:
        return on_each_move(self.route.labels, self.shares)

    @cached_property
    def steps(self) -> Array:
        return on_each_move(self.route.steps, self.shares)

    @cached_property
    def players(self) -> Array:
        return np.repeat(self.route.players[:-1], len(self.shares))

    @cached_property
    def directions(self) -> Array:
        return np.repeat(self.route.directions[:-1], len(self.shares))
