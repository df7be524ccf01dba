"""Samples a grid's pixels. Each is the average, in linear light, of the cells under it.

cairo is no help here: cells that are filled one by one leave seams, and it averages in sRGB.

For upright squares the filter is separable: one matrix of weights takes rows of texels to rows of
pixels, and another does the columns. Large cells make many rows alike, so those are worked out
once. Hexagons and rotated squares are not separable, so each pixel is mixed from the three or four
cells around it.

A huge board's texels are plain means, which lose where an edge lies inside them. Fine lines would
jump when a zoom changes level. So as a level nears its end, its filter turns gradually into the
next level's, which gives both texels of each pair the same weight. No second level is read.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache, partial

from render.base.lattices import SQUARE, Box, Lattice
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.draw.cells.colours import ColouredPyramid
from render.draw.cells.pyramid import Fractions, Pyramid
from render.draw.cells.softness import SHARP_FROM, softness
from render.draw.pixels import Pixels, to_words
from render.draw.viewport import Tile, Viewport

# Weights are rounded to multiples of one over this. See `pyramid.FULL` for the reason.
_WHOLE_WEIGHT = 1024
# The number of rows or columns of pixels that one matrix of weights produces.
_BAND = 24
# This many pixels are sampled at a time, so that they stay in the processor's cache.
_BAND_SAMPLES = 160_000
# A grid that is not upright is sampled in squares of this many pixels a side.
_PATCH = 256
# The coarsest level whose texels are at most this many pixels wide is the one that is read.
_WIDEST_TEXEL = 0.6
# A huge board's level starts to turn into the next when its texels are this many pixels wide.
_BLEND_FROM = 0.4
# The widest blur against moiré, in pixels.
_SOFTEST = 1.1
# Slanted cells are filtered as if they were this much larger, since they are then mixed again.
_SLANTED_SIZE = 1.15

# Small dense matrices of weights, each with the first texel that it reads.
_Matrices = list[tuple[int, Array]]


class AxisFilter(NamedTuple):
    """The weights that turn texels into pixels along one axis. Equal neighbours use one row."""

    # For each row of weights, the first texel that it reads.
    firsts: Array
    # Rows × taps.
    weights: Array
    # For each pixel, its row of weights.
    row_of_pixel: Array

    def matrices(self) -> _Matrices:
        """Return the filter as a small dense matrix for each band of rows."""
        rows = np.arange(len(self.firsts))
        origins = self.firsts[::_BAND]
        first_columns = self.firsts - origins[rows // _BAND]
        columns = first_columns[:, None] + np.arange(self.weights.shape[1])
        dense = np.zeros((len(rows), columns.max() + 1), np.float32)
        dense[rows[:, None], columns] = self.weights
        widths = np.maximum.reduceat(columns[:, -1], rows[::_BAND]) + 1
        return [
            (origin, dense[number * _BAND : (number + 1) * _BAND, :width])
            for number, (origin, width) in enumerate(zip(origins.tolist(), widths, strict=True))
        ]


class _Tap(NamedTuple):
    """One of the cells near each pixel, and its weight in that pixel."""

    # The cell's offset from the cell that is below and to the left of the pixel.
    right: Array | int
    up: Array | int
    weight: Array


class SampledBand(NamedTuple):
    """The fractions for some rows of pixels, with repeated rows and columns stored once."""

    tile: Tile
    fractions: Fractions
    # For each row and each column of the tile, its index in `fractions`.
    rows: Array
    columns: Array


class SlantedTexels(NamedTuple):
    """The texels that a patch of the page is mixed from, when the cells are not upright."""

    fractions: Fractions
    # The texels that `fractions` holds. Their centres are at whole numbers.
    box: Box
    # The number of texels to a cell, along each axis of the lattice.
    density: float
    are_hexagons: bool
    # Two texels fade into each other over one part in this many of the way between their centres.
    sharpness: float


def is_upright(lattice: Lattice, view: Viewport) -> bool:
    """Return whether the cells are squares that are aligned with the page."""
    return not lattice.skew and view.turns % 1 == 0 and not view.is_distorted


def cells_in_view(lattice: Lattice, view: Viewport) -> Box:
    """Return a box around the cells that a view shows, with no lens."""
    return lattice.box_over(view.to_plane(view.visible.corners))


def grid_sampler(
    lattice: Lattice, coloured: ColouredPyramid, view: Viewport
) -> Callable[[Tile], Pixels]:
    """Return a function that gives the pixels of a grid on any tile of one picture."""
    if view.is_distorted:
        from render.draw.cells.lens_sampler import LensSampler  # Its kernel imports numpy.

        return LensSampler(lattice, coloured, view).pixels
    return partial(grid_pixels, lattice, coloured, view)


def grid_pixels(lattice: Lattice, coloured: ColouredPyramid, view: Viewport, tile: Tile) -> Pixels:
    """Return the pixels of a grid on one tile, with no lens."""
    pixels = np.empty((tile.height, tile.width, 4), np.uint8)
    if is_upright(lattice, view):
        for band, fractions, rows, columns in sample_upright(coloured.pyramid, view, tile):
            words = to_words(coloured.pixels(fractions)).take(columns, axis=1)
            words.take(rows, axis=0, out=to_words(pixels)[band.slices(tile)], mode="wrap")
        return pixels
    pyramid = showing_slanted(lattice, coloured.pyramid, view)
    for patch in tile.split(_PATCH, _PATCH):
        pixels[patch.slices(tile)] = coloured.pixels(
            _slanted_fractions(lattice, pyramid, view, patch)
        )
    return pixels


class LevelSampler:
    """Filters one level of a pyramid, with one horizontal filter and any vertical ones."""

    def __init__(self, pyramid: Pyramid, level: int, across: AxisFilter) -> None:
        self.pyramid = pyramid
        self.level = level
        self.across = across
        self.left = int(across.firsts[0])
        self.right = int(across.firsts[-1]) + across.weights.shape[1]

    @cached_property
    def _matrices(self) -> _Matrices:
        return self.across.matrices()

    def fractions(self, up: AxisFilter) -> Fractions:
        """Return the filtered fractions, with a row for each row of `up`."""
        channels = self.pyramid.channels
        rows = np.empty((channels, len(up.firsts), self.right - self.left), np.float32)
        for number, (bottom, matrix) in enumerate(up.matrices()):
            box = Box(self.left, bottom, self.right, bottom + matrix.shape[1])
            band = slice(number * _BAND, (number + 1) * _BAND)
            np.matmul(matrix, self.pyramid.fractions(self.level, box), out=rows[:, band])
        lines = np.rint(rows, out=rows).reshape(-1, self.right - self.left)
        fractions = np.empty((len(lines), len(self.across.firsts)), np.float32)
        for number, (first, matrix) in enumerate(self._matrices):
            read = lines[:, first - self.left :][:, : matrix.shape[1]]
            np.matmul(read, matrix.T, out=fractions[:, number * _BAND : (number + 1) * _BAND])
        return fractions.reshape(channels, len(up.firsts), -1)


def sample_upright(
    pyramid: Pyramid, view: Viewport, tile: Tile, sampler_type: type[LevelSampler] = LevelSampler
) -> Iterator[SampledBand]:
    """Sample a grid of upright squares on a tile, yielding bands from the bottom up."""
    columns = np.arange(tile.left, tile.right) + 0.5
    rows = np.arange(tile.top, tile.bottom) + 0.5
    x = view.to_plane(np.stack([columns, columns], axis=-1))[:, 0]
    y = view.to_plane(np.stack([rows, rows], axis=-1))[::-1, 1]
    # Where cells' edges fall on pixels' edges there can be no moiré, and so no need to soften.
    edges = np.array([view.cell_size, *view.to_page(np.array([0.5, 0.5]))])
    aligned = view.cell_size > 0.5 and np.allclose(edges, np.rint(edges), rtol=0, atol=1e-6)
    level, across, up = _filters(pyramid, x, y, view.cell_size, aligned)
    room_to_zoom = _room_to_zoom(view.cell_size)
    sampler = sampler_type(
        pyramid.showing(cells_in_view(SQUARE, view), room_to_zoom), level, across
    )
    step = _BAND * max(1, _BAND_SAMPLES // (_BAND * len(across.firsts)))
    for first in range(0, len(up.firsts), step):
        chosen = slice(first, first + step)
        band_filter = up._replace(firsts=up.firsts[chosen], weights=up.weights[chosen])
        low, high = np.searchsorted(up.row_of_pixel, [first, first + step]).tolist()
        band = tile._replace(top=tile.bottom - high, height=high - low)
        fractions = sampler.fractions(band_filter)
        yield SampledBand(
            band, fractions, up.row_of_pixel[low:high][::-1] - first, across.row_of_pixel
        )


def _level_for(cell_size: float) -> int:
    """Return the level to read for cells of this many pixels."""
    return max(0, math.floor(math.log2(_WIDEST_TEXEL / cell_size)))


def _room_to_zoom(cell_size: float) -> float:
    """Return how many times wider a view can grow before it reads a coarser level."""
    return 2 * math.ldexp(cell_size, _level_for(cell_size)) / _WIDEST_TEXEL


def _blur_width(pyramid: Pyramid, cell_size: float, texel_size: float) -> float:
    """Return the width of the blur that prevents moiré. All the sizes are in pixels."""
    blur = _SOFTEST * float(softness(cell_size))
    # The pyramid has blurred a little already. Allowing for it hides the change of level in a zoom.
    # A huge board's texels are plain means, which blur half as much as the binomial filter.
    allowance = 1 if pyramid.is_huge else 2
    return math.sqrt(max(0, blur**2 - allowance * (texel_size**2 - cell_size**2)))


def _filters(
    pyramid: Pyramid, x: Array, y: Array, cell_size: float, aligned: bool = False
) -> tuple[int, AxisFilter, AxisFilter]:
    """Return the level to read, and the horizontal and vertical filters.

    `x` and `y` are the pixels' centres in cell coordinates, and must rise. If the cells' edges are
    `aligned` with the pixels', nothing is blurred.
    """
    level = _level_for(cell_size)
    texel_size = cell_size * 2**level
    blur = 0 if aligned else _blur_width(pyramid, cell_size, texel_size)
    filter_at = partial(_filter, texel_size=texel_size, blur=blur)
    if pyramid.is_huge and texel_size < _BLEND_FROM:
        filter_at = partial(
            _blended_filter,
            texel_size=texel_size,
            blur=blur,
            next_blur=_blur_width(pyramid, cell_size, 2 * texel_size),
        )
    return level, filter_at((x + 0.5) / 2**level), filter_at((y + 0.5) / 2**level)


@lru_cache(maxsize=4)
def _cumulative_kernel(blur: int) -> Array:
    """Return the running integral of a box filter one pixel wide, convolved twice with a blur.

    Both `blur` and the steps of the result are in 256ths of a pixel.
    """
    kernel = np.ones(256)
    for _ in range(2):
        kernel = np.convolve(kernel, np.ones(1 + blur))
    return np.asarray(np.concatenate([[0], np.cumsum(kernel)]) / kernel.sum())


def _filter(positions: Array, texel_size: float, blur: float) -> AxisFilter:
    """Return the filter for pixels at `positions`, which are in texels. The sizes are in pixels."""
    edges = _edges_around(positions, _reach(texel_size, blur))
    return _filter_between(edges, _weight_below(edges - positions[:, None], texel_size, blur))


def _blended_filter(
    positions: Array, texel_size: float, blur: float, next_blur: float
) -> AxisFilter:
    """Do as `_filter`, but mix in the next level's filter, the more as the texels get smaller."""
    edges = _edges_around(positions, _reach(texel_size, blur) + 1)
    offsets = edges - positions[:, None]
    own = _weight_below(offsets, texel_size, blur)
    # An odd edge is in the middle of one of the next level's texels, and halves its weight.
    is_odd = edges & 1
    before = _weight_below(offsets - is_odd, texel_size, next_blur)
    after = _weight_below(offsets + is_odd, texel_size, next_blur)
    fraction = (_BLEND_FROM - texel_size) / (_BLEND_FROM - _WIDEST_TEXEL / 2)
    return _filter_between(edges, own + fraction * ((before + after) / 2 - own))


def _reach(texel_size: float, blur: float) -> float:
    """Return how far a filter reads on each side of a pixel's centre, in texels."""
    return (len(_cumulative_kernel(round(256 * blur))) - 1) / 512 / texel_size


def _edges_around(positions: Array, reach: float) -> Array:
    """Return, for each position, the edges of the texels that are within `reach` of it."""
    firsts = np.floor(positions - reach).astype(np.int64)
    return np.asarray(firsts[:, None] + np.arange(math.ceil(2 * reach) + 2))


def _weight_below(offsets: Array, texel_size: float, blur: float) -> Array:
    """Return the fraction of a filter that is below each offset from its centre, in texels."""
    below = _cumulative_kernel(round(256 * blur))
    reach = _reach(texel_size, blur)
    return np.asarray(np.interp(offsets, np.linspace(-reach, reach, len(below)), below))


def _filter_between(edges: Array, covered: Array) -> AxisFilter:
    """Return the filter that has the fraction `covered` of its weight below each of `edges`."""
    firsts = edges[:, 0]
    weights = (np.diff(np.rint(covered * _WHOLE_WEIGHT)) / _WHOLE_WEIGHT).astype(np.float32)
    differs = (np.diff(firsts) != 0) | np.diff(weights, axis=0).any(axis=1)
    is_new = np.concatenate([[True], differs])
    return AxisFilter(firsts[is_new], weights[is_new], np.cumsum(is_new) - 1)


def showing_slanted(lattice: Lattice, pyramid: Pyramid, view: Viewport) -> Pyramid:
    """Return the pyramid, ready to be asked for the `slanted_texels` of a view."""
    room_to_zoom = _room_to_zoom(_SLANTED_SIZE * view.cell_size)
    return pyramid.showing(cells_in_view(lattice, view), room_to_zoom)


def slanted_texels(
    lattice: Lattice,
    pyramid: Pyramid,
    view: Viewport,
    patch: Tile,
    sampler_type: type[LevelSampler] = LevelSampler,
) -> SlantedTexels | None:
    """Return the texels around one patch of the page, or None if it is clear of the board.

    Large cells are their own texels. Small ones are first filtered along the lattice, to a little
    finer than the pixels.
    """
    corners = view.to_plane(patch.corners)
    near = lattice.box_over(corners).grown(math.ceil(4 / view.cell_size))
    if not near.within(pyramid.box).area:
        return None
    is_sharp = view.cell_size >= SHARP_FROM
    density = 1 if is_sharp else 1.5 * view.cell_size
    # A pixel reads the next texel too. One more allows for rounding, as a kernel checks no index.
    box = Box.around(np.floor(lattice.from_plane(corners) * density)).grown(2)
    if is_sharp:
        return SlantedTexels(pyramid.fractions(0, box), box, 1, bool(lattice.skew), view.cell_size)
    x = np.arange(box.left, box.right) / density
    y = np.arange(box.bottom, box.top) / density
    level, across, up = _filters(pyramid, x, y, _SLANTED_SIZE * view.cell_size)
    fractions = sampler_type(pyramid, level, across).fractions(up)
    if len(across.firsts) < len(x):
        fractions = fractions.take(across.row_of_pixel, axis=2)
    if len(up.firsts) < len(y):
        fractions = fractions.take(up.row_of_pixel, axis=1)
    return SlantedTexels(fractions, box, density, are_hexagons=False, sharpness=1)


def _slanted_fractions(
    lattice: Lattice, pyramid: Pyramid, view: Viewport, patch: Tile
) -> Fractions:
    """Sample hexagons, or squares under a rotated camera, on one patch of the page."""
    texels = slanted_texels(lattice, pyramid, view, patch)
    if texels is None:
        return np.zeros((pyramid.channels, 1, 1), np.float32)
    centres = Box(patch.left, patch.top, patch.right, patch.bottom).cells() + 0.5
    positions = lattice.from_plane(view.to_plane(centres))
    whole, part = np.divmod(positions * texels.density, 1)
    a = part[..., 0].astype(np.float32)
    b = part[..., 1].astype(np.float32)
    find_taps = _hexagon_taps if texels.are_hexagons else _square_taps
    box = texels.box
    stride = box.shape[1]
    flattened = texels.fractions.reshape(pyramid.channels, -1)
    corner = ((whole[..., 1] - box.bottom) * stride + whole[..., 0] - box.left).astype(np.intp)
    total = np.zeros((pyramid.channels, *corner.shape), np.float32)
    for tap in find_taps(a, b, texels.sharpness):
        total += flattened.take(corner + tap.up * stride + tap.right, axis=1) * tap.weight
    return total


def _covered(distance: Array, cell_size: float) -> Array:
    """Return the fraction of a pixel past an edge, when its centre is `distance` cells past it."""
    return np.asarray(np.clip(0.5 + distance * np.float32(cell_size), 0, 1))


def _square_taps(a: Array, b: Array, cell_size: float) -> list[_Tap]:
    """Return the four squares around each pixel.

    `a` and `b` are the pixel's position among their centres, from 0 to 1 along each axis of the
    lattice.
    """
    right = _covered(a - 0.5, cell_size)
    up = _covered(b - 0.5, cell_size)
    return [
        _Tap(0, 0, (1 - right) * (1 - up)),
        _Tap(0, 1, (1 - right) * up),
        _Tap(1, 0, right * (1 - up)),
        _Tap(1, 1, right * up),
    ]


def _hexagon_taps(a: Array, b: Array, cell_size: float) -> list[_Tap]:
    """Return the three hexagons around each pixel, for positions as in `_square_taps`.

    A point lies in a triangle of three centres, whose sides the hexagons' edges bisect.
    """
    upper = a + b > 1
    # The point's barycentric coordinates, which say how near it is to each of the three centres.
    diagonal = np.abs(1 - a - b)
    right = np.where(upper, 1 - b, a)
    above = np.where(upper, 1 - a, b)
    neighbours = ((diagonal, right), (right, above), (above, diagonal))
    edges = [_covered((first - second) / 2, cell_size) for first, second in neighbours]
    weights = [edges[i] * (1 - edges[i - 1]) for i in range(3)]
    total = weights[0] + weights[1] + weights[2]
    return [
        _Tap(upper, upper, weights[0] / total),
        _Tap(1, 0, weights[1] / total),
        _Tap(0, 1, weights[2] / total),
    ]
