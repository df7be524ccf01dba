"""The keys for light and paper."""

from __future__ import annotations

from render.draw.picture import Group
from render.draw.viewport import Viewport
from render.schema.scalars import Number
from render.schema.sections import Section, setting
from render.schema.value_type import Affects
from render.style.layers import costs
from render.style.layers.costs import Workload


class Glow(Section):
    """Light that spreads from a layer. It suits thin lines on a nearly black ground."""

    radius: float = setting(
        Number(0, 1000, usual=(0, 2), unit="cells"),
        0.6,
        "Three Gaussian blurs of the layer have a σ of a quarter of this, this, and four times it.",
        "cells",
    )
    strength: float = setting(
        Number(0, 100, usual=(0, 4)),
        1,
        "This times their mean is added, in linear light.",
        affects=Affects.COLOUR,
    )

    def added_to(self, group: Group) -> Group:
        from render.draw.effects import glow

        if not (self.radius and self.strength and group.shapes):
            return group
        return group._replace(effects=(glow.GlowEffect(self.radius, self.strength),))

    def workload(self, view: Viewport) -> Workload:
        """Count the pixels of the coarse grid that the glow is blurred on."""
        coarseness = max(1, self.radius * view.cell_size / 12)
        pixels = view.box.width * view.box.height / coarseness**2
        yield costs.HALO_PIXEL, min(pixels, costs.MOST_HALO_PIXELS)


class Grain(Section):
    """Paper's texture over the whole picture. It keeps the mean colour, and holds still."""

    amount: float = setting(Number(0, 1, fraction=True, usual=(0, 1)), 0.3, "From 0 to 1.")
    size: float = setting(
        Number(0.0001, 0.2, fraction=True, usual=(0.001, 0.01)),
        "0.15%",
        "As a share of the shorter side, so that a draft and a print look alike.",
    )

    def group(self, group_id: str, view: Viewport, seed: int) -> Group:
        from render.draw.effects import grain

        effects = (grain.GrainEffect(self.amount, self.size, seed),) if self.amount else ()
        return Group(group_id, "grain", view, (), effects=effects)
