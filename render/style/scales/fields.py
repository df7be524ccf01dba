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


FIELDS: dict[str, Callable[[Probe], Array]] = {
    field.__name__: field
    for field in (
        manhattan,
        euclidean,
        chebyshev,
        minkowski,
        angle,
        x,
        y,
        step,
        label,
        direction,
        faction,
        walker,
        random,
        visited,
        attacked,
        island,
        data,
    )
}
CENTRED_FIELDS = ("manhattan", "euclidean", "chebyshev", "minkowski", "angle", "x", "y")
# These are read from the run's table, which a huge game has no room for.
TABLE_FIELDS = ("step", "island")


class Field(NamedTuple):
    """A formula with all else that its values depend on. It is the key that they are cached by.

    It needs no value on the samples that its layer's `where` leaves undrawn.
    """

    formula: Formula
    center: tuple[float, float] = (0, 0)
    p: float = 2
    where: Formula | None = None

    def values(self, samples: Samples, place: SourceLocation) -> Array:
        """One number for each sample, or NaN. `place` is where to point if the formula fails."""
        return samples.cache.get(self, lambda: self._work_out(samples, place))

    def is_true(self, samples: Samples, place: SourceLocation) -> Array:
        return np.asarray(np.abs(self.values(samples, place)) > 0)

    def _work_out(self, samples: Samples, place: SourceLocation) -> Array:
        probe = Probe(samples, samples.points - self.center, self.p, self.formula.seed)
        named = {name: _read(name, probe) for name in self.formula.names}
        try:
            return np.broadcast_to(evaluate(self.formula, named.__getitem__, place), len(samples))
        except SceneError:
            if self.where is None:
                raise
        drawn = samples.judged(partial(Field(self.where).is_true, place=place))
        values = np.full(len(samples), np.nan)
        values[drawn] = evaluate(self.formula, lambda name: named[name][drawn], place)
        return values

    def distinct(self, samples: Samples, place: SourceLocation) -> tuple[Array, Array]:
        """Its different values, and which of them each sample has."""
        values = self.values(samples, place)
        return samples.cache.get((self, "distinct"), lambda: np.unique(values, return_inverse=True))


def _read(name: str, probe: Probe) -> Array:
    values = FIELDS[name](probe)
    lacking = probe.samples.lacks(name)
    return values if lacking is None else np.where(lacking, np.nan, values)
