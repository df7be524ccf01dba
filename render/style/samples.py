"""Samples: the points at which a channel is read, with what is known about each.

Every array has one entry for each sample. Most are worked out only when a field asks for them.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import cached_property
from typing import TypeVar, TypeVarTuple

from render.base.cache import Cache, cached_method
from render.base.lattices import Cells, Lattice, Points
from render.base.lazy import Array, np
from render.draw.geometry.curve import STRAIGHT, Bend, Curve
from render.sim.analysis.lookup import BoardLookup
from render.sim.run import Feature, Rows, Run

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class Samples:
    """Points in order. Unless a subclass knows better, each is a move on from the one before."""

    def __init__(self, lattice: Lattice, points: Points) -> None:
        self.lattice = lattice
        self.points = points
        self.cache = Cache(12)

    def __len__(self) -> int:
        return len(self.points)

    def cached(self, function: Callable[[Samples, *Arguments], T], *arguments: *Arguments) -> T:
        """Return `function(self, *arguments)`, which is computed once for recent arguments."""
        return self.cache.call(self, function, *arguments)

    def spanned_by(self, fields: Collection[str]) -> Samples:
        """The samples that the automatic domain of a formula of these fields spans."""
        return self

    def lacks(self, field: str) -> Array | None:
        """Which have no value of a field, if any may not."""
        return None

    def of_squares(self, read: Callable[[SquareSamples], Array]) -> Array:
        """A value that only whole squares have. Along a move it goes from one to the next."""
        raise NotImplementedError

    def judged(self, verdict: Callable[[Samples], Array]) -> Array:
        """A verdict on each. That on a move is the one at its start."""
        return verdict(self)

    @property
    def population(self) -> int:
        """How many samples these stand for."""
        return len(self)

    @cached_property
    def curve(self) -> Curve:
        return Curve(self.points)

    @cached_property
    def move_ends(self) -> tuple[Points, Points]:
        return self.points[:-1], self.points[1:]

    def bent(self, bend: Bend) -> Curve:
        if bend == STRAIGHT:
            return self.curve
        return self._bent(bend)

    @cached_method(3)
    def _bent(self, bend: Bend) -> Curve:
        return self.curve.bent(bend)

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
        return self.headings()

    def headings(self) -> Array:
        """In turns, of the move that leaves each sample; the last has the one that reaches it."""
        x, y = self.curve.tangent(np.arange(len(self))).T
        return self.lattice.heading(x, y)

    def on_moves(self, fractions: tuple[float, ...]) -> Samples:
        """The samples at each of these shares of each move, move by move."""
        return self.cached(_on_every_move, fractions)

    def on_some_moves(self, moves: Array, fractions: tuple[float, ...]) -> Samples:
        return _OnMoves(self, moves, fractions)

    def on_curve(self, curve: Curve, moves: Array, t: Array) -> Samples:
        """At each t of a curve that follows these samples. Each is part of one of `moves`."""
        return _OnCurve(self, curve, moves, t)


def _on_every_move(route: Samples, fractions: tuple[float, ...]) -> Samples:
    return _OnMoves(route, slice(None), fractions)


class SquareSamples(Samples):
    """Samples that are each in the middle of a cell."""

    def __init__(self, lookup: BoardLookup, cells: Cells, points: Points) -> None:
        super().__init__(lookup.run.lattice, points)
        self.lookup = lookup
        self.run = lookup.run
        self.cells = cells

    def of_squares(self, read: Callable[[SquareSamples], Array]) -> Array:
        return read(self)

    def lacks(self, field: str) -> Array | None:
        return np.isnan(self.lookup.data(self.labels)) if field == "data" else None

    @property
    def walkers(self) -> Array:
        if not self.run.simulation.offers(Feature.MOVES):
            return np.zeros(len(self))
        return np.asarray(self.run.table.players[self.steps])


class TableSamples(SquareSamples):
    """One for each row of a run's table."""

    def __init__(self, lookup: BoardLookup) -> None:
        run = lookup.run
        super().__init__(lookup, run.table.cells, run.points)
        self.labels = run.table.labels
        self.players = run.table.players

    @cached_property
    def routes(self) -> list[Samples]:
        """Each walker's own."""
        if len(self.run.routes) == 1:
            return [self]
        return [RouteSamples(self, rows) for rows in self.run.routes]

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


class RouteSamples(Samples):
    """A line through some rows of the table."""

    def __init__(self, table: TableSamples, rows: Rows) -> None:
        super().__init__(table.lattice, table.points[rows])
        self.table = table
        self.rows = rows
        self.labels = table.labels[rows]
        self.steps = table.steps[rows]
        self.players = table.players[rows]

    def spanned_by(self, fields: Collection[str]) -> Samples:
        return self.table

    def of_squares(self, read: Callable[[SquareSamples], Array]) -> Array:
        return np.asarray(read(self.table)[self.rows])

    def lacks(self, field: str) -> Array | None:
        lacking = self.table.lacks(field)
        return None if lacking is None else lacking[self.rows]


class _OnTheWay(Samples):
    """Samples between the squares of a route."""

    def __init__(self, route: Samples, points: Points) -> None:
        super().__init__(route.lattice, points)
        self.route = route

    def _from_start(self, values: Array) -> Array:
        """From a value on each square, that of the square which each sample's move leaves."""
        raise NotImplementedError

    def _between(self, values: Array) -> Array:
        raise NotImplementedError

    def spanned_by(self, fields: Collection[str]) -> Samples:
        return self.route.spanned_by(fields)

    def lacks(self, field: str) -> Array | None:
        lacking = self.route.lacks(field)
        return None if lacking is None else self._from_start(lacking)

    def of_squares(self, read: Callable[[SquareSamples], Array]) -> Array:
        values = self.route.of_squares(read).astype(np.float64)
        between = self._between(values)
        if np.isnan(values).any():  # a move to a square with no value keeps that of its start
            return np.where(np.isnan(between), self._from_start(values), between)
        return between

    def judged(self, verdict: Callable[[Samples], Array]) -> Array:
        return self._from_start(verdict(self.route))

    @cached_property
    def labels(self) -> Array:
        return self._between(self.route.labels)

    @cached_property
    def steps(self) -> Array:
        return self._between(self.route.steps)

    @cached_property
    def players(self) -> Array:
        return self._from_start(self.route.players)

    @cached_property
    def directions(self) -> Array:
        return self._from_start(self.route.directions)


class _OnMoves(_OnTheWay):
    def __init__(self, route: Samples, moves: Rows, fractions: tuple[float, ...]) -> None:
        self.moves = moves
        self.fractions = fractions
        super().__init__(route, self._between(route.points))

    def _from_start(self, values: Array) -> Array:
        return np.repeat(values[:-1][self.moves], len(self.fractions))

    def _between(self, values: Array) -> Array:
        starts = values[:-1][self.moves]
        changes = values[1:][self.moves] - starts
        along = np.reshape(self.fractions, (-1, *[1] * (values.ndim - 1)))
        return np.asarray(starts[:, None] + along * changes[:, None]).reshape(-1, *values.shape[1:])


class _OnCurve(_OnTheWay):
    def __init__(self, route: Samples, curve: Curve, moves: Array, t: Array) -> None:
        super().__init__(route, curve.point(t))
        self.along = curve
        self.moves = moves
        self.t = t

    def _from_start(self, values: Array) -> Array:
        return np.asarray(values[self.moves])

    def _between(self, values: Array) -> Array:
        starts = values[self.moves]
        return np.asarray(starts + (values[self.moves + 1] - starts) * (self.t - self.moves))

    @cached_property
    def directions(self) -> Array:
        if self.along is self.route.curve:
            return self._from_start(self.route.directions)
        x, y = self.along.tangent(self.t, arriving=self.t > self.moves).T
        return self.lattice.heading(x, y)
