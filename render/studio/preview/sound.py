"""A film's sound for the page: the soundtrack to play, and the waveform of each sound in it."""

from __future__ import annotations

import io
import math
import wave
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from render.base import limits
from render.base.errors import as_render_errors
from render.base.lazy import Array, np
from render.engine.export import require_room
from render.engine.scene import SceneRenderer
from render.engine.soundtrack import mixed_sound, separate_sounds
from render.export.files.scratch import reporting_scratch_errors
from render.export.video.audio import SAMPLE_RATE
from render.export.video.film import Film, frame_count
from render.scene.scene import Scene
from render.scene.sound_plan import PlacedSound

# The frame rate of the film that the sound is mixed for.
_FPS = 30
_PEAKS_A_SECOND = 100
_MOST_PEAKS = 4000


@contextmanager
def _mixing(scene: Scene) -> Iterator[SceneRenderer]:
    """Give a renderer to mix a scene's sound with, or refuse a film that is too long or large."""
    with as_render_errors(), reporting_scratch_errors():
        limits.STUDIO_SOUND_SECONDS.enforce(scene.timeline.duration, "export it to hear it")
        require_room(scene, [], 1)
        yield SceneRenderer(scene)


def soundtrack_wav(scene: Scene) -> bytes:
    """Mix a scene's sound, and encode it as 16-bit stereo."""
    frames = range(frame_count(scene.timeline.duration, _FPS))
    # It is as loud as the first film that has a loudness, though it goes through no codec.
    targets = (output.loudness_target for output in scene.outputs if isinstance(output, Film))
    loudness = next((target._replace(codec="") for target in targets if target), None)
    data = io.BytesIO()
    with _mixing(scene) as renderer, wave.open(data, "wb") as file:
        file.setnchannels(2)
        file.setsampwidth(2)
        file.setframerate(SAMPLE_RATE)
        for block in mixed_sound(renderer, _FPS, frames, None, loudness):
            file.writeframes(np.rint(block * 32767).astype(np.int16).tobytes())
    return data.getvalue()


def waveforms(scene: Scene) -> list[list[float]]:
    """Return the peaks of each sound, at even times from its start to its stop. Full scale is 1.

    Each is as it is heard, with its fades, volume and ducking.
    """
    with _mixing(scene) as renderer:
        return [_peaks(*pair) for pair in separate_sounds(renderer, _FPS)]


def _peaks(placed: PlacedSound, blocks: Iterable[tuple[int, Array]]) -> list[float]:
    """Return a sound's peaks. Each block is a position in the film, and the samples from there."""
    start = placed.sound.entrance
    end = placed.sound.end(placed.end - placed.start)
    count = min(max(1, math.ceil(round((end - start) * _PEAKS_A_SECOND, 6))), _MOST_PEAKS)
    edges = np.rint((placed.start + np.linspace(start, end, count + 1)) * SAMPLE_RATE).astype(int)
    peaks = np.zeros(count)
    for position, samples in blocks:
        levels = np.maximum(np.abs(samples[:, 0]), np.abs(samples[:, 1]))
        cuts = np.clip(edges - position, 0, len(levels))
        reached = np.flatnonzero(cuts[1:] > cuts[:-1])
        if len(reached):
            highest = np.maximum.reduceat(levels[: cuts[-1]], cuts[reached])
            peaks[reached] = np.maximum(peaks[reached], highest)
    return [round(peak, 3) for peak in np.minimum(peaks, 1).tolist()]
