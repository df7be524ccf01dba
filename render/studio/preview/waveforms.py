"""The waveform of each sound of a film, as it is heard: with its fades, volume and ducking."""

from __future__ import annotations

import math
from collections.abc import Iterable

from render.base.lazy import Array, np
from render.engine.scene import SceneRenderer
from render.engine.soundtrack import separate_sounds
from render.export.video.audio import SAMPLE_RATE
from render.scene.scene import Scene
from render.scene.sound import Recording
from render.scene.sound_plan import PlacedSound

_PEAKS_A_SECOND = 100
_MOST_PEAKS = 4000


def sound_times(placed: PlacedSound) -> tuple[float, float]:
    """Return when a sound starts and stops, in seconds from the start of its shot or film."""
    sound = placed.sound
    end = sound.stop(placed.end - placed.start)
    if isinstance(sound, Recording):
        end = min(end, sound.entrance + sound.file_seconds - sound.skip)
    return sound.entrance, end


def waveforms(scene: Scene, fps: float) -> list[list[float]]:
    """Return the peaks of each sound, at even times from its start to its stop. Full scale is 1."""
    return [_peaks(*pair) for pair in separate_sounds(SceneRenderer(scene), fps)]


def _peaks(placed: PlacedSound, blocks: Iterable[tuple[int, Array]]) -> list[float]:
    """Return a sound's peaks. Each block is a position in the film, and the samples from there."""
    start, end = sound_times(placed)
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
