"""A panel and its run, with what must not change between frames fixed: domains and framing."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import cache, cached_property, partial
from typing import NamedTuple

from render.base.cache import Cache
from render.base.lattices import Points
from render.base.lazy import Array, np
from render.draw.geometry.curve import Bend, Curve
from render.draw.picture import Picture
from render.draw.viewport import Page, Viewport
from render.engine.camera import PATHS, SAMPLES_A_SECOND, CameraRig, camera_path
from render.engine.lengths import P, measured, measures_in, moves_measures
from render.scene.animation import Animation
from render.scene.camera import Framing
from render.scene.keyframes import KeyframeTrack, values_of
from render.scene.panel import Panel
from render.schema.scalars import Amount
from render.style.layers import costs
from render.style.layers.context import MarkContext
from render.style.layers.layer import Layer
from render.style.layers.visibility import Instant
from render.style.margins import Margins, Sides, has_auto, margins_of
from render.style.run_samples import RunSamples
from render.style.scales.channels import Scale, Theme, palette_for

_SURVEYED_MOMENTS = 17
_SURVEYED_KEYFRAMES = 200
_MOST_CAMERA_SAMPLES = 20_000
_MEASURED_KEYS = ("layers", "canvas")


class Pose(NamedTuple):
    """A panel with its tracks applied and its lengths resolved, and what its camera sees."""

    panel: Panel
    view: Viewport
    margins: Margins


class PanelRenderer:
    """A time of None means the panel's own values, with no track applied."""

    def __init__(
        self,
        panel: Panel,
        run_samples: RunSamples,
        tracks: Sequence[KeyframeTrack],
        timing: Animation,
        edition: Mapping[str, int],
    ) -> None:
        self.panel = panel
        self.run_samples = run_samples
        self.tracks = tracks
        self.timing = timing
        self.edition = edition
        self.still_from = max([0, *(track.times[-1] for track in tracks)])
        self._palettes = Cache(2)
        self._camera_paths = Cache(1)
        self._plain_tracks = [track for track in tracks if track.path not in PATHS]
        self._has_measures = bool(measures_in(panel, _MEASURED_KEYS)) or any(
            map(moves_measures, tracks)
        )

    def memory_bytes(self, page: Page, now: Instant | None, is_recorded: bool) -> float:
        """About what drawing its picture takes, found without drawing it."""
        pose = self.pose(page, now)
        blank = self.context(page, pose, now)
        layers = [layer for layer in pose.panel.layers if layer.whole_opacity]
        total = sum(layer.memory_bytes(for_layer(blank, layer), is_recorded) for layer in layers)
        total += sum(layer.glow.memory_bytes(pose.view) for layer in layers if layer.glow)
        if page.is_vector:
            images = sum(bool(layer.glow) or layer.blend == "add" for layer in layers)
            images += bool(pose.panel.canvas.grain)
            total += images * costs.EMBEDDED_PIXEL * page.width * page.height
        return total

    def context(self, page: Page, pose: Pose, now: Instant | None) -> MarkContext:
        panel = pose.panel
        background = page.behind(panel.canvas.background)
        theme = Theme(
            background=background,
            players=tuple(player.colour for player in panel.simulation.players if player.colour),
            palette=self._palette(page, in_film=now is not None),
        )
        return MarkContext(
            run_samples=self.run_samples,
            group_id="",
            view=pose.view,
            under=Picture(page, background),
            theme=theme,
            notices=[],
            margins=pose.margins,
            reveal=panel.reveal,
            trail=panel.trail,
            bend=panel.bend,
            layers=panel.layers,
            edition=self.edition,
        )

    def moved(self, now: Instant | None) -> Panel:
        """With every track applied but those of the camera's centre and span."""
        if now is None:
            return self.panel
        return moved(self._steady_panel, self._plain_tracks, now)

    def pose(
        self,
        page: Page,
        now: Instant | None,
        overlay: Sequence[Layer] = (),
        cell_size: float | None = None,
    ) -> Pose:
        """An auto margin leaves room for `overlay` too. `cell_size` is in place of an auto span."""
        panel = self.moved(now)
        if self._has_measures:
            panel = measured(panel, _MEASURED_KEYS, page)
        margins = self.margins(page, panel, panel.canvas.margin, [*panel.layers, *overlay])
        box = page.trimmed
        inner = margins.inside(box)
        if inner.shorter <= 0:
            cause = "the margins leave no room for the picture"
            raise panel.canvas.error("margin", cause, "make them smaller, or the output larger")
        if now is None:
            framing = self._framing([panel.camera.rotate])
            camera = CameraRig(
                panel.camera, (), framing, box, margins, partial(self._walker, panel)
            )
        else:
            walker = cache(partial(self._followed, panel.bend, now.own))
            camera = CameraRig(panel.camera, self.tracks, self._film_framing, box, margins, walker)
        center, own_size = camera.view(now or Instant.at(0))
        if cell_size is None or not self.fits_itself:
            cell_size = own_size
        view = Viewport(box, center, cell_size, panel.camera.rotate, page.bleed, page.is_vector)
        if margins.left != margins.right or margins.top != margins.bottom:
            view = view.showing(center, inner.middle)
        if self._has_measures:
            panel = measured(panel, _MEASURED_KEYS, page, cell_size)
        return Pose(panel, view, margins)

    @property
    def fits_itself(self) -> bool:
        camera = self.panel.camera
        is_tracked = any(track.path in PATHS for track in self.tracks)
        return camera.span is None and camera.center != "follow" and not is_tracked

    def margins(
        self, page: Page, panel: Panel, margin: float | Sides, layers: Sequence[Layer]
    ) -> Margins:
        """Room is measured for the finished walk, so that it does not change with a fact."""
        margins = margins_of(margin, {})
        if not has_auto(margin):
            return margins
        pose = Pose(panel, Viewport(page.trimmed, (0, 0), 1), margins)
        context = self.context(page, pose, None)
        overlay = tuple(layer for layer in layers if layer.home == "overlay")
        context = context._replace(reveal=Amount(0, 1), layers=overlay + panel.layers)
        room: dict[str, float] = {}
        for layer in layers:
            for side, fraction in layer.room(context).items():
                room[side] = max(fraction, room.get(side, 0))
        return margins_of(margin, room)

    def _palette(self, page: Page, in_film: bool) -> str:
        """The automatic one. A film has one throughout: that which suits most of it."""

        def choose() -> str:
            backgrounds = [self.panel.canvas.background]
            for track in self.tracks:
                if in_film and track.path == "canvas.background":
                    backgrounds = [track.at(time) for time in self._even_times]
            names = [palette_for(page.behind(background)) for background in backgrounds]
            return max(names, key=names.count)

        return self._palettes.get((page.matte, in_film), choose)

    @property
    def _even_times(self) -> list[float]:
        return list(np.linspace(0, self.still_from, _SURVEYED_MOMENTS).tolist())

    @cached_property
    def _film_framing(self) -> Framing:
        return self._framing(values_of(self.tracks, "camera.rotate") or [self.panel.camera.rotate])

    def _framing(self, turns: Sequence[float]) -> Framing:
        whole_board = any(layer.shows_board for layer in self.panel.layers)
        make = partial(Framing, self.run_samples.run, whole_board, turns)
        return self.run_samples.cache.get(
            ("framing", whole_board, turns[0], len(set(turns)) > 1), make
        )

    # A field whose centre or exponent moves keeps one domain: all that it ever reaches.

    @cached_property
    def _steady_panel(self) -> Panel:
        tracks = [track for track in self.tracks if not track.path.startswith("camera.")]
        if not any(
            track.moves and {"center", "p"} & set(track.path.split(".")) for track in tracks
        ):
            return self.panel
        # A field may peak between keyframes, so even steps are surveyed as well.
        times = set(self._even_times)
        for track in tracks:
            times.update(track.times[:: math.ceil(len(track.times) / _SURVEYED_KEYFRAMES)])
        moments = [moved(self.panel, tracks, Instant.at(time)) for time in sorted(times)]
        layers = (
            self._steadied(layer, [moment.layers[index] for moment in moments])
            for index, layer in enumerate(self.panel.layers)
        )
        return self.panel.replace(layers=tuple(layers))

    def _steadied(self, layer: Layer, moments: Sequence[Layer]) -> Layer:
        def steadied(name: str, own: Scale) -> Scale:
            scales = (moment.scales[name] for moment in moments if name in moment.scales)
            versions = {scale.field: scale for scale in scales}
            if len(versions) <= 1 or own.domain:
                return own
            samples = layer.samples(self.run_samples)
            ends = [end for scale in versions.values() for end in scale.extremes(samples)]
            return own.replace(domain=(min(ends), max(ends)))

        return layer.with_scales(steadied)

    # The camera follows the first walker.

    def steps_shown(self, panel: Panel) -> float:
        """Where the layers that show the walker best have it. A whole path may lie under those."""
        best = max((layer.shows_walker for layer in panel.layers), default=0)
        reveals = [
            layer.reveal or panel.reveal for layer in panel.layers if layer.shows_walker == best > 0
        ]
        return min(reveal.of(self.run_samples.run.steps) for reveal in reveals or [panel.reveal])

    def steps_at(self, now: Instant) -> float:
        reveals = [track for track in self.tracks if track.path.endswith("reveal")]
        return self.steps_shown(moved(self.panel, reveals, now))

    def _walker(self, panel: Panel) -> Points:
        moves = self.run_samples.run.moves_made(0, self.steps_shown(panel))
        return self.run_samples.rows.routes[0].bent(panel.bend).point(moves)

    @property
    def _moving_seconds(self) -> float:
        is_listed = all(track.is_listed and not track.of_film for track in self.tracks)
        return self.timing.moving_seconds() if is_listed else max(self.still_from, 0.001)

    @cached_property
    def _pace(self) -> Array:
        """The walker's moves, at even steps through the film."""
        count = 8 + round(self._moving_seconds * SAMPLES_A_SECOND)
        times = np.linspace(0, self.still_from, min(count, _MOST_CAMERA_SAMPLES)).tolist()
        steps = (self.steps_at(Instant.at(time)) for time in times)
        return np.array([self.run_samples.run.moves_made(0, step) for step in steps])

    def _camera_path(self, bend: Bend) -> Curve:
        route = self.run_samples.rows.routes[0].bent(bend)
        return camera_path(route, self._pace, self._moving_seconds, self.timing.loops)

    def _followed(self, bend: Bend, time: float) -> Points:
        path = self._camera_paths.get(bend, partial(self._camera_path, bend))
        fraction = time / self.still_from if time < self.still_from else 1
        return path.point(fraction * path.moves)


def for_layer(panels: MarkContext, layer: Layer) -> MarkContext:
    reveal = layer.reveal or panels.reveal
    return panels._replace(notices=[], reveal=reveal, trail=layer.trail or panels.trail)


def moved(panel: P, tracks: Sequence[KeyframeTrack], now: Instant) -> P:
    for track in tracks:
        panel = panel.with_value(track.path, track.at(track.seconds(now)))
    return panel
