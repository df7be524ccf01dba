"""Drives the factions' kernel, keeping only the cells still in play at hand."""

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
_FORECAST_FROM = 2_000_000
_TURNS_BETWEEN_REPORTS = 200_000
_PLAY = Kernel(kernel.play)


class Army(NamedTuple):
    """A faction as the kernel needs it: `avoids` holds places in the list of armies."""

    name: str
    piece: Piece
    avoids: list[int]


def play(
    armies: Sequence[Army], board: Region, kept: Region, limit: int | None
) -> tuple[Territory, bool]:
    """Play until `kept` is final or `limit` pieces are down; the flag tells the latter."""
    game = _new_game(armies, board, kept, limit)
    territory = Territory(len(armies))
    expected = min(game.end, game.limit)
    cursors = game.players[:, kernel.CURSOR]
    status = kernel_support.NEEDS_ROOM
    forecast = _Forecast()
    listener().progress("playing", 0, 1)
    while status not in (kernel_support.FINISHED, kernel_support.AT_LIMIT):
        _drop_bystanders(game, armies)
        if status == kernel_support.NEEDS_ROOM:
            _refuse_runaway(game, armies)
            forecast.update(game)
            game = _moved_on(game, board, territory)
        big = max(expected * len(armies) / 2, game.horizon / 4) > _SQUARES_BEFORE_COMPILING
        status = _PLAY(game, _TURNS_BETWEEN_REPORTS, big=big)
        done = max(cursors.min() / game.end, game.counts[kernel.PLACED] / game.limit)
        listener().progress("playing", min(1, float(done)), 1)
    territory.finish(game.owned, min(int(cursors.max()), game.end))
    return territory, status == kernel_support.AT_LIMIT


def _new_game(
    armies: Sequence[Army], board: Region, kept: Region, limit: int | None
) -> kernel.FactionsState:
    numbering = board.numbering
    lattice = board.numbering.lattice
    # For each army, a bit for each army that avoids it.
    feared_by = [0] * len(armies)
    for number, army in enumerate(armies):
        for avoided in army.avoids:
            feared_by[avoided] |= 1 << number
    # A rider's lines matter only if someone fears it.
    lines = [
        army.piece.lines(lattice) if fear else []
        for army, fear in zip(armies, feared_by, strict=True)
    ]
    directions = sorted({line for own in lines for line in own})
    players = np.zeros((len(armies), kernel.SAFE_END + 1), np.int64)
    leaps: list[tuple[int, int, int]] = []
    for player, army, fear, own in zip(players, armies, feared_by, lines, strict=True):
        player[kernel.FIRST_LEAP] = len(leaps)
        leaps += [(x, y, 0) for x, y in army.piece.leaps(lattice)]
        player[kernel.LEAPS_END] = len(leaps)
        player[kernel.PLAYING] = 1
        player[kernel.FEARED_BY] = fear
        player[kernel.RIDES] = sum(1 << directions.index(line) for line in own)
        player[kernel.FEARS_LINES] = any(lines[other] for other in army.avoids)
    no_bits = np.zeros((len(armies), 0), np.uint32)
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


def _drop_bystanders(game: kernel.FactionsState, armies: Sequence[Army]) -> None:
    """Factions beyond the window may stop once those inside it avoid nobody else."""
    inside = game.players[:, kernel.CURSOR] < game.end
    if all(set(army.avoids) <= {index} for index, army in enumerate(armies) if inside[index]):
        game.players[~inside, kernel.PLAYING] = 0


class _Forecast:
    """Warns early of a game that will end in `_refuse_runaway`.

    Riders bar whole lines, so n pieces spread over about n² squares. Two looks at the game give the
    power by which its cursors really grow, and so the piece at which they will pass their limits.
    """

    def __init__(self) -> None:
        self.earlier: tuple[int, int] | None = None
        self.is_done = False

    def update(self, game: kernel.FactionsState) -> None:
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
        lasts = placed * growth ** (1 / power)
        window_closes_first = game.end < cursors.min() * growth
        if lasts < game.limit and not window_closes_first:
            about = int(float(f"{lasts:.2g}"))
            safe = int(float(f"{lasts / 2:.1g}"))
            listener().warn(
                f"the pieces spread so quickly that the game cannot go on past about {about:,}: "
                f"stop it now, and use limit: {safe}, or give the board a size"
            )


def _refuse_runaway(game: kernel.FactionsState, armies: Sequence[Army]) -> None:
    cursors = game.players[:, kernel.CURSOR]
    ahead = armies[cursors.argmax()].name
    behind = armies[cursors.argmin()].name
    if cursors.max() - cursors.min() > limits.SQUARES_IN_PLAY.most:
        cause = f"{ahead} finds no free square within {limits.SQUARES_IN_PLAY.most:,} of {behind}'s"
    elif cursors.max() > 2 * limits.SQUARES.most:
        cause = f"{ahead} finds no free square among the first {2 * limits.SQUARES.most:,}"
    else:
        return
    placed = int(game.counts[kernel.PLACED])
    fix = f"give the board a size, or a limit of {placed} or fewer"
    raise RenderError(f"the game cannot go on after {placed:,} pieces: {cause}", fix)


def _moved_on(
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
