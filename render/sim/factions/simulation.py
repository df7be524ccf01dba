"""The settings and the result of a game of factions."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from render.base import limits
from render.base.colour import Colour
from render.base.errors import counted, quoted, suggestion
from render.base.lattices import Cells, Lattice
from render.base.lazy import Array, np
from render.schema.colours import ColourType, named_colour
from render.schema.containers import ListOf, Nullable
from render.schema.nodes import normalise
from render.schema.scalars import Integer, Name
from render.schema.sections import Record, Section, setting
from render.sim.board import Board, OddSize, Region
from render.sim.pieces import PIECES, Piece, PieceType
from render.sim.run import (
    Feature,
    Player,
    Run,
    Simulation,
    SkippedSquare,
    Table,
    distinct_names,
    require_rows,
    with_spare_colours,
)

if TYPE_CHECKING:
    from render.sim.storage.territory import Territory

_DEFAULT_SIZE = 499
# How many labels below a new piece are searched for skipped squares. Late in a large game,
# thousands of squares lie empty, and only the latest explain a turn.
_LOOK_BACK = 200
# For factions whose names are not colours. Neighbours differ in lightness as well as in hue.
_SPARE_COLOURS = (
    "1d1d24 c8402b 1f6f8b d9a441 4d7c4a 6d3f7d e58c8a 16264d "
    "8fc1b5 8a5a2b b9c24b c2478f 7b8794 5aa0e0 6b1f2a ef7d22"
)


class Faction(Section):
    """One side of the game."""

    name: str = setting(
        Nullable(Name(), ""),
        None,
        "The faction's name. A colour's name, such as red, also sets its colour.",
    )
    piece: Piece = setting(PieceType(), "knight", "The piece that the faction places.")
    avoids: tuple[str, ...] = setting(
        Nullable(ListOf(Name(), fewest=0), "others"),
        None,
        "The factions whose attacks this faction keeps out of. The list may include the faction "
        "itself, or be [].",
        refers_to="factions",
    )
    color: Colour = setting(
        Nullable(ColourType(), "auto"), None, "The colour of the faction's squares."
    )

    def warnings(self) -> dict[str, str]:
        piece = normalise(self.name).removesuffix("s")
        if piece in ("knight", "anywhere") or piece not in PIECES or "piece" in self.places:
            return {}
        fix = f"to play that piece, write {{name: {self.name}, piece: {piece}}}"
        return {"name": f"is only a name, so this faction places knights: {fix}"}


class Factions(Simulation):
    """Factions take turns, each on the lowest free square that no faction it avoids attacks."""

    features = frozenset({Feature.FACTIONS})
    default_mark = "cells"
    default_field = "faction"
    player_noun = "faction"
    in_this_game = "for factions"
    why_no_moves = "factions make no moves"

    factions: tuple[Faction, ...] = setting(
        ListOf(Record(Faction, "name"), most=limits.FACTIONS, naming=("name",)),
        ["black", "red"],
        "The factions, in the order of their turns.",
    )
    window: int | None = setting(
        Nullable(OddSize()),
        None,
        "The width of a central area to keep from a game on the endless board. The game goes on "
        "until every square in that area is final. It must be odd.",
        "cells",
    )
    limit: int | None = setting(
        Nullable(Integer(1, limits.SQUARES, usual=(1, 20_000), unit="moves")),
        None,
        "The most pieces that are placed. With no size, window or limit, the board's size is 499.",
    )

    def resolved(self) -> Factions:
        board = self.board.counting_from(0)
        if board.size and self.window:
            cause = "a window looks at the endless board, but board.size makes it finite"
            raise self.error("window", cause, "remove one, or set simulation.board.size to none")
        if not (board.size or self.window or self.limit):
            board = board.replace(size=_DEFAULT_SIZE)
        names = distinct_names(self.factions, "faction")
        named = zip(self.factions, names.values(), strict=True)
        given = [faction.color or named_colour(name) for faction, name in named]
        colours = with_spare_colours(given, _SPARE_COLOURS)
        factions = tuple(
            faction.replace(name=name, avoids=_avoided(faction, name, names), color=colour)
            for faction, name, colour in zip(self.factions, names.values(), colours, strict=True)
        )
        self._refuse_too_large(board)
        return self.replace(board=board, factions=factions)

    def _refuse_too_large(self, board: Board) -> None:
        """Refuse the largest sizes, except in a game of leapers on the square spiral."""
        has_riders = any(faction.piece.rides for faction in self.factions)
        if board.kind == "spiral" and not has_riders:
            return
        board.refuse_largest_sizes()
        fix = "use a smaller one, or only leapers on the spiral board"
        limits.OTHER_BOARD_SIZE.enforce(self.window or 0, fix, self.place("window"))
        limits.OTHER_SQUARES.enforce(self.limit or 0, fix, self.place("limit"))

    def warnings(self) -> dict[str, str]:
        lattice = self.board.numbering.lattice
        return {
            f"factions.{index}.piece": warning
            for index, faction in enumerate(self.factions)
            if (warning := faction.piece.symmetry_warning(lattice))
        }

    @property
    def default_sequence(self) -> str:
        return self.names[0]

    @property
    def default_background(self) -> Colour:
        return Colour.from_hex("#f4efe4")

    @property
    def names(self) -> list[str]:
        """The factions' names, in the order of their turns."""
        return [faction.name for faction in self.factions]

    @property
    def players(self) -> list[Player]:
        return [Player(faction.name, faction.piece, faction.color) for faction in self.factions]

    @property
    def fact_names(self) -> list[str]:
        return [
            "stop",
            "pieces",
            "size",
            "board",
            "step",
            "complexity",
            *map(normalise, self.names),
        ]

    @property
    def kept_region(self) -> Region:
        """The cells that the result covers: the board, or the window on an endless board."""
        return Region.across(self.board.numbering, self.board.size or self.window)

    @property
    def fewest_steps(self) -> int:
        """A lower bound on the number of pieces.

        In the end every square is taken or attacked, and a leaper attacks a fixed number of
        squares.
        """
        lattice = self.board.numbering.lattice
        pieces = [faction.piece for faction in self.factions]
        rides = any(piece.rides for piece in pieces)
        attacks = max(len(piece.leaps(lattice)) for piece in pieces)
        filled = (
            0 if rides and self.kept_region.finite else self.kept_region.squares // (1 + attacks)
        )
        return min(filled, self.limit or filled)

    def run(self) -> FactionsRun:
        from render.sim.factions.play import play
        from render.sim.factions.rules import FactionRules, Rules

        lattice = self.board.numbering.lattice
        factions = [
            FactionRules(
                name=faction.name,
                piece_name=faction.piece.name,
                leaps=faction.piece.leaps(lattice),
                lines=faction.piece.lines(lattice),
                avoids=list(map(self.names.index, faction.avoids)),
            )
            for faction in self.factions
        ]
        kept = self.kept_region
        rules = Rules(factions, self.board.kind, self.board.region, self.limit)
        territory, position = play(rules, kept)
        first_open = min(position.cursors)
        is_full = kept.finite and first_open >= kept.end
        return FactionsRun(self, kept, territory, None if is_full else first_open)


def _avoided(faction: Faction, faction_name: str, names: dict[str, str]) -> tuple[str, ...]:
    """Return the names of the factions that one avoids, spelled as they were declared."""
    if faction.avoids is None:
        return tuple(name for name in names.values() if name != faction_name)
    for name in faction.avoids:
        if normalise(name) not in names:
            cause = f"{faction_name} avoids {quoted(name)}, but there is no such faction"
            fix = (
                "write [] to avoid nobody" if normalise(name) == "none" else suggestion(name, names)
            )
            raise faction.error("avoids", cause, fix)
    return tuple(names[normalise(name)] for name in faction.avoids)


class FactionsRun(Run):
    """The result of a game of factions. It holds a territory, and builds a table on demand."""

    simulation: Factions
    territory: Territory

    def __init__(
        self, game: Factions, kept: Region, territory: Territory, first_open: int | None
    ) -> None:
        self.simulation = game
        self.region = kept
        self.territory = territory
        self.first_open = first_open
        self.stop = "full" if first_open is None else "limit"
        # Each faction's number of pieces.
        self.counts = territory.counts(kept)
        self.steps = sum(self.counts)

    @cached_property
    def table(self) -> Table:
        require_rows(self.steps)
        return self._build_table(None)

    def first_rows(self, count: int) -> Table:
        is_few = count * len(self.counts) < self.steps / 4
        if is_few and self.region.solid:
            return self._build_table(count)
        return self.table

    def _build_table(self, most: int | None) -> Table:
        """Recover the order of play from the territory, for at most `most` rounds."""
        by_faction = [self.territory.indices(faction, most) for faction in range(len(self.counts))]
        # A faction places in rising order and never resumes after a pass, so its nth is in round n.
        rounds = np.concatenate([np.arange(len(pieces)) for pieces in by_faction])
        order = np.argsort(rounds, kind="stable")
        del rounds  # It is as large as a column of the table.
        indices = np.concatenate(by_faction)[order]
        counts = list(map(len, by_faction))
        factions = np.repeat(np.arange(len(counts), dtype=np.uint8), counts)[order]
        cells = self.region.numbering.cells(indices)
        table = Table(indices + self.simulation.board.first, cells, factions)
        if self.region.solid:
            return table
        inside = self.region.contains(cells)
        return Table(*(column[inside] for column in table))

    @cached_property
    def with_surroundings(self) -> Run:
        game = self.simulation
        leaps = (leap for player in game.players for leap in player.piece.leaps(self.lattice))
        reach = max((abs(step) for leap in leaps for step in leap), default=0)
        if not (game.window and reach):
            return self
        return game.replace(window=game.window + 2 * reach).run()

    def skipped_squares(self, step: int) -> list[SkippedSquare] | None:
        if step >= self.steps:
            return None
        game = self.simulation
        mover = game.factions[self.table.players[step]]
        return _skipped_squares(self, step, [game.names.index(name) for name in mover.avoids])

    @property
    def hull(self) -> Array:
        if self.region.finite:
            return np.array(self.region.corners)
        numbering = self.region.numbering
        last_ring = numbering.ring_of(self.territory.last)
        return np.asarray(np.array([(0, 0), *numbering.corners]) * last_ring)

    @property
    def facts(self) -> dict[str, Any]:
        counts = dict(zip(self.simulation.names, self.counts, strict=True))
        return {"stop": self.stop, "pieces": self.steps, "counts": counts}

    @property
    def summary(self) -> str:
        counts = ", ".join(f"{name} {count}" for name, count in self.facts["counts"].items())
        area = "window" if self.simulation.window else "board"
        ending = "stopped by the limit" if self.stop == "limit" else f"the {area} is full"
        return f"{ending} at {counted(self.steps, 'piece')}: {counts}"

    def facts_at(self, step: int) -> dict[str, Any]:
        game = self.simulation
        counts = {normalise(name): count for name, count in self.facts["counts"].items()}
        size = game.board.size or game.window or "endless"
        given = {"size": size, "board": game.board.kind, "step": step}
        return {**counts, "stop": self.stop, "pieces": self.steps, **given}


def _skipped_squares(run: Run, placed: int, avoided: Sequence[int]) -> list[SkippedSquare]:
    """Return the empty squares that the next piece passes over, once `placed` pieces are down.

    `avoided` are the indices of the factions whose attacks that piece keeps out of.
    """
    labels, cells, players = (column[:placed] for column in run.table)
    game = run.simulation
    mover = int(run.table.players[placed])
    chosen = int(run.table.labels[placed])
    lower = np.arange(max(game.board.first, chosen - _LOOK_BACK), chosen)
    empty = lower[~np.isin(lower, labels)]
    squares = run.region.numbering.cells(empty - game.board.first)
    previous = labels[players == mover].max(initial=game.board.first - 1)
    rivals = [(game.players[rival].piece, np.flatnonzero(players == rival)) for rival in avoided]

    def attacker(square: Cells) -> int | None:
        """Return the row of the nearest piece that attacks a square, if any in the table does."""
        found = [rows[_attacks(piece, square - cells[rows], run.lattice)] for piece, rows in rivals]
        rows = np.sort(np.concatenate([np.zeros(0, int), *found]))
        distances = np.abs(cells[rows] - square).sum(axis=1)
        return int(rows[distances.argmin()]) if len(rows) else None

    inside = run.region.contains(squares)
    pairs = zip(empty[inside], squares[inside], strict=True)
    return [
        SkippedSquare(square, attacker(square), bool(label > previous)) for label, square in pairs
    ]


def _attacks(piece: Piece, offsets: Cells, lattice: Lattice) -> Array:
    """Return whether a piece attacks each of N × 2 offsets from its own square."""
    x, y = offsets.astype(np.int64).T
    hits = np.zeros(len(offsets), bool)
    for dx, dy in piece.leaps(lattice):
        hits |= (x == dx) & (y == dy)
    for dx, dy in piece.lines(lattice):
        is_whole_ride = x % dx == 0 if dx else y % dy == 0
        hits |= (x * dy == y * dx) & is_whole_ride
    return hits
