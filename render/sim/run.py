"""The base classes of every game: a `Simulation` is its settings, and a `Run` is its result.

The helpers that name and colour a game's players are here too.
"""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias

from render.base.colour import Colour
from render.base.errors import quoted
from render.base.lattices import Cells, Lattice, Points
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.base.resources import require_memory
from render.schema.nodes import Plain, normalise
from render.schema.scalars import String
from render.schema.sections import Record, Section, setting
from render.sim.board import Board
from render.sim.pieces import Piece
from render.sim.region import Region
from render.sim.tables.data import Data

if TYPE_CHECKING:
    from render.sim.storage.territory import Territory

# About how much memory a row of a run's table takes, with what is derived from it.
BYTES_PER_ROW = 140
# Two colours look alike if no channel differs by more than this, out of 255.
_ALIKE_LEVELS = 40
_DRAW_TERRITORY = "on a board this large, draw cells in the factions' colours, with no reveal"

# Some rows of a run's table, in order.
Rows: TypeAlias = "Array | slice"


class Player(NamedTuple):
    """A walker or a faction. A lone walker has no name or colour of its own."""

    name: str
    piece: Piece
    colour: Colour | None


def distinct_names(players: Sequence[Section], noun: str) -> dict[str, str]:
    """Return each player's name, keyed by its normalised form. Two equal names are an error.

    A player with no name is called after `noun` and its number, such as "walker2".
    """
    names: dict[str, str] = {}
    for number, player in enumerate(players, 1):
        name = vars(player)["name"] or f"{noun}{number}"
        if normalise(name) in names:
            raise player.error("name", f"two {noun}s are named {quoted(name)}", "rename one")
        names[normalise(name)] = name
    return names


def with_spare_colours(given: Sequence[Colour | None], spare_digits: str) -> list[Colour]:
    """Fill in the players' missing colours, from hexadecimal colours separated by spaces.

    A player takes the spare at its own index, unless that looks like a colour that was given. It
    then takes one of the spares that are left over.
    """
    spares = [Colour.from_hex(digits) for digits in spare_digits.split()]
    chosen = [colour for colour in given if colour]

    def distance(spare: Colour) -> int:
        return min((spare.difference(colour) for colour in chosen), default=255)

    colours = list(given)
    for index, spare in enumerate(spares[: len(colours)]):
        if colours[index] is None and distance(spare) > _ALIKE_LEVELS:
            colours[index] = spare
    unused = [spare for spare in spares if spare not in colours]
    # The spares that look distinct go first, and keep their order.
    unused.sort(key=lambda spare: -min(distance(spare), _ALIKE_LEVELS + 1))
    return [colour or unused.pop(0) for colour in colours]


class Feature(Enum):
    """Something that a kind of simulation may offer. Code outside `sim` asks for these."""

    # Its players move from square to square, and its run has `routes`.
    MOVES = "moves"
    # Its players own the squares that they take, and attack others.
    FACTIONS = "factions"
    # It gives each square a whole number, and its run has `values`.
    VALUES = "values"


class Simulation(Section):
    """The settings of a game, and the base class of every kind of game.

    To add a kind, subclass this class and `Run`, and list the subclass in `games.SIMULATIONS`.
    Declare its rules as settings, and describe it with the class attributes below, so that no mark,
    format or control has to know which kinds there are. Its members are used in this order:

    - `resolved` is called as the scene is read. Check the rules there, and fill in `board.first`.
    - `given` hands it the scene's data and seed. A board with formulas has no `region` until then,
      so check against such a board in `fitted_to_board`.
    - The properties are read while the scene is checked, so they must not play the game. A subclass
      must implement `players`, `fact_names` and `default_background`.
    - `run` plays the game, when a picture or a fact is first needed. Equal simulations may use one
      run, so the result must depend only on the settings, the data and the seed.
    """

    features: ClassVar[frozenset[Feature]] = frozenset()
    # The mark that draws it when a scene has no layers.
    default_mark: ClassVar[str]
    # The field that a colour follows when it names none.
    default_field: ClassVar[str]
    # What one of its players is called, in the heading of a CSV column.
    player_noun: ClassVar[str] = "player"
    # For messages, as in "direction has no meaning for factions".
    in_this_game: ClassVar[str] = "in this game"
    # For messages, as in "the fill mark needs a walk, and factions make no moves".
    why_no_moves: ClassVar[str] = "this game makes no moves"
    # What to do if there is no memory for its table.
    table_too_large_fix: ClassVar[str] = _DRAW_TERRITORY
    # The facts that change as it is revealed. All the others describe the finished run.
    reveal_facts: ClassVar[tuple[str, ...]] = ("step", "label")
    # What a b-file can be `of`, besides each named player.
    sequences: ClassVar[tuple[str, ...]] = ("route", "unvisited", "squares")
    # The field that gives a b-file's terms, and the index of its first, when it is not told.
    default_term: ClassVar[str] = "label"
    default_offset: ClassVar[int] = 1

    # These two are settings of the scene, which hands them over with `given`.
    data: Data | None = None
    seed = 0

    kind: str = setting(String(), None, "The kind of simulation, such as walk or factions.")
    board: Board = setting(Record(Board, "kind"), None, "The numbered board that it is played on.")

    def _values(self) -> tuple[Any, ...]:
        return *super()._values(), self.data, self.seed

    def given(self, data: Data | None, seed: int) -> Self:
        """Return the simulation with the scene's data and seed.

        A seed that it has no use for is left out, so that panels with different seeds can still use
        the same run.
        """
        board = self.board.given(data.source if data else None, seed)
        simulation = self.replace(board=board, data=data, seed=seed if self.is_random else 0)
        return simulation.fitted_to_board() if board.has_formulas else simulation

    def fitted_to_board(self) -> Self:
        """Check what depends on a board's formulas, and fill in the defaults that do.

        `given` calls this if the board has any. By default it refuses bad labels or an empty board.
        """
        self.board.lowest_label()
        return self

    def offers(self, feature: Feature) -> bool:
        """Return whether it has a feature."""
        return feature in self.features

    @property
    def default_colour(self) -> Plain:
        """The `color` of a layer that gives none, as a user would type it."""
        return {"by": self.default_field}

    @property
    def default_sequence(self) -> str:
        """What a b-file lists when it is not told: one of `sequences`, or a player's name."""
        return "route"

    @property
    def default_background(self) -> Colour:
        """The canvas's background when the scene gives none."""
        raise NotImplementedError

    @property
    def players(self) -> list[Player]:
        """Its walkers or factions, in the order of their turns."""
        raise NotImplementedError

    @property
    def has_colours(self) -> bool:
        """Whether its players have their own names and colours, as all but a lone walker do."""
        return self.players[0].colour is not None

    @property
    def rule_names(self) -> set[str]:
        """The rule variables that its formulas read, such as "data"."""
        return set()

    @property
    def is_random(self) -> bool:
        """Whether its rules depend on the seed. The board says whether its own formulas do."""
        return False

    @property
    def fact_names(self) -> list[str]:
        """The facts that a text or a caption may ask for, such as "moves"."""
        raise NotImplementedError

    @property
    def fewest_steps(self) -> int:
        """A number of steps that it is sure to reach, known without running it."""
        return 0

    def for_facts_only(self) -> Self:
        """Return the simulation to play if only its run's facts will be read, and not its table."""
        return self

    @property
    def can_keep_table(self) -> bool:
        """Whether it may be played for more than its facts."""
        return True

    def require_table(self, way_out: str) -> None:
        """Raise an error unless `can_keep_table`. `way_out` says how to ask for the facts alone."""

    def run(self) -> Run:
        """Play the game to its end. Import numpy and the kernels here, and no earlier."""
        raise NotImplementedError


def require_rows(count: int, fix: str = _DRAW_TERRITORY) -> None:
    """Raise a `RenderError` that suggests `fix`, unless `count` rows of a table fit in memory."""
    require_memory(count * BYTES_PER_ROW, f"a row for each of {count:,} pieces", fix)


class Table(NamedTuple):
    """A run's history: a row for each walker's start, and then a row for each step."""

    # The label of each row's square.
    labels: Array
    # Rows × 2: the coordinates of that square.
    cells: Cells
    # The index of the player that moved or placed a piece there.
    players: Array


class SkippedSquare(NamedTuple):
    """An empty square that a player passed over on the way to the square that it chose."""

    cell: Cells
    # The row of the nearest piece that attacks it, or None if that piece is outside the window.
    attacker: int | None
    # False if an earlier turn had already passed over it.
    is_new: bool


class Run:
    """The result of a simulation, and the base class of every kind of result.

    `Simulation.run` makes one, and every panel and frame that shows the game then reads it, so it
    must not change. A subclass sets the attributes below in its constructor, and implements:

    - `summary` and `facts`, which are read for the report on the terminal and for the JSON export;
    - `facts_at`, which is called for each frame in which a text shows a fact;
    - `hull`, which tells the camera and the marks how far the game reaches;
    - `table`, which is built only when something first needs the individual steps.

    The other members have defaults. Override `first_rows` if the whole table may be too large.
    """

    simulation: Simulation
    # The part of the board that the result covers.
    region: Region
    # Why it ended: "trapped", "limit", "full" or "end".
    stop: str
    # The number of moves made or pieces placed. This is what `reveal` counts.
    steps: int
    # For each walker, the rows of the table that it stands on, from its start.
    routes: Sequence[Rows] = ()
    # The owner of each cell, in a game of factions.
    territory: Territory | None = None
    # The number that the game gave each row's square, if it offers `Feature.VALUES`.
    values: Array | None = None
    # Whether any square has more than one row.
    revisits = False
    # In a game that its limit cut short, the index below which every square is final, if known.
    first_open: int | None = None

    @property
    def starts(self) -> int:
        """The number of rows before the first step, which is one for each walker."""
        return len(self.routes)

    @property
    def end_row(self) -> int:
        """The first walker's last row, or the row of the last piece that was placed."""
        if self.starts > 1:
            return int(np.asarray(self.routes[0])[-1])
        return self.steps + self.starts - 1

    @property
    def unbuilt_rows(self) -> int:
        """How many rows of the table would have to be built, if the table were read now."""
        return 0 if "table" in vars(self) else self.steps

    @cached_property
    def with_surroundings(self) -> Run:
        """The same game over a region that also holds every piece that can leap into this one."""
        return self

    def distinct_rows(self, rows: Array) -> Array:
        """Return some rows of the table, without those that repeat the square of an earlier one."""
        return rows

    def skipped_squares(self, step: int) -> list[SkippedSquare] | None:
        """Return the squares passed over to place the piece that comes after `step` pieces.

        Returns None if no piece is placed then, or if this kind of game places none.
        """
        return None

    def deciding_rows(self, step: int) -> Array | None:
        """Return the rows whose values decide that of the square that comes after `step` others.

        Returns None if no square comes then, or if this kind of game gives no values.
        """
        return None

    def is_spent(self, labels: Array, rows: int) -> Array:
        """Return whether each label is closed to walkers, after the table's first `rows` rows."""
        return np.isin(labels, self.table.labels[:rows])

    def is_closed(self, cells: Cells, rows: int, walker: int) -> Array:
        """Return whether each cell is spent, or forbidden to a walker, after `rows` rows."""
        labels = self.board.labels_of(cells)
        return self.is_spent(labels, rows)

    def moves_made(self, walker: int, step: float) -> float:
        """Return one walker's number of moves, once all together have made `step` moves.

        A fraction of a step counts only for the walker that is moving.
        """
        rows = self.routes[walker]
        if isinstance(rows, slice):
            return step
        its_steps = rows[1:] - self.starts
        finished = int(np.searchsorted(its_steps, int(step)))
        is_moving = finished < len(its_steps) and its_steps[finished] == int(step)
        if is_moving:
            return finished + step % 1
        return finished

    @cached_property
    def board(self) -> Region:
        """The whole board, of which `region` may be only a window."""
        return self.simulation.board.region

    @property
    def lattice(self) -> Lattice:
        """The lattice of its board."""
        return self.region.lattice

    @cached_property
    def table(self) -> Table:
        """The square and the player of every start and step."""
        raise NotImplementedError

    @cached_property
    def turn_numbers(self) -> Array:
        """For each row, how many rows its player had before it. A cycle's phase follows this."""
        players = self.table.players
        numbers = np.zeros(len(players), np.int64)
        for player in range(len(self.simulation.players)):
            rows = np.flatnonzero(players == player)
            numbers[rows] = np.arange(len(rows))
        return numbers

    def first_rows(self, count: int) -> Table:
        """Return at least the first `count` rows of the table, or all if it has fewer.

        A huge game need not build the rest.
        """
        return self.table

    @cached_property
    def points(self) -> Points:
        """Rows × 2: the position of each row's square in the plane."""
        return self.lattice.to_plane(self.table.cells)

    @property
    def owners(self) -> Array:
        """The owner of each row's square, for finding patches. A walk has just one owner."""
        players = self.table.players
        return np.zeros_like(players) if self.routes else players

    @property
    def hull(self) -> Cells:
        """N × 2 cells whose convex hull encloses every square of the run."""
        raise NotImplementedError

    @property
    def facts(self) -> dict[str, Any]:
        """The facts about the whole run, as the JSON export holds them."""
        raise NotImplementedError

    @property
    def summary(self) -> str:
        """One line on how it ended, such as "trapped at 2084 after 2015 moves"."""
        raise NotImplementedError

    def facts_at(self, step: int) -> dict[str, Any]:
        """Return the facts that a text can show once `step` steps are revealed.

        These are all of the simulation's `fact_names` but complexity, which is costly to measure.
        """
        raise NotImplementedError
