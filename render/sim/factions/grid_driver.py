"""Drives the grid kernel, which holds the whole game in memory.

The board's squares are listed only as far as they are needed. When a faction runs off the end of
the list, a longer one is made, with a larger grid, and the pieces are put back.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Self

from render.base import limits
from render.base.errors import RenderError
from render.base.jit import Kernel
from render.base.lattices import Box, Cells
from render.base.lazy import Array, np
from render.base.progress import Listener, listener, listening
from render.base.resources import require_memory
from render.sim.factions import grid_kernel as kernel
from render.sim.factions import turns
from render.sim.factions.driver import Driver, player_arrays, rider_directions
from render.sim.factions.rules import Rules, Snapshot
from render.sim.factions.search_orders import SearchOrder
from render.sim.region import Region, Squares
from render.sim.storage.territory import Territory

_RESTORE = Kernel(kernel.restore_pieces)
# Plain Python restores this many pieces in about the time that numba takes to load.
_PIECES_BEFORE_COMPILING = 100_000
# The position that stands for an index which is off the board. It is on the grid's rim.
_NOWHERE = 0
# The memory for a cell of the grid and for an index of the list, with their temporary copies.
_BYTES_PER_CELL = 6
_BYTES_PER_INDEX = 24


class Listing:
    """The squares of a board, from its lowest label up to some index, in batches."""

    def __init__(self, board: Region, sure_end: int, warns: bool) -> None:
        """No gap before the index `sure_end` ends the list. With `warns`, a later one warns."""
        self.board = board
        self._warns = warns
        self._source = self._all_batches(sure_end)
        # Each batch's indices and cells.
        self.batches: list[tuple[Array, Cells]] = []
        # The index after the last square listed, and whether that square is the board's last.
        self.end = 0
        self.is_whole = False
        self.box = Box(0, 0, 1, 1)

    def extend(self, end: int) -> None:
        """List at least the squares below an index."""
        while self.end < end and not self.is_whole:
            listener().progress("listing the board's squares", self.end, end)
            squares = next(self._source, None)
            if squares is None:
                self.is_whole = True
                return
            indices = self.board.indices_of(squares.labels)
            box = Box.around(squares.cells)
            self.box = box.union(self.box) if self.batches else box
            self.batches.append((indices.astype(np.int32), squares.cells.astype(np.int32)))
            self.end = int(indices[-1]) + 1

    def _all_batches(self, sure_end: int) -> Iterator[Squares]:
        yield from self.board.batches(0, sure_end)
        rest = self.board.batches(sure_end)
        while True:
            with listening(listener() if self._warns else Listener()):
                squares = next(rest, None)
            if squares is None:
                return
            yield squares


class GridDriver(Driver[kernel.GridState]):
    """Plays a game on any board, in any orders of search, one piece at a time."""

    play = Kernel(kernel.play)
    steps_between_reports = 500_000
    word_length = 0

    def __init__(
        self, rules: Rules, end: int, snapshot: Snapshot, listing: Listing | None = None
    ) -> None:
        board = rules.board
        super().__init__(rules, Territory(board.numbering, len(rules.factions)))
        position = snapshot.position
        has_end = end < turns.NEVER
        reached = max(cursor for cursor in [0, *position.cursors] if cursor < turns.NEVER)
        if listing is None:
            listing = Listing(board, max(reached, end if has_end else 0), warns=not has_end)
        self._listing = listing
        # Factions play on for a little beyond a window, and a limit's pieces leave some gaps.
        wanted = end + end // 8 if has_end else turns.NEVER
        if rules.limit:
            wanted = min(wanted, rules.limit + rules.limit // 4)
        self._list_up_to(max(wanted, 2 * reached, 2 * listing.end) + 64, position.placed)
        self._box = listing.box.grown(rules.reach + 1)
        self.state = self._new_state(end, snapshot)
        if position.placed:
            self._restore(snapshot.territory)

    def with_room(self) -> Self:
        return type(self)(self.rules, self.state.end, self.snapshot(), self._listing)

    def territory(self) -> Territory:
        owners = self.state.owners.reshape(self._box.shape)
        numbering = self.rules.board.numbering
        return Territory.of_grid(numbering, len(self.rules.factions), owners, self._box)

    def first_open(self) -> int:
        """Return the lowest index of the board that a faction could still take.

        Every cursor must be on a free square. A turned faction's other free squares in that ring
        may have lower labels.
        """
        game = self.state
        board = self.rules.board
        lowest = turns.NEVER
        for faction, cursor in enumerate(self.cursors.tolist()):
            if game.players[faction, turns.PLAYING]:
                ring_end = board.numbering.count(board.numbering.ring_of(cursor))
                ahead = game.orders[game.players[faction, kernel.ORDER], cursor:ring_end].tolist()
                free = [position for position in ahead if kernel.is_free(game, faction, position)]
                indices = board.labelling.indices(self._cells(np.array(free, np.int64)))
                lowest = min(lowest, int(indices.min(initial=turns.NEVER)))
        return lowest

    def _list_up_to(self, end: int, placed: int) -> None:
        """Extend the listing, unless the game would then be too large."""
        board = self.rules.board
        if board.finite:
            end = min(end, board.end + 1)
        fix = "use a smaller board, window or limit"
        if placed:
            fix = f"give the board a size, or a limit of {placed} or fewer"
        most = limits.GRID_SQUARES.most
        if min(end, self._listing.end + most // 64) > most:
            cause = f"its factions find no free squares among the first {most:,}"
            raise RenderError(f"the game cannot go on after {placed:,} pieces: {cause}", fix)
        # A board's `where` may end long before the index that is asked for.
        while self._listing.end < min(end, most) and not self._listing.is_whole:
            step = min(end, most, 2 * self._listing.end + 2**22)
            sure = step if board.where else min(end, most)
            require_memory(sure * (_BYTES_PER_INDEX + _BYTES_PER_CELL), "this game", fix)
            self._listing.extend(step)
        area = self._listing.box.area
        if area > 2 * most:
            raise RenderError(f"the game's squares are spread over {area:,} cells", fix)
        require_memory(area * _BYTES_PER_CELL, "this game", fix)

    def _new_state(self, end: int, snapshot: Snapshot) -> kernel.GridState:
        """Return the kernel's state for a snapshot, with no pieces on its grid yet."""
        rules = self.rules
        rows, columns = self._box.shape
        players, leaps, counts = player_arrays(rules, snapshot, kernel.PLAYER_COLUMNS)
        leaps[:, turns.OFFSET] = leaps[:, turns.DY] * columns + leaps[:, turns.DX]
        orders = list(dict.fromkeys(faction.order for faction in rules.factions))
        players[:, kernel.ORDER] = [orders.index(faction.order) for faction in rules.factions]
        directions = rider_directions(rules, players)
        farthest_line = int(np.abs(directions).sum(axis=1).max(initial=0)) * max(rows, columns)
        barred = np.zeros(rows * columns, np.uint16)
        barred[_NOWHERE] = kernel.EVERYONE
        return kernel.GridState(
            players=players,
            leaps=leaps,
            counts=counts,
            end=end,
            limit=rules.limit or turns.NEVER,
            orders=self._positions_in(orders),
            is_whole=self._listing.is_whole,
            width=columns,
            barred=barred,
            owners=np.zeros(rows * columns, np.uint8),
            directions=directions,
            lines=np.zeros((len(directions), 2 * farthest_line + 1), np.uint16),
        )

    def _positions_in(self, orders: list[SearchOrder]) -> Array:
        """Return the kernel's `orders`: the position at each index of each order."""
        listing = self._listing
        board = self.rules.board
        count = usable = listing.end
        if self.rules.has_turned_factions and count:
            # Turning a spiral moves squares around their rings, so only whole rings will do.
            ring = board.numbering.ring_of(count - 1)
            count = usable = board.numbering.count(ring)
            if not listing.is_whole:
                usable = board.numbering.start_of(ring)
        positions = np.full((len(orders), count), _NOWHERE, np.int32)
        for indices, cells in listing.batches:
            for row, order in zip(positions, orders, strict=True):
                its_indices = order.indices(board.labelling, cells) if order.is_turned else indices
                row[its_indices] = self._positions(cells)
        return np.ascontiguousarray(positions[:, :usable])

    def _positions(self, cells: Cells) -> Array:
        box = self._box
        return np.asarray((cells[:, 1] - box.bottom) * box.shape[1] + cells[:, 0] - box.left)

    def _cells(self, positions: Array) -> Cells:
        rows, columns = np.divmod(positions, self._box.shape[1])
        return np.stack([columns + self._box.left, rows + self._box.bottom], axis=-1)

    def _restore(self, territory: Territory) -> None:
        """Put back every piece of a territory."""
        game = self.state
        everywhere = Region.across(territory.numbering, None)
        grids = territory.tally(everywhere, self._box, 0).reshape(territory.factions, -1)
        game.players[:, turns.PHASE] = 0
        is_big = sum(territory.totals) > _PIECES_BEFORE_COMPILING
        for faction, has_piece in enumerate(grids):
            order = game.orders[game.players[faction, kernel.ORDER]]
            pieces = order[(has_piece[order] > 0) & (order != _NOWHERE)]
            _RESTORE(game, faction, pieces, big=is_big)
