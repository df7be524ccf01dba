"""Helpers that draw projected shapes on a cairo context, for both pixels and PDF."""

from __future__ import annotations

from _thread import allocate_lock
from bisect import bisect_left
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import lru_cache
from typing import TYPE_CHECKING

from render.base.lazy import Array, cairo, np
from render.base.progress import listener
from render.draw.geometry.paths import CURVE, LINE, MOVE, Paths
from render.draw.picture import Group
from render.draw.pixels import Pixels
from render.draw.projection.page_paths import PagePaths
from render.draw.projection.parts import ProjectedParts
from render.draw.projection.segments import PageInstances, Segments
from render.draw.shapes import Image, Outline
from render.draw.viewport import Rect, Tile

if TYPE_CHECKING:
    Context = cairo.Context[cairo.Surface]

# Arrays become Python lists this many segments at a time, so that a million moves fit in memory.
_BATCH = 20_000
# cairo releases the GIL for each stroke. For strokes shorter than this many pixels, handing it over
# costs more than the stroke does. So only one thread at a time draws such strokes, while the others
# compress or encode.
_SHORT_STROKE = 40
_short_strokes_lock = allocate_lock()
# PDFium never draws the last 256th of a gradient. That may lose at most this many levels.
_MOST_LOST_LEVELS = 4


def surface_on(pixels: Array) -> cairo.ImageSurface:
    """Return a surface that draws into an array: BGRA, or alpha alone if the array has two axes."""
    pixel_format = cairo.FORMAT_ARGB32 if pixels.ndim == 3 else cairo.FORMAT_A8
    height, width = pixels.shape[:2]
    # numpy's stride is not used, because a single row can keep the stride of a wider array.
    return cairo.ImageSurface.create_for_data(
        pixels.data, pixel_format, width, height, pixels[0].nbytes
    )


def new_context(surface: cairo.Surface) -> Context:
    """Return a context whose lines have round ends and round joins."""
    cr = cairo.Context(surface)
    cr.set_line_cap(cairo.LINE_CAP_ROUND)
    cr.set_line_join(cairo.LINE_JOIN_ROUND)
    return cr


def context_on(pixels: Array) -> Context:
    """Return a context that draws into an array, with (0, 0) at its first pixel."""
    return new_context(surface_on(pixels))


def context_over(pixels: Pixels, tile: Tile) -> Context:
    """Return a context in page coordinates, for `pixels` that cover `tile`."""
    cr = context_on(pixels)
    cr.translate(-tile.left, -tile.top)
    return cr


def composite(cr: Context, pixels: Pixels, tile: Tile, opacity: float = 1) -> None:
    """Composite `pixels` onto the context at `tile`, with the current operator."""
    cr.set_source_surface(surface_on(pixels), tile.left, tile.top)
    cr.paint_with_alpha(opacity)


@contextmanager
def clipped(cr: Context, outline: Outline | None) -> Iterator[None]:
    """Clip whatever is drawn inside the `with` block to an outline, if there is one."""
    if outline is None:
        yield
        return
    cr.save()
    trace(cr, outline)
    cr.clip()
    yield
    cr.restore()


@contextmanager
def temporary_layer(
    cr: Context, opacity: float, isolated: bool = False, blend: str = "normal"
) -> Iterator[None]:
    """Draw the `with` block on a temporary layer, and composite it with an opacity and blend mode.

    The layer is skipped when neither has any effect, unless the drawing must be `isolated` from
    what is underneath.
    """
    if opacity == 1 and not isolated and blend == "normal":
        yield
        return
    cr.push_group()
    yield
    cr.pop_group_to_source()
    set_blend(cr, blend)
    cr.paint_with_alpha(opacity)
    cr.set_operator(cairo.OPERATOR_OVER)


@contextmanager
def composited_as(cr: Context, group: Group) -> Iterator[None]:
    """Apply a group's opacity, blend mode and clip to all the pixels that the block draws, as one.

    If each shape were clipped by itself, they would build up on the clip's soft rim.
    """
    layer = temporary_layer(cr, group.opacity, isolated=bool(group.clip), blend=group.blend)
    with clipped(cr, group.clip), layer:
        cr.reset_clip()  # A layer inherits the clip, which would then apply twice.
        yield


def set_blend(cr: Context, blend: str) -> None:
    """Select cairo's operator for a blend mode. The normal mode leaves the operator as it is."""
    if blend != "normal":
        cr.set_operator(getattr(cairo.Operator, blend.upper()))


def set_paint(
    cr: Context, stops: Sequence[Sequence[int]], *ends: float, offsets: Sequence[float] = ()
) -> None:
    """Set the source to one RGBA colour, or to a linear gradient if the `stops` differ.

    `ends` are the gradient's x1, y1, x2 and y2. The stops are evenly spaced, unless `offsets` gives
    their positions from 0 to 1.
    """
    if stops.count(stops[0]) == len(stops):
        red, green, blue, alpha = stops[0]
        cr.set_source_rgba(red / 255, green / 255, blue / 255, alpha / 255)
        return
    if len(offsets) > 2 and _ends_abruptly(stops, offsets):
        # A round end must have the last colour, so that colour is held for a little longer.
        stretch = 1.02
        x1, y1, x2, y2 = ends
        ends = (x1, y1, x1 + stretch * (x2 - x1), y1 + stretch * (y2 - y1))
        offsets = [*(offset / stretch for offset in offsets), 1]
        stops = [*stops, stops[-1]]
    gradient = cairo.LinearGradient(*ends)
    for index, (red, green, blue, alpha) in enumerate(stops):
        offset = offsets[index] if offsets else index / (len(stops) - 1)
        gradient.add_color_stop_rgba(offset, red / 255, green / 255, blue / 255, alpha / 255)
    cr.set_source(gradient)


def _ends_abruptly(stops: Sequence[Sequence[int]], offsets: Sequence[float]) -> bool:
    """Return whether a gradient's colour changes visibly within the last 256th of its length."""
    before = bisect_left(offsets, 255 / 256) - 1
    if any(stop != stops[-1] for stop in stops[before + 1 :]):
        return True
    change = max(abs(old - new) for old, new in zip(stops[before], stops[-1], strict=True))
    return change > _MOST_LOST_LEVELS * 256 * (offsets[before + 1] - offsets[before])


def draw_segments(cr: Context, segments: Segments) -> None:
    """Stroke each segment separately, so that adding to a drawing matches redrawing all of it."""
    are_short = np.abs(segments.ends - segments.starts).sum() < _SHORT_STROKE * len(segments.widths)
    with _short_strokes_lock if are_short else nullcontext():
        _stroke_each(cr, segments)


def is_translucent(parts: ProjectedParts) -> bool:
    """Return whether any colour in the parts is less than opaque."""
    return any(part.colours[..., 3].min(initial=255) < 255 for part in parts)


def has_casing(parts: ProjectedParts) -> bool:
    """Return whether any of the parts erases a casing around its lines."""
    return any(isinstance(part, PagePaths) and part.casing for part in parts)


def draw_replacing(
    cr: Context,
    parts: ProjectedParts,
    draw_lines: Callable[[Context, Segments], None] = draw_segments,
) -> None:
    """Draw parts so that each item replaces what it covers, and translucent overlaps stay even."""
    if is_translucent(parts):
        cr.set_operator(cairo.OPERATOR_SOURCE)
    for part in parts:
        if isinstance(part, Segments):
            draw_lines(cr, part)
        elif isinstance(part, PagePaths):
            draw_page_paths(cr, part)
        else:
            draw_instances(cr, part)
    cr.set_operator(cairo.OPERATOR_OVER)


def _stroke_each(cr: Context, segments: Segments) -> None:
    """Stroke the segments in order, setting the colour and width only when they change."""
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
                set_paint(cr, stops, *start, *end)
                last_stops = stops
            if width != last_width:
                cr.set_line_width(width)
                last_width = width
            move(*start)
            line(*end)
            stroke()


def draw_polylines(cr: Context, segments: Segments) -> None:
    """Stroke segments joined into polylines, which keeps a vector file small."""
    for points, stops, offsets, width in segments.polylines():
        set_paint(cr, stops, *points[0], *points[-1], offsets=offsets)
        cr.set_line_width(width)
        for point in points:
            cr.line_to(*point)
        cr.stroke()


def trace(cr: Context, outline: Outline) -> None:
    """Add an outline to the context's current path."""
    methods = {"M": "move_to", "L": "line_to", "C": "curve_to", "Z": "close_path"}
    for command, numbers in outline.commands:
        getattr(cr, methods[command])(*numbers)


@lru_cache(maxsize=4096)
def _cairo_path(outline: Outline) -> cairo.Path:
    """Return an outline as a cairo path, which can be appended in one call."""
    cr = new_context(cairo.ImageSurface(cairo.FORMAT_A8, 1, 1))
    # cairo rounds paths to 256ths of a pixel, so the outline is traced at a large scale.
    zoom = 100_000 / max(outline.reach, 1e-3)
    cr.scale(zoom, zoom)
    trace(cr, outline)
    return cr.copy_path()


def draw_instances(cr: Context, figures: PageInstances) -> None:
    """Fill each copy of an outline with its colour."""
    paths = [_cairo_path(outline) for outline in figures.outlines]
    page = cr.get_matrix()
    last_colour = None
    for which, matrix, colour in figures.each():
        if colour != last_colour:
            set_paint(cr, [colour])
            last_colour = colour
        cr.set_matrix(cairo.Matrix(*matrix).multiply(page))
        cr.append_path(paths[which])
        cr.fill()
    cr.set_matrix(page)


def trace_paths(cr: Context, paths: Paths, segments: slice = slice(None)) -> None:
    """Add a range of the segments of `paths` to the context's current path."""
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


def draw_page_paths(
    cr: Context,
    page_paths: PagePaths,
    clips: Mapping[int, Paths | None] | None = None,
    flattened: Container[int] = (),
) -> None:
    """Stroke or fill each figure in its order, and erase its casing if it has one.

    PDF cannot erase, so it passes `clips` instead: the region that is left of each figure that a
    casing cuts, or None where nothing is left. The figures in `flattened` are drawn as polylines.
    """
    operator = cr.get_operator()
    for figure, ink in page_paths.each():
        if ink is None:
            if clips is None:
                cr.set_operator(cairo.OPERATOR_CLEAR)
                _paint_figure(cr, page_paths, figure, page_paths.casing)
                cr.set_operator(operator)
            continue
        set_paint(cr, ink.colours, *ink.ends, offsets=ink.offsets)
        if not clips or figure not in clips:
            _paint_figure(cr, page_paths, figure, page_paths.spread, figure in flattened)
        elif clip := clips[figure]:
            cr.save()
            trace_paths(cr, clip)
            cr.set_fill_rule(cairo.FILL_RULE_EVEN_ODD)
            cr.clip()
            _paint_figure(cr, page_paths, figure, page_paths.spread, figure in flattened)
            cr.restore()
    cr.set_fill_rule(cairo.FILL_RULE_WINDING)


def _paint_figure(
    cr: Context, page_paths: PagePaths, figure: int, spread: float, is_flattened: bool = False
) -> None:
    """Stroke one figure, or fill it if it has no width, grown by `spread` pixels on each side."""
    trace_paths(cr, page_paths.paths, page_paths.segments(figure))
    if is_flattened:
        polyline = cr.copy_path_flat()
        cr.new_path()
        cr.append_path(polyline)
    width = page_paths.widths.item(figure)
    if not width:
        cr.set_fill_rule(
            cairo.FILL_RULE_EVEN_ODD if page_paths.even_odd else cairo.FILL_RULE_WINDING
        )
        cr.fill_preserve()
    if width or spread:
        cr.set_line_width(width + 2 * spread)
        cr.stroke_preserve()
    cr.new_path()


def fill_with_image(cr: Context, page_paths: PagePaths, image: Image) -> None:
    """Fill the figures with an image, in place of their colours."""
    cr.save()
    cr.set_source_surface(surface_on(image.pixels), image.tile.left, image.tile.top)
    for figure in page_paths.figures.tolist():
        _paint_figure(cr, page_paths, figure, 0)
    cr.restore()


def composite_scaled(cr: Context, pixels: Pixels, rect: Rect) -> None:
    """Composite an image, stretched to cover `rect`."""
    rows, columns, _ = pixels.shape
    cr.save()
    cr.translate(rect.left, rect.top)
    cr.scale(rect.width / columns, rect.height / rows)
    cr.set_source_surface(surface_on(pixels))
    cr.get_source().set_extend(cairo.EXTEND_PAD)  # Otherwise the edges would fade.
    cr.rectangle(0, 0, columns, rows)
    cr.fill()
    cr.restore()
