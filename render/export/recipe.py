"""The recipe that travels in a file: one line of JSON that any container can hold as it is.

Its header has fixed widths. `length` and `check` cover the recipe. `seal` is a checksum of the
rest of the file, filled in last, by which --resume knows a whole file from a damaged one.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from render.base.errors import SceneError, SourceLocation

if TYPE_CHECKING:
    from mmap import mmap

MARKER = b'{"generator":"knight-render","seal":"'
_HEADER = re.escape(MARKER) + rb'([0-9a-f]{8})","length":"(\d{8})","check":"([0-9a-f]{8})",'
_HEADER_LENGTH = len(MARKER) + 49
# A PNG chunk's own checksum follows the recipe, and changes with the seal.
_UNSEALED_AFTER = 4


class Chunking(NamedTuple):
    """The recipe is stored in pieces of `piece` bytes, with `gap` bytes of the format's between."""

    piece: int = 10**8
    gap: int = 0

    def pieces(self, recipe: str) -> list[bytes]:
        return [recipe[i : i + self.piece].encode() for i in range(0, len(recipe), self.piece)]


def make_recipe(contents: dict[str, Any]) -> str:
    import json
    import zlib

    body = json.dumps(contents, separators=(",", ":"))[1:]
    # Spelled as escapes, these need none of XML's own.
    body = re.sub("[<>&]", lambda match: f"\\u{ord(match[0]):04x}", body)
    length = _HEADER_LENGTH + len(body)
    check = zlib.crc32(body.encode())
    return f'{MARKER.decode()}00000000","length":"{length:08d}","check":"{check:08x}",{body}'


@contextmanager
def _mapped(path: Path, write: bool = False) -> Iterator[mmap]:
    import mmap

    with (
        path.open("r+b" if write else "rb") as file,
        mmap.mmap(
            file.fileno(), 0, access=mmap.ACCESS_WRITE if write else mmap.ACCESS_READ
        ) as data,
    ):
        yield data


def _blocks(path: Path, start: int = 0, stop: float = float("inf")) -> Iterator[bytes]:
    """Read rather than mapped, so that a large film does not count as memory."""
    with path.open("rb") as file:
        file.seek(start)
        while block := file.read(int(min(2**20, stop - file.tell()))):
            yield block


def _header(path: Path) -> tuple[int, re.Match[bytes]] | None:
    passed = 0
    tail = b""
    for block in _blocks(path):
        window = tail + block
        if match := re.search(_HEADER, window):
            return passed - len(tail) + match.start(), match
        passed = passed + len(block)
        tail = window[-_HEADER_LENGTH:]
    return None


def _checksum(path: Path, start: int, length: int) -> bytes:
    from zlib_ng import zlib_ng

    total = 0
    for blocks in (_blocks(path, 0, start), _blocks(path, start + length + _UNSEALED_AFTER)):
        for block in blocks:
            total = zlib_ng.crc32(block, total)
    return b"%08x" % (total ^ path.stat().st_size & 0xFFFFFFFF)


def seal(path: Path, mend: Callable[[mmap, int, int], None] | None) -> None:
    found = _header(path)
    if found is None:
        raise OSError("the encoder did not finish the file")
    start = found[0]
    length = int(found[1][2])
    checksum = _checksum(path, start, length)
    with _mapped(path, write=True) as data:
        data[start + len(MARKER) : start + len(MARKER) + 8] = checksum
        if mend:
            mend(data, start, length)


def is_sealed(path: Path) -> bool:
    found = _header(path) if path.is_file() else None
    return found is not None and found[1][1] == _checksum(path, found[0], int(found[1][2]))


def read_recipe(path: Path, chunkings: Iterable[Chunking]) -> str:
    """The recipe as it was made, before it was sealed."""
    import zlib

    found = _header(path)
    place = SourceLocation(str(path))
    if found is None:
        fix = "render from its scene file; an editor or a website may have stripped the recipe"
        raise SceneError("this file holds no recipe", fix, place)
    start, header = found
    length = int(header[2])
    stored = b"".join(_blocks(path, start, start + min(2 * length, 10**7)))
    for piece, gap in chunkings:
        recipe = b"".join(stored[i : i + piece] for i in range(0, len(stored), piece + gap))[
            :length
        ]
        if zlib.crc32(recipe[_HEADER_LENGTH:]) == int(header[3], 16) and recipe.isascii():
            return recipe.decode().replace(header[1].decode(), "0" * 8, 1)
    raise SceneError("the recipe in this file is damaged", "render from its scene file", place)
