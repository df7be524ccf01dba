"""The settings of a game of factions."""

from __future__ import annotations

from typing import Self

from render.base import limits
from render.base.colour import Colour
from render.base.errors import MeaninglessError, SceneError, quoted, suggestion
from render.schema.colours import ColourType, named_colour
from render.schema.containers import ListOf, Nullable
from render.schema.nodes import Node, normalise
from render.schema.scalars import Flag, Integer, Name, Number
from render.schema.sections import Record, Section, optional_setting, setting
from render.sim.board import Board, WindowSize
from render.sim.factions.search_orders import SearchOrder
from render.sim.pieces import PIECES, Piece, PieceType
from render.sim.region import Region
from render.sim.run import (
    Feature,
    Player,
    Simulation,
    distinct_names,
    with_spare_colours,
)

_DEFAULT_SIZE = 499
# For factions whose names are not colours. Neighbours differ in lightness as well as in hue.
_SPARE_COLOURS = (
    "1d1d24 c8402b 1f6f8b d9a441 4d7c4a 6d3f7d e58c8a 16264d "
    "8fc1b5 8a5a2b b9c24b c2478f 7b8794 5aa0e0 6b1f2a ef7d22"
)


class QuarterTurns(Number):
    """The value type of an angle that is a multiple of a quarter turn."""

    example = "90deg or 0.25"
    stride = 0.25

    def __init__(self) -> None:
        super().__init__(usual=(0, 0.75), unit="turns")

    def read(self, node: Node, where: str) -> float:
        turns = super().read(node, where)
        fix = "use 90deg, 180deg or 270deg, which are 0.25, 0.5 and 0.75"
        if abs(4 * turns - round(4 * turns)) > 1e-6:
            raise MeaninglessError(f"{where} must be a multiple of a quarter turn", fix, node.place)
        if turns and turns % 90 == 0:
            raise SceneError(f"{where} is in turns, and this looks like degrees", fix, node.place)
        return turns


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
    rotate: float = optional_setting(
        QuarterTurns(),
        0,
        "Turns the faction's own copy of the spiral counter-clockwise, by a multiple of a quarter "
        "turn, such as 90deg. The faction takes the first free square along that copy. Its piece's "
        "moves are not turned, and outputs still give the board's labels.",
        "turns",
    )
    mirror: bool = optional_setting(
        Flag(), False, "Whether y becomes -y in the faction's copy of the spiral, before rotate."
    )

    @property
    def order(self) -> SearchOrder:
        """The order in which it searches the board."""
        return SearchOrder(round(4 * self.rotate) % 4, self.mirror)

    def unused_settings(self) -> dict[str, str]:
        return {} if self.order.quarter_turns else {"rotate": "a whole turn changes nothing"}

    def warnings(self) -> dict[str, str]:
        piece = normalise(self.name).removesuffix("s")
        if piece in ("knight", "anywhere") or piece not in PIECES or "piece" in self.places:
            return {}
        fix = f"to play that piece, write {{name: {self.name}, piece: {piece}}}"
        return {"name": f"is only a name, so this faction places knights: {fix}"}


class FactionSettings(Simulation):
    """All the settings of a game of factions, as its result reads them. `Factions` plays them."""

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
        Nullable(WindowSize(limits.BOARD_SIZE)),
        None,
        "The width of a central area to keep from a game on the endless board. The game goes on "
        "until every square in that area is final. It must be odd, except on diagonal and hilbert, "
        "where the area is in the corner.",
        "cells",
    )
    limit: int | None = setting(
        Nullable(Integer(1, limits.SQUARES, usual=(1, 20_000), unit="moves")),
        None,
        "The most pieces that are placed. With no size, window or limit, the board's size is 499.",
    )

    def resolved(self) -> Self:
        board = self.board.counting_from(0)
        board.check_window(self.window, self.place("window"))
        self._refuse_turned_factions()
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

    def _refuse_turned_factions(self) -> None:
        """Refuse `rotate` and `mirror`, except on the square spiral."""
        for faction in self.factions:
            for name in ("rotate", "mirror"):
                if getattr(faction, name) and self.board.kind != "spiral":
                    cause = f"a faction's {name} needs the spiral board, not {self.board.kind}"
                    fix = "remove it, or use board: spiral"
                    raise MeaninglessError(cause, fix, faction.place(name))

    def _refuse_too_large(self, board: Board) -> None:
        """Refuse the largest sizes, except in a game of leapers on the plain square spiral."""
        is_turned = any(faction.order.is_turned for faction in self.factions)
        if is_turned or board.where or not board.has_rings:
            fix = f"use {limits.GRID_SIZE.most - 1} or less"
            limits.GRID_SIZE.enforce(board.size or 0, fix, board.place("size"))
            limits.GRID_SIZE.enforce(self.window or 0, fix, self.place("window"))
            if not (board.size or self.window):
                limits.GRID_SQUARES.enforce(self.limit or 0, "use fewer", self.place("limit"))
        has_riders = any(faction.piece.rides for faction in self.factions)
        if board.kind == "spiral" and not has_riders:
            return
        board.refuse_largest_sizes()
        fix = "use a smaller one, or only leapers on the spiral board"
        limits.OTHER_BOARD_SIZE.enforce(self.window or 0, fix, self.place("window"))
        limits.OTHER_SQUARES.enforce(self.limit or 0, fix, self.place("limit"))

    def warnings(self) -> dict[str, str]:
        lattice = self.board.lattice
        warnings = {
            f"factions.{index}.piece": warning
            for index, faction in enumerate(self.factions)
            if (warning := faction.piece.symmetry_warning(lattice))
        }
        if self.window and self.board.where and self.kept_region.lowest_label() is None:
            first_cell = self.board.region.known_cell(self.board.lowest_label())
            fix = f"use one that reaches its first square, at {first_cell}"
            warnings["window"] = f"holds none of the board's squares: {fix}"
        return warnings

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
        return self.board.region.window(self.window)

    @property
    def fewest_steps(self) -> int:
        """A lower bound on the number of pieces.

        In the end every square is taken or attacked, and a leaper attacks a fixed number of
        squares.
        """
        if self.board.has_formulas:
            return 0
        lattice = self.board.lattice
        pieces = [faction.piece for faction in self.factions]
        rides = any(piece.rides for piece in pieces)
        attacks = max(len(piece.leaps(lattice)) for piece in pieces)
        filled = (
            0 if rides and self.kept_region.finite else self.kept_region.squares // (1 + attacks)
        )
        return min(filled, self.limit or filled)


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
