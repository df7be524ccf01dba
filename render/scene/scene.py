"""The top-level keys, and the checks that span several of them."""

from __future__ import annotations

from typing import Self

from render import limits
from render.errors import SceneError
from render.export.formats import OUTPUT
from render.export.output import Output
from render.scene.animation import Animation, BoundTrack
from render.scene.sweep import SWEEP, Axis, Sheet, SweepSample
from render.schema.assets import Asset, assets_in, name_by_hash
from render.schema.containers import ByPath, Either, ListOf, Maybe
from render.schema.nodes import MappingNode, Node, Plain, Scalar, word_of
from render.schema.scalars import Amount, AmountKind, Flag, Text, Whole
from render.schema.sections import OneOf, Record, Section, key
from render.sim import SIMULATION
from render.sim.run import Simulation
from render.style.camera import Camera, Canvas
from render.style.layer import Layer
from render.style.marks import MARKS
from render.version1 import MARK_KEYS

NEWEST_VERSION = 1
LAYER = OneOf("mark", MARKS, MARK_KEYS)
Change = tuple[Scalar, Node]
CHANGES = ByPath[Change](lambda path, value, where: (path, value), lambda _: ("", None), "{a.b: 1}")


class Version(Whole):
    def read(self, node: Node, where: str) -> int:
        if (version := super().read(node, where)) > NEWEST_VERSION:
            cause = f"this scene is version {version}, and this render reads up to {NEWEST_VERSION}"
            raise SceneError(
                cause, f"upgrade render, or write version: {NEWEST_VERSION}", node.place
            )
        return version


def _first_layers(scene: MappingNode) -> Plain:
    given = SIMULATION.mapping_of(
        scene.get("simulation") or MappingNode({}, scene.place), "simulation"
    )
    return [{"mark": SIMULATION.table[SIMULATION.tag_of(given, "simulation")].first_mark}]


def _first_outputs(scene: MappingNode) -> Plain:
    animation = scene.get("animation")
    moves = animation is not None and word_of(animation) != "none"
    return [{"format": "png"}, *[{"format": "mp4"}] * moves]


class Scene(Section):
    """Every key has a default, so `simulation: walk` is a whole scene."""

    # A file with no version is version 1 for ever, however many come after it.
    version: int = key(Version(1, 10**6), 1, "The format, and so the defaults.")
    extends: None = key(
        Maybe(Text()),
        None,
        "Start from another scene: a file beside this one, or a preset. Mappings merge, and "
        "lists replace.",
    )
    set: tuple[Change, ...] = key(CHANGES, {}, "Paths and values, applied after extends.")
    simulation: Simulation = key(SIMULATION, "walk", "The game that is drawn.")
    canvas: Canvas = key(Record(Canvas), None, "The background and the margin.")
    camera: Camera = key(Record(Camera), None, "Which part of the board is seen.")
    reveal: Amount = key(
        AmountKind(),
        "100%",
        "Show the first N moves or pieces, or N%. A fraction draws part of one.",
    )
    trail: Amount | None = key(Maybe(AmountKind()), None, "Keep only the last N of those shown.")
    layers: tuple[Layer, ...] = key(
        ListOf(LAYER, fewest=0, most=limits.LAYERS, naming=("name", "mark")),
        _first_layers,
        "Drawn in order. By default, a path for a walk and cells for factions.",
    )
    animation: Animation | None = key(Maybe(Record(Animation)), None, "What changes over time.")
    outputs: tuple[Output, ...] = key(
        ListOf(OUTPUT, most=limits.OUTPUTS, naming=("name", "format")),
        _first_outputs,
        "The files. By default a PNG, and an MP4 too where there is an animation.",
    )
    sweep: tuple[Axis, ...] = key(
        SWEEP,
        {},
        "Paths, each with a list of values or {from, to, steps}: every combination is rendered. "
        "Paths joined by commas change together.",
    )
    sample: SweepSample | None = key(
        Maybe(Record(SweepSample, "count")), None, "Part of a large sweep."
    )
    sheet: bool | Sheet = key(
        Either(Flag(), bool, Record(Sheet), MappingNode), False, "Add a contact sheet to a sweep."
    )

    def resolved(self) -> Self:
        simulation = self.simulation
        canvas = self.canvas
        if self.camera.center == "follow" and not simulation.has_routes:
            cause = "the camera can follow only a walker, and factions have none"
            raise self.camera.error("center", cause, "give a point, like [0, 0]")
        for output in self.outputs:
            output.check_against(self.duration)
        scene = self.replace(
            canvas=canvas.replace(background=canvas.background or simulation.ground),
            layers=tuple(layer.fitted_to(simulation) for layer in self.layers),
        )
        # One track can take away the value that another moves.
        moved = scene
        for track in scene.tracks():
            moved = track.applied(moved, 0)
        return scene

    def tracks(self) -> list[BoundTrack]:
        return [track.bound_to(SCENE, self) for track in self.timeline.tracks]

    @property
    def duration(self) -> float | None:
        return self.animation.duration if self.animation else None

    @property
    def timeline(self) -> Animation:
        return self.animation or _MOTIONLESS

    def unswept(self) -> Self:
        return self.replace(sweep=(), sample=None, sheet=False)

    def plain(self) -> dict[str, Plain]:
        """Every value, defaults included, as data that loads as the same scene."""
        unused = (
            "extends",
            "set",
            *(k for k in ("sweep", "sample", "sheet") if not getattr(self, k)),
        )
        return {name: value for name, value in SCENE.write(self).items() if name not in unused}

    def portable(self) -> dict[str, Plain]:
        """Like `plain`, with no path from this machine."""
        plain = self.plain()
        name_by_hash(SCENE, self, plain)
        return plain

    def assets(self) -> list[Asset]:
        return assets_in(SCENE, self)


SCENE = Record(Scene)
_MOTIONLESS: Animation = Record(Animation).default()
