"""The top-level keys, and the checks that span several of them."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Self

from render import limits
from render.colour import Colour
from render.draw.viewport import Page, PanelPage
from render.errors import SceneError
from render.export.formats import OUTPUT, format_of
from render.export.output import Output
from render.scene.animation import Animation
from render.scene.keyframes import KeyedTrack, values_of
from render.scene.panel import Panel
from render.scene.sweep import SWEEP, Axis, Sheet, SweepSample
from render.scene.timeline import Shot, Timeline
from render.schema.assets import Asset, assets_in, name_by_hash
from render.schema.containers import ByPath, Either, ListOf, Maybe
from render.schema.nodes import MappingNode, Node, Plain, Scalar, word_of
from render.schema.paths import locate
from render.schema.scalars import Flag, Text, Whole
from render.schema.sections import Record, Section, key, restore_unset

NEWEST_VERSION = 1
_SetEntry = tuple[Scalar, Node]
CHANGES = ByPath[_SetEntry](
    lambda path, value, where: (path, value), lambda _: ("", None), "{a.b: 1}"
)


class Version(Whole):
    def read(self, node: Node, where: str) -> int:
        if (version := super().read(node, where)) > NEWEST_VERSION:
            cause = f"this scene is version {version}, and this render reads up to {NEWEST_VERSION}"
            raise SceneError(
                cause, f"upgrade render, or write version: {NEWEST_VERSION}", node.place
            )
        return version


def _first_outputs(scene: MappingNode) -> Plain:
    animation = scene.get("animation")
    if animation is None or word_of(animation) == "none":
        return [{"format": "png"}]
    return [{"format": "png"}, {"format": "mp4"}]


class _Origin(Section):
    """The keys that come first in a file, and say how the rest is to be read."""

    # A file with no version is version 1 for ever, however many come after it.
    version: int = key(Version(1, 10**6), 1, "The format, and so the defaults.")
    extends: None = key(
        Maybe(Text()),
        None,
        "Start from another scene: a file beside this one, or a preset. Mappings merge, and "
        "lists replace.",
    )
    set: tuple[_SetEntry, ...] = key(CHANGES, {}, "Paths and values, applied after extends.")


class Scene(Panel, _Origin):
    """Every key has a default, so `simulation: walk` is a whole scene."""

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
        scene = super().resolved()
        for output in self.outputs:
            output.check_against(self.duration)
        # One track can take away the value that another moves.
        moved = scene
        tracks = []
        for typed, track in zip(scene.timing.tracks, scene.tracks(), strict=True):
            moved = locate(SCENE, moved, track.path, typed.path.place).rebuild(track.values[0])
            tracks.append(typed.self_contained(track.kind))
        if tracks:
            return scene.replace(animation=scene.timing.replace(tracks=tuple(tracks)))
        return scene

    def idle_keys(self) -> dict[str, str]:
        idle = super().idle_keys()
        if not self.sweep:
            idle["sample"] = "it picks from a sweep, and this scene has none"
            idle["sheet"] = "a sheet needs a sweep, and this scene has none"
        for index, output in enumerate(self.outputs):
            if "time" in output.keys and not self.timing.tracks:
                idle[f"outputs.{index}.time"] = "this scene has no animation with tracks"
        return idle

    def doubts(self) -> dict[str, str]:
        doubts = super().doubts()
        for index, output in enumerate(self.outputs):
            name = Path(output.name or "")
            if format_of(name) not in (None, type(output)):
                fix = f"for that format, add format: {name.suffix[1:]}"
                doubts[f"outputs.{index}.name"] = f"is written as {name}.{output.format}: {fix}"
        return doubts

    def tracks(self, fps: float | None = None) -> list[KeyedTrack]:
        """Timed for a film at `fps`, or else for stills."""
        seconds = self.timing.moving_seconds(fps)
        return [track.keyed(SCENE, self, seconds) for track in self.timing.tracks]

    def backgrounds(self) -> list[Colour]:
        """A film's, at each of their keyframes."""
        return values_of(self.tracks(), "canvas.background") or [self.canvas.background]

    @property
    def duration(self) -> float | None:
        return self.animation.duration if self.animation else None

    @property
    def timing(self) -> Animation:
        return self.animation or _MOTIONLESS

    @property
    def timeline(self) -> Timeline:
        return Timeline([Shot(self)])

    @property
    def all_panels(self) -> list[Panel]:
        """A scene is its own one panel."""
        return [self]

    def panel_pages(self, page: Page) -> list[PanelPage]:
        """Where each of `all_panels` goes."""
        return [PanelPage(page, page.trimmed, page.bleed)]

    def axes(self) -> list[Axis]:
        """The sweep's, with values that their keys take."""
        axes = []
        for axis in self.sweep:
            with suppress(SceneError):  # the path may be there only once a variant sets it
                axis = axis.rounded_for(locate(SCENE, self, axis.paths[0], axis.place).kind)
            axes.append(axis)
        return axes

    def unswept(self) -> Self:
        return self.replace(sweep=(), sample=None, sheet=False)

    def plain(self) -> dict[str, Plain]:
        """Every value, defaults included, as data that loads as the same scene."""
        unused = ["extends", "set"]
        unused += [name for name in ("sweep", "sample", "sheet") if not getattr(self, name)]
        return {name: value for name, value in SCENE.write(self).items() if name not in unused}

    def portable(self) -> dict[str, Plain]:
        """Like `plain`, for a recipe: with no path from this machine, and with `auto` as typed.

        So a change to a recipe does just what the same change to its scene would.
        """
        plain = self.plain()
        for name, own in Panel.keys.items():
            restore_unset(own.kind, getattr(self, name), plain[name])
        name_by_hash(SCENE, self, plain)
        return plain

    def assets(self) -> list[Asset]:
        return assets_in(SCENE, self)


SCENE = Record(Scene)
_MOTIONLESS: Animation = Record(Animation).default()
