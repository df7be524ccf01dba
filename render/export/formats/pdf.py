"""The format `pdf`.

cairo draws the vectors. pikepdf then adds the page boxes, the searchable text and the recipe. With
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
    import pikepdf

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
            document = self._image_document(context, raster, picture.has_effects)
            self._finish(document, picture, context.recipe, raster.path)

    def _vector_document(self, picture: Picture) -> pikepdf.Pdf:
        """Return a document whose one page holds the picture's shapes."""
        import pikepdf

        from render.draw.vector.pdf import pdf_bytes

        return pikepdf.open(io.BytesIO(pdf_bytes(picture, self._units_per_pixel)))

    def _image_document(
        self, context: ExportContext, raster: Raster, has_effects: bool
    ) -> pikepdf.Pdf:
        """Return a document whose one page is filled by the raster."""
        from render.export.pdf_objects import add_image, blank_document

        width, height = self.sheet.whole.size
        document = blank_document(width * self._units_per_pixel, height * self._units_per_pixel)
        encode = partial(deflate_values, has_effects=has_effects)
        strips = self.encoded_strips(context, raster, encode)
        shape = (height, width, len(raster.mode))
        add_image(document, document.pages[0], strips, shape, raster.profile)
        return document

    def _finish(self, document: pikepdf.Pdf, picture: Picture, recipe: str, path: Path) -> None:
        """Add the searchable text, the page boxes and the recipe, and write the file."""
        from pikepdf import Array, Dictionary, StreamDecodeLevel

        from render.export.pdf_objects import add_searchable_text

        def box(rect: Rect) -> Array:
            edges = (rect.left, rect.top, rect.right, rect.bottom)
            return Array([float(edge * self._units_per_pixel) for edge in edges])

        page = document.pages[0]
        add_searchable_text(document, page, picture, self._units_per_pixel)
        version = "1.4"
        if self._user_unit > 1:
            version = "1.6"  # This is the first version that has UserUnit.
            page.obj.UserUnit = self._user_unit
        trimmed = self.sheet.trimmed
        bleed_box = box(trimmed.grown(self.page.bleed)) if self.crop_marks else page.mediabox
        page.obj.BleedBox = bleed_box
        page.obj.TrimBox = box(trimmed)
        # This also drops cairo's creation date, which would make two files differ.
        document.docinfo = document.make_indirect(Dictionary(Creator=f"knight-render {VERSION}"))
        # The recipe is not compressed, so that a search of the file's bytes finds it. The other
        # streams are compressed already.
        document.Root.KnightRenderRecipe = document.make_stream(recipe.encode())
        # It is saved to memory, because qpdf aborts the process if a write fails on a full disk.
        saved = io.BytesIO()
        document.save(
            saved,
            min_version=version,
            compress_streams=False,
            stream_decode_level=StreamDecodeLevel.none,
            deterministic_id=True,
        )
        path.write_bytes(saved.getbuffer())
