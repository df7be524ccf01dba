"""A ribbon that holds still while its colours change: its fragments are found only once."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from render.base.jit import run_compiled
from render.base.lazy import np
from render.draw.frame_cache.group_cache import GroupCache, Step, composite_group
from render.draw.picture import Group, Picture, same
from render.draw.pixels import Pixels, to_words
from render.draw.projection.ribbons import passes_of
from render.draw.projection.segments import project_instances
from render.draw.raster import cairo_context
from render.draw.raster.cairo_backend import RIBBON_ARCS
from render.draw.shapes import Ribbon

if TYPE_CHECKING:
    from render.draw.kernels.arcs import ArcFragments

# For each pixel of the page. With more, drawing afresh is as quick, and takes no memory.
_MOST_FRAGMENTS = 3


def _ribbon(group: Group) -> Ribbon | None:
    match group.shapes:
        case (Ribbon() as ribbon,):
            return ribbon
    return None


def _geometry(group: Group) -> tuple[object, ...] | None:
    own = _ribbon(group)
    return own and (group.view, own.casing, own.arcs._replace(colours=np.zeros(0)))


class RibbonCache(GroupCache):
    geometry: object
    fragments: ArcFragments

    @classmethod
    def chosen(cls, samples: Sequence[Picture], index: int, is_compiled: bool) -> Self | None:
        groups = [sample.groups[index] for sample in samples if sample.groups[index].shapes]
        geometries = list(map(_geometry, groups))
        if len(groups) < 2 or not all(own and same(own, geometries[0]) for own in geometries):
            return None
        if not is_compiled:
            return None
        from render.draw.raster.compiled_ribbons import fragments_of

        # Where the colour changes at a corner, its two ends are round.
        ribbons = filter(None, map(_ribbon, groups))
        ribbon = max(ribbons, key=lambda own: len(np.unique(to_words(own.arcs.colours.copy()))))
        passes = passes_of(ribbon, groups[0].view, RIBBON_ARCS)
        cache = cls(samples[0], index, is_compiled)
        found = fragments_of(
            passes, cache.tile, _MOST_FRAGMENTS * cache.tile.width * cache.tile.height
        )
        if found is None:
            return None
        cache.geometry = geometries[0]
        cache.fragments = found._replace(arcs=passes.rows.astype(np.uint32)[found.arcs])
        return cache

    def begin(self, picture: Picture) -> Step | None:
        from render.draw.kernels.arcs import replay

        group = picture.groups[self.index]
        ribbon = _ribbon(group)
        if ribbon is None or not same(_geometry(group), self.geometry):
            return None
        colours = np.concatenate([ribbon.arcs.colours, np.zeros((1, 2, 4), np.uint8)])
        heads = [project_instances(head, group.view) for head in ribbon.heads]
        is_solid = not ribbon.casing and colours[:-1, :, 3].min(initial=255) == 255
        is_plain = group.opacity == 1 and group.blend == "normal" and not group.clip

        def step(pixels: Pixels) -> None:
            layer = pixels if is_solid and is_plain else np.zeros_like(pixels)
            run_compiled(replay, to_words(layer).reshape(-1), self.fragments, to_words(colours))
            cairo_context.replace_with(cairo_context.context_on(layer), heads)
            if layer is not pixels:
                composite_group(pixels, layer, self.tile, group)

        return step
