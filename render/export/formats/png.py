from __future__ import annotations

from pathlib import Path

from render.export.output import Artwork
from render.export.png_stream import deflate, mend_recipe_chunk, png_parts, write_parts
from render.export.still import Still


class Png(Still):
    """Lossless sRGB, with alpha when the background is transparent. Any size."""

    mend = mend_recipe_chunk

    def write(self, art: Artwork, path: Path) -> None:
        picture = self.picture(art)
        alpha = not picture.background.opaque
        strips = self.strips(art, picture, lambda pixels: deflate(pixels, alpha))
        write_parts(path, png_parts(self.page.whole.size, alpha, strips, self.dpi, art.recipe))
