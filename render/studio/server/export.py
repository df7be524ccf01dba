"""Exports that are running or have ended. Each is run as the command's are, but on a thread."""

from __future__ import annotations

import secrets
import threading
from pathlib import Path
from typing import Any

from render.base.errors import RenderError, SceneError, as_render_errors, distinct_errors
from render.base.progress import Recorder, listening
from render.base.resources import cores
from render.batch.executors.local import LocalExecutor
from render.batch.plan import planner
from render.batch.plan.outputs import Request
from render.batch.run_plan import run_plan
from render.studio.controls.wording import for_export_dialog
from render.studio.preview.cancellation import CancellableRecorder, Cancelled
from render.studio.server.document import Document
from render.studio.server.export_plan import PreparedExport
from render.studio.server.faults import log_if_internal

# What the page calls the tasks that come before any file is drawn.
_TASK_TITLES = {"picking": "Picking variants", "searching": "Searching", "checking": "Checking"}


class _ExportRecorder(CancellableRecorder):
    """Also remembers which task the progress is of."""

    task = "Starting"

    def progress(self, task: str, done: float, total: float) -> None:
        self.task = _TASK_TITLES.get(task, "Drawing")
        super().progress(task, done, total)


class Export:
    """An export that is running on its own thread, or has ended. It starts when it is made."""

    def __init__(self, prepared: PreparedExport, document: Document) -> None:
        self.id = secrets.token_hex(8)
        self.document = document
        # What it may write, which no other export may write while this one runs.
        self.paths = set(prepared.paths)
        self._name = prepared.source.name
        self._should_stop = False
        self._was_stopped = False
        self._errors: list[RenderError] = []
        self._recorder = _ExportRecorder(lambda: self._should_stop)
        for warning in prepared.warnings:
            self._recorder.warn(warning)
        self._thread = threading.Thread(target=self._run, args=(prepared,))
        self._thread.start()

    def _run(self, prepared: PreparedExport) -> None:
        try:
            with listening(self._recorder), as_render_errors():
                # A sweep's search is a part of planning, so this may take most of the time.
                with self.document.guarded():
                    plan = planner.plan([prepared.source], Request(prepared.folder))
                failures = run_plan(plan, LocalExecutor(cores()))
                self._errors = distinct_errors(failure.error for failure in failures)
        except RenderError as error:
            self._errors = [error]
        except Cancelled:
            self._was_stopped = True
        for failure in self._errors:
            log_if_internal(failure, "an export")

    @property
    def is_running(self) -> bool:
        """Whether it has yet to end."""
        return self._thread.is_alive()

    def cancel(self) -> None:
        """Stop the export, and wait until it has stopped."""
        self._should_stop = True
        self._thread.join()

    def written_file(self, index: int) -> Path:
        """Return one of the files that it wrote. The page can download no other file."""
        files: list[Path] = [] if self.is_running else self._recorder.said("wrote")
        if not (0 <= index < len(files) and files[index].is_file()):
            raise SceneError("this export made no such file")
        return files[index]

    @property
    def progress(self) -> dict[str, Any]:
        """How far it has got, as JSON."""
        return {
            "id": self.id,
            "name": self._name,
            "running": self.is_running,
            "task": self._recorder.task,
            "share": self._recorder.fraction,
        }

    @property
    def status(self) -> dict[str, Any]:
        """Its progress and results as JSON. The results are empty until it has ended."""
        progress = self.progress
        results = Recorder() if progress["running"] else self._recorder
        files: list[Path] = results.said("wrote")
        errors = [f"{error.cause}\n{error.fix}".strip() for error in self._errors]
        return {
            **progress,
            "cancelled": self._was_stopped,
            "errors": list(map(for_export_dialog, errors)),
            "warnings": list(map(for_export_dialog, results.said("warn"))),
            "notes": results.said("note"),
            "files": [str(path) for path in files],
            # A folder of frames cannot be downloaded, and a pyramid is no use without its tiles.
            "downloads": [
                index
                for index, path in enumerate(files)
                if path.is_file() and path.suffix != ".dzi"
            ],
        }
