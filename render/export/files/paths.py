"""The path at which a file is really written, and whether the system allows one so long."""

import os
import sys
from pathlib import Path

from render.base.errors import SceneError

# The most characters in a path on Windows, unless long paths are enabled.
_LONGEST_WINDOWS_PATH = 259
# The most characters that staging adds to the path of the output's folder, as it does for a tile.
_STAGING_LENGTH = len("\\.render-0123456789ab.part\\new_files\\17\\100_100.png")


def real_path(path: Path) -> Path:
    """Return the target if `path` is a symbolic link, so that writing keeps the link itself."""
    return Path(os.path.realpath(path)) if os.path.islink(path) else path


def require_short_enough(path: Path) -> None:
    """On Windows, refuse a path that is too long, or that would be while its file is staged."""
    has_long_path_prefix = str(path).startswith("\\\\?\\")
    if sys.platform != "win32" or has_long_path_prefix:
        return
    absolute = Path(os.path.abspath(path))  # noqa: PTH100
    length = max(len(str(absolute)), len(str(absolute.parent)) + _STAGING_LENGTH)
    if length > _LONGEST_WINDOWS_PATH and not _long_paths_are_enabled():
        needs = f"writing it needs {length} characters, and Windows allows {_LONGEST_WINDOWS_PATH}"
        cause = f"the path {path} is too long: {needs}"
        raise SceneError(cause, "choose a shorter folder with -o, or turn on LongPathsEnabled")


def _long_paths_are_enabled() -> bool:
    if sys.platform != "win32":
        return True
    import winreg

    registry_path = r"SYSTEM\CurrentControlSet\Control\FileSystem"
    try:
        with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, registry_path) as key:
            return bool(winreg.QueryValueEx(key, "LongPathsEnabled")[0])
    except OSError:
        return False
