from __future__ import annotations

import math
from collections.abc import Iterator

from render.base.colour import Colour
from render.base.lattices import Points
from render.base.lazy import np
from render.draw.shapes import Instances, Outline, Shape
from render.draw.text.glyphs import symbol
from render.schema.colours import ColourType
from render.schema.containers import Nullable
from render.schema.sections import setting
from render.schema.value_type import Affects
from render.sim.run import Feature, SkippedSquare
from render.style.layers.data_layer import SelectiveLayer
from render.style.layers.layer import (
    MarkContext,
    TableUse,
    Traits,
)
from render.style.samples import Samples
from render.style.scales.channels import WIDTH

_USED_OPACITY = 0.22
_CHOSEN_WIDTH = 1.8
_GHOST_OPACITY = 0.4
_RING_CORNERS = 96
# A piece with more leaps than this shows only the one that it makes.
_MOST_ARROWS = 400
# In cells.
_RING_RADIUS = 0.33
_CROSS_ARM = 0.2
_GHOST_SIZE = 0.42


class ArrowsMark(SelectiveLayer):
    """Explains the next step. For a walker, its moves: the chosen one bold, used squares faint, and
    rings on those that trap it. For factions, a ring for the next piece, and a cross on each square
    that it passes over, with an arrow from the attacker."""

    color: Colour | None = setting(
        Nullable(ColourType(), "auto"),
        None,
        "auto suits the background, or is the attacker's.",
        affects=Affects.COLOUR,
    )
    chosen: Colour = setting(
        ColourType(), "#e0452f", "Of a walker's next move, and of its trap.", affects=Affects.COLOUR
    )
    width: float = setting(WIDTH, 0.045, "Of the shafts.", "cells")

    @property
    def traits(self) -> Traits:
        return Traits(follows_trail=False, walker_rank=3, table_use=TableUse.IF_PARTLY_SHOWN)

    def unused_settings(self) -> dict[str, str]:
        unused = super().unused_settings()
        if not self.simulation.offers(Feature.MOVES):
            unused["chosen"] = "the ring has the colour of the faction whose turn it is"
        return unused

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        run = context.run
        for walker in range(len(run.routes)):
            yield from self._choices(context, walker, context.run_samples.rows.routes[walker])
        skipped = run.skipped_squares(int(context.step))
        if skipped is not None:
            yield from self._turn(context, skipped)

    def _turn(self, context: MarkContext, skipped: list[SkippedSquare]) -> Iterator[Shape]:
        run = context.run
        placed = int(context.step)
        if not self.is_drawn(context.run_samples.rows)[placed]:
            return
        players = run.table.players
        colours = context.theme.players
        for cell, attacker, is_new in skipped:
            own = context.theme.ink if attacker is None else colours[players[attacker]]
            colour = (self.color or own).faded(1 if is_new else _USED_OPACITY)
            point = run.lattice.to_plane(cell)
            yield _cross(point, self.width, colour)
            if attacker is not None:
                yield _arrow(run.points[attacker], point, self.width, colour)
        mover = players[placed]
        here = run.points[placed][None]
        yield _rings(here, self.width, colours[mover])
        glyph = symbol(run.simulation.players[mover].piece.glyph)
        ghost = Instances.of(glyph, here, _GHOST_SIZE, colours[mover].faded(_GHOST_OPACITY))
        yield ghost._replace(turns=-context.view.turns)

    def _choices(self, context: MarkContext, walker: int, route: Samples) -> Iterator[Shape]:
        run = context.run
        moves = int(run.moves_made(walker, context.step))
        if not self.is_drawn(route)[moves]:
            return
        here = run.table.cells[route.steps[moves]]
        steps = run.simulation.players[walker].piece.steps(run.lattice)
        following = run.table.cells[route.steps[moves + 1 : moves + 2]]
        near = here + steps[: len(steps) * (len(steps) <= _MOST_ARROWS)]
        # A rider's next square may be further off.
        targets = np.concatenate([near, following[~(following[:, None] == near).all(-1).any(-1)]])
        targets = targets[run.region.contains(targets)]
        labels = run.region.numbering.indices(targets) + run.simulation.board.first
        used = run.is_spent(labels, context.rows.stop)
        chosen = np.isin(labels, route.labels[moves + 1 : moves + 2])
        ink = self.color or context.theme.ink
        for index in np.argsort(chosen, kind="stable"):  # the chosen one goes on top
            width = self.width
            colour = ink
            if chosen[index]:
                width *= _CHOSEN_WIDTH
                colour = self.chosen
            elif used[index]:
                colour = ink.faded(_USED_OPACITY)
            if labels[index] != route.labels[moves]:  # a route may stand still
                end = run.lattice.to_plane(targets[index])
                yield _arrow(route.points[moves], end, width, colour)
        if not chosen.any() and (run.stop == "trapped" or used.all()):
            yield _rings(run.lattice.to_plane(targets[used]), self.width, self.chosen)


def _rings(points: Points, width: float, colour: Colour) -> Instances:
    around = np.exp(1j * np.linspace(0, math.tau, _RING_CORNERS, endpoint=False))
    outer = around * (_RING_RADIUS + width / 2)
    inner = around[::-1] * max(0, _RING_RADIUS - width / 2)
    circles = (Outline.polygon([(z.real, z.imag) for z in own]) for own in (outer, inner))
    ring = Outline(tuple(command for circle in circles for command in circle.commands))
    return Instances.of(ring, points, 1.0, colour)


def _cross(point: Points, width: float, colour: Colour) -> Instances:
    half = width * 0.75
    arm = [complex(half, -half), complex(_CROSS_ARM, -half), complex(_CROSS_ARM, half)]
    corners = [corner * 1j**quarter for quarter in range(4) for corner in arm]
    plus = Outline.polygon([(corner.real, corner.imag) for corner in corners])
    return Instances.of(plus, point[None], 1.0, colour)._replace(turns=1 / 8)


def _arrow(start: Points, end: Points, width: float, colour: Colour) -> Instances:
    """It stops short at both ends, to leave the piece and the label clear."""
    x, y = (end - start).tolist()
    length = math.hypot(x, y)
    tail = min(0.48, length * 0.35)
    tip = length - min(0.33, length * 0.25)
    head = min(0.1 + 2.6 * width, tip - tail)
    left = [(tail, width / 2), (tip - head * 0.85, width / 2), (tip - head, width / 2 + head * 0.3)]
    right = [(along, -out) for along, out in reversed(left)]
    arrow = Instances.of(Outline.polygon([*left, (tip, 0), *right]), start[None], 1.0, colour)
    return arrow._replace(turns=math.atan2(y, x) / math.tau)
