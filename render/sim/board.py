"""A board's settings, and the table of the kinds of board."""

from __future__ import annotations

from typing import Any

from render.base import limits
from render.base.errors import MeaninglessError, SceneError, SourceLocation
from render.base.lattices import SQUARE, Lattice
from render.formulas.terms import Formula
from render.schema.containers import Nullable
from render.schema.scalars import Choice, Integer
from render.schema.sections import Section, optional_setting, setting
from render.sim.board_formulas import BoardFormula, LabelType, WhereType
from render.sim.custom_labelling import CustomRules, custom_labelling, empty_board_error
from render.sim.hilbert import Hilbert
from render.sim.labelling import Labelling
from render.sim.numberings import NUMBERINGS, Numbering
from render.sim.region import Region
from render.sim.tables.data import Data, DataSource, PictureData, data_on
from render.sim.tables.picture import BoardPicture

# Every kind of board but `custom`, whose labelling is made from its settings.
LABELLINGS: dict[str, Labelling] = {**NUMBERINGS, "hilbert": Hilbert()}
CUSTOM = "custom"
_CUSTOM_SIZE = 1001


class WindowSize(Integer):
    """The value type of a window's width. `Board.check_window` says which widths a board allows."""

    stride = 2

    def __init__(self, largest: limits.Limit) -> None:
        super().__init__(1, largest, usual=(1, 999), unit="cells")


class Board(Section):
    """The board: how its squares are numbered, and which squares there are."""

    # These two are settings of the scene. `given` keeps them if the board's formulas read them.
    table: DataSource | None = None
    seed = 0

    kind: str = setting(
        Choice("board", [*LABELLINGS, CUSTOM]), "spiral", "How the squares are numbered."
    )
    size: int | None = setting(
        Nullable(Integer(1, limits.BOARD_SIZE, usual=(1, 999), unit="cells")),
        None,
        "The number of squares across a finite board. The board is a central square, or a hexagon "
        "on hex, or the corner on diagonal and hilbert. An even size runs from 1 - size/2 to "
        "size/2. On hex the size must be odd. On custom it is 1001 unless it is given.",
        "cells",
    )
    first: int = setting(
        Nullable(Integer(-limits.LABEL.most, limits.LABEL, usual=(0, 1)), "auto"),
        None,
        "The label of the first square. auto is 1 for a walk, and 0 for factions or a "
        "colouring. It cannot be given on custom.",
    )
    where: Formula | None = optional_setting(
        Nullable(WhereType()),
        None,
        "A formula of x, y, label, manhattan, euclidean, chebyshev, random and data. Only the "
        "squares where it is not 0 are on the board, and if it reads data, only those that have a "
        "value. The others keep their labels, except on custom, where it cannot read label.",
    )
    label: Formula | None = optional_setting(
        Nullable(LabelType()),
        None,
        "On custom, each square's label, as a formula of x, y, manhattan, euclidean and chebyshev. "
        "The labels must be distinct whole numbers, and may have gaps.",
    )

    def _values(self) -> tuple[Any, ...]:
        return *super()._values(), self.table, self.seed

    def resolved(self) -> Board:
        if self.is_custom:
            return self._resolved_custom()
        if self.label:
            cause = f"only a custom board has a formula for its labels, and this one is {self.kind}"
            raise MeaninglessError(cause, "use kind: custom, or remove label", self.place("label"))
        if self.size and self.size % 2 == 0 and self.lattice.skew:
            cause = "the size of a board of hexagons must be odd, so that it has a middle cell"
            fix = f"use {self.size - 1} or {self.size + 1}"
            raise MeaninglessError(cause, fix, self.place("size"))
        return self

    def _resolved_custom(self) -> Board:
        """Check the settings of a custom board, and fill in its size."""
        if self.label is None:
            fix = 'write it like board: {kind: custom, label: "x + 1001 * y"}'
            raise MeaninglessError("a custom board needs a label", fix, self.place("kind"))
        if self.first is not None:
            cause = "a custom board has no first, since its formula gives every label"
            fix = "remove it, and add a number to the formula instead"
            raise MeaninglessError(cause, fix, self.place("first"))
        if self.where and "label" in self.where.names:
            cause = "where cannot read label on a custom board, as only its squares have labels"
            fix = "write it with x, y and the distances"
            raise MeaninglessError(cause, fix, self.place("where"))
        fix = f"use a size of {limits.CUSTOM_BOARD_SIZE.most} or less"
        limits.CUSTOM_BOARD_SIZE.enforce(self.size or 0, fix, self.place("size"))
        return self.replace(size=self.size or _CUSTOM_SIZE)

    def refuse_largest_sizes(self) -> None:
        """Refuse a size that only a game of leapers on the square spiral may have."""
        fix = f"use a size of {limits.OTHER_BOARD_SIZE.most} or less"
        limits.OTHER_BOARD_SIZE.enforce(self.size or 0, fix, self.place("size"))

    def check_window(self, window: int | None, place: SourceLocation) -> None:
        """Refuse a window that does not suit the board. `place` is where it was typed."""
        if window and self.size and not self.is_custom:
            cause = "a window looks at the endless board, but board.size makes it finite"
            raise SceneError(cause, "remove one, or set simulation.board.size to none", place)
        is_in_corner = not self.is_custom and self.labelling.bounds_across(3).left == 0
        if window and window % 2 == 0 and not is_in_corner:
            cause = "simulation.window must be odd, so that the board has a middle square"
            raise SceneError(cause, f"use {window - 1} or {window + 1}", place)

    def counting_from(self, first: int) -> Board:
        """Return the board with `first` as its first label, unless it has one or is custom."""
        if self.first is None and not self.is_custom:
            return self.replace(first=first)
        return self

    def given(self, table: DataSource | None, seed: int) -> Board:
        """Return the board with the scene's data and seed, as far as its formulas read them."""
        if self.reads_data and table is None:
            cause = "this formula reads data, and none is given"
            raise self.error("where", cause, "add it at the top level, like data: values.csv")
        return self.replace(
            table=table if self.reads_data else None, seed=seed if self.is_random else 0
        )

    @property
    def is_custom(self) -> bool:
        """Whether its labels are a formula."""
        return self.kind == CUSTOM

    @property
    def has_default_edge(self) -> bool:
        """Whether it has an edge only because a custom board must have one."""
        return self.is_custom and "size" in self.unset

    @property
    def has_formulas(self) -> bool:
        """Whether it has a `where` or a `label`.

        If so, `labelling`, `region` and `lowest_label` need numpy, and must wait for `given`.
        """
        return bool(self.where or self.label)

    @property
    def reads_data(self) -> bool:
        """Whether its squares depend on the scene's data."""
        return self.where is not None and "data" in self.where.names

    @property
    def is_random(self) -> bool:
        """Whether its squares or labels depend on the seed."""
        return any(formula.is_random for formula in (self.where, self.label) if formula)

    @property
    def lattice(self) -> Lattice:
        """The lattice of its cells."""
        return SQUARE if self.is_custom else LABELLINGS[self.kind].lattice

    @property
    def has_rings(self) -> bool:
        """Whether its labels run in rings, so that `numbering` is its labelling."""
        return self.kind in NUMBERINGS

    @property
    def numbering(self) -> Numbering:
        """The ring numbering in whose order a game on it is stored, as in `Region.numbering`."""
        return NUMBERINGS[self.kind if self.has_rings else "spiral"]

    @property
    def labelling(self) -> Labelling:
        """The order of its labels."""
        label = self._formula("label")
        if label is None:
            return LABELLINGS[self.kind]
        size = self.size or _CUSTOM_SIZE
        return custom_labelling(CustomRules(label, self._formula("where"), size, self.table))

    @property
    def region(self) -> Region:
        """The squares that are on the board, and their labels."""
        labelling = self.labelling
        return Region.across(labelling, self.size)._replace(
            first=labelling.lowest_label(self.first or 0),
            where=self._formula("where"),
            data=self.read_data(self.table) if self.table else None,
        )

    def read_data(self, source: DataSource) -> Data:
        """Read a table or a picture as a value for some of its labels."""
        if isinstance(source, BoardPicture):
            return PictureData(source, self._labelling_and_first)
        return data_on(*self._labelling_and_first(), source)

    def _labelling_and_first(self) -> tuple[Labelling, int]:
        labelling = self.labelling
        return labelling, labelling.lowest_label(self.first or 0)

    def lowest_label(self) -> int:
        """Return the lowest label that is on the board. An empty board is an error."""
        region = self.region
        label = region.lowest_label()
        if label is None:
            assert region.where is not None
            raise empty_board_error(region.where, self.size)
        return label

    def _formula(self, name: str) -> BoardFormula | None:
        """Return the setting `where` or `label` with its seed, if it is set."""
        formula = getattr(self, name)
        return BoardFormula(formula.seeded(self.seed), self.place(name)) if formula else None
