"""A picture as SVG. Written here, since cairo's has no named groups and its ids vary by run."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Sequence

from render.colour import Colour
from render.draw.picture import Group, Picture
from render.draw.pixels import Pixels, straight
from render.draw.projection import Segments, project_instances, project_strokes
from render.draw.raster import vectors_only
from render.draw.shapes import DISC, Grid, Image, Instances, Outline, Strokes, Text, draw
from render.draw.vector_cells import Matrix, vector_cells
from render.draw.viewport import Viewport
from render.lazy import np

_NAMESPACES = (
    'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
    'xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape"'
)


def svg_lines(picture: Picture, unit: str, units_a_pixel: float, metadata: str) -> Iterator[str]:
    from html import escape

    picture = vectors_only(picture)
    width, height = picture.page.size_with_bleed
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
        if name in names:
            name += f".{number}"
        names.add(name)
        yield from _group(group, name, f"s.{number}.", picture.ground_under(number))
    yield "</svg>"


def _group(group: Group, name: str, prefix: str, ground: Colour | None) -> Iterator[str]:
    from html import escape

    attributes = f'id="{name}" inkscape:groupmode="layer" inkscape:label="{escape(group.name)}"'
    if group.opacity < 1:
        attributes += f' opacity="{_numbers(group.opacity)}"'
    if group.clip:
        yield f'<clipPath id="{prefix}clip"><path d="{_path(group.clip, 3)}"/></clipPath>'
        attributes += f' clip-path="url(#{prefix}clip)"'
    yield f"<g {attributes}>"
    for index, shape in enumerate(group.shapes):
        yield from draw(shape, _SvgBackend(group.view, ground, f"{prefix}{index}."))
    yield "</g>"


class _SvgBackend:
    """Gives lines of SVG. Every id that it makes up starts with `prefix`."""

    def __init__(self, view: Viewport, ground: Colour | None, prefix: str) -> None:
        self.view = view
        self.ground = ground
        self.prefix = prefix

    def strokes(self, shape: Strokes) -> Iterator[str]:
        segments = project_strokes(shape, self.view).within(self.view.visible)
        alphas = np.unique(segments.colours[..., 3]).tolist()
        fade = ""
        if len(alphas) > 1:
            yield from self._alpha_mask(segments)
            fade = f' mask="url(#{self.prefix}fade)"'
        elif alphas and alphas[0] < 255:
            fade = f' opacity="{alphas[0] / 255:.3g}"'
        yield from _polylines(segments.opaque(), self.prefix, fade)

    def _alpha_mask(self, segments: Segments) -> Iterator[str]:
        """Opaque lines under a mask have no darker joints, as translucent ones would."""
        alphas = np.repeat(segments.colours[..., 3:], 4, axis=-1)
        greys = segments._replace(colours=alphas).opaque()
        tile = self.view.visible
        area = f'x="{tile.left}" y="{tile.top}" width="{tile.width}" height="{tile.height}"'
        yield f'<mask id="{self.prefix}fade" maskUnits="userSpaceOnUse" {area}>'
        yield from _polylines(greys._replace(widths=greys.widths + 2), self.prefix + "wide", "")
        yield from _polylines(greys, self.prefix + "grey", "")
        yield "</mask>"

    def instances(self, shape: Instances) -> Iterator[str]:
        figures = project_instances(shape, self.view).within(self.view.visible)
        for index, outline in enumerate(figures.outlines):
            if outline is not DISC:
                yield f'<defs><path id="{self.prefix}{index}" d="{_path(outline, 5)}"/></defs>'
        for which, matrix, colour in figures.each():
            fill = _paint("fill", colour)
            if figures.outlines[which] is DISC:
                across, down, _, _, x, y = matrix
                radius = math.hypot(across, down) / 2
                center = f'cx="{_numbers(x)}" cy="{_numbers(y)}"'
                yield f'<circle {center} r="{_numbers(radius)}" {fill}/>'
            else:
                transform = f'transform="matrix({_numbers(*matrix)})"'
                yield f'<use xlink:href="#{self.prefix}{which}" {transform} {fill}/>'

    def text(self, shape: Text) -> Iterator[str]:
        return self.instances(shape.glyphs)

    def grid(self, shape: Grid) -> Iterator[str]:
        cells = vector_cells(shape.lattice, shape.colouring.on(self.ground), self.view)
        if cells is None:
            return
        yield _embedded(cells.image, cells.matrix)
        for colour, outline in cells.fills:
            yield f'<path d="{_path(outline, 2)}" {_paint("fill", colour)}/>'

    def image(self, shape: Image) -> Iterator[str]:
        yield _embedded(shape.pixels, (1, 0, 0, 1, shape.tile.left, shape.tile.top))


def _numbers(*numbers: float, places: int = 3) -> str:
    return " ".join(f"{number:z.{places}f}".rstrip("0").rstrip(".") for number in numbers)


def _paint(attribute: str, rgba: Sequence[int]) -> str:
    red, green, blue, alpha = rgba
    paint = f'{attribute}="{Colour(red, green, blue).hex}"'
    if alpha < 255:
        paint += f' {attribute}-opacity="{alpha / 255:.3g}"'
    return paint


def _path(outline: Outline, places: int) -> str:
    return "".join(name + _numbers(*numbers, places=places) for name, numbers in outline.commands)


def _polylines(segments: Segments, prefix: str, fade: str) -> Iterator[str]:
    yield f'<g fill="none" stroke-linecap="round" stroke-linejoin="round"{fade}>'
    for index, (points, stops, width) in enumerate(segments.polylines()):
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


def _embedded(pixels: Pixels, matrix: Matrix) -> str:
    import base64

    import imageio.v3 as imageio

    png = imageio.imwrite("<bytes>", straight(pixels, alpha=True), extension=".png")
    height, width, _ = pixels.shape
    return (
        f'<image width="{width}" height="{height}" preserveAspectRatio="none" '
        f'transform="matrix({_numbers(*matrix, places=7)})" '
        'image-rendering="optimizeSpeed" style="image-rendering:pixelated" '
        f'xlink:href="data:image/png;base64,{base64.b64encode(png).decode()}"/>'
    )
