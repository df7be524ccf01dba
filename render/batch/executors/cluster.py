"""The executor that runs jobs on a Dask cluster.

The workers need no disk in common with this machine. A job goes out with the bytes of its fonts,
tables and other assets. The worker renders it in a temporary folder, and sends back the bytes of
the files, which are then saved here.

If there are too few jobs to keep the workers busy, films are split up instead: the workers draw
batches of frames, and this machine encodes them.

A task's own arguments are bound with `partial`, so that Dask does not search them for futures. The
futures for a run and for assets are passed separately, and Dask replaces them with their results.
"""

from __future__ import annotations

import tempfile
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from zlib_ng import zlib_ng

from render.base.errors import RenderError
from render.base.lazy import Array, np
from render.base.progress import Listener, Recorder, listening
from render.batch.executors.connection import CONNECT_SECONDS, connect, require_version
from render.batch.executors.local import WAIT_SECONDS, RemoteExecutor, Task
from render.batch.jobs import Job, OutputFile
from render.batch.run_job import Outcome, run_job, run_job_in_worker
from render.draw.viewport import Page
from render.engine.export import LocalExportContext
from render.engine.scene import SceneRenderer
from render.export.files.atomic import commit, staging
from render.export.output import Output
from render.export.video.film import Film
from render.scene.scene import Scene
from render.sim.run import Run, Simulation
from render.version import VERSION

T = TypeVar("T")

# How long to wait for a new worker, after the cluster has lost them all.
_NO_WORKERS_SECONDS = 60
# The limits on one batch of frames.
_MOST_PIXELS_PER_TASK = 12_000_000
_MOST_FRAMES_PER_TASK = 8

# The bytes of each of one target's files.
_FileContents = list[bytes]


class _ClusterLost(BaseException):
    """Ends the whole batch. It is not an `Exception`, so no job mistakes it for its own failure."""


class Cluster(RemoteExecutor):
    """Runs `job_count` jobs on the cluster at `address`. `threads` is for the work done here."""

    def __init__(self, address: str, threads: int, job_count: int) -> None:
        super().__init__(threads)
        self._address = address
        self._client = connect(address)
        self.slots = sum(self._client.nthreads().values())
        self._executor = self._client.get_executor(pure=False)
        self._splits_films = job_count < max(2, self.slots)
        self._last_saw_workers = time.monotonic()
        # A future for the bytes of each asset that has been sent, by its SHA-256.
        self._asset_futures: dict[str, Any] = {}

    def require_workers(self) -> None:
        workers = None
        with suppress(Exception):  # Each layer of the connection has errors of its own.
            if self._client.status == "running":
                workers = self._client.nthreads()
        if workers is None:
            cause = f"lost the scheduler at {self._address}"
            raise _ClusterLost(cause, "restart it, and use --resume")
        if workers:
            self._last_saw_workers = time.monotonic()
        elif time.monotonic() - self._last_saw_workers > _NO_WORKERS_SECONDS:
            cause = "the cluster has lost all its workers"
            raise _ClusterLost(cause, "start some, and use --resume")

    def play_shared(self, simulation: Simulation) -> Any:
        """Start a simulation on a worker, and return a future. Its run stays on the cluster."""
        self.require_workers()
        return self._client.submit(partial(_simulate, simulation), pure=False)

    def outcomes(self, tasks: Iterable[Task]) -> Iterator[tuple[Job, Outcome]]:
        try:
            try:
                yield from self._run_tasks(tasks)
            except Exception:
                self.require_workers()  # A lost scheduler is the better explanation, if it is true.
                raise
        except _ClusterLost as lost:
            raise RenderError(*lost.args) from None

    def _run_tasks(self, tasks: Iterable[Task]) -> Iterator[tuple[Job, Outcome]]:
        """Run the jobs that go to a worker whole, and then those whose films are split up."""
        split_tasks: list[Task] = []

        def whole_tasks() -> Iterator[Task]:
            for job, run in tasks:
                has_film = any(isinstance(target.output, Film) for target in job.todo)
                if has_film and self._splits_films:
                    split_tasks.append((job, run))
                else:
                    yield job, run

        yield from super().outcomes(whole_tasks())
        for job, run in split_tasks:
            yield job, self._run_split(job, run)

    def _run_split(self, job: Job, run_future: Any) -> Outcome:
        """Run a job on this machine, with the frames of its films drawn by the workers."""
        run_future = run_future or self.play_shared(job.scene.main_simulation)
        try:
            run = self.wait_for(self._executor.submit(_identity, run_future))
        except RenderError as error:
            return Outcome({}, error)
        return run_job(job, run, self.threads, partial(_ClusterExportContext, self, run_future))

    def submit(self, job: Job, run: Any) -> Future[Any]:
        return self.submit_task(partial(_run_job_remotely, job, VERSION), job.scene, run)

    def submit_task(self, task: partial[Any], scene: Scene, run: Any) -> Future[Any]:
        """Have a worker call `task` with the run and the bytes of each of the scene's assets."""
        assets = scene.assets()
        for asset in assets:
            if asset.sha256 not in self._asset_futures:  # Each asset is sent only once.
                upload = partial(_identity, asset.data)
                self._asset_futures[asset.sha256] = self._client.submit(upload, pure=False)
        asset_futures = [self._asset_futures[asset.sha256] for asset in assets]
        future: Future[Any] = self._executor.submit(task, run, *asset_futures)
        return future

    def wait_for(self, future: Future[Any]) -> Any:
        """Return a task's result when it comes. Any failure of the task is a `RenderError`."""
        while not future.cancelled() and not wait([future], timeout=WAIT_SECONDS).done:
            self.require_workers()
        try:
            return future.result()
        except RenderError:
            raise
        except Exception as error:
            self.require_workers()
            cause = f"the cluster gave up on it ({type(error).__name__})"
            raise RenderError(cause, "see the workers' logs: memory may have run out") from None

    def collect(self, job: Job, future: Future[Any]) -> Outcome:
        messages = Recorder()
        try:
            outcome, finished = self.wait_for(future)
            # A job that failed sends back only the targets that came before the failure.
            for target, contents in zip(job.todo, finished, strict=False):
                with listening(Listener() if target.preview else messages):
                    _save(job, target, contents)
        except RenderError as error:
            return Outcome({}, error, messages)
        # The worker's notes and warnings come first. The paths that it wrote mean nothing here.
        remarks = [
            (kind, text) for kind, text in outcome.messages.events if kind in ("note", "warn")
        ]
        messages.events = dict.fromkeys(remarks) | messages.events
        return Outcome(outcome.facts, outcome.error, messages, outcome.fingerprint)

    def close(self) -> None:
        with suppress(Exception):  # The connection may be gone already.
            is_connected = self._client.status == "running"
            self._client.close(timeout=CONNECT_SECONDS if is_connected else 0.1)


def _save(job: Job, target: OutputFile, contents: _FileContents) -> None:
    """Write the files that a worker sent back for one target."""
    output = target.output
    path = target.path
    duration = job.seconds_of(target)
    with staging(path) as staged:
        for file, data in zip(output.files(staged, duration), contents, strict=True):
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(data)
        commit(output, duration, staged, path, skip_if_unchanged=job.is_resuming)


class _ClusterExportContext(LocalExportContext):
    """An `ExportContext` whose frames are drawn by the cluster. Everything else is done here."""

    def __init__(
        self,
        cluster: Cluster,
        run_future: Any,
        renderer: SceneRenderer,
        output: Output,
        task: str,
        threads: int,
        fingerprint: str,
    ) -> None:
        super().__init__(renderer, output, task, threads, fingerprint)
        self._cluster = cluster
        self._run_future = run_future

    def indexed_frames(self, page: Page, fps: float) -> None:
        return None

    def frames(self, page: Page, fps: float) -> Iterator[Array]:
        scene = self.renderer.scene
        cluster = self._cluster
        width, height = page.whole.size
        times = self.frame_times(fps)
        batch_size = max(1, min(_MOST_FRAMES_PER_TASK, _MOST_PIXELS_PER_TASK // (width * height)))
        # One frame is drawn here and thrown away, so that the user sees any warning about the film.
        next(self.renderer.frames(page, fps, [0], 1))
        pending = deque[Future[Any]]()
        while True:
            while len(pending) < 2 * cluster.slots and (batch := list(islice(times, batch_size))):
                draw = partial(_draw_frames_remotely, scene, page, fps, batch, VERSION)
                pending.append(cluster.submit_task(draw, scene, self._run_future))
            if not pending:
                return
            for compressed in cluster.wait_for(pending.popleft()):
                pixels = np.frombuffer(zlib_ng.decompress(compressed), np.uint8)
                yield pixels.reshape(height, width, 4)


# The rest runs on the workers.

# The `scene` that each thread drew last, and its `renderer`, so that a film is prepared only once.
_thread_state = threading.local()


def _simulate(simulation: Simulation) -> Run:
    return simulation.run()


def _identity(value: T) -> T:
    """Return the argument. As a task, this moves a value to the cluster or back from it."""
    return value


def _supply_assets(scene: Scene, assets: Sequence[bytes]) -> None:
    """Give a scene the bytes of its assets, which are left out when it is pickled."""
    for asset, data in zip(scene.assets(), assets, strict=True):
        asset.supply(data)


def _run_job_remotely(
    job: Job, client_version: str, run: Run | None, *assets: bytes
) -> tuple[Outcome, list[_FileContents]]:
    """Run a job in a temporary folder, and return its outcome and the targets that it finished."""
    import copy

    from distributed import get_worker

    require_version("that joined late", VERSION, client_version)
    _supply_assets(job.scene, assets)
    job = copy.copy(job)
    # Dask removes a worker's own folder after the worker has gone, even if it was killed.
    with tempfile.TemporaryDirectory(dir=get_worker().local_directory) as folder:
        job.todo = [
            target._replace(path=Path(folder, str(index), target.path.name))
            for index, target in enumerate(job.todo)
        ]
        outcome = run_job_in_worker(job, run, threads=1)
        finished = [files for files in map(job.files_of, job.todo) if files[0].exists()]
        return outcome, [[file.read_bytes() for file in files] for files in finished]


def _draw_frames_remotely(
    scene: Scene,
    page: Page,
    fps: float,
    times: list[float],
    client_version: str,
    run: Run,
    *assets: bytes,
) -> list[bytes]:
    """Draw the frames at these times, and return the pixels of each, lightly compressed."""
    require_version("that joined late", VERSION, client_version)
    if getattr(_thread_state, "scene", None) != scene:
        _supply_assets(scene, assets)
        _thread_state.renderer = SceneRenderer(scene, run)
        _thread_state.scene = scene
    frames = _thread_state.renderer.frames(page, fps, times, threads=1)
    return [zlib_ng.compress(frame.data, 1) for frame in frames]
