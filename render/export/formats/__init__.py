"""The file formats, and the table that gives each one its name.

Each format is a subclass of `Output`, and closely related formats are in one module.
`render/export/output.py` explains how to add one. A format's docstring is shown to users.
"""

from collections.abc import Sequence
from pathlib import Path

from render.export.formats.animated_images import Apng, Webp
from render.export.formats.bfile import BFile
from render.export.formats.data import Csv, Json
from render.export.formats.dzi import Dzi
from render.export.formats.frames import Frames
from render.export.formats.gif import Gif
from render.export.formats.html import Html
from render.export.formats.images import Jpeg, Png, Tiff
from render.export.formats.pdf import Pdf
from render.export.formats.rings import Rings
from render.export.formats.srt import Srt
from render.export.formats.svg import Svg
from render.export.formats.videos import Mov, Mp4, Webm
from render.export.output import Output
from render.export.still import Still
from render.export.video.film import Film
from render.schema.sections import OneOf
from render.schema.version1 import FORMAT_KEYS

FORMATS: dict[str, type[Output]] = {
    "png": Png,
    "jpg": Jpeg,
    "tiff": Tiff,
    "pdf": Pdf,
    "svg": Svg,
    "html": Html,
    "dzi": Dzi,
    "mp4": Mp4,
    "gif": Gif,
    "webm": Webm,
    "webp": Webp,
    "apng": Apng,
    "mov": Mov,
    "frames": Frames,
    "srt": Srt,
    "csv": Csv,
    "rings": Rings,
    "json": Json,
    "bfile": BFile,
}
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
