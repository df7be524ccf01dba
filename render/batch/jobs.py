"""A job is one scene and the files to make of it. Workers only carry out jobs."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

from render.export.output import Output
from render.scene.loader import Source
from render.scene.scene import Scene


class OutputFile(NamedTuple):
    """A `preview` is for the contact sheet, and is not announced."""

    output: Output
    path: Path
    preview: bool = False


class Job:
    """`values` are what a sweep set, as typed. `todo` leaves out what --resume found whole."""

    def __init__(
        self,
        name: str,
        scene: Scene,
        targets: list[OutputFile],
        values: tuple[str, ...],
        source: Source,
    ) -> None:
        self.name = name
        self.scene = scene
        self.targets = targets
        self.values = values
        self.overrides = source.overrides
        self.warnings = source.warnings
        self.todo = targets
        self.resuming = False
        self.facts: dict[str, Any] = {}
        self.look = ""

    def files_of(self, target: OutputFile) -> list[Path]:
        return target.output.files(target.path, target.output.seconds(self.scene.timeline.duration))

    def listed(self, target: OutputFile) -> list[Path]:
        """Its files, or the folder that holds them."""
        return [target.path] if target.output.is_folder else self.files_of(target)
