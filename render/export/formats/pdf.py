from __future__ import annotations

import math
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from render.draw.picture import Picture
from render.draw.viewport import Rect
from render.export.output import ExportContext
from render.export.png_stream import deflate_values
from render.export.prepress import Printable, plates_key, profile_key
from render.version import VERSION

if TYPE_CHECKING:
    from pypdf import PdfWriter

_POINTS_AN_INCH = 72
# Acrobat's limit, in the page's units.
_LONGEST_SIDE = 14_400


class Pdf(Printable):
    """Vectors at true size, with a TrimBox and a BleedBox. Its text can be searched."""

    vector = True
    is_recorded = True

    plates = plates_key()
    profile = profile_key()

    @property
    def is_vector(self) -> bool:
        return not self.is_for_a_press

    @property
    def _unit(self) -> int:
        """A larger page is measured in a larger unit than the point."""
        longest = max(self.sheet.size_with_bleed) * _POINTS_AN_INCH / self.dpi
        return math.ceil(longest / _LONGEST_SIDE)

    @property
    def _units_a_pixel(self) -> float:
        return _POINTS_AN_INCH / self.dpi / self._unit

    def write(self, context: ExportContext, path: Path) -> None:
        import io

        import pypdf

        from render.draw.vector.pdf import pdf_bytes
        from render.export.pdf_objects import add_image

        picture = self.picture(context)
        if self.is_vector:
            drawn = pypdf.PdfReader(io.BytesIO(pdf_bytes(picture, self._units_a_pixel)))
            # Only the page is taken over, so cairo's creation date cannot make two files differ.
            writer = pypdf.PdfWriter()
            writer.add_page(drawn.pages[0])
            self._finish(writer, picture, context.recipe, path)
            return
        width, height = self.sheet.whole.size
        for raster in self.rasters(picture, path):
            writer = pypdf.PdfWriter()
            page = writer.add_blank_page(width * self._units_a_pixel, height * self._units_a_pixel)
            strips = self.encoded(
                context, raster, partial(deflate_values, is_soft=picture.has_effects)
            )
            add_image(writer, page, strips, (height, width, len(raster.mode)), raster.profile)
            self._finish(writer, picture, context.recipe, raster.path)

    def _finish(self, writer: PdfWriter, picture: Picture, recipe: str, path: Path) -> None:
        from pypdf.generic import DecodedStreamObject, NameObject, NumberObject, RectangleObject

        from render.export.pdf_objects import add_words

        def box(rect: Rect) -> RectangleObject:
            edges = (rect.left, rect.top, rect.right, rect.bottom)
            return RectangleObject([edge * self._units_a_pixel for edge in edges])

        page = writer.pages[0]
        add_words(writer, page, picture, self._units_a_pixel)
        writer.pdf_header = "%PDF-1.4" if self._unit == 1 else "%PDF-1.6"
        if self._unit > 1:
            page[NameObject("/UserUnit")] = NumberObject(self._unit)
        trimmed = self.sheet.trimmed
        page.bleedbox = box(trimmed.grown(self.page.bleed)) if self.crop_marks else page.mediabox
        page.trimbox = box(trimmed)
        writer.metadata = {"/Creator": f"knight-render {VERSION}"}
        stream = DecodedStreamObject()
        stream.set_data(recipe.encode())
        writer.root_object[NameObject("/KnightRenderRecipe")] = writer._add_object(stream)
        writer.write(path)
