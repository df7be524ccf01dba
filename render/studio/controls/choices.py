"""The looks, palettes, pieces and variations that the Ideas tab offers.

Each choice is a name and some edits. The page shows it as a thumbnail of the user's own scene with
those edits made.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from typing import Any

from render.base.errors import SceneError
from render.base.named_tuple import NamedTuple
from render.scene.panel import Panel
from render.scene.scene import Scene
from render.schema.sections import Section
from render.schema.value_type import Steps
from render.sim.pieces import PIECES
from render.sim.run import Feature
from render.studio.controls.form import Control, controls
from render.studio.edit.looks import looks_for
from render.studio.edit.operations import apply_edits
from render.studio.edit.revision import EditRequest, SceneLoader
from render.studio.trees import dotted, editable_layers, value_at
from render.style.layers.data_layer import DataLayer
from render.style.layers.layer import Layer
from render.style.scales.channels import ColourScale
from render.style.scales.palettes import PALETTES

# The pieces whose walks get trapped. They make the most varied pictures, and so come first.
_TRAPPED_PIECES = ("knight", "camel", "zebra", "giraffe", "antelope")
_LEAPERS = (*_TRAPPED_PIECES, "wazir", "ferz", "dabbaba", "alfil", "dromedary")

_VARIATION_COUNT = 9
# A variation multiplies these numbers by a random factor, and adds a random amount to those.
_SCALED_NUMBERS = ("width", "length", "radius")
_SHIFTED_NUMBERS = ("smooth", "curve", "phase", "round")
# A variation may make a scale follow any of these fields, unless it follows one of the kept ones.
_VARIED_FIELDS = ("manhattan", "euclidean", "chebyshev", "angle", "x", "y")
_KEPT_FIELDS = ("faction", "walker", "direction", "value")


class NamedEdits(NamedTuple):
    """One choice: the words that the page shows, and the edits that picking it makes."""

    name: str
    edits: list[EditRequest]


class ChoiceRequest(NamedTuple):
    """What the page is asking for choices about."""

    text: str
    load: SceneLoader
    # The shot or panel that the user is editing, or () for the whole scene.
    focus: Steps
    # The path of the control that asked, if one did. The choices then change only that value.
    path: str | None
    # Decides the random variations.
    seed: int

    @property
    def scene(self) -> Scene:
        """The scene that `text` reads as."""
        return self.load(self.text)[1]

    @property
    def panel(self) -> Panel:
        """The shot or panel in focus, or else the scene."""
        panel: Panel = value_at(self.scene, self.focus)
        return panel

    @property
    def visible_layers(self) -> dict[Steps, Layer]:
        """The layers of `panel` that show and can be edited there, by their steps."""
        layers = editable_layers(self.scene, self.focus)
        return {steps: layer for steps, layer in layers.items() if not layer.hidden}

    def path_in_focus(self, *steps: str | int) -> str:
        """Return the whole path of a value inside `panel`."""
        return dotted((*self.focus, *steps))


def _looks(request: ChoiceRequest) -> Iterator[NamedEdits]:
    for name in looks_for(request.panel):
        yield NamedEdits(name, [{"path": request.path_in_focus("layers"), "look": name}])


def _palettes(request: ChoiceRequest) -> Iterator[NamedEdits]:
    for name in PALETTES:
        if request.path:
            yield NamedEdits(name, [{"path": request.path, "value": name}])
        elif edits := palette_edits(request, name):
            yield NamedEdits(name, edits)


def palette_edits(request: ChoiceRequest, palette: str) -> list[EditRequest]:
    """Return edits that give a palette to each layer whose colour varies.

    If no colour varies, they make that of the main layer do so.
    """
    layers = {
        dotted(steps): layer
        for steps, layer in request.visible_layers.items()
        if isinstance(layer, DataLayer)
    }
    varying = [path for path, layer in layers.items() if isinstance(layer.color, ColourScale)]
    if varying or not layers:
        return [{"path": f"{path}.color.palette", "value": palette} for path in varying]
    # The main layer draws the game and not the whole board, and is a path if there is one.
    main = min(
        layers, key=lambda path: (layers[path].traits.shows_board, layers[path].mark != "path")
    )
    return [{"path": f"{main}.color", "value": {"palette": palette}}]


def _pieces(request: ChoiceRequest) -> Iterator[NamedEdits]:
    paths = [request.path] if request.path else _piece_paths(request)
    for name in dict.fromkeys([*_TRAPPED_PIECES, *PIECES]):
        if paths and not PIECES[name].is_anywhere:
            yield NamedEdits(name, [{"path": path, "value": name} for path in paths])


def _piece_paths(request: ChoiceRequest) -> list[str]:
    """Return the path of each player's `piece`, or else that of the simulation's own, if any."""
    simulation = request.panel.simulation
    paths = []
    for name in simulation.settings:
        value = getattr(simulation, name)
        if isinstance(value, tuple):
            for index, item in enumerate(value):
                if isinstance(item, Section) and "piece" in item.settings:
                    paths.append(request.path_in_focus("simulation", name, index, "piece"))
    if not paths and "piece" in simulation.settings:
        paths.append(request.path_in_focus("simulation", "piece"))
    return paths


def _variations(request: ChoiceRequest) -> Iterator[NamedEdits]:
    """Yield random scenes that each differ from the user's in two or three small ways.

    This is rejection sampling: a variation that is invalid, or the same as another, is dropped.
    """
    rng = random.Random(request.seed)
    board_layers = tuple(
        f"{dotted(steps)}."
        for steps, layer in request.visible_layers.items()
        if layer.traits.is_on_board
    )
    all_controls = _flatten(controls(request.scene, request.focus))
    layer_controls = [control for control in all_controls if control["at"].startswith(board_layers)]
    seen = [request.scene]
    for _ in range(6 * _VARIATION_COUNT):
        changes = [change for control in layer_controls if (change := _nudge(control, rng))]
        changes += _larger_changes(request, rng)
        chosen = rng.sample(changes, min(len(changes), rng.choice((2, 3))))
        edits = [edit for change in chosen for edit in change.edits]
        try:
            _, scene = request.load(apply_edits(request.text, edits, request.load).text)
        except SceneError:
            continue
        if scene not in seen:
            seen.append(scene)
            names = dict.fromkeys(change.name for change in chosen)
            yield NamedEdits(", ".join(names), edits)
        if len(seen) > _VARIATION_COUNT:
            return


def _flatten(tree: list[Control]) -> Iterator[Control]:
    for control in tree:
        yield control
        yield from _flatten(control.get("children", []))


def _nudge(control: Control, rng: random.Random) -> NamedEdits | None:
    """Return a random change to one control's value, or None if variations leave that alone."""
    setting = control["label"]
    value: Any = control.get("value")
    if setting == "by" and control["text"] not in _KEPT_FIELDS:
        value = rng.choice(_VARIED_FIELDS)
    elif setting in (*_SCALED_NUMBERS, *_SHIFTED_NUMBERS) and isinstance(value, int | float):
        low, high, _ = control["range"]
        most = max(high, value)
        sign = rng.choice((-1, 1))
        if setting in _SCALED_NUMBERS:
            value *= 1.7 ** (sign * rng.uniform(0.5, 1))
        else:
            value = abs(value + sign * rng.uniform(0.1, 0.45) * (high - low))
        value = float(f"{min(value, most):.3g}")
    else:
        return None
    return NamedEdits(control["title"].lower(), [{"path": control["at"], "value": value}])


def _larger_changes(request: ChoiceRequest, rng: random.Random) -> Iterator[NamedEdits]:
    """Yield random changes of the palette, the first square, and the pieces of a game."""
    palette = rng.choice(list(PALETTES)) + rng.choice(("", "_r"))
    if edits := palette_edits(request, palette):
        yield NamedEdits("palette", edits)
    simulation = request.panel.simulation
    if "start" in simulation.settings:
        path = request.path_in_focus("simulation", "start")
        yield NamedEdits("first square", [{"path": path, "value": rng.randint(1, 60)}])
    if not simulation.offers(Feature.MOVES):
        for path in _piece_paths(request):
            yield NamedEdits("piece", [{"path": path, "value": rng.choice(_LEAPERS)}])


# By the `of` of a request to the route `choices`.
CHOICES: dict[str, Callable[[ChoiceRequest], Iterator[NamedEdits]]] = {
    "looks": _looks,
    "palettes": _palettes,
    "pieces": _pieces,
    "variations": _variations,
}
