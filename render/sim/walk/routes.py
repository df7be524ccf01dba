"""What walks and imported routes have in common: players that move from square to square."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from render.base import limits
from render.base.colour import Colour
from render.base.errors import RenderError, counted
from render.base.lazy import Array, np
from render.schema.colours import named_colour
from render.schema.nodes import Plain, normalise
from render.sim.run import Feature, Run, Simulation, Table, with_spare_colours
from render.sim.walk.tally import INDEX, WALKER, RouteTally

_FACTS = "stop squares moves last x y highest start piece board step label complexity"
# For walkers whose names are not colours.
_SPARE_COLOURS = (
    "f0b43c 3fb6e8 ef5d4a 7fd08a b58cf0 f2efe6 f08cc0 2f9e8f "
    "c9d84a 6b83f0 e8873a 9fe0dc c2478f b08d5a 8b96a8 f5e08a"
)
# Night, slate and paper. The default background is the first on which every walker shows.
_BACKGROUNDS = ("#0b0d17", "#7d8696", "#f4efe4")
# A walker shows if one of its channels differs from the background's by this much, out of 255.
_ENOUGH_CONTRAST = 64


def walker_colours(names: Sequence[str], given: Sequence[Colour | None]) -> list[Colour]:
    """Return each walker's colour: the one given, or else its name's, or else a spare one."""
    chosen = [colour or named_colour(name) for name, colour in zip(names, given, strict=True)]
    return with_spare_colours(chosen, _SPARE_COLOURS)


class MovingSimulation(Simulation):
    """The base class of the simulations whose result is a `RouteRun`."""

    features = frozenset({Feature.MOVES})
    default_mark = "path"
    default_field = "manhattan"
    player_noun = "walker"
    in_this_game = "in a walk"

    @property
    def default_colour(self) -> Plain:
        if self.has_colours:
            return {"by": "walker"}
        return {"wave": {}, "at": "along"}

    @property
    def default_background(self) -> Colour:
        colours = [player.colour for player in self.players if player.colour]

        def contrast(background: Colour) -> int:
            return min([_ENOUGH_CONTRAST, *(background.difference(colour) for colour in colours)])

        return max(map(Colour.from_hex, _BACKGROUNDS), key=contrast)

    @property
    def fact_names(self) -> list[str]:
        names = [normalise(player.name) for player in self.players if player.name]
        walker_facts = [f"{name}.{fact}" for name in names for fact in ("moves", "last")]
        return [*_FACTS.split(), *walker_facts]


class TalliedRun(Run):
    """The facts of a walk or of an imported route. Only the subclass `RouteRun` has its steps."""

    def __init__(
        self, simulation: MovingSimulation, tally: RouteTally, squares: int, stop: str
    ) -> None:
        self.simulation = simulation
        self.region = self.board
        self.tally = tally
        self.squares = squares
        self.stop = stop
        self.steps = sum(tally.moves)

    @cached_property
    def table(self) -> Table:
        cause = "this walk has kept only its facts, and not its route"
        raise RenderError(cause, f"use a limit of at most {limits.MOVES.most:,}")

    @cached_property
    def facts(self) -> dict[str, Any]:
        tally = self.tally
        first_label = self.board.first
        lasts = [int(end[INDEX]) + first_label for end in tally.ends]
        x, y = tally.ends[0][:INDEX].tolist()
        facts = {"stop": self.stop, "squares": self.squares, "moves": self.steps}
        facts |= {"last": lasts[0], "x": x, "y": y, "highest": tally.highest + first_label}
        if self.simulation.has_colours:
            walkers = zip(self.simulation.players, tally.moves, lasts, strict=True)
            facts["walkers"] = {
                player.name: {"moves": moves, "last": last} for player, moves, last in walkers
            }
        return facts

    @property
    def summary(self) -> str:
        last = self.facts["last"]
        moves = counted(self.steps, "move")
        if walkers := self.facts.get("walkers"):
            each = (
                f"{name} on {facts['last']} after {facts['moves']}"
                for name, facts in walkers.items()
            )
            ending = {"trapped": "all trapped after", "limit": "stopped by the limit of"}
            return f"{ending.get(self.stop, 'routes of')} {moves}: {', '.join(each)}"
        return {
            "trapped": f"trapped at {last} after {moves}",
            "limit": f"stopped by the limit of {moves}, at {last}",
            "full": f"visited all {self.squares} squares in {moves}",
            "end": f"a route of {moves}, to {last}",
        }[self.stop]

    def facts_at(self, step: int) -> dict[str, Any]:
        """Return the facts at a step. `start`, `label` and `piece` are the first walker's."""
        simulation = self.simulation
        facts = {"start": self.tally.start + self.board.first, "label": self._label_at(step)}
        for name, walker_facts in self.facts.get("walkers", {}).items():
            facts |= {f"{normalise(name)}.{fact}": value for fact, value in walker_facts.items()}
        given = {"piece": simulation.players[0].piece.name, "board": simulation.board.kind}
        return {**self.facts, **facts, **given, "step": step}

    def _label_at(self, step: int) -> int:
        """Return the label that the first walker stands on, once `step` moves have been made."""
        if step == self.steps:
            return int(self.facts["last"])
        return int(self.table.labels[self.routes[0]][int(self.moves_made(0, step))])


class RouteRun(TalliedRun):
    """The result of a walk or of an imported route.

    `path` has a row for each row of the table, with the columns that the module `tally` lists.
    `squares` is the number of distinct squares.
    """

    def __init__(self, simulation: MovingSimulation, path: Array, squares: int, stop: str) -> None:
        walkers = len(simulation.players)
        tally = RouteTally(walkers)
        tally.add(path)
        super().__init__(simulation, tally, squares, stop)
        self.path = path
        self.revisits = squares < len(path)
        self.routes = [slice(None)]
        if walkers > 1:
            self.routes = [np.flatnonzero(path[:, WALKER] == walker) for walker in range(walkers)]

    @cached_property
    def table(self) -> Table:
        labels = self.path[:, INDEX] + self.board.first
        players = np.zeros(len(labels), np.uint8)
        if self.starts > 1:
            players[:] = self.path[:, WALKER]
        return Table(labels, self.path[:, :2], players)

    @property
    def unbuilt_rows(self) -> int:
        return 0  # The table is only a view of the path.

    def distinct_rows(self, rows: Array) -> Array:
        _, firsts = np.unique(self.table.labels[rows], return_index=True)
        return np.asarray(rows[firsts])

    @property
    def hull(self) -> Array:
        return self.table.cells
