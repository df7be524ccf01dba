"""The shapes that are slow in cairo, drawn by kernels that hold no GIL. cairo draws the rest."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

from render.base.jit import plain_array, run_compiled
from render.base.lazy import np
from render.base.progress import listener
from render.draw.cells.sampler import is_upright
from render.draw.kernels import lines
from render.draw.kernels.blend import PixelBuffer
from render.draw.kernels.stamps import Columns, Stamps, draw_stamps
from render.draw.pixels import to_words
from render.draw.projection.ribbons import passes_of
from render.draw.projection.segments import Segments, project_instances, project_strokes
from render.draw.raster import cairo_context
from render.draw.raster.buffers import canvas_of
from render.draw.raster.cairo_backend import RIBBON_ARCS, PixelBackend
from render.draw.raster.compiled_cells import lay_cells
from render.draw.raster.compiled_ribbons import draw_passes
from render.draw.raster.stamps import stamps_of
from render.draw.shapes import Grid, Instances, Ribbon, Strokes
from render.draw.viewport import Tile

if TYPE_CHECKING:
    from render.draw.raster.cairo_backend import Brush
    from render.draw.raster.cairo_context import Context

# Strokes go this many at a time, which keeps memory small and lets Ctrl-C be heard.
_BATCH = 50_000


class CompiledBackend(PixelBackend):
    def _brush(
        self,
        work: Callable[[PixelBuffer], None],
        erases: bool = False,
        heads: Sequence[Instances] = (),
    ) -> Brush:
        figures = [project_instances(head, self.view) for head in heads]
        erases = erases or cairo_context.is_translucent(figures)
        is_isolated = erases and not self.setup.is_alone

        def paint(cr: Context, tile: Tile) -> None:
            with cairo_context.faded(cr, 1, isolated=is_isolated):
                # An isolated shape is clipped as it is laid.
                with canvas_of(cr, None if is_isolated else self.setup.clip) as canvas:
                    if canvas:
                        work(canvas)
                cairo_context.replace_with(cr, [own.within(tile) for own in figures])

        return paint

    def strokes(self, shape: Strokes) -> Brush:
        batches = [_plain(project_strokes(batch, self.view)) for batch in _batches(shape)]

        def work(canvas: PixelBuffer) -> None:
            spots = lines.spots_for(canvas)
            for done, (starts, ends, colours, widths) in enumerate(batches):
                listener().drawn(done, len(batches))
                run_compiled(
                    lines.draw_strokes, canvas, starts, ends, to_words(colours), widths, spots
                )

        heads = [shape.head] if shape.head else []
        return self._brush(work, cairo_context.is_translucent(batches), heads)

    def ribbon(self, shape: Ribbon) -> Brush:
        passes = passes_of(shape, self.view, RIBBON_ARCS)
        erases = bool((passes.colours[..., 3] < 255).any())
        return self._brush(partial(draw_passes, passes), erases, shape.heads)

    def instances(self, shape: Instances) -> Brush:
        # A layer that is kept draws each copy once anyway, and then a few at a time.
        if self.setup.is_alone:
            return super().instances(shape)
        figures = project_instances(shape, self.view).within(self.view.visible)
        stamps = stamps_of(figures)
        if stamps is None:
            return super().instances(shape)
        replaces = shape.may_overlap and cairo_context.is_translucent([figures])
        return self._brush(partial(_stamp, stamps, replaces), replaces)

    def grid(self, shape: Grid) -> Brush:
        if not is_upright(shape.lattice, self.view):
            return super().grid(shape)
        return self._brush(partial(lay_cells, shape.colouring.on(self.setup.ground), self.view))


def _stamp(stamps: Stamps, replaces: bool, canvas: PixelBuffer) -> None:
    edges = canvas.right - canvas.left + 1
    columns = Columns(np.empty(edges, np.uint32), np.empty(edges), np.zeros(edges))
    run_compiled(draw_stamps, canvas, stamps, replaces, columns)


def _batches(strokes: Strokes) -> Iterator[Strokes]:
    first, last = strokes.shown
    cuts = [first, *range(math.floor(first) + _BATCH, math.ceil(last), _BATCH), last]
    return (strokes._replace(shown=shown) for shown in pairwise(cuts))


def _plain(segments: Segments) -> Segments:
    return Segments(*map(plain_array, segments))
