"""What the export dialog offers: its destinations, and its formats by their everyday names."""

from __future__ import annotations

from render.base.named_tuple import NamedTuple
from render.export.formats import FORMATS
from render.export.still import Still
from render.export.video.film import Film


class Destination(NamedTuple):
    """A button in the export dialog that picks a size and a format for one purpose."""

    name: str
    size: str
    # The format for a scene that is a still, and for one that is a film.
    still: str
    film: str
    # Whether it is for a pen plotter.
    pens: bool = False


DESTINATIONS = (
    Destination("A2 print", "A2", "pdf", "pdf"),
    Destination("Square post", "1080", "png", "mp4"),
    Destination("9:16 reel", "1080x1920", "png", "mp4"),
    Destination("Web page", "", "html", "html"),
    Destination("Plotter", "A3", "svg", "svg", pens=True),
)

# Any other format goes by its name in capitals.
_FORMAT_TITLES = {
    "jpg": "JPEG",
    "html": "Web page (HTML)",
    "dzi": "Deep Zoom tiles (DZI)",
    "webm": "WebM",
    "webp": "Animated WebP",
    "apng": "Animated PNG",
    "frames": "Folder of frames",
    "srt": "Subtitles (SRT)",
    "csv": "Table of squares (CSV)",
    "rings": "Table of rings (CSV)",
    "json": "Facts (JSON)",
    "bfile": "OEIS b-file",
}


def format_menu() -> dict[str, dict[str, str]]:
    """Return the groups of the menu of formats. Each has its formats' titles, by their names."""
    groups: dict[str, dict[str, str]] = {"Pictures": {}, "Films": {}, "Data": {}}
    for name, output_type in FORMATS.items():
        group = "Data"
        if issubclass(output_type, Still):
            group = "Pictures"
        elif issubclass(output_type, Film):
            group = "Films"
        groups[group][name] = _FORMAT_TITLES.get(name, name.upper())
    return groups
