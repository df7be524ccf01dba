"""The `fill` mark: the area that a walk encloses, in a flat colour or shaded by a field."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Self

from render.base import limits
from render.base.colour import Colour, Rgba
from render.base.lattices import Points
from render.base.lazy import np
from render.draw.geometry.curve import Bend, Curve
from render.draw.geometry.paths import CLOSE, Paths
from render.draw.shapes import Fills, Shape
from render.schema.containers import Nullable
from render.schema.scalars import Choice
from render.schema.sections import setting
from render.schema.value_type import Affects
from render.sim.run import Simulation
from render.style.layers import costs
from render.style.layers.costs import Workload
from render.style.layers.layer import Layer, MarkContext, TableUse, Traits, require_moves
from render.style.marks.path import SHORTEST_LINE, curve_setting, smooth_setting
from render.style.samples import Samples
from render.style.scales.channels import COLOUR_CHANNEL, ColourScale, PictureColour
from render.style.scales.fields import plane_fields

# A smooth scale is looked up in a table of this many colours, since it is read at every pixel.
_SHADES = 4096


class FillMark(Layer):
    """The area inside a walk, once a straight line has joined its end back to its start."""

    color: Colour | ColourScale | PictureColour | None = setting(
        Nullable(COLOUR_CHANNEL, "auto"),
        None,
        "The colour of the fill. It can follow the fields of a position, such as euclidean, or a "
        "picture that is the scene's data. auto is dark or light, to suit the background.",
        affects=Affects.COLOUR,
    )
    inside: str = setting(
        Choice("rule", ("even-odd", "winding"), {"evenodd": "even-odd", "nonzero": "winding"}),
        "even-odd",
        "The rule for what is inside. even-odd switches between inside and outside at every line. "
        "winding fills everything that the walk goes around.",
    )
    smooth: float = smooth_setting()
    curve: float = curve_setting()

    @property
    def traits(self) -> Traits:
        is_shaded = any(not scale.steps for scale in self.scales.values())
        return Traits(walker_rank=1, table_use=TableUse.ALWAYS, has_gradients=is_shaded)

    def fitted_to(self, simulation: Simulation) -> Self:
        require_moves(self, "the fill mark")
        allowed = plane_fields()
        for scale in self.scales.values():
            of_picture = ["data"] if scale.picture else []
            if refused := scale.by.names.difference(allowed, of_picture):
                cause = f"a fill lies between the squares, where there is no {min(refused)}"
                raise scale.error("by", cause, f"use {', '.join(allowed)} or noise of those")
        return self

    def workload(self, context: MarkContext) -> Workload:
        arcs_per_move = 3 if self.curve else 1
        yield costs.ARC, context.run.steps * arcs_per_move
        if self.scales and context.view.is_vector:
            yield costs.EMBEDDED_PIXEL, context.view.box.width * context.view.box.height

    def shapes(self, context: MarkContext) -> Iterator[Shape]:
        colour = self._faintest_colour(context)
        for route, first, last in context.shown_routes():
            if last - first <= SHORTEST_LINE:
                continue
            if context.view.is_vector:
                limits.VECTOR_MOVES.enforce(last - first, "use png or tiff", self.place("mark"))
            curve = route.bent(Bend(self.smooth, self.curve))
            yield Fills(
                _closed_path(curve, first, last),
                np.array([colour], np.uint8),
                even_odd=self.inside == "even-odd",
                shading=self._shading(context),
            )

    def _faintest_colour(self, context: MarkContext) -> Colour:
        """Return the flat colour, or the most transparent of a scale's colours."""
        if isinstance(self.color, ColourScale):
            shades = self.color.colours_at(np.linspace(0, 1, _SHADES), context.theme)
            return Colour(*shades[shades[:, 3].argmin()].tolist())
        return self.color if isinstance(self.color, Colour) else context.theme.ink

    def _shading(self, context: MarkContext) -> Callable[[Points], Rgba] | None:
        """Return a function from points of the plane to colours, or None for a flat colour."""
        scale = self.color
        if isinstance(scale, PictureColour):
            return lambda points: scale.values(Samples(context.run.lattice, points), context.theme)
        if not isinstance(scale, ColourScale):
            return None
        field = scale.replace(at="along").field
        to_t = scale.t_function(context.run_samples.rows)
        last_index = (scale.steps or _SHADES) - 1
        shades = scale.colours_at(np.arange(last_index + 1) / last_index, context.theme)

        def shading(points: Points) -> Rgba:
            values = field.values(Samples(context.run.lattice, points), scale.place("by"))
            nearest = (to_t(values) * last_index + 0.5).astype(np.intp)
            return np.asarray(shades.take(nearest, axis=0))

        return shading


def _closed_path(curve: Curve, first: float, last: float) -> Paths:
    """Return one closed figure that follows a curve from its move `first` to its move `last`."""
    arcs = curve.arcs(curve.knots(first, last))
    is_first_arc = np.arange(len(arcs)) == 0
    verbs, points, _ = Paths.of_arcs(arcs, is_first_arc)
    verbs = np.append(verbs, CLOSE)
    return Paths(verbs, np.concatenate([points, points[:1]]), np.array([0, len(verbs)]))
