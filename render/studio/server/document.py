"""The file of a scene that is open in the studio: reading it, watching it and saving it.

A document also decides which other files the page may read. A text from the page may name only the
presets, the files that the scene on disk names, and the files that the user has dropped.
"""

from __future__ import annotations

import copy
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
from render.scene.loader import YAML_ENDINGS, Source, find, load_file, load_text
from render.scene.presets import presets
from render.scene.scene import Scene
from render.scene.watcher import Watcher
from render.schema.assets import observing_files, read_file
from render.schema.nodes import to_plain
from render.schema.text_cleanup import decode, encoding_of
from render.studio.edit.revision import load_scene_text
from render.studio.server.export_plan import ExportChoices, PreparedExport
from render.studio.server.line_ends import with_line_ends_of, with_unix_line_ends

# How many texts stay loaded. An edit reads the text before and after it, and the picture then asks
# for the same one.
_CACHED_TEXTS = 6
# The dialog asks for a plan, its pictures and its export in turn, and a sweep is slow to plan.
_CACHED_EXPORTS = 2
_PLAIN_WALK = b"version: 1\nsimulation: walk\n"


class Document:
    """One scene that is open, as it is on disk. The unsaved text lives in the page.

    Only a YAML file is edited in place. A preset, a JSON scene or an output's recipe is opened as a
    *copy*, which has no file until it is first saved.
    """

    def __init__(self, name: str, is_new: bool = False) -> None:
        """Open a file or a preset. With `is_new`, start a plain walk to be saved as `name`."""
        self.id = secrets.token_hex(8)
        # Watches the file, and the files that it names. Those are the ones that the page may read.
        self.watcher = Watcher()
        # Rises each time that the file is read, so that the page can tell when anything changed.
        self.revision = 0
        # The file's bytes, or the text that a copy started with.
        self.data = b""
        # The text that the page starts with, if `--set` has made that differ from the file's.
        self.first_text: str | None = None
        self.dropped_files: list[Path] = []
        # The tab that first showed it.
        self.first_tab: str | None = None
        # Whether its file has been deleted or moved since it was read.
        self.is_missing = False
        self._is_new = is_new
        # Why a plugin could not be loaded again, after its file was changed.
        self._plugin_error: RenderError | None = None

        origin = Path(name) if is_new else find(name)
        is_preset = origin == presets().get(name.lower())
        # What was opened: a preset's name, or an absolute path.
        self.origin = origin.stem if is_preset else str(origin.absolute())
        self.is_copy = is_new or is_preset or origin.suffix.lower() not in YAML_ENDINGS
        # Where the text is taken to be, which decides what the file names inside it mean.
        self.path = origin
        if not self.is_copy:
            self._read()
            return
        self.path = Path(f"{origin.stem}.yaml") if is_preset else origin.with_suffix(".yaml")
        self.data = _PLAIN_WALK if is_new else self._text_of_copy(origin, is_preset).encode()

    def _text_of_copy(self, origin: Path, is_preset: bool) -> str:
        """Check a scene that cannot be edited in place, and return it as YAML."""
        with self.watcher.recording():
            source = load_file(origin)
            source.scene()
        if not is_preset:
            return to_yaml(to_plain(source.tree))
        # The copy is not beside the preset that it extends, so it names that one with no ending.
        return re.sub(r"(?m)^(extends: \S+)\.yaml", r"\1", origin.read_text(encoding="utf-8"))

    def new_copy(self) -> Document:
        """Return another document that starts as this one, and is saved to a file of its own."""
        duplicate = copy.copy(self)
        duplicate.id = secrets.token_hex(8)
        duplicate.watcher = Watcher()
        duplicate.watcher.files = dict(self.watcher.files)
        duplicate.dropped_files = list(self.dropped_files)
        duplicate.is_copy = True
        duplicate.is_missing = False
        return duplicate

    @property
    def name(self) -> str:
        """The name that the page shows. A copy's has no ending, since it is not yet a file."""
        return self.path.stem if self.is_copy else self.path.name

    @property
    def text(self) -> str:
        """The file's text, with Unix line ends."""
        return with_unix_line_ends(decode(self.data))

    @property
    def version(self) -> str:
        """A hash of the file's bytes, by which a save can tell that someone else changed them."""
        return hashlib.sha256(self.data).hexdigest()

    def _read(self) -> None:
        """Read the file. It is loaded too, so that the watcher learns which files it names."""
        self.watcher.refresh()
        self.revision += 1
        self.is_missing = not os.path.exists(self.path)
        with self.watcher.recording(), suppress(RenderError, OSError):
            self.watcher.add(self.path.absolute())
            self.data = read_file(self.path, limits.FILE_BYTES)
            load_text(self.text, self.path).scene()

    def refresh(self) -> None:
        """Read the file again, if it or any file that it names has changed."""
        if not self.is_copy and self.watcher.changed():
            self._read()

    def note_new_plugins(self, error: RenderError | None) -> None:
        """Have every text read afresh, since the plugins have changed or have failed."""
        self._plugin_error = error
        self.revision += 1
        if not self.is_copy:
            self._read()

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Within this context, a scene that names a file which the page may not read is refused."""
        with observing_files(self._require_readable):
            yield

    def _require_readable(self, path: Path) -> None:
        if self._is_bare_word(path):
            return
        readable = {file.resolve() for file in [*self.watcher.files, *presets().values()]}
        if path.resolve() not in readable:
            cause = f"the studio reads only the scene's own files, and {path.name} is not one"
            raise SceneError(cause, "drop it on the page, or name it in the file on disk")

    def _is_bare_word(self, path: Path) -> bool:
        """Return whether a path is only the name of a preset or a font, and leads to no file.

        The loader first looks for such a name as a file beside the scene.
        """
        if path.parent != self.path.absolute().parent:
            return False
        if not path.suffix and not os.path.lexists(path):
            return True
        return path.name.lower() in presets() and path.is_dir()

    def load(self, text: str) -> tuple[Source, Scene]:
        """Read a text from the page as if it were this file. Return it as typed and as checked."""
        if self._plugin_error:
            raise self._plugin_error.with_traceback(None)
        with self.guarded():
            return self._load_cached(text, self.path, (self.id, self.revision))

    @cached_method(_CACHED_TEXTS)
    def _load_cached(self, text: str, path: Path, revision: object) -> tuple[Source, Scene]:
        """Load a text. `revision` stands for the files that it names, which may have changed."""
        return load_scene_text(text, path)

    def prepare_export(
        self, text: str, choices: ExportChoices, folder: str | None
    ) -> PreparedExport:
        """Plan the export of a text from the page into `folder`."""
        with self.guarded():
            return self._prepare_cached(text, choices, folder, (self.id, self.revision))

    @cached_method(_CACHED_EXPORTS)
    def _prepare_cached(
        self, text: str, choices: ExportChoices, folder: str | None, revision: object
    ) -> PreparedExport:
        source, _ = self.load(text)
        return PreparedExport(source, choices, folder)

    def allow_dropped_file(self, path: Path) -> None:
        """Let the page's text name a file that the user has dropped."""
        self.dropped_files.append(path)
        self.watcher.add(path)

    def save(self, text: str, version: str) -> bool:
        """Write a valid text to the file, or to a new one if this is a copy, and return True.

        If the file is no longer the `version` that was edited, write nothing and return False.
        """
        # The saved text's files become readable, so without this check any file could be read.
        self.load(text)
        if self.is_copy:
            path = self._free_path()
        else:
            self._read()
            path = self.path.resolve()  # A symbolic link stays a link.
            if version != self.version:
                return False
        data = self._encode(text)
        with atomic(path, replace=not self.is_copy) as staged:
            staged.write_bytes(data)
        if self.is_copy:
            self.path = path
        self.origin = str(self.path.absolute())
        self.is_copy = False
        self.first_text = None
        self._read()
        return True

    def _free_path(self) -> Path:
        """Return the first of NAME-copy, NAME-copy-2 and so on that no file has.

        A new scene tries its plain name first.
        """
        stem = self.path.stem
        first_stems = [stem, f"{stem}-copy"] if self._is_new else [f"{stem}-copy"]
        numbered_stems = (f"{stem}-copy-{number}" for number in count(2))
        paths = map(self.path.with_stem, chain(first_stems, numbered_stems))
        return next(path for path in paths if not path.exists())

    def _encode(self, text: str) -> bytes:
        """Encode a text with the file's line ends, and in its encoding if that is able to."""
        text = with_line_ends_of(decode(self.data), with_unix_line_ends(text))
        try:
            return text.encode(encoding_of(self.data))
        except UnicodeEncodeError:
            return text.encode(errors="replace")
