"""Makes a `Plan`: every job that a command will run, and the path of every file it will write.

Whatever can be refused in advance is refused here, so that a long batch does not fail half way
through. `--check` makes a plan and stops.
"""

from __future__ import annotations

import math
import os
from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from render.base.errors import SceneError, SourceLocation
from render.base.progress import listener
from render.batch.jobs import Job, OutputFile
from render.batch.plan.collisions import CollisionChecker, catalogue_conflict
from render.batch.plan.outputs import Request, choose_outputs
from render.batch.plan.variants import VariantPicker, score_variants, shorten_paths, variant_name
from render.draw.viewport import Page
from render.export.formats import OUTPUT, first_picture, format_of
from render.export.output import Output
from render.export.sizes import Size, scale_sides
from render.export.still import Still
from render.scene.lint import Linter
from render.scene.loader import Source
from render.scene.scene import SCENE, Scene
from render.scene.sweep import changes_of, combinations
from render.schema.assets import observing_files
from render.schema.nodes import to_node, to_text
from render.schema.paths import Change

# The longer side of a variant's preview, in pixels, and the folder that holds a sweep's previews.
PREVIEW_SIDE = 480
PREVIEW_FOLDER = ".previews"
# A film's preview shows the moment this far through its motion. By then a path that is being drawn
# has much to show, and a loop is well under way.
_PREVIEW_FRACTION = 0.8


class PlannedScene:
    """One scene of a plan, which has one job, or one job for each variant of its sweep.

    A variant is identified by its combination, an integer that picks one value on each of the
    sweep's axes. Jobs are made on demand and not kept, so a large sweep takes little memory.
    """

    def __init__(self, source: Source, request: Request) -> None:
        self.source = source
        self._request = request
        self.scene = source.scene()
        self.axes = self.scene.axes()
        # The combinations to render, in the catalogue's order. A scene with no sweep has one.
        self.combinations = combinations(self.axes, self.scene.sample)
        # The paths of the swept settings, in full and as file names and captions show them.
        self.swept_paths = [path for axis in self.axes for path in axis.paths]
        self.short_paths = shorten_paths(self.swept_paths)
        self.name = source.name + request.name_suffix
        self.folder = request.folder
        # The combinations that have edition numbers, in rising order. `top` may render fewer.
        self._edition = self.combinations
        # For each combination, the value of the fact that the sweep is sorted by, if it is sorted.
        self.scores: dict[int, float] = {}
        if self.axes:
            self.folder /= self.name
            self._choose_variants()

    def _choose_variants(self) -> None:
        """Pick the sweep's combinations, and then apply its `sort` and `top`."""
        # --check must neither play nor draw anything.
        is_real_run = not self._request.checking
        picker = VariantPicker(self.name, self.scene, self.axes, self._unnumbered_scene)
        self._edition = picker.pick(may_draw=is_real_run)
        self.combinations = self._edition
        if self.scene.sort and is_real_run:
            self.scores = score_variants(self._edition, self.job, self.scene.sort.fact)
            ranked = self.scene.sort.ranked(self._edition, self.scores)
            self.combinations = ranked[: self.scene.top]

    def _unnumbered_scene(self, combination: int) -> Scene:
        """Return a variant's scene as number 1, for use before the numbers are known."""
        return self._variant_job(changes_of(self.axes, combination), number=1).scene

    @property
    def is_full_grid(self) -> bool:
        """Whether the sweep renders every combination, in order."""
        possible = math.prod(axis.length for axis in self.axes)
        return len(self._edition) == possible and not self.scores

    def edition_number(self, combination: int) -> int:
        """Return a variant's number in the edition, counting from 1."""
        return bisect_left(self._edition, combination) + 1

    @property
    def catalogue_paths(self) -> list[Path]:
        """The paths of a sweep's manifest, its index and any contact sheet, in that order."""
        if not self.axes:
            return []
        names = ["manifest.csv", "index.html"]
        if self.scene.sheet:
            names.append("sheet.png")
        return [self.folder / name for name in names]

    def job(self, combination: int) -> Job:
        """Make the job for one of `combinations`."""
        if self.axes:
            changes = changes_of(self.axes, combination)
            return self._variant_job(changes, self.edition_number(combination))
        scene, outputs = choose_outputs(self.scene, self._request, self.source.made_as)
        self._require_tables(scene, outputs)
        targets = [OutputFile(output, self._plain_path(output)) for output in outputs]
        return Job(self.name, scene, targets, (), self.source)

    def _variant_job(self, changes: list[Change], number: int) -> Job:
        """Make the job for the variant with these changes. An error says which variant it is in."""
        values = tuple(to_text(change.value) for change in changes)
        try:
            source = self.source.changed(changes)
            scene = SCENE.read(source.tree, "").unswept().numbered(number, len(self._edition))
            scene, outputs = choose_outputs(scene, self._request, self.source.made_as)
            self._require_tables(scene, outputs)
        except SceneError as error:
            pairs = zip(self.short_paths, values, strict=True)
            description = ", ".join(f"{path} {value}" for path, value in pairs)
            cause = f"{error.cause} (in the variant with {description})"
            raise type(error)(cause, error.fix, error.place) from None
        stem = variant_name(self.short_paths, [change.value for change in changes])
        targets = [OutputFile(output, self._variant_path(output, stem)) for output in outputs]
        if self.scene.sheet:
            path = self.folder / PREVIEW_FOLDER / f"{stem}.jpg"
            targets.append(OutputFile(_preview_output(scene, outputs), path, preview=True))
        return Job(f"{self.name}/{stem}", scene, targets, values, source)

    def _require_tables(self, scene: Scene, outputs: Sequence[Output]) -> None:
        """Refuse a simulation that is too long for anything but its facts, if more is needed."""
        sweep = self.scene
        is_drawn = {
            "sheet": sweep.sheet,
            "sort": sweep.sort and sweep.sort.fact == "complexity",
            "sample.distinct": sweep.sample and sweep.sample.distinct,
        }
        steps = [f"remove {name}" for name, draws in is_drawn.items() if draws and self.axes]
        if not all(output.reads_only_facts for output in outputs):
            steps.append("write only the facts, with --format json")
        if steps:
            for simulation in (scene.main_simulation, *scene.simulations):
                simulation.require_table(" and ".join(steps))

    def _plain_path(self, output: Output) -> Path:
        """Return an output's path in a scene that has no sweep."""
        if self._request.file:
            return self._request.file
        stem = _stem_of(output) or self.source.name
        return self.folder / f"{stem}{self._request.name_suffix}.{output.ending}"

    def _variant_path(self, output: Output, stem: str) -> Path:
        """Return an output's path in the variant whose name is `stem`."""
        if output_stem := _stem_of(output):
            stem += f"_{output_stem}"
        return self.folder / f"{stem}.{output.ending}"


def _stem_of(output: Output) -> str:
    """Return an output's `name`, without its format's ending if the user typed that too."""
    name = Path(output.name or "")
    if name.name.endswith(f".{output.ending}"):
        return name.name.removesuffix(f".{output.ending}")
    return name.stem if format_of(name) is type(output) else name.name


def _preview_output(scene: Scene, outputs: Sequence[Output]) -> Output:
    """Make a small JPEG output that looks like the first still or film among `outputs`."""
    model = first_picture(outputs)
    page = model.page if model else Page(PREVIEW_SIDE, PREVIEW_SIDE)
    size = Size.in_pixels(*scale_sides(page.size, PREVIEW_SIDE / max(page.size)))
    time = None
    if isinstance(model, Still):
        time = model.time
    elif model:
        time = _PREVIEW_FRACTION * scene.timing.moving_seconds()
    settings = {
        "format": "jpg",
        "size": size.text,
        "time": time,
        "dpi": page.dpi,
        # 1000 is the most that the setting `scale` accepts.
        "scale": min(1000, page.scale * PREVIEW_SIDE / max(page.size)),
    }
    preview: Output = OUTPUT.read(to_node(settings, SourceLocation("")), "preview")
    return preview


class JobId(NamedTuple):
    """Identifies one job of a plan, and is much smaller than the job itself."""

    planned: PlannedScene
    combination: int


class Plan(NamedTuple):
    """Everything that one command will make."""

    scenes: list[PlannedScene]
    # Every job, grouped so that the jobs of a group have the same main simulation.
    groups: list[list[JobId]]
    # The folders that will be written to.
    folders: set[Path]
    # Whether to skip files that are intact and up to date.
    resume: bool

    @property
    def job_count(self) -> int:
        """The number of jobs."""
        return sum(map(len, self.groups))


def plan(sources: Sequence[Source], request: Request) -> Plan:
    """Plan the rendering of some scenes. Warnings go to the listener, and faults are raised."""
    checker = CollisionChecker()
    checker.add_inputs(path for source in sources for path in source.files)
    # Every font, palette or other file that is opened while the scenes are read is an input too.
    with observing_files(lambda path: checker.add_inputs([path])):
        scenes = [PlannedScene(source, request) for source in sources]
        _refuse_one_file_for_many(scenes, request)
        groups = _check_and_group(scenes, request, checker)
    is_draft_or_range = bool(request.name_suffix)
    if is_draft_or_range and request.file and os.path.exists(request.file):
        what = "draft" if request.draft else "range"
        listener().warn(
            f"the {what} replaces {request.file}, since -o names that: "
            f"without -o, or with a folder, a {what} has a name of its own"
        )
    return Plan(scenes, groups, checker.folders, request.resume)


def _refuse_one_file_for_many(scenes: Sequence[PlannedScene], request: Request) -> None:
    if request.file and (len(scenes) > 1 or scenes[0].axes):
        what = "several scenes" if len(scenes) > 1 else "a sweep"
        fix = f"give a folder, like -o {request.file.stem}/ --format {request.file.suffix[1:]}"
        raise SceneError(f"-o names one file, but there would be many from {what}", fix)


def _check_and_group(
    scenes: Sequence[PlannedScene], request: Request, checker: CollisionChecker
) -> list[list[JobId]]:
    """Make each job once, to lint it and check its paths, and group the jobs by simulation."""
    job_ids = [
        JobId(planned, combination) for planned in scenes for combination in planned.combinations
    ]
    linters = {planned: Linter() for planned in scenes}
    groups: dict[object, list[JobId]] = {}
    for done, job_id in enumerate(job_ids, 1):
        planned, combination = job_id
        job = planned.job(combination)
        outputs = tuple(target.output for target in job.targets if not target.preview)
        linters[planned].consider(job.scene.replace(outputs=outputs), job.overrides)
        for warning in job.warnings:
            listener().warn(warning)
        groups.setdefault(job.simulation, []).append(job_id)
        is_named = request.file is not None
        for target in job.targets:
            checker.add_output(target.path, planned.source, target.output, is_named)
        listener().progress("checking", done, len(job_ids))
    for planned in scenes:
        for path in planned.catalogue_paths:
            checker.add_file(path, planned.source)
            if cause := catalogue_conflict(path):
                raise SceneError(cause, "move that, rename the scene, or choose a folder with -o")
        for warning in linters[planned].warnings:
            listener().warn(warning)
    return list(groups.values())
