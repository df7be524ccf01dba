"""A picture as SVG. Written here, since cairo's has no named groups and its ids vary by run."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from render.colour import Colour
from render.draw.pixels import straight
from render.draw.projection import Figures, Segments, project_instances, project_strokes, touching
from render.draw.shapes import DISC, Grid, Instances, Outline, Picture
from render.draw.vector_cells import VectorCells, vector_cells
from render.lazy import np

_NAMESPACES = (
    'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
    'xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape"'
)


def svg_lines(picture: Picture, unit: str, units_a_pixel: float, metadata: str) -> Iterator[str]:
    from html import escape

    view = picture.view
    page = picture.view.page
    width, height = (side + 2 * page.bleed for side in (page.width, page.height))
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield (
        f'<svg {_NAMESPACES} viewBox="0 0 {_numbers(width, height)}" '
        f'width="{_numbers(width * units_a_pixel)}{unit}" '
        f'height="{_numbers(height * units_a_pixel)}{unit}">'
    )
    yield f"<metadata>{escape(metadata, quote=False)}</metadata>"
    if picture.background.alpha:
        yield f'<rect width="100%" height="100%" {_paint("fill", picture.background)}/>'
    names: set[str] = set()
    for number, group in enumerate(picture.groups):
        name = re.sub(r"^(?![A-Za-z])|[^A-Za-z0-9-]", "_", group.name)
        name += f".{number}" if name in names else ""
        names.add(name)
        opacity = f' opacity="{_numbers(group.opacity)}"' if group.opacity < 1 else ""
        label = f'inkscape:groupmode="layer" inkscape:label="{escape(group.name)}"'
        yield f'<g id="{name}" {label}{opacity}>'
        for index, shape in enumerate(group.shapes):
            prefix = f"s.{number}.{index}."
            if isinstance(shape, Grid):
                yield from _cells(vector_cells(shape, view))
            elif isinstance(shape, Instances):
                figures = project_instances(shape, view)
                yield from _figures(figures.only(touching(figures.bounds(), page.whole)), prefix)
            else:
                lines = project_strokes(shape, view)
                lines = lines.only(touching(lines.bounds(), page.whole))
                yield from _faded_lines(lines, prefix, f'width="{width:g}" height="{height:g}"')
        yield "</g>"
    yield "</svg>"


def _numbers(*numbers: float, places: int = 3) -> str:
    return " ".join(f"{number:z.{places}f}".rstrip("0").rstrip(".") for number in numbers)


def _paint(attribute: str, rgba: Sequence[int]) -> str:
    fade = f' {attribute}-opacity="{rgba[3] / 255:.3g}"' if rgba[3] < 255 else ""
    return f'{attribute}="{Colour(*rgba[:3]).hex}"{fade}'


def _path(outline: Outline, places: int) -> str:
    return "".join(name + _numbers(*numbers, places=places) for name, numbers in outline.commands)


def _faded_lines(lines: Segments, prefix: str, page_size: str) -> Iterator[str]:
    alphas = np.unique(lines.colours[..., 3]).tolist()
    fade = ""
    if len(alphas) > 1:
        # Opaque lines under a mask have no darker joints, as translucent ones would.
        greys = lines._replace(colours=np.repeat(lines.colours[..., 3:], 4, axis=-1)).opaque()
        yield f'<mask id="{prefix}fade" maskUnits="userSpaceOnUse" x="0" y="0" {page_size}>'
        yield from _lines(greys._replace(widths=greys.widths + 2), prefix + "wide", "")
        yield from _lines(greys, prefix + "grey", "")
        yield "</mask>"
        fade = f' mask="url(#{prefix}fade)"'
    elif alphas and alphas[0] < 255:
        fade = f' opacity="{alphas[0] / 255:.3g}"'
    yield from _lines(lines.opaque(), prefix, fade)


def _lines(lines: Segments, prefix: str, fade: str) -> Iterator[str]:
    yield f'<g fill="none" stroke-linecap="round" stroke-linejoin="round"{fade}>'
    for index, (points, stops, width) in enumerate(lines.polylines()):
        stroke = _paint("stroke", stops[0])
        if len(stops) > 1:
            stroke = f'stroke="url(#{prefix}{index})"'
            yield _gradient(f"{prefix}{index}", [*points[0], *points[-1]], stops)
        corners = " ".join(_numbers(*point).replace(" ", ",") for point in points)
        yield f'<polyline points="{corners}" {stroke} stroke-width="{_numbers(width)}"/>'
    yield "</g>"


def _gradient(name: str, ends: Iterable[float], stops: Sequence[Sequence[int]]) -> str:
    pairs = zip(("x1", "y1", "x2", "y2"), ends, strict=True)
    line = " ".join(f'{axis}="{_numbers(value)}"' for axis, value in pairs)
    colours = "".join(
        f'<stop offset="{index / (len(stops) - 1):.4g}" {_paint("stop-color", stop)}/>'
        for index, stop in enumerate(stops)
    )
    opening = f'<linearGradient id="{name}" gradientUnits="userSpaceOnUse" {line}>'
    return f"{opening}{colours}</linearGradient>"


def _figures(figures: Figures, prefix: str) -> Iterator[str]:
    for index, outline in enumerate(figures.outlines):
        if outline is not DISC:
            yield f'<defs><path id="{prefix}{index}" d="{_path(outline, 5)}"/></defs>'
    for which, matrix, colour in figures.each():
        fill = _paint("fill", colour)
        if figures.outlines[which] is DISC:
            x, y, radius = map(_numbers, (*matrix[4:], abs(complex(*matrix[:2])) / 2))
            yield f'<circle cx="{x}" cy="{y}" r="{radius}" {fill}/>'
        else:
            place = f'transform="matrix({_numbers(*matrix)})"'
            yield f'<use xlink:href="#{prefix}{which}" {place} {fill}/>'


def _cells(cells: VectorCells | None) -> Iterator[str]:
    import base64

    import imageio.v3 as imageio

    if cells is None:
        return
    png = imageio.imwrite("<bytes>", straight(cells.image, alpha=True), extension=".png")
    height, width = cells.image.shape[:2]
    yield (
        f'<image width="{width}" height="{height}" preserveAspectRatio="none" '
        f'transform="matrix({_numbers(*cells.matrix, places=7)})" '
        'image-rendering="optimizeSpeed" style="image-rendering:pixelated" '
        f'xlink:href="data:image/png;base64,{base64.b64encode(png).decode()}"/>'
    )
    for colour, outline in cells.fills:
        yield f'<path d="{_path(outline, 2)}" {_paint("fill", colour)}/>'
