"""Forecasts of a game in play: its time, its size, and whether it can be finished at all.

A game's *extent* is how far out it has got, as a fraction of its final radius. Its time and its
size grow as some power of that. The power is 1 if it has settled into regions that each ring merely
widens, 2 if it is noise, and more still with riders. It is measured as the game goes on.
"""

from __future__ import annotations

import math
import time
from bisect import bisect_right
from collections.abc import Callable

from render.base import limits
from render.base.errors import RenderError
from render.base.progress import listener
from render.base.resources import format_bytes, free_memory
from render.sim.factions.driver import AnyDriver
from render.sim.factions.game_folder import PLAYING_TASK
from render.sim.factions.rules import Rules

# The index that a cursor must pass before a rider's spread is measured.
_SPREAD_FROM = 2_000_000
# A game's size is forecast once it has this many bytes. Before that, it may yet settle down.
_SIZE_FROM = 30_000_000
# A game that is forecast to need this many times the memory is refused at once. One that needs less
# gets a warning, and the chance to settle down until it has used this fraction of the memory.
_HOPELESS = 4
_ON_TRIAL = 0.05
# Saving a game and drawing it take memory too.
_SPARE_MEMORY = 500_000_000


class Growth:
    """The history of an amount that grows with a game's extent."""

    def __init__(self, steepest: float) -> None:
        """`steepest` is the highest power that the amount can keep up."""
        self._steepest = steepest
        self._extents: list[float] = []
        self._amounts: list[float] = []

    def record(self, extent: float, amount: float) -> None:
        """Record the amount at an extent, unless that is hardly beyond the last."""
        if not self._extents or extent > 1.005 * self._extents[-1]:
            self._extents.append(extent)
            self._amounts.append(amount)

    @property
    def has_doubled(self) -> bool:
        """Whether the history is long enough to go by."""
        return bool(self._extents) and self._extents[-1] >= 2 * self._extents[0]

    def at(self, extent: float) -> float:
        """Forecast the amount at an extent."""
        power, factor = self._law()
        return float(self._amounts[-1] + factor * (extent**power - self._extents[-1] ** power))

    def _law(self) -> tuple[float, float]:
        """Fit constant + factor × extent^power to the last quartering of the extent."""
        extents = self._extents
        amounts = self._amounts
        middle = max(0, bisect_right(extents, extents[-1] / 2) - 1)
        early = max(0, bisect_right(extents, extents[-1] / 4) - 1)
        gain = amounts[-1] - amounts[middle]
        earlier_gain = amounts[middle] - amounts[early]
        power = 1.0
        if gain > 0 and earlier_gain > 0:
            # Each gain is an average slope, which goes as the extent to one less than the power.
            slopes = gain / (extents[-1] - extents[middle])
            slopes /= earlier_gain / (extents[middle] - extents[early])
            apart = (extents[-1] + extents[middle]) / (extents[middle] + extents[early])
            power = min(self._steepest, max(1, 1 + math.log(slopes) / math.log(apart)))
        span = extents[-1] ** power - extents[middle] ** power
        return power, max(0, gain) / span if span else 0


class TimeForecast:
    """Reports a game's progress as a fraction of its time, so that the time left is honest."""

    def __init__(self, rules: Rules) -> None:
        # Riders leave ever wider gaps, so each piece takes longer than the one before.
        self._growth = Growth(steepest=4 if rules.has_riders else 2)
        self._began = time.monotonic()
        self._fraction = 0.0
        self._reported_at = 0.0
        listener().progress(PLAYING_TASK, 0, 1)

    @property
    def seconds(self) -> float:
        """How long the game has been played for."""
        return time.monotonic() - self._began

    def report(self, extent: float) -> None:
        """Report that the game has reached an extent."""
        seconds = self.seconds
        self._growth.record(extent, seconds)
        left = self._growth.at(1) - self._growth.at(extent)
        step = seconds - self._reported_at
        self._reported_at = seconds
        # A fraction must not fall when the forecast lengthens, so it only slows down. It always
        # rises at the rate that would finish on time.
        if extent == 1:
            self._fraction = 1
        elif left > 0:
            self._fraction += (1 - self._fraction) * step / (step + left)
        listener().progress(PLAYING_TASK, self._fraction, 1)


class SizeForecast:
    """Says early if a game is too irregular for the memory or the disk, and what size would fit."""

    def __init__(self, rules: Rules, end: int) -> None:
        self._rules = rules
        self._end = end
        self._stored = Growth(steepest=2)
        self._stored.record(0, 0)
        self._in_play = Growth(steepest=2)
        self._word_length = 0
        self._has_warned = False

    def update(self, driver: AnyDriver, extent: float) -> None:
        """Look at a game whose driver has just made room. Raise an error if it will not fit."""
        if driver.word_length != self._word_length:
            self._word_length = driver.word_length
            self._in_play = Growth(steepest=2)
        self._stored.record(extent, driver.archive.stored_bytes)
        self._in_play.record(extent, driver.growing_bytes)
        held = driver.archive.stored_bytes + driver.growing_bytes
        if held < _SIZE_FROM:
            return
        needed = self._memory_at(1)
        room = held + max(0, free_memory() - _SPARE_MEMORY)
        if needed <= room:
            return
        cause = (
            f"this game is too irregular for its size: unless it settles down, it needs about "
            f"{format_bytes(needed)} of memory, and there is room for {format_bytes(room)}"
        )
        fix = self._smaller_size(self._memory_at, room)
        if needed > _HOPELESS * room or held > _ON_TRIAL * room:
            raise RenderError(cause, fix)
        if not self._has_warned:
            self._has_warned = True
            listener().warn(f"{cause}: {fix}")

    def disk_warning(self, driver: AnyDriver, room: Callable[[], float]) -> str:
        """Return a warning if the game's file will grow beyond `room()` bytes, or else ""."""
        if driver.archive.stored_bytes < _SIZE_FROM or self._stored.at(1) <= room():
            return ""
        return (
            f"this game needs about {format_bytes(self._stored.at(1))} of disk, and there is room "
            f"for {format_bytes(room())}, so it will not all be saved: "
            f"{self._smaller_size(self._stored.at, room())}, or give --games a larger folder"
        )

    def _memory_at(self, extent: float) -> float:
        in_play = self._in_play.at(extent) if self._in_play.has_doubled else 0
        return self._stored.at(extent) + in_play

    def _smaller_size(self, bytes_at: Callable[[float], float], room: float) -> str:
        """Suggest a setting that ends the game well before it takes `room` bytes."""
        steps = 2**20
        extent = bisect_right(range(steps), room, key=lambda step: bytes_at(step / steps)) / steps
        rules = self._rules
        extent *= 0.7
        if rules.limit and rules.limit < self._end:
            return f"use limit: {_rounded(rules.limit * extent**2)}"
        setting = "board.size" if rules.board.finite else "window"
        rings = rules.board.numbering.ring_of(self._end - 1)
        # A board's width is from half its number of rings, on diagonal, to twice that.
        across = rings * extent * (2 if rules.board.numbering.has_upright_sides else 0.5)
        return f"use {setting}: {_rounded(across) | 1}"


def _rounded(amount: float) -> int:
    """Round a number down to two significant figures."""
    unit: int = 10 ** max(0, len(str(int(amount))) - 2)
    return max(1, int(amount) // unit * unit)


class SpreadForecast:
    """Warns early of a game of riders that will end in `refuse_runaway`.

    Riders bar whole lines, so n pieces spread over about n² squares. Two looks at the game give the
    exponent by which its cursors really grow, and so the piece at which they will pass their
    limits.
    """

    def __init__(self, rules: Rules, end: int) -> None:
        self._limit = rules.limit or math.inf
        self._end = end
        # The number of pieces and the highest cursor, at the first look.
        self._earlier: tuple[int, int] | None = None
        self._is_done = rules.board.finite or not rules.has_riders

    def update(self, driver: AnyDriver) -> None:
        """Look at the game, and give the warning once there is enough to go on."""
        placed = driver.placed
        lowest = int(driver.cursors.min())
        highest = int(driver.cursors.max())
        if self._is_done or highest < _SPREAD_FROM:
            return
        if self._earlier is None:
            self._earlier = placed, highest
        placed_before, highest_before = self._earlier
        if highest < 16 * highest_before or placed == placed_before:
            return
        self._is_done = True
        power = math.log(highest / highest_before) / math.log(placed / placed_before)
        gap = max(1, highest - lowest)
        growth = min(2 * limits.OTHER_SQUARES.most / highest, limits.SQUARES_IN_PLAY.most / gap)
        last_piece = placed * growth ** (1 / power)
        window_closes_first = self._end < lowest * growth
        if last_piece < self._limit and not window_closes_first:
            about = int(float(f"{last_piece:.2g}"))
            safe = int(float(f"{last_piece / 2:.1g}"))
            listener().warn(
                f"the pieces spread so quickly that the game cannot go on past about {about:,}: "
                f"stop it now, and use limit: {safe}, or give the board a size"
            )


def refuse_runaway(driver: AnyDriver) -> None:
    """Raise an error if the cursors are too far apart, or too far out, for the bitmap kernel."""
    cursors = driver.cursors
    factions = driver.rules.factions
    ahead = factions[cursors.argmax()].name
    behind = factions[cursors.argmin()].name
    if cursors.max() - cursors.min() > limits.SQUARES_IN_PLAY.most:
        cause = f"{ahead} finds no free square within {limits.SQUARES_IN_PLAY.most:,} of {behind}'s"
    elif driver.rules.has_riders and cursors.max() > 2 * limits.OTHER_SQUARES.most:
        cause = f"{ahead} finds no free square among the first {2 * limits.OTHER_SQUARES.most:,}"
    else:
        return
    fix = f"give the board a size, or a limit of {driver.placed} or fewer"
    raise RenderError(f"the game cannot go on after {driver.placed:,} pieces: {cause}", fix)
