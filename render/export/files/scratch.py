"""Scratch files, which hold work that is too large for memory and are never left behind.

A scratch file has no name, so the system removes it even if the process is killed. Read it and
write it with ordinary calls, and never map it into memory: on a full disk, a write to a mapped file
kills the process with a bus error, where a call raises OSError.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from render.base.errors import RenderError, os_error_reason


def scratch_file(folder: Path | None) -> IO[bytes]:
    """Open a new scratch file on the disk of `folder`, or else in the system's temporary folder."""
    import tempfile

    return tempfile.TemporaryFile(dir=folder)


@contextmanager
def reporting_scratch_errors() -> Iterator[None]:
    """Turn an OSError into a `RenderError`, in a block that uses the system's temporary folder."""
    try:
        yield
    except OSError as error:
        cause = f"cannot work in the temporary folder: {os_error_reason(error)}"
        usual_fix = "free some space there, or set TMPDIR to a folder on another disk"
        # An `EncoderError` brings its own fix.
        raise RenderError(cause, getattr(error, "fix", usual_fix)) from None
