"""Fields: a number for every sample."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from render.base.errors import SceneError, SourceLocation
from render.base.lattices import exact
from render.base.lazy import Array, np
from render.formulas.arrays import evaluate
from render.formulas.terms import Formula
from render.sim.run import Feature, Simulation
from render.style.samples import Samples, SquareSamples


class Probe(NamedTuple):
    """`offsets` are the samples' points, seen from the channel's centre."""

    samples: Samples
    offsets: Array
    p: float
    seed: int

    @property
    def axes(self) -> Array:
        """Axes × samples: how far each is along each of the lattice's two or three axes."""
        lattice = self.samples.lattice
        if not lattice.skew:
            return lattice.axes(self.offsets)
        # The height of a row of hexagons is irrational, so whole numbers come back a little off.
        size = np.abs(self.samples.points).sum(axis=-1, keepdims=True)
        return lattice.axes(exact(lattice.from_plane(self.offsets), among=size))


def manhattan(probe: Probe) -> Array:
    """Distance from the centre along the grid, in cells."""
    # A step on hexagons moves along two of their three axes.
    return np.asarray(probe.axes.sum(axis=0) / (1 + probe.samples.lattice.skew))


def euclidean(probe: Probe) -> Array:
    """Straight distance from the centre, in cells."""
    if probe.samples.lattice.skew:
        return np.asarray(np.sqrt((probe.axes**2).sum(axis=0) / 2))
    return np.asarray(np.hypot(*probe.offsets.T))


def chebyshev(probe: Probe) -> Array:
    """Distance from the centre along the longest axis, in cells."""
    return np.asarray(probe.axes.max(axis=0))


def minkowski(probe: Probe) -> Array:
    """Distance with exponent p: 1 is manhattan, 2 is euclidean, and large is chebyshev."""
    longest = np.maximum(chebyshev(probe), 1e-300)  # dividing by it keeps the powers in range
    powers = ((probe.axes / longest) ** probe.p).sum(axis=0) / (1 + probe.samples.lattice.skew)
    return exact(longest * powers ** (1 / probe.p))


def angle(probe: Probe) -> Array:
    """Counter-clockwise from the right of the centre, in turns from 0 to 1."""
    return probe.samples.lattice.heading(x(probe), y(probe))


def x(probe: Probe) -> Array:
    """Cells to the right of the centre."""
    return probe.offsets[:, 0]


def y(probe: Probe) -> Array:
    """Cells above the centre."""
    return probe.offsets[:, 1]


def step(probe: Probe) -> Array:
    """The moves or pieces that came before."""
    return probe.samples.steps


def label(probe: Probe) -> Array:
    """The square's number."""
    return probe.samples.labels


def direction(probe: Probe) -> Array:
    """Which way the move goes, in turns from 0 to 1."""
    return probe.samples.directions


def faction(probe: Probe) -> Array:
    """The owner's place in the list of factions, from 0."""
    return probe.samples.players


def walker(probe: Probe) -> Array:
    """The walker's place in the list, from 0."""
    return probe.samples.of_squares(lambda squares: squares.walkers)


def random(probe: Probe) -> Array:
    """Uniform from 0 to 1, and fixed for each square by the scene's seed."""
    from render.formulas.noise import random_at

    def read(squares: SquareSamples) -> Array:
        x, y = squares.cells.T
        return np.asarray(random_at(x, y, probe.seed))

    return probe.samples.of_squares(read)


def visited(probe: Probe) -> Array:
    """How often the finished walk stands on the square. In a game, 1 if it holds a piece."""
    return probe.samples.of_squares(lambda own: own.lookup.visits(own.labels, own.cells))


def attacked(probe: Probe) -> Array:
    """How many factions attack the square in the finished game."""
    return probe.samples.of_squares(lambda squares: squares.lookup.attackers(squares.cells))


def island(probe: Probe) -> Array:
    """The squares in its patch: those of one owner, joined side to side. 0 on an empty square."""
    return probe.samples.of_squares(lambda squares: squares.lookup.islands(squares.labels))


def data(probe: Probe) -> Array:
    """The square's value in the scene's data. One with none is left undrawn."""
    return probe.samples.of_squares(lambda squares: squares.lookup.data(squares.labels))


class FieldDefinition(NamedTuple):
    """All that the program knows about one field. Its function's docstring is its help text."""

    read: Callable[[Probe], Array]
    # It is measured from a centre, and so has a value at any point, even between the squares.
    is_positional: bool = False
    # Only a square that was visited, or that holds a piece, has a value.
    needs_occupant: bool = False
    # It is read from the run's table, which a huge game has no room for.
    needs_table: bool = False
    # Its value is a player's index, so by default it is drawn in the players' own colours.
    is_player: bool = False
    # The feature without which it means nothing, and how to end a warning that says so.
    feature: Feature | None = None
    without_feature: str = ""

    def has_meaning_in(self, simulation: Simulation) -> bool:
        """Return whether the simulation offers what this field measures."""
        return self.feature is None or simulation.offers(self.feature)


FIELDS: dict[str, FieldDefinition] = {
    "manhattan": FieldDefinition(manhattan, is_positional=True),
    "euclidean": FieldDefinition(euclidean, is_positional=True),
    "chebyshev": FieldDefinition(chebyshev, is_positional=True),
    "minkowski": FieldDefinition(minkowski, is_positional=True),
    "angle": FieldDefinition(angle, is_positional=True),
    "x": FieldDefinition(x, is_positional=True),
    "y": FieldDefinition(y, is_positional=True),
    "step": FieldDefinition(step, needs_occupant=True, needs_table=True),
    "label": FieldDefinition(label),
    "direction": FieldDefinition(
        direction,
        needs_occupant=True,
        feature=Feature.MOVES,
        without_feature="which make no moves: try angle",
    ),
    "faction": FieldDefinition(
        faction,
        needs_occupant=True,
        is_player=True,
        feature=Feature.FACTIONS,
        without_feature="where it is always 0: try step",
    ),
    "walker": FieldDefinition(
        walker,
        needs_occupant=True,
        is_player=True,
        feature=Feature.MOVES,
        without_feature="where it is always 0: try faction",
    ),
    "random": FieldDefinition(random),
    "visited": FieldDefinition(visited),
    "attacked": FieldDefinition(
        attacked, feature=Feature.FACTIONS, without_feature="where it is always 0: try visited"
    ),
    "island": FieldDefinition(island, needs_table=True),
    "data": FieldDefinition(data),
}


def positional_fields() -> list[str]:
    """Return the names of the fields that have a value at any point of the plane."""
    return [name for name, field in FIELDS.items() if field.is_positional]


def occupant_fields(simulation: Simulation) -> set[str]:
    """Return the names of the fields that an empty square of this simulation has no value of."""
    return {
        name
        for name, field in FIELDS.items()
        if field.needs_occupant and field.has_meaning_in(simulation)
    }


class Field(NamedTuple):
    """A formula of fields, with all the other settings that its values depend on.

    `center` is in cells, and `p` is the exponent of minkowski. `where` is its layer's: the formula
    need not have a value on the samples that `where` leaves undrawn.
    """

    formula: Formula
    center: tuple[float, float] = (0, 0)
    p: float = 2
    where: Formula | None = None

    def values(self, samples: Samples, place: SourceLocation) -> Array:
        """Return a number or NaN for each sample. An error in the formula points at `place`."""
        try:
            return samples.cached(_evaluate, self)
        except SceneError as error:
            if error.place != _NOWHERE:
                raise
            raise SceneError(error.cause, error.fix, place) from None

    def is_true(self, samples: Samples, place: SourceLocation) -> Array:
        """Return, for each sample, whether the formula has a value other than 0."""
        return np.asarray(np.abs(self.values(samples, place)) > 0)

    def distinct(self, samples: Samples, place: SourceLocation) -> tuple[Array, Array]:
        """Return its different values, and for each sample the index of its value among them."""
        self.values(samples, place)  # Any error is raised here, where it can point at `place`.
        return samples.cached(_distinct, self)


# Cached values are shared between all the places where a formula is typed.
_NOWHERE = SourceLocation("")


def _evaluate(samples: Samples, field: Field) -> Array:
    formula = field.formula
    probe = Probe(samples, samples.points - field.center, field.p, formula.seed)
    named = {name: _read(name, probe) for name in formula.names}
    try:
        return np.broadcast_to(evaluate(formula, named.__getitem__, _NOWHERE), len(samples))
    except SceneError:
        if field.where is None:
            raise
    # The formula failed somewhere, which is allowed on samples that are not drawn.
    drawn = samples.judged(partial(Field(field.where).is_true, place=_NOWHERE))
    values = np.full(len(samples), np.nan)
    values[drawn] = evaluate(formula, lambda name: named[name][drawn], _NOWHERE)
    return values


def _distinct(samples: Samples, field: Field) -> tuple[Array, Array]:
    return np.unique(field.values(samples, _NOWHERE), return_inverse=True)


def _read(name: str, probe: Probe) -> Array:
    values = FIELDS[name].read(probe)
    lacking = probe.samples.lacks(name)
    if lacking is None:
        return values
    return np.where(lacking, np.nan, values)
