"""The format `gif`, and the matching of colours to its palette.

A GIF is made in two passes, because holding every frame until the palette is known would take too
much memory. The first pass samples all the frames, and ffmpeg's `palettegen` chooses a palette from
the sample. The second draws the frames again, matches each pixel to the palette, and streams the
indices to ffmpeg. Frames that are only small tables of colours are kept, and not drawn again.
"""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from render.base.colour import Colour
from render.base.lazy import Array, np
from render.base.progress import listener
from render.draw.pixels import Indexed, bayer, from_words, to_words, unpremultiply
from render.export.output import ExportContext, quality_setting
from render.export.recipe import Chunking
from render.export.sizes import round_half_up
from render.export.video.film import (
    LossyFilm,
    fps_setting,
    frame_count,
    repeat_setting,
    size_setting,
)

# A comment is stored in sub-blocks of up to 255 bytes, each after one byte that gives its length.
_SUB_BLOCKS = Chunking(piece=255, gap=1)
_COMMENT_EXTENSION = b"\x21\xfe"
_BLOCK_TERMINATOR = b"\0"
_TRAILER = b";"
# Delays are in hundredths of a second. Browsers slow down any frame that is shorter than this.
_SHORTEST_DELAY = 2
_LONGEST_DELAY = 65_535

# The palette's last entry is kept for transparent pixels.
_TRANSPARENT_INDEX = 255
# About how many pixels of the whole film the palette is chosen from.
_SAMPLED_PIXELS = 600_000
# A prime, by which the sampled pixels shift from one frame to the next.
_SAMPLE_SHIFT = 7919
# A palette entry within this many levels of the background, summed over the channels, becomes it.
_BACKGROUND_TOLERANCE = 12
# The error in alpha that is accepted without dither, as a fraction of the total alpha. The edges
# of a line three pixels wide come to about 0.2.
_BEARABLE_ALPHA_ERROR = 0.3
_COLOURS_MATCHED_AT_ONCE = 2048
# The most memory for the frames that are kept between the passes.
_KEPT_BYTES = 40_000_000


class Gif(LossyFilm):
    """An animated GIF. All its frames use one palette, so that colours do not flicker."""

    chunking = _SUB_BLOCKS
    max_fps = 100 / _SHORTEST_DELAY
    fair_quality = 50

    size = size_setting(600)
    fps = fps_setting(25)
    quality = quality_setting(100, "100 gives 256 colours, and 50 gives 32.")
    repeat: bool = repeat_setting()

    @property
    def colour_count(self) -> int:
        """The number of colours in the palette, from 4 to 256."""
        return round_half_up(2 ** (2 + 6 * self.quality / 100))

    @property
    def quality_text(self) -> str:
        return f"{self.colour_count} colours"

    def write(self, context: ExportContext, path: Path) -> None:
        from render.export.video import ffmpeg

        store = _FrameStore()
        first_pass = self.with_progress(context, store.keep(self._draw(context)), 0, passes=2)
        palette, alpha_counts = self._choose_palette(context, first_pass, path.with_name("palette"))
        thresholds = self._alpha_thresholds(alpha_counts)
        quantiser = _Quantiser(palette, self.is_transparent(context), thresholds)
        loop = 0 if self.repeat else -1
        options = f"-loop {loop} -final_delay {self._last_delay(context.duration)} -f gif".split()
        second_pass = self.with_progress(context, store.frames or self._draw(context), 1, passes=2)
        frames = map(quantiser.quantise, second_pass)
        ffmpeg.encode([*self.source(context, "pal8"), *options, ffmpeg.file_argument(path)], frames)
        _append_comment(path, context.recipe)

    def _draw(self, context: ExportContext) -> Iterator[Array | Indexed]:
        """Draw the frames, as tables of colours if that is possible."""
        return context.indexed_frames(self.page, self.fps) or context.frames(self.page, self.fps)

    def _last_delay(self, duration: float) -> int:
        """Return the delay for the last frame that makes the GIF last `duration` seconds."""
        last_start = round_half_up((frame_count(duration, self.fps) - 1) * 100 / self.fps)
        remaining = round_half_up(duration * 100) - last_start
        return min(_LONGEST_DELAY, max(_SHORTEST_DELAY, remaining))

    def _alpha_thresholds(self, alpha_counts: Array) -> Array | int:
        """Return the alpha below which a pixel is transparent: one value, or one for each pixel.

        A GIF's pixels are opaque or fully transparent. Soft edges look best when they are cut at
        half way, but a translucent shape would then vanish or turn solid, so that needs dither.
        """
        levels = np.arange(256)
        errors = np.minimum(levels, 255 - levels)
        if alpha_counts @ errors <= _BEARABLE_ALPHA_ERROR * (alpha_counts @ levels):
            return 128
        listener().warn(
            "a gif has no partial transparency, so it is dithered: webp and apng would keep it"
        )
        # Bayer's ordered dither holds still from frame to frame, and so it compresses well.
        width, height = self.page.whole.size
        return np.asarray(bayer(0, width)[np.arange(height) % 4].ravel())

    def _choose_palette(
        self, context: ExportContext, frames: Iterable[Array | Indexed], scratch: Path
    ) -> tuple[Array, Array]:
        """Choose a palette from an equal sample of every frame.

        Return the palette, as 256 × RGBA, and how many sampled pixels have each of the 256 alphas.
        """
        from render.export.video import ffmpeg

        width, height = self.page.whole.size
        area = width * height
        wanted_per_frame = max(2000, _SAMPLED_PIXELS // frame_count(context.duration, self.fps))
        stride = max(1, area // wanted_per_frame)
        while math.gcd(stride, width) > 1:  # Otherwise whole columns would never be sampled.
            stride += 1
        count = max(1, area // stride)
        alpha_counts = np.zeros(256, np.int64)

        def samples() -> Iterator[Array]:
            for number, frame in enumerate(frames):
                shift = number * _SAMPLE_SHIFT % min(stride, area)
                rgba = _pixels_at(frame, np.arange(count) * stride + shift)
                alpha_counts[:] += np.bincount(rgba[:, 3], minlength=256)
                # ffmpeg would ignore every colour that is less than half opaque.
                rgba[rgba[:, 3] >= 16, 3] = 255
                yield rgba

        options = (
            f"-f rawvideo -pix_fmt rgba -s {count}x1 -i pipe:0 "
            f"-vf palettegen=max_colors={self.colour_count} -pix_fmt rgba -f rawvideo"
        )
        ffmpeg.encode([*options.split(), ffmpeg.file_argument(scratch)], samples())
        palette = np.fromfile(scratch, np.uint8).reshape(256, 4)
        palette[:, 3] = 255
        palette[_TRANSPARENT_INDEX] = 0
        if context.background.opaque:
            _make_background_exact(palette, context.background)
        return palette, alpha_counts


class _FrameStore:
    """Keeps all of a film's frames if they are indexed and fit in `_KEPT_BYTES`, or else none."""

    def __init__(self) -> None:
        self.frames: list[Array | Indexed] = []

    def keep(self, frames: Iterable[Array | Indexed]) -> Iterator[Array | Indexed]:
        """Yield the frames, and keep them on the way."""
        room: float = _KEPT_BYTES
        entries = None
        for frame in frames:
            if isinstance(frame, Indexed):
                room -= frame.table.nbytes
                if frame.entries is not entries:  # Usually, one array serves every frame.
                    entries = frame.entries
                    room -= entries.nbytes
            else:
                room = -math.inf
            if room >= 0:
                self.frames.append(frame)
            else:
                self.frames.clear()
            yield frame


def _pixels_at(frame: Array | Indexed, indices: Array) -> Array:
    """Return some pixels of a flattened frame, as n × RGBA that is not premultiplied."""
    if isinstance(frame, Indexed):
        words = frame.table.take(frame.entries.take(indices))
    else:
        words = to_words(frame).take(indices)
    return unpremultiply(from_words(words), alpha=True)


def _make_background_exact(palette: Array, background: Colour) -> None:
    """Replace the palette's nearest entry with the background colour, if it is near enough."""
    distances = np.abs(palette[:_TRANSPARENT_INDEX].astype(int) - background).sum(axis=1)
    if distances.min() <= _BACKGROUND_TOLERANCE:
        palette[distances.argmin()] = background


def _append_comment(path: Path, text: str) -> None:
    """Insert a comment at the end of a GIF, before its trailer."""
    sub_blocks = b"".join(bytes([len(piece)]) + piece for piece in _SUB_BLOCKS.split(text))
    with path.open("r+b") as file:
        file.seek(-len(_TRAILER), os.SEEK_END)
        file.write(_COMMENT_EXTENSION + sub_blocks + _BLOCK_TERMINATOR + _TRAILER)


class _Quantiser:
    """Converts frames to indices of the nearest colours in a palette of 256 × RGBA.

    A film repeats its colours, so each colour is matched once and then remembered. In a transparent
    film, a pixel is transparent where its alpha is below `thresholds`.
    """

    def __init__(self, palette: Array, is_transparent: bool, thresholds: Array | int) -> None:
        self._thresholds = thresholds
        self._is_transparent = is_transparent
        self._palette_bgra = palette[:, [2, 1, 0, 3]].ravel()
        # The squared distance from a colour c to an entry p is |c|² − 2 c·p + |p|². The first term
        # is the same for every entry, so one matrix product is enough to find the nearest: that of
        # the colours, each with a fourth channel of 1, and a column (−2p, |p|²) for each entry.
        bgr = palette[:_TRANSPARENT_INDEX, 2::-1].astype(np.float32)
        self._distance_matrix = np.vstack([-2 * bgr.T, (bgr * bgr).sum(axis=1)])
        # For each 24-bit colour, 1 + its index, or 0 until it is seen. The parts of this table that
        # are never written take no memory.
        self._matches = np.zeros(2**24, np.uint8)

    def quantise(self, frame: Array | Indexed) -> Array:
        """Return a frame in ffmpeg's `pal8` format: an index for each pixel, then the palette."""
        if not isinstance(frame, Indexed):
            indices = self._indices_of(to_words(frame).ravel())
        elif self._is_transparent:  # The threshold may be different for each pixel.
            indices = self._indices_of(frame.table.take(frame.entries.ravel()))
        else:
            indices = self._indices_of(frame.table).take(frame.entries.ravel(), mode="wrap")
        return np.concatenate([indices, self._palette_bgra])

    def _indices_of(self, words: Array) -> Array:
        """Return the palette index for each premultiplied 32-bit pixel."""
        if self._is_transparent:
            rgba = unpremultiply(from_words(words), alpha=True)
            words = to_words(rgba.take([2, 1, 0, 3], axis=1))
        colours = np.bitwise_and(words, 0xFFFFFF, dtype=np.intp)
        indices = self._matches.take(colours, mode="wrap")
        unmatched = np.flatnonzero(indices == 0)
        if len(unmatched):
            new_colours = colours.take(unmatched)
            self._match(new_colours)
            indices[unmatched] = self._matches.take(new_colours)
        indices -= 1
        if self._is_transparent:
            alphas = words >> 24
            indices[alphas < self._thresholds] = _TRANSPARENT_INDEX
        return indices

    def _match(self, colours: Array) -> None:
        """Find and remember the nearest palette entry for each 24-bit colour."""
        colours = np.sort(colours.astype(np.uint32))
        distinct = colours[np.diff(colours, append=np.uint32(2**24)) != 0]
        for start in range(0, len(distinct), _COLOURS_MATCHED_AT_ONCE):
            batch = distinct[start : start + _COLOURS_MATCHED_AT_ONCE]
            channels = from_words(batch).astype(np.float32)
            channels[:, 3] = 1
            distances = channels @ self._distance_matrix
            self._matches[batch] = 1 + distances.argmin(axis=1)
