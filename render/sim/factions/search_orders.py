"""The order in which a faction searches the board: that of the labels, or of a turned spiral."""

from __future__ import annotations

from render.base.lattices import Cells
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.sim.labelling import Labelling


class SearchOrder(NamedTuple):
    """A board's order of labels, mirrored in the x axis if it says so, and then turned."""

    # Counter-clockwise, from 0 to 3.
    quarter_turns: int = 0
    is_mirrored: bool = False

    @property
    def is_turned(self) -> bool:
        """Whether it differs from the order of the labels."""
        return bool(self.quarter_turns or self.is_mirrored)

    def cells(self, labelling: Labelling, indices: Array) -> Cells:
        """Return the cell at each of some indices in this order."""
        cells = labelling.cells(indices)
        return np.asarray(cells @ self._matrix.T) if self.is_turned else cells

    def indices(self, labelling: Labelling, cells: Cells) -> Array:
        """Return each cell's index in this order."""
        return labelling.indices(cells @ self._matrix if self.is_turned else cells)

    @property
    def _matrix(self) -> Array:
        """The matrix that takes the board's cells to this order's. Its transpose undoes it."""
        turn = np.linalg.matrix_power(np.array([[0, -1], [1, 0]]), self.quarter_turns)
        return np.asarray(turn @ np.diag([1, -1 if self.is_mirrored else 1]))
