"""A scene's pictures and frames. Stills, films, the cluster and the studio all get theirs here."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import groupby
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from render.base.cache import Once
from render.base.colour import Colour
from render.base.named_tuple import NamedTuple
from render.base.progress import listener
from render.base.resources import map_in_threads
from render.draw.effects.motion_blur import PROBE, exposed
from render.draw.picture import Picture, same
from render.draw.pixels import Indexed, Pixels
from render.draw.viewport import Page
from render.engine.page import PageRenderer, prepare_shot
from render.engine.panel import BACKGROUND
from render.scene.keyframes import track_of
from render.scene.scene import Scene
from render.scene.timeline import Cue
from render.sim.run import Run, Simulation
from render.style.layers.visibility import Instant
from render.style.run_samples import RunSamples
from render.style.scales.channels import SAMPLED_FRACTIONS

if TYPE_CHECKING:
    from render.draw.frame_cache.compositor import Compositor, PendingFrame

# What a frame shows: one cue, or two in a dissolve.
Moment = tuple[Cue, ...]

# About how many pictures a blurred frame takes, for choosing a rasteriser.
_PICTURES_PER_EXPOSURE = 16


class _FilmShot(NamedTuple):
    """All that a shot's compositor depends on."""

    shot: int
    page: Page
    fps: float


class SceneRenderer:
    """Gives a scene's picture at any second, and its frames at any rate.

    A shot is prepared when it is first needed, and dropped once another takes its place, so a long
    film needs no more memory than a short one. Panels and shots with equal simulations share one
    run. Whatever has been asked of it before, it draws the same picture as a new renderer would.
    """

    def __init__(self, scene: Scene, run: Run | None = None) -> None:
        """`run` is the result of `scene.main_simulation`, if that has been played already."""
        self.scene = scene
        self.timeline = scene.timeline
        self._run = run
        self._run_samples: WeakValueDictionary[Simulation, RunSamples] = WeakValueDictionary()
        # Keeps alive those of `_run_samples` that no prepared shot holds, but that one will need.
        self._reserved: list[RunSamples] = []
        self._untimed: PageRenderer | None = None
        self._shots: dict[tuple[int, float | None], PageRenderer] = {}
        self._compositors: dict[_FilmShot, Compositor] = {}

    def for_edited(self, scene: Scene) -> SceneRenderer:
        """Return a renderer for an edited scene, which keeps the runs that are still the same."""
        has_same_run = scene.main_simulation == self.scene.main_simulation
        renderer = SceneRenderer(scene, self._run if has_same_run else None)
        wanted = scene.simulations
        for simulation, samples in self._run_samples.items():
            if simulation in wanted:
                renderer._run_samples[simulation] = samples
                renderer._reserved.append(samples)
        return renderer

    @property
    def run(self) -> Run:
        """The result of the first shot's first simulation, whose facts are the scene's."""
        if self._run is None:
            simulation = self.scene.main_simulation
            samples = self._run_samples.get(simulation)
            self._run = samples.run if samples else simulation.run()
        return self._run

    # Stills

    def still(self, page: Page, seconds: float | None) -> Picture:
        """Return the picture at a time. With None, it has the scene's own values, and no shot."""
        if seconds is None:
            picture = self._untimed_page().picture(page, None)
        else:
            picture = self._picture(page, self.timeline.at(seconds))
        _warn_of_notices([picture])
        return picture

    def last_picture(self, page: Page, index: int) -> tuple[Picture, Colour]:
        """Return a shot's picture at its last moment, and the colour behind the whole of it."""
        renderer = self.shot(index, None)
        now = Instant.at(self.timeline.span(index).duration)
        picture = renderer.picture(page, now)
        _warn_of_notices([picture])
        return picture, _background(renderer, now)

    def showing(self, seconds: float | None) -> tuple[PageRenderer, Instant | None]:
        """Return the shot that a still shows, and the time in it. Of two, it is the later."""
        if seconds is None:
            return self._untimed_page(), None
        cue = self.timeline.at(seconds)[-1]
        return self.shot(cue.shot, None), cue.now

    def background_at(self, seconds: float | None) -> Colour:
        """Return the colour behind the whole page of a still."""
        return _background(*self.showing(seconds))

    def _picture(self, page: Page, moment: Moment) -> Picture:
        pictures = [self.shot(cue.shot, None).picture(page, cue.now) for cue in moment]
        if len(pictures) == 1:
            return pictures[0]
        from render.draw.effects.dissolve import Dissolve

        earlier, later = pictures
        dissolve = Dissolve(earlier, moment[0].weight)
        return later._replace(post_effects=(*later.post_effects, dissolve))

    # Films

    @cached_property
    def film_background(self) -> Colour:
        """The most transparent background of any frame, which decides if the film needs alpha."""
        colours: list[Colour] = []
        for index in range(len(self.timeline)):
            settings, tracks = self.timeline.shot(index).canvas_owner
            track = track_of(tracks, BACKGROUND)
            colours += track.values if track else [settings.canvas.background]
        return min(colours, key=lambda colour: colour.alpha)

    def frames(
        self, page: Page, fps: float, times: Iterable[float], threads: int
    ) -> Iterator[Pixels]:
        """Yield the frames at `times`, which are some of the timeline's `frame_times`.

        A frame that repeats is the same array again, so treat them as read-only.
        """

        def planned() -> Iterator[PendingFrame]:
            for (opening, closing), run_of_times in groupby(
                times, partial(self._exposure_ends, fps)
            ):
                if opening == closing:
                    frame = self._plan_frame(page, fps, opening)
                    yield from (frame for _ in run_of_times)
                else:
                    yield from (self._blurred(page, fps, time, threads) for time in run_of_times)

        return map_in_threads(lambda frame: frame(), planned(), threads)

    def indexed_frames(
        self, page: Page, fps: float, times: Iterable[float]
    ) -> Iterator[Indexed] | None:
        """Return the frames as colour tables, or None if the film is not drawn in that way.

        An encoder can then convert each small table, and not every pixel.
        """
        if len(self.timeline) > 1 or self.timeline.shutter(0):
            return None
        compositor = self._compositor(_FilmShot(0, page, fps))
        picture_at = partial(self.shot(0, fps).picture, page)
        if compositor.indexed(picture_at(Instant.at(0))) is None:
            return None

        def indexed(picture: Picture) -> Indexed:
            return compositor.indexed(picture) or Indexed.of(compositor.begin(picture)())

        return (indexed(picture_at(self._moment(time, fps)[0].now)) for time in times)

    def _moment(self, seconds: float, fps: float, delay: float = 0) -> Moment:
        """Return what a frame shows. After a shot's last change, its moments are all equal."""

        def clamped(cue: Cue) -> Cue:
            end = self.shot(cue.shot, fps).last_change
            return cue._replace(now=Instant(min(cue.now.shot, end), min(cue.now.film, end)))

        return tuple(map(clamped, self.timeline.at(seconds, fps, delay)))

    def _exposure_ends(self, fps: float, seconds: float) -> tuple[Moment, Moment]:
        """Return what a frame shows as its shutter opens, and as it closes."""
        exposure = self.timeline.exposure(seconds, fps)
        return self._moment(seconds, fps), self._moment(seconds, fps, exposure)

    def _blurred(self, page: Page, fps: float, seconds: float, threads: int) -> PendingFrame:
        """Return a frame with motion blur. Its samples are painted now, as they decide how many."""
        exposure = self.timeline.exposure(seconds, fps)

        def plan(fraction: float) -> PendingFrame:
            return self._plan_frame(page, fps, self._moment(seconds, fps, fraction * exposure))

        def paint(fractions: Sequence[float]) -> Iterator[Pixels]:
            return map_in_threads(lambda frame: frame(), map(plan, fractions), threads)

        first, probe, last = map(plan, (0, PROBE, 1))
        if first is probe is last:  # The compositor has found that nothing moves.
            return first
        pixels = exposed(first(), probe(), last(), paint)
        return Once(lambda: pixels)

    def _plan_frame(self, page: Page, fps: float, moment: Moment) -> PendingFrame:
        """Make a frame's shapes now, and return the work of painting them, for any thread."""
        frames = []
        for cue in moment:
            picture = self.shot(cue.shot, fps).picture(page, cue.now)
            frames.append(self._compositor(_FilmShot(cue.shot, page, fps)).begin(picture))
        if len(frames) == 1:
            return frames[0]
        from render.draw.effects.dissolve import mix_in

        earlier, later = frames

        def dissolved() -> Pixels:
            pixels = later().copy()
            mix_in(pixels, earlier(), moment[0].weight)
            return pixels

        return Once(dissolved)

    def _compositor(self, wanted: _FilmShot) -> Compositor:
        if wanted not in self._compositors:
            compositor = self._new_compositor(*wanted)
            # Only one film is made at a time, so those for another size or rate can go.
            self._compositors = {
                other: kept
                for other, kept in self._compositors.items()
                if (other.page, other.fps) == (wanted.page, wanted.fps)
            }
            self._compositors[wanted] = compositor
        return self._compositors[wanted]

    def _new_compositor(self, index: int, page: Page, fps: float) -> Compositor:
        from render.draw.frame_cache.compositor import Compositor
        from render.draw.frame_cache.workload import choose_rasteriser

        renderer = self.shot(index, fps)
        end = min(renderer.last_change, self.timeline.span(index).duration)
        exposure = self.timeline.shutter(index) / fps
        samples = []
        is_blurred = False
        for time in (fraction * end for fraction in SAMPLED_FRACTIONS):
            samples.append(renderer.picture(page, Instant.at(time)))
            if exposure and not is_blurred:
                # A picture that only jumps from frame to frame is still while the shutter is open.
                closing = renderer.picture(page, Instant.at(min(time + exposure, end)))
                is_blurred = not same(samples[-1], closing)
        _warn_of_notices(samples)
        pictures_per_frame = _PICTURES_PER_EXPOSURE if is_blurred else 1
        rasteriser = choose_rasteriser(
            samples, round(self.timeline.duration * fps) * pictures_per_frame
        )
        return Compositor(samples, rasteriser)

    # Preparing shots

    def shot(self, index: int, fps: float | None) -> PageRenderer:
        """Return a shot's renderer, for a film at `fps` or else for stills. It plays its games."""
        if (index, fps) not in self._shots:
            shot = self.timeline.shot(index, fps)
            if self.timeline.has_shots:
                self._drop_all_but(index, {panel.settings.simulation for panel in shot.panels})
            self._shots[index, fps] = prepare_shot(shot, self.scene.edition_facts, self._samples_of)
        return self._shots[index, fps]

    def _untimed_page(self) -> PageRenderer:
        if self._untimed is None:
            shot = self.timeline.untimed_shot()
            self._untimed = prepare_shot(shot, self.scene.edition_facts, self._samples_of)
        return self._untimed

    def _drop_all_but(self, index: int, simulations: set[Simulation]) -> None:
        """Free everything but a shot's `simulations`, and the shots that it dissolves with."""
        import gc

        self._reserved = [
            samples
            for simulation, samples in self._run_samples.items()
            if simulation in simulations
        ]
        kept = self.timeline.shown_with(index)
        self._shots = {(n, fps): shot for (n, fps), shot in self._shots.items() if n in kept}
        self._compositors = {
            key: compositor for key, compositor in self._compositors.items() if key.shot in kept
        }
        self._untimed = None
        gc.collect()  # A run's samples refer to each other, so counting references frees none.

    def _samples_of(self, simulation: Simulation) -> RunSamples:
        samples = self._run_samples.get(simulation)
        if samples is None:
            is_main = simulation == self.scene.main_simulation
            samples = RunSamples(self.run if is_main else simulation.run())
            self._run_samples[simulation] = samples
        return samples


def _background(renderer: PageRenderer, now: Instant | None) -> Colour:
    """Return the colour behind the whole page of a shot, at a time or with no track applied."""
    settings, tracks = renderer.shot.canvas_owner
    if now is not None and (track := track_of(tracks, BACKGROUND)):
        background: Colour = track.at(track.seconds(now))
        return background
    return settings.canvas.background


def _warn_of_notices(pictures: Sequence[Picture]) -> None:
    """Warn of the notices that all the pictures have.

    In a film, labels may fade away and a text may slide off the page on purpose.
    """
    first, *rest = (
        [text for group in picture.groups for text in group.notices] for picture in pictures
    )
    for text in first:
        if all(text in others for others in rest):
            listener().warn(text)
