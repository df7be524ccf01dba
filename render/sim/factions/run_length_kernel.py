"""The kernel that plays regular games, in a time that depends on their runs and not on their area.

Far from the centre, most games settle into wide regions of repeating texture. Take a faction's
pieces as bits in the order of the labels, and cut them into *words* of some length, such as 60. A
texture whose period divides that length is then a *run* of equal words. A faction's labels only
rise, so its pieces are a list of runs that grows at one end.

Nothing records which cells are barred. Instead, each faction has a list of *threats*. A threat is
another faction and an offset, and says that a cell is barred if that faction has a piece at this
offset from it. Along a side of a ring, a threat is therefore a shifted copy of the other faction's
runs, and the free cells are found by merging those copies.

Turns are played in three ways, with the same result:

- *In bulk.* While no faction can reach the cells that another is about to fill, the order of their
  turns makes no difference. `plan` lists a faction's next free cells as runs, and `take` gives each
  faction the same number of them. The cost is the number of runs, whatever their length.
- *In lockstep.* Two factions that advance side by side interfere at every turn. But if each has
  begun to repeat one word, and the words hold equally many pieces, then the position is what it was
  one word earlier. By induction it goes on repeating until some other threat changes, so it too can
  be played in bulk.
- *One piece at a time*, near corners and wherever neither of those applies.
"""

from __future__ import annotations

from render.base.bits import bit_count, every_nth_bit, low_bits, nth_bit, trailing_zeros
from render.base.named_tuple import NamedTuple
from render.sim.factions.turns import (
    COMMON_COLUMNS,
    CURSOR,
    DX,
    DY,
    FEARED_BY,
    LOCKSTEPS,
    NEVER,
    OFFSET,
    PHASE,
    PHASES,
    PLACED,
    PLAYING,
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

# More columns of `players`. The faction's rows of `threats` run from FIRST_THREAT up to
# THREATS_END. If its piece cycles, the lists of the pieces in each phase start at PHASE_LISTS.
FIRST_THREAT, THREATS_END, PHASE_LISTS = range(COMMON_COLUMNS, COMMON_COLUMNS + 3)
# Cells below the index SEEN have been looked at. FREE has a bit for each of them that is still
# free, and they are all in the word FREE_WORD.
SEEN, FREE, FREE_WORD = range(PHASE_LISTS + 1, PHASE_LISTS + 4)
# A bulk stops short of the index STOP. The faction's last REPEATED cells have been copies of one
# word. IN_LOCKSTEP is 1 if it is to go on copying that word.
STOP, REPEATED, IN_LOCKSTEP = range(FREE_WORD + 1, FREE_WORD + 4)
PLAYER_COLUMNS = IN_LOCKSTEP + 1

# The columns of `threats`, after DX, DY and OFFSET. It reads LIST, which is a list of the faction
# OWNER's pieces. The offset is WHOLE_WORDS words and SHIFT bits. LAST_READ is the run that it read
# last, from which the next search starts.
OWNER, LIST, WHOLE_WORDS, SHIFT, LAST_READ = range(3, 8)
# It bars the bits BARS of each word from the one that was read last up to the word UNTIL.
BARS, UNTIL = range(8, 10)
THREAT_COLUMNS = UNTIL + 1

# The columns of `plans`: a run of WORDS words from FIRST_WORD, each with pieces on the bits BITS.
FIRST_WORD, WORDS, BITS = range(3)
# The most runs in one plan, and the most that one step can add to a faction's list.
PLAN_RUNS = 512
RUNS_IN_A_STEP = 4 * PLAN_RUNS + 8
# A stretch of fewer cells than this is played one piece at a time.
SHORTEST_BULK = 12


class RunLengthState(NamedTuple):
    """The rules and the memory of a game. The kernel changes its arrays in place.

    There is a list of runs for each faction's pieces, and after those one for each phase of each
    piece that cycles. A list's run r covers the words from `starts[list, r]` up to the start of the
    next run. Its first run is empty and starts at -NEVER. Its *open run* is the one word that may
    gain pieces next, and is followed by an empty run that ends at NEVER. So every word is in a run.
    """

    sides: Buffer
    players: Buffer
    leaps: Buffer
    counts: Buffer
    margin: int
    end: int
    finite: bool  # whether a cursor stops at `end`
    limit: int  # the most pieces to place
    word_length: int  # in bits, up to 63. Word w holds the indices from w × word_length.
    threats: Buffer
    starts: Buffer  # lists × runs
    words: Buffer  # lists × runs: the word that each run repeats
    open_runs: Buffer  # for each list
    plans: Buffer  # factions × PLAN_RUNS × 3


# Reading and extending the lists of runs.


def find_run(game: RunLengthState, run_list: int, word: int, guess: int) -> int:
    """Return the run of a list that holds a word.

    This is an exponential search: it strides away from `guess`, and then bisects.
    """
    starts = game.starts
    low = guess
    high = guess + 1
    stride = 1
    while starts[run_list, high] <= word:
        low = high
        high = min(high + stride, game.open_runs[run_list] + 2)
        stride *= 2
    while starts[run_list, low] > word:
        high = low
        low = max(low - stride, 0)
        stride *= 2
    while high - low > 1:
        middle = (low + high) >> 1
        if starts[run_list, middle] <= word:
            low = middle
        else:
            high = middle
    return low


def open_word(game: RunLengthState, run_list: int, word: int, filling: int) -> int:
    """Make `word` a list's open run, and return that run. Words on the way get `filling`."""
    starts = game.starts
    words = game.words
    run: int = game.open_runs[run_list]
    was_open = starts[run_list, run]
    if word == was_open:
        return run
    if words[run_list, run] == words[run_list, run - 1]:
        run -= 1  # The finished word lengthens the run before it.
    if word > was_open + 1 and words[run_list, run] != filling:
        run += 1
        starts[run_list, run] = was_open + 1
        words[run_list, run] = filling
    run += 1
    starts[run_list, run] = word
    words[run_list, run] = 0
    starts[run_list, run + 1] = word + 1
    words[run_list, run + 1] = 0
    starts[run_list, run + 2] = NEVER
    game.open_runs[run_list] = run
    return run


def add_run(game: RunLengthState, run_list: int, word: int, count: int, bits: int) -> None:
    """Set the same bits of `count` words in a list, starting with `word`."""
    game.words[run_list, open_word(game, run_list, word, 0)] |= bits
    if count > 1:
        game.words[run_list, open_word(game, run_list, word + count - 1, bits)] = bits


def add_pieces(game: RunLengthState, faction: int, word: int, count: int, bits: int) -> None:
    """Give a faction a run of pieces. A run of several words must hold `whole_cycles`."""
    add_run(game, faction, word, count, bits)
    players = game.players
    phases = players[faction, PHASES]
    if phases > 1:
        for skipped in range(min(phases, bit_count(bits))):
            run_list = players[faction, PHASE_LISTS] + (players[faction, PHASE] + skipped) % phases
            add_run(game, run_list, word, count, every_nth_bit(bits, phases, skipped))
        advance_phase(players, faction, bit_count(bits))


def whole_cycles(game: RunLengthState, faction: int, bits: int) -> bool:
    """Return whether a word of pieces leaves a faction's cycle in the phase that it began in."""
    phases = game.players[faction, PHASES]
    return bool(phases == 1 or bit_count(bits) % phases == 0)


# Finding the cells that are barred.


def turn_corner(game: RunLengthState, faction: int, index: int) -> None:
    """Move a faction to the side that `index` is on, and work out its threats' offsets there."""
    enter_side(game, faction, index)
    threats = game.threats
    safe = game.players[faction, SAFE_START]
    x, y = cell_at(game, faction, safe)
    for threat in range(game.players[faction, FIRST_THREAT], game.players[faction, THREATS_END]):
        offset = index_of(game.sides, x + threats[threat, DX], y + threats[threat, DY]) - safe
        threats[threat, OFFSET] = offset
        threats[threat, WHOLE_WORDS], threats[threat, SHIFT] = divmod(offset, game.word_length)


def read_threat(game: RunLengthState, threat: int, word: int) -> None:
    """Work out which bits of a word one threat bars, and up to which word that stays the same."""
    threats = game.threats
    run_list = threats[threat, LIST]
    # The shifted word straddles two of the list's words, the first of which is `source`.
    source = word + threats[threat, WHOLE_WORDS]
    run = find_run(game, run_list, source, threats[threat, LAST_READ])
    threats[threat, LAST_READ] = run
    first = game.words[run_list, run]
    second = first
    alike = game.starts[run_list, run + 1] - source - 1
    if alike == 0:
        second = game.words[run_list, run + 1]
        alike = 1
    shift = threats[threat, SHIFT]
    threats[threat, BARS] = first >> shift | (second & low_bits(shift)) << game.word_length - shift
    threats[threat, UNTIL] = word + alike


def read_threats(game: RunLengthState, faction: int, word: int) -> tuple[int, int]:
    """Return the bits of a word that are free for a faction, and the word at which that may change.

    Only the threats whose UNTIL has been reached are read again. The result is true only of cells
    in the safe part of the faction's side.
    """
    threats = game.threats
    barred = 0
    until = NEVER
    for threat in range(game.players[faction, FIRST_THREAT], game.players[faction, THREATS_END]):
        if threats[threat, UNTIL] <= word:
            read_threat(game, threat, word)
        barred |= threats[threat, BARS]
        until = min(until, threats[threat, UNTIL])
    return ~barred & low_bits(game.word_length), until


def is_ahead(game: RunLengthState, threat: int, index: int) -> bool:
    """Return whether a threat to the cell `index` comes from where its owner has yet to play."""
    owner = game.threats[threat, OWNER]
    return bool(index + game.threats[threat, OFFSET] >= game.players[owner, CURSOR])


def reset_threat(game: RunLengthState, threat: int, is_ignored: bool) -> None:
    """Forget what a threat barred. Unless it is to be ignored, `read_threats` reads it again."""
    game.threats[threat, BARS] = 0
    game.threats[threat, UNTIL] = NEVER if is_ignored else -NEVER


def is_barred(game: RunLengthState, faction: int, index: int) -> bool:
    """Return whether one cell is barred to a faction. Unlike `read_threats`, it turns corners."""
    threats = game.threats
    x, y = cell_at(game, faction, index)
    for threat in range(game.players[faction, FIRST_THREAT], game.players[faction, THREATS_END]):
        source = index_of(game.sides, x + threats[threat, DX], y + threats[threat, DY])
        if source < game.players[threats[threat, OWNER], CURSOR]:
            word, bit = divmod(source, game.word_length)
            run = find_run(game, threats[threat, LIST], word, threats[threat, LAST_READ])
            threats[threat, LAST_READ] = run
            if game.words[threats[threat, LIST], run] >> bit & 1:
                return True
    return False


# Playing one piece at a time.


def look_further(game: RunLengthState, faction: int) -> None:
    """Look at a faction's next cells, and record in FREE which of them are free.

    It looks at one cell near a corner. Elsewhere it looks at the rest of a word, or at a whole run
    of words that have nothing free.
    """
    players = game.players
    index = players[faction, SEEN]
    if index >= players[faction, SIDE_END]:
        turn_corner(game, faction, index)
    word, bit = divmod(index, game.word_length)
    players[faction, FREE_WORD] = word
    if not players[faction, SAFE_START] <= index < players[faction, SAFE_END]:
        players[faction, FREE] = 0 if is_barred(game, faction, index) else 1 << bit
        players[faction, SEEN] = index + 1
        return
    for threat in range(players[faction, FIRST_THREAT], players[faction, THREATS_END]):
        reset_threat(game, threat, is_ahead(game, threat, index))
    free, until = read_threats(game, faction, word)
    words_seen = 1 if free else until - word
    cells_seen = min(words_seen * game.word_length, players[faction, SAFE_END] - index + bit)
    players[faction, FREE] = free & ~low_bits(bit) & low_bits(min(cells_seen, game.word_length))
    players[faction, SEEN] = index - bit + cells_seen


def seek(game: RunLengthState, faction: int) -> int:
    """Move a cursor to its faction's lowest free cell, and return it."""
    players = game.players
    while not players[faction, FREE]:
        look_further(game, faction)
    word_start = players[faction, FREE_WORD] * game.word_length
    index: int = word_start + trailing_zeros(players[faction, FREE])
    players[faction, CURSOR] = index
    return index


def strike_out(game: RunLengthState, faction: int, index: int) -> None:
    """Remove a cell from those that a faction has seen to be free, if it is among them."""
    bit = index - game.players[faction, FREE_WORD] * game.word_length
    if 0 <= bit < game.word_length:
        game.players[faction, FREE] &= ~(1 << bit)


def put_piece(game: RunLengthState, faction: int, index: int) -> None:
    """Place one piece on the cell that `seek` found, and tell the factions that it affects."""
    players = game.players
    leaps = game.leaps
    free = players[faction, FREE]
    phase = players[faction, PHASE]
    add_pieces(game, faction, players[faction, FREE_WORD], 1, free & -free)
    players[faction, CURSOR] = index + 1
    for other in range(len(players)):
        strike_out(game, other, index)
    is_safe = players[faction, SAFE_START] <= index < players[faction, SAFE_END]
    x, y = cell_at(game, faction, index)
    for leap in leaps_of_phase(players, faction, phase):
        target = index + leaps[leap, OFFSET]
        if not is_safe:
            target = index_of(game.sides, x + leaps[leap, DX], y + leaps[leap, DY])
        for other in range(len(players)):
            if players[faction, FEARED_BY] >> other & 1:
                strike_out(game, other, target)


# Playing in bulk.


def repeated_word(game: RunLengthState, faction: int) -> int:
    """Return the last word that a faction has finished."""
    word: int = game.words[faction, game.open_runs[faction] - 1]
    return word


def repeated_cells(game: RunLengthState, faction: int) -> int:
    """Return for how many cells before its cursor a faction has been copying one word, or 0."""
    word, bit = divmod(game.players[faction, CURSOR], game.word_length)
    run = open_word(game, faction, word, 0)
    pattern = repeated_word(game, faction)
    is_on_this_side = (word - 1) * game.word_length >= game.players[faction, SAFE_START]
    is_going_on = game.words[faction, run] == pattern & low_bits(bit)
    if pattern and is_on_this_side and is_going_on and whole_cycles(game, faction, pattern):
        return int((word - game.starts[faction, run - 1]) * game.word_length)
    return 0


def choose_stops(game: RunLengthState, allows_lockstep: bool) -> bool:
    """Work out how far each faction can go in bulk, and return whether any is in lockstep.

    A threat reads its owner's cells at some gap from the owner's cursor. If it reads behind the
    cursor, its faction must stop before it catches up. If it reads ahead, there is nothing to read,
    and it is the owner that must not catch up. A threat between factions in lockstep stops neither,
    and is ignored, since its effect is already in the words that they repeat.
    """
    players = game.players
    threats = game.threats
    for faction in range(len(players)):
        players[faction, STOP] = players[faction, SAFE_END]
        if game.finite:
            players[faction, STOP] = min(players[faction, STOP], game.end)
        players[faction, IN_LOCKSTEP] = 0
        players[faction, REPEATED] = 0
        if allows_lockstep and players[faction, PLAYING]:
            players[faction, REPEATED] = repeated_cells(game, faction)
    has_lockstep = False
    for faction in range(len(players)):
        cursor = players[faction, CURSOR]
        for threat in range(players[faction, FIRST_THREAT], players[faction, THREATS_END]):
            owner = threats[threat, OWNER]
            gap = cursor + threats[threat, OFFSET] - players[owner, CURSOR]
            # In lockstep, `plan` also reads the whole word before the cursor's own. So a threat has
            # nothing to show only if it is two words ahead.
            reset_threat(game, threat, gap >= 2 * game.word_length)
            if not (players[faction, PLAYING] and players[owner, PLAYING]):
                continue
            repeated = min(players[faction, REPEATED], players[owner, REPEATED])
            # For the position to repeat, what the threat reads now and what it read one word
            # earlier must both lie in the stretch where the two factions have been repeating.
            if abs(gap) + game.word_length < repeated and keep_pace(game, faction, owner):
                reset_threat(game, threat, True)
                players[faction, IN_LOCKSTEP] = players[owner, IN_LOCKSTEP] = 1
                has_lockstep = True
            elif gap < 0:
                players[faction, STOP] = min(players[faction, STOP], cursor - gap)
            elif owner != faction:
                players[owner, STOP] = min(players[owner, STOP], players[owner, CURSOR] + gap)
    return has_lockstep


def keep_pace(game: RunLengthState, faction: int, other: int) -> bool:
    """Return whether the words that two factions repeat hold equally many pieces."""
    return bit_count(repeated_word(game, faction)) == bit_count(repeated_word(game, other))


def plan(game: RunLengthState, faction: int, most: int) -> int:
    """List the cells that a faction will take before its stop, and count them, up to `most`.

    In lockstep they are copies of its repeated word. That holds while the other threats leave the
    word's bits free, and go on barring all that they barred in the word before.
    """
    players = game.players
    word, bit = divmod(players[faction, CURSOR], game.word_length)
    last_word, last_bit = divmod(players[faction, STOP], game.word_length)
    wanted = ~low_bits(bit)
    pattern = repeated_word(game, faction)
    was_free = 0
    if players[faction, IN_LOCKSTEP]:
        was_free, _ = read_threats(game, faction, word - 1)
    runs = 0
    pieces = 0
    while word <= last_word and pieces < most and runs < PLAN_RUNS:
        free, until = read_threats(game, faction, word)
        if players[faction, IN_LOCKSTEP]:
            if pattern & ~free or free & ~was_free:
                break
            was_free = free
            free = pattern
        if word == last_word:
            wanted &= low_bits(last_bit)
        # The first and the last word may be cut short, so each is a run of its own.
        count = 1
        if wanted == -1 and whole_cycles(game, faction, free):
            count = min(until, last_word) - word
        if free & wanted:
            game.plans[faction, runs, FIRST_WORD] = word
            game.plans[faction, runs, WORDS] = count
            game.plans[faction, runs, BITS] = free & wanted
            runs += 1
            pieces += count * bit_count(free & wanted)
        word += count
        wanted = -1
    return min(pieces, most)


def take(game: RunLengthState, faction: int, pieces: int) -> None:
    """Give a faction the first `pieces` cells of its plan."""
    plans = game.plans
    run = 0
    while True:
        word = plans[faction, run, FIRST_WORD]
        count = plans[faction, run, WORDS]
        bits = plans[faction, run, BITS]
        if count * bit_count(bits) >= pieces:
            break
        add_pieces(game, faction, word, count, bits)
        pieces -= count * bit_count(bits)
        run += 1
    # The last piece is in this run, after some whole words and some of the next word's bits.
    whole_words, earlier_bits = divmod(pieces - 1, bit_count(bits))
    if whole_words:
        add_pieces(game, faction, word, whole_words, bits)
    used = nth_bit(bits, earlier_bits) + 1
    add_pieces(game, faction, word + whole_words, 1, bits & low_bits(used))
    cursor = (word + whole_words) * game.word_length + used
    game.players[faction, CURSOR] = game.players[faction, SEEN] = cursor
    game.players[faction, FREE] = 0


def plan_rounds(game: RunLengthState) -> int:
    """Plan for every faction, and return how many rounds they can all play."""
    players = game.players
    # No faction need plan more than those before it, so the likeliest to stop soon goes first.
    # That is one in lockstep, or else the one with the least room.
    first = 0
    least_room = NEVER
    for faction in range(len(players)):
        room = players[faction, STOP] - players[faction, CURSOR]
        if players[faction, PLAYING] and room < least_room:
            first = faction
            least_room = room
    if least_room < SHORTEST_BULK:
        return 0
    for faction in range(len(players)):
        if players[faction, IN_LOCKSTEP] and not players[first, IN_LOCKSTEP]:
            first = faction
    rounds: int = (game.limit - game.counts[PLACED]) // count_playing(game)
    for order in range(len(players)):
        faction = (first + order) % len(players)
        if players[faction, PLAYING] and rounds:
            rounds = plan(game, faction, rounds)
    return rounds


def play_in_bulk(game: RunLengthState) -> bool:
    """Play many whole rounds at once, if that is safe here. Returns whether it did."""
    players = game.players
    for faction in range(len(players)):
        if players[faction, PLAYING]:
            cursor = seek(game, faction)
            if not players[faction, SAFE_START] <= cursor < players[faction, SAFE_END]:
                return False
    # If a lockstep is about to break, there may still be room for an ordinary bulk.
    rounds = 0
    has_lockstep = False
    for allows_lockstep in (True, False):
        has_lockstep = choose_stops(game, allows_lockstep)
        rounds = plan_rounds(game)
        if rounds or not has_lockstep:
            break
    for faction in range(len(players)):
        if players[faction, PLAYING] and rounds:
            take(game, faction, rounds)
            game.counts[PLACED] += rounds
            if has_lockstep:
                game.counts[LOCKSTEPS] += rounds
    return rounds > 0


def play(game: RunLengthState, most_steps: int) -> int:
    """Play until the game ends, needs room or has had `most_steps`, and return the status.

    A step is one turn, or one batch of rounds that are played in bulk.
    """
    players = game.players
    counts = game.counts
    factions = len(players)
    patience = wait = 0
    for _ in range(most_steps):
        faction = counts[TURN]
        if faction == 0:
            if lowest_cursor(players) >= game.end:
                return FINISHED
            for open_run in game.open_runs:
                if open_run + RUNS_IN_A_STEP >= game.starts.shape[1]:
                    return NEEDS_ROOM
            if wait <= 0:
                if play_in_bulk(game):
                    patience = 0
                    continue
                # Cursors that travel together stay together, so ask less and less often.
                wait = patience = min(patience + 2, 32)
            wait -= 1
        if counts[PLACED] == game.limit:
            for other in range(factions):
                if players[other, PLAYING]:
                    seek(game, other)
            return AT_LIMIT
        if players[faction, PLAYING]:
            index = seek(game, faction)
            if game.finite and index >= game.end:
                players[faction, PLAYING] = 0
            else:
                put_piece(game, faction, index)
                counts[PLACED] += 1
                counts[SINGLES] += 1
        counts[TURN] = faction + 1 if faction + 1 < factions else 0
    return PAUSED
