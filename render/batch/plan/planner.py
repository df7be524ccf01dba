"""From scenes and options to jobs. Everything that can be refused is refused here, first."""

from __future__ import annotations

import math
import os
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from render.base.errors import SceneError, SourceLocation
from render.base.progress import listener
from render.batch.jobs import Job, OutputFile
from render.batch.plan.catalogue_files import obstacle
from render.batch.plan.collisions import Claims
from render.batch.plan.names import short_keys, variant_name
from render.batch.plan.outputs import Request, chosen_outputs
from render.batch.plan.variants import Picker, scores_of
from render.draw.viewport import Page
from render.export.formats import OUTPUT, first_picture, format_of
from render.export.output import Output
from render.export.sizes import Size, scaled
from render.export.still import Still
from render.scene.lint import Linter
from render.scene.loader import Source
from render.scene.scene import SCENE, Scene
from render.scene.sweep import changes_of, combinations
from render.schema.files import opening
from render.schema.nodes import spelled, to_node
from render.schema.paths import Change

PREVIEW_SIDE = 480
# A film's preview is from this far in, where a draw-on has much to show and a loop is under way.
_PREVIEW_MOMENT = 0.8


class PlannedScene:
    """One scene of a plan. A sweep's jobs are made when asked for, so that memory stays flat."""

    def __init__(self, source: Source, request: Request) -> None:
        self.source = source
        self.request = request
        self.scene = source.scene()
        self.axes = self.scene.axes()
        self.combinations = combinations(self.axes, self.scene.sample)
        self.paths = [path for axis in self.axes for path in axis.paths]
        self.keys = short_keys(self.paths)
        self.suffix = request.suffix
        self.name = source.name + self.suffix
        self.folder = request.folder
        # Those that have an edition's numbers. `top` may leave fewer in `combinations`.
        self.numbered = self.combinations
        self.scores: dict[int, float] = {}
        if self.axes:
            self.folder /= self.name
            picker = Picker(self.name, self.scene, self.axes, self._unnumbered)
            self.numbered = self.combinations = picker.picked(may_draw=not request.checking)
            if self.scene.sort and not request.checking:
                self.scores = scores_of(self.numbered, self.job, self.scene.sort.fact)
                ranked = self.scene.sort.ranked(self.numbered, self.scores)
                self.combinations = ranked[: self.scene.top]

    def _unnumbered(self, combination: int) -> Scene:
        return self._variant(changes_of(self.axes, combination), n=1).scene

    @property
    def is_whole_table(self) -> bool:
        """Whether it has every combination, in order."""
        return (
            len(self.numbered) == math.prod(axis.length for axis in self.axes) and not self.scores
        )

    def number(self, combination: int) -> int:
        return bisect_left(self.numbered, combination) + 1

    @property
    def extras(self) -> list[Path]:
        """A sweep's catalogue."""
        if not self.axes:
            return []
        names = ["manifest.csv", "index.html"]
        if self.scene.sheet:
            names.append("sheet.png")
        return [self.folder / name for name in names]

    def job(self, combination: int) -> Job:
        if self.axes:
            return self._variant(changes_of(self.axes, combination), self.number(combination))
        scene, outputs = chosen_outputs(self.scene, self.request, self.source.made_as)
        targets = [OutputFile(output, self._own_path(output)) for output in outputs]
        return Job(self.name, scene, targets, (), self.source)

    def _variant(self, changes: list[Change], n: int) -> Job:
        values = tuple(spelled(change.value) for change in changes)
        try:
            source = self.source.changed(changes)
            scene = SCENE.read(source.tree, "").unswept().numbered(n, len(self.numbered))
            scene, outputs = chosen_outputs(scene, self.request, self.source.made_as)
        except SceneError as error:
            which = ", ".join(map(" ".join, zip(self.keys, values, strict=True)))
            cause = f"{error.cause} (in the variant with {which})"
            raise type(error)(cause, error.fix, error.place) from None
        stem = variant_name(self.keys, [change.value for change in changes])
        targets = [OutputFile(output, self._variant_path(output, stem)) for output in outputs]
        if self.scene.sheet:
            path = self.folder / ".previews" / f"{stem}.jpg"
            targets.append(OutputFile(_preview(scene, outputs), path, preview=True))
        return Job(f"{self.name}/{stem}", scene, targets, values, source)

    def _own_path(self, output: Output) -> Path:
        stem = _stem_of(output) or self.source.name
        return self.request.file or self.folder / f"{stem}{self.suffix}.{output.ending}"

    def _variant_path(self, output: Output, stem: str) -> Path:
        if own := _stem_of(output):
            stem += f"_{own}"
        return self.folder / f"{stem}.{output.ending}"


def _stem_of(output: Output) -> str:
    """Its name, without the format's ending if that was typed too."""
    name = Path(output.name or "")
    return name.stem if format_of(name) is type(output) else name.name


def _preview(scene: Scene, outputs: Sequence[Output]) -> Output:
    """A small still like the first output that is a picture."""
    model = first_picture(outputs)
    sides = model.page.size if model else (1, 1)
    size = Size.in_pixels(*scaled(sides, PREVIEW_SIDE / max(sides)))
    page = model.page if model else Page(PREVIEW_SIDE, PREVIEW_SIDE)
    time = None
    if isinstance(model, Still):
        time = model.time
    elif model:
        time = _PREVIEW_MOMENT * scene.timing.moving_seconds()
    plain = {"format": "jpg", "size": size.text, "time": time, "dpi": page.dpi}
    plain["scale"] = min(1000, page.scale * PREVIEW_SIDE / max(page.size))
    preview: Output = OUTPUT.read(to_node(plain, SourceLocation("")), "preview")
    return preview


class Plan(NamedTuple):
    """`groups` holds the scene and combination of each job, by the simulation that they share."""

    scenes: list[PlannedScene]
    groups: list[list[tuple[PlannedScene, int]]]
    folders: set[Path]
    resume: bool

    @property
    def jobs(self) -> int:
        return sum(map(len, self.groups))


def plan(sources: Sequence[Source], request: Request) -> Plan:
    claims = Claims()
    claims.protect(path for source in sources for path in source.files)
    with opening(lambda path: claims.protect([path])):  # every font and palette that is read
        return _plan(sources, request, claims)


def _plan(sources: Sequence[Source], request: Request, claims: Claims) -> Plan:
    scenes = [PlannedScene(source, request) for source in sources]
    if request.file and (len(scenes) > 1 or scenes[0].axes):
        what = "several scenes" if len(scenes) > 1 else "a sweep"
        fix = f"give a folder, like -o {request.file.stem}/ --format {request.file.suffix[1:]}"
        raise SceneError(f"-o names one file, but there would be many from {what}", fix)
    groups: dict[object, list[tuple[PlannedScene, int]]] = {}
    total = sum(len(planned.combinations) for planned in scenes)
    advice = {planned: Linter() for planned in scenes}
    for done, (planned, combination) in enumerate(_each(scenes), 1):
        job = planned.job(combination)
        wanted = tuple(target.output for target in job.targets if not target.preview)
        advice[planned].consider(job.scene.replace(outputs=wanted), job.overrides)
        for warning in job.warnings:
            listener().warn(warning)
        groups.setdefault(job.scene.main_simulation, []).append((planned, combination))
        for target in job.targets:
            claims.claim_output(target.path, planned.source, target.output, bool(request.file))
        listener().progress("checking", done, total)
    for planned in scenes:
        for path in planned.extras:
            claims.claim(path, planned.source)
            if cause := obstacle(path):
                raise SceneError(cause, "move that, rename the scene, or choose a folder with -o")
        for warning in advice[planned].warnings:
            listener().warn(warning)
    if request.suffix and request.file and os.path.exists(request.file):
        what = "draft" if request.draft else "range"
        listener().warn(
            f"the {what} replaces {request.file}, since -o names that: "
            f"without -o, or with a folder, a {what} has a name of its own"
        )
    return Plan(scenes, list(groups.values()), claims.folders, request.resume)


def _each(scenes: Sequence[PlannedScene]) -> Iterator[tuple[PlannedScene, int]]:
    return ((planned, combination) for planned in scenes for combination in planned.combinations)
