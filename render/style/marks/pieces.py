"""The `pieces` mark: a chess glyph for each walker, or for each piece that has been placed."""

from __future__ import annotations

from collections.abc import Iterator

from render.base.colour import Colour, Rgba, ink_for
from render.base.lattices import Points
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.draw.shapes import Instances, Shape
from render.draw.text.glyphs import symbol
from render.schema.containers import Nullable
from render.schema.sections import setting
from render.schema.value_type import Affects
from render.sim.run import Feature, Run
from render.style.layers import costs
from render.style.layers.costs import Workload
from render.style.layers.data_layer import DataLayer, may_overlap
from render.style.layers.layer import MarkContext, Symbol, TableUse, Traits
from render.style.samples import Samples
from render.style.scales import channels
from render.style.scales.channels import COLOUR_CHANNEL, WIDTH_CHANNEL, Scale

# A piece whose colour is within this many levels of what is under it would not be seen.
_LEAST_CONTRAST = 48
# A piece is drawn if its square is within this many cells of the view.
_VIEW_MARGIN = 2


class PiecesMark(DataLayer):
    """Chess glyphs: each walker as it glides from square to square, or each piece once placed.

    A walker with a cycle is shown as the piece whose turn it is to move.
    """

    color: Colour | Scale | None = setting(
        Nullable(COLOUR_CHANNEL, "auto"),
        None,
        "The colour of the pieces. auto is each faction's or walker's own colour, or else dark or "
        "light where a faction's colour would not show.",
        affects=Affects.COLOUR,
    )
    width: float | Scale = setting(
        WIDTH_CHANNEL, 0.7, "The size of each glyph, from top to bottom.", "cells"
    )

    @property
    def _is_walking(self) -> bool:
        """Whether there is one moving piece for each player, and not one piece for each step."""
        return self.simulation.offers(Feature.MOVES)

    @property
    def _reads_whole_table(self) -> bool:
        """Whether placed pieces need more than their squares: a field, or their turn in a cycle."""
        return bool(self.formulas) or any(player.piece.cycle for player in self.simulation.players)

    @property
    def traits(self) -> Traits:
        traits = super().traits._replace(walker_rank=4, reads_picture_under=True)
        if self._is_walking:
            return traits._replace(follows_trail=False)
        if self._reads_whole_table:
            return traits
        return traits._replace(table_use=TableUse.UP_TO_REVEAL)

    def workload(self, context: MarkContext) -> Workload:
        if self._is_walking:
            return
        if self._reads_whole_table or context.rows.stop >= context.run.steps / 32:
            yield costs.TABLE_ROW, context.run.unbuilt_rows
        yield from self._items(costs.INSTANCE, min(context.rows.stop, context.board_in_view.area))

    @property
    def legend_symbol(self) -> Symbol:
        return Symbol(symbol(self.simulation.players[0].piece.phases[0].glyph))

    def drawn_squares(self, context: MarkContext) -> tuple[Samples, Array] | None:
        return None if self._is_walking else super().drawn_squares(context)

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        if self._reads_whole_table or self._is_walking:
            samples: Samples = context.run_samples.rows
        else:
            # With no fields to read, the opening of a huge game does not need its whole table.
            samples = context.run_samples.first_rows(context.rows.stop)
        pieces = _walking_pieces(context) if self._is_walking else _placed_pieces(context, samples)
        is_drawn = self.is_drawn(samples)[pieces.rows]
        rows = pieces.rows[is_drawn]
        sizes = channels.read(self.width, samples, context.theme)[rows]
        glyphs, which = _glyphs(context.run, samples.players[rows], rows)
        yield Instances(
            outlines=list(map(symbol, glyphs)),
            which=which,
            points=pieces.points[is_drawn],
            sizes=sizes,
            colours=self.colours(context.theme, samples, rows, pieces.auto_colours[is_drawn]),
            turns=-context.view.turns,
            may_overlap=len(rows) > 1 and may_overlap(context.run, sizes),
        )


def _glyphs(run: Run, players: Array, rows: Array) -> tuple[list[str], Array]:
    """Return the glyph of each phase of each player, and an index into those for each row."""
    cycles = [player.piece.phases for player in run.simulation.players]
    glyphs = [phase.glyph for cycle in cycles for phase in cycle]
    if len(glyphs) == len(cycles):
        return glyphs, players
    lengths = np.array(list(map(len, cycles)))
    firsts = np.cumsum(lengths) - lengths
    return glyphs, firsts[players] + run.turn_numbers[rows] % lengths[players]


class _ShownPieces(NamedTuple):
    """The pieces on the board in one frame. Each array has an entry for each piece."""

    # The row of the run's table on which its fields are read.
    rows: Array
    points: Points
    auto_colours: Rgba


def _walking_pieces(context: MarkContext) -> _ShownPieces:
    """Return each walker, which may be part of the way through a move."""
    rows = []
    points = []
    for walker, route in enumerate(context.run_samples.rows.routes):
        moves = context.run.moves_made(walker, context.step)
        rows.append(route.steps[int(moves)])
        points.append(route.bent(context.bend).point(moves))
    # Their colours ignore what is under them, or they would flicker as they move.
    colours = context.theme.player_colours(len(rows))
    return _ShownPieces(np.array(rows), np.array(points), np.array(colours, np.uint8))


def _placed_pieces(context: MarkContext, samples: Samples) -> _ShownPieces:
    """Return the revealed pieces that are in view."""
    is_in_view = context.view.sees(samples.points[context.rows], _VIEW_MARGIN)
    rows = context.rows.start + np.flatnonzero(is_in_view)
    points = samples.points[rows]
    under = context.colours_under(points)
    if not context.theme.players:
        return _ShownPieces(rows, points, ink_for(under))
    colours = np.array(context.theme.players, np.uint8)[samples.players[rows]]
    contrast = np.abs(colours - under.astype(int)).max(axis=1, keepdims=True)
    return _ShownPieces(rows, points, np.where(contrast < _LEAST_CONTRAST, ink_for(under), colours))
