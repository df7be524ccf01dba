"""The `arrows` mark, which explains how the next step of a game is chosen.

A run with routes gets arrows for each walker's possible moves. A run that reports the squares that
it skipped gets a cross on each of those, and a ring where the next piece goes.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator

from render.base.colour import Colour
from render.base.lattices import Cells, Points
from render.base.lazy import Array, np
from render.draw.shapes import Instances, Outline, Shape
from render.draw.text.glyphs import symbol
from render.schema.colours import ColourType
from render.schema.containers import Nullable
from render.schema.lengths import LengthType
from render.schema.sections import optional_setting, setting
from render.schema.value_type import Affects
from render.sim.run import Feature, SkippedSquare
from render.style.layers.data_layer import SelectiveLayer
from render.style.layers.layer import MarkContext, Symbol, TableUse, Traits
from render.style.samples import Samples
from render.style.scales.channels import WIDTH

# The opacity of an arrow to a closed square, and of a square that an earlier turn also skipped.
_FAINT_OPACITY = 0.22
# The opacity of the piece that is about to be placed.
_PREVIEW_OPACITY = 0.4
# How many times wider the arrow of the chosen move is.
_CHOSEN_WIDTH = 1.8
# A piece with more leaps than this shows only the one that it makes.
_MOST_ARROWS = 400
_RING_CORNERS = 96
# In cells.
_CROSS_ARM = 0.2
# The height of the piece that is about to be placed, in radii of its ring.
_PREVIEW_SIZE = 0.42 / 0.33


class ArrowsMark(SelectiveLayer):
    """Arrows that explain the next step.

    For a walker, they show its possible moves. The chosen move is bold, moves to used or forbidden
    squares are faint, and the squares that trap it have rings. For factions, a ring shows where the
    next piece goes, and each square that the piece passes over has a cross, with an arrow from its
    attacker. In a colouring, a ring shows the next square, and an arrow points from it to the
    nearest square that it attacks with each lower value.
    """

    color: Colour | None = setting(
        Nullable(ColourType(), "auto"),
        None,
        "The colour of the arrows and the crosses. auto is the attacker's colour if there is an "
        "attacker, the same as chosen in a colouring, and otherwise dark or light, to suit the "
        "background.",
        affects=Affects.COLOUR,
    )
    chosen: Colour = setting(
        ColourType(),
        "#e0452f",
        "The colour of a walker's next move, of the rings on the squares that trap it, and of the "
        "ring on a colouring's next square.",
        affects=Affects.COLOUR,
    )
    width: float = setting(WIDTH, 0.045, "The width of the arrows' shafts.", "cells")
    ring: float = optional_setting(
        LengthType(0, 10, usual=(0.2, 0.5), unit="cells"),
        0.33,
        "The radius of the rings. Make it larger to go round a long number, or smaller to leave a "
        "number in the corner clear.",
        "cells",
    )

    @property
    def traits(self) -> Traits:
        return Traits(follows_trail=False, walker_rank=3, table_use=TableUse.IF_PARTLY_SHOWN)

    def unused_settings(self) -> dict[str, str]:
        unused = super().unused_settings()
        if self.simulation.offers(Feature.MOVES) or self.simulation.offers(Feature.VALUES):
            return unused
        if self.simulation.offers(Feature.FACTIONS):
            unused["chosen"] = "the ring has the colour of the faction whose turn it is"
        else:
            unused["chosen"] = self.simulation.why_no_moves
        return unused

    @property
    def legend_symbol(self) -> Symbol:
        return Symbol(has_arrow=True)

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        run = context.run
        for walker in range(len(run.routes)):
            yield from self._explain_move(context, walker)
        skipped = run.skipped_squares(int(context.step))
        if skipped is not None:
            yield from self._explain_placement(context, skipped)
        deciding = run.deciding_rows(int(context.step))
        if deciding is not None:
            yield from self._explain_value(context, deciding)

    def _explain_move(self, context: MarkContext, walker: int) -> Iterator[Shape]:
        """Yield an arrow for each of a walker's possible moves, and rings if it is trapped."""
        run = context.run
        route = context.run_samples.rows.routes[walker]
        moves = int(run.moves_made(walker, context.step))
        if not self.is_drawn(route)[moves]:
            return
        targets = _move_targets(context, walker, route, moves)
        labels = run.board.labels_of(targets)
        is_closed = run.is_closed(targets, context.rows.stop, walker)
        is_chosen = np.isin(labels, route.labels[moves + 1 : moves + 2])
        ink = self.color or context.theme.ink
        # The chosen move comes last, so that it is on top.
        for index in np.argsort(is_chosen, kind="stable"):
            if labels[index] == route.labels[moves]:  # A route may stand still.
                continue
            width = self.width
            colour = ink
            if is_chosen[index]:
                width *= _CHOSEN_WIDTH
                colour = self.chosen
            elif is_closed[index]:
                colour = ink.faded(_FAINT_OPACITY)
            yield _arrow(route.points[moves], run.lattice.to_plane(targets[index]), width, colour)
        is_trapped = not is_chosen.any() and (run.stop == "trapped" or is_closed.all())
        if is_trapped:
            yield _rings(
                run.lattice.to_plane(targets[is_closed]), self.ring, self.width, self.chosen
            )

    def _explain_placement(
        self, context: MarkContext, skipped: list[SkippedSquare]
    ) -> Iterator[Shape]:
        """Yield a cross on each skipped square, and a ring and a faint piece on the chosen one."""
        run = context.run
        next_row = int(context.step)
        if not self.is_drawn(context.run_samples.rows)[next_row]:
            return
        player_of_row = run.table.players
        player_colours = context.theme.player_colours(len(run.simulation.players))
        for cell, attacker, is_new in skipped:
            auto = context.theme.ink
            if attacker is not None:
                auto = player_colours[player_of_row[attacker]]
            colour = (self.color or auto).faded(1 if is_new else _FAINT_OPACITY)
            point = run.lattice.to_plane(cell)
            yield _cross(point, self.width, colour)
            if attacker is not None:
                yield _arrow(run.points[attacker], point, self.width, colour)

        player = player_of_row[next_row]
        colour = player_colours[player]
        points = run.points[next_row][None]
        yield _rings(points, self.ring, self.width, colour)
        piece = run.simulation.players[player].piece
        if piece.cycle:
            piece = piece.phase(int(run.turn_numbers[next_row]))
        glyph = symbol(piece.glyph)
        size = _PREVIEW_SIZE * self.ring
        preview = Instances.of(glyph, points, size, colour.faded(_PREVIEW_OPACITY))
        yield preview._replace(turns=-context.view.turns)

    def _explain_value(self, context: MarkContext, deciding_rows: Array) -> Iterator[Shape]:
        """Yield a ring on the next square, and an arrow to each square that decides its value."""
        next_row = int(context.step)
        if not self.is_drawn(context.run_samples.rows)[next_row]:
            return
        points = context.run.points
        for row in deciding_rows:
            yield _arrow(points[next_row], points[row], self.width, self.color or self.chosen)
        yield _rings(points[next_row][None], self.ring, self.width, self.chosen)


def _move_targets(context: MarkContext, walker: int, route: Samples, moves: int) -> Cells:
    """Return the cells of the board that a walker's arrows point at, after `moves` moves."""
    run = context.run
    leaps = run.simulation.players[walker].piece.phase(moves).steps(run.lattice)
    if len(leaps) > _MOST_ARROWS:
        leaps = leaps[:0]  # No leaps at all, in an array of the same shape.
    targets = run.table.cells[route.steps[moves]] + leaps

    # The square that it moves to is always shown, though a rider's may be several leaps away.
    if moves + 1 < len(route):
        next_cell = run.table.cells[route.steps[moves + 1]]
        is_listed = (targets == next_cell).all(axis=1).any()
        if not is_listed:
            targets = np.concatenate([targets, [next_cell]])
    return np.asarray(targets[run.region.contains(targets)])


def _rings(points: Points, radius: float, width: float, colour: Colour) -> Instances:
    """Return a ring around each point, with a line `width` cells wide."""
    unit_circle = np.exp(1j * np.linspace(0, math.tau, _RING_CORNERS, endpoint=False))
    outer = _polygon(unit_circle * (radius + width / 2))
    # The inner circle winds the other way, which makes it a hole.
    inner = _polygon(unit_circle[::-1] * max(0, radius - width / 2))
    return Instances.of(Outline(outer.commands + inner.commands), points, 1.0, colour)


def _cross(point: Points, width: float, colour: Colour) -> Instances:
    """Return a diagonal cross on a point, with bars 1.5 times `width` cells wide."""
    half_bar = width * 0.75
    arm = [
        complex(half_bar, -half_bar),
        complex(_CROSS_ARM, -half_bar),
        complex(_CROSS_ARM, half_bar),
    ]
    # Multiplying a complex number by 1j turns it by a quarter.
    plus = _polygon(corner * 1j**quarter for quarter in range(4) for corner in arm)
    return Instances.of(plus, point[None], 1.0, colour)._replace(turns=1 / 8)


def _polygon(corners: Iterable[complex]) -> Outline:
    return Outline.polygon([(corner.real, corner.imag) for corner in corners])


def _arrow(start: Points, end: Points, width: float, colour: Colour) -> Instances:
    """Return an arrow that stops short of both points, to leave the piece and the label clear."""
    x, y = (end - start).tolist()
    length = math.hypot(x, y)
    # The outline points along the x axis from `start`, and is then turned. The numbers are in
    # cells and were chosen by eye. Each end stops short by a fixed gap, or less on a short move.
    tail = min(0.48, length * 0.35)
    tip = length - min(0.33, length * 0.25)
    head_length = min(0.1 + 2.6 * width, tip - tail)
    left_side = [
        (tail, width / 2),
        (tip - head_length * 0.85, width / 2),
        (tip - head_length, width / 2 + head_length * 0.3),
    ]
    right_side = [(along, -across) for along, across in reversed(left_side)]
    outline = Outline.polygon([*left_side, (tip, 0), *right_side])
    arrow = Instances.of(outline, start[None], 1.0, colour)
    return arrow._replace(turns=math.atan2(y, x) / math.tau)
