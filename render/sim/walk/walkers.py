"""How a walker moves. A walk has these keys, and each of its `walkers` may have its own."""

from __future__ import annotations

from typing import Any

from render.base import limits
from render.base.colour import Colour
from render.base.lattices import Lattice
from render.formulas.parser import FormulaType
from render.formulas.terms import Formula
from render.schema.colours import ColourType
from render.schema.containers import ListOf, Nullable
from render.schema.scalars import Choice, Flag, Integer, Name
from render.schema.sections import Section, optional_setting, setting
from render.sim.pieces import Piece, PieceType
from render.sim.walk.rule_variables import RULE_NAMES

LABEL = Integer(-limits.LABEL.most, limits.LABEL, usual=(1, 200))


class RuleType(FormulaType):
    noun = "a formula of the names in rules"
    example = '"not prime(label)"'

    def __init__(self) -> None:
        super().__init__(RULE_NAMES)


class Mover(Section):
    piece: Piece = setting(
        PieceType(walks=True), "knight", "The piece that walks: a leaper, a rider, or anywhere."
    )
    start: int = setting(
        Nullable(LABEL, "auto"), None, "The label that it starts on; the first, unless given."
    )
    choose: str = setting(
        Choice("rule", ("lowest", "euclidean", "manhattan", "chebyshev")),
        "lowest",
        "The lowest label, or the square nearest to (0, 0). Ties go to the smaller Euclidean "
        "distance, then the lower label.",
    )
    allow: Formula = optional_setting(
        RuleType(), 1, "A free square is open only where this is not 0. A start is not tested."
    )
    rank: tuple[Formula, ...] = optional_setting(
        ListOf(RuleType(), fewest=0, most=limits.RANKS),
        [],
        "The lowest open square wins, by each formula in turn. Ties fall to choose.",
    )
    reach: int = optional_setting(
        Integer(1, limits.REACH, usual=(1, 30)),
        100,
        "The most leaps in a rider's move, and the Chebyshev distance that anywhere covers.",
    )
    jump: bool = optional_setting(
        Flag(),
        False,
        "A rider may go to any open square of a line, over anything. Otherwise a line offers only "
        "its first open square, and ends at one that is not free.",
    )

    @property
    def formulas(self) -> tuple[Formula, ...]:
        """In the kernel's order. An allow of 1 is no formula."""
        return self.rank if self.allow.term == 1 else (self.allow, *self.rank)

    @property
    def names(self) -> set[str]:
        return {name for formula in self.formulas for name in formula.names}

    @property
    def reaching(self) -> Piece:
        return self.piece._replace(reach=self.reach * self.piece.is_anywhere)

    @property
    def is_plain(self) -> bool:
        return not (self.formulas or self.piece.rides or self.piece.is_anywhere)

    def _steps(self, lattice: Lattice) -> int:
        piece = self.reaching
        return len(piece.listed_steps(lattice)) + (2 * piece.reach + 1) ** 2 - 1

    def candidates(self, lattice: Lattice) -> int:
        """About the most squares that it considers for one move."""
        passes_on = self.jump or len(self.formulas) > len(self.rank) or "data" in self.names
        return self._steps(lattice) + 2 * len(self.piece.lines(lattice)) * self.reach * passes_on

    def looks(self, lattice: Lattice) -> int:
        """And the most that it looks at from those."""
        askers = len(self.names & {"seen", "exits"})
        return self.candidates(lattice) * self._steps(lattice) * askers

    def unused_settings(self) -> dict[str, str]:
        unused = {}
        if not self.piece.rides:
            unused["jump"] = "only a rider has lines to jump along"
        if not (self.piece.rides or self.piece.is_anywhere):
            unused["reach"] = "it is for a rider, or for the piece anywhere"
        return unused


def _inherited(name: str) -> Any:
    value_type = Mover.settings[name].value_type
    return setting(
        value_type if isinstance(value_type, Nullable) else Nullable(value_type, "auto"),
        None,
        "auto is the walk's.",
    )


class Walker(Mover):
    """One of several that move in turn, and share the count of visits."""

    name: str = setting(
        Nullable(Name(), ""), None, "Its name, which is also its colour if it can be."
    )
    color: Colour = setting(Nullable(ColourType(), "auto"), None, "Of its line and its piece.")
    vars().update({name: _inherited(name) for name in Mover.settings})

    def unused_settings(self) -> dict[str, str]:
        """The walk tells of these, since only it knows which are inherited."""
        return {}
