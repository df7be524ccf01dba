"""What each way of calling the command does."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from render.batch.choosing import Request, chosen_outputs
from render.batch.planning import Plan, plan
from render.cli.console import Console
from render.errors import SceneError
from render.scene.loading import Source, change_from, find, load_file

if TYPE_CHECKING:
    from render.batch.running import Failure


def carry_out(options: Namespace, console: Console) -> int:
    if options.list or options.new or options.schema:
        from render.cli import reference

        console.print(reference.answer(options))
        return 0
    if options.studio:
        from render.cli.studio import open_studio

        return open_studio(options, console)
    if not options.scenes:
        raise SceneError("name a scene to render", "try: render wavy, or see render --help")
    if options.watch:
        from render.cli.watching import watch

        return watch(lambda: _once(options, console), options.scenes, console)
    return _once(options, console)


def _scene_files(names: Sequence[str]) -> list[Path]:
    paths = []
    for name in names:
        inside = sorted(Path(name).glob("*")) if name and os.path.isdir(name) else None
        scenes = [
            p for p in inside or () if p.suffix.lower() in (".yaml", ".yml") and p.name[0] != "."
        ]
        try:
            paths += scenes or [find(name)]
        except SceneError:
            if inside is None:
                raise
            raise SceneError(
                f"the folder {name} has no scenes", "they end in .yaml or .yml"
            ) from None
    return list(dict.fromkeys(paths))


def _once(options: Namespace, console: Console) -> int:
    request = Request(
        options.output, options.size, tuple(options.format), options.draft, options.resume
    )
    changes = [change_from(text) for text in options.set]
    paths = _scene_files(options.scenes)
    sources = []
    refused = {}
    for path in paths:
        try:
            source = load_file(path).changed(changes)
            if options.print:
                console.print(_printed(source, request, divided=len(paths) > 1))
            elif len(paths) > 1:
                plan([source], request)  # a bad scene is left out, and the rest go on
            sources.append(source)
        except SceneError as error:
            if len(paths) == 1:
                raise
            refused[str(path)] = error
    failures = []
    if sources and not options.print:
        whole = plan(sources, request)
        for planned in whole.scenes if options.check else ():
            variants = f", {len(planned.combinations)} variants" if planned.axes else ""
            console.note(f"{planned.source.path}: ok{variants}")
        failures = [] if options.check else _render(whole, options, console)
    errors = [*refused.items(), *failures]
    for message in {str(error): error for _, error in errors}.values():
        console.fail(message)
    if errors and (len(paths) > 1 or whole.jobs > 1):
        console.say(f"{len(errors)} failed: " + ", ".join(name for name, _ in errors))
    return max((error.exit_status for _, error in errors), default=0)


def _printed(source: Source, request: Request, divided: bool) -> str:
    from render.scene.printing import to_yaml

    scene = source.scene()
    if request.wanted or request.size or request.draft:
        scene = scene.replace(outputs=tuple(chosen_outputs(scene, request, source.made_as)[1]))
    made_by = f"# Made by render {source.made_by}\n" if source.made_by else ""
    return "---\n" * divided + made_by + to_yaml(scene.plain()).removesuffix("\n")


def _render(whole: Plan, options: Namespace, console: Console) -> list[Failure]:
    from render.batch.running import run_plan
    from render.batch.workers import LocalExecutor, Pool
    from render.machine import cores

    jobs = options.jobs or cores()
    workers = (
        Pool(min(jobs, whole.jobs), jobs) if min(jobs, whole.jobs) > 1 else LocalExecutor(jobs)
    )
    if options.scheduler:
        from render.batch.cluster import Cluster

        workers = Cluster(options.scheduler, jobs, whole.jobs)
    console.skipped = 0
    failures = run_plan(whole, workers)
    if options.resume:
        console.note(f"skipped {console.skipped} files that were whole and up to date")
    return failures
