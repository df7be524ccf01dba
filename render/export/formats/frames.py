from __future__ import annotations

import os
from pathlib import Path

from render.base.resources import in_threads
from render.export.files.ownership import is_clutter, is_own_frame
from render.export.output import ExportContext
from render.export.png_stream import deflate, mend_recipe_chunk, png_parts, write_parts
from render.export.video.film import Film, frame_count

_BYTES_A_FILE = 4096


class Frames(Film):
    """A folder of PNGs, numbered from 00000.png, with transparency."""

    is_folder = True
    mend = mend_recipe_chunk

    def least_bytes(self, duration: float, steps: int) -> float:
        return frame_count(duration, self.fps) * _BYTES_A_FILE

    def files(self, path: Path, duration: float) -> list[Path]:
        count = frame_count(duration, self.fps)
        digits = max(5, len(str(count - 1)))
        return [path / f"{index:0{digits}d}.png" for index in range(count)]

    def obstacle(self, path: Path, is_named: bool) -> str:
        if not os.path.isdir(path):
            return f"{path} is in the way, and is no earlier output" if os.path.exists(path) else ""
        for entry in sorted(path.iterdir()):
            if not (is_own_frame(entry) or is_clutter(entry)):
                return (
                    f"{path} holds other files than frames that render wrote, such as {entry.name}"
                )
        return ""

    @classmethod
    def recipe_file(cls, path: Path) -> Path:
        frames = (
            entry for entry in path.glob("*.png") if is_own_frame(entry) and entry.stat().st_size
        )
        return next(frames, path / "00000.png")

    def write(self, context: ExportContext, path: Path) -> None:
        path.mkdir()
        alpha = self.transparent(context)
        deflated = in_threads(
            lambda frame: deflate(frame, alpha), self.frames(context), context.threads
        )
        for file, frame in zip(self.files(path, context.duration), deflated, strict=True):
            write_parts(
                file, png_parts(self.page.whole.size, alpha, [frame], recipe=context.recipe)
            )
