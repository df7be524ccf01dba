"""A grid's pixels: each is the average, in linear light, of the cells under it.

cairo is no help here: cells filled one by one leave seams, and it averages in sRGB.
"""

from __future__ import annotations

import math

from render.draw.pixels import from_words, to_words
from render.draw.pyramid import Pyramid, coloured
from render.draw.shapes import Grid
from render.draw.viewport import Tile, Viewport
from render.lattices import Box
from render.lazy import Array, np

_WEIGHT = 1024
_BAND = 24
_PATCH = 256
_WIDEST_TILE = 0.6  # pixels
_SOFTEST = 1.1  # pixels
# In pixels a cell. Edges are exact above the first, and soften towards the second against moiré.
_SHARP_FROM = 3.5
_SOFT_BELOW = 1.5

Taps = list[tuple[Array, Array, Array]]


def grid_pixels(grid: Grid, view: Viewport, tile: Tile) -> Array:
    if not grid.lattice.skew and view.turns % 1 == 0:
        return _upright(grid, view, tile)
    pixels = np.empty((tile.height, tile.width, 4), np.uint8)
    for patch in tile.split(_PATCH, _PATCH):
        pixels[patch.slices(tile)] = _slanted(grid, view, patch)
    return pixels


def _upright(grid: Grid, view: Viewport, tile: Tile) -> Array:
    columns, rows = (start + np.arange(count) + 0.5 for start, count in (tile[::2], tile[1::2]))
    x = view.to_plane(np.stack([columns, columns], axis=-1))[:, 0]
    y = view.to_plane(np.stack([rows, rows], axis=-1))[::-1, 1]
    exact = np.array([view.scale, *view.to_page(np.array([0.5, 0.5]))])
    aligned = view.scale > 0.5 and np.allclose(exact, np.rint(exact), rtol=0, atol=1e-6)
    shares, same_rows, same_columns = _filtered(grid.pyramid, x, y, view.scale, aligned)
    words = to_words(coloured(grid, shares))
    return from_words(words.take(same_columns, axis=1).take(same_rows[::-1], axis=0))


def _filtered(
    pyramid: Pyramid, x: Array, y: Array, scale: float, aligned: bool = False
) -> tuple[Array, Array, Array]:
    """Shares at rising cell coordinates, with repeats left out; and the row and column of each."""
    level = max(0, math.floor(math.log2(_WIDEST_TILE / scale)))
    tile = scale * 2**level
    softness = _SOFTEST * min(1, max(0, (_SHARP_FROM - scale) / (_SHARP_FROM - _SOFT_BELOW)))
    # The pyramid has blurred a little already. Allowing for it hides the change of level in a zoom.
    blur = 0 if aligned else math.sqrt(max(0, softness**2 - 2 * (tile**2 - scale**2)))
    lefts, across, same_columns = _weights((x + 0.5) / 2**level, tile, blur)
    bottoms, up, same_rows = _weights((y + 0.5) / 2**level, tile, blur)
    left = int(lefts[0])
    right = int(lefts[-1]) + across.shape[1]
    bands = []
    for bottom, matrix in _matrices(bottoms, up):
        box = Box(left, bottom, right, bottom + matrix.shape[1])
        bands.append(np.rint(matrix @ pyramid.shares(level, box)))
    rows = np.concatenate(bands, axis=1)
    bands = [
        rows[..., first - left : first - left + matrix.shape[1]] @ matrix.T
        for first, matrix in _matrices(lefts, across)
    ]
    return np.concatenate(bands, axis=2), same_rows, same_columns


def _weights(places: Array, tile: float, blur: float) -> tuple[Array, Array, Array]:
    """For a pixel at each place: its first tile, and the weights from there. Repeats are merged."""
    kernel = np.ones(256)
    for _ in range(2):
        kernel = np.convolve(kernel, np.ones(1 + round(256 * blur)))
    reach = len(kernel) / 512 / tile
    firsts = np.floor(places - reach).astype(np.int64)
    edges = firsts[:, None] + np.arange(math.ceil(2 * reach) + 2) - places[:, None]
    below = np.concatenate([[0], np.cumsum(kernel)]) / kernel.sum()
    covered = np.interp(edges, np.linspace(-reach, reach, len(below)), below)
    weights = (np.diff(np.rint(covered * _WEIGHT)) / _WEIGHT).astype(np.float32)
    new = np.concatenate([[True], (np.diff(firsts) != 0) | np.diff(weights, axis=0).any(axis=1)])
    return firsts[new], weights[new], np.cumsum(new) - 1


def _matrices(firsts: Array, weights: Array) -> list[tuple[int, Array]]:
    """The weights as small dense matrices, each with the first tile that it reads."""
    matrices = []
    for start in range(0, len(firsts), _BAND):
        own = firsts[start : start + _BAND]
        columns = (own - own[0])[:, None] + np.arange(weights.shape[1])
        matrix = np.zeros((len(own), columns[-1, -1] + 1), np.float32)
        np.put_along_axis(matrix, columns, weights[start : start + _BAND], axis=1)
        matrices.append((int(own[0]), matrix))
    return matrices


def _slanted(grid: Grid, view: Viewport, patch: Tile) -> Array:
    """Hexagons, and squares under a turned camera."""
    near = grid.lattice.box_over(view.to_plane(patch.corners)).grown(math.ceil(4 / view.scale))
    if not near.within(grid.pyramid.box).area:
        return coloured(grid, np.zeros((grid.pyramid.channels, 1, 1), np.float32))
    centres = Box(patch.left, patch.top, patch.left + patch.width, patch.top + patch.height).cells()
    places = grid.lattice.from_plane(view.to_plane(centres + 0.5))
    sharp = view.scale >= _SHARP_FROM
    # Small cells are first filtered along the lattice, to a little finer than the pixels.
    density = 1 if sharp else 1.5 * view.scale
    whole, part = np.divmod(places * density, 1)
    box = Box.around(whole.reshape(-1, 2)).grown(1)
    if sharp:
        shares = grid.pyramid.shares(0, box)
    else:
        x = np.arange(box.left, box.right) / density
        y = np.arange(box.bottom, box.top) / density
        shares, rows, columns = _filtered(grid.pyramid, x, y, 1.15 * view.scale)
        shares = shares[:, rows][:, :, columns]
    find_taps = _hexagon_taps if sharp and grid.lattice.skew else _square_taps
    a = part[..., 0].astype(np.float32)
    b = part[..., 1].astype(np.float32)
    stride = box.shape[1]
    flat = shares.reshape(len(shares), -1)
    corner = ((whole[..., 1] - box.bottom) * stride + whole[..., 0] - box.left).astype(np.intp)
    total = np.zeros((len(shares), *corner.shape), np.float32)
    for right, up, weight in find_taps(a, b, view.scale if sharp else 1):
        total += flat.take(corner + up * stride + right, axis=1) * weight
    return coloured(grid, total)


def _covered(distance: Array, scale: float) -> Array:
    """The share of a pixel on the near side of an edge this many cells away."""
    return np.asarray(np.clip(0.5 + distance * np.float32(scale), 0, 1))


def _square_taps(a: Array, b: Array, scale: float) -> Taps:
    right = _covered(a - 0.5, scale)
    up = _covered(b - 0.5, scale)
    return [
        (np.array(i), np.array(j), across * along)
        for i, across in enumerate((1 - right, right))
        for j, along in enumerate((1 - up, up))
    ]


def _hexagon_taps(a: Array, b: Array, scale: float) -> Taps:
    """A point lies among three centres, and the edges between them bisect that triangle."""
    upper = a + b > 1
    own = np.abs(1 - a - b)
    right = np.where(upper, 1 - b, a)
    above = np.where(upper, 1 - a, b)
    edges = [_covered((p - q) / 2, scale) for p, q in ((own, right), (right, above), (above, own))]
    weights = [edges[i] * (1 - edges[i - 1]) for i in range(3)]
    total = weights[0] + weights[1] + weights[2]
    zero = np.array(0)
    one = np.array(1)
    cells = ((upper, upper), (one, zero), (zero, one))
    return [(i, j, weight / total) for (i, j), weight in zip(cells, weights, strict=True)]
