"""Looks: ready-made backgrounds and layers from looks.yaml, put on the user's own simulation."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from functools import cache
from pathlib import Path

from render.base.errors import SceneError
from render.scene.panel import LAYER, Panel
from render.schema.colours import ColourType
from render.schema.nodes import MappingNode, Node, SequenceNode
from render.schema.value_type import Steps
from render.schema.yaml_reader import read_yaml
from render.sim.run import Feature
from render.studio.edit import lists
from render.studio.edit.repair import repair
from render.studio.edit.revision import EditRequest, Revision, StartRevision
from render.studio.trees import LAYER_LISTS, descendants, enclosing_part, node_at, parts_inside
from render.style.data_picture import DataPicture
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
    looks = next(filter(None, map(_looks_under, (*headings, "other"))))
    if isinstance(panel.data, DataPicture) and panel.simulation.offers(Feature.MOVES):
        return _looks_under("portraits") | looks
    return looks


def _looks_under(heading: str) -> dict[str, Node]:
    group = _looks_file().get(heading)
    if not isinstance(group, MappingNode):
        return {}
    return {key.text: look for key, look in group.entries.values()}


def set_look(start: StartRevision, list_steps: Steps, edit: EditRequest) -> Revision:
    """Replace a panel's background, and its layers on the board. Text and the like stay on top.

    No keyframe is ever lost. A look's layer takes over the tracks of the old layer that has its
    mark. If it cannot take them all, the layers that have tracks are kept, and hidden.
    """
    name = str(edit["look"])
    for keeps_animated in (False, True):
        revision = start(enclosing_part(list_steps))
        track_count = len(_track_paths(revision))
        _replace_layers(revision, list_steps, name, keeps_animated)
        repair(revision)
        if len(_track_paths(revision)) >= track_count:
            return revision
    raise SceneError("this look would delete keyframes", "remove those keyframes first")


def _track_paths(revision: Revision) -> list[str]:
    """Return the path of every track of the scene and its shots, as typed."""
    found = descendants(revision.tree)
    return [str(steps[-1]) for steps, _, _ in found if steps[-2:-1] == ("tracks",)]


def _replace_layers(revision: Revision, list_steps: Steps, name: str, keeps_animated: bool) -> None:
    panel_steps = list_steps[:-1]

    def kept_indices(steps: Steps) -> list[int | Node]:
        kept: list[int | Node] = []
        count = len(lists.write_out(revision, steps))
        for index, layer in enumerate(revision.old_value(steps)[:count]):
            if not layer.traits.is_on_board:
                kept.append(index)
            elif keeps_animated and _has_tracks(revision, steps, index):
                kept.append(index)
                revision.assign((*steps, index, "hidden"), revision.new_node(True))
                revision.note(
                    f"The old {layer.mark} layer has keyframes that this look cannot use, so it is "
                    "hidden and not removed."
                )
        return kept

    kept = kept_indices(list_steps)
    new_layers = _apply_canvas(revision, panel_steps, name)
    added_steps = (*panel_steps, "add_layers")
    if revision.node(added_steps):
        lists.rearrange(revision, added_steps, kept_indices(added_steps))
    lists.rearrange(revision, list_steps, [*new_layers, *kept])


def _has_tracks(revision: Revision, list_steps: Steps, index: int) -> bool:
    """Return whether removing a layer would remove any track, by trying it on a copy."""
    trial = copy(revision)
    trial.notes = []
    others = [other for other in lists.write_out(trial, list_steps) if other != index]
    lists.rearrange(trial, list_steps, others)
    return len(_track_paths(trial)) < len(_track_paths(revision))


def _apply_canvas(revision: Revision, panel_steps: Steps, name: str) -> tuple[Node, ...]:
    """Give a panel a look's background and grain, and return the look's layers for it to draw."""
    looks = looks_for(revision.old_value(panel_steps))
    if name not in looks:
        raise SceneError("there is no such look for this kind of game")
    look = revision.located(looks[name])
    for setting in ("background", "grain"):
        steps = (*panel_steps, "canvas", setting)
        value = node_at(look, ("canvas", setting))
        is_tracked = any(f"canvas.{setting}" in path for path in _track_paths(revision))
        if value or (revision.node(steps) and not is_tracked):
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
    layer_lists = [(*panel_steps, name) for name in LAYER_LISTS if name in panel.settings]
    for steps, part in parts_inside(panel, panel_steps):
        inherits_background = part.canvas.places.get("background") in (
            None,
            panel.canvas.places.get("background"),
        )
        if inherits_background:
            layer_lists.append((*steps, "add_layers"))
    for list_steps in layer_lists:
        for index, layer in enumerate(revision.old_value(list_steps)):
            colour = (*list_steps, index, "color")
            if not layer.traits.is_on_board and revision.node(colour):
                revision.put(colour, None)
                revision.note("The words take their colour from the new background.")
