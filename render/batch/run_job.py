"""Runs one job. The same code runs in the main process, in a pool's worker and on a cluster."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from render.base.errors import RenderError, as_render_errors
from render.base.named_tuple import NamedTuple
from render.base.progress import Listener, Recorder, listener, listening
from render.batch.jobs import Job
from render.engine.export import LocalExportContext, export, require_few_pens, require_room
from render.engine.fingerprint import fingerprint_of
from render.engine.scene import SceneRenderer
from render.sim.analysis.complexity import facts_with_complexity
from render.sim.run import Run


class Outcome(NamedTuple):
    """The result of one job."""

    # The facts of its simulation. Empty if the job failed.
    facts: dict[str, Any]
    error: RenderError | None = None
    # What a worker would have told the user, for the main process to pass on.
    messages: Recorder | None = None
    # The fingerprint of a sweep's variant, by which duplicates are found.
    fingerprint: str = ""


def run_job(
    job: Job,
    run: Run | None,
    threads: int,
    make_context: Callable[..., LocalExportContext] = LocalExportContext,
) -> Outcome:
    """Write a job's files, and stop at the first that fails. An error is returned, not raised.

    Args:
        job: The scene and its files.
        run: The result of the job's simulation, or None to play it here.
        threads: How many threads to use.
        make_context: Makes each output's context, from the arguments of `LocalExportContext`.
    """
    try:
        with as_render_errors():
            if job.searched_fact:
                return _search(job)
            require_room(job.scene, [(target.output, target.path) for target in job.todo], threads)
            renderer = SceneRenderer(job.scene, run or job.simulation.run())
            summary = renderer.run.summary
            if not job.swept_values:
                listener().note(f"{job.name}: {summary}")
            for target in job.todo:
                require_few_pens(renderer, target.output, threads, target.path.name)
            edition = job.scene.edition
            can_draw = job.simulation == job.scene.main_simulation
            is_compared = can_draw and edition and edition.count > 1
            fingerprint = fingerprint_of(renderer) if is_compared else ""
            for output, path, is_preview, _ in job.todo:
                with listening(Listener() if is_preview else listener()):
                    context = make_context(renderer, output, path.name, threads, fingerprint)
                    export(context, output, path, skip_if_unchanged=job.is_resuming)
            return Outcome(renderer.run.facts, fingerprint=fingerprint)
    except RenderError as error:
        return Outcome({}, error)


def _search(job: Job) -> Outcome:
    """Play a job's simulation for its facts, with no word to the user."""
    with listening(Listener()):
        run = job.simulation.run()
        return Outcome(facts_with_complexity(run, [job.searched_fact], run.steps))


class _WorkerListener(Listener):
    """Records a worker's messages, and tells `on_progress` each task and whether it is done."""

    def __init__(self, on_progress: Callable[[str, bool], None] | None) -> None:
        self.messages = Recorder()
        self._on_progress = on_progress

    def progress(self, task: str, done: float, total: float) -> None:
        if self._on_progress:
            self._on_progress(task, done >= total)

    def hear(self, event: str, value: object) -> None:
        self.messages.hear(event, value)


def run_job_in_worker(
    job: Job, run: Run | None, threads: int, on_progress: Callable[[str, bool], None] | None = None
) -> Outcome:
    """Run a job, and return its messages in the outcome, since a worker cannot show them."""
    worker = _WorkerListener(on_progress)
    with listening(worker):
        return run_job(job, run, threads)._replace(messages=worker.messages)
