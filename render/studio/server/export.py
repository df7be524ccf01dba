"""An export from the page: the command's own work, on a thread that can be cancelled."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from render.base.errors import RenderError, SceneError, SourceLocation, explained
from render.base.progress import Recorder, listening
from render.base.resources import cores
from render.batch.executors.local import LocalExecutor
from render.batch.plan import planner
from render.batch.plan.outputs import Request, chosen_outputs
from render.batch.run_plan import run_plan
from render.export.formats import OUTPUT
from render.export.output import Output
from render.export.still import Still
from render.export.video.film import Film
from render.scene.loader import Source
from render.scene.scene import Scene
from render.schema.nodes import to_node
from render.schema.paths import Change
from render.studio.preview.painter import Cancellable, Cancelled
from render.style.scales.channels import ColourScale

_PENS = 4


class Destination(NamedTuple):
    """Its `film` format is for a scene that moves."""

    name: str
    size: str
    still: str
    film: str
    pens: bool = False


DESTINATIONS = (
    Destination("A2 print", "A2", "pdf", "pdf"),
    Destination("Square post", "1080", "png", "mp4"),
    Destination("9:16 reel", "1080x1920", "png", "mp4"),
    Destination("Plotter", "A3", "svg", "svg", pens=True),
)


class ExportRequest(NamedTuple):
    """What is left empty is the scene's own. `time` is the moment on screen, for stills."""

    format: str = ""
    size: str = ""
    name: str = ""
    time: float | None = None
    pens: bool = False


class Prepared(NamedTuple):
    plan: planner.Plan
    scene: Scene
    warnings: list[str]

    @property
    def files(self) -> list[tuple[Output, Path]]:
        jobs = (planned.job(own) for planned in self.plan.scenes for own in planned.combinations)
        return [
            (target.output, path)
            for job in jobs
            for target in job.targets
            for path in job.listed(target)
            if not target.preview
        ]

    @property
    def about(self) -> dict[str, Any]:
        files = self.files
        return {
            "files": [{"path": str(path), "size": _size(output)} for output, path in files],
            "taken": [str(path) for _, path in files if os.path.lexists(path)],
            "warnings": self.warnings,
        }


def _size(output: Output) -> str:
    if not isinstance(output, Still | Film):
        return ""
    pixels = "{} × {} pixels".format(*output.page.whole.size)
    if not output.size.physical:
        return pixels
    return output.size.text if output.page.is_vector else f"{output.size.text}, {pixels}"


def prepared(source: Source, order: ExportRequest, folder: str | None, checking: bool) -> Prepared:
    """While `checking`, a sweep's variants are not played or drawn, and so may be too many."""
    heard = Recorder()
    place = SourceLocation(str(source.path))
    with listening(heard):
        request = Request(size=order.size or None, formats=tuple(filter(None, [order.format])))
        scene, outputs = chosen_outputs(source.scene(), request, None)
        if order.format or order.size or order.time is not None:
            typed = [_typed(output, order, scene) for output in outputs]
            source = source.changed([Change("outputs", to_node(typed, place), place)])
        if order.pens and (changes := list(_in_pens(scene, place))):
            source = source.changed(changes)
            heard.warn(f"each colour that flows is cut into {_PENS} pens: set its Bands to choose")
        if order.name:
            OUTPUT.read(
                to_node({"format": "png", "name": order.name}, SourceLocation("")), "the export"
            )
            source = source._replace(name=order.name)
        plan = planner.plan([source], Request(folder, checking=checking))
    return Prepared(plan, source.scene(), heard.said("warn"))


def _in_pens(scene: Scene, place: SourceLocation) -> Iterator[Change]:
    for row, panel in enumerate(scene.all_panels):
        prefix = f"panels.{row}." if scene.panels else ""
        for index, layer in enumerate(panel.layers):
            for name, scale in layer.scales.items():
                if isinstance(scale, ColourScale) and not (
                    scale.steps or scale.takes_players_colours
                ):
                    yield Change(
                        f"{prefix}layers.{index}.{name}.steps", to_node(_PENS, place), place
                    )


def _typed(output: Output, order: ExportRequest, scene: Scene) -> dict[str, Any]:
    plain: dict[str, Any] = {**OUTPUT.write_briefly(output), "format": output.format}
    if (
        order.format
        and order.time is not None
        and isinstance(output, Still)
        and scene.changes_in_time
    ):
        plain["time"] = min(order.time, scene.timeline.duration)
    if order.pens and "pens" in output.settings:
        plain["pens"] = True
    return plain


class Export:
    def __init__(self, prepared: Prepared) -> None:
        self.cancelled = False
        self.errors = list[str]()
        self.heard = Cancellable(lambda: self.cancelled)
        for warning in prepared.warnings:
            self.heard.warn(warning)
        self.thread = threading.Thread(target=self._run, args=(prepared.plan,))
        self.thread.start()

    def _run(self, plan: planner.Plan) -> None:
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
    def files(self) -> list[Path]:
        return [] if self.thread.is_alive() else self.heard.said("wrote")

    def download(self, number: int) -> Path:
        """Only what it wrote itself can be had."""
        if not (0 <= number < len(self.files) and self.files[number].is_file()):
            raise SceneError("this export made no such file")
        return self.files[number]

    @property
    def status(self) -> dict[str, Any]:
        running = self.thread.is_alive()
        files = [] if running else self.files
        return {
            "running": running,
            "share": self.heard.fraction,
            "cancelled": self.cancelled,
            "errors": self.errors,
            "warnings": [] if running else self.heard.said("warn"),
            "notes": [] if running else self.heard.said("note"),
            "files": list(map(str, files)),
            "downloads": [number for number, path in enumerate(files) if path.is_file()],
        }
