"""A scene's pictures, at any second. Stills, films, the cluster and the studio all ask here."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import groupby

from render.cache import Cache
from render.colour import Colour
from render.draw.dissolve import Dissolve
from render.draw.film import SAMPLED_SHARES, Film
from render.draw.picture import Picture
from render.draw.pixels import Indexed, Pixels
from render.draw.viewport import Page, Viewport
from render.report import listener
from render.scene.scene import Scene
from render.scene.timeline import Cue, Timeline
from render.sim.run import Run, Runs, Simulation
from render.stage import Pose, Stage
from render.style.subject import Subject

# What a frame shows: one cue, or two in a dissolve.
Moment = tuple[Cue, ...]


class Production:
    """A shot is prepared when it is first needed. Only the latest two are kept, for a dissolve."""

    def __init__(self, scene: Scene, runs: Runs | None = None) -> None:
        self.scene = scene
        self.timeline: Timeline = scene.timeline
        self._runs = runs or Runs()
        self._subjects = Cache(2)
        self._stages = Cache(2)
        self._films = Cache(1)

    def changed(self, scene: Scene) -> Production:
        """For an edited scene. It keeps the work on any simulation that is still the same."""
        simulations = [panel.simulation for panel in scene.all_panels]
        production = Production(scene, self._runs.only(simulations))
        production._subjects = self._subjects.only(simulations)
        return production

    @property
    def run(self) -> Run:
        """The one whose facts are the scene's."""
        return self._runs.of(self.scene.simulation)

    @property
    def moves(self) -> bool:
        shots = self.timeline.shots
        return len(shots) > 1 or bool(shots[0].scene.timing.tracks)

    @cached_property
    def film_background(self) -> Colour:
        """The most transparent that it ever is."""
        colours = [colour for shot in self.timeline.shots for colour in shot.scene.backgrounds()]
        return min(colours, key=lambda colour: colour.alpha)

    def still(self, page: Page, seconds: float | None) -> Picture:
        """With no `seconds`, the scene's own values."""
        if seconds is None:
            picture = _composed(self.scene, self._own_stages(), page, None)
        else:
            picture = self._picture(page, None, self.timeline.at(seconds))
        _warn_of_notices([picture])
        return picture

    def background_at(self, seconds: float | None) -> Colour:
        return self._pose(Page(1, 1), seconds).panel.canvas.background

    def view(self, page: Page, seconds: float | None) -> Viewport:
        """What the first panel's camera sees."""
        return self._pose(page, seconds).view

    def memory_bytes(self, page: Page, seconds: float | None, is_recorded: bool) -> float:
        """About what drawing that still takes. `is_recorded` if all its shapes are held."""
        scene, stages, time = self._showing(seconds)
        pairs = zip(stages, scene.panel_pages(page), strict=True)
        return sum(stage.memory_bytes(place, time, is_recorded) for stage, place in pairs)

    def _pose(self, page: Page, seconds: float | None) -> Pose:
        scene, stages, time = self._showing(seconds)
        return stages[0].pose(scene.panel_pages(page)[0], time)

    def _showing(self, seconds: float | None) -> tuple[Scene, list[Stage], float | None]:
        """The scene that a still mostly shows, its stages, and its own time."""
        if seconds is None:
            return self.scene, self._own_stages(), None
        cue = self.timeline.at(seconds)[-1]
        return self.timeline.shots[cue.shot].scene, self._shot(cue.shot, None), cue.time

    def frames(
        self, page: Page, fps: float, times: Iterable[float], threads: int
    ) -> Iterator[Pixels]:
        """The film's frames at these of its `frame_times`."""
        moments = (self._moment(seconds, fps) for seconds in times)
        for shot, own in groupby(moments, lambda moment: moment[-1].shot):
            yield from self._film(shot, page, fps).frames(own, threads)

    def indexed_frames(self, page: Page, fps: float) -> Iterator[Indexed] | None:
        if len(self.timeline.shots) > 1:
            return None
        moments = (self._moment(seconds, fps) for seconds in self.timeline.frame_times(fps))
        return self._film(0, page, fps).indexed_frames(moments)

    def _moment(self, seconds: float, fps: float) -> Moment:
        """Frames after a shot's last keyframe get equal moments, and so are drawn only once."""
        cues = self.timeline.at(seconds, fps)
        return tuple(
            cue._replace(time=min(cue.time, self._still_from(cue.shot, fps))) for cue in cues
        )

    def _still_from(self, shot: int, fps: float) -> float:
        return max(stage.still_from for stage in self._shot(shot, fps))

    def _film(self, shot: int, page: Page, fps: float) -> Film[Moment]:
        def make() -> Film[Moment]:
            end = self._still_from(shot, fps)
            picture_at = partial(self._picture, page, fps)
            samples = [picture_at((Cue(shot, share * end),)) for share in SAMPLED_SHARES]
            _warn_of_notices(samples)
            return Film(picture_at, samples)

        return self._films.get((shot, page, fps), make)

    def _picture(self, page: Page, fps: float | None, moment: Moment) -> Picture:
        pictures = [
            _composed(
                self.timeline.shots[cue.shot].scene, self._shot(cue.shot, fps), page, cue.time
            )
            for cue in moment
        ]
        if len(pictures) == 1:
            return pictures[0]
        earlier, later = pictures
        return later._replace(retouches=(*later.retouches, Dissolve(earlier, moment[0].weight)))

    def _own_stages(self) -> list[Stage]:
        return self._stages.get("own", lambda: self._staged(self.scene, None))

    def _shot(self, shot: int, fps: float | None) -> list[Stage]:
        scene = self.timeline.shots[shot].scene
        return self._stages.get((shot, fps), lambda: self._staged(scene, fps))

    def _staged(self, scene: Scene, fps: float | None) -> list[Stage]:
        tracks = scene.tracks(fps)
        return [
            Stage(panel, self._subject(panel.simulation), tracks, scene.timing)
            for panel in scene.all_panels
        ]

    def _subject(self, simulation: Simulation) -> Subject:
        return self._subjects.get(simulation, lambda: Subject(self._runs.of(simulation)))


def _warn_of_notices(pictures: Sequence[Picture]) -> None:
    """Only of those in every picture: in a film, labels may fade away and text may slide off."""
    first, *rest = ([text for group in p.groups for text in group.notices] for p in pictures)
    for text in first:
        if all(text in others for others in rest):
            listener().warn(text)


def _composed(scene: Scene, stages: list[Stage], page: Page, time: float | None) -> Picture:
    places = scene.panel_pages(page)
    panels = [stage.picture(places[index], time, str(index)) for index, stage in enumerate(stages)]
    return panels[0]._replace(groups=tuple(group for panel in panels for group in panel.groups))
