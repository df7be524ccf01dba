"""The kernel that samples one level of a pyramid through a lens, for `lens_sampler`.

The part of the board under a sample is long and thin, and lies along the ray from the lens's
centre. It is covered by a row of *taps* along that ray, at most one texel apart, as in anisotropic
texture filtering. A tap is the exact mean of the texels under a small box.
"""

from __future__ import annotations

import math

import numpy as np

from render.base.lazy import Array
from render.base.named_tuple import NamedTuple

# A sample would need more taps than this only if it were larger than the whole board.
MOST_TAPS = 64


class SampleGrid(NamedTuple):
    """The positions of the page's samples, in the plane and measured from the lens's centre."""

    # The sample in column 0 and row 0 of the page.
    x: float
    y: float
    # The step to the next column. The step to the next row is this, turned clockwise.
    step_x: float
    step_y: float
    # The column and the row of the first sample that is wanted.
    left: int
    top: int


class LensLevel(NamedTuple):
    """One level of a pyramid, as a lens sees it."""

    core: float
    gain: float
    # The lens's centre, in texels from the middle of the first one that is held.
    center_a: float
    center_b: float
    texels_per_cell: float
    # As in `Lattice`.
    skew: float
    row_height: float
    # Whether each texel is one hexagon. A coarser texel of hexagons is a parallelogram.
    is_hexagons: bool
    # The factor that turns a texel's value into a fraction.
    scale: float
    # The drawn distances between which the level fades in, and those between which it fades out.
    starts: float
    full_from: float
    full_until: float
    ends: float


def add_level(samples: Array, grid: SampleGrid, level: LensLevel, texels: Array) -> None:
    """Add a level's part to `samples`. Both arrays are channels × rows × columns."""
    spacing = math.hypot(grid.step_x, grid.step_y)
    for row in range(samples.shape[1]):
        for column in range(samples.shape[2]):
            across = grid.left + column
            down = grid.top + row
            x = grid.x + across * grid.step_x + down * grid.step_y
            y = grid.y + across * grid.step_y - down * grid.step_x
            drawn = max(abs(x), abs(y), 1e-6 * spacing)
            if not level.starts < drawn < level.ends:
                continue
            weight = level.scale * fade(level, drawn)
            distance = level.core * (math.exp(drawn / level.gain) - 1)

            # The direction of the ray on the lattice, in texels for each cell of distance.
            ray_b = y / drawn * level.texels_per_cell / level.row_height
            ray_a = x / drawn * level.texels_per_cell - level.skew * ray_b / 2
            # The sample's size on the board: along the ray in cells, and across it in texels.
            length = spacing * (level.core + distance) / level.gain
            width = min(1.0, spacing * distance / drawn * level.texels_per_cell)

            longest_gap = width if level.is_hexagons else 1.0
            taps = math.ceil(length * level.texels_per_cell / longest_gap - 0.01)
            taps = min(max(1, taps), MOST_TAPS)
            gap = length / taps
            first = distance - (length - gap) / 2
            a = level.center_a + first * ray_a
            b = level.center_b + first * ray_b
            ray = Ray(a, b, gap * ray_a, gap * ray_b, taps, width)
            for channel in range(0, len(texels), 2):
                other = min(channel + 1, len(texels) - 1)
                one, two = sum_taps(texels, channel, other, ray, level.is_hexagons)
                samples[channel, row, column] += one * weight / taps
                if other > channel:
                    samples[other, row, column] += two * weight / taps


class Ray(NamedTuple):
    """A row of taps. Its lengths are in texels, along the lattice's two axes."""

    a: float
    b: float
    step_a: float
    step_b: float
    taps: int
    # The least width of a tap.
    width: float


def fade(level: LensLevel, drawn: float) -> float:
    """Return the level's weight at a drawn distance. The weights of all the levels add up to 1."""
    if drawn < level.full_from:
        return (drawn - level.starts) / (level.full_from - level.starts)
    if drawn > level.full_until:
        return (level.ends - drawn) / (level.ends - level.full_until)
    return 1.0


def sum_taps(
    texels: Array, channel: int, other: int, ray: Ray, is_hexagons: bool
) -> tuple[float, float]:
    """Return the sum of a ray's taps in two channels, which takes little longer than one does."""
    sharpness_a = 1 / min(1.0, max(ray.width, abs(ray.step_a)))
    sharpness_b = 1 / min(1.0, max(ray.width, abs(ray.step_b)))
    one = two = 0.0
    for tap in range(ray.taps):
        a = ray.a + tap * ray.step_a
        b = ray.b + tap * ray.step_b
        column = math.floor(a)
        row = math.floor(b)
        if is_hexagons:
            weights = hexagon_weights(a - column, b - row, sharpness_a)
        else:
            right = covered(a - column - 0.5, sharpness_a)
            up = covered(b - row - 0.5, sharpness_b)
            weights = ((1 - right) * (1 - up), right * (1 - up), (1 - right) * up, right * up)
        if 0 <= row < texels.shape[1] - 1 and 0 <= column < texels.shape[2] - 1:
            one += mix(texels, channel, row, column, weights)
            two += mix(texels, other, row, column, weights)
        else:
            one += mix_at_edge(texels, channel, row, column, weights)
            two += mix_at_edge(texels, other, row, column, weights)
    return one, two


# The weights of four texels: the lower left, the lower right, the upper left and the upper right.
Weights = tuple[float, float, float, float]


def covered(distance: float, sharpness: float) -> float:
    """Return the fraction of a tap that is past an edge, when its centre is `distance` past it."""
    return min(1.0, max(0.0, 0.5 + distance * sharpness))


def hexagon_weights(a: float, b: float, sharpness: float) -> Weights:
    """Return the weights of the hexagons around a point, as `sampler._hexagon_taps` does."""
    is_upper = a + b > 1
    diagonal = abs(1 - a - b)
    right = 1 - b if is_upper else a
    above = 1 - a if is_upper else b
    diagonal_edge = covered((diagonal - right) / 2, sharpness)
    right_edge = covered((right - above) / 2, sharpness)
    above_edge = covered((above - diagonal) / 2, sharpness)
    diagonal = diagonal_edge * (1 - above_edge)
    right = right_edge * (1 - diagonal_edge)
    above = above_edge * (1 - right_edge)
    total = diagonal + right + above
    if is_upper:
        return 0.0, right / total, above / total, diagonal / total
    return diagonal / total, right / total, above / total, 0.0


def mix(texels: Array, channel: int, row: int, column: int, weights: Weights) -> float:
    """Return the weighted sum of four texels, of which the lower left is at `row` and `column`."""
    # Unsigned indices spare the test for a negative one.
    low, high = np.uint64(row), np.uint64(row + 1)
    left, right = np.uint64(column), np.uint64(column + 1)
    plane = np.uint64(channel)
    lower = texels[plane, low, left] * weights[0] + texels[plane, low, right] * weights[1]
    upper = texels[plane, high, left] * weights[2] + texels[plane, high, right] * weights[3]
    return float(lower + upper)


def mix_at_edge(texels: Array, channel: int, row: int, column: int, weights: Weights) -> float:
    """Return what `mix` does, where some of the texels are off the board and so are empty."""
    total = 0.0
    for corner in range(4):
        y = row + (corner >> 1)
        x = column + (corner & 1)
        if 0 <= y < texels.shape[1] and 0 <= x < texels.shape[2]:
            total += texels[channel, y, x] * weights[corner]
    return total
