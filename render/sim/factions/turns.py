"""Why a faction puts its next piece where it does."""

from __future__ import annotations

from collections.abc import Sequence

from render.base.lattices import Cells, Lattice
from render.base.lazy import Array, np
from render.sim.pieces import Piece
from render.sim.run import Run, SkippedSquare

# Late in a large game, thousands of squares lie empty. Only the latest explain a turn.
_LOOK_BACK = 200


def skipped_squares(run: Run, placed: int, avoided: Sequence[int]) -> list[SkippedSquare]:
    """Return the empty squares that the next piece passes over, once `placed` pieces are down.

    `avoided` are the indices of the factions whose attacks that piece keeps out of.
    """
    labels, cells, players = (column[:placed] for column in run.table)
    game = run.simulation
    mover = int(run.table.players[placed])
    chosen = int(run.table.labels[placed])
    lower = np.arange(max(game.board.first, chosen - _LOOK_BACK), chosen)
    empty = lower[~np.isin(lower, labels)]
    squares = run.region.numbering.cells(empty - game.board.first)
    previous = labels[players == mover].max(initial=game.board.first - 1)
    armies = [(game.players[own].piece, np.flatnonzero(players == own)) for own in avoided]

    def attacker(square: Cells) -> int | None:
        found = [own[_attacks(piece, square - cells[own], run.lattice)] for piece, own in armies]
        rows = np.sort(np.concatenate([np.zeros(0, int), *found]))
        distances = np.abs(cells[rows] - square).sum(axis=1)
        return int(rows[distances.argmin()]) if len(rows) else None

    inside = run.region.contains(squares)
    pairs = zip(empty[inside], squares[inside], strict=True)
    return [
        SkippedSquare(square, attacker(square), bool(label > previous)) for label, square in pairs
    ]


def _attacks(piece: Piece, offsets: Cells, lattice: Lattice) -> Array:
    x, y = offsets.astype(np.int64).T
    hits = np.zeros(len(offsets), bool)
    for dx, dy in piece.leaps(lattice):
        hits |= (x == dx) & (y == dy)
    for dx, dy in piece.lines(lattice):
        is_whole_ride = x % dx == 0 if dx else y % dy == 0
        hits |= (x * dy == y * dx) & is_whole_ride
    return hits
