"""Envelopes: gains that change slowly, and so are worked out once a millisecond.

A *hop* is the run of samples that shares one value. Ducking and the limiter both find how many
decibels each hop must lose, and then spread that to the hops around it so that nothing clicks.
"""

from __future__ import annotations

from collections.abc import Callable

from render.base.lazy import Array, np
from render.export.video.audio import SAMPLE_RATE

HOP = SAMPLE_RATE // 1000
HOPS_PER_SECOND = SAMPLE_RATE // HOP


def hop_count(samples: int) -> int:
    """Return how many hops cover this many samples."""
    return -(-samples // HOP)


def amplitude(decibels: Array | float) -> Array:
    """Convert a change in decibels to a factor for samples."""
    return np.asarray(np.power(10.0, decibels / 20))


def moving_mean(values: Array, width: int) -> Array:
    """Return the mean of the `width` values around each one. Beyond the ends they count as 0."""
    start = width // 2
    return np.convolve(values, np.full(width, 1 / width))[start : start + len(values)]


def moving_maximum(values: Array, reach: int) -> Array:
    """Return the highest value within `reach` places of each one."""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(values, reach), 2 * reach + 1)
    return np.asarray(windows.max(axis=1))


def with_decay(values: Array, slope: float) -> Array:
    """Return the least curve that is never under `values`, and falls by `slope` a place at most."""
    ramp = slope * np.arange(len(values))
    return np.asarray(np.maximum.accumulate(values + ramp) - ramp)


def round_loop(smooth: Callable[[Array], Array], values: Array, loops: bool) -> Array:
    """Apply `smooth`, which may look a second away. In a loop, it sees through the seam."""
    if not loops:
        return smooth(values)
    padded = np.pad(values, HOPS_PER_SECOND, "wrap")
    return smooth(padded)[HOPS_PER_SECOND:-HOPS_PER_SECOND]


def at_samples(envelope: Array, start: int, count: int) -> Array:
    """Return an envelope's value at `count` samples from `start`. Each hop's is at its middle."""
    first = max(0, start // HOP - 1)
    nearby = envelope[first : hop_count(start + count) + 1]
    middles = (first + np.arange(len(nearby)) + 0.5) * HOP
    return np.asarray(np.interp(np.arange(start, start + count), middles, nearby))
