"""`render.Run`, the public view of a simulation's result."""

from __future__ import annotations

from typing import Any

from render.base.lazy import Array
from render.sim import run
from render.sim.analysis.complexity import complexity_of


class Run:
    """A simulation's result, which `simulate` makes. Its arrays have one entry for each step, in
    order.
    """

    def __init__(self, result: run.Run) -> None:
        self._run = result

    def _copy(self, array: Array) -> Array:
        """Return an array that the caller may change."""
        return array.copy()

    @property
    def facts(self) -> dict[str, Any]:
        """The facts that the JSON export holds, such as how the simulation stopped."""
        return dict(self._run.facts)

    @property
    def labels(self) -> Array:
        """The label of each step's square."""
        return self._copy(self._run.table.labels)

    @property
    def cells(self) -> Array:
        """The x and y of each step's square, as an array of steps × 2."""
        return self._copy(self._run.table.cells)

    @property
    def points(self) -> Array:
        """Each step's position in the plane, in cells, as an array of steps × 2. It differs from
        `cells` on hexagons.
        """
        return self._copy(self._run.points)

    @property
    def factions(self) -> Array:
        """The index of each step's faction or walker. For a lone walker they are all 0."""
        return self._copy(self._run.table.players)

    @property
    def values(self) -> Array | None:
        """The number that a colouring gives each step's square. Other games give None."""
        values = self._run.values
        return None if values is None else self._copy(values)

    @property
    def complexity(self) -> float:
        """A score from 0 to 1. Plain boards and noise score low, and structure scores high."""
        return complexity_of(self._run)

    def __repr__(self) -> str:
        return f"<render.Run {self._run.summary}>"


class LentRun(Run):
    """The run that one call of a plugin's mark is given.

    It copies each array only once, so that `run.points[row]` is quick in a loop.
    """

    def __init__(self, result: run.Run) -> None:
        super().__init__(result)
        # Each array that has been asked for, with its copy, by its id.
        self._copies: dict[int, tuple[Array, Array]] = {}

    def _copy(self, array: Array) -> Array:
        if id(array) not in self._copies:
            self._copies[id(array)] = array, array.copy()
        return self._copies[id(array)][1]
