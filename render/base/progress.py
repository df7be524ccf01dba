"""How long-running work reports its progress, warnings and files to whoever started it.

The work calls the methods of `listener()`. The command line, the studio and the Python API each
install a `Listener` of their own with `listening`. Nothing here prints.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from pathlib import Path

T = TypeVar("T")


class Listener:
    """Receives reports from running work. This base class ignores them all.

    A subclass overrides `progress` and `drawn` to show progress, and `hear` to get all other
    events.
    """

    def progress(self, task: str, done: float, total: float) -> None:
        """Report how much of a task is done. An override may raise, to cancel the work."""

    def drawn(self, done: float, total: float) -> None:
        """Report progress through one shape. It is worth showing only in an untiled picture."""

    def wait_for_compiler(self, compile_code: Callable[[], T]) -> T:
        """Return `compile_code()`, which may take seconds, and reports no progress.

        An override may call it on another thread, and raise to stop waiting.
        """
        return compile_code()

    def hear(self, event: str, value: object) -> None:
        """Receive an event from one of the methods below. `event` is that method's name."""

    def note(self, text: str) -> None:
        """Report something that the user may like to know."""
        self.hear("note", text)

    def warn(self, text: str) -> None:
        """Report something that may not be what the user meant."""
        self.hear("warn", text)

    def wrote(self, path: Path) -> None:
        """Report that a file was written."""
        self.hear("wrote", path)

    def kept(self, path: Path) -> None:
        """Report that an existing file was left as it was."""
        self.hear("kept", path)


class ShapeProgress(Listener):
    """Forwards every report, and shows the progress through each shape as that of `task`."""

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
    """Records each distinct event in order, so that another process can replay them."""

    def __init__(self) -> None:
        self.events: dict[tuple[str, Any], None] = {}

    def hear(self, event: str, value: object) -> None:
        self.events[event, value] = None

    def said(self, wanted: str) -> list[Any]:
        """Return the values of the events of one kind, such as "warn"."""
        return [value for event, value in self.events if event == wanted]

    def replay(self, to: Listener) -> None:
        """Send the recorded events to another listener."""
        for event, value in self.events:
            to.hear(event, value)


_SILENT = Listener()
_current: ContextVar[Listener] = ContextVar("listener", default=_SILENT)


def listener() -> Listener:
    """Return the listener of the current thread or context."""
    return _current.get()


@contextmanager
def listening(new: Listener) -> Iterator[None]:
    """Send all reports to the listener `new` inside the block."""
    token = _current.set(new)
    try:
        yield
    finally:
        _current.reset(token)
