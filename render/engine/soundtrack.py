"""Mixes a film's sound from its recordings and its notes.

The mix is kept as floats in a scratch file, so that a long film needs no more memory than a short
one.
"""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import IO, NamedTuple

from render.base.lazy import Array, np
from render.base.progress import listener
from render.engine.panel import PanelRenderer
from render.engine.scene import SceneRenderer
from render.export.files.scratch import scratch_file
from render.export.video import audio
from render.export.video.audio import BLOCK, SAMPLE_BYTES, SAMPLE_RATE
from render.export.video.film import frame_count
from render.scene.sound import SCALES, Notes, Recording
from render.style.layers.visibility import Instant
from render.style.scales.fields import FieldFormula

# The least time between two notes, a note's length, and its rise, in seconds.
_SHORTEST_GAP = 0.085
_NOTE_LENGTH = 1.6
_ATTACK = 0.004
# Even with no fade, a sound is eased over this long wherever we cut it, or it would click.
_EASING = 0.012
_LOWEST_HERTZ = 196  # the G below middle C
_OCTAVES = 2.4
# Each partial's multiple of the pitch, its loudness, and how fast it dies: a soft mallet on wood.
_PARTIALS = ((1, 1, 4.5), (2, 0.16, 8), (4, 0.07, 22))
_NOTE_PEAK = 0.26
# The highest peak of the mix. It is under 1 because encoders overshoot a little.
_LOUDEST = 0.89
# Full scale is 1, or at most 2³¹ in a file whose floats were copied from integers.
_ABSURD_LEVEL = 2.0**32


class _Note(NamedTuple):
    """A note to play, at a `time` in seconds. Its `height` runs from 0 (lowest) to 1 (highest)."""

    time: float
    height: float


class _Mix:
    """A sum of sounds, `length` samples long, in a file. It begins as silence."""

    def __init__(self, file: IO[bytes], length: int) -> None:
        self.file = file
        self.length = length
        file.truncate(length * SAMPLE_BYTES)

    def read(self, start: int, count: int) -> Array:
        """Return `count` samples from `start` on, as samples × 2."""
        self.file.seek(start * SAMPLE_BYTES)
        return audio.read_samples(self.file, count)

    def add(self, start: int, samples: Array) -> None:
        """Add samples from `start` on. They have a column for each channel, or one for both."""
        total = self.read(start, len(samples)) + samples
        self.file.seek(start * SAMPLE_BYTES)
        self.file.write(total.astype("<f4").tobytes())


def mixed_sound(
    renderer: SceneRenderer, fps: float, frames: range, folder: Path | None
) -> Iterator[Array]:
    """Yield the sound of some of the film's frames, in blocks of samples × 2 floats.

    The whole film is mixed, so that a part is as loud as it would be within the whole. The scratch
    files go in `folder`, or else in the system's temporary folder.
    """
    scene = renderer.scene
    seconds = frame_count(renderer.timeline.duration, fps) / fps
    with scratch_file(folder) as file:
        mix = _Mix(file, round(seconds * SAMPLE_RATE))
        for sound in scene.sound:
            if isinstance(sound, Notes):
                notes = _thinned(_landings(renderer, sound, fps))
                _add_notes(mix, sound, notes, scene.timing.loops)
            else:
                _add_recording(mix, sound, folder)
        gain = np.float32(_LOUDEST / max(audio.peak_of(file), _LOUDEST))
        first, end = (round(frame / fps * SAMPLE_RATE) for frame in (frames.start, frames.stop))
        for start in range(first, end, BLOCK):
            yield mix.read(start, min(BLOCK, end - start)) * gain


def _add_recording(mix: _Mix, sound: Recording, folder: Path | None) -> None:
    """Add a sound file to the mix, with its volume and its fades."""
    first = round(sound.entrance * SAMPLE_RATE)
    room = mix.length - first
    if room <= 0:  # It enters within the part of a frame that rounding took off the film.
        return
    # A little more than fits is decoded, which shows whether the end of the film cuts the sound.
    with audio.decoded(sound.file.data, sound.skip, room / SAMPLE_RATE + _EASING, folder) as file:
        available = file.seek(0, os.SEEK_END) // SAMPLE_BYTES
        length = min(available, room)
        fade_in = max(sound.fade, _EASING if sound.skip else 0)
        fade_out = max(sound.fade, _EASING if available > room else 0)
        file.seek(0)
        for start in range(0, length, BLOCK):
            samples = audio.read_samples(file, min(BLOCK, length - start))
            # A file of floats may hold values that are no sound at all.
            samples = np.where(np.abs(samples) < _ABSURD_LEVEL, samples, 0)
            places = np.arange(start, start + len(samples))
            gains = np.minimum(_ramp(places, fade_in), _ramp(length - 1 - places, fade_out))
            mix.add(first + start, samples * (gains * sound.volume)[:, None])


def _ramp(distances: Array, seconds: float) -> Array:
    """Return the gains of a fade of `seconds`, at distances in samples from its silent end."""
    if seconds == 0:
        return np.ones(len(distances))
    return np.asarray(np.minimum(1, distances / (seconds * SAMPLE_RATE)))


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


def _add_notes(mix: _Mix, sound: Notes, notes: Iterator[_Note], loops: bool) -> None:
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
        if loops:
            _add_round_loop(mix, start, tone)
            continue
        tone = tone[: max(0, mix.length - start)]
        tone *= _ramp(np.arange(len(tone))[::-1], 4 * _EASING)
        mix.add(start, tone[:, None])


def _add_round_loop(mix: _Mix, start: int, tone: Array) -> None:
    """Add a note to a looping film, in which it rings on through the seam."""
    start %= mix.length
    while len(tone):
        room = mix.length - start
        mix.add(start, tone[:room, None])
        tone = tone[room:]
        start = 0
