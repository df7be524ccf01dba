"""--watch: render again whenever a file that the scenes read has changed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

from render.base.errors import RenderError, explained
from render.cli.console import Console
from render.scene.watcher import Watcher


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
