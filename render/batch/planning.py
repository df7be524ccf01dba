"""From scenes and options to jobs. Everything that can be refused is refused here, first."""

from __future__ import annotations

import os
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from render.batch.catalogue_files import obstacle
from render.batch.choosing import Request, chosen_outputs
from render.batch.claims import Claims
from render.batch.jobs import Job, Target
from render.batch.naming import short_keys, variant_name
from render.draw.viewport import Page
from render.errors import MeaninglessError, Place, RenderError, SceneError, counted
from render.export.formats import OUTPUT, first_picture, format_of
from render.export.measures import Size, scaled
from render.export.output import Output
from render.export.still import Still
from render.report import Listener, listener, listening
from render.scene.advice import Advice
from render.scene.loading import Source
from render.scene.scene import SCENE, Scene
from render.scene.sweep import Order, at_random, changes_of, combinations
from render.schema.files import opening
from render.schema.nodes import spelled, to_node
from render.schema.paths import Change
from render.sim.run import Simulation

PREVIEW_SIDE = 480
# A film's preview is from this far in, where a draw-on has much to show and a loop is under way.
_PREVIEW_MOMENT = 0.8
_TRIES_A_PICK = 20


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
        if self.axes:
            self.folder /= self.name
        # Those that have an edition's numbers. `top` may leave fewer in `combinations`.
        self.numbered = self.combinations
        self.scores: dict[int, float] = {}
        self.left_out = 0
        if self.axes:
            self.numbered = self.combinations = self._picked()
        if self.axes and self.scene.sort and not request.checking:
            self.combinations = self._sorted(self.scene.sort)

    def _picked(self) -> Sequence[int]:
        sample = self.scene.sample
        is_distinct = sample and sample.distinct and not self.request.checking
        if not (is_distinct or any("simulation" in path for path in self.paths)):
            return self.combinations
        order = at_random(self.axes, sample.seed) if sample else iter(self.combinations)
        count = len(self.combinations)
        meaningful = self._meaningful(islice(order, _TRIES_A_PICK * count))
        if is_distinct:
            meaningful = _distinct(meaningful, count)
        return sorted(combination for combination, _ in self._counted(meaningful, count))

    def _meaningful(self, order: Iterator[int]) -> Iterator[tuple[int, Scene]]:
        for combination in order:
            try:
                yield combination, self._variant(changes_of(self.axes, combination), n=1).scene
            except MeaninglessError as error:
                self.left_out += 1
                self._nonsense = error

    def _counted(
        self, picks: Iterator[tuple[int, Scene]], count: int
    ) -> Iterator[tuple[int, Scene]]:
        found = 0
        for found, pick in enumerate(islice(picks, count), 1):
            listener().progress("picking", found, count)
            yield pick
        if self.left_out and not found:
            raise self._nonsense
        if self.left_out:
            listener().note(
                f"{self.name}: left out {counted(self.left_out, 'combination')} with no meaning: "
                f"{self._nonsense.cause}"
            )

    def _sorted(self, order: Order) -> list[int]:
        """Each is played. One that cannot be comes last, and fails again if it is drawn."""
        known: dict[Simulation, float] = {}
        for done, combination in enumerate(self.numbered):
            listener().progress("searching", done, len(self.numbered))
            job = self.job(combination)
            simulation = job.scene.lead.simulation
            try:
                if simulation not in known:
                    with listening(Listener()):
                        run = simulation.run()
                    known[simulation] = run.told([order.fact], run.steps)[order.fact]
                self.scores[combination] = known[simulation]
            except RenderError as error:
                listener().warn(f"{job.name} comes last, since it cannot be played: {error.cause}")
        sign = 1 if order.is_rising else -1
        ranked = sorted(self.scores, key=lambda own: sign * self.scores[own])
        failed = [own for own in self.numbered if own not in self.scores]
        return [*ranked, *failed][: self.scene.top]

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
        targets = [Target(output, self._own_path(output)) for output in outputs]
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
        targets = [Target(output, self._variant_path(output, stem)) for output in outputs]
        if self.scene.sheet:
            path = self.folder / ".previews" / f"{stem}.jpg"
            targets.append(Target(_preview(scene, outputs), path, preview=True))
        return Job(f"{self.name}/{stem}", scene, targets, values, source)

    def _own_path(self, output: Output) -> Path:
        stem = _stem_of(output) or self.source.name
        return self.request.file or self.folder / f"{stem}{self.suffix}.{output.ending}"

    def _variant_path(self, output: Output, stem: str) -> Path:
        if own := _stem_of(output):
            stem += f"_{own}"
        return self.folder / f"{stem}.{output.ending}"


def _distinct(picks: Iterator[tuple[int, Scene]], count: int) -> Iterator[tuple[int, Scene]]:
    """Each pick is drawn small, and passed over if it looks like an earlier one."""
    from render.likeness import Looks, delivery, look_of
    from render.production import Production

    looks = Looks()
    found = 0
    production = None
    for combination, scene in picks:
        production = production.changed(scene) if production else Production(scene)
        if looks.twin(combination, look_of(production), delivery(scene)) is None:
            found += 1
            yield combination, scene
    listener().warn(
        f"only {found} variants that look different were found, of the {count} asked for: "
        "sweep more values"
    )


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
    advice = {planned: Advice() for planned in scenes}
    for done, (planned, combination) in enumerate(_each(scenes), 1):
        job = planned.job(combination)
        wanted = tuple(target.output for target in job.targets if not target.preview)
        advice[planned].consider(job.scene.replace(outputs=wanted), job.overrides)
        for warning in job.warnings:
            listener().warn(warning)
        groups.setdefault(job.scene.lead.simulation, []).append((planned, combination))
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
