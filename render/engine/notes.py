"""Plays `sound: notes`: finds when each move lands, and makes a tone for it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cache

from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.engine.panel import PanelRenderer
from render.engine.scene import SceneRenderer
from render.export.video.audio import SAMPLE_RATE
from render.export.video.film import frame_count
from render.scene.keyframes import INSTANT
from render.scene.sound import SCALES, Notes
from render.style.layers.visibility import Instant
from render.style.scales.fields import FieldFormula

# The least time between two notes, a note's length, and its rise, in seconds.
_SHORTEST_GAP = 0.085
_NOTE_LENGTH = 1.6
_ATTACK = 0.004
_LOWEST_HERTZ = 196  # the G below middle C
_OCTAVES = 2.4
# Each partial's multiple of the pitch, its loudness, and how fast it dies: a soft mallet on wood.
_PARTIALS = ((1, 1, 4.5), (2, 0.16, 8), (4, 0.07, 22))
_NOTE_PEAK = 0.26


class _Note(NamedTuple):
    """A note to play, at a `time` in seconds. Its `height` runs from 0 (lowest) to 1 (highest)."""

    time: float
    height: float


def tones(
    renderer: SceneRenderer, sound: Notes, fps: float, start: float, stop: float
) -> Iterator[tuple[float, Array]]:
    """Yield the second and the mono samples of each note, from `start` to `stop` in the film.

    Each is rounded to the nearest pitch of the sound's scale.
    """
    scale = SCALES[sound.notes]
    landings = _landings(renderer, sound, fps, start, stop)
    last = -math.inf
    for time, height in _thinned(note for note in landings if note.time >= start - INSTANT):
        octave, degree = divmod(round(height * _OCTAVES * len(scale)), len(scale))
        # A run of notes is played more softly than one alone.
        softness = min(1, 0.5 + (time - last) / 0.8)
        last = time
        yield time, _tone(12 * octave + scale[degree]) * softness


def _landings(
    renderer: SceneRenderer, sound: Notes, fps: float, start: float, stop: float
) -> Iterator[_Note]:
    """Yield a note for each move that lands, or each piece that is placed, around those seconds.

    Where many land between two frames, only the first is played. A cut to a later move plays none.
    """
    timeline = renderer.timeline
    count = frame_count(timeline.duration, fps)
    frames = range(count)[max(0, math.ceil(start * fps) - 1) : math.ceil(stop * fps) + 1]
    shot = -1
    before = 0.0
    for frame in frames:
        seconds = frame / fps
        cue = timeline.at(seconds, fps)[-1]
        panel_renderer = renderer.shot(cue.shot, fps).panels[0]
        steps = panel_renderer.camera.steps_shown(cue.now)
        run = panel_renderer.run_samples.run
        if cue.shot != shot:
            shot = cue.shot
            heights = None
        elif math.floor(steps) > math.floor(before):
            if heights is None:
                heights = _heights(panel_renderer, sound)
            landed = math.floor(before) + 1
            early = (steps - landed) / (steps - before) / fps
            yield _Note(seconds - early, heights[landed + run.starts - 1])
        before = steps
    if timeline.loops and not timeline.has_shots and count - 1 in frames:
        # A loop's last move lands on its seam.
        steps = panel_renderer.camera.steps_shown(Instant.at(timeline.duration))
        if math.floor(steps) > math.floor(before):
            heights = _heights(panel_renderer, sound)
            yield _Note(timeline.duration, heights[math.floor(steps) + run.starts - 1])


def _heights(panel_renderer: PanelRenderer, sound: Notes) -> Array:
    """Return each row's pitch from 0 to 1, scaled to the range of the rows that the shot shows."""
    field = FieldFormula(sound.by.seeded(panel_renderer.panel.seed))
    values = np.nan_to_num(field.values(panel_renderer.run_samples.rows, sound.place("by")))
    times = (time for track in panel_renderer.tracks for time in track.times)
    most = max((panel_renderer.camera.steps_shown(Instant.at(time)) for time in times), default=0)
    shown = values[: math.ceil(most) + 2]
    return np.asarray(np.clip((values - shown.min()) / (np.ptp(shown) or 1), 0, 1))


def _thinned(notes: Iterator[_Note]) -> Iterator[_Note]:
    """Leave out each note that comes too soon after the one before."""
    last = -math.inf
    for note in notes:
        if note.time - last >= _SHORTEST_GAP:
            last = note.time
            yield note


@cache
def _tone(semitones: int) -> Array:
    """Return the samples of one note, this many semitones above the lowest."""
    hertz = _LOWEST_HERTZ * 2 ** (semitones / 12)
    t = np.arange(round(_NOTE_LENGTH * SAMPLE_RATE)) / SAMPLE_RATE
    wave = sum(
        loudness * np.sin(math.tau * hertz * multiple * t) * np.exp(-decay * t)
        for multiple, loudness, decay in _PARTIALS
    )
    envelope = np.minimum(1, np.minimum(t / _ATTACK, (t[-1] - t) / 0.2))
    return np.asarray(wave * envelope * _NOTE_PEAK, np.float32)
