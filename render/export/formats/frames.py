"""The format `frames`: a film as a folder of numbered PNGs, each of which holds the recipe."""

from __future__ import annotations

import os
from functools import partial
from pathlib import Path

from render.base.resources import map_in_threads
from render.export.files.ownership import is_clutter, is_our_frame
from render.export.output import LEAST_BYTES_PER_FILE, ExportContext
from render.export.png_stream import deflate, png_parts, update_recipe_crc, write_parts
from render.export.video.film import Film, frame_count


class Frames(Film):
    """A folder with one PNG for each frame, numbered from 00000.png, with transparency."""

    is_folder = True
    update_checksum = update_recipe_crc

    def least_bytes(self, duration: float, steps: int) -> float:
        return frame_count(duration, self.fps) * LEAST_BYTES_PER_FILE

    def files(self, path: Path, duration: float) -> list[Path]:
        count = frame_count(duration, self.fps)
        digits = max(5, len(str(count - 1)))
        return [path / f"{index:0{digits}d}.png" for index in range(count)]

    def conflict_at(self, path: Path, is_named: bool) -> str:
        if not os.path.exists(path):
            return ""
        if not os.path.isdir(path):
            return f"{path} is in the way, and is no earlier output"
        for entry in sorted(path.iterdir()):
            if not (is_our_frame(entry) or is_clutter(entry)):
                return (
                    f"{path} holds other files than frames that render wrote, such as {entry.name}"
                )
        return ""

    @classmethod
    def recipe_file(cls, path: Path) -> Path:
        for entry in path.glob("*.png"):
            if is_our_frame(entry) and entry.stat().st_size > 0:
                return entry
        return path / "00000.png"

    def write(self, context: ExportContext, path: Path) -> None:
        path.mkdir()
        alpha = self.is_transparent(context)
        size = self.page.whole.size
        deflated = map_in_threads(
            partial(deflate, alpha=alpha), self.frames(context), context.threads
        )
        for file, frame in zip(self.files(path, context.duration), deflated, strict=True):
            write_parts(file, png_parts(size, alpha, [frame], recipe=context.recipe))
