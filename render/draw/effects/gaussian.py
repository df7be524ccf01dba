"""Gaussian resampling, which blurs and resizes an image in one step, along one axis at a time."""

from __future__ import annotations

import math
from functools import lru_cache

from render.base.lazy import Array, np

# The Gaussian is cut off this many σ from its centre.
REACH = 4
# Enlarging with a σ of this many source pixels leaves no trace of their grid.
SEAMLESS_SIGMA = 0.6
# The number of output rows or columns that one matrix of weights produces.
_BAND = 64


def across(image: Array, columns: Array, sigma: float) -> Array:
    """Return the image's Gaussian means along its rows, centred on the given `columns`.

    `columns` must rise, and may be fractional. They and `sigma` are in the image's own pixels. The
    image counts as 0 beyond its edges.
    """
    means = np.empty((*image.shape[:-1], len(columns)), np.float32)
    for start in range(0, len(columns), _BAND):
        band = slice(start, start + _BAND)
        read, weights = _weights(columns[band], sigma, image.shape[-1])
        np.matmul(image[..., read], weights.T, out=means[..., band])
    return means


def down(image: Array, rows: Array, sigma: float) -> Array:
    """Return the image's Gaussian means down its columns, centred on `rows`. See `across`."""
    means = np.empty((*image.shape[:-2], len(rows), image.shape[-1]), np.float32)
    for start in range(0, len(rows), _BAND):
        band = slice(start, start + _BAND)
        read, weights = _weights(rows[band], sigma, image.shape[-2])
        np.matmul(weights, image[..., read, :], out=means[..., band, :])
    return means


def _weights(positions: Array, sigma: float, length: int) -> tuple[slice, Array]:
    """Return the range of source pixels to read, and a matrix of positions × those pixels.

    Multiplying by a small dense matrix is far faster than sliding a convolution kernel.
    """
    return _cached_weights(positions.astype(np.float64).tobytes(), sigma, length)


@lru_cache(maxsize=256)  # Every channel needs the same weights, and so do most frames.
def _cached_weights(packed_positions: bytes, sigma: float, length: int) -> tuple[slice, Array]:
    """Compute `_weights`, from positions that are packed as bytes so that they can be hashed."""
    positions = np.frombuffer(packed_positions)
    reach = REACH * sigma
    taps = np.arange(math.floor(positions[0] - reach), math.ceil(positions[-1] + reach) + 1)
    distances = np.abs(taps - positions[:, None])
    weights = np.exp(-0.5 * (np.minimum(distances, reach) / sigma) ** 2) * (distances <= reach)
    weights /= weights.sum(axis=1, keepdims=True)
    inside = (taps >= 0) & (taps < length)
    first = min(max(0, int(taps[0])), length)
    return slice(first, first + inside.sum()), weights[:, inside].astype(np.float32)
