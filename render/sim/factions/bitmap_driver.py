"""Drives the bitmap kernel, which sees only a sliding range of indices."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Self

from render.base import limits
from render.base.jit import Kernel
from render.base.lazy import Array, np
from render.base.resources import require_memory
from render.sim.factions import bitmap_kernel as kernel
from render.sim.factions import turns
from render.sim.factions.driver import Driver, player_arrays, rider_directions
from render.sim.factions.rules import Rules, Snapshot
from render.sim.storage import blocks
from render.sim.storage.blocks import Block
from render.sim.storage.run_lengths import BITMAP_WORD, RunLengths
from render.sim.storage.stretches import region_bitmap
from render.sim.storage.territory import Territory

_RESTORE = Kernel(kernel.restore_pieces)
# Plain Python restores this many pieces in about the time that numba takes to load.
_PIECES_BEFORE_COMPILING = 50_000


class BitmapDriver(Driver[kernel.BitmapState]):
    """Plays any game on rings, in a time that grows with its area."""

    play = Kernel(kernel.play)
    steps_between_reports = 200_000
    word_length = BITMAP_WORD

    def __init__(self, rules: Rules, end: int, snapshot: Snapshot) -> None:
        territory, position = snapshot
        origin = rules.first_attacker(min(position.cursors)) // BITMAP_WORD * BITMAP_WORD
        super().__init__(rules, territory.cut(origin))
        self.state = self._widened(_new_state(rules, end, snapshot, origin), origin)
        if position.placed:
            self._restore(territory)

    def with_room(self) -> Self:
        final = min(int(self.cursors.min()), self.state.horizon) - self.archived
        origin = self.archived + final // blocks.BITMAP_CELLS * blocks.BITMAP_CELLS
        return self._successor(self._widened(self.state, origin), origin)

    def compressors(self, start: int, stop: int) -> list[Callable[[], Block]]:
        compressors: list[Callable[[], Block]] = []
        for first in range(start, stop, blocks.BITMAP_CELLS):
            bitmaps = self.state.owned[:, (first - self.state.origin) // BITMAP_WORD :]
            end = min(stop, first + blocks.BITMAP_CELLS)
            compressors.append(partial(Block.of_bitmaps, bitmaps, first, end))
        return compressors

    def _widened(self, game: kernel.BitmapState, origin: int) -> kernel.BitmapState:
        """Return a state whose range starts at `origin`, with room beyond the furthest cursor."""
        cursors = game.players[:, turns.CURSOR]
        board = self.rules.board
        numbering = board.numbering
        lowest = int(cursors.min())
        highest = int(cursors.max())
        room = max(min(2 * blocks.BITMAP_CELLS, 2 * highest + 2**16), (highest - lowest) // 4)
        horizon = highest + room
        if game.finite:
            horizon = min(horizon, game.end)
        last_attacked = numbering.count(numbering.ring_of(horizon) + game.margin)
        words = (last_attacked - origin) // BITMAP_WORD + 4
        require_memory(8 * words * len(cursors), "this game", "use a smaller window or limit")
        dropped = (origin - game.origin) // BITMAP_WORD

        def moved(bitmaps: Array) -> Array:
            kept = bitmaps[:, dropped:]
            new = np.zeros((len(bitmaps), max(words, kept.shape[1])), np.uint32)
            new[:, : kept.shape[1]] = kept
            return new

        barred = moved(game.barred)
        known = game.barred.shape[1] - dropped
        if not board.solid and words > known:
            barred[:, known:] |= ~region_bitmap(board, origin + BITMAP_WORD * known, words - known)
        return game._replace(barred=barred, owned=moved(game.owned), origin=origin, horizon=horizon)

    def _restore(self, territory: Territory) -> None:
        """Put back the pieces that are in its range, and the lines of all the riders."""
        game = self.state
        # Placing pieces moves the cursors and the cycles, so their true values are kept aside.
        players = game.players.copy()
        game.players[:, turns.PHASE] = self.archived_territory().totals % players[:, turns.PHASES]
        is_big = territory.end - game.origin > _PIECES_BEFORE_COMPILING
        for faction in range(territory.factions):
            for start in range(game.origin, territory.end, blocks.BITMAP_CELLS):
                stop = min(territory.end, start + blocks.BITMAP_CELLS)
                runs = RunLengths.of_bitmap(territory.bitmap(faction, start, stop), start)
                _RESTORE(game, faction, runs.indices(), big=is_big)
            rides = int(players[faction, turns.RIDES])
            if rides:
                x, y = territory.numbering.cells(territory.indices(faction)).T
                for direction, (step_x, step_y) in enumerate(game.directions):
                    if rides >> direction & 1:
                        lines = step_y * x - step_x * y + game.lines.shape[1] // 2
                        game.lines[direction, lines] |= int(players[faction, turns.FEARED_BY])
        game.players[:] = players


def _new_state(rules: Rules, end: int, snapshot: Snapshot, origin: int) -> kernel.BitmapState:
    """Return the kernel's state for a snapshot, with no room for any cells yet."""
    numbering = rules.board.numbering
    players, leaps, counts = player_arrays(rules, snapshot, turns.RIDER_COLUMNS)
    directions = rider_directions(rules, players)
    no_bits = np.zeros((len(players), 0), np.uint32)
    # Untouched zeros take no memory, so the lines of the largest game are allowed for at once.
    widest = int(np.abs(directions).sum(axis=1).max(initial=0))
    farthest_line = widest * (numbering.ring_of(4 * limits.OTHER_SQUARES.most) + 2)
    return kernel.BitmapState(
        sides=numbering.sides,
        players=players,
        leaps=leaps,
        counts=counts,
        margin=2 * int(np.abs(leaps).sum(axis=1).max(initial=0)) + 1,
        end=end,
        finite=rules.board.finite,
        limit=rules.limit or turns.NEVER,
        directions=directions,
        lines=np.zeros((len(directions), 2 * farthest_line + 1), np.uint16),
        barred=no_bits,
        owned=no_bits,
        fresh=np.zeros((players[:, turns.PHASES].max(), kernel.LONGEST_BULK // 32 + 2), np.int64),
        origin=origin,
        horizon=origin,
    )
