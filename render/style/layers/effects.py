"""The settings of a layer's glow and of the canvas's grain. `render.draw.effects` draws them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from render.draw.viewport import Viewport
from render.schema.lengths import LengthType
from render.schema.scalars import Number
from render.schema.sections import Section, setting
from render.schema.value_type import Affects
from render.style.layers import costs
from render.style.layers.costs import Workload

if TYPE_CHECKING:
    from render.draw.picture import Drawable, Group


class Glow(Section):
    """Light that spreads from a layer. It suits thin lines on a nearly black background."""

    radius: float = setting(
        LengthType(0, 1000, usual=(0, 2), unit="cells"),
        0.6,
        "How far the light spreads. The layer is given three Gaussian blurs, with a σ of a quarter "
        "of the radius, the radius, and four times the radius.",
        "cells",
    )
    strength: float = setting(
        Number(0, 100, usual=(0, 4)),
        1,
        "How bright the glow is. The mean of the three blurs is multiplied by this number, and "
        "added in linear light.",
        affects=Affects.COLOUR,
    )

    def apply_to(self, group: Group, source: tuple[Drawable, ...] = ()) -> Group:
        """Return a layer's group of shapes with this glow as its effect, if the glow would show.

        The light comes from the shapes in `source`, or else from the group's own.
        """
        from render.draw.effects import glow

        if not (self.radius and self.strength and group.shapes):
            return group
        return group._replace(effects=(glow.GlowEffect(self.radius, self.strength, source),))

    def workload(self, view: Viewport) -> Workload:
        """Count the pixels of the coarse grid that the glow is blurred on."""
        coarseness = max(1, self.radius * view.cell_size / 12)
        pixels = view.box.width * view.box.height / coarseness**2
        yield costs.HALO_PIXEL, min(pixels, costs.MOST_HALO_PIXELS)


class Grain(Section):
    """A paper texture over the whole picture. It keeps the mean colour, and does not flicker."""

    amount: float = setting(
        Number(0, 1, fraction=True, usual=(0, 1)), 0.3, "The strength of the grain, from 0 to 1."
    )
    size: float = setting(
        LengthType(0.0001, 0.2, fraction=True, usual=(0.001, 0.01)),
        "0.15%",
        "The size of the grain. It is a fraction of the page's shorter side, so that a draft and a "
        "print look alike.",
    )

    def group(self, group_id: str, view: Viewport, seed: int, drop: float | None) -> Group:
        """Return a group with no shapes, whose effect adds the grain to all that is under it.

        `drop` is as in `Canvas`.
        """
        from render.draw.effects import grain
        from render.draw.picture import Group

        effect = grain.GrainEffect(self.amount, self.size, seed, drop)
        return Group(group_id, "grain", view, (), effects=(effect,) if self.amount else ())
