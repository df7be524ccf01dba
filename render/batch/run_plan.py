"""Runs every job of a plan on an executor, and then writes each sweep's documents and catalogue.

Jobs that have the same simulation play it only once. With --resume, files that are intact and up to
date are skipped. One job's failure does not stop the others.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from render.base.errors import RenderError, as_render_errors, counted
from render.base.named_tuple import NamedTuple
from render.base.progress import Listener, listener, listening
from render.batch.documents import Document
from render.batch.executors.local import LocalExecutor, Task
from render.batch.jobs import PAGE_ENDING, Job
from render.batch.plan.planner import JobId, Plan, PlannedScene
from render.batch.resume import recipe_if_current
from render.batch.run_job import Outcome
from render.engine.fingerprint import delivery
from render.export.files.temporary import clear_leftovers

if TYPE_CHECKING:
    from render.batch.catalogue.manifest import Variant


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
    """Shows how many jobs are finished, in place of the progress within each of several jobs.

    It also keeps quiet about the files that are only pages of a document.
    """

    def __init__(self, outer: Listener, total: int) -> None:
        self._outer = outer
        self._total = total
        self.done = 0

    def show(self) -> None:
        """Report the count of finished jobs, unless there is only one job."""
        if self._total > 1:
            self._outer.progress(f"{self._total} scenes", self.done, self._total)

    def progress(self, task: str, done: float, total: float) -> None:
        if self._total == 1:
            self._outer.progress(task, done, total)
        self.show()

    def drawn(self, done: float, total: float) -> None:
        if self._total == 1:
            self._outer.drawn(done, total)

    def hear(self, event: str, value: object) -> None:
        if not (isinstance(value, Path) and value.suffix == PAGE_ENDING):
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
        self._documents = {path: Document(planned) for path, planned in plan.documents.items()}
        self._unfinished: dict[Job, JobId] = {}
        self._progress = _BatchProgress(listener(), plan.job_count)

    def run(self) -> None:
        """Run all the jobs, and then write the documents and the catalogues."""
        self._progress.show()
        with listening(self._progress):
            for job, outcome in self._executor.outcomes(self._tasks()):
                self._finish(job, outcome)
        for document in self._documents.values():
            self._write_document(document)
        for planned, variants in self._variants.items():
            if planned.catalogue_paths and any(one.files for one in variants.values()):
                self._write_catalogue(planned)

    def _write_catalogue(self, planned: PlannedScene) -> None:
        """Write a sweep's catalogue, or else record why not."""
        from render.batch.catalogue.manifest import write_catalogue

        variants = self._variants[planned]
        try:
            with as_render_errors():
                in_order = [variants[combination] for combination in planned.combinations]
                write_catalogue(planned, in_order, self._executor.threads)
        except RenderError as error:
            self.failures.append(Failure(planned.name, error))

    def _write_document(self, document: Document) -> None:
        """Write a document, or else record why not, and take it out of the catalogue."""
        try:
            if document.missing_pages:
                pages = counted(document.missing_pages, "page")
                cause = f"{document.path} is not written, since {pages} of it failed"
                raise RenderError(cause, "mend or remove those variants, and use --resume")
            with as_render_errors():
                document.write()
        except RenderError as error:
            self.failures.append(Failure(document.path.name, error))
            for planned, variants in self._variants.items():
                for file in document.output.files(document.path, duration=0):
                    name = _relative_name(file, planned)
                    for variant in variants.values():
                        if variant.pages.pop(name, None):
                            variant.files.remove(name)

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
            self._skip_current_files(job, job_id.combination)
        return job

    def _skip_current_files(self, job: Job, combination: int) -> None:
        """Leave in `job.todo` only the targets that are missing, damaged or out of date."""
        job.todo = []
        job.is_resuming = True
        for target in job.targets:
            recipe = None
            if target.document:
                recipe = self._documents[target.document].reuse_page(combination, job, target)
            recipe = recipe or recipe_if_current(job, target)
            if recipe is None:
                job.todo.append(target)
                continue
            job.facts = recipe["facts"]
            job.fingerprint = recipe.get("look", "")  # That is the fingerprint's key in a recipe.
            if not (target.preview or target.document):
                for path in job.listed(target):
                    listener().kept(path)

    def _finish(self, job: Job, outcome: Outcome) -> None:
        """Pass on a job's messages, and record its failure or its entry in the catalogue."""
        planned, combination = self._unfinished.pop(job)
        if outcome.messages:
            outcome.messages.replay(listener())
        try:
            with as_render_errors():
                for target in job.targets:
                    if target.document and not outcome.error:
                        self._documents[target.document].add_page(combination, target)
        except RenderError as error:
            outcome = outcome._replace(error=error)
        if outcome.error:
            self.failures.append(Failure(job.name, outcome.error))
        if planned.axes:
            self._variants[planned][combination] = self._variant(planned, combination, job, outcome)
        self._progress.done += 1
        self._progress.show()

    def _variant(
        self, planned: PlannedScene, combination: int, job: Job, outcome: Outcome
    ) -> Variant:
        """Return the catalogue's entry for a finished job of a sweep."""
        from render.batch.catalogue.manifest import Variant

        files: list[str] = []
        pages: dict[str, int] = {}
        preview = None
        for target in () if outcome.error else job.targets:
            if target.preview:
                preview = target.path.name
            elif target.document:
                number = self._documents[target.document].page_number(combination)
                names = [_relative_name(path, planned) for path in job.listed(target)]
                files += names
                pages |= dict.fromkeys(names, number)
            else:
                files += [path.name for path in job.listed(target)]
        return Variant(
            values=job.swept_values,
            files=files,
            pages=pages,
            preview=preview if files else None,
            facts=outcome.facts,
            number=planned.edition_number(combination),
            fingerprint=outcome.fingerprint,
            delivery=hash(delivery(job.scene)),
            score=planned.scores.get(combination),
        )


def _relative_name(path: Path, planned: PlannedScene) -> str:
    """Return the way to a file from the folder of a sweep's catalogue, as a link writes it."""
    return Path(os.path.relpath(path, planned.folder)).as_posix()
