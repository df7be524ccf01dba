"""All that is on the page at once: one panel or several, and what lies over them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, Self

from render.base import limits
from render.base.errors import SceneError
from render.scene.animation import Animation, Track
from render.scene.keyframes import KeyframeTrack
from render.scene.layout import Layout, PlacedPanel
from render.scene.panel import PANEL, Panel
from render.scene.parts import Panels, WithParts
from render.schema.containers import ListOf, Nullable
from render.schema.nodes import Scalar
from render.schema.paths import locate, steps_of
from render.schema.sections import OneOf, Record, optional_setting, setting
from render.schema.value_type import ValueType
from render.schema.version1 import MARK_KEYS
from render.style.layers.layer import Layer
from render.style.layers.visibility import ShotSpan
from render.style.marks import OVERLAY_MARKS
from render.style.text.facts import check_facts

_OVERLAY = OneOf("mark", OVERLAY_MARKS, {"text": MARK_KEYS["text"]})
# With panels, these are the page's as well as theirs.
_PAGES_OWN = ("canvas.background", "canvas.grain")


class PageSettings(Panel):
    """Without `panels`, it is its own one panel."""

    panels: tuple[PlacedPanel, ...] = optional_setting(
        Panels(WithParts(PlacedPanel), list(Panel.settings), limits.PANELS),
        [],
        "Each is this scene with changes. A mapping written like a sweep makes one of each "
        "combination.",
    )
    layout: Layout | None = optional_setting(
        Nullable(Record(Layout), "auto"), None, "Where the panels go."
    )
    overlay: tuple[Layer, ...] = optional_setting(
        ListOf(_OVERLAY, fewest=0, most=limits.LAYERS, naming=("name", "mark")),
        [],
        "Text, legends, rules and images over the whole page. Their facts are the first panel's.",
    )
    animation: Animation | None = setting(
        Nullable(Record(Animation)), None, "What changes over time."
    )

    def resolved(self) -> Self:
        page_settings = self._page() if self.panels else super().resolved()
        lead = page_settings.lead
        overlay = [
            layer.fitted_to(lead.simulation).replace(home="overlay") for layer in self.overlay
        ]
        for layer in overlay:
            layer.check_among([*overlay, *lead.layers], lead.simulation)
        for caption in self.timing.captions:
            check_facts(caption.text, lead.simulation.fact_names, caption.words.node.place)
        return page_settings.replace(overlay=tuple(overlay))

    def _page(self) -> Self:
        """Its own layers are only what the panels start from, and need not suit its simulation."""
        background = self.canvas.background or self.panels[0].canvas.background
        layers = tuple(_fitted_if_it_can_be(layer, self) for layer in self.layers)
        return self.replace(
            canvas=self.canvas.replace(background=background),
            layers=layers,
            layout=self.layout or Record(Layout).default(),
        )

    @property
    def all_panels(self) -> Sequence[Panel]:
        return self.panels or [self]

    @property
    def lead(self) -> Panel:
        """The panel whose facts are the page's."""
        return self.all_panels[0]

    @property
    def drawn_layers(self) -> tuple[Layer, ...]:
        return self.layers + self.overlay

    @property
    def every_layer(self) -> list[Layer]:
        return [*(layer for panel in self.all_panels for layer in panel.layers), *self.overlay]

    @property
    def timing(self) -> Animation:
        return self.animation or _MOTIONLESS

    @property
    def changes_in_time(self) -> bool:
        timing = self.timing
        return bool(
            timing.tracks or timing.captions or any(own.is_timed for own in self.every_layer)
        )

    def unused_settings(self) -> dict[str, str]:
        if self.panels:
            return {}
        return {**super().unused_settings(), "layout": "there are no panels"}

    def warnings(self) -> dict[str, str]:
        return {} if self.panels else super().warnings()

    def check_times(self, span: ShotSpan) -> None:
        self.timing.check_times()
        for layer in self.every_layer:
            layer.check_times(span)

    def reached(self, typed: Scalar) -> list[tuple[str, ValueType[Any]]]:
        """The full path and the kind of each value that a track moves. There must be one."""
        path, place, _ = typed
        top, *rest = steps_of(path, place)
        if not self.panels or top not in Panel.settings:
            part = locate(PANEL, self, path, place)
            if top == "panels":
                path = ".".join([top, *map(str, part.steps[1:2]), *rest[1:]])
            return [(path, part.value_type)]
        found = []
        errors = []
        paths = [f"panels.{index}.{path}" for index in range(len(self.panels))]
        for own in [*paths, path] if path.startswith(_PAGES_OWN) else paths:
            try:
                found.append((own, locate(PANEL, self, own, place).value_type))
            except SceneError as error:
                errors.append(error)
        if not found:
            raise errors[0]
        return found

    def keyed(self, timing: Animation, fps: float | None) -> Iterator[tuple[Track, KeyframeTrack]]:
        """Timed for a film at `fps`, or else for stills. One that aims at a panel comes later."""
        seconds = timing.moving_seconds(fps)
        for track in sorted(timing.tracks, key=lambda own: own.path.text.startswith("panels.")):
            for path, value_type in self.reached(track.path):
                yield track, track.keyed(path, value_type, seconds)

    def tracks(self, fps: float | None = None) -> list[KeyframeTrack]:
        return [keyed for _, keyed in self.keyed(self.timing, fps)]

    def checked_tracks(self, timing: Animation) -> dict[Track, Track]:
        """Each as it was typed, and with no file left to read."""
        for typed in timing.tracks:
            typed.check_path(self.settings)
        checked = {}
        moved = self
        for typed, track in self.keyed(timing, None):
            # One track can take away the value that another moves.
            moved = locate(PANEL, moved, track.path, typed.path.place).rebuild(track.values[0])
            self._check_camera(typed, track)
            checked[typed] = typed.self_contained(track.value_type)
        return checked

    def _check_camera(self, typed: Track, track: KeyframeTrack) -> None:
        owner, _, name = track.path.rpartition("camera.")
        if name == "center":
            panel = self.panels[int(owner.split(".")[1])] if owner else self
            for center in track.values:
                camera = panel.camera.moved("center", typed.path.place)
                camera.replace(center=center).check(panel.simulation)


def _fitted_if_it_can_be(layer: Layer, panel: Panel) -> Layer:
    try:
        return layer.fitted_to(panel.simulation)
    except SceneError:
        return layer.with_scales(lambda _, scale: scale.fitted_to(panel.simulation))


_MOTIONLESS: Animation = Record(Animation).default()
