"""The scene's file: opened, watched and saved. It also decides which files the page may read."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from render import limits
from render.errors import RenderError, SceneError
from render.export.atomic import atomic
from render.scene.loading import SCENE_ENDINGS, Source, find, load_file, load_text
from render.scene.presets import presets
from render.scene.printing import to_yaml
from render.scene.scene import Scene
from render.scene.watcher import Watcher
from render.schema.cleaning import decode, encoding_of
from render.schema.files import opening, read_file
from render.schema.nodes import to_plain


class Document:
    """A preset, a recipe or JSON is a copy: it has no file until it is first saved."""

    def __init__(self, name: str) -> None:
        self.watcher = Watcher()
        self.revision = 0
        self.data = b""
        origin = find(name)
        is_preset = origin == presets().get(name.lower())
        self.is_copy = is_preset or origin.suffix.lower() not in SCENE_ENDINGS[:2]
        self.path = origin
        if not self.is_copy:
            self._read()
            return
        self.path = Path(f"{origin.stem}.yaml") if is_preset else origin.with_suffix(".yaml")
        with self.watcher.recording():
            source = load_file(origin)
            source.scene()
        if is_preset:  # a copy is not beside the presets that it extends
            text = re.sub(r"(?m)^(extends: \S+)\.yaml", r"\1", origin.read_text(encoding="utf-8"))
        else:
            text = to_yaml(to_plain(source.tree))
        self.data = text.encode()

    @property
    def text(self) -> str:
        return decode(self.data).replace("\r\n", "\n")

    @property
    def version(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    def _read(self) -> None:
        """Whatever the file on disk reads, the page may read too."""
        self.watcher.refresh()
        self.revision += 1
        with self.watcher.recording(), suppress(RenderError, OSError):
            self.watcher.add(self.path.absolute())
            self.data = read_file(self.path, limits.FILE_BYTES)
            load_text(self.text, self.path).scene()

    def refresh(self) -> None:
        if not self.is_copy and self.watcher.changed():
            self._read()

    @contextmanager
    def guarded(self) -> Iterator[None]:
        folder = self.path.absolute().parent

        def check(path: Path) -> None:
            known = {file.resolve() for file in [*self.watcher.files, *presets().values()]}
            could_be_a_preset = path.parent == folder and path.name.lower() in presets()
            if path.resolve() not in known and not (could_be_a_preset and not path.is_file()):
                cause = f"the studio reads only the scene's own files, and {path.name} is not one"
                raise SceneError(cause, "name it in the scene's file on disk, and it will be")

        with opening(check):
            yield

    def load(self, text: str) -> tuple[Source, Scene]:
        with self.guarded():
            source = load_text(text, self.path)
            return source, source.scene()

    def save(self, text: str, version: str) -> bool:
        """False, and nothing is written, if the file is no longer the `version` that was edited."""
        self.load(text)  # or saving would be a way to name any file at all
        if self.is_copy:
            names = (f"{self.path.stem}-copy{f'-{n}' if n > 1 else ''}" for n in count(1))
            path = next(p for name in names if not (p := self.path.with_stem(name)).exists())
        else:
            self._read()
            path = self.path.resolve()  # a link stays a link
            if version != self.version:
                return False
        text = text.replace("\n", "\r\n") if "\r\n" in decode(self.data) else text
        try:
            data = text.encode(encoding_of(self.data))
        except UnicodeEncodeError:
            data = text.encode(errors="replace")
        with atomic(path, replace=not self.is_copy) as staged:
            staged.write_bytes(data)
        self.path = path if self.is_copy else self.path
        self.is_copy = False
        self._read()
        return True
