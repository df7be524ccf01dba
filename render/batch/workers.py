"""Who carries out jobs: this process, or a pool of others on this machine."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from render.batch.jobs import Job
from render.batch.performing import Outcome, perform, perform_quietly
from render.errors import RenderError
from render.export import ffmpeg
from render.sim.run import Run, Simulation

if TYPE_CHECKING:
    from concurrent.futures import Future, ProcessPoolExecutor

# It cannot wait on more processes than this.
_MOST_ON_WINDOWS = 61
_DYING_SECONDS = 0.2

# A job, and what `share` gave for its simulation, or None if no other job needs that.
Task = tuple[Job, Any]


class LocalExecutor:
    """One job at a time, each on all the threads."""

    def __init__(self, threads: int) -> None:
        self.threads = threads

    def share(self, simulation: Simulation) -> Any:
        return simulation.run()

    def outcomes(self, tasks: Iterable[Task]) -> Iterator[tuple[Job, Outcome]]:
        for job, run in tasks:
            yield job, perform(job, run, self.threads)

    def close(self) -> None:
        pass


class RemoteExecutor(LocalExecutor):
    """Keeps `slots` jobs under way elsewhere, and a few more ready."""

    slots: int

    def submit(self, job: Job, run: Any) -> Future[Any]:
        raise NotImplementedError

    def collect(self, job: Job, future: Future[Any]) -> Outcome:
        raise NotImplementedError

    def check(self) -> None:
        """Called while waiting; raises if waiting is hopeless."""

    def outcomes(self, tasks: Iterable[Task]) -> Iterator[tuple[Job, Outcome]]:
        from concurrent.futures import FIRST_COMPLETED, wait
        from itertools import islice

        pending: dict[Future[Any], Job] = {}
        tasks = iter(tasks)
        while True:
            for job, run in islice(tasks, 2 * self.slots - len(pending)):
                pending[self.submit(job, run)] = job
            if not pending:
                return
            done = wait(pending, timeout=1, return_when=FIRST_COMPLETED).done
            if not done:
                self.check()
            for future in [future for future in pending if future in done]:
                job = pending.pop(future)
                yield job, self.collect(job, future)


class Pool(RemoteExecutor):
    """Processes, which share the cores between them rather than each taking all."""

    def __init__(self, processes: int, cores: int) -> None:
        super().__init__(cores)
        self.slots = min(processes, _MOST_ON_WINDOWS) if sys.platform == "win32" else processes
        self._pool: ProcessPoolExecutor | None = None

    def submit(self, job: Job, run: Run | None) -> Future[Outcome]:
        from concurrent.futures.process import BrokenProcessPool

        self._pool = self._pool or self._started()
        try:
            return self._pool.submit(perform_quietly, job, run, max(1, self.threads // self.slots))
        except BrokenProcessPool:
            self.close()
            return self.submit(job, run)

    def _started(self) -> ProcessPoolExecutor:
        import multiprocessing
        import threading
        from concurrent.futures import ProcessPoolExecutor

        # A fork starts with everything imported, but is safe only before there are threads.
        forks = sys.platform == "linux" and threading.active_count() == 1
        context = multiprocessing.get_context("fork" if forks else "spawn")
        return ProcessPoolExecutor(self.slots, context, initializer=_start_worker)

    def collect(self, job: Job, future: Future[Outcome]) -> Outcome:
        if future.exception() is None:
            return future.result()
        fix = "memory may have run out: run it again with --resume and fewer --jobs"
        return Outcome({}, RenderError("a worker process died", fix))

    def close(self) -> None:
        if self._pool:
            stop_children()
            self._pool.shutdown(cancel_futures=True)
            self._pool = None


def stop_children() -> None:
    """The pool's workers and their encoders."""
    import multiprocessing

    import psutil

    # From outside, since a worker may be too deep in a library to answer, and on Windows cannot.
    workers = multiprocessing.active_children()
    doomed = []
    for worker in workers:
        with suppress(psutil.Error, OSError):
            process = psutil.Process(worker.pid)
            if sys.platform != "win32":
                process.suspend()  # or it might start an encoder meanwhile
            doomed += [process, *process.children(recursive=True)]
    for worker in workers:
        worker.kill()
    for process in doomed:
        with suppress(psutil.Error, OSError):
            process.kill()
    deadline = time.monotonic() + _DYING_SECONDS
    while time.monotonic() < deadline and any(map(_is_alive, doomed)):
        time.sleep(0.005)


def _is_alive(process: Any) -> bool:
    import psutil

    try:
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    except (psutil.Error, OSError):
        return False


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
