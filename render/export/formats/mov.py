from __future__ import annotations

from pathlib import Path

from render.export.output import ExportContext
from render.export.video.film import Lossy, frame_count, quality_key


class Mov(Lossy):
    """ProRes 4444 for video editors, with transparency."""

    has_sound = True
    fair_quality = 1

    quality = quality_key(92, "Sets the quantiser.")

    def least_bytes(self, duration: float, steps: int) -> float:
        frames = 0 if self.max_bytes else frame_count(duration, self.fps)
        return frames * self.page.width * self.page.height / 100

    def write(self, context: ExportContext, path: Path) -> None:
        quantiser = round(32 - self.quality * 0.31)
        codec = (
            f"-c:v prores_ks -profile:v 4444 -vendor apl0 -qscale:v {quantiser} "
            f"-threads {context.threads} -f mov"
        )
        pixels = "yuva444p10le" if self.transparent(context) else "yuv444p10le"
        self.encode_video(context, path, pixels, codec, "-c:a pcm_s16le")
