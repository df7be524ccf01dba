"""Plays a game of factions to its end, with whichever kernel is faster, and saves it on the way.

A game whose factions do not follow the rings is played by the grid kernel. Any other begins in the
bitmap kernel. Each time that it has doubled in area, its latest ring shows whether the run-length
kernel would be faster, and with what length of word. To change kernels is to take a snapshot and
resume from it, just as a saved game is resumed.
"""

from __future__ import annotations

import math

from render.base import limits
from render.base.named_tuple import NamedTuple
from render.base.progress import listener
from render.base.resources import tidying_up
from render.sim import kernel_support
from render.sim.factions import turns
from render.sim.factions.bitmap_driver import BitmapDriver
from render.sim.factions.driver import AnyDriver
from render.sim.factions.forecasts import (
    SizeForecast,
    SpreadForecast,
    TimeForecast,
    refuse_runaway,
)
from render.sim.factions.grid_driver import GridDriver
from render.sim.factions.regularity import USUAL_WORD_LENGTH, RecentPlay, best_word_length
from render.sim.factions.rules import Position, Rules, Snapshot
from render.sim.factions.run_length_driver import RunLengthDriver
from render.sim.factions.saved_games import SavedGame
from render.sim.region import Region
from render.sim.storage.run_lengths import BITMAP_WORD
from render.sim.storage.territory import Territory

# Plain Python plays two factions on this many squares in about the time that numba takes to load.
_SQUARES_BEFORE_COMPILING = 300_000
# The index at which the kernel is first chosen. The bitmap kernel gets there in a moment.
_FIRST_REVIEW = 2**19
# With fewer cells than this left to play, a change would not repay loading the other kernel.
_FEWEST_CELLS_LEFT = 2**23
# Runs are cut into other words, or into a bitmap, only if they cover fewer cells than this.
_MOST_CELLS_RECUT = 2**28


class Result(NamedTuple):
    """A game that has been played."""

    # It may hold pieces outside the region that was asked for, unless that region is solid.
    territory: Territory
    # If the limit ended the game, the lowest index that a faction could still take.
    first_open: int | None


def play(rules: Rules, kept: Region) -> Result:
    """Play until every cell of `kept` is final, or the limit is reached.

    A saved game is used as far as it goes.
    """
    end = rules.end_of(kept) if kept.finite else turns.NEVER
    saved = SavedGame(rules)
    snapshot = saved.load(end)
    if snapshot and not _holds_as_far_as(rules, snapshot.position, end):
        saved.discard()
        snapshot = None
    snapshot = snapshot or Snapshot.at_start(rules)
    if min(snapshot.position.cursors) < end and not snapshot.position.is_at_limit:
        if snapshot.position.placed:
            listener().note(f"going on from a saved game of {snapshot.position.placed:,} pieces")
        snapshot = _Match(rules, end, snapshot, saved).play()
    first_open = min(snapshot.position.cursors)
    is_full = first_open >= end
    if rules.has_turned_factions and not is_full:
        first_open = GridDriver(rules, end, snapshot).first_open()
    territory = snapshot.territory.cut(end) if kept.has_rings else snapshot.territory
    return Result(territory, None if is_full else first_open)


def _holds_as_far_as(rules: Rules, position: Position, end: int) -> bool:
    """Return whether a saved position is one from which to play up to the index `end`.

    It is not if a faction was stopped beyond a smaller window, and the turns that it missed would
    now matter.
    """
    pairs = zip(position.cursors, position.playing, strict=True)
    stopped = [cursor for cursor, is_playing in pairs if not is_playing]
    # A faction that stopped because the board had no square left for it has missed nothing.
    board_end = rules.end_of(rules.board) if rules.board.finite else turns.NEVER
    stopped = [cursor for cursor in stopped if cursor < board_end]
    return not stopped or (min(stopped) >= end and not rules.is_limit_in_reach(end))


class _Match:
    """A game that is being played."""

    def __init__(self, rules: Rules, end: int, snapshot: Snapshot, saved: SavedGame) -> None:
        self._rules = rules
        self._end = end
        self._saved = saved
        self._time = TimeForecast(rules)
        self._size = SizeForecast(rules, end)
        self._spread = SpreadForecast(rules, end)
        blocks = snapshot.territory.blocks
        self._driver = self._new_driver(snapshot, blocks[-1].word_length if blocks else BITMAP_WORD)
        self._next_review = max(_FIRST_REVIEW, 2 * self._driver.archived)
        self._placed_at_review = snapshot.position.placed

    def play(self) -> Snapshot:
        """Play to the end, and return the game."""
        try:
            while self._play_on():
                if self._saved.is_due():
                    self._saved.save(self._driver.snapshot())
            snapshot = self._driver.snapshot()
            self._save_at_last(snapshot)
            return snapshot
        except BaseException:
            # Plain Python may have been interrupted in the middle of a turn.
            if self._driver.is_compiled and self._save_at_last(None):
                listener().note("the game is saved as far as it got")
            raise
        finally:
            self._driver.archive.close()

    def _save_at_last(self, snapshot: Snapshot | None) -> bool:
        """Save the game if it is worth saving, even after Ctrl-C, and return whether it was."""
        if not self._saved.is_worth_saving(self._time.seconds):
            return False
        with tidying_up:
            return self._saved.save(snapshot or self._driver.snapshot())

    def _play_on(self) -> bool:
        """Play for a moment, and return whether there is more to play."""
        self._stop_factions_beyond_window()
        status = self._driver.play_on(self._is_big)
        if status in (kernel_support.FINISHED, kernel_support.AT_LIMIT):
            self._time.report(1)
            return False
        self._time.report(self._extent)
        if status == kernel_support.NEEDS_ROOM:
            self._make_room()
        return True

    def _make_room(self) -> None:
        driver = self._driver
        if driver.word_length == BITMAP_WORD:
            cursors = driver.cursors
            if (
                self._rules.allows_runs
                and cursors.max() - cursors.min() > limits.SQUARES_IN_PLAY.most
            ):
                self._change_kernel(USUAL_WORD_LENGTH)
                return
            refuse_runaway(driver)
        self._spread.update(driver)
        self._driver = driver.with_room()
        self._size.update(self._driver, self._extent)
        self._saved.warn_once(self._size.disk_warning(self._driver, self._saved.room))
        final = int(self._driver.cursors.min())
        if self._rules.allows_runs and final >= self._next_review:
            self._next_review = 2 * final
            self._choose_kernel(final)

    def _choose_kernel(self, final: int) -> None:
        """Change to the fastest kernel, judging by the cells below the index `final`."""
        driver = self._driver
        cells_in_play = int(driver.cursors.max()) - self._rules.first_attacker(final)
        is_too_long = driver.word_length != BITMAP_WORD and cells_in_play > _MOST_CELLS_RECUT
        # The extent is a fraction of the radius, so its square is a fraction of the cells.
        cells_left = final / self._extent**2 - final
        if is_too_long or cells_left < max(final / 2, _FEWEST_CELLS_LEFT):
            return
        counts = driver.state.counts
        placed = max(1, driver.placed - self._placed_at_review)
        singles, locksteps = counts[[turns.SINGLES, turns.LOCKSTEPS]] / placed
        counts[[turns.SINGLES, turns.LOCKSTEPS]] = 0
        self._placed_at_review = driver.placed
        recent = RecentPlay(driver.word_length, singles, locksteps, is_late=cells_left < 3 * final)
        phases = [len(faction.phases) for faction in self._rules.factions]
        is_mostly_archived = driver.archived > final / 2
        sample = (
            driver.archived_territory() if is_mostly_archived else driver.territory().cut(final)
        )
        word_length = best_word_length(sample, phases, recent)
        if word_length != driver.word_length:
            self._change_kernel(word_length)

    def _change_kernel(self, word_length: int) -> None:
        earlier = self._driver
        self._driver = self._new_driver(earlier.snapshot(), word_length)
        earlier.archive.close()

    def _new_driver(self, snapshot: Snapshot, word_length: int) -> AnyDriver:
        if not self._rules.follows_rings:
            return GridDriver(self._rules, self._end, snapshot)
        if word_length == BITMAP_WORD:
            return BitmapDriver(self._rules, self._end, snapshot)
        return RunLengthDriver(self._rules, self._end, snapshot, word_length)

    @property
    def _extent(self) -> float:
        """How far out the game has got, as a fraction of its final radius."""
        filled = int(self._driver.cursors.min()) / self._end
        placed = self._driver.placed / (self._rules.limit or math.inf)
        return math.sqrt(min(1, max(filled, placed)))

    @property
    def _is_big(self) -> bool:
        """Whether the game repays compiling its kernel."""
        squares = min(self._end, self._rules.limit or self._end)
        # Riders, or a board with gaps, can take the cursors much further than that.
        reached = int(self._driver.cursors.max())
        work = squares * len(self._rules.factions) / 2
        return work > _SQUARES_BEFORE_COMPILING or reached > 1.3 * _SQUARES_BEFORE_COMPILING

    def _stop_factions_beyond_window(self) -> None:
        """Stop the factions that have passed the window, once they can no longer affect it.

        That is so when the factions still inside it avoid no others, unless every piece counts
        towards a limit. A faction that runs ever further ahead would otherwise slow the game down.
        """
        factions = self._rules.factions
        if self._rules.is_limit_in_reach(self._end):
            return
        inside = self._driver.cursors < self._end
        avoid_others = (set(factions[index].avoids) - {index} for index in inside.nonzero()[0])
        if inside.any() and not any(avoid_others):
            self._driver.state.players[~inside, turns.PLAYING] = 0
