from __future__ import annotations

from pathlib import Path

from render.export.output import ExportContext
from render.export.sizes import nearest
from render.export.video import ffmpeg
from render.export.video.film import Lossy, frame_count, quality_key, repeat_key, size_key


class Webp(Lossy):
    """An animated image in full colour, with transparency."""

    fastest = 90  # browsers slow down frames of 10 ms or less

    size = size_key(600)
    quality = quality_key(90, "100 is lossless.")
    repeat: bool = repeat_key()

    def write(self, context: ExportContext, path: Path) -> None:
        options = (
            f"-c:v libwebp_anim -pix_fmt bgra -lossless {int(self.quality == 100)} "
            f"-quality {50 if self.quality == 100 else self.quality} "
            f"-loop {0 if self.repeat else 1} -enc_time_base 1/1000 -f webp"
        )
        self.encode(context, [*options.split(), ffmpeg.file(path)])
        length = nearest(frame_count(context.duration, self.fps) * 1000 / self.fps)
        _finish(path, length, context.recipe.encode())


def _finish(path: Path, milliseconds: int, recipe: bytes) -> None:
    """Add the recipe, and give the last frame the time left: the encoder only guesses at it."""
    with path.open("r+b") as file:
        at = 12
        end = file.seek(0, 2)
        delays = {}
        while at < end:
            file.seek(at)
            header = file.read(23)
            if header.startswith(b"ANMF"):
                delays[at + 20] = int.from_bytes(header[20:], "little")
            size = int.from_bytes(header[4:8], "little")
            at += 8 + size + size % 2
        if delays:
            file.seek(delays.popitem()[0])
            file.write(
                min(2**24 - 1, max(1, milliseconds - sum(delays.values()))).to_bytes(3, "little")
            )
        file.seek(end)
        file.write(b"RCPE" + len(recipe).to_bytes(4, "little") + recipe + bytes(len(recipe) % 2))
        size = file.tell() - 8
        file.seek(4)
        file.write(size.to_bytes(4, "little"))
