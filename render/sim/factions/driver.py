"""The base class of the kernels' drivers, and the archive that they fill.

A kernel works on only the cells that are still in play. Whenever it needs room, its driver moves
the cells below every cursor, which are final, into compressed blocks.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import copy
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeAlias, TypeVar

from render.base.cache import Once
from render.base.jit import Kernel
from render.base.lazy import Array, np
from render.sim.factions import turns
from render.sim.factions.rules import Position, Rules, Snapshot
from render.sim.kernel_support import AT_LIMIT
from render.sim.storage.blocks import Block
from render.sim.storage.territory import Territory

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

State = TypeVar("State", bound=turns.Turns)

# The most blocks that may wait to be compressed, since each holds on to a kernel's arrays.
_MOST_WAITING = 3


class Archive:
    """The blocks of a game that are final. Another thread compresses them while play goes on."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._blocks = list(blocks)
        self._waiting: list[Once[Block]] = []
        self._pool: ThreadPoolExecutor | None = None
        # The size of the blocks that have been compressed so far.
        self.stored_bytes = sum(block.stored_bytes for block in blocks)

    def add(self, compress: Callable[[], Block]) -> None:
        """Append the block that `compress` returns."""
        if self._pool is None:
            from concurrent.futures import ThreadPoolExecutor

            self._pool = ThreadPoolExecutor(1)
        self._collect(leaving=_MOST_WAITING)
        self._waiting.append(Once(compress))
        self._pool.submit(self._waiting[-1])

    def blocks(self, stop: int) -> list[Block]:
        """Return the blocks that start below the index `stop`."""
        self._collect(leaving=0)
        return [block for block in self._blocks if block.start < stop]

    def close(self) -> None:
        """End the thread."""
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def _collect(self, leaving: int) -> None:
        while len(self._waiting) > leaving:
            block = self._waiting[0]()
            # An interruption may have come between these steps, so doing them again is harmless.
            if not self._blocks or self._blocks[-1] is not block:
                self._blocks.append(block)
                self.stored_bytes += block.stored_bytes
            del self._waiting[0]


class Driver(Generic[State]):
    """Runs one kernel, from a snapshot of a game, until every cursor has reached the index `end`.

    A subclass builds its kernel's `state` in its constructor. `with_room` returns a new driver and
    leaves the old one whole, so a game that is interrupted at any moment can still be saved.
    """

    # The kernel itself.
    play: ClassVar[Kernel]
    # How many of the kernel's steps take a few hundredths of a second.
    steps_between_reports: ClassVar[int]

    state: State
    # The length of the words that its kernel plays in, or 0 if that has none.
    word_length: int

    def __init__(self, rules: Rules, earlier: Territory) -> None:
        """`earlier` holds cells that are final. The kernel's state must hold all the rest."""
        self.rules = rules
        self.archive = Archive(earlier.blocks)
        # The cells below this index are in the archive.
        self.archived = earlier.end
        self._is_at_limit = False

    def play_on(self, is_big: bool) -> int:
        """Play for a moment, and return the kernel's status. A big game repays compiling."""
        status = self.play(self.state, self.steps_between_reports, big=is_big)
        self._is_at_limit = status == AT_LIMIT
        return status

    @property
    def is_compiled(self) -> bool:
        """Whether its kernel runs as compiled code, which a signal cannot stop in mid-turn."""
        return self.play.loaded

    def with_room(self) -> Self:
        """Archive the cells that are final, and return a driver that has room to go on."""
        raise NotImplementedError

    def compressors(self, start: int, stop: int) -> list[Callable[[], Block]]:
        """Return functions that make the blocks for some indices that the kernel holds."""
        raise NotImplementedError

    @property
    def growing_bytes(self) -> int:
        """The memory for the cells in play, if there is no limit to how far that can grow."""
        return 0

    @property
    def cursors(self) -> Array:
        """Each faction's cursor."""
        return np.asarray(self.state.players[:, turns.CURSOR])

    @property
    def placed(self) -> int:
        """The number of pieces so far."""
        return int(self.state.counts[turns.PLACED])

    def archived_territory(self) -> Territory:
        """Return the cells that are in the archive."""
        blocks = self.archive.blocks(self.archived)
        return Territory(self.rules.board.numbering, len(self.rules.factions), blocks)

    def territory(self) -> Territory:
        """Return every piece so far."""
        blocks = self.archive.blocks(self.archived)
        stop = int(self.cursors.max())
        if self.rules.board.finite:
            stop = min(stop, self.state.end)
        blocks += [compress() for compress in self.compressors(self.archived, stop)]
        return Territory(self.rules.board.numbering, len(self.rules.factions), blocks)

    def snapshot(self) -> Snapshot:
        """Return the game as it stands."""
        playing = self.state.players[:, turns.PLAYING].astype(bool).tolist()
        turn = int(self.state.counts[turns.TURN])
        position = Position(self.cursors.tolist(), playing, turn, self.placed, self._is_at_limit)
        return Snapshot(self.territory(), position)

    def _successor(self, state: State, archived: int) -> Self:
        """Archive the cells below an index, and return a driver for a state that may lack them."""
        for compress in self.compressors(self.archived, archived):
            self.archive.add(compress)
        successor = copy(self)
        successor.state = state
        successor.archived = archived
        return successor


AnyDriver: TypeAlias = Driver[Any]


def player_arrays(rules: Rules, snapshot: Snapshot, columns: int) -> tuple[Array, Array, Array]:
    """Return a kernel's `players`, `leaps` and `counts`, with their common columns filled in."""
    territory, position = snapshot
    players = np.zeros((len(rules.factions), columns), np.int64)
    players[:, turns.CURSOR] = position.cursors
    players[:, turns.PLAYING] = position.playing
    leaps: list[tuple[int, int, int]] = []
    for index, faction in enumerate(rules.factions):
        players[index, turns.FIRST_LEAP] = len(leaps)
        leaps_each = max(map(len, faction.phases))
        for phase in faction.phases:
            # A phase with fewer leaps repeats its first, which does no harm.
            leaps += [(x, y, 0) for x, y in phase + phase[:1] * (leaps_each - len(phase))]
        players[index, turns.PHASES] = len(faction.phases)
        players[index, turns.LEAPS_EACH] = leaps_each
        players[index, turns.PHASE] = territory.totals[index] % len(faction.phases)
        players[index, turns.LEAPS_END] = len(leaps)
        players[index, turns.FEARED_BY] = rules.feared_by(index)
    counts = np.array([position.turn, position.placed, 0, 0], np.int64)
    return players, np.array(leaps, np.int64).reshape(-1, 3), counts


def rider_directions(rules: Rules, players: Array) -> Array:
    """Return a kernel's `directions`, and fill in the riders' columns of its `players`."""
    # A rider's lines matter only if someone fears it.
    lines = [
        faction.lines if rules.feared_by(index) else []
        for index, faction in enumerate(rules.factions)
    ]
    directions = sorted({line for its_lines in lines for line in its_lines})
    for player, faction, its_lines in zip(players, rules.factions, lines, strict=True):
        player[turns.RIDES] = sum(1 << directions.index(line) for line in its_lines)
        player[turns.FEARS_LINES] = any(lines[other] for other in faction.avoids)
    return np.array(directions, np.int64).reshape(-1, 2)
