"""Files that are dropped on the page: checking them, storing them, and finding uses for them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from render.base import limits
from render.base.errors import SceneError, SourceLocation, quoted
from render.base.named_tuple import NamedTuple
from render.export.files.atomic import atomic, staging
from render.export.profiles import ProfileType
from render.scene.loader import load_file
from render.scene.page import PageSettings
from render.scene.presets import presets
from render.scene.sound import Recording, SoundType
from render.scene.subtitles import SubtitleFileType
from render.schema.nodes import Scalar, to_plain
from render.schema.sections import Section
from render.schema.value_type import Steps, ValueType
from render.sim.tables.numbers import NumbersType, table_of
from render.studio.controls.choices import ChoiceRequest, NamedEdits, palette_edits
from render.studio.edit.revision import EditRequest
from render.studio.trees import dotted, editable_layers, parts_inside
from render.style.data_picture import DataPicture
from render.style.image_files import IMAGE_ENDINGS, ImageType
from render.style.layers.layer import Layer
from render.style.scales.palettes import PaletteType
from render.style.text.fonts import FontSettings, FontType

# Windows keeps these names for devices, whatever their ending.
_DEVICE_NAMES = r"(?i)con|prn|aux|nul|(com|lpt)\d"


def _font_uses(request: ChoiceRequest, name: str) -> list[NamedEdits]:
    """Offer to set all the words in a font, captions included. If there are none, a text is added.

    The font becomes the scene's, and each text that names a font of its own gives that up.
    """
    edits: list[EditRequest] = [{"path": request.path_in_focus("font"), "value": name}]
    has_words = any(page.own_captions for page in (request.scene, *request.scene.shots))
    typed_fonts = set()
    for steps, section in _lettered_sections(request):
        has_words = has_words or (isinstance(section, Layer) and not section.hidden)
        # The parts that inherit a text all have it from one place, where it is changed once.
        if "font" not in section.unset and section.place("font") not in typed_fonts:
            typed_fonts.add(section.place("font"))
            edits.append({"path": dotted((*steps, "font")), "value": None})
    if not has_words:
        edits.append({"path": request.path_in_focus("layers"), "add": "text"})
    return [NamedEdits("Set the words in it", edits)]


def _lettered_sections(request: ChoiceRequest) -> Iterator[tuple[Steps, FontSettings]]:
    """Yield the layers and caption styles that have a font, in and inside the part in focus."""
    focus = request.focus
    for part_steps, part in ((focus, request.panel), *parts_inside(request.panel, focus)):
        sections: dict[Steps, Section] = {**editable_layers(request.scene, part_steps)}
        if isinstance(part, PageSettings):
            sections[*part_steps, "caption_style"] = part.caption_style
            for index, layer in enumerate(part.overlay):
                sections[*part_steps, "overlay", index] = layer
        for steps, section in sections.items():
            if isinstance(section, FontSettings):
                yield steps, section


def _palette_uses(request: ChoiceRequest, name: str) -> list[NamedEdits]:
    return [NamedEdits("Colour with it", palette_edits(request, name))]


def _table_uses(request: ChoiceRequest, name: str) -> list[NamedEdits]:
    """Offer to draw a table as a route, or as the `data` of the squares."""
    path = request.path_in_focus
    as_route: list[EditRequest] = [
        # Setting the kind by itself is what adapts the layers to the new game.
        {"path": path("simulation", "kind"), "value": "route", "with": {"file": name}},
        {"path": path("simulation"), "value": {"kind": "route", "file": name}},
    ]
    as_data: list[EditRequest] = [
        {"path": path("data"), "value": name},
        {"path": path("layers"), "add": "dots", "with": {"of": "board", "color": {"by": "data"}}},
    ]
    return [
        NamedEdits("Draw it as a walk", as_route),
        NamedEdits("Show it as values on the squares", as_data),
    ]


def _sound_uses(request: ChoiceRequest, name: str) -> list[NamedEdits]:
    """Offer to play a sound. A scene that is a still becomes a film.

    If the film has sound already, the new one may replace any of it, or be mixed in.
    """
    scene = request.scene
    becoming_film: list[EditRequest] = []
    if not scene.animation:
        becoming_film.append({"path": "animation", "value": {}})
    adding: EditRequest = {"path": "sound", "add": "file", "with": {"file": name}}
    uses = []
    for index, sound in enumerate(scene.sound):
        if isinstance(sound, Recording):
            # It keeps the old one's timing and volume.
            replacing: EditRequest = {"path": f"sound.{index}.file", "value": name}
            uses.append(NamedEdits(f"Replace {sound.file.name}", [replacing]))
        else:
            removing: EditRequest = {"path": "sound", "remove": index}
            uses.append(NamedEdits("Replace the notes", [adding, removing]))
    has_sound = bool(scene.sound) or any(shot.sound for shot in scene.shots)
    return [*uses, NamedEdits("Mix it in" if has_sound else "Play it", [*becoming_film, adding])]


def _subtitle_uses(request: ChoiceRequest, name: str) -> list[NamedEdits]:
    """Offer to take the film's captions from a subtitle file."""
    return [NamedEdits("Show it as captions", [{"path": "animation.captions", "value": name}])]


def _image_uses(request: ChoiceRequest, name: str) -> list[NamedEdits]:
    """Offer to draw a portrait from an image, or to place it on the page or the part in focus.

    A shot that has panels uses its overlay, since an added layer would show in every panel.
    If the scene's data is a picture, the image takes its place and the look stays.
    """
    panel = request.panel
    has_panels = isinstance(panel, PageSettings) and bool(panel.panels)
    list_name = "layers" if request.focus and not has_panels else "overlay"
    edit = {"path": request.path_in_focus(list_name), "add": "image", "with": {"file": name}}
    placing = NamedEdits("Place it", [edit])
    if isinstance(panel.data, DataPicture):
        as_data = {"path": request.path_in_focus("data", "image"), "value": name}
        return [NamedEdits("Draw from it", [as_data]), placing]
    return [NamedEdits("Draw a portrait", _portrait_edits(request, name)), placing]


def _portrait_edits(request: ChoiceRequest, name: str) -> list[EditRequest]:
    """Return edits that engrave an image with the walk of the preset `portrait`."""
    preset = to_plain(load_file(presets()["portrait"]).tree)
    path = request.path_in_focus
    return [
        {"path": path("data"), "value": {**preset["data"], "image": name}},
        {"path": path("simulation", "kind"), "value": "walk"},
        {"path": path("simulation"), "value": {"kind": "walk", **preset["simulation"]}},
        {"path": path("layers"), "look": "Engraving"},
        {"path": path("camera", "span"), "value": None},
        {"path": path("camera", "center"), "value": None},
    ]


def _no_uses(request: ChoiceRequest, name: str) -> list[NamedEdits]:
    """Offer nothing, for a file that the user must choose a setting for."""
    return []


class UploadType(NamedTuple):
    """One type of file that may be dropped on the page."""

    endings: tuple[str, ...]
    # Reading a file with this checks that it is really of the type.
    value_type: ValueType[Any]
    # Returns the ways in which a scene could use such a file, given the file's name.
    uses: Callable[[ChoiceRequest, str], list[NamedEdits]]


_UPLOAD_TYPES = (
    UploadType((".ttf", ".otf", ".ttc", ".woff2"), FontType(), _font_uses),
    UploadType((".gpl", ".ase", ".hex", ".pal", ".txt"), PaletteType(), _palette_uses),
    UploadType((".csv", ".tsv", ".txt"), NumbersType(), _table_uses),
    UploadType(
        (".wav", ".mp3", ".m4a", ".flac", ".ogg", ".opus", ".aac"), SoundType(), _sound_uses
    ),
    UploadType((".srt", ".vtt"), SubtitleFileType(), _subtitle_uses),
    UploadType(IMAGE_ENDINGS, ImageType(), _image_uses),
    UploadType((".icc", ".icm"), ProfileType(), _no_uses),
)


def store_upload(given_name: str, data: bytes, folder: Path) -> Path:
    """Check a dropped file, copy it into `folder` under a free name, and return the copy's path.

    No file is replaced. If the same file is there already, that one is returned.
    """
    limits.DROPPED_BYTES.enforce(len(data), "put it beside the scene, and name it in the file")
    name = Path(_safe_name(given_name))
    with staging(folder / name) as staged:
        trial = staged.with_name(name.name)
        trial.write_bytes(data)
        try:
            identify(trial)
        except SceneError as error:
            raise SceneError(error.cause.replace(str(trial), str(name)), error.fix) from None
    for number in count(1):
        stem = name.stem if number == 1 else f"{name.stem}-{number}"
        path = folder / name.with_stem(stem)
        if path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data:
            break
        with suppress(FileExistsError), atomic(path, replace=False) as staged:
            staged.write_bytes(data)
            break
    return path


def _safe_name(given: str) -> str:
    """Return a file name with no folder, which means the same on every system and in YAML.

    A name whose ending is not that of an `UploadType` is refused.
    """
    base_name = re.split(r"[/\\]", given)[-1]
    stem, _, ending = base_name.rpartition(".")
    stem = re.sub(r"[^\w-]+", "-", stem).strip("-")[:80] or "file"
    if re.fullmatch(_DEVICE_NAMES, stem):
        stem += "-file"
    allowed = dict.fromkeys(known for upload in _UPLOAD_TYPES for known in upload.endings)
    if f".{ending.lower()}" not in allowed:
        cause = (
            f"{quoted(given)} is not a font, a palette, a table, a sound, subtitles or a picture"
        )
        raise SceneError(cause, f"drop a file that ends in one of {' '.join(allowed)}")
    return f"{stem}.{ending.lower()}"


def identify(path: Path) -> UploadType:
    """Return the first type that has a file's ending and can read it, or raise the last error."""
    failure = SceneError(f"{path.name} is no file that a scene can use")
    for upload_type in _UPLOAD_TYPES:
        if path.suffix not in upload_type.endings:
            continue
        try:
            node = Scalar(path.name, SourceLocation(str(path)))
            value = upload_type.value_type.read(node, path.name)
            if isinstance(upload_type.value_type, NumbersType):
                table_of(value, path.name)  # A table is not parsed until it is used.
            return upload_type
        except SceneError as error:
            failure = error
    raise failure
