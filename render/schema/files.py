"""Finds and reads the files that a scene names: other scenes, and assets."""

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
    """Inside the block, tell `observer` of each file before it is opened.

    The observer may refuse a file by raising an exception.
    """
    token = _observers.set((*_observers.get(), observer))
    try:
        yield
    finally:
        _observers.reset(token)


def announce(path: Path) -> None:
    """Tell the observers that `opening` installed that a file is about to be opened."""
    for observer in _observers.get():
        observer(path.absolute())


def beside(place: SourceLocation, typed: str) -> Path:
    """Return the absolute form of a path that was typed at `place`, and announce it.

    A relative path starts from the folder of the file that it was typed in, or from the current
    folder if it came from the command line.
    """
    if not typed.isprintable():
        raise SceneError("this file name holds a control character", "retype it", place)
    is_from_flag = place.source.startswith("--")
    folder = Path() if is_from_flag else Path(place.source).parent
    path = (folder / os.path.expanduser(typed.replace("\\", "/"))).absolute()
    announce(path)
    return path


def read_file(path: Path, limit: Limit) -> bytes:
    """Return a file's bytes. A file over the limit is refused without reading the rest of it."""
    if path.is_dir():
        raise OSError(errno.EISDIR, "It is a folder")
    with path.open("rb") as file:
        data = file.read(limit.most + 1)
    limit.enforce(len(data), "check that this is the right file", SourceLocation(str(path)))
    return data
