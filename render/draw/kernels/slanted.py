"""The kernel for hexagons and rotated squares, which matches `cells.sampler`.

Each pixel is mixed from the 2 × 2 texels around it. A row of pixels is done in two passes. The
first finds each pixel's texels and their weights, and reads no texel, so the compiler can vectorise
it. The second sums the texels of each channel.
"""

from __future__ import annotations

from typing import Any

from numpy import float32, int32, uint32

from render.base.lazy import Array
from render.base.named_tuple import NamedTuple


class PatchMapping(NamedTuple):
    """Where a patch's pixels are among its texels, whose centres are at whole numbers from 0."""

    # The position of the first pixel's centre, along each axis of the lattice.
    a: float
    b: float
    # How the position changes from each pixel to the one on its right.
    a_across: float
    b_across: float
    # How it changes to the one below.
    a_down: float
    b_down: float
    # The number of texels in a row.
    stride: int
    # These are as in `SlantedTexels`.
    are_hexagons: bool
    sharpness: float


def mix_texels(
    fractions: Array, texels: Array, mapping: PatchMapping, corners: Array, weights: Array
) -> None:
    """Fill in the fractions of a patch, as channels × rows × columns.

    Args:
        fractions: Receives the result.
        texels: Channels × texels, with the rows end to end.
        mapping: Where the pixels are. Each must have texels on all its sides.
        corners: Scratch space for the index of the texel below and to the left of each pixel.
        weights: Scratch space, 4 × columns, for the weights of that texel and of those to its
            right, above it, and above and to its right.
    """
    first = weights[0]
    second = weights[1]
    third = weights[2]
    fourth = weights[3]
    sharpness = float32(mapping.sharpness)
    for y in range(fractions.shape[1]):
        row_a = float32(mapping.a + y * mapping.a_down)
        row_b = float32(mapping.b + y * mapping.b_down)
        # The position within the four texels waits in two rows of the weights.
        for x in range(len(corners)):
            a = row_a + float32(int32(x)) * float32(mapping.a_across)
            b = row_b + float32(int32(x)) * float32(mapping.b_across)
            corners[x] = int32(b) * int32(mapping.stride) + int32(a)
            second[x] = a - float32(int32(a))
            third[x] = b - float32(int32(b))
        if mapping.are_hexagons:
            for x in range(len(corners)):
                taps = hexagon_weights(second[x], third[x], sharpness)
                first[x], second[x], third[x], fourth[x] = taps
        else:
            for x in range(len(corners)):
                taps = square_weights(second[x], third[x], sharpness)
                first[x], second[x], third[x], fourth[x] = taps
        for channel in range(len(texels)):
            lower = texels[channel]
            upper = texels[channel, mapping.stride :]
            row = fractions[channel, y]
            for x in range(len(corners)):
                left = corners[x]
                right = uint32(left + 1)
                below = lower[left] * first[x] + lower[right] * second[x]
                row[x] = below + upper[left] * third[x] + upper[right] * fourth[x]


def covered(distance: Any, sharpness: Any) -> Any:
    """Return the fraction of a pixel past an edge, when its centre is `distance` texels past it."""
    return min(max(float32(0.5) + distance * sharpness, float32(0)), float32(1))


def square_weights(a: Any, b: Any, sharpness: Any) -> tuple[Any, Any, Any, Any]:
    """Return the weights of four squares. `a` and `b` run from 0 to 1 between their centres."""
    right = covered(a - float32(0.5), sharpness)
    up = covered(b - float32(0.5), sharpness)
    left = float32(1) - right
    down = float32(1) - up
    return left * down, right * down, left * up, right * up


def hexagon_weights(a: Any, b: Any, sharpness: Any) -> tuple[Any, Any, Any, Any]:
    """Return the weights of four hexagons, of which the first or the last is too far to count."""
    one = float32(1)
    # The point's barycentric coordinates, in the triangle of the three nearest centres.
    diagonal = abs(one - a - b)
    right = min(a, one - b)
    above = min(b, one - a)
    steepness = sharpness * float32(0.5)
    diagonal_over_right = covered(diagonal - right, steepness)
    right_over_above = covered(right - above, steepness)
    above_over_diagonal = covered(above - diagonal, steepness)
    diagonal = diagonal_over_right * (one - above_over_diagonal)
    right = right_over_above * (one - diagonal_over_right)
    above = above_over_diagonal * (one - right_over_above)
    gain = one / (diagonal + right + above)
    last = diagonal if a + b > one else float32(0)
    return (diagonal - last) * gain, right * gain, above * gain, last * gain
