"""Exports from the page. Each is planned and run as the command's are, but on a thread."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from render.base.errors import (
    RenderError,
    SceneError,
    SourceLocation,
    as_render_errors,
    distinct_errors,
)
from render.base.progress import Recorder, listening
from render.base.resources import cores
from render.batch.executors.local import LocalExecutor
from render.batch.plan import planner
from render.batch.plan.outputs import Request, choose_outputs
from render.batch.run_plan import run_plan
from render.export.formats import OUTPUT
from render.export.output import Output
from render.export.still import Still
from render.export.video.film import Film
from render.scene.loader import Source
from render.scene.scene import Scene
from render.schema.nodes import to_node
from render.schema.paths import Change
from render.schema.value_type import Steps
from render.studio.preview.painter import CancellableRecorder, Cancelled
from render.studio.trees import NOWHERE, dotted, editable_layers, parts_inside
from render.style.layers.layer import Layer
from render.style.scales.channels import ColourScale

# For a plotter, each continuous colour scale is cut into this many bands, with a pen for each.
_PEN_COUNT = 4


class Destination(NamedTuple):
    """A button in the export dialog that picks a size and a format for one purpose."""

    name: str
    size: str
    # The format for a scene that is a still, and for one that is a film.
    still: str
    film: str
    # Whether it is for a pen plotter.
    pens: bool = False


DESTINATIONS = (
    Destination("A2 print", "A2", "pdf", "pdf"),
    Destination("Square post", "1080", "png", "mp4"),
    Destination("9:16 reel", "1080x1920", "png", "mp4"),
    Destination("Plotter", "A3", "svg", "svg", pens=True),
)


class ExportRequest(NamedTuple):
    """What the user chose in the export dialog. Whatever is left empty comes from the scene."""

    format: str = ""
    size: str = ""
    name: str = ""
    # The moment of the film that is on screen, in seconds, for a still of it.
    time: float | None = None
    pens: bool = False


class PreparedExport(NamedTuple):
    """An export that is planned and checked, and has not begun."""

    plan: planner.Plan
    # The scene, with the dialog's choices made.
    scene: Scene
    warnings: list[str]

    def _files(self) -> Iterator[tuple[Output, Path]]:
        """Yield each file that it would write, with the output that asks for it."""
        for planned in self.plan.scenes:
            for combination in planned.combinations:
                job = planned.job(combination)
                for target in job.targets:
                    if not target.preview:
                        yield from ((target.output, path) for path in job.listed(target))

    @property
    def summary(self) -> dict[str, Any]:
        """Its `files`, those that are `taken` because they exist, and its `warnings`, as JSON."""
        # Every variant that is a page of a document lists that one file.
        outputs: dict[Path, Output] = {}
        for output, path in self._files():
            outputs.setdefault(path, output)
        files = [(output, path) for path, output in outputs.items()]
        return {
            "files": [
                {"path": str(path), "size": _describe_size(output)} for output, path in files
            ],
            "taken": [str(path) for _, path in files if os.path.lexists(path)],
            "warnings": self.warnings,
        }


def _describe_size(output: Output) -> str:
    """Return an output's size on paper, in pixels, or both; or "" if it is not a picture."""
    if not isinstance(output, Still | Film):
        return ""
    width, height = output.page.whole.size
    pixels = f"{width} × {height} pixels"
    if not output.size.physical:
        return pixels
    if output.page.is_vector:
        return output.size.text
    return f"{output.size.text}, {pixels}"


def prepare_export(
    source: Source, request: ExportRequest, folder: str | None, checking: bool
) -> PreparedExport:
    """Apply the dialog's choices to a scene, and plan its export into `folder`.

    With `checking`, the plan is only for show. A sweep's variants will not be played or drawn, so
    it may have more of them than a real export can.
    """
    recorder = Recorder()
    place = SourceLocation(str(source.path))
    with listening(recorder):
        formats = (request.format,) if request.format else ()
        choice = Request(size=request.size or None, formats=formats)
        scene, outputs = choose_outputs(source.scene(), choice, None)
        if request.format or request.size or request.time is not None:
            plain = [_output_settings(output, request, scene) for output in outputs]
            source = source.changed([Change("outputs", to_node(plain, place), place)])
        if request.pens and (paths := list(_continuous_colours(scene))):
            bands = to_node(_PEN_COUNT, place)
            source = source.changed(Change(f"{path}.steps", bands, place) for path in paths)
            recorder.warn(
                f"each colour that flows is cut into {_PEN_COUNT} pens: set its Bands to choose"
            )
        if request.name:
            # The name must pass the same checks as an output's, so that it stays in the folder.
            OUTPUT.read(to_node({"format": "png", "name": request.name}, NOWHERE), "the export")
            source = source._replace(name=request.name)
        plan = planner.plan([source], Request(folder, checking=checking))
    return PreparedExport(plan, source.scene(), recorder.said("warn"))


def _continuous_colours(scene: Scene) -> Iterator[str]:
    """Yield the path of each visible colour scale that a few pens could not draw."""
    panels: list[Steps] = [("panels", index) for index in range(len(scene.panels))]
    layers: dict[Steps, Layer] = {}
    for panel in panels or [()]:
        layers |= editable_layers(scene, panel)
    # A change to those layers reaches the shots too, which leaves the layers that shots add.
    for part, _ in parts_inside(scene):
        for steps, layer in editable_layers(scene, part).items():
            if steps[-2] == "add_layers":
                layers[steps] = layer
    for steps, layer in layers.items():
        for name, scale in layer.scales.items():
            if layer.hidden or not isinstance(scale, ColourScale):
                continue
            if not (scale.steps or scale.takes_players_colours):
                yield f"{dotted(steps)}.{name}"


def _output_settings(output: Output, request: ExportRequest, scene: Scene) -> dict[str, Any]:
    """Return an output as plain data, with the moment on screen and the choice of pens added."""
    settings: dict[str, Any] = {**OUTPUT.write_briefly(output), "format": output.format}
    is_still_of_film = isinstance(output, Still) and scene.changes_in_time
    shows_every_shot = settings.get("pages") == "shots"
    if request.format and request.time is not None and is_still_of_film and not shows_every_shot:
        settings["time"] = min(request.time, scene.timeline.duration)
    if request.pens and "pens" in output.settings:
        settings["pens"] = True
    return settings


class Export:
    """An export that is running on its own thread, or has ended. It starts when it is made."""

    def __init__(self, prepared: PreparedExport) -> None:
        self._is_cancelled = False
        self._errors: list[str] = []
        self._recorder = CancellableRecorder(lambda: self._is_cancelled)
        for warning in prepared.warnings:
            self._recorder.warn(warning)
        self._thread = threading.Thread(target=self._run, args=(prepared.plan,))
        self._thread.start()

    def _run(self, plan: planner.Plan) -> None:
        try:
            with listening(self._recorder), as_render_errors():
                failures = run_plan(plan, LocalExecutor(cores()))
                errors = distinct_errors(failure.error for failure in failures)
                self._errors = [str(error) for error in errors]
        except RenderError as error:
            self._errors = [str(error)]
        except Cancelled:
            pass

    def cancel(self) -> None:
        """Stop the export, and wait until it has stopped."""
        self._is_cancelled = True
        self._thread.join()

    def written_file(self, index: int) -> Path:
        """Return one of the files that it wrote. The page can download no other file."""
        files: list[Path] = [] if self._thread.is_alive() else self._recorder.said("wrote")
        if not (0 <= index < len(files) and files[index].is_file()):
            raise SceneError("this export made no such file")
        return files[index]

    @property
    def status(self) -> dict[str, Any]:
        """Its progress as JSON. The files, warnings and notes are empty until it has ended."""
        running = self._thread.is_alive()
        results = Recorder() if running else self._recorder
        files: list[Path] = results.said("wrote")
        return {
            "running": running,
            "share": self._recorder.fraction,
            "cancelled": self._is_cancelled,
            "errors": self._errors,
            "warnings": results.said("warn"),
            "notes": results.said("note"),
            "files": [str(path) for path in files],
            # A folder of frames cannot be downloaded.
            "downloads": [index for index, path in enumerate(files) if path.is_file()],
        }
