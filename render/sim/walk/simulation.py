"""A walk: a piece moves to the best square that is open to it, until there is none."""

from __future__ import annotations

from typing import Self

from render.base import limits
from render.base.errors import MeaninglessError
from render.base.lazy import Array, np
from render.schema.containers import ListOf
from render.schema.scalars import Flag, Integer
from render.schema.sections import Record, optional_setting, setting
from render.sim.players import distinct_names
from render.sim.run import Player
from render.sim.walk.routes import MovingSimulation, RouteRun, walkers_colours
from render.sim.walk.walkers import LABEL, Mover, Walker


class Walk(Mover, MovingSimulation):
    """A piece moves to the best square that is open to it, until there is none. A square is free if
    it is on the board, is not blocked and has visits left."""

    backtrack: bool = setting(
        Flag(), False, "When trapped, retreat until a move is open. Each retreat is a move."
    )
    limit: int = setting(
        Integer(0, limits.MOVES, usual=(1, 20_000), unit="moves"),
        2_000_000,
        "The most moves, of all the walkers together.",
    )
    visits: int = optional_setting(
        Integer(1, limits.VISITS, usual=(1, 4)), 1, "For each square. A start is a visit."
    )
    blocked: tuple[int, ...] = optional_setting(
        ListOf(LABEL, fewest=0), [], "Labels that no piece lands on."
    )
    walkers: tuple[Walker, ...] = optional_setting(
        ListOf(Record(Walker, "name"), fewest=0, most=limits.WALKERS, naming=("name",)),
        [],
        "Several pieces, which move in turn. One with no move stops, and the rest go on.",
    )

    def resolved(self) -> Self:
        board = self.board.counting_from(1)
        walk = self.replace(board=board, start=board.first if self.start is None else self.start)
        walk = walk.replace(walkers=walk._filled_in())
        if self.backtrack and (self.walkers or self.visits > 1):
            other = "walkers" if self.walkers else "more than one visit"
            raise self.error("backtrack", f"a walk with {other} cannot backtrack", "remove one")
        if min(self.blocked, default=board.first) < board.first:
            cause = f"{min(self.blocked)} is off the board, whose first label is {board.first}"
            raise self.error("blocked", cause, "remove it")
        for mover in walk.movers:
            walk._check_start(mover)
            looks = mover.looks(board.numbering.lattice)
            limits.LOOKS_AHEAD.enforce(looks, "use a smaller reach", mover.place("reach"))
        return walk

    def _filled_in(self) -> tuple[Walker, ...]:
        names = list(distinct_names(self.walkers, "walker").values())
        colours = walkers_colours(names, [walker.color for walker in self.walkers])
        walkers = []
        for walker, name, colour in zip(self.walkers, names, colours, strict=True):
            inherited = {own: getattr(self, own) for own in walker.unset if own in Mover.settings}
            walkers.append(walker.replace(name=name, color=colour, **inherited))
        return tuple(walkers)

    def _check_start(self, mover: Mover) -> None:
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

    def unused_settings(self) -> dict[str, str]:
        each = [Mover.unused_settings(mover) for mover in self.movers]
        unused = {name: why for name, why in each[0].items() if all(name in own for own in each)}
        for index, walker in enumerate(self.walkers):
            for name, why in each[index].items():
                if getattr(walker, name) != getattr(self, name):
                    unused[f"walkers.{index}.{name}"] = why
        return unused

    @property
    def movers(self) -> tuple[Mover, ...]:
        return self.walkers or (self,)

    @property
    def rule_names(self) -> set[str]:
        return {name for mover in self.movers for name in mover.names}

    @property
    def is_random(self) -> bool:
        return any(formula.is_random for mover in self.movers for formula in mover.formulas)

    @property
    def players(self) -> list[Player]:
        named = [Player(walker.name, walker.reaching, walker.color) for walker in self.walkers]
        return named or [Player("", self.reaching, None)]

    def run(self) -> WalkRun:
        # Checking a scene need not wait for these.
        if self.is_plain and self.visits == 1 and not (self.walkers or self.blocked):
            from render.sim.walk.plain_driver import play
        else:
            from render.sim.walk.rule_driver import play

        path, squares, at_limit = play(self)
        stop = "trapped"
        if at_limit:
            stop = "limit"
        elif self.backtrack and squares == self.board.region.squares:
            stop = "full"
        return WalkRun(self, path, squares, stop)


class WalkRun(RouteRun):
    simulation: Walk

    def is_spent(self, labels: Array, rows: int) -> Array:
        walk = self.simulation
        earlier = self.table.labels[:rows]
        near = np.sort(earlier[np.isin(earlier, labels)])
        visits = np.searchsorted(near, labels, "right") - np.searchsorted(near, labels)
        return np.asarray((visits >= walk.visits) | np.isin(labels, walk.blocked))
