from __future__ import annotations

from pathlib import Path

from render.export.motion import Motion, frame_count
from render.export.output import Artwork
from render.export.png_stream import deflate, mend_recipe_chunk, png_parts, write_parts
from render.export.recipe import seal
from render.machine import in_threads

_BYTES_A_FILE = 4096


class Frames(Motion):
    """A folder of PNGs, numbered from 00000.png, with transparency."""

    is_folder = True

    def least_bytes(self, duration: float, steps: int) -> float:
        return frame_count(duration, self.fps) * _BYTES_A_FILE

    def _names(self, count: int) -> list[str]:
        return [f"{index:0{max(5, len(str(count - 1)))}d}.png" for index in range(count)]

    def produce(self, art: Artwork, path: Path) -> None:
        path.mkdir()
        alpha = self.transparent(art)
        size = self.page.whole.size
        deflated = in_threads(lambda frame: deflate(frame, alpha), self.frames(art), art.threads)
        for name, frame in zip(
            self._names(frame_count(art.duration, self.fps)), deflated, strict=True
        ):
            write_parts(path / name, png_parts(size, alpha, [frame], recipe=art.recipe))
            seal(path / name, mend_recipe_chunk)

    def whole_recipe(self, path: Path, duration: float) -> str | None:
        names = self._names(frame_count(duration, self.fps))
        recipes = {super(Frames, self).whole_recipe(path / name, duration) for name in names}
        return recipes.pop() if len(recipes) == 1 else None
