"""Calls the command's `main` in the test's process, and gives what a real process would give.

Starting Python and importing the libraries takes longer than most of the commands that we test.
"""

import gc
import logging
import os
import signal
import subprocess
import sys
import tempfile
import warnings
from contextlib import ExitStack, contextmanager
from unittest import mock

from render.cli import main

_SIGNALS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]
_HIDDEN_BY_PYTHON = (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning)


def call_main(arguments, env):
    """Run the command with extra environment variables, and return a `CompletedProcess`."""
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        with (
            _redirected("stdout", 1, stdout),
            _redirected("stderr", 2, stderr),
            mock.patch.dict(os.environ, env),
            _interpreter_restored(),
            _warnings_on_stderr(),
            # The watchdog's thread never ends, and would end the tests' process at a signal.
            mock.patch("render.cli.watchdog.start_watchdog"),
        ):
            try:
                status = main(arguments)
            except SystemExit as request:  # as for --help
                status = request.code or 0
        return subprocess.CompletedProcess(arguments, status, _text_of(stdout), _text_of(stderr))


def _text_of(file):
    file.seek(0)
    return file.read().decode("utf-8").replace("\r\n", "\n")


@contextmanager
def _redirected(name, descriptor, file):
    """Send a standard stream to a file: the descriptor too, since child processes write to that."""
    original = os.dup(descriptor)
    os.dup2(file.fileno(), descriptor)
    try:
        with (
            open(descriptor, "w", buffering=1, encoding="utf-8", closefd=False) as stream,
            mock.patch.object(sys, name, stream),
        ):
            yield
    finally:
        os.dup2(original, descriptor)
        os.close(original)


@contextmanager
def _interpreter_restored():
    """Undo the changes that the command makes to its whole process."""
    with ExitStack() as undo:
        for number in _SIGNALS:
            undo.callback(signal.signal, number, signal.getsignal(number))
        undo.callback(setattr, sys, "unraisablehook", sys.unraisablehook)
        undo.callback(sys.setswitchinterval, sys.getswitchinterval())
        undo.callback(gc.enable)
        undo.enter_context(mock.patch("gc.freeze"))
        yield


@contextmanager
def _warnings_on_stderr():
    """Show libraries' warnings and log records as plain Python does. pytest would collect them."""

    def show(message, category, filename, lineno, file=None, line=None):
        sys.stderr.write(warnings.formatwarning(message, category, filename, lineno, line))

    with warnings.catch_warnings(), mock.patch.object(logging.root, "handlers", []):
        warnings.resetwarnings()
        for category in _HIDDEN_BY_PYTHON:
            warnings.simplefilter("ignore", category)
        warnings.showwarning = show
        yield
