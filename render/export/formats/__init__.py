"""The formats. Each is one file, and one line in this table."""

from collections.abc import Sequence
from pathlib import Path

from render.export.formats import (
    apng,
    bfile,
    data,
    frames,
    gif,
    jpg,
    mov,
    mp4,
    pdf,
    png,
    srt,
    svg,
    tiff,
    webm,
    webp,
)
from render.export.output import Output
from render.export.still import Still
from render.export.video.film import Film
from render.schema.sections import OneOf
from render.schema.version1 import FORMAT_KEYS

FORMATS: dict[str, type[Output]] = {
    "png": png.Png,
    "jpg": jpg.Jpeg,
    "tiff": tiff.Tiff,
    "pdf": pdf.Pdf,
    "svg": svg.Svg,
    "mp4": mp4.Mp4,
    "gif": gif.Gif,
    "webm": webm.Webm,
    "webp": webp.Webp,
    "apng": apng.Apng,
    "mov": mov.Mov,
    "frames": frames.Frames,
    "srt": srt.Srt,
    "csv": data.Csv,
    "json": data.Json,
    "bfile": bfile.BFile,
}
ALIASES = {"jpeg": "jpg", "tif": "tiff", "txt": "bfile", "b-file": "bfile"}
OUTPUT = OneOf("format", FORMATS, FORMAT_KEYS, ALIASES)


def format_of(path: Path) -> type[Output] | None:
    ending = path.suffix.lower().removeprefix(".")
    return FORMATS.get(ALIASES.get(ending, ending))


def first_picture(outputs: Sequence[Output]) -> Still | Film | None:
    """The output whose shape a preview takes."""
    return next((output for output in outputs if isinstance(output, Still | Film)), None)
