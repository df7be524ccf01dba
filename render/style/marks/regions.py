"""The `regions` mark: one shape for each patch of squares, which is filled, hatched or outlined.

The work has three stages, and each is cached, so a film redoes only the stages that change.
`_Patches` traces the exact outlines, `_PatchShapes` holds them once they are inset and rounded, and
`_PatchShapes.hatching` fills them with lines.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Self

from render.base import limits
from render.base.cache import cached_method
from render.base.colour import Colour, Rgba
from render.base.lazy import Array, np
from render.draw.geometry import polygons
from render.draw.geometry.paths import Paths, Polylines, round_corners
from render.draw.shapes import Fills, Lines, Shape
from render.schema.containers import Either, ListOf, Nullable, Pair, WordOrNumber
from render.schema.lengths import LengthType, PageLength
from render.schema.nodes import MappingNode, Node, SequenceNode
from render.schema.scalars import Choice, Number
from render.schema.sections import InterpolatedRecord, Record, Section, setting
from render.schema.value_type import Affects, Assignment
from render.sim.run import Run, Simulation
from render.style.layers import costs
from render.style.layers.costs import Workload
from render.style.layers.data_layer import DataLayer
from render.style.layers.layer import MarkContext
from render.style.samples import TableSamples
from render.style.scales.channels import COLOUR_CHANNEL, WIDTH, NumberScale, Scale

_CONTOUR = "contour"
_ANGLE = Number(usual=(0, 0.5), unit="turns")
# How far the straight lines that stand for a round corner may stray from it, in cells.
_FLATTENING_TOLERANCE = 0.002


class AngleScale(NumberScale):
    """An angle of hatching that follows a field, so that each patch has its own."""

    range = setting(
        Pair(_ANGLE, "[from, to]"), [0.125, 0.375], "The angles at t = 0 and t = 1.", "turns"
    )


class _HatchAngleType(Either):
    """The value type of a hatch's angle: one angle, a list of them, or a scale."""

    def __init__(self) -> None:
        several = ListOf(_ANGLE, most=limits.HATCH_ANGLES)
        one = WordOrNumber(_ANGLE, float, Choice("angle", (_CONTOUR,)), f"an angle, {_CONTOUR}")
        constant = Either(one, float | str, several, SequenceNode)
        super().__init__(constant, float | str | tuple, Record(AngleScale), MappingNode)
        self.noun = f"an angle, a list of angles, {_CONTOUR}, or a mapping that follows a field"

    def assign_inside(self, node: Node, steps: Sequence[str], edit: Assignment, where: str) -> Node:
        if isinstance(node, SequenceNode) and steps[0].isdigit():
            return self.simple.assign(node, steps, edit, where)
        return super().assign_inside(node, steps, edit, where)


class Edge(Section):
    """A line along the edge of each patch."""

    color: Colour | Scale | None = setting(
        Nullable(COLOUR_CHANNEL, "auto"),
        None,
        "The colour of the outline. auto is dark or light, to suit the background. If the patches "
        "have color: none, auto is the colour that they would otherwise have.",
        affects=Affects.COLOUR,
    )
    width: float = setting(
        WIDTH, 0.12, "The width of the outline. Half of it lies inside the patch.", "cells"
    )


class Hatch(Section):
    """Lines that cover each patch in its own colour, in place of a solid fill."""

    spacing: float = setting(
        LengthType(0.01, 10_000, usual=(0.2, 3), unit="cells"),
        0.5,
        "The distance from one line of the hatching to the next.",
        "cells",
    )
    width: float | None = setting(
        Nullable(WIDTH, "auto"),
        None,
        "The width of each line of the hatching. auto is 0.4 of the spacing.",
        "cells",
    )
    angle: float | str | tuple[float, ...] | AngleScale = setting(
        _HatchAngleType(),
        0.125,
        "The angle of the lines, in turns counter-clockwise from horizontal. A list of angles "
        "gives cross-hatching. contour repeats the patch's edge inwards. An angle that follows a "
        "field is read once for each patch.",
    )

    @property
    def line_width(self) -> float:
        """The width of each line in cells, with `auto` worked out."""
        return 0.4 * self.spacing if self.width is None else self.width


class RegionsMark(DataLayer):
    """One shape, with its holes, for each patch of one owner's squares that join side to side.

    A patch's fields are read on its square with the lowest label.
    """

    outline: Edge | None = setting(
        Nullable(InterpolatedRecord(Edge, "width")),
        None,
        "A line along the edge of each patch: a width in cells, or {color, width}.",
    )
    inset: float = setting(
        LengthType(0, 10_000, usual=(0, 0.45), unit="cells"),
        0,
        "How far each edge is moved inwards, which opens gaps between the patches.",
        "cells",
    )
    round: float = setting(
        LengthType(0, 10_000, usual=(0, 1), unit="cells"),
        0,
        "The radius of the corners, wherever their sides are long enough for it.",
        "cells",
    )
    hatch: Hatch | None = setting(
        Nullable(InterpolatedRecord(Hatch, "spacing")),
        None,
        "Lines in place of a solid fill: a spacing in cells, or {spacing, width, angle}.",
    )

    @property
    def _is_transparent(self) -> bool:
        return isinstance(self.color, Colour) and not self.color.alpha

    def unused_settings(self) -> dict[str, str]:
        unused = super().unused_settings()
        if self._is_transparent:
            unused["hatch"] = "it is drawn in the color, which is none"
        return unused

    def fitted_to(self, simulation: Simulation) -> Self:
        self._refuse_too_many(simulation.fewest_steps)
        if self._is_transparent and self.outline and self.outline.color is None:
            # With no fill, the outline takes the colour that the fill would have had.
            default_colour = self.replace(color=None).with_default_colour().color
            return self.replace(outline=self.outline.replace(color=default_colour))
        return self.with_default_colour()

    def workload(self, context: MarkContext) -> Workload:
        self._refuse_too_many(context.run.steps)
        copies = 3 if self.round or self.inset or self.hatch else 1
        yield costs.TABLE_ROW, context.run.unbuilt_rows
        yield costs.TRACED_SQUARE, context.run.steps * copies

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        self._refuse_too_many(context.run.steps)
        table = context.run_samples.rows
        shown = range(context.rows.start, context.rows.stop)
        patches = context.cached(_find_patches, table, shown, self.is_drawn(table))
        if not len(patches.rows):
            return
        shaped = patches.shaped(self.inset, self.round)
        colours = self.colours(context.theme, table, patches.rows)

        if self.hatch and not self._is_transparent:
            _refuse_too_much_hatching(self.hatch, patches.square_count)
            angles = self.hatch.angle
            if isinstance(angles, AngleScale):
                of_patches = angles.values(table, context.theme)[patches.rows[shaped.remaining]]
                lines = shaped.hatching_by_patch(self.hatch, tuple(of_patches.tolist()))
            else:
                lines = shaped.hatching(self.hatch)
            paths = Paths.of_lines(lines, closed=self.hatch.angle == _CONTOUR)
            yield from _stroke(paths, colours[np.unique(lines.figures)], self.hatch.line_width)
        elif not self._is_transparent and shaped.paths.figures:
            yield Fills(shaped.paths, colours[shaped.remaining])

        if self.outline:
            outline_layer = self.replace(color=self.outline.color)
            colours = outline_layer.colours(context.theme, table, patches.rows[shaped.remaining])
            yield from _stroke(shaped.paths, colours, self.outline.width)

    def _refuse_too_many(self, squares: int) -> None:
        """Refuse a run with too many squares to trace, or to hatch."""
        fix = "use a smaller board, or the mark cells"
        limits.REGION_SQUARES.enforce(squares, fix, self.place("mark"))
        # Otherwise the length of the hatching is not known until the patches are drawn.
        if self.hatch and not self.where and not isinstance(self.hatch.spacing, PageLength):
            _refuse_too_much_hatching(self.hatch, squares)


def _refuse_too_much_hatching(hatch: Hatch, squares: int) -> None:
    fix = "use a wider spacing, or a smaller board"
    directions = len(hatch.angle) if isinstance(hatch.angle, tuple) else 1
    limits.HATCHING.enforce(directions * squares / hatch.spacing, fix, hatch.place("spacing"))


def _stroke(paths: Paths, colours: Rgba, width: float) -> Iterator[Shape]:
    """Yield the paths as lines, unless there would be nothing to see."""
    if paths.figures and width:
        yield Lines(paths, colours, width)


def _find_patches(table: TableSamples, shown: range, is_drawn: Array) -> _Patches:
    """Find the patches among the `shown` rows. A patch is kept if its lowest label `is_drawn`."""
    from render.sim.analysis.patches import patches_of

    run = table.run
    # These rows are in the order of their labels, so a patch's first row has its lowest label.
    rows = table.first_visits(np.arange(shown.start, shown.stop))
    first_in_patch = patches_of(run.table.cells[rows], run.owners[rows], run.lattice)
    lowest_rows = rows[first_in_patch]
    is_kept = is_drawn[lowest_rows]
    return _Patches(run, rows[is_kept], lowest_rows[is_kept])


class _Patches:
    """The exact outlines of some patches.

    `square_rows` has a row of the run's table for each square. `lowest_rows` says which patch each
    square is in, by the row of the patch's lowest label.
    """

    def __init__(self, run: Run, square_rows: Array, lowest_rows: Array) -> None:
        from render.style.layers.outlines import trace_outlines

        self.square_count = len(square_rows)
        # `rows` has one entry for each patch: the row on which the patch's fields are read.
        self.rows, patch_of_square = np.unique(lowest_rows, return_inverse=True)
        self.rings = trace_outlines(run.table.cells[square_rows], patch_of_square, run.lattice)

    @cached_property
    def _areas(self) -> polygons.Geometries:
        return polygons.areas_of(self.rings, len(self.rows))

    @cached_method(1)
    def shaped(self, inset: float, radius: float) -> _PatchShapes:
        """Return the patches with their edges moved inwards and their corners rounded, in cells."""
        rings = self.rings
        if inset:
            rings = polygons.rings_of(polygons.shrunk(self._areas, inset))
        return _PatchShapes(rings, radius)


class _PatchShapes:
    """The outlines of some patches as they are drawn, with corners of a given radius."""

    def __init__(self, rings: Polylines, radius: float) -> None:
        self.radius = radius
        # The index of each patch that is left, since an inset can shrink a patch to nothing.
        self.remaining = np.unique(rings.figures)
        self.paths = round_corners(rings, radius)

    @cached_property
    def _areas(self) -> polygons.Geometries:
        return polygons.areas_of(self.paths.flattened(_FLATTENING_TOLERANCE), self.paths.figures)

    @cached_method(1)
    def hatching(self, hatch: Hatch) -> Polylines:
        """Return the lines of a hatch that is the same in every patch."""
        if isinstance(hatch.angle, str):
            depth = hatch.line_width / 2
            lines = polygons.contours(self._areas, depth, hatch.spacing, not self.radius)
        else:
            inner = self._inner_areas(hatch.line_width)
            angles = np.atleast_1d(np.array(hatch.angle)).tolist()
            lines = _joined([polygons.hatched(inner, hatch.spacing, angle) for angle in angles])
        return lines._replace(figures=self.remaining[lines.figures])

    @cached_method(1)
    def hatching_by_patch(self, hatch: Hatch, angles: tuple[float, ...]) -> Polylines:
        """Return the lines of a hatch, with an angle for each patch that remains."""
        inner = self._inner_areas(hatch.line_width)
        lines = polygons.hatched(inner, hatch.spacing, np.array(angles))
        return lines._replace(figures=self.remaining[lines.figures])

    @cached_method(1)
    def _inner_areas(self, line_width: float) -> polygons.Geometries:
        """Return the areas in which lines of this width keep wholly inside the patches."""
        return polygons.shrunk(self._areas, line_width / 2, keeps_corners=not self.radius)


def _joined(several: Sequence[Polylines]) -> Polylines:
    """Return several sets of lines as one, with each figure's lines together."""
    if len(several) == 1:
        return several[0]
    lines = np.concatenate([polygons.shapely_lines(one) for one in several])
    figures = np.concatenate([one.figures for one in several])
    order = np.argsort(figures, kind="stable")
    joined = polygons.lines_of(lines[order])
    return joined._replace(figures=figures[order][joined.figures])
