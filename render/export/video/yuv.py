"""Converts frames to BT.709 YUV 4:2:0, the colour space of most video.

Every pixel has its own brightness (luma), but each 2 × 2 block of pixels has only one colour (a
blue chroma and a red chroma). A converted frame is one flat array of bytes, called `planes`: all
the luma, then all the blue chroma, then all the red chroma.

This conversion differs from ffmpeg's in two ways. First, nearly all the light of a red is in its
chroma, so a plain mean with the background beside it makes a thin red line dull. Here a red pixel
counts up to three times in its block's mean. Second, video has fewer levels than sRGB, and rounding
to them cuts a dark gradient into bands of changing hue. Here a film with gradients is rounded with
an ordered dither, which holds still from frame to frame.

There are three ways to convert. All the arithmetic is exact, so they give the same bytes.

- The compiled kernel in `yuv_kernel.py` is the quickest for each pixel, but it must load numba.
- numpy converts only the blocks that changed since the last frame. This spares a short or mostly
  still film from loading numba, which would take longer than all its conversion.
- For indexed frames, numpy converts the colour table, and looks up each pixel in the result.

The last two have their arithmetic in common, so the second adds only `_IncrementalConverter`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import chain

from render.base.cache import Once
from render.base.jit import contiguous_array, run_compiled
from render.base.lazy import Array, np
from render.base.resources import map_in_threads
from render.draw.pixels import Indexed, Pixels, Words, bayer, from_words, to_words
from render.export.output import EncoderHints
from render.export.video.yuv_kernel import BASE_WEIGHT, BLUE_CHROMA, LUMA, RED_CHROMA, convert

# With more pixels than this left to convert, the kernel repays the time that it takes to load.
_PIXELS_WORTH_COMPILING = 20_000_000
# The rate of change is averaged over at least this many frames, so that one large change early in
# a film is not taken to be typical.
_FEWEST_FRAMES_AVERAGED = 10
_BLOCKS_AT_ONCE = 10_000
# A weighted blue chroma, a weighted red chroma and their weight are packed in one 64-bit word, this
# many bits apart, so that one addition sums all three.
_FIELD_BITS = 22


def planes_of(
    frames: Iterable[Pixels], count: int, encoder_hints: EncoderHints, threads: int
) -> Iterator[Array]:
    """Convert `count` frames with even sides, by whichever way looks quicker.

    It starts with numpy, and changes to the kernel as soon as the work left seems to repay that.
    """
    frames = iter(frames)
    is_dithered = encoder_hints.has_gradients
    converter = _IncrementalConverter(is_dithered)
    every_pixel_changes = encoder_hints.moves_throughout or encoder_hints.only_recolours
    for done, frame in enumerate(frames):
        if every_pixel_changes:
            pixels_per_frame = frame.size / 4
        else:
            pixels_per_frame = converter.changed_pixels / max(done, _FEWEST_FRAMES_AVERAGED)
        if pixels_per_frame * (count - done) > _PIXELS_WORTH_COMPILING:
            yield from _convert_on_threads(chain([frame], frames), is_dithered, threads)
            return
        yield converter.convert(frame)


@lru_cache(maxsize=2)
def _rounding_offsets(width: int, is_dithered: bool) -> Array:
    """Return what is added before rounding down, in 256ths: 4 rows, which repeat down a plane."""
    if is_dithered:
        return np.ascontiguousarray(bayer(0, width))
    return np.full((4, width), 128, np.uint8)


# With the kernel


def _convert_on_threads(
    frames: Iterable[Pixels], is_dithered: bool, threads: int
) -> Iterator[Array]:
    """Convert frames with the kernel. A frame that repeats is converted only once."""

    def conversions() -> Iterator[Once[Array]]:
        previous = None
        for frame in frames:
            if frame is not previous:
                conversion = Once(partial(by_kernel, frame, is_dithered))
                previous = frame
            yield conversion

    return map_in_threads(lambda conversion: conversion(), conversions(), threads)


def by_kernel(frame: Pixels, is_dithered: bool) -> Array:
    """Convert one frame with the compiled kernel."""
    height, width, _ = frame.shape
    area = height * width
    planes = np.empty(area * 3 // 2, np.uint8)
    luma = planes[:area].reshape(-1, width)
    chroma = planes[area:].reshape(2, -1, width // 2)
    scratch = np.empty((3, width), np.int32)
    words = contiguous_array(to_words(frame))
    run_compiled(convert, words, _rounding_offsets(width, is_dithered), luma, chroma, scratch)
    return planes


# With numpy


class _IncrementalConverter:
    """Converts each frame only in the 2 × 2 blocks where it differs from the one before."""

    def __init__(self, is_dithered: bool) -> None:
        self._is_dithered = is_dithered
        # How many pixels have been converted since the first frame.
        self.changed_pixels = 0
        # The previous frame and its planes.
        self._previous: tuple[Pixels, Array] | None = None

    def convert(self, frame: Pixels) -> Array:
        """Return the planes of the next frame."""
        height, width, _ = frame.shape
        if self._previous is None:
            planes = np.empty(height * width * 3 // 2, np.uint8)
            blocks = np.arange(height * width // 4)
        else:
            previous_frame, planes = self._previous
            if frame is previous_frame:
                return planes
            blocks = _changed_blocks(previous_frame, frame)
            planes = planes.copy()
            self.changed_pixels += 4 * len(blocks)
        for start in range(0, len(blocks), _BLOCKS_AT_ONCE):
            self._convert_blocks(to_words(frame), blocks[start : start + _BLOCKS_AT_ONCE], planes)
        self._previous = frame, planes
        return planes

    def _convert_blocks(self, words: Words, blocks: Array, planes: Array) -> None:
        """Convert the blocks with these flat indices, and store the result in `planes`."""
        width = words.shape[1]
        offsets = _rounding_offsets(width, self._is_dithered)
        row, column = np.divmod(blocks, width // 2)
        top_left = 2 * (row * width + column)
        # The flat index of every pixel: all the top left corners, then the top right, and so on.
        indices = (top_left + np.array([[0], [1], [width], [width + 1]])).ravel()
        pixels = from_words(words.take(indices))
        luma, blue, red = _unrounded_yuv(pixels)
        planes[indices] = (luma + offsets.take(indices % offsets.size)) >> 8
        packed = _pack_weighted(blue, red, _chroma_weights(pixels))
        means = _mean_chromas(packed.reshape(4, -1).sum(axis=0))
        chroma = planes[words.size :].reshape(2, -1)
        chroma[:, blocks] = (8 * means + offsets[row % 4, column]) >> 8


def _changed_blocks(before: Pixels, after: Pixels) -> Array:
    """Return the flat indices of the 2 × 2 blocks in which two frames differ."""
    height = len(after)
    # Each 64-bit word is two neighbouring pixels, which make one row of a block.
    old, new = (frame.reshape(height, -1).view(np.uint64) for frame in (before, after))
    differs = old != new
    return np.flatnonzero(differs[::2] | differs[1::2])


def _unrounded_yuv(pixels: Pixels) -> tuple[Array, Array, Array]:
    """Convert n × BGRA to luma, in 256ths of a level, and blue and red chroma, in 32nds."""
    matrix = np.array([LUMA, BLUE_CHROMA, RED_CHROMA], np.float32)
    # Converting the unused alpha too is quicker than stepping over it.
    sums = matrix[:, :3] @ pixels.astype(np.float32)[:, :3].T
    sums += matrix[:, 3:]
    luma, blue, red = sums.astype(np.uint32)
    return luma >> 7, blue >> 10, red >> 10


def _chroma_weights(pixels: Pixels) -> Array:
    """Return each pixel's weight in its block's mean, which grows with its redness.

    Crimson and magenta count as red, but orange does not.
    """
    blue, green, red = (pixels[:, channel].astype(np.int16) for channel in range(3))
    redness = red - green - 3 * np.maximum(green - blue, 0)
    return np.asarray(BASE_WEIGHT + (np.maximum(redness, 0) >> 2))


def _pack_weighted(blue: Array, red: Array, weights: Array) -> Array:
    """Return a 64-bit word for each pixel, holding weight × blue, weight × red and the weight."""
    fields = blue | (red.astype(np.uint64) << _FIELD_BITS) | (1 << (2 * _FIELD_BITS))
    return np.asarray(fields * weights.astype(np.uint64))


def _mean_chromas(sums: Array) -> Array:
    """Return 2 × n mean blue and red chromas, in 32nds, from n sums of packed words."""
    chromas = np.stack([sums, sums >> _FIELD_BITS], dtype=np.uint32, casting="unsafe")
    chromas &= (1 << _FIELD_BITS) - 1
    weights = (sums >> (2 * _FIELD_BITS)).astype(np.int32).astype(np.float32)
    # Floats divide several times as fast as integers. With so few bits, a quotient is never
    # rounded up to the next whole number, so the result is still exact.
    quotients = chromas.view(np.int32).astype(np.float32) / weights
    return np.asarray(quotients.astype(np.int32))


# From colour tables


def planes_of_tables(frames: Iterable[Indexed], threads: int) -> Iterator[Array]:
    """Convert indexed frames, without dither. A table costs far less to convert than its pixels."""

    def conversions() -> Iterator[partial[Array]]:
        converter = None
        for table, entries in frames:
            if converter is None or entries is not converter.entries:
                converter = _TableConverter(entries)
            yield partial(converter.convert, table)

    return map_in_threads(lambda conversion: conversion(), conversions(), min(threads, 2))


class _TableConverter:
    """Converts frames whose pixels always show the same `entries` of a changing colour table.

    A frame is made of 2 × 2 blocks, and each row of a block is a pair of pixels. The same few
    blocks and pairs occur again and again. So the luma is found once for each distinct pair, and
    the chroma once for each distinct block, and the planes are filled by looking those up.
    """

    def __init__(self, entries: Array) -> None:
        self.entries = entries
        self._pairs, self._pair_indices = _distinct_pairs(entries[:, ::2], entries[:, 1::2])
        blocks, self._block_indices = _distinct_pairs(
            self._pair_indices[::2], self._pair_indices[1::2]
        )
        # The entries of the distinct blocks, with a row for each of the four corners.
        self._corners = np.ascontiguousarray(self._pairs[blocks].reshape(-1, 4).T)

    def convert(self, table: Words) -> Array:
        """Return the planes of the frame that has this colour table."""
        colours = from_words(table)
        luma, blue, red = _unrounded_yuv(colours)
        area = self.entries.size
        planes = np.empty(area * 3 // 2, np.uint8)

        # Each pair's two bytes are moved as one 16-bit word. No index is out of range, and "wrap"
        # only spares numpy from buffering its output.
        levels = ((luma + 128) >> 8).astype(np.uint8)
        pair_levels = levels.take(self._pairs, mode="wrap").view(np.uint16)
        luma_plane = planes[:area].view(np.uint16)
        pair_levels.take(self._pair_indices.ravel(), out=luma_plane, mode="wrap")

        packed = _pack_weighted(blue, red, _chroma_weights(colours))
        means = _mean_chromas(packed.take(self._corners, mode="wrap").sum(axis=0))
        chromas = ((means + 16) >> 5).astype(np.uint8)
        for plane, block_levels in zip(planes[area:].reshape(2, -1), chromas, strict=True):
            block_levels.take(self._block_indices.ravel(), out=plane, mode="wrap")
        return planes


def _distinct_pairs(firsts: Array, seconds: Array) -> tuple[Array, Array]:
    """Return the n × 2 distinct pairs in two arrays of indices, and which one is at each place."""
    base = int(seconds.max()) + 1
    codes = firsts * base + seconds
    # With so many repeats, this is several times as fast as `np.unique` with `return_inverse`.
    ordered = np.sort(codes, axis=None)
    distinct = ordered[np.diff(ordered, prepend=-1) != 0]
    return np.stack(np.divmod(distinct, base), axis=1), np.searchsorted(distinct, codes)
