"""A panel: one simulation, seen through one camera, and drawn as layers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Self

from render.base import limits
from render.base.errors import SceneError, SourceLocation
from render.draw.geometry.curve import STRAIGHT, Bend
from render.scene.camera import Camera, Canvas
from render.schema.containers import ListOf, Nullable
from render.schema.nodes import MappingNode, Plain
from render.schema.paths import locate
from render.schema.scalars import Amount, AmountType, Integer
from render.schema.sections import OneOf, Record, Section, optional_setting, setting
from render.schema.version1 import MARK_KEYS
from render.sim.games import SIMULATION
from render.sim.run import Simulation
from render.sim.tables.data import Data, data_on
from render.sim.tables.numbers import Numbers, NumbersType, within_scene
from render.style.layers.layer import Layer
from render.style.marks import MARKS

LAYER = OneOf("mark", MARKS, MARK_KEYS)


def _first_layers(panel: MappingNode) -> Plain:
    given = panel.get("simulation") or MappingNode({}, panel.place)
    simulation = SIMULATION.section_for(SIMULATION.mapping_of(given, "simulation"), "simulation")
    return [{"mark": simulation.first_mark}]


class Panel(Section):
    simulation: Simulation = setting(SIMULATION, "walk", "The game that is drawn.")
    canvas: Canvas = setting(Record(Canvas), None, "The background and the margin.")
    camera: Camera = setting(Record(Camera), None, "Which part of the board is seen.")
    reveal: Amount = setting(
        AmountType(),
        "100%",
        "Show the first N moves or pieces, or N%. A fraction draws part of one.",
    )
    trail: Amount | None = setting(
        Nullable(AmountType()), None, "Keep only the last N of those shown."
    )
    layers: tuple[Layer, ...] = setting(
        ListOf(LAYER, fewest=0, most=limits.LAYERS, naming=("name", "mark")),
        _first_layers,
        "Drawn in order. By default, a path for a walk and cells for factions.",
    )
    seed: int = optional_setting(
        Integer(0, 10**15, usual=(0, 100)), 0, "Another seed gives other noise, random and grain."
    )
    data: Numbers | None = optional_setting(
        Nullable(NumbersType()),
        None,
        "Values for squares, which formulas read as data: a table of label and value, or of x, y "
        "and value. A list starts at the first label.",
    )

    def resolved(self) -> Self:
        simulation = self.simulation.given(self._data(), self.seed)
        self.camera.check(simulation)
        layers = tuple(layer.fitted_to(simulation).seeded(self.seed) for layer in self.layers)
        for layer in layers:
            layer.check_among(layers, simulation)
        panel = self.replace(
            simulation=simulation,
            canvas=self.canvas.replace(background=self.canvas.background or simulation.ground),
            layers=layers,
        )
        if self.data is None and (reader := next(panel._readers_of_data(), None)):
            cause = "this formula reads data, and the scene has none"
            raise SceneError(cause, "add it at the top level, like data: values.csv", reader)
        return panel

    def _data(self) -> Data | None:
        if self.data is None:
            return None
        try:
            return data_on(self.simulation.board.replace(size=None), self.data)
        except SceneError as error:
            raise within_scene(error, self.data, self.place("data")) from None

    def _readers_of_data(self) -> Iterator[SourceLocation]:
        if "data" in self.simulation.rule_names:
            yield self.simulation.place()
        for layer in self.layers:
            for path, formula in layer.formulas.items():
                if "data" in formula.names:
                    yield layer.place(path.partition(".")[0])

    def unused_settings(self) -> dict[str, str]:
        unused: dict[str, str] = {}
        for index, layer in enumerate(self.layers):
            own = layer.unused_settings_for(self.simulation)
            unused |= {f"layers.{index}.{path}": why for path, why in own.items()}
        formulas = (formula for layer in self.layers for formula in layer.formulas.values())
        is_random = self.simulation.is_random or any(formula.is_random for formula in formulas)
        if not any(self._readers_of_data()):
            unused["data"] = "no formula reads it: try color: {by: data}"
        if not (self.canvas.grain or is_random):
            unused["seed"] = "nothing here uses noise, random or grain"
        follows = self.camera.center == "follow"
        for name in ("reveal", "trail"):
            takers = (layer for layer in self.drawn_layers if getattr(layer, name) is None)
            if all(name in layer.ignores(self.simulation) for layer in takers):
                unused[name] = "no layer follows it"
        if follows:
            unused.pop("reveal", None)
        uses_margin = isinstance(self.canvas.margin, Section) or self.canvas.clip != "none"
        uses_margin = uses_margin or any(layer.uses_margin for layer in self.drawn_layers)
        if (follows or self.camera.span) and not uses_margin:
            unused["canvas.margin"] = (
                "the camera's span fills the page, and nothing is in the margin"
            )
        return unused

    def warnings(self) -> dict[str, str]:
        return {
            f"layers.{index}.{path}": warning
            for index, layer in enumerate(self.layers)
            for path, warning in layer.warnings_for(self.simulation).items()
        }

    @property
    def drawn_layers(self) -> tuple[Layer, ...]:
        """Its own, and any that are drawn over them on the same page."""
        return self.layers

    @property
    def bend(self) -> Bend:
        """That of the first path of moves."""
        bends = (layer.walkers_bend for layer in self.layers)
        return next((bend for bend in bends if bend is not None), STRAIGHT)

    def with_value(self, path: str, value: Any) -> Self:
        changed: Self = locate(PANEL, self, path, self.place()).rebuild(value)
        return changed


PANEL = Record(Panel)
