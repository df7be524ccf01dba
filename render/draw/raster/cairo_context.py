"""Segments and figures drawn on a cairo context, for pixels and PDF alike."""

from __future__ import annotations

from _thread import allocate_lock
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import lru_cache
from typing import TYPE_CHECKING

from render.base.lazy import Array, cairo, np
from render.base.progress import listener
from render.draw.geometry.paths import CURVE, LINE, MOVE, Paths
from render.draw.pixels import Pixels
from render.draw.projection.parts import ProjectedParts
from render.draw.projection.segments import Figures, Segments
from render.draw.projection.traces import Traces
from render.draw.shapes import Image, Outline
from render.draw.viewport import Rect, Tile

if TYPE_CHECKING:
    Context = cairo.Context[cairo.Surface]

# Python's own lists are made this many segments at a time, to keep a million-move walk small.
_BATCH = 20_000
# cairo lets go of the GIL for each stroke. Under this many pixels, handing it over costs more than
# the stroke, so threads take turns at those, and compress or encode meanwhile.
_SHORT = 40
_short_lines = allocate_lock()


def surface_on(pixels: Array) -> cairo.ImageSurface:
    """A surface that shares an array's memory: BGRA, or coverage alone if it has two axes."""
    kind = cairo.FORMAT_ARGB32 if pixels.ndim == 3 else cairo.FORMAT_A8
    height, width = pixels.shape[:2]
    # Not numpy's stride: that of a single row can be left over from a wider array.
    return cairo.ImageSurface.create_for_data(pixels.data, kind, width, height, pixels[0].nbytes)


def new_context(surface: cairo.Surface) -> Context:
    cr = cairo.Context(surface)
    cr.set_line_cap(cairo.LINE_CAP_ROUND)
    cr.set_line_join(cairo.LINE_JOIN_ROUND)
    return cr


def context_on(pixels: Array) -> Context:
    return new_context(surface_on(pixels))


def context_over(pixels: Pixels, tile: Tile) -> Context:
    """In page coordinates."""
    cr = context_on(pixels)
    cr.translate(-tile.left, -tile.top)
    return cr


def composite(cr: Context, pixels: Pixels, tile: Tile, opacity: float = 1) -> None:
    cr.set_source_surface(surface_on(pixels), tile.left, tile.top)
    cr.paint_with_alpha(opacity)


@contextmanager
def clipped(cr: Context, outline: Outline | None) -> Iterator[None]:
    if outline is None:
        yield
        return
    cr.save()
    trace(cr, outline)
    cr.clip()
    yield
    cr.restore()


@contextmanager
def faded(
    cr: Context, opacity: float, isolated: bool = False, blend: str = "normal"
) -> Iterator[None]:
    """Draw apart from what is underneath, then lay the result on it."""
    if opacity == 1 and not isolated and blend == "normal":
        yield
        return
    cr.push_group()
    yield
    cr.pop_group_to_source()
    set_blend(cr, blend)
    cr.paint_with_alpha(opacity)
    cr.set_operator(cairo.OPERATOR_OVER)


def set_blend(cr: Context, blend: str) -> None:
    if blend != "normal":
        cr.set_operator(getattr(cairo.Operator, blend.upper()))


def set_ink(
    cr: Context, stops: Sequence[Sequence[int]], *ends: float, offsets: Sequence[float] = ()
) -> None:
    """One RGBA colour, or a gradient between two `ends`, evenly spaced unless at `offsets`."""
    if stops.count(stops[0]) == len(stops):
        red, green, blue, alpha = stops[0]
        cr.set_source_rgba(red / 255, green / 255, blue / 255, alpha / 255)
        return
    gradient = cairo.LinearGradient(*ends)
    for index, (red, green, blue, alpha) in enumerate(stops):
        place = offsets[index] if offsets else index / (len(stops) - 1)
        gradient.add_color_stop_rgba(place, red / 255, green / 255, blue / 255, alpha / 255)
    cr.set_source(gradient)


def draw_segments(cr: Context, segments: Segments) -> None:
    """Each line on its own, so that a canvas can be added to and match a whole redraw."""
    short = np.abs(segments.ends - segments.starts).sum() < _SHORT * len(segments.widths)
    with _short_lines if short else nullcontext():
        _stroke_each(cr, segments)


def is_translucent(parts: ProjectedParts) -> bool:
    return any(part.colours[..., 3].min(initial=255) < 255 for part in parts)


def has_casing(parts: ProjectedParts) -> bool:
    return any(isinstance(part, Traces) and part.casing for part in parts)


def replace_with(cr: Context, parts: ProjectedParts) -> None:
    """Each item replaces what it covers, so translucent overlaps are no darker than the rest."""
    if is_translucent(parts):
        cr.set_operator(cairo.OPERATOR_SOURCE)
    for part in parts:
        if isinstance(part, Segments):
            draw_segments(cr, part)
        elif isinstance(part, Traces):
            draw_traces(cr, part)
        else:
            draw_figures(cr, part)
    cr.set_operator(cairo.OPERATOR_OVER)


def _stroke_each(cr: Context, segments: Segments) -> None:
    move = cr.move_to
    line = cr.line_to
    stroke = cr.stroke
    last_stops = last_width = None
    rows = max(1, _BATCH // segments.colours.shape[1])
    for first in range(0, len(segments.widths), rows):
        listener().drawn(first, len(segments.widths))
        batch = (column[first : first + rows].tolist() for column in segments)
        for start, end, stops, width in zip(*batch, strict=True):
            if stops != last_stops or len(stops) > 1:
                set_ink(cr, stops, *start, *end)
                last_stops = stops
            if width != last_width:
                cr.set_line_width(width)
                last_width = width
            move(*start)
            line(*end)
            stroke()


def draw_polylines(cr: Context, segments: Segments) -> None:
    for points, stops, width in segments.polylines():
        set_ink(cr, stops, *points[0], *points[-1])
        cr.set_line_width(width)
        for point in points:
            cr.line_to(*point)
        cr.stroke()


def trace(cr: Context, outline: Outline) -> None:
    pens = {"M": "move_to", "L": "line_to", "C": "curve_to", "Z": "close_path"}
    for command, numbers in outline.commands:
        getattr(cr, pens[command])(*numbers)


@lru_cache(maxsize=4096)
def _path(outline: Outline) -> cairo.Path:
    cr = new_context(cairo.ImageSurface(cairo.FORMAT_A8, 1, 1))
    # Paths are stored in 256ths of a pixel, so trace this one large.
    zoom = 100_000 / max(outline.reach, 1e-3)
    cr.scale(zoom, zoom)
    trace(cr, outline)
    return cr.copy_path()


def draw_figures(cr: Context, figures: Figures) -> None:
    paths = [_path(outline) for outline in figures.outlines]
    page = cr.get_matrix()
    last_colour = None
    for which, matrix, colour in figures.each():
        if colour != last_colour:
            set_ink(cr, [colour])
            last_colour = colour
        cr.set_matrix(cairo.Matrix(*matrix).multiply(page))
        cr.append_path(paths[which])
        cr.fill()
    cr.set_matrix(page)


def trace_paths(cr: Context, paths: Paths, segments: slice = slice(None)) -> None:
    curve_to = cr.curve_to
    verbs = paths.verbs[segments].tolist()
    for verb, numbers in zip(verbs, paths.points[segments].reshape(-1, 6).tolist(), strict=True):
        if verb == CURVE:
            curve_to(*numbers)
        elif verb == LINE:
            cr.line_to(*numbers[4:])
        elif verb == MOVE:
            cr.move_to(*numbers[4:])
        else:
            cr.close_path()


def draw_traces(
    cr: Context, traces: Traces, clips: Mapping[int, Paths | None] | None = None
) -> None:
    """Casings are erased; or else, where nothing can be, each figure keeps to its `clips`."""
    operator = cr.get_operator()
    for figure, ink in traces.each():
        if ink is None:
            if clips is None:
                cr.set_operator(cairo.OPERATOR_CLEAR)
                _paint_figure(cr, traces, figure, traces.casing)
                cr.set_operator(operator)
            continue
        set_ink(cr, ink.colours, *ink.ends, offsets=ink.offsets)
        if not clips or figure not in clips:
            _paint_figure(cr, traces, figure, traces.spread)
        elif clip := clips[figure]:
            cr.save()
            trace_paths(cr, clip)
            cr.set_fill_rule(cairo.FILL_RULE_EVEN_ODD)
            cr.clip()
            _paint_figure(cr, traces, figure, traces.spread)
            cr.restore()
    cr.set_fill_rule(cairo.FILL_RULE_WINDING)


def _paint_figure(cr: Context, traces: Traces, figure: int, spread: float) -> None:
    trace_paths(cr, traces.paths, traces.segments(figure))
    width = traces.widths.item(figure)
    if not width:
        cr.set_fill_rule(cairo.FILL_RULE_EVEN_ODD if traces.even_odd else cairo.FILL_RULE_WINDING)
        cr.fill_preserve()
    if width or spread:
        cr.set_line_width(width + 2 * spread)
        cr.stroke_preserve()
    cr.new_path()


def fill_with_image(cr: Context, traces: Traces, image: Image) -> None:
    cr.save()
    cr.set_source_surface(surface_on(image.pixels), image.tile.left, image.tile.top)
    for figure in traces.figures.tolist():
        _paint_figure(cr, traces, figure, 0)
    cr.restore()


def composite_scaled(cr: Context, pixels: Pixels, rect: Rect) -> None:
    rows, columns, _ = pixels.shape
    cr.save()
    cr.translate(rect.left, rect.top)
    cr.scale(rect.width / columns, rect.height / rows)
    cr.set_source_surface(surface_on(pixels))
    cr.get_source().set_extend(cairo.EXTEND_PAD)  # or its edges would fade
    cr.rectangle(0, 0, columns, rows)
    cr.fill()
    cr.restore()
