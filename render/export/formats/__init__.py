"""The file formats, and the table that gives each one its name.

Each format is a subclass of `Output`, and closely related formats are in one module.
`render/export/output.py` explains how to add one. A format's docstring is shown to users.
"""

from collections.abc import Sequence
from pathlib import Path

from render.base.lazy import LazyTable
from render.export.output import Output
from render.export.still import Still
from render.export.video.film import Film
from render.schema.sections import OneOf
from render.schema.version1 import FORMAT_KEYS

_CLASSES = {
    "png": "images.Png",
    "jpg": "images.Jpeg",
    "tiff": "images.Tiff",
    "pdf": "pdf.Pdf",
    "svg": "svg.Svg",
    "html": "html.Html",
    "dzi": "dzi.Dzi",
    "mp4": "videos.Mp4",
    "gif": "gif.Gif",
    "webm": "videos.Webm",
    "webp": "animated_images.Webp",
    "apng": "animated_images.Apng",
    "mov": "videos.Mov",
    "frames": "frames.Frames",
    "srt": "srt.Srt",
    "csv": "data.Csv",
    "rings": "rings.Rings",
    "json": "data.Json",
    "bfile": "bfile.BFile",
}
FORMATS: LazyTable[type[Output]] = LazyTable(__name__, _CLASSES)
# Other names and file endings that are accepted for a format.
ALIASES = {"jpeg": "jpg", "tif": "tiff", "htm": "html", "txt": "bfile", "b-file": "bfile"}
# The value type of one item in a scene's `outputs`.
OUTPUT = OneOf("format", FORMATS, FORMAT_KEYS, ALIASES)


def format_of(path: Path) -> type[Output] | None:
    """Return the format that a path's ending stands for, if any."""
    ending = path.suffix.lower().removeprefix(".")
    return FORMATS.get(ALIASES.get(ending, ending))


def first_picture(outputs: Sequence[Output]) -> Still | Film | None:
    """Return the first output that is a still or a film. Previews take their shape from it."""
    return next((output for output in outputs if isinstance(output, Still | Film)), None)
