"""Runs ffmpeg, turns its failures into errors, and makes sure that it is never left running.

imageio-ffmpeg supplies only the program. Its own writer ignores the exit status, and stretches
frames of odd sizes.
"""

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

# On Linux the pipe to ffmpeg is enlarged to this size, so that a frame takes fewer system calls.
_PIPE_BYTES = 2**20
_running: set[Popen[bytes]] = set()


class EncoderError(OSError):
    """A failure of ffmpeg. It is an OSError so that `staging` reports it with the file's name."""

    fix = "try again; if it fails again, check free memory and disk, or use a smaller size"


def file_argument(path: Path) -> str:
    """Spell a path so that ffmpeg cannot take a folder such as `-x` or `a:b` for anything else."""
    return f"file:{path}"


def stop_all() -> None:
    """Kill every ffmpeg that this process is running."""
    for process in list(_running):
        process.kill()


def convert(arguments: Sequence[str], source: Path) -> bool:
    """Run ffmpeg with a file as its standard input, and return whether it succeeded."""
    with source.open("rb") as opened:
        process = _start(["-nostdin", *arguments], opened)
    try:
        _running.add(process)
        return process.wait() == 0
    finally:
        _stop(process)


def encode(arguments: Sequence[str], frames: Iterable[Array]) -> None:
    """Run ffmpeg, and stream frames to its standard input. Raise OSError if ffmpeg fails."""
    import threading

    process = _start(["-xerror", *arguments])
    assert process.stdin is not None and process.stderr is not None
    # A thread collects ffmpeg's messages, since ffmpeg would stall if their pipe filled up.
    log_lines: list[bytes] = []
    reader = threading.Thread(target=log_lines.extend, args=(process.stderr,), daemon=True)
    try:
        _running.add(process)
        reader.start()
        took_all_frames = _send_frames(process.stdin, frames)
        status = process.wait()
        reader.join()
    finally:
        _stop(process)
        with suppress(OSError):
            process.stdin.close()
    process.stderr.close()
    log = b"".join(log_lines).decode(errors="replace")
    if status != 0 or not took_all_frames or "No space left" in log:
        raise _error_for(status, log)


def _start(arguments: Sequence[str], source: IO[bytes] | None = None) -> Popen[bytes]:
    """Start ffmpeg on the file `source`, or else with pipes for its input and its messages."""
    import subprocess

    import imageio_ffmpeg

    try:
        return subprocess.Popen(
            [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-y", *arguments],
            stdin=source or subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL if source else subprocess.PIPE,
            # These keep Ctrl-C from reaching ffmpeg, so that we alone handle it. The first is for
            # POSIX and the second for Windows, and each system ignores the other.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
    except (OSError, RuntimeError) as error:
        fix = "reinstall imageio-ffmpeg, or set IMAGEIO_FFMPEG_EXE to an ffmpeg that runs"
        raise RenderError(f"cannot start ffmpeg: {error}", fix) from None


def _stop(process: Popen[bytes]) -> None:
    """Kill an ffmpeg if it is still running, and wait until it has gone."""
    process.kill()
    process.wait()
    _running.discard(process)


def _send_frames(pipe: IO[bytes], frames: Iterable[Array]) -> bool:
    """Write the frames to a pipe and close it. Return False if ffmpeg stopped reading first."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    # Only the pipe's errors are caught. An OSError from drawing a frame must reach the caller.
    for frame in frames:
        if not _try_pipe(pipe.write, frame.data):
            return False
    return _try_pipe(pipe.close)


def _try_pipe(operation: Callable[..., object], *arguments: object) -> bool:
    """Call a method of a pipe, and return whether the reader was still there."""
    try:
        operation(*arguments)
    except OSError:  # A dead reader gives EPIPE, or EINVAL on Windows.
        return False
    return True


def _error_for(status: int, log: str) -> OSError:
    """Return the error that best explains a failure, from ffmpeg's exit status and messages."""
    import errno
    import os
    import signal

    for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        message = os.strerror(code)
        # Windows has no message for EDQUOT, and calls it "Unknown error".
        if message in log and not message.startswith("Unknown error"):
            return OSError(code, message)
    if status < 0:
        return EncoderError(f"ffmpeg was stopped by a signal ({signal.strsignal(-status)})")
    cause = f"ffmpeg stopped early with status {status}"
    first_line = log.strip().split("\n")[0]
    # Drop any prefix, such as "[libx264 @ 0x55d0c8] ".
    if detail := first_line.rpartition("] ")[2].strip():
        cause += f": {detail}"
    return EncoderError(cause)
