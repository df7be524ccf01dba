"""Samples a grid's pixels through a lens. Each is the average of the cells under it.

A kernel works out 2 × 2 samples for each pixel, each of which is the mean of its own part of the
board. Where cells are large, a pixel is the mean of its four samples, so that edges are crisp.
Where they are small, it takes in a little of its neighbours' samples too, which prevents moiré as
the blur in `sampler` does.
"""

from __future__ import annotations

from render.base.jit import run_compiled
from render.base.lattices import Lattice, Points
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.draw.cells.colours import ColouredPyramid
from render.draw.cells.lens_kernel import LensLevel, SampleGrid, add_level
from render.draw.cells.lens_levels import SAMPLE_REACH, LevelBand, read_levels
from render.draw.cells.pyramid import FULL, Fractions, Texels
from render.draw.cells.softness import softness
from render.draw.lens import Lens
from render.draw.pixels import Pixels
from render.draw.viewport import Tile, Viewport

# The page is sampled in squares of this many pixels a side, which stay in the processor's cache.
_PATCH = 128


class _Level(NamedTuple):
    """One level of the pyramid: its number, its texels, and what the kernel must know of it."""

    number: int
    texels: Texels
    for_kernel: LensLevel


class LensSampler:
    """Gives any tile of one picture of a grid under a lens. It is safe on any thread."""

    def __init__(self, lattice: Lattice, coloured: ColouredPyramid, view: Viewport) -> None:
        assert view.lens
        self._lattice = lattice
        self._coloured = coloured
        self._view = view
        self._lens = view.lens
        self._levels = [
            _Level(band.level, texels, _for_kernel(lattice, view.lens, band, texels))
            for band, texels in read_levels(lattice, coloured.pyramid, view, view.lens)
        ]
        first, second = view.to_plane(np.array([(0.25, 0.25), (0.75, 0.25)])) - view.lens.center
        x, y = first.tolist()
        step_x, step_y = (second - first).tolist()
        self._grid = SampleGrid(x, y, step_x, step_y, 0, 0)

    def pixels(self, tile: Tile) -> Pixels:
        """Return the pixels of a tile."""
        pixels = np.empty((tile.height, tile.width, 4), np.uint8)
        for patch in tile.split(_PATCH, _PATCH):
            pixels[patch.slices(tile)] = self._coloured.pixels(self._fractions(patch))
        return pixels

    def _fractions(self, patch: Tile) -> Fractions:
        """Return the fractions of a patch's pixels, or of just one if they are all the same."""
        channels = self._coloured.pyramid.channels
        corners = self._view.to_plane(patch.grown(1).corners)
        offsets = corners - self._lens.center
        nearest = max(0, *offsets.min(axis=0), *-offsets.max(axis=0))
        farthest = np.abs(offsets).max()
        levels = [
            level
            for level in self._levels
            if level.for_kernel.starts < farthest and nearest < level.for_kernel.ends
        ]
        if not levels:
            return np.zeros((channels, 1, 1), np.float32)
        # Most of a large game is solid territory, which needs no filtering.
        solids = {self._solid_fractions(level, corners, nearest) for level in levels}
        if len(solids) == 1 and None not in solids:
            return np.array(solids.pop(), np.float32).reshape(channels, 1, 1)

        # There is one more sample on every side, for the blur.
        samples = np.zeros((channels, 2 * patch.height + 2, 2 * patch.width + 2), np.float32)
        grid = self._grid._replace(left=2 * patch.left - 1, top=2 * patch.top - 1)
        for level in levels:
            run_compiled(add_level, samples, grid, level.for_kernel, level.texels.values)
        blurred = _halved(samples, outer=1 / 8)
        if self._softness(np.array(nearest)) == 1:
            return blurred
        columns, rows = np.meshgrid(range(patch.left, patch.right), range(patch.top, patch.bottom))
        centres = self._view.to_plane(np.stack([columns, rows], axis=-1) + 0.5)
        soft = self._softness(self._lens.distance_to(centres)).astype(np.float32)
        return np.asarray(blurred * soft + _halved(samples, outer=0) * (1 - soft))

    def _solid_fractions(
        self, level: _Level, corners: Points, nearest: float
    ) -> tuple[float, ...] | None:
        """Return the fractions of a level's texels under a patch, or None if any of them differ.

        `corners` are the patch's, and `nearest` is its drawn distance from the lens's centre.
        """
        reach = SAMPLE_REACH / self._view.cell_size
        nearest = max(nearest, level.for_kernel.starts - reach)
        under = self._lens.board_under(corners, nearest, level.for_kernel.ends + reach)
        box = self._lattice.box_over(under).coarser(level.number).grown(1)
        if box.within(level.texels.box) != box:
            return None
        values = level.texels.values[:, *box.slices(level.texels.box)]
        # A few of the rows are usually enough to find a difference.
        for some in (values[:, ::16], values):
            if (some.min(axis=(1, 2)) != some.max(axis=(1, 2))).any():
                return None
        return tuple((values[:, 0, 0] * level.for_kernel.scale).tolist())

    def _softness(self, drawn: Array) -> Array:
        """Return how much blur the cells at a drawn distance need, by their size along the ray."""
        lens = self._lens
        return softness(self._view.cell_size * lens.gain / (lens.core + lens.board_distance(drawn)))


def _for_kernel(lattice: Lattice, lens: Lens, band: LevelBand, texels: Texels) -> LensLevel:
    """Describe a level to the kernel, which is compiled for floats alone."""
    side = 2**band.level
    center = (lattice.from_plane(np.array(lens.center)) + 0.5) / side - 0.5
    starts, full_from, full_until, ends = map(float, band.limits)
    return LensLevel(
        core=float(lens.core),
        gain=lens.gain,
        center_a=float(center[0] - texels.box.left),
        center_b=float(center[1] - texels.box.bottom),
        texels_per_cell=1 / side,
        skew=float(lattice.skew),
        row_height=float(lattice.row_height),
        is_hexagons=bool(lattice.skew) and side == 1,
        scale=FULL / texels.full,
        starts=starts,
        full_from=full_from,
        full_until=full_until,
        ends=ends,
    )


def _halved(samples: Array, outer: float) -> Fractions:
    """Reduce samples to pixels. `outer` is the weight of the sample beyond each side of a pixel."""
    inner = 1 / 2 - outer
    tall = outer * (samples[:, :-3:2] + samples[:, 3::2])
    tall += inner * (samples[:, 1:-2:2] + samples[:, 2:-1:2])
    pixels = outer * (tall[..., :-3:2] + tall[..., 3::2])
    pixels += inner * (tall[..., 1:-2:2] + tall[..., 2:-1:2])
    return np.asarray(pixels)
