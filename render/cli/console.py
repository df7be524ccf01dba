"""The terminal: paths on stdout; progress, facts and errors on stderr."""

from __future__ import annotations

import os
import signal
import sys
import time
from contextlib import suppress
from typing import TextIO

from render.errors import RenderError, printable
from render.report import Listener

# In seconds: a bar appears once a task is slow enough to notice; plain lines come seldom.
_BAR_AFTER = 0.15
_BAR_EVERY = 0.08
_LINE_EVERY = 2


class _Interrupted(KeyboardInterrupt):
    """If the plain kind passes through an `exec`, Python ends by the signal, not by our status."""


def _clock(seconds: float) -> str:
    minutes, whole = divmod(round(seconds), 60)
    return f"{minutes // 60} h {minutes % 60} min" if minutes >= 60 else f"{minutes}:{whole:02}"


def _write(stream: TextIO | None, text: str) -> bool:
    if stream is None:
        return False
    try:
        try:
            stream.write(text)
        except UnicodeEncodeError:
            stream.write(text.encode(stream.encoding, "backslashreplace").decode(stream.encoding))
        stream.flush()
    except OSError:
        # Python flushes again as it exits, and would complain then.
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return False
    return True


class Console(Listener):
    def __init__(self) -> None:
        for descriptor in range(3):  # or a file that we open would take a closed stream's place
            try:
                os.fstat(descriptor)
            except OSError:
                os.open(os.devnull, os.O_RDWR)
        self.quiet = self.interrupted = self._output_lost = self._bar_shown = False
        self._raised = False
        self.skipped = 0
        self.warned: set[object] = set()
        self._on_terminal = bool(sys.stderr and sys.stderr.isatty()) and os.getenv("TERM") != "dumb"
        self._task = ""
        self._began = 0.0
        self._first = 0.0
        self._next = 0.0

    def answer_signals(self) -> None:
        def interrupt(*_: object) -> None:
            if not self._raised:  # a second one must not cut the tidying short
                self.interrupted = self._raised = True
                raise _Interrupted

        def unraisable(failure: sys.UnraisableHookArgs) -> None:
            """Python drops an exception that is raised in a finaliser, so ask for it again."""
            if isinstance(failure.exc_value, _Interrupted):
                import threading

                self._raised = False
                threading.Timer(0.02, signal.raise_signal, [signal.SIGINT]).start()
            else:
                sys.__unraisablehook__(failure)

        sys.unraisablehook = unraisable
        signal.signal(signal.SIGINT, interrupt)
        signal.signal(signal.SIGTERM, interrupt)
        if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            signal.signal(signal.SIGHUP, interrupt)

    def close(self) -> None:
        if self._bar_shown:
            self._bar_shown = False
            _write(sys.stderr, "\r\033[K")

    def print(self, text: str) -> None:
        self.close()
        self._output_lost |= not _write(sys.stdout, text + "\n")

    def require_output(self) -> None:
        if self._output_lost:
            raise RenderError("cannot write to standard output", "any files were still written")

    def say(self, text: str) -> None:
        self.close()
        _write(sys.stderr, text + "\n")

    def fail(self, error: RenderError) -> None:
        self.say(str(error) if error.place and error.place.source else f"render: {error}")

    def hear(self, event: str, value: object) -> None:
        if event == "wrote":
            self.print(str(value))
        elif event == "kept":
            self.skipped += 1
        elif event == "warn" and value not in self.warned:
            self.warned.add(value)
            self.say(f"warning: {printable(str(value))}")
        elif event == "note" and not self.quiet:
            self.say(printable(str(value)))

    def progress(self, task: str, done: float, total: float) -> None:
        if self.interrupted:  # some libraries swallow the exception that the signal raised
            self._raised = True
            raise _Interrupted
        now = time.monotonic()
        share = min(1, done / total) if total else 0
        if task != self._task or share < self._first:
            self._task = task
            self._began = now
            self._first = share
            self._next = now + (_BAR_AFTER if self._on_terminal else _LINE_EVERY)
        if self.quiet or now < self._next:
            return
        self._next = now + (
            _BAR_EVERY if self._on_terminal else max(_LINE_EVERY, (now - self._began) / 4)
        )
        pace = (now - self._began) / (share - self._first) if share > self._first else None
        status = f"{share:4.0%}" + (f", {_clock(pace * (1 - share))} left" if pace else "")
        if self._on_terminal:
            self._bar(printable(task), share, status)
        else:
            self.say(f"{printable(task)}: {status.lstrip()}")

    def _bar(self, task: str, share: float, status: str) -> None:
        columns = os.get_terminal_size(sys.stderr.fileno()).columns or 80
        width = max(0, min(32, columns - len(task[:28]) - 24))
        full, empty = "━─" if sys.stderr.encoding.lower().startswith("utf") else "#-"
        bar = (full * round(share * width)).ljust(width, empty)
        self._bar_shown = _write(
            sys.stderr, "\r" + f"{task[:28]} {bar} {status}"[: columns - 1] + "\033[K"
        )
