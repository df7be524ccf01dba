"""The rules of a game of factions as its kernels need them, and the state of a game in play."""

from __future__ import annotations

from render.base.lattices import Cell
from render.base.named_tuple import NamedTuple
from render.sim.factions.search_orders import SearchOrder
from render.sim.region import Region
from render.sim.storage.territory import Territory


class FactionRules(NamedTuple):
    """How one faction plays. Its two names are only for messages."""

    name: str
    piece_name: str
    # The offsets that its piece attacks, in each *phase* of a cycle. Most pieces have one phase.
    phases: list[list[Cell]]
    # One direction of each line that the piece rides along.
    lines: list[Cell]
    # The indices of the factions whose attacks it keeps out of.
    avoids: list[int]
    order: SearchOrder

    @property
    def leaps(self) -> list[Cell]:
        """The offsets that it attacks in any phase."""
        return sorted({leap for leaps in self.phases for leap in leaps})


class Rules(NamedTuple):
    """All that decides where each piece goes. A window only decides how far the game is played."""

    factions: list[FactionRules]
    board_kind: str
    board: Region
    limit: int | None

    def feared_by(self, faction: int) -> int:
        """Return a bit for each faction that avoids this one."""
        fearers = (index for index, other in enumerate(self.factions) if faction in other.avoids)
        return sum(1 << fearer for fearer in fearers)

    @property
    def has_riders(self) -> bool:
        """Whether any faction avoids a rider."""
        return any(rules.lines and self.feared_by(i) for i, rules in enumerate(self.factions))

    @property
    def reach(self) -> int:
        """The longest distance that any piece leaps along either axis."""
        leaps = (leap for faction in self.factions for leap in faction.leaps)
        return max((abs(step) for leap in leaps for step in leap), default=0)

    @property
    def has_turned_factions(self) -> bool:
        """Whether any faction searches along a spiral of its own."""
        return any(faction.order.is_turned for faction in self.factions)

    @property
    def follows_rings(self) -> bool:
        """Whether every faction searches whole rings in the order in which cells are stored."""
        return self.board.has_rings and not self.board.where and not self.has_turned_factions

    @property
    def allows_runs(self) -> bool:
        """Whether the run-length kernel can play the game."""
        return self.follows_rings and self.board.solid and not self.has_riders

    def end_of(self, region: Region) -> int:
        """Return the index that every cursor must reach, for a finite region to be final."""
        if self.has_turned_factions:
            return region.numbering.count(region.numbering.ring_of(region.end - 1))
        return region.end

    def is_limit_in_reach(self, end: int) -> bool:
        """Return whether the limit might be reached before every cursor is at the index `end`.

        Every round moves the lowest cursor on, so there are at most `end` rounds.
        """
        return self.limit is not None and self.limit < len(self.factions) * end

    def first_attacker(self, index: int) -> int:
        """Return an index below which no piece can leap to `index`, or to any higher one."""
        numbering = self.board.numbering
        leaps = (leap for faction in self.factions for leap in faction.leaps)
        # On `diagonal`, one-way moves may all lead inwards, by a negative number of rings.
        rings = max([0, *(numbering.ring_through(x, y) for x, y in leaps)])
        return numbering.start_of(numbering.ring_of(index) - rings)


class Position(NamedTuple):
    """Where a game has got to, apart from its pieces."""

    # For each faction, an index below which it can never place again.
    cursors: list[int]
    # For each faction, whether it still takes its turns.
    playing: list[bool]
    # The faction whose turn it is.
    turn: int
    placed: int
    # Whether the limit has ended the game, and every cursor has been moved to a free cell.
    is_at_limit: bool = False


class Snapshot(NamedTuple):
    """A game between two turns. This is what is saved, and what a kernel goes on from."""

    # Every piece that has been placed, in the order of `Region.numbering`.
    territory: Territory
    position: Position

    @classmethod
    def at_start(cls, rules: Rules) -> Snapshot:
        """Return the game before its first turn."""
        count = len(rules.factions)
        position = Position([0] * count, [True] * count, turn=0, placed=0)
        return cls(Territory(rules.board.numbering, count), position)
