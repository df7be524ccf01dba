from __future__ import annotations

from pathlib import Path

from render.export.output import Artwork
from render.export.still import Still
from render.version import VERSION

_POINTS_AN_INCH = 72


class Pdf(Still):
    """Vectors at true size, with a TrimBox and a BleedBox."""

    vector = True

    def write(self, art: Artwork, path: Path) -> None:
        import io

        import pypdf
        from pypdf.generic import DecodedStreamObject, NameObject, RectangleObject

        from render.draw.pdf import pdf_bytes

        points = _POINTS_AN_INCH / self.dpi
        width, height, bleed = (length * points for length in self.page)
        drawn = pypdf.PdfReader(io.BytesIO(pdf_bytes(self.picture(art), points)))
        # Only the page is taken over, so cairo's creation date cannot make two files differ.
        writer = pypdf.PdfWriter()
        writer.pdf_header = "%PDF-1.4"
        page = writer.add_page(drawn.pages[0])
        page.bleedbox = page.mediabox
        page.trimbox = RectangleObject((bleed, bleed, bleed + width, bleed + height))
        writer.metadata = {"/Creator": f"knight-render {VERSION}"}
        recipe = DecodedStreamObject()
        recipe.set_data(art.recipe.encode())
        writer.root_object[NameObject("/KnightRenderRecipe")] = writer._add_object(recipe)
        writer.write(path)
