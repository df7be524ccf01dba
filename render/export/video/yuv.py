"""Frames as BT.709 4:2:0, in which each 2 × 2 block of pixels shares one chroma.

Nearly all of a red's light is in its chroma, so a plain mean with the ground beside it turns a thin
red line dull. Here a red pixel counts up to three times in its block's mean.

Video has fewer levels than sRGB, and rounding to them cuts a dark gradient into bands of changing
hue. Frames with gradients are rounded by an ordered dither, which holds still.

All the arithmetic is exact, so numpy and the kernel give the same bytes.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import chain

from render.base.cache import Once
from render.base.jit import plain_array, run_compiled
from render.base.lazy import Array, np
from render.base.resources import in_threads
from render.draw.pixels import Indexed, Pixels, Words, bayer, from_words, to_words
from render.export.output import EncoderHints
from render.export.video.yuv_kernel import BLUE_CHROMA, LUMA, PLAIN_WEIGHT, RED_CHROMA, convert

# With so many pixels to convert, the kernel repays its loading.
_MANY_PIXELS = 20_000_000
# So that one early change is not taken for the rule.
_FEWEST_FRAMES = 10
_BATCH = 10_000
# A block's weighted blue chroma, its red chroma and its weight share one word, this far apart.
_FIELD = 22


def planes_of(
    frames: Iterable[Pixels], count: int, encoder_hints: EncoderHints, threads: int
) -> Iterator[Array]:
    """`count` is how many frames there are. numpy converts only the blocks that change, for as
    long as that looks quicker than loading the kernel."""
    frames = iter(frames)
    changes = _Changes(encoder_hints.has_gradients)
    all_change = encoder_hints.moves_throughout or encoder_hints.only_recolours
    for done, frame in enumerate(frames):
        each = frame.size / 4 if all_change else changes.pixels / max(done, _FEWEST_FRAMES)
        if each * (count - done) > _MANY_PIXELS:
            yield from _by_threads(chain([frame], frames), encoder_hints.has_gradients, threads)
            return
        yield changes.planes(frame)


def _by_threads(frames: Iterable[Pixels], is_dithered: bool, threads: int) -> Iterator[Array]:
    def pending() -> Iterator[Once[Array]]:
        last = None
        for frame in frames:
            if frame is not last:
                planes = Once(partial(by_kernel, frame, is_dithered))
                last = frame
            yield planes

    return in_threads(lambda planes: planes(), pending(), threads)


@lru_cache(maxsize=2)
def _thresholds(width: int, is_dithered: bool) -> Array:
    """Four rows that repeat down a plane: what is added before rounding down, in 256ths."""
    if is_dithered:
        return np.ascontiguousarray(bayer(0, width))
    return np.full((4, width), 128, np.uint8)


def by_kernel(frame: Pixels, is_dithered: bool) -> Array:
    height, width, _ = frame.shape
    planes = np.empty(height * width * 3 // 2, np.uint8)
    room = np.empty((3, width), np.int32)
    words = plain_array(to_words(frame))
    run_compiled(convert, words, _thresholds(width, is_dithered), *_split(planes, width), room)
    return planes


def by_numpy(frame: Pixels, is_dithered: bool) -> Array:
    return _Changes(is_dithered).planes(frame)


def _split(planes: Array, width: int) -> tuple[Array, Array]:
    """Luma, and both chromas."""
    count = len(planes) * 2 // 3
    return planes[:count].reshape(-1, width), planes[count:].reshape(2, -1, width // 2)


class _Changes:
    """Converts each frame where it differs from the last, and counts the `pixels` that do."""

    def __init__(self, is_dithered: bool) -> None:
        self.is_dithered = is_dithered
        self.pixels = 0
        self._last: tuple[Pixels, Array] | None = None

    def planes(self, frame: Pixels) -> Array:
        height, width, _ = frame.shape
        pairs = frame.reshape(height, -1).view(np.uint64)
        if self._last is None:
            planes = np.empty(height * width * 3 // 2, np.uint8)
            blocks = np.arange(height * width // 4)
        else:
            earlier, planes = self._last
            if frame is earlier:
                return planes
            differs = pairs != earlier.reshape(height, -1).view(np.uint64)
            blocks = np.flatnonzero(differs[::2] | differs[1::2])
            planes = planes.copy()
            self.pixels += 4 * len(blocks)
        for first in range(0, len(blocks), _BATCH):
            self._convert(to_words(frame), blocks[first : first + _BATCH], planes)
        self._last = frame, planes
        return planes

    def _convert(self, words: Words, blocks: Array, planes: Array) -> None:
        width = words.shape[1]
        thresholds = _thresholds(width, self.is_dithered)
        row, column = np.divmod(blocks, width // 2)
        places = 2 * (row * width + column) + np.array([[0], [1], [width], [width + 1]])
        pixels = from_words(words.take(places.ravel()))
        luma, blue, red = _fine_levels(pixels)
        planes[places.ravel()] = (luma + thresholds.take(places.ravel() % thresholds.size)) >> 8
        means = _means(_weighted(blue, red, _weights(pixels)).reshape(4, -1).sum(axis=0))
        chroma = planes[words.size :].reshape(2, -1)
        chroma[:, blocks] = (8 * means + thresholds[row % 4, column]) >> 8


def _fine_levels(pixels: Pixels) -> tuple[Array, Array, Array]:
    """Luma in 256ths of a level, and the two chromas in 32nds."""
    matrix = np.array([LUMA, BLUE_CHROMA, RED_CHROMA], np.float32)
    sums = matrix[:, :3] @ pixels[:, :3].astype(np.float32).T
    sums += matrix[:, 3:]
    luma, blue, red = sums.astype(np.uint32)
    return luma >> 7, blue >> 10, red >> 10


def _weights(pixels: Pixels) -> Array:
    """Crimson and magenta count as red, and orange does not."""
    blue, green, red = (pixels[:, channel].astype(np.int16) for channel in range(3))
    redness = red - green - 3 * np.maximum(green - blue, 0)
    return np.asarray(PLAIN_WEIGHT + (np.maximum(redness, 0) >> 2))


def _weighted(blue: Array, red: Array, weights: Array) -> Array:
    fields = blue | red.astype(np.uint64) << _FIELD | 1 << 2 * _FIELD
    return np.asarray(fields * weights.astype(np.uint64))


def _means(sums: Array) -> Array:
    """Both chromas, from sums of weighted words."""
    fields = np.stack([sums, sums >> _FIELD], dtype=np.uint32, casting="unsafe")
    fields &= (1 << _FIELD) - 1
    # Dividing floats is several times as quick, and with so few bits never rounds up to a whole.
    weights = (sums >> 2 * _FIELD).astype(np.int32).astype(np.float32)
    return np.asarray((fields.view(np.int32).astype(np.float32) / weights).astype(np.int32))


def planes_of_tables(frames: Iterable[Indexed], threads: int) -> Iterator[Array]:
    """Converting a frame's table costs far less than converting its pixels."""

    def surveyed() -> Iterator[tuple[_Blocks, Words]]:
        blocks = None
        for table, entries in frames:
            if blocks is None or entries is not blocks.entries:
                blocks = _Blocks(entries)
            yield blocks, table

    return in_threads(lambda frame: frame[0].planes(frame[1]), surveyed(), min(threads, 2))


class _Blocks:
    """Only those that show more than one entry need a mean."""

    def __init__(self, entries: Array) -> None:
        corners = [entries[row::2, column::2].ravel() for row in (0, 1) for column in (0, 1)]
        self.entries = entries
        first = corners[0]
        mixed = np.flatnonzero(np.any([corner != first for corner in corners[1:]], axis=0))
        self.corners = [corner.take(mixed) for corner in corners]
        # Each block's place in the means, followed by the table.
        self.places = first + len(mixed)
        self.places[mixed] = np.arange(len(mixed))

    def planes(self, words: Words) -> Array:
        table = from_words(words)
        luma, blue, red = _fine_levels(table)
        count = self.entries.size
        planes = np.empty(count * 3 // 2, np.uint8)
        levels = ((luma + 128) >> 8).astype(np.uint8)
        levels.take(self.entries.ravel(), out=planes[:count], mode="wrap")
        weighted = _weighted(blue, red, _weights(table))
        sums = weighted.take(self.corners[0], mode="wrap")
        for corner in self.corners[1:]:
            sums += weighted.take(corner, mode="wrap")
        for plane, means, own in zip(
            planes[count:].reshape(2, -1), _means(sums), (blue, red), strict=True
        ):
            levels = ((np.concatenate([means, own]) + 16) >> 5).astype(np.uint8)
            levels.take(self.places, out=plane, mode="wrap")
        return planes
