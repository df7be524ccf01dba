"""Looks: a ground and some layers, put on the user's own walk or game."""

from __future__ import annotations

from functools import cache
from pathlib import Path

from render.base.errors import SceneError
from render.scene.panel import Panel
from render.schema.colours import ColourType
from render.schema.nodes import MappingNode, Node, SequenceNode
from render.schema.yaml_reader import read_yaml
from render.sim.run import Feature
from render.studio.edit.revision import Revision
from render.studio.trees import Steps, at
from render.style.scales.channels import palette_for


@cache
def _looks() -> Node | None:
    path = Path(__file__).with_suffix(".yaml")
    return read_yaml(path.read_text(encoding="utf-8"), str(path))


def looks_for(panel: Panel) -> dict[str, Node]:
    own = at(_looks(), ("walk" if panel.simulation.offers(Feature.MOVES) else "game",))
    assert isinstance(own, MappingNode)
    return {key.text: look for key, look in own.entries.values()}


def dress(revision: Revision, listed: Steps, name: str) -> list[int | Node]:
    """Change the ground, and give the new layers, with the indices of those that stay."""
    holder = listed[:-1]
    panel: Panel = revision.was(holder)
    if name not in looks_for(panel):
        raise SceneError("there is no such look for this kind of game")
    look = revision.stamped(looks_for(panel)[name])
    for key in ("background", "grain"):
        steps = (*holder, "canvas", key)
        if (value := at(look, ("canvas", key))) or at(revision.tree, steps):
            revision.put(steps, value)
    _keep_words_legible(revision, holder, at(look, ("canvas", "background")))
    layers = at(look, ("layers",))
    assert isinstance(layers, SequenceNode)
    return [
        *layers.items,
        *(row for row, own in enumerate(panel.layers) if not own.traits.is_on_board),
    ]


def _keep_words_legible(revision: Revision, holder: Steps, ground: Node | None) -> None:
    assert ground is not None
    panel = revision.was(holder)
    if palette_for(ColourType().read(ground, "")) == palette_for(panel.canvas.background):
        return
    for name in ("layers", "overlay"):
        for row, layer in enumerate(getattr(panel, name, ())):
            steps = (*holder, name, row, "color")
            if not layer.traits.is_on_board and at(revision.tree, steps):
                revision.put(steps, None)
                revision.note("The words take their colour from the new ground.")
