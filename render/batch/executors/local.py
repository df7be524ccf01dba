"""The executor that runs jobs in this process, and the base class of those that use workers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from render.batch.jobs import Job
from render.batch.run_job import Outcome, run_job
from render.sim.run import Simulation

if TYPE_CHECKING:
    from concurrent.futures import Future

# On Windows a signal cannot cut a wait short, so every wait is brief and is repeated.
WAIT_SECONDS = 0.1

# A job, and what `play_shared` returned for its simulation, or None if no other job needs that.
Task = tuple[Job, Any]


class LocalExecutor:
    """Runs one job at a time in this process, with all the threads."""

    def __init__(self, threads: int) -> None:
        self.threads = threads

    def play_shared(self, simulation: Simulation) -> Any:
        """Play a simulation that several jobs need, and return its run, or a handle for it."""
        return simulation.run()

    def outcomes(self, tasks: Iterable[Task]) -> Iterator[tuple[Job, Outcome]]:
        """Run the tasks, and yield each job with its outcome as it finishes, in any order."""
        for job, run in tasks:
            yield job, run_job(job, run, self.threads)

    def close(self) -> None:
        """Release any workers. This is called last, even after an error or an interruption."""


class RemoteExecutor(LocalExecutor):
    """Runs jobs in other processes. A subclass sets `slots`, and implements `submit` and `collect`.

    Twice as many jobs as there are slots are submitted at a time. So no worker waits for its next
    job, and a large sweep's jobs are never all in memory.
    """

    # How many jobs can run at once.
    slots: int

    def submit(self, job: Job, run: Any) -> Future[Any]:
        """Start a job on a worker, without waiting for it."""
        raise NotImplementedError

    def collect(self, job: Job, future: Future[Any]) -> Outcome:
        """Return the outcome of a job whose future is done. A failure is returned, not raised."""
        raise NotImplementedError

    def require_workers(self) -> None:
        """Raise if the workers are gone for good. This is called often while no job finishes."""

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
                self.require_workers()
            in_submission_order = [future for future in pending if future in done]
            for future in in_submission_order:
                job = pending.pop(future)
                yield job, self.collect(job, future)
