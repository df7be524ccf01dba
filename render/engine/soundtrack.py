"""Mixes a film's sound from its recordings and its notes.

Each sound is played as a series of blocks, with its fades and its volume. It is then ducked, and
added to the mix. The mix is kept as floats in a scratch file, so that a long film needs little more
memory than a short one.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import IO

from render.base.lazy import Array, np
from render.base.progress import listener
from render.engine.notes import tones
from render.engine.scene import SceneRenderer
from render.export.files.scratch import scratch_file
from render.export.output import LoudnessTarget
from render.export.video import audio, envelopes
from render.export.video.audio import BLOCK, SAMPLE_BYTES, SAMPLE_RATE
from render.export.video.envelopes import HOP, HOPS_PER_SECOND
from render.export.video.film import frame_count
from render.export.video.loudness import gains_to_reach
from render.scene.sound import Notes, Recording
from render.scene.sound_plan import PlacedSound

# Even with no fade, a sound is eased over this long wherever we cut it, or it would click.
_EASING = 0.012
# A volume's track is read once in this many samples, so even a jump takes 5 ms and does not click.
_VOLUME_STRIDE = 5 * HOP
# A sound ducks while another is above this level in dBFS, measured over this many seconds.
_DUCK_THRESHOLD = -45
_DUCK_WINDOW = 0.05
# The seconds that it takes to fall beforehand, and to rise afterwards.
_DUCK_FALL = 0.2
_DUCK_RISE = 0.5
# The highest peak of the mix. It is under 1 because encoders overshoot a little.
_LOUDEST = 0.89
# Full scale is 1, or at most 2³¹ in a file whose floats were copied from integers.
_ABSURD_LEVEL = 2.0**32

# The index of a sample in the film, and the samples × 2 that start there.
_Block = tuple[int, Array]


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

    def add_round_loop(self, start: int, samples: Array) -> None:
        """Add samples to a looping film, in which they go on through the seam."""
        start %= self.length
        while len(samples):
            room = self.length - start
            self.add(start, samples[:room])
            samples = samples[room:]
            start = 0


def mixed_sound(
    renderer: SceneRenderer,
    fps: float,
    frames: range,
    folder: Path | None,
    loudness: LoudnessTarget | None = None,
) -> Iterator[Array]:
    """Yield the sound of some of the film's frames, in blocks of samples × 2 floats.

    The whole film is mixed, so that a part is as loud as it would be within the whole. With no
    `loudness`, it is only turned down if it would clip. The scratch files go in `folder`, or else
    in the system's temporary folder.
    """
    player = _Player(renderer, fps, folder)
    with scratch_file(folder) as file:
        mix = _Mix(file, player.length)
        count = len(renderer.scene.sound_plan.sounds)
        for done, (_, blocks) in enumerate(_ducked_sounds(player)):
            for start, samples in blocks:
                mix.add(start, samples)
                listener().progress("mixing the sound", done + start / mix.length, count)
        if loudness:
            gains = gains_to_reach(loudness, file, player.loops, folder)
        else:
            gain = _LOUDEST / max(audio.peak_of(file), _LOUDEST)
            gains = np.broadcast_to(gain, envelopes.hop_count(mix.length))
        first, end = (_sample_at(frame / fps) for frame in (frames.start, frames.stop))
        for start in range(first, end, BLOCK):
            samples = mix.read(start, min(BLOCK, end - start))
            factors = envelopes.at_samples(gains, start, len(samples))
            listener().progress("writing the sound", start - first, end - first)
            yield samples * factors.astype(np.float32)[:, None]


def separate_sounds(
    renderer: SceneRenderer, fps: float
) -> Iterator[tuple[PlacedSound, Iterator[_Block]]]:
    """Yield each sound of the film, with the blocks that it adds to the mix."""
    return _ducked_sounds(_Player(renderer, fps, None))


def _ducked_sounds(player: _Player) -> Iterator[tuple[PlacedSound, Iterator[_Block]]]:
    """Yield every sound of the film with its blocks, ducked where it asks to be."""
    plan = player.renderer.scene.sound_plan

    @cache
    def depths_under(indices: tuple[int, ...]) -> Array:
        return _duck_depths(player, [plan.sounds[index] for index in indices])

    def blocks(placed: PlacedSound) -> Iterator[_Block]:
        gains = None
        if duck := placed.sound.duck:
            gains = envelopes.amplitude(-duck.by * depths_under(tuple(plan.ducked_under(placed))))
        for start, samples in player.blocks(placed):
            if gains is not None:
                samples = samples * envelopes.at_samples(gains, start, len(samples))[:, None]
            yield start, samples

    return ((placed, blocks(placed)) for placed in plan.sounds)


def _duck_depths(player: _Player, voices: Sequence[PlacedSound]) -> Array:
    """Return how far a sound ducks under some others in each hop of the film, from 0 to 1.

    Their level is the RMS of their louder channel, before any ducking of their own.
    """
    powers = np.zeros((envelopes.hop_count(player.length), 2))
    for voice in voices:
        for start, samples in player.blocks(voice):
            first, lead = divmod(start, HOP)
            padded = np.pad(samples, ((lead, -(lead + len(samples)) % HOP), (0, 0)))
            in_hops = np.square(padded, dtype=float).reshape(-1, HOP, 2).mean(axis=1)
            powers[first : first + len(in_hops)] += in_hops

    def depths(power: Array) -> Array:
        level = envelopes.moving_mean(power, round(_DUCK_WINDOW * HOPS_PER_SECOND))
        is_heard = level > 10 ** (_DUCK_THRESHOLD / 10)
        rising = envelopes.with_decay(is_heard, 1 / (_DUCK_RISE * HOPS_PER_SECOND))
        falling = envelopes.with_decay(is_heard[::-1], 1 / (_DUCK_FALL * HOPS_PER_SECOND))[::-1]
        return np.asarray(np.maximum(rising, falling))

    left, right = (envelopes.round_loop(depths, power, player.loops) for power in powers.T)
    return np.asarray(np.maximum(left, right))


class _Player:
    """Plays any one sound of a film at `fps`. Its scratch files go in `folder`."""

    def __init__(self, renderer: SceneRenderer, fps: float, folder: Path | None) -> None:
        self.renderer = renderer
        self.fps = fps
        self.folder = folder
        self.duration = renderer.timeline.duration
        self.loops = renderer.timeline.loops
        # The film's length in samples, which is that of a whole number of frames.
        self.length = _sample_at(frame_count(self.duration, fps) / fps)

    def blocks(self, placed: PlacedSound) -> Iterator[_Block]:
        """Yield a sound in blocks, with its fades and its volume."""
        sound = placed.sound
        start = placed.start + sound.entrance
        stop = placed.start + sound.stop(placed.end - placed.start)
        # What lasts to the end of the film lasts to the end of its last frame.
        end = self.length if stop > self.duration - 1e-6 else min(self.length, _sample_at(stop))
        first = _sample_at(start)
        if first >= end:  # It enters within the part of a frame that rounding took off the film.
            return
        if isinstance(sound, Notes):
            blocks = self._notes(sound, start, stop, end)
        else:
            assert isinstance(sound, Recording)
            blocks = self._recording(sound, first, end - first)
        for position, samples in blocks:
            yield position, samples * _volumes(placed, position, len(samples), self.duration)

    def _recording(self, sound: Recording, first: int, room: int) -> Iterator[_Block]:
        """Yield a sound file with its fades, for `room` samples at most from the sample `first`."""
        # A little more than fits is decoded, which shows whether the sound is cut.
        seconds = room / SAMPLE_RATE + _EASING
        with audio.decoded(sound.file.data, sound.skip, seconds, self.folder) as file:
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
                yield first + start, samples * gains[:, None]

    def _notes(self, sound: Notes, start: float, stop: float, end: int) -> Iterator[_Block]:
        """Yield the notes from `start` to `stop`, in seconds. They are cut at the sample `end`."""
        # In a loop, notes that last to the end ring on through the seam.
        wraps = self.loops and end == self.length
        with scratch_file(self.folder) as file:
            notes = _Mix(file, self.length)
            for time, tone in tones(self.renderer, sound, self.fps, start, stop):
                position = _sample_at(time)
                if wraps:
                    notes.add_round_loop(position, tone[:, None])
                elif position < end:
                    tone = tone[: end - position]
                    tone *= _ramp(np.arange(len(tone))[::-1], 4 * _EASING)
                    notes.add(position, tone[:, None])
            for position in range(0 if wraps else _sample_at(start), end, BLOCK):
                yield position, notes.read(position, min(BLOCK, end - position))


def _volumes(placed: PlacedSound, start: int, count: int, duration: float) -> Array | float:
    """Return a sound's volume at `count` samples from `start`, as a column or as one number."""
    if not placed.tracks:
        return placed.sound.volume
    first = start - start % _VOLUME_STRIDE
    places = np.arange(first, start + count + _VOLUME_STRIDE, _VOLUME_STRIDE)
    # Rounding to frames may take the film a little past its duration.
    times = np.minimum(places / SAMPLE_RATE, duration - 1e-9)
    volumes = np.full(len(places), float(placed.sound.volume))
    for track in placed.tracks:
        holds = (track.start <= times) & (times < track.end)
        volumes[holds] = [track.keyframes.at(time - track.start) for time in times[holds].tolist()]
    return np.asarray(np.interp(np.arange(start, start + count), places, volumes))[:, None]


def _sample_at(seconds: float) -> int:
    return round(seconds * SAMPLE_RATE)


def _ramp(distances: Array, seconds: float) -> Array:
    """Return the gains of a fade of `seconds`, at distances in samples from its silent end."""
    if seconds == 0:
        return np.ones(len(distances))
    return np.asarray(np.minimum(1, distances / (seconds * SAMPLE_RATE)))
