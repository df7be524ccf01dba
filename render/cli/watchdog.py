"""A thread that keeps the progress bar moving and Ctrl-C working while the main thread is busy.

Python handles a signal only between its own instructions, and progress is shown only when the work
reports some. But one sort or one compilation can keep the main thread inside a library for seconds.
So this thread redraws the progress regularly, and it learns of signals at once through the
interpreter's wake-up socket. If the main thread has not ended the process soon after a signal, this
thread tidies up and ends it.
"""

from __future__ import annotations

import _thread
import os
import signal
import socket
import time
from functools import cache

from render.base.resources import tidying_up
from render.batch.executors.pool import stop_workers
from render.cli.console import INTERRUPTED, Console
from render.export.files.temporary import remove_our_folders
from render.export.video import ffmpeg

# How often the progress is redrawn.
_TICK_SECONDS = 0.2
# How long the main thread has to end the process by itself, after a signal.
_GRACE_SECONDS = 0.5
# How much longer it has, if it is saving a game.
_SAVING_SECONDS = 60


@cache
def start_watchdog(console: Console) -> None:
    """Start the watchdog. Later calls with the same console, as under --watch, do nothing."""
    receiver, sender = socket.socketpair()
    sender.setblocking(False)
    receiver.settimeout(_TICK_SECONDS)
    signal.set_wakeup_fd(sender.detach(), warn_on_full_buffer=False)
    # `threading` does not count a thread that is started this way, so a pool may still fork. That
    # is safe, because this thread holds no lock that a worker needs.
    _thread.start_new_thread(_watch, (receiver, console))


def _watch(signals: socket.socket, console: Console) -> None:
    """Show progress until a signal to stop arrives, as one byte on `signals`. Then exit."""
    stop_signals = [getattr(signal, name, None) for name in ("SIGINT", "SIGTERM", "SIGHUP")]
    while True:
        try:
            if any(number in stop_signals for number in signals.recv(16)):
                break
        except TimeoutError:
            console.show_progress()
    time.sleep(_GRACE_SECONDS)
    tidying_up.acquire(timeout=_SAVING_SECONDS)
    try:
        ffmpeg.stop_all()
        stop_workers()
        remove_our_folders()
        console.report_interruption()
    finally:
        os._exit(INTERRUPTED)
