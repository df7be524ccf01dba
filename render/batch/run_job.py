"""Carrying out one job, wherever that happens."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from render.base.errors import RenderError, explained
from render.base.progress import Listener, Recorder, listener, listening
from render.batch.jobs import Job
from render.engine.export import LocalArtwork, export, require_room
from render.engine.fingerprint import look_of
from render.engine.scene import Production
from render.sim.run import Run


class Outcome(NamedTuple):
    """`heard` is what a worker would have told the user, to be passed on."""

    facts: dict[str, Any]
    error: RenderError | None = None
    heard: Recorder | None = None
    look: str = ""


def perform(
    job: Job, run: Run | None, threads: int, artwork: Callable[..., LocalArtwork] = LocalArtwork
) -> Outcome:
    """Make a job's files, stopping at the first that fails."""
    try:
        with explained():
            require_room(job.scene, [(t.output, t.path) for t in job.todo], threads)
            production = Production(job.scene, run)
            summary = production.run.summary
            if not job.values:
                listener().note(f"{job.name}: {summary}")
            edition = job.scene.edition
            look = look_of(production) if edition and edition.count > 1 else ""
            for output, path, preview in job.todo:
                with listening(Listener() if preview else listener()):
                    art = artwork(production, output, path.name, threads, look)
                    export(art, output, path, keep_equal=job.resuming)
            return Outcome(production.run.facts, look=look)
    except RenderError as error:
        return Outcome({}, error)


def perform_quietly(job: Job, run: Run | None, threads: int) -> Outcome:
    heard = Recorder()
    with listening(heard):
        return perform(job, run, threads)._replace(heard=heard)
