"""A picture as SVG. Written here, since cairo's has no named groups and its ids vary by run."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Sequence

from render.colour import Colour
from render.draw.picture import Group, Picture
from render.draw.pixels import Pixels, straight
from render.draw.projection import (
    Figures,
    Parts,
    Segments,
    alphas_of,
    opaque,
    parts_of,
    project_instances,
)
from render.draw.raster import vectors_only
from render.draw.shapes import DISC, Grid, Image, Instances, Outline, Strokes, Text, draw
from render.draw.vector_cells import Matrix, vector_cells
from render.draw.viewport import Viewport
from render.lazy import np

# libxml2, and so Inkscape, refuses an attribute of 10 MB. In commands, and in bytes of PNG:
_LONGEST_PATH = 20_000
_LARGEST_IMAGE = 2_000_000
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
        # Enough for a ten-thousandth of a cell, however few units that is.
        self.decimals = max(3, 4 - math.floor(math.log10(view.cell_size)))

    def _numbers(self, *numbers: float) -> str:
        return _numbers(*numbers, decimals=self.decimals)

    def strokes(self, shape: Strokes) -> Iterator[str]:
        parts = [part.within(self.view.visible) for part in parts_of(shape, self.view)]
        return self._replacing(parts)

    def instances(self, shape: Instances) -> Iterator[str]:
        figures = project_instances(shape, self.view).within(self.view.visible)
        if shape.may_overlap:
            return self._replacing([figures])
        return self._figures(figures, self.prefix)

    def _replacing(self, parts: Parts) -> Iterator[str]:
        """Opaque parts that are faded as one have no darker overlaps, as translucent ones would."""
        alphas = alphas_of(parts)
        if alphas in ([], [255]):
            yield from self._opaque(parts, self.prefix)
            return
        if len(alphas) == 1:
            yield f'<g opacity="{alphas[0] / 255:.3g}">'
        else:
            yield from self._alpha_mask(parts)
            yield f'<g mask="url(#{self.prefix}fade)">'
        yield from self._opaque(parts, self.prefix)
        yield "</g>"

    def _alpha_mask(self, parts: Parts) -> Iterator[str]:
        greys = [part._replace(colours=np.repeat(part.colours[..., 3:], 4, -1)) for part in parts]
        tile = self.view.visible
        area = f'x="{tile.left}" y="{tile.top}" width="{tile.width}" height="{tile.height}"'
        yield f'<mask id="{self.prefix}fade" maskUnits="userSpaceOnUse" {area}>'
        # Wider copies go first, so that the mask's own soft edge is outside the shapes.
        yield from self._opaque([grey.widened(2) for grey in greys], self.prefix + "wide")
        yield from self._opaque(greys, self.prefix + "grey")
        yield "</mask>"

    def _opaque(self, parts: Parts, prefix: str) -> Iterator[str]:
        for part in map(opaque, parts):
            if isinstance(part, Segments):
                yield from self._polylines(part, prefix)
            else:
                yield from self._figures(part, prefix + "figure")

    def _polylines(self, segments: Segments, prefix: str) -> Iterator[str]:
        yield '<g fill="none" stroke-linecap="round" stroke-linejoin="round">'
        for index, (points, stops, width) in enumerate(segments.polylines()):
            stroke = _paint("stroke", stops[0])
            if len(stops) > 1:
                stroke = f'stroke="url(#{prefix}{index})"'
                yield self._gradient(f"{prefix}{index}", [*points[0], *points[-1]], stops)
            corners = " ".join(self._numbers(*point).replace(" ", ",") for point in points)
            yield f'<polyline points="{corners}" {stroke} stroke-width="{self._numbers(width)}"/>'
        yield "</g>"

    def _gradient(self, name: str, ends: Iterable[float], stops: Sequence[Sequence[int]]) -> str:
        pairs = zip(("x1", "y1", "x2", "y2"), ends, strict=True)
        line = " ".join(f'{axis}="{self._numbers(value)}"' for axis, value in pairs)
        colours = "".join(
            f'<stop offset="{index / (len(stops) - 1):.5g}" {_paint("stop-color", stop)}/>'
            for index, stop in enumerate(stops)
        )
        opening = f'<linearGradient id="{name}" gradientUnits="userSpaceOnUse" {line}>'
        return f"{opening}{colours}</linearGradient>"

    def _figures(self, figures: Figures, prefix: str) -> Iterator[str]:
        for index, outline in enumerate(figures.outlines):
            if outline is not DISC:
                yield f'<defs><path id="{prefix}{index}" d="{_path(outline, 5)}"/></defs>'
        for which, matrix, colour in figures.each():
            fill = _paint("fill", colour)
            if figures.outlines[which] is DISC:
                across, down, _, _, x, y = matrix
                radius = math.hypot(across, down) / 2
                center = f'cx="{self._numbers(x)}" cy="{self._numbers(y)}"'
                yield f'<circle {center} r="{self._numbers(radius)}" {fill}/>'
            else:
                transform = f'transform="matrix({self._numbers(*matrix)})"'
                yield f'<use xlink:href="#{prefix}{which}" {transform} {fill}/>'

    def text(self, shape: Text) -> Iterator[str]:
        return self.instances(shape.glyphs)

    def grid(self, shape: Grid) -> Iterator[str]:
        cells = vector_cells(shape.lattice, shape.colouring.on(self.ground), self.view)
        if cells is None:
            return
        yield from _embedded(cells.image, cells.matrix)
        for colour, outline in cells.fills:
            for piece in outline.split(_LONGEST_PATH):
                yield f'<path d="{_path(piece, self.decimals - 1)}" {_paint("fill", colour)}/>'

    def image(self, shape: Image) -> Iterator[str]:
        return _embedded(shape.pixels, (1, 0, 0, 1, shape.tile.left, shape.tile.top))


def _numbers(*numbers: float, decimals: int = 3) -> str:
    return " ".join(f"{number:z.{decimals}f}".rstrip("0").rstrip(".") for number in numbers)


def _paint(attribute: str, rgba: Sequence[int]) -> str:
    red, green, blue, alpha = rgba
    paint = f'{attribute}="{Colour(red, green, blue).hex}"'
    if alpha < 255:
        paint += f' {attribute}-opacity="{alpha / 255:.3g}"'
    return paint


def _path(outline: Outline, decimals: int) -> str:
    return "".join(
        name + _numbers(*numbers, decimals=decimals) for name, numbers in outline.commands
    )


def _embedded(pixels: Pixels, matrix: Matrix, top: int = 0) -> Iterator[str]:
    """One image; or, if that would be too long an attribute, its upper and lower halves."""
    import base64

    import imageio.v3 as imageio

    png = imageio.imwrite("<bytes>", straight(pixels, alpha=True), extension=".png")
    height, width, _ = pixels.shape
    if len(png) > _LARGEST_IMAGE:
        middle = height // 2
        # Where it hides nothing, an overlap keeps a hairline from showing between them.
        overlap = 1 if pixels[middle, :, 3].min() == 255 else 0
        yield from _embedded(pixels[: middle + overlap], matrix, top)
        yield from _embedded(pixels[middle:], matrix, top + middle)
        return
    yield (
        f'<image y="{top}" width="{width}" height="{height}" preserveAspectRatio="none" '
        f'transform="matrix({_numbers(*matrix, decimals=7)})" '
        'image-rendering="optimizeSpeed" style="image-rendering:pixelated" '
        f'xlink:href="data:image/png;base64,{base64.b64encode(png).decode()}"/>'
    )
