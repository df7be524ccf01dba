"""Runs ffmpeg, turns its failures into errors, and makes sure that it is never left running.

imageio-ffmpeg supplies only the program. Its own writer ignores the exit status, and stretches
frames of odd sizes.
"""

from __future__ import annotations

import os
import re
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
# The first version with the `fd` protocol, by which a sound file is read. Older ones encode films.
_OLDEST_FULL_VERSION = 6
_OWN_FFMPEG = "unset IMAGEIO_FFMPEG_EXE, and use the ffmpeg that pip installs with imageio-ffmpeg"
_running: set[Popen[bytes]] = set()


class EncoderError(OSError):
    """A failure of ffmpeg. It is an OSError so that `staging` reports it with the file's name."""

    fix = "try again; if it fails again, check free memory and disk, or use a smaller size"


class RefusalError(EncoderError):
    """A failure that ffmpeg itself reported, for a reason other than the disk."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        if os.environ.get("IMAGEIO_FFMPEG_EXE"):
            needs = "with libx264, libvpx, libopus and libwebp"
            self.fix = f"use ffmpeg {_OLDEST_FULL_VERSION} or later {needs}, or {_OWN_FFMPEG}"


def file_argument(path: Path) -> str:
    """Spell a path so that ffmpeg cannot take a folder such as `-x` or `a:b` for anything else."""
    return f"file:{path}"


def stop_all() -> None:
    """Kill every ffmpeg that this process is running."""
    for process in list(_running):
        process.kill()


def require_recent_version(purpose: str) -> None:
    """Refuse an ffmpeg that does not run, or that is too old for `purpose`."""
    import subprocess

    import imageio_ffmpeg

    try:
        version = imageio_ffmpeg.get_ffmpeg_version()
    except subprocess.CalledProcessError as error:
        raise _cannot_start(error) from None
    # A release is like 5.1.6-0+deb12u1 or n5.1. A build from between releases has no such number.
    release = re.match(r"n?(\d+)\.\d", version)
    if release and int(release[1]) < _OLDEST_FULL_VERSION:
        cause = f"{purpose} needs ffmpeg {_OLDEST_FULL_VERSION} or later, and this is {version}"
        raise RenderError(cause, f"install a later one, or {_OWN_FFMPEG}")


def convert(arguments: Sequence[str], source: IO[bytes], target: IO[bytes]) -> None:
    """Run ffmpeg with two files as its standard input and output, and then rewind the second.

    Raise OSError if ffmpeg fails.
    """
    source.flush()
    os.lseek(source.fileno(), 0, os.SEEK_SET)
    process = _start(["-nostdin", *arguments], source, target)
    try:
        _running.add(process)
        _, messages = process.communicate()
    finally:
        _stop(process)
    log = messages.decode(errors="replace")
    if process.returncode != 0 or "No space left" in log:
        raise _error_for(process.returncode, log)
    target.seek(0)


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


def _start(
    arguments: Sequence[str], source: IO[bytes] | None = None, target: IO[bytes] | None = None
) -> Popen[bytes]:
    """Start ffmpeg with a pipe for its messages, and for its input unless `source` is given."""
    import subprocess

    import imageio_ffmpeg

    try:
        return subprocess.Popen(
            [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-y", *arguments],
            stdin=source or subprocess.PIPE,
            stdout=target or subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            # These keep Ctrl-C from reaching ffmpeg, so that we alone handle it. The first is for
            # POSIX and the second for Windows, and each system ignores the other.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
    except (OSError, RuntimeError) as error:
        raise _cannot_start(error) from None


def _cannot_start(error: Exception) -> RenderError:
    fix = "reinstall imageio-ffmpeg, or set IMAGEIO_FFMPEG_EXE to an ffmpeg that runs"
    return RenderError(f"cannot start ffmpeg: {error}", fix)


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
    return RefusalError(cause)
