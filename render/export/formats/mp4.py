from __future__ import annotations

import math
from pathlib import Path
from typing import Self

from render.export.measures import Size
from render.export.motion import Lossy, frame_count, quality_key
from render.export.output import Artwork

# What level 5.1 allows, in blocks of 16 × 16 pixels.
_LEVEL_BLOCKS = 36_864
_LEVEL_BLOCKS_A_SECOND = 983_040
_SEAM_FRAMES = 8
_SEAM_BITS = 4


class Mp4(Lossy):
    """H.264 that plays everywhere: yuv420p, BT.709, ready to stream. No transparency."""

    has_alpha = False
    has_sound = True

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

    def codec(self, threads: int, loop_frames: int = 0) -> str:
        """`loop_frames` is the length of a film that loops."""
        crf = 51 - self.quality * 0.4
        # On flat art, the quickest preset with these two tools looks as good as slower ones, in a
        # larger file. A budget of bytes is worth the wait for a smaller one.
        preset = "ultrafast"
        settings = ["deblock=1", "aq-mode=1"]
        if self.max_bytes:
            preset = "medium"
            settings = []
        if loop_frames > 1:
            settings.append(f"zones={_seam_zones(loop_frames)}")
        threads = threads * 3 // 2  # as x264 itself would choose for that many cores
        options = f"-c:v libx264 -preset {preset} -crf {crf:.1f} -threads {threads}"
        if settings:
            options += f" -x264-params {':'.join(settings)}"
        return f"{options} -movflags +faststart"

    def write(self, art: Artwork, path: Path) -> None:
        loop_frames = frame_count(art.duration, self.fps) if art.loops else 0
        codec = self.codec(art.threads, loop_frames) + " -f mp4"
        self.encode_video(art, path, "yuv420p", codec, "-c:a aac -b:a 160k")


def _seam_zones(frames: int) -> str:
    """More bits on both sides of a loop's seam, rising gently up to it.

    Each frame inherits the errors of the one before, so they hold still and go unseen. Only at the
    seam do they all change at once, and there they must be small.
    """
    ramp = range(max(1, frames - _SEAM_FRAMES), frames)
    zones = [f"0,0,b={_SEAM_BITS}"]
    for number, frame in enumerate(ramp, 1):
        zones.append(f"{frame},{frame},b={_SEAM_BITS ** (number / len(ramp)):.2f}")
    return "/".join(zones)
