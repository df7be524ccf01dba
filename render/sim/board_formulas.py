"""A board's own formulas, `where` and `label`: the names that they read, and their values."""

from __future__ import annotations

from collections.abc import Mapping

from render.base.errors import SourceLocation
from render.base.lattices import Cells, Lattice
from render.base.lazy import Array, np
from render.formulas.formula_type import FormulaType
from render.formulas.terms import Formula
from render.sim.tables.data import Data

# Each means what it does in a walk's rules.
POSITION_NAMES = ("x", "y", "manhattan", "euclidean", "chebyshev")
WHERE_NAMES = (*POSITION_NAMES, "label", "random", "data")
# The labels of the square spiral, from 1, which make a custom board to start from.
SPIRAL_LABEL = "4*chebyshev^2 + 1 + if(x + y > 0, -1, 1) * (2*chebyshev + x - y)"


class WhereType(FormulaType):
    """The value type of a board's `where`."""

    noun = "a formula of x, y, label, the distances, random and data"
    example = '"euclidean < 40"'
    reads_fields = False

    def __init__(self) -> None:
        super().__init__(WHERE_NAMES)


class LabelType(FormulaType):
    """The value type of a custom board's `label`."""

    noun = "a formula of x, y and the distances"
    example = '"x + 1001 * y"'
    reads_fields = False

    def __init__(self) -> None:
        super().__init__(POSITION_NAMES)


class BoardFormula:
    """One of a board's formulas, with its seed. Equal ones may have been typed in other places."""

    def __init__(self, formula: Formula, place: SourceLocation) -> None:
        self.formula = formula
        self.place = place

    def __eq__(self, other: object) -> bool:
        return isinstance(other, BoardFormula) and self.formula == other.formula

    def __hash__(self) -> int:
        return hash(self.formula)

    @property
    def reads_data(self) -> bool:
        """Whether it reads the scene's data."""
        return "data" in self.formula.names

    def values(self, lattice: Lattice, cells: Cells, known: Mapping[str, Array]) -> Array:
        """Return its value on each of N × 2 cells. `known` has any `label` and `data` it reads."""
        from render.formulas.arrays import evaluate

        def values_of(name: str) -> Array:
            return known[name] if name in known else self._value_of(name, lattice, cells)

        if not len(cells):
            return np.zeros(0)
        return np.broadcast_to(evaluate(self.formula, values_of, self.place), len(cells))

    def is_true(self, lattice: Lattice, cells: Cells, known: Mapping[str, Array]) -> Array:
        """Return whether it is not 0 on each cell. It is false wherever `data` is NaN."""
        if "data" not in known:
            return np.asarray(self.values(lattice, cells, known) != 0)
        is_true = ~np.isnan(known["data"])
        with_data = {name: values[is_true] for name, values in known.items()}
        is_true[is_true.copy()] = self.values(lattice, cells[is_true], with_data) != 0
        return is_true

    def _value_of(self, name: str, lattice: Lattice, cells: Cells) -> Array:
        """Return the values of a name that depends only on the cell and the seed."""
        x, y = cells.T
        if name in ("x", "y"):
            return np.asarray(x if name == "x" else y)
        if name == "random":
            from render.formulas.noise import random_at

            return np.asarray(random_at(x, y, self.formula.seed))
        if name == "euclidean":
            return np.asarray(np.sqrt(x * x + y * y + lattice.skew * x * y))
        axes = lattice.axes(cells)
        is_sum = name == "manhattan" and not lattice.skew
        return np.asarray(axes.sum(axis=0) if is_sum else axes.max(axis=0))


def passes(
    where: BoardFormula, data: Data | None, lattice: Lattice, cells: Cells, labels: Array
) -> Array:
    """Return whether `where` puts each of N × 2 cells, which have these labels, on the board."""
    known = {"label": labels}
    if where.reads_data:
        known["data"] = data.at(labels) if data else np.full(len(labels), np.nan)
    return where.is_true(lattice, cells, known)
