"""A picture as SVG. Written here, since cairo's has no named groups and its ids vary by run."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

from render.base.colour import Colour
from render.base.lazy import np
from render.base.progress import listener
from render.draw.geometry.paths import group_starts
from render.draw.picture import Group, Picture
from render.draw.pixels import reduced, to_words
from render.draw.projection.gradients import shaded
from render.draw.projection.parts import ProjectedParts, alphas_of, opaque, parts_of, ribbon_parts
from render.draw.projection.segments import Figures, Segments, project_instances
from render.draw.projection.traces import Traces, project_fills, project_lines
from render.draw.shapes import (
    DISC,
    Fills,
    Grid,
    Image,
    Inset,
    Instances,
    Lines,
    Photo,
    Ribbon,
    Strokes,
    Text,
    draw,
)
from render.draw.vector.casings import casing_clips
from render.draw.vector.cells import vector_cells
from render.draw.vector.effect_images import vectors_only
from render.draw.vector.svg_syntax import (
    as_text,
    embedded,
    numbers,
    opening,
    outline_data,
    paint,
    path_data,
)
from render.draw.viewport import Viewport

# libxml2, and so Inkscape, refuses an attribute of 10 MB. In commands, and in a ribbon's arcs:
_LONGEST_PATH = 20_000
_RIBBON_ARCS = 30_000
_LONGEST_TITLE = 5000
_ROUND = 'fill="none" stroke-linecap="round" stroke-linejoin="round"'


def svg_lines(picture: Picture, unit: str, units_a_pixel: float, metadata: str) -> Iterator[str]:
    yield from opening(picture.page, unit, units_a_pixel, metadata)
    yield from _contents(picture, "", 'width="100%" height="100%"')
    yield "</svg>"


def _contents(picture: Picture, prefix: str, extent: str) -> Iterator[str]:
    picture = vectors_only(picture)
    if picture.background.alpha:
        yield f"<rect {extent} {paint('fill', picture.background)}/>"
    names: set[str] = set()
    for number, group in enumerate(picture.groups):
        name = prefix + re.sub(r"^(?![A-Za-z])|[^A-Za-z0-9-]", "_", group.name)
        if name in names:
            name += f".{number}"
        names.add(name)
        yield from _group(group, name, f"{prefix}s.{number}.", picture.ground_under(number))


def _group(group: Group, name: str, prefix: str, ground: Colour | None) -> Iterator[str]:
    attributes = f'id="{name}" inkscape:groupmode="layer" inkscape:label="{as_text(group.name)}"'
    if group.opacity < 1:
        attributes += f' opacity="{numbers(group.opacity)}"'
    if group.blend != "normal":
        attributes += f' style="mix-blend-mode:{group.blend}"'
    if group.clip:
        yield f'<clipPath id="{prefix}clip"><path d="{outline_data(group.clip, 3)}"/></clipPath>'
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

    def _numbers(self, *values: float) -> str:
        return numbers(*values, decimals=self.decimals)

    def strokes(self, shape: Strokes) -> Iterator[str]:
        parts = [part.within(self.view.visible) for part in parts_of(shape, self.view)]
        return self._replacing(parts)

    def ribbon(self, shape: Ribbon) -> Iterator[str]:
        return self._replacing(ribbon_parts(shape, self.view, _RIBBON_ARCS))

    def lines(self, shape: Lines) -> Iterator[str]:
        return self._replacing([project_lines(shape, self.view).within(self.view.visible)])

    def fills(self, shape: Fills) -> Iterator[str]:
        """In cells, where the edges of a large board's patches are short whole numbers."""
        view = self.view
        traces = project_fills(shape, view).within(view.visible)
        origin, across, up = view.to_page(np.array([(0, 0), (1, 0), (0, 1)]) + np.rint(view.center))
        matrix = numbers(*across - origin, *up - origin, *origin, decimals=9)
        points = view.to_plane(traces.paths.points) - np.rint(view.center)
        decimals = max(4, 2 + math.ceil(math.log10(view.cell_size)))
        rule = "evenodd" if shape.even_odd else "nonzero"

        def data(figure: int) -> str:
            own = traces.segments(figure)
            return f'd="{path_data(traces.paths.verbs[own], points[own], decimals)}"'

        if not shape.shading:
            yield f'<g transform="matrix({matrix})" fill-rule="{rule}">'
            yield from _by_colour(traces, data)
            yield "</g>"
        elif image := shaded(traces, shape.shading, view, view.visible):
            yield f'<clipPath id="{self.prefix}inside">'
            for figure in traces.figures.tolist():
                yield f'<path {data(figure)} transform="matrix({matrix})" clip-rule="{rule}"/>'
            yield f'</clipPath><g clip-path="url(#{self.prefix}inside)">'
            yield from self.image(image)
            yield "</g>"

    def _traces(self, traces: Traces, prefix: str) -> Iterator[str]:
        clips = casing_clips(traces)
        verbs, points, _ = traces.paths
        decimals = self.decimals - 1
        yield f"<g {_ROUND}>"
        for figure, ink in traces.each():
            clip = clips.get(figure)
            if ink is None or (figure in clips and clip is None):
                continue
            own = traces.segments(figure)
            attributes = f'd="{path_data(verbs[own], points[own], decimals)}"'
            colour = Colour(*ink.colours[0]).hex
            if len(ink.colours) > 1:
                yield self._gradient(f"{prefix}{figure}", ink.ends, ink.colours, ink.offsets)
                colour = f"url(#{prefix}{figure})"
            if not traces.widths[figure]:
                attributes += f' fill="{colour}"'
            if width := traces.widths[figure] + 2 * traces.spread:
                attributes += f' stroke="{colour}" stroke-width="{self._numbers(width)}"'
            if clip:
                data = path_data(clip.verbs, clip.points, decimals)
                left = f'<path d="{data}" clip-rule="evenodd"/>'
                yield f'<clipPath id="{prefix}cut{figure}">{left}</clipPath>'
                attributes += f' clip-path="url(#{prefix}cut{figure})"'
            yield f"<path {attributes}/>"
        yield "</g>"

    def instances(self, shape: Instances) -> Iterator[str]:
        figures = project_instances(shape, self.view).within(self.view.visible)
        if shape.may_overlap:
            return self._replacing([figures])
        return self._figures(figures, self.prefix)

    def _replacing(self, parts: ProjectedParts) -> Iterator[str]:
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

    def _alpha_mask(self, parts: ProjectedParts) -> Iterator[str]:
        greys = [part._replace(colours=np.repeat(part.colours[..., 3:], 4, -1)) for part in parts]
        tile = self.view.visible
        area = f'x="{tile.left}" y="{tile.top}" width="{tile.width}" height="{tile.height}"'
        yield f'<mask id="{self.prefix}fade" maskUnits="userSpaceOnUse" {area}>'
        # Wider copies go first, so that the mask's own soft edge is outside the shapes.
        yield from self._opaque([grey.widened(2) for grey in greys], self.prefix + "wide")
        yield from self._opaque(greys, self.prefix + "grey")
        yield "</mask>"

    def _opaque(self, parts: ProjectedParts, prefix: str) -> Iterator[str]:
        for part in map(opaque, parts):
            if isinstance(part, Segments):
                yield from self._polylines(part, prefix)
            elif isinstance(part, Traces):
                yield from self._traces(part, prefix)
            else:
                yield from self._figures(part, prefix + "figure")

    def _polylines(self, segments: Segments, prefix: str) -> Iterator[str]:
        yield f"<g {_ROUND}>"
        for index, (points, stops, width) in enumerate(segments.polylines()):
            stroke = paint("stroke", stops[0])
            if len(stops) > 1:
                stroke = f'stroke="url(#{prefix}{index})"'
                yield self._gradient(f"{prefix}{index}", [*points[0], *points[-1]], stops)
            corners = " ".join(self._numbers(*point).replace(" ", ",") for point in points)
            yield f'<polyline points="{corners}" {stroke} stroke-width="{self._numbers(width)}"/>'
        yield "</g>"

    def _gradient(
        self,
        name: str,
        ends: Iterable[float],
        stops: Sequence[Sequence[int]],
        offsets: Sequence[float] = (),
    ) -> str:
        offsets = offsets or np.linspace(0, 1, len(stops)).tolist()
        pairs = zip(("x1", "y1", "x2", "y2"), ends, strict=True)
        line = " ".join(f'{axis}="{self._numbers(value)}"' for axis, value in pairs)
        colours = "".join(
            f'<stop offset="{offset:.5g}" {paint("stop-color", stop)}/>'
            for offset, stop in zip(offsets, stops, strict=True)
        )
        opening = f'<linearGradient id="{name}" gradientUnits="userSpaceOnUse" {line}>'
        return f"{opening}{colours}</linearGradient>"

    def _figures(self, figures: Figures, prefix: str) -> Iterator[str]:
        for index, outline in enumerate(figures.outlines):
            if outline is not DISC:
                yield f'<defs><path id="{prefix}{index}" d="{outline_data(outline, 5)}"/></defs>'
        for which, matrix, colour in figures.each():
            fill = paint("fill", colour)
            if figures.outlines[which] is DISC:
                across, down, _, _, x, y = matrix
                radius = math.hypot(across, down) / 2
                center = f'cx="{self._numbers(x)}" cy="{self._numbers(y)}"'
                yield f'<circle {center} r="{self._numbers(radius)}" {fill}/>'
            else:
                transform = f'transform="matrix({self._numbers(*matrix)})"'
                yield f'<use xlink:href="#{prefix}{which}" {transform} {fill}/>'

    def text(self, shape: Text) -> Iterator[str]:
        yield f"<g><title>{as_text(' '.join(shape.strings)[:_LONGEST_TITLE])}</title>"
        yield from self.instances(shape.glyphs)
        yield "</g>"

    def photo(self, shape: Photo) -> Iterator[str]:
        rect = shape.rect(self.view)
        pixels = reduced(shape.pixels, *rect.size)
        rows, columns, _ = pixels.shape
        matrix = (rect.width / columns, 0, 0, rect.height / rows, rect.left, rect.top)
        return embedded(pixels, matrix, level=3, is_crisp=False)

    def inset(self, shape: Inset) -> Iterator[str]:
        window = " ".join(numbers(*corner) for corner in shape.window.corners)
        yield f'<clipPath id="{self.prefix}box"><polygon points="{window}"/></clipPath>'
        yield f'<g clip-path="url(#{self.prefix}box)" style="isolation:isolate">'
        yield f'<g transform="translate({numbers(shape.left, shape.top)})">'
        whole = shape.picture.page.whole
        yield from _contents(
            shape.picture, self.prefix, f'width="{whole.width}" height="{whole.height}"'
        )
        yield "</g></g>"

    def grid(self, shape: Grid) -> Iterator[str]:
        cells = vector_cells(shape.lattice, shape.colouring.on(self.ground), self.view)
        if cells is None:
            return
        yield from embedded(cells.image, cells.matrix)
        for colour, outline in cells.fills:
            for piece in outline.split(_LONGEST_PATH):
                data = outline_data(piece, self.decimals - 1)
                yield f'<path d="{data}" {paint("fill", colour)}/>'

    def image(self, shape: Image) -> Iterator[str]:
        # A higher level takes several times as long over grain, and saves little.
        return embedded(shape.pixels, (1, 0, 0, 1, shape.tile.left, shape.tile.top), level=3)


def _by_colour(traces: Traces, data: Callable[[int], str]) -> Iterator[str]:
    """A group for each colour, which can be selected as one."""
    colours = np.ascontiguousarray(traces.colours[traces.figures])
    order = np.argsort(to_words(colours), kind="stable")
    for first, end in pairwise(group_starts(to_words(colours)[order]).tolist()):
        listener().drawn(first, len(order))
        yield f"<g {paint('fill', colours[order[first]].tolist())}>"
        for figure in traces.figures[order[first:end]].tolist():
            yield f"<path {data(figure)}/>"
        yield "</g>"
