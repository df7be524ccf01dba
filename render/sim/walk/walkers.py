"""The settings of a walk and of its walkers.

`Mover` has the settings that say how one piece moves. A walk has them all, and each of its
`walkers` may override them.
"""

from __future__ import annotations

from typing import Any

from render.base import limits
from render.base.colour import Colour
from render.base.lattices import Lattice
from render.formulas.formula_type import FormulaType
from render.formulas.operations import FUNCTIONS
from render.formulas.terms import Formula
from render.schema.colours import ColourType
from render.schema.containers import ListOf, Nullable
from render.schema.scalars import Choice, Flag, Integer, Name
from render.schema.sections import Record, Section, optional_setting, setting
from render.sim.pieces import Piece, PieceType
from render.sim.walk.routes import MovingSimulation
from render.sim.walk.rule_variables import RULE_NAMES, RULE_VARIABLES, TIMES_AT

# The values of the setting `choose`. A kernel knows each one by its index here.
CHOICES = ("lowest", "euclidean", "manhattan", "chebyshev")
# The value type of a square's label.
LABEL = Integer(-limits.LABEL.most, limits.LABEL, usual=(1, 200))


class RuleType(FormulaType):
    """The value type of `allow` and `rank`: a formula of the rule variables."""

    noun = "a formula of the names in rules"
    example = '"not prime(label)"'
    functions = FUNCTIONS | {TIMES_AT.function: TIMES_AT}
    reads_fields = False

    def __init__(self) -> None:
        super().__init__(RULE_NAMES)


class Mover(Section):
    """How one piece moves: where it starts, which squares are open to it, and which it prefers."""

    piece: Piece = setting(
        PieceType(walks=True),
        "knight",
        "The piece that walks: a leaper, a rider, anywhere, a list of exact moves, or a cycle of "
        "leapers.",
    )
    start: int = setting(
        Nullable(LABEL, "auto"),
        None,
        "The label of the square that the piece starts on. auto is the lowest label that is on "
        "the board.",
    )
    choose: str = setting(
        Choice("rule", CHOICES),
        "lowest",
        "Which open square the piece moves to: the one with the lowest label, or the nearest to "
        "(0, 0) by one of three distances. Ties go to the smaller Euclidean distance, and then to "
        "the lower label.",
    )
    allow: Formula = optional_setting(
        RuleType(),
        1,
        "A formula that says where the piece may land. A free square is open only where it is not "
        "0. The start is not tested.",
    )
    rank: tuple[Formula, ...] = optional_setting(
        ListOf(RuleType(), fewest=0, most=limits.RANKS),
        [],
        "Formulas that order the open squares. The lowest value wins, and each formula breaks the "
        "ties of the one before. Any tie that remains is settled by choose.",
    )
    reach: int = optional_setting(
        Integer(1, limits.REACH, usual=(1, 30)),
        100,
        "The most leaps in a rider's move, and the Chebyshev distance that anywhere covers.",
    )
    jump: bool = optional_setting(
        Flag(),
        False,
        "Whether a rider may pass over anything, to any open square of a line. Otherwise a line "
        "offers only its first open square, and ends at a square that is not free.",
    )

    @property
    def formulas(self) -> tuple[Formula, ...]:
        """Its `allow`, unless that is just 1, and then its `rank`. This is the kernel's order."""
        if self.allow.term == 1:
            return self.rank
        return (self.allow, *self.rank)

    @property
    def names(self) -> set[str]:
        """The rule variables that its formulas read."""
        return {name for formula in self.formulas for name in formula.names}

    @property
    def reads_any_square(self) -> bool:
        """Whether its formulas call `times_at`, and so may ask about a square however far away."""
        return any(TIMES_AT in formula.operations for formula in self.formulas)

    @property
    def piece_with_reach(self) -> Piece:
        """Its piece, with `reach` filled in if the piece is `anywhere`."""
        return self.piece._replace(reach=self.reach if self.piece.is_anywhere else 0)

    @property
    def is_plain(self) -> bool:
        """Whether it is a simple leaper with no formulas."""
        return not (self.formulas or self.piece.rides or self.piece.is_anywhere)

    def _count_steps(self, lattice: Lattice) -> int:
        """Estimate the most `Piece.steps` of any phase from above, without numpy."""
        piece = self.piece_with_reach
        listed = max(len(phase.listed_steps(lattice)) for phase in piece.phases)
        return listed + (2 * piece.reach + 1) ** 2 - 1

    def count_candidates(self, lattice: Lattice) -> int:
        """Estimate the most squares that it considers for one move."""
        count = self._count_steps(lattice)
        has_allow = len(self.formulas) > len(self.rank)
        needs_value = any(RULE_VARIABLES[name].may_be_missing for name in self.names)
        if self.jump or has_allow or needs_value:  # A ride may then go on past its first square.
            count += 2 * len(self.piece.lines(lattice)) * self.reach
        return count

    def count_looks_ahead(self, lattice: Lattice) -> int:
        """Estimate the most squares that `seen` and `exits` look at for one move."""
        variables = [name for name in self.names if RULE_VARIABLES[name].looks_ahead]
        return self.count_candidates(lattice) * self._count_steps(lattice) * len(variables)

    def unused_settings(self) -> dict[str, str]:
        unused = {}
        if not self.piece.rides:
            unused["jump"] = "only a rider has lines to jump along"
        if not (self.piece.rides or self.piece.is_anywhere):
            unused["reach"] = "it is for a rider, or for the piece anywhere"
        return unused


def _inherited(name: str) -> Any:
    """Declare a walker's version of a `Mover` setting, which defaults to the walk's value."""
    value_type = Mover.settings[name].value_type
    if not isinstance(value_type, Nullable):
        value_type = Nullable(value_type, "auto")
    return setting(value_type, None, f"This walker's own {name}. auto follows the walk's.")


class Walker(Mover):
    """One of several pieces that move in turn. A visit by any walker counts for them all."""

    name: str = setting(
        Nullable(Name(), ""),
        None,
        "The walker's name. A colour's name, such as red, also sets its colour.",
    )
    color: Colour = setting(
        Nullable(ColourType(), "auto"), None, "The colour of the walker's line and piece."
    )
    vars().update({name: _inherited(name) for name in Mover.settings})

    def unused_settings(self) -> dict[str, str]:
        """Report none. The walk reports them, since only it knows which are inherited."""
        return {}


class WalkRules(Mover, MovingSimulation):
    """All the settings of a walk, as the drivers read them. `Walk` checks and plays them."""

    backtrack: bool = setting(
        Flag(),
        False,
        "Whether a trapped piece retreats until a move is open. Each retreat counts as a move, "
        "and so takes a turn of a cycle.",
    )
    limit: int = setting(
        Integer(0, limits.COUNTED_MOVES, usual=(1, 20_000), unit="moves"),
        2_000_000,
        "The most moves that all the walkers together may make. It may be over "
        f"{limits.MOVES.most:,} only when every output is json.",
        "moves",
    )
    visits: int = optional_setting(
        Integer(1, limits.VISITS, usual=(1, 4)),
        1,
        "How many times each square may be visited. A start counts as a visit.",
    )
    blocked: tuple[int, ...] = optional_setting(
        ListOf(LABEL, fewest=0), [], "The labels of squares that no piece may land on."
    )
    walkers: tuple[Walker, ...] = optional_setting(
        ListOf(Record(Walker, "name"), fewest=0, most=limits.WALKERS, naming=("name",)),
        [],
        "Several pieces, which move in turn. A piece with no move stops, and the rest go on.",
    )

    @property
    def movers(self) -> tuple[Mover, ...]:
        """Its walkers, or the walk itself if it has just the one piece."""
        return self.walkers or (self,)
