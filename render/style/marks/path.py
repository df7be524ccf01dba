from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, Self

from render.base import limits
from render.base.colour import Colour, Rgba
from render.draw.geometry.curve import Bend
from render.draw.shapes import Instances, Outline, Ribbon, Shape
from render.schema.containers import Nullable
from render.schema.scalars import Choice, Flag, Number
from render.schema.sections import optional_setting, setting
from render.schema.value_type import Affects
from render.sim.run import Simulation
from render.style.layers.costs import Workload
from render.style.layers.data_layer import DataLayer
from render.style.layers.layer import (
    DrawnOn,
    MarkContext,
    TableUse,
    Traits,
    require_moves,
)
from render.style.layers.lines import LineStyle, RouteSection, joined
from render.style.scales.channels import (
    COLOUR_CHANNEL,
    FRACTION,
    WAVY,
    WIDTH,
    WIDTH_CHANNEL,
    Scale,
    Theme,
)

_ARROWHEAD = Outline.polygon([(0.62, 0), (-0.38, 0.5), (-0.38, -0.5)])
# In moves. Anything shorter is no line.
SHORTEST = 1e-6


def smooth_setting() -> Any:
    about = (
        "Each point becomes a Gaussian mean with this σ. Near 1 it is handwriting, near 6 rings."
    )
    return optional_setting(Number(0, 10_000, usual=(0, 8), unit="moves"), 0, about, "moves")


def curve_setting() -> Any:
    return optional_setting(
        FRACTION, 0, "From 0 to 1: the share of each move that goes to rounding its corners."
    )


class PathMark(DataLayer):
    """The moves as lines, with round ends and joints."""

    color: Colour | Scale = setting(
        COLOUR_CHANNEL,
        WAVY,
        "By default a wave that flows along it, or each walker's own.",
        affects=Affects.COLOUR,
    )
    width: float | Scale = setting(WIDTH_CHANNEL, 0.28, "From 0.45 the lines fuse.", "cells")
    of: str = setting(
        Choice("route", ("moves", "spiral")),
        "moves",
        "spiral is the numbering's own route.",
        affects=Affects.PATHS,
    )
    arrow: bool = setting(
        Nullable(Flag(), "auto"), None, "An arrowhead at the end. auto: on a spiral."
    )
    smooth: float = smooth_setting()
    curve: float = curve_setting()
    taper: float = optional_setting(
        Number(0, 1e9, usual=(0, 60), unit="moves"),
        0,
        "The width rises from 0 over this many moves, at both ends of what is shown.",
        "moves",
    )
    casing: float = optional_setting(
        WIDTH, 0, "Cleared on each side, so that later moves pass over earlier ones.", "cells"
    )

    @property
    def traits(self) -> Traits:
        # A constant alpha fades the layer as one, so that the arrowhead does not darken the line.
        alpha = self.color.alpha / 255 if isinstance(self.color, Colour) else 1
        traits = Traits(
            draws_lines=True, alpha=alpha, reads_other_layers=False, reads_picture_under=False
        )
        if self.of == "spiral":
            return traits._replace(drawn_on=DrawnOn.SPIRAL)
        bend = Bend(self.smooth, self.curve)
        return traits._replace(walker_rank=2, walker_bend=bend, table_use=TableUse.ALWAYS)

    @property
    def _style(self) -> LineStyle:
        colour = self.color
        if isinstance(colour, Colour):
            colour = colour._replace(alpha=255)  # Its alpha is applied by `traits`.
        opacity = self.opacity if isinstance(self.opacity, Scale) else None
        bend = Bend(self.smooth, self.curve)
        return LineStyle(colour, self.width, opacity, bend, self.taper, self.casing)

    def fitted_to(self, simulation: Simulation) -> Self:
        if self.of == "moves":
            require_moves(self, "a path of moves")
        arrow = self.of == "spiral" if self.arrow is None else self.arrow
        path = self.replace(arrow=arrow)
        if simulation.has_colours and self.of == "moves" and "color" not in self.places:
            return path.replace(color=None).with_default_colour()
        return path

    def workload(self, context: MarkContext) -> Workload:
        style = self._style
        moves: float = context.run_samples.board_end if self.of == "spiral" else context.run.steps
        if style.is_ribbon:  # A ribbon is made only of the moves that are shown.
            first, last = context.shown(int(moves))
            moves = last - first
        yield from style.workload(moves)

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
            yield context.cached(PathMark._ribbon, self, stretches, context.theme)

    def _stretches(self, context: MarkContext) -> Iterator[RouteSection]:
        if self.of == "spiral":
            spiral = context.run_samples.spiral
            shown: Any = [(spiral, *context.shown(len(spiral) - 1))]
        else:
            shown = context.shown_routes()
        for route, first, last in shown:
            if len(route) > 1:
                yield RouteSection(route, first, last, self.is_drawn(route))

    def _ribbon(self, stretches: list[RouteSection], theme: Theme) -> Ribbon:
        arcs = joined([self._style.arcs(stretch, theme) for stretch in stretches])
        heads = (self._arrowhead(stretch, theme) for stretch in stretches)
        return Ribbon(arcs, self.casing, tuple(filter(None, heads)))

    def _arrowhead(self, stretch: RouteSection, theme: Theme) -> Instances | None:
        route, first, last, chosen = stretch
        if not (self.arrow and first < last and chosen[math.ceil(last) - 1]):
            return None
        colour, width = self._at_the_tip(stretch, theme)
        curve = route.bent(self._style.bend)
        x, y = curve.tangent(last, arriving=True)
        head = Instances.of(_ARROWHEAD, curve.point(last)[None], 0.25 + 2.2 * width, colour)
        return head._replace(turns=math.atan2(y, x) / math.tau)

    def _at_the_tip(self, stretch: RouteSection, theme: Theme) -> tuple[Rgba, float]:
        style = self._style
        move = math.ceil(stretch.last) - 1
        if not style.is_ribbon:
            strokes = style.strokes(stretch, theme)
            return strokes.colours[move, -1], strokes.widths[move]
        tip = stretch._replace(first=move, last=max(stretch.last, move + SHORTEST))
        arcs = style._replace(taper=0).arcs(tip, theme)
        return arcs.colours[-1, 1], arcs.widths[-1, 1]
