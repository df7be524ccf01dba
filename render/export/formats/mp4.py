from __future__ import annotations

import math
from pathlib import Path
from typing import Self

from render.export.output import ExportContext
from render.export.sizes import Size
from render.export.video.film import Lossy, effort_key, frame_count, quality_key

# What level 5.1 allows, in blocks of 16 × 16 pixels.
_LEVEL_BLOCKS = 36_864
_LEVEL_BLOCKS_A_SECOND = 983_040


class Mp4(Lossy):
    """H.264 that plays everywhere: yuv420p, BT.709, ready to stream. No transparency."""

    has_alpha = False
    has_sound = True

    quality = quality_key(80, "Each ten more is about 3 dB of PSNR.")
    effort: str = effort_key("With max_bytes, normal is small.")

    def resolved(self) -> Self:
        super().resolved()
        width, height = (int(side) for side in self.page.size)
        if width % 2 or height % 2:
            even = Size.in_pixels(width + width % 2, height + height % 2)
            cause = f"an mp4 needs even sides, and {self.size.text} has an odd one"
            raise self.error("size", cause, f"use {even.text}, the nearest that works")
        return self

    def warnings(self) -> dict[str, str]:
        blocks = math.prod(math.ceil(side / 16) for side in self.page.size)
        past = "needs more than H.264's level 5.1, where most phones and players stop"
        if blocks > _LEVEL_BLOCKS:
            return {"size": f"{past}: use 3840x2160 or 2880x2880 at most, or mov for editing"}
        if blocks * self.fps > _LEVEL_BLOCKS_A_SECOND:
            return {"fps": f"at this size {past}: use {_LEVEL_BLOCKS_A_SECOND // blocks} at most"}
        return {}

    def codec(self, context: ExportContext) -> str:
        from render.export.video import x264

        # A budget of bytes is worth the wait for a better picture.
        effort = "small" if self.max_bytes and self.effort == "normal" else self.effort
        loop_frames = frame_count(context.duration, self.fps) if context.loops else 0
        options = x264.options(
            self.quality, effort, context.encoder_hints, context.threads, loop_frames
        )
        return f"{options} -movflags +faststart -f mp4"

    def write(self, context: ExportContext, path: Path) -> None:
        self.encode_video(context, path, "yuv420p", self.codec(context), "-c:a aac -b:a 160k")
