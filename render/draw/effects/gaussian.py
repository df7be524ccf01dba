"""Blurring and resizing in one step: Gaussian means of an image, at any places along one axis."""

from __future__ import annotations

import math
from functools import lru_cache

from render.base.lazy import Array, np

# In σ.
REACH = 4
# Enlarging with a σ of this many source pixels leaves no trace of their grid.
SEAMLESS = 0.6
_BAND = 64


def across(image: Array, columns: Array, sigma: float) -> Array:
    """`columns` rise, and count the image's own. Beyond its edges it is 0."""
    means = np.empty((*image.shape[:-1], len(columns)), np.float32)
    for start in range(0, len(columns), _BAND):
        band = slice(start, start + _BAND)
        read, weights = _weights(columns[band], sigma, image.shape[-1])
        np.matmul(image[..., read], weights.T, out=means[..., band])
    return means


def down(image: Array, rows: Array, sigma: float) -> Array:
    means = np.empty((*image.shape[:-2], len(rows), image.shape[-1]), np.float32)
    for start in range(0, len(rows), _BAND):
        band = slice(start, start + _BAND)
        read, weights = _weights(rows[band], sigma, image.shape[-2])
        np.matmul(weights, image[..., read, :], out=means[..., band, :])
    return means


def _weights(places: Array, sigma: float, length: int) -> tuple[slice, Array]:
    """A small dense matrix, which multiplies far faster than a kernel slides."""
    return _kept_weights(places.astype(np.float64).tobytes(), sigma, length)


@lru_cache(maxsize=256)  # each channel needs the same, and so do most frames
def _kept_weights(packed_places: bytes, sigma: float, length: int) -> tuple[slice, Array]:
    places = np.frombuffer(packed_places)
    reach = REACH * sigma
    taps = np.arange(math.floor(places[0] - reach), math.ceil(places[-1] + reach) + 1)
    distances = np.abs(taps - places[:, None])
    weights = np.exp(-0.5 * (np.minimum(distances, reach) / sigma) ** 2) * (distances <= reach)
    weights /= weights.sum(axis=1, keepdims=True)
    inside = (taps >= 0) & (taps < length)
    first = min(max(0, int(taps[0])), length)
    return slice(first, first + inside.sum()), weights[:, inside].astype(np.float32)
