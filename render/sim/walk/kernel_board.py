"""The board as the walks' kernels see it: which cells are on it, and the order of their labels.

A board of rings with no `where` needs only `Numbering.sides` and its bounds, and its `KernelBoard`
is None. numba then compiles none of the rest of this module into the kernel.

Here, as in a walk's path, a cell's *index* is its label less the lowest label. On a custom board,
that has gaps wherever the labels do.
"""

from __future__ import annotations

import math
from typing import Any

from render.base import limits
from render.base.callbacks import take_fault
from render.base.errors import SceneError
from render.base.lazy import np
from render.base.named_tuple import NamedTuple
from render.formulas.noise import random_at
from render.formulas.programs import Program, compile_formulas, link_compiled, run
from render.formulas.terms import Formula
from render.sim.board_formulas import WHERE_NAMES
from render.sim.custom_labelling import CustomLabelling
from render.sim.hilbert import SIDE, Hilbert, index_on_curve
from render.sim.kernel_support import Buffer, index_of, value_of_label
from render.sim.labelling import NO_INDEX, Labelling
from render.sim.numberings import Numbering
from render.sim.region import Region
from render.sim.walk.distances import CHEBYSHEV, EUCLIDEAN, MANHATTAN, distances

# The ways to find a cell's index, and the class of labelling that each is for.
RINGS, HILBERT, CUSTOM = range(3)
_FORMS: dict[type[Labelling], int] = {Numbering: RINGS, Hilbert: HILBERT, CustomLabelling: CUSTOM}
# The formulas of `KernelBoard.formulas`.
WHERE, LABEL = range(2)
# The entries of `KernelBoard.notes`. MET_EDGE is 1 once the walk has looked at a cell that a larger
# custom board would have. HAS_FAULT is 1 once `where` has had no value, first on FAULT_X, FAULT_Y.
# LAST_INDEX is the index of the cell that `is_on` looked at last.
MET_EDGE, HAS_FAULT, FAULT_X, FAULT_Y, LAST_INDEX = range(5)

# Where each name goes in `Program.named`. numba compiles these in as constants.
X_SLOT = WHERE_NAMES.index("x")
Y_SLOT = WHERE_NAMES.index("y")
MANHATTAN_SLOT = WHERE_NAMES.index("manhattan")
EUCLIDEAN_SLOT = WHERE_NAMES.index("euclidean")
CHEBYSHEV_SLOT = WHERE_NAMES.index("chebyshev")
LABEL_SLOT = WHERE_NAMES.index("label")
RANDOM_SLOT = WHERE_NAMES.index("random")
DATA_SLOT = WHERE_NAMES.index("data")
LARGEST_LABEL = limits.LABEL.most


class KernelBoard(NamedTuple):
    """A board that is not made of rings, or that has a `where`."""

    form: int
    skew: int
    first_label: int
    formulas: Program
    has_where: bool
    reads_data: bool
    seed: int
    data_labels: Buffer
    data_values: Buffer
    # A custom board: `CustomLabelling.grid`, the lowest x and y in that, and its `labels`.
    grid: Buffer
    low: int
    labels: Buffer
    has_edge: bool  # False lets a walk go on past the edge of a custom board
    notes: Buffer


def board_fields(region: Region, has_edge: bool = True) -> dict[str, Any]:
    """Return the fields of a kernel's state that describe the board, by their names."""
    labelling = region.labelling
    is_custom = isinstance(labelling, CustomLabelling)
    # The kernel must look past a custom board's edge, to tell whether the edge matters.
    bounds = Region.across(labelling, None).bounds if is_custom else region.bounds
    first_label = region.first if has_edge else -LARGEST_LABEL
    is_simple = region.has_rings and region.where is None
    return {
        "sides": region.numbering.sides,
        "skew": region.lattice.skew,
        **bounds._asdict(),
        "first_label": first_label,
        "board": None if is_simple else _kernel_board(region, first_label, has_edge),
    }


def _formulas_of(region: Region) -> list[Formula]:
    """Return a board's WHERE and LABEL. One that it lacks is 1."""
    labelling = region.labelling
    label = labelling.rules.label if isinstance(labelling, CustomLabelling) else None
    return [typed.formula if typed else Formula("1", 1.0) for typed in (region.where, label)]


def link_board(board: KernelBoard | None, region: Region) -> None:
    """Compile the functions that a board's kernel calls by their addresses for each cell."""
    # A custom board's cells are in its grid, so its formulas are needed only past its edge.
    if board and board.form != CUSTOM:
        link_compiled(board.formulas, _formulas_of(region))


def _kernel_board(region: Region, first_label: int, has_edge: bool) -> KernelBoard:
    custom = region.labelling if isinstance(region.labelling, CustomLabelling) else None
    where, label = _formulas_of(region)
    data = region.data
    return KernelBoard(
        form=_FORMS[type(region.labelling)],
        skew=region.lattice.skew,
        first_label=first_label,
        formulas=compile_formulas([where, label], WHERE_NAMES),
        has_where=region.where is not None,
        reads_data="data" in where.names,
        seed=where.seed,
        data_labels=np.array(data.labels if data else [], np.int64),
        data_values=np.array(data.values if data else [], np.float64),
        grid=custom.grid if custom else np.zeros((1, 1), np.int32),
        low=custom.box.left if custom else 0,
        labels=custom.labels if custom else np.zeros(1, np.int64),
        has_edge=has_edge,
        notes=np.zeros(LAST_INDEX + 1, np.int64),  # LAST_INDEX is the last entry.
    )


def refuse_fault(board: KernelBoard | None, region: Region, rule_failed: bool = False) -> None:
    """Raise an error if the board's `where` has had no value on a cell that a walk looked at.

    If that or a rule failed in a plugin's function, the error is the plugin's own.
    """
    where_failed = bool(board and board.notes[HAS_FAULT])
    if (fault := take_fault()) and (where_failed or rule_failed):
        raise fault
    if board and region.where and where_failed:
        cause = f"where has no value on the square ({board.notes[FAULT_X]}, {board.notes[FAULT_Y]})"
        raise SceneError(cause, "guard it, like if(x == 0, 0, 1 / x)", region.where.place)


def has_met_edge(board: KernelBoard | None) -> bool:
    """Return whether a walk has looked at a cell that only a custom board's edge keeps it from."""
    return bool(board and board.notes[MET_EDGE])


def index_on(board: KernelBoard | None, sides: Buffer, x: int, y: int) -> int:
    """Return the index of the cell that `is_on` has just accepted."""
    if board is None:
        return index_of(sides, x, y)
    return int(board.notes[LAST_INDEX])


def is_on(board: KernelBoard | None, sides: Buffer, x: int, y: int) -> bool:
    """Return whether a cell within the kernel's bounds is on the board, and note its index.

    Each call of `run` adds seconds to the time that a kernel takes to compile, so there is one.
    """
    if board is None:
        return True
    notes = board.notes
    is_custom = board.form == CUSTOM
    if is_custom and is_in_grid(board, x, y):
        place = board.grid[y - board.low, x - board.low]
        notes[LAST_INDEX] = board.labels[place] - board.first_label
        return bool(place != NO_INDEX)
    if not is_custom:
        notes[LAST_INDEX] = index_by_rule(board, sides, x, y)
        if not board.has_where:
            return True
    if not fill_variables(board, x, y):
        return False
    has_values = run(board.formulas, WHERE, 2 if is_custom else 1)
    passes = has_values and board.formulas.stack[WHERE] != 0
    if is_custom:
        return passes and may_cross_edge(board, board.formulas.stack[LABEL])
    if not (has_values or notes[HAS_FAULT]):
        notes[HAS_FAULT] = 1
        notes[FAULT_X] = x
        notes[FAULT_Y] = y
    return passes


def index_by_rule(board: KernelBoard, sides: Buffer, x: int, y: int) -> int:
    """Return the index of a cell within the bounds of an endless labelling."""
    if board.form == HILBERT:
        return int(index_on_curve(x, y, x | y)) if x | y < SIDE else SIDE * SIDE
    return index_of(sides, x, y)


def is_in_grid(board: KernelBoard, x: int, y: int) -> bool:
    """Return whether a cell is within the edge of a custom board."""
    return 0 <= x - board.low < len(board.grid) and 0 <= y - board.low < len(board.grid)


def may_cross_edge(board: KernelBoard, label: float) -> bool:
    """Note a cell that a larger custom board would have, and return whether a walk may use it."""
    if abs(label) > LARGEST_LABEL:
        return False
    board.notes[MET_EDGE] = 1
    board.notes[LAST_INDEX] = math.floor(label) - board.first_label
    return not board.has_edge


def fill_variables(board: KernelBoard, x: int, y: int) -> bool:
    """Give the formulas the names of a cell. Returns False if `where` reads data and it has none.

    The scene's data covers nothing past the edge of a custom board.
    """
    named = board.formulas.named
    label = board.first_label + board.notes[LAST_INDEX]
    named[LABEL_SLOT] = label
    named[X_SLOT] = x
    named[Y_SLOT] = y
    named[MANHATTAN_SLOT] = distances(MANHATTAN, board.skew, x, y)[0]
    named[EUCLIDEAN_SLOT] = math.sqrt(distances(EUCLIDEAN, board.skew, x, y)[0])
    named[CHEBYSHEV_SLOT] = distances(CHEBYSHEV, board.skew, x, y)[0]
    named[RANDOM_SLOT] = random_at(x, y, board.seed)
    if not board.reads_data:
        return True
    named[DATA_SLOT] = value_of_label(board.data_labels, board.data_values, label)
    return board.form != CUSTOM and not math.isnan(named[DATA_SLOT])
