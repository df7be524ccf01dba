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
from render.engine.panel import Pose, Stage, for_layer, moved
from render.scene.animation import Subtitle
from render.scene.keyframes import INSTANT, KeyedTrack
from render.scene.page import Tableau
from render.scene.panel import Panel
from render.sim.run import Simulation
from render.style.layers.context import MarkContext
from render.style.layers.layer import Layer
from render.style.layers.visibility import Instant, Span
from render.style.margins import Margins
from render.style.marks.caption import subtitle_layer
from render.style.run_samples import Subject
from render.style.scales.channels import ColourScale, Scale


class Timing(NamedTuple):
    """A shot's place in its film, with all its tracks and captions in its own time."""

    span: Span
    tracks: Sequence[KeyedTrack] = ()
    captions: Sequence[Subtitle] = ()


class Place(NamedTuple):
    """A panel's own page, its box on the whole one, and its pose."""

    page: Page
    box: Rect
    pose: Pose


class Composition:
    def __init__(
        self,
        tableau: Tableau,
        timing: Timing,
        edition: Mapping[str, int],
        subject_of: Callable[[Simulation], Subject],
    ) -> None:
        self.tableau = tableau
        self.timing = timing
        panels = list(tableau.all_panels)
        subjects = [subject_of(panel.simulation) for panel in panels]
        if tableau.panels and tableau.layout and "color" in tableau.layout.share:
            panels = _sharing_colours(panels, subjects)
        self.stages = [
            Stage(panel, subject, self._tracks_of(index), tableau.timing, edition)
            for index, (panel, subject) in enumerate(zip(panels, subjects, strict=True))
        ]
        self._page_tracks = [track for track in timing.tracks if not self._is_a_panels(track)]
        self.still_from = max(self._last_changes())
        self._latest: dict[str, tuple[object, Group]] = {}

    def _is_a_panels(self, track: KeyedTrack) -> bool:
        steps = track.path.split(".")
        if self.tableau.panels:
            return steps[0] == "panels" and steps[2] in Panel.keys
        return steps[0] in Panel.keys

    def _tracks_of(self, index: int) -> list[KeyedTrack]:
        prefix = f"panels.{index}." if self.tableau.panels else ""
        tracks = filter(self._is_a_panels, self.timing.tracks)
        return [track.within(prefix) for track in tracks if track.path.startswith(prefix)]

    def _last_changes(self) -> Iterator[float]:
        span, tracks, captions = self.timing
        yield 0
        yield from (track.times[-1] for track in tracks)
        yield from (caption.time for caption in captions)
        for layer in self.tableau.every_layer:
            yield (
                span.local(layer.until) if layer.until else span.local(layer.entrance) + layer.fade
            )

    def on_page(self, page: Page, now: Instant | None) -> Tableau:
        """With the tracks and lengths that are the page's own resolved."""
        tableau = moved(self.tableau, self._page_tracks, now) if now else self.tableau
        if tableau.panels or tableau.overlay:
            return measured(tableau, ("overlay", "layout"), page)
        return tableau

    def _places(
        self, page: Page, now: Instant | None, tableau: Tableau
    ) -> tuple[Margins, list[Place]]:
        lead = self.stages[0]
        layout = tableau.layout
        if not (tableau.panels and layout):
            pose = lead.pose(page, now, tableau.overlay)
            return pose.margins, [Place(page, page.trimmed, pose)]
        margins = lead.margins(page, lead.moved(now), layout.margin, tableau.overlay)
        boxes = layout.boxes(tableau.panels, page.trimmed, margins)
        pages = [_page_of(box, page) for box in boxes]
        poses = [stage.pose(own, now) for stage, own in zip(self.stages, pages, strict=True)]
        if "scale" in layout.share:
            smallest = min(pose.view.cell_size for pose in poses)
            poses = [
                stage.pose(own, now, (), smallest)
                for stage, own in zip(self.stages, pages, strict=True)
            ]
        return margins, list(map(Place, pages, boxes, poses))

    def places(self, page: Page, now: Instant | None) -> list[Place]:
        return self._places(page, now, self.on_page(page, now))[1]

    def view(self, page: Page, now: Instant | None) -> Viewport:
        """The first panel's camera, carried on over the whole page."""
        return _over_page(self.places(page, now)[0], page)

    def memory_bytes(self, page: Page, now: Instant | None, is_recorded: bool) -> float:
        pairs = zip(self.stages, self.places(page, now), strict=True)
        return sum(stage.memory_bytes(place.page, now, is_recorded) for stage, place in pairs)

    def picture(self, page: Page, now: Instant | None) -> Picture:
        tableau = self.on_page(page, now)
        margins, places = self._places(page, now, tableau)
        lead = places[0]
        overlay = [*tableau.overlay, *self._caption(page, now)]
        context = self.stages[0].context(lead.page, lead.pose, now)
        if not tableau.panels:
            picture = self._panel(0, lead, now)
            picture = self._overlaid(picture, context, overlay, now)
            return _grained(picture, lead.pose.panel, lead.pose.view, "0")
        view = _over_page(lead, page)
        background = page.behind(tableau.canvas.background)
        picture = _grained(Picture(page, background), tableau, view, "page")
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
        return [subtitle_layer(captions[passed - 1].text if passed else "", page.trimmed)]

    def _panel(self, index: int, place: Place, now: Instant | None) -> Picture:
        panel, view, margins = place.pose
        context = self.stages[index].context(place.page, place.pose, now)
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

    def _inset(self, index: int, place: Place, under: Picture, now: Instant | None) -> Group:
        page, box, pose = place
        picture = _grained(self._panel(index, place, now), pose.panel, pose.view, str(index))
        if picture.background == under.background and not picture.background.opaque:
            picture = picture._replace(background=TRANSPARENT)  # or it would be laid twice
        inset = Inset(picture, box.left - page.bleed, box.top - page.bleed, _bled(box, under.page))
        name = self.tableau.panels[index].name or f"panel-{index + 1}"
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


def _over_page(place: Place, page: Page) -> Viewport:
    view = place.pose.view
    if place.box == page.trimmed:
        return view
    whole = view._replace(box=page.trimmed, bleed=page.bleed)
    return whole.showing(np.array(view.center), place.box.middle)


def _sharing_colours(panels: Sequence[Panel], subjects: Sequence[Subject]) -> list[Panel]:
    """Each colour spans all that its formula reaches, in any of the panels."""
    uses = [
        (scale, layer.samples(subject))
        for panel, subject in zip(panels, subjects, strict=True)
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
