"""Drives the run-length kernel, which holds only the runs that a faction may still have to read."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Self

from render.base.jit import Kernel
from render.base.lazy import Array, np
from render.base.resources import require_memory
from render.sim.factions import run_length_kernel as kernel
from render.sim.factions import turns
from render.sim.factions.driver import Driver, player_arrays
from render.sim.factions.rules import Rules, Snapshot
from render.sim.numberings import ALONG_X, ALONG_Y, CORNER_X, CORNER_Y, LENGTH, NORMAL_X, NORMAL_Y
from render.sim.storage import blocks
from render.sim.storage.blocks import Block
from render.sim.storage.run_lengths import RunLengths


class RunLengthDriver(Driver[kernel.RunLengthState]):
    """Plays a game of leapers on a board with no gaps, in a time that grows with its runs."""

    play = Kernel(kernel.play)
    steps_between_reports = 20_000

    def __init__(self, rules: Rules, end: int, snapshot: Snapshot, word_length: int) -> None:
        """The game must have begun, so that `snapshot` has some cells."""
        territory, position = snapshot
        lowest = min(position.cursors)
        super().__init__(rules, territory.cut(lowest))
        self.word_length = word_length
        players, leaps, counts = player_arrays(rules, snapshot, kernel.PLAYER_COLUMNS)
        players[:, kernel.SEEN] = position.cursors
        # `Territory.runs` needs a range of at least one cell.
        start = min(rules.first_attacker(lowest), territory.end - 1)
        factions = range(len(players))
        lists = [territory.runs(faction, start, territory.end, word_length) for faction in factions]
        # The faction that each list belongs to.
        self._owners = list(factions)
        for faction in factions:
            phases = len(rules.factions[faction].phases)
            if phases > 1:
                players[faction, kernel.PHASE_LISTS] = len(lists)
                earlier_pieces = territory.totals[faction] - lists[faction].size
                lists += lists[faction].dealt(phases, earlier_pieces % phases)
                self._owners += [faction] * phases
        threats = _threats(rules, players)
        starts, words, open_runs = _run_arrays(lists, players[self._owners, turns.CURSOR])
        self.state = kernel.RunLengthState(
            sides=rules.board.numbering.sides,
            players=players,
            leaps=leaps,
            counts=counts,
            margin=_corner_margin(rules),
            end=end,
            finite=rules.board.finite,
            limit=rules.limit or turns.NEVER,
            word_length=word_length,
            threats=threats,
            starts=starts,
            words=words,
            open_runs=open_runs,
            plans=np.zeros((len(players), kernel.PLAN_RUNS, 3), np.int64),
        )

    def with_room(self) -> Self:
        game = self.state
        lowest = min(int(self.cursors.min()), game.end)
        start = self.rules.first_attacker(lowest)
        stop = int(self.cursors.max()) + 1
        threats = game.threats.copy()
        threats[:, kernel.LAST_READ] = 0
        kept = [runs.between(start, stop).merged() for runs in self._runs()]
        starts, words, open_runs = _run_arrays(kept, self.cursors[self._owners])
        state = game._replace(threats=threats, starts=starts, words=words, open_runs=open_runs)
        return self._successor(state, max(lowest, self.archived))

    def compressors(self, start: int, stop: int) -> list[Callable[[], Block]]:
        if start >= stop:
            return []
        factions = self._runs()[: len(self.rules.factions)]
        cuts = {start, stop}
        for runs in factions:
            first, last = np.searchsorted(runs.starts, np.array([start, stop]) // self.word_length)
            later = runs.starts[first + blocks.MOST_RUNS : last : blocks.MOST_RUNS]
            cuts.update((later * self.word_length).tolist())
        numbering = self.rules.board.numbering
        return [
            partial(Block.of_runs, factions, first, end, numbering)
            for first, end in pairwise(sorted(cuts))
        ]

    @property
    def growing_bytes(self) -> int:
        # A run takes 16 bytes, and making room takes about three copies of each.
        return int(3 * 16 * self.state.open_runs.sum())

    def _runs(self) -> list[RunLengths]:
        """Return each list of runs, as views of the kernel's arrays."""
        game = self.state
        counts = game.open_runs + 2
        return [
            RunLengths(self.word_length, starts[: count + 1], words[:count])
            for starts, words, count in zip(game.starts, game.words, counts, strict=True)
        ]


def _threats(rules: Rules, players: Array) -> Array:
    """Return the kernel's `threats`, and record each faction's range of them in `players`."""
    rows: list[tuple[int, int, int, int]] = []
    for index, faction in enumerate(rules.factions):
        players[index, kernel.FIRST_THREAT] = len(rows)
        # A cell is barred by another faction's piece on it, or by a feared piece one leap away.
        rows += [(0, 0, other, other) for other in range(len(players)) if other != index]
        for other in sorted(set(faction.avoids)):
            phases = rules.factions[other].phases
            for x, y in rules.factions[other].leaps:
                having = [phase for phase, leaps in enumerate(phases) if (x, y) in leaps]
                lists = [players[other, kernel.PHASE_LISTS] + phase for phase in having]
                if len(having) == len(phases):
                    lists = [other]
                rows += [(-x, -y, other, run_list) for run_list in lists]
        players[index, kernel.THREATS_END] = len(rows)
    threats = np.zeros((len(rows), kernel.THREAT_COLUMNS), np.int64)
    threats[:, [turns.DX, turns.DY, kernel.OWNER, kernel.LIST]] = np.reshape(rows, (-1, 4))
    return threats


def _corner_margin(rules: Rules) -> int:
    """Return how far from both corners a cell must be, for every leap to stay on a parallel side.

    A leap crosses some rings, whose sides are longer or shorter and start further along or back.
    """
    margin = 1
    leaps = {(x, y) for faction in rules.factions for x, y in faction.leaps}
    for side in rules.board.numbering.sides.tolist():
        for x, y in leaps | {(-x, -y) for x, y in leaps}:
            rings = side[NORMAL_X] * x + side[NORMAL_Y] * y
            steps = side[ALONG_X] * (x - rings * side[CORNER_X])
            steps += side[ALONG_Y] * (y - rings * side[CORNER_Y])
            margin = max(margin, 1 - steps, steps - rings * side[LENGTH])
    return margin


def _run_arrays(lists: Sequence[RunLengths], cursors: Array) -> tuple[Array, Array, Array]:
    """Return the kernel's `starts`, `words` and `open_runs`, with room to grow.

    A list's open run is the word that holds the cell before its faction's cursor.
    """
    trimmed = []
    for runs, cursor in zip(lists, cursors.tolist(), strict=True):
        start = int(runs.starts[0]) * runs.word_length
        end = int(runs.starts[-1]) * runs.word_length
        trimmed.append(runs.between(start, min(end, max(cursor, start + 1))))
    most = max(len(runs.words) for runs in trimmed)
    # With a little under MOST_RUNS to spare, what is played in this room makes one block.
    room = most + max(most // 2, blocks.MOST_RUNS * 7 // 8) + 2 * kernel.RUNS_IN_A_STEP
    require_memory(16 * room * len(lists), "this game", "use a smaller window or limit")
    starts = np.empty((len(lists), room), np.int64)
    words = np.empty_like(starts)
    open_runs = np.array([len(runs.words) for runs in trimmed], np.int64)
    for number, (runs, count) in enumerate(zip(trimmed, open_runs, strict=True)):
        starts[number, : count + 3] = np.concatenate([[-turns.NEVER], runs.starts, [turns.NEVER]])
        words[number, : count + 2] = np.concatenate([[0], runs.words, [0]])
    return starts, words, open_runs
