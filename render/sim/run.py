"""What every simulation has, and what it gives back."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self, TypeAlias

from render.base.colour import Colour
from render.base.lattices import Cells, Lattice, Points
from render.base.lazy import Array, np
from render.base.resources import require_memory
from render.schema.nodes import Plain
from render.schema.scalars import String
from render.schema.sections import Record, Section, setting
from render.sim.board import Board, Region
from render.sim.pieces import Piece
from render.sim.tables.data import Data
from render.sim.territory import Territory

BYTES_A_ROW = 140


# Some rows of a run's table, in order.
Rows: TypeAlias = "Array | slice"


class Player(NamedTuple):
    """A walker or a faction. A lone walker has no name or colour of its own."""

    name: str
    piece: Piece
    colour: Colour | None


class Feature(Enum):
    """Something that a kind of simulation may offer. Code outside `sim` asks for these."""

    # Its players move from square to square, and its run has `routes`.
    MOVES = "moves"
    # Its players own the squares that they take, and attack others.
    FACTIONS = "factions"


class Simulation(Section):
    """The settings of a game. A subclass declares its rules, and plays them in `run`.

    A subclass also describes itself with the class attributes below, so that no mark, format or
    control has to know which kinds of game there are.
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

    # These two are keys of the scene, which hands them over.
    data: Data | None = None
    seed = 0

    kind: str = setting(String(), None, "Which game is played.")
    board: Board = setting(Record(Board, "kind"), None, "The numbered board.")

    def _values(self) -> tuple[Any, ...]:
        return *super()._values(), self.data, self.seed

    def given(self, data: Data | None, seed: int) -> Self:
        """A seed that it has no use for is left out, so that panels can still share one run."""
        return self.replace(data=data, seed=seed if self.is_random else 0)

    def offers(self, feature: Feature) -> bool:
        """Return whether it has a feature."""
        return feature in self.features

    @property
    def default_colour(self) -> Plain:
        """The `color` of a layer that gives none, as a user would type it."""
        return {"by": self.default_field}

    @property
    def default_sequence(self) -> str:
        """What a b-file lists when it is not told: "route", or a player's name."""
        return "route"

    @property
    def default_background(self) -> Colour:
        """The canvas's background when the scene gives none."""
        raise NotImplementedError

    @property
    def players(self) -> list[Player]:
        raise NotImplementedError

    @property
    def has_colours(self) -> bool:
        """Whether its players have their own names and colours, as all but a lone walker do."""
        return self.players[0].colour is not None

    @property
    def rule_names(self) -> set[str]:
        """Those that its formulas read."""
        return set()

    @property
    def is_random(self) -> bool:
        return False

    @property
    def fact_names(self) -> list[str]:
        """What a caption may ask for."""
        raise NotImplementedError

    @property
    def fewest_steps(self) -> int:
        """What it is sure to reach, known without running it."""
        return 0

    def run(self) -> Run:
        raise NotImplementedError


def require_rows(count: int) -> None:
    fix = "on a board this large, draw cells in the factions' colours, with no reveal"
    require_memory(count * BYTES_A_ROW, f"a row for each of {count:,} pieces", fix)


class Table(NamedTuple):
    """A row for each walker's start, and then for each step. `players` are places in their list."""

    labels: Array
    cells: Cells
    players: Array


class SkippedSquare(NamedTuple):
    """An empty square that a player passed over on the way to the square that it chose."""

    cell: Cells
    # The row of the nearest piece that attacks it, or None if that piece is outside the window.
    attacker: int | None
    # False if an earlier turn had already passed over it.
    is_new: bool


class Run:
    """A finished simulation. `stop` is trapped, limit, full or end. Reveal counts `steps`."""

    simulation: Simulation
    region: Region
    stop: str
    steps: int
    # For each walker, the rows of the table that it stands on, from its start.
    routes: Sequence[Rows] = ()
    territory: Territory | None = None
    # Whether any square has more than one row.
    revisits = False

    @property
    def starts(self) -> int:
        """The rows of the table that come before the first step."""
        return len(self.routes)

    @property
    def end_row(self) -> int:
        """The first walker's last, or that of the last piece."""
        if self.starts > 1:
            return int(np.asarray(self.routes[0])[-1])
        return self.steps + self.starts - 1

    @property
    def unbuilt_rows(self) -> int:
        """How many rows of the table would have to be built, if the table were read now."""
        return 0 if "table" in vars(self) else self.steps

    def distinct_rows(self, rows: Array) -> Array:
        """Return some rows of the table, without those that repeat the square of an earlier one."""
        return rows

    def skipped_squares(self, step: int) -> list[SkippedSquare] | None:
        """Return the squares passed over to place the piece that comes after `step` pieces.

        Returns None if no piece is placed then, or if this kind of game places none.
        """
        return None

    def is_spent(self, labels: Array, rows: int) -> Array:
        """Which of these squares no walker may land on, after so many rows."""
        return np.isin(labels, self.table.labels[:rows])

    def moves_made(self, walker: int, step: float) -> float:
        """How far one walker has come, once all of them together have made `step` moves."""
        rows = self.routes[walker]
        if isinstance(rows, slice):
            return step
        own_steps = rows[1:] - self.starts
        finished = int(np.searchsorted(own_steps, int(step)))
        is_moving = finished < len(own_steps) and own_steps[finished] == int(step)
        return finished + step % 1 if is_moving else finished

    @property
    def lattice(self) -> Lattice:
        return self.region.numbering.lattice

    @cached_property
    def table(self) -> Table:
        raise NotImplementedError

    def first_rows(self, count: int) -> Table:
        """At least so many of the table's, if it has them. A huge game need not make the rest."""
        return self.table

    @cached_property
    def points(self) -> Points:
        """Where each row is in the plane."""
        return self.lattice.to_plane(self.table.cells)

    @property
    def owners(self) -> Array:
        """Whose patch each row is in. All the squares of a walk have one owner."""
        players = self.table.players
        return np.zeros_like(players) if self.routes else players

    @property
    def hull(self) -> Cells:
        """Cells that between them enclose all the rest."""
        raise NotImplementedError

    @property
    def facts(self) -> dict[str, Any]:
        """What the JSON export holds."""
        raise NotImplementedError

    @property
    def summary(self) -> str:
        raise NotImplementedError

    def facts_at(self, step: int) -> dict[str, Any]:
        """Return the facts that a text can show once `step` steps are revealed.

        These are all of the simulation's `fact_names` but complexity, which is costly to measure.
        """
        raise NotImplementedError
