from __future__ import annotations

from pathlib import Path

from render.export.motion import Lossy, quality_key
from render.export.output import Artwork


class Webm(Lossy):
    """VP9 for the web, with transparency."""

    has_sound = True

    quality = quality_key(75, "75 is VP9's CRF 20.")

    def write(self, art: Artwork, path: Path) -> None:
        codec = (
            f"-c:v libvpx-vp9 -b:v 0 -crf {round(63 - self.quality * 0.575)} -cpu-used 4 "
            f"-row-mt 1 -threads {min(16, art.threads)} -fflags +bitexact -f webm"
        )
        pixels = "yuva420p" if self.transparent(art) else "yuv420p"
        self.encode_video(art, path, pixels, codec, "-c:a libopus -b:a 128k")
