"""Scores the variants of a sweep that has a `sort`, by playing each one's simulation."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from render.base.errors import counted
from render.base.progress import listener
from render.batch.jobs import Job
from render.sim.run import Simulation

if TYPE_CHECKING:  # These import the engine, which --check does not need.
    from render.batch.executors.local import LocalExecutor, Task
    from render.batch.run_job import Outcome

# Gives an executor that suits a number of jobs. Whoever asks for it must close it.
ExecutorFactory = Callable[[int], "LocalExecutor"]


def in_this_process(job_count: int) -> LocalExecutor:
    """The `ExecutorFactory` that starts no workers."""
    from render.batch.executors.local import LocalExecutor

    return LocalExecutor(threads=1)


def score_variants(
    picked: Sequence[int], job_of: Callable[[int], Job], fact: str, executor_for: ExecutorFactory
) -> dict[int, float]:
    """Return the value of one fact for each combination. Equal simulations are played only once.

    A combination that cannot be played gets a warning and no score. It fails again if it is drawn.
    """
    # The name and the simulation of each combination that has been reached.
    variants: dict[int, tuple[str, Simulation]] = {}
    # A simulation's outcome is None while it is being played.
    outcomes: dict[Simulation, Outcome | None] = {}

    def tasks() -> Iterator[Task]:
        for combination in picked:
            listener().progress("searching", len(variants), len(picked))
            job = job_of(combination).for_search(fact)
            variants[combination] = job.name, job.simulation
            if job.simulation not in outcomes:
                outcomes[job.simulation] = None
                yield job, None

    executor = executor_for(len(picked))
    try:
        for job, outcome in executor.outcomes(tasks()):
            outcomes[job.simulation] = outcome
    finally:
        executor.close()

    scores = {}
    # The names of the variants that cannot be played, by the reason.
    unplayable: dict[str, list[str]] = {}
    for combination, (name, simulation) in variants.items():
        result = outcomes[simulation]
        assert result is not None
        if result.error:
            unplayable.setdefault(result.error.cause, []).append(name)
        else:
            scores[combination] = result.facts[fact]
    for cause, (name, *others) in unplayable.items():
        likewise = f" (likewise {counted(len(others), 'other variant')})" if others else ""
        listener().warn(f"{name} comes last, since it cannot be played: {cause}{likewise}")
    return scores
