from __future__ import annotations

from pathlib import Path

from render.export import ffmpeg
from render.export.measures import nearest
from render.export.motion import Lossy, fps_key, frame_count, quality_key, repeat_key, size_key
from render.export.output import Artwork
from render.export.recipe import Framing

_SUB_BLOCKS = Framing(piece=255, gap=1)
_SHORTEST_DELAY = 2  # hundredths of a second; browsers slow down anything quicker


class Gif(Lossy):
    """One palette for all frames, so that colours do not flicker."""

    framing = _SUB_BLOCKS
    fastest = 100 / _SHORTEST_DELAY
    fair_quality = 50

    size = size_key(600)
    fps = fps_key(25)
    quality = quality_key(100, "100 is 256 colours, and 50 is 32.")
    repeat: bool = repeat_key()

    @property
    def colours(self) -> int:
        return nearest(2 ** (2 + 6 * self.quality / 100))

    @property
    def fidelity(self) -> str:
        return f"{self.colours} colours"

    def write(self, art: Artwork, path: Path) -> None:
        # In a single pass, ffmpeg would hold every frame until the palette was known.
        palette = ffmpeg.file(path.with_name("palette.png"))
        gather = f"-vf palettegen=max_colors={self.colours} -f image2 -update 1"
        self.encode(art, [*gather.split(), palette], lap=0, laps=2)
        before_last = nearest((frame_count(art.duration, self.fps) - 1) * 100 / self.fps)
        last_delay = min(65_535, max(_SHORTEST_DELAY, nearest(art.duration * 100) - before_last))
        apply = (
            f"-filter_complex_threads {art.threads} -lavfi paletteuse=dither=none "
            f"-loop {0 if self.repeat else -1} -final_delay {last_delay} -f gif"
        )
        inputs = ["-f", "png_pipe", "-i", palette]
        self.encode(art, [*inputs, *apply.split(), ffmpeg.file(path)], lap=1, laps=2)
        comment = b"".join(bytes([len(p)]) + p for p in _SUB_BLOCKS.pieces(art.recipe))
        with path.open("r+b") as file:
            file.seek(-1, 2)
            file.write(b"\x21\xfe" + comment + b"\0;")
