"""The kernel that plays any game of factions on rings, with a bit for each cell.

Each faction has a bit for each cell that is *barred* to it. A turn moves its cursor to the next
clear bit, places a piece there, and bars the cells that the piece attacks to the factions that
*fear* (avoid) it.

Bits are in the order of the labels. Along one side of a ring, a leap is a constant difference of
labels, so the attacks of a row of pieces are that same row of bits, shifted. While no faction can
reach the stretch that another is about to fill, the order of their turns makes no difference, and
many rounds are played in bulk, 32 cells at a time: `bulk_length` finds how far that is safe, `take`
gives each faction its free cells, and `bar` shifts them into everyone's barred bits. Near corners,
and in games with riders, pieces go one at a time.
"""

from __future__ import annotations

from render.base.bits import bit_count, every_nth_bit, low_bits, nth_bit, trailing_zeros
from render.base.named_tuple import NamedTuple
from render.sim.factions.turns import (
    CURSOR,
    DX,
    DY,
    FEARED_BY,
    FEARS_LINES,
    FIRST_LEAP,
    LEAPS_END,
    OFFSET,
    PHASE,
    PHASES,
    PLACED,
    PLAYING,
    RIDES,
    SAFE_END,
    SAFE_START,
    SIDE_END,
    SINGLES,
    TURN,
    advance_phase,
    cell_at,
    count_playing,
    enter_side,
    leaps_of_phase,
    lowest_cursor,
)
from render.sim.kernel_support import AT_LIMIT, FINISHED, NEEDS_ROOM, PAUSED, Buffer, index_of

ALL_BITS = 0xFFFFFFFF
# A stretch of fewer cells than this is played one piece at a time.
SHORTEST_BULK = 24
LONGEST_BULK = 2**14


class BitmapState(NamedTuple):
    """The rules and the memory of a game. The kernel changes its arrays in place."""

    # `turns.TurnsOnRings` describes these six.
    sides: Buffer
    players: Buffer
    leaps: Buffer
    counts: Buffer
    margin: int
    end: int
    finite: bool  # whether a cursor stops at `end`
    limit: int  # the most pieces to place
    directions: Buffer  # N × 2: the directions of the lines that any faction rides
    lines: Buffer  # for each direction and line, a bit for each faction that must keep off it
    barred: Buffer  # for each faction, a bit for each cell that is taken or attacked
    owned: Buffer  # for each faction, a bit for each of its pieces
    fresh: Buffer  # for each phase, the pieces that one faction has just been given in bulk
    origin: int  # the index of the first bit
    horizon: int  # pieces below this index attack only cells that have a bit


def line_through(game: BitmapState, direction: int, x: int, y: int) -> int:
    """Return the column of `lines` for the line through (x, y) in a direction."""
    across: int = game.directions[direction, 1] * x - game.directions[direction, 0] * y
    return across + int(game.lines.shape[1] >> 1)


def past_lines(game: BitmapState, faction: int, index: int) -> int:
    """Return the first index from `index` that no rider attacks, or else the end of the side.

    The directions take turns to push the index forward, until all of them in a row find it clear.
    """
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


def seek(game: BitmapState, faction: int) -> int:
    """Move a cursor to its faction's lowest free cell, or to the horizon, and return it."""
    players = game.players
    barred = game.barred
    origin = game.origin
    horizon = game.horizon
    index: int = players[faction, CURSOR]
    while index < horizon:
        free = (barred[faction, (index - origin) >> 5] ^ ALL_BITS) >> (index & 31)
        if not free:
            index = (index | 31) + 1
            continue
        if not free & 1:
            index += trailing_zeros(free)
        if index >= players[faction, SIDE_END]:
            enter_side(game, faction, index)
        if not players[faction, FEARS_LINES]:
            break
        clear = past_lines(game, faction, index)
        if clear == index:
            break
        index = clear
    players[faction, CURSOR] = index
    return index


def put_piece(game: BitmapState, faction: int, index: int) -> None:
    """Place one piece, and bar its cell and the cells and lines that it attacks."""
    players = game.players
    leaps = game.leaps
    barred = game.barred
    origin = game.origin
    word = (index - origin) >> 5
    bit = 1 << (index & 31)
    game.owned[faction, word] |= bit
    fearers = players[faction, FEARED_BY]
    factions = len(players)
    lowest = index
    for other in range(factions):
        barred[other, word] |= bit
        lowest = min(lowest, players[other, CURSOR])
    is_safe = players[faction, SAFE_START] <= index < players[faction, SAFE_END]
    x, y = cell_at(game, faction, index)
    for leap in leaps_of_phase(players, faction, players[faction, PHASE]):
        target = index + leaps[leap, OFFSET]
        if not is_safe:
            target = index_of(game.sides, x + leaps[leap, DX], y + leaps[leap, DY])
        if target >= lowest:  # No faction looks at a cell that every cursor has passed.
            word = (target - origin) >> 5
            bit = 1 << (target & 31)
            others = fearers
            while others:
                barred[trailing_zeros(others), word] |= bit
                others &= others - 1
    for direction in range(len(game.directions)):
        if players[faction, RIDES] >> direction & 1:
            line = line_through(game, direction, x, y)
            game.lines[direction, line] |= fearers
    players[faction, CURSOR] = index + 1
    advance_phase(players, faction, 1)


def restore_pieces(game: BitmapState, faction: int, indices: Buffer) -> int:
    """Place a faction's pieces from a saved game again, in rising order."""
    for index in indices:
        if index >= game.players[faction, SIDE_END]:
            enter_side(game, faction, index)
        put_piece(game, faction, index)
    return FINISHED


def bulk_length(game: BitmapState) -> int:
    """Return how far every cursor can go and meet no corner, and no other's pieces or attacks."""
    players = game.players
    length = LONGEST_BULK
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
                        length = min(length, abs(gap + game.leaps[leap, OFFSET]))
    return length


def count_free_cells(game: BitmapState, faction: int, length: int, most: int) -> int:
    """Count a faction's free cells among the next `length`, stopping at `most`."""
    start = game.players[faction, CURSOR] - game.origin
    count = 0
    wanted = ALL_BITS << (start & 31) & ALL_BITS
    last = (start + length) >> 5
    for word in range(start >> 5, last + 1):
        if word == last:
            wanted &= (1 << ((start + length) & 31)) - 1
        count += bit_count((game.barred[faction, word] ^ ALL_BITS) & wanted)
        if count >= most:
            return most
        wanted = ALL_BITS
    return count


def take(game: BitmapState, faction: int, pieces: int) -> int:
    """Give a faction its next `pieces` free cells, and return how many words they lie in.

    Those words are also left in the first row of `fresh`, without any earlier pieces.
    """
    start = game.players[faction, CURSOR] - game.origin
    first = start >> 5
    words = 0
    free = (game.barred[faction, first] ^ ALL_BITS) >> (start & 31) << (start & 31)
    while bit_count(free) < pieces:
        game.owned[faction, first + words] |= free
        game.fresh[0, words] = free
        pieces -= bit_count(free)
        words += 1
        free = game.barred[faction, first + words] ^ ALL_BITS
    used = nth_bit(free, pieces - 1) + 1
    game.owned[faction, first + words] |= free & low_bits(used)
    game.fresh[0, words] = free & low_bits(used)
    game.players[faction, CURSOR] = game.origin + 32 * (first + words) + used
    return words + 1


def deal(game: BitmapState, faction: int, words: int) -> None:
    """Deal the pieces in the first row of `fresh` into a row for each phase of their cycle."""
    fresh = game.fresh
    phases = game.players[faction, PHASES]
    first_phase = game.players[faction, PHASE]
    previous = -1
    repeats = 0
    for word in range(words):
        pieces = fresh[0, word]
        repeats = repeats + 1 if pieces == previous else 0
        previous = pieces
        phase = first_phase
        for skipped in range(phases):
            if repeats >= phases:  # That many equal words hold whole cycles, so the deal repeats.
                fresh[phase, word] = fresh[phase, word - phases]
            else:
                fresh[phase, word] = every_nth_bit(pieces, phases, skipped)
            phase = phase + 1 if phase + 1 < phases else 0
        first_phase = (first_phase + bit_count(pieces)) % phases
    game.players[faction, PHASE] = first_phase


def bar(game: BitmapState, faction: int, other: int, phase: int, words: int, offset: int) -> None:
    """Bar `other` from the cell `offset` indices after each piece in one row of `fresh`."""
    cursor = game.players[faction, CURSOR]
    if cursor + offset <= game.players[other, CURSOR]:
        return  # it has passed them all, and never looks back
    # The last of the words holds the piece just before the cursor.
    start = 32 * (((cursor - 1) >> 5) + 1 - words) + offset
    first = (start - game.origin) >> 5
    barred = game.barred
    carried = 0
    for word in range(words):
        carried |= game.fresh[phase, word] << (start & 31)
        if first + word >= 0:
            barred[other, first + word] |= carried & ALL_BITS
        carried = carried >> 32
    if first + words >= 0:
        barred[other, first + words] |= carried


def take_and_bar(game: BitmapState, faction: int, pieces: int) -> None:
    """Give a faction its next `pieces` free cells, and bar them and the cells that they attack."""
    players = game.players
    words = take(game, faction, pieces)
    for other in range(len(players)):
        bar(game, faction, other, 0, words, 0)
    if players[faction, PHASES] > 1:
        deal(game, faction, words)
    for other in range(len(players)):
        if players[faction, FEARED_BY] >> other & 1:
            for phase in range(players[faction, PHASES]):
                for leap in leaps_of_phase(players, faction, phase):
                    bar(game, faction, other, phase, words, game.leaps[leap, OFFSET])


def play_in_bulk(game: BitmapState) -> bool:
    """Play many whole rounds at once, where the factions cannot meet. Returns whether it did."""
    players = game.players
    length = bulk_length(game)
    if length < SHORTEST_BULK:
        return False
    playing = count_playing(game)
    rounds = (game.limit - game.counts[PLACED]) // playing
    for faction in range(len(players)):
        if players[faction, PLAYING] and rounds:
            rounds = count_free_cells(game, faction, length, rounds)
    for faction in range(len(players)):
        if players[faction, PLAYING] and rounds:
            take_and_bar(game, faction, rounds)
    game.counts[PLACED] += rounds * playing
    return bool(rounds)


def play(game: BitmapState, most_turns: int) -> int:
    """Play until the game ends, needs room or has had `most_turns`, and return the status.

    A batch of rounds played in bulk counts as one turn.
    """
    players = game.players
    counts = game.counts
    factions = len(game.players)
    patience = wait = 0
    for _ in range(most_turns):
        faction = counts[TURN]
        if faction == 0 and lowest_cursor(players) >= game.end:
            return FINISHED
        if faction == 0 and wait <= 0 and not len(game.directions):
            if play_in_bulk(game):
                patience = 0
                continue
            # Cursors that travel together stay together, so ask less and less often.
            wait = patience = min(patience + 1, 32)
        if players[faction, PLAYING]:
            index = seek(game, faction)
            if game.finite and index >= game.end:
                players[faction, PLAYING] = 0
            elif counts[PLACED] == game.limit:
                for other in range(factions):
                    if players[other, PLAYING]:
                        seek(game, other)
                return AT_LIMIT
            elif index >= game.horizon:
                return NEEDS_ROOM
            else:
                put_piece(game, faction, index)
                counts[PLACED] += 1
                counts[SINGLES] += 1
        counts[TURN] = faction + 1 if faction + 1 < factions else 0
        if faction == 0:
            wait -= 1
    return PAUSED
