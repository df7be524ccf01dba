"""Grain: the texture of paper, applied so that the mean colour stays the same.

The texture is value noise in several octaves: lattices of random numbers, each smoothed and spread
over the page at its own spacing. The lattices are tied to the page and not to its pixels, and each
pixel takes the mean of what it covers. So a draft looks like the print made small.
"""

from __future__ import annotations

import math
from functools import lru_cache

from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.draw.effects import gaussian
from render.draw.picture import Group, PostEffect
from render.draw.pixels import Pixels
from render.draw.raster.rasteriser import Rasteriser
from render.draw.viewport import Rect, Tile
from render.formulas.noise import hashed, seed_word


class _Octave(NamedTuple):
    """One lattice of noise."""

    # The distance between lattice points, in multiples of the grain's size.
    spacing: float
    # The standard deviation of the noise.
    strength: float


# The paper's fine tooth, the grain itself, and two sizes of faint clouds of pulp.
_OCTAVES = (_Octave(0.19, 0.75), _Octave(0.73, 0.72), _Octave(2.9, 0.1), _Octave(17, 0.035))
# The standard deviation in levels, when the amount is 1.
DEPTH = 20
# A texture's byte is 128, plus this many for each standard deviation.
_BYTES_PER_DEVIATION = 28
# The smallest spacing that is used, in pixels. A finer lattice would only average out.
_FINEST = 0.38
# Pure white and black give up this many levels of their mean, or they could show no grain at all.
_HEADROOM = 0.75


class GrainEffect(NamedTuple):
    """The `Effect` that applies the texture of paper to everything in a group's view."""

    amount: float
    # A fraction of the shorter side of the view's box.
    size: float
    seed: int
    # If given, the texture repeats with the view's box. The tiles to the left and right are shifted
    # by this fraction of its height, which is 0 or a half.
    drop: float | None = None

    def prepare(self, group: Group, rasteriser: Rasteriser) -> PostEffect:
        """Return the function that applies the grain to any tile."""
        box = group.view.box
        paper = _Paper(box, self.size * box.shorter, self.seed, self.drop)
        table = _level_table(self.amount, paper.deviation)

        def post_effect(pixels: Pixels, tile: Tile) -> None:
            part = group.view.visible.within(tile)
            if part.width and part.height:
                rasteriser.add_grain(pixels, part.relative_to(tile), _texture(paper, part), table)

        return post_effect


class _Paper(NamedTuple):
    """Everything that the texture depends on."""

    box: Rect
    # The grain's size, in pixels.
    size: float
    seed: int
    drop: float | None

    def spacings(self, spacing: float) -> tuple[float, float]:
        """Return a lattice's spacing across and down. One that repeats must fit the box exactly."""
        if self.drop is None:
            return spacing, spacing
        columns, rows = self._periods(spacing)
        return self.box.width / columns, self.box.height / rows

    def _periods(self, spacing: float) -> tuple[int, int]:
        """Return a lattice's points across and down the box. A half drop needs the rows even."""
        width, height = self.box.size
        return max(1, round(width / spacing)), 2 * max(1, round(height / spacing / 2))

    def words(self, octave: int, x: Array, y: Array) -> Array:
        """Return rows × columns of random words, for these columns and rows of one lattice."""

        def row_words(rows: Array) -> Array:
            lattice = hashed(seed_word(self.seed), octave)
            return np.asarray(hashed(lattice, rows), np.uint32)[:, None]

        if self.drop is None:
            return _scrambled(row_words(y) ^ hashed(octave, x).astype(np.uint32))
        columns, rows = self._periods(self.octaves[octave].spacing)
        tiles, x = np.divmod(x, columns)
        dropped = y + round(self.drop * rows)
        words = np.where(tiles % 2, row_words(dropped % rows), row_words(y % rows))
        return _scrambled(words ^ hashed(octave, x).astype(np.uint32))

    @property
    def octaves(self) -> dict[int, _Octave]:
        """The octaves that are coarse enough to show, by number, with their spacing in pixels."""
        return {
            number: _Octave(spacing * self.size, strength)
            for number, (spacing, strength) in enumerate(_OCTAVES)
            if spacing * self.size >= _FINEST
        }

    @property
    def deviation(self) -> float:
        """The standard deviation of the pixels, which falls as each covers more of the texture."""
        octaves = self.octaves.values()
        return math.hypot(
            *(
                octave.strength * gaussian.SEAMLESS_SIGMA / _sigma(octave.spacing)
                for octave in octaves
            )
        )


def _sigma(spacing: float) -> float:
    """Return the σ, in lattice steps, that both hides the lattice and averages over a pixel."""
    return math.sqrt(gaussian.SEAMLESS_SIGMA**2 + 1 / (12 * spacing**2))


def _lattice_indices(positions: Array, sigma: float) -> Array:
    """Return the lattice points that a Gaussian reads at these rising positions."""
    reach = gaussian.REACH * sigma
    return np.arange(math.floor(positions[0] - reach), math.ceil(positions[-1] + reach) + 1)


@lru_cache(maxsize=1)  # Every frame of a film has the same texture.
def _texture(paper: _Paper, part: Tile) -> Array:
    """Return the texture on a part of the page, as a byte for each pixel."""
    texture = np.full((part.height, part.width), 128.5, np.float32)
    for number, (spacing, strength) in paper.octaves.items():
        sigma = _sigma(spacing)
        across, down = paper.spacings(spacing)
        columns = (np.arange(part.left, part.right) + 0.5 - paper.box.left) / across
        rows = (np.arange(part.top, part.bottom) + 0.5 - paper.box.top) / down
        x = _lattice_indices(columns, sigma)
        y = _lattice_indices(rows, sigma)
        words = paper.words(number, x, y)
        # A uniform number has a deviation of 1/√12, and smoothing divides it by 2σ√π.
        gain = (
            _BYTES_PER_DEVIATION
            * strength
            * math.sqrt(48 * math.pi)
            * gaussian.SEAMLESS_SIGMA
            / 2**32
        )
        lattice = words.view(np.int32).astype(np.float32) * np.float32(gain)
        lattice = gaussian.across(lattice, columns - x[0], sigma)
        texture += gaussian.down(lattice, rows - y[0], sigma)
    return np.asarray(texture.clip(0, 255, out=texture).astype(np.uint8))


def _scrambled(words: Array) -> Array:
    """Hash words in place. Each is the XOR of two hashes, so one round is enough to hide that."""
    words *= np.uint32(0x21F0AAAD)
    words ^= words >> 15
    words *= np.uint32(0x735A2D97)
    return words


@lru_cache(maxsize=4)
def _level_table(amount: float, deviation: float) -> Array:
    """Return a table of new levels, indexed by the texture's byte × 256 + the old level.

    Near white and black the grain is clipped on one side, so each level is first shifted by the
    amount that keeps its mean.
    """
    deviations = (np.arange(256) - 128) / _BYTES_PER_DEVIATION
    offsets = deviations * amount * DEPTH
    probabilities = np.exp(-0.5 * (deviations / max(deviation, 0.01)) ** 2)
    starts = np.linspace(-100, 355, 1821)
    means = np.clip(starts[:, None] + offsets, 0, 255) @ probabilities / probabilities.sum()
    headroom = min(_HEADROOM, amount * DEPTH * deviation / 4)
    moved = np.interp(np.clip(np.arange(256), headroom, 255 - headroom), means, starts)
    return np.asarray(np.rint(np.clip(offsets[:, None] + moved, 0, 255)).astype(np.uint8).ravel())
