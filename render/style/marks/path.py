from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, Self

from render.base import limits
from render.base.colour import Colour, Rgba
from render.draw.geometry.curve import Bend
from render.draw.shapes import Instances, Outline, Ribbon, Shape
from render.schema.containers import Maybe
from render.schema.scalars import Flag, Number, Word
from render.schema.sections import extra, key
from render.sim.run import Simulation
from render.style.layers.context import MarkContext
from render.style.layers.layer import DataLayer
from render.style.layers.lines import LineStyle, Stretch, joined
from render.style.run_samples import Subject
from render.style.samples import Samples
from render.style.scales.channels import (
    COLOUR_CHANNEL,
    SHARE,
    WAVY,
    WIDTH,
    WIDTH_CHANNEL,
    Scale,
    Theme,
)

_ARROWHEAD = Outline.polygon([(0.62, 0), (-0.38, 0.5), (-0.38, -0.5)])
# In moves. Anything shorter is no line.
SHORTEST = 1e-6


def smooth_key() -> Any:
    about = (
        "Each point becomes a Gaussian mean with this σ. Near 1 it is handwriting, near 6 rings."
    )
    return extra(Number(0, 10_000, usual=(0, 8), unit="moves"), 0, about, "moves")


def curve_key() -> Any:
    return extra(SHARE, 0, "From 0 to 1: the share of each move that goes to rounding its corners.")


class Path(DataLayer):
    """The moves as lines, with round ends and joints."""

    reads_on_moves = True

    color: Colour | Scale = key(
        COLOUR_CHANNEL, WAVY, "By default a wave that flows along it, or each walker's own."
    )
    width: float | Scale = key(WIDTH_CHANNEL, 0.28, "From 0.45 the lines fuse.", "cells")
    of: str = key(
        Word("route", ("moves", "spiral")), "moves", "spiral is the numbering's own route."
    )
    arrow: bool = key(Maybe(Flag(), "auto"), None, "An arrowhead at the end. auto: on a spiral.")
    smooth: float = smooth_key()
    curve: float = curve_key()
    taper: float = extra(
        Number(0, 1e9, usual=(0, 60), unit="moves"),
        0,
        "The width rises from 0 over this many moves, at both ends of what is shown.",
        "moves",
    )
    casing: float = extra(
        WIDTH, 0, "Cleared on each side, so that later moves pass over earlier ones.", "cells"
    )

    @property
    def shows_board(self) -> bool:
        return self.of == "spiral"

    @property
    def shows_walker(self) -> int:
        return 0 if self.shows_board else 2

    @property
    def walkers_bend(self) -> Bend | None:
        return None if self.shows_board else self._style.bend

    def samples(self, subject: Subject) -> Samples:
        return subject.spiral if self.shows_board else subject.rows

    def reads_rows(self, in_full: bool) -> bool:
        return not self.shows_board

    @property
    def whole_opacity(self) -> float:
        # A constant alpha fades the layer as one, so the arrowhead does not darken the line.
        alpha = self.color.alpha / 255 if isinstance(self.color, Colour) else 1
        return super().whole_opacity * alpha

    @property
    def _style(self) -> LineStyle:
        colour = self.color
        if isinstance(colour, Colour):
            colour = colour._replace(alpha=255)  # see `whole_opacity`
        opacity = self.opacity if isinstance(self.opacity, Scale) else None
        bend = Bend(self.smooth, self.curve)
        return LineStyle(colour, self.width, opacity, bend, self.taper, self.casing)

    def fitted_to(self, simulation: Simulation) -> Self:
        if self.of == "moves":
            self.needs_a_walk(simulation, "a path of moves")
        arrow = self.of == "spiral" if self.arrow is None else self.arrow
        path = super().fitted_to(simulation).replace(arrow=arrow)
        if simulation.has_colours and self.of == "moves" and "color" not in self.places:
            return path.replace(color=None).with_natural_colour(simulation)
        return path

    def ignores(self, simulation: Simulation) -> tuple[str, ...]:
        return ()

    def meaningless_fields(self, simulation: Simulation) -> dict[str, str]:
        fields = super().meaningless_fields(simulation)
        return {name: why for name, why in fields.items() if name != "direction"}

    def memory_bytes(self, context: MarkContext, is_recorded: bool) -> float:
        style = self._style
        moves: float = context.subject.board_end if self.shows_board else context.run.steps
        if style.is_ribbon:  # which is made only of what is shown
            first, last = context.shown(int(moves))
            moves = last - first
        return moves * style.bytes_a_move(is_recorded)

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        style = self._style
        stretches = list(self._stretches(context))
        if not style.is_ribbon:
            for stretch in stretches:
                head = self._arrowhead(stretch, context.theme)
                yield style.strokes(stretch, context.theme)._replace(head=head)
            return
        stretches = [own for own in stretches if own.last - own.first > SHORTEST]
        if self.casing and context.view.is_vector:
            moves = sum(own.last - own.first for own in stretches)
            limits.VECTOR_MOVES.enforce(moves, "use png or tiff", self.place("casing"))
        if stretches:
            look = (self, context.theme, *((own.first, own.last) for own in stretches))
            yield context.latest(look, lambda: self._ribbon(stretches, context.theme))

    def _stretches(self, context: MarkContext) -> Iterator[Stretch]:
        if self.of == "spiral":
            spiral = context.subject.spiral
            shown: Any = [(spiral, *context.shown(len(spiral) - 1))]
        else:
            shown = context.stretches()
        for route, first, last in shown:
            if len(route) > 1:
                yield Stretch(route, first, last, self.is_drawn(route))

    def _ribbon(self, stretches: list[Stretch], theme: Theme) -> Ribbon:
        arcs = joined([self._style.arcs(stretch, theme) for stretch in stretches])
        heads = (self._arrowhead(stretch, theme) for stretch in stretches)
        return Ribbon(arcs, self.casing, tuple(filter(None, heads)))

    def _arrowhead(self, stretch: Stretch, theme: Theme) -> Instances | None:
        route, first, last, chosen = stretch
        if not (self.arrow and first < last and chosen[math.ceil(last) - 1]):
            return None
        colour, width = self._at_the_tip(stretch, theme)
        curve = route.bent(self._style.bend)
        x, y = curve.tangent(last, arriving=True)
        head = Instances.of(_ARROWHEAD, curve.point(last)[None], 0.25 + 2.2 * width, colour)
        return head._replace(turns=math.atan2(y, x) / math.tau)

    def _at_the_tip(self, stretch: Stretch, theme: Theme) -> tuple[Rgba, float]:
        style = self._style
        move = math.ceil(stretch.last) - 1
        if not style.is_ribbon:
            strokes = style.strokes(stretch, theme)
            return strokes.colours[move, -1], strokes.widths[move]
        tip = stretch._replace(first=move, last=max(stretch.last, move + SHORTEST))
        arcs = style._replace(taper=0).arcs(tip, theme)
        return arcs.colours[-1, 1], arcs.widths[-1, 1]
