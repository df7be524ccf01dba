from __future__ import annotations

from functools import partial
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
        is_soft = any(group.effects for group in picture.groups)
        strips = self.strips(art, picture, partial(deflate, alpha=alpha, is_soft=is_soft))
        write_parts(path, png_parts(self.page.whole.size, alpha, strips, self.dpi, art.recipe))
