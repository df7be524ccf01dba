"""The same jobs on a Dask cluster. Workers share no disk: scenes go out, and bytes come back."""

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
from render.batch.executors.connection import CONNECT_SECONDS, connected, require_version
from render.batch.executors.local import WAIT_SECONDS, RemoteExecutor, Task
from render.batch.jobs import Job, OutputFile
from render.batch.run_job import Outcome, perform, perform_quietly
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

_DESERTED_SECONDS = 60
_PIXELS_A_TASK = 12_000_000

# The bytes of each of a target's files.
Contents = list[bytes]


class _Lost(BaseException):
    """Ends the whole batch. It is no Exception, so that no one job takes it for its own failure."""


class Cluster(RemoteExecutor):
    """`spread_frames` is for too few jobs to go round: films are encoded here, drawn there."""

    def __init__(self, address: str, threads: int, jobs: int) -> None:
        super().__init__(threads)
        self.address = address
        self.client = connected(address)
        self.slots = sum(self.client.nthreads().values())
        self.executor = self.client.get_executor(pure=False)
        self.spread_frames = jobs < max(2, self.slots)
        self._staffed = time.monotonic()
        self._shipped: dict[str, Any] = {}

    def check(self) -> None:
        try:
            threads = self.client.nthreads() if self.client.status == "running" else None
        except Exception:  # each layer of the link has errors of its own
            threads = None
        if threads is None:
            raise _Lost(f"lost the scheduler at {self.address}", "restart it, and use --resume")
        if threads:
            self._staffed = time.monotonic()
        elif time.monotonic() - self._staffed > _DESERTED_SECONDS:
            raise _Lost("the cluster has lost all its workers", "start some, and use --resume")

    def share(self, simulation: Simulation) -> Any:
        self.check()
        return self.client.submit(partial(_simulate, simulation), pure=False)

    def shipped(self, scene: Scene) -> list[Any]:
        """The bytes of each of a scene's assets, sent to the cluster only once."""
        assets = scene.assets()
        for asset in assets:
            if asset.sha256 not in self._shipped:
                task = partial(_itself, asset.data)
                self._shipped[asset.sha256] = self.client.submit(task, pure=False)
        return [self._shipped[asset.sha256] for asset in assets]

    def outcomes(self, tasks: Iterable[Task]) -> Iterator[tuple[Job, Outcome]]:
        try:
            try:
                yield from self._outcomes(tasks)
            except Exception:
                self.check()
                raise
        except _Lost as lost:
            raise RenderError(*lost.args) from None

    def _outcomes(self, tasks: Iterable[Task]) -> Iterator[tuple[Job, Outcome]]:
        films: list[Task] = []

        def others() -> Iterator[Task]:
            for job, run in tasks:
                if self.spread_frames and any(isinstance(t.output, Film) for t in job.todo):
                    films.append((job, run))
                else:
                    yield job, run

        yield from super().outcomes(others())
        for job, run in films:
            shared = run or self.share(job.scene.main_simulation)
            try:
                result = self.result(self.executor.submit(_itself, shared))
            except RenderError as error:
                yield job, Outcome({}, error)
                continue
            yield job, perform(job, result, self.threads, partial(_DrawnElsewhere, self, shared))

    def submit(self, job: Job, run: Any) -> Future[Any]:
        task = partial(_perform_there, job, VERSION)
        future: Future[Any] = self.executor.submit(task, run, *self.shipped(job.scene))
        return future

    def result(self, future: Future[Any]) -> Any:
        while not future.cancelled() and not wait([future], timeout=WAIT_SECONDS).done:
            self.check()
        try:
            return future.result()
        except RenderError:
            raise
        except Exception as error:
            self.check()
            cause = f"the cluster gave up on it ({type(error).__name__})"
            raise RenderError(cause, "see the workers' logs: memory may have run out") from None

    def collect(self, job: Job, future: Future[Any]) -> Outcome:
        heard = Recorder()
        try:
            outcome, files = self.result(future)
            for target, contents in zip(job.todo, files, strict=False):
                with listening(Listener() if target.preview else heard):
                    _save(job, target, contents)
        except RenderError as error:
            return Outcome({}, error, heard)
        remarks = {event: None for event in outcome.heard.events if event[0] in ("note", "warn")}
        heard.events = remarks | heard.events
        return Outcome(outcome.facts, outcome.error, heard, outcome.look)

    def close(self) -> None:
        with suppress(Exception):  # the link may be gone already
            self.client.close(timeout=CONNECT_SECONDS if self.client.status == "running" else 0.1)


def _save(job: Job, target: OutputFile, contents: Contents) -> None:
    output, path, _ = target
    duration = output.seconds(job.scene.timeline.duration)
    with staging(path) as staged:
        for file, data in zip(output.files(staged, duration), contents, strict=True):
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(data)
        commit(output, duration, staged, path, keep_equal=job.resuming)


class _DrawnElsewhere(LocalExportContext):
    def __init__(
        self,
        cluster: Cluster,
        shared: Any,
        renderer: SceneRenderer,
        output: Output,
        task: str,
        threads: int,
        look: str,
    ) -> None:
        super().__init__(renderer, output, task, threads, look)
        self.cluster = cluster
        self.shared = shared

    def indexed_frames(self, page: Page, fps: float) -> None:
        return None

    def frames(self, page: Page, fps: float) -> Iterator[Array]:
        scene = self.renderer.scene
        cluster = self.cluster
        width, height = page.whole.size
        times = self.frame_times(fps)
        pending = deque[Future[Any]]()
        count = max(1, min(8, _PIXELS_A_TASK // (width * height)))
        next(self.renderer.frames(page, fps, [0], 1))  # any warning about the film is heard here
        while True:
            while len(pending) < 2 * cluster.slots and (batch := list(islice(times, count))):
                draw = partial(_draw_there, scene, page, fps, batch, VERSION)
                pending.append(cluster.executor.submit(draw, self.shared, *cluster.shipped(scene)))
            if not pending:
                return
            for packed in cluster.result(pending.popleft()):
                yield np.frombuffer(zlib_ng.decompress(packed), np.uint8).reshape(height, width, 4)


# What follows runs on the workers.

_own = threading.local()


def _simulate(simulation: Simulation) -> Run:
    return simulation.run()


def _itself(value: T) -> T:
    return value


def _supply(scene: Scene, assets: Sequence[bytes]) -> None:
    for asset, data in zip(scene.assets(), assets, strict=True):
        asset.supply(data)


def _perform_there(
    job: Job, version: str, run: Run | None, *assets: bytes
) -> tuple[Outcome, list[Contents]]:
    import copy

    require_version("that joined late", VERSION, version)
    _supply(job.scene, assets)
    job = copy.copy(job)
    with tempfile.TemporaryDirectory() as folder:
        job.todo = [
            t._replace(path=Path(folder, str(i), t.path.name)) for i, t in enumerate(job.todo)
        ]
        outcome = perform_quietly(job, run, threads=1)
        made = [files for files in map(job.files_of, job.todo) if files[0].exists()]
        return outcome, [[file.read_bytes() for file in files] for files in made]


def _draw_there(
    scene: Scene, page: Page, fps: float, times: list[float], version: str, run: Run, *assets: bytes
) -> list[bytes]:
    require_version("that joined late", VERSION, version)
    if getattr(_own, "scene", None) != scene:  # each thread prepares a film once
        _supply(scene, assets)
        _own.renderer = SceneRenderer(scene, run)
        _own.scene = scene
    frames = _own.renderer.frames(page, fps, times, threads=1)
    return [zlib_ng.compress(frame.data, 1) for frame in frames]
