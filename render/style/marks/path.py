"""The `path` mark: a line along each walker's moves, or along the board's numbering.

This module chooses the part of each route that is shown, and adds the arrowheads.
`render.style.layers.lines` turns each part into strokes or a ribbon.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Self

from render.base import limits
from render.base.colour import Colour, Rgba
from render.draw.geometry.curve import Bend
from render.schema.containers import Nullable
from render.schema.scalars import Choice, Flag, Number
from render.schema.sections import optional_setting, setting
from render.schema.value_type import Affects
from render.sim.run import Simulation
from render.style.layers.costs import Workload
from render.style.layers.data_layer import DataLayer
from render.style.layers.layer import DrawnOn, MarkContext, TableUse, Traits, require_moves
from render.style.scales.channels import (
    COLOUR_CHANNEL,
    FRACTION,
    WIDTH,
    WIDTH_CHANNEL,
    Scale,
    Theme,
)

if TYPE_CHECKING:
    from render.draw.shapes import Instances, Ribbon, Shape
    from render.style.layers.lines import LineStyle, RouteSection
    from render.style.samples import Samples

# The corners of a triangle of length 1 that points to the right.
_ARROWHEAD = ((0.62, 0), (-0.38, 0.5), (-0.38, -0.5))
# A part of a route that is no longer than this, in moves, is not drawn.
SHORTEST_LINE = 1e-6


def smooth_setting() -> Any:
    """Declare the `smooth` setting of a mark that follows a route."""
    return optional_setting(
        Number(0, 10_000, usual=(0, 8), unit="moves"),
        0,
        "How much the route is smoothed, as the σ of a Gaussian mean of its points. Near 1 it "
        "looks like handwriting, and near 6 like rings.",
        "moves",
    )


def curve_setting() -> Any:
    """Declare the `curve` setting of a mark that follows a route."""
    return optional_setting(
        FRACTION,
        0,
        "How round the corners are, from 0 to 1. It is the fraction of each move that is used to "
        "round them.",
    )


class PathMark(DataLayer):
    """The moves of a walk, drawn as lines with round ends and joints."""

    color: Colour | Scale = setting(
        COLOUR_CHANNEL,
        {"wave": {}, "at": "along"},
        "The colour of the line. By default it is a wave that flows along the line, or with "
        "several walkers, each walker's own colour.",
        affects=Affects.COLOUR,
    )
    width: float | Scale = setting(
        WIDTH_CHANNEL,
        0.28,
        "The width of the line. From about 0.45, a knight's neighbouring lines merge.",
        "cells",
    )
    of: str = setting(
        Choice("route", ("moves", "spiral")),
        "moves",
        "The route to draw. moves is the walk, and spiral goes through the board's squares in the "
        "order of their labels.",
        affects=Affects.PATHS,
    )
    arrow: bool = setting(
        Nullable(Flag(), "auto"),
        None,
        "Whether the line ends in an arrowhead. With auto, only a spiral has one.",
    )
    smooth: float = smooth_setting()
    curve: float = curve_setting()
    taper: float = optional_setting(
        Number(0, 1e9, usual=(0, 60), unit="moves"),
        0,
        "The length over which the line narrows to a point, at both ends of the part that is "
        "shown.",
        "moves",
    )
    casing: float = optional_setting(
        WIDTH,
        0,
        "The width of a gap that is cleared on each side of the line, so that later moves pass "
        "over earlier ones.",
        "cells",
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

    def fitted_to(self, simulation: Simulation) -> Self:
        if self.of == "moves":
            require_moves(self, "a path of moves")
        path = self
        if self.arrow is None:
            path = self.replace(arrow=self.of == "spiral")
        is_colour_given = "color" in self.places
        if simulation.has_colours and self.of == "moves" and not is_colour_given:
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
        sections = list(self._shown_sections(context))
        if not style.is_ribbon:
            for section in sections:
                head = self._arrowhead(section, context.theme)
                yield style.strokes(section, context.theme)._replace(head=head)
            return

        sections = [section for section in sections if section.last - section.first > SHORTEST_LINE]
        is_vector = context.view.is_vector
        if self.casing and is_vector:
            moves = sum(section.last - section.first for section in sections)
            limits.VECTOR_MOVES.enforce(moves, "use png or tiff", self.place("casing"))
        if sections:
            yield context.cached(PathMark._ribbon, self, sections, context.theme, is_vector)

    @property
    def _style(self) -> LineStyle:
        from render.style.layers.lines import LineStyle

        colour = self.color
        if isinstance(colour, Colour):
            colour = colour._replace(alpha=255)  # Its alpha is applied by `traits`.
        opacity = self.opacity if isinstance(self.opacity, Scale) else None
        bend = Bend(self.smooth, self.curve)
        return LineStyle(colour, self.width, opacity, bend, self.taper, self.casing)

    def _shown_sections(self, context: MarkContext) -> Iterator[RouteSection]:
        """Yield the part of each route that this frame shows."""
        from render.style.layers.lines import RouteSection

        shown: Iterable[tuple[Samples, float, float]]
        if self.of == "spiral":
            spiral = context.run_samples.spiral
            first, last = context.shown(len(spiral) - 1)
            shown = [(spiral, first, last)]
        else:
            shown = context.shown_routes()
        for route, first, last in shown:
            if len(route) > 1:
                yield RouteSection(route, first, last, self.is_drawn(route))

    def _ribbon(self, sections: list[RouteSection], theme: Theme, is_vector: bool) -> Ribbon:
        """Return all the sections as one ribbon, so that later moves lie over earlier ones."""
        from render.draw.shapes import Ribbon
        from render.style.layers.lines import join_arcs

        arcs = join_arcs([self._style.arcs(section, theme, is_vector) for section in sections])
        heads = (self._arrowhead(section, theme) for section in sections)
        return Ribbon(arcs, self.casing, tuple(head for head in heads if head is not None))

    def _arrowhead(self, section: RouteSection, theme: Theme) -> Instances | None:
        """Return the arrowhead of a section, or None if it has none or its last move is undrawn."""
        from render.draw.shapes import Instances, Outline

        route, first, last, is_drawn = section
        last_move = math.ceil(last) - 1
        if not (self.arrow and first < last and is_drawn[last_move]):
            return None
        colour, width = self._colour_and_width_at_end(section, theme)
        curve = route.bent(self._style.bend)
        x, y = curve.tangent(last, arriving=True)
        size = 0.25 + 2.2 * width
        head = Instances.of(Outline.polygon(_ARROWHEAD), curve.point(last)[None], size, colour)
        return head._replace(turns=math.atan2(y, x) / math.tau)

    def _colour_and_width_at_end(self, section: RouteSection, theme: Theme) -> tuple[Rgba, float]:
        """Return the line's colour and width at the end of a section, ignoring any taper."""
        style = self._style
        last_move = math.ceil(section.last) - 1
        if not style.is_ribbon:
            strokes = style.strokes(section, theme)
            return strokes.colours[last_move, -1], strokes.widths[last_move]
        tip = section._replace(first=last_move, last=max(section.last, last_move + SHORTEST_LINE))
        arcs = style._replace(taper=0).arcs(tip, theme)
        return arcs.colours[-1, 1], arcs.widths[-1, 1]
