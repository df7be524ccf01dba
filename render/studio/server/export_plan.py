"""Turns the export dialog's choices into a plan, and says what that plan would write.

The dialog's files, its pictures and the export itself all come from one `Source`, which is the
scene with the choices written into it. That is what keeps them in agreement.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from render.base.errors import SourceLocation, counted
from render.base.named_tuple import NamedTuple
from render.base.progress import Recorder, listener, listening
from render.batch.jobs import Job, OutputFile
from render.batch.plan import planner
from render.batch.plan.outputs import Request, choose_outputs
from render.export.formats import OUTPUT
from render.export.output import Output
from render.export.still import Still
from render.export.video.film import Film
from render.scene.loader import Source
from render.scene.scene import Scene
from render.scene.sweep import combinations
from render.schema.nodes import to_node
from render.schema.paths import Change
from render.schema.scalars import tidy_number
from render.schema.value_type import Steps
from render.studio.trees import NOWHERE, dotted, editable_layers, parts_inside
from render.style.layers.layer import Layer
from render.style.scales.channels import ColourScale

# For a plotter, each continuous colour scale is cut into this many bands, with a pen for each.
_PEN_COUNT = 4
# The dialog can show the pictures of this many of a sweep's variants.
_MOST_VARIANTS_SHOWN = 24
# A film that is not paused is shown this far through.
_FRACTION_SHOWN = 0.8
# A shot's last moment is this many seconds before the next shot's first.
_LAST_MOMENT = 1e-4


class ExportChoices(NamedTuple):
    """What the user chose in the export dialog. Whatever is left empty comes from the scene."""

    format: str = ""
    size: str = ""
    name: str = ""
    # The moment of the film that is on screen, in seconds, for a still of it.
    time: float | None = None
    pens: bool = False
    # What a PDF has a page for: "shots", "variants", or "one" for a single page.
    pages: str = ""


class ExportPreview(NamedTuple):
    """One picture that an export would hold."""

    # The scene, with only the output that holds the picture.
    scene: Scene
    time: float | None
    caption: str
    # The colour that the file has in place of transparency, or for a plot that of the paper.
    matte: str | None
    # Whether it is drawn by a pen plotter.
    is_plot: bool

    def size_within(self, longest: int) -> tuple[int, int]:
        """Return the room to draw it in. A small file lacks detail, so it is never enlarged."""
        (output,) = self.scene.outputs
        if isinstance(output, Still | Film) and not output.page.is_vector:
            longest = min(longest, max(_whole_size(output)))
        return longest, longest


class PreparedExport:
    """An export into `folder` that is checked, and has not begun.

    Nothing is played or drawn to make one. So if a sweep searches among its variants, it is known
    how many will be written, but not which.
    """

    def __init__(self, source: Source, choices: ExportChoices, folder: str | None) -> None:
        self.folder = folder
        self._choices = choices
        recorder = Recorder()
        with listening(recorder):
            self.source = _with_choices(source, choices)
            scene = self.source.scene()
            self._candidate_count = len(combinations(scene.axes(), scene.sample))
            checked = _with_fewer_candidates(self.source, self._candidate_count)
            (self._planned,) = planner.plan([checked], Request(folder, checking=True)).scenes
            jobs = map(self._planned.job, self._planned.combinations)
            # The files, each with its output. The pages of a document all list that one file.
            self._outputs: dict[Path, OutputFile] = {}
            self._first_jobs: list[Job] = []
            for job in jobs:
                self._add_job(job)
        self.warnings: list[str] = recorder.said("warn")

    def _add_job(self, job: Job) -> None:
        if len(self._first_jobs) < _MOST_VARIANTS_SHOWN:
            self._first_jobs.append(job)
        for target in _real_targets(job):
            for path in job.listed(target):
                self._outputs.setdefault(path, target)

    @property
    def paths(self) -> list[Path]:
        """Every file and folder that it may write."""
        folders = [
            folder
            for path, target in self._outputs.items()
            for folder in target.output.folders(path)
        ]
        # A search may pick the same variant as an earlier one did, and so replace its file.
        earlier = sorted(self._planned.folder.glob("*=*")) if self._is_search else []
        paths = [*self._planned.catalogue_paths, *self._outputs, *folders, *earlier]
        return list(dict.fromkeys(paths))

    @property
    def taken(self) -> list[str]:
        """The paths that it may write, and that exist at this moment."""
        return [str(path) for path in self.paths if os.path.lexists(path)]

    @property
    def _variant_count(self) -> int:
        """How many variants it writes."""
        scene = self._planned.scene
        candidates = len(self._planned.combinations)
        return min(candidates, scene.top) if scene.sort and scene.top else candidates

    @property
    def _is_search(self) -> bool:
        """Whether the variants that it writes are known only once they have been played."""
        sample = self._planned.scene.sample
        is_cut_short = self._variant_count < len(self._planned.combinations)
        return is_cut_short or bool(sample and sample.distinct)

    @property
    def summary(self) -> dict[str, Any]:
        """What it would write, as the JSON of the route `export-plan`."""
        known = {
            path: _describe_output(target.output, self._variant_count, self._planned.scene)
            for path, target in self._outputs.items()
            if target.document or not self._is_search
        }
        unknown_count = len(self._outputs) - len(known)
        unknown_count = unknown_count * self._variant_count // len(self._planned.combinations)
        known |= dict.fromkeys(self._planned.catalogue_paths, "")
        outputs = [target.output for target in _real_targets(self._first_jobs[0])]
        return {
            "files": [{"path": str(path), "size": size} for path, size in known.items()],
            "count": len(known) + unknown_count,
            "sweep": self._describe_sweep() if self._planned.axes else None,
            "taken": self.taken,
            "warnings": self.warnings,
            "previews": [{"caption": one.caption, "matte": one.matte} for one in self.previews],
            "hasSize": any(isinstance(output, Still | Film) for output in outputs),
            "hasMoment": any(_has_moment(output, self._planned.scene) for output in outputs),
            "pages": _page_choices(outputs, self._planned.scene),
        }

    def _describe_sweep(self) -> list[str]:
        """Return a few sentences that stand for the list of a sweep's files."""
        planned = self._planned
        scene = planned.scene
        variants = counted(self._variant_count, "variant")
        if scene.sort and self._variant_count < len(planned.combinations):
            variants += f", picked from {self._candidate_count} by {scene.sort.fact}"
        lines = [f"{variants}."]
        job = self._first_jobs[0]
        for target in _real_targets(job):
            details = _describe_output(target.output, self._variant_count, scene)
            what = str(target.document or f"Each as {target.output.format.upper()}")
            lines.append(f"{what}: {details}." if details else f"{what}.")
        extras = "a contact sheet, an index" if scene.sheet else "an index"
        return [*lines, f"With {extras} and a table, in {planned.folder}."]

    @cached_property
    def previews(self) -> list[ExportPreview]:
        """The pictures that the dialog can show: each file's, and each page's."""
        previews: list[ExportPreview] = []
        for job in self._first_jobs:
            values = zip(self._planned.short_paths, job.swept_values, strict=True)
            variant = ", ".join(f"{path.rpartition('.')[2]} {value}" for path, value in values)
            if self._is_search:
                variant = "one of the candidates"
            for target in _real_targets(job):
                previews += _previews_of(target.output, job.scene, variant, self._choices.time)
        return previews


def _real_targets(job: Job) -> list[OutputFile]:
    """Return a job's files, apart from the thumbnail for a sweep's index."""
    return [target for target in job.targets if not target.preview]


# Writing the choices into the scene.


def _with_choices(source: Source, choices: ExportChoices) -> Source:
    """Return a scene whose own outputs are those that the dialog asks for."""
    place = SourceLocation(str(source.path))
    if choices.name:
        # The name must pass the same checks as an output's, so that it stays in the folder.
        OUTPUT.read(to_node({"format": "png", "name": choices.name}, NOWHERE), "the export")
        source = source._replace(name=choices.name)
    formats = (choices.format,) if choices.format else ()
    request = Request(size=choices.size or None, formats=formats)
    scene, outputs = choose_outputs(source.scene(), request, None)
    typed = [{**OUTPUT.write_briefly(output), "format": output.format} for output in outputs]
    chosen = [
        settings | _chosen_settings(output, choices, scene, is_alone=len(outputs) == 1)
        for output, settings in zip(outputs, typed, strict=True)
    ]
    if choices.format or choices.size or chosen != typed:
        source = source.changed([Change("outputs", to_node(chosen, place), place)])
    if choices.pens and (paths := list(_continuous_colours(scene))):
        bands = to_node(_PEN_COUNT, place)
        source = source.changed(Change(f"{path}.steps", bands, place) for path in paths)
        listener().warn(
            f"each colour that flows is cut into {_PEN_COUNT} pens: set its Bands to choose"
        )
    return source


def _with_fewer_candidates(source: Source, candidate_count: int) -> Source:
    """Return a scene whose search, if it has one, is among only as many as the dialog needs.

    To check hundreds of candidates would take seconds, each time that a choice changed. The export
    itself checks them all, before it writes anything.
    """
    scene = source.scene()
    if not (scene.sort and scene.top):
        return source
    needed = max(scene.top + 1, _MOST_VARIANTS_SHOWN)
    if candidate_count <= needed:
        return source
    place = SourceLocation(str(source.path))
    path = "sample.count" if scene.sample else "sample"
    return source.changed([Change(path, to_node(needed, place), place)])


def _chosen_settings(
    output: Output, choices: ExportChoices, scene: Scene, is_alone: bool
) -> dict[str, Any]:
    """Return the settings of an output that the dialog overrides, apart from format and size."""
    settings: dict[str, Any] = {}
    pages = getattr(output, "pages", None)
    if choices.pages and "pages" in output.settings:
        pages = settings["pages"] = None if choices.pages == "one" else choices.pages
    # A variant's file is in a folder that has the chosen name already.
    is_in_sweeps_folder = bool(scene.sweep) and pages != "variants"
    if choices.name and output.name and not is_in_sweeps_folder:
        settings["name"] = choices.name if is_alone else f"{choices.name}-{output.name}"
    if choices.time is not None and isinstance(output, Still) and scene.changes_in_time:
        # Among the scene's own files, a still that names its moment keeps it.
        follows_playhead = choices.format or output.time is None
        if follows_playhead and pages != "shots":
            settings["time"] = min(choices.time, scene.timeline.duration)
    if choices.pens and "pens" in output.settings:
        settings["pens"] = True
    return settings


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


# Describing the result.


def _seconds(time: float) -> str:
    return f"{tidy_number(round(time, 2))} s"


def _whole_size(output: Still | Film) -> tuple[int, int]:
    """Return the size of a file in pixels, with any bleed and crop marks."""
    page = output.sheet if isinstance(output, Still) else output.page
    return page.whole.size


def _has_moment(output: Output, scene: Scene) -> bool:
    """Return whether an output is one picture of a scene that changes in time."""
    has_every_shot = getattr(output, "pages", None) == "shots"
    return isinstance(output, Still) and scene.changes_in_time and not has_every_shot


def _page_choices(outputs: list[Output], scene: Scene) -> dict[str, Any] | None:
    """Return what a PDF among the outputs has a page for, and could have; or None for no choice."""
    documents = [output for output in outputs if "pages" in output.settings]
    offered = [name for name, has in (("shots", scene.shots), ("variants", scene.sweep)) if has]
    if not (documents and offered):
        return None
    return {"chosen": getattr(documents[0], "pages", None) or "one", "offered": ["one", *offered]}


def _previews_of(
    output: Output, scene: Scene, variant: str, playhead: float | None
) -> Iterator[ExportPreview]:
    """Yield the pictures that one output holds. `variant` says which of a sweep's it is, if any."""
    if not isinstance(output, Still | Film):
        return
    is_plot = bool(getattr(output, "pens", False))
    matte = scene.canvas.background if is_plot else output.page.matte
    kind = "Pen lines" if is_plot else output.format.upper()
    if getattr(output, "plates", None):
        kind += ", before it is split into plates"
    alone = scene.replace(outputs=(output,))
    for time, moment in _moments(output, scene, playhead):
        caption = ", ".join(filter(None, [kind, variant, moment]))
        yield ExportPreview(alone, time, caption, matte.hex if matte else None, is_plot)


def _moments(
    output: Still | Film, scene: Scene, playhead: float | None
) -> Iterator[tuple[float | None, str]]:
    """Yield the time of each picture to show for an output, with a few words about it."""
    timeline = scene.timeline
    if isinstance(output, Film):
        start, end = output.range or (0, timeline.duration)
        time = start + _FRACTION_SHOWN * (end - start)
        if playhead is not None and start <= playhead <= end:
            time = playhead
        yield time, f"the frame at {_seconds(time)}"
    elif getattr(output, "pages", None) == "shots":
        for index in range(len(timeline)):
            start, duration, _ = timeline.span(index)
            yield start + duration - _LAST_MOMENT, f"page {index + 1}"
    elif output.time is not None:
        yield output.time, f"at {_seconds(output.time)}"
    else:
        yield None, "the still" if scene.changes_in_time else ""


def _describe_output(output: Output, variant_count: int, scene: Scene) -> str:
    """Return an output's size, with its length or its pages; or "" if it is not a picture."""
    if not isinstance(output, Still | Film):
        return ""
    details = []
    if output.size.physical:
        details.append(output.size.text)
    if not (output.size.physical and output.page.is_vector):
        width, height = _whole_size(output)
        details.append(f"{width} × {height} pixels")
    if isinstance(output, Film):
        details.append(_seconds(output.seconds(scene.timeline.duration)))
    if pages := getattr(output, "pages", None):
        details.append(counted(len(scene.timeline) if pages == "shots" else variant_count, "page"))
    if output.folders(Path(output.format)):
        details.append("with a folder of tiles")
    return ", ".join(details)
