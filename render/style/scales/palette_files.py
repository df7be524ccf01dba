"""Reads the palette files that drawing programs save: GIMP, JASC, RIFF, hex, paint.net and ASE."""

from __future__ import annotations

import math
import re
import struct
from collections.abc import Callable, Iterator
from pathlib import Path

from render.base import limits
from render.base.colour import BLACK, WHITE, Colour
from render.base.errors import SceneError, SourceLocation, quoted
from render.schema.nodes import normalise
from render.schema.text_cleanup import decode

_ASE_COLOUR_BLOCK = 1
# The number of channels in each of the colour models of an Adobe Swatch Exchange file.
_ASE_CHANNELS = {b"RGB ": 3, b"CMYK": 4, b"LAB ": 3, b"GRAY": 1}
# How solid inks look on coated paper, by whether there is cyan, magenta and yellow. These are the
# sRGB values that design programs show for a SWOP press.
_OVERPRINTS = {
    (0, 0, 0): "ffffff",
    (1, 0, 0): "00aeef",
    (0, 1, 0): "ec008c",
    (0, 0, 1): "fff200",
    (1, 1, 0): "2e3192",
    (1, 0, 1): "00a651",
    (0, 1, 1): "ed1c24",
    (1, 1, 1): "363639",
}
_BLACK_INK = "231f20"
_SAVE_AGAIN = "save it again from the program that made it"

# A reader takes a file's bytes, and the file's location for its error messages.
_PaletteReader = Callable[[bytes, SourceLocation], Iterator[Colour]]


def read_palette(path: Path, data: bytes) -> list[Colour]:
    """Return the colours in a palette file, whose contents are `data`."""
    read = _reader_for(path, data)
    place = SourceLocation(str(path))
    try:
        colours = _without_padding(list(read(data, place)), BLACK)
    except (struct.error, ValueError, ArithmeticError):
        raise SceneError("this palette is cut short or damaged", _SAVE_AGAIN, place) from None
    if not colours:
        raise SceneError("this palette has no colours", _SAVE_AGAIN, place)
    limits.PALETTE_COLOURS.enforce(len(colours), "save only those that you need", place)
    return colours


def _reader_for(path: Path, data: bytes) -> _PaletteReader:
    """Choose a reader. The header comes first, since one extension can mean several formats."""
    opening = decode(data[:64]).lower().lstrip("\ufeff \t\r\n")
    for header, read in _READER_BY_HEADER.items():
        if opening.startswith(header):
            return read
    extension = normalise(path.name).rpartition(".")[2]
    return _READER_BY_EXTENSION[extension]


def _without_padding(colours: list[Colour], padding: Colour) -> list[Colour]:
    """Drop a final run of two or more entries of the colour `padding`, but keep one colour.

    Programs fill their tables with one colour, which would take over the end of a gradient.
    """
    end = len(colours)
    while end and colours[end - 1][:3] == padding[:3]:
        end -= 1
    if len(colours) - end <= 1:
        return colours
    return colours[: max(1, end)]


def _lines(data: bytes, file: SourceLocation) -> Iterator[tuple[str, SourceLocation]]:
    """Yield each line that is not blank, with its location."""
    for number, line in enumerate(decode(data).splitlines(), 1):
        if text := line.strip().strip("\ufeff\x1a\u200b"):
            yield text, file._replace(line=number, length=len(line), text=line)


def _decimal_colour(text: str, channels: int, place: SourceLocation) -> Colour:
    """Read a line such as "255 128 0 Orange". Anything after the channels is ignored."""
    words = re.split(r"[\s,;]+", text)[:channels]
    if len(words) < channels or not all(re.fullmatch(r"[0-9]{1,3}", word) for word in words):
        raise SceneError(f"{quoted(text)} is not a colour", "write it like 255 128 0", place)
    if max(map(int, words)) > 255:
        raise SceneError("this colour has a channel over 255", "write it like 255 128 0", place)
    return Colour(*map(int, words))


def _read_gimp(data: bytes, file: SourceLocation) -> Iterator[Colour]:
    """Read a .gpl file: some headings and comments, and a decimal colour on each other line."""
    channels = 3
    for text, place in _lines(data, file):
        if re.match(r"(?i)channels:\s*rgba", text):
            channels = 4
        elif not re.match(r"(?i)#|gimp palette|(name|columns|channels):", text):
            yield _decimal_colour(text, channels, place)


def _read_jasc(data: bytes, file: SourceLocation) -> Iterator[Colour]:
    """Read a JASC .pal file: a header, a version, a count, and a decimal colour on each line."""
    _header, _version, (count, place), *lines = _lines(data, file)
    if count != str(len(lines)):
        cause = f"this palette says that it has {quoted(count)} colours, and has {len(lines)}"
        raise SceneError(cause, f"correct the count, or {_SAVE_AGAIN}", place)
    for text, place in lines:
        yield _decimal_colour(text, 3, place)


def _read_riff(data: bytes, file: SourceLocation) -> Iterator[Colour]:
    """Read a RIFF .pal file: a header that ends in a count, and four bytes for each colour."""
    if data[8:16] != b"PAL data":
        raise SceneError("this RIFF file is not a palette", "use a .gpl or .hex file", file)
    (count,) = struct.unpack_from("<H", data, 22)
    for index in range(count):
        yield Colour(*struct.unpack_from("BBBx", data, 24 + 4 * index))


def _refuse_headerless_pal(data: bytes, file: SourceLocation) -> Iterator[Colour]:
    cause = "this .pal file has no JASC-PAL or RIFF header, so its bytes could mean anything"
    raise SceneError(cause, "save it as JASC-PAL, .gpl or .hex", file)


def _hex_digits(data: bytes, file: SourceLocation) -> Iterator[str]:
    """Yield the 3, 6 or 8 hex digits on each line. A comment starts with a semicolon."""
    for line, place in _lines(data, file):
        text = line.partition(";")[0].strip()
        match = re.fullmatch(r"(?i)(?:#|0x)?([0-9a-f]{3}|[0-9a-f]{6}|[0-9a-f]{8}),?", text)
        if match:
            yield match[1]
        elif text:
            fix = "put one colour on each line, like ff9a3c; a comment starts with ;"
            raise SceneError(f"{quoted(text)} is not a colour", fix, place)


def _read_hex(data: bytes, file: SourceLocation) -> Iterator[Colour]:
    return map(Colour.from_hex, _hex_digits(data, file))


def _read_paint_net(data: bytes, file: SourceLocation) -> Iterator[Colour]:
    """Read a paint.net .txt file, in which alpha comes first and unused entries are white."""
    colours = []
    for digits in _hex_digits(data, file):
        alpha_last = digits[2:] + digits[:2] if len(digits) == 8 else digits
        colours.append(Colour.from_hex(alpha_last))
    return iter(_without_padding(colours, WHITE))


def _read_ase(data: bytes, file: SourceLocation) -> Iterator[Colour]:
    """Read an Adobe Swatch Exchange file: a series of blocks, each with a type and a length.

    The count in its header includes the blocks that open and close groups, which are skipped.
    """
    if not data.startswith(b"ASEF"):
        raise SceneError("this is not an Adobe Swatch Exchange file", _SAVE_AGAIN, file)
    (block_count,) = struct.unpack_from(">I", data, 8)
    offset = 12
    for _ in range(block_count):
        block_type, length = struct.unpack_from(">HI", data, offset)
        (block,) = struct.unpack_from(f"{length}s", data, offset + 6)
        offset += 6 + length
        if block_type == _ASE_COLOUR_BLOCK:
            # The colour comes after its name, which is a length and that many UTF-16 units.
            (name_length,) = struct.unpack_from(">H", block)
            yield _ase_colour(block[2 + 2 * name_length :])


def _ase_colour(data: bytes) -> Colour:
    """Read a colour model's name and its channels, and convert them to sRGB."""
    model = data[:4].upper()
    if model not in _ASE_CHANNELS:
        raise ValueError(model)
    values = struct.unpack_from(f">{_ASE_CHANNELS[model]}f", data, 4)
    if not all(abs(value) <= 256 for value in values):
        raise ValueError(values)
    rgb = list(values)
    if model == b"GRAY":
        rgb *= 3
    elif model == b"CMYK":
        rgb = _as_printed(*(min(1, max(0, ink)) for ink in values))
    elif model == b"LAB ":
        import coloraide

        lightness, a, b = values
        rgb = coloraide.Color("lab", [100 * lightness, a, b]).convert("srgb").coords()
    return Colour(*(int(255 * min(1, max(0, channel)) + 0.5) for channel in rgb))


def _as_printed(cyan: float, magenta: float, yellow: float, black: float) -> list[float]:
    """Return roughly how a CMYK colour prints, as sRGB from 0 to 1. A swatch names no profile.

    This is Neugebauer's model. The inks' dots fall independently, so each overprint covers a
    fraction of the paper that is a product of coverages. Black then darkens the mean of them.
    """
    rgb = [0.0, 0.0, 0.0]
    for has_ink, digits in _OVERPRINTS.items():
        inks = zip(has_ink, (cyan, magenta, yellow), strict=True)
        area = math.prod(coverage if is_there else 1 - coverage for is_there, coverage in inks)
        for channel, level in enumerate(bytes.fromhex(digits)):
            rgb[channel] += area * level / 255
    for channel, level in enumerate(bytes.fromhex(_BLACK_INK)):
        rgb[channel] *= 1 - black * (1 - level / 255)
    return rgb


_READER_BY_HEADER: dict[str, _PaletteReader] = {
    "gimp palette": _read_gimp,
    "jasc-pal": _read_jasc,
    "riff": _read_riff,
}
_READER_BY_EXTENSION: dict[str, _PaletteReader] = {
    "gpl": _read_gimp,
    "ase": _read_ase,
    "hex": _read_hex,
    "pal": _refuse_headerless_pal,
    "txt": _read_paint_net,
}
