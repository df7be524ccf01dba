"""Does what the command line asks: renders, checks, prints, watches, or opens the studio.

Each function imports the heavy modules that it needs itself, so that --check starts quickly.
"""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from render.base.errors import RenderError, SceneError, as_render_errors, distinct_errors, printable
from render.base.lazy import starting_up
from render.base.progress import listener
from render.batch.plan.outputs import Request, apply_set_options, choose_outputs
from render.batch.plan.planner import Plan, plan
from render.cli.console import Console
from render.plugins import registry
from render.scene.loader import Source, change_from, find, load_named
from render.sim.factions.game_folder import saving_games_in

if TYPE_CHECKING:
    from render.batch.executors.local import LocalExecutor
    from render.batch.run_plan import Failure

# The most jobs that are named, of those that failed for one reason.
_MOST_NAMES = 10


def run_command(options: Namespace, console: Console) -> int:
    """Do what the parsed command line asks, and return the exit status."""
    with saving_games_in(options.games), registry.forgetting_files():
        return _dispatch(options, console)


def _dispatch(options: Namespace, console: Console) -> int:
    if options.list or options.new or options.schema:
        from render.cli.reference import run_reference_command

        registry.load_files(_plugin_files(options))
        if text := run_reference_command(options):
            console.print(text)
        return 0
    if options.studio:
        _open_studio(options, console)
        return 0
    if not options.scenes:
        raise SceneError("name a scene to render", "try: render wavy, or see render --help")
    if options.watch:
        _watch(options, console)
    return _process_scenes(options, console)


def _plugin_files(options: Namespace) -> list[Path]:
    return [Path(os.path.expanduser(name)) for name in options.plugin]


def _process_scenes(options: Namespace, console: Console) -> int:
    """Print, check or render each named scene once, and return the exit status.

    If there are several scenes, a bad one is reported at the end, and the others go ahead.
    """
    registry.load_files(_plugin_files(options))
    request = Request(
        output=options.output,
        size=options.size,
        formats=tuple(options.format),
        draft=options.draft,
        resume=options.resume,
        range=options.range,
        checking=options.check,
    )
    changes = [change_from(text) for text in options.set]
    # With the paths as keys, a scene that is named twice is rendered once.
    names = {find(name): name for typed in options.scenes for name in _expand_name(typed)}
    is_batch = len(names) > 1
    sources = []
    errors: list[tuple[str, RenderError]] = []
    for path, name in names.items():
        try:
            source = apply_set_options(load_named(name), changes, request)
            if options.print:
                _print_scene(source, request, console, with_separator=is_batch)
            elif is_batch:
                # Checking each scene alone finds the bad ones, which would fail the whole plan.
                plan([source], request._replace(checking=True))
            sources.append(source)
        except SceneError as error:
            if not is_batch:
                raise
            errors.append((str(path), error))
    if sources and not options.print:
        full_plan = plan(sources, request, partial(_start_executor, options, console))
        is_batch = is_batch or full_plan.job_count > 1
        if options.check:
            _report_checked(full_plan, console)
        else:
            errors += _render(full_plan, options, console)
    _report_errors(errors, console, with_summary=is_batch)
    return max((error.exit_status for _, error in errors), default=0)


def _expand_name(name: str) -> list[str]:
    """Return the scenes that one argument stands for. A pattern or a folder may give several."""
    name = os.path.expanduser(name)
    # Shells on Windows leave patterns for the program to expand.
    if set(name) & set("*?[") and not os.path.exists(name):
        import glob

        return sorted(glob.glob(name)) or [name]  # noqa: PTH207
    if not name or not os.path.isdir(name):
        return [name]
    visible = (path for path in sorted(Path(name).glob("*")) if not path.name.startswith("."))
    if scenes := [str(path) for path in visible if path.suffix.lower() in (".yaml", ".yml")]:
        return scenes
    try:
        find(name)  # It may still be a folder of frames, or have the name of a scene.
    except SceneError:
        raise SceneError(f"the folder {name} has no scenes", "they end in .yaml or .yml") from None
    return [name]


def _report_errors(
    errors: list[tuple[str, RenderError]], console: Console, with_summary: bool
) -> None:
    """Show each different error once, and then perhaps the names of everything that failed."""
    distinct = distinct_errors(error for _, error in errors)
    for error in distinct:
        console.report_error(error)
    if not (errors and with_summary):
        return
    names = [name for name, _ in errors]
    if len(distinct) == 1 and len(names) > _MOST_NAMES:
        names[_MOST_NAMES - 1 :] = [f"and {len(names) - _MOST_NAMES + 1} more in the same way"]
    console.print_to_stderr(f"{len(errors)} failed: " + ", ".join(names))


def _report_checked(full_plan: Plan, console: Console) -> None:
    for planned in full_plan.scenes:
        verdict = f"{planned.source.path}: ok"
        if planned.axes:
            verdict += f", {len(planned.combinations)} variants"
        console.note(verdict)


def _print_scene(source: Source, request: Request, console: Console, with_separator: bool) -> None:
    """Print a scene as YAML, with the outputs that the request would write."""
    from render.scene.dump import scene_yaml
    from render.scene.plugin_use import definitions_of

    for warning in source.warnings:
        console.warn(warning)
    scene = source.scene()
    if request.format_names or request.size or request.name_suffix:
        _, outputs = choose_outputs(scene, request, source.made_as)
        scene = scene.replace(outputs=tuple(outputs))
    lines = []
    if with_separator:
        lines.append("---")
    if source.made_by:
        lines.append(f"# Made by render {source.made_by}")
    if source.pages:
        lines.append(f"# This is the first of {len(source.pages)} pages.")
    if plugins := dict.fromkeys(definition.plugin for definition in definitions_of(scene)):
        lines.append(printable(f"# Needs the plugin {' and '.join(plugins)}"))
    lines.append(scene_yaml(scene).removesuffix("\n"))
    console.print("\n".join(lines))


def _render(full_plan: Plan, options: Namespace, console: Console) -> list[Failure]:
    """Write all the files of a plan, and return the failures."""
    _import_engine()
    from render.batch.run_plan import run_plan

    console.skipped_files = 0
    try:
        failures = run_plan(full_plan, _start_executor(options, console, full_plan.job_count))
    finally:
        console.end_progress()
    if options.resume:
        console.note(f"skipped {console.skipped_files} files that were whole and up to date")
    return failures


@cache
def _import_engine() -> None:
    """Import what every render needs. It is done once, or --watch would keep its garbage."""
    with starting_up():
        import_module("numpy")
        import_module("render.batch.run_plan")


def _start_executor(options: Namespace, console: Console, job_count: int) -> LocalExecutor:
    """Choose a cluster if one was named, a pool for several jobs and cores, or this process."""
    from render.base.resources import cores
    from render.batch.executors.local import LocalExecutor
    from render.cli.watchdog import start_watchdog

    start_watchdog(console)
    threads = options.jobs or cores()
    if options.scheduler:
        from render.batch.executors.cluster import Cluster

        if options.games:
            listener().warn("--games does not reach a cluster: set RENDER_GAMES on its workers")
        return Cluster(options.scheduler, threads, job_count)
    processes = min(threads, job_count)
    if processes > 1:
        from render.batch.executors.pool import Pool

        return Pool(processes, threads)
    return LocalExecutor(threads)


def _watch(options: Namespace, console: Console) -> NoReturn:
    """Process the scenes again whenever a file that they read changes, until interrupted."""
    from render.scene.watcher import Watcher

    while True:
        watcher = Watcher()
        console.shown_warnings.clear()
        try:
            with watcher.recording(), as_render_errors():
                for name in options.scenes:
                    watcher.add(Path(name).absolute())
                _process_scenes(options, console)
        except RenderError as error:
            if console.interrupted:
                raise
            console.report_error(error)
        console.note("watching for changes; Ctrl-C stops")
        watcher.wait()


def _open_studio(options: Namespace, console: Console) -> None:
    """Serve the studio until it is stopped, with the named scene open, or else the gallery."""
    from render.studio.edit.operations import with_changes
    from render.studio.server.document import Document
    from render.studio.server.listener import serve
    from render.studio.server.plugin_files import PluginFiles
    from render.studio.server.state import Studio

    if len(options.scenes) > 1:
        cause = "the studio opens one scene at a time"
        raise SceneError(cause, "name one, or none for the gallery")
    plugins = PluginFiles(_plugin_files(options))
    document = Document(options.scenes[0]) if options.scenes else None
    if changes := [change_from(text) for text in options.set]:
        if document is None:
            raise SceneError("--set needs a scene", "name one")
        with document.watcher.recording():
            document.first_text = with_changes(document.text, document.path, changes)

    def announce(address: str) -> None:
        console.print(address)
        console.note("the studio is at that address; Ctrl-C stops it")
        _open_browser(address)

    export_folder = options.output and f"{options.output}/"
    serve(Studio(document, export_folder, plugins), options.port, announce)


def _open_browser(address: str) -> None:
    """Open an address in the user's browser, if there is one, without waiting for it."""
    import threading
    import webbrowser

    # On Linux with no screen, Python would start a text browser in this very terminal.
    has_browser = any(os.getenv(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))
    if sys.platform != "linux" or has_browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
