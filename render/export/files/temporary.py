"""Temporary folders beside the outputs, and tidying away those that killed renders left."""

from __future__ import annotations

import os
import re
import sys
from _thread import RLock
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from render.export.files.ownership import is_own_frame

_NAME = r"\.render-[0-9a-f]{12}\.part"
# A name alone does not show that a folder is ours.
_MARKER = "made-by-render"
_SET_ASIDE = "old"
_own: set[Path] = set()
_tidied: set[Path] = set()
# The watchdog may tidy while the main thread does, and must not end the process half way through.
_tidying = RLock()


@contextmanager
def temporary_folder(parent: Path) -> Iterator[Path]:
    with ExitStack() as stack:
        while True:
            folder = parent / f".render-{os.urandom(6).hex()}.part"
            _own.add(folder)
            stack.callback(_own.discard, folder)
            stack.callback(_remove, folder)
            folder.mkdir()
            # Another render's tidying may take it before it is locked.
            with suppress(FileNotFoundError):
                (folder / _MARKER).touch()
                stack.enter_context(_locked(folder, wait=True))
                if folder.exists():
                    break
        yield folder


def remove_own_folders() -> None:
    """For a process that is about to end without unwinding, and has stopped its workers."""
    for folder in list(_own):
        _remove(folder)
    for parent in list(_tidied):
        clear_leftovers(parent)


def set_aside(old: Path, temporary: Path) -> None:
    """Move a folder of frames out of the way. `_put_back` later rescues all that is not ours."""
    (temporary / _SET_ASIDE).mkdir(exist_ok=True)
    old.rename(temporary / _SET_ASIDE / old.name)


def free_name(path: Path, word: str) -> Path:
    """a.png becomes a.WORD.png, or else a.WORD2.png, and so on."""
    words = (word if number == 1 else f"{word}{number}" for number in count(1))
    names = (path.with_name(f"{path.stem}.{own}{path.suffix}") for own in words)
    return next(name for name in names if not os.path.lexists(name))


def clear_leftovers(parent: Path) -> None:
    """Remove what killed renders left in a folder, and nothing of those still running."""
    _tidied.add(parent)
    with _tidying, suppress(OSError):
        for folder in parent.glob(".render-*.part"):
            if re.fullmatch(_NAME, folder.name) and not folder.is_symlink():
                with suppress(OSError):
                    _clear(folder)


def _clear(folder: Path) -> None:
    if not (folder / _MARKER).exists():
        folder.rmdir()  # only if it is empty
        return
    with _locked(folder, wait=False):
        _remove(folder)
    if sys.platform == "win32":  # which cannot delete the marker while it is open
        _remove(folder)


def _remove(folder: Path) -> None:
    import shutil

    # Whatever cannot be put back stays here, for the next render to try.
    with _tidying, suppress(OSError):
        if (folder / _SET_ASIDE).exists():
            for old in (folder / _SET_ASIDE).iterdir():
                _put_back(old, folder.parent / old.name)
        for entry in folder.iterdir():
            if entry.is_dir():
                shutil.rmtree(entry)
            elif entry.name != _MARKER:
                entry.unlink()
        (folder / _MARKER).unlink(missing_ok=True)  # last, so that half a removal is still ours
        folder.rmdir()


def _put_back(old: Path, home: Path) -> None:
    if not home.exists():  # the swap was cut short
        old.rename(home)
        return
    for entry in old.iterdir():
        if not is_own_frame(entry):
            wanted = home / entry.name
            entry.rename(free_name(wanted, "kept") if os.path.lexists(wanted) else wanted)


@contextmanager
def _locked(folder: Path, wait: bool) -> Iterator[None]:
    """The system drops the lock when its process dies, however that happens."""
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
            if not wait:  # its owner goes on where a network disk has no locks
                raise
        yield
    finally:
        os.close(descriptor)
