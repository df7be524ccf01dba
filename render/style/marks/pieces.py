from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from render.base.colour import Colour, Rgba, ink_for
from render.base.lattices import Points
from render.base.lazy import Array, np
from render.draw.shapes import Instances, Shape
from render.draw.text.glyphs import symbol
from render.schema.containers import Nullable
from render.schema.sections import setting
from render.schema.value_type import Affects
from render.sim.run import Feature
from render.style.layers import costs
from render.style.layers.costs import Workload
from render.style.layers.data_layer import DataLayer, may_overlap
from render.style.layers.layer import (
    MarkContext,
    Traits,
)
from render.style.samples import Samples
from render.style.scales import channels
from render.style.scales.channels import COLOUR_CHANNEL, WIDTH_CHANNEL, Scale

# A piece within this many levels of what is under it would not be seen.
_CAMOUFLAGE = 48


class PiecesMark(DataLayer):
    """Chess glyphs: the walker, gliding from square to square, or each placed piece."""

    color: Colour | Scale | None = setting(
        Nullable(COLOUR_CHANNEL, "auto"),
        None,
        "auto is the faction's colour, or dark or light where that would not show.",
        affects=Affects.COLOUR,
    )
    width: float | Scale = setting(WIDTH_CHANNEL, 0.7, "Each glyph's height.", "cells")

    @property
    def _is_walking(self) -> bool:
        """Whether there is one moving piece for each player, and not one piece for each step."""
        return self.simulation.offers(Feature.MOVES)

    @property
    def traits(self) -> Traits:
        return super().traits._replace(
            follows_trail=not self._is_walking, walker_rank=4, reads_picture_under=True
        )

    def workload(self, context: MarkContext) -> Workload:
        if self._is_walking:
            return
        needs_only_first_rows = not self.formulas and context.rows.stop < context.run.steps / 32
        if not needs_only_first_rows:
            yield costs.TABLE_ROW, context.run.unbuilt_rows
        yield from self._items(costs.INSTANCE, min(context.rows.stop, context.board_in_view.area))

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        if self.formulas or self._is_walking:
            samples: Samples = context.run_samples.rows
        else:
            samples = context.run_samples.first_rows(context.rows.stop)
        standing = _walkers(context) if self._is_walking else _placed(context, samples)
        is_chosen = self.is_drawn(samples)[standing.rows]
        rows, points, auto = (column[is_chosen] for column in standing)
        sizes = channels.read(self.width, samples, context.theme)[rows]
        yield Instances(
            outlines=[symbol(player.piece.glyph) for player in context.run.simulation.players],
            which=samples.players[rows],
            points=points,
            sizes=sizes,
            colours=self.colours(context.theme, samples, rows, auto),
            turns=-context.view.turns,
            may_overlap=len(rows) > 1 and may_overlap(context.run, sizes),
        )


class _Standing(NamedTuple):
    """For each piece: its row of the table, where it is, and its automatic colour."""

    rows: Array
    points: Points
    colours: Rgba


def _walkers(context: MarkContext) -> _Standing:
    rows = []
    points = []
    for walker, route in enumerate(context.run_samples.rows.routes):
        moves = context.run.moves_made(walker, context.step)
        rows.append(route.steps[int(moves)])
        points.append(route.bent(context.bend).point(moves))
    # Not chosen by what is underneath, or they would flicker as they move.
    colours = context.theme.players or [context.theme.ink] * len(rows)
    return _Standing(np.array(rows), np.array(points), np.array(colours, np.uint8))


def _placed(context: MarkContext, samples: Samples) -> _Standing:
    rows = context.rows.start + np.flatnonzero(context.view.sees(samples.points[context.rows], 2))
    points = samples.points[rows]
    under = context.colours_under(points)
    own = np.array(context.theme.players or [context.theme.ink], np.uint8)[samples.players[rows]]
    hidden = np.abs(own - under.astype(int)).max(axis=1, keepdims=True) < _CAMOUFLAGE
    return _Standing(rows, points, np.where(hidden, ink_for(under), own))
