"""Files appear under their real names whole, or not at all."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from render.errors import RenderError, reason

_WORKSHOPS = ".render-*.part"
_FIXES = {
    "ENOSPC": "free some disk space, or write elsewhere with -o",
    "EDQUOT": "free some disk space, or write elsewhere with -o",
    "ENAMETOOLONG": "use a shorter name",
}


@contextmanager
def atomic(path: Path, replace: bool = True) -> Iterator[Path]:
    """Yield a path to write to, in a private folder beside `path`; then move it into place.

    Without `replace`, a file that is there already raises FileExistsError.
    """
    import errno

    if not replace and os.path.lexists(path):
        raise FileExistsError(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with _workshop(path.parent) as workshop:
            draft = workshop / f"new{path.suffix}"
            yield draft
            if draft.exists():
                _move(draft, path)
    except OSError as error:
        fix = _FIXES.get(errno.errorcode.get(error.errno or 0, ""), "choose another place with -o")
        fix = getattr(error, "fix", fix)
        why = (
            "a file is in the way of its folder"
            if isinstance(error, FileExistsError)
            else reason(error)
        )
        raise RenderError(f"cannot write {path}: {why}", fix) from None


def _move(draft: Path, path: Path) -> None:
    if draft.is_file():
        with draft.open("r+b") as file:
            os.fsync(file.fileno())  # a full disk may show only now
    elif path.is_dir():
        # One folder cannot replace another in a single step; `_remove` undoes half a swap.
        (draft.parent / "old").mkdir()
        path.rename(draft.parent / "old" / path.name)
    draft.replace(path)


@contextmanager
def _locked(folder: Path, wait: bool) -> Iterator[None]:
    """The system drops the lock when its process dies, however that happens."""
    if sys.platform == "win32":
        with (folder / "lock").open("a") as file:
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_LOCK if wait else msvcrt.LK_NBLCK, 1)
            yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except OSError:
            if not wait:  # its owner goes on where a network disk has no locks
                raise
        yield
    finally:
        os.close(descriptor)


@contextmanager
def _workshop(folder: Path) -> Iterator[Path]:
    from contextlib import ExitStack

    with ExitStack() as stack:
        while True:
            workshop = folder / _WORKSHOPS.replace("*", os.urandom(6).hex())
            stack.callback(_remove, workshop)
            workshop.mkdir()
            # Another render's tidying may take it before it is locked.
            with suppress(FileNotFoundError):
                stack.enter_context(_locked(workshop, wait=True))
            if workshop.exists():
                break
        yield workshop


def _remove(workshop: Path) -> None:
    import shutil

    with suppress(OSError):
        for old in (workshop / "old").iterdir():
            if not (workshop.parent / old.name).exists():
                old.rename(workshop.parent / old.name)
    shutil.rmtree(workshop, ignore_errors=True)


def clear_leftovers(folder: Path) -> None:
    """Remove what killed renders left in a folder, and nothing of those still running."""
    with suppress(OSError):
        for workshop in folder.glob(_WORKSHOPS):
            with suppress(OSError), _locked(workshop, wait=False):
                _remove(workshop)
