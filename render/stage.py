"""A panel and its run, with what must not change between frames fixed: domains and framing."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

from render.cache import Cache
from render.draw.curve import Bend, Curve
from render.draw.picture import Picture
from render.draw.viewport import Page, PanelPage, Viewport
from render.lattices import Points
from render.lazy import Array, np
from render.scene.animation import Animation
from render.scene.keyframes import KeyedTrack, values_of
from render.scene.panel import Panel
from render.style import costs, following
from render.style.camera import Framing
from render.style.channels import Scale, Theme, palette_for
from render.style.context import MarkContext
from render.style.layer import Layer
from render.style.subject import Subject

_SURVEYED_MOMENTS = 17
_SURVEYED_KEYFRAMES = 200
_MOST_CAMERA_SAMPLES = 20_000


class Pose(NamedTuple):
    """A panel with its tracks applied, and what its camera sees."""

    panel: Panel
    view: Viewport


class Stage:
    """Times are in seconds. None means the panel's own values, with no track applied."""

    def __init__(
        self, panel: Panel, subject: Subject, tracks: Sequence[KeyedTrack], timing: Animation
    ) -> None:
        self.panel = panel
        self.subject = subject
        self.tracks = tracks
        self.timing = timing
        self.still_from = max((track.times[-1] for track in tracks), default=0)
        self._palettes = Cache(2)
        self._camera_paths = Cache(1)

    def picture(self, place: PanelPage, time: float | None, id_prefix: str) -> Picture:
        pose = self.pose(place, time)
        blank = self._context(place, pose, in_film=time is not None)
        picture = blank.under
        for index, layer in enumerate(pose.panel.layers):
            context = _for_layer(blank, layer)._replace(
                group_id=f"{id_prefix}.{index}", under=picture
            )
            picture = picture.with_group(layer.group(context))
        if grain := pose.panel.canvas.grain:
            picture = picture.with_group(
                grain.group(f"{id_prefix}.grain", pose.view, self.panel.seed)
            )
        return picture

    def memory_bytes(self, place: PanelPage, time: float | None, is_recorded: bool) -> float:
        """About what drawing that picture takes, found without drawing it."""
        pose = self.pose(place, time)
        blank = self._context(place, pose, in_film=time is not None)
        layers = [layer for layer in pose.panel.layers if layer.whole_opacity]
        total = sum(layer.memory_bytes(_for_layer(blank, layer), is_recorded) for layer in layers)
        total += sum(layer.glow.memory_bytes(pose.view) for layer in layers if layer.glow)
        if place.page.is_vector:
            images = sum(bool(layer.glow) or layer.blend == "add" for layer in layers)
            images += bool(pose.panel.canvas.grain)
            total += images * costs.EMBEDDED_PIXEL * place.box.width * place.box.height
        return total

    def _context(self, place: PanelPage, pose: Pose, in_film: bool) -> MarkContext:
        panel, view = pose
        background = place.page.behind(panel.canvas.background)
        theme = Theme(
            background=background,
            players=tuple(player.colour for player in panel.simulation.players if player.colour),
            palette=self._palette(place.page, in_film),
        )
        return MarkContext(
            subject=self.subject,
            group_id="",
            view=view,
            under=Picture(place.page, background),
            theme=theme,
            notices=[],
            margin=panel.canvas.margin,
            reveal=panel.reveal,
            trail=panel.trail,
            bend=panel.bend,
        )

    def pose(self, place: PanelPage, time: float | None) -> Pose:
        if time is None:
            panel = self.panel
            framing = self._framing([panel.camera.rotate])
            walker = partial(self._walker, panel)
        else:
            panel = self._moved(self._steady_panel, self._tracks(of_camera=False), time)
            framing = self._film_framing
            walker = partial(self._followed, panel.bend, time)
            for track in self._tracks(of_camera=True):
                resolve = partial(_resolved, track.path, panel, framing, place, walker)
                panel = panel.with_value(track.path, track.at(time, resolve))
        camera = panel.camera
        center = framing.center(camera, walker)
        cell_size = framing.cell_size(camera, place.box, panel.canvas.margin)
        return Pose(
            panel,
            Viewport(
                place.box, center, cell_size, camera.rotate, place.bleed, place.page.is_vector
            ),
        )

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

    def _tracks(self, of_camera: bool) -> list[KeyedTrack]:
        return [track for track in self.tracks if track.path.startswith("camera.") == of_camera]

    def _moved(self, panel: Panel, tracks: Sequence[KeyedTrack], time: float) -> Panel:
        for track in tracks:
            panel = panel.with_value(track.path, track.at(time))
        return panel

    def _framing(self, turns: Sequence[float]) -> Framing:
        whole_board = any(layer.shows_board for layer in self.panel.layers)
        make = partial(Framing, self.subject.run, whole_board, turns)
        return self.subject.cache.get(("framing", whole_board, turns[0], len(set(turns)) > 1), make)

    # A field whose centre or exponent moves keeps one domain: all that it ever reaches.

    @cached_property
    def _steady_panel(self) -> Panel:
        tracks = self._tracks(of_camera=False)
        if not any(
            track.moves and {"center", "p"} & set(track.path.split(".")) for track in tracks
        ):
            return self.panel
        # A field may peak between keyframes, so even steps are surveyed as well.
        times = set(self._even_times)
        for track in tracks:
            times.update(track.times[:: math.ceil(len(track.times) / _SURVEYED_KEYFRAMES)])
        moments = [self._moved(self.panel, tracks, time) for time in sorted(times)]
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
            samples = layer.samples(self.subject)
            ends = [end for scale in versions.values() for end in scale.extremes(samples)]
            return own.replace(domain=(min(ends), max(ends)))

        return layer.with_scales(steadied)

    # The camera follows the first walker.

    def _moves_made(self, panel: Panel) -> float:
        """Where the layers that show the walker best have it. A whole path may lie under those."""
        run = self.subject.run
        best = max((layer.shows_walker for layer in panel.layers), default=0)
        reveals = [
            layer.reveal or panel.reveal for layer in panel.layers if layer.shows_walker == best > 0
        ]
        return run.moves_made(0, min(reveal.of(run.steps) for reveal in reveals or [panel.reveal]))

    def _walker(self, panel: Panel) -> Points:
        return self.subject.rows.routes[0].bent(panel.bend).point(self._moves_made(panel))

    @cached_property
    def _pace(self) -> Array:
        """The walker's moves, at even steps through the film."""
        seconds = self.timing.moving_seconds()
        count = min(_MOST_CAMERA_SAMPLES, 8 + round(seconds * following.SAMPLES_A_SECOND))
        reveals = [track for track in self.tracks if track.path.endswith("reveal")]
        times = np.linspace(0, self.still_from, count).tolist()
        return np.array([self._moves_made(self._moved(self.panel, reveals, at)) for at in times])

    def _camera_path(self, bend: Bend) -> Curve:
        route = self.subject.rows.routes[0].bent(bend)
        seconds = self.timing.moving_seconds()
        return following.camera_path(route, self._pace, seconds, self.timing.loops)

    def _followed(self, bend: Bend, time: float) -> Points:
        path = self._camera_paths.get(bend, partial(self._camera_path, bend))
        share = time / self.still_from if time < self.still_from else 1
        return path.point(share * path.moves)


def _for_layer(panels: MarkContext, layer: Layer) -> MarkContext:
    reveal = layer.reveal or panels.reveal
    return panels._replace(notices=[], reveal=reveal, trail=layer.trail or panels.trail)


def _resolved(
    path: str,
    panel: Panel,
    framing: Framing,
    place: PanelPage,
    walker: Callable[[], Points],
    value: Any,
) -> Any:
    """A camera's keyframe as numbers: a centre becomes a point, and a span of auto, cells."""
    if path == "camera.center":
        return framing.center(panel.camera.replace(center=value), walker)
    if path == "camera.span" and value is None:
        fitting = panel.camera.replace(span=None)
        return place.box.shorter / framing.cell_size(fitting, place.box, panel.canvas.margin)
    return value
