"""Paper's texture, which keeps the mean colour.

It is several lattices of random numbers, each smoothed and laid over the page at its own spacing.
They are tied to the page and not to its pixels, and each pixel takes the mean of what it covers. So
a draft is what the print would look like, made small.
"""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

from render.base.jit import run_compiled
from render.base.lazy import Array, np
from render.draw.effects import gaussian
from render.draw.kernels import effects
from render.draw.picture import Group, PostEffect
from render.draw.pixels import Pixels, is_opaque, premultiply, to_words, unpremultiply
from render.draw.viewport import Rect, Tile
from render.formulas.noise import hashed, seed_word


class _Octave(NamedTuple):
    """Its spacing, in grain sizes, and its standard deviation."""

    spacing: float
    strength: float


# The tooth, the grain itself, and faint clouds of pulp.
_OCTAVES = (_Octave(0.19, 0.75), _Octave(0.73, 0.72), _Octave(2.9, 0.1), _Octave(17, 0.035))
# At an amount of 1, the standard deviation in levels.
_DEPTH = 20
# A texture's byte is 128, plus this many for each standard deviation.
_BYTES_A_DEVIATION = 28
# In pixels. A finer lattice would only average out.
_FINEST = 0.38
# Pure white and black give up this much of their mean, or they could show no grain at all.
_HEADROOM = 0.75
_BATCH = 250_000


class GrainEffect(NamedTuple):
    """`size` is a share of the shorter side."""

    amount: float
    size: float
    seed: int

    def prepare(self, group: Group, is_compiled: bool) -> PostEffect:
        box = group.view.box
        paper = _Paper(box, self.size * box.shorter, self.seed)
        table = _table(self.amount, paper.deviation)

        def post_effect(pixels: Pixels, tile: Tile) -> None:
            part = group.view.visible.within(tile)
            if not (part.width and part.height):
                return
            if is_compiled and is_opaque(pixels):
                corner = (part.left - tile.left, part.top - tile.top)
                run_compiled(
                    effects.roughen, to_words(pixels), corner, _texture(paper, part), table
                )
            else:
                _roughen(pixels[part.slices(tile)], _texture(paper, part), table)

        return post_effect


class _Paper(NamedTuple):
    box: Rect
    size: float  # pixels
    seed: int

    @property
    def octaves(self) -> dict[int, _Octave]:
        """By their numbers, and in pixels."""
        return {
            number: _Octave(spacing * self.size, strength)
            for number, (spacing, strength) in enumerate(_OCTAVES)
            if spacing * self.size >= _FINEST
        }

    @property
    def deviation(self) -> float:
        """Of its pixels, which is the less the more of the texture each one covers."""
        octaves = self.octaves.values()
        return math.hypot(
            *(own.strength * gaussian.SEAMLESS / _sigma(own.spacing) for own in octaves)
        )


def _sigma(spacing: float) -> float:
    """In steps of a lattice: enough to hide it, and to cover a pixel."""
    return math.sqrt(gaussian.SEAMLESS**2 + 1 / (12 * spacing**2))


def _steps(places: Array, sigma: float) -> Array:
    reach = gaussian.REACH * sigma
    return np.arange(math.floor(places[0] - reach), math.ceil(places[-1] + reach) + 1)


@lru_cache(maxsize=1)  # every frame of a film has the same
def _texture(paper: _Paper, part: Tile) -> Array:
    """A byte for each pixel."""
    texture = np.full((part.height, part.width), 128.5, np.float32)
    for number, (spacing, strength) in paper.octaves.items():
        sigma = _sigma(spacing)
        columns = (np.arange(part.left, part.right) + 0.5 - paper.box.left) / spacing
        rows = (np.arange(part.top, part.bottom) + 0.5 - paper.box.top) / spacing
        x = _steps(columns, sigma)
        y = _steps(rows, sigma)
        row_words = hashed(hashed(seed_word(paper.seed), number), y).astype(np.uint32)
        words = _mixed(row_words[:, None] ^ hashed(number, x).astype(np.uint32))
        # A uniform number has a deviation of 1/√12, and smoothing divides it by 2σ√π.
        gain = _BYTES_A_DEVIATION * strength * math.sqrt(48 * math.pi) * gaussian.SEAMLESS / 2**32
        lattice = words.view(np.int32).astype(np.float32) * np.float32(gain)
        lattice = gaussian.across(lattice, columns - x[0], sigma)
        texture += gaussian.down(lattice, rows - y[0], sigma)
    return np.asarray(texture.clip(0, 255, out=texture).astype(np.uint8))


def _mixed(words: Array) -> Array:
    """Both words are scrambled already, so one round hides how they were joined."""
    words *= np.uint32(0x21F0AAAD)
    words ^= words >> 15
    words *= np.uint32(0x735A2D97)
    return words


@lru_cache(maxsize=4)
def _table(amount: float, deviation: float) -> Array:
    """At a texture's byte × 256 + a level, the new level.

    Near white and black the grain is cut off on one side, so each level is first moved by as much
    as keeps its mean.
    """
    deviations = (np.arange(256) - 128) / _BYTES_A_DEVIATION
    offsets = deviations * amount * _DEPTH
    chances = np.exp(-0.5 * (deviations / max(deviation, 0.01)) ** 2)
    starts = np.linspace(-100, 355, 1821)
    means = np.clip(starts[:, None] + offsets, 0, 255) @ chances / chances.sum()
    headroom = min(_HEADROOM, amount * _DEPTH * deviation / 4)
    moved = np.interp(np.clip(np.arange(256), headroom, 255 - headroom), means, starts)
    return np.asarray(np.rint(np.clip(offsets[:, None] + moved, 0, 255)).astype(np.uint8).ravel())


def _roughen(pixels: Pixels, texture: Array, table: Array) -> None:
    step = max(1, _BATCH // pixels.shape[1])
    for start in range(0, len(pixels), step):
        band = pixels[start : start + step]
        rows = texture[start : start + step].astype(np.uint16) << 8
        is_solid = is_opaque(band)
        colours = band if is_solid else unpremultiply(band, alpha=True)
        for channel in range(3):
            colours[..., channel] = table.take(rows | colours[..., channel], mode="wrap")
        if not is_solid:
            band[:] = premultiply(colours)
