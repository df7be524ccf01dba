from __future__ import annotations

from pathlib import Path

from render.export.output import ExportContext
from render.export.video.film import Lossy, effort_key, quality_key

# libvpx's speed, and the change of CRF that keeps the PSNR.
_EFFORTS = {
    "fast": ("-deadline realtime -cpu-used 7", -2),
    "normal": ("-cpu-used 4", 0),
    "small": ("-cpu-used 1", 2),
}


class Webm(Lossy):
    """VP9 for the web, with transparency."""

    has_sound = True

    quality = quality_key(75, "75 is VP9's CRF 20.")
    effort: str = effort_key()

    def write(self, context: ExportContext, path: Path) -> None:
        speed, crf_offset = _EFFORTS[self.effort]
        crf = min(63, max(1, round(63 - self.quality * 0.575) + crf_offset))
        threads = min(max(2, context.threads), 16)  # one alone would give other bytes
        codec = (
            f"-c:v libvpx-vp9 -b:v 0 -crf {crf} {speed} "
            f"-row-mt 1 -threads {threads} -fflags +bitexact -f webm"
        )
        pixels = "yuva420p" if self.transparent(context) else "yuv420p"
        self.encode_video(context, path, pixels, codec, "-c:a libopus -b:a 128k")
