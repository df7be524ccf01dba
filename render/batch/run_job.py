"""Carrying out one job, wherever that happens."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from render.base.errors import RenderError, explained
from render.base.progress import Listener, Recorder, listener, listening
from render.batch.jobs import Job
from render.engine.export import LocalExportContext, export, require_room
from render.engine.fingerprint import fingerprint_of
from render.engine.scene import SceneRenderer
from render.sim.run import Run


class Outcome(NamedTuple):
    """`heard` is what a worker would have told the user, to be passed on."""

    facts: dict[str, Any]
    error: RenderError | None = None
    heard: Recorder | None = None
    look: str = ""


def perform(
    job: Job,
    run: Run | None,
    threads: int,
    artwork: Callable[..., LocalExportContext] = LocalExportContext,
) -> Outcome:
    """Make a job's files, stopping at the first that fails."""
    try:
        with explained():
            require_room(job.scene, [(t.output, t.path) for t in job.todo], threads)
            renderer = SceneRenderer(job.scene, run)
            summary = renderer.run.summary
            if not job.values:
                listener().note(f"{job.name}: {summary}")
            edition = job.scene.edition
            look = fingerprint_of(renderer) if edition and edition.count > 1 else ""
            for output, path, preview in job.todo:
                with listening(Listener() if preview else listener()):
                    context = artwork(renderer, output, path.name, threads, look)
                    export(context, output, path, keep_equal=job.resuming)
            return Outcome(renderer.run.facts, look=look)
    except RenderError as error:
        return Outcome({}, error)


def perform_quietly(job: Job, run: Run | None, threads: int) -> Outcome:
    heard = Recorder()
    with listening(heard):
        return perform(job, run, threads)._replace(heard=heard)
