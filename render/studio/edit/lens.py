"""Fits a panel's layers to a lens that has just been added, so that the game still shows."""

from __future__ import annotations

from render.base.errors import SceneError
from render.schema.nodes import is_null
from render.schema.value_type import Steps
from render.studio.edit import lists
from render.studio.edit.revision import Revision
from render.studio.trees import LAYER_LISTS, editable_layers, parts_inside
from render.style.layers.layer import Layer


def adapt_to_lens(revision: Revision, panel_steps: Steps) -> None:
    """Hide the layers that a lens cannot draw. If that leaves the board empty, add cells."""
    layers = editable_layers(revision.scene, panel_steps)
    for steps, layer in {**layers, **_other_layers_under_lens(revision, panel_steps)}.items():
        if not (layer.hidden or _suits_lens(layer)):
            lists.write_out(revision, steps[:-1])
            revision.assign((*steps, "hidden"), revision.new_node(True))
            revision.note(f"The lens cannot draw the {layer.mark} layer, so that is hidden.")
    visible = (layer for layer in layers.values() if not layer.hidden)
    if not any(layer.mark == "cells" and _suits_lens(layer) for layer in visible):
        list_steps = lists.list_for_new_items(revision, (*panel_steps, "layers"))
        order = lists.write_out(revision, list_steps)
        lists.rearrange(revision, list_steps, [revision.new_node({"mark": "cells"}), *order])
        revision.note("Added a layer of cells, for the lens to draw.")


def _other_layers_under_lens(revision: Revision, panel_steps: Steps) -> dict[Steps, Layer]:
    """Return a page's overlay, and the layers that are typed in the parts inside it."""
    page = revision.old_value(panel_steps)
    layers = {}
    for part_steps, part in ((panel_steps, page), *parts_inside(page, panel_steps)):
        for name in LAYER_LISTS:
            steps = (*part_steps, name)
            # A part that turns the lens off for itself may draw anything.
            lens = revision.node((*part_steps, "camera", "lens"))
            if revision.node(steps) and not (lens and is_null(lens)):
                count = len(lists.typed_items(revision, steps))
                for index, layer in enumerate(getattr(part, name)[:count]):
                    layers[*steps, index] = layer
    return layers


def _suits_lens(layer: Layer) -> bool:
    try:
        layer.check_under_lens()
    except SceneError:
        return False
    return True
