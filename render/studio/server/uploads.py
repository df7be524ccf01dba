"""A file that is dropped on the page: checked, and copied beside the scene."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from render.base import limits
from render.base.errors import SceneError, SourceLocation, quoted
from render.export.files.atomic import atomic
from render.export.prepress import ProfileType
from render.scene.sound import SoundType
from render.schema.nodes import Scalar
from render.schema.value_type import ValueType
from render.sim.tables.numbers import NumbersType, table_of
from render.studio.controls.choices import Asking, PictureChoice, palette_edits
from render.studio.edit.operations import EditRequest
from render.style.marks.image import ImageType
from render.style.scales.palettes import PaletteType
from render.style.text.fonts import FontType


def _as_font(asking: Asking, name: str) -> list[PictureChoice]:
    lists = {own: getattr(asking.panel, own, ()) for own in ("layers", "overlay")}
    edits = [
        {"path": asking.within(own, row, "font"), "value": name}
        for own, layers in lists.items()
        for row, layer in enumerate(layers)
        if layer.mark in ("text", "legend")
    ]
    text = {"path": asking.within("layers"), "add": "text", "with": {"font": name}}
    return [PictureChoice("Set the words in it", edits or [text])]


def _as_palette(asking: Asking, name: str) -> list[PictureChoice]:
    return [PictureChoice("Colour with it", palette_edits(asking, name))]


def _as_table(asking: Asking, name: str) -> list[PictureChoice]:
    route: list[EditRequest] = [
        {"path": asking.within("simulation", "kind"), "value": "route"},
        {"path": asking.within("simulation"), "value": {"kind": "route", "file": name}},
    ]
    values: list[EditRequest] = [
        {"path": asking.within("data"), "value": name},
        {
            "path": asking.within("layers"),
            "add": "dots",
            "with": {"of": "board", "color": {"by": "data"}},
        },
    ]
    return [
        PictureChoice("Draw it as a walk", route),
        PictureChoice("Show it as values on the squares", values),
    ]


def _as_sound(asking: Asking, name: str) -> list[PictureChoice]:
    film = [] if asking.scene.animation else [{"path": "animation", "value": {}}]
    return [
        PictureChoice("Play it", [*film, {"path": "sound", "add": "file", "with": {"file": name}}])
    ]


def _as_image(asking: Asking, name: str) -> list[PictureChoice]:
    path = "overlay" if "overlay" in asking.panel.settings else "layers"
    return [
        PictureChoice(
            "Place it", [{"path": asking.within(path), "add": "image", "with": {"file": name}}]
        )
    ]


class _Sort(NamedTuple):
    endings: tuple[str, ...]
    value_type: ValueType[Any]
    uses: Callable[[Asking, str], list[PictureChoice]]


_SORTS = (
    _Sort((".ttf", ".otf", ".ttc", ".woff2"), FontType(), _as_font),
    _Sort((".gpl", ".ase", ".hex", ".pal", ".txt"), PaletteType(), _as_palette),
    _Sort((".csv", ".tsv", ".txt"), NumbersType(), _as_table),
    _Sort((".wav", ".mp3", ".m4a", ".flac", ".ogg", ".opus", ".aac"), SoundType(), _as_sound),
    _Sort((".png", ".jpg", ".jpeg"), ImageType(), _as_image),
    _Sort((".icc", ".icm"), ProfileType(), lambda asking, name: []),
)


def received(typed_name: str, data: bytes, folder: Path) -> Path:
    """Its copy. No file is replaced, and none is made if the same one is there already."""
    limits.DROPPED_BYTES.enforce(len(data), "put it beside the scene, and name it in the file")
    name = Path(_plain_name(typed_name))
    with tempfile.TemporaryDirectory() as scratch:
        trial = Path(scratch, name)
        trial.write_bytes(data)
        try:
            sort_of(trial)
        except SceneError as error:
            raise SceneError(error.cause.replace(str(trial), str(name)), error.fix) from None
    for number in count(1):
        path = folder / name.with_stem(name.stem if number == 1 else f"{name.stem}-{number}")
        if path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data:
            break
        with suppress(FileExistsError), atomic(path, replace=False) as staged:
            staged.write_bytes(data)
            break
    return path


def _plain_name(typed: str) -> str:
    """One that means the same on every system, and in YAML."""
    stem, _, ending = re.split(r"[/\\]", typed)[-1].rpartition(".")
    stem = re.sub(r"[^\w-]+", "-", stem).strip("-")[:80] or "file"
    if re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d", stem):
        stem += "-file"
    endings = dict.fromkeys(own for sort in _SORTS for own in sort.endings)
    if f".{ending.lower()}" not in endings:
        cause = f"{quoted(typed)} is not a font, a palette, a table, a sound or a picture"
        raise SceneError(cause, f"drop a file that ends in one of {' '.join(endings)}")
    return f"{stem}.{ending.lower()}"


def sort_of(path: Path) -> _Sort:
    """The first that can read it."""
    failure = None
    for sort in (own for own in _SORTS if path.suffix in own.endings):
        try:
            value = sort.value_type.read(Scalar(path.name, SourceLocation(str(path))), path.name)
            if isinstance(sort.value_type, NumbersType):
                table_of(value, path.name)
            return sort
        except SceneError as error:
            failure = error
    raise failure or SceneError(f"{path.name} is no file that a scene can use")
