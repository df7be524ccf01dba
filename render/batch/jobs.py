"""`Job`, the unit of work that a plan is made of and that an executor runs."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from render.base.named_tuple import NamedTuple
from render.export.output import Output
from render.scene.loader import Source
from render.scene.scene import Scene
from render.sim.run import Simulation

# The ending of a file that holds one page of a document, until the pages are joined.
PAGE_ENDING = ".page"


def pages_folder(document: Path) -> Path:
    """Return the hidden folder in which a document's pages wait to be joined."""
    return document.with_name(f".{document.name}.pages")


class OutputFile(NamedTuple):
    """An output, and the path to write it to."""

    output: Output
    path: Path
    # Whether it is only a thumbnail for the contact sheet, which the user is not told about.
    preview: bool = False
    # If it is only one page, the path of the document that it will be joined into.
    document: Path | None = None


class Job:
    """One scene, or one variant of a sweep, and the files to make from it.

    A job is pickled when it runs in another process.
    """

    def __init__(
        self,
        name: str,
        scene: Scene,
        targets: list[OutputFile],
        swept_values: tuple[str, ...],
        source: Source,
    ) -> None:
        self.name = name
        self.scene = scene
        self.targets = targets
        # The values that a sweep gave this variant, as they were typed. Empty outside a sweep.
        self.swept_values = swept_values
        self.overrides = source.overrides
        self.warnings = source.warnings
        # The targets that must be written. --resume leaves out those that are up to date.
        self.todo = targets
        self.is_resuming = False
        # --resume reads these two from an earlier recipe, for a job that need not run again.
        self.facts: dict[str, Any] = {}
        self.fingerprint = ""
        # In a search, the one fact that is wanted in place of any files.
        self.searched_fact = ""

    def for_search(self, fact: str) -> Job:
        """Return a job that writes nothing, and only finds one fact of the simulation."""
        from copy import copy

        job = copy(self)
        job.targets = job.todo = []
        job.searched_fact = fact
        return job

    @property
    def simulation(self) -> Simulation:
        """The scene's main simulation, set to keep no more of its result than the targets read."""
        simulation = self.scene.main_simulation
        if self.searched_fact == "complexity":
            return simulation
        if all(target.output.reads_only_facts for target in self.targets):
            return simulation.for_facts_only()
        return simulation

    def seconds_of(self, target: OutputFile) -> float:
        """Return how long a target lasts."""
        return target.output.seconds(self.scene.timeline.duration)

    def files_of(self, target: OutputFile) -> list[Path]:
        """Return every file that a target makes, such as each plate or each frame."""
        return target.output.files(target.path, self.seconds_of(target))

    def listed(self, target: OutputFile) -> list[Path]:
        """Return the paths to show the user for a target: its files, folder or document."""
        if target.document:
            return target.output.files(target.document, duration=0)
        return [target.path] if target.output.is_folder else self.files_of(target)
