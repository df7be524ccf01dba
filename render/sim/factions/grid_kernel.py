"""The kernel that plays a game in which the factions may search the squares in any order.

The other kernels rely on labels that run along straight sides. This one is given each order as a
list of positions in a flat grid, so it suits any numbering, a board with holes, and factions that
each have a spiral of their own. A cursor is an index into its faction's list. Pieces are placed one
at a time, and a leap is a constant difference of positions, since the grid has a wide enough rim.
"""

from __future__ import annotations

from render.base.named_tuple import NamedTuple
from render.sim.factions.turns import (
    CURSOR,
    FEARED_BY,
    FEARS_LINES,
    OFFSET,
    PHASE,
    PLACED,
    PLAYING,
    RIDER_COLUMNS,
    RIDES,
    TURN,
    advance_phase,
    leaps_of_phase,
    lowest_cursor,
)
from render.sim.kernel_support import AT_LIMIT, FINISHED, NEEDS_ROOM, PAUSED, Buffer

# One more column of `players`: the faction's row of `orders`.
ORDER = RIDER_COLUMNS
PLAYER_COLUMNS = ORDER + 1
# What `barred` holds for a cell that has a piece.
EVERYONE = 0xFFFF


class GridState(NamedTuple):
    """The rules and the memory of a game. The kernel changes its arrays in place."""

    players: Buffer
    leaps: Buffer
    counts: Buffer
    end: int
    limit: int  # the most pieces to place
    orders: Buffer  # for each order of search, the position at each index
    is_whole: bool  # whether `orders` lists all the board's squares
    width: int  # of the grid. The cell in column x of row y has the position y × width + x.
    barred: Buffer  # for each position, a bit for each faction that must keep off it
    owners: Buffer  # for each position, 0 or its faction + 1
    directions: Buffer  # N × 2: the directions of the lines that any faction rides
    lines: Buffer  # for each direction and line, a bit for each faction that must keep off it


def line_through(game: GridState, direction: int, position: int) -> int:
    """Return the column of `lines` for the line through a position in a direction."""
    y, x = divmod(position, game.width)
    across: int = game.directions[direction, 1] * x - game.directions[direction, 0] * y
    return across + int(game.lines.shape[1] >> 1)


def is_free(game: GridState, faction: int, position: int) -> bool:
    """Return whether a faction may place a piece on a position."""
    if game.barred[position] >> faction & 1:
        return False
    if game.players[faction, FEARS_LINES]:
        for direction in range(len(game.directions)):
            if game.lines[direction, line_through(game, direction, position)] >> faction & 1:
                return False
    return True


def seek(game: GridState, faction: int) -> bool:
    """Move a cursor to its faction's first free square. Return False if the lists are too short."""
    players = game.players
    order = players[faction, ORDER]
    cursor = players[faction, CURSOR]
    listed = game.orders.shape[1]
    while cursor < listed and not is_free(game, faction, game.orders[order, cursor]):
        cursor += 1
    players[faction, CURSOR] = cursor
    if cursor >= listed and game.is_whole:
        players[faction, CURSOR] = max(listed, game.end)
        players[faction, PLAYING] = 0
    return bool(cursor < listed or game.is_whole)


def put_piece(game: GridState, faction: int, position: int) -> None:
    """Place one piece, and bar its cell and the cells and lines that it attacks."""
    players = game.players
    fearers = players[faction, FEARED_BY]
    game.owners[position] = faction + 1
    game.barred[position] = EVERYONE
    for leap in leaps_of_phase(players, faction, players[faction, PHASE]):
        game.barred[position + game.leaps[leap, OFFSET]] |= fearers
    for direction in range(len(game.directions)):
        if players[faction, RIDES] >> direction & 1:
            game.lines[direction, line_through(game, direction, position)] |= fearers
    advance_phase(players, faction, 1)


def restore_pieces(game: GridState, faction: int, positions: Buffer) -> int:
    """Place a faction's pieces again, in the order in which they were played."""
    for position in positions:
        put_piece(game, faction, position)
    return FINISHED


def play(game: GridState, most_turns: int) -> int:
    """Play until the game ends, needs room or has had `most_turns`, and return the status."""
    players = game.players
    counts = game.counts
    for _ in range(most_turns):
        faction = counts[TURN]
        if faction == 0 and lowest_cursor(players) >= game.end:
            return FINISHED
        if counts[PLACED] == game.limit:
            for other in range(len(players)):
                if players[other, PLAYING] and not seek(game, other):
                    return NEEDS_ROOM
            return AT_LIMIT
        if players[faction, PLAYING] and not seek(game, faction):
            return NEEDS_ROOM
        if players[faction, PLAYING]:
            put_piece(game, faction, game.orders[players[faction, ORDER], players[faction, CURSOR]])
            players[faction, CURSOR] += 1
            counts[PLACED] += 1
        counts[TURN] = faction + 1 if faction + 1 < len(players) else 0
    return PAUSED
