"""The camera: what part of the board a panel shows, at any moment of a film.

Four things decide the view, and each has a module. `framing` fits the finished run. `following`
rides on the walker. `shown` fits what is revealed so far. `camera_moves` blends the keyframes of
the centre and the span, any of which may stand for one of the other three.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache, cached_property, partial

from render.base.cache import cached_method
from render.base.lattices import Points
from render.base.lazy import Array, np
from render.draw.geometry.curve import Bend, Curve
from render.draw.lens import Lens
from render.draw.placement import Placement
from render.draw.viewport import Page, Rect, Viewport
from render.engine.camera_moves import CAMERA_TRACKS, CameraMove
from render.engine.following import smoothed_path
from render.engine.framing import Framing, framing_of
from render.engine.repetition import rosette_of
from render.engine.shown import Reaches, Shown, ShownInFilm
from render.scene.animation import Animation
from render.scene.keyframes import apply_tracks, track_of
from render.scene.panel import SHOWN, Panel
from render.scene.shot import ShotPanel
from render.schema.value_type import Affects
from render.sim.run import Run
from render.style.layers.visibility import Instant
from render.style.margins import Margins
from render.style.run_samples import RunSamples

_ROTATE = ("camera", "rotate")

# How often the reveal is sampled, for a camera that follows the walker or fits what is shown.
_SAMPLES_A_SECOND = 120
_MOST_SAMPLES = 20_000
# The time over which a zoom's speed is measured.
_SPEED_SECONDS = 0.001
# The even times at which a symmetry that a track changes is measured.
_SURVEYED_SYMMETRIES = 65


class CameraRig:
    """The camera of one panel, for the length of one shot."""

    def __init__(self, panel: ShotPanel, run_samples: RunSamples, timing: Animation) -> None:
        self._panel = panel.settings
        self._tracks = panel.tracks
        self._run_samples = run_samples
        self._timing = timing
        self._reveal_tracks = [track for track in panel.tracks if Affects.REVEAL in track.affects]
        self._last_keyframe = max([0, *(track.times[-1] for track in panel.tracks)])

    def view(
        self,
        panel: Panel,
        now: Instant | None,
        page: Page,
        margins: Margins,
        shared_cell_size: float | None = None,
    ) -> Viewport:
        """Return what the camera sees.

        Args:
            panel: The panel's settings, with all its tracks applied but `CAMERA_TRACKS`.
            now: The time, or None for a still that ignores the tracks.
            page: The panel's own page.
            margins: The margins that an automatic span leaves clear.
            shared_cell_size: A cell's size in pixels, which replaces an automatic span.
        """
        box = page.trimmed
        if now is None:
            framing = self._framing(panel.camera.rotate, [panel])
            walker = partial(self._walker, panel)
            shown = cache(partial(self._shown_in_still, panel))
            move = CameraMove(panel.camera, (), framing, box, margins, walker, shown)
        else:
            move = self._move(panel, now, box, margins)
        now = now or Instant.at(0)
        center = move.center(now)
        cell_size = move.cell_size(now)
        if shared_cell_size is not None and self._fits_the_run:
            cell_size = shared_cell_size
        view = Viewport(box, center, cell_size, panel.camera.rotate, page.bleed, page.is_vector)
        if panel.camera.lens:
            view = view._replace(lens=Lens(center, panel.camera.lens.core, move.lens_span(now)))
        if margins.left != margins.right or margins.top != margins.bottom:
            return view.showing(center, margins.inside(box).middle)
        return view

    def zoom_speed(self, panel: Panel, now: Instant, box: Rect, margins: Margins) -> float:
        """Return how fast the natural logarithm of the span is changing, for each second."""
        has_track = any(track.steps in CAMERA_TRACKS for track in self._tracks)
        if not (has_track or panel.camera.span == SHOWN):
            return 0
        # A film hurries a plain list of values, to end it on the last frame. That must not count,
        # or the speed would depend on the frame rate, and differ from a still's.
        step = _SPEED_SECONDS * self._last_keyframe / self._moving_seconds
        soon = Instant(now.shot + step, now.film + step)
        before, after = (self._move(panel, at, box, margins).cell_size(at) for at in (now, soon))
        return abs(math.log(after / before)) / _SPEED_SECONDS

    def _move(self, panel: Panel, now: Instant, box: Rect, margins: Margins) -> CameraMove:
        walker = cache(partial(self._followed_point, panel.walker_bend, now))
        shown = cache(partial(self._shown_at, now, panel.camera.rotate))
        return CameraMove(
            panel.camera, self._tracks, self._film_framing, box, margins, walker, shown
        )

    def steps_shown(self, now: Instant | None) -> float:
        """Return how many moves or pieces are revealed, as the viewer sees it."""
        panel = self._panel
        if now is not None:
            panel = apply_tracks(panel, self._reveal_tracks, now)
        return _steps_shown(panel, self._run_samples.run)

    @property
    def _fits_the_run(self) -> bool:
        camera = self._panel.camera
        has_track = any(track.steps in CAMERA_TRACKS for track in self._tracks)
        return camera.span is None and camera.center != "follow" and not has_track

    @cached_property
    def _film_framing(self) -> Framing:
        return self._framing(self._film_rotation, self._symmetric_versions())

    @property
    def _film_rotation(self) -> float | None:
        """The camera's rotation all through the shot, or None if it turns."""
        track = track_of(self._tracks, _ROTATE)
        rotations = track.values if track else [self._panel.camera.rotate]
        return rotations[0] if len(set(rotations)) == 1 else None

    def _symmetric_versions(self) -> list[Panel]:
        """Return the panel with each symmetry that it has at a keyframe or at some even times."""
        tracks = [track for track in self._tracks if track.steps[0] == "symmetry"]
        times = {time for track in tracks for time in track.times}
        times.update(np.linspace(0, max(times, default=0), _SURVEYED_SYMMETRIES).tolist())
        return [apply_tracks(self._panel, tracks, Instant.at(time)) for time in sorted(times)]

    def _framing(self, rotation: float | None, versions: Sequence[Panel]) -> Framing:
        """Return the framing that suits each version's symmetry, at a rotation or at any."""
        rosettes = tuple(dict.fromkeys(map(rosette_of, versions)))
        whole_board = any(layer.traits.shows_board for layer in self._panel.visible_layers)
        samples = self._run_samples
        return samples.cache.call(samples.run, framing_of, whole_board, rotation, rosettes)

    def _walker(self, panel: Panel) -> Points:
        """Return exactly where the first walker is, for a still."""
        run = self._run_samples.run
        moves = run.moves_made(0, _steps_shown(panel, run))
        return self._run_samples.rows.routes[0].bent(panel.walker_bend).point(moves)

    def _followed_point(self, bend: Bend, now: Instant) -> Points:
        """Return where a camera that follows the first walker is, in a film."""
        path = self._following_path(bend)
        return path.point(self._fraction_passed(now) * path.moves)

    def _shown_in_still(self, panel: Panel) -> Shown:
        rotation = panel.camera.rotate
        steps = _steps_shown(panel, self._run_samples.run)
        return Reaches(self._run_samples, rotation, _copies_in([panel])).in_still(steps, rotation)

    def _shown_at(self, now: Instant, rotation: float) -> Shown:
        return self._shown_in_film.at(self._fraction_passed(now), self.steps_shown(now), rotation)

    @cached_property
    def _shown_in_film(self) -> ShownInFilm:
        copies = _copies_in(self._symmetric_versions())
        reaches = Reaches(self._run_samples, self._film_rotation, copies)
        return ShownInFilm(reaches, self._sampled_steps, self._moving_seconds, self._timing.loops)

    def _fraction_passed(self, now: Instant) -> float:
        """Return how much of the time up to the last keyframe has passed, from 0 to 1."""
        # The camera must read the clock that moves the walker. The shot's clock and the film's
        # differ on the shot's last frame.
        is_moved_by_shot = any(track.moves and not track.of_film for track in self._reveal_tracks)
        seconds = now.shot if is_moved_by_shot else now.film
        return seconds / self._last_keyframe if seconds < self._last_keyframe else 1

    @cached_method(1)
    def _following_path(self, bend: Bend) -> Curve:
        route = self._run_samples.rows.routes[0].bent(bend)
        return smoothed_path(route, self._walker_moves, self._moving_seconds, self._timing.loops)

    @property
    def _moving_seconds(self) -> float:
        if all(track.is_listed and not track.of_film for track in self._tracks):
            return self._timing.moving_seconds()
        return max(self._last_keyframe, 0.001)

    @cached_property
    def _walker_moves(self) -> Array:
        """How many moves the first walker has made, at each of `_sampled_steps`."""
        run = self._run_samples.run
        return np.array([run.moves_made(0, step) for step in self._sampled_steps.tolist()])

    @cached_property
    def _sampled_steps(self) -> Array:
        """How many moves or pieces are revealed, at even times up to the last keyframe."""
        count = min(8 + round(self._moving_seconds * _SAMPLES_A_SECOND), _MOST_SAMPLES)
        times = np.linspace(0, self._last_keyframe, count).tolist()
        return np.array([self.steps_shown(Instant.at(time)) for time in times], float)


def _copies_in(versions: Sequence[Panel]) -> list[Placement]:
    """Return where the original and each of its copies go, in any of some versions of a panel."""
    rosettes = filter(None, map(rosette_of, versions))
    copies = (placement for rosette in rosettes for placement in rosette.placements)
    return list(dict.fromkeys([Placement(), *copies]))


def _steps_shown(panel: Panel, run: Run) -> float:
    """Return the reveal of the layers that show the walker most plainly, in moves or pieces.

    The panel's own reveal will not do, since a whole faint path may lie under a growing one.
    """
    layers = panel.visible_layers
    ranks = [layer.traits.walker_rank for layer in layers]
    best = max(ranks, default=0)
    plainest = [layer for layer, rank in zip(layers, ranks, strict=True) if rank == best > 0]
    reveals = [layer.reveal or panel.reveal for layer in plainest] or [panel.reveal]
    return min(reveal.of(run.steps) for reveal in reveals)
