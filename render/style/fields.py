"""Fields: a number for every sample."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from render.errors import Place
from render.formulas.arrays import evaluate
from render.formulas.parsing import Formula
from render.lattices import exact
from render.lazy import Array, np
from render.style.samples import Samples


class Probe(NamedTuple):
    """`offsets` are the samples' points, seen from the channel's centre."""

    samples: Samples
    offsets: Array
    p: float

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
    )
}
CENTRED_FIELDS = ("manhattan", "euclidean", "chebyshev", "minkowski", "angle", "x", "y")


class Field(NamedTuple):
    """A formula with all else that its values depend on. It is the key that they are cached by."""

    formula: Formula
    center: tuple[float, float]
    p: float

    def values(self, samples: Samples, place: Place) -> Array:
        """One number for each sample. `place` is where to point if there is none."""

        def work_out() -> Array:
            probe = Probe(samples, samples.points - self.center, self.p)
            values = evaluate(self.formula, lambda name: FIELDS[name](probe), place)
            return np.broadcast_to(values, len(samples))

        return samples.cache.get(self, work_out)

    def distinct(self, samples: Samples, place: Place) -> tuple[Array, Array]:
        """Its different values, and which of them each sample has."""
        values = self.values(samples, place)
        return samples.cache.get((self, "distinct"), lambda: np.unique(values, return_inverse=True))
