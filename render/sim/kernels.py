"""The inner loops of both games, in the subset of Python that numba compiles.

They share one file because numba's cache notices changes only to a kernel's own file. Bits go
32 to a word, so that Python's integers and numba's signed ones behave alike.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from render.sim.numberings import (
    ALONG_X,
    ALONG_Y,
    BEFORE,
    CORNER_X,
    CORNER_Y,
    LENGTH,
    NORMAL_X,
    NORMAL_Y,
    OPEN,
    PERIMETER,
    STEP_X,
    STEP_Y,
)

# An array when compiled, and a memory view when not.
Buffer = Any

FINISHED, PAUSED, AT_LIMIT, NEEDS_ROOM = range(4)
ALL_BITS = 0xFFFFFFFF


def index_of(sides: Buffer, x: int, y: int) -> int:
    """`Numbering.indices` for one cell."""
    side = 0
    ring = sides[0, NORMAL_X] * x + sides[0, NORMAL_Y] * y
    for other in range(1, len(sides)):
        reach = sides[other, NORMAL_X] * x + sides[other, NORMAL_Y] * y
        if reach > ring:
            side = other
            ring = reach
    position: int = (
        ring * sides[side, BEFORE]
        + (x - ring * sides[side, CORNER_X]) * sides[side, ALONG_X]
        + (y - ring * sides[side, CORNER_Y]) * sides[side, ALONG_Y]
    )
    around: int = ring * sides[0, PERIMETER]
    before: int = around * (ring - 1) >> 1
    if sides[0, OPEN]:
        return ring + before + position if 0 <= position <= around else -1
    return before + (position if position else around)


# The walk

LOWEST, EUCLIDEAN, MANHATTAN, CHEBYSHEV = range(4)
MOVES, DEPTH, TILES, SQUARES = range(4)


class Walker(NamedTuple):
    sides: Buffer
    leaps: Buffer
    skew: int
    radius: int
    rule: int
    backtrack: bool
    limit: int
    path: Buffer  # x, y and index after each move
    way_back: Buffer  # the rows of `path` that a retreat follows
    visited: Buffer  # a hash table of 8 × 4 tiles: x, y and a bit for each cell
    counts: Buffer  # MOVES, DEPTH, TILES, SQUARES


def tile_slot(visited: Buffer, x: int, y: int) -> int:
    tile_x = x >> 3
    tile_y = y >> 2
    last = len(visited) - 1
    mixed = tile_x * 73856093 + tile_y * 19349663
    slot = (mixed ^ mixed >> 15) & last
    while visited[slot, 2] and (visited[slot, 0] != tile_x or visited[slot, 1] != tile_y):
        slot = slot + 1 & last
    return slot


def tile_bit(x: int, y: int) -> int:
    return 1 << ((x & 7) + 8 * (y & 3))


def visit(visited: Buffer, x: int, y: int) -> int:
    """Mark a cell; 1 if that took a new tile."""
    slot = tile_slot(visited, x, y)
    new = 0 if visited[slot, 2] else 1
    visited[slot, 0] = x >> 3
    visited[slot, 1] = y >> 2
    visited[slot, 2] |= tile_bit(x, y)
    return new


def rehash(old: Buffer, new: Buffer) -> int:
    for row in range(len(old)):
        if old[row, 2]:
            slot = tile_slot(new, old[row, 0] << 3, old[row, 1] << 2)
            for column in range(3):
                new[slot, column] = old[row, column]
    return FINISHED


def best_leap(walker: Walker, from_x: int, from_y: int) -> tuple[int, int, int]:
    """The free cell that the rule prefers, and its index; -1 when there is none."""
    leaps = walker.leaps
    visited = walker.visited
    skew = walker.skew
    rule = walker.rule
    best_x = best_y = 0
    best = (1 << 62, 0, -1)
    for leap in range(len(leaps)):
        x = from_x + leaps[leap, 0]
        y = from_y + leaps[leap, 1]
        if visited[tile_slot(visited, x, y), 2] & tile_bit(x, y):
            continue
        widest = max(abs(x), abs(y), skew * abs(x + y))
        squared = 0 if rule == LOWEST else x * x + y * y + skew * x * y
        distance = squared
        if rule >= MANHATTAN:
            distance = abs(x) + abs(y) if rule == MANHATTAN and not skew else widest
        if widest <= walker.radius and distance <= best[0]:
            rank = (distance, squared, index_of(walker.sides, x, y))
            if rank[2] >= 0 and rank < best:
                best = rank
                best_x = x
                best_y = y
    return best_x, best_y, best[2]


def walk(walker: Walker, pause_at: int) -> int:
    path = walker.path
    way_back = walker.way_back
    counts = walker.counts
    while counts[MOVES] < pause_at:
        moves = counts[MOVES]
        depth = counts[DEPTH]
        if moves + 1 >= len(path) or 2 * counts[TILES] > len(walker.visited):
            return NEEDS_ROOM
        x, y, index = best_leap(walker, path[moves, 0], path[moves, 1])
        if index < 0 and depth == 0:
            return FINISHED
        if moves == walker.limit:
            return AT_LIMIT
        if index < 0:
            counts[DEPTH] -= 1
            row = way_back[depth - 1]
            x = path[row, 0]
            y = path[row, 1]
            index = path[row, 2]
        else:
            counts[TILES] += visit(walker.visited, x, y)
            counts[SQUARES] += 1
            if walker.backtrack:
                way_back[depth] = moves
                counts[DEPTH] += 1
        path[moves + 1, 0] = x
        path[moves + 1, 1] = y
        path[moves + 1, 2] = index
        counts[MOVES] += 1
    return PAUSED


# The factions

# The columns of `Game.players`. CURSOR is the lowest index that the faction might still take. It
# is on a side that ends before SIDE_END, where index i is at (X, Y) + i × (STEP). From SAFE_START
# up to SAFE_END, each leap stays on that side of the board and so is a constant change of index.
CURSOR, PLAYING, FIRST_LEAP, LEAPS_END, FEARED_BY, RIDES, FEARS_LINES = range(7)
SIDE_END, X, Y, SIDE_STEP_X, SIDE_STEP_Y, SAFE_START, SAFE_END = range(7, 14)
TURN, PLACED = range(2)
SHORTEST_SWEEP = 24


class Game(NamedTuple):
    sides: Buffer
    players: Buffer
    leaps: Buffer  # x, y and the change of index on the faction's current side
    margin: int  # leaps from this near a corner may turn it
    directions: Buffer  # of the lines that any faction rides
    lines: Buffer  # for each direction and line, a bit for each faction that must keep off it
    barred: Buffer  # for each faction, a bit for each cell that is taken or attacked
    owned: Buffer  # for each faction, a bit for each of its pieces
    origin: int  # the index of the first bit
    horizon: int  # pieces below this index attack only cells that have a bit
    end: int  # the game is over when every cursor is here
    finite: bool  # whether a cursor stops at `end`
    limit: int
    counts: Buffer  # TURN, PLACED


def bit_count(word: int) -> int:
    word -= word >> 1 & 0x55555555
    word = (word & 0x33333333) + (word >> 2 & 0x33333333)
    return ((word + (word >> 4) & 0x0F0F0F0F) * 0x01010101 & ALL_BITS) >> 24


def enter_side(game: Game, faction: int, index: int) -> None:
    sides = game.sides
    players = game.players
    leaps = game.leaps
    perimeter = sides[0, PERIMETER]
    is_open = sides[0, OPEN]
    ring = max(0, int(math.sqrt(2 * index / perimeter)) - 2)
    while is_open * ring + perimeter * ring * (ring + 1) // 2 < index:
        ring += 1
    ring_start = is_open * ring + perimeter * ring * (ring - 1) // 2
    side = 0
    while index > ring_start + ring * (sides[side, BEFORE] + sides[side, LENGTH]):
        side += 1
    corner = ring_start + ring * sides[side, BEFORE]
    step_x = sides[side, STEP_X]
    step_y = sides[side, STEP_Y]
    x = ring * sides[side, CORNER_X] - corner * step_x
    y = ring * sides[side, CORNER_Y] - corner * step_y
    side_end = corner + ring * sides[side, LENGTH] + 1
    safe = corner + game.margin
    players[faction, X] = x
    players[faction, Y] = y
    players[faction, SIDE_END] = side_end
    players[faction, SIDE_STEP_X] = step_x
    players[faction, SIDE_STEP_Y] = step_y
    players[faction, SAFE_START] = safe
    players[faction, SAFE_END] = side_end - game.margin
    for leap in range(players[faction, FIRST_LEAP], players[faction, LEAPS_END]):
        to_x = x + safe * step_x + leaps[leap, 0]
        to_y = y + safe * step_y + leaps[leap, 1]
        leaps[leap, 2] = index_of(sides, to_x, to_y) - safe


def cell_at(game: Game, faction: int, index: int) -> tuple[int, int]:
    players = game.players
    return (
        players[faction, X] + index * players[faction, SIDE_STEP_X],
        players[faction, Y] + index * players[faction, SIDE_STEP_Y],
    )


def line_through(game: Game, direction: int, x: int, y: int) -> int:
    across: int = game.directions[direction, 1] * x - game.directions[direction, 0] * y
    return across + int(game.lines.shape[1] >> 1)


def past_lines(game: Game, faction: int, index: int) -> int:
    """The first index from `index` that no rider attacks, or else the end of the side."""
    side_end: int = game.players[faction, SIDE_END]
    directions = len(game.directions)
    direction = 0
    clear = 0
    while clear < directions and index < side_end:
        x, y = cell_at(game, faction, index)
        line = line_through(game, direction, x, y)
        x, y = cell_at(game, faction, index + 1)
        stride = line_through(game, direction, x, y) - line
        clear += 1
        while index < side_end and game.lines[direction, line] >> faction & 1:
            index = index + 1 if stride else side_end
            line += stride
            clear = 1
        direction = direction + 1 if direction + 1 < directions else 0
    return index


def seek(game: Game, faction: int) -> int:
    """Move a cursor to its faction's lowest free cell, or to the horizon."""
    players = game.players
    barred = game.barred
    origin = game.origin
    horizon = game.horizon
    index: int = players[faction, CURSOR]
    while index < horizon:
        free = (barred[faction, index - origin >> 5] ^ ALL_BITS) >> (index & 31)
        if not free:
            index = (index | 31) + 1
            continue
        if not free & 1:
            index += bit_count((free & -free) - 1)
        if index >= players[faction, SIDE_END]:
            enter_side(game, faction, index)
        clear = past_lines(game, faction, index) if players[faction, FEARS_LINES] else index
        if clear == index:
            break
        index = clear
    players[faction, CURSOR] = index
    return index


def place(game: Game, faction: int, index: int) -> None:
    players = game.players
    leaps = game.leaps
    barred = game.barred
    origin = game.origin
    word = index - origin >> 5
    bit = 1 << (index & 31)
    game.owned[faction, word] |= bit
    safe = players[faction, SAFE_START] <= index < players[faction, SAFE_END]
    x, y = cell_at(game, faction, index)
    for other in range(len(players)):
        barred[other, word] |= bit
        if players[faction, FEARED_BY] >> other & 1:
            for leap in range(players[faction, FIRST_LEAP], players[faction, LEAPS_END]):
                target = index + leaps[leap, 2]
                if not safe:
                    target = index_of(game.sides, x + leaps[leap, 0], y + leaps[leap, 1])
                if target >= origin:
                    barred[other, target - origin >> 5] |= 1 << (target & 31)
    for direction in range(len(game.directions)):
        if players[faction, RIDES] >> direction & 1:
            game.lines[direction, line_through(game, direction, x, y)] |= players[
                faction, FEARED_BY
            ]
    players[faction, CURSOR] = index + 1


def sweep_length(game: Game) -> int:
    """How far every cursor can go without reaching a corner, or any other's pieces or attacks."""
    players = game.players
    length = 1 << 14
    for faction in range(len(players)):
        if players[faction, PLAYING]:
            cursor = seek(game, faction)
            if cursor < players[faction, SAFE_START]:
                return 0
            length = min(length, min(players[faction, SAFE_END], game.horizon) - cursor)
    for faction in range(len(players)):
        for other in range(len(players)):
            if players[faction, PLAYING] and players[other, PLAYING]:
                gap = players[faction, CURSOR] - players[other, CURSOR]
                if other != faction:
                    length = min(length, abs(gap))
                if players[faction, FEARED_BY] >> other & 1:
                    for leap in range(players[faction, FIRST_LEAP], players[faction, LEAPS_END]):
                        length = min(length, abs(gap + game.leaps[leap, 2]))
    return length


def free_cells(game: Game, faction: int, length: int, most: int) -> int:
    """The free cells in the next `length`, counted until there are `most`."""
    start = game.players[faction, CURSOR] - game.origin
    count = 0
    wanted = ALL_BITS << (start & 31) & ALL_BITS
    last = start + length >> 5
    for word in range(start >> 5, last + 1):
        if word == last:
            wanted &= (1 << (start + length & 31)) - 1
        count += bit_count((game.barred[faction, word] ^ ALL_BITS) & wanted)
        if count >= most:
            return most
        wanted = ALL_BITS
    return count


def take(game: Game, faction: int, pieces: int) -> int:
    """Give a faction its next free cells, and return the word that holds the last."""
    start = game.players[faction, CURSOR] - game.origin
    word: int = start >> 5
    free = (game.barred[faction, word] ^ ALL_BITS) >> (start & 31) << (start & 31)
    while bit_count(free) < pieces:
        game.owned[faction, word] |= free
        pieces -= bit_count(free)
        word += 1
        free = game.barred[faction, word] ^ ALL_BITS
    lowest = 0
    for _ in range(pieces):
        lowest = free & -free
        game.owned[faction, word] |= lowest
        free ^= lowest
    game.players[faction, CURSOR] = game.origin + 32 * word + bit_count(lowest - 1) + 1
    return word


def bar(game: Game, faction: int, other: int, start: int, last: int, change: int) -> None:
    """Bar `other` from the cells `change` after each piece from bit `start` to word `last`."""
    if game.players[faction, CURSOR] + change <= game.players[other, CURSOR]:
        return  # it has passed them all, and never looks back
    barred = game.barred
    owned = game.owned
    words = change >> 5
    bits = change & 31
    carried = 0
    wanted = ALL_BITS << (start & 31) & ALL_BITS
    for word in range(start >> 5, last + 1):
        carried |= (owned[faction, word] & wanted) << bits
        if word + words >= 0:
            barred[other, word + words] |= carried & ALL_BITS
        carried = carried >> 32
        wanted = ALL_BITS
    if last + words + 1 >= 0:
        barred[other, last + words + 1] |= carried


def sweep(game: Game) -> bool:
    """Play many whole rounds at once, a word at a time, where the factions cannot meet."""
    players = game.players
    playing = 0
    length = sweep_length(game)
    if length < SHORTEST_SWEEP:
        return False
    for faction in range(len(players)):
        playing += players[faction, PLAYING]
    rounds = (game.limit - game.counts[PLACED]) // playing
    for faction in range(len(players)):
        if players[faction, PLAYING] and rounds:
            rounds = free_cells(game, faction, length, rounds)
    for faction in range(len(players)):
        if players[faction, PLAYING] and rounds:
            start = players[faction, CURSOR] - game.origin
            last = take(game, faction, rounds)
            for other in range(len(players)):
                bar(game, faction, other, start, last, 0)
                if players[faction, FEARED_BY] >> other & 1:
                    for leap in range(players[faction, FIRST_LEAP], players[faction, LEAPS_END]):
                        bar(game, faction, other, start, last, game.leaps[leap, 2])
    game.counts[PLACED] += rounds * playing
    return bool(rounds)


def is_over(game: Game) -> bool:
    lowest = game.end
    for faction in range(len(game.players)):
        lowest = min(lowest, game.players[faction, CURSOR])
    return lowest == game.end


def play(game: Game, most_turns: int) -> int:
    players = game.players
    counts = game.counts
    factions = len(game.players)
    patience = wait = 0
    for _ in range(most_turns):
        faction = counts[TURN]
        if faction == 0 and is_over(game):
            return FINISHED
        if faction == 0 and wait <= 0 and not len(game.directions):
            if sweep(game):
                patience = 0
                continue
            # Cursors that travel together stay together, so ask less and less often.
            wait = patience = min(patience + 1, 32)
        if players[faction, PLAYING]:
            index = seek(game, faction)
            if game.finite and index >= game.end:
                players[faction, PLAYING] = 0
            elif counts[PLACED] == game.limit:
                return FINISHED if is_over(game) else AT_LIMIT
            elif index >= game.horizon:
                return NEEDS_ROOM
            else:
                place(game, faction, index)
                counts[PLACED] += 1
        counts[TURN] = faction + 1 if faction + 1 < factions else 0
        wait -= faction == 0
    return PAUSED
