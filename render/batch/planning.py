"""From scenes and options to jobs. Everything that can be refused is refused here, first."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from render.batch.choosing import Request, chosen_outputs
from render.batch.claims import Claims
from render.batch.jobs import Job, Target
from render.batch.naming import short_keys, variant_name
from render.errors import Place, SceneError
from render.export.formats import ALIASES, OUTPUT, first_picture
from render.export.measures import Size, scaled
from render.export.output import Output
from render.export.still import Still
from render.report import listener
from render.scene.loading import Source
from render.scene.scene import SCENE, Scene
from render.scene.sweep import changes_of, combinations
from render.schema.nodes import spelled, to_node

PREVIEW_SIDE = 480
# A film's preview is from this far in, where a draw-on has much to show and a loop is under way.
_PREVIEW_MOMENT = 0.8


class PlannedScene:
    """One scene of a plan. A sweep's jobs are made when asked for, so that memory stays flat."""

    def __init__(self, source: Source, request: Request) -> None:
        self.source = source
        self.request = request
        self.scene = source.scene()
        self.axes = self.scene.sweep
        self.combinations = combinations(self.axes, self.scene.sample)
        self.paths = [path for axis in self.axes for path in axis.paths]
        self.keys = short_keys(self.paths)
        self.name = source.name + ".draft" * request.draft
        self.folder = request.folder / self.name if self.axes else request.folder
        if self.scene.sheet and not self.axes:
            listener().warn("a sheet needs a sweep, and this scene has none")

    @property
    def extras(self) -> list[Path]:
        names = ["manifest.csv", "index.html", *["sheet.png"] * bool(self.scene.sheet)]
        return [self.folder / name for name in names] if self.axes else []

    def job(self, combination: int) -> Job:
        changes = changes_of(self.axes, combination)
        scene = self.scene
        stem = ""
        values = tuple(spelled(value) for _, value, _ in changes)
        try:
            if self.axes:
                stem = variant_name(self.keys, [value for _, value, _ in changes])
                scene = SCENE.read(self.source.changed(changes).tree, "").unswept()
            scene, outputs = chosen_outputs(scene, self.request, self.source.made_as)
        except SceneError as error:
            variant = ", ".join(
                f"{key} {value}" for key, value in zip(self.keys, values, strict=True)
            )
            cause = f"{error.cause} (in the variant with {variant})" if variant else error.cause
            raise SceneError(cause, error.fix, error.place) from None
        targets = [Target(output, self._path(output, stem)) for output in outputs]
        if self.axes and self.scene.sheet:
            preview = _preview(scene, outputs)
            targets.append(Target(preview, self.folder / ".previews" / f"{stem}.jpg", preview=True))
        return Job(f"{self.name}/{stem}" if stem else self.name, scene, targets, values)

    def _path(self, output: Output, variant: str) -> Path:
        if self.request.file:
            return self.request.file
        own, dot, ending = (output.name or "").rpartition(".")
        repeats_ending = dot and ALIASES.get(ending.lower(), ending.lower()) == output.format
        name = own if repeats_ending else output.name
        if variant:
            return self.folder / f"{variant}{f'_{name}' if name else ''}.{output.format}"
        stem = name + ".draft" * self.request.draft if name else self.name
        return self.folder / f"{stem}.{output.format}"


def _preview(scene: Scene, outputs: Sequence[Output]) -> Output:
    """A small still like the first output that is a picture."""
    model = first_picture(outputs)
    sides = model.page.size if model else (1, 1)
    size = Size.in_pixels(*scaled(sides, PREVIEW_SIDE / max(sides)))
    moment = _PREVIEW_MOMENT * scene.timing.moving_seconds()
    time = model.time if isinstance(model, Still) else moment if model else None
    plain = {"format": "jpg", "size": size.text, "time": time}
    preview: Output = OUTPUT.read(to_node(plain, Place("")), "preview")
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
    scenes = [PlannedScene(source, request) for source in sources]
    if request.file and (len(scenes) > 1 or scenes[0].axes):
        what = "several scenes" if len(scenes) > 1 else "a sweep"
        fix = f"give a folder, like -o {request.file.stem}/ --format {request.file.suffix[1:]}"
        raise SceneError(f"-o names one file, but there would be many from {what}", fix)
    groups: dict[object, list[tuple[PlannedScene, int]]] = {}
    claims = Claims()
    claims.protect(path for source in sources for path in source.files)
    total = sum(len(planned.combinations) for planned in scenes)
    for done, (planned, combination) in enumerate(_each(scenes), 1):
        job = planned.job(combination)
        groups.setdefault(job.scene.simulation, []).append((planned, combination))
        claims.protect(asset.path for asset in job.scene.assets())
        for target in job.targets:
            claims.claim_output(target.path, planned.source, target.output, bool(request.file))
        listener().progress("checking", done, total)
    for planned in scenes:
        for path in planned.extras:
            claims.claim(path, planned.source)
            if os.path.exists(path) and not os.path.isfile(path):
                raise SceneError(
                    f"{path} is in the way, and is no earlier output", "choose a name with -o"
                )
    return Plan(scenes, list(groups.values()), claims.folders, request.resume)


def _each(scenes: Sequence[PlannedScene]) -> Iterator[tuple[PlannedScene, int]]:
    return ((planned, combination) for planned in scenes for combination in planned.combinations)
