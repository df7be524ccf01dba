"""The format `pdf`.

cairo draws the vectors. pypdf then adds the page boxes, the searchable text and the recipe. With
plates or a profile, the page holds one image in place of the vectors.
"""

from __future__ import annotations

import io
import math
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from render.draw.picture import Picture
from render.draw.viewport import Rect
from render.export.output import ExportContext
from render.export.png_stream import deflate_values
from render.export.prepress import PrintableStill, Raster, plates_setting, profile_setting
from render.version import VERSION

if TYPE_CHECKING:
    from pypdf import PdfWriter

_POINTS_PER_INCH = 72
# The longest side that Acrobat accepts, in the page's units.
_LONGEST_SIDE = 14_400


class Pdf(PrintableStill):
    """A vector PDF at its true size, with a TrimBox, a BleedBox and searchable text."""

    is_vector_format = True
    is_recorded = True

    plates = plates_setting()
    profile = profile_setting()

    @property
    def is_vector(self) -> bool:
        return not self.is_for_a_press

    @property
    def _user_unit(self) -> int:
        """The points in one unit of the page: 1, unless the page would then be too large."""
        longest = max(self.sheet.size_with_bleed) * _POINTS_PER_INCH / self.dpi
        return math.ceil(longest / _LONGEST_SIDE)

    @property
    def _units_per_pixel(self) -> float:
        return _POINTS_PER_INCH / self.dpi / self._user_unit

    def write(self, context: ExportContext, path: Path) -> None:
        picture = self.picture(context)
        if self.is_vector:
            self._finish(self._vector_document(picture), picture, context.recipe, path)
            return
        for raster in self.rasters(picture, path):
            writer = self._image_document(context, raster, picture.has_effects)
            self._finish(writer, picture, context.recipe, raster.path)

    def _vector_document(self, picture: Picture) -> PdfWriter:
        """Return a document whose one page holds the picture's shapes."""
        import pypdf

        from render.draw.vector.pdf import pdf_bytes

        drawn = pypdf.PdfReader(io.BytesIO(pdf_bytes(picture, self._units_per_pixel)))
        # Only the page is copied, so that cairo's creation date cannot make two files differ.
        writer = pypdf.PdfWriter()
        writer.add_page(drawn.pages[0])
        return writer

    def _image_document(
        self, context: ExportContext, raster: Raster, has_effects: bool
    ) -> PdfWriter:
        """Return a document whose one page is filled by the raster."""
        import pypdf

        from render.export.pdf_objects import add_image

        width, height = self.sheet.whole.size
        writer = pypdf.PdfWriter()
        page = writer.add_blank_page(width * self._units_per_pixel, height * self._units_per_pixel)
        encode = partial(deflate_values, has_effects=has_effects)
        strips = self.encoded_strips(context, raster, encode)
        add_image(writer, page, strips, (height, width, len(raster.mode)), raster.profile)
        return writer

    def _finish(self, writer: PdfWriter, picture: Picture, recipe: str, path: Path) -> None:
        """Add the searchable text, the page boxes and the recipe, and write the file."""
        from pypdf.generic import DecodedStreamObject, NameObject, NumberObject, RectangleObject

        from render.export.pdf_objects import add_searchable_text

        def box(rect: Rect) -> RectangleObject:
            edges = (rect.left, rect.top, rect.right, rect.bottom)
            return RectangleObject([edge * self._units_per_pixel for edge in edges])

        page = writer.pages[0]
        add_searchable_text(writer, page, picture, self._units_per_pixel)
        if self._user_unit > 1:
            writer.pdf_header = "%PDF-1.6"  # This is the first version that has UserUnit.
            page[NameObject("/UserUnit")] = NumberObject(self._user_unit)
        else:
            writer.pdf_header = "%PDF-1.4"
        trimmed = self.sheet.trimmed
        page.bleedbox = box(trimmed.grown(self.page.bleed)) if self.crop_marks else page.mediabox
        page.trimbox = box(trimmed)
        writer.metadata = {"/Creator": f"knight-render {VERSION}"}
        # The recipe is not compressed, so that a search of the file's bytes finds it.
        stream = DecodedStreamObject()
        stream.set_data(recipe.encode())
        writer.root_object[NameObject("/KnightRenderRecipe")] = writer._add_object(stream)
        writer.write(path)
