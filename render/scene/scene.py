"""The scene: its top-level settings, and the checks that span several of them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Self

from render.base import limits
from render.base.errors import SceneError
from render.export.formats import OUTPUT, format_of
from render.export.output import Output
from render.scene.animation import Animation, SoundLength, Track
from render.scene.page import SHOTS, PageSettings, ShotSettings
from render.scene.panel import Panel
from render.scene.parts import CHANGES, SetEntry, WithParts
from render.scene.sound import SOUNDS, Notes, Sound, length_of
from render.scene.sound_plan import SoundPlan
from render.scene.sweep import SWEEP, SWEEP_KEYS, Axis, Sheet, SortOrder, SortOrderType, SweepSample
from render.scene.timeline import Timeline
from render.schema.assets import Asset, assets_in, name_by_hash
from render.schema.containers import Either, ListOf, Nullable
from render.schema.nodes import MappingNode, Node, Plain, Scalar, to_node, word_of
from render.schema.paths import locate
from render.schema.scalars import Flag, Integer, String
from render.schema.sections import Record, Section, optional_setting, restore_unset, setting
from render.sim.run import Simulation
from render.style.layers.layer import Layer

NEWEST_VERSION = 1
OUTPUTS = ListOf(OUTPUT, most=limits.OUTPUTS, naming=("name", "format"))
_FILM_OUTPUTS = [{"format": "png"}, {"format": "mp4"}]


class Version(Integer):
    """The value type of `version`, which refuses a scene from a later release."""

    def __init__(self, low: int, high: int) -> None:
        super().__init__(low, high)
        self.number.example = str(NEWEST_VERSION)

    def read(self, node: Node, where: str) -> int:
        if (version := super().read(node, where)) > NEWEST_VERSION:
            cause = f"this scene is version {version}, and this render reads up to {NEWEST_VERSION}"
            raise SceneError(
                cause, f"upgrade render, or write version: {NEWEST_VERSION}", node.place
            )
        return version


def _default_outputs(scene: MappingNode) -> Plain:
    """Return the outputs of a scene that has none typed: a PNG, and an MP4 if it is a film."""
    animation = scene.get("animation")
    is_still = animation is None or word_of(animation) == "none"
    if is_still and not SHOTS.items_of(scene.get("shots") or Scalar("", scene.place)):
        return [{"format": "png"}]
    return _FILM_OUTPUTS


class _Origin(Section):
    """The settings that come first in a file, and say how the rest is to be read."""

    # A file with no version is version 1 for ever, however many come after it.
    version: int = setting(
        Version(1, 10**6), 1, "The version of the scene format, which decides the defaults."
    )
    extends: None = setting(
        Nullable(String()),
        None,
        "Another scene to start from: a file beside this one, or a preset. Mappings are merged, "
        "and lists are replaced.",
    )
    set: tuple[SetEntry, ...] = setting(
        CHANGES, {}, "Paths and new values, which are applied after extends."
    )


class Edition(Section):
    """The number of one print in a series. A sweep sets this for each variant, and a text shows it
    with {n} and {count}.
    """

    n: int = setting(Integer(1, 10**9, usual=(1, 50)), 1, "This print's number.")
    count: int = setting(Integer(1, 10**9, usual=(1, 50)), 1, "How many prints there are.")


class Scene(PageSettings, _Origin):
    """Every setting has a default, so `simulation: walk` is a whole scene."""

    # The animation as it was typed, before its duration became that of all the shots.
    typed_animation: Animation | None = None
    # Whether it was typed with a film among its outputs, even if only a still is wanted now.
    lists_film: bool = False

    shots: tuple[ShotSettings, ...] = optional_setting(
        SHOTS,
        [],
        "The parts of a film, in order. Each is this scene with changes. The film lasts as long "
        "as all of them together.",
    )
    sound: tuple[Sound, ...] = optional_setting(
        SOUNDS,
        [],
        "The sound of an MP4, WebM or MOV: a file, notes, or a list of those to be mixed.",
    )
    edition: Edition | None = optional_setting(
        Nullable(Record(Edition, "n")), None, "The number of a print in a series."
    )
    outputs: tuple[Output, ...] = setting(
        OUTPUTS,
        _default_outputs,
        "The files to write. The default is a PNG, with an MP4 too if there is an animation.",
    )
    sweep: tuple[Axis, ...] = setting(
        SWEEP,
        {},
        "Renders variants of the scene. Each entry is a path with a list of values, or with "
        "{from, to, steps}, and every combination is rendered. Paths joined by commas change "
        "together.",
    )
    sample: SweepSample | None = setting(
        Nullable(Record(SweepSample, "count")),
        None,
        "Renders only a random sample of a large sweep.",
    )
    sheet: bool | Sheet = setting(
        Either(Flag(), bool, Record(Sheet), MappingNode),
        False,
        "Adds a contact sheet of all the variants to a sweep.",
    )

    sort: SortOrder | None = optional_setting(
        Nullable(SortOrderType()),
        None,
        "A numeric fact to order a sweep by, such as complexity. The manifest, index and sheet "
        "put the highest first. A minus sign, as in -moves, puts the lowest first.",
    )
    top: int | None = optional_setting(
        Nullable(Integer(1, limits.VARIANTS, usual=(1, 50)), "all"),
        None,
        "Draws only the first N variants in the order of sort. Every variant is still played.",
    )

    def resolved(self) -> Self:
        scene = super().resolved()
        if isinstance(self.timing.duration, SoundLength):
            scene = scene.replace(animation=self.timing.lasting(self._sound_length()))
        elif self.shots:
            timing = self.timing.lasting(float(self.timeline.duration))
            scene = scene.replace(animation=timing, typed_animation=self.animation)
        elif "animation" not in self.places and scene.reads_clock:
            scene = scene._as_film()
        scene.timing.checked()
        for output in scene.outputs:
            output.check_duration(scene.duration)
            output.check_simulation(scene.main_simulation)
        if self.sort:
            self.sort.check(scene.main_simulation, self.place("sort"))
        if self.top and not self.sort:
            raise self.error("top", "top needs a fact to sort by", "add one, like sort: complexity")
        timeline = scene.timeline
        for index, page in enumerate(timeline.pages):
            page.check_captions(timeline.captions(index))
        if scene.animation:
            scene.timing.check_times()
            for index, page in enumerate(timeline.pages):
                page.check_times(timeline.span(index))
        scene.sound_plan.check()
        if scene.timing.tracks:
            scene = scene._with_checked_tracks()
        scene._check_switches()
        return scene.replace(lists_film=scene._writes_film)

    def _sound_length(self) -> float:
        """Return the seconds that `animation.duration: sound` stands for."""
        if self.shots:
            cause = "a film with shots lasts as long as its shots, and not as long as its sound"
            fix = "remove this, and give a shot its own sound with duration: sound"
            raise self.timing.error("duration", cause, fix)
        return length_of(self.sound, "scene", self.timing.place("duration"))

    def _check_switches(self) -> None:
        timeline = self.timeline
        for index, page in enumerate(timeline.pages):
            if any(track.has_steps for track in (*self.timing.tracks, *page.timing.tracks)):
                timeline.shot(index).check_switches()

    def _as_film(self) -> Self:
        """Return the scene as it would be read if it had `animation: {}`."""
        defaults: dict[str, Plain] = {"animation": {}}
        if "outputs" not in self.places:
            defaults["outputs"] = _FILM_OUTPUTS
        values = {
            name: self.settings[name].value_type.read(to_node(plain, self.place()), name)
            for name, plain in defaults.items()
        }
        return self.replace(**values)

    def _with_checked_tracks(self) -> Self:
        """Check the scene's own tracks. With shots, each must suit at least one of them."""
        timing = self.timing
        if not self.shots:
            return self.replace(animation=timing.replace(tracks=self.checked_tracks(timing)))
        checked: list[Track] = []
        for track in timing.tracks:
            errors = []
            for shot in self.shots:
                try:
                    checked += shot.checked_tracks(timing.replace(tracks=(track,)))
                    break
                except SceneError as error:
                    errors.append(error)
            else:
                raise errors[0]
        return self.replace(animation=timing.replace(tracks=tuple(checked)))

    def unused_settings(self) -> dict[str, str]:
        unused = super().unused_settings()
        unused |= self.sound_plan.unused_settings()
        sounds = self.all_sounds
        if any(page.has_text_in(self.font) for page in self.shots) or self._has_captions:
            unused.pop("font", None)
        formulas = [sound.by for sound in sounds if isinstance(sound, Notes)]
        if formulas:  # Notes follow the reveal.
            unused.pop("reveal", None)
        formulas += [formula for output in self.outputs for formula in output.formulas]
        if any(formula.is_random for formula in formulas):
            unused.pop("seed", None)
        if any("data" in formula.names for formula in formulas):
            unused.pop("data", None)
        if not self.sweep:
            unused["sample"] = "it picks from a sweep, and this scene has none"
            unused["sort"] = unused["top"] = "it orders a sweep, and this scene has none"
            unused["sheet"] = "a sheet needs a sweep, and this scene has none"
        if not self._has_captions:
            unused |= dict.fromkeys(self._caption_style_paths(), "there are no captions")
        if self.shots:
            unused["shots.0.dissolve"] = "no shot comes before the first"
        if self.animation and not self.changes_in_time:
            unused["animation.shutter"] = "nothing moves"
        elif self.animation and not (self.lists_film or self._writes_film):
            unused["animation.shutter"] = "it blurs the frames of a film, and no output is one"
        for index, output in enumerate(self.outputs):
            if "loudness" in output.settings and not sounds:
                unused[f"outputs.{index}.loudness"] = "this scene has no sound"
            if "time" in output.settings and not self.changes_in_time:
                unused[f"outputs.{index}.time"] = "this scene has no animation with tracks"
            if output.pages == "shots" and not self.changes_in_time:
                unused[f"outputs.{index}.pages"] = "this scene has no shots"
            # A variant has no sweep of its own, but has its number in the edition.
            if output.pages == "variants" and not (self.sweep or self.edition):
                unused[f"outputs.{index}.pages"] = "this scene has no sweep"
        return unused

    def warnings(self) -> dict[str, str]:
        warnings = super().warnings()
        for index, output in enumerate(self.outputs):
            name = Path(output.name or "")
            has_its_ending = name.name.endswith(f".{output.ending}")
            if format_of(name) not in (None, type(output)) and not has_its_ending:
                fix = f"for that format, add format: {name.suffix[1:]}"
                warnings[f"outputs.{index}.name"] = f"is written as {name}.{output.ending}: {fix}"
            if output.limits_colours and (layer := self._layer_with_many_colours(output)):
                warnings[f"outputs.{index}.pens"] = (
                    f"allows {limits.PENS.most} colours, and {layer.path} may need more: "
                    f"{layer.pen_advice}"
                )
        typed = self.typed_animation
        if typed and "duration" in typed.places and typed.duration != self.duration:
            warnings["animation.duration"] = (
                "has no effect, since shots add up their own: remove it"
            )
        if self.animation is None and self.has_timed_layers:
            warnings["animation"] = "is missing, though a layer has a from, until or fade: add one"
        return warnings

    def _layer_with_many_colours(self, output: Output) -> Layer | None:
        """Return the first layer in a still that is likely to have too many colours for pens."""
        page = self.timeline.page_at(getattr(output, "time", None))
        for layer in page.layers_of_whole_page:
            colour = layer.scales.get("color")
            if colour and colour.may_need_many_pens and not layer.hidden:
                return layer
        return None

    @property
    def changes_in_time(self) -> bool:
        return bool(self.shots) or super().changes_in_time

    def _caption_style_paths(self) -> Iterator[str]:
        """Yield the path of each setting of the captions' style, in the scene and in each shot."""
        prefixes = ["", *(f"shots.{index}." for index in range(len(self.shots)))]
        for prefix, page in zip(prefixes, (self, *self.shots), strict=True):
            style = page.caption_style
            for name in style.settings:
                if name != "font" or not style.takes_font(page.font):
                    yield f"{prefix}caption_style.{name}"

    @property
    def _writes_film(self) -> bool:
        return any(output.has_film for output in self.outputs)

    @property
    def _has_captions(self) -> bool:
        return any(page.own_captions for page in (self, *self.shots))

    @property
    def main_panel(self) -> Panel:
        """The first shot's first panel."""
        first_page = self.shots[0] if self.shots else self
        return first_page.first_panel

    @property
    def main_simulation(self) -> Simulation:
        """The simulation whose facts are the scene's: that of `main_panel`."""
        return self.main_panel.simulation

    @property
    def simulations(self) -> set[Simulation]:
        """The simulations of every panel, in the untimed still and in each shot."""
        return {panel.simulation for page in (self, *self.shots) for panel in page.all_panels}

    @property
    def duration(self) -> float | None:
        """The film's length in seconds, or None if the scene has no animation."""
        return self.animation.duration if self.animation else None

    @property
    def timeline(self) -> Timeline:
        """Its shots, in the form that the engine draws."""
        return Timeline(self, self.shots)

    @property
    def all_sounds(self) -> tuple[Sound, ...]:
        """Its own sounds, and then those of its shots."""
        return tuple(sound for page in (self, *self.shots) for sound in page.sounds)

    @property
    def sound_plan(self) -> SoundPlan:
        """Its sounds and those of its shots, each with its times in the film and its tracks."""
        return SoundPlan(self, self.shots)

    @property
    def edition_facts(self) -> dict[str, int]:
        """The facts `n` and `count`, which any text can show."""
        edition = self.edition or Record(Edition).default()
        return {"n": edition.n, "count": edition.count}

    def numbered(self, n: int, count: int) -> Self:
        """Return the scene as print `n` of an edition of `count`."""
        return self.replace(edition=Edition({"n": n, "count": count}, {"": self.place()}))

    def axes(self) -> list[Axis]:
        """Return the sweep's axes, with even steps rounded to values that their settings take."""
        axes = []
        for axis in self.sweep:
            with suppress(SceneError):  # the path may be there only once a variant sets it
                axis = axis.rounded_for(locate(SCENE, self, axis.paths[0], axis.place).value_type)
            axes.append(axis)
        return axes

    def unswept(self) -> Self:
        """Return the scene without the settings that make it a sweep."""
        return self.replace(sweep=(), sample=None, sheet=False, sort=None, top=None)

    def plain(self) -> dict[str, Plain]:
        """Return every value, defaults included, as data that loads as the same scene."""
        plain = self.written()
        SCENE.drop_inherited(plain)
        return plain

    def written(self) -> dict[str, Plain]:
        """Return what `plain` does, with all that each panel and shot inherits written out."""
        unused = ["extends", "set"]
        unused += [name for name in SWEEP_KEYS if not getattr(self, name)]
        return {name: value for name, value in SCENE.write(self).items() if name not in unused}

    def portable(self) -> dict[str, Plain]:
        """Return the scene as data for a recipe.

        Files are named by their hashes, and not by paths on this machine. Automatic values stay
        `auto`, so that a change to a recipe does just what the same change to its scene would.
        """
        shots = (shot.replace(animation=shot.timing.with_files_by_hash()) for shot in self.shots)
        animation = self.animation and self.animation.with_files_by_hash()
        plain = self.replace(animation=animation, shots=tuple(shots)).written()
        for name in (*Panel.settings, "panels", "overlay", "caption_style", "shots"):
            restore_unset(self.settings[name].value_type, getattr(self, name), plain[name])
        name_by_hash(SCENE, self, plain)
        SCENE.drop_inherited(plain)
        return plain

    def assets(self) -> list[Asset]:
        """Return every file that the scene names, such as fonts, images and sounds."""
        in_tracks = (asset for page in (self, *self.shots) for asset in page.timing.assets)
        return [*assets_in(SCENE, self), *in_tracks]


SCENE = WithParts(Scene)
