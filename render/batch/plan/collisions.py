"""The files that a plan will write. None is written twice, and none replaces what it should not."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from render.base.errors import SceneError
from render.export.files.atomic import real_path
from render.export.files.long_paths import require_short_enough
from render.export.output import Output
from render.scene.loader import Source

_ELSEWHERE = "move that, or choose another name with -o"


class Claims:
    def __init__(self) -> None:
        self.folders: set[Path] = set()
        self._inputs: set[tuple[int, int] | None] = set()
        self._writers: dict[str, Source] = {}

    def protect(self, inputs: Iterable[Path]) -> None:
        self._inputs |= set(map(_identity, inputs)) - {None}

    def claim_output(self, path: Path, source: Source, output: Output, is_named: bool) -> None:
        files = [path] if output.is_folder else output.files(path, duration=0)
        for file in files:
            self.claim(file, source, output)
        try:
            obstacle = output.obstacle(path, is_named)
        except OSError:  # writing will say why
            return
        if obstacle:
            raise SceneError(obstacle, _ELSEWHERE)

    def claim(self, path: Path, source: Source, output: Output | None = None) -> None:
        import unicodedata

        require_short_enough(path)
        real = real_path(path)
        # Many disks ignore case, and how an accent is spelled.
        name = unicodedata.normalize("NFC", os.path.abspath(real)).casefold()  # noqa: PTH100
        if earlier := self._writers.get(name):
            if earlier is source:
                writers = "two outputs"
                fix = "give each a name, like name: small"
            else:
                writers = f"{earlier.path} and {source.path}"
                fix = "rename one, or render them apart"
            place = output.place() if output else None
            raise SceneError(f"{writers} would both write {path}", fix, place)
        self._writers[name] = source
        self.folders.add(real.parent)
        if _identity(path) in self._inputs:
            raise SceneError(f"this would replace its own input, {path}", "choose a name with -o")


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
