"""How the studio follows the progress of slow work, and stops the work that is no longer wanted."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from render.base.progress import Recorder

T = TypeVar("T")

# How often work that is waiting for the compiler asks whether it is still wanted, in seconds.
_POLL_SECONDS = 0.05
# One thread is enough, since numba compiles one function at a time.
_compiler = ThreadPoolExecutor(1, "compiler")


class Cancelled(BaseException):
    """Stops work that is no longer wanted.

    It is not an `Exception`, so that no handler on the way mistakes it for a failure.
    """


class CancellableRecorder(Recorder):
    """A listener that remembers the progress of some work, and can cancel that work.

    At each report of progress, it raises `Cancelled` if `should_cancel()` is true, or if the work
    has taken more than `timeout` seconds. Compiling happens only once, so its time does not count.
    """

    def __init__(self, should_cancel: Callable[[], bool], timeout: float = math.inf) -> None:
        super().__init__()
        self._should_cancel = should_cancel
        self._deadline = time.monotonic() + timeout
        # How much of the present task is done, from 0 to 1.
        self.fraction = 0.0
        self.is_compiling = False

    @property
    def seconds_left(self) -> float:
        """How much longer the work may take."""
        return self._deadline - time.monotonic()

    def progress(self, task: str, done: float, total: float) -> None:
        self.fraction = done / total if total else 0
        self.raise_if_cancelled()

    def drawn(self, done: float, total: float) -> None:
        self.raise_if_cancelled()

    def wait_for_compiler(self, compile_code: Callable[[], T]) -> T:
        """Compile on another thread, which goes on to the end even if this work is cancelled."""
        seconds_left = self.seconds_left
        compiling = _compiler.submit(compile_code)
        try:
            while not wait([compiling], _POLL_SECONDS).done:
                self.is_compiling = True
                if self._should_cancel():
                    raise Cancelled
        finally:
            self.is_compiling = False
        self._deadline = time.monotonic() + seconds_left
        return compiling.result()

    def raise_if_cancelled(self) -> None:
        """Raise `Cancelled` if the work is no longer wanted."""
        if self._should_cancel() or self.seconds_left < 0:
            raise Cancelled
