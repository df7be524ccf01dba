"""What every simulation has, and what it gives back."""

from __future__ import annotations

from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from render.colour import Colour
from render.lattices import Lattice
from render.lazy import Array
from render.machine import require_memory
from render.schema.scalars import Text
from render.schema.sections import Record, Section, key
from render.sim.board import Board, Region
from render.sim.pieces import Piece

_BYTES_A_ROW = 140


class Simulation(Section):
    ground: ClassVar[Colour]
    first_mark: ClassVar[str]

    kind: str = key(Text(), None, "Which game is played.")
    board: Board = key(Record(Board, "kind"), None, "The numbered board.")

    @property
    def pieces(self) -> list[Piece]:
        """The piece of each faction. A walk has one."""
        raise NotImplementedError

    @property
    def colours(self) -> list[Colour]:
        """The colour of each faction, where there are any."""
        return []

    @property
    def fact_names(self) -> list[str]:
        """What a caption may ask for."""
        raise NotImplementedError

    @property
    def fewest_steps(self) -> int:
        """What it is sure to reach, known without running it."""
        return 0

    def run(self) -> Run:
        raise NotImplementedError


def require_rows(count: int) -> None:
    fix = "on a board this large, draw cells in the factions' colours, with no reveal"
    require_memory(count * _BYTES_A_ROW, f"a row for each of {count:,} pieces", fix)


class Table(NamedTuple):
    """One row for each step, in order."""

    labels: Array
    cells: Array
    factions: Array


class Run:
    """A finished simulation. `stop` is trapped, limit or full. `steps` is what reveal counts."""

    simulation: Simulation
    region: Region
    stop: str
    steps: int
    rows_before_steps: ClassVar[int] = 0

    @property
    def lattice(self) -> Lattice:
        return self.region.numbering.lattice

    @cached_property
    def table(self) -> Table:
        raise NotImplementedError

    @cached_property
    def points(self) -> Array:
        """Where each row is in the plane."""
        return self.lattice.to_plane(self.table.cells)

    @property
    def hull(self) -> Array:
        """Cells that between them enclose all the rest."""
        raise NotImplementedError

    @property
    def facts(self) -> dict[str, Any]:
        """What the JSON export holds."""
        raise NotImplementedError

    @property
    def summary(self) -> str:
        raise NotImplementedError

    def captions(self, step: int) -> dict[str, Any]:
        """A value for each of the simulation's `fact_names`, with `step` steps shown."""
        raise NotImplementedError
