"""A job is one scene and the files to make of it. Workers only carry out jobs."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from render.errors import RenderError, explained
from render.export.output import Output
from render.pipeline import Artwork, export, recipe_contents, require_room
from render.report import Listener, Recorder, listener, listening
from render.scene.scene import Scene
from render.sim.run import Run
from render.stage import Stage


class Target(NamedTuple):
    """A `preview` is for the contact sheet, and is not announced."""

    output: Output
    path: Path
    preview: bool = False


class Job:
    """`values` are what a sweep set, as typed. `todo` leaves out what --resume found whole."""

    def __init__(
        self, name: str, scene: Scene, targets: list[Target], values: tuple[str, ...]
    ) -> None:
        self.name, self.scene, self.targets, self.values = name, scene, targets, values
        self.todo, self.resuming = targets, False
        self.facts: dict[str, Any] = {}

    def skip_whole_files(self) -> None:
        self.todo, self.resuming = [t for t in self.targets if not self._is_done(t)], True

    def _is_done(self, target: Target) -> bool:
        import json

        try:
            found = target.output.whole_recipe(target.path, self.scene.timeline.duration)
        except (RenderError, OSError):
            return False
        earlier = json.loads(found) if found else None
        wanted = json.loads(json.dumps(recipe_contents(self.scene, target.output)))
        if earlier is None or _essence(earlier) != _essence(wanted):
            return False
        self.facts = earlier["facts"]
        return True


def _essence(recipe: dict[str, Any]) -> tuple[Any, ...]:
    """A scene's other outputs have no bearing on this one."""
    scene = recipe["scene"]
    return recipe["version"], {**scene, "outputs": scene["outputs"][recipe["output"]]}


class Outcome(NamedTuple):
    """`heard` is what a worker would have told the user, to be passed on."""

    facts: dict[str, Any]
    error: RenderError | None = None
    heard: Recorder | None = None


def perform(
    job: Job, run: Run | None, threads: int, artwork: Callable[..., Artwork] = Artwork
) -> Outcome:
    """Make a job's files, stopping at the first that fails."""
    try:
        with explained():
            require_room(job.scene, [(t.output, t.path) for t in job.todo], threads)
            stage = Stage(job.scene, run or job.scene.simulation.run())
            if not job.values:
                listener().note(f"{job.name}: {stage.run.summary}")
            for output, path, preview in job.todo:
                with listening(Listener() if preview else listener()):
                    art = artwork(stage, output, path.name, threads)
                    new = export(art, output, path, keep_equal=job.resuming)
                    (listener().wrote if new else listener().kept)(path)
            return Outcome(stage.run.facts)
    except RenderError as error:
        return Outcome({}, error)


def perform_quietly(job: Job, run: Run | None, threads: int) -> Outcome:
    heard = Recorder()
    with listening(heard):
        return perform(job, run, threads)._replace(heard=heard)
