"""Recipes: the scene that is embedded in an output, so that the file can be rendered again.

A recipe is one line of ASCII JSON, which any container can hold as it is. It is found by searching
the file's bytes for its header, so no format needs a parser. The header's fields have fixed widths:

    {"generator":"knight-render","seal":"00000000","length":"00001234","check":"89abcdef",...}

`length` is the recipe's length in bytes, and `check` is the CRC-32 of what follows the header.
`seal` is a checksum of the rest of the file. It is written as zeros, and filled in once the file is
finished. --resume uses it to tell an intact file from a damaged or edited one.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from render.base.errors import SceneError, SourceLocation
from render.base.named_tuple import NamedTuple

# Every recipe begins with these bytes.
MARKER = b'{"generator":"knight-render","seal":"'
_HEADER_PATTERN = re.escape(MARKER) + rb'([0-9a-f]{8})","length":"(\d{8})","check":"([0-9a-f]{8})",'
_HEADER_LENGTH = len(MARKER) + 49
_EMPTY_SEAL = "00000000"
# The seal leaves out this many bytes after the recipe. In a PNG they are the chunk's own checksum,
# which changes with the seal.
_UNSEALED_BYTES = 4
_BLOCK_BYTES = 2**20
_PHOTOGRAPH_ENDINGS = (".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff")


class Chunking(NamedTuple):
    """How a format cuts up a recipe that is too long for one of its blocks."""

    # The most bytes of the recipe in one piece. The default keeps any recipe whole.
    piece: int = 10**8
    # How many bytes of the format's own lie between two pieces.
    gap: int = 0

    def split(self, recipe: str) -> list[bytes]:
        """Cut a recipe into the pieces to store."""
        starts = range(0, len(recipe), self.piece)
        return [recipe[start : start + self.piece].encode() for start in starts]

    def join(self, stored: bytes) -> bytes:
        """Put stored pieces together again, leaving out the gaps between them."""
        starts = range(0, len(stored), self.piece + self.gap)
        return b"".join(stored[start : start + self.piece] for start in starts)


class _Header(NamedTuple):
    """The header of a recipe, as found in a file."""

    # The offset in the file at which the recipe begins.
    start: int
    # Eight hexadecimal digits.
    seal: bytes
    length: int
    check: int


def make_recipe(contents: dict[str, Any]) -> str:
    """Return a recipe that holds `contents`, with its seal still empty."""
    import json
    import zlib

    # The header supplies the opening brace.
    body = json.dumps(contents, separators=(",", ":"))[1:]
    # With these as JSON escapes, the recipe can go into XML unchanged.
    body = re.sub("[<>&]", lambda match: f"\\u{ord(match[0]):04x}", body)
    length = _HEADER_LENGTH + len(body)
    check = zlib.crc32(body.encode())
    return f'{MARKER.decode()}{_EMPTY_SEAL}","length":"{length:08d}","check":"{check:08x}",{body}'


def seal(path: Path, update_checksum: Callable[[BinaryIO, int, int], None] | None) -> None:
    """Fill in the seal of a finished file, in place. See `Output.update_checksum`."""
    header = _find_header(path)
    if header is None:
        raise OSError("the encoder did not finish the file")
    digits = _compute_seal(path, header)
    with path.open("r+b") as file:
        file.seek(header.start + len(MARKER))
        file.write(digits)
        if update_checksum:
            update_checksum(file, header.start, header.length)


def is_sealed(path: Path) -> bool:
    """Return whether `path` is a file with a recipe, whose seal matches the rest of its bytes."""
    if not path.is_file():
        return False
    header = _find_header(path)
    return header is not None and header.seal == _compute_seal(path, header)


def read_recipe(path: Path, chunkings: Iterable[Chunking]) -> str:
    """Return a file's recipe as it was before it was sealed.

    Each of `chunkings` is tried in turn, until one gives a recipe that matches its `check`.
    """
    import zlib

    header = _find_header(path)
    location = SourceLocation(str(path))
    if header is None:
        fix = "render from its scene file; an editor or a website may have stripped the recipe"
        if path.suffix.lower() in _PHOTOGRAPH_ENDINGS:
            fix += ". To draw a photograph, use render portrait --set data.image=FILE"
        raise SceneError("this file holds no recipe", fix, location)
    # Twice the length is ample room for the gaps.
    stop = header.start + min(2 * header.length, 10**7)
    stored = b"".join(_read_blocks(path, header.start, stop))
    for chunking in chunkings:
        recipe = chunking.join(stored)[: header.length]
        if zlib.crc32(recipe[_HEADER_LENGTH:]) == header.check and recipe.isascii():
            return recipe.decode().replace(header.seal.decode(), _EMPTY_SEAL, 1)
    raise SceneError("the recipe in this file is damaged", "render from its scene file", location)


def _read_blocks(path: Path, start: int = 0, stop: float = float("inf")) -> Iterator[bytes]:
    """Yield part of a file in blocks. If it were mapped, a large film would count as memory."""
    with path.open("rb") as file:
        file.seek(start)
        while block := file.read(int(min(_BLOCK_BYTES, stop - file.tell()))):
            yield block


def _find_header(path: Path) -> _Header | None:
    """Return the first recipe header in a file, if there is one."""
    block_start = 0
    # The end of the previous block is searched again, since a header may span two blocks.
    overlap = b""
    for block in _read_blocks(path):
        window = overlap + block
        if match := re.search(_HEADER_PATTERN, window):
            start = block_start - len(overlap) + match.start()
            return _Header(start, seal=match[1], length=int(match[2]), check=int(match[3], 16))
        block_start += len(block)
        overlap = window[-_HEADER_LENGTH:]
    return None


def _compute_seal(path: Path, header: _Header) -> bytes:
    """Return the CRC-32 of the bytes around the recipe, XOR the file's size, in hexadecimal."""
    from zlib_ng import zlib_ng

    before = _read_blocks(path, 0, header.start)
    after = _read_blocks(path, header.start + header.length + _UNSEALED_BYTES)
    checksum = 0
    for blocks in (before, after):
        for block in blocks:
            checksum = zlib_ng.crc32(block, checksum)
    size = path.stat().st_size & 0xFFFFFFFF
    return b"%08x" % (checksum ^ size)
