"""A board's settings, and the part of the plane that a finite board or a window covers."""

from __future__ import annotations

from typing import NamedTuple

from render import limits
from render.errors import SceneError
from render.lattices import Cell
from render.lazy import Array, np
from render.schema.containers import Maybe
from render.schema.nodes import Node
from render.schema.scalars import Whole, Word
from render.schema.sections import Section, key
from render.sim.numberings import NUMBERINGS, Numbering

ENDLESS = 2**40


class Across(Whole):
    """An odd count of cells, so that one is in the middle."""

    stride = 2

    def __init__(self) -> None:
        super().__init__(1, limits.BOARD_SIZE, usual=(1, 999))

    def read(self, node: Node, where: str) -> int:
        size = super().read(node, where)
        if size % 2 == 0:
            cause = f"{where} must be odd, so that the board has a middle square"
            raise SceneError(cause, f"use {size - 1} or {size + 1}", node.place)
        return size


class Region(NamedTuple):
    """The numbered cells within `radius` of (0, 0) on every axis: a square, or a hexagon."""

    numbering: Numbering
    radius: int = ENDLESS

    @classmethod
    def across(cls, numbering: Numbering, size: int | None) -> Region:
        if size is None:
            return cls(numbering)
        return cls(numbering, size - 1 if numbering.is_open else size // 2)

    @property
    def finite(self) -> bool:
        return self.radius < ENDLESS

    @property
    def corners(self) -> list[Cell]:
        r = self.radius
        if self.numbering.lattice.skew:
            return [(r * x, r * y) for x, y in self.numbering.corners]
        left = 0 if self.numbering.is_open else -r
        return [(x, y) for x in (left, r) for y in (-r, -left)]

    @property
    def squares(self) -> int:
        if self.numbering.lattice.skew:
            return self.numbering.count(self.radius)
        return (self.radius * (1 if self.numbering.is_open else 2) + 1) ** 2

    @property
    def end(self) -> int:
        """An index past all of its cells. Indices below it can be outside, unless it is `solid`."""
        return self.numbering.count(max(self.numbering.ring_through(*c) for c in self.corners))

    @property
    def solid(self) -> bool:
        return not self.finite or self.end == self.squares

    def contains(self, cells: Array) -> Array:
        inside = self.numbering.lattice.axes(cells).max(axis=0) <= self.radius
        if self.numbering.is_open:
            inside &= self.numbering.indices(cells) >= 0
        return np.asarray(inside)


class Board(Section):
    """How the cells are numbered, and how many there are."""

    kind: str = key(Word("board", NUMBERINGS), "spiral", "The numbering.")
    size: int | None = key(
        Maybe(Across()),
        None,
        "Makes the board finite: a central square this many across (a hexagon on hex, the "
        "corner on diagonal). Odd.",
        "cells",
    )
    first: int = key(
        Maybe(Whole(-limits.LABEL.most, limits.LABEL, usual=(0, 1)), "auto"),
        None,
        "The label of the first square: 1 for a walk and 0 for factions, unless given.",
    )

    @property
    def numbering(self) -> Numbering:
        return NUMBERINGS[self.kind]

    @property
    def region(self) -> Region:
        return Region.across(self.numbering, self.size)

    def counting_from(self, first: int) -> Board:
        return self.replace(first=first) if self.first is None else self
