"""The backend that draws strokes, ribbons, repeated outlines and grids with kernels.

These are the shapes that are slow in cairo, which still draws the rest. This module lays out the
arrays that the kernels read, and lends them cairo's pixels. The kernels release the GIL, so frames
can be drawn in parallel.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import pairwise
from typing import TYPE_CHECKING

from render.base.colour import Rgba
from render.base.jit import contiguous_array, run_compiled
from render.base.lazy import Array, cairo, np
from render.base.named_tuple import NamedTuple
from render.base.progress import listener
from render.draw.kernels import arcs
from render.draw.kernels.blend import PixelBuffer
from render.draw.kernels.lines import draw_strokes, new_pixel_batch
from render.draw.kernels.stamps import StampColumns, Stamps, draw_stamps
from render.draw.pixels import Pixels, to_words
from render.draw.projection.ribbons import Passes, ribbon_passes
from render.draw.projection.segments import (
    PageInstances,
    Segments,
    project_instances,
    project_strokes,
)
from render.draw.raster import cairo_context
from render.draw.raster.cairo_backend import RIBBON_ARCS, Brush, CairoBackend
from render.draw.raster.compiled_cells import draw_cells
from render.draw.shapes import Grid, Instances, Outline, Ribbon, Strokes
from render.draw.viewport import Tile

if TYPE_CHECKING:
    from render.draw.raster.cairo_context import Context

# Strokes are drawn this many at a time, which keeps memory small and lets Ctrl-C take effect.
_BATCH = 50_000

# A ribbon is drawn in bands of this many pixels, whose working data fit in the processor's cache.
_RIBBON_BAND_PIXELS = 100_000

# A stamp's table has at least this many texels across a pixel, and fewer than twice as many.
_STAMP_OVERSAMPLING = 3
# With fewer copies than this, cairo is as quick.
_FEWEST_STAMPS = 12
# In pixels. cairo is as quick for larger copies too.
_LARGEST_STAMP = 140
_MOST_STAMP_TABLES = 200


class CompiledBackend(CairoBackend):
    """A `Backend` whose brushes run kernels where that is faster than cairo."""

    def _brush(
        self,
        work: Callable[[PixelBuffer], None],
        erases: bool = False,
        heads: Sequence[Instances] = (),
    ) -> Brush:
        """Return a brush that runs `work` on the context's pixels, and then draws the arrowheads.

        Work that `erases` what it covers is done on a temporary layer, unless the shape already has
        a layer to itself.
        """
        figures = [project_instances(head, self.view) for head in heads]
        erases = erases or cairo_context.is_translucent(figures)
        is_isolated = erases and not self.setup.is_alone

        def paint(cr: Context, tile: Tile) -> None:
            with cairo_context.temporary_layer(cr, 1, isolated=is_isolated):
                with borrow_pixels(cr) as canvas:
                    if canvas:
                        work(canvas)
                cairo_context.draw_replacing(cr, [head.within(tile) for head in figures])

        return paint

    def strokes(self, shape: Strokes) -> Brush:
        batches = [_for_kernel(project_strokes(batch, self.view)) for batch in _batches(shape)]

        def work(canvas: PixelBuffer) -> None:
            batch = new_pixel_batch(canvas)
            for done, (starts, ends, colours, widths) in enumerate(batches):
                listener().drawn(done, len(batches))
                run_compiled(draw_strokes, canvas, starts, ends, to_words(colours), widths, batch)

        heads = [shape.head] if shape.head else []
        return self._brush(work, cairo_context.is_translucent(batches), heads)

    def ribbon(self, shape: Ribbon) -> Brush:
        passes = ribbon_passes(shape, self.view, RIBBON_ARCS)
        erases = bool((passes.colours[..., 3] < 255).any())
        return self._brush(partial(draw_passes, passes), erases, shape.heads)

    def instances(self, shape: Instances) -> Brush:
        # A cached layer draws each copy only once, and a few at a time, so stamps would not pay.
        if self.setup.is_alone:
            return super().instances(shape)
        figures = project_instances(shape, self.view).within(self.view.visible)
        stamps = stamps_of(figures)
        if stamps is None:
            return super().instances(shape)
        replaces = shape.may_overlap and cairo_context.is_translucent([figures])
        return self._brush(partial(_run_stamp_kernel, stamps, replaces), replaces)

    def grid(self, shape: Grid) -> Brush:
        if self.view.is_distorted:
            return super().grid(shape)
        coloured = shape.colouring.on(self.setup.background)
        return self._brush(partial(draw_cells, shape.lattice, coloured, self.view))


def _run_stamp_kernel(stamps: Stamps, replaces: bool, canvas: PixelBuffer) -> None:
    edges = canvas.right - canvas.left + 1
    columns = StampColumns(np.empty(edges, np.uint32), np.empty(edges), np.zeros(edges))
    run_compiled(draw_stamps, canvas, stamps, replaces, columns)


def _batches(strokes: Strokes) -> Iterator[Strokes]:
    """Yield the strokes several times, each showing the next batch of them."""
    first, last = strokes.shown
    cuts = [first, *range(math.floor(first) + _BATCH, math.ceil(last), _BATCH), last]
    return (strokes._replace(shown=shown) for shown in pairwise(cuts))


def _for_kernel(segments: Segments) -> Segments:
    """Return the segments in the one memory layout that the kernels are compiled for."""
    return Segments(*map(contiguous_array, segments))


@contextmanager
def borrow_pixels(cr: Context) -> Iterator[PixelBuffer | None]:
    """Lend the pixels behind a cairo context to a kernel, or yield None if there are none.

    A kernel cannot see a clip, so the context must have none. See `cairo_context.composited_as`.
    """
    surface = cr.get_group_target()
    assert isinstance(surface, cairo.ImageSurface)
    width, height = surface.get_width(), surface.get_height()
    if not (width and height):
        yield None
        return
    surface.flush()
    words = np.frombuffer(surface.get_data(), np.uint32).reshape(height, -1)
    x, y = np.add(cr.user_to_device(0, 0), surface.get_device_offset()).tolist()
    left, top = -round(x), -round(y)
    yield PixelBuffer(words, left, top, left, top, left + width, top + height)
    surface.mark_dirty()


def draw_passes(passes: Passes, canvas: PixelBuffer) -> None:
    """Draw a projected ribbon on a buffer."""
    _run_arc_kernel(passes, canvas, _empty_fragments(0))


def draw_passes_within(passes: Passes, pixels: Pixels, tile: Tile) -> None:
    """Draw the part of a projected ribbon that is inside a tile, on the whole page's pixels."""
    canvas = PixelBuffer(to_words(pixels), 0, 0, tile.left, tile.top, tile.right, tile.bottom)
    draw_passes(passes, canvas)


class RibbonRecording(NamedTuple):
    """The pixels that a ribbon covers, from which it can be drawn again in other colours."""

    # Their `arcs` index the ribbon's own arcs. The index past the last arc stands for a casing.
    fragments: arcs.ArcFragments

    def replay(self, pixels: Pixels, colours: Rgba) -> None:
        """Draw the ribbon on the whole page's pixels. `colours` is arcs × 2 × 4."""
        casing = np.zeros((1, 2, 4), np.uint8)
        colour_words = to_words(np.concatenate([colours, casing]))
        run_compiled(arcs.replay, to_words(pixels).reshape(-1), self.fragments, colour_words)


def record_ribbon(passes: Passes, tile: Tile, most: int) -> RibbonRecording | None:
    """Record a ribbon on a whole page. Return None if it has more than `most` fragments."""
    canvas = PixelBuffer(np.empty((tile.height, tile.width), np.uint32), 0, 0, 0, 0, *tile.size)
    recorded = _empty_fragments(most)
    _run_arc_kernel(passes, canvas, recorded)
    count = int(recorded.total[0])
    if count > most:
        return None
    fragments = arcs.ArcFragments(*(column[:count].copy() for column in recorded))
    return RibbonRecording(fragments._replace(arcs=passes.rows.astype(np.uint32)[fragments.arcs]))


def _empty_fragments(count: int) -> arcs.ArcFragments:
    dtypes = (np.uint32, np.uint32, np.uint16, np.uint16)
    pixels, owners, fractions, coverages = (np.empty(count, dtype) for dtype in dtypes)
    return arcs.ArcFragments(pixels, owners, fractions, coverages, np.zeros(1, np.int64))


def _run_arc_kernel(passes: Passes, canvas: PixelBuffer, recorded: arcs.ArcFragments) -> None:
    """Draw the ribbon, or only record its fragments if `recorded` has room for any."""
    count = len(passes.order)
    arrays = arcs.ArcArrays(
        points=contiguous_array(passes.points),
        colours=to_words(contiguous_array(passes.colours)),
        radii=passes.widths / 2,
        joined=passes.joined,
        order=passes.order,
        last_pieces=np.empty(count, np.int64),
        directions=np.zeros((count, 2)),
    )
    size = max(_RIBBON_BAND_PIXELS, canvas.words.shape[1])
    band = arcs.PassBuffer(
        np.zeros(size, np.int64), np.empty(size, np.float32), np.empty(size, np.uint32)
    )
    run_compiled(arcs.draw_arcs, canvas, arrays, band, new_pixel_batch(canvas), recorded)


class _StampDesign(NamedTuple):
    """Everything that one summed-area table depends on."""

    outline: Outline
    # The direction of the outline's x axis on the page.
    axis: tuple[float, float]
    # The number of texels in one unit of the outline.
    texels: int


class _StampTables(NamedTuple):
    """Several summed-area tables, packed as in `Stamps`."""

    sums: Array
    layouts: Array
    # The top left corner of each table, in texels from its outline's origin.
    corners: Array


def stamps_of(figures: PageInstances) -> Stamps | None:
    """Return repeated outlines, such as glyphs, as stamps; or None if cairo would be as quick.

    Each outline is rasterised once for each power of two in size, and stored as a summed-area
    table. The kernel in `kernels.stamps` reads a copy from that table at any position and nearby
    size.
    """
    if len(figures.which) < _FEWEST_STAMPS:
        return None
    octaves = np.ceil(np.log2(np.maximum(_STAMP_OVERSAMPLING * figures.sizes, 1))).astype(np.int64)
    # A code has the index of an outline above its lowest 8 bits, and the octave of size in them.
    codes, tables = np.unique(figures.which.astype(np.int64) << 8 | octaves, return_inverse=True)
    designs = tuple(
        _StampDesign(figures.outlines[code >> 8], figures.axis, 1 << (code & 255))
        for code in codes.tolist()
    )
    if len(designs) > _MOST_STAMP_TABLES:
        return None
    extents = np.array([_extent(design.outline) for design in designs])
    if (extents[tables] * figures.sizes).max() > _LARGEST_STAMP:
        return None
    sums, layouts, corners = _stamp_tables(designs)
    texel_sizes = figures.sizes / (1 << octaves)
    table_corners = figures.points + corners[tables] * texel_sizes[:, None]
    colours = to_words(np.array(figures.colours, order="C"))
    return Stamps(sums, layouts, tables, table_corners, texel_sizes, colours)


@lru_cache(maxsize=4096)
def _extent(outline: Outline) -> float:
    """Return the longer side of the outline's bounding box."""
    return float(np.ptp(np.reshape(outline.numbers or [0, 0], (-1, 2)), axis=0).max())


@lru_cache(maxsize=8)
def _stamp_tables(designs: tuple[_StampDesign, ...]) -> _StampTables:
    """Pack the tables of these designs end to end."""
    tables, corners = zip(*map(_stamp_table, designs), strict=True)
    starts = np.cumsum([0, *(table.size for table in tables)])
    layouts = [(start, *table.shape[::-1]) for start, table in zip(starts, tables, strict=False)]
    sums = np.concatenate([table.ravel() for table in tables])
    return _StampTables(sums, np.array(layouts, np.int64), np.array(corners, np.float64))


@lru_cache(maxsize=_MOST_STAMP_TABLES)
def _stamp_table(design: _StampDesign) -> tuple[Array, tuple[int, int]]:
    """Rasterise a design, and return its summed-area table and that table's top left corner."""
    outline, (cos, sin), texels = design
    transform = texels * np.array([[cos, sin], [sin, -cos]])
    points = np.reshape(outline.numbers or [0, 0], (-1, 2)) @ transform
    left, top = map(math.floor, points.min(axis=0))
    right, bottom = map(math.ceil, points.max(axis=0))
    # cairo needs each row to be a multiple of four bytes.
    mask = np.zeros((bottom - top + 1, (right - left) // 4 * 4 + 4), np.uint8)
    cr = cairo_context.context_on(mask)
    xx, yx, xy, yy = transform.ravel().tolist()
    cr.set_matrix(cairo.Matrix(xx, yx, xy, yy, -left, -top))
    cairo_context.trace(cr, outline)
    cr.fill()
    sums = np.zeros((len(mask) + 1, mask.shape[1] + 1), np.int32)
    np.cumsum(mask, axis=0, out=sums[1:, 1:])
    return np.cumsum(sums, axis=1, out=sums), (left, top)
