"""What the kernels of a game of factions share: each faction's cursor, and the side that it is on.

A faction's *cursor* is an index below which it can never place again. Along one side of a ring, a
leap is a constant difference of indices, except near the side's two corners. Each kernel keeps a
row for each faction in its array `players`, which begins with the columns below.
"""

from __future__ import annotations

import math
from typing import Protocol

from render.sim.kernel_support import Buffer, index_of
from render.sim.numberings import (
    BEFORE,
    CORNER_X,
    CORNER_Y,
    LENGTH,
    OPEN,
    PERIMETER,
    STEP_X,
    STEP_Y,
)

# PLAYING is 1 until the faction has finished. Its rows of `leaps` run from FIRST_LEAP up to
# LEAPS_END. FEARED_BY has a bit for each faction that avoids it.
CURSOR, PLAYING, FIRST_LEAP, LEAPS_END, FEARED_BY = range(5)
# The cursor is on a side that ends before SIDE_END, where index i is at (X, Y) + i × SIDE_STEP.
# From SAFE_START up to SAFE_END, no leap turns a corner.
SIDE_END, X, Y, SIDE_STEP_X, SIDE_STEP_Y, SAFE_START, SAFE_END = range(5, 12)
# A piece that cycles has several PHASES, each with LEAPS_EACH of the faction's rows of `leaps`.
# PHASE is that of the next piece.
PHASES, LEAPS_EACH, PHASE = range(12, 15)
COMMON_COLUMNS = 15
# The kernels that play riders have two more. RIDES has a bit for each direction that the faction
# rides in, and FEARS_LINES is 1 if it avoids a rider.
RIDES, FEARS_LINES, RIDER_COLUMNS = range(COMMON_COLUMNS, COMMON_COLUMNS + 3)
# The columns of `leaps`. OFFSET is what the leap adds to an index on the faction's current side.
DX, DY, OFFSET = range(3)
# The entries of `counts`: the faction whose turn it is, and the number of pieces placed. The rest
# are for choosing a kernel: how many pieces it has placed one at a time, and in lockstep.
TURN, PLACED, SINGLES, LOCKSTEPS = range(4)
# An index or a count that no game reaches.
NEVER = 2**61


class Turns(Protocol):
    """The part of its state that every kernel has."""

    @property
    def players(self) -> Buffer:
        """A row for each faction."""

    @property
    def leaps(self) -> Buffer:
        """A row for each leap of each faction."""

    @property
    def counts(self) -> Buffer:
        """TURN, PLACED, SINGLES and LOCKSTEPS."""

    @property
    def end(self) -> int:
        """The index that every cursor must reach for the game to be over."""


class TurnsOnRings(Turns, Protocol):
    """The part of its state that a kernel has if it follows the sides of rings."""

    @property
    def sides(self) -> Buffer:
        """`Numbering.sides`."""

    @property
    def margin(self) -> int:
        """How near to a corner a leap may turn it, in cells."""


def enter_side(game: TurnsOnRings, faction: int, index: int) -> None:
    """Record the side that `index` is on, and what each leap adds to an index there."""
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
    side_end = corner + ring * sides[side, LENGTH] + 1
    players[faction, X] = ring * sides[side, CORNER_X] - corner * step_x
    players[faction, Y] = ring * sides[side, CORNER_Y] - corner * step_y
    players[faction, SIDE_END] = side_end
    players[faction, SIDE_STEP_X] = step_x
    players[faction, SIDE_STEP_Y] = step_y
    safe = corner + game.margin
    players[faction, SAFE_START] = safe
    players[faction, SAFE_END] = side_end - game.margin
    x, y = cell_at(game, faction, safe)
    for leap in range(players[faction, FIRST_LEAP], players[faction, LEAPS_END]):
        leaps[leap, OFFSET] = index_of(sides, x + leaps[leap, DX], y + leaps[leap, DY]) - safe


def cell_at(game: Turns, faction: int, index: int) -> tuple[int, int]:
    """Return the coordinates of an index on the side that a faction's cursor is on."""
    players = game.players
    return (
        players[faction, X] + index * players[faction, SIDE_STEP_X],
        players[faction, Y] + index * players[faction, SIDE_STEP_Y],
    )


def leaps_of_phase(players: Buffer, faction: int, phase: int) -> range:
    """Return the rows of `leaps` that a faction's piece has in one phase."""
    first = players[faction, FIRST_LEAP] + phase * players[faction, LEAPS_EACH]
    return range(first, first + players[faction, LEAPS_EACH])


def advance_phase(players: Buffer, faction: int, pieces: int) -> None:
    """Move a faction's cycle on by some pieces."""
    if players[faction, PHASES] > 1:
        players[faction, PHASE] = (players[faction, PHASE] + pieces) % players[faction, PHASES]


def lowest_cursor(players: Buffer) -> int:
    """Return the index below which every cell is final."""
    lowest = NEVER
    for faction in range(len(players)):
        lowest = min(lowest, players[faction, CURSOR])
    return lowest


def count_playing(game: Turns) -> int:
    """Return the number of factions that are still playing."""
    playing = 0
    for faction in range(len(game.players)):
        playing += game.players[faction, PLAYING]
    return playing
