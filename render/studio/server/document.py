"""The scene's file: opened, watched and saved. It also decides which files the page may read."""

from __future__ import annotations

import hashlib
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path

from render.base import limits
from render.base.cache import cached_method
from render.base.errors import RenderError, SceneError
from render.export.files.atomic import atomic
from render.scene.dump import to_yaml
from render.scene.loader import SCENE_ENDINGS, Source, find, load_file, load_text
from render.scene.presets import presets
from render.scene.scene import Scene
from render.scene.watcher import Watcher
from render.schema.files import opening, read_file
from render.schema.nodes import to_plain
from render.schema.text_cleanup import decode, encoding_of
from render.studio.edit.revision import loaded

# An edit reads the text before and after it, and the picture then asks for the same.
_KEPT_TEXTS = 6
_PLAIN_WALK = b"version: 1\nsimulation: walk\n"


class Document:
    """A preset, a recipe or JSON is a copy: it has no file until it is first saved."""

    def __init__(self, name: str, is_new: bool = False) -> None:
        """If it `is_new`, it is a plain walk with no file yet."""
        self.id = secrets.token_hex(8)
        self.watcher = Watcher()
        self.revision = 0
        self.data = b""
        # What the page starts with, where that is not what the file holds.
        self.first_text: str | None = None
        self.dropped: list[Path] = []
        origin = Path(name) if is_new else find(name)
        is_preset = origin == presets().get(name.lower())
        self.origin = origin.stem if is_preset else str(origin.absolute())
        self.is_copy = is_new or is_preset or origin.suffix.lower() not in SCENE_ENDINGS[:2]
        self.path = origin
        if not self.is_copy:
            self._read()
            return
        self.path = Path(f"{origin.stem}.yaml") if is_preset else origin.with_suffix(".yaml")
        self._is_new = is_new
        if is_new:
            self.data = _PLAIN_WALK
            return
        with self.watcher.recording():
            source = load_file(origin)
            source.scene()
        if is_preset:  # a copy is not beside the presets that it extends
            text = re.sub(r"(?m)^(extends: \S+)\.yaml", r"\1", origin.read_text(encoding="utf-8"))
        else:
            text = to_yaml(to_plain(source.tree))
        self.data = text.encode()

    @property
    def name(self) -> str:
        return self.path.stem if self.is_copy else self.path.name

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
            # A bare word may be a preset or a font, and is first looked for as a file.
            is_a_word = path.parent == folder and not path.suffix and not os.path.lexists(path)
            is_a_word |= path.parent == folder and path.name.lower() in presets() and path.is_dir()
            if not is_a_word and path.resolve() not in self._readable():
                cause = f"the studio reads only the scene's own files, and {path.name} is not one"
                raise SceneError(cause, "drop it on the page, or name it in the file on disk")

        with opening(check):
            yield

    def _readable(self) -> set[Path]:
        return {file.resolve() for file in [*self.watcher.files, *presets().values()]}

    def load(self, text: str) -> tuple[Source, Scene]:
        with self.guarded():
            return self._loaded(text, self.path, self.revision)

    @cached_method(_KEPT_TEXTS)
    def _loaded(self, text: str, path: Path, revision: object) -> tuple[Source, Scene]:
        """Load a text. `revision` stands for the files that it names, which may have changed."""
        return loaded(text, path)

    def admit(self, path: Path) -> None:
        """A file that the user dropped on the page may be read from now on."""
        self.dropped.append(path)
        self.watcher.add(path)

    def save(self, text: str, version: str) -> bool:
        """False, and nothing is written, if the file is no longer the `version` that was edited."""
        self.load(text)  # or saving would be a way to name any file at all
        if self.is_copy:
            names: Iterator[str] = (
                f"{self.path.stem}-copy{f'-{n}' if n > 1 else ''}" for n in count(1)
            )
            names = chain([self.path.stem] if self._is_new else [], names)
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
        self.origin = str(self.path.absolute())
        self.is_copy = False
        self.first_text = None
        self._read()
        return True
