"""Makes the values of a track that switches a setting as complete as those typed in the scene.

Reading a scene fills in each `auto`, gives each formula its seed, and checks the settings of a
layer against each other. A number or a colour needs none of that. But a track with `ease: step` may
bring in a word, a formula or a whole layer, so the same is done for its values here.
"""

from __future__ import annotations

from functools import partial
from typing import Any

from render.base.errors import SceneError, SourceLocation
from render.scene.keyframes import Completion, KeyframeTrack
from render.scene.layout import Layout
from render.scene.panel import PANEL, Panel
from render.schema.nodes import Scalar, to_node
from render.schema.paths import Change, assign, locate
from render.schema.sections import Record, Section
from render.schema.value_type import Steps, ValueRef
from render.style.layers.layer import Layer, bind
from render.style.scales.channels import Scale


def completed_tracks(track: KeyframeTrack, page: Panel, panel: Panel) -> list[KeyframeTrack]:
    """Return the tracks to apply in place of one that was just read.

    Its path starts at `page`. `panel` is the one that it is in, or for the overlay is the first.
    """
    if not (track.switches or isinstance(track.values[0], Scale)):
        return [track]

    def target(steps: Steps) -> ValueRef:
        return locate(PANEL, page, steps, track.place)

    whole = target(track.steps)
    match track.steps[2:] if track.steps[0] == "panels" else track.steps:
        case ("canvas" | "camera",):
            # The engine looks for the tracks of single settings, such as the background's.
            parts = (
                track.mapped(target((*track.steps, name)), partial(_setting_of, name))
                for name in whole.value.settings
            )
            return [done for part in parts for done in completed_tracks(part, page, panel)]
        case ("canvas", "background"):
            default = panel.simulation.default_background
            return [track.mapped(whole, lambda colour: colour or default)]
        case ("layout",):
            return [track.mapped(whole, lambda layout: layout or Record(Layout).default())]
        case ("layers" | "add_layers",):
            fix = "switch each layer's hidden or its other settings, or use shots:"
            raise SceneError("a track cannot switch a whole list of layers", fix, track.place)
        case ("overlay",):
            in_overlay = partial(_bound, panel, "overlay")
            return [track.mapped(whole, lambda layers: tuple(map(in_overlay, layers)))]
        case ("layers" | "add_layers" | "overlay", _):
            return [track.mapped(whole, partial(_bound, panel, whole.value.home))]
        case ("layers" | "add_layers" | "overlay", _, "mark"):
            layer = target(track.steps[:-1])
            return [track.mapped(layer, partial(_with_mark, panel, layer, track.place))]
        case ("layers" | "add_layers" | "overlay", _, *inner):
            typed = target(track.steps[: -len(inner)]).value
            complete = partial(_completed_layer, panel, typed, tuple(inner), track.place)
            track.completion = Completion(len(inner), complete)
    return [track]


def _setting_of(name: str, section: Section) -> Any:
    return getattr(section, name)


def _bound(panel: Panel, home: str, layer: Layer) -> Layer:
    return bind(panel.with_font(layer), panel.simulation, panel.seed).replace(home=home)


def _with_mark(panel: Panel, layer: ValueRef, place: SourceLocation, mark: str) -> Layer:
    """Return a layer with another mark. It keeps the settings that --set would let it keep."""
    typed = to_node(layer.value_type.write_briefly(layer.value), place)
    changed = assign(layer.value_type, typed, Change("mark", Scalar(mark, place), place))
    return _bound(panel, layer.value.home, layer.value_type.read(changed, layer.value.path))


def _completed_layer(
    panel: Panel, typed: Layer, inner: Steps, place: SourceLocation, layer: Layer
) -> Layer:
    """Return a layer that is ready to draw, after a track has switched the value at `inner`.

    `typed` is the layer as the scene has it, and `place` is that of the track.
    """
    if type(layer) is type(typed):
        # An automatic value may depend on the one that was switched, so it is chosen again.
        untouched = (name for name in typed.unset if getattr(layer, name) == getattr(typed, name))
        layer = layer.replace(**{name: None for name in untouched if name != inner[0]})
    for depth in reversed(range(len(inner))):
        owner = locate(Record(type(layer)), layer, inner[:depth], place)
        if isinstance(owner.value, Section):
            layer = owner.rebuild(owner.value.moved(str(inner[depth]), place).resolved())
    return _bound(panel, typed.home, layer)
