"""Carries out a plan. One failure does not stop the rest."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from render.base.errors import RenderError, explained
from render.base.progress import Listener, listener, listening
from render.batch.catalogue.manifest import Variant, write_catalogue
from render.batch.executors.local import LocalExecutor, Task
from render.batch.jobs import Job, OutputFile
from render.batch.plan.planner import Plan, PlannedScene
from render.batch.run_job import Outcome
from render.engine.export import recipe_contents
from render.engine.fingerprint import delivery
from render.export.files.temporary import clear_leftovers
from render.style.text.facts import EDITION_FACTS, names_in


class Failure(NamedTuple):
    name: str
    error: RenderError


class _WithinBatch(Listener):
    """Shows one job's progress as part of the whole."""

    def __init__(self, outer: Listener, total: int) -> None:
        self.outer = outer
        self.total = total
        self.done = 0

    def progress(self, task: str, done: float, total: float) -> None:
        self.outer.progress(f"{self.total} scenes", self.done, self.total)

    def hear(self, event: str, value: object) -> None:
        self.outer.hear(event, value)


class _Batch:
    def __init__(self, plan: Plan, workers: LocalExecutor) -> None:
        self.plan = plan
        self.workers = workers
        self.failures: list[Failure] = []
        self.variants: dict[PlannedScene, dict[int, Variant]] = {
            planned: {} for planned in plan.scenes
        }
        self.under_way: dict[Job, tuple[PlannedScene, int]] = {}
        self.overall = _WithinBatch(listener(), plan.jobs)

    def tasks(self) -> Iterator[Task]:
        for group in self.plan.groups:
            shared = None
            failure = None
            for planned, combination in group:
                job = planned.job(combination)
                self.under_way[job] = planned, combination
                if self.plan.resume:
                    skip_whole_files(job)
                    for target in job.targets:
                        if target not in job.todo and not target.preview:
                            for path in job.listed(target):
                                listener().kept(path)
                if job.todo and len(group) > 1 and shared is None and failure is None:
                    try:
                        with explained():
                            shared = self.workers.share(job.scene.main_simulation)
                    except RenderError as error:
                        failure = error
                if job.todo and failure is None:
                    yield job, shared
                else:
                    self.finish(
                        job, Outcome(job.facts, failure if job.todo else None, look=job.look)
                    )

    def finish(self, job: Job, outcome: Outcome) -> None:
        planned, combination = self.under_way.pop(job)
        if outcome.heard:
            outcome.heard.replay(listener())
        if outcome.error:
            self.failures.append(Failure(job.name, outcome.error))
        if planned.axes:
            targets = [own for own in job.targets if not own.preview and not outcome.error]
            files = [path.name for target in targets for path in job.listed(target)]
            preview = next((t.path.name for t in job.targets if t.preview and files), None)
            self.variants[planned][combination] = Variant(
                job.values,
                files,
                preview,
                outcome.facts,
                planned.number(combination),
                outcome.look,
                hash(delivery(job.scene)),
                planned.scores.get(combination),
            )
        self.overall.done += 1
        if self.overall.total > 1:
            self.overall.progress("", 0, 0)

    def run(self) -> None:
        if self.overall.total > 1:
            self.overall.progress("", 0, 0)
        with listening(self.overall if self.overall.total > 1 else listener()):
            for job, outcome in self.workers.outcomes(self.tasks()):
                self.finish(job, outcome)
        for planned, variants in self.variants.items():
            if any(variant.files for variant in variants.values()):
                try:
                    with explained():
                        write_catalogue(
                            planned,
                            [variants[own] for own in planned.combinations],
                            self.workers.threads,
                        )
                except RenderError as error:
                    self.failures.append(Failure(planned.name, error))


def _tidy(folders: set[Path]) -> None:
    for folder in folders:
        clear_leftovers(folder)


def run_plan(plan: Plan, workers: LocalExecutor) -> list[Failure]:
    batch = _Batch(plan, workers)
    try:
        _tidy(plan.folders)
        batch.run()
    finally:
        workers.close()
        _tidy(plan.folders)
    return batch.failures


def skip_whole_files(job: Job) -> None:
    job.todo = []
    job.resuming = True
    for target in job.targets:
        if recipe := _current_recipe(job, target):
            job.facts = recipe["facts"]
            job.look = recipe.get("look", "")
        else:
            job.todo.append(target)


def _current_recipe(job: Job, target: OutputFile) -> dict[str, Any] | None:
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
