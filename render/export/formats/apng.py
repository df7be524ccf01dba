from __future__ import annotations

from pathlib import Path

from render.export.output import ExportContext
from render.export.png_stream import chunk, mend_recipe_chunk, recipe_chunk
from render.export.video import ffmpeg
from render.export.video.film import Film, repeat_key, size_key


class Apng(Film):
    """A lossless animated PNG, with transparency."""

    mend = mend_recipe_chunk
    fastest = 90  # browsers slow down frames of 10 ms or less

    size = size_key(600)
    repeat: bool = repeat_key()

    def write(self, context: ExportContext, path: Path) -> None:
        pixels = "rgba" if self.transparent(context) else "rgb24"
        options = f"-c:v apng -pred none -pix_fmt {pixels} -plays {0 if self.repeat else 1} -f apng"
        self.encode(context, [*options.split(), ffmpeg.file(path)])
        end = chunk(b"IEND", b"")
        with path.open("r+b") as file:
            file.seek(-len(end), 2)
            file.write(recipe_chunk(context.recipe) + end)
