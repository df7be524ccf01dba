from __future__ import annotations

from pathlib import Path
from typing import Self

from render.export.measures import Size
from render.export.motion import Lossy, quality_key
from render.export.output import Artwork


class Mp4(Lossy):
    """H.264 that plays everywhere: yuv420p, BT.709, ready to stream. No transparency."""

    has_alpha = False

    quality = quality_key(80, "80 is x264's CRF 19.")

    def resolved(self) -> Self:
        super().resolved()
        width, height = (int(side) for side in self.page.size)
        if width % 2 or height % 2:
            even = Size.in_pixels(width + width % 2, height + height % 2)
            cause = f"an mp4 needs even sides, and {self.size.text} has an odd one"
            raise self.error("size", cause, f"use {even.text}, the nearest that works")
        return self

    def codec(self, threads: int) -> str:
        crf = 51 - self.quality * 0.4
        # On flat art, the quickest preset with these two tools looks as good as slower ones, in a
        # larger file. A budget of bytes is worth the wait for a smaller one.
        effort = "medium" if self.max_bytes else "ultrafast -x264-params deblock=1:aq-mode=1"
        threads = threads * 3 // 2  # as x264 itself would choose for that many cores
        return (
            f"-c:v libx264 -preset {effort} -crf {crf:.1f} -threads {threads} -movflags +faststart"
        )

    def write(self, art: Artwork, path: Path) -> None:
        self.encode_video(art, path, "yuv420p", self.codec(art.threads) + " -f mp4")
