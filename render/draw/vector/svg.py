"""Writes a picture as SVG.

cairo's SVG is not used, because it has no named groups and its ids vary from run to run.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

from render.base.colour import Colour, Rgba
from render.base.lazy import np
from render.base.progress import listener
from render.draw.geometry.paths import group_starts
from render.draw.picture import Backend, Copies, Group, Inset, Picture, draw
from render.draw.pixels import downscaled, to_words
from render.draw.projection.page_paths import PagePaths, project_fills, project_lines, shading_image
from render.draw.projection.parts import (
    ProjectedParts,
    alphas_of,
    opaque,
    ribbon_parts,
    stroke_parts,
)
from render.draw.projection.segments import PageInstances, Segments, project_instances
from render.draw.repeats.views import vector_copies
from render.draw.shapes import (
    DISC,
    Fills,
    Grid,
    Image,
    Instances,
    Lines,
    Photo,
    Ribbon,
    Strokes,
    Text,
)
from render.draw.vector.overlays import masked_copies, vectors_only
from render.draw.vector.substitutes import casing_clips, vector_cells
from render.draw.vector.svg_syntax import (
    escape_text,
    image_elements,
    numbers,
    outline_data,
    paint,
    path_data,
    svg_header,
)
from render.draw.viewport import Tile, Viewport

# libxml2, and so Inkscape, refuses an attribute of 10 MB. So a path has at most about this many
# commands, and a ribbon's figure at most `_RIBBON_ARCS` arcs.
_LONGEST_PATH = 20_000
_RIBBON_ARCS = 30_000
# How much wider than its shapes a mask is, in pixels.
_MASK_BLEED = 2
# The most characters of a text that are kept as its title.
_LONGEST_TITLE = 5000
_ROUND_STROKE = 'fill="none" stroke-linecap="round" stroke-linejoin="round"'


def svg_lines(picture: Picture, unit: str, units_per_pixel: float, metadata: str) -> Iterator[str]:
    """Yield the lines of an SVG file, in which one pixel measures `units_per_pixel` of `unit`."""
    yield from svg_header(picture.page, unit, units_per_pixel, metadata)
    yield from _picture_lines(picture, "", 'width="100%" height="100%"')
    yield "</svg>"


def _picture_lines(picture: Picture, prefix: str, extent: str) -> Iterator[str]:
    """Yield a picture's background and groups.

    Every id starts with `prefix`. `extent` is the width and height attributes of the background.
    """
    picture = vectors_only(picture)
    if picture.background.alpha:
        yield f"<rect {extent} {paint('fill', picture.background)}/>"
    names: set[str] = set()
    for number, group in enumerate(picture.groups):
        # An XML id must start with a letter or an underscore.
        name = prefix + re.sub(r"^(?![A-Za-z])|[^A-Za-z0-9-]", "_", group.name)
        if name in names:
            name += f".{number}"
        names.add(name)
        yield from _group_lines(
            group, name, f"{prefix}s.{number}.", picture.background_under(number)
        )


def _group_lines(group: Group, name: str, prefix: str, background: Colour | None) -> Iterator[str]:
    """Yield a group as an Inkscape layer, whose id is `name`."""
    attributes = (
        f'id="{name}" inkscape:groupmode="layer" inkscape:label="{escape_text(group.name)}"'
    )
    if group.opacity < 1:
        attributes += f' opacity="{numbers(group.opacity)}"'
    if group.blend != "normal":
        attributes += f' style="mix-blend-mode:{group.blend}"'
    if group.clip:
        yield f'<clipPath id="{prefix}clip"><path d="{outline_data(group.clip, 3)}"/></clipPath>'
        attributes += f' clip-path="url(#{prefix}clip)"'
    yield f"<g {attributes}>"
    for index, shape in enumerate(group.shapes):
        yield from draw(shape, _SvgBackend(group.view, background, f"{prefix}{index}."))
    yield "</g>"


class _SvgBackend(Backend[Iterator[str]]):
    """A `Backend` that yields lines of SVG for one shape. Every id in them starts with `prefix`."""

    def __init__(self, view: Viewport, background: Colour | None, prefix: str) -> None:
        self.view = view
        self.background = background
        self.prefix = prefix
        # Enough decimals to resolve a ten-thousandth of a cell, however small a cell is.
        self.decimals = max(3, 4 - math.floor(math.log10(view.cell_size)))

    def _numbers(self, *values: float) -> str:
        return numbers(*values, decimals=self.decimals)

    def strokes(self, shape: Strokes) -> Iterator[str]:
        parts = [part.within(self.view.visible) for part in stroke_parts(shape, self.view)]
        return self._replacing(parts)

    def ribbon(self, shape: Ribbon) -> Iterator[str]:
        def parts(colours: Rgba) -> ProjectedParts:
            ribbon = shape._replace(arcs=shape.arcs._replace(colours=colours))
            return ribbon_parts(ribbon, self.view, _RIBBON_ARCS)

        colours = shape.arcs.colours
        alphas = colours[..., 3:]
        # With a casing, or lines that take turns, the paint and its mask must be cut alike.
        # Otherwise they would disagree about which line is on top.
        takes_turns = (np.diff(shape.arcs.steps) < 0).any()
        if shape.casing or takes_turns or (alphas == alphas[:1, :1]).all():
            return self._replacing(parts(colours))
        # Projected apart, the paint is cut only where its colour changes, and the mask only where
        # its alpha does.
        solid = parts(colours | np.array([0, 0, 0, 255], np.uint8))
        return self._masked(solid, parts(np.repeat(alphas, 4, axis=-1)))

    def lines(self, shape: Lines) -> Iterator[str]:
        page_paths = project_lines(shape, self.view).within(self.view.visible)
        if shape.builds_up:
            return self._traces(page_paths, self.prefix)
        return self._replacing([page_paths])

    def fills(self, shape: Fills) -> Iterator[str]:
        """Write fills in cell coordinates, in which a large board's patches have short numbers."""
        view = self.view
        page_paths = project_fills(shape, view).within(view.visible)
        origin, across, up = view.to_page(np.array([(0, 0), (1, 0), (0, 1)]) + np.rint(view.center))
        matrix = numbers(*across - origin, *up - origin, *origin, decimals=9)
        points = view.to_plane(page_paths.paths.points) - np.rint(view.center)
        decimals = max(4, 2 + math.ceil(math.log10(view.cell_size)))
        rule = "evenodd" if shape.even_odd else "nonzero"

        def data(figure: int) -> str:
            segments = page_paths.segments(figure)
            return f'd="{path_data(page_paths.paths.verbs[segments], points[segments], decimals)}"'

        if not shape.shading:
            yield f'<g transform="matrix({matrix})" fill-rule="{rule}">'
            yield from _by_colour(page_paths, data)
            yield "</g>"
        elif image := shading_image(page_paths, shape.shading, view, view.visible):
            yield f'<clipPath id="{self.prefix}inside">'
            for figure in page_paths.figures.tolist():
                yield f'<path {data(figure)} transform="matrix({matrix})" clip-rule="{rule}"/>'
            yield f'</clipPath><g clip-path="url(#{self.prefix}inside)">'
            yield from self.image(image)
            yield "</g>"

    def _traces(
        self, page_paths: PagePaths, prefix: str, inherits_stroke: bool = False
    ) -> Iterator[str]:
        """Yield a path for each figure, with its gradient and its casing's clip.

        With `inherits_stroke`, a filled figure is also stroked, at the width that its parent sets.
        """
        clips = casing_clips(page_paths)
        verbs, points, _ = page_paths.paths
        decimals = self.decimals - 1
        yield f"<g {_ROUND_STROKE}>"
        for figure, ink in page_paths.each():
            clip = clips.get(figure)
            if ink is None or (figure in clips and clip is None):
                continue
            segments = page_paths.segments(figure)
            attributes = f'd="{path_data(verbs[segments], points[segments], decimals)}"'
            *rgb, alpha = ink.colours[0]
            colour = Colour(*rgb).hex
            if alpha < 255:
                attributes += f' stroke-opacity="{alpha / 255:.3g}"'
            if len(ink.colours) > 1:
                yield self._gradient(f"{prefix}{figure}", ink.ends, ink.colours, ink.offsets)
                colour = f"url(#{prefix}{figure})"
            if not page_paths.widths[figure]:
                attributes += f' fill="{colour}"'
            if width := page_paths.widths[figure] + 2 * page_paths.spread:
                attributes += f' stroke="{colour}" stroke-width="{self._numbers(width)}"'
            elif inherits_stroke:
                attributes += f' stroke="{colour}"'
            if clip:
                data = path_data(clip.verbs, clip.points, decimals)
                remainder = f'<path d="{data}" clip-rule="evenodd"/>'
                yield f'<clipPath id="{prefix}cut{figure}">{remainder}</clipPath>'
                attributes += f' clip-path="url(#{prefix}cut{figure})"'
            yield f"<path {attributes}/>"
        yield "</g>"

    def instances(self, shape: Instances) -> Iterator[str]:
        figures = project_instances(shape, self.view).within(self.view.visible)
        if shape.may_overlap:
            return self._replacing([figures])
        return self._figures(figures, self.prefix)

    def _replacing(self, parts: ProjectedParts) -> Iterator[str]:
        """Yield parts whose items replace each other: opaque at first, and then faded as one."""
        alphas = alphas_of(parts)
        if len(alphas) > 1:
            yield from self._masked(parts, parts)
        elif alphas in ([], [255]):
            yield from self._opaque(parts, self.prefix)
        else:
            yield f'<g opacity="{alphas[0] / 255:.3g}">'
            yield from self._opaque(parts, self.prefix)
            yield "</g>"

    def _masked(self, parts: ProjectedParts, alphas: ProjectedParts) -> Iterator[str]:
        """Yield `parts` opaque, behind a mask that holds the parts `alphas` in greys."""
        greys = [opaque(part._replace(colours=part.colours[..., [3] * 4])) for part in alphas]
        yield from _mask(f"{self.prefix}fade", self.view.visible, self._with_rim(greys))
        yield f'<g mask="url(#{self.prefix}fade)">'
        yield from self._opaque(parts, self.prefix)
        yield "</g>"

    def _with_rim(self, parts: ProjectedParts) -> Iterator[str]:
        """Yield parts over wider copies, so that a mask's own soft edge is outside them."""
        wide = [part.widened(_MASK_BLEED) for part in parts]
        name = self.prefix + "grey"
        match parts:
            case [PagePaths(casing=0) as outlines, *heads] if not outlines.widths.any():
                # Outlines are long, so they are written once. A stroke widens the copy.
                yield f'<use xlink:href="#{name}" stroke-width="{_MASK_BLEED}"/>'
                yield from self._opaque(wide[1:], self.prefix + "wide")
                yield f'<g stroke-width="0"><g id="{name}">'
                yield from self._traces(outlines, name, inherits_stroke=True)
                yield "</g></g>"
                yield from self._opaque(heads, name)
            case _:
                yield from self._opaque(wide, self.prefix + "wide")
                yield from self._opaque(parts, name)

    def _opaque(self, parts: ProjectedParts, prefix: str) -> Iterator[str]:
        """Yield the parts with their alphas ignored."""
        for number, part in enumerate(map(opaque, parts)):
            if isinstance(part, Segments):
                yield from self._polylines(part, prefix)
            elif isinstance(part, PagePaths):
                yield from self._traces(part, prefix)
            else:
                yield from self._figures(part, f"{prefix}figure{number}.")

    def _polylines(self, segments: Segments, prefix: str) -> Iterator[str]:
        yield f"<g {_ROUND_STROKE}>"
        for index, (points, stops, offsets, width) in enumerate(segments.polylines()):
            stroke = paint("stroke", stops[0])
            if len(stops) > 1:
                stroke = f'stroke="url(#{prefix}{index})"'
                yield self._gradient(f"{prefix}{index}", [*points[0], *points[-1]], stops, offsets)
            corners = " ".join(self._numbers(*point).replace(" ", ",") for point in points)
            yield f'<polyline points="{corners}" {stroke} stroke-width="{self._numbers(width)}"/>'
        yield "</g>"

    def _gradient(
        self,
        name: str,
        ends: Iterable[float],
        stops: Sequence[Sequence[int]],
        offsets: Sequence[float],
    ) -> str:
        """Return a linear gradient, whose stops are at `offsets` from 0 to 1."""
        pairs = zip(("x1", "y1", "x2", "y2"), ends, strict=True)
        line = " ".join(f'{axis}="{self._numbers(value)}"' for axis, value in pairs)
        colours = "".join(
            f'<stop offset="{offset:.5g}" {paint("stop-color", stop)}/>'
            for offset, stop in zip(offsets, stops, strict=True)
        )
        start_tag = f'<linearGradient id="{name}" gradientUnits="userSpaceOnUse" {line}>'
        return f"{start_tag}{colours}</linearGradient>"

    def _figures(self, figures: PageInstances, prefix: str) -> Iterator[str]:
        """Yield copies of outlines: circles for discs, and otherwise uses of one definition."""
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
        title = shape.title or " ".join(shape.strings)
        yield f"<g><title>{escape_text(title[:_LONGEST_TITLE])}</title>"
        yield from self.instances(shape.glyphs)
        yield "</g>"

    def photo(self, shape: Photo) -> Iterator[str]:
        rect = shape.rect(self.view)
        pixels = downscaled(shape.pixels, *rect.size)
        rows, columns, _ = pixels.shape
        matrix = (rect.width / columns, 0, 0, rect.height / rows, rect.left, rect.top)
        return image_elements(pixels, matrix, level=3, is_crisp=False)

    def inset(self, shape: Inset) -> Iterator[str]:
        whole = shape.picture.page.whole
        # A masked inset fills its page, and so needs no clip. With both, resvg would cut off any
        # content that is much wider than the page, as that of a wrap is.
        if shape.mask:
            yield from _mask(f"{self.prefix}kept", whole, self._in_greys(shape.mask))
            limit = f'mask="url(#{self.prefix}kept)"'
        else:
            window = " ".join(numbers(*corner) for corner in shape.window.corners)
            yield f'<clipPath id="{self.prefix}box"><polygon points="{window}"/></clipPath>'
            limit = f'clip-path="url(#{self.prefix}box)"'
        yield f'<g {limit} style="isolation:isolate">'
        yield f'<g transform="translate({numbers(shape.left, shape.top)})">'
        yield from _picture_lines(
            shape.picture, self.prefix, f'width="{whole.width}" height="{whole.height}"'
        )
        yield "</g></g>"

    def copies(self, shape: Copies) -> Iterator[str]:
        if masked := masked_copies(shape, self.view):
            yield from self.inset(masked)
            return
        for batch, (source, copies) in enumerate(vector_copies(shape, self.view)):
            name = f"{self.prefix}original{batch}"
            yield f'<defs><g id="{name}">'
            for index, inner in enumerate(shape.shapes):
                yield from draw(inner, _SvgBackend(source, None, f"{name}.{index}."))
            yield "</g></defs>"
            for index, (matrix, clip) in enumerate(copies):
                transform = f'transform="matrix({numbers(*matrix, decimals=9)})"'
                use = f'<use xlink:href="#{name}" {transform}/>'
                if clip:
                    outline = f'<path d="{outline_data(clip, 3)}"/>'
                    yield f'<clipPath id="{name}.part{index}">{outline}</clipPath>'
                    use = f'<g clip-path="url(#{name}.part{index})">{use}</g>'
                yield use

    def _in_greys(self, images: Iterable[Image]) -> Iterator[str]:
        """Yield opaque images, in greys that equal the alphas of these."""
        for pixels, tile in images:
            greys = np.repeat(pixels[..., 3:], 4, axis=-1)
            greys[..., 3] = 255
            yield from self.image(Image(greys, tile))

    def grid(self, shape: Grid) -> Iterator[str]:
        cells = vector_cells(shape.lattice, shape.colouring.on(self.background), self.view)
        if cells is None:
            return
        yield from image_elements(cells.image(), cells.matrix)
        for colour, outline in cells.fills:
            for piece in outline.split(_LONGEST_PATH):
                data = outline_data(piece, self.decimals - 1)
                yield f'<path d="{data}" {paint("fill", colour)}/>'

    def image(self, shape: Image) -> Iterator[str]:
        # A higher level takes several times as long over grain, and saves little.
        return image_elements(shape.pixels, (1, 0, 0, 1, shape.tile.left, shape.tile.top), level=3)


def _mask(name: str, tile: Tile, content: Iterable[str]) -> Iterator[str]:
    """Yield a mask that covers a tile. What it masks shows as far as its content is white."""
    area = f'x="{tile.left}" y="{tile.top}" width="{tile.width}" height="{tile.height}"'
    yield f'<mask id="{name}" maskUnits="userSpaceOnUse" {area}>'
    yield from content
    yield "</mask>"


def _by_colour(page_paths: PagePaths, data: Callable[[int], str]) -> Iterator[str]:
    """Yield the figures in one SVG group for each colour, which an editor can select as one."""
    colours = np.ascontiguousarray(page_paths.colours[page_paths.figures])
    order = np.argsort(to_words(colours), kind="stable")
    for first, end in pairwise(group_starts(to_words(colours)[order]).tolist()):
        listener().drawn(first, len(order))
        yield f"<g {paint('fill', colours[order[first]].tolist())}>"
        for figure in page_paths.figures[order[first:end]].tolist():
            yield f"<path {data(figure)}/>"
        yield "</g>"
