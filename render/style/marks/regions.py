from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Self

from render.base import limits
from render.base.cache import cached_method
from render.base.colour import Colour, Rgba
from render.base.lazy import Array, np
from render.draw.geometry import polygons
from render.draw.geometry.paths import Paths, Polylines, rounded
from render.draw.shapes import Fills, Lines, Shape
from render.schema.containers import Either, Nullable
from render.schema.lengths import LengthType, PageLength
from render.schema.nodes import Node, Scalar, word_of
from render.schema.scalars import Choice, Number
from render.schema.sections import InterpolatedRecord, Section, setting
from render.schema.value_type import Affects
from render.sim.run import Run, Simulation
from render.style.layers import costs
from render.style.layers.costs import Workload
from render.style.layers.data_layer import DataLayer
from render.style.layers.layer import (
    MarkContext,
)
from render.style.samples import TableSamples
from render.style.scales.channels import COLOUR_CHANNEL, WIDTH, Scale

_CONTOUR = "contour"
# In cells: how far the lines that stand for a round corner may stray from it.
_TOLERANCE = 0.002
_TOO_LARGE = "use a smaller board, or the mark cells"


class _HatchAngle(Either):
    def __init__(self) -> None:
        angle = Number(usual=(0, 0.5), unit="turns")
        super().__init__(angle, float, Choice("angle", (_CONTOUR,)), Scalar)
        self.noun = f"an angle, or {_CONTOUR}"

    def read(self, node: Node, where: str) -> float | str:
        value_type = self.rich if word_of(node).isalpha() else self.simple
        angle: float | str = value_type.read(node, where)
        return angle


class Edge(Section):
    """A line along the edge of each patch."""

    color: Colour | Scale | None = setting(
        Nullable(COLOUR_CHANNEL, "auto"),
        None,
        "auto suits the background; or, where the patch has color: none, it is the owner's.",
        affects=Affects.COLOUR,
    )
    width: float = setting(WIDTH, 0.12, "Half of it lies inside the edge.", "cells")


class Hatch(Section):
    """Lines in the patch's colour, in place of its fill."""

    spacing: float = setting(
        LengthType(0.01, 10_000, usual=(0.2, 3), unit="cells"), 0.5, "From line to line.", "cells"
    )
    width: float | None = setting(
        Nullable(WIDTH, "auto"), None, "auto is 0.4 of the spacing.", "cells"
    )
    angle: float | str = setting(
        _HatchAngle(), 0.125, "Counter-clockwise from level. contour repeats the edge inwards."
    )

    @property
    def line_width(self) -> float:
        return 0.4 * self.spacing if self.width is None else self.width


class RegionsMark(DataLayer):
    """One shape for each patch, with its holes. Fields are read on its lowest label."""

    outline: Edge | None = setting(
        Nullable(InterpolatedRecord(Edge, "width")), None, "A width in cells, or {color, width}."
    )
    inset: float = setting(
        LengthType(0, 10_000, usual=(0, 0.45), unit="cells"), 0, "Moves each edge inwards.", "cells"
    )
    round: float = setting(
        Number(0, 10_000, usual=(0, 1), unit="cells"),
        0,
        "The corners' radius, where their sides are long enough.",
        "cells",
    )
    hatch: Hatch | None = setting(
        Nullable(InterpolatedRecord(Hatch, "spacing")),
        None,
        "A spacing in cells, or {spacing, width, angle}.",
    )

    @property
    def _is_clear(self) -> bool:
        return isinstance(self.color, Colour) and not self.color.alpha

    def unused_settings(self) -> dict[str, str]:
        unused = super().unused_settings()
        if self._is_clear:
            unused["hatch"] = "it is drawn in the color, which is none"
        return unused

    def fitted_to(self, simulation: Simulation) -> Self:
        self._refuse_too_many(simulation.fewest_steps)
        if self._is_clear and self.outline and self.outline.color is None:
            natural = self.replace(color=None).with_default_colour().color
            return self.replace(outline=self.outline.replace(color=natural))
        return self.with_default_colour()

    def _refuse_too_many(self, squares: int) -> None:
        limits.REGION_SQUARES.enforce(squares, _TOO_LARGE, self.place("mark"))
        if self.hatch and not self.where and not isinstance(self.hatch.spacing, PageLength):
            self._refuse_too_much_hatching(self.hatch, squares)

    def _refuse_too_much_hatching(self, hatch: Hatch, squares: int) -> None:
        fix = "use a wider spacing, or a smaller board"
        limits.HATCHING.enforce(squares / hatch.spacing, fix, hatch.place("spacing"))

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
        shape = patches.shaped(self.inset, self.round)
        colours = self.colours(context.theme, context.run_samples.rows, patches.rows)
        if self.hatch and not self._is_clear:
            self._refuse_too_much_hatching(self.hatch, patches.squares)
            lines = shape.hatching(self.hatch)
            paths = Paths.of_lines(lines, closed=self.hatch.angle == _CONTOUR)
            yield from _stroked(paths, colours[np.unique(lines.figures)], self.hatch.line_width)
        elif not self._is_clear and shape.paths.figures:
            yield Fills(shape.paths, colours[shape.figures])
        if self.outline:
            edge = self.replace(color=self.outline.color)
            colours = edge.colours(
                context.theme, context.run_samples.rows, patches.rows[shape.figures]
            )
            yield from _stroked(shape.paths, colours, self.outline.width)


def _find_patches(table: TableSamples, shown: range, is_drawn: Array) -> _Patches:
    """Find the patches among the `shown` rows. A patch is kept if its lowest label `is_drawn`."""
    from render.sim.analysis.patches import patches_of

    run = table.run
    rows = table.first_visits(np.arange(shown.start, shown.stop))
    firsts = patches_of(run.table.cells[rows], run.owners[rows], run.lattice)
    lowest_rows = rows[firsts]
    is_chosen = is_drawn[lowest_rows]
    return _Patches(run, rows[is_chosen], lowest_rows[is_chosen])


def _stroked(paths: Paths, colours: Rgba, width: float) -> Iterator[Shape]:
    if paths.figures and width:
        yield Lines(paths, colours, width)


class _Patches:
    """`rows` are the table's, of each patch's lowest label."""

    def __init__(self, run: Run, square_rows: Array, lowest_rows: Array) -> None:
        from render.style.layers.outlines import rings_around

        self.squares = len(square_rows)
        self.rows, groups = np.unique(lowest_rows, return_inverse=True)
        self.rings = rings_around(run.table.cells[square_rows], groups, run.lattice)

    @cached_property
    def _areas(self) -> polygons.Geometries:
        return polygons.areas_of(self.rings, len(self.rows))

    @cached_method(1)
    def shaped(self, inset: float, radius: float) -> _Shaped:
        rings = polygons.rings_of(polygons.shrunk(self._areas, inset)) if inset else self.rings
        return _Shaped(rings, radius)


class _Shaped:
    """`figures` are the patches of which something is left."""

    def __init__(self, rings: Polylines, radius: float) -> None:
        self.radius = radius
        self.figures = np.unique(rings.figures)
        self.paths = rounded(rings, radius)

    @cached_property
    def _areas(self) -> polygons.Geometries:
        return polygons.areas_of(self.paths.flattened(_TOLERANCE), self.paths.figures)

    @cached_method(1)
    def hatching(self, hatch: Hatch) -> Polylines:
        """Return the lines of a hatch, which keep wholly inside the patches."""
        depth = hatch.line_width / 2
        if isinstance(hatch.angle, str):
            lines = polygons.contours(self._areas, depth, hatch.spacing, not self.radius)
        else:
            inner = polygons.shrunk(self._areas, depth, not self.radius)
            lines = polygons.hatched(inner, hatch.spacing, hatch.angle)
        return lines._replace(figures=self.figures[lines.figures])
