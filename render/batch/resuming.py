"""--resume: which of a job's files are already whole, and made from the same scene."""

from __future__ import annotations

import json
from typing import Any

from render.base.errors import RenderError
from render.batch.jobs import Job, Target
from render.engine.export import recipe_contents
from render.style.text.facts import EDITION_FACTS, names_in


def skip_whole_files(job: Job) -> None:
    job.todo = []
    job.resuming = True
    for target in job.targets:
        if recipe := _current_recipe(job, target):
            job.facts = recipe["facts"]
            job.look = recipe.get("look", "")
        else:
            job.todo.append(target)


def _current_recipe(job: Job, target: Target) -> dict[str, Any] | None:
    try:
        seconds = target.output.seconds(job.scene.timeline.duration)
        found = target.output.whole_recipe(target.path, seconds)
    except (RenderError, OSError):
        return None
    if found is None:
        return None
    earlier: dict[str, Any] = json.loads(found)
    wanted = json.loads(json.dumps(recipe_contents(job.scene, target.output)))
    if not _shows_its_number(wanted):  # then a sweep may grow around it
        earlier["scene"]["edition"] = wanted["scene"]["edition"]
    if _essence(earlier) != _essence(wanted):
        return None
    return earlier


def _shows_its_number(recipe: dict[str, Any]) -> bool:
    return not names_in(json.dumps(recipe["scene"])).isdisjoint(EDITION_FACTS)


def _essence(recipe: dict[str, Any]) -> tuple[Any, ...]:
    """A scene's other outputs have no bearing on this one."""
    scene = recipe["scene"]
    return recipe["version"], {**scene, "outputs": scene["outputs"][recipe["output"]]}
