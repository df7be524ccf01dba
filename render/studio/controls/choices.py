"""Pictures to choose from. Each choice is a name and the edits that make it of the user's scene."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from render.base.errors import SceneError
from render.scene.panel import PANEL, Panel
from render.scene.scene import Scene
from render.schema.paths import locate
from render.sim.pieces import PIECES
from render.studio.controls.form import Control, controls
from render.studio.edit.looks import looks_for
from render.studio.edit.operations import EditRequest, Load, edited
from render.studio.trees import NOWHERE, Steps, joined
from render.style.layers.data_layer import DataLayer
from render.style.scales.channels import ColourScale
from render.style.scales.palettes import PALETTES

_VARIATIONS = 9
_VARIED_NUMBERS = ("width", "smooth", "curve", "length", "phase", "round", "radius")
# These make the most varied pictures, and so come first.
_TRAPPED = ("knight", "camel", "zebra", "giraffe", "antelope")
_LEAPERS = (*_TRAPPED, "wazir", "ferz", "dabbaba", "alfil", "dromedary")
_VARIED_FIELDS = ("manhattan", "euclidean", "chebyshev", "angle", "x", "y")


class PictureChoice(NamedTuple):
    name: str
    edits: list[EditRequest]


class Asking(NamedTuple):
    """`focus` is the shot or panel that is being edited, and `path` the control that asked."""

    text: str
    load: Load
    focus: Steps
    path: str | None
    seed: int

    @property
    def scene(self) -> Scene:
        return self.load(self.text)[1]

    @property
    def panel(self) -> Panel:
        own: Panel = self.scene
        return locate(PANEL, own, joined(self.focus), NOWHERE).value if self.focus else own

    def within(self, *steps: str | int) -> str:
        return joined((*self.focus, *steps))


def _looks(asking: Asking) -> Iterator[PictureChoice]:
    for name in looks_for(asking.panel):
        yield PictureChoice(name, [{"path": asking.within("layers"), "look": name}])


def _palettes(asking: Asking) -> Iterator[PictureChoice]:
    for name in PALETTES:
        edits = (
            [{"path": asking.path, "value": name}] if asking.path else palette_edits(asking, name)
        )
        if edits:
            yield PictureChoice(name, edits)


def palette_edits(asking: Asking, palette: str) -> list[EditRequest]:
    """For each layer whose colour varies; or, if none does, for the main one."""
    layers = {row: own for row, own in enumerate(asking.panel.layers) if isinstance(own, DataLayer)}
    varied = [row for row, own in layers.items() if isinstance(own.color, ColourScale)]
    if varied:
        return [
            {"path": asking.within("layers", row, "color", "palette"), "value": palette}
            for row in varied
        ]
    main = sorted(
        layers, key=lambda row: (layers[row].traits.shows_board, layers[row].mark != "path")
    )
    return [
        {"path": asking.within("layers", row, "color"), "value": {"palette": palette}}
        for row in main[:1]
    ]


def _pieces(asking: Asking) -> Iterator[PictureChoice]:
    paths = [asking.path] if asking.path else _piece_paths(asking)
    for name in dict.fromkeys([*_TRAPPED, *PIECES]):
        if paths and name != "anywhere":
            yield PictureChoice(name, [{"path": path, "value": name} for path in paths])


def _piece_paths(asking: Asking) -> list[str]:
    simulation = asking.panel.simulation
    for name in ("factions", "walkers"):
        if players := getattr(simulation, name, ()):
            return [asking.within("simulation", name, row, "piece") for row in range(len(players))]
    return [asking.within("simulation", "piece")] if "piece" in simulation.settings else []


def _variations(asking: Asking) -> Iterator[PictureChoice]:
    """Each differs from the scene in two or three small ways."""
    chance = random.Random(asking.seed)
    layers = enumerate(asking.panel.layers)
    on_the_board = tuple(
        asking.within("layers", row, "") for row, layer in layers if layer.traits.is_on_board
    )
    described = _flat(controls(asking.scene, asking.focus))
    own = [control for control in described if control["at"].startswith(on_the_board)]
    scenes = [asking.scene]
    for _ in range(6 * _VARIATIONS):
        changes = [
            *filter(None, (_nudged(control, chance) for control in own)),
            *_leaps(asking, chance),
        ]
        chosen = chance.sample(changes, min(len(changes), chance.choice((2, 3))))
        edits = [edit for change in chosen for edit in change.edits]
        with suppress(SceneError):
            scene = asking.load(edited(asking.text, edits, asking.load).text)[1]
            if scene not in scenes:
                scenes.append(scene)
                yield PictureChoice(
                    ", ".join(dict.fromkeys(change.name for change in chosen)), edits
                )
        if len(scenes) > _VARIATIONS:
            return


def _flat(described: list[Control]) -> Iterator[Control]:
    for control in described:
        yield control
        yield from _flat(control.get("children", []))


def _nudged(control: Control, chance: random.Random) -> PictureChoice | None:
    value: Any = control.get("value")
    if control["label"] == "by" and control["text"] not in ("faction", "walker", "direction"):
        value = chance.choice(_VARIED_FIELDS)
    elif control["label"] in _VARIED_NUMBERS and isinstance(value, int | float):
        low, high, _ = control["range"]
        if control["label"] in ("width", "length", "radius"):
            value *= 1.7 ** (chance.choice((-1, 1)) * chance.uniform(0.5, 1))
        else:
            value = abs(value + chance.choice((-1, 1)) * chance.uniform(0.1, 0.45) * (high - low))
        value = float(f"{min(value, max(high, control['value'])):.3g}")
    else:
        return None
    return PictureChoice(control["title"].lower(), [{"path": control["at"], "value": value}])


def _leaps(asking: Asking, chance: random.Random) -> Iterator[PictureChoice]:
    """Changes that no slider makes."""
    if edits := palette_edits(asking, chance.choice(list(PALETTES)) + chance.choice(("", "_r"))):
        yield PictureChoice("palette", edits)
    simulation = asking.panel.simulation
    if "start" in simulation.settings:
        start = {"path": asking.within("simulation", "start"), "value": chance.randint(1, 60)}
        yield PictureChoice("first square", [start])
    for row in range(len(getattr(simulation, "factions", ()))):
        piece = chance.choice(_LEAPERS)
        path = asking.within("simulation", "factions", row, "piece")
        yield PictureChoice("piece", [{"path": path, "value": piece}])


CHOICES: dict[str, Callable[[Asking], Iterator[PictureChoice]]] = {
    "looks": _looks,
    "palettes": _palettes,
    "pieces": _pieces,
    "variations": _variations,
}
