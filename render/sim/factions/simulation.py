"""Factions take turns, each on the lowest free square that no faction it avoids attacks."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from render.base import limits
from render.base.colour import Colour
from render.base.errors import counted, quoted, suggestion
from render.base.lazy import Array, np
from render.schema.colours import ColourType, named_colour
from render.schema.containers import ListOf, Nullable
from render.schema.nodes import normal
from render.schema.scalars import Integer, Name
from render.schema.sections import Record, Section, setting
from render.sim.board import Across, Region
from render.sim.factions.turns import skipped_squares
from render.sim.pieces import PIECES, Piece, PieceType
from render.sim.players import distinct_names, with_spares
from render.sim.run import Feature, Player, Run, Simulation, SkippedSquare, Table, require_rows
from render.sim.territory import Territory

_DEFAULT_SIZE = 499
# For factions whose names are not colours. Neighbours differ in lightness as well as in hue.
_SPARE_COLOURS = (
    "1d1d24 c8402b 1f6f8b d9a441 4d7c4a 6d3f7d e58c8a 16264d "
    "8fc1b5 8a5a2b b9c24b c2478f 7b8794 5aa0e0 6b1f2a ef7d22"
)


class Faction(Section):
    """One side of the game."""

    name: str = setting(
        Nullable(Name(), ""), None, "Its name, which is also its colour if it can be."
    )
    piece: Piece = setting(PieceType(), "knight", "The piece that it places.")
    avoids: tuple[str, ...] = setting(
        Nullable(ListOf(Name(), fewest=0), "others"),
        None,
        "The factions whose attacks it keeps out of. May include itself, or be [].",
        refers_to="factions",
    )
    color: Colour = setting(Nullable(ColourType(), "auto"), None, "The colour of its squares.")

    def warnings(self) -> dict[str, str]:
        piece = normal(self.name).removesuffix("s")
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
        Nullable(Across()),
        None,
        "Play on the endless board, and keep this many across once they are final. Odd.",
        "cells",
    )
    limit: int | None = setting(
        Nullable(Integer(1, limits.SQUARES, usual=(1, 20_000), unit="moves")),
        None,
        "Stop after this many pieces. With no size, window or limit, the size is 499.",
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
        colours = with_spares(given, _SPARE_COLOURS)
        factions = tuple(
            faction.replace(name=name, avoids=_avoided(faction, name, names), color=colour)
            for faction, name, colour in zip(self.factions, names.values(), colours, strict=True)
        )
        return self.replace(board=board, factions=factions)

    @property
    def default_sequence(self) -> str:
        return self.names[0]

    @property
    def default_background(self) -> Colour:
        return Colour.from_hex("#f4efe4")

    @property
    def names(self) -> list[str]:
        return [faction.name for faction in self.factions]

    @property
    def players(self) -> list[Player]:
        return [Player(faction.name, faction.piece, faction.color) for faction in self.factions]

    @property
    def fact_names(self) -> list[str]:
        return ["stop", "pieces", "size", "board", "step", "complexity", *map(normal, self.names)]

    @property
    def kept(self) -> Region:
        return Region.across(self.board.numbering, self.board.size or self.window)

    @property
    def fewest_steps(self) -> int:
        """In the end every square is taken or attacked, and a leaper attacks only so many."""
        lattice = self.board.numbering.lattice
        pieces = [faction.piece for faction in self.factions]
        rides = any(piece.rides for piece in pieces)
        attacks = max(len(piece.leaps(lattice)) for piece in pieces)
        filled = 0 if rides and self.kept.finite else self.kept.squares // (1 + attacks)
        return min(filled, self.limit or filled)

    def run(self) -> FactionsRun:
        from render.sim.factions.driver import Army, play

        kept = self.kept
        armies = [
            Army(f.name, f.piece, list(map(self.names.index, f.avoids))) for f in self.factions
        ]
        territory, at_limit = play(armies, self.board.region, kept, self.limit)
        return FactionsRun(self, kept, territory, at_limit)


def _avoided(faction: Faction, own: str, names: dict[str, str]) -> tuple[str, ...]:
    if faction.avoids is None:
        return tuple(name for name in names.values() if name != own)
    for name in faction.avoids:
        if normal(name) not in names:
            cause = f"{own} avoids {quoted(name)}, but there is no such faction"
            fix = "write [] to avoid nobody" if normal(name) == "none" else suggestion(name, names)
            raise faction.error("avoids", cause, fix)
    return tuple(names[normal(name)] for name in faction.avoids)


class FactionsRun(Run):
    simulation: Factions
    territory: Territory

    def __init__(self, game: Factions, kept: Region, territory: Territory, at_limit: bool) -> None:
        self.simulation = game
        self.region = kept
        self.territory = territory
        self.stop = "limit" if at_limit else "full"
        self.counts = territory.counts(kept)
        self.steps = sum(self.counts)

    @cached_property
    def table(self) -> Table:
        require_rows(self.steps)
        return self._rounds(None)

    def first_rows(self, count: int) -> Table:
        is_few = count * len(self.counts) < self.steps / 4
        return self._rounds(count) if is_few and self.region.solid else self.table

    def _rounds(self, most: int | None) -> Table:
        each = [self.territory.indices(faction, most) for faction in range(len(self.counts))]
        # A faction places in rising order and never resumes after a pass, so its nth is in round n.
        order = np.argsort(np.concatenate([np.arange(len(own)) for own in each]), kind="stable")
        indices = np.concatenate(each)[order]
        factions = np.repeat(np.arange(len(each), dtype=np.uint8), list(map(len, each)))[order]
        cells = self.region.numbering.cells(indices)
        table = Table(indices + self.simulation.board.first, cells, factions)
        if self.region.solid:
            return table
        inside = self.region.contains(cells)
        return Table(*(column[inside] for column in table))

    def skipped_squares(self, step: int) -> list[SkippedSquare] | None:
        if step >= self.steps:
            return None
        game = self.simulation
        mover = game.factions[self.table.players[step]]
        return skipped_squares(self, step, [game.names.index(name) for name in mover.avoids])

    @property
    def hull(self) -> Array:
        if self.region.finite:
            return np.array(self.region.corners)
        numbering = self.region.numbering
        return np.asarray(
            np.array([(0, 0), *numbering.corners]) * numbering.ring_of(self.territory.last)
        )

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
        counts = {normal(name): count for name, count in self.facts["counts"].items()}
        size = game.board.size or game.window or "endless"
        given = {"size": size, "board": game.board.kind, "step": step}
        return {**counts, "stop": self.stop, "pieces": self.steps, **given}
