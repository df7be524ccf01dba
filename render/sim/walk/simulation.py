"""A walk: a piece moves to the best square that is open to it, until there is none."""

from __future__ import annotations

from typing import Any, Self

from render.base import limits
from render.base.errors import MeaninglessError, SceneError, located
from render.base.lattices import Cells
from render.base.lazy import Array, np
from render.base.progress import listener
from render.sim.region import Region
from render.sim.run import Player, distinct_names
from render.sim.walk.routes import RouteRun, TalliedRun, walker_colours
from render.sim.walk.tally import INDEX, RouteTally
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
        walk = self.replace(board=board)
        walk = walk.replace(walkers=walk._resolved_walkers())
        if self.backtrack and (self.walkers or self.visits > 1):
            other = "walkers" if self.walkers else "more than one visit"
            raise self.error("backtrack", f"a walk with {other} cannot backtrack", "remove one")
        if self.backtrack and not self.can_keep_table:
            cause = "a walk that backtracks needs its route, whatever the outputs"
            fix = f"remove backtrack, or use a limit of at most {limits.MOVES.most:,}"
            raise self.error("limit", f"{_TOO_LONG}: {cause}", fix)
        for mover in walk.movers:
            looks = mover.count_looks_ahead(board.lattice)
            limits.LOOKS_AHEAD.enforce(looks, "use a smaller reach", mover.place("reach"))
        return walk if board.has_formulas else walk.fitted_to_board()

    def fitted_to_board(self) -> Self:
        """Fill in each start that is auto, and check the starts and the blocked squares."""
        walk = self
        is_needed = not self.walkers or any("start" in walker.unset for walker in self.walkers)
        if "start" in self.unset and (is_needed or not self.board.where):
            walk = walk.replace(start=self.board.lowest_label())
        walkers = (
            walker.replace(start=walk.start) if "start" in walker.unset else walker
            for walker in walk.walkers
        )
        walk = walk.replace(walkers=tuple(walkers))
        region = walk.board.region
        walk._check_blocked(region)
        for mover in walk.movers:
            walk._check_start(mover, region)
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

    def _check_blocked(self, region: Region) -> None:
        """Raise an error if a blocked label is that of no square."""
        for label in sorted(self.blocked):
            if label < region.first:
                cause = f"{label} is off the board, whose first label is {region.first}"
                raise self.error("blocked", cause, "remove it")
            if self.board.is_custom and region.cell_of(label) is None:
                cause = f"{label} is off the board, since no square has that label"
                raise self.error("blocked", cause, "remove it")

    def _check_start(self, mover: Mover, region: Region) -> None:
        """Raise an error if a mover starts off the board, or on a blocked square."""
        start = mover.start
        owner = mover if "start" in mover.places else self
        if start < region.first:
            cause = f"the start {start} is off the board, whose first label is {region.first}"
            raise owner.error("start", cause, f"start on {region.label_near(start)} or higher")
        cell = region.cell_of(start)
        if cell is None:
            cause = f"the start {start} is off the board, since no square has that label"
            fix = f"start on one that is there, such as {region.label_near(start)}"
            raise MeaninglessError(cause, fix, owner.place("start"))
        if not region.holds(*cell):
            cause = f"the start {start}, at {cell}, is off a board of size {self.board.size}"
            raise owner.error("start", cause, "use a lower start or a larger board")
        if region.where and not region.contains(np.array(cell)):
            cause = f"the start {start}, at {cell}, is left off the board by board.where"
            fix = "start elsewhere, or use auto for the lowest label that is on the board"
            raise MeaninglessError(cause, fix, owner.place("start"))
        if start in self.blocked:
            cause = f"the start {start} is blocked"
            raise MeaninglessError(cause, "unblock it, or start elsewhere", self.place("blocked"))

    def warnings(self) -> dict[str, str]:
        pieces = {"piece": self.piece}
        for index, walker in enumerate(self.walkers):
            if "piece" not in walker.unset:
                pieces[f"walkers.{index}.piece"] = walker.piece
        lattice = self.board.lattice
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
        run, met_edge = self._play(has_edge=True)
        if met_edge and self._differs_without_edge(run):
            text = (
                f"the edge of this custom board, whose size is {self.board.size}, changes the "
                "walk: use a larger board.size, or end the board on purpose with board.where"
            )
            listener().warn(located(self.board.place("size"), text))
        return run

    def _play(self, has_edge: bool) -> tuple[TalliedRun, bool]:
        """Return the result, and whether the walk came up against a custom board's edge."""
        # The drivers are imported late, so that checking a scene does not wait for numpy.
        if self.is_plain and not (self.walkers or self.blocked):
            from render.sim.walk.plain_driver import play
        else:
            from render.sim.walk.rule_driver import play

        tally = None if self.keeps_route else RouteTally(len(self.movers))
        path, squares, at_limit, met_edge = play(self, tally, has_edge)
        stop = "trapped"
        if at_limit:
            stop = "limit"
        elif self.backtrack and self.board.region.has_exactly(squares):
            stop = "full"
        if tally:
            tally.add(path)
            return TalliedRun(self, tally, squares, stop), met_edge
        return WalkRun(self, path, squares, stop), met_edge

    def _differs_without_edge(self, run: TalliedRun) -> bool:
        """Play the same number of moves on a custom board with no edge, and compare the two."""
        try:
            other, _ = self.replace(limit=run.steps)._play(has_edge=False)
        except SceneError:  # A rule has no value out there, or the walk has gone too far.
            return True
        if self.keeps_route and not np.array_equal(run.table.cells, other.table.cells):
            return True
        return _ending(run) != _ending(other)


def _ending(run: TalliedRun) -> tuple[Any, ...]:
    """Return how a walk ended, in terms that do not depend on its labels."""
    last_cells = [end[:INDEX].tolist() for end in run.tally.ends]
    return run.stop, run.squares, run.tally.moves, last_cells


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
