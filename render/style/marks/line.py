"""The `line` mark: a line or an arrow through squares or points that the user chooses.

Points of the plane are complex numbers here. The line is first flattened to a polyline, and every
part of it that is drawn is then a stretch between two distances along that.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Self

from render.base import limits
from render.base.colour import Colour
from render.base.lazy import Array, np
from render.draw.shapes import Instances, Outline, Shape, Strokes
from render.schema.containers import Either, ListOf, Nullable, Pair
from render.schema.lengths import LengthType, PageLength
from render.schema.nodes import SequenceNode
from render.schema.scalars import Choice, Number
from render.schema.sections import optional_setting, setting
from render.schema.value_type import Affects
from render.sim.run import Simulation
from render.style.layers.layer import Layer, MarkContext, Symbol, Traits, ink_setting
from render.style.layers.targets import TARGET, Target, check_target, target_point
from render.style.scales.channels import FRACTION, WIDTH

_DASH_LENGTH = LengthType(0, 1e6, usual=(0.1, 1), unit="cells")
# How many straight pieces a curved leg has, for each radian that it turns through.
_PIECES_PER_RADIAN = 48
# An arrowhead's length and half its width, in widths of the line.
_HEAD_LENGTH = 5.0
_HEAD_HALF_WIDTH = 1.9
# How far back from its tip the notch of an arrowhead is, as a fraction of its length.
_NOTCH = 0.8


class LineMark(Layer):
    """A line or an arrow on the board, through squares or points of your choice."""

    through: tuple[Target, ...] = setting(
        ListOf(TARGET, fewest=2, most=limits.LINE_POINTS),
        ["start", "end"],
        "The places that the line joins, in order. Each is a square's label, a point [x, y], start "
        "or end.",
        affects=Affects.PATHS,
    )
    arrow: str = setting(
        Choice("kind of arrow", ("end", "both", "none"), {"true": "end", "false": "none"}),
        "none",
        "Which ends have an arrowhead: the last, both or none.",
    )
    color: Colour | None = ink_setting("the line")
    width: float = setting(
        WIDTH, 0.06, "The width of the line. Arrowheads are in proportion.", "cells"
    )
    curve: float = setting(
        Number(-2, 2, fraction=True, usual=(-1, 1)),
        0,
        "Bends each leg into an arc, to the left of its direction, or to the right if it is "
        "negative. 1 is a semicircle.",
    )
    dash: float | tuple[float, float] | None = optional_setting(
        Nullable(
            Either(
                _DASH_LENGTH,
                float | int | PageLength,
                Pair(_DASH_LENGTH, "[dash, gap]"),
                SequenceNode,
            )
        ),
        None,
        "The length of each dash and of each gap, or [dash, gap]. [0, 0.2] gives dots.",
        "cells",
    )
    drawn: float = setting(
        FRACTION, 1, "The fraction of its length that shows. A track from 0 to 1 draws it on."
    )
    inset: float = optional_setting(
        LengthType(0, 1e6, usual=(0, 0.5), unit="cells"),
        0,
        "How far short of its first and last places the line stops, to leave their labels clear.",
        "cells",
    )

    @property
    def traits(self) -> Traits:
        return Traits(
            follows_reveal=False,
            follows_trail=False,
            reads_other_layers=False,
            reads_picture_under=False,
        )

    def fitted_to(self, simulation: Simulation) -> Self:
        for target in self.through:
            check_target(target, simulation, self.place("through"))
        return self

    @property
    def legend_symbol(self) -> Symbol:
        return Symbol(is_dashed=bool(self.dash), has_arrow=self.arrow != "none")

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        places = [complex(*target_point(target, context.run)) for target in self.through]
        course = _Course(places, self.curve)
        full_length = course.length - 2 * self.inset
        if full_length <= 0:
            fix = "use a smaller inset" if course.length else "give it two different places"
            context.notices.append(f"{self.path} has no length, so it is not drawn: {fix}")
        if full_length <= 0 or not (self.drawn and self.width):
            return
        start = self.inset
        end = start + self.drawn * full_length
        colour = self.color or context.theme.ink

        # Each head is its tip's distance and the way back from it. It is smaller on a short line.
        heads = {"end": [(end, -1)], "both": [(end, -1), (start, 1)], "none": []}[self.arrow]
        head_length = min(_HEAD_LENGTH * self.width, (end - start) / max(1, len(heads)))
        shaft_start = start + _NOTCH * head_length * (self.arrow == "both")
        shaft_end = end - _NOTCH * head_length * bool(heads)
        width = head_length / _HEAD_LENGTH if heads else self.width
        starts, ends = course.pieces(*self._dashes(shaft_start, shaft_end))
        strokes = Strokes.plain(starts, ends, colour, width)
        if heads:
            origin = course.at(end)
            figures = (
                _arrowhead(course.at(tip) - origin, course.at(tip + back * head_length) - origin)
                for tip, back in heads
            )
            outline = Outline(tuple(command for figure in figures for command in figure.commands))
            strokes = strokes._replace(
                head=Instances.of(outline, _as_points(np.array([origin])), 1.0, colour)
            )
        yield strokes

    def _dashes(self, start: float, end: float) -> tuple[Array, Array]:
        """Return the distances at which the dashes of a stretch start, and at which they end."""
        dash, gap = self.dash if isinstance(self.dash, tuple) else (self.dash or 0,) * 2
        if not gap:
            return np.array([start]), np.array([end])
        limits.DASHES.enforce((end - start) / (dash + gap), "use a longer dash", self.place("dash"))
        # A round end adds half the width, so each dash is drawn shorter to keep its length.
        starts = np.arange(start, end, dash + gap)
        drawn = max(dash - self.width, self.width / 1000)
        return starts, np.minimum(starts + drawn, end)


class _Course:
    """The whole of a line as a polyline, which is measured by the distance along it."""

    def __init__(self, places: list[complex], curve: float) -> None:
        legs = [_arc(start, end, curve) for start, end in pairwise(places) if start != end]
        self._corners = np.concatenate([places[:1], *legs])
        self._distances = np.cumsum(np.abs(np.diff(self._corners, prepend=places[0])))
        self.length = float(self._distances[-1])

    def at(self, distance: float) -> complex:
        """Return the point at a distance from the start."""
        return complex(np.interp(distance, self._distances, self._corners))

    def pieces(self, starts: Array, ends: Array) -> tuple[Array, Array]:
        """Return the first and last points of the straight pieces that cover some stretches."""
        cuts = np.unique(np.concatenate([starts, ends, self._distances]))
        middles = (cuts[:-1] + cuts[1:]) / 2
        # A piece is inside a stretch if more stretches have started by its middle than have ended.
        is_drawn = starts.searchsorted(middles) > ends.searchsorted(middles)
        points = _as_points(np.interp(cuts, self._distances, self._corners))
        return points[:-1][is_drawn], points[1:][is_drawn]


def _arc(start: complex, end: complex, curve: float) -> Array:
    """Return the points after `start` of a circular arc, whose height is `curve` half chords."""
    if abs(curve) < 1e-6:
        return np.array([end])
    sweep = -4 * math.atan(curve)
    angles = np.linspace(0, sweep, 2 + math.ceil(abs(sweep) * _PIECES_PER_RADIAN))[1:]
    # This is an arc of the unit circle, turned and scaled so that its chord is the leg.
    from_start = np.exp(1j * angles) - 1
    return np.asarray(start + from_start / from_start[-1] * (end - start))


def _arrowhead(tip: complex, back: complex) -> Outline:
    """Return a notched arrowhead, whose barbs are level with `back`."""
    side = (tip - back) * 1j * _HEAD_HALF_WIDTH / _HEAD_LENGTH
    corners = (tip, back + side, tip + _NOTCH * (back - tip), back - side)
    return Outline.polygon([(corner.real, corner.imag) for corner in corners])


def _as_points(numbers: Array) -> Array:
    return np.stack([numbers.real, numbers.imag], axis=1)
