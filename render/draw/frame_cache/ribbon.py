"""The cache for a ribbon that holds still while its colours change.

Finding which pixels each arc covers is most of the work of drawing a ribbon. That is recorded once,
and each frame replays the recording with its own colours.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from render.base.lazy import np
from render.draw.frame_cache.group_cache import (
    DrawStep,
    Geometry,
    GroupCache,
    common_geometry,
    composite_group,
)
from render.draw.picture import Group, Picture, same
from render.draw.pixels import Pixels, to_words
from render.draw.projection.ribbons import ribbon_passes
from render.draw.projection.segments import project_instances
from render.draw.raster import cairo_context
from render.draw.raster.cairo_backend import RIBBON_ARCS
from render.draw.raster.rasteriser import Rasteriser
from render.draw.shapes import Ribbon

if TYPE_CHECKING:
    from render.draw.raster.compiled_backend import RibbonRecording

# The most fragments for each pixel of the page. With more, drawing afresh is as quick, and takes
# no memory.
_MOST_FRAGMENTS = 3


class RibbonCache(GroupCache):
    """Draws a ribbon of fixed geometry by replaying the pixels that it covers in new colours.

    Colours have a slight effect on coverage: where the colour changes at a corner, both arcs get
    round ends. Every frame takes these details from the sample with the most colours.
    """

    geometry: Geometry
    recording: RibbonRecording

    @classmethod
    def chosen(cls, samples: Sequence[Picture], index: int, rasteriser: Rasteriser) -> Self | None:
        record = rasteriser.ribbon_recorder()
        if record is None:
            return None
        groups = [sample.groups[index] for sample in samples if sample.groups[index].shapes]
        geometry = common_geometry(groups, _geometry)
        if geometry is None:
            return None
        ribbons = [ribbon for group in groups if (ribbon := group.only_shape(Ribbon))]
        passes = ribbon_passes(max(ribbons, key=_count_colours), groups[0].view, RIBBON_ARCS)
        cache = cls(samples[0], index, rasteriser)
        tile = cache.tile
        recording = record(passes, tile, _MOST_FRAGMENTS * tile.width * tile.height)
        if recording is None:
            return None
        cache.geometry = geometry
        cache.recording = recording
        return cache

    def begin(self, picture: Picture) -> DrawStep | None:
        group = picture.groups[self.index]
        ribbon = group.only_shape(Ribbon)
        if ribbon is None or not same(_geometry(group), self.geometry):
            return None
        colours = ribbon.arcs.colours
        heads = [project_instances(head, group.view) for head in ribbon.heads]
        # Casings and translucent items replace what they cover, so they need a layer of their own.
        is_translucent = colours[..., 3].min(initial=255) < 255 or cairo_context.is_translucent(
            heads
        )
        needs_layer = bool(ribbon.casing or is_translucent or not group.is_plain)

        def step(pixels: Pixels) -> None:
            layer = np.zeros_like(pixels) if needs_layer else pixels
            self.recording.replay(layer, colours)
            cairo_context.draw_replacing(cairo_context.context_on(layer), heads)
            if needs_layer:
                composite_group(pixels, layer, self.tile, group)

        return step


def _geometry(group: Group) -> Geometry | None:
    """Return the view and the whole of the group's ribbon, apart from colours and arrowheads."""
    ribbon = group.only_shape(Ribbon)
    if ribbon is None:
        return None
    return group.view, ribbon._replace(arcs=ribbon.arcs._replace(colours=np.zeros(0)), heads=())


def _count_colours(ribbon: Ribbon) -> int:
    return len(np.unique(to_words(ribbon.arcs.colours.copy())))
