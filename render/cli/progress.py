"""Formats progress for stderr: a bar on a terminal, and occasional plain lines anywhere else."""

from __future__ import annotations

import os
import sys
import time
from collections import deque

from render.base.errors import printable

# A bar appears only once the work is slow enough to notice. Plain lines come much less often.
_BAR_DELAY_SECONDS = 0.15
_BAR_INTERVAL_SECONDS = 0.08
_LINE_INTERVAL_SECONDS = 2
# A task that has not advanced for this long shows its time so far, instead of an estimate.
_STALLED_SECONDS = 1.5
# The time left goes by the rate over the last quarter of a task's time, or this long if it is more.
_RECENT_SECONDS = 5
_HISTORY_STEP_SECONDS = 0.5


def _terminal_columns() -> int:
    """Return the terminal's width, or 0 if stderr is not a terminal that can show a bar."""
    try:
        if sys.stderr and sys.stderr.isatty() and os.getenv("TERM") != "dumb":
            return os.get_terminal_size(sys.stderr.fileno()).columns or 80
    except (OSError, ValueError):  # On Windows, NUL claims to be a terminal, but has no size.
        pass
    return 0


def _format_duration(seconds: float) -> str:
    """Spell a duration as "2:05", or from an hour up as "1 h 20 min"."""
    minutes, whole_seconds = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes}:{whole_seconds:02}"


def _format_fraction(fraction: float) -> str:
    """Spell a fraction as a percentage. A small one gets decimals, to show that it is rising."""
    if 0 < fraction < 0.01:
        return f"{fraction:.2%}"
    return f"{fraction:4.0%}"


class ProgressMeter:
    """Follows the current task, estimates its time left, and decides when to show that.

    The wait is counted from the last thing that was shown, and not from the start of the task, so
    a long series of short tasks shows progress too.
    """

    def __init__(self) -> None:
        self.on_terminal = _terminal_columns() > 0
        self._task = ""
        # How much of the task is done.
        self._fraction = 0.0
        # Some earlier times, each with the fraction then. The rate is measured from the first.
        self._history: deque[tuple[float, float]] = deque()
        # These are readings of `time.monotonic`.
        self._started_at = 0.0
        self._advanced_at = 0.0
        self._due_at = 0.0
        self.postpone()

    def postpone(self) -> None:
        """Start the wait again, because something else has just been written."""
        delay = _BAR_DELAY_SECONDS if self.on_terminal else _LINE_INTERVAL_SECONDS
        self._due_at = time.monotonic() + delay

    def update(self, task: str, fraction: float) -> None:
        """Record a report. A new name, or a fraction that falls, starts a new task."""
        now = time.monotonic()
        if task != self._task or fraction < self._fraction:
            self._task = task
            self._started_at = now
            self._advanced_at = now
            self._history = deque([(now, fraction)])
        elif fraction > self._fraction:
            self._advanced_at = now
            self._remember(now, fraction)
        self._fraction = fraction

    def _remember(self, now: float, fraction: float) -> None:
        """Add a report to the history, and forget those too old to say how fast the task is now."""
        history = self._history
        if now - history[-1][0] > _HISTORY_STEP_SECONDS:
            history.append((now, fraction))
        recent = max(_RECENT_SECONDS, (now - self._started_at) / 4)
        while len(history) > 1 and now - history[1][0] > recent:
            history.popleft()

    def text_if_due(self) -> str:
        """Return the bar or line to show now, and schedule the next. Return "" if none is due."""
        now = time.monotonic()
        if now < self._due_at or not self._task:
            return ""
        elapsed = now - self._started_at
        earlier, earlier_fraction = self._history[0]
        status = _format_fraction(self._fraction)
        if now - self._advanced_at > _STALLED_SECONDS:
            status += f", {_format_duration(elapsed)} so far"
        elif self._fraction > earlier_fraction:
            whole_task_seconds = (now - earlier) / (self._fraction - earlier_fraction)
            status += f", {_format_duration(whole_task_seconds * (1 - self._fraction))} left"
        if self.on_terminal:
            self._due_at = now + _BAR_INTERVAL_SECONDS
            return self._format_bar(printable(self._task)[:28], status)
        # Lines get rarer as a task goes on, so that a long render does not fill a log.
        self._due_at = now + max(_LINE_INTERVAL_SECONDS, elapsed / 4)
        return f"{printable(self._task)}: {status.lstrip()}"

    def _format_bar(self, task: str, status: str) -> str:
        """Return a line with the task, a bar and the status, which fits the terminal's width."""
        columns = _terminal_columns() or 80
        width = max(0, min(32, columns - len(task) - 26))
        # The font of Windows' older console may have no box-drawing characters.
        is_old_console = sys.platform == "win32" and not os.getenv("WT_SESSION")
        if sys.stderr.encoding.lower().startswith("utf") and not is_old_console:
            full, empty = "━", "─"
        else:
            full, empty = "#", "-"
        bar = (full * round(self._fraction * width)).ljust(width, empty)
        return f"{task} {bar} {status}"[: columns - 1]
