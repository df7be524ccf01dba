"""Hidden temporary folders beside the outputs, and the removal of those that killed renders left.

A folder is named `.render-XXXXXXXXXXXX.part`, and holds a marker file. Its maker keeps it locked
for as long as it is in use. The system drops a lock when its process dies, so a folder that has the
marker and can be locked is a leftover, which any later render may remove.

A temporary folder may hold an old folder of frames or tiles that is being replaced. That may
contain files of the user's, so removal first puts back everything that this program did not write.

Different versions tidy each other's folders, so the names and the locking here must not change.
"""

from __future__ import annotations

import os
import re
import sys
from _thread import RLock
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from render.export.files.ownership import is_our_frame, is_our_level

_FOLDER_PATTERN = r"\.render-[0-9a-f]{12}\.part"
# The marker file. A folder's name alone does not prove that the folder is ours.
_MARKER = "made-by-render"
# The subfolder that holds a folder of frames or tiles while it is being replaced.
_SET_ASIDE = "old"

# The temporary folders that this process is using.
_folders_in_use: set[Path] = set()
# The output folders that this process has tidied, where its workers may also leave folders.
_tidied_parents: set[Path] = set()
# The watchdog may tidy while the main thread does, and must not end the process half way through.
_tidying_lock = RLock()


@contextmanager
def temporary_folder(parent: Path) -> Iterator[Path]:
    """Yield a new, locked folder inside `parent`, and remove it at the end of the block."""
    with ExitStack() as stack:
        while True:
            folder = parent / f".render-{os.urandom(6).hex()}.part"
            _folders_in_use.add(folder)
            stack.callback(_folders_in_use.discard, folder)
            stack.callback(_remove, folder)
            folder.mkdir()
            # Until the folder is locked, another render may remove it. If so, try another.
            with suppress(FileNotFoundError):
                (folder / _MARKER).touch()
                stack.enter_context(_locked(folder, wait=True))
                if folder.exists():
                    break
        yield folder


def remove_our_folders() -> None:
    """Remove the temporary folders of this process and its workers.

    This is for a process that has stopped its workers, and is about to exit without unwinding.
    """
    for folder in list(_folders_in_use):
        _remove(folder)
    for parent in list(_tidied_parents):
        clear_leftovers(parent)


def set_aside(old: Path, temporary: Path) -> None:
    """Move a folder into a temporary folder, to make way for its replacement.

    When the temporary folder is removed, any of the user's files in `old` are put back.
    """
    (temporary / _SET_ASIDE).mkdir(exist_ok=True)
    old.rename(temporary / _SET_ASIDE / old.name)


def unused_name(path: Path, word: str) -> Path:
    """Return the first of a.WORD.png, a.WORD2.png and so on that is free, for the path a.png."""
    candidate = path.with_name(f"{path.stem}.{word}{path.suffix}")
    numbers = count(2)
    while os.path.lexists(candidate):
        candidate = path.with_name(f"{path.stem}.{word}{next(numbers)}{path.suffix}")
    return candidate


def clear_leftovers(parent: Path) -> None:
    """Remove the temporary folders that killed renders left in `parent`, but none still in use."""
    _tidied_parents.add(parent)
    with _tidying_lock, suppress(OSError):
        for folder in parent.glob(".render-*.part"):
            if re.fullmatch(_FOLDER_PATTERN, folder.name) and not folder.is_symlink():
                with suppress(OSError):
                    _remove_if_abandoned(folder)


def _remove_if_abandoned(folder: Path) -> None:
    """Remove a temporary folder. Raise OSError if it is in use, or may not be ours."""
    if not (folder / _MARKER).exists():
        folder.rmdir()  # This succeeds only if the folder is empty.
        return
    with _locked(folder, wait=False):
        _remove(folder)
    if sys.platform == "win32":  # Windows cannot delete the marker while the lock holds it open.
        _remove(folder)


def _remove(folder: Path) -> None:
    """Put back the user's files from a temporary folder, and then delete it."""
    import shutil

    # If something cannot be put back, the folder stays, for the next render to try again.
    with _tidying_lock, suppress(OSError):
        if (folder / _SET_ASIDE).exists():
            for old in (folder / _SET_ASIDE).iterdir():
                _put_back(old, folder.parent / old.name)
        for entry in folder.iterdir():
            if entry.is_dir():
                shutil.rmtree(entry)
            elif entry.name != _MARKER:
                entry.unlink()
        # The marker goes last, so that a half-removed folder is still recognised.
        (folder / _MARKER).unlink(missing_ok=True)
        folder.rmdir()


def _put_back(old: Path, original_path: Path) -> None:
    """Move the user's files from a folder that was set aside to the folder that replaced it."""
    if not original_path.exists():  # The replacement never arrived, so restore the whole folder.
        old.rename(original_path)
        return
    for entry in old.iterdir():
        if is_our_frame(entry) or is_our_level(entry):
            continue
        destination = original_path / entry.name
        if os.path.lexists(destination):
            destination = unused_name(destination, "kept")
        entry.rename(destination)


# The library `filelock` does not suit this. It locks a file where we lock the folder itself, so a
# version that used it would take the live folders of other versions for leftovers. It also creates
# a lock's folder if that is missing, and is slow to import for something that every render needs.
@contextmanager
def _locked(folder: Path, wait: bool) -> Iterator[None]:
    """Hold an exclusive lock on a folder. Without `wait`, raise OSError if it cannot be had."""
    if sys.platform == "win32":
        import msvcrt

        with (folder / _MARKER).open("r+") as file:
            msvcrt.locking(file.fileno(), msvcrt.LK_LOCK if wait else msvcrt.LK_NBLCK, 1)
            yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            # Some network disks have no locks. There the folder's maker, which is the caller that
            # waits, carries on without one, and nobody else removes the folder.
            if not wait:
                raise
        yield
    finally:
        os.close(descriptor)
