"""Mixes a film's sound from its recordings and its notes.

The mix is a samples × 2 array of floats, mapped to a file so that a long film needs no more memory
than a short one.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from render.base.lazy import Array, np
from render.base.progress import listener
from render.engine.panel import PanelRenderer
from render.engine.scene import SceneRenderer
from render.export.video import audio
from render.export.video.audio import SAMPLE_RATE
from render.export.video.film import frame_count
from render.scene.sound import SCALES, Notes, Recording
from render.style.layers.visibility import Instant
from render.style.scales.fields import FieldFormula

# The least time between two notes, a note's length, and its rise, in seconds.
_SHORTEST_GAP = 0.085
_NOTE_LENGTH = 1.6
_ATTACK = 0.004
# Even with no fade, a sound that is cut off is eased out over this long, or it would click.
_EASING = 0.012
_LOWEST_HERTZ = 196  # the G below middle C
_OCTAVES = 2.4
# Each partial's multiple of the pitch, its loudness, and how fast it dies: a soft mallet on wood.
_PARTIALS = ((1, 1, 4.5), (2, 0.16, 8), (4, 0.07, 22))
_NOTE_PEAK = 0.26
# The highest peak of the mix. It is under 1 because encoders overshoot a little.
_LOUDEST = 0.89
# How many samples are worked on at once.
_BLOCK = 10 * SAMPLE_RATE


class _Note(NamedTuple):
    """A note to play, at a `time` in seconds. Its `height` runs from 0 (lowest) to 1 (highest)."""

    time: float
    height: float


def write_sound(renderer: SceneRenderer, fps: float, frames: range, path: Path) -> None:
    """Write the sound of some of the film's frames to `path`, as `audio.RAW`.

    The whole film is mixed, so that a part is as loud as it would be within the whole.
    """
    scene = renderer.scene
    seconds = frame_count(renderer.timeline.duration, fps) / fps
    whole = path.with_name("mix")
    mix = np.memmap(whole, np.float32, "w+", shape=(round(seconds * SAMPLE_RATE), 2))
    for sound in scene.sound:
        if isinstance(sound, Notes):
            _add_notes(mix, sound, _thinned(_landings(renderer, sound, fps)), scene.timing.loops)
        else:
            _add_recording(mix, sound, path.with_name("recording"))
    blocks = range(0, len(mix), _BLOCK)
    peak = max((float(np.abs(mix[start : start + _BLOCK]).max()) for start in blocks), default=0)
    gain = np.float32(_LOUDEST / max(peak, _LOUDEST))
    first, end = (round(frame / fps * SAMPLE_RATE) for frame in (frames.start, frames.stop))
    with path.open("wb") as file:
        for start in range(first, end, _BLOCK):
            file.write((mix[start : min(end, start + _BLOCK)] * gain).tobytes())


def _add_recording(mix: Array, sound: Recording, scratch: Path) -> None:
    """Add a sound file to the mix, with its volume and its fades. `scratch` is a temporary file."""
    first = round(sound.entrance * SAMPLE_RATE)
    audio.decode(sound.file.data, sound.skip, (len(mix) - first) / SAMPLE_RATE, scratch)
    length = min(scratch.stat().st_size // 4, len(mix) - first)
    fade = max(sound.fade, _EASING) * SAMPLE_RATE
    for start in range(0, length, _BLOCK):
        count = min(_BLOCK, length - start)
        samples = np.fromfile(scratch, "<i2", 2 * count, offset=4 * start).reshape(-1, 2)
        places = np.arange(start, start + count)
        gains = np.minimum(1, np.minimum(places, length - 1 - places) / fade) * sound.volume / 2**15
        mix[first + start : first + start + count] += samples * gains[:, None]


def _landings(renderer: SceneRenderer, sound: Notes, fps: float) -> Iterator[_Note]:
    """Yield a note for each move that lands, or each piece that is placed.

    Where many land between two frames, only the first is played. A cut to a later move plays none.
    """
    timeline = renderer.timeline
    shot = -1
    before = 0.0
    for frame, seconds in enumerate(timeline.frame_times(fps)):
        cue = timeline.at(seconds, fps)[-1]
        panel_renderer = renderer.shot(cue.shot, fps).panels[0]
        steps = panel_renderer.camera.steps_shown(cue.now)
        if cue.shot != shot:
            shot = cue.shot
            heights = _heights(panel_renderer, sound)
            listener().progress("sound", frame, frame_count(timeline.duration, fps))
        elif math.floor(steps) > math.floor(before):
            landed = math.floor(before) + 1
            early = (steps - landed) / (steps - before) / fps
            yield _Note(
                seconds - early, heights[landed + panel_renderer.run_samples.run.starts - 1]
            )
        before = steps
    run = panel_renderer.run_samples.run
    if renderer.scene.timing.loops and not timeline.has_shots:
        # A loop's last move lands on its seam.
        steps = panel_renderer.camera.steps_shown(Instant.at(timeline.duration))
        if math.floor(steps) > math.floor(before):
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


def _add_notes(mix: Array, sound: Notes, notes: Iterator[_Note], loops: bool) -> None:
    """Add notes to the mix, each rounded to the nearest pitch of the sound's scale."""
    scale = SCALES[sound.notes]
    last = -math.inf
    for time, height in notes:
        octave, degree = divmod(round(height * _OCTAVES * len(scale)), len(scale))
        # A run of notes is played more softly than one alone.
        softness = min(1, 0.5 + (time - last) / 0.8)
        last = time
        tone = _tone(12 * octave + scale[degree]) * (softness * sound.volume)
        start = round(time * SAMPLE_RATE)
        if loops:  # it rings on through the seam
            np.add.at(mix, (start + np.arange(len(tone))) % len(mix), tone[:, None])
            continue
        tone = tone[: max(0, len(mix) - start)]
        tone *= np.minimum(1, np.arange(len(tone))[::-1] / (4 * _EASING * SAMPLE_RATE))
        mix[start : start + len(tone)] += tone[:, None]
