"""Runs every job of a plan on an executor, and then writes each sweep's catalogue.

Jobs that have the same simulation play it only once. With --resume, files that are intact and up to
date are skipped. One job's failure does not stop the others.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from render.base.errors import RenderError, as_render_errors
from render.base.progress import Listener, listener, listening
from render.batch.catalogue.manifest import Variant, write_catalogue
from render.batch.executors.local import LocalExecutor, Task
from render.batch.jobs import Job, OutputFile
from render.batch.plan.planner import JobId, Plan, PlannedScene
from render.batch.run_job import Outcome
from render.engine.export import recipe_contents
from render.engine.fingerprint import delivery
from render.export.files.temporary import clear_leftovers
from render.style.text.facts import EDITION_FACTS, fact_names_in


class Failure(NamedTuple):
    """An error, and the name of the job or scene that had it."""

    name: str
    error: RenderError


def run_plan(plan: Plan, executor: LocalExecutor) -> list[Failure]:
    """Write a plan's files, close the executor, and return the failures.

    Temporary folders that killed processes left are removed both before and afterwards.
    """
    runner = _PlanRunner(plan, executor)
    try:
        _clear_all_leftovers(plan.folders)
        runner.run()
    finally:
        executor.close()
        _clear_all_leftovers(plan.folders)
    return runner.failures


def _clear_all_leftovers(folders: set[Path]) -> None:
    for folder in folders:
        clear_leftovers(folder)


class _BatchProgress(Listener):
    """Shows how many jobs are finished, in place of the progress within each job."""

    def __init__(self, outer: Listener, total: int) -> None:
        self._outer = outer
        self._total = total
        self.done = 0

    def show(self) -> None:
        """Report the count of finished jobs, unless there is only one job."""
        if self._total > 1:
            self._outer.progress(f"{self._total} scenes", self.done, self._total)

    def progress(self, task: str, done: float, total: float) -> None:
        self.show()

    def hear(self, event: str, value: object) -> None:
        self._outer.hear(event, value)


class _PlanRunner:
    """Feeds a plan's jobs to an executor, and collects their outcomes."""

    def __init__(self, plan: Plan, executor: LocalExecutor) -> None:
        self._plan = plan
        self._executor = executor
        self.failures: list[Failure] = []
        # The finished variants of each sweep, by their combinations.
        self._variants: dict[PlannedScene, dict[int, Variant]] = {
            planned: {} for planned in plan.scenes
        }
        self._unfinished: dict[Job, JobId] = {}
        self._progress = _BatchProgress(listener(), plan.job_count)

    def run(self) -> None:
        """Run all the jobs, and then write the catalogues."""
        self._progress.show()
        with listening(self._progress if self._plan.job_count > 1 else listener()):
            for job, outcome in self._executor.outcomes(self._tasks()):
                self._finish(job, outcome)
        for planned, variants in self._variants.items():
            if not any(variant.files for variant in variants.values()):
                continue
            try:
                with as_render_errors():
                    in_order = [variants[combination] for combination in planned.combinations]
                    write_catalogue(planned, in_order, self._executor.threads)
            except RenderError as error:
                self.failures.append(Failure(planned.name, error))

    def _tasks(self) -> Iterator[Task]:
        """Yield the jobs that have work to do, as the executor asks for them.

        A group's simulation is played when its first job needs it. If that fails, the jobs that
        need it fail too, without being run.
        """
        for group in self._plan.groups:
            shared_run = None
            simulation_error = None
            for job_id in group:
                job = self._start(job_id)
                if not job.todo:
                    self._finish(job, Outcome(job.facts, fingerprint=job.fingerprint))
                    continue
                if len(group) > 1 and shared_run is None and simulation_error is None:
                    try:
                        with as_render_errors():
                            shared_run = self._executor.play_shared(job.simulation)
                    except RenderError as error:
                        simulation_error = error
                if simulation_error is None:
                    yield job, shared_run
                else:
                    outcome = Outcome(job.facts, simulation_error, fingerprint=job.fingerprint)
                    self._finish(job, outcome)

    def _start(self, job_id: JobId) -> Job:
        """Make a job, and leave out the files that --resume can keep."""
        job = job_id.planned.job(job_id.combination)
        self._unfinished[job] = job_id
        if self._plan.resume:
            _skip_current_files(job)
        return job

    def _finish(self, job: Job, outcome: Outcome) -> None:
        """Pass on a job's messages, and record its failure or its entry in the catalogue."""
        planned, combination = self._unfinished.pop(job)
        if outcome.messages:
            outcome.messages.replay(listener())
        if outcome.error:
            self.failures.append(Failure(job.name, outcome.error))
        if planned.axes:
            self._variants[planned][combination] = _to_variant(planned, combination, job, outcome)
        self._progress.done += 1
        self._progress.show()


def _to_variant(planned: PlannedScene, combination: int, job: Job, outcome: Outcome) -> Variant:
    """Return the catalogue's entry for a finished job of a sweep."""
    files: list[str] = []
    preview = None
    if not outcome.error:
        for target in job.targets:
            if target.preview:
                preview = target.path.name
            else:
                files += [path.name for path in job.listed(target)]
    return Variant(
        values=job.swept_values,
        files=files,
        preview=preview if files else None,
        facts=outcome.facts,
        number=planned.edition_number(combination),
        fingerprint=outcome.fingerprint,
        delivery=hash(delivery(job.scene)),
        score=planned.scores.get(combination),
    )


# --resume


def _skip_current_files(job: Job) -> None:
    """Leave in `job.todo` only the targets that are missing, damaged or out of date."""
    job.todo = []
    job.is_resuming = True
    for target in job.targets:
        recipe = _recipe_if_current(job, target)
        if recipe is None:
            job.todo.append(target)
            continue
        job.facts = recipe["facts"]
        job.fingerprint = recipe.get("look", "")  # That is the fingerprint's key in a recipe.
        if not target.preview:
            for path in job.listed(target):
                listener().kept(path)


def _recipe_if_current(job: Job, target: OutputFile) -> dict[str, Any] | None:
    """Return the recipe in a target's existing file, if that is intact and has the same scene."""
    try:
        text = target.output.intact_recipe(target.path, job.seconds_of(target))
    except (RenderError, OSError):
        return None
    if text is None:
        return None
    earlier: dict[str, Any] = json.loads(text)
    # The round trip through JSON makes the two comparable, by turning tuples into lists.
    wanted = json.loads(json.dumps(recipe_contents(job.scene, target.output)))
    if not _shows_edition_number(wanted):
        # The file is then still good after the sweep has grown and its variants are renumbered.
        earlier["scene"]["edition"] = wanted["scene"]["edition"]
    if _deciding_parts(earlier) != _deciding_parts(wanted):
        return None
    return earlier


def _shows_edition_number(recipe: dict[str, Any]) -> bool:
    """Return whether any text in a recipe's scene shows the variant's number or their count."""
    return not fact_names_in(json.dumps(recipe["scene"])).isdisjoint(EDITION_FACTS)


def _deciding_parts(recipe: dict[str, Any]) -> tuple[Any, ...]:
    """Return the parts of a recipe that decide its file. The scene's other outputs do not."""
    scene = recipe["scene"]
    output = scene["outputs"][recipe["output"]]
    return recipe["version"], {**scene, "outputs": output}
