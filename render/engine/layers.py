"""Turns layers into the groups of a picture, and reuses a film's groups while they hold still."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from render.base.named_tuple import NamedTuple
from render.draw.picture import Group, Picture, same
from render.draw.shapes import Outline, Shape
from render.engine.repetition import NO_REPETITION, Repetition
from render.style.layers import costs
from render.style.layers.costs import Workload
from render.style.layers.layer import Layer, MarkContext
from render.style.layers.visibility import Instant, ShotSpan
from render.style.scales.channels import Scale
from render.style.scales.fields import FIELDS


class _Drawn(NamedTuple):
    """A layer's group, before and after a symmetry or a wrap repeats it."""

    original: Group
    repeated: Group


class LayerRenderer:
    """Asks the layers of one shot for their shapes, frame after frame."""

    def __init__(self, span: ShotSpan) -> None:
        self._span = span
        # For each group's id: all that its last group was made from, and that group.
        self._latest: dict[str, tuple[object, _Drawn]] = {}

    def draw(
        self,
        picture: Picture,
        layers: Sequence[Layer],
        context: MarkContext,
        now: Instant | None,
        id_prefix: str,
        clip: Outline | None = None,
        repetition: Repetition = NO_REPETITION,
    ) -> Picture:
        """Return `picture` with a group on top for each layer that is not hidden.

        A group's id is `id_prefix` and the layer's index. `clip` cuts the layers on the board.
        """
        # A layer that is copied reads the originals under it, which its copies then match.
        originals = picture
        for index, layer in enumerate(layers):
            if layer.hidden:
                continue
            layer_context = context_for(layer, context)
            own = repetition.for_layer(layer)
            under = originals if own.repeats and own == repetition else picture
            layer_context = layer_context._replace(group_id=f"{id_prefix}.{index}", under=under)
            original, group = self._group(layer, layer_context, now, own)
            originals = originals.with_group(original)
            if clip and layer.traits.is_on_board:
                group = group._replace(clip=clip)
            picture = picture.with_group(group)
        return picture

    def _group(
        self, layer: Layer, context: MarkContext, now: Instant | None, repetition: Repetition
    ) -> _Drawn:
        presence = layer.visibility.presence(now, self._span)
        if now is None:
            return _new_groups(layer, context, presence, repetition)
        inputs = (layer, presence, repetition, _what_it_reads(layer, context))
        earlier_inputs, group = self._latest.get(context.group_id, (None, None))
        if group is None or not same(earlier_inputs, inputs):
            group = _new_groups(layer, context, presence, repetition)
        self._latest[context.group_id] = inputs, group
        return group


def context_for(layer: Layer, panel_context: MarkContext) -> MarkContext:
    """Return a panel's context with one layer's own reveal and trail, and no notices yet."""
    return panel_context._replace(
        notices=[],
        reveal=layer.reveal or panel_context.reveal,
        trail=layer.trail or panel_context.trail,
    )


def layer_workload(layer: Layer, context: MarkContext, repetition: Repetition) -> Workload:
    """Count what drawing a layer holds in memory, with its copies, its glow and its blend."""
    if not _opacity(layer):
        return
    _refuse_limited_fields(layer, context.run.steps)
    own = repetition.for_layer(layer)
    yield from own.workload(layer.workload(own.context_of_original(layer, context)))
    if layer.glow:
        yield from layer.glow.workload(context.view)
    page = context.under.page
    if page.is_vector and (layer.glow or layer.blend == "add"):
        yield costs.EMBEDDED_PIXEL, page.width * page.height


def _refuse_limited_fields(layer: Layer, steps: int) -> None:
    """Refuse a run that is too large for a field of the layer, before its table is built."""
    for name in layer.fields:
        if limit := FIELDS[name].limit:
            fix = f"use a smaller board, or leave out the field {name}"
            limit.enforce(steps, fix, layer.place())


def _opacity(layer: Layer) -> float:
    """Return the opacity of a layer as a whole. One that follows a field is in its colours."""
    opacity = 1 if isinstance(layer.opacity, Scale) else layer.opacity
    return opacity * layer.traits.alpha


def _new_groups(
    layer: Layer, context: MarkContext, presence: float, repetition: Repetition
) -> _Drawn:
    original = _new_group(layer, repetition.context_of_original(layer, context), presence)
    notices = (*original.notices, *repetition.notices(layer, context))
    original = original._replace(view=context.view, notices=notices)
    return _Drawn(original, repetition.repeated(original, layer))


def _new_group(layer: Layer, context: MarkContext, presence: float) -> Group:
    if context.view.lens:
        layer.check_under_lens()  # A track may have changed either since the scene was checked.
    opacity = _opacity(layer) * presence
    shapes = tuple(layer.shapes(context)) if opacity else ()
    group = Group(
        id=context.group_id,
        name=layer.name or layer.mark,
        view=context.view,
        shapes=shapes,
        opacity=opacity,
        blend=layer.blend,
        notices=tuple(context.notices),
        pen_advice=layer.pen_advice if context.under.page.pen else "",
    )
    if not (layer.glow and shapes):
        return group
    return layer.glow.apply_to(group, _source_of_light(layer, context))


def _source_of_light(layer: Layer, context: MarkContext) -> tuple[Shape, ...]:
    """Return the shapes that a layer's glow comes from, or () if those are the ones it shows.

    A layer on the page, such as axes, may widen its hairlines to a pixel. A vector file keeps their
    true width, but its glow is made of pixels, and should be as bright as a PNG's.
    """
    if layer.traits.is_on_board or not context.view.is_vector:
        return ()
    in_pixels = context._replace(view=context.view._replace(is_vector=False), notices=[])
    return tuple(layer.shapes(in_pixels))


def _what_it_reads(layer: Layer, context: MarkContext) -> MarkContext:
    """Return the whole context, less only what the layer's traits say that it never reads."""
    traits = layer.traits
    unread: dict[str, Any] = {"notices": []}
    if not traits.reads_other_layers:
        # A layer that reads others may depend on their reveal, even if it ignores its own.
        unread |= {"layers": (), "callout_shifts": (), **dict.fromkeys(traits.ignored_settings)}
    if not traits.reads_picture_under:
        unread["under"] = context.under._replace(groups=())
    return context._replace(**unread)
