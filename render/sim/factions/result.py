"""The result of a game of factions."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from render.base.errors import counted
from render.base.lattices import Box, Cells
from render.base.lazy import Array, np
from render.base.progress import listener
from render.schema.nodes import normalise
from render.sim.custom_labelling import CustomLabelling
from render.sim.factions.play import play
from render.sim.factions.rules import FactionRules, Rules
from render.sim.factions.settings import FactionSettings
from render.sim.pieces import Piece
from render.sim.run import Run, SkippedSquare, Table, require_rows
from render.sim.storage.territory import Territory

# How many labels below a new piece are searched for skipped squares. Late in a large game,
# thousands of squares lie empty, and only the latest explain a turn.
_LOOK_BACK = 200
# The pieces' outline is found in at most 2 to this power bins across.
_HULL_BITS = 11


def rules_of(game: FactionSettings) -> Rules:
    """Return a game's settings as the kernels need them."""
    lattice = game.board.lattice
    factions = []
    for faction in game.factions:
        phases = [phase.leaps(lattice) for phase in faction.piece.phases]
        if all(leaps == phases[0] for leaps in phases):
            del phases[1:]
        avoids = list(map(game.names.index, faction.avoids))
        lines = faction.piece.lines(lattice)
        factions.append(
            FactionRules(faction.name, faction.piece.name, phases, lines, avoids, faction.order)
        )
    return Rules(factions, game.board.kind, game.board.region, game.limit)


class FactionsRun(Run):
    """The result of a game of factions. It holds a territory, and builds a table on demand."""

    simulation: FactionSettings
    territory: Territory

    def __init__(self, game: FactionSettings) -> None:
        """Play the game."""
        self.simulation = game
        self.rules = rules_of(game)
        self.region = game.kept_region
        self.territory, self.first_open = play(self.rules, self.region)
        self.stop = "full" if self.first_open is None else "limit"
        # Each faction's number of pieces.
        self.counts = self.territory.counts(self.region)
        self.steps = sum(self.counts)
        if self._is_cut_by_edge():
            listener().warn(
                "the edge of the custom board may have changed this game, since the factions would "
                "have gone beyond it: use a window or a limit that keeps well inside board.size, "
                "or leave those squares out with board.where"
            )

    def _is_cut_by_edge(self) -> bool:
        """Return whether the board is custom, and has squares beyond its edge that would matter.

        They do if one has a lower label than a square that was played. They also do if the game
        was kept right up to the edge, unless that is because the board was given its size.
        """
        game = self.simulation
        labelling = self.region.labelling
        if not isinstance(labelling, CustomLabelling):
            return False
        outer = labelling.box.grown(1)
        sides = (
            outer._replace(top=outer.bottom + 1),
            outer._replace(bottom=outer.top - 1),
            outer._replace(right=outer.left + 1),
            outer._replace(left=outer.right - 1),
        )
        lowest = min(labelling.labels_beyond(side.cells().reshape(-1, 2)).min() for side in sides)
        played = self.region.end if self.first_open is None else self.first_open
        near = self.region.bounds.grown(self.rules.reach)
        is_at_edge = self.first_open is None and near.within(labelling.box) != near
        if is_at_edge and (game.window or game.board.has_default_edge):
            return bool(lowest < np.inf)
        return bool(played and lowest < labelling.labels[played - 1])

    @cached_property
    def table(self) -> Table:
        require_rows(self.steps)
        return self._build_table(None)[0]

    @cached_property
    def turn_numbers(self) -> Array:
        # Pieces outside a window are not in the table, and yet they take their turns.
        require_rows(self.steps)
        return self._build_table(None)[1]

    def first_rows(self, count: int) -> Table:
        is_few = count * len(self.counts) < self.steps / 4
        if is_few and self.region.solid and self.rules.follows_rings:
            return self._build_table(count)[0]
        return self.table

    def _build_table(self, most: int | None) -> tuple[Table, Array]:
        """Recover at most `most` rounds from the territory. Return their table, and its rounds."""
        region = self.region
        by_faction = [self._pieces_of(faction, most) for faction in range(len(self.counts))]
        # A faction follows its own order and never resumes after a pass, so its nth is in round n.
        rounds = np.concatenate([np.arange(len(pieces)) for pieces in by_faction])
        order = np.argsort(rounds, kind="stable")
        rounds = rounds[order]
        indices = np.concatenate(by_faction)[order]
        counts = list(map(len, by_faction))
        factions = np.repeat(np.arange(len(counts), dtype=np.uint8), counts)[order]
        del order, by_faction  # Each is as large as a column of the table.
        cells = region.numbering.cells(indices)
        labels = indices + region.first if region.has_rings else region.labels_of(cells)
        table = Table(labels, cells, factions)
        if sum(self.counts) == sum(self.territory.totals):
            return table, rounds
        inside = region.holds(cells[:, 0], cells[:, 1])
        return Table(*(column[inside] for column in table)), rounds[inside]

    def _pieces_of(self, faction: int, most: int | None) -> Array:
        """Return the territory's indices of a faction's pieces, in the order of play."""
        indices = self.territory.indices(faction, most)
        order = self.rules.factions[faction].order
        if self.region.has_rings and not order.is_turned:
            return indices
        cells = self.region.numbering.cells(indices)
        return np.asarray(indices[np.argsort(order.indices(self.region.labelling, cells))])

    @cached_property
    def with_surroundings(self) -> Run:
        game = self.simulation
        if not (game.window and self.rules.reach):
            return self
        return FactionsRun(game.replace(window=game.window + 2 * self.rules.reach))

    def skipped_squares(self, step: int) -> list[SkippedSquare] | None:
        if step >= self.steps:
            return None
        labelling = self.region.labelling
        cells, players = self.table.cells[: step + 1], self.table.players[: step + 1]
        order = self.rules.factions[players[step]].order
        taken = order.indices(labelling, cells)
        lower = np.arange(max(0, taken[step] - _LOOK_BACK), taken[step])
        empty = lower[~np.isin(lower, taken)]
        squares = order.cells(labelling, empty)
        previous = taken[:step][players[:step] == players[step]].max(initial=-1)
        rivals = self._rival_pieces(step)

        def attacker(square: Cells) -> int | None:
            """Return the row of the nearest piece in the table that attacks a square, if any."""
            found = [rows[it.attacks(square - cells[rows], self.lattice)] for it, rows in rivals]
            rows = np.sort(np.concatenate([np.zeros(0, int), *found]))
            distances = np.abs(cells[rows] - square).sum(axis=1)
            return int(rows[distances.argmin()]) if len(rows) else None

        inside = self.region.contains(squares)
        pairs = zip(empty[inside], squares[inside], strict=True)
        return [
            SkippedSquare(square, attacker(square), bool(index > previous))
            for index, square in pairs
        ]

    def _rival_pieces(self, step: int) -> list[tuple[Piece, Array]]:
        """Return each piece that the player of a step avoids, with its earlier rows."""
        players = self.table.players
        rivals = []
        for rival in self.rules.factions[players[step]].avoids:
            rows = np.flatnonzero(players[:step] == rival)
            phases = self.simulation.factions[rival].piece.phases
            for number, piece in enumerate(phases):
                if len(phases) > 1:
                    rivals.append((piece, rows[self.turn_numbers[rows] % len(phases) == number]))
                else:
                    rivals.append((piece, rows))
        return rivals

    @cached_property
    def hull(self) -> Array:
        region = self.region
        if region.finite and (region.where is None or not self.steps):
            return np.array(region.corners)
        numbering = region.numbering
        last_ring = numbering.ring_of(self.territory.last)
        outline = np.asarray(np.array([(0, 0), *numbering.corners]) * last_ring)
        if region.where is None and region.has_rings:
            return outline
        return self._ends_of_rows(Box.around(outline).within(region.bounds))

    def _ends_of_rows(self, box: Box) -> Cells:
        """Return cells that enclose the first and the last piece of each row in a box."""
        level = max(0, max(box.shape).bit_length() - _HULL_BITS)
        bins = box.coarser(level)
        is_taken: Array = self.territory.tally(self.region, bins, level).max(axis=0) > 0
        rows = np.flatnonzero(is_taken.any(axis=1))
        left = bins.left + is_taken[rows].argmax(axis=1) << level
        right = (bins.right - is_taken[rows, ::-1].argmax(axis=1) << level) - 1
        bottom = bins.bottom + rows << level
        top = bottom + (1 << level) - 1
        corners = [np.stack([x, y], axis=-1) for x in (left, right) for y in (bottom, top)]
        return np.concatenate(corners)

    @property
    def facts(self) -> dict[str, Any]:
        counts = dict(zip(self.simulation.names, self.counts, strict=True))
        return {"stop": self.stop, "pieces": self.steps, "counts": counts}

    @property
    def summary(self) -> str:
        counts = ", ".join(f"{name} {count}" for name, count in self.facts["counts"].items())
        area = "window" if self.simulation.window else "board"
        ending = "stopped by the limit" if self.stop == "limit" else f"the {area} is full"
        return f"{ending} at {counted(self.steps, 'piece')}: {counts}"

    def facts_at(self, step: int) -> dict[str, Any]:
        game = self.simulation
        counts = {normalise(name): count for name, count in self.facts["counts"].items()}
        size = min(filter(None, (game.board.size, game.window)), default="endless")
        given = {"size": size, "board": game.board.kind, "step": step}
        return {**counts, "stop": self.stop, "pieces": self.steps, **given}
