"""The settings of a page (its panels, overlay and animation) and of a shot.

A shot is a page with a duration, and a scene is a page with outputs. These classes mirror what the
user writes, in which a page with no `panels` is its own panel. `scene/shot.py` turns them into the
one form that the engine draws.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Self

from render.base import limits
from render.base.errors import SceneError, SourceLocation
from render.scene.animation import (
    MAKE_IT_LONGER,
    Animation,
    Caption,
    DurationType,
    SoundLength,
    Track,
)
from render.scene.keyframes import KeyframeTrack
from render.scene.layout import Layout, PlacedPanel
from render.scene.panel import PANEL, Panel, add_layers_setting, redirect_to_added_layers
from render.scene.parts import CHANGES, PanelList, PartList, SetEntry, WithParts
from render.scene.sound import SOUNDS, Sound, length_of
from render.scene.switches import completed_tracks
from render.schema.containers import ListOf, Nullable, Verbatim
from render.schema.nodes import Scalar, normalise
from render.schema.paths import locate, steps_of
from render.schema.scalars import Name, String, tidy_number
from render.schema.sections import OneOf, Record, optional_setting, setting
from render.schema.value_type import Affects, Steps, ValueRef
from render.schema.version1 import MARK_KEYS
from render.style.layers.layer import Layer, attach, bind
from render.style.layers.visibility import SECONDS, ShotSpan, on_the_films_clock
from render.style.marks import OVERLAY_MARKS
from render.style.scales.fields import CLOCK_FIELDS
from render.style.text.facts import VIEW_FACTS, fact_names_in
from render.style.text.fonts import Font, HasText
from render.style.text.settings import CaptionStyle

# An overlay layer with no `mark` is a text.
_OVERLAY_LAYER = OneOf("mark", OVERLAY_MARKS, {"text": MARK_KEYS["text"]})
_NO_ANIMATION: Animation = Record(Animation).default()
# The settings that a page hands to its panels.
PANEL_SETTINGS = (*Panel.settings, "add_layers")
# With panels, these paths belong to the page behind them as well as to each panel.
_SHARED_WITH_PAGE = ("canvas.background", "canvas.grain", "canvas.wrap")
# What to do in place of a track that cannot be had, by the first step of its path. These settings
# belong to the whole film, so a shot cannot change them either.
_FILM_TRACK_FIXES = {
    "outputs": "use sweep: to make a file for each value",
    "animation": "use sweep: to make a film for each value",
}
_PICTURE_TRACK_FIX = "use sweep: or shots: to vary it"
_MOVABLE = "tracks can move layers, camera, canvas, symmetry, reveal, trail, overlay, layout"


class PageSettings(Panel):
    """One panel or several, the overlay that lies over them, and their animation."""

    panels: tuple[PlacedPanel, ...] = optional_setting(
        PanelList(WithParts(PlacedPanel), list(Panel.settings), limits.PANELS),
        [],
        "Several pictures on one page. Each is this scene with changes. A mapping written like a "
        "sweep makes one panel for each combination.",
    )
    layout: Layout | None = optional_setting(
        Nullable(Record(Layout), "auto"), None, "Where the panels go.", affects=Affects.PICTURE
    )
    overlay: tuple[Layer, ...] = optional_setting(
        ListOf(_OVERLAY_LAYER, fewest=0, most=limits.LAYERS, naming=("name", "mark")),
        [],
        "Text, legends, scale bars, rules and images over the whole page. They show the first "
        "panel's facts and scale.",
        affects=Affects.PICTURE,
    )
    caption_style: CaptionStyle = optional_setting(
        Record(CaptionStyle), None, "How the captions look.", affects=Affects.PICTURE
    )
    animation: Animation | None = setting(
        Nullable(Record(Animation)), None, "What changes over time."
    )

    def resolved(self) -> Self:
        page = self._resolved_with_panels() if self.panels else super().resolved()
        first = page.first_panel
        overlay = tuple(
            bind(self.with_font(layer), first.simulation, first.seed).replace(home="overlay")
            for layer in self.overlay
        )
        for layer in overlay:
            layer.check_references([*overlay, *first.all_layers])
            if first.camera.lens and not layer.hidden:
                layer.check_under_lens()
        return page.replace(overlay=overlay, caption_style=self.with_font(self.caption_style))

    def _resolved_with_panels(self) -> Self:
        """Resolve a page whose own layers are only what its panels start from."""
        background = self.canvas.background or self.panels[0].canvas.background
        return self.replace(
            canvas=self.canvas.replace(background=background),
            layers=_fitted_if_possible(self.layers, self),
            add_layers=_fitted_if_possible(self.add_layers, self),
            layout=self.layout or Record(Layout).default(),
        )

    @property
    def all_panels(self) -> Sequence[Panel]:
        """Its `panels`, or itself if it has none."""
        return self.panels or [self]

    @property
    def first_panel(self) -> Panel:
        """The panel whose facts the overlay and the captions show."""
        return self.all_panels[0]

    @property
    def layers_of_whole_page(self) -> list[Layer]:
        """The layers of all its panels, and then its overlay."""
        return [*(layer for panel in self.all_panels for layer in panel.all_layers), *self.overlay]

    @property
    def _layers_and_overlay(self) -> tuple[Layer, ...]:
        return self.all_layers + self.overlay

    @property
    def timing(self) -> Animation:
        """Its `animation`, or the default one if it has none."""
        return self.animation or _NO_ANIMATION

    @property
    def own_captions(self) -> tuple[Caption, ...]:
        """The captions that are given on this page, by rising time."""
        return self.timing.timed_captions

    @property
    def sounds(self) -> tuple[Sound, ...]:
        """The sounds that are typed on this page. A scene and a shot each declare their own."""
        return tuple(getattr(self, "sound", ()))

    @property
    def has_timed_layers(self) -> bool:
        """Whether any layer has a `from`, an `until` or a `fade`."""
        return any(layer.visibility.is_timed for layer in self.layers_of_whole_page)

    @property
    def reads_clock(self) -> bool:
        """Whether any layer that is drawn reads `time` or `progress`."""
        layers = self.layers_of_whole_page
        return any(layer.fields & CLOCK_FIELDS for layer in layers if not layer.hidden)

    @property
    def changes_in_time(self) -> bool:
        """Whether a film of it would show anything but one still picture."""
        timing = self.timing
        return bool(timing.tracks or timing.captions or self.has_timed_layers or self.reads_clock)

    def has_text_in(self, font: Font | None) -> bool:
        """Return whether any layer of the whole page takes this font from the scene."""
        layers = self.layers_of_whole_page
        return any(isinstance(layer, HasText) and layer.takes_font(font) for layer in layers)

    def unused_settings(self) -> dict[str, str]:
        if self.panels:
            return {}  # Each panel answers for the settings that it inherits.
        return {**super().unused_settings(), "layout": "there are no panels"}

    def warnings(self) -> dict[str, str]:
        warnings = super().warnings()
        subtitles = (caption for caption in self.timing.timed_captions if not caption.has_facts)
        named = {name for caption in subtitles for name in fact_names_in(caption.text)}
        # One letter in braces is more likely to be a set.
        facts = [name for name in self.first_panel.simulation.fact_names if len(name) > 1]
        if fact := next((name for name in facts if name in named), None):
            warnings["animation.captions"] = (
                f"has {{{fact}}}, which is shown as it is typed, since a subtitle file has no "
                "facts: write its value there, or type the captions in the scene"
            )
        return warnings

    def check_times(self, span: ShotSpan) -> None:
        """Refuse a keyframe, a caption or a layer whose time is outside the shot."""
        self.timing.check_times()
        for layer in self.layers_of_whole_page:
            _check_layer_times(layer, span)

    def check_captions(self, captions: Sequence[Caption]) -> None:
        """Refuse a caption with bad markup, or a fact which the first panel's simulation lacks."""
        simulation = self.first_panel.simulation
        known = [*simulation.fact_names, *VIEW_FACTS]
        for caption in captions:
            wording = caption.wording(self.caption_style.markup)
            wording.check(known, simulation, caption.words.node.place)

    def targets(self, typed_path: Scalar) -> list[ValueRef]:
        """Return the values that a track's path leads to, or raise if there are none.

        A path that a panel has, such as `reveal`, leads to that value in every panel that has it.
        """
        place = typed_path.place
        steps = steps_of(typed_path.text, place)
        if not self.panels or steps[0] not in PANEL_SETTINGS:
            return [self._locate(steps, place)]

        targets = self._in_shots_added_layers(steps, place)
        if targets and steps[0] == "add_layers":
            return targets
        errors = []
        for index, panel in enumerate(self.panels):
            # The end of a panel's `add_layers` is a copy of the shot's, which is dealt with above.
            count = len(panel.add_layers) - len(self.add_layers)
            panel = panel.replace(add_layers=panel.add_layers[:count])
            try:
                target = locate(PANEL, panel, _redirected(panel, steps), place)
                targets.append(target._replace(steps=("panels", index, *target.steps)))
            except SceneError as error:
                if _redirected(panel, steps) != steps:
                    raise  # The panel does have that layer, so the path is at fault.
                errors.append(error)
        if typed_path.text.startswith(_SHARED_WITH_PAGE):
            try:
                targets.append(self._locate(steps, place))
            except SceneError as error:
                errors.append(error)
        if not targets:
            raise errors[0]
        return targets

    def _locate(self, steps: Sequence[str], place: SourceLocation) -> ValueRef:
        """Return the one value at a path, which may go into a panel that it names."""
        if steps[0] == "panels" and len(steps) > 2:
            panel = locate(PANEL, self, steps[:2], place).value
            return locate(PANEL, self, [*steps[:2], *_redirected(panel, steps[2:])], place)
        return locate(PANEL, self, _redirected(self, steps), place)

    def _in_shots_added_layers(self, steps: Sequence[str], place: SourceLocation) -> list[ValueRef]:
        """If a path leads into the shot's own `add_layers`, return its value in each panel."""
        steps = _redirected(self, steps)
        if steps[0] != "add_layers" or len(steps) < 2 or not self.add_layers:
            return []
        _, row = locate(PANEL, self, steps[:2], place).steps
        targets = []
        for index, panel in enumerate(self.panels):
            row_in_panel = int(row) + len(panel.add_layers) - len(self.add_layers)
            in_panel: Steps = ("panels", index, "add_layers", row_in_panel, *steps[2:])
            targets.append(locate(PANEL, self, in_panel, place))
        return targets

    def keyframe_tracks(
        self, timing: Animation, fps: float | None
    ) -> Iterator[tuple[Track, KeyframeTrack]]:
        """Yield each of `timing`'s tracks as typed, with its keyframes for each of its targets.

        The times suit a film at `fps`, or stills if that is None. A track that names a panel comes
        after those that reach every panel, so that it wins. Tracks of sounds are left to
        `scene/sound_plan.py`.
        """
        seconds = timing.moving_seconds(fps)
        tracks = [
            (typed, track)
            for typed in timing.tracks
            if not typed.is_of_sound
            for target in self.targets(typed.path)
            for track in completed_tracks(
                typed.for_target(target, seconds), self, self._panel_of(target)
            )
        ]

        yield from sorted(
            tracks, key=lambda pair: (pair[0].path.text.startswith("panels."), pair[1].order)
        )

    def _panel_of(self, target: ValueRef) -> Panel:
        """Return the panel that a value is in, or the first if the value belongs to the page."""
        match target.steps:
            case ("panels", int(index), *_):
                return self.panels[index]
        return self.first_panel

    def checked_tracks(self, timing: Animation) -> tuple[Track, ...]:
        """Check `timing`'s tracks on this page, and return them with no file left to read."""
        for typed in timing.tracks:
            if not typed.is_of_sound:
                self._check_animatable(typed)
        page = self
        for typed, track in self.keyframe_tracks(timing, None):
            # This fails if an earlier track has taken away the value that this one moves.
            page = track.put(page, track.values[0])
            if track.steps[-2:] == ("camera", "center"):
                self._check_centers(typed, track)
        return tuple(map(self._self_contained, timing.tracks))

    def _self_contained(self, typed: Track) -> Track:
        if typed.is_of_sound:
            return typed
        return typed.self_contained(self.targets(typed.path)[-1].value_type)

    def _check_animatable(self, typed: Track) -> None:
        path = typed.path.text
        place = typed.path.place
        top = steps_of(path, place)[0]
        is_fixed = top in self.settings and top != "panels"
        is_fixed = is_fixed and not can_animate(self.settings[top].affects)
        is_fixed = is_fixed or top in _FILM_TRACK_FIXES
        # When a layer shows cannot be blended, but can be switched like any other of its settings.
        ignored = Affects.TIMING if typed.has_steps else Affects.NOTHING
        if is_fixed or not all(
            can_animate(target.affects & ~ignored) for target in self.targets(typed.path)
        ):
            is_in_picture = top in (*_INHERITED_BY_SHOTS, "add_layers")
            fix = _PICTURE_TRACK_FIX if is_in_picture else "remove this track"
            fix = f"{_FILM_TRACK_FIXES.get(top, fix)}; {_MOVABLE}"
            raise SceneError(f"{path} cannot change during a film", fix, place)

    def _check_centers(self, typed: Track, track: KeyframeTrack) -> None:
        panel: Panel = locate(PANEL, self, track.steps[:-2], typed.path.place).value
        camera = panel.camera.moved("center", typed.path.place)
        for center in track.values:
            camera.replace(center=center).check(panel.simulation)


def can_animate(affects: Affects) -> bool:
    """Return whether a track may change a value whose path declares `affects`."""
    return bool(affects & (Affects.PICTURE | Affects.SOUND)) and Affects.TIMING not in affects


def _redirected(panel: Panel, steps: Sequence[str]) -> Sequence[str]:
    """Apply `redirect_to_added_layers` to a path into a panel or a shot."""

    def names(layers: Sequence[Layer]) -> set[str]:
        return {normalise(name) for layer in layers for name in (layer.name, layer.mark) if name}

    return redirect_to_added_layers(steps, names(panel.layers), names(panel.add_layers))


def _fitted_if_possible(layers: Sequence[Layer], page: Panel) -> tuple[Layer, ...]:
    """Fill in the defaults of layers that only panels draw, and so need not suit their page."""
    fitted = []
    for layer in layers:
        attached = attach(layer, page.simulation)
        try:
            fitted.append(page.with_font(attached).fitted_to(page.simulation))
        except SceneError:
            fitted.append(attached)
    return tuple(fitted)


def _check_layer_times(layer: Layer, span: ShotSpan) -> None:
    start, until, fade = layer.visibility
    for name, time in (("from", start), ("until", until)):
        if time and time.seconds > span.length_for(time) + 1e-9:
            cause = f"{layer.path}.{name} is {tidy_number(time.seconds)} s, which is after the end"
            latest = tidy_number(round(span.length_for(time), 9))
            fix = f"use {latest} at most, or {MAKE_IT_LONGER}"
            raise layer.error(name, cause, fix)

    end = until or start._replace(seconds=span.length_for(start))
    shown = span.local(end) - span.local(start)
    if until and shown <= 0:
        cause = f"{layer.path} would be gone before it comes"
        raise layer.error("until", cause, "make until later than from")
    if fade > shown + 1e-9:
        cause = f"the fade is longer than the {tidy_number(round(shown, 6))} s that it shows for"
        raise layer.error("fade", cause, "use a shorter fade")


class ShotSettings(PageSettings):
    """A stretch of the film. It is the scene with changes, as a panel is. Its own tracks, captions
    and times count from its start, and win over the scene's."""

    name: str | None = setting(Nullable(Name(), ""), None, "A name for the shot, in paths.")
    set: tuple[SetEntry, ...] = setting(CHANGES, {}, "Paths and new values, for this shot alone.")
    add_layers = add_layers_setting(
        "More layers for this shot, drawn after those that it inherits. With panels, every panel "
        "gets them."
    )
    duration: float = setting(
        Nullable(DurationType(), "auto"),
        None,
        "How long the shot lasts. auto is the duration of its own animation, or else 6. sound is "
        "as long as the last of its own sound files takes to finish.",
        "seconds",
    )
    dissolve: float = setting(
        SECONDS, 0, "For this long, the start of the shot is mixed with the shot before.", "seconds"
    )
    caption: str = setting(String(), "", "One caption for the whole shot.")
    sound: tuple[Sound, ...] = optional_setting(
        SOUNDS, [], "Sounds that play during this shot, on top of the film's own."
    )

    def resolved(self) -> Self:
        typed_in = self.timing if self.duration is None else self
        duration = typed_in.duration
        if isinstance(duration, SoundLength):
            duration = length_of(self.sound, "shot", typed_in.place("duration"))
        if self.dissolve > duration:
            cause = f"the dissolve is longer than its shot, which lasts {tidy_number(duration)} s"
            raise self.error("dissolve", cause, f"use {tidy_number(duration)} at most")
        timing = self.timing.lasting(duration)
        shot = super().resolved().replace(duration=duration, animation=timing)
        shot.check_captions(shot.own_captions)
        return shot.replace(animation=timing.replace(tracks=shot.checked_tracks(timing)))

    def unused_settings(self) -> dict[str, str]:
        unused = super().unused_settings()
        unused.pop("font", None)  # The scene's captions may be set in it.
        return unused

    def warnings(self) -> dict[str, str]:
        warnings = super().warnings()
        if self.caption.lower().endswith((".srt", ".vtt")):
            fix = f"for the captions in that file, write animation: {{captions: {self.caption}}}"
            warnings["caption"] = f"shows the name of a file: {fix}"
        return warnings

    @property
    def own_captions(self) -> tuple[Caption, ...]:
        if not self.caption:
            return self.timing.timed_captions
        words = Verbatim(Scalar(self.caption, self.place("caption"), quoted=True))
        return Caption(0, words), *self.timing.timed_captions


_INHERITED_BY_SHOTS = [*Panel.settings, "panels", "layout", "overlay", "caption_style"]
SHOTS = PartList(WithParts(ShotSettings), _INHERITED_BY_SHOTS, limits.SHOTS, on_the_films_clock)
