"""The files that a scene names: other scenes, and assets."""

from __future__ import annotations

import errno
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from render.base.errors import SceneError, SourceLocation
from render.base.limits import Limit

_observers: ContextVar[tuple[Callable[[Path], None], ...]] = ContextVar("observers", default=())


@contextmanager
def opening(observer: Callable[[Path], None]) -> Iterator[None]:
    """Tell `observer` of each file before it is opened. It may refuse one by raising."""
    token = _observers.set((*_observers.get(), observer))
    try:
        yield
    finally:
        _observers.reset(token)


def announce(path: Path) -> None:
    for observer in _observers.get():
        observer(path.absolute())


def beside(place: SourceLocation, typed: str) -> Path:
    """A path as typed at `place`: relative to that file, or else to the current folder."""
    if not typed.isprintable():
        raise SceneError("this file name holds a control character", "retype it", place)
    folder = Path(place.source).parent if not place.source.startswith("--") else Path()
    path = (folder / os.path.expanduser(typed.replace("\\", "/"))).absolute()
    announce(path)
    return path


def read_file(path: Path, limit: Limit) -> bytes:
    if path.is_dir():
        raise OSError(errno.EISDIR, "It is a folder")
    with path.open("rb") as file:
        data = file.read(limit.most + 1)
    limit.enforce(len(data), "check that this is the right file", SourceLocation(str(path)))
    return data
