"""Drives the factions' kernel, keeping in memory only the cells that are still in play.

The kernel sees a sliding window of indices. Whenever it needs room, the cells below every cursor
are final and move into the `Territory`, and the window is extended beyond the furthest cursor.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from render.base import limits
from render.base.errors import RenderError
from render.base.jit import Kernel
from render.base.lazy import Array, np
from render.base.progress import listener
from render.base.resources import require_memory
from render.sim import kernel_support
from render.sim.board import Region
from render.sim.factions import kernel as kernel
from render.sim.pieces import Piece
from render.sim.territory import BLOCK, Territory, region_bits

# Plain Python plays this many squares in about the time that numba takes to load.
_SQUARES_BEFORE_COMPILING = 300_000
# The index that a cursor must pass before the game's growth is measured.
_FORECAST_FROM = 2_000_000
_TURNS_BETWEEN_REPORTS = 200_000
_PLAY = Kernel(kernel.play)


class FactionRules(NamedTuple):
    """A faction as the kernel needs it. `avoids` holds indices into the list of factions."""

    name: str
    piece: Piece
    avoids: list[int]


def play(
    factions: Sequence[FactionRules], board: Region, kept: Region, limit: int | None
) -> tuple[Territory, int | None]:
    """Play until every cell of `kept` is final, or `limit` pieces are placed.

    Returns the territory and, if it was the limit that ended the game, the lowest index that a
    faction could still take.
    """
    game = _new_game(factions, board, kept, limit)
    territory = Territory(len(factions))
    expected = min(game.end, game.limit)
    cursors = game.players[:, kernel.CURSOR]
    status = kernel_support.NEEDS_ROOM
    forecast = _RunawayForecast()
    listener().progress("playing", 0, 1)
    while status not in (kernel_support.FINISHED, kernel_support.AT_LIMIT):
        _stop_bystanders(game, factions)
        if status == kernel_support.NEEDS_ROOM:
            _refuse_runaway(game, factions)
            forecast.update(game)
            game = _slide_window(game, board, territory)
        big = max(expected * len(factions) / 2, game.horizon / 4) > _SQUARES_BEFORE_COMPILING
        status = _PLAY(game, _TURNS_BETWEEN_REPORTS, big=big)
        done = max(cursors.min() / game.end, game.counts[kernel.PLACED] / game.limit)
        listener().progress("playing", min(1, float(done)), 1)
    territory.finish(game.owned, min(int(cursors.max()), game.end))
    return territory, int(cursors.min()) if status == kernel_support.AT_LIMIT else None


def _new_game(
    factions: Sequence[FactionRules], board: Region, kept: Region, limit: int | None
) -> kernel.FactionsState:
    """Return the kernel's state before the first turn, with no room for any cells yet."""
    numbering = board.numbering
    lattice = board.numbering.lattice
    # For each faction, a bit for each faction that avoids it.
    feared_by = [0] * len(factions)
    for number, faction in enumerate(factions):
        for avoided in faction.avoids:
            feared_by[avoided] |= 1 << number
    # A rider's lines matter only if someone fears it.
    lines = [
        faction.piece.lines(lattice) if fearers else []
        for faction, fearers in zip(factions, feared_by, strict=True)
    ]
    directions = sorted({line for its_lines in lines for line in its_lines})
    players = np.zeros((len(factions), kernel.SAFE_END + 1), np.int64)
    leaps: list[tuple[int, int, int]] = []
    for player, faction, fearers, its_lines in zip(
        players, factions, feared_by, lines, strict=True
    ):
        player[kernel.FIRST_LEAP] = len(leaps)
        leaps += [(x, y, 0) for x, y in faction.piece.leaps(lattice)]
        player[kernel.LEAPS_END] = len(leaps)
        player[kernel.PLAYING] = 1
        player[kernel.FEARED_BY] = fearers
        player[kernel.RIDES] = sum(1 << directions.index(line) for line in its_lines)
        player[kernel.FEARS_LINES] = any(lines[other] for other in faction.avoids)
    no_bits = np.zeros((len(factions), 0), np.uint32)
    # Untouched zeros take no memory, so the lines of the largest game are allowed for at once.
    widest = max((abs(x) + abs(y) for x, y in directions), default=0)
    farthest_line = widest * (numbering.ring_of(4 * limits.SQUARES.most) + 2)
    return kernel.FactionsState(
        sides=numbering.sides,
        players=players,
        leaps=np.array(leaps, np.int64).reshape(-1, 3),
        margin=2 * max((abs(x) + abs(y) for x, y, _ in leaps), default=0) + 1,
        directions=np.array(directions, np.int64).reshape(-1, 2),
        lines=np.zeros((len(directions), 2 * farthest_line + 1), np.uint16),
        barred=no_bits,
        owned=no_bits,
        origin=0,
        horizon=0,
        end=kept.end if kept.finite else 2**62,
        finite=board.finite,
        limit=limit or 2**62,
        counts=np.zeros(2, np.int64),
    )


def _stop_bystanders(game: kernel.FactionsState, factions: Sequence[FactionRules]) -> None:
    """Stop the factions that have left the kept region, if those inside it avoid no others."""
    inside = game.players[:, kernel.CURSOR] < game.end
    if all(
        set(faction.avoids) <= {index} for index, faction in enumerate(factions) if inside[index]
    ):
        game.players[~inside, kernel.PLAYING] = 0


class _RunawayForecast:
    """Warns early of a game that will end in `_refuse_runaway`.

    Riders bar whole lines, so n pieces spread over about n² squares. Two looks at the game give the
    exponent by which its cursors really grow, and so the piece at which they will pass their
    limits.
    """

    def __init__(self) -> None:
        # The number of pieces and the highest cursor, at the first look.
        self.earlier: tuple[int, int] | None = None
        self.is_done = False

    def update(self, game: kernel.FactionsState) -> None:
        """Look at the game, and give the warning once there is enough to go on."""
        cursors = game.players[:, kernel.CURSOR]
        placed = int(game.counts[kernel.PLACED])
        highest = int(cursors.max())
        if self.is_done or game.finite or highest < _FORECAST_FROM:
            return
        if self.earlier is None:
            self.earlier = placed, highest
        placed_before, highest_before = self.earlier
        if highest < 16 * highest_before or placed == placed_before:
            return
        self.is_done = True
        power = math.log(highest / highest_before) / math.log(placed / placed_before)
        gap = max(1, highest - int(cursors.min()))
        growth = min(2 * limits.SQUARES.most / highest, limits.SQUARES_IN_PLAY.most / gap)
        last_piece = placed * growth ** (1 / power)
        window_closes_first = game.end < cursors.min() * growth
        if last_piece < game.limit and not window_closes_first:
            about = int(float(f"{last_piece:.2g}"))
            safe = int(float(f"{last_piece / 2:.1g}"))
            listener().warn(
                f"the pieces spread so quickly that the game cannot go on past about {about:,}: "
                f"stop it now, and use limit: {safe}, or give the board a size"
            )


def _refuse_runaway(game: kernel.FactionsState, factions: Sequence[FactionRules]) -> None:
    """Raise an error if the cursors are too far apart, or too far out, to go on."""
    cursors = game.players[:, kernel.CURSOR]
    ahead = factions[cursors.argmax()].name
    behind = factions[cursors.argmin()].name
    if cursors.max() - cursors.min() > limits.SQUARES_IN_PLAY.most:
        cause = f"{ahead} finds no free square within {limits.SQUARES_IN_PLAY.most:,} of {behind}'s"
    elif cursors.max() > 2 * limits.SQUARES.most:
        cause = f"{ahead} finds no free square among the first {2 * limits.SQUARES.most:,}"
    else:
        return
    placed = int(game.counts[kernel.PLACED])
    fix = f"give the board a size, or a limit of {placed} or fewer"
    raise RenderError(f"the game cannot go on after {placed:,} pieces: {cause}", fix)


def _slide_window(
    game: kernel.FactionsState, board: Region, territory: Territory
) -> kernel.FactionsState:
    """Hand the final cells to `territory`, and make room beyond the furthest cursor."""
    cursors = game.players[:, kernel.CURSOR]
    numbering = board.numbering
    lowest = int(cursors.min())
    highest = int(cursors.max())
    origin = min(lowest, game.horizon) // BLOCK * BLOCK
    dropped = (origin - game.origin) // 32
    territory.extend(game.owned[:, :dropped])
    horizon = highest + max(min(4 * BLOCK, 2 * highest + 2**16), (highest - lowest) // 4)
    if game.finite:
        horizon = min(horizon, game.end)
    words = (numbering.count(numbering.ring_of(horizon) + game.margin) - origin) // 32 + 4
    require_memory(8 * words * len(cursors), "this game", "use a smaller window or limit")

    def moved(bits: Array) -> Array:
        new = np.zeros((len(bits), words), np.uint32)
        new[:, : bits.shape[1] - dropped] = bits[:, dropped:]
        return new

    barred = moved(game.barred)
    known = game.barred.shape[1] - dropped
    if not board.solid:
        barred[:, known:] |= ~region_bits(board, origin + 32 * known, words - known)
    return game._replace(barred=barred, owned=moved(game.owned), origin=origin, horizon=horizon)
