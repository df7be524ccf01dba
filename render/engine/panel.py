"""Prepares one panel for drawing at any time: its settings, its margins and its view."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import TypeVar

from render.base.cache import cached_method
from render.base.colour import Colour
from render.base.lattices import Box
from render.base.named_tuple import NamedTuple
from render.draw.picture import Picture
from render.draw.viewport import Page, Viewport
from render.engine.camera import CameraRig
from render.engine.layers import context_for, layer_workload
from render.engine.moments import PanelMoments, even_times
from render.engine.repetition import Repetition
from render.scene.animation import Animation
from render.scene.clock import Clock
from render.scene.keyframes import KeyframeTrack, track_of
from render.scene.panel import Panel
from render.scene.shot import ShotPanel
from render.schema.lengths import LengthType, PageLength
from render.schema.paths import Visit, locate, walk, with_value
from render.schema.scalars import Amount
from render.schema.sections import Record, Section
from render.style.camera_state import CameraState
from render.style.layers import costs
from render.style.layers.costs import Workload
from render.style.layers.layer import Layer, MarkContext
from render.style.layers.visibility import Instant
from render.style.margins import Margins, Sides, has_auto_side, margins_of
from render.style.run_samples import RunSamples
from render.style.scales.channels import Theme, palette_for

S = TypeVar("S", bound=Section)

BACKGROUND = ("canvas", "background")
# The settings of a panel that may hold lengths such as 3mm.
_SETTINGS_WITH_LENGTHS = ("layers", "canvas")
# In pixels. A track may take a text's size to 0, and a length cannot be divided by that.
_SMALLEST_EM = 1e-9


class PanelState(NamedTuple):
    """A panel at one time: its settings with tracks applied and lengths resolved, and its view."""

    panel: Panel
    view: Viewport
    margins: Margins


class PanelRenderer:
    """Works out how one panel looks at a given time, and what its layers are given to draw.

    It fixes for the whole shot whatever would flicker if each frame chose it afresh: the automatic
    palette, the automatic domains and the framing. Wherever a time is asked for, None means the
    panel's own values, with no track applied.
    """

    def __init__(
        self,
        panel: ShotPanel,
        run_samples: RunSamples,
        timing: Animation,
        clock: Clock,
        edition: Mapping[str, int],
    ) -> None:
        self.panel = panel.settings
        self.tracks = panel.tracks
        self.run_samples = run_samples
        self.edition = edition
        self.camera = CameraRig(panel, run_samples, timing)
        self._moments = PanelMoments(self.panel, self.tracks, clock, run_samples)
        has_typed_lengths = bool(_page_lengths_in(self.panel, _SETTINGS_WITH_LENGTHS))
        self._has_lengths = has_typed_lengths or any(map(_has_page_lengths, self.tracks))

    def settings_at(self, now: Instant | None) -> Panel:
        """Return the panel with its tracks applied, except for those that the camera blends."""
        return self._moments.at(now)

    def state_at(
        self,
        page: Page,
        now: Instant | None,
        overlay: Sequence[Layer] = (),
        shared_cell_size: float | None = None,
    ) -> PanelState:
        """Return the panel's settings, view and margins on a page of its own.

        An automatic margin leaves room for `overlay` too. `shared_cell_size` is in pixels, and
        replaces an automatic span.
        """
        panel = self.settings_at(now)
        if self._has_lengths:
            panel = resolve_lengths(panel, _SETTINGS_WITH_LENGTHS, page)
        margins = self.margins(page, panel, panel.canvas.margin, [*panel.layers, *overlay])
        if margins.inside(page.trimmed).shorter <= 0:
            cause = "the margins leave no room for the picture"
            raise panel.canvas.error("margin", cause, "make them smaller, or the output larger")
        view = self.camera.view(panel, now, page, margins, shared_cell_size)
        if self._has_lengths:
            # Lengths that are kept in cells had to wait for the camera.
            panel = resolve_lengths(panel, _SETTINGS_WITH_LENGTHS, page, view.cell_size)
        return PanelState(panel, view, margins)

    def zoomed(self, page: Page, state: PanelState, now: Instant | None, span: float) -> PanelState:
        """Return a state as it would be if the camera had this span."""
        view = state.view._replace(cell_size=state.view.box.shorter / span)
        panel = resolve_lengths(self.settings_at(now), _SETTINGS_WITH_LENGTHS, page, view.cell_size)
        return PanelState(panel, view, state.margins)

    def context(
        self, page: Page, state: PanelState, now: Instant | None, backdrop: Colour | None = None
    ) -> MarkContext:
        """Return what the panel's layers are given, before any of them has drawn.

        `backdrop` is as in `Theme`.
        """
        panel = state.panel
        background = page.behind(panel.canvas.background)
        theme = Theme(
            background=background,
            players=tuple(player.colour for player in panel.simulation.players if player.colour),
            palette=self._automatic_palette(page.matte, now is not None),
            backdrop=backdrop,
        )
        return MarkContext(
            run_samples=self.run_samples,
            group_id="",
            view=state.view,
            under=Picture(page, background),
            theme=theme,
            notices=[],
            margins=state.margins,
            reveal=panel.reveal,
            trail=panel.trail,
            bend=panel.walker_bend,
            layers=panel.layers,
            edition=self.edition,
            camera=self.camera_state(state, now),
        )

    def camera_state(self, state: PanelState, now: Instant | None) -> CameraState:
        """Return what the panel's camera sees, and how fast it is zooming."""
        panel, view, margins = state
        clip = panel.canvas.clip_outline(margins.inside(view.box))
        speed = 0 if now is None else self.camera.zoom_speed(panel, now, view.box, margins)
        return CameraState(view, clip, speed)

    def workload(self, page: Page, now: Instant | None) -> Workload:
        """Count what drawing the panel holds in memory, without drawing it."""
        state = self.state_at(page, now)
        context = self.context(page, state, now)
        repetition = Repetition.of(state.panel)
        for layer in state.panel.visible_layers:
            yield from layer_workload(layer, context_for(layer, context), repetition)
        if page.is_vector and state.panel.canvas.grain:
            yield costs.EMBEDDED_PIXEL, page.width * page.height

    def margins(
        self, page: Page, panel: Panel, margin: float | Sides, layers: Sequence[Layer]
    ) -> Margins:
        """Return the margins, with each side that is auto made wide enough for `layers`."""
        visible = [layer for layer in layers if not layer.hidden]
        margins = margins_of(margin, {})
        if has_auto_side(margin):
            margins = margins_of(margin, self._room(page, panel, margins, layers))
        clear = (item for layer in visible for item in layer.clear_depths(margins).items())
        return margins._replace(clear=tuple(clear))

    def _room(
        self, page: Page, panel: Panel, margins: Margins, layers: Sequence[Layer]
    ) -> dict[str, float]:
        """Return the margin that `layers` need on each side. Blocks are stacked outside axes."""
        # Room is measured for the finished run, all in view, so it holds still as a text counts up.
        view = Viewport(page.trimmed, (0, 0), page.trimmed.shorter / self._cells_across)
        state = PanelState(panel, view, margins)
        overlay = tuple(layer for layer in layers if layer.home == "overlay")
        context = self.context(page, state, None)
        context = context._replace(reveal=Amount(0, 1), layers=overlay + panel.layers)
        room: dict[str, float] = {}
        visible = [layer for layer in layers if not layer.hidden]
        for layer in visible:
            for side, depth in layer.room(context).items():
                needed = max(other.margin_leaving(side, depth) for other in visible)
                room[side] = max(needed, room.get(side, 0))
        return room

    @cached_property
    def _cells_across(self) -> int:
        """The width of a square around the first cell that holds the whole run."""
        return 2 * max(map(abs, Box.around(self.run_samples.run.hull))) + 1

    @cached_method(2)
    def _automatic_palette(self, matte: Colour | None, in_film: bool) -> str:
        """Return the palette that suits the background, or in a film suits most of its frames."""
        backgrounds = [self.panel.canvas.background]
        if in_film and (track := track_of(self.tracks, BACKGROUND)):
            last_keyframe = max(0, *(other.times[-1] for other in self.tracks))
            backgrounds = [track.at(time) for time in even_times(last_keyframe)]
        page = Page(1, 1, matte=matte)
        names = [palette_for(page.behind(background)) for background in backgrounds]
        return max(names, key=names.count)


def resolve_lengths(
    section: S, names: Sequence[str], page: Page, cell_size: float | None = None
) -> S:
    """Turn lengths such as 3mm, inside the named settings, into each setting's own unit.

    That unit is a side of the page, an em or a cell. Lengths of the last kind are left alone until
    `cell_size`, in pixels, is given.
    """
    for visit in _page_lengths_in(section, names):
        length_type = visit.value_type.type_of(visit.value)
        assert isinstance(length_type, LengthType)
        box = page.trimmed
        unit = cell_size
        if length_type.fraction:
            unit = length_type.side_of(box.width, box.height, visit.steps[-1])
        elif length_type.unit == "ems":
            # A text's `size` is declared before its lengths in ems, so it is a fraction by now.
            size = locate(
                Record(type(section)), section, (*visit.steps[:-1], "size"), section.place()
            )
            unit = max(size.value * box.shorter, _SMALLEST_EM)
        if unit:
            pixels = (visit.value.inches * page.dpi + visit.value.pixels) * page.scale
            value = length_type.in_own_unit(visit.value, pixels, unit)
            section = with_value(section, visit.steps, value, section.place())
    return section


def _page_lengths_in(section: Section, names: Sequence[str]) -> list[Visit]:
    visits = []
    for name in names:
        for visit in walk(section.settings[name].value_type, getattr(section, name)):
            if isinstance(visit.value, PageLength):
                visits.append(visit._replace(steps=(name, *visit.steps)))
    return visits


def _has_page_lengths(track: KeyframeTrack) -> bool:
    inner = (visit.value for value in track.values for visit in walk(track.value_type, value))
    return any(isinstance(value, PageLength) for value in chain(track.values, inner))
