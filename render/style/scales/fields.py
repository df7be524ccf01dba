"""Fields: the named quantities that a formula can read at each sample, such as `euclidean`.

To add a field, write a function from a `Probe` to an array with one number for each sample, and
list it in `FIELDS`. Its docstring is shown to users, and must be a single line.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from render.base import limits
from render.base.errors import SceneError, SourceLocation
from render.base.lattices import snap_to_exact
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.formulas.terms import Formula
from render.sim.run import Feature, Simulation
from render.sim.tables.picture import BoardPicture

if TYPE_CHECKING:
    from render.style.samples import Samples, SquareSamples


class PictureReading(NamedTuple):
    """Makes the field `data` read the scene's picture itself, wherever a sample lies."""

    picture: BoardPicture
    # Whether it gives a colour in place of the luminance, as the number 0xRRGGBB.
    in_colour: bool = False

    def values(self, samples: Samples) -> Array:
        """Return the mean under each sample's square, or else the value at its very point."""
        picture = self.picture.values(samples.lattice, self.in_colour)
        if samples.is_on_squares:
            cells = np.rint(samples.lattice.from_plane(samples.points)).astype(np.int64)
            values = picture.on_cells(cells)
        else:
            values = picture.at_points(samples.points)
        if self.in_colour:
            return np.asarray((np.rint(255 * values) * (1 << 16, 1 << 8, 1)).sum(axis=1))
        return values[:, 0]


class Probe(NamedTuple):
    """What a field's function is given: the samples, and the settings that it may depend on."""

    samples: Samples
    # N × 2: the samples' points, in cells from the scale's `center`.
    offsets: Array
    # The exponent of minkowski.
    p: float
    seed: int
    # The values of `time` and `progress`, and under `age` the layer's reveal. See `moment_of`.
    moment: Mapping[str, float]
    picture: PictureReading | None = None

    @property
    def axes(self) -> Array:
        """Axes × N: each sample's distance along each of the lattice's two or three axes."""
        lattice = self.samples.lattice
        if not lattice.skew:
            return lattice.axes(self.offsets)
        # The height of a row of hexagons is irrational, so whole numbers come back a little off.
        size = np.abs(self.samples.points).sum(axis=-1, keepdims=True)
        return lattice.axes(snap_to_exact(lattice.from_plane(self.offsets), among=size))

    @property
    def axes_per_step(self) -> int:
        """How many axes a step to a neighbour moves along: 1 on squares, and 2 on hexagons."""
        return 2 if self.samples.lattice.skew else 1


def manhattan(probe: Probe) -> Array:
    """The distance from the centre along the grid, in cells."""
    return np.asarray(probe.axes.sum(axis=0) / probe.axes_per_step)


def euclidean(probe: Probe) -> Array:
    """The distance from the centre in a straight line, in cells."""
    if probe.samples.lattice.skew:
        return np.asarray(np.sqrt((probe.axes**2).sum(axis=0) / probe.axes_per_step))
    return np.asarray(np.hypot(*probe.offsets.T))


def chebyshev(probe: Probe) -> Array:
    """The distance from the centre along whichever axis gives the most, in cells."""
    return np.asarray(probe.axes.max(axis=0))


def minkowski(probe: Probe) -> Array:
    """The distance with exponent p: 1 is manhattan, 2 is euclidean, and a large p is chebyshev."""
    # Dividing by the longest distance keeps the powers from overflowing.
    longest = np.maximum(chebyshev(probe), 1e-300)
    powers = ((probe.axes / longest) ** probe.p).sum(axis=0) / probe.axes_per_step
    return snap_to_exact(longest * powers ** (1 / probe.p))


def angle(probe: Probe) -> Array:
    """The angle around the centre, counter-clockwise from the right, in turns from 0 to 1."""
    return probe.samples.lattice.heading(x(probe), y(probe))


def x(probe: Probe) -> Array:
    """The distance to the right of the centre, in cells."""
    return probe.offsets[:, 0]


def y(probe: Probe) -> Array:
    """The distance above the centre, in cells."""
    return probe.offsets[:, 1]


def step(probe: Probe) -> Array:
    """The number of moves or pieces that came before."""
    return probe.samples.steps


def label(probe: Probe) -> Array:
    """The square's number."""
    return probe.samples.labels


def direction(probe: Probe) -> Array:
    """The direction of the move, counter-clockwise from the right, in turns from 0 to 1."""
    return probe.samples.directions


def faction(probe: Probe) -> Array:
    """The index of the square's owner in the list of factions, counting from 0."""
    return probe.samples.players


def walker(probe: Probe) -> Array:
    """The index of the walker in the list of walkers, counting from 0."""
    return probe.samples.read_squares(lambda squares: squares.walkers)


def random(probe: Probe) -> Array:
    """A uniform random number from 0 to 1, which the scene's seed fixes for each square."""
    from render.formulas.noise import random_at

    def read(squares: SquareSamples) -> Array:
        x, y = squares.cells.T
        return np.asarray(random_at(x, y, probe.seed))

    return probe.samples.read_squares(read)


def visited(probe: Probe) -> Array:
    """How often the finished walk stands on the square. For factions, 1 if it holds a piece."""

    def read(squares: SquareSamples) -> Array:
        return squares.lookup.visits(squares.labels, squares.cells)

    return probe.samples.read_squares(read)


def attacked(probe: Probe) -> Array:
    """The number of factions that attack the square in the finished game."""
    return probe.samples.read_squares(lambda squares: squares.lookup.attackers(squares.cells))


def island(probe: Probe) -> Array:
    """The size of the square's patch: one owner's squares, joined side to side. 0 if empty."""
    return probe.samples.read_squares(lambda squares: squares.lookup.islands(squares.labels))


def data(probe: Probe) -> Array:
    """The square's value in the scene's data. A square that has no value is not drawn."""
    if probe.picture:
        return probe.picture.values(probe.samples)
    return probe.samples.read_squares(lambda squares: squares.lookup.data(squares.labels))


def value(probe: Probe) -> Array:
    """The number that a colouring gives the square, counting from 0."""
    return probe.samples.read_squares(lambda squares: squares.lookup.values(squares.labels))


def time(probe: Probe) -> Array:
    """The seconds since the start of the shot. It is 0 in a still with no time."""
    return np.full(len(probe.samples), probe.moment.get("time", 0.0))


def progress(probe: Probe) -> Array:
    """The fraction of the shot that has passed. In a loop, sin(tau * progress) has no seam."""
    return np.full(len(probe.samples), probe.moment.get("progress", 0.0))


def age(probe: Probe) -> Array:
    """The layer's reveal, in moves or pieces, minus step. The newest whole move starts at 1."""
    return np.asarray(probe.moment.get("age", 0.0) - probe.samples.steps.astype(np.float64))


def moment_of(seconds: float, fraction: float, reveal: float | None = None) -> dict[str, float]:
    """Return what `Formula.at` needs: the time, the progress and the reveal in moves or pieces."""
    moment = {"time": seconds, "progress": fraction}
    return moment if reveal is None else {**moment, "age": reveal}


class FieldDefinition(NamedTuple):
    """All that the program knows about one field. Its function's docstring is its help text."""

    read: Callable[[Probe], Array]
    # It is measured from a centre, and so has a value at any point, even between the squares.
    is_positional: bool = False
    # Only a square that was visited, or that holds a piece, has a value.
    needs_occupant: bool = False
    # It is read from the run's table, which a huge game has no room for.
    needs_table: bool = False
    # The most steps of a run that it can be read on.
    limit: limits.Limit | None = None
    # Its value is a player's index, so by default it is drawn in the players' own colours.
    is_player_index: bool = False
    # It depends on the square's owner alone, so it can be read once for each player.
    depends_only_on_owner: bool = False
    # Its values are whole numbers that stand for classes, so a legend lists them if they are few.
    is_class: bool = False
    # It is the same everywhere and changes from frame to frame, so a scene that reads it is a film.
    follows_clock: bool = False
    # It changes with the layer's reveal, and is negative on what has not been revealed.
    follows_reveal: bool = False
    # The feature without which it means nothing, and how to end a warning that says so. In that,
    # {default} stands for the simulation's default field.
    feature: Feature | None = None
    warning_ending: str = ""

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
        warning_ending="where nothing moves: try angle",
    ),
    "faction": FieldDefinition(
        faction,
        needs_occupant=True,
        is_player_index=True,
        depends_only_on_owner=True,
        feature=Feature.FACTIONS,
        warning_ending="where it is always 0: try step",
    ),
    "walker": FieldDefinition(
        walker,
        needs_occupant=True,
        is_player_index=True,
        feature=Feature.MOVES,
        warning_ending="where it is always 0: try {default}",
    ),
    "random": FieldDefinition(random),
    "visited": FieldDefinition(visited),
    "attacked": FieldDefinition(
        attacked, feature=Feature.FACTIONS, warning_ending="where it is always 0: try visited"
    ),
    "island": FieldDefinition(island, needs_table=True, limit=limits.PATCH_SQUARES),
    "data": FieldDefinition(data),
    "value": FieldDefinition(
        value,
        is_class=True,
        feature=Feature.VALUES,
        warning_ending="where it is always 0: try data, which reads your own values",
    ),
    "time": FieldDefinition(time, follows_clock=True),
    "progress": FieldDefinition(progress, follows_clock=True),
    "age": FieldDefinition(age, needs_occupant=True, needs_table=True, follows_reveal=True),
}
CLOCK_FIELDS = frozenset(name for name, field in FIELDS.items() if field.follows_clock)
REVEAL_FIELDS = frozenset(name for name, field in FIELDS.items() if field.follows_reveal)
# The fields that change during a film. Only a layer can read them.
TIME_FIELDS = CLOCK_FIELDS | REVEAL_FIELDS
TIMELESS_FIELDS = [name for name in FIELDS if name not in TIME_FIELDS]


def positional_fields() -> list[str]:
    """Return the names of the fields that are measured from a centre."""
    return [name for name, field in FIELDS.items() if field.is_positional]


def plane_fields() -> list[str]:
    """Return the names of the fields that have a value at any point of the plane."""
    return [name for name, field in FIELDS.items() if field.is_positional or field.follows_clock]


def owner_fields() -> set[str]:
    """Return the names of the fields that depend on a square's owner alone."""
    return {name for name, field in FIELDS.items() if field.depends_only_on_owner}


def occupant_fields(simulation: Simulation) -> set[str]:
    """Return the names of the fields that have no value on an empty square of this simulation."""
    return {
        name
        for name, field in FIELDS.items()
        if field.needs_occupant and field.has_meaning_in(simulation)
    }


# A cached result serves every setting in which the same formula is typed. So a formula is evaluated
# with this blank location, and `FieldFormula.values` puts the right one into any error.
_NOWHERE = SourceLocation("")


class FieldFormula(NamedTuple):
    """A formula of fields, with all the other settings that its values depend on."""

    formula: Formula
    # The point that positional fields are measured from, in cells.
    center: tuple[float, float] = (0, 0)
    # The exponent of minkowski.
    p: float = 2
    # Its layer's `where`. The formula need not have a value on the samples that are not drawn.
    where: Formula | None = None
    # If this is given, `data` is read from it, and is not interpolated between squares.
    picture: PictureReading | None = None

    def values(self, samples: Samples, place: SourceLocation) -> Array:
        """Return a number or NaN for each sample. An error in the formula points at `place`."""
        try:
            return samples.cached(_evaluate, self)
        except SceneError as error:
            if error.place != _NOWHERE:
                raise
            raise SceneError(error.cause, error.fix, place) from None

    def inputs(self, samples: Samples) -> dict[str, Array]:
        """Return the values of each field that it names, with NaN where a sample lacks one."""
        probe = self._probe(samples)
        return {name: _read_field(name, probe) for name in self.formula.names}

    def _probe(self, samples: Samples) -> Probe:
        formula = self.formula
        offsets = samples.points - self.center
        return Probe(samples, offsets, self.p, formula.seed, dict(formula.moment), self.picture)

    def values_in_domain(self, samples: Samples, place: SourceLocation) -> Array:
        """Return the values that an automatic domain covers. A negative age gives none."""
        values = self.values(samples, place)
        is_left_out = np.isnan(values)
        for name in self.formula.names & REVEAL_FIELDS:
            is_left_out |= _read_field(name, self._probe(samples)) < 0
        return np.asarray(values[~is_left_out])

    def is_true(self, samples: Samples, place: SourceLocation) -> Array:
        """Return, for each sample, whether the formula has a value other than 0."""
        return np.asarray(np.abs(self.values(samples, place)) > 0)

    def distinct(self, samples: Samples, place: SourceLocation) -> tuple[Array, Array]:
        """Return its different values, and for each sample the index of its value among them."""
        self.values(samples, place)  # Any error is raised here, where it can point at `place`.
        return samples.cached(_distinct, self)


def _evaluate(samples: Samples, field: FieldFormula) -> Array:
    from render.formulas.arrays import evaluate

    formula = field.formula
    inputs = field.inputs(samples)
    if ages := formula.names & REVEAL_FIELDS:
        with suppress(SceneError):
            return np.broadcast_to(evaluate(formula, inputs.__getitem__, _NOWHERE), len(samples))
        # A formula such as sqrt(age) must not fail on the moves that are still to come.
        inputs |= {name: np.maximum(inputs[name], 0) for name in ages}
    try:
        return np.broadcast_to(evaluate(formula, inputs.__getitem__, _NOWHERE), len(samples))
    except SceneError:
        if field.where is None:
            raise
    # The formula failed somewhere, which is allowed on samples that are not drawn.
    is_drawn = samples.satisfy(partial(FieldFormula(field.where).is_true, place=_NOWHERE))
    values = np.full(len(samples), np.nan)
    values[is_drawn] = evaluate(formula, lambda name: inputs[name][is_drawn], _NOWHERE)
    return values


def _distinct(samples: Samples, field: FieldFormula) -> tuple[Array, Array]:
    return np.unique(field.values(samples, _NOWHERE), return_inverse=True)


def _read_field(name: str, probe: Probe) -> Array:
    """Return a named field's value at each sample, or NaN where the sample lacks one."""
    values = FIELDS[name].read(probe)
    lacking = probe.samples.lacks(name)
    if lacking is None:
        return values
    return np.where(lacking, np.nan, values)
