"""A board's settings, and the part of the plane that a finite board or a window covers."""

from __future__ import annotations

from typing import Any, NamedTuple

from render.base import limits
from render.base.errors import MeaninglessError, SceneError
from render.base.lattices import Box, Cell, Cells
from render.base.lazy import Array, np
from render.schema.containers import Nullable
from render.schema.nodes import Node
from render.schema.scalars import Choice, Integer
from render.schema.sections import Section, setting
from render.sim.numberings import NUMBERINGS, Numbering

# How far an endless board reaches from (0, 0), in cells. No game gets this far.
ENDLESS = 2**40


class OddSize(Integer):
    """The value type of an odd number of cells across, so that one cell is in the middle."""

    stride = 2

    def __init__(self) -> None:
        super().__init__(1, limits.BOARD_SIZE, usual=(1, 999), unit="cells")

    def read(self, node: Node, where: str) -> int:
        size = super().read(node, where)
        if size % 2 == 0:
            cause = f"{where} must be odd, so that the board has a middle square"
            raise SceneError(cause, f"use {size - 1} or {size + 1}", node.place)
        return size


class Region(NamedTuple):
    """A finite or endless area of a numbered board: the cells within `bounds`.

    On hexagons the third axis, x + y, has the same bounds as x, which makes the area a hexagon.
    """

    numbering: Numbering
    bounds: Box

    @classmethod
    def across(cls, numbering: Numbering, size: int | None) -> Region:
        """Return the middle `size` × `size` cells, or the corner of an open numbering.

        A size of None gives the endless board.
        """
        size = size or 2 * ENDLESS + 1
        if numbering.is_open:
            return cls(numbering, Box(0, 1 - size, size, 1))
        low = -((size - 1) // 2)
        return cls(numbering, Box(low, low, low + size, low + size))

    @property
    def finite(self) -> bool:
        """Whether it has edges."""
        return self.bounds.right <= ENDLESS

    @property
    def corners(self) -> list[Cell]:
        """The cells at its corners."""
        left, bottom, right, top = self.bounds
        if self.numbering.lattice.skew:
            radius = right - 1
            return [(radius * x, radius * y) for x, y in self.numbering.corners]
        return [(x, y) for x in (left, right - 1) for y in (bottom, top - 1)]

    @property
    def squares(self) -> int:
        """Its number of cells."""
        if self.numbering.lattice.skew:
            return self.numbering.count(self.bounds.right - 1)
        return self.bounds.area

    @property
    def end(self) -> int:
        """An index past all of its cells. Lower indices can be outside it, unless it is `solid`."""
        if self.numbering.has_upright_sides:
            return self.squares  # An even size ends half way round a ring of the spiral.
        last_ring = max(self.numbering.ring_through(x, y) for x, y in self.corners)
        return self.numbering.count(last_ring)

    @property
    def solid(self) -> bool:
        """Whether its cells are exactly the indices below `end`, with no gaps."""
        return not self.finite or self.end == self.squares

    def holds(self, x: Any, y: Any) -> Any:
        """Return whether (x, y) is inside it. The coordinates may be numbers or arrays."""
        left, bottom, right, top = self.bounds
        inside = (left <= x) & (x < right) & (bottom <= y) & (y < top)
        if self.numbering.lattice.skew:
            inside &= (left <= x + y) & (x + y < right)
        return inside

    def contains(self, cells: Cells) -> Array:
        """Return whether each of an array of cells is inside it."""
        return np.asarray(self.holds(cells[..., 0], cells[..., 1]))


class Board(Section):
    """The board: how its squares are numbered, and how many there are."""

    kind: str = setting(Choice("board", NUMBERINGS), "spiral", "How the squares are numbered.")
    size: int | None = setting(
        Nullable(Integer(1, limits.BOARD_SIZE, usual=(1, 999), unit="cells")),
        None,
        "The number of squares across a finite board. The board is a central square, or a hexagon "
        "on hex, or the corner on diagonal. An even size runs from 1 - size/2 to size/2. On hex "
        "the size must be odd.",
        "cells",
    )
    first: int = setting(
        Nullable(Integer(-limits.LABEL.most, limits.LABEL, usual=(0, 1)), "auto"),
        None,
        "The label of the first square. auto is 1 for a walk, and 0 for factions.",
    )

    def resolved(self) -> Board:
        if self.size and self.size % 2 == 0 and self.numbering.lattice.skew:
            cause = "the size of a board of hexagons must be odd, so that it has a middle cell"
            fix = f"use {self.size - 1} or {self.size + 1}"
            raise MeaninglessError(cause, fix, self.place("size"))
        return self

    def refuse_largest_sizes(self) -> None:
        """Refuse a size that only a game of leapers on the square spiral may have."""
        fix = f"use a size of {limits.OTHER_BOARD_SIZE.most} or less"
        limits.OTHER_BOARD_SIZE.enforce(self.size or 0, fix, self.place("size"))

    @property
    def numbering(self) -> Numbering:
        """The numbering that `kind` names."""
        return NUMBERINGS[self.kind]

    @property
    def region(self) -> Region:
        """The cells that are on the board."""
        return Region.across(self.numbering, self.size)

    def counting_from(self, first: int) -> Board:
        """Return the board with `first` as its first label, unless it has one already."""
        if self.first is None:
            return self.replace(first=first)
        return self
