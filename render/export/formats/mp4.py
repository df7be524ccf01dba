from __future__ import annotations

import math
from pathlib import Path
from typing import Self

from render.export.measures import Size
from render.export.motion import Lossy, quality_key
from render.export.output import Artwork

# What level 5.1 allows, in blocks of 16 × 16 pixels.
_LEVEL_BLOCKS = 36_864
_LEVEL_BLOCKS_A_SECOND = 983_040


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

    def doubts(self) -> dict[str, str]:
        blocks = math.prod(math.ceil(side / 16) for side in self.page.size)
        past = "needs more than H.264's level 5.1, where most phones and players stop"
        if blocks > _LEVEL_BLOCKS:
            return {"size": f"{past}: use 3840x2160 or 2880x2880 at most, or mov for editing"}
        if blocks * self.fps > _LEVEL_BLOCKS_A_SECOND:
            return {"fps": f"at this size {past}: use {_LEVEL_BLOCKS_A_SECOND // blocks} at most"}
        return {}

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
