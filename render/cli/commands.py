"""What each way of calling the command does."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from render.base.errors import RenderError, SceneError, explained
from render.batch.plan.outputs import Request, chosen_outputs
from render.batch.plan.planner import Plan, plan
from render.cli.console import Console
from render.scene.loader import Source, change_from, find, load_named
from render.scene.watcher import Watcher

if TYPE_CHECKING:
    from render.batch.executors.local import LocalExecutor
    from render.batch.run_plan import Failure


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
        return watch(lambda: _once(options, console), options.scenes, console)
    return _once(options, console)


def _scene_names(name: str) -> list[str]:
    """A pattern or a folder stands for several."""
    name = os.path.expanduser(name)
    if set(name) & set("*?[") and not os.path.exists(name):  # Windows shells leave these to us
        import glob

        return sorted(glob.glob(name)) or [name]  # noqa: PTH207
    if not name or not os.path.isdir(name):
        return [name]
    inside = (path for path in sorted(Path(name).glob("*")) if not path.name.startswith("."))
    if scenes := [str(path) for path in inside if path.suffix.lower() in (".yaml", ".yml")]:
        return scenes
    try:
        find(name)
    except SceneError:
        raise SceneError(f"the folder {name} has no scenes", "they end in .yaml or .yml") from None
    return [name]


def _once(options: Namespace, console: Console) -> int:
    request = Request(
        options.output,
        options.size,
        tuple(options.format),
        options.draft,
        options.resume,
        options.range,
        options.check,
    )
    changes = [change_from(text) for text in options.set]
    paths = {find(name): name for typed in options.scenes for name in _scene_names(typed)}
    several = len(paths) > 1
    sources = []
    errors: list[tuple[str, RenderError]] = []
    for path, name in paths.items():
        try:
            source = load_named(name).changed(changes)
            if options.print:
                for warning in source.warnings:
                    console.warn(warning)
                console.print(_printed(source, request, divided=several))
            elif several:
                # A bad scene is left out, and the rest go on.
                plan([source], request._replace(checking=True))
            sources.append(source)
        except SceneError as error:
            if not several:
                raise
            errors.append((str(path), error))
    if sources and not options.print:
        whole = plan(sources, request)
        several = several or whole.jobs > 1
        if options.check:
            _report_checked(whole, console)
        else:
            errors += _render(whole, options, console)
    for distinct in {str(error): error for _, error in errors}.values():
        console.fail(distinct)
    if errors and several:
        console.say(f"{len(errors)} failed: " + ", ".join(name for name, _ in errors))
    return max((error.exit_status for _, error in errors), default=0)


def _report_checked(whole: Plan, console: Console) -> None:
    for planned in whole.scenes:
        verdict = f"{planned.source.path}: ok"
        if planned.axes:
            verdict += f", {len(planned.combinations)} variants"
        console.note(verdict)


def _printed(source: Source, request: Request, divided: bool) -> str:
    from render.scene.dump import scene_yaml

    scene = source.scene()
    if request.wanted or request.size or request.suffix:
        _, outputs = chosen_outputs(scene, request, source.made_as)
        scene = scene.replace(outputs=tuple(outputs))
    lines = []
    if divided:
        lines.append("---")
    if source.made_by:
        lines.append(f"# Made by render {source.made_by}")
    lines.append(scene_yaml(scene).removesuffix("\n"))
    return "\n".join(lines)


def _executor(whole: Plan, options: Namespace) -> LocalExecutor:
    from render.base.resources import cores
    from render.batch.executors.local import LocalExecutor

    threads = options.jobs or cores()
    if options.scheduler:
        from render.batch.executors.cluster import Cluster

        return Cluster(options.scheduler, threads, whole.jobs)
    processes = min(threads, whole.jobs)
    if processes > 1:
        from render.batch.executors.pool import Pool

        return Pool(processes, threads)
    return LocalExecutor(threads)


def _render(whole: Plan, options: Namespace, console: Console) -> list[Failure]:
    from render.batch.run_plan import run_plan
    from render.cli.watchdog import start_watchdog

    start_watchdog(console)
    console.skipped = 0
    try:
        failures = run_plan(whole, _executor(whole, options))
    finally:
        console.rest()
    if options.resume:
        console.note(f"skipped {console.skipped} files that were whole and up to date")
    return failures


def watch(render: Callable[[], int], names: Sequence[str], console: Console) -> int:
    while True:
        watcher = Watcher()
        console.warned.clear()
        try:
            with watcher.recording(), explained():
                for name in names:
                    watcher.add(Path(name).absolute())
                render()
        except RenderError as error:
            if console.interrupted:
                raise
            console.fail(error)
        console.note("watching for changes; Ctrl-C stops")
        watcher.wait()
