"""Samples: the points at which a channel is read, with what is known about each.

Every array has one entry for each sample. Most are worked out only when a field asks for them.
"""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property

from render.cache import Cache
from render.draw.curve import Curve, on_each_move
from render.lattices import Lattice, Points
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

    def spanned_by(self, fields: Collection[str]) -> Samples:
        """The samples that the automatic domain of a formula of these fields spans."""
        return self

    @property
    def population(self) -> int:
        """How many samples these stand for."""
        return len(self)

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
        return self.lattice.heading(x, y)

    def on_moves(self, shares: tuple[float, ...]) -> Samples:
        """The samples at each of these shares of each move, move by move."""
        return self.cache.get(shares, lambda: _OnMoves(self, slice(None), shares))

    def on_some_moves(self, moves: Array, shares: tuple[float, ...]) -> Samples:
        return _OnMoves(self, moves, shares)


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

    @cached_property
    def _by_label(self) -> tuple[Array, Array]:
        labels, first_rows = np.unique(self.labels, return_index=True)
        return labels, first_rows

    def first_rows(self, labels: Array) -> Array:
        """For each label, the first row that is on its square, or -1."""
        known, rows = self._by_label
        nearest = np.minimum(np.searchsorted(known, labels), len(known) - 1)
        return np.where(known[nearest] == labels, rows[nearest], -1)


class PlayerSamples(Samples):
    """A stand-in for each player, for channels that depend on nothing else."""

    def __init__(self, run: Run) -> None:
        count = len(run.simulation.players)
        super().__init__(run.lattice, np.zeros((count, 2)))
        self.players = np.arange(count)


class _Route(Samples):
    def __init__(self, table: TableSamples, rows: Rows) -> None:
        super().__init__(table.lattice, table.points[rows])
        self.table = table
        self.labels = table.labels[rows]
        self.steps = table.steps[rows]
        self.players = table.players[rows]

    def spanned_by(self, fields: Collection[str]) -> Samples:
        return self.table


class _OnMoves(Samples):
    def __init__(self, route: Samples, moves: Rows, shares: tuple[float, ...]) -> None:
        super().__init__(route.lattice, on_each_move(route.points, shares, moves))
        self.route = route
        self.moves = moves
        self.shares = shares

    def spanned_by(self, fields: Collection[str]) -> Samples:
        return self.route.spanned_by(fields)

    @cached_property
    def labels(self) -> Array:
        return on_each_move(self.route.labels, self.shares, self.moves)

    @cached_property
    def steps(self) -> Array:
        return on_each_move(self.route.steps, self.shares, self.moves)

    @cached_property
    def players(self) -> Array:
        return np.repeat(self.route.players[:-1][self.moves], len(self.shares))

    @cached_property
    def directions(self) -> Array:
        return np.repeat(self.route.directions[:-1][self.moves], len(self.shares))
