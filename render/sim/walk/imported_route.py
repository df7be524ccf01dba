"""A walk that was computed elsewhere, and is read from the user's table of labels or cells."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Self

from render.base import limits
from render.base.errors import SceneError, SourceLocation
from render.base.lattices import Cell, Cells, Lattice
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.schema.containers import ListOf, Nullable
from render.schema.nodes import normalise
from render.schema.scalars import Choice
from render.schema.sections import optional_setting, setting
from render.sim.board import LABELLINGS, Board
from render.sim.pieces import PIECES, Piece, PieceType
from render.sim.run import Player
from render.sim.tables.data import cells_in, labels_in
from render.sim.tables.numbers import Numbers, NumbersType, table_of, within_scene
from render.sim.walk.routes import MovingSimulation, RouteRun, walker_colours
from render.sim.walk.tally import INDEX, WALKER

if TYPE_CHECKING:
    from render.sim.tables.reader import NumberTable

# The settings that can hold the route, each with its columns if those are fixed.
_SOURCES = {"file": None, "labels": ("label",), "cells": ("x", "y")}
# If a first column counts up by one in this fraction of its rows, the table is taken for an OEIS
# b-file with a mistake in it, and not for a list of cells.
_B_FILE_FRACTION = 0.8
# The piece of a route that has no moves to tell it by.
_DEFAULT_PIECE = Piece(("knight",))


class _LoadedRoute(NamedTuple):
    """A route as read from its table. `path` is laid out as in `RouteRun`."""

    board: Board
    path: Array
    players: list[Player]


class ImportedRoute(MovingSimulation):
    """A walk that was computed elsewhere, given by exactly one of file, labels and cells.

    Its piece is inferred from its moves, unless made_by gives it.
    """

    # `resolved` sets this, or `fitted_to_board` does on a custom board. There it stays None in a
    # scene that has panels, since only the panels are `given` their data and seed.
    loaded: _LoadedRoute | None = None

    file: Numbers | None = setting(
        Nullable(NumbersType()),
        None,
        "A file that holds the route: a b-file, a list of labels, a table of x and y, or a CSV "
        "that this program wrote.",
    )
    labels: Numbers | None = setting(
        Nullable(NumbersType()), None, "The label of each square of the route, in order."
    )
    cells: Numbers | None = setting(
        Nullable(NumbersType()), None, "The pair [x, y] of each square of the route, in order."
    )
    columns: tuple[str, ...] | None = setting(
        Nullable(
            ListOf(Choice("column", ("label", "x", "y", "walker", "n", "step", "skip"))), "auto"
        ),
        None,
        "What each of the file's columns holds. A column n must count up by one. Columns called "
        "step or skip are ignored.",
    )
    made_by: Piece | None = optional_setting(
        Nullable(PieceType(), "auto"),
        None,
        "The piece that every walker is drawn and named as. auto is the leaper that has all of the "
        "walker's moves, so give this for a route by a rider, a one-way piece or a cycle.",
    )

    def resolved(self) -> Self:
        given = [name for name in _SOURCES if getattr(self, name) is not None]
        if len(given) != 1:
            cause = "a route needs just one of file, labels and cells"
            raise self.error(given[-1] if given else "", cause, "write it like file: route.csv")
        if self.board.is_custom:
            return self
        loaded = self._load_on(self._possible_boards())
        board = self.board.replace(kind=loaded.board.kind, first=loaded.board.first)
        return self.replace(board=board, loaded=loaded)

    def fitted_to_board(self) -> Self:
        return self.replace(loaded=self._load_on((self.board,)))

    def _load_on(self, boards: tuple[Board, ...]) -> _LoadedRoute:
        """Read the route, on the first of some boards that it fits."""
        (name,) = (name for name in _SOURCES if getattr(self, name) is not None)
        numbers = getattr(self, name)
        try:
            return _load(numbers, name, _SOURCES[name] or self.columns, boards)
        except SceneError as error:
            if error.place in self.board.places.values():  # One of its formulas is at fault.
                raise
            raise within_scene(error, numbers, self.place(name)) from None

    def _possible_boards(self) -> tuple[Board, ...]:
        """Return the boards to try on a file that has both labels and cells, likeliest first.

        They differ only in the settings that the scene leaves out. They have no `where`, which must
        wait for the scene's data and seed.
        """
        board = self.board.replace(where=None)
        kinds = [board.kind] if "kind" in board.places else LABELLINGS
        firsts = [1, 0] if board.first is None else [board.first]
        return tuple(board.replace(kind=kind, first=first) for kind in kinds for first in firsts)

    def warnings(self) -> dict[str, str]:
        if self.made_by is None or self.loaded is None:
            return {}
        path = self.loaded.path
        lattice = self.board.lattice
        warning = self.made_by.symmetry_warning(lattice)
        for walker in range(len(self.players)):
            cells = path[path[:, WALKER] == walker, :2] if len(self.players) > 1 else path[:, :2]
            warning = warning or _misfit_warning(self.made_by, cells, lattice)
        return {"made_by": warning} if warning else {}

    def unused_settings(self) -> dict[str, str]:
        return {} if self.file else {"columns": "it describes a file, and this route has none"}

    @property
    def players(self) -> list[Player]:
        players = self.loaded.players if self.loaded else [Player("", _DEFAULT_PIECE, None)]
        return [player._replace(piece=self.made_by or player.piece) for player in players]

    @property
    def fewest_steps(self) -> int:
        return len(self.loaded.path) - len(self.players) if self.loaded else 0

    def run(self) -> RouteRun:
        assert self.loaded is not None
        path = self.loaded.path
        return RouteRun(self, path, len(np.unique(path[:, INDEX])), "end")


def _names_squares(columns: Sequence[str]) -> bool:
    """Return whether these columns are enough to identify each row's square."""
    return "label" in columns or {"x", "y"} <= set(columns)


def _columns_of(table: NumberTable) -> Sequence[str]:
    """Guess what each column holds, from the table's header or else from its shape."""
    if _names_squares(table.headings):
        return ["skip" if name == "n" else name for name in table.headings]
    if "a(n)" in table.headings:  # That is the OEIS's name for a term.
        return [{"a(n)": "label", "n": "n"}.get(name, "skip") for name in table.headings]
    if table.width == 1:
        return ["label"]
    if table.width == 2:
        counts_up = np.diff(table.numbers(0)) == 1
        is_b_file = counts_up.all() or counts_up.mean() >= _B_FILE_FRACTION
        return ["n", "label"] if is_b_file else ["x", "y"]
    cause = f"this table has {table.width} columns, and no header that says which to use"
    example = ", ".join(["step", *["skip"] * (table.width - 3), "x", "y"])
    fix = f"add one with label, or x and y; or say so, like columns: [{example}]"
    raise SceneError(cause, fix, SourceLocation(table.source))


def _check_counts_up(table: NumberTable, column: int) -> None:
    """Raise an error unless a column counts up by one, as the first of a b-file does."""
    numbers = labels_in(table, column)
    faults = np.flatnonzero(np.diff(numbers) != 1)
    if len(faults):
        before, after = numbers[faults[0] : faults[0] + 2]
        cause = f"a b-file counts up by one, but this goes from {before} to {after}"
        fix = "mend it; or if these are cells, add columns: [x, y]"
        raise table.error(faults[0] + 1, cause, fix)


def _read_squares(
    table: NumberTable, columns: Sequence[str], boards: Sequence[Board]
) -> tuple[Board, Cells, Array]:
    """Return the table's board, and each row's cell and label. All must be on the board."""
    board = boards[0]
    cells = labels = None
    if {"x", "y"} <= set(columns):
        cells = cells_in(table, columns.index("x"), columns.index("y"))
    if "label" in columns:
        labels = labels_in(table, columns.index("label"))
    if cells is None:
        assert labels is not None
        indices = board.region.indices_of(labels)
        cells = board.labelling.cells(np.maximum(indices, 0))
    else:
        if labels is not None:
            board = _matching_board(table, columns, labels, cells, boards)
        indices = board.labelling.indices(cells)
    is_off = (indices < 0) | ~board.region.contains(cells)
    if is_off.any():
        row = int(is_off.argmax())
        fix = "check the board's kind and size"
        if labels is not None and indices[row] < 0 and not board.is_custom:
            fix = f"its first label is {board.first}: add board: {{first: {labels.min()}}}"
        elif board.has_formulas:
            fix = "check the board's size and its formulas"
        raise table.error(row, "this square is off the board", fix)
    return board, cells, board.region.labels_at(indices)


def _matching_board(
    table: NumberTable, columns: Sequence[str], labels: Array, cells: Cells, boards: Sequence[Board]
) -> Board:
    """Return the first of `boards` on which every row's label is the label of its cell."""

    def misfits(board: Board) -> Array:
        return np.asarray(board.region.labels_of(cells) != labels)

    for board in boards:
        if not misfits(board).any():
            return board
    cause = f"this label is not that of its x and y, on the {boards[0].kind} board"
    example = ", ".join(name if name in ("step", "x", "y") else "skip" for name in columns)
    fix = f"give the route's board, or say which to use, like columns: [{example}]"
    raise table.error(int(misfits(boards[0]).argmax()), cause, fix)


@lru_cache(maxsize=2)
def _load(
    numbers: Numbers, name: str, given: tuple[str, ...] | None, boards: tuple[Board, ...]
) -> _LoadedRoute:
    """Read a route from the setting `name`. `given` names its columns, if they are known."""
    table = table_of(numbers, name)
    columns = given or _columns_of(table)
    if len(columns) != table.width or not _names_squares(columns):
        cause = f"a route cannot be read from {table.width} columns as {', '.join(columns)}"
        raise table.error(0, cause, "it needs a label, or an x and a y, and a name for each column")
    if "n" in columns:
        _check_counts_up(table, columns.index("n"))
    guessed = () if given else columns
    with table.reading_by_position(guessed, "name the ones to use label, or x and y"):
        board, cells, labels = _read_squares(table, columns, boards)
    indices = labels - board.region.first
    lattice = board.lattice
    if "walker" not in columns:
        player = Player("", _piece_making(cells, lattice), None)
        return _LoadedRoute(board, np.column_stack([cells, indices]), [player])
    index_by_name, walkers = _read_walkers(table, columns.index("walker"))
    # A run's table begins with every walker's start, so those rows move to the front.
    starts = np.unique(walkers, return_index=True)[1]
    rows = np.concatenate([starts, np.delete(np.arange(len(walkers)), starts)])
    colours = walker_colours(list(index_by_name), [None] * len(index_by_name))
    players = [
        Player(word, _piece_making(cells[walkers == index], lattice), colours[index])
        for word, index in index_by_name.items()
    ]
    return _LoadedRoute(board, np.column_stack([cells, indices, walkers])[rows], players)


def _read_walkers(table: NumberTable, column: int) -> tuple[dict[str, int], Array]:
    """Return each walker's index by its name, and the index of each row's walker.

    Names that differ only in letter case or in a final full stop are the same walker.
    """
    words = table.words(column)
    spellings: dict[str, str] = {}
    names = {
        word: spellings.setdefault(normalise(word).rstrip("."), word.removeprefix("'"))
        for word in dict.fromkeys(words)
    }
    limits.WALKERS.enforce(len(spellings), "use fewer", SourceLocation(table.source))
    if normalise(words[-1]) in ("total", "sum") and words.count(words[-1]) == 1:
        raise table.error(-1, "this row is a total, and no square", "remove it")
    index_by_name = {name: index for index, name in enumerate(dict.fromkeys(names.values()))}
    return index_by_name, np.array([index_by_name[names[word]] for word in words])


def _leaps_in(cells: Cells, lattice: Lattice) -> Iterator[Cell]:
    """Yield the leaps that a route makes, the commonest first, with one image of each."""
    moves = np.diff(cells, axis=0)
    moves = moves[moves.any(axis=1) & (np.abs(moves) <= limits.LEAP.most).all(axis=1)]
    # A move is packed into a complex number, so that `unique` can count pairs.
    distinct, counts = np.unique(moves[:, 0] + 1j * moves[:, 1], return_counts=True)
    known: set[Cell] = set()
    for move in distinct[np.argsort(-counts, kind="stable")].tolist():
        leap = (int(move.real), int(move.imag))
        if leap not in known:
            images = lattice.images(leap)
            known |= images
            yield min(image for image in images if min(image) >= 0)


def _misfit_warning(piece: Piece, cells: Cells, lattice: Lattice) -> str:
    """Return a warning if a piece cannot make one of a route's moves, or else "".

    A move back to an earlier square may be a retreat, and so is not judged.
    """
    moves = np.diff(cells, axis=0)
    arrivals = np.sort(np.unique(cells, axis=0, return_index=True)[1])[1:] - 1
    fits = np.zeros(len(moves), bool)
    for number, phase in enumerate(piece.phases):
        turns = slice(number, None, len(piece.phases))
        fits[turns] = phase.attacks(moves[turns], lattice)
    misfits = arrivals[~fits[arrivals]]
    if not len(misfits):
        return ""
    first = int(misfits[0])
    return (
        f"cannot make the route's move {first + 1}, which is by {moves[first].tolist()}: "
        "give the piece that made the route, or auto"
    )


def _piece_making(cells: Cells, lattice: Lattice) -> Piece:
    """Return the piece that makes a route's moves, by its name if it has one."""
    leaps = sorted(islice(_leaps_in(cells, lattice), limits.LEAPS.most))
    if not leaps:
        return _DEFAULT_PIECE
    for name, moves in PIECES.items():
        if list(moves.leaps) == leaps:
            return Piece((name,))
    return Piece(tuple(leaps))
