"""Atomic writes: a file appears under its real name complete, or not at all.

The file is first written in a temporary folder on the same disk (`staging`), and is then renamed
(`move_into_place`). `atomic` does both for an ordinary file. An output goes through `staging` and
`commit` instead, because it may be several files, and each must be *sealed*: a checksum of the
file is written into its recipe.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from render.base.errors import RenderError, os_error_reason
from render.base.progress import listener
from render.export.files.paths import real_path
from render.export.files.temporary import set_aside, temporary_folder, unused_name
from render.export.output import Output
from render.export.recipe import seal

# The advice for each error, by its name in `errno`.
_FIXES = {
    "ENOSPC": "free some disk space, or write elsewhere with -o",
    "EDQUOT": "free some disk space, or write elsewhere with -o",
    "ENAMETOOLONG": "use a shorter name",
}
# On Windows, a virus scanner or a thumbnailer may hold a file for a moment.
_RETRY_SECONDS = (0.05, 0.1, 0.2, 0.4, 0.8)


@contextmanager
def staging(path: Path) -> Iterator[Path]:
    """Yield a path to write to in place of `path`, in a private folder on the same disk.

    The folder is removed at the end of the block, so move the file into place before then. An
    OSError inside the block becomes a `RenderError` that names `path`.
    """
    import errno

    try:
        folder = real_path(path).parent
        folder.mkdir(parents=True, exist_ok=True)
        with temporary_folder(folder) as temporary:
            yield temporary / f"new{path.suffix}"
    except OSError as error:
        code = errno.errorcode.get(error.errno or 0, "")
        usual_fix = _FIXES.get(code, "choose another place with -o")
        fix = getattr(error, "fix", usual_fix)  # An `EncoderError` brings its own.
        why = os_error_reason(error)
        if isinstance(error, FileExistsError):
            why = "a file is in the way of its folder"
        failure = RenderError(f"cannot write {path}: {why}", fix)
        raise failure.caused_by(f"{path.parent}: {code or why}") from None


@contextmanager
def atomic(path: Path, replace: bool = True) -> Iterator[Path]:
    """Yield a path to write one file to, and move that file to `path` if the block succeeds.

    Without `replace`, raise FileExistsError if something is at `path` already.
    """
    if not replace and os.path.lexists(path):
        raise FileExistsError(path)
    with staging(path) as staged:
        yield staged
        move_into_place(staged, path)


def move_into_place(staged: Path, path: Path) -> Path:
    """Rename a staged file or folder to `path`, keeping the permissions of what it replaces.

    Return `path`. If another program will not let go of it, warn, use another name so that the
    work is not lost, and return that name.
    """
    import shutil

    destination = real_path(path)
    if staged.is_file():
        with staged.open("r+b") as file:
            os.fsync(file.fileno())  # A full disk may be reported only at this point.
    with suppress(OSError):
        shutil.copymode(destination, staged)
    for pause in (0, *_RETRY_SECONDS):
        time.sleep(pause)
        with suppress(PermissionError):
            # One folder cannot replace another in a single step.
            if staged.is_dir() and destination.is_dir():
                set_aside(destination, staged.parent)
            staged.replace(destination)
            return path
    other = unused_name(destination, "new")
    staged.replace(other)
    listener().warn(f"{path} is open in another program or protected, so the new one is {other}")
    return other


def commit(
    output: Output, duration: float, staged: Path, path: Path, skip_if_unchanged: bool
) -> None:
    """Seal an output's staged files, move them into place, and report them to the listener.

    With `skip_if_unchanged`, nothing is moved if every earlier file already has the same bytes.
    """
    import filecmp

    moves = list(zip(output.files(staged, duration), output.files(path, duration), strict=True))
    for done, (new, _) in enumerate(moves):
        if done > 0:  # One file is quick to seal, but a folder of frames is not.
            listener().progress(f"sealing {path.name}", done, len(moves))
        if output.chunking:  # A format with no `chunking` holds no recipe.
            seal(new, type(output).update_checksum)
    listener().progress(path.name, 1, 1)  # This is the last chance to be cancelled.
    matches = (old.is_file() and filecmp.cmp(new, old, shallow=False) for new, old in moves)
    folders = list(zip(output.folders(staged), output.folders(path), strict=True))
    if skip_if_unchanged and not folders and all(matches):
        listener().kept(path)
        return
    if output.is_folder:
        moves = [(staged, path)]
    # The folders go first, so that a new file never refers to tiles that have not arrived.
    for new, old in folders:
        move_into_place(new, old)
    for new, old in moves:
        listener().wrote(move_into_place(new, old))
