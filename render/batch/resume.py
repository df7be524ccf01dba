"""--resume: finds the files and the pages that an earlier run left intact and up to date."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from render.base.errors import RenderError
from render.batch.jobs import Job, OutputFile
from render.engine.export import recipe_contents
from render.export.output import Output
from render.style.text.facts import EDITION_FACTS, fact_names_in


def intact_recipe(output: Output, path: Path, seconds: float) -> dict[str, Any] | None:
    """Return the contents of an existing output's recipe, if its files are exactly as written."""
    try:
        text = output.intact_recipe(path, seconds)
    except (RenderError, OSError):
        return None
    return None if text is None else dict(json.loads(text))


def recipe_if_current(job: Job, target: OutputFile) -> dict[str, Any] | None:
    """Return the recipe in a target's existing file, if that is intact and has the same scene."""
    earlier = intact_recipe(target.output, target.path, job.seconds_of(target))
    if earlier is None or "pages" in earlier:
        return None
    wanted = recipe_contents(job.scene, target.output)
    return earlier if identity_of(earlier) == identity_of(wanted) else None


def identity_of(recipe: dict[str, Any]) -> str:
    """Return the parts of a recipe that decide its file. The scene's other outputs do not."""
    scene = {**recipe["scene"], "outputs": recipe["scene"]["outputs"][recipe["output"]]}
    if fact_names_in(json.dumps(scene)).isdisjoint(EDITION_FACTS):
        # The file is then still good after the sweep has grown and its variants are renumbered.
        scene["edition"] = None
    deciding = [recipe["version"], recipe.get("plugins"), scene]
    parts = json.loads(json.dumps(deciding), parse_float=_whole_if_possible)
    return json.dumps(parts, sort_keys=True)


def _whole_if_possible(text: str) -> float:
    """Read a number so that 1.0 and 1 are written alike."""
    number = float(text)
    return int(number) if number.is_integer() else number
