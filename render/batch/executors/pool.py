"""The executor that runs jobs in worker processes on this machine.

Each worker has a pipe of its own. For each job, a thread in the main process takes a free worker's
pipe, sends the job, and waits for the outcome. So a worker that dies, usually for lack of memory,
fails only its own job, and is then replaced.

The ready-made pools promise less. In the standard library's, one worker's death fails every job
under way, and under Wine it hangs. In `pebble`'s, all the workers use one locked pipe, and the pool
can break if a worker dies between jobs. Neither stops a worker's ffmpeg or makes a worker end with
its parent, which is half of the code here.
"""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from render.base.errors import RenderError, as_render_errors
from render.base.resources import tidying_up
from render.batch.executors.local import RemoteExecutor
from render.batch.jobs import Job
from render.batch.run_job import Outcome, run_job_in_worker
from render.export.video import ffmpeg
from render.plugins import registry
from render.sim.factions.game_folder import PLAYING_TASK
from render.sim.run import Run

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor
    from queue import SimpleQueue

# Windows limits how many handles one process can wait for, and Python needs a few of them.
_MOST_WORKERS_ON_WINDOWS = 61
# How long to wait for a killed process to disappear.
_DYING_SECONDS = 0.4
# A worker is playing a game if it has reported on one this recently. It has this long to save it.
_PLAYING_SECONDS = 1
_SAVING_SECONDS = 60

# For each worker, two numbers in shared memory: the time at which it last reported on a game, and 1
# once it must stop.
_PLAYED_AT, _MUST_STOP = range(2)
_signals: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()


class Pool(RemoteExecutor):
    """Runs jobs in several processes, which divide the cores between them."""

    def __init__(self, processes: int, cores: int) -> None:
        from queue import SimpleQueue

        super().__init__(cores)
        self.slots = processes
        if sys.platform == "win32":
            self.slots = min(processes, _MOST_WORKERS_ON_WINDOWS)
        # The threads that talk to the workers. They and the workers start with the first job.
        self._dispatchers: ThreadPoolExecutor | None = None
        # The pipes of the workers that have no job. None stands for a worker that has died.
        self._free_pipes: SimpleQueue[Any] = SimpleQueue()
        self._is_closed = False

    def submit(self, job: Job, run: Run | None) -> Future[Outcome]:
        if self._dispatchers is None:
            from concurrent.futures import ThreadPoolExecutor

            for _ in range(self.slots):
                self._free_pipes.put(_start_worker())
            # A worker has nothing to do until its thread gets the GIL, which by default takes 5 ms.
            sys.setswitchinterval(0.0002)
            self._dispatchers = ThreadPoolExecutor(self.slots)
        return self._dispatchers.submit(self._dispatch, job, run)

    def _dispatch(self, job: Job, run: Run | None) -> Outcome:
        """Send a job to a free worker, and wait for its outcome."""
        pipe = self._free_pipes.get()
        try:
            if pipe is None and not self._is_closed:
                pipe = _start_worker()
            threads_per_worker = max(1, self.threads // self.slots)
            pipe.send((job, run, threads_per_worker))
            outcome: Outcome = pipe.recv()
        except (EOFError, OSError):
            pipe = None
            fix = "memory may have run out: run it again with --resume and fewer --jobs"
            outcome = Outcome({}, RenderError("a worker process died", fix))
        finally:
            self._free_pipes.put(pipe)
        return outcome

    def collect(self, job: Job, future: Future[Outcome]) -> Outcome:
        try:
            with as_render_errors():
                return future.result()
        except RenderError as error:
            return Outcome({}, error)

    def close(self) -> None:
        self._is_closed = True
        is_idle = self._free_pipes.qsize() == self.slots
        stop_workers(may_be_busy=not is_idle)
        if self._dispatchers:
            # Once these threads have gone, a later pool can fork its workers.
            self._dispatchers.shutdown(wait=is_idle, cancel_futures=True)


def _start_worker() -> Any:
    """Start a worker process, and return our end of its pipe."""
    import multiprocessing
    import threading

    # A forked worker starts with everything imported, but forking is safe only with one thread.
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    context: Any = multiprocessing.get_context("fork" if can_fork else "spawn")
    our_end, worker_end = context.Pipe()
    signals = context.RawArray("d", 2)
    plugin_files = () if can_fork else registry.loaded_files()
    worker = context.Process(target=_serve, args=(worker_end, signals, plugin_files), daemon=True)
    with _holding_back_ctrl_c(is_spawning=not can_fork):
        worker.start()
    _signals[worker] = signals
    worker_end.close()
    return our_end


@contextmanager
def _holding_back_ctrl_c(is_spawning: bool) -> Iterator[None]:
    """Block SIGINT in this thread, and so in any worker that the `with` block starts.

    A spawned worker imports for a while before it can ignore Ctrl-C, and would print a traceback.
    Windows cannot block a signal.
    """
    if sys.platform == "win32":
        yield
        return
    import signal

    if is_spawning:
        from multiprocessing import resource_tracker

        resource_tracker.ensure_running()  # Starting it later would unblock the signal.
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


def stop_workers(may_be_busy: bool = True) -> None:
    """Kill all the worker processes. If they may be busy, kill their encoders too, and wait."""
    import multiprocessing

    workers = multiprocessing.active_children()
    if not may_be_busy or not workers:
        for worker in workers:
            worker.kill()
        return
    import psutil

    _let_games_be_saved(workers)
    # The encoders are found from outside. A worker may be too deep in a library to handle a
    # signal, and on Windows it cannot handle one at all.
    encoders = []
    for worker in workers:
        with suppress(psutil.Error, OSError):
            process = psutil.Process(worker.pid)
            if sys.platform != "win32":
                process.suspend()  # Otherwise it might start an encoder after we have listed them.
            encoders += process.children(recursive=True)
        worker.kill()
    for encoder in encoders:
        with suppress(psutil.Error, OSError):
            encoder.kill()
    # Until the processes have quite gone, their temporary folders stay locked.
    for worker in workers:
        worker.join(_DYING_SECONDS)
    if sys.platform == "win32":
        with suppress(psutil.Error, OSError):
            psutil.wait_procs(encoders, _DYING_SECONDS)


def _let_games_be_saved(workers: list[Any]) -> None:
    """Interrupt the workers that are playing games, and wait while they save them and exit."""
    playing = [
        worker
        for worker in workers
        if worker in _signals and time.time() - _signals[worker][_PLAYED_AT] < _PLAYING_SECONDS
    ]
    for worker in playing:
        _signals[worker][_MUST_STOP] = 1
    with tidying_up:
        deadline = time.time() + _SAVING_SECONDS
        for worker in playing:
            # A worker that has finished its game in the meantime says so, and is not waited for.
            while worker.is_alive() and _signals[worker][_PLAYED_AT] and time.time() < deadline:
                worker.join(0.02)


# The rest runs in the workers.


def _serve(pipe: Any, signals: Any, plugin_files: tuple[Path, ...]) -> None:
    """Load any plugins that were not inherited, and run the jobs on a pipe until it closes."""
    _tie_to_parent()
    if plugin_files:
        with suppress(RenderError):  # Each job that needs the plugin then says that it is missing.
            registry.load_files(plugin_files)

    def on_progress(task: str, is_done: bool) -> None:
        is_playing = task == PLAYING_TASK and not is_done
        if is_playing and signals[_MUST_STOP]:
            raise KeyboardInterrupt
        signals[_PLAYED_AT] = time.time() if is_playing else 0

    run_job = partial(run_job_in_worker, on_progress=on_progress)
    with suppress(EOFError, OSError, KeyboardInterrupt):
        while True:
            # The job is kept in no variable, so its run is freed before the next one arrives.
            outcome = run_job(*pipe.recv())
            signals[_PLAYED_AT] = 0
            pipe.send(outcome)


def _tie_to_parent() -> None:
    """Make this worker leave Ctrl-C to its parent, and exit as soon as its parent has gone."""
    import multiprocessing
    import signal
    import threading

    def exit_at_once(*_: object) -> None:
        ffmpeg.stop_all()
        os._exit(1)

    def watch_parent(parent_id: int) -> None:
        parent = multiprocessing.parent_process()
        while os.getppid() == parent_id and parent and parent.is_alive():
            time.sleep(0.1)
        exit_at_once()

    signal.set_wakeup_fd(-1)  # A fork inherits the socket that wakes its parent's watchdog.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    signal.signal(signal.SIGTERM, exit_at_once)
    # The parent still takes it for a daemon. A daemon may start no processes, and a plugin might.
    multiprocessing.current_process().daemon = False
    threading.Thread(target=watch_parent, args=(os.getppid(),), daemon=True).start()
