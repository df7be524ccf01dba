from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import starmap
from pathlib import Path

from render.base.lazy import Array, np
from render.base.progress import listener
from render.draw.pixels import Indexed, from_words, to_words, unpremultiply
from render.export.output import ExportContext
from render.export.recipe import Chunking
from render.export.sizes import nearest
from render.export.video import ffmpeg
from render.export.video.film import Lossy, fps_key, frame_count, quality_key, repeat_key, size_key
from render.export.video.quantiser import CLEAR, Quantiser, dither_thresholds

_SUB_BLOCKS = Chunking(piece=255, gap=1)
_SHORTEST_DELAY = 2  # hundredths of a second; browsers slow down anything quicker
_SAMPLED_PIXELS = 600_000
# As a share of all the ink. The edges of a line three pixels wide come to about 0.2.
_BEARABLE_ALPHA_ERROR = 0.3


class Gif(Lossy):
    """One palette for all frames, so that colours do not flicker."""

    chunking = _SUB_BLOCKS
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

    def write(self, context: ExportContext, path: Path) -> None:
        # The frames are drawn twice, since holding them until the palette is known costs memory.
        alphas = np.zeros(256, np.int64)
        palette = self._palette(context, path.with_name("palette"), alphas)
        quantise = Quantiser(palette, self.transparent(context), self._thresholds(alphas))
        before_last = nearest((frame_count(context.duration, self.fps) - 1) * 100 / self.fps)
        last_delay = min(
            65_535, max(_SHORTEST_DELAY, nearest(context.duration * 100) - before_last)
        )
        options = f"-loop {0 if self.repeat else -1} -final_delay {last_delay} -f gif".split()
        frames = map(quantise, self._lap(context, 1))
        ffmpeg.encode([*self.source(context, "pal8"), *options, ffmpeg.file(path)], frames)
        comment = b"".join(bytes([len(p)]) + p for p in _SUB_BLOCKS.pieces(context.recipe))
        with path.open("r+b") as file:
            file.seek(-1, 2)
            file.write(b"\x21\xfe" + comment + b"\0;")

    def _thresholds(self, alphas: Array) -> Array | int:
        """Soft edges look best cut at half way, but whole shapes would vanish or turn solid."""
        levels = np.arange(256)
        errors = np.minimum(levels, 255 - levels)
        if alphas @ errors <= _BEARABLE_ALPHA_ERROR * (alphas @ levels):
            return 128
        listener().warn(
            "a gif has no partial transparency, so it is dithered: webp and apng would keep it"
        )
        return dither_thresholds(*self.page.whole.size)

    def _lap(self, context: ExportContext, lap: int) -> Iterator[Array | Indexed]:
        frames = context.indexed_frames(self.page, self.fps) or context.frames(self.page, self.fps)
        return self.counted(context, frames, lap, laps=2)

    def _palette(self, context: ExportContext, path: Path, alphas: Array) -> Array:
        """From an equal sample of every frame, with the background kept exact.

        It also counts, in `alphas`, the sampled pixels that have each alpha.
        """
        width, height = self.page.whole.size
        each = max(2000, _SAMPLED_PIXELS // frame_count(context.duration, self.fps))
        stride = max(1, width * height // each)
        while math.gcd(stride, width) > 1:  # or whole columns would be missed
            stride += 1
        count = max(1, width * height // stride)

        def sample(number: int, frame: Array | Indexed) -> Array:
            places = np.arange(count) * stride + number * 7919 % min(stride, width * height)
            if isinstance(frame, Indexed):
                words = frame.table.take(frame.entries.take(places))
            else:
                words = to_words(frame).take(places)
            rgba = unpremultiply(from_words(words), alpha=True)
            alphas[:] += np.bincount(rgba[:, 3], minlength=256)
            # ffmpeg would pass over every colour that is under half opaque.
            rgba[rgba[:, 3] >= 16, 3] = 255
            return rgba

        options = (
            f"-f rawvideo -pix_fmt rgba -s {count}x1 -i pipe:0 "
            f"-vf palettegen=max_colors={self.colours} -pix_fmt rgba -f rawvideo"
        )
        ffmpeg.encode(
            [*options.split(), ffmpeg.file(path)], starmap(sample, enumerate(self._lap(context, 0)))
        )
        palette = np.fromfile(path, np.uint8).reshape(256, 4)
        palette[:, 3] = 255
        palette[CLEAR] = 0
        if context.background.opaque:
            misses = np.abs(palette[:CLEAR].astype(int) - context.background).sum(axis=1)
            if misses.min() <= 12:
                palette[misses.argmin()] = context.background
        return palette
