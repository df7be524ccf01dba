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
from typing import TYPE_CHECKING, cast

from render.base import limits
from render.base.errors import SceneError, SourceLocation
from render.base.named_tuple import NamedTuple
from render.base.progress import listener
from render.batch.jobs import PAGE_ENDING, Job, OutputFile, pages_folder
from render.batch.plan.collisions import CollisionChecker, catalogue_conflict
from render.batch.plan.outputs import Request, choose_outputs
from render.batch.plan.search import ExecutorFactory, in_this_process, score_variants
from render.batch.plan.variants import VariantPicker, shorten_paths, variant_name
from render.draw.viewport import Page
from render.export.formats import OUTPUT, first_picture, format_of
from render.export.output import Output
from render.export.sizes import Size, scale_sides
from render.export.still import Still
from render.scene.lint import Linter
from render.scene.loader import Source
from render.scene.scene import SCENE, Scene
from render.scene.sweep import SWEEP, Axis, changes_of, combinations
from render.schema.assets import observing_files
from render.schema.nodes import to_node, to_text
from render.schema.paths import Change

if TYPE_CHECKING:
    from render.export.formats.pdf import Pdf

# The longer side of a variant's preview, in pixels, and the folder that holds a sweep's previews.
PREVIEW_SIDE = 480
PREVIEW_FOLDER = ".previews"
# A film's preview shows the moment this far through its motion. By then a path that is being drawn
# has much to show, and a loop is well under way.
_PREVIEW_FRACTION = 0.8
# The most jobs that are held in memory between picking a sweep's variants and searching them.
_MOST_JOBS_KEPT = 1000


class PlannedScene:
    """One scene of a plan, which has one job, or one job for each variant of its sweep.

    A variant is identified by its combination, an integer that picks one value on each of the
    sweep's axes. Jobs are made on demand and not kept, so a large sweep takes little memory.
    """

    def __init__(self, source: Source, request: Request, executor_for: ExecutorFactory) -> None:
        self.source = source
        self._request = request
        self.scene = source.scene()
        self.axes = self.scene.axes()
        # A document's recipe is rendered like a sweep whose only axis is the number of the page.
        self._has_stored_pages = bool(source.pages) and not self.axes
        if self._has_stored_pages:
            self.axes = _page_axes(len(source.pages))
        # The combinations to render, in the catalogue's order. A scene with no sweep has one.
        self.combinations = combinations(self.axes, self.scene.sample)
        # The paths of the swept settings, in full and as file names and captions show them.
        self.swept_paths = [path for axis in self.axes for path in axis.paths]
        self.short_paths = shorten_paths(self.swept_paths)
        # Whether its variants may differ in which files they write.
        self.sweeps_outputs = any("outputs" in path for path in self.swept_paths)
        self.name = source.name + request.name_suffix
        self.folder = request.folder
        # The combinations that have edition numbers, in rising order. `top` may render fewer.
        self._edition = self.combinations
        # For each combination, the value of the fact that the sweep is sorted by, if it is sorted.
        self.scores: dict[int, float] = {}
        if self.axes:
            self.folder /= self.name
            self._choose_variants(executor_for)

    def _choose_variants(self, executor_for: ExecutorFactory) -> None:
        """Pick the sweep's combinations, and then apply its `sort` and `top`."""
        # --check must neither play nor draw anything.
        is_real_run = not self._request.checking
        sort = self.scene.sort if is_real_run else None
        # Reading a variant can take as long as playing it, so the search reuses the picker's jobs.
        kept_jobs: dict[int, Job] = {}

        def scene_of(combination: int) -> Scene:
            job = self._unnumbered_job(combination)
            if sort and len(kept_jobs) < _MOST_JOBS_KEPT:
                kept_jobs[combination] = job
            return job.scene

        def job_of(combination: int) -> Job:
            return kept_jobs.pop(combination, None) or self._unnumbered_job(combination)

        picker = VariantPicker(self.name, self.scene, self.axes, scene_of)
        self._edition = picker.pick(may_draw=is_real_run)
        self.combinations = self._edition
        if sort:
            self.scores = score_variants(self._edition, job_of, sort.fact, executor_for)
            self.combinations = sort.ranked(self._edition, self.scores)[: self.scene.top]

    def _unnumbered_job(self, combination: int) -> Job:
        """Make a variant's job as number 1, for use before the numbers are known."""
        return self._variant_job(changes_of(self.axes, combination), number=1)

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
        if not self.axes or self._request.file:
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
            if self._has_stored_pages:
                source = self.source.page(int(values[0]))
                scene = SCENE.read(source.tree, "").unswept()
            else:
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
        targets = [self._variant_target(output, stem) for output in outputs]
        # The index cannot show a document's page or a web page, so those need a preview too.
        has_pages = any(target.document or target.output.needs_thumbnail for target in targets)
        if (self.scene.sheet or has_pages) and self.catalogue_paths:
            path = self.folder / PREVIEW_FOLDER / f"{stem}.jpg"
            targets.append(OutputFile(_preview_output(scene, outputs), path, preview=True))
        return Job(f"{self.name}/{stem}", scene, targets, values, source)

    def _require_tables(self, scene: Scene, outputs: Sequence[Output]) -> None:
        """Refuse a simulation that is too long for anything but its facts, if more is needed."""
        swept_scene = self.scene
        is_drawn = {
            "sheet": swept_scene.sheet,
            "sort": swept_scene.sort and swept_scene.sort.fact == "complexity",
            "sample.distinct": swept_scene.sample and swept_scene.sample.distinct,
        }
        fixes = [f"remove {name}" for name, draws in is_drawn.items() if draws and self.axes]
        if not all(output.reads_only_facts for output in outputs):
            fixes.append("write only the facts, with --format json")
        if fixes:
            for simulation in (scene.main_simulation, *scene.simulations):
                simulation.require_table(" and ".join(fixes))

    def _plain_path(self, output: Output) -> Path:
        """Return an output's path, if it is the only file of its kind that the scene makes."""
        if self._request.file:
            return self._request.file
        stem = _stem_of(output) or self.source.name
        return self._request.folder / f"{stem}{self._request.name_suffix}.{output.ending}"

    def _variant_target(self, output: Output, stem: str) -> OutputFile:
        """Return an output's file, or its page of a document, in the variant named `stem`."""
        if output.pages == "variants":
            document = self._plain_path(output)
            page = pages_folder(document) / f"{stem}{PAGE_ENDING}"
            return OutputFile(output, page, document=document)
        if self._request.file:
            raise _one_file_for_many(self._request.file, "a sweep")
        if output_stem := _stem_of(output):
            stem += f"_{output_stem}"
        return OutputFile(output, self.folder / f"{stem}.{output.ending}")


def _page_axes(count: int) -> list[Axis]:
    """Return the axes of a sweep whose only values are the numbers from 1 to `count`."""
    sweep = {"page": {"from": 1, "to": count, "steps": count}}
    return list(SWEEP.read(to_node(sweep, SourceLocation("")), "sweep"))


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


class PlannedDocument(NamedTuple):
    """A PDF that has a page for each of some variants of a sweep."""

    # The output of its first page.
    output: Pdf
    path: Path
    # The variants, in the order of their pages.
    combinations: list[int]


class Plan(NamedTuple):
    """Everything that one command will make."""

    scenes: list[PlannedScene]
    # Every job, grouped so that the jobs of a group have the same main simulation.
    groups: list[list[JobId]]
    # The folders that will be written to.
    folders: set[Path]
    # Whether to skip files that are intact and up to date.
    resume: bool
    # The documents whose pages are variants, by their paths.
    documents: dict[Path, PlannedDocument]

    @property
    def job_count(self) -> int:
        """The number of jobs."""
        return sum(map(len, self.groups))


def plan(
    sources: Sequence[Source], request: Request, executor_for: ExecutorFactory = in_this_process
) -> Plan:
    """Plan the rendering of some scenes. Warnings go to the listener, and faults are raised.

    A sweep with a `sort` is searched now, on an executor from `executor_for`.
    """
    checker = CollisionChecker()
    checker.add_inputs(path for source in sources for path in source.files)
    # Every font, palette or other file that is opened while the scenes are read is an input too.
    with observing_files(lambda path: checker.add_inputs([path])):
        scenes = [PlannedScene(source, request, executor_for) for source in sources]
        if request.file and len(scenes) > 1:
            raise _one_file_for_many(request.file, "several scenes")
        groups, documents = _check_and_group(scenes, request, checker)
    is_draft_or_range = bool(request.name_suffix)
    if is_draft_or_range and request.file and os.path.exists(request.file):
        what = "draft" if request.draft else "range"
        listener().warn(
            f"the {what} replaces {request.file}, since -o names that: "
            f"without -o, or with a folder, a {what} has a name of its own"
        )
    return Plan(scenes, groups, checker.folders, request.resume, documents)


def _one_file_for_many(file: Path, what: str) -> SceneError:
    """Return the error for an -o that names one file, where `what` makes many."""
    fix = f"give a folder, like -o {file.stem}/ --format {file.suffix[1:]}"
    return SceneError(f"-o names one file, but there would be many from {what}", fix)


def _check_and_group(
    scenes: Sequence[PlannedScene], request: Request, checker: CollisionChecker
) -> tuple[list[list[JobId]], dict[Path, PlannedDocument]]:
    """Make each job once, to lint it and check its paths. Return a plan's groups and documents."""
    job_ids = [
        JobId(planned, combination) for planned in scenes for combination in planned.combinations
    ]
    linters = {planned: Linter() for planned in scenes}
    groups: dict[object, list[JobId]] = {}
    documents: dict[Path, PlannedDocument] = {}
    begun: set[tuple[PlannedScene, Path]] = set()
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
            if target.document and (planned, target.document) not in begun:
                # The checker refuses this if another scene has a document of the same name.
                checker.add_output(target.document, planned.source, target.output, is_named)
                begun.add((planned, target.document))
            checker.add_output(target.path, planned.source, target.output, is_named)
            if target.document:
                _add_page(documents, target, job_id)
        listener().progress("checking", done, len(job_ids))
    for planned in scenes:
        for path in planned.catalogue_paths:
            checker.add_file(path, planned.source)
            if cause := catalogue_conflict(path):
                raise SceneError(cause, "move that, rename the scene, or choose a folder with -o")
        for warning in linters[planned].warnings:
            listener().warn(warning)
        if planned.axes and planned.scene.sheet and request.file:
            listener().warn("the sheet is left out, since -o names one file: give it a folder")
    return list(groups.values()), documents


def _add_page(documents: dict[Path, PlannedDocument], page: OutputFile, job_id: JobId) -> None:
    """Add a variant's page to its document. Refuse a page that is for another press."""
    output = cast("Pdf", page.output)
    assert page.document
    document = documents.setdefault(page.document, PlannedDocument(output, page.document, []))
    planned, combination = job_id
    document.combinations.append(combination)
    # Unless the sweep changes the outputs, every variant will have a page here.
    count = len(document.combinations if planned.sweeps_outputs else planned.combinations)
    fix = "use fewer values, add sample: 100, or remove pages"
    # --check plays nothing, and so has not applied `top`.
    limits.PAGES.enforce(min(count, planned.scene.top or count), fix, output.place("pages"))
    fix = "remove pages, so that each variant has its own file"
    if output.profile != document.output.profile:
        raise output.error("pages", "the pages of one PDF cannot have different profiles", fix)
    if [ink.name for ink in output.plates] != [ink.name for ink in document.output.plates]:
        raise output.error("pages", "the pages of one PDF cannot have different plates", fix)
