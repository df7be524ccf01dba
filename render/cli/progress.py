"""Progress on stderr: a bar on a terminal, and occasional plain lines anywhere else."""

from __future__ import annotations

import os
import sys
import time

from render.base.errors import printable

# In seconds: a bar appears once the work is slow enough to notice; plain lines come seldom.
_BAR_AFTER = 0.15
_BAR_EVERY = 0.08
_LINE_EVERY = 2
# A task that has said nothing for this long is shown with the time so far, not a guess.
_SILENT = 1.5


def terminal_columns() -> int:
    """0 unless stderr is a terminal. On Windows, NUL claims to be one, but has no size."""
    try:
        if sys.stderr and sys.stderr.isatty() and os.getenv("TERM") != "dumb":
            return os.get_terminal_size(sys.stderr.fileno()).columns or 80
    except (OSError, ValueError):
        pass
    return 0


def _clock(seconds: float) -> str:
    minutes, whole = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes}:{whole:02}"


class Progress:
    """The wait is counted from the last thing shown, so that many short tasks show too."""

    def __init__(self) -> None:
        self.on_terminal = terminal_columns() > 0
        self.task = ""
        self._share = 0.0
        self._first_share = 0.0
        self._began = self._advanced = self._due = 0.0
        self.postpone()

    def postpone(self) -> None:
        self._due = time.monotonic() + (_BAR_AFTER if self.on_terminal else _LINE_EVERY)

    def update(self, task: str, fraction: float) -> None:
        now = time.monotonic()
        if task != self.task or fraction < self._share:
            self.task = task
            self._began = self._advanced = now
            self._first_share = fraction
        elif fraction > self._share:
            self._advanced = now
        self._share = fraction

    def due(self) -> str:
        """The bar or line to show now, if it is time for one."""
        now = time.monotonic()
        if now < self._due or not self.task:
            return ""
        spent = now - self._began
        status = f"{self._share:4.0%}"
        if now - self._advanced > _SILENT:
            status += f", {_clock(spent)} so far"
        elif self._share > self._first_share:
            pace = spent / (self._share - self._first_share)
            status += f", {_clock(pace * (1 - self._share))} left"
        if self.on_terminal:
            self._due = now + _BAR_EVERY
            return self._bar(printable(self.task)[:28], status)
        self._due = now + max(_LINE_EVERY, spent / 4)
        return f"{printable(self.task)}: {status.lstrip()}"

    def _bar(self, task: str, status: str) -> str:
        columns = terminal_columns() or 80
        width = max(0, min(32, columns - len(task) - 26))
        # Windows' older console may have no such characters in its font.
        is_old_console = sys.platform == "win32" and not os.getenv("WT_SESSION")
        full, empty = "#-"
        if sys.stderr.encoding.lower().startswith("utf") and not is_old_console:
            full, empty = "━─"
        bar = (full * round(self._share * width)).ljust(width, empty)
        return f"{task} {bar} {status}"[: columns - 1]
