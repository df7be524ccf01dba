from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Self

from render.base import limits
from render.base.colour import Colour, Rgba
from render.base.lattices import Points
from render.base.lazy import np
from render.draw.geometry.curve import Bend
from render.draw.geometry.paths import CLOSE, Paths
from render.draw.shapes import Fills, Shape
from render.schema.containers import Nullable
from render.schema.scalars import Choice
from render.schema.sections import setting
from render.schema.value_type import Affects
from render.sim.run import Simulation
from render.style.layers import costs
from render.style.layers.costs import Workload
from render.style.layers.layer import (
    Layer,
    MarkContext,
    TableUse,
    Traits,
    require_moves,
)
from render.style.marks.path import SHORTEST, curve_setting, smooth_setting
from render.style.samples import Samples
from render.style.scales.channels import COLOUR_CHANNEL, ColourScale
from render.style.scales.fields import positional_fields

_SHADES = 4096


class FillMark(Layer):
    """The inside of the walk, once a straight line has closed it from its end to its start."""

    color: Colour | ColourScale | None = setting(
        Nullable(COLOUR_CHANNEL, "auto"),
        None,
        "auto suits the background. It can follow the fields of a position, such as euclidean.",
        affects=Affects.COLOUR,
    )
    inside: str = setting(
        Choice("rule", ("even-odd", "winding"), {"evenodd": "even-odd", "nonzero": "winding"}),
        "even-odd",
        "even-odd changes at every line. winding is all that the walk goes round.",
    )
    smooth: float = smooth_setting()
    curve: float = curve_setting()

    @property
    def traits(self) -> Traits:
        is_shaded = any(not scale.steps for scale in self.scales.values())
        return Traits(walker_rank=1, table_use=TableUse.ALWAYS, has_gradients=is_shaded)

    def fitted_to(self, simulation: Simulation) -> Self:
        require_moves(self, "the fill mark")
        allowed = positional_fields()
        for scale in self.scales.values():
            for name in sorted(scale.by.names.difference(allowed)):
                cause = f"a fill lies between the squares, where there is no {name}"
                raise scale.error("by", cause, f"use {', '.join(allowed)} or noise of those")
        return self

    def workload(self, context: MarkContext) -> Workload:
        yield costs.ARC, context.run.steps * (3 if self.curve else 1)
        if self.scales and context.view.is_vector:
            yield costs.EMBEDDED_PIXEL, context.view.box.width * context.view.box.height

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        colour = self.color if isinstance(self.color, Colour) else context.theme.ink
        for route, first, last in context.shown_routes():
            if last - first <= SHORTEST:
                continue
            if context.view.is_vector:
                limits.VECTOR_MOVES.enforce(last - first, "use png or tiff", self.place("mark"))
            curve = route.bent(Bend(self.smooth, self.curve))
            arcs = curve.arcs(curve.knots(first, last))
            verbs, points, _ = Paths.of_arcs(arcs, np.arange(len(arcs)) == 0)
            closed = Paths(
                np.append(verbs, CLOSE),
                np.concatenate([points, points[:1]]),
                np.array([0, len(verbs) + 1]),
            )
            colours = np.array([colour], np.uint8)
            yield Fills(closed, colours, self.inside == "even-odd", self._shading(context))

    def _shading(self, context: MarkContext) -> Callable[[Points], Rgba] | None:
        scale = self.color
        if not isinstance(scale, ColourScale):
            return None
        to_t = scale.to_t(context.run_samples.rows)
        last = (scale.steps or _SHADES) - 1
        shades = scale.colours_at(np.arange(last + 1) / last, context.theme)

        def shading(points: Points) -> Rgba:
            values = scale.field.values(Samples(context.run.lattice, points), scale.place("by"))
            return np.asarray(shades.take((to_t(values) * last + 0.5).astype(np.intp), axis=0))

        return shading
