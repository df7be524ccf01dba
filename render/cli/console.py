"""Writes to the terminal, and turns signals into an orderly interruption.

Results, such as the path of each file written, go to stdout, where a script can read them.
Progress, facts, warnings and errors go to stderr.
"""

from __future__ import annotations

import io
import os
import signal
import sys
import time
from _thread import RLock, start_new_thread
from contextlib import suppress
from types import FrameType
from typing import TextIO

from render.base.errors import RenderError, printable
from render.base.progress import Listener
from render.cli.progress import ProgressMeter

# The exit status after an interruption. By the shells' convention it is 128 + SIGINT.
INTERRUPTED = 130
# A signal that comes during an import is sent again after this long, at most this many times.
_DELAY_SECONDS = 0.02
_MOST_DELAYS = 40


class _Interrupted(KeyboardInterrupt):
    """Raised in the main thread when a signal asks the program to stop.

    If a plain KeyboardInterrupt passes through an `exec`, Python ends the process by the signal,
    and ignores our exit status. A subclass does not have that effect.
    """


def _is_importing(frame: FrameType | None) -> bool:
    """Return whether a frame, or any that called it, is inside an import."""
    while frame and "importlib" not in frame.f_code.co_filename:
        frame = frame.f_back
    return frame is not None


def _interrupt_soon() -> None:
    """Send this process Ctrl-C's signal in a moment, from another thread."""

    def send() -> None:
        time.sleep(_DELAY_SECONDS)
        signal.raise_signal(signal.SIGINT)

    start_new_thread(send, ())


def _write(stream: TextIO | None, text: str) -> bool:
    """Write and flush text, with escapes for what cannot be encoded. Return whether that worked."""
    if stream is None:
        return False
    try:
        try:
            stream.write(text)
        except UnicodeEncodeError:
            stream.write(text.encode(stream.encoding, "backslashreplace").decode(stream.encoding))
        stream.flush()
    except OSError:
        # Python flushes the stream again as it exits, and would complain then. So redirect it.
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return False
    return True


def _prepare_standard_streams() -> None:
    """Make sure that the three standard streams are open, and that redirected ones use UTF-8."""
    # If one stayed closed, the next file that we opened would get its descriptor.
    for descriptor in range(3):
        try:
            os.fstat(descriptor)
        except OSError:
            os.open(os.devnull, os.O_RDWR)
    # By default, Windows writes to a pipe or a file in a code page that has no ♞.
    for stream, errors in ((sys.stdout, "surrogateescape"), (sys.stderr, "backslashreplace")):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors=errors)


class Console(Listener):
    """The listener that shows the command's progress and messages to the user."""

    def __init__(self) -> None:
        _prepare_standard_streams()
        # Whether to hide progress and notes.
        self.quiet = False
        # Whether a signal has asked the program to stop.
        self.interrupted = False
        # How many files --resume has kept.
        self.skipped_files = 0
        # Each warning is shown only once, until this is cleared.
        self.shown_warnings: set[object] = set()
        self._is_unwinding = False
        self._has_reported_interruption = False
        self._stdout_failed = False
        self._meter = ProgressMeter()
        # How many characters of the terminal's current line the progress bar covers.
        self._bar_length = 0
        # The watchdog writes too, from its own thread.
        self._lock = RLock()

    def handle_signals(self) -> None:
        """Make Ctrl-C, SIGTERM and SIGHUP raise a KeyboardInterrupt in the main thread."""

        delays = 0

        def interrupt(_: int, frame: FrameType | None) -> None:
            nonlocal delays
            if self._is_unwinding:  # A second signal must not cut the tidying short.
                return
            self.interrupted = True
            # An exception inside the start-up of a C++ library, such as pikepdf, aborts Python.
            if _is_importing(frame) and delays < _MOST_DELAYS:
                delays += 1
                _interrupt_soon()
                return
            self._is_unwinding = True
            raise _Interrupted

        def on_unraisable(failure: sys.UnraisableHookArgs) -> None:
            """Send the signal again if its exception came in a finaliser, where Python drops it."""
            if isinstance(failure.exc_value, _Interrupted):
                self._is_unwinding = False
                _interrupt_soon()
            else:
                sys.__unraisablehook__(failure)

        sys.unraisablehook = on_unraisable
        signal.signal(signal.SIGINT, interrupt)
        signal.signal(signal.SIGTERM, interrupt)
        # Windows has no SIGHUP, and under nohup it must stay ignored.
        if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            signal.signal(signal.SIGHUP, interrupt)

    def print(self, text: str) -> None:
        """Write a line to stdout. If that fails, the work goes on, and `require_stdout` raises."""
        with self._lock:
            self._erase_bar()
            if not _write(sys.stdout, text + "\n"):
                self._stdout_failed = True

    def require_stdout(self) -> None:
        """Raise a `RenderError` if any line could not be written to stdout."""
        if self._stdout_failed:
            raise RenderError("cannot write to standard output", "any files were still written")

    def print_to_stderr(self, text: str) -> None:
        """Write a line to stderr, even with --quiet."""
        with self._lock:
            self._erase_bar()
            _write(sys.stderr, text + "\n")
            self._meter.postpone()

    def report_error(self, error: RenderError) -> None:
        """Show an error, which starts with its location, or else with the program's name."""
        has_location = error.place and error.place.source
        self.print_to_stderr(str(error) if has_location else f"render: {error}")

    def report_interruption(self) -> None:
        """Say that the command was interrupted, unless another thread has said so already."""
        with self._lock:
            if not self._has_reported_interruption:
                self._has_reported_interruption = True
                self.print_to_stderr("interrupted; earlier files are untouched")

    def hear(self, event: str, value: object) -> None:
        if event == "wrote":
            self.print(str(value))
        elif event == "kept":
            self.skipped_files += 1
        elif event == "warn" and value not in self.shown_warnings:
            self.shown_warnings.add(value)
            self.print_to_stderr(f"warning: {printable(str(value))}")
        elif event == "note" and not self.quiet:
            self.print_to_stderr(printable(str(value)))

    def progress(self, task: str, done: float, total: float) -> None:
        if self.interrupted:  # Some libraries swallow the exception that the signal raised.
            self._is_unwinding = True
            raise _Interrupted
        fraction = min(1, done / total) if total else 0
        self._meter.update(task, fraction)
        self.show_progress()

    def show_progress(self) -> None:
        """Redraw the progress bar, or write a line of progress, if it is time to."""
        with self._lock:
            if self.quiet or self.interrupted:
                return
            text = self._meter.text_if_due()
            if not text:
                return
            if self._meter.on_terminal:
                _write(sys.stderr, "\r" + text.ljust(self._bar_length))
                self._bar_length = max(self._bar_length, len(text))
            else:
                _write(sys.stderr, text + "\n")

    def end_progress(self) -> None:
        """Remove the progress bar, and show none until another task reports."""
        self._meter.update("", 0)
        self._erase_bar()

    def _erase_bar(self) -> None:
        """Overwrite the bar with spaces, since an older console would print an escape code."""
        with self._lock:
            if self._bar_length:
                _write(sys.stderr, "\r" + " " * self._bar_length + "\r")
                self._bar_length = 0
