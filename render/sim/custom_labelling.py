"""The `custom` board, whose labels are a formula. They are all worked out, checked and sorted."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache

from render.base import limits
from render.base.errors import MeaninglessError, SceneError
from render.base.lattices import SQUARE, Box, Cell, Cells
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.base.resources import require_memory
from render.sim.board_formulas import BoardFormula
from render.sim.labelling import NO_INDEX, NO_LABEL, Labelling
from render.sim.tables.data import DataSource, look_up_sorted, squares_in
from render.sim.tables.numbers import Numbers
from render.sim.tables.picture import BoardPicture

# The formulas are evaluated on about this many squares at a time.
_BAND_SQUARES = 65_536
# The most memory that a square takes while the labels are sorted.
_BYTES_PER_SQUARE = 56


class CustomRules(NamedTuple):
    """All that a custom board's labels depend on."""

    label: BoardFormula
    where: BoardFormula | None
    size: int
    # The scene's data, if `where` reads it.
    table: DataSource | None


class CustomLabelling(Labelling):
    """The squares of a custom board, in the order of their labels. Others are not numbered."""

    lattice = SQUARE

    def __init__(self, rules: CustomRules) -> None:
        self.rules = rules
        self.box = self.bounds_across(rules.size)
        task = f"a custom board of size {rules.size}"
        require_memory(self.box.area * _BYTES_PER_SQUARE, task, "use a smaller board.size")
        bands = [self._label_band(band) for band in self.box.bands(1 + _BAND_SQUARES // rules.size)]
        places, labels = map(np.concatenate, zip(*bands, strict=True))
        order = np.argsort(labels, kind="stable")
        # For each index: its label, and the place of its cell in `box`, counted row by row.
        self.labels: Array = labels[order]
        self._places: Array = places[order]
        # Rows × columns over `box`: each cell's index, or NO_INDEX.
        self.grid = np.full(self.box.shape, NO_INDEX, np.int32)
        self.grid.reshape(-1)[self._places] = np.arange(len(order), dtype=np.int32)
        self._refuse_empty()
        self._refuse_repeats()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CustomLabelling) and self.rules == other.rules

    def __hash__(self) -> int:
        return hash(self.rules)

    def _label_band(self, band: Box) -> tuple[Array, Array]:
        """Return the places and the labels of the board's squares in some rows of `box`."""
        label, where, size, table = self.rules
        cells = band.cells().reshape(-1, 2)
        if where:
            known = {"data": self._data_at(cells, where, table)} if where.reads_data else {}
            cells = cells[where.is_true(SQUARE, cells, known)]
        labels = label.values(SQUARE, cells, {})
        self._refuse_bad_labels(labels, cells)
        places = (cells - (self.box.left, self.box.bottom)) @ (1, size)
        return places.astype(np.int32), labels.astype(np.int64)

    def _data_at(self, cells: Cells, where: BoardFormula, table: DataSource | None) -> Array:
        """Return each cell's value in the scene's data, or NaN, before the labels are known."""
        assert table is not None
        if isinstance(table, BoardPicture):
            return table.values(SQUARE).on_cells(cells)[:, 0]
        keys, values, is_by_cell = _sorted_data(table, where)
        wanted = _key_of(cells) if is_by_cell else self.rules.label.values(SQUARE, cells, {})
        return look_up_sorted(keys, values, wanted, np.nan)

    def _refuse_bad_labels(self, labels: Array, cells: Cells) -> None:
        """Refuse a label that is not whole, or is too large. The most central one is named."""
        most = limits.LABEL.most
        faults = np.flatnonzero((labels % 1 != 0) | (np.abs(labels) > most))
        if not len(faults):
            return
        row = faults[np.abs(cells[faults]).sum(axis=1).argmin()]
        x, y = cells[row].tolist()
        cause = f"the label of ({x}, {y}) is {float(labels[row])!r}, which is"
        place = self.rules.label.place
        if abs(labels[row]) > most:
            fix = "use smaller numbers, or a smaller board.size"
            raise SceneError(f"{cause} over the limit of {most:,}", fix, place)
        fix = "use round() or //, or leave such squares out with board.where"
        raise MeaninglessError(f"{cause} not a whole number", fix, place)

    def _refuse_empty(self) -> None:
        """Refuse a board on which `where` holds nowhere."""
        if self.rules.where and not len(self.labels):
            raise empty_board_error(self.rules.where, self.rules.size)

    def _refuse_repeats(self) -> None:
        """Refuse a label that two squares have. The lowest such label is named."""
        is_repeat = self.labels[1:] == self.labels[:-1]
        if is_repeat.any():
            index = int(is_repeat.argmax())
            pair = f"{self.cell(index)} and {self.cell(index + 1)}"
            cause = f"the squares {pair} both have the label {self.labels[index]}"
            fix = "give each square its own label, or leave some out with board.where or board.size"
            raise MeaninglessError(cause, fix, self.rules.label.place)

    def labels_beyond(self, cells: Cells) -> Array:
        """Return the label that each cell would have on a larger board, or infinity for none."""
        label, where, _, _ = self.rules
        labels = np.full(len(cells), np.inf)
        is_square = np.ones(len(cells), bool)
        # Where the formulas have no value, no larger board exists.
        with suppress(SceneError):
            if where:
                no_data = {"data": np.full(len(cells), np.nan)} if where.reads_data else {}
                is_square = where.is_true(SQUARE, cells, no_data)
            labels[is_square] = label.values(SQUARE, cells[is_square], {})
        return labels

    def cell(self, index: int) -> Cell:
        row, column = divmod(int(self._places[index]), self.rules.size)
        return self.box.left + column, self.box.bottom + row

    def cells(self, indices: Array) -> Cells:
        rows, columns = np.divmod(self._places[indices].astype(np.int64), self.rules.size)
        return np.stack([self.box.left + columns, self.box.bottom + rows], axis=-1)

    def indices(self, cells: Cells) -> Array:
        offsets: Array = cells - (self.box.left, self.box.bottom)
        is_inside = ((offsets >= 0) & (offsets < self.rules.size)).all(axis=-1)
        indices = self.grid[offsets[..., 1] * is_inside, offsets[..., 0] * is_inside]
        return np.where(is_inside, indices.astype(np.int64), NO_INDEX)

    def end_of(self, bounds: Box) -> int:
        return 1 + int(self.grid[bounds.within(self.box).slices(self.box)].max())

    def index_of_label(self, label: int, first: int) -> int:
        return int(self.indices_of_labels(np.array(label), first))

    def indices_of_labels(self, labels: Array, first: int) -> Array:
        nearest = np.minimum(np.searchsorted(self.labels, labels), len(self.labels) - 1)
        return np.where(self.labels[nearest] == labels, nearest, NO_INDEX)

    def labels_at(self, indices: Array, first: int) -> Array:
        exists = (indices >= 0) & (indices < len(self.labels))
        return np.where(exists, self.labels[indices * exists], NO_LABEL)

    def lowest_label(self, first: int) -> int:
        return int(self.labels[0])


@lru_cache(maxsize=4)
def custom_labelling(rules: CustomRules) -> CustomLabelling:
    """Return the labelling of a custom board. The last few are kept, since they are costly."""
    return CustomLabelling(rules)


def empty_board_error(where: BoardFormula, size: int | None) -> SceneError:
    """Return the error for a board of any kind on which `where` was found to hold nowhere."""
    fix = "change board.where"
    searched = "every square that has data"
    if size:
        searched = f"every square of a board of size {size}"
        fix += ", or use a larger board.size"
    elif not where.reads_data:
        searched = f"each of the first {limits.LABELS_OFF_BOARD.most:,} squares"
        fix += ", or give a board.size that reaches its squares"
    return MeaninglessError(f"the board is empty: where is 0 on {searched}", fix, where.place)


def _key_of(cells: Cells) -> Array:
    """Pack each cell into one number."""
    return np.asarray((cells[:, 0] << 32) + cells[:, 1])


@lru_cache(maxsize=1)
def _sorted_data(table: Numbers, where: BoardFormula) -> tuple[Array, Array, bool]:
    """Return a table's keys in rising order, their values, and whether the keys are cells."""
    _, cells, labels, values = squares_in(table)
    keys = labels if cells is None else _key_of(cells)
    if keys is None:
        cause = "the data is a plain list, which follows the squares that this formula must choose"
        fix = "give the table columns for x and y, or for the label"
        raise SceneError(cause, fix, where.place)
    order = np.argsort(keys)
    return keys[order], values[order], cells is not None
