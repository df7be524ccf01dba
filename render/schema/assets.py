"""Assets: the files, other than scenes, that a scene names.

An asset is read once, when the scene is, and is identified from then on by its SHA-256. Declaring a
setting with an `AssetType` is all that it takes for its file to be watched, guarded, kept from
being overwritten, named in recipes and sent to a cluster.
"""

from __future__ import annotations

import errno
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar

from render.base.errors import RenderError, SceneError, SourceLocation, os_error_reason, quoted
from render.base.limits import Limit
from render.schema.nodes import MappingNode, Node, Plain, Scalar, word_of
from render.schema.text_cleanup import as_it_looks, has_control_characters
from render.schema.value_type import Steps, ValueType

# The most characters in a path, which is Linux's limit.
_LONGEST_PATH = 4096
# A path with more parts than this is not searched for look-alikes, which is done by recursion.
_DEEPEST_PATH = 100
# The times of files come from a clock that advances in ticks, which are shorter than this.
_CLOCK_TICK_SECONDS = 0.05
_observers: ContextVar[tuple[Callable[[Path], None], ...]] = ContextVar("observers", default=())


@contextmanager
def observing_files(observer: Callable[[Path], None]) -> Iterator[None]:
    """Inside the block, tell `observer` of each file before it is opened.

    The observer may refuse a file by raising an exception.
    """
    token = _observers.set((*_observers.get(), observer))
    try:
        yield
    finally:
        _observers.reset(token)


def announce(path: Path) -> None:
    """Tell the observers that `observing_files` installed that a file is about to be opened."""
    for observer in _observers.get():
        observer(path.absolute())


def resolve_path(place: SourceLocation, typed: str) -> Path:
    """Return the absolute form of a path that was typed at `place`, and announce it.

    A relative path starts from the folder of the file that it was typed in, or from the current
    folder if it came from the command line. A recipe may hold no path at all, or a picture from a
    stranger could draw the user's private files.
    """
    if place.in_recipe:
        cause = f"its recipe asks for the file {quoted(typed)}, with no hash to identify it"
        fix = "render never writes such a recipe, so ask for the scene file and read that first"
        raise SceneError(cause, fix, place)
    if len(typed) > _LONGEST_PATH:
        raise SceneError(f"{quoted(typed)} is too long to be a file's name", "correct it", place)
    if has_control_characters(typed):
        raise SceneError("this file name holds a control character", "retype it", place)
    path = _folder_of(place) / os.path.expanduser(typed.replace("\\", "/"))
    path = _as_spelled_on_disk(path.absolute())
    announce(path)
    return path


def _folder_of(place: SourceLocation) -> Path:
    """Return the folder in which a file name that was typed at `place` is looked for."""
    is_from_flag = place.source.startswith("--")
    return Path() if is_from_flag else Path(place.source).parent


def _as_spelled_on_disk(path: Path) -> Path:
    """Return `path`, or if it does not exist, the only path that looks the same.

    macOS puts a narrow no-break space in the names of screenshots. Nobody types that, and one that
    is pasted into a scene is read as a plain space.
    """
    if os.path.lexists(path) or path == path.parent or len(path.parts) > _DEEPEST_PATH:
        return path
    folder = _as_spelled_on_disk(path.parent)
    wanted = as_it_looks(path.name)
    with suppress(OSError):
        alike = [entry for entry in folder.iterdir() if as_it_looks(entry.name) == wanted]
        if len(alike) == 1:
            return alike[0]
    return folder / path.name


def read_file(path: Path, limit: Limit) -> bytes:
    """Return a file's bytes. A file over the limit is refused without being read."""
    if path.is_dir():
        raise OSError(errno.EISDIR, "It is a folder")
    fix = "check that this is the right file"
    place = SourceLocation(str(path))
    size = path.stat().st_size
    limit.enforce(size, fix, place)
    with path.open("rb") as file:
        data = file.read(size + 1)
        if len(data) > size:  # It is a pipe or a device, whose size is not known.
            data += file.read(limit.most - size)
    limit.enforce(len(data), fix, place)
    return data


class Asset:
    """A file's path and contents. Two assets are equal if their contents are."""

    def __init__(self, path: Path, data: bytes, limit: Limit) -> None:
        import hashlib

        self.path = path
        self.name = path.name
        self.sha256 = hashlib.sha256(data).hexdigest()
        self.size = len(data)
        self.limit = limit
        self._data: bytes | None = data

    @staticmethod
    def read(path: Path, limit: Limit) -> Asset:
        """Read a file, or reuse a recent reading if it has not been modified since."""
        status = path.stat()
        if abs(time.time() - status.st_mtime) < _CLOCK_TICK_SECONDS:
            # It could be written again, and still have the same time.
            return Asset(path, read_file(path, limit), limit)
        return _read_version(path, limit, (status.st_mtime_ns, status.st_size))

    @property
    def data(self) -> bytes:
        """The file's bytes. After unpickling, they are read again and must not have changed."""
        if self._data is None:
            self._data = self._read_again()
        return self._data

    def _read_again(self) -> bytes:
        try:
            found = Asset.read(self.path, self.limit)
        except OSError:
            found = None
        if found != self:
            raise RenderError(f"{self.path} changed during the render", "render again")
        return found.data

    def supply(self, data: bytes) -> None:
        """Give the asset its bytes, on a machine that does not have the file."""
        self._data = data

    def __getstate__(self) -> dict[str, Any]:
        """Leave the bytes out, since a scene is pickled for every task."""
        return {**vars(self), "_data": None}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Asset) and self.sha256 == other.sha256

    def __hash__(self) -> int:
        return hash(self.sha256)

    def __repr__(self) -> str:
        return f"Asset({self.name!r})"


@lru_cache(maxsize=8)
def _read_version(path: Path, limit: Limit, stamp: tuple[int, int]) -> Asset:
    """Read an asset. `stamp`, its time and size, is there only to be part of the cache's key."""
    return Asset(path, read_file(path, limit), limit)


class AssetType(ValueType[Asset]):
    """The base class of the value types that name a file.

    The file is typed as a path relative to the scene or, in a recipe, as a name and a hash. A
    subclass sets the three class attributes and implements `accepts`.
    """

    # For messages: what the file is, such as "font", and the endings that it may have.
    what: ClassVar[str]
    endings: ClassVar[str]
    # The most bytes that the file may have.
    limit: ClassVar[Limit]

    def accepts(self, data: bytes) -> bool:
        """Return whether a file's bytes look like this type of asset."""
        raise NotImplementedError

    def refusal(self, asset: Asset) -> tuple[str, str]:
        """Return the cause and the fix for a file that `accepts` has turned down."""
        fix = f"use a {self.endings} file"
        if asset.path.suffix.lower() in re.findall(r"\.\w+", self.endings):
            fix = "it is damaged, or is another kind of file with this ending: export it again"
        return f"{asset.name} is not a {self.what}", fix

    def fix_for_unreadable(self, path: Path) -> str:
        """Return the fix for a path at which no file can be read."""
        return f"give the path of a {self.endings} file, relative to the scene"

    def read(self, node: Node, where: str) -> Asset:
        if isinstance(node, MappingNode):
            return self._find(node, where)
        return self._load(resolve_path(node.place, self.text_of(node, where)), node.place)

    def write(self, value: Asset) -> Plain:
        return str(value.path)

    def _load(self, path: Path, place: SourceLocation) -> Asset:
        try:
            asset = Asset.read(path, self.limit)
        except OSError as error:
            cause = f"cannot read the {self.what} {path}: {os_error_reason(error)}"
            raise SceneError(cause, self.fix_for_unreadable(path), place) from None
        try:
            is_accepted = self.accepts(asset.data)
        except SceneError as error:  # Its contents are over a limit.
            raise SceneError(error.cause, error.fix, error.place or place) from None
        if not is_accepted:
            raise SceneError(*self.refusal(asset), place)
        return asset

    def _find(self, node: MappingNode, where: str) -> Asset:
        """Find the file with a recipe's name and hash, beside it or in the current folder.

        No decoder sees a file until its hash is known to match.
        """
        name, sha256 = self._name_and_hash(node, where)
        folders = (_folder_of(node.place), Path())
        paths = [_as_spelled_on_disk((folder / name).absolute()) for folder in folders]
        for path in paths:
            announce(path)
            with suppress(OSError, SceneError):
                if os.path.isfile(path) and Asset.read(path, self.limit).sha256 == sha256:
                    break
        else:
            cause = f"this was made with the {self.what} {quoted(name)} (SHA-256 {sha256[:12]}...)"
            fix = f"put that file beside it, or add --set {where}=PATH"
            if any(map(os.path.isfile, paths)):
                cause += ", and the file of that name here has other contents"
                fix = f"put the original beside it, or to use another, add --set {where}=PATH"
            raise SceneError(cause, fix, node.place)
        return self._load(path, node.place)

    def _name_and_hash(self, node: MappingNode, where: str) -> tuple[str, str]:
        """Read a mapping of `name` and `sha256`. The name must not lead to another folder."""
        name_node = node.get("name")
        name = name_node.text if isinstance(name_node, Scalar) else ""
        sha256 = word_of(node.get("sha256"))
        fix = f"add --set {where}=PATH" if node.place.in_recipe else "give the file's path instead"
        has_folder = Path(name).name != name or "\\" in name or name == ".."
        if not name or has_folder or has_control_characters(name):
            cause = f"{where} needs a file's name with no folder, and not {quoted(name)}"
            raise SceneError(cause, fix, node.place)
        if not re.fullmatch("[0-9a-f]{64}", sha256):
            cause = f"{where} names the file {quoted(name)}, with no SHA-256 hash to identify it"
            raise SceneError(cause, fix, node.place)
        return name, sha256


def _assets_with_steps(value_type: ValueType[Any], value: Any) -> Iterator[tuple[Steps, Asset]]:
    """Yield each asset inside a value, with the setting names and indices that lead to it."""
    for child in value_type.children(value):
        if isinstance(child.value, Asset):
            yield (child.step,), child.value
        elif not child.is_leaf:
            for steps, asset in _assets_with_steps(child.value_type, child.value):
                yield (child.step, *steps), asset


def assets_in(value_type: ValueType[Any], value: Any) -> list[Asset]:
    """Return every asset inside a value that is already read."""
    return [asset for _, asset in _assets_with_steps(value_type, value)]


def name_by_hash(value_type: ValueType[Any], value: Any, plain: Plain) -> None:
    """Replace the assets' paths in `plain`, which is `value` as written, by names and hashes."""
    for (*outer_steps, last_step), asset in _assets_with_steps(value_type, value):
        holder = plain
        for step in outer_steps:
            holder = holder[step]
        # An installed font is known by its family's name, and an automatic one is the scene's.
        if isinstance(holder, str) or (last_step == "font" and holder[last_step] == "auto"):
            continue
        holder[last_step] = {"name": asset.name, "sha256": asset.sha256}
