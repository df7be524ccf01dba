"""Lines and figures drawn on a cairo context, for pixels and PDF alike."""

from __future__ import annotations

from _thread import allocate_lock
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import lru_cache
from typing import TYPE_CHECKING

from render.draw.placing import Figures, Lines
from render.draw.shapes import Outline
from render.lazy import Array, cairo, np

if TYPE_CHECKING:
    Context = cairo.Context[cairo.Surface]

# Python's own lists are made this many lines at a time, to keep a million-move walk small.
_BATCH = 20_000
# cairo lets go of the GIL for each stroke. Under this many pixels, handing it over costs more than
# the stroke, so threads take turns at those, and compress or encode meanwhile.
_SHORT = 40
_short_lines = allocate_lock()


def surface_on(pixels: Array) -> cairo.ImageSurface:
    """A surface that shares an array's memory: BGRA, or coverage alone if it has two axes."""
    kind = cairo.FORMAT_ARGB32 if pixels.ndim == 3 else cairo.FORMAT_A8
    return cairo.ImageSurface.create_for_data(
        pixels.data, kind, pixels.shape[1], pixels.shape[0], pixels.strides[0]
    )


def new_context(surface: cairo.Surface) -> Context:
    context = cairo.Context(surface)
    context.set_line_cap(cairo.LINE_CAP_ROUND)
    context.set_line_join(cairo.LINE_JOIN_ROUND)
    return context


@contextmanager
def faded(context: Context, opacity: float, isolated: bool = False) -> Iterator[None]:
    """Draw apart from what is underneath, then lay the result on it."""
    if opacity == 1 and not isolated:
        yield
        return
    context.push_group()
    yield
    context.pop_group_to_source()
    context.paint_with_alpha(opacity)


def set_ink(context: Context, stops: Sequence[Sequence[int]], *ends: float) -> None:
    if stops[0] == stops[-1] and stops[0] == stops[len(stops) // 2]:
        red, green, blue, alpha = stops[0]
        context.set_source_rgba(red / 255, green / 255, blue / 255, alpha / 255)
        return
    gradient = cairo.LinearGradient(*ends)
    for index, (red, green, blue, alpha) in enumerate(stops):
        place = index / (len(stops) - 1)
        gradient.add_color_stop_rgba(place, red / 255, green / 255, blue / 255, alpha / 255)
    context.set_source(gradient)


def draw_lines(context: Context, lines: Lines) -> None:
    """Each line on its own, so that a canvas can be added to and match a whole redraw."""
    short = np.abs(lines.ends - lines.starts).sum() < _SHORT * len(lines.widths)
    with _short_lines if short else nullcontext():
        _stroke_each(context, lines)


def _stroke_each(context: Context, lines: Lines) -> None:
    move = context.move_to
    line = context.line_to
    stroke = context.stroke
    last_stops = last_width = None
    for first in range(0, len(lines.widths), _BATCH):
        batch = (column[first : first + _BATCH].tolist() for column in lines)
        for start, end, stops, width in zip(*batch, strict=True):
            if stops != last_stops or len(stops) > 1:
                set_ink(context, last_stops := stops, *start, *end)
            if width != last_width:
                context.set_line_width(last_width := width)
            move(*start)
            line(*end)
            stroke()


def draw_polylines(context: Context, lines: Lines) -> None:
    for points, stops, width in lines.polylines():
        set_ink(context, stops, *points[0], *points[-1])
        context.set_line_width(width)
        for point in points:
            context.line_to(*point)
        context.stroke()


def trace(context: Context, outline: Outline) -> None:
    pens = {"M": "move_to", "L": "line_to", "C": "curve_to", "Z": "close_path"}
    for command, numbers in outline.commands:
        getattr(context, pens[command])(*numbers)


@lru_cache(maxsize=4096)
def _path(outline: Outline) -> cairo.Path:
    context = new_context(cairo.ImageSurface(cairo.FORMAT_A8, 1, 1))
    # Paths are stored in 256ths of a pixel, so trace this one large.
    zoom = 100_000 / max(outline.reach, 1e-3)
    context.scale(zoom, zoom)
    trace(context, outline)
    return context.copy_path()


def draw_figures(context: Context, figures: Figures) -> None:
    paths = [_path(outline) for outline in figures.outlines]
    page = context.get_matrix()
    last_colour = None
    for first in range(0, len(figures.which), _BATCH):
        for which, matrix, colour in figures.only(slice(first, first + _BATCH)).each():
            if colour != last_colour:
                set_ink(context, [last_colour := colour])
            context.set_matrix(cairo.Matrix(*matrix).multiply(page))
            context.append_path(paths[which])
            context.fill()
    context.set_matrix(page)
