"""The terminal: paths on stdout; progress, facts and errors on stderr."""

from __future__ import annotations

import io
import os
import signal
import sys
from _thread import RLock
from contextlib import suppress
from typing import TextIO

from render.base.errors import RenderError, printable
from render.base.progress import Listener
from render.cli.progress import Progress

INTERRUPTED = 130


class _Interrupted(KeyboardInterrupt):
    """If the plain kind passes through an `exec`, Python ends by the signal, not by our status."""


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
        # Left alone, Windows writes a pipe or a file in a code page that has no ♞.
        for stream, errors in ((sys.stdout, "surrogateescape"), (sys.stderr, "backslashreplace")):
            if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
                stream.reconfigure(encoding="utf-8", errors=errors)
        self.quiet = False
        self.interrupted = False
        self.skipped = 0
        self.warned: set[object] = set()
        self._raised = False
        self._said_interrupted = False
        self._output_lost = False
        self._progress = Progress()
        self._bar_length = 0
        # The watchdog writes too, from its own thread.
        self._lock = RLock()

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
        """Rub out the bar: with spaces, since an older console shows escape codes as they are."""
        with self._lock:
            if self._bar_length:
                _write(sys.stderr, "\r" + " " * self._bar_length + "\r")
                self._bar_length = 0

    def rest(self) -> None:
        """No task is under way."""
        self._progress.update("", 0)
        self.close()

    def print(self, text: str) -> None:
        with self._lock:
            self.close()
            if not _write(sys.stdout, text + "\n"):
                self._output_lost = True

    def say_interrupted(self) -> None:
        with self._lock:
            if not self._said_interrupted:
                self._said_interrupted = True
                self.say("interrupted; earlier files are untouched")

    def require_output(self) -> None:
        if self._output_lost:
            raise RenderError("cannot write to standard output", "any files were still written")

    def say(self, text: str) -> None:
        with self._lock:
            self.close()
            _write(sys.stderr, text + "\n")
            self._progress.postpone()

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
        self._progress.update(task, min(1, done / total) if total else 0)
        self.show_progress()

    def show_progress(self) -> None:
        with self._lock:
            text = "" if self.quiet or self.interrupted else self._progress.due()
            if text and self._progress.on_terminal:
                _write(sys.stderr, "\r" + text.ljust(self._bar_length))
                self._bar_length = max(self._bar_length, len(text))
            elif text:
                _write(sys.stderr, text + "\n")
