"""--resume: which of a job's files are already whole, and made from the same scene."""

from __future__ import annotations

import json
from typing import Any

from render.batch.jobs import Job, Target
from render.errors import RenderError
from render.pipeline import recipe_contents


def skip_whole_files(job: Job) -> None:
    job.todo = []
    job.resuming = True
    for target in job.targets:
        if recipe := _current_recipe(job, target):
            job.facts = recipe["facts"]
        else:
            job.todo.append(target)


def _current_recipe(job: Job, target: Target) -> dict[str, Any] | None:
    try:
        found = target.output.whole_recipe(target.path, job.scene.timeline.duration)
    except (RenderError, OSError):
        return None
    if found is None:
        return None
    earlier: dict[str, Any] = json.loads(found)
    wanted = json.loads(json.dumps(recipe_contents(job.scene, target.output)))
    if _essence(earlier) != _essence(wanted):
        return None
    return earlier


def _essence(recipe: dict[str, Any]) -> tuple[Any, ...]:
    """A scene's other outputs have no bearing on this one."""
    scene = recipe["scene"]
    return recipe["version"], {**scene, "outputs": scene["outputs"][recipe["output"]]}
