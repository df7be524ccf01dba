"""Fits a panel's layers to a lens that has just been added, so that the game still shows."""

from __future__ import annotations

from render.base.errors import SceneError
from render.schema.value_type import Steps
from render.studio.edit import lists
from render.studio.edit.revision import Revision
from render.studio.trees import editable_layers


def adapt_to_lens(revision: Revision, panel_steps: Steps) -> None:
    """Hide the layers that a lens cannot draw. If that leaves the board empty, add cells."""
    layers = editable_layers(revision.scene, panel_steps)
    is_board_drawn = False
    for steps, layer in layers.items():
        if layer.hidden:
            continue
        try:
            layer.check_under_lens()
            is_board_drawn = is_board_drawn or layer.mark == "cells"
        except SceneError:
            lists.write_out(revision, steps[:-1])
            revision.assign((*steps, "hidden"), revision.new_node(True))
            revision.note(f"The lens cannot draw the {layer.mark} layer, so that is hidden.")
    if not is_board_drawn:
        list_steps = lists.list_for_new_items(revision, (*panel_steps, "layers"))
        order = lists.write_out(revision, list_steps)
        lists.rearrange(revision, list_steps, [revision.new_node({"mark": "cells"}), *order])
        revision.note("Added a layer of cells, for the lens to draw.")
