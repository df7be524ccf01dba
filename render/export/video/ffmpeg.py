"""Runs ffmpeg. imageio-ffmpeg's own writer ignores the exit status, and stretches odd sizes."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING

from render.base.errors import RenderError
from render.base.lazy import Array

if TYPE_CHECKING:
    from subprocess import Popen

_running: set[Popen[bytes]] = set()


def file(path: Path) -> str:
    """The prefix keeps a folder such as `-x` or `a:b` from being read as an option or protocol."""
    return f"file:{path}"


def stop_all() -> None:
    for process in list(_running):
        process.kill()


def _start(arguments: Sequence[str], source: IO[bytes] | None = None) -> Popen[bytes]:
    """It reads from `source`, or else from a pipe."""
    import subprocess

    import imageio_ffmpeg

    try:
        return subprocess.Popen(
            [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-y", *arguments],
            stdin=source or subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL if source else subprocess.PIPE,
            # Ctrl-C is ours to answer. Each system ignores the other's way of saying so.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
    except (OSError, RuntimeError) as error:
        fix = "reinstall imageio-ffmpeg, or set IMAGEIO_FFMPEG_EXE to an ffmpeg that runs"
        raise RenderError(f"cannot start ffmpeg: {error}", fix) from None


def convert(arguments: Sequence[str], source: Path) -> bool:
    """Whether it succeeds, with a file as its standard input."""
    with source.open("rb") as opened:
        process = _start(["-nostdin", *arguments], opened)
    try:
        _running.add(process)
        return process.wait() == 0
    finally:
        process.kill()
        process.wait()
        _running.discard(process)


def encode(arguments: Sequence[str], frames: Iterable[Array]) -> None:
    """Stream frames to ffmpeg's standard input. Any failure of its own becomes an OSError."""
    import threading

    process = _start(["-xerror", *arguments])
    assert process.stdin is not None and process.stderr is not None
    complaints: list[bytes] = []
    reader = threading.Thread(target=complaints.extend, args=(process.stderr,), daemon=True)
    try:
        _running.add(process)
        reader.start()
        fed = _feed(process.stdin, frames)
        status = process.wait()
        reader.join()
    finally:
        process.kill()
        process.wait()
        _running.discard(process)
        with suppress(OSError):
            process.stdin.close()
    process.stderr.close()
    said = b"".join(complaints).decode(errors="replace")
    if status or not fed or "No space left" in said:
        raise _failure(status, said)


def _feed(pipe: IO[bytes], frames: Iterable[Array]) -> bool:
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 2**20)
    for frame in frames:
        if not _survives(pipe.write, frame.data):
            return False
    return _survives(pipe.close)


def _survives(use_pipe: Callable[..., object], *arguments: object) -> bool:
    try:
        use_pipe(*arguments)
    except OSError:  # a dead reader is EPIPE, or on Windows EINVAL
        return False
    return True


def _failure(status: int, said: str) -> OSError:
    import errno
    import os
    import signal

    for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        words = os.strerror(code)
        if words in said and not words.startswith("Unknown error"):  # as Windows calls EDQUOT
            return OSError(code, words)
    if status < 0:
        return EncoderError(f"ffmpeg was stopped by a signal ({signal.strsignal(-status)})")
    cause = f"ffmpeg stopped early with status {status}"
    if detail := said.strip().split("\n")[0].rpartition("] ")[2].strip():
        cause += f": {detail}"
    return EncoderError(cause)


class EncoderError(OSError):
    fix = "try again; if it fails again, check free memory and disk, or use a smaller size"
