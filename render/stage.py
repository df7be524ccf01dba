"""A scene and its run, with what must not change between frames fixed: domains and framing."""

from __future__ import annotations

from functools import cached_property

from render.cache import Cache
from render.colour import Colour
from render.draw.curve import Curve
from render.draw.film import Film
from render.draw.picture import Picture
from render.draw.viewport import Page, Viewport
from render.lazy import Array, np
from render.scene.scene import Scene
from render.sim.run import Run
from render.style import following
from render.style.camera import Framing
from render.style.context import MarkContext
from render.style.layer import Layer
from render.style.subject import Subject

_SURVEYED_MOMENTS = 17
_MOST_ROUTE_SAMPLES = 20_000


class Stage:
    """A playhead runs from 0 to 1; None means the scene's own values, with no track applied."""

    def __init__(self, scene: Scene, run: Run, subject: Subject | None = None) -> None:
        self.scene = scene
        self.run = run
        self.subject = subject or Subject(run)
        self.tracks = scene.tracks()
        self._films = Cache(1)
        self._own_framing = self._framing([scene])

    def _framing(self, moments: list[Scene]) -> Framing:
        whole_board = any(layer.shows_board for layer in self.scene.layers)
        turns = tuple(moment.camera.rotate for moment in moments)
        key = ("framing", whole_board, turns[0], len(set(turns)) > 1)
        return self.subject.cache.get(key, lambda: Framing(self.run, whole_board, turns))

    def _moved(self, scene: Scene, playhead: float) -> Scene:
        for track in self.tracks:
            scene = track.applied(scene, playhead)
        return scene

    @cached_property
    def _moments(self) -> list[Scene]:
        """The scene at each track's own values, and at even steps between."""
        counts = {_SURVEYED_MOMENTS, *(min(len(track.values), 200) for track in self.tracks)}
        playheads = {step / max(1, count - 1) for count in counts for step in range(count)}
        return [self._moved(self.scene, playhead) for playhead in sorted(playheads)]

    @cached_property
    def _film_framing(self) -> Framing:
        return self._framing(self._moments)

    @cached_property
    def _film_scene(self) -> Scene:
        layers = zip(self.scene.layers, *(moment.layers for moment in self._moments), strict=True)
        return self.scene.replace(layers=tuple(self._steadied(own, rest) for own, *rest in layers))

    def _steadied(self, layer: Layer, moments: list[Layer]) -> Layer:
        """A field whose centre or exponent moves keeps one domain: all that it ever reaches."""
        for name, channel in layer.scales.items():
            versions = {m.field: m for moment in moments if (m := moment.scales.get(name))}
            if len(versions) > 1 and channel.domain is None:
                samples = self.subject.board if layer.shows_board else self.subject.rows
                ends = [end for version in versions.values() for end in version.extremes(samples)]
                layer = layer.replace(**{name: channel.replace(domain=(min(ends), max(ends)))})
        return layer

    @property
    def film_background(self) -> Colour:
        """The most transparent that it ever is."""
        return min((moment.canvas.background for moment in self._moments), key=lambda c: c.alpha)

    def _walker_step(self, scene: Scene) -> float:
        own = (layer.reveal for layer in scene.layers if layer.reveal and not layer.shows_board)
        return self.run.moves_made(0, next(own, scene.reveal).of(self.run.steps))

    @cached_property
    def _route(self) -> Curve:
        timeline = self.scene.timeline
        seconds = timeline.duration - timeline.hold
        count = min(_MOST_ROUTE_SAMPLES, 8 + round(seconds * following.SAMPLES_A_SECOND))
        steps = [self._walker_step(self._moved(self.scene, i / (count - 1))) for i in range(count)]
        return following.camera_path(
            self.subject.rows.routes[0].curve, np.array(steps), seconds, timeline.loops
        )

    def _walker(self, scene: Scene, playhead: float | None) -> Array | None:
        if scene.camera.center != "follow":
            return None
        if playhead is None:
            return self.subject.rows.routes[0].curve.point(self._walker_step(scene))
        return self._route.point(playhead * self._route.moves)

    def _posed(self, page: Page, playhead: float | None) -> tuple[Scene, Viewport]:
        scene = self.scene
        framing = self._own_framing
        if playhead is not None:
            scene = self._moved(self._film_scene, playhead)
            framing = self._film_framing
        walker = self._walker(scene, playhead)
        return scene, framing.view(page, scene.camera, scene.canvas.margin, walker)

    def view(self, page: Page, time: float | None) -> Viewport:
        return self._posed(page, None if time is None else self.scene.timeline.playhead(time))[1]

    def picture(self, page: Page, playhead: float | None) -> Picture:
        scene, view = self._posed(page, playhead)
        picture = Picture(page, scene.canvas.background)
        for index, layer in enumerate(scene.layers):
            reveal = layer.reveal or scene.reveal
            trail = layer.trail or scene.trail
            group = layer.group(
                MarkContext(
                    self.subject,
                    f"layers.{index}",
                    view,
                    picture,
                    scene.canvas.margin,
                    reveal,
                    trail,
                )
            )
            picture = picture.with_group(group)
        return picture

    def still(self, page: Page, time: float | None) -> Picture:
        return self.picture(page, None if time is None else self.scene.timeline.playhead(time))

    def film(self, page: Page) -> Film:
        return self._films.get(page, lambda: Film(lambda playhead: self.picture(page, playhead)))
