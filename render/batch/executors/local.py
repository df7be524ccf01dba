"""Who carries out jobs: this process, or others elsewhere."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from render.batch.jobs import Job
from render.batch.run_job import Outcome, perform
from render.sim.run import Simulation

if TYPE_CHECKING:
    from concurrent.futures import Future

# On Windows a signal cannot cut a wait short, so waits are brief.
WAIT_SECONDS = 0.1

# A job, and what `share` gave for its simulation, or None if no other job needs that.
Task = tuple[Job, Any]


class LocalExecutor:
    """One job at a time, each on all the threads."""

    def __init__(self, threads: int) -> None:
        self.threads = threads

    def share(self, simulation: Simulation) -> Any:
        return simulation.run()

    def outcomes(self, tasks: Iterable[Task]) -> Iterator[tuple[Job, Outcome]]:
        for job, run in tasks:
            yield job, perform(job, run, self.threads)

    def close(self) -> None:
        pass


class RemoteExecutor(LocalExecutor):
    """Keeps `slots` jobs under way elsewhere, and a few more ready."""

    slots: int

    def submit(self, job: Job, run: Any) -> Future[Any]:
        raise NotImplementedError

    def collect(self, job: Job, future: Future[Any]) -> Outcome:
        raise NotImplementedError

    def check(self) -> None:
        """Called while waiting; raises if waiting is hopeless."""

    def outcomes(self, tasks: Iterable[Task]) -> Iterator[tuple[Job, Outcome]]:
        from concurrent.futures import FIRST_COMPLETED, wait
        from itertools import islice

        pending: dict[Future[Any], Job] = {}
        tasks = iter(tasks)
        while True:
            for job, run in islice(tasks, 2 * self.slots - len(pending)):
                pending[self.submit(job, run)] = job
            if not pending:
                return
            done = wait(pending, timeout=WAIT_SECONDS, return_when=FIRST_COMPLETED).done
            if not done:
                self.check()
            for future in [future for future in pending if future in done]:
                job = pending.pop(future)
                yield job, self.collect(job, future)
