"""Draws the whole page of one shot: its panels, its overlay and its caption."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from render.base.cache import cached_method
from render.base.colour import TRANSPARENT, WHITE, Colour
from render.base.errors import naming_part
from render.base.lazy import np
from render.base.limits import LimitError
from render.base.named_tuple import NamedTuple
from render.draw.picture import Group, Inset, Picture
from render.draw.viewport import Page, Rect, Viewport
from render.engine.callouts import (
    CalloutId,
    CalloutPlan,
    Shifts,
    callouts_among,
    is_due,
    with_shifts,
)
from render.engine.layers import LayerRenderer
from render.engine.moments import PanelMoments
from render.engine.panel import PanelRenderer, PanelState, resolve_lengths
from render.engine.repetition import Repetition, rosette_of
from render.engine.wrap_advice import WRAP_LIMITS, fix_for_wrap
from render.scene.keyframes import INSTANT, apply_tracks
from render.scene.panel import Panel
from render.scene.shot import PageLevelSettings, Shot, ShotPanel
from render.sim.run import Simulation
from render.style.layers.callouts import Callout, arrange
from render.style.layers.costs import Workload
from render.style.layers.layer import Layer, MarkContext, domain_samples, map_scales
from render.style.layers.visibility import Instant
from render.style.margins import Margins
from render.style.marks.caption import caption_layer
from render.style.marks.text import TextMark
from render.style.run_samples import RunSamples
from render.style.samples import Samples
from render.style.scales.channels import ColourScale, Scale
from render.style.scales.fields import TIME_FIELDS
from render.style.text.wording import Wording


class PanelPlacement(NamedTuple):
    """Where a panel is in one frame. It is drawn on its own `page`, which goes in `box`."""

    page: Page
    box: Rect
    state: PanelState
    # As in `Theme`.
    backdrop: Colour | None = None


class PageRenderer:
    """Makes the picture of one shot at a given time. A time of None applies no track.

    Get one from `prepare_shot`. Its two subclasses differ in how the panels share the page.
    """

    def __init__(
        self, shot: Shot, run_samples: Sequence[RunSamples], edition: Mapping[str, int]
    ) -> None:
        self.shot = shot
        self.panels = [
            PanelRenderer(panel, samples, shot.timing, shot.clock, edition)
            for panel, samples in zip(shot.panels, run_samples, strict=True)
        ]
        # The second after which the picture stays the same.
        self.last_change = shot.last_change
        self._layers = LayerRenderer(shot.span)
        texts = (layer for layer in shot.visible_layers if isinstance(layer, TextMark))
        self._has_callouts = any(text.at is not None for text in texts)

    def picture(self, page: Page, now: Instant | None) -> Picture:
        """Return everything that is on the page at a time."""
        raise NotImplementedError

    def placements(self, page: Page, now: Instant | None) -> list[PanelPlacement]:
        """Return where each panel is, and what its camera sees."""
        raise NotImplementedError

    def page_level_at(self, page: Page, now: Instant | None) -> PageLevelSettings:
        """Return the page's own settings, with their tracks applied and their lengths resolved."""
        # Without tracks, every frame of a film has the same ones.
        return self._page_level_at(page, now if self.shot.page_tracks else None)

    @cached_method(1)
    def _page_level_at(self, page: Page, now: Instant | None) -> PageLevelSettings:
        page_level = self.shot.page_level
        if now is not None:
            page_level = apply_tracks(page_level, self.shot.page_tracks, now)
        return resolve_lengths(
            page_level, ("canvas", "overlay", "layout", "boxes", "caption_style"), page
        )

    def view(self, page: Page, now: Instant | None) -> Viewport:
        """Return the first panel's view, extended over the whole page."""
        return _view_over_page(self.placements(page, now)[0], page)

    def workload(self, page: Page, now: Instant | None) -> Workload:
        """Count what drawing all the panels holds in memory, without drawing them."""
        for panel, placement in zip(self.panels, self.placements(page, now), strict=True):
            yield from panel.workload(placement.page, now)

    def _context(self, index: int, placement: PanelPlacement, now: Instant | None) -> MarkContext:
        return self.panels[index].context(placement.page, placement.state, now, placement.backdrop)

    def _callout_shifts(self, page: Page, now: Instant | None) -> Shifts:
        """Return how far each callout of the page gives way to the others."""
        if not self._has_callouts:
            return {}
        if now is None:
            return arrange(self._callouts(page, None), {})
        return self._callout_plan(page).at(now.film)

    @cached_method(2)
    def _callout_plan(self, page: Page) -> CalloutPlan:
        duration = self.shot.span.duration
        loops = self.shot.timing.loops and self.last_change > 0
        end = duration if loops else min(self.last_change, duration)
        return CalloutPlan(partial(self._callouts, page), end, loops)

    def _callouts(self, page: Page, now: Instant | None) -> dict[CalloutId, Callout]:
        """Return the callouts, and the things that they avoid, in the whole page's pixels."""
        placements = self.placements(page, now)
        callouts: dict[CalloutId, Callout] = {}
        for panel, placement in enumerate(placements):
            context = self._context(panel, placement, now)
            corner = np.subtract(placement.box[:2], placement.page.bleed).tolist()
            for index, callout in callouts_among(context.layers, context, now, self.shot.span):
                callouts[panel, index] = callout.moved(*corner)
        page_level = self.page_level_at(page, now)
        context = self._overlay_context(page, now, page_level, placements[0])
        overlay = resolve_lengths(page_level, ("overlay",), page, context.view.cell_size).overlay
        context = context._replace(layers=(*overlay, *context.layers))
        for index, callout in callouts_among(overlay, context, now, self.shot.span):
            callouts[None, index] = callout
        if now is not None:
            captions = self._due_captions(page_level, page, context, now)
            for index, callout in enumerate(captions, len(overlay)):
                callouts[None, index] = callout
        return callouts

    def _overlay_context(
        self, page: Page, now: Instant | None, page_level: PageLevelSettings, first: PanelPlacement
    ) -> MarkContext:
        """Return the first panel's context, with the view and the margins of the whole page."""
        return self._context(0, first, now)

    def _due_captions(
        self, page_level: PageLevelSettings, page: Page, context: MarkContext, now: Instant
    ) -> Iterator[Callout]:
        """Yield the place of each caption that callouts should keep clear of at a time."""
        captions = self.shot.captions
        ends = [*(caption.time for caption in captions[1:]), math.inf]
        for caption, end in zip(captions, ends, strict=False):
            if not is_due(caption.time, end, now):
                continue
            words = caption.wording(page_level.caption_style.markup)
            layer = self._caption_layer(words, page_level, page)
            if place := layer.callout(context._replace(layers=(layer,), notices=[])):
                yield place._replace(times=(caption.time, end))

    def _draw_panel(
        self, index: int, placement: PanelPlacement, shifts: Shifts, now: Instant | None
    ) -> Picture:
        """Return one panel's background and layers, on its own page."""

        def draw(state: PanelState, is_trial: bool = False) -> Picture:
            context = self._context(index, placement._replace(state=state), now)
            context = with_shifts(context, shifts, index)
            layers = state.panel.layers
            clip = context.camera.clip
            repetition = Repetition.of(state.panel)._replace(is_trial=is_trial)
            return self._layers.draw(
                context.under, layers, context, now, str(index), clip, repetition
            )

        def try_span(span: float) -> None:
            draw(
                self.panels[index].zoomed(placement.page, placement.state, now, span), is_trial=True
            )

        try:
            return draw(placement.state)
        except LimitError as error:
            if error.limit in WRAP_LIMITS:
                panel, view, _ = placement.state
                span = view.box.shorter / view.cell_size
                error.fix = fix_for_wrap(error, span, try_span, rosette_of(panel) is not None)
            raise

    def _draw_overlay(
        self,
        picture: Picture,
        page_level: PageLevelSettings,
        context: MarkContext,
        now: Instant | None,
    ) -> Picture:
        """Return `picture` with the overlay and the caption on top."""
        # A glow's radius is kept in cells, so it had to wait for the camera.
        page_level = resolve_lengths(page_level, ("overlay",), picture.page, context.view.cell_size)
        layers = [*page_level.overlay, *self._caption(page_level, picture.page, now)]
        context = context._replace(layers=(*layers, *context.layers))
        return self._layers.draw(picture, layers, context, now, "overlay")

    def _caption(
        self, page_level: PageLevelSettings, page: Page, now: Instant | None
    ) -> list[Layer]:
        """Return a layer for the caption, if the shot has any. It is blank between captions."""
        captions = self.shot.captions
        if now is None or not captions:
            return []
        begun = bisect_right([caption.time for caption in captions], now.film + INSTANT)
        has_markup = page_level.caption_style.markup
        words = captions[begun - 1].wording(has_markup) if begun else Wording("")
        return [self._caption_layer(words, page_level, page)]

    def _caption_layer(self, words: Wording, page_level: PageLevelSettings, page: Page) -> TextMark:
        simulation = self.panels[0].panel.simulation
        return caption_layer(words, page_level.caption_style, page.trimmed, simulation)


def prepare_shot(
    shot: Shot, edition: Mapping[str, int], samples_of: Callable[[Simulation], RunSamples]
) -> PageRenderer:
    """Return the renderer of a shot. `samples_of` plays a simulation, or finds it played."""
    run_samples = [samples_of(panel.settings.simulation) for panel in shot.panels]
    layout = shot.page_level.layout
    if layout is None:
        return _SinglePanel(shot, run_samples, edition)
    if "color" in layout.share:
        shot = shot._replace(panels=_with_shared_domains(shot, run_samples))
    return _PanelGrid(shot, run_samples, edition)


class _SinglePanel(PageRenderer):
    """A page that one panel fills. The overlay is inside that panel's margins and grain."""

    def placements(self, page: Page, now: Instant | None) -> list[PanelPlacement]:
        return [self._placement(page, now, self.page_level_at(page, now))]

    def picture(self, page: Page, now: Instant | None) -> Picture:
        page_level = self.page_level_at(page, now)
        placement = self._placement(page, now, page_level)
        shifts = self._callout_shifts(page, now)
        picture = self._draw_panel(0, placement, shifts, now)
        context = with_shifts(self._context(0, placement, now), shifts, None)
        picture = self._draw_overlay(picture, page_level, context, now)
        return _with_grain(picture, placement.state.panel, placement.state.view, "0")

    def _placement(
        self, page: Page, now: Instant | None, page_level: PageLevelSettings
    ) -> PanelPlacement:
        state = self.panels[0].state_at(page, now, page_level.overlay)
        return PanelPlacement(page, page.trimmed, state)


class _PanelGrid(PageRenderer):
    """A page with a `layout`. Each panel is a whole picture, set into the page's own background."""

    def placements(self, page: Page, now: Instant | None) -> list[PanelPlacement]:
        return self._lay_out(page, now, self.page_level_at(page, now))

    def picture(self, page: Page, now: Instant | None) -> Picture:
        page_level = self.page_level_at(page, now)
        placements = self._lay_out(page, now, page_level)
        view = _view_over_page(placements[0], page)
        background = page.behind(page_level.canvas.background)
        picture = _with_grain(Picture(page, background), page_level, view, "page")
        shifts = self._callout_shifts(page, now)
        for index, placement in enumerate(placements):
            picture = picture.with_group(
                self._inset(index, placement, shifts, picture, page_level, now)
            )

        context = self._overlay_context(page, now, page_level, placements[0])
        theme = context.theme._replace(background=background, backdrop=None)
        context = context._replace(theme=theme)
        return self._draw_overlay(picture, page_level, with_shifts(context, shifts, None), now)

    def _overlay_context(
        self, page: Page, now: Instant | None, page_level: PageLevelSettings, first: PanelPlacement
    ) -> MarkContext:
        return self._context(0, first, now)._replace(
            view=_view_over_page(first, page), margins=self._margins(page, now, page_level)
        )

    def _margins(self, page: Page, now: Instant | None, page_level: PageLevelSettings) -> Margins:
        """Return the margins round all the panels."""
        layout = page_level.layout
        assert layout is not None
        first = self.panels[0]
        return first.margins(page, first.settings_at(now), layout.margin, page_level.overlay)

    def _lay_out(
        self, page: Page, now: Instant | None, page_level: PageLevelSettings
    ) -> list[PanelPlacement]:
        """Return where each panel goes."""
        layout = page_level.layout
        assert layout is not None
        margins = self._margins(page, now, page_level)
        boxes = layout.boxes(page_level.boxes, page.trimmed, margins)
        backgrounds = [panel.settings_at(now).canvas.background for panel in self.panels]
        mattes = list(_mattes(backgrounds, boxes, page_level.canvas.background, page))
        pages = [_page_for(box, page, matte) for box, matte in zip(boxes, mattes, strict=True)]
        pairs = list(zip(self.panels, pages, strict=True))
        states = [panel.state_at(panel_page, now) for panel, panel_page in pairs]
        if "scale" in layout.share:
            smallest = min(state.view.cell_size for state in states)
            states = [panel.state_at(panel_page, now, (), smallest) for panel, panel_page in pairs]
        backdrops = _backdrops(backgrounds, boxes, page_level.canvas.background)
        return list(map(PanelPlacement, pages, boxes, states, backdrops))

    def _inset(
        self,
        index: int,
        placement: PanelPlacement,
        shifts: Shifts,
        under: Picture,
        page_level: PageLevelSettings,
        now: Instant | None,
    ) -> Group:
        """Return one panel's whole picture, as a group of the page's picture."""
        page, box, state, _ = placement
        name = self.shot.panels[index].name
        with naming_part(name):
            picture = self._draw_panel(index, placement, shifts, now)
        picture = _with_grain(picture, state.panel, state.view, str(index))
        if picture.background == page_level.canvas.background and not picture.background.opaque:
            # A translucent background would otherwise be applied twice.
            picture = picture._replace(background=TRANSPARENT)
        window = _with_bleed(box, under.page)
        inset = Inset(picture, box.left - page.bleed, box.top - page.bleed, window)
        notices = tuple(f"in {name}, {text}" for group in picture.groups for text in group.notices)
        view = Viewport(under.page.trimmed, (0, 0), 1, is_vector=page.is_vector)
        return Group(f"panel.{index}", name, view, (inset,), notices=notices)


def _with_grain(
    picture: Picture, settings: Panel | PageLevelSettings, view: Viewport, id_prefix: str
) -> Picture:
    grain = settings.canvas.grain
    if grain is None:
        return picture
    return picture.with_group(
        grain.group(f"{id_prefix}.grain", view, settings.seed, settings.canvas.drop)
    )


def _with_bleed(box: Rect, page: Page) -> Rect:
    """Extend a box into the bleed, on each side where it touches the edge of the page."""
    trimmed = page.trimmed
    left = 0 if box.left <= trimmed.left else box.left
    top = 0 if box.top <= trimmed.top else box.top
    right = trimmed.right + page.bleed if box.right > trimmed.right - 1 else box.right
    bottom = trimmed.bottom + page.bleed if box.bottom > trimmed.bottom - 1 else box.bottom
    return Rect(left, top, right - left, bottom - top)


def _page_for(box: Rect, page: Page, matte: Colour | None) -> Page:
    """Return the page of the panel in `box`. It has a bleed only if it touches the edge."""
    bleed = page.bleed if _with_bleed(box, page) != box else 0
    return page._replace(width=box.width, height=box.height, bleed=bleed, matte=matte)


def _mattes(
    backgrounds: Sequence[Colour], boxes: Sequence[Rect], page_background: Colour, page: Page
) -> Iterator[Colour | None]:
    """Yield the matte of each panel's own page, which makes its background opaque.

    A panel needs none on an opaque page, and must have none where it would hide an earlier panel.
    """
    for index, (own, box) in enumerate(zip(backgrounds, boxes, strict=True)):
        is_inset = any(_holds_middle(other, box) for other in boxes[:index])
        if page.matte is None or page_background.opaque or is_inset:
            yield None
        elif own == page_background:  # It is not applied a second time.
            yield page.matte
        else:
            yield page.behind(page_background)


def _holds_middle(outer: Rect, box: Rect) -> bool:
    x, y = box.middle
    return outer.left < x < outer.right and outer.top < y < outer.bottom


def _backdrops(
    backgrounds: Sequence[Colour], boxes: Sequence[Rect], page_background: Colour
) -> Iterator[Colour | None]:
    """Yield the colour that shows through each panel's background, or None if none does.

    That is the page's background, with those of the earlier panels under its middle on top.
    """
    for index, (own, box) in enumerate(zip(backgrounds, boxes, strict=True)):
        if own.opaque:
            yield None
            continue
        # A translucent background that is the page's own is applied only once.
        below = [] if own == page_background else [page_background]
        for other, colour in zip(boxes[:index], backgrounds, strict=False):
            if _holds_middle(other, box) and (colour.opaque or colour != page_background):
                below.append(colour)
        backdrop = WHITE
        for colour in below:
            backdrop = colour.over(backdrop)
        yield backdrop if any(colour.alpha for colour in below) else None


def _view_over_page(placement: PanelPlacement, page: Page) -> Viewport:
    view = placement.state.view
    if placement.box == page.trimmed:
        return view
    whole = view._replace(box=page.trimmed, bleed=page.bleed)
    return whole.showing(np.array(view.center), placement.box.middle)


def _with_shared_domains(shot: Shot, run_samples: Sequence[RunSamples]) -> list[ShotPanel]:
    """Give each automatic colour domain all that its formula reaches, in any of the panels."""
    panels = shot.panels
    uses = [
        use
        for panel, samples in zip(panels, run_samples, strict=True)
        for use in _automatic_colours(panel, shot, samples)
    ]

    def shared(path: str, scale: Scale) -> Scale:
        if not isinstance(scale, ColourScale) or scale.takes_players_colours:
            return scale
        same_formula = [
            (other, samples) for other, samples in uses if _is_same_formula(other, scale)
        ]
        return scale.with_common_domain(same_formula) if same_formula else scale

    shared_panels = []
    for panel in panels:
        layers = tuple(map_scales(layer, shared) for layer in panel.settings.layers)
        shared_panels.append(panel._replace(settings=panel.settings.replace(layers=layers)))
    return shared_panels


def _automatic_colours(
    panel: ShotPanel, shot: Shot, run_samples: RunSamples
) -> Iterator[tuple[Scale, Samples]]:
    """Yield each of a panel's colour scales that has no domain, with the samples that it covers.

    One that changes in time comes with the domain that it needs for the whole shot.
    """
    moments = PanelMoments(panel.settings, panel.tracks, shot.clock, run_samples)
    for index, layer in enumerate(panel.settings.layers):
        for path, scale in layer.scales.items():
            if layer.hidden or not isinstance(scale, ColourScale) or scale.domain:
                continue
            is_timed = bool(scale.names & TIME_FIELDS)
            read = moments.at(None).layers[index].scales[path] if is_timed else scale
            yield read, domain_samples(layer, run_samples)


def _is_same_formula(first: Scale, second: Scale) -> bool:
    """Return whether two scales follow one formula, at whatever moments."""
    return (first.by.text, first.by.seed) == (second.by.text, second.by.seed)
