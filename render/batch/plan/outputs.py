"""Which outputs a command asks of a scene: -o, --format, --size and --draft."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from render.base.errors import SceneError, SourceLocation, quoted
from render.base.progress import listener
from render.export.formats import OUTPUT, format_of
from render.export.output import Output
from render.export.sizes import Size, SizeType, scaled
from render.export.still import Still
from render.export.video.film import Film
from render.scene.scene import Scene
from render.schema.nodes import Scalar
from render.schema.scalars import tidy
from render.style.layers.visibility import SECONDS

# A borrowed shape keeps the format's default as its shorter side, and is at most this many long.
_LONGEST_DEFAULT = 3


class Request(NamedTuple):
    output: str | None = None
    size: str | None = None
    formats: tuple[str, ...] = ()
    draft: bool = False
    resume: bool = False
    range: str | None = None
    # Nothing is to be played or drawn.
    checking: bool = False

    @property
    def seconds(self) -> tuple[float, float] | None:
        if self.range is None:
            return None
        place = SourceLocation(f"--range {self.range}")
        ends = re.split(r"\.\.|[-–,]", self.range)
        if len(ends) != 2:
            raise SceneError("this is not two times", "write it like --range 10-15", place)
        start, end = (SECONDS.read(Scalar(text, place), "each end of the range") for text in ends)
        return start, end

    @property
    def suffix(self) -> str:
        """Keeps a draft or a part from replacing the real output."""
        part = ".{}-{}".format(*map(tidy, self.seconds)) if self.seconds else ""
        return part + (".draft" if self.draft else "")

    @property
    def file(self) -> Path | None:
        """What -o names, unless that is a folder."""
        if not self.output or self.output.endswith(("/", os.sep)):
            return None
        path = Path(os.path.expanduser(self.output))
        own_format = format_of(path)
        if os.path.isdir(path) and not (own_format and own_format.is_folder):
            return None
        return path if path.suffix else None

    @property
    def folder(self) -> Path:
        return self.file.parent if self.file else Path(os.path.expanduser(self.output or "output"))

    @property
    def wanted(self) -> list[str]:
        """The formats that were asked for, if any."""
        asked = [_format(name, "--format") for names in self.formats for name in names.split(",")]
        if self.file is None:
            return list(dict.fromkeys(asked))
        own = _format(self.file.suffix, f"-o {self.file}")
        if set(asked) - {own}:
            cause = f"-o names a {own} file, but --format asks for {', '.join(asked)}"
            raise SceneError(cause, "drop --format, or give -o a folder, ending in /")
        return [own]


def _format(name: str, option: str) -> str:
    return OUTPUT.tags.read(Scalar(name.removeprefix("."), SourceLocation("")), option)


def chosen_outputs(
    scene: Scene, request: Request, made_as: int | None
) -> tuple[Scene, list[Output]]:
    """The outputs to write, and the scene with those as they will be."""
    outputs = list(scene.outputs)
    # An earlier output, rendered again, makes just what it was made as.
    original = next((output for row, output in enumerate(outputs) if row == made_as), None)
    if request.wanted:
        rows = []
        for name in request.wanted:
            rows += _rows_for(name, outputs, original)
        if request.file:
            rows = rows[:1]
    elif original:
        rows = [outputs.index(original)]
    else:
        rows = list(range(len(outputs)))
    if request.size:
        _resize(outputs, rows, request.size, is_recipe=original is not None)
    if request.seconds:
        place = SourceLocation(f"--range {request.range}")
        rows = [row for row in rows if isinstance(outputs[row], Film)]
        if not rows or scene.duration is None:
            raise SceneError(
                "there is no film to take a part of", "add an animation and an mp4", place
            )
        for row in rows:
            outputs[row] = outputs[row].moved("range", place).replace(range=request.seconds)
    for row in rows:
        if request.draft:
            outputs[row] = outputs[row].drafted()
        if original:
            outputs[row] = outputs[row].replace(name=None)
        outputs[row].check_against(scene.duration)
    return scene.replace(outputs=tuple(outputs)), [outputs[row] for row in rows]


def _rows_for(name: str, outputs: list[Output], original: Output | None) -> list[int]:
    """Those of one format. If there are none, one is added."""
    if original and original.format == name:
        return [outputs.index(original)]
    if rows := [row for row, output in enumerate(outputs) if output.format == name]:
        return rows
    outputs.append(_default_output(name, [original] if original else outputs))
    return [len(outputs) - 1]


def _default_output(name: str, others: Sequence[Output]) -> Output:
    """For a format that the scene does not list: the same artwork as its others, in their shape."""
    output: Output = OUTPUT.read(Scalar(name, SourceLocation(f"--format {name}")), name)
    if not isinstance(output, Still | Film):
        return output
    stills = [other for other in others if isinstance(other, Still)]
    films = [other for other in others if isinstance(other, Film)]
    if isinstance(output, Still) and stills:
        model = next((still for still in stills if still.vector == output.vector), stills[0])
        shared = {key: getattr(model, key) for key in Still.settings if key not in Output.settings}
        with suppress(SceneError):  # it may be too large for this format
            borrowed = output.replace(**shared).resolved()
            return borrowed.replace(
                **{key: getattr(output, key) for key in borrowed.unused_settings()}
            )
    models: list[Still | Film] = [*films, *stills]
    if not models:
        return output
    sides = models[0].page.size
    shorter = output.page.trimmed.shorter
    zoom = min(shorter / min(sides), _LONGEST_DEFAULT * shorter / max(sides))
    size = Size.in_pixels(*(2 * half for half in scaled(sides, zoom / 2)))
    return output.replace(size=size).resolved()


def _resize(outputs: list[Output], rows: list[int], text: str, is_recipe: bool) -> None:
    place = SourceLocation(f"--size {text}")
    size = SizeType().read(Scalar(text, place), "the size")
    for row in rows:
        output = outputs[row]
        if isinstance(output, Still) or (isinstance(output, Film) and not size.physical):
            scale = 1 if is_recipe else output.scale  # or a draft's would stay with it
            outputs[row] = output.moved("size", place).replace(size=size, scale=scale).resolved()
        elif isinstance(output, Film) and not any(isinstance(outputs[r], Still) for r in rows):
            listener().warn(f"{quoted(text)} is a physical size, which applies only to stills")
