"""Looks: ready-made backgrounds and layers from looks.yaml, put on the user's own simulation."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from render.base.errors import SceneError
from render.scene.panel import LAYER, Panel
from render.schema.colours import ColourType
from render.schema.nodes import MappingNode, Node, SequenceNode
from render.schema.value_type import Steps
from render.schema.yaml_reader import read_yaml
from render.sim.run import Feature
from render.studio.edit.revision import Revision
from render.studio.trees import LAYER_LISTS, node_at, parts_inside
from render.style.layers.layer import bind
from render.style.scales.channels import palette_for


@cache
def _looks_file() -> MappingNode:
    path = Path(__file__).with_suffix(".yaml")
    tree = read_yaml(path.read_text(encoding="utf-8"), str(path))
    assert isinstance(tree, MappingNode)
    return tree


def looks_for(panel: Panel) -> dict[str, Node]:
    """Return the looks that suit a panel's simulation, by name."""
    headings = [feature.value for feature in Feature if panel.simulation.offers(feature)]
    groups = (_looks_file().get(heading) for heading in (*headings, "other"))
    looks = next(group for group in groups if isinstance(group, MappingNode))
    return {key.text: look for key, look in looks.entries.values()}


def apply_look(revision: Revision, panel_steps: Steps, name: str) -> tuple[Node, ...]:
    """Give a panel a look's background and grain, and return the look's layers for it to draw."""
    looks = looks_for(revision.old_value(panel_steps))
    if name not in looks:
        raise SceneError("there is no such look for this kind of game")
    look = revision.located(looks[name])
    for setting in ("background", "grain"):
        steps = (*panel_steps, "canvas", setting)
        value = node_at(look, ("canvas", setting))
        if value or revision.node(steps):
            revision.put(steps, value)
    background = node_at(look, ("canvas", "background"))
    layers = node_at(look, ("layers",))
    assert background is not None and isinstance(layers, SequenceNode)
    _keep_text_legible(revision, panel_steps, background)
    _remove_unsuitable_lens(revision, panel_steps, layers.items)
    return layers.items


def _remove_unsuitable_lens(revision: Revision, panel_steps: Steps, layers: Sequence[Node]) -> None:
    """Remove a panel's lens if it cannot draw a look's layers, which would otherwise be lost."""
    panel: Panel = revision.old_value(panel_steps)
    if panel.camera.lens is None:
        return
    try:
        for layer in layers:
            bind(LAYER.read(layer, "layers"), panel.simulation, panel.seed).check_under_lens()
    except SceneError as error:
        revision.put((*panel_steps, "camera", "lens"), None)
        revision.note(f"Removed the lens: {error.cause}.")


def _keep_text_legible(revision: Revision, panel_steps: Steps, background: Node) -> None:
    """If the background goes from dark to light or back, make the colours of text automatic."""
    panel: Panel = revision.old_value(panel_steps)
    if palette_for(ColourType().read(background, "")) == palette_for(panel.canvas.background):
        return
    lists = [(*panel_steps, name) for name in LAYER_LISTS if name in panel.settings]
    for steps, part in parts_inside(panel, panel_steps):
        inherits_background = part.canvas.places.get("background") in (
            None,
            panel.canvas.places.get("background"),
        )
        if inherits_background:
            lists.append((*steps, "add_layers"))
    for list_steps in lists:
        for index, layer in enumerate(revision.old_value(list_steps)):
            colour = (*list_steps, index, "color")
            if not layer.traits.is_on_board and revision.node(colour):
                revision.put(colour, None)
                revision.note("The words take their colour from the new background.")
