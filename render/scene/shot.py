"""A shot, in the one form that the engine draws: a page that contains panels.

It is built from the settings that the user writes, which are in `scene/page.py`.

Users may leave out `shots` and `panels`, add layers in two lists, and aim one track at many panels.
`build_shot` removes all of that variety. After it, there is always at least one panel, each panel
has a single list of layers, and each track belongs either to one panel or to the page.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from render.base.named_tuple import NamedTuple
from render.scene.animation import Animation, Caption
from render.scene.clock import Clock
from render.scene.keyframes import KeyframeTrack, switched_versions
from render.scene.layout import Layout, PanelBox, PlacedPanel
from render.scene.page import PANEL_SETTINGS, PageSettings
from render.scene.panel import Canvas, Panel
from render.schema.containers import ListOf
from render.schema.sections import S, Section, setting
from render.schema.value_type import Steps
from render.style.layers.layer import Layer
from render.style.layers.visibility import ShotSpan
from render.style.scales.fields import CLOCK_FIELDS
from render.style.text.settings import CaptionStyle


class ShotPanel(NamedTuple):
    """One panel of a shot. The paths of its tracks start at its `settings`."""

    name: str
    settings: Panel
    tracks: Sequence[KeyframeTrack]

    @property
    def visible_layers(self) -> Iterator[Layer]:
        """Its layers that are not hidden, as they are after each of its tracks' switches."""
        for settings in switched_versions(self.settings, self.tracks):
            yield from settings.visible_layers


class PageLevelSettings(Section):
    """The settings of a shot that belong to the whole page, and to no one panel.

    With no `layout`, the shot's only panel fills the page, and that panel's canvas is used.
    """

    canvas: Canvas = Panel.settings["canvas"]  # type: ignore[assignment]
    seed: int = Panel.settings["seed"]  # type: ignore[assignment]
    layout: Layout | None = PageSettings.settings["layout"]  # type: ignore[assignment]
    overlay: tuple[Layer, ...] = PageSettings.settings["overlay"]  # type: ignore[assignment]
    caption_style: CaptionStyle = PageSettings.settings["caption_style"]  # type: ignore[assignment]
    boxes: tuple[PanelBox | None, ...] = setting(
        ListOf(PlacedPanel.settings["box"].value_type), [], "Each panel's own box, if it has one."
    )


class Shot(NamedTuple):
    """All that is needed to draw one shot. Every time counts from the shot's start."""

    panels: Sequence[ShotPanel]
    page_level: PageLevelSettings
    page_tracks: Sequence[KeyframeTrack]
    captions: Sequence[Caption]
    span: ShotSpan
    # Its duration, how long it stays on its last frame, and whether it loops.
    timing: Animation
    clock: Clock

    @property
    def all_tracks(self) -> list[KeyframeTrack]:
        """The tracks of its panels, and then those of its page."""
        return [*(track for panel in self.panels for track in panel.tracks), *self.page_tracks]

    @property
    def visible_layers(self) -> Iterator[Layer]:
        """The layers of its panels and its overlay that are not hidden, after each switch."""
        for panel in self.panels:
            yield from panel.visible_layers
        for page_level in switched_versions(self.page_level, self.page_tracks):
            yield from (layer for layer in page_level.overlay if not layer.hidden)

    def check_switches(self) -> None:
        """Refuse a track that switches to a value which does not suit the rest of the shot."""
        for panel in self.panels:
            for settings in _checked_versions(panel.settings, panel.tracks):
                settings.resolved()
        first = self.panels[0].settings
        for page_level in _checked_versions(self.page_level, self.page_tracks):
            for layer in page_level.overlay:
                layer.check_references([*page_level.overlay, *first.layers])

    @property
    def canvas_owner(self) -> tuple[PageLevelSettings | Panel, Sequence[KeyframeTrack]]:
        """The settings whose canvas is behind the whole page, with their tracks."""
        if self.page_level.layout:
            return self.page_level, self.page_tracks
        return self.panels[0].settings, self.panels[0].tracks

    @property
    def reads_clock(self) -> bool:
        """Whether any of its layers reads `time` or `progress`."""
        return any(layer.fields & CLOCK_FIELDS for layer in self.visible_layers)

    @property
    def last_change(self) -> float:
        """The second after which its picture stays the same."""
        times = [self.clock.end if self.reads_clock else 0.0]
        times += [track.times[-1] for track in self.all_tracks]
        times += [caption.time for caption in self.captions]
        times += [layer.visibility.last_change(self.span) for layer in self.visible_layers]
        return max(times)


def _checked_versions(section: S, tracks: Sequence[KeyframeTrack]) -> Iterator[S]:
    """Yield some settings after each switch. Refuse any track whose value a switch takes away."""
    if not any(track.switches for track in tracks):
        return
    for version in switched_versions(section, tracks):
        for track in tracks:
            if not track.switches:
                track.put(version, track.values[0])
        yield version


def build_shot(
    page: PageSettings,
    span: ShotSpan,
    clock: Clock,
    tracks: Sequence[KeyframeTrack] = (),
    captions: Sequence[Caption] = (),
) -> Shot:
    """Turn a checked page, with the tracks and captions that apply to it, into a `Shot`."""
    panels = page.all_panels
    panel_tracks: list[list[KeyframeTrack]] = [[] for _ in panels]
    page_tracks = []
    for track in tracks:
        match track.steps:
            case ("panels", int(index), "box", *inner):
                page_tracks.append(track.at_steps(("boxes", index, *inner)))
            case ("panels", int(index), *inner):
                panel_tracks[index].append(track.at_steps(_flat_steps(panels[index], inner)))
            case (top, *_) if top in PANEL_SETTINGS and not page.panels:
                panel_tracks[0].append(track.at_steps(_flat_steps(page, track.steps)))
            case ("layout", *_) if not page.panels:
                pass  # It has no effect, and the user has been warned.
            case _:
                page_tracks.append(track)

    shot_panels = []
    for index, panel in enumerate(panels):
        name = getattr(panel, "name", None) or f"panel-{index + 1}"
        values = {field: getattr(panel, field) for field in Panel.settings}
        settings = Panel({**values, "layers": panel.all_layers}, panel.places)
        shot_panels.append(ShotPanel(name, settings, panel_tracks[index]))

    page_level = {
        "canvas": page.canvas,
        "seed": page.seed,
        "layout": page.layout if page.panels else None,
        "overlay": page.overlay,
        "caption_style": page.caption_style,
        "boxes": tuple(panel.box for panel in page.panels),
    }
    return Shot(
        shot_panels,
        PageLevelSettings(page_level, page.places),
        page_tracks,
        captions,
        span,
        page.timing,
        clock,
    )


def _flat_steps(panel: Panel, steps: Sequence[str | int]) -> Steps:
    """Rewrite a path into a panel for when its added layers have joined its `layers`."""
    match steps:
        case ("add_layers", int(row), *inner):
            return "layers", len(panel.layers) + row, *inner
    return tuple(steps)
