"""A tableau that is ready to draw: a stage for each panel, and all that lies over them."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from render.base.colour import TRANSPARENT
from render.base.lazy import np
from render.draw.picture import Group, Picture, same
from render.draw.shapes import Inset, Outline
from render.draw.viewport import Page, Rect, Viewport
from render.engine.lengths import measured
from render.engine.panel import PanelRenderer, Pose, for_layer, moved
from render.scene.animation import Caption
from render.scene.keyframes import INSTANT, KeyframeTrack
from render.scene.page import PageSettings
from render.scene.panel import Panel
from render.sim.run import Simulation
from render.style.layers.context import MarkContext
from render.style.layers.layer import Layer
from render.style.layers.visibility import Instant, ShotSpan
from render.style.margins import Margins
from render.style.marks.caption import caption_layer
from render.style.run_samples import RunSamples
from render.style.scales.channels import ColourScale, Scale


class Timing(NamedTuple):
    """A shot's place in its film, with all its tracks and captions in its own time."""

    span: ShotSpan
    tracks: Sequence[KeyframeTrack] = ()
    captions: Sequence[Caption] = ()


class PanelPlacement(NamedTuple):
    """A panel's own page, its box on the whole one, and its pose."""

    page: Page
    box: Rect
    pose: Pose


class PageRenderer:
    def __init__(
        self,
        page_settings: PageSettings,
        timing: Timing,
        edition: Mapping[str, int],
        subject_of: Callable[[Simulation], RunSamples],
    ) -> None:
        self.page_settings = page_settings
        self.timing = timing
        panels = list(page_settings.all_panels)
        subjects = [subject_of(panel.simulation) for panel in panels]
        if page_settings.panels and page_settings.layout and "color" in page_settings.layout.share:
            panels = _sharing_colours(panels, subjects)
        self.panel_renderers = [
            PanelRenderer(panel, run_samples, self._tracks_of(index), page_settings.timing, edition)
            for index, (panel, run_samples) in enumerate(zip(panels, subjects, strict=True))
        ]
        self._page_tracks = [track for track in timing.tracks if not self._is_a_panels(track)]
        self.still_from = max(self._last_changes())
        self._latest: dict[str, tuple[object, Group]] = {}

    def _is_a_panels(self, track: KeyframeTrack) -> bool:
        steps = track.path.split(".")
        if self.page_settings.panels:
            return steps[0] == "panels" and steps[2] in Panel.settings
        return steps[0] in Panel.settings

    def _tracks_of(self, index: int) -> list[KeyframeTrack]:
        prefix = f"panels.{index}." if self.page_settings.panels else ""
        tracks = filter(self._is_a_panels, self.timing.tracks)
        return [track.within(prefix) for track in tracks if track.path.startswith(prefix)]

    def _last_changes(self) -> Iterator[float]:
        span, tracks, captions = self.timing
        yield 0
        yield from (track.times[-1] for track in tracks)
        yield from (caption.time for caption in captions)
        for layer in self.page_settings.every_layer:
            yield (
                span.local(layer.until) if layer.until else span.local(layer.entrance) + layer.fade
            )

    def on_page(self, page: Page, now: Instant | None) -> PageSettings:
        """With the tracks and lengths that are the page's own resolved."""
        page_settings = (
            moved(self.page_settings, self._page_tracks, now) if now else self.page_settings
        )
        if page_settings.panels or page_settings.overlay:
            return measured(page_settings, ("overlay", "layout"), page)
        return page_settings

    def _places(
        self, page: Page, now: Instant | None, page_settings: PageSettings
    ) -> tuple[Margins, list[PanelPlacement]]:
        lead = self.panel_renderers[0]
        layout = page_settings.layout
        if not (page_settings.panels and layout):
            pose = lead.pose(page, now, page_settings.overlay)
            return pose.margins, [PanelPlacement(page, page.trimmed, pose)]
        margins = lead.margins(page, lead.moved(now), layout.margin, page_settings.overlay)
        boxes = layout.boxes(page_settings.panels, page.trimmed, margins)
        pages = [_page_of(box, page) for box in boxes]
        poses = [
            panel_renderer.pose(own, now)
            for panel_renderer, own in zip(self.panel_renderers, pages, strict=True)
        ]
        if "scale" in layout.share:
            smallest = min(pose.view.cell_size for pose in poses)
            poses = [
                panel_renderer.pose(own, now, (), smallest)
                for panel_renderer, own in zip(self.panel_renderers, pages, strict=True)
            ]
        return margins, list(map(PanelPlacement, pages, boxes, poses))

    def places(self, page: Page, now: Instant | None) -> list[PanelPlacement]:
        return self._places(page, now, self.on_page(page, now))[1]

    def view(self, page: Page, now: Instant | None) -> Viewport:
        """The first panel's camera, carried on over the whole page."""
        return _over_page(self.places(page, now)[0], page)

    def memory_bytes(self, page: Page, now: Instant | None, is_recorded: bool) -> float:
        pairs = zip(self.panel_renderers, self.places(page, now), strict=True)
        return sum(
            panel_renderer.memory_bytes(place.page, now, is_recorded)
            for panel_renderer, place in pairs
        )

    def picture(self, page: Page, now: Instant | None) -> Picture:
        page_settings = self.on_page(page, now)
        margins, places = self._places(page, now, page_settings)
        lead = places[0]
        overlay = [*page_settings.overlay, *self._caption(page, now)]
        context = self.panel_renderers[0].context(lead.page, lead.pose, now)
        if not page_settings.panels:
            picture = self._panel(0, lead, now)
            picture = self._overlaid(picture, context, overlay, now)
            return _grained(picture, lead.pose.panel, lead.pose.view, "0")
        view = _over_page(lead, page)
        background = page.behind(page_settings.canvas.background)
        picture = _grained(Picture(page, background), page_settings, view, "page")
        for index, place in enumerate(places):
            picture = picture.with_group(self._inset(index, place, picture, now))
        theme = context.theme._replace(background=background)
        context = context._replace(view=view, theme=theme, margins=margins)
        return self._overlaid(picture, context, overlay, now)

    def _caption(self, page: Page, now: Instant | None) -> list[Layer]:
        captions = self.timing.captions
        if now is None or not captions:
            return []
        passed = bisect_right([caption.time for caption in captions], now.film + INSTANT)
        return [caption_layer(captions[passed - 1].text if passed else "", page.trimmed)]

    def _panel(self, index: int, place: PanelPlacement, now: Instant | None) -> Picture:
        panel, view, margins = place.pose
        context = self.panel_renderers[index].context(place.page, place.pose, now)
        clip = panel.canvas.outline(margins.inside(view.box))
        return self._layered(context.under, context, panel.layers, now, str(index), clip)

    def _overlaid(
        self, picture: Picture, context: MarkContext, overlay: Sequence[Layer], now: Instant | None
    ) -> Picture:
        context = context._replace(layers=(*overlay, *context.layers))
        return self._layered(picture, context, overlay, now, "overlay", None)

    def _layered(
        self,
        picture: Picture,
        context: MarkContext,
        layers: Sequence[Layer],
        now: Instant | None,
        id_prefix: str,
        clip: Outline | None,
    ) -> Picture:
        for index, layer in enumerate(layers):
            own = for_layer(context, layer)._replace(group_id=f"{id_prefix}.{index}", under=picture)
            group = self._group(layer, own, now)
            picture = picture.with_group(group._replace(clip=clip if layer.is_on_board else None))
        return picture

    def _group(self, layer: Layer, context: MarkContext, now: Instant | None) -> Group:
        """In a film, the very same one as before, unless something that it depends on changed."""
        presence = layer.presence(now, self.timing.span)
        if now is None:
            return layer.group(context, presence)
        inputs = (layer, presence, layer.inputs(context)._replace(notices=[]))
        earlier, group = self._latest.get(context.group_id, (None, None))
        if group is None or not same(earlier, inputs):
            group = layer.group(context, presence)
        self._latest[context.group_id] = inputs, group
        return group

    def _inset(
        self, index: int, place: PanelPlacement, under: Picture, now: Instant | None
    ) -> Group:
        page, box, pose = place
        picture = _grained(self._panel(index, place, now), pose.panel, pose.view, str(index))
        if picture.background == under.background and not picture.background.opaque:
            picture = picture._replace(background=TRANSPARENT)  # or it would be laid twice
        inset = Inset(picture, box.left - page.bleed, box.top - page.bleed, _bled(box, under.page))
        name = self.page_settings.panels[index].name or f"panel-{index + 1}"
        notices = tuple(f"in {name}, {text}" for group in picture.groups for text in group.notices)
        view = Viewport(under.page.trimmed, (0, 0), 1, is_vector=page.is_vector)
        return Group(f"panel.{index}", name, view, (inset,), notices=notices)


def _grained(picture: Picture, panel: Panel, view: Viewport, id_prefix: str) -> Picture:
    grain = panel.canvas.grain
    return (
        picture.with_group(grain.group(f"{id_prefix}.grain", view, panel.seed))
        if grain
        else picture
    )


def _bled(box: Rect, page: Page) -> Rect:
    """A side that is on the edge of the page goes on into the bleed."""
    trimmed = page.trimmed
    left = 0 if box.left <= trimmed.left else box.left
    top = 0 if box.top <= trimmed.top else box.top
    right = trimmed.right + page.bleed if box.right > trimmed.right - 1 else box.right
    bottom = trimmed.bottom + page.bleed if box.bottom > trimmed.bottom - 1 else box.bottom
    return Rect(left, top, right - left, bottom - top)


def _page_of(box: Rect, page: Page) -> Page:
    bleed = page.bleed if _bled(box, page) != box else 0
    return page._replace(width=box.width, height=box.height, bleed=bleed)


def _over_page(place: PanelPlacement, page: Page) -> Viewport:
    view = place.pose.view
    if place.box == page.trimmed:
        return view
    whole = view._replace(box=page.trimmed, bleed=page.bleed)
    return whole.showing(np.array(view.center), place.box.middle)


def _sharing_colours(panels: Sequence[Panel], subjects: Sequence[RunSamples]) -> list[Panel]:
    """Each colour spans all that its formula reaches, in any of the panels."""
    uses = [
        (scale, layer.samples(run_samples))
        for panel, run_samples in zip(panels, subjects, strict=True)
        for layer in panel.layers
        for scale in layer.scales.values()
        if isinstance(scale, ColourScale) and scale.domain is None
    ]

    def shared(path: str, scale: Scale) -> Scale:
        if not isinstance(scale, ColourScale) or scale.takes_players_colours:
            return scale
        return scale.spanning([use for use in uses if use[0].by == scale.by])

    return [
        panel.replace(layers=tuple(layer.with_scales(shared) for layer in panel.layers))
        for panel in panels
    ]
