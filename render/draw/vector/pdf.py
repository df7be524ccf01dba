"""Draws a picture as one PDF page, with cairo."""

from __future__ import annotations

import io
import math

from render.base.colour import Colour
from render.base.lazy import cairo, np
from render.base.named_tuple import NamedTuple
from render.base.progress import Listener, listener, listening
from render.draw.geometry.paths import CLOSE, Paths
from render.draw.picture import Backend, Copies, Group, Inset, Picture, draw
from render.draw.pixels import Pixels, downscaled, is_opaque
from render.draw.projection.page_paths import PagePaths, project_fills, project_lines, shading_image
from render.draw.projection.parts import (
    ProjectedParts,
    alphas_of,
    opaque,
    ribbon_parts,
    stroke_parts,
)
from render.draw.projection.segments import PageInstances, project_instances, touching
from render.draw.raster import cairo_context
from render.draw.repeats.views import raster_copies, vector_copies, vector_overlap
from render.draw.shapes import (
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
from render.draw.vector.compact_grain import add_grain, is_compact_grain
from render.draw.vector.ink_overlays import Inks, add_light, is_light
from render.draw.vector.jpegs import Jpegs
from render.draw.vector.overlays import masked_copies, shade_and_light, vectors_only
from render.draw.vector.substitutes import casing_clips, vector_cells
from render.draw.viewport import Tile, Viewport

# A soft mask is at most this many pixels a side. Within that, it has at least `_MASK_CELL_SIZE`
# pixels across a cell.
_MASK_SIDE = 4096
# A small page is seen enlarged, so its mask has at least this many pixels along its longer side.
_LEAST_MASK_SIDE = 512
# How much wider than the paths a mask is, in its own pixels.
_MASK_BLEED = 3
_MASK_CELL_SIZE = 24
# With more gradients than this, flat pieces are drawn instead. cairo compares each gradient with
# all those before it, and 8,000 took 11 s.
_MOST_GRADIENTS = 2500
# The most arcs in one figure of a ribbon.
_RIBBON_ARCS = 30_000
# A curve is written as a line if it is within this many pixels of one.
_STRAIGHTNESS = 0.05
# cairo writes a knockout group only when it has replaced some vectors by an image.
_RASTERISED = b"/K true"


class _Document(NamedTuple):
    """What every part of one PDF shares."""

    # The inks that its colours will be converted to, if they will be.
    inks: Inks | None
    jpegs: Jpegs
    # Whether the copies of a symmetry or a wrap all refer to one drawing.
    shares_originals: bool


def pdf_bytes(picture: Picture, points_per_pixel: float, inks: Inks | None = None) -> bytes:
    """Return a PDF file of the picture, in which one pixel measures `points_per_pixel` points.

    If its colours will be converted to some `inks`, its effects are drawn to suit those.
    """
    picture = _drawable(picture, inks)
    document = _Document(inks, Jpegs(), shares_originals=True)
    data = _page_bytes(picture, points_per_pixel, document)
    # cairo rasterises a shared drawing if a line under 1 pt wide ends just outside the page.
    # A copy that is drawn by itself leaves such lines out.
    if _RASTERISED in data:
        document = _Document(inks, Jpegs(), shares_originals=False)
        data = _page_bytes(picture, points_per_pixel, document)
    return document.jpegs.put_into(data)


def _page_bytes(picture: Picture, points_per_pixel: float, document: _Document) -> bytes:
    """Return the PDF as cairo writes it."""
    file = io.BytesIO()
    width, height = picture.page.size_with_bleed
    surface = cairo.PDFSurface(file, width * points_per_pixel, height * points_per_pixel)
    surface.restrict_to_version(cairo.PDF_VERSION_1_4)
    try:
        cr = cairo_context.new_context(surface)
        cr.scale(points_per_pixel, points_per_pixel)
        _draw_page(cr, picture, document)
    finally:
        # cairo writes the recorded page when the surface ends, even after an interruption, and
        # that is slow. `finish` would do it while holding the GIL. `show_page` releases the GIL, so
        # the watchdog can still end the process.
        surface.show_page()
        surface.finish()
    return file.getvalue()


def _drawable(picture: Picture, inks: Inks | None) -> Picture:
    """Return the picture with overlays for the effects that have no better form."""

    def is_kept(group: Group) -> bool:
        if inks:  # The blends of compact grain would go wrong in inks.
            return inks.is_cmyk and is_light(picture, group)
        return is_compact_grain(picture, group)

    return vectors_only(picture, [n for n, group in enumerate(picture.groups) if is_kept(group)])


def _draw_page(cr: cairo_context.Context, picture: Picture, document: _Document) -> None:
    if picture.background.alpha:
        cairo_context.set_paint(cr, [picture.background])
        cr.paint()
    for index, group in enumerate(picture.groups):
        if group.shapes and group.blend != "add":
            backend = _PdfBackend(cr, group.view, picture.background_under(index), document)
            composited = cairo_context.temporary_layer(cr, group.opacity, blend=group.blend)
            # When cairo ends a clip in a PDF, the blend mode is lost without cairo's knowing, and
            # so it is not set again for the next group. So the clip must be inside the layer.
            with composited, cairo_context.clipped(cr, group.clip):
                for shape in group.shapes:
                    draw(shape, backend)
        if document.inks and is_light(picture, group):
            add_light(cr, picture, index, document.inks, document.jpegs)
        elif group.effects:
            add_grain(cr, picture, index, document.jpegs)


def _compacted(page_paths: PagePaths) -> PagePaths:
    """Return the same figures in fewer bytes, since a ribbon of many colours may have a million."""
    paths = page_paths.paths.straightened(_STRAIGHTNESS)
    if not (page_paths.widths.any() or page_paths.spread):
        # A fill closes its path anyway, and cairo writes a needless move after each close.
        is_kept = paths.verbs != CLOSE
        firsts = np.append(0, np.cumsum(is_kept))[paths.firsts]
        paths = Paths(paths.verbs[is_kept], paths.points[is_kept], firsts)
    return page_paths._replace(paths=paths)


def _strokes_beside(page_paths: PagePaths, tile: Tile) -> set[int]:
    """Return the stroked figures that reach a tile with their width alone.

    PDFium underestimates how far a wide curve reaches, and so it would skip these. It does not
    skip them as polylines.
    """
    touch = page_paths.within(tile).figures
    beside = np.setdiff1d(touch, touching(page_paths.boxes, tile.grown(-2)))
    return set(beside[page_paths.widths[beside] > 0].tolist())


def _crisp(pixels: Pixels) -> cairo.SurfacePattern:
    """Return an image as a pattern that asks viewers not to smooth it."""
    pattern = cairo.SurfacePattern(cairo_context.surface_on(pixels))
    pattern.set_filter(cairo.FILTER_NEAREST)
    return pattern


class _PdfBackend(Backend[None]):
    """A `Backend` that draws each shape at once on a PDF context."""

    def __init__(
        self,
        cr: cairo_context.Context,
        view: Viewport,
        background: Colour | None,
        document: _Document,
    ) -> None:
        self.cr = cr
        self.view = view
        self.background = background
        self.document = document

    def strokes(self, shape: Strokes) -> None:
        self._replacing([part.within(self.view.visible) for part in stroke_parts(shape, self.view)])

    def ribbon(self, shape: Ribbon) -> None:
        self._replacing(ribbon_parts(shape, self.view, _RIBBON_ARCS, _MOST_GRADIENTS))

    def lines(self, shape: Lines) -> None:
        page_paths = project_lines(shape, self.view).within(self.view.visible)
        if shape.builds_up:
            cairo_context.draw_page_paths(self.cr, page_paths)
        else:
            self._replacing([page_paths])

    def fills(self, shape: Fills) -> None:
        page_paths = project_fills(shape, self.view).within(self.view.visible)
        if not shape.shading:
            cairo_context.draw_page_paths(self.cr, page_paths)
        elif image := shading_image(page_paths, shape.shading, self.view, self.view.visible):
            cairo_context.fill_with_image(self.cr, page_paths, image)

    def _replacing(self, parts: ProjectedParts) -> None:
        """Draw parts whose items replace each other: opaque at first, and then faded as one."""
        cr = self.cr
        alphas = alphas_of(parts)
        if len(alphas) <= 1:
            with cairo_context.temporary_layer(cr, max(alphas, default=255) / 255):
                self._draw_opaque(parts)
            return
        # PDF has no operator that replaces. The paths stay vectors, and a soft mask fades them.
        cr.push_group()
        self._draw_opaque(parts)
        cr.pop_group_to_source()
        cr.mask(self._alpha_mask(parts))

    def _draw_opaque(self, parts: ProjectedParts) -> None:
        """Draw the parts with their alphas ignored."""
        for part in map(opaque, parts):
            if isinstance(part, PageInstances):
                cairo_context.draw_instances(self.cr, part)
            elif isinstance(part, PagePaths):
                flattened = _strokes_beside(part, self.view.visible)
                cairo_context.draw_page_paths(
                    self.cr, _compacted(part), casing_clips(part), flattened
                )
            elif part.colours.shape[1] > 1 and len(part.widths) > _MOST_GRADIENTS:
                for first in range(0, len(part.widths), _MOST_GRADIENTS):
                    listener().drawn(first, len(part.widths))
                    pieces = part.only(slice(first, first + _MOST_GRADIENTS)).in_flat_pieces()
                    with listening(Listener()):  # This silences each batch's own progress.
                        cairo_context.draw_polylines(self.cr, pieces)
            else:
                cairo_context.draw_polylines(self.cr, part)

    def _alpha_mask(self, parts: ProjectedParts) -> cairo.SurfacePattern:
        """Rasterise the parts' alphas, as a soft mask."""
        tile = self.view.visible
        zoom = max(1, _MASK_CELL_SIZE / self.view.cell_size, _LEAST_MASK_SIDE / max(tile.size))
        zoom = min(zoom, _MASK_SIDE / max(tile.size))
        width, height = (math.ceil(side * zoom) for side in tile.size)
        mask = cairo.ImageSurface(cairo.FORMAT_A8, width, height)
        to_mask = cairo.Matrix(xx=zoom, yy=zoom, x0=-tile.left * zoom, y0=-tile.top * zoom)
        masking = cairo_context.new_context(mask)
        masking.set_matrix(to_mask)
        # Wider copies go first, so that the mask's own soft edge is outside the paths.
        for copies in ([part.widened(_MASK_BLEED / zoom) for part in parts], parts):
            cairo_context.draw_replacing(masking, copies, cairo_context.draw_polylines)
        pattern = cairo.SurfacePattern(mask)
        pattern.set_matrix(to_mask)
        return pattern

    def instances(self, shape: Instances) -> None:
        figures = project_instances(shape, self.view).within(self.view.visible)
        if shape.may_overlap:
            self._replacing([figures])
        else:
            cairo_context.draw_instances(self.cr, figures)

    def text(self, shape: Text) -> None:
        self.instances(shape.glyphs)

    def grid(self, shape: Grid) -> None:
        cr = self.cr
        cells = vector_cells(shape.lattice, shape.colouring.on(self.background), self.view)
        if cells is None:
            return
        cr.save()
        cr.transform(cairo.Matrix(*cells.matrix))
        if is_opaque(cells.texels):
            cr.set_source(_crisp(cells.image()))
            cr.paint()
        else:
            cr.set_source(_crisp(cells.colours()))
            cr.mask(_crisp(cells.image()))
        cr.restore()
        for colour, outline in cells.fills:
            cairo_context.set_paint(cr, [colour])
            cairo_context.trace(cr, outline)
            cr.fill()

    def image(self, shape: Image) -> None:
        """Draw an image, as a black one and then a bright one unless it is opaque.

        Viewers scale an image's colours apart from its alphas. That would average the faint dark
        specks and the strong bright specks of grain into a grey veil.
        """
        pixels, tile = shape
        if is_opaque(pixels):
            cairo_context.composite(self.cr, pixels, tile)
            return
        shade, colours, alphas = shade_and_light(pixels)
        if shade is not None:
            cairo_context.composite(self.cr, shade, tile)
        self.cr.set_source_surface(cairo_context.surface_on(colours), tile.left, tile.top)
        self.cr.mask_surface(cairo_context.surface_on(alphas), tile.left, tile.top)

    def photo(self, shape: Photo) -> None:
        rect = shape.rect(self.view)
        cairo_context.composite_scaled(self.cr, downscaled(shape.pixels, *rect.size), rect)

    def inset(self, shape: Inset) -> None:
        cr = self.cr
        cr.save()
        cr.rectangle(*shape.window)
        cr.clip()
        cr.translate(shape.left, shape.top)
        picture = _drawable(shape.picture, self.document.inks)
        if shape.mask:
            self._masked(picture, shape.mask)
        else:
            # A blend needs a layer too, since the window is a clip. See `_draw_page`.
            has_blends = any(group.blend != "normal" or group.effects for group in picture.groups)
            is_isolated = has_blends or not picture.background.opaque
            with cairo_context.temporary_layer(cr, 1, isolated=is_isolated):
                if is_isolated:  # A layer inherits the clip, which is applied to it later anyway.
                    cr.reset_clip()
                _draw_page(cr, picture, self.document)
        cr.restore()

    def copies(self, shape: Copies) -> None:
        """Record the original, which cairo writes as one form, and paint that for each copy."""
        if masked := masked_copies(shape, self.view):
            self.inset(masked)
            return
        if not self.document.shares_originals:
            self._separate_copies(shape)
            return
        cr = self.cr
        for source, copies in vector_copies(shape, self.view):
            extents = cairo.Rectangle(*source.box)
            original = cairo.RecordingSurface(cairo.CONTENT_COLOR_ALPHA, extents)
            backend = _PdfBackend(cairo_context.new_context(original), source, None, self.document)
            for inner in shape.shapes:
                draw(inner, backend)
            for matrix, clip in copies:
                cr.save()
                with cairo_context.clipped(cr, clip):
                    cr.transform(cairo.Matrix(*matrix))
                    cr.set_source_surface(original)
                    cr.paint()
                cr.restore()

    def _separate_copies(self, shape: Copies) -> None:
        """Draw each copy afresh through a view of its own, as the painters do."""
        cr = self.cr
        for copy in raster_copies(shape, self.view, vector_overlap(shape, self.view)):
            (group,) = copy.picture.groups
            cr.save()
            with cairo_context.clipped(cr, copy.clip):
                cr.translate(copy.tile.left, copy.tile.top)
                if copy.is_mirrored:
                    cr.translate(0, copy.tile.height)
                    cr.scale(1, -1)
                for inner in group.shapes:
                    draw(inner, _PdfBackend(cr, group.view, None, self.document))
            cr.restore()

    def _masked(self, picture: Picture, mask: tuple[Image, ...]) -> None:
        """Draw a picture, faded by the alphas of some images."""
        cr = self.cr
        cr.push_group()
        for image in mask:
            self.image(image)
        alphas = cr.pop_group()
        cr.push_group()
        cr.reset_clip()  # As in `inset`.
        _draw_page(cr, picture, self.document)
        cr.pop_group_to_source()
        cr.mask(alphas)
