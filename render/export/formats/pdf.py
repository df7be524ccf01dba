from __future__ import annotations

import math
from pathlib import Path

from render.export.output import Artwork
from render.export.still import Still
from render.version import VERSION

_POINTS_AN_INCH = 72
# Acrobat's limit, in the page's units.
_LONGEST_SIDE = 14_400


class Pdf(Still):
    """Vectors at true size, with a TrimBox and a BleedBox."""

    vector = True
    is_recorded = True

    def write(self, art: Artwork, path: Path) -> None:
        import io

        import pypdf
        from pypdf.generic import DecodedStreamObject, NameObject, NumberObject, RectangleObject

        from render.draw.pdf import pdf_bytes

        points = _POINTS_AN_INCH / self.dpi
        # A larger page is measured in a larger unit.
        unit = math.ceil(max(self.page.size_with_bleed) * points / _LONGEST_SIDE)
        points /= unit
        width, height, bleed = (length * points for length in (*self.page.size, self.page.bleed))
        drawn = pypdf.PdfReader(io.BytesIO(pdf_bytes(self.picture(art), points)))
        # Only the page is taken over, so cairo's creation date cannot make two files differ.
        writer = pypdf.PdfWriter()
        writer.pdf_header = "%PDF-1.4" if unit == 1 else "%PDF-1.6"
        page = writer.add_page(drawn.pages[0])
        if unit > 1:
            page[NameObject("/UserUnit")] = NumberObject(unit)
        page.bleedbox = page.mediabox
        page.trimbox = RectangleObject((bleed, bleed, bleed + width, bleed + height))
        writer.metadata = {"/Creator": f"knight-render {VERSION}"}
        recipe = DecodedStreamObject()
        recipe.set_data(art.recipe.encode())
        writer.root_object[NameObject("/KnightRenderRecipe")] = writer._add_object(recipe)
        writer.write(path)
