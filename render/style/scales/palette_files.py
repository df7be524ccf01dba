"""The palette files that drawing programs save."""

from __future__ import annotations

import re
import struct
from collections.abc import Callable, Iterator
from pathlib import Path

from render.base import limits
from render.base.colour import BLACK, WHITE, Colour
from render.base.errors import SceneError, SourceLocation, quoted
from render.schema.nodes import normal
from render.schema.text_cleanup import decode

_ASE_COLOUR_BLOCK = 1
_ASE_CHANNELS = {b"RGB ": 3, b"CMYK": 4, b"LAB ": 3, b"GRAY": 1}
_SAVE_AGAIN = "save it again from the program that made it"


def read_palette(path: Path, data: bytes) -> list[Colour]:
    """A header decides how it is read, since one ending can stand for several formats."""
    by_header = (read for header, read in _BY_HEADER.items() if _opening(data).startswith(header))
    read = next(by_header, _BY_ENDING[normal(path.name).rpartition(".")[2]])
    place = SourceLocation(str(path))
    try:
        colours = _without_padding(list(read(data, place)), BLACK)
    except (struct.error, ValueError, ArithmeticError):
        raise SceneError("this palette is cut short or damaged", _SAVE_AGAIN, place) from None
    if not colours:
        raise SceneError("this palette has no colours", _SAVE_AGAIN, place)
    limits.PALETTE_COLOURS.enforce(len(colours), "save only those that you need", place)
    return colours


def _opening(data: bytes) -> str:
    return decode(data[:64]).lower().lstrip("\ufeff \t\r\n")


def _without_padding(colours: list[Colour], padding: Colour) -> list[Colour]:
    """Programs fill their tables with one colour, which would take over the end of a gradient."""
    end = len(colours)
    while end and colours[end - 1][:3] == padding[:3]:
        end -= 1
    return colours[: max(1, end)] if len(colours) - end > 1 else colours


def _lines(data: bytes, file: SourceLocation) -> Iterator[tuple[str, SourceLocation]]:
    """Those that are not blank."""
    for number, line in enumerate(decode(data).splitlines(), 1):
        if text := line.strip().strip("\ufeff\x1a\u200b"):
            yield text, file._replace(line=number, length=len(line), text=line)


def _decimal(text: str, channels: int, place: SourceLocation) -> Colour:
    words = re.split(r"[\s,;]+", text)[:channels]
    if len(words) < channels or not all(re.fullmatch(r"[0-9]{1,3}", word) for word in words):
        raise SceneError(f"{quoted(text)} is not a colour", "write it like 255 128 0", place)
    if max(map(int, words)) > 255:
        raise SceneError("this colour has a channel over 255", "write it like 255 128 0", place)
    return Colour(*map(int, words))


def _gimp(data: bytes, file: SourceLocation) -> Iterator[Colour]:
    channels = 3
    for text, place in _lines(data, file):
        if re.match(r"(?i)channels:\s*rgba", text):
            channels = 4
        elif not re.match(r"(?i)#|gimp palette|(name|columns|channels):", text):
            yield _decimal(text, channels, place)


def _jasc(data: bytes, file: SourceLocation) -> Iterator[Colour]:
    _, _, (count, place), *lines = _lines(data, file)
    if count != str(len(lines)):
        cause = f"this palette says that it has {quoted(count)} colours, and has {len(lines)}"
        raise SceneError(cause, f"correct the count, or {_SAVE_AGAIN}", place)
    for text, place in lines:
        yield _decimal(text, 3, place)


def _riff(data: bytes, file: SourceLocation) -> Iterator[Colour]:
    if data[8:16] != b"PAL data":
        raise SceneError("this RIFF file is not a palette", "use a .gpl or .hex file", file)
    (count,) = struct.unpack_from("<H", data, 22)
    for number in range(count):
        yield Colour(*struct.unpack_from("BBBx", data, 24 + 4 * number))


def _headless_pal(data: bytes, file: SourceLocation) -> Iterator[Colour]:
    cause = "this .pal file has no JASC-PAL or RIFF header, so its bytes could mean anything"
    raise SceneError(cause, "save it as JASC-PAL, .gpl or .hex", file)


def _hex_digits(data: bytes, file: SourceLocation) -> Iterator[str]:
    for line, place in _lines(data, file):
        text = line.partition(";")[0].strip()
        match = re.fullmatch(r"(?i)(?:#|0x)?([0-9a-f]{3}|[0-9a-f]{6}|[0-9a-f]{8}),?", text)
        if match:
            yield match[1]
        elif text:
            fix = "put one colour on each line, like ff9a3c; a comment starts with ;"
            raise SceneError(f"{quoted(text)} is not a colour", fix, place)


def _hex(data: bytes, file: SourceLocation) -> Iterator[Colour]:
    return map(Colour.from_hex, _hex_digits(data, file))


def _paint_net(data: bytes, file: SourceLocation) -> Iterator[Colour]:
    """Alpha comes first, and unused entries are white."""
    digits = (own[2:] + own[:2] if len(own) == 8 else own for own in _hex_digits(data, file))
    return iter(_without_padding(list(map(Colour.from_hex, digits)), WHITE))


def _adobe(data: bytes, file: SourceLocation) -> Iterator[Colour]:
    """Blocks, each with a type and a length. Those that open and close groups count too."""
    if not data.startswith(b"ASEF"):
        raise SceneError("this is not an Adobe Swatch Exchange file", _SAVE_AGAIN, file)
    (blocks,) = struct.unpack_from(">I", data, 8)
    at = 12
    for _ in range(blocks):
        kind, length = struct.unpack_from(">HI", data, at)
        (block,) = struct.unpack_from(f"{length}s", data, at + 6)
        at += 6 + length
        if kind == _ASE_COLOUR_BLOCK:
            (name_units,) = struct.unpack_from(">H", block)
            yield _swatch(block[2 + 2 * name_units :])


def _swatch(data: bytes) -> Colour:
    model = data[:4].upper()
    if model not in _ASE_CHANNELS:
        raise ValueError(model)
    values = struct.unpack_from(f">{_ASE_CHANNELS[model]}f", data, 4)
    if not all(abs(value) <= 256 for value in values):
        raise ValueError(values)
    rgb = list(values)
    if model == b"GRAY":
        rgb *= 3
    elif model == b"CMYK":  # the file names no profile, so this is the plain conversion
        *inks, black = values
        rgb = [(1 - ink) * (1 - black) for ink in inks]
    elif model == b"LAB ":
        import coloraide

        lightness, a, b = values
        rgb = coloraide.Color("lab", [100 * lightness, a, b]).convert("srgb").coords()
    return Colour(*(int(255 * min(1, max(0, channel)) + 0.5) for channel in rgb))


_Reader = Callable[[bytes, SourceLocation], Iterator[Colour]]
_BY_ENDING: dict[str, _Reader] = {
    "gpl": _gimp,
    "ase": _adobe,
    "hex": _hex,
    "pal": _headless_pal,
    "txt": _paint_net,
}
_BY_HEADER: dict[str, _Reader] = {"gimp palette": _gimp, "jasc-pal": _jasc, "riff": _riff}
