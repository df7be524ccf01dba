"""The camera: what part of the board a panel shows, at any moment of a film.

Four things decide the view.

Framing. With `center` and `span` left at auto, the camera fits the finished run, with all the
copies of any symmetry. That box is fixed for the whole film, so the picture does not breathe as
more is revealed.

Following. With `center: follow`, the camera rides on a smoothed copy of the walker's route.

Fitting. With `shown`, the camera fits what is revealed so far. `shown.py` works that out, and in
each frame the word is replaced by a point or a number.

Keyframes. Each keyframe of `camera.center` and `camera.span` becomes a point and a span before any
two are blended. A zoom changes the span geometrically, so a pan at an even rate would fly across
the screen at its close end. Instead the centre moves at a speed in proportion to the span. That is
an even speed on the screen, and it keeps the subject of the close view in sight all the way out.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from itertools import accumulate, pairwise

from render.base.cache import cached_method
from render.base.lattices import Points
from render.base.lazy import Array, np
from render.draw.geometry.curve import Bend, Curve
from render.draw.lens import Lens
from render.draw.placement import Placement
from render.draw.repeats.symmetry import Rosette
from render.draw.viewport import Page, Rect, Viewport, rotate_points
from render.engine.repetition import rosette_of
from render.engine.shown import Reaches, Shown, ShownInFilm
from render.scene.animation import Animation
from render.scene.keyframes import EASES, Gap, Keyframe, KeyframeTrack, apply_tracks, track_of
from render.scene.panel import FOLLOWING_SPAN, SHOWN, Camera, LabelledSquare, Panel
from render.scene.shot import ShotPanel
from render.schema.value_type import Affects
from render.sim.analysis.extent import board_extent
from render.sim.run import Run
from render.style.layers.targets import target_point
from render.style.layers.visibility import Instant
from render.style.margins import Margins
from render.style.run_samples import RunSamples
from render.style.scales.channels import POINT

_CENTER = ("camera", "center")
_SPAN = ("camera", "span")
_ROTATE = ("camera", "rotate")
# The camera blends these tracks itself, since their values may be words such as auto.
CAMERA_TRACKS = (_CENTER, _SPAN)

# How often a followed walker's position is sampled, and the σ of the smoothing.
_SAMPLES_A_SECOND = 120
_MOST_SAMPLES = 20_000
_SMOOTHING_SECONDS = 0.45
# The time over which a zoom's speed is measured.
_SPEED_SECONDS = 0.001
# The steps in which a pan's speed is integrated.
_PAN_STEPS = 48
# The even times at which a symmetry that a track changes is measured.
_SURVEYED_SYMMETRIES = 65
# Under a lens, a hull with few corners is measured at this many points between each two of them.
_MOST_CORNERS = 16
_POINTS_ON_EDGE = 65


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
            framing = self._framing([panel.camera.rotate], [panel])
            walker = partial(self._walker, panel)
            shown = cache(partial(self._shown_in_still, panel))
            move = _Move(panel.camera, (), framing, box, margins, walker, shown)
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
        soon = Instant(now.shot + _SPEED_SECONDS, now.film + _SPEED_SECONDS)
        before, after = (self._move(panel, at, box, margins).cell_size(at) for at in (now, soon))
        return abs(math.log(after / before)) / _SPEED_SECONDS

    def _move(self, panel: Panel, now: Instant, box: Rect, margins: Margins) -> _Move:
        walker = cache(partial(self._followed_point, panel.walker_bend, now))
        shown = cache(partial(self._shown_at, now, panel.camera.rotate))
        return _Move(panel.camera, self._tracks, self._film_framing, box, margins, walker, shown)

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
    def _film_framing(self) -> _Framing:
        track = track_of(self._tracks, _ROTATE)
        rotations = track.values if track else [self._panel.camera.rotate]
        return self._framing(rotations, self._symmetric_versions())

    def _symmetric_versions(self) -> list[Panel]:
        """Return the panel with each symmetry that it has at a keyframe or at some even times."""
        tracks = [track for track in self._tracks if track.steps[0] == "symmetry"]
        times = {time for track in tracks for time in track.times}
        times.update(np.linspace(0, max(times, default=0), _SURVEYED_SYMMETRIES).tolist())
        return [apply_tracks(self._panel, tracks, Instant.at(time)) for time in sorted(times)]

    def _framing(self, rotations: Sequence[float], versions: Sequence[Panel]) -> _Framing:
        """Return the framing that suits all these rotations, and each version's symmetry."""
        rosettes = tuple(dict.fromkeys(map(rosette_of, versions)))
        whole_board = any(layer.traits.shows_board for layer in self._panel.visible_layers)
        rotation = rotations[0] if len(set(rotations)) == 1 else None
        samples = self._run_samples
        return samples.cache.call(samples.run, _frame, whole_board, rotation, rosettes)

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
        track = track_of(self._tracks, _ROTATE)
        rotations = track.values if track else [self._panel.camera.rotate]
        rotation = rotations[0] if len(set(rotations)) == 1 else None
        reaches = Reaches(self._run_samples, rotation, _copies_in(self._symmetric_versions()))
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
        return _smoothed_path(route, self._walker_moves, self._moving_seconds, self._timing.loops)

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


# Framing


class _Framing:
    """The box that holds the finished run, in cells, as the camera sees it.

    `rotation` is in turns. It is None for a camera that turns, which needs room at every angle.
    `rosettes` are the symmetries that it must hold, where None stands for no symmetry.
    """

    def __init__(
        self,
        run: Run,
        whole_board: bool,
        rotation: float | None,
        rosettes: Sequence[Rosette | None],
    ) -> None:
        self._run = run
        may_end = run.region.finite or run.region.where
        cells = board_extent(run).outline if whole_board and may_end else run.hull
        points = run.lattice.to_plane(cells)
        cell_corners = np.array(run.lattice.corners)
        if any(rosettes):
            # The cells of a copy are turned, so their corners are copied too.
            corners = (points[:, None] + cell_corners).reshape(-1, 2)
            outlines = [each.outline_of_copies(corners) if each else corners for each in rosettes]
            points = np.concatenate(outlines)
            cell_corners = np.zeros((1, 2))
        turn = rotation or 0
        low, high = _extent(rotate_points(points, turn)) + _extent(
            rotate_points(cell_corners, turn)
        )
        self._middle = rotate_points((low + high) / 2, -turn)
        self._size = high - low
        if rotation is None:
            radius = np.hypot(*(points - self._middle).T).max() + np.hypot(*cell_corners.T).max()
            self._size = np.full(2, 2 * radius)
        self._cells = cells
        self._rotation = rotation
        # A close-up is centred on the first square, unless the run lies well to one side of it.
        is_off_centre = (np.abs(low + high) > self._size / 2).any()
        self._close_up_middle = self._middle if is_off_centre else np.zeros(2)

    def center(self, camera: Camera, walker: Callable[[], Points]) -> tuple[float, float]:
        """Return the point in the middle of the picture. `walker` is called only to follow it."""
        if isinstance(camera.center, tuple):
            return camera.center
        if isinstance(camera.center, LabelledSquare):
            point = target_point(camera.center.label, self._run)
        elif camera.center in ("start", "end"):
            point = target_point(camera.center, self._run)
        elif camera.center == "follow":
            point = walker()
        elif camera.span is not None:
            point = self._close_up_middle
        else:
            point = self._middle
        x, y = point.tolist()
        return x, y

    def cell_size(self, camera: Camera, box: Rect, margins: Margins) -> float:
        """Return the size of a cell, in pixels."""
        if camera.fixed_span:
            return box.shorter / camera.fixed_span
        if camera.center == "follow":
            return box.shorter / FOLLOWING_SPAN
        inner = margins.inside(box)
        width, height = self._size_under(camera.lens.core) if camera.lens else self._size
        return float(min(inner.width / width, inner.height / height))

    def lens_span(self, camera: Camera) -> float:
        """Return the width of the square whose edge a lens leaves in place, in cells."""
        if camera.fixed_span:
            return camera.fixed_span
        return FOLLOWING_SPAN if camera.center == "follow" else self._width

    @cached_property
    def _outline(self) -> Points:
        """Points all round the edge of the run, measured from the middle of the box."""
        lattice = self._run.lattice
        points = lattice.to_plane(self._cells)
        if len(points) <= _MOST_CORNERS:  # A lens bends the edges between them.
            points = np.linspace(points, points[:, None], _POINTS_ON_EDGE).reshape(-1, 2)
        corners = points[:, None] + np.array(lattice.corners)
        return np.asarray(corners.reshape(-1, 2) - self._middle)

    @cached_property
    def _width(self) -> float:
        """The longer side of the box before it is rotated."""
        low, high = _extent(self._outline)
        return float((high - low).max())

    @cached_method(1)
    def _size_under(self, core: float) -> Array:
        """Return the size of the box under a lens, which makes any board but a square bulge."""
        outline = Lens((0, 0), core, self._width).from_board(self._outline)
        if self._rotation is None:
            return np.full(2, 2 * np.hypot(*outline.T).max())
        return np.asarray(2 * np.abs(rotate_points(outline, self._rotation)).max(axis=0))


def _frame(
    run: Run, whole_board: bool, rotation: float | None, rosettes: Sequence[Rosette | None]
) -> _Framing:
    return _Framing(run, whole_board, rotation, rosettes)


def _extent(points: Points) -> Points:
    """Return 2 × 2: the lowest x and y, and the highest."""
    return np.array([[axis.min() for axis in points.T], [axis.max() for axis in points.T]])


# Following


def _smoothed_path(route: Curve, moves: Array, seconds: float, loops: bool) -> Curve:
    """Return the camera's centre at each of `moves`, which are evenly spaced over `seconds`.

    The route is smoothed in time and not in moves, since a reveal may speed up. Unless the film
    loops, the ends are then pulled onto the walker, so that the camera starts and stops on it.
    """
    exact = route.point(moves)
    pace = np.abs(np.gradient(moves))
    # Where many moves pass between two samples, their mean stands for them all.
    rough = np.where(pace[:, None] > 1, _running_means(route, moves, pace), exact)
    sigma = max(1, min(_SMOOTHING_SECONDS / seconds, 1 / 6) * len(moves))
    is_closed = loops and moves[0] == moves[-1]
    smooth = _blurred(rough, sigma, is_closed)
    if is_closed:
        return Curve(smooth)
    nearness = np.clip(1 - np.arange(len(moves)) / min(len(moves) - 1, 4 * sigma), 0, 1)[:, None]
    pull = nearness * nearness * (3 - 2 * nearness)  # smoothstep
    to_start = (exact[0] - smooth[0]) * pull
    to_end = (exact[-1] - smooth[-1]) * pull[::-1]
    return Curve(smooth + to_start + to_end)


def _running_means(route: Curve, moves: Array, pace: Array) -> Points:
    """Return the mean of the `pace` squares around each of `moves`, from running totals."""
    totals = Curve(np.concatenate([np.zeros((1, 2)), np.cumsum(route.points, axis=0)]))
    low = np.clip(moves + 0.5 - pace / 2, 0, len(route.points))
    high = np.clip(moves + 0.5 + pace / 2, 0, len(route.points))
    sums = totals.point(high) - totals.point(low)
    return np.asarray(sums / np.maximum(high - low, 1e-9)[:, None])


def _blurred(points: Points, sigma: float, is_closed: bool) -> Points:
    """Blur a sequence of points with a Gaussian whose σ is in samples."""
    reach = int(4 * sigma)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    padded = np.pad(points, ((reach, reach), (0, 0)), "wrap" if is_closed else "reflect")
    return np.stack([np.convolve(axis, weights / weights.sum(), "valid") for axis in padded.T], 1)


# Keyframes


class _Move:
    """Blends the keyframes of a camera's centre and span, for one frame.

    `walker` gives the point that a keyframe of `follow` stands for in this frame, and `shown` gives
    what a keyframe of `shown` has to fit.
    """

    def __init__(
        self,
        camera: Camera,
        tracks: Sequence[KeyframeTrack],
        framing: _Framing,
        box: Rect,
        margins: Margins,
        walker: Callable[[], Points],
        shown: Callable[[], Shown],
    ) -> None:
        self._camera = camera
        self._framing = framing
        self._box = box
        self._margins = margins
        self._walker = walker
        self._shown = shown
        self._centers = track_of(tracks, _CENTER)
        self._spans = track_of(tracks, _SPAN)

    def cell_size(self, now: Instant) -> float:
        """Return the size of a cell, in pixels."""
        size_for = partial(self._framing.cell_size, box=self._box, margins=self._margins)
        track = self._spans or self._centers
        if track is None:
            return size_for(self._fitted(self._camera))
        gap = track.gap_at(track.seconds(now))
        first = self._camera_at(gap.start.time)
        last = self._camera_at(gap.end.time)
        first_size = size_for(first)
        last_size = size_for(last)
        if not gap.fraction or first_size == last_size:
            return first_size
        first_span = first.fixed_span or self._box.shorter / first_size
        last_span = last.fixed_span or self._box.shorter / last_size
        span = first_span * (last_span / first_span) ** gap.fraction
        return float(self._box.shorter / span)

    def lens_span(self, now: Instant) -> float:
        """Return the span of the camera's lens, in cells."""
        track = self._spans or self._centers
        if track is None:
            return self._framing.lens_span(self._fitted(self._camera))
        gap = track.gap_at(track.seconds(now))
        first = self._framing.lens_span(self._camera_at(gap.start.time))
        last = self._framing.lens_span(self._camera_at(gap.end.time))
        return float(first * (last / first) ** gap.fraction)

    def center(self, now: Instant) -> tuple[float, float]:
        """Return the point in the middle of the picture, in cells."""
        # Even a centre with no track can move, since auto depends on whether there is a span.
        track = self._centers or self._spans
        if track is None:
            return self._framing.center(self._fitted(self._camera), self._walker)
        time = track.seconds(now)
        gap = track.gap_at(time)
        first = self._point(gap.start)
        last = self._point(gap.end)
        if not gap.fraction or first == last:
            return first
        # A plain list of points pans at an even rate in cells, as version 1 scenes expect.
        is_list_of_points = track.is_listed and all(isinstance(v, tuple) for v in track.values)
        fraction = gap.fraction if is_list_of_points else self._fraction_panned(gap, time)
        x, y = POINT.interpolate(first, last, fraction)
        return x, y

    def _camera_at(self, time: float) -> Camera:
        """Return the camera with the values of the keyframes that are nearest to a time."""
        camera = self._camera
        if self._centers:
            camera = camera.replace(center=self._centers.nearest_value(time))
        if self._spans:
            camera = camera.replace(span=self._spans.nearest_value(time))
        return self._fitted(camera)

    def _fitted(self, camera: Camera) -> Camera:
        """Return a camera with this frame's point or number in place of each `shown`."""
        if not camera.fits_shown:
            return camera
        center = np.array(self._framing.center(camera, self._walker))
        cell_size = self._framing.cell_size(camera, self._box, self._margins)
        inner = self._margins.inside(self._box)
        return self._shown().fitted(camera, center, cell_size, self._box, inner)

    def _point(self, keyframe: Keyframe) -> tuple[float, float]:
        return self._framing.center(self._camera_at(keyframe.time), self._walker)

    def _fraction_panned(self, gap: Gap, time: float) -> float:
        """Return how far the centre has come, if its speed is in proportion to the span."""
        seconds = gap.end.time - gap.start.time
        ease = EASES[gap.end.ease]
        fractions = [step / _PAN_STEPS for step in range(_PAN_STEPS + 1)]

        def distance(before: float, after: float) -> float:
            middle = Instant.at(gap.start.time + seconds * (before + after) / 2)
            return (ease(after) - ease(before)) / self.cell_size(middle)

        totals = list(accumulate((distance(*step) for step in pairwise(fractions)), initial=0.0))
        elapsed = (time - gap.start.time) / seconds
        step = min(int(elapsed * _PAN_STEPS), _PAN_STEPS - 1)
        return (totals[step] + distance(fractions[step], elapsed)) / totals[-1]
