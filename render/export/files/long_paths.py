"""Windows' limit on the length of a path."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from render.base.errors import SceneError

_LONGEST = 259
# What is added to a folder's path while a file is being written there.
_WHILE_WRITING = len("\\.render-0123456789ab.part\\new.frames\\0000000.png")


def require_short_enough(path: Path) -> None:
    if sys.platform != "win32" or str(path).startswith("\\\\?\\"):
        return
    whole = Path(os.path.abspath(path))  # noqa: PTH100
    length = max(len(str(whole)), len(str(whole.parent)) + _WHILE_WRITING)
    if length > _LONGEST and not _long_paths_are_on():
        needs = f"writing it needs {length} characters, and Windows allows {_LONGEST}"
        cause = f"the path {path} is too long: {needs}"
        raise SceneError(cause, "choose a shorter folder with -o, or turn on LongPathsEnabled")


def _long_paths_are_on() -> bool:
    if sys.platform != "win32":
        return True
    import winreg

    settings = r"SYSTEM\CurrentControlSet\Control\FileSystem"
    try:
        with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, settings) as key:
            return bool(winreg.QueryValueEx(key, "LongPathsEnabled")[0])
    except OSError:
        return False
