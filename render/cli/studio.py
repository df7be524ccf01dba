"""--studio."""

from __future__ import annotations

import os
import sys
import threading
import webbrowser
from argparse import Namespace

from render.base.errors import SceneError
from render.cli.console import Console
from render.scene.loader import change_from
from render.studio.edit.operations import with_changes
from render.studio.server.document import Document
from render.studio.server.listener import serve
from render.studio.server.state import Studio


def open_studio(options: Namespace, console: Console) -> int:
    if len(options.scenes) > 1:
        raise SceneError(
            "the studio opens one scene at a time", "name one, or none for the gallery"
        )
    document = Document(options.scenes[0]) if options.scenes else None
    changes = list(map(change_from, options.set))
    if changes and document is None:
        raise SceneError("--set needs a scene", "name one")
    if changes and document:
        with document.watcher.recording():
            document.first_text = with_changes(document.text, document.path, changes)

    def announce(address: str) -> None:
        console.print(address)
        console.note("the studio is at that address; Ctrl-C stops it")
        # With no screen, Python would start a text browser in this very terminal.
        if sys.platform != "linux" or any(
            map(os.getenv, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))
        ):
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    serve(Studio(document, options.output and f"{options.output}/"), options.port, announce)
    return 0
