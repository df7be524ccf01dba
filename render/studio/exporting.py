"""An export from the page: the command's own work, on a thread that can be cancelled."""

from __future__ import annotations

import threading
from typing import Any

from render.batch.planning import Plan
from render.batch.running import run_plan
from render.batch.workers import LocalExecutor
from render.errors import RenderError, explained
from render.machine import cores
from render.report import listening
from render.studio.preview import Cancellable, Cancelled


class Export:
    def __init__(self, plan: Plan) -> None:
        self.cancelled = False
        self.errors = list[str]()
        self.heard = Cancellable(lambda: self.cancelled)
        self.thread = threading.Thread(target=self._run, args=(plan,))
        self.thread.start()

    def _run(self, plan: Plan) -> None:
        try:
            with listening(self.heard), explained():
                self.errors = [
                    str(failure.error) for failure in run_plan(plan, LocalExecutor(cores()))
                ]
        except RenderError as error:
            self.errors = [str(error)]
        except Cancelled:
            pass

    def cancel(self) -> None:
        self.cancelled = True
        self.thread.join()

    @property
    def status(self) -> dict[str, Any]:
        running = self.thread.is_alive()
        return {
            "running": running,
            "share": self.heard.share,
            "cancelled": self.cancelled,
            "errors": self.errors,
            "files": [] if running else list(map(str, self.heard.said("wrote"))),
        }
