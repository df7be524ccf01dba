"""How long work tells whoever started it what is happening. Nothing here prints."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any


class Listener:
    """Hears nothing; subclasses show it. `progress` may raise, to cancel the work."""

    def progress(self, task: str, done: float, total: float) -> None:
        pass

    def drawn(self, done: float, total: float) -> None:
        """Progress through one shape, which is worth showing only in a picture of one piece."""

    def hear(self, event: str, value: object) -> None:
        """Each of the methods below arrives here, under its own name."""

    def note(self, text: str) -> None:
        self.hear("note", text)

    def warn(self, text: str) -> None:
        self.hear("warn", text)

    def wrote(self, path: Path) -> None:
        self.hear("wrote", path)

    def kept(self, path: Path) -> None:
        self.hear("kept", path)


class ShapeProgress(Listener):
    """Passes all on, and shows the progress through each shape as that of a `task`."""

    def __init__(self, outer: Listener, task: str) -> None:
        self.outer = outer
        self.task = task

    def progress(self, task: str, done: float, total: float) -> None:
        self.outer.progress(task, done, total)

    def drawn(self, done: float, total: float) -> None:
        self.outer.progress(self.task, done, total)

    def hear(self, event: str, value: object) -> None:
        self.outer.hear(event, value)


class Recorder(Listener):
    """Keeps what it hears, to be passed on from another process."""

    def __init__(self) -> None:
        self.events: dict[tuple[str, Any], None] = {}

    def hear(self, event: str, value: object) -> None:
        self.events[event, value] = None

    def said(self, wanted: str) -> list[Any]:
        return [value for event, value in self.events if event == wanted]

    def replay(self, to: Listener) -> None:
        for event, value in self.events:
            to.hear(event, value)


_SILENT = Listener()
_current: ContextVar[Listener] = ContextVar("listener", default=_SILENT)


def listener() -> Listener:
    return _current.get()


@contextmanager
def listening(new: Listener) -> Iterator[None]:
    token = _current.set(new)
    try:
        yield
    finally:
        _current.reset(token)
