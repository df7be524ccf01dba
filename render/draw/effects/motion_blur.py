"""Motion blur: the mean, in linear light, of all that is seen while a shutter is open.

The mean is an integral over time, which is taken by the trapezium rule with ever more samples. Each
round adds the moments halfway between those so far, and their own mean is a second estimate. If
there are ghost images, the new ones fall in the gaps between the old, and the two estimates
disagree. So the rounds stop once they agree on every pixel. A change of colour then takes three
samples, and motion takes about one for each pixel that the fastest edge crosses.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from render.base.colour import to_bytes, to_linear, to_srgb
from render.base.lazy import Array, np
from render.draw.pixels import Pixels, from_words, to_words

# A fraction of the exposure that no sample falls on. A pattern that repeats may look the same at
# every sample so far, and then it differs here.
PROBE = 0.382
# How far the two estimates may differ, in levels out of 255. Their mean is a few times closer.
_TOLERANCE = 8
_MOST_INTERVALS = 256
# Linear light is rounded to this many steps before it is encoded. The darkest level spans 20.
_LIGHT_STEPS = 65_535
# When more than this fraction of the pixels have changed, it is quicker to process them all.
_MOST_PICKED = 0.3


def exposed(
    first: Pixels, probe: Pixels, last: Pixels, paint: Callable[[Sequence[float]], Iterable[Pixels]]
) -> Pixels:
    """Return the mean of an exposure, given its frames at the fractions 0, `PROBE` and 1.

    `paint` yields the frames at any rising fractions. A pixel that never changes keeps its value.
    """
    exposure = _Exposure(first)
    probed_change = _difference(first, probe)
    estimate = exposure.mean_change([last]) / 2
    intervals = 1
    while True:
        halfway = exposure.mean_change(paint([(n + 0.5) / intervals for n in range(intervals)]))
        coarse = exposure.encoded(estimate)
        agrees = _difference(coarse, exposure.encoded(halfway)) <= _TOLERANCE
        misses_probe = probed_change > _TOLERANCE and exposure.seems_still(coarse)
        estimate = (estimate + halfway) / 2
        intervals *= 2
        if (agrees and not misses_probe) or intervals >= _MOST_INTERVALS:
            return exposure.frame(estimate)


class _Exposure:
    """Measures frames by how their light differs from the first, and only where it does."""

    def __init__(self, first: Pixels) -> None:
        self._first = first
        self._words = to_words(first).ravel()
        self._light = _light_of(self._words)
        self._has_changed = np.zeros(len(self._words), bool)

    def mean_change(self, frames: Iterable[Pixels]) -> Array:
        """Return pixels × 4: the mean light of some frames, less that of the first."""
        total = np.zeros_like(self._light)
        count = 0
        for frame in frames:
            words = to_words(frame).ravel()
            differs = words != self._words
            self._has_changed |= differs
            picked = _picked(differs)
            total[picked] += _light_of(words[picked]) - self._light[picked]
            count += 1
        total /= count
        return total

    def encoded(self, change: Array) -> Pixels:
        """Return the pixels that have changed so far, after a change in their light."""
        picked = _picked(self._has_changed)
        return _pixels_of(self._light[picked] + change[picked])

    def seems_still(self, encoded: Pixels) -> bool:
        """Return whether a result of `encoded` is just the first frame."""
        return _difference(encoded, from_words(self._words[_picked(self._has_changed)])) <= 1

    def frame(self, change: Array) -> Pixels:
        """Return the whole frame, after a change in its light."""
        pixels = self._first.copy()
        pixels.reshape(-1, 4)[_picked(self._has_changed)] = self.encoded(change)
        return pixels


def _picked(mask: Array) -> Array | slice:
    """Return an index that picks at least the true entries of a mask."""
    return (
        slice(None) if np.count_nonzero(mask) > _MOST_PICKED * len(mask) else np.flatnonzero(mask)
    )


def _difference(a: Pixels, b: Pixels) -> int:
    return int((np.maximum(a, b) - np.minimum(a, b)).max(initial=0))


def _light_of(words: Array) -> Array:
    """Return N × 4: each pixel's colour in linear light, times its alpha, and then that alpha."""
    pixels = from_words(words)
    alphas = pixels[:, 3]
    if alphas.min(initial=255) == 255:
        return np.asarray(_light_table()[255].take(pixels))
    return np.asarray(_light_table()[alphas[:, None], pixels])


def _pixels_of(light: Array) -> Pixels:
    """Undo `_light_of`."""
    alphas = light[:, 3:]
    is_opaque = alphas.min(initial=1) >= 1
    straight = light if is_opaque else light / np.maximum(alphas, 1e-9)
    steps = np.clip(straight * _LIGHT_STEPS + 0.5, 0, _LIGHT_STEPS).astype(np.uint16)
    levels = _level_table().take(steps)
    return np.asarray(levels if is_opaque else (levels * alphas + 0.5).astype(np.uint8))


@cache
def _light_table() -> Array:
    """Return the light of each premultiplied level, by alpha and then by level.

    An alpha is its own level at full strength, so the same table gives it back.
    """
    alpha, level = np.ogrid[:256, :256]
    straight = np.minimum(level / np.maximum(alpha, 1), 1)
    return np.asarray(to_linear(straight) * alpha / 255, np.float32)


@cache
def _level_table() -> Array:
    return to_bytes(to_srgb(np.arange(_LIGHT_STEPS + 1) / _LIGHT_STEPS))
