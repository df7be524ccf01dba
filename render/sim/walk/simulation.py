"""A walk: a piece moves to the best square that is open to it, until there is none."""

from __future__ import annotations

from typing import Any, Self

from render.base import limits
from render.base.errors import MeaninglessError
from render.base.lattices import Cells
from render.base.lazy import Array, np
from render.sim.run import Player, distinct_names
from render.sim.walk.routes import RouteRun, TalliedRun, walker_colours
from render.sim.walk.tally import RouteTally
from render.sim.walk.walkers import Mover, Walker, WalkRules

_TOO_LONG = f"over the limit of {limits.MOVES.most:,} {limits.MOVES.what}"


class Walk(WalkRules):
    """A piece moves to the best square that is open to it, until there is none.

    A square is free if it is on the board, is not blocked and has visits left.
    """

    # This is not a setting. `for_facts_only` turns it off.
    keeps_route = True

    def _values(self) -> tuple[Any, ...]:
        return *super()._values(), self.keeps_route

    def resolved(self) -> Self:
        board = self.board.counting_from(1)
        board.refuse_largest_sizes()
        walk = self.replace(board=board, start=board.first if self.start is None else self.start)
        walk = walk.replace(walkers=walk._resolved_walkers())
        if self.backtrack and (self.walkers or self.visits > 1):
            other = "walkers" if self.walkers else "more than one visit"
            raise self.error("backtrack", f"a walk with {other} cannot backtrack", "remove one")
        if self.backtrack and not self.can_keep_table:
            cause = "a walk that backtracks needs its route, whatever the outputs"
            fix = f"remove backtrack, or use a limit of at most {limits.MOVES.most:,}"
            raise self.error("limit", f"{_TOO_LONG}: {cause}", fix)
        if min(self.blocked, default=board.first) < board.first:
            cause = f"{min(self.blocked)} is off the board, whose first label is {board.first}"
            raise self.error("blocked", cause, "remove it")
        for mover in walk.movers:
            walk._check_start(mover)
            looks = mover.count_looks_ahead(board.numbering.lattice)
            limits.LOOKS_AHEAD.enforce(looks, "use a smaller reach", mover.place("reach"))
        return walk

    def _resolved_walkers(self) -> tuple[Walker, ...]:
        """Return the walkers with their names, colours and inherited settings filled in."""
        names = list(distinct_names(self.walkers, "walker").values())
        colours = walker_colours(names, [walker.color for walker in self.walkers])
        walkers = []
        for walker, name, colour in zip(self.walkers, names, colours, strict=True):
            inherited = {
                unset: getattr(self, unset) for unset in walker.unset if unset in Mover.settings
            }
            walkers.append(walker.replace(name=name, color=colour, **inherited))
        return tuple(walkers)

    def _check_start(self, mover: Mover) -> None:
        """Raise an error if a mover starts off the board, or on a blocked square."""
        board = self.board
        start = mover.start
        owner = mover if "start" in mover.places else self
        if start < board.first:
            cause = f"the start {start} is off the board, whose first label is {board.first}"
            raise owner.error("start", cause, f"start on {board.first} or higher")
        x, y = board.numbering.cell(start - board.first)
        if not board.region.holds(x, y):
            cause = f"the start {start}, at ({x}, {y}), is off a board of size {board.size}"
            raise owner.error("start", cause, "use a lower start or a larger board")
        if start in self.blocked:
            cause = f"the start {start} is blocked"
            raise MeaninglessError(cause, "unblock it, or start elsewhere", self.place("blocked"))

    def warnings(self) -> dict[str, str]:
        pieces = {"piece": self.piece}
        for index, walker in enumerate(self.walkers):
            if "piece" not in walker.unset:
                pieces[f"walkers.{index}.piece"] = walker.piece
        lattice = self.board.numbering.lattice
        found = {path: piece.symmetry_warning(lattice) for path, piece in pieces.items()}
        return {path: warning for path, warning in found.items() if warning}

    def unused_settings(self) -> dict[str, str]:
        by_mover = [Mover.unused_settings(mover) for mover in self.movers]
        # The walk's own setting is unused only if no mover has a use for it.
        unused = {
            name: why
            for name, why in by_mover[0].items()
            if all(name in reasons for reasons in by_mover)
        }
        for index, walker in enumerate(self.walkers):
            for name, why in by_mover[index].items():
                if getattr(walker, name) != getattr(self, name):
                    unused[f"walkers.{index}.{name}"] = why
        return unused

    @property
    def rule_names(self) -> set[str]:
        return {name for mover in self.movers for name in mover.names}

    @property
    def is_random(self) -> bool:
        return any(formula.is_random for mover in self.movers for formula in mover.formulas)

    @property
    def players(self) -> list[Player]:
        named = [
            Player(walker.name, walker.piece_with_reach, walker.color) for walker in self.walkers
        ]
        return named or [Player("", self.piece_with_reach, None)]

    def for_facts_only(self) -> Self:
        return self if self.backtrack else self.replace(keeps_route=False)

    @property
    def can_keep_table(self) -> bool:
        return self.limit <= limits.MOVES.most

    def require_table(self, way_out: str) -> None:
        if not self.can_keep_table:
            raise self.error("limit", _TOO_LONG, f"lower the limit to that, or {way_out}")

    def run(self) -> TalliedRun:
        if self.keeps_route:
            self.require_table("write only json")
        # The drivers are imported late, so that checking a scene does not wait for numpy.
        if self.is_plain and not (self.walkers or self.blocked):
            from render.sim.walk.plain_driver import play
        else:
            from render.sim.walk.rule_driver import play

        tally = None if self.keeps_route else RouteTally(len(self.movers))
        path, squares, at_limit = play(self, tally)
        stop = "trapped"
        if at_limit:
            stop = "limit"
        elif self.backtrack and squares == self.board.region.squares:
            stop = "full"
        if tally:
            tally.add(path)
            return TalliedRun(self, tally, squares, stop)
        return WalkRun(self, path, squares, stop)


class WalkRun(RouteRun):
    """The result of a walk, whose squares may be blocked or allow several visits."""

    simulation: Walk

    def is_spent(self, labels: Array, rows: int) -> Array:
        walk = self.simulation
        earlier = self.table.labels[:rows]
        matches = np.sort(earlier[np.isin(earlier, labels)])
        visits = np.searchsorted(matches, labels, "right") - np.searchsorted(matches, labels)
        return np.asarray((visits >= walk.visits) | np.isin(labels, walk.blocked))

    def is_closed(self, cells: Cells, rows: int, walker: int) -> Array:
        walk = self.simulation
        if not (walk.movers[walker].formulas and len(cells)):
            return super().is_closed(cells, rows, walker)
        from render.sim.walk.rule_driver import open_cells

        route = np.arange(len(self.path))[self.routes[walker]]
        return ~open_cells(walk, self.path, rows, walker, route, cells)
