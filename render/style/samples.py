"""Samples: the points at which fields are read, with what is known about each point.

A field is a function of a `Samples` object, so the same field can be read on the squares of a run,
on the whole board, or part of the way along each move. Each of those is a subclass:

    Samples                 any points of the plane
      PlayerSamples         one stand-in for each player
      SquareSamples         the centres of squares
        TableSamples        the squares of a run, in the order of its steps
        BoardSamples        any squares of the board (in `run_samples`)
      RouteSamples          a line through some of a run's squares
      _BetweenSquares       points along the moves of a route

Every array has one entry for each sample. Most are computed only when a field asks for them.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar, TypeVarTuple

from render.base.cache import Cache, cached_method
from render.base.lattices import Cells, Lattice, Points
from render.base.lazy import Array, np
from render.draw.geometry.curve import STRAIGHT, Bend, Curve
from render.sim.run import Feature, Rows, Run

if TYPE_CHECKING:
    from render.sim.analysis.lookup import BoardLookup

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class Samples:
    """A sequence of N points of the plane, as an N × 2 array in cells.

    By default the points are taken to be a route, with one move from each point to the next.
    """

    # Whether every sample is at the centre of a square.
    is_on_squares = False

    def __init__(self, lattice: Lattice, points: Points) -> None:
        self.lattice = lattice
        self.points = points
        self.cache = Cache(12)

    def __len__(self) -> int:
        return len(self.points)

    def cached(self, function: Callable[[Samples, *Arguments], T], *arguments: *Arguments) -> T:
        """Return `function(self, *arguments)`, which is computed once for recent arguments."""
        return self.cache.call(self, function, *arguments)

    # What fields and scales ask for.

    def domain_for(self, fields: Collection[str]) -> Samples:
        """Return the samples that give a formula of these fields its automatic domain.

        A part of a run returns the whole run, so that all its parts are coloured alike.
        """
        return self

    @property
    def population(self) -> int:
        """How many points these samples stand for. A survey stands for more than it holds."""
        return len(self)

    def lacks(self, field: str) -> Array | None:
        """Return whether each sample lacks a value of a field, or None if none can lack one."""
        return None

    def read_squares(self, read: Callable[[SquareSamples], Array]) -> Array:
        """Return, for each sample, a value that `read` can give only on whole squares.

        Along a move, the value is interpolated between the squares at the move's two ends.
        """
        raise NotImplementedError

    def satisfy(self, condition: Callable[[Samples], Array]) -> Array:
        """Return whether each sample satisfies a condition. A move is tested at its start."""
        return condition(self)

    @cached_property
    def labels(self) -> Array:
        """The number of each sample's square."""
        raise NotImplementedError

    @cached_property
    def steps(self) -> Array:
        """The step at which each sample is reached. On a run, this is its row of the table."""
        return np.arange(len(self))

    @cached_property
    def players(self) -> Array:
        """The index of each sample's walker or faction."""
        return np.zeros(len(self), np.uint8)

    @cached_property
    def directions(self) -> Array:
        """The value of the field `direction` at each sample, in turns."""
        return self.move_headings()

    # The samples as a route.

    def move_headings(self) -> Array:
        """Return the heading of the move that leaves each sample, in turns.

        The last sample takes the heading of the move that reaches it.
        """
        x, y = self.curve.tangent(np.arange(len(self))).T
        return self.lattice.heading(x, y)

    @cached_property
    def move_ends(self) -> tuple[Points, Points]:
        """The start of every move, and the end of every move."""
        return self.points[:-1], self.points[1:]

    @cached_property
    def curve(self) -> Curve:
        """The line that goes straight from each point to the next."""
        return Curve(self.points)

    def bent(self, bend: Bend) -> Curve:
        """Return the line through the points, smoothed and rounded by `bend`."""
        if bend == STRAIGHT:
            return self.curve
        return self._bent(bend)

    @cached_method(3)
    def _bent(self, bend: Bend) -> Curve:
        return self.curve.bent(bend)

    def on_moves(self, fractions: tuple[float, ...]) -> Samples:
        """Return samples at these fractions of the way along every move, ordered by move."""
        return self.cached(_on_every_move, fractions)

    def on_some_moves(self, moves: Array, fractions: tuple[float, ...]) -> Samples:
        """Return samples at these fractions of the way along the moves with the given indices."""
        return _OnMoves(self, moves, fractions)

    def on_curve(self, curve: Curve, moves: Array, t: Array) -> Samples:
        """Return samples at the parameters `t` of a curve that follows this route.

        `moves` says which move each sample belongs to, since a whole t is on two moves.
        """
        return _OnCurve(self, curve, moves, t)


def _on_every_move(route: Samples, fractions: tuple[float, ...]) -> Samples:
    return _OnMoves(route, slice(None), fractions)


class SquareSamples(Samples):
    """Samples that are each at the centre of a square. `cells` are their lattice coordinates."""

    is_on_squares = True

    def __init__(self, lookup: BoardLookup, cells: Cells, points: Points) -> None:
        super().__init__(lookup.run.lattice, points)
        self.lookup = lookup
        self.run = lookup.run
        self.cells = cells

    def read_squares(self, read: Callable[[SquareSamples], Array]) -> Array:
        return read(self)

    def lacks(self, field: str) -> Array | None:
        if field == "data":
            return np.asarray(np.isnan(self.lookup.data(self.labels)))
        return None

    @property
    def walkers(self) -> Array:
        """The index of the walker on each square. It is 0 in a game that has no moves."""
        if not self.run.simulation.offers(Feature.MOVES):
            return np.zeros(len(self))
        return np.asarray(self.run.table.players[self.steps])


class TableSamples(SquareSamples):
    """One sample for each row of a run's table."""

    def __init__(self, lookup: BoardLookup) -> None:
        run = lookup.run
        super().__init__(lookup, run.table.cells, run.points)
        self.labels = run.table.labels
        self.players = run.table.players

    @cached_property
    def routes(self) -> list[Samples]:
        """The route of each walker. A game with no moves has none."""
        if len(self.run.routes) == 1:
            return [self]
        return [RouteSamples(self, rows) for rows in self.run.routes]

    @cached_property
    def directions(self) -> Array:
        if len(self.routes) <= 1:
            return super().directions
        # The walkers' rows are interleaved, so the next row is not where a walker goes next.
        directions = np.empty(len(self))
        for rows, route in zip(self.run.routes, self.routes, strict=True):
            directions[rows] = route.directions
        return directions

    def first_visits(self, rows: Array) -> Array:
        """Return the first of `rows` on each square that they visit, in the order of the labels."""
        _, firsts = np.unique(self.labels[rows], return_index=True)
        return np.asarray(rows[firsts])


class PlayerSamples(Samples):
    """One stand-in sample for each player, for a channel that depends on the player alone."""

    def __init__(self, run: Run) -> None:
        count = len(run.simulation.players)
        super().__init__(run.lattice, np.zeros((count, 2)))
        self.players = np.arange(count)


class RouteSamples(Samples):
    """A route through some rows of a run's table, such as the rows of one walker."""

    is_on_squares = True

    def __init__(self, table: TableSamples, rows: Rows) -> None:
        super().__init__(table.lattice, table.points[rows])
        self.table = table
        self.rows = rows
        self.labels = table.labels[rows]
        self.steps = table.steps[rows]
        self.players = table.players[rows]

    def domain_for(self, fields: Collection[str]) -> Samples:
        return self.table

    def read_squares(self, read: Callable[[SquareSamples], Array]) -> Array:
        return np.asarray(read(self.table)[self.rows])

    def lacks(self, field: str) -> Array | None:
        lacking = self.table.lacks(field)
        return None if lacking is None else lacking[self.rows]


class _BetweenSquares(Samples):
    """Samples that lie along the moves of a route, and take their values from its squares."""

    def __init__(self, route: Samples, points: Points) -> None:
        super().__init__(route.lattice, points)
        self.route = route

    def _at_move_start(self, values: Array) -> Array:
        """Given a value for each square of the route, give each sample its move's first value."""
        raise NotImplementedError

    def _interpolate(self, values: Array) -> Array:
        """Given a value for each square of the route, interpolate linearly to each sample."""
        raise NotImplementedError

    def domain_for(self, fields: Collection[str]) -> Samples:
        return self.route.domain_for(fields)

    def lacks(self, field: str) -> Array | None:
        lacking = self.route.lacks(field)
        return None if lacking is None else self._at_move_start(lacking)

    def read_squares(self, read: Callable[[SquareSamples], Array]) -> Array:
        values = self.route.read_squares(read).astype(np.float64)
        interpolated = self._interpolate(values)
        if np.isnan(values).any():
            # A move to a square that has no value keeps the value of its start.
            return np.where(np.isnan(interpolated), self._at_move_start(values), interpolated)
        return interpolated

    def satisfy(self, condition: Callable[[Samples], Array]) -> Array:
        return self._at_move_start(condition(self.route))

    @cached_property
    def labels(self) -> Array:
        return self._interpolate(self.route.labels)

    @cached_property
    def steps(self) -> Array:
        return self._interpolate(self.route.steps)

    @cached_property
    def players(self) -> Array:
        return self._at_move_start(self.route.players)

    @cached_property
    def directions(self) -> Array:
        return self._at_move_start(self.route.directions)


class _OnMoves(_BetweenSquares):
    """Samples at the same fractions of the way along each of some straight moves."""

    def __init__(self, route: Samples, moves: Rows, fractions: tuple[float, ...]) -> None:
        self.moves = moves
        self.fractions = fractions
        super().__init__(route, self._interpolate(route.points))

    def _at_move_start(self, values: Array) -> Array:
        return np.repeat(values[:-1][self.moves], len(self.fractions))

    def _interpolate(self, values: Array) -> Array:
        # One value is either a number, or a point with an axis of its own.
        value_shape = values.shape[1:]
        starts = values[:-1][self.moves]
        changes = values[1:][self.moves] - starts
        fractions = np.reshape(self.fractions, (-1,) + (1,) * len(value_shape))
        by_move = np.asarray(starts[:, None] + fractions * changes[:, None])
        return by_move.reshape(-1, *value_shape)


class _OnCurve(_BetweenSquares):
    """Samples at any parameters of a curve, which may be a smoothed form of the route."""

    def __init__(self, route: Samples, curve: Curve, moves: Array, t: Array) -> None:
        super().__init__(route, curve.point(t))
        self.sampled_curve = curve
        self.moves = moves
        self.t = t

    def _at_move_start(self, values: Array) -> Array:
        return np.asarray(values[self.moves])

    def _interpolate(self, values: Array) -> Array:
        starts = values[self.moves]
        return np.asarray(starts + (values[self.moves + 1] - starts) * (self.t - self.moves))

    @cached_property
    def directions(self) -> Array:
        is_straight = self.sampled_curve is self.route.curve
        if is_straight:
            return self._at_move_start(self.route.directions)
        x, y = self.sampled_curve.tangent(self.t, arriving=self.t > self.moves).T
        return self.lattice.heading(x, y)
