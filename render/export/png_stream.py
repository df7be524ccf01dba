"""PNG, written from strips that are deflated apart, on any core, and joined into one stream.

No library streams a PNG. Flat art also deflates best, and soonest, with no row filter. Glow and
grain do so with the Up filter, at a lower level.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from render.base.lazy import Array, np
from render.draw.pixels import unpremultiply
from render.export.sizes import MM_AN_INCH

if TYPE_CHECKING:
    from mmap import mmap

_ADLER_BASE = 65521
_UP = 2
_SOFT_LEVEL = 3
TEXT_HEADER = b"Comment\0"
SRGB_CHUNK = b"\0\0\0\1sRGB\0\xae\xce\x1c\xe9"
# The signature, the header chunk and the sRGB chunk.
OPENING_LENGTH = 8 + 25 + len(SRGB_CHUNK)


class Deflated(NamedTuple):
    data: bytes
    adler: int
    length: int


def deflate(pixels: Array, alpha: bool, level: int = 6, is_soft: bool = False) -> Deflated:
    height, width = pixels.shape[:2]
    rows = np.empty((height, 1 + width * (4 if alpha else 3)), np.uint8)
    unpremultiply(pixels, alpha, out=rows[:, 1:].reshape(height, width, -1))
    return _deflated(rows, level, is_soft)


def deflate_values(values: Array, is_soft: bool) -> Deflated:
    """Rows × columns × channels, just as they are to be stored."""
    return _deflated(np.pad(values.reshape(len(values), -1), ((0, 0), (1, 0))), 6, is_soft)


def _deflated(rows: Array, level: int, is_soft: bool) -> Deflated:
    """The first byte of each row is left for its filter."""
    from zlib_ng import zlib_ng

    rows[:, 0] = 0
    if is_soft:
        rows[1:, 1:] -= rows[:-1, 1:].copy()
        rows[1:, 0] = _UP
        level = min(level, _SOFT_LEVEL)
    packer = zlib_ng.compressobj(level, wbits=-15)
    data = packer.compress(rows.data) + packer.flush(zlib_ng.Z_SYNC_FLUSH)
    return Deflated(data, zlib_ng.adler32(rows.data), rows.size)


def _joined_adler(first: int, strip: Deflated) -> int:
    """The Adler-32 of two runs of bytes, from that of each."""
    low = ((first & 0xFFFF) + (strip.adler & 0xFFFF) - 1) % _ADLER_BASE
    high = (first >> 16) + (strip.adler >> 16) + strip.length * ((first & 0xFFFF) - 1)
    return high % _ADLER_BASE << 16 | low


def _checksum(data: bytes) -> bytes:
    from zlib_ng import zlib_ng

    return zlib_ng.crc32(data).to_bytes(4)


def chunk(name: bytes, data: bytes) -> bytes:
    return len(data).to_bytes(4) + name + data + _checksum(name + data)


def recipe_chunk(recipe: str) -> bytes:
    return chunk(b"tEXt", TEXT_HEADER + recipe.encode())


def mend_recipe_chunk(data: mmap, start: int, length: int) -> None:
    end = start + length
    data[end : end + 4] = _checksum(data[start - len(TEXT_HEADER) - 4 : end])


def png_parts(
    size: tuple[int, int],
    alpha: bool,
    strips: Iterable[Deflated],
    dpi: float | None = None,
    recipe: str = "",
    is_grey: bool = False,
) -> Iterator[bytes]:
    width, height = size
    colour_type = (0 if is_grey else 2) + (4 if alpha else 0)
    header = width.to_bytes(4) + height.to_bytes(4) + bytes([8, colour_type, 0, 0, 0])
    yield b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + SRGB_CHUNK
    if dpi:
        yield chunk(b"pHYs", round(dpi * 1000 / MM_AN_INCH).to_bytes(4) * 2 + b"\1")
    if recipe:
        yield recipe_chunk(recipe)
    for part in zlib_parts(strips):
        yield chunk(b"IDAT", part)
    yield chunk(b"IEND", b"")


def zlib_parts(strips: Iterable[Deflated]) -> Iterator[bytes]:
    adler = 1
    opening = b"\x78\x9c"
    for strip in strips:
        yield opening + strip.data
        adler = _joined_adler(adler, strip)
        opening = b""
    # An empty last block ends the stream.
    yield b"\x03\x00" + adler.to_bytes(4)


def write_parts(path: Path, parts: Iterable[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(parts)
