"""The format `pdf`.

cairo draws the vectors. pikepdf then converts them to any profile's inks, adds the page boxes, the
searchable text and the recipe, and joins the pages. With plates, each page is one image instead.
With `pages: variants`, this module writes one variant's page, and `batch/documents.py` joins them.
"""

from __future__ import annotations

import io
import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from render.base.colour import WHITE
from render.draw.picture import Inset, Picture
from render.draw.viewport import Rect
from render.export.output import ExportContext
from render.export.png_stream import deflate_values
from render.export.prepress import PrintableStill, Raster, plates_setting, profile_setting
from render.export.profiles import Press
from render.schema.containers import Nullable
from render.schema.scalars import Choice
from render.schema.sections import optional_setting

if TYPE_CHECKING:
    import pikepdf

_POINTS_PER_INCH = 72
# The longest side that Acrobat accepts, in the page's units.
_LONGEST_SIDE = 14_400
# A background is light if one of its channels reaches this.
_LIGHT_LEVEL = 128


class Pdf(PrintableStill):
    """A vector PDF at its true size, with a TrimBox, a BleedBox and searchable text."""

    is_vector_format = True
    is_recorded = True

    pages: str | None = optional_setting(
        Nullable(Choice("kind of page", ("shots", "variants"))),
        None,
        "Makes one document of several pages. shots gives a page for each shot, at its last "
        "moment. variants gives a page for each variant of a sweep, in the manifest's order.",
    )
    plates = plates_setting()
    profile = profile_setting()

    def unused_settings(self) -> dict[str, str]:
        unused = super().unused_settings()
        if self.pages == "shots":
            unused["time"] = "each page shows the last moment of its shot"
        return unused

    @property
    def is_vector(self) -> bool:
        return not self.plates

    @property
    def _user_unit(self) -> int:
        """The points in one unit of the page: 1, unless the page would then be too large."""
        longest = max(self.sheet.size_with_bleed) * _POINTS_PER_INCH / self.dpi
        return math.ceil(longest / _LONGEST_SIDE)

    @property
    def _units_per_pixel(self) -> float:
        return _POINTS_PER_INCH / self.dpi / self._user_unit

    def write(self, context: ExportContext, path: Path) -> None:
        from render.export.pdf_documents import joined, save
        from render.export.pdf_inks import set_output_intent

        # The pages of each file. Each page is a document of its own until they are joined.
        pages: dict[Path, list[pikepdf.Pdf]] = {file: [] for file in self.files(path, duration=0)}
        inked: set[str] = set()
        for picture in self._pictures(context):
            if self.is_vector:
                pages[path].append(self._vector_page(picture))
                continue
            for plate in self.plate_rasters(picture, path, inked):
                pages[plate.path].append(self._plate_page(context, plate, picture))
        self.warn_of_blank_plates(inked)
        for file, documents in pages.items():
            document = joined(documents)
            if self.press:
                set_output_intent(document, self.press)
            save(document, context.recipe, file)

    def _pictures(self, context: ExportContext) -> Iterator[Picture]:
        """Yield the picture of each page."""
        if self.pages != "shots":
            yield self.picture(context)
            return
        for picture, background in context.last_pictures(self.page):
            yield self.finished(picture, background)

    def _vector_page(self, picture: Picture) -> pikepdf.Pdf:
        """Return a document whose one page holds the picture's shapes."""
        import pikepdf

        from render.draw.vector.pdf import pdf_bytes

        if self.press:
            document = self._page_in_inks(picture, self.press)
        else:
            drawn = pdf_bytes(picture, self._units_per_pixel)
            document = pikepdf.open(io.BytesIO(drawn))
        self._finish(document, picture)
        return document

    def _page_in_inks(self, picture: Picture, press: Press) -> pikepdf.Pdf:
        """Return a document whose one page holds the picture's shapes, in a press's inks."""
        import pikepdf

        from render.draw import crop_marks
        from render.draw.black_lines import with_black_lines_in
        from render.draw.vector.pdf import pdf_bytes
        from render.export.pdf_inks import LINE_BLACK, convert_to_inks
        from render.export.pdf_objects import add_in_every_ink

        if press.is_cmyk:
            picture = with_black_lines_in(picture, LINE_BLACK)
        drawn = pdf_bytes(picture, self._units_per_pixel, press)
        document = pikepdf.open(io.BytesIO(drawn))
        convert_to_inks(document, press, _is_on_light_paper(picture))
        if self.crop_marks and press.is_cmyk:
            marks = crop_marks.marks(self.page, with_targets=False)
            add_in_every_ink(document, document.pages[0], marks, self._units_per_pixel)
        return document

    def _plate_page(self, context: ExportContext, plate: Raster, picture: Picture) -> pikepdf.Pdf:
        """Return a document whose one page is filled by one plate of the picture."""
        from render.export.pdf_objects import add_plate, blank_document

        width, height = self.sheet.whole.size
        document = blank_document(width * self._units_per_pixel, height * self._units_per_pixel)
        encode = partial(deflate_values, has_effects=picture.has_effects)
        strips = self.encoded_strips(context, plate, encode)
        add_plate(document, document.pages[0], strips, (width, height))
        self._finish(document, picture)
        return document

    def _finish(self, document: pikepdf.Pdf, picture: Picture) -> None:
        """Add the searchable text and the page boxes to a document of one page."""
        from pikepdf import Array

        from render.export.pdf_objects import add_searchable_text

        def box(rect: Rect) -> Array:
            edges = (rect.left, rect.top, rect.right, rect.bottom)
            return Array([float(edge * self._units_per_pixel) for edge in edges])

        page = document.pages[0]
        add_searchable_text(document, page, picture, self._units_per_pixel)
        if self._user_unit > 1:
            page.obj.UserUnit = self._user_unit
        trimmed = self.sheet.trimmed
        bleed_box = box(trimmed.grown(self.page.bleed)) if self.crop_marks else page.mediabox
        page.obj.BleedBox = bleed_box
        page.obj.TrimBox = box(trimmed)


def _is_on_light_paper(picture: Picture) -> bool:
    """Return whether the background is light, and so is that of every inset."""
    shapes = (shape for group in picture.groups for shape in group.shapes)
    insets = (shape.picture for shape in shapes if isinstance(shape, Inset))
    is_light = max(picture.background.over(WHITE)[:3]) >= _LIGHT_LEVEL
    return is_light and all(map(_is_on_light_paper, insets))
