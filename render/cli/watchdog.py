"""A thread that keeps two promises while the main one is deep in a library.

Python answers a signal only between its own instructions, and shows progress only when asked. One
sort or one compilation can take seconds. So this thread goes on showing the task, and it hears of
signals at once, through the interpreter's wake-up socket. If the main thread has not ended the
process soon after one, this tidies up and ends it.
"""

from __future__ import annotations

import _thread
import os
import signal
import socket
import time
from functools import cache

from render.batch.executors.pool import stop_children
from render.cli.console import INTERRUPTED, Console
from render.export.files.temporary import remove_own_folders
from render.export.video import ffmpeg

_TICK_SECONDS = 0.2
_GRACE_SECONDS = 0.5


@cache
def start_watchdog(console: Console) -> None:
    ours, interpreters = socket.socketpair()
    interpreters.setblocking(False)
    ours.settimeout(_TICK_SECONDS)
    signal.set_wakeup_fd(interpreters.detach(), warn_on_full_buffer=False)
    # Not one of `threading`'s, so that a pool may still fork: this holds no lock that it needs.
    _thread.start_new_thread(_watch, (ours, console))


def _watch(signals: socket.socket, console: Console) -> None:
    endings = [getattr(signal, name, None) for name in ("SIGINT", "SIGTERM", "SIGHUP")]
    while True:
        try:
            if any(number in endings for number in signals.recv(16)):
                break
        except TimeoutError:
            console.show_progress()
    time.sleep(_GRACE_SECONDS)
    try:
        ffmpeg.stop_all()
        stop_children()
        remove_own_folders()
        console.say_interrupted()
    finally:
        os._exit(INTERRUPTED)
