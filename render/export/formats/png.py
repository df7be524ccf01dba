from __future__ import annotations

from functools import partial
from pathlib import Path

from render.export.output import ExportContext
from render.export.png_stream import (
    deflate,
    deflate_values,
    mend_recipe_chunk,
    png_parts,
    write_parts,
)
from render.export.prepress import Printable, plates_key


class Png(Printable):
    """Lossless sRGB, with alpha when the background is transparent. Any size."""

    mend = mend_recipe_chunk

    plates = plates_key()

    def write(self, context: ExportContext, path: Path) -> None:
        picture = self.picture(context)
        alpha = not picture.background.opaque
        is_soft = picture.has_effects
        size = self.sheet.whole.size
        if not self.plates:
            strips = self.strips(context, picture, partial(deflate, alpha=alpha, is_soft=is_soft))
            write_parts(path, png_parts(size, alpha, strips, self.dpi, context.recipe))
            return
        for plate in self.rasters(picture, path):
            strips = self.encoded(context, plate, partial(deflate_values, is_soft=is_soft))
            write_parts(
                plate.path, png_parts(size, False, strips, self.dpi, context.recipe, is_grey=True)
            )
