"""Files appear under their real names whole, or not at all."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from render.base.errors import RenderError, reason
from render.base.progress import listener
from render.export.files.temporary import free_name, set_aside, temporary_folder
from render.export.output import Output
from render.export.recipe import seal

_FIXES = {
    "ENOSPC": "free some disk space, or write elsewhere with -o",
    "EDQUOT": "free some disk space, or write elsewhere with -o",
    "ENAMETOOLONG": "use a shorter name",
}
# On Windows, a virus scanner or a thumbnailer may hold a file for a moment.
_RETRY_SECONDS = (0.05, 0.1, 0.2, 0.4, 0.8)


def real_path(path: Path) -> Path:
    """A link is written through."""
    return Path(os.path.realpath(path)) if os.path.islink(path) else path


@contextmanager
def staging(path: Path) -> Iterator[Path]:
    """A path to write to instead, in a private folder on the same disk, for `move_into_place`."""
    import errno

    try:
        folder = real_path(path).parent
        folder.mkdir(parents=True, exist_ok=True)
        with temporary_folder(folder) as temporary:
            yield temporary / f"new{path.suffix}"
    except OSError as error:
        fix = _FIXES.get(errno.errorcode.get(error.errno or 0, ""), "choose another place with -o")
        why = reason(error)
        if isinstance(error, FileExistsError):
            why = "a file is in the way of its folder"
        raise RenderError(f"cannot write {path}: {why}", getattr(error, "fix", fix)) from None


@contextmanager
def atomic(path: Path, replace: bool = True) -> Iterator[Path]:
    """Write one file. Without `replace`, one that is there already raises FileExistsError."""
    if not replace and os.path.lexists(path):
        raise FileExistsError(path)
    with staging(path) as staged:
        yield staged
        move_into_place(staged, path)


def move_into_place(staged: Path, path: Path) -> Path:
    """Gives `path`; or, if another program will not let go of that, the name used instead."""
    import shutil

    real = real_path(path)
    if staged.is_file():
        with staged.open("r+b") as file:
            os.fsync(file.fileno())  # a full disk may show only now
    with suppress(OSError):
        shutil.copymode(real, staged)
    for pause in (0, *_RETRY_SECONDS):
        time.sleep(pause)
        with suppress(PermissionError):
            if staged.is_dir() and real.is_dir():  # one folder cannot replace another in one step
                set_aside(real, staged.parent)
            staged.replace(real)
            return path
    other = free_name(real, "new")
    staged.replace(other)
    listener().warn(f"{path} is open in another program or protected, so the new one is {other}")
    return other


def commit(output: Output, duration: float, staged: Path, path: Path, keep_equal: bool) -> None:
    """With `keep_equal`, earlier files that have the same bytes stay as they are."""
    import filecmp

    moves = list(zip(output.files(staged, duration), output.files(path, duration), strict=True))
    for done, (new, _) in enumerate(moves):
        if done:  # one file is quick, but a film's frames are not
            listener().progress(f"sealing {path.name}", done, len(moves))
        if output.chunking:
            seal(new, type(output).mend)
    listener().progress(path.name, 1, 1)  # the last chance to be cancelled
    if keep_equal and all(old.is_file() and filecmp.cmp(new, old, False) for new, old in moves):
        listener().kept(path)
        return
    if output.is_folder:
        moves = [(staged, path)]
    for new, old in moves:
        listener().wrote(move_into_place(new, old))
