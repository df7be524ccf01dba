"""Worker processes on this machine.

Each is tended by a thread, over a pipe of its own. With the standard library's process pool, one
worker's death fails every job under way, and under Wine it hangs.
"""

from __future__ import annotations

import os
import sys
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from render.base.errors import RenderError, explained
from render.batch.executors.local import RemoteExecutor
from render.batch.jobs import Job
from render.batch.run_job import Outcome, perform_quietly
from render.export.video import ffmpeg
from render.sim.run import Run

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor
    from queue import SimpleQueue

# Windows' own limit on what one process can wait for, less those that Python needs.
_MOST_ON_WINDOWS = 61
_DYING_SECONDS = 0.4


class Pool(RemoteExecutor):
    """Processes, which share the cores between them rather than each taking all."""

    def __init__(self, processes: int, cores: int) -> None:
        from queue import SimpleQueue

        super().__init__(cores)
        self.slots = processes
        if sys.platform == "win32":
            self.slots = min(processes, _MOST_ON_WINDOWS)
        self._tenders: ThreadPoolExecutor | None = None
        # The pipes of those with no job. None stands for one that has died.
        self._idle: SimpleQueue[Any] = SimpleQueue()
        self._is_closed = False

    def submit(self, job: Job, run: Run | None) -> Future[Outcome]:
        if self._tenders is None:
            from concurrent.futures import ThreadPoolExecutor

            for _ in range(self.slots):
                self._idle.put(_new_worker())
            # A worker stands idle until its tender gets a turn, which is 5 ms away by default.
            sys.setswitchinterval(0.0002)
            self._tenders = ThreadPoolExecutor(self.slots)
        return self._tenders.submit(self._perform, job, run)

    def _perform(self, job: Job, run: Run | None) -> Outcome:
        pipe = self._idle.get()
        try:
            if pipe is None and not self._is_closed:
                pipe = _new_worker()
            pipe.send((job, run, max(1, self.threads // self.slots)))
            outcome: Outcome = pipe.recv()
        except (EOFError, OSError):
            pipe = None
            fix = "memory may have run out: run it again with --resume and fewer --jobs"
            outcome = Outcome({}, RenderError("a worker process died", fix))
        finally:
            self._idle.put(pipe)
        return outcome

    def collect(self, job: Job, future: Future[Outcome]) -> Outcome:
        try:
            with explained():
                return future.result()
        except RenderError as error:
            return Outcome({}, error)

    def close(self) -> None:
        self._is_closed = True
        stop_children(are_idle=self._idle.qsize() == self.slots)
        if self._tenders:
            self._tenders.shutdown(wait=False, cancel_futures=True)


def _new_worker() -> Any:
    """Our end of its pipe."""
    import multiprocessing
    import threading

    # A fork starts with everything imported, but is safe only before there are threads.
    forks = sys.platform == "linux" and threading.active_count() == 1
    context: Any = multiprocessing.get_context("fork" if forks else "spawn")
    ours, theirs = context.Pipe()
    context.Process(target=_serve, args=(theirs,), daemon=True).start()
    theirs.close()
    return ours


def _serve(pipe: Any) -> None:
    _start_worker()
    with suppress(EOFError, OSError):
        while True:
            pipe.send(perform_quietly(*pipe.recv()))


def stop_children(are_idle: bool = False) -> None:
    """The pool's workers and their encoders."""
    import multiprocessing

    workers = multiprocessing.active_children()
    if are_idle or not workers:
        for worker in workers:
            worker.kill()
        return
    import psutil

    # From outside, since a worker may be too deep in a library to answer, and on Windows cannot.
    encoders = []
    for worker in workers:
        with suppress(psutil.Error, OSError):
            process = psutil.Process(worker.pid)
            if sys.platform != "win32":
                process.suspend()  # or it might start an encoder meanwhile
            encoders += process.children(recursive=True)
        worker.kill()
    for encoder in encoders:
        with suppress(psutil.Error, OSError):
            encoder.kill()
    # Until they are quite gone, they hold on to their temporary folders.
    for worker in workers:
        worker.join(_DYING_SECONDS)
    if sys.platform == "win32":
        with suppress(psutil.Error, OSError):
            psutil.wait_procs(encoders, _DYING_SECONDS)


def _start_worker() -> None:
    """A worker leaves Ctrl-C to its parent, and never outlives it."""
    import multiprocessing
    import signal
    import threading

    def leave(*_: object) -> None:
        ffmpeg.stop_all()
        os._exit(1)

    def watch(parent: int) -> None:
        process = multiprocessing.parent_process()
        while os.getppid() == parent and process and process.is_alive():
            time.sleep(0.1)
        leave()

    signal.set_wakeup_fd(-1)  # a fork has its parent's
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, leave)
    threading.Thread(target=watch, args=(os.getppid(),), daemon=True).start()
