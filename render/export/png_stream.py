"""A streaming PNG writer, which compresses strips of a picture in parallel.

Imaging libraries want the whole picture in memory before they write a PNG, and a poster may not
fit. Here each strip is deflated separately, on any thread, and ends in a sync flush, which leaves
it on a byte boundary. Such pieces can simply be joined into one zlib stream, as pigz does. The
stream's Adler-32 checksum is combined from those of the strips.

Flat art compresses best and soonest with no row filter. A picture with glow or grain does so with
the Up filter, at a lower compression level.

A margin is many rows that are all alike. With the Up filter, any band of such rows is the same run
of zeros. So that is compressed only once, and its pixels are never converted.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache, reduce
from pathlib import Path
from typing import BinaryIO

from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.draw.pixels import to_words, unpremultiply
from render.export.sizes import MM_PER_INCH

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
# The keyword that begins the text chunk which holds the recipe.
TEXT_HEADER = b"Comment\0"
SRGB_CHUNK = b"\0\0\0\1sRGB\0\xae\xce\x1c\xe9"
# Every PNG that we write opens with the signature, a header chunk of 25 bytes and the sRGB chunk.
OPENING_LENGTH = len(_SIGNATURE) + 25 + len(SRGB_CHUNK)

_NO_FILTER = 0
_UP_FILTER = 2
# The bits of a PNG's colour type.
_COLOUR_BIT = 2
_ALPHA_BIT = 4

_USUAL_LEVEL = 6
_BEST_LEVEL = 9
# The highest compression level that is worth its time for a picture with glow or grain.
_EFFECTS_LEVEL = 3
# The size of a band of repeated rows. In a smaller one, starting afresh would cost too many bytes.
_BAND_BYTES = 500_000
_ZLIB_HEADER = b"\x78\x9c"
_EMPTY_LAST_BLOCK = b"\x03\x00"
_ADLER_MODULUS = 65521


class Deflated(NamedTuple):
    """One compressed strip of a picture."""

    # Raw deflate blocks, with no zlib header or checksum.
    data: bytes
    # The Adler-32 checksum and the length of the bytes before compression.
    adler: int
    length: int


def deflate(
    pixels: Array, alpha: bool, level: int = _USUAL_LEVEL, has_effects: bool = False
) -> Deflated:
    """Compress a strip of premultiplied BGRA pixels, as RGBA with `alpha` or else as RGB."""
    height, width = pixels.shape[:2]
    channels = 4 if alpha else 3
    row_bytes = 1 + width * channels

    def compress(part: Array) -> Deflated:
        rows = np.empty((len(part), row_bytes), np.uint8)
        unpremultiply(part, alpha, out=rows[:, 1:].reshape(len(part), width, -1))
        return _filter_and_deflate(rows, level, has_effects)

    # A margin of any grey, from black to white, or a clear one, is mostly runs of one byte already.
    # Bands would make it larger.
    blue, green, red, _ = pixels[0, 0]
    if has_effects or blue == green == red:
        return compress(pixels)
    band_rows = 1 + _BAND_BYTES // row_bytes
    pieces = []
    done = 0
    for top in range(1, height - band_rows + 1, band_rows):
        if _are_alike(pixels[top - 1 : top + band_rows]):
            if done < top:
                pieces.append(compress(pixels[done:top]))
            pieces.append(_repeated_rows(band_rows, row_bytes))
            done = top + band_rows
    if done < height:
        pieces.append(compress(pixels[done:]))
    return _joined(pieces)


def _are_alike(pixels: Array) -> bool:
    """Return whether all the rows are the same. The last one usually shows that they are not."""
    rows = to_words(pixels)
    return np.array_equal(rows[0], rows[-1]) and bool((rows == rows[0]).all())


@lru_cache(maxsize=4)
def _repeated_rows(count: int, row_bytes: int) -> Deflated:
    """Compress rows that each repeat the one above."""
    rows = np.zeros((count, row_bytes), np.uint8)
    rows[:, 0] = _UP_FILTER
    return _deflate_rows(rows, _BEST_LEVEL)


def _joined(pieces: list[Deflated]) -> Deflated:
    """Join the pieces of a strip, from the top down."""
    return Deflated(
        data=b"".join(piece.data for piece in pieces),
        adler=reduce(_combine_adler, pieces, 1),
        length=sum(piece.length for piece in pieces),
    )


def deflate_values(values: Array, has_effects: bool) -> Deflated:
    """Compress a strip of rows × columns × channels bytes, which need no conversion."""
    rows = np.pad(values.reshape(len(values), -1), ((0, 0), (1, 0)))
    return _filter_and_deflate(rows, _USUAL_LEVEL, has_effects)


def _filter_and_deflate(rows: Array, level: int, has_effects: bool) -> Deflated:
    """Filter rows in place and compress them. The first byte of each is free for its filter."""
    rows[:, 0] = _NO_FILTER
    if has_effects:
        # The first row stays unfiltered, since the row above it is in another strip.
        rows[1:, 1:] -= rows[:-1, 1:].copy()
        rows[1:, 0] = _UP_FILTER
        level = min(level, _EFFECTS_LEVEL)
    return _deflate_rows(rows, level)


def _deflate_rows(rows: Array, level: int) -> Deflated:
    """Compress rows that are filtered already."""
    from zlib_ng import zlib_ng

    compressor = zlib_ng.compressobj(level, wbits=-15)
    data = compressor.compress(rows.data) + compressor.flush(zlib_ng.Z_SYNC_FLUSH)
    return Deflated(data, zlib_ng.adler32(rows.data), rows.size)


def zlib_parts(strips: Iterable[Deflated]) -> Iterator[bytes]:
    """Yield the parts of one zlib stream that holds all the strips."""
    adler = 1
    header = _ZLIB_HEADER
    for strip in strips:
        yield header + strip.data
        adler = _combine_adler(adler, strip)
        header = b""
    yield _EMPTY_LAST_BLOCK + adler.to_bytes(4)


def _combine_adler(earlier: int, strip: Deflated) -> int:
    """Extend an Adler-32 checksum to cover one more strip, as zlib's `adler32_combine` does."""
    earlier_high, earlier_low = divmod(earlier, 2**16)
    strip_high, strip_low = divmod(strip.adler, 2**16)
    low = (earlier_low + strip_low - 1) % _ADLER_MODULUS
    high = (earlier_high + strip_high + strip.length * (earlier_low - 1)) % _ADLER_MODULUS
    return high << 16 | low


def _crc(data: bytes) -> bytes:
    from zlib_ng import zlib_ng

    return zlib_ng.crc32(data).to_bytes(4)


def chunk(name: bytes, data: bytes) -> bytes:
    """Return a PNG chunk: the length, the four-letter name, the data and a checksum."""
    return len(data).to_bytes(4) + name + data + _crc(name + data)


def recipe_chunk(recipe: str) -> bytes:
    """Return the text chunk that holds a recipe."""
    return chunk(b"tEXt", TEXT_HEADER + recipe.encode())


def update_recipe_crc(file: BinaryIO, start: int, length: int) -> None:
    """Correct the checksum of the recipe's chunk, after sealing has changed the recipe."""
    name_start = start - len(TEXT_HEADER) - len(b"tEXt")
    end = start + length
    file.seek(name_start)
    checksum = _crc(file.read(end - name_start))
    file.seek(end)
    file.write(checksum)


def png_parts(
    size: tuple[int, int],
    alpha: bool,
    strips: Iterable[Deflated],
    dpi: float | None = None,
    recipe: str = "",
    is_grey: bool = False,
) -> Iterator[bytes]:
    """Yield the bytes of an 8-bit sRGB PNG, reading each strip only when it is needed."""
    width, height = size
    colour_type = 0 if is_grey else _COLOUR_BIT
    if alpha:
        colour_type |= _ALPHA_BIT
    header = width.to_bytes(4) + height.to_bytes(4) + bytes([8, colour_type, 0, 0, 0])
    yield _SIGNATURE + chunk(b"IHDR", header) + SRGB_CHUNK
    if dpi:
        pixels_per_metre = round(dpi * 1000 / MM_PER_INCH).to_bytes(4)
        yield chunk(b"pHYs", pixels_per_metre + pixels_per_metre + b"\1")
    if recipe:
        yield recipe_chunk(recipe)
    for part in zlib_parts(strips):
        yield chunk(b"IDAT", part)
    yield chunk(b"IEND", b"")


def write_parts(path: Path, parts: Iterable[bytes]) -> None:
    """Write a file, one part at a time."""
    with path.open("wb") as file:
        file.writelines(parts)
