"""A scene's pictures, at any second. Stills, films, the cluster and the studio all ask here."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import groupby
from weakref import WeakValueDictionary

from render.base.cache import Once
from render.base.colour import Colour
from render.base.progress import listener
from render.base.resources import in_threads
from render.draw.effects.dissolve import Dissolve, mix_in
from render.draw.frame_cache.compositor import Compositor, PendingFrame
from render.draw.frame_cache.workload import repays_compiling
from render.draw.picture import Picture
from render.draw.pixels import Indexed, Pixels
from render.draw.viewport import Page
from render.engine.page import PageRenderer, Timing
from render.scene.keyframes import values_of
from render.scene.scene import Scene
from render.scene.timeline import Cue, Timeline
from render.sim.run import Run, Simulation
from render.style.layers.visibility import Instant, ShotSpan
from render.style.run_samples import RunSamples

# What a frame shows: one cue, or two in a dissolve.
Moment = tuple[Cue, ...]
# Of a shot. No two are a simple fraction apart, so that a repeating track does not look still.
_SAMPLED_SHARES = (0, 0.137, 0.382, 0.571, 0.809, 1)


class SceneRenderer:
    """A shot is prepared when it is first needed, and dropped once the next has no use for it.

    A simulation is played once for all the panels that share it, and is kept while any does.
    """

    def __init__(self, scene: Scene, run: Run | None = None) -> None:
        """`run` is that of the scene's first panel, if it is played already."""
        self.scene = scene
        self.timeline: Timeline = scene.timeline
        self._run = run
        self._subjects: WeakValueDictionary[Simulation, RunSamples] = WeakValueDictionary()
        # Holds on to those that are about to be needed.
        self._inherited: list[RunSamples] = []
        self._own: PageRenderer | None = None
        self._shots: dict[tuple[int, float | None], PageRenderer] = {}
        self._compositors: dict[tuple[int, Page, float], Compositor] = {}

    def changed(self, scene: Scene) -> SceneRenderer:
        """For an edited scene. It keeps the work on any simulation that is still the same."""
        simulations = {
            panel.simulation for shot in (scene, *scene.shots) for panel in shot.all_panels
        }
        is_same = scene.lead.simulation == self.scene.lead.simulation
        renderer = SceneRenderer(scene, self._run if is_same else None)
        kept = {
            own: run_samples for own, run_samples in self._subjects.items() if own in simulations
        }
        renderer._subjects.update(kept)
        renderer._inherited = list(kept.values())
        return renderer

    @property
    def run(self) -> Run:
        """The one whose facts are the scene's."""
        if self._run is None:
            simulation = self.scene.lead.simulation
            run_samples = self._subjects.get(simulation)
            self._run = run_samples.run if run_samples else simulation.run()
        return self._run

    @cached_property
    def film_background(self) -> Colour:
        """The most transparent that it ever is."""
        colours: list[Colour] = []
        for index, shot in enumerate(self.timeline.shots):
            tracks = self.timeline.tracks(index, None)
            colours += values_of(tracks, "canvas.background") or [shot.canvas.background]
        return min(colours, key=lambda colour: colour.alpha)

    def still(self, page: Page, seconds: float | None) -> Picture:
        """With no `seconds`, the scene's own values, and none of its shots."""
        if seconds is None:
            picture = self._untimed().picture(page, None)
        else:
            picture = self._picture(page, self.timeline.at(seconds))
        _warn_of_notices([picture])
        return picture

    def background_at(self, seconds: float | None) -> Colour:
        page_renderer, now = self.showing(seconds)
        if page_renderer.page_settings.panels:
            return page_renderer.on_page(Page(1, 1), now).canvas.background
        return page_renderer.panel_renderers[0].moved(now).canvas.background

    def memory_bytes(self, page: Page, seconds: float | None, is_recorded: bool) -> float:
        """About what drawing that still takes. `is_recorded` if all its shapes are held."""
        page_renderer, now = self.showing(seconds)
        return page_renderer.memory_bytes(page, now, is_recorded)

    def showing(self, seconds: float | None) -> tuple[PageRenderer, Instant | None]:
        """What a still mostly shows, and its own time."""
        if seconds is None:
            return self._untimed(), None
        cue = self.timeline.at(seconds)[-1]
        return self.shot(cue.shot, None), cue.now

    def frames(
        self, page: Page, fps: float, times: Iterable[float], threads: int
    ) -> Iterator[Pixels]:
        """The film's frames at these of its `frame_times`. One that repeats is the same array."""

        def begun() -> Iterator[PendingFrame]:
            for moment, run in groupby(self._moments(times, fps)):
                frame = self._begin(page, fps, moment)
                yield from (frame for _ in run)

        return in_threads(lambda frame: frame(), begun(), threads)

    def indexed_frames(
        self, page: Page, fps: float, times: Iterable[float]
    ) -> Iterator[Indexed] | None:
        """The frames as tables, if that is how they are made: an encoder can convert just those."""
        if len(self.timeline.shots) > 1:
            return None
        compositor = self._compositor(0, page, fps)
        picture_at = partial(self.shot(0, fps).picture, page)
        if compositor.indexed(picture_at(Instant.at(0))) is None:
            return None
        pictures = (picture_at(cue.now) for (cue,) in self._moments(times, fps))
        return (compositor.indexed(own) or Indexed.of(compositor.begin(own)()) for own in pictures)

    def _moments(self, times: Iterable[float], fps: float) -> Iterator[Moment]:
        """Frames after a shot's last change get equal moments, and so are drawn only once."""

        def settled(cue: Cue) -> Cue:
            end = self.shot(cue.shot, fps).still_from
            return cue._replace(now=Instant(min(cue.now.own, end), min(cue.now.film, end)))

        return (tuple(map(settled, self.timeline.at(seconds, fps))) for seconds in times)

    def _begin(self, page: Page, fps: float, moment: Moment) -> PendingFrame:
        frames = []
        for cue in moment:
            picture = self.shot(cue.shot, fps).picture(page, cue.now)
            frames.append(self._compositor(cue.shot, page, fps).begin(picture))
        if len(frames) == 1:
            return frames[0]
        earlier, later = frames

        def dissolved() -> Pixels:
            pixels = later().copy()
            mix_in(pixels, earlier(), moment[0].weight)
            return pixels

        return Once(dissolved)

    def _compositor(self, shot: int, page: Page, fps: float) -> Compositor:
        if (shot, page, fps) not in self._compositors:
            page_renderer = self.shot(shot, fps)
            end = min(page_renderer.still_from, self.timeline.span(shot).duration)
            samples = [
                page_renderer.picture(page, Instant.at(own * end)) for own in _SAMPLED_SHARES
            ]
            _warn_of_notices(samples)
            is_compiled = repays_compiling(samples, round(self.timeline.duration * fps))
            self._compositors = {
                own: kept for own, kept in self._compositors.items() if own[1:] == (page, fps)
            }
            self._compositors[shot, page, fps] = Compositor(samples, is_compiled)
        return self._compositors[shot, page, fps]

    def _picture(self, page: Page, moment: Moment) -> Picture:
        pictures = [self.shot(cue.shot, None).picture(page, cue.now) for cue in moment]
        if len(pictures) == 1:
            return pictures[0]
        earlier, later = pictures
        return later._replace(
            post_effects=(*later.post_effects, Dissolve(earlier, moment[0].weight))
        )

    def _untimed(self) -> PageRenderer:
        if self._own is None:
            timing = Timing(ShotSpan(0, self.timeline.duration, self.timeline.duration))
            self._own = PageRenderer(self.scene, timing, self.scene.edition_facts, self._subject)
        return self._own

    def shot(self, index: int, fps: float | None) -> PageRenderer:
        if (index, fps) not in self._shots:
            timeline = self.timeline
            page_settings = timeline.shots[index]
            if timeline.has_shots:
                self._make_way_for(index)
            tracks = timeline.tracks(index, fps)
            timing = Timing(timeline.span(index), tracks, timeline.captions(index))
            edition = self.scene.edition_facts
            self._shots[index, fps] = PageRenderer(page_settings, timing, edition, self._subject)
        return self._shots[index, fps]

    def _make_way_for(self, index: int) -> None:
        """Drop all but what that shot shares, or dissolves with."""
        import gc

        wanted = {panel.simulation for panel in self.timeline.shots[index].all_panels}
        self._inherited = [
            run_samples for own, run_samples in self._subjects.items() if own in wanted
        ]
        partners = self.timeline.dissolves_with(index)
        self._shots = {own: kept for own, kept in self._shots.items() if own[0] in partners}
        self._compositors = {
            own: kept for own, kept in self._compositors.items() if own[0] in partners
        }
        self._own = None
        gc.collect()  # a subject and its samples refer to each other

    def _subject(self, simulation: Simulation) -> RunSamples:
        run_samples = self._subjects.get(simulation)
        if run_samples is None:
            is_lead = simulation == self.scene.lead.simulation
            run_samples = RunSamples(self.run if is_lead else simulation.run())
            self._subjects[simulation] = run_samples
        return run_samples


def _warn_of_notices(pictures: Sequence[Picture]) -> None:
    """Only of those in every picture: in a film, labels may fade away and text may slide off."""
    first, *rest = ([text for group in p.groups for text in group.notices] for p in pictures)
    for text in first:
        if all(text in others for others in rest):
            listener().warn(text)
