"""The cores, memory and disk that this process may use, and a parallel `map` over threads.

On Linux, the limits of a container are read from its control groups (cgroups, version 1 or 2).
"""

from __future__ import annotations

import math
import os
from _thread import RLock
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from render.base.errors import RenderError
from render.base.named_tuple import NamedTuple

Item = TypeVar("Item")
Result = TypeVar("Result")

_CGROUP = Path("/sys/fs/cgroup")
_OWN_CGROUPS = Path("/proc/self/cgroup")
# For less memory than this, checking what is free costs more than it could save.
_SMALL_BYTES = 90_000_000

# Work that should be finished even after Ctrl-C, such as saving a game, holds this lock. The
# command then waits for it before it exits.
tidying_up = RLock()


class _MemoryFiles(NamedTuple):
    """The names under which one version of cgroups reports on memory."""

    # The controller's folder, which is "" in version 2.
    controller: str
    # The files that hold the limit and the present use, in bytes.
    limit: str
    use: str
    # The entry of memory.stat for the part of the use that is reclaimable file cache.
    cache: str


_MEMORY_FILES = (
    _MemoryFiles("", "memory.max", "memory.current", "inactive_file"),
    _MemoryFiles("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
)


def _read_words(path: Path) -> list[str]:
    """Return the words of a file, or none if it cannot be read."""
    try:
        return path.read_text().split()
    except (OSError, ValueError):
        return []


def _read_limits(*paths: Path) -> list[int]:
    """Return the numbers in some cgroup files, or none if a file says there is no limit."""
    words = [word for path in paths for word in _read_words(path)]
    if not all(word.isdigit() for word in words):
        return []
    return list(map(int, words))


def _control_groups(controller: str) -> list[Path]:
    """Return this process's control group and its ancestors, which may each set a limit."""
    root = _CGROUP / controller
    for line in _read_words(_OWN_CGROUPS):
        # A line is "id:controllers:path".
        controllers, _, path = line.partition(":")[2].partition(":")
        if controller in controllers.split(","):
            inner = Path(path.lstrip("/"))
            return [root / group for group in (inner, *inner.parents)]
    return [root]


def cores() -> int:
    """Return how many cores this process may use, by its affinity and its container's quota."""
    count = os.cpu_count() or 1
    if hasattr(os, "sched_getaffinity"):
        count = len(os.sched_getaffinity(0))
    quotas = [_read_limits(group / "cpu.max") for group in _control_groups("")]
    for group in _control_groups("cpu"):
        quotas.append(_read_limits(group / "cpu.cfs_quota_us", group / "cpu.cfs_period_us"))
    for quota, period in (pair for pair in quotas if len(pair) == 2):
        count = min(count, math.ceil(quota / period))
    return max(1, count)


def format_bytes(count: float) -> str:
    """Format a number of bytes for a message, such as "1.5 GB"."""
    for unit, size in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= 999 * size:
            return f"{count / size:.0f} {unit}"
        if count >= size:
            return f"{count / size:.3g} {unit}"
    return f"{count:.0f} bytes"


def free_memory() -> int:
    """Return how many more bytes this process can use, within its container's limits."""
    import psutil

    free = int(psutil.virtual_memory().available)
    for files in _MEMORY_FILES:
        for group in _control_groups(files.controller):
            for limit in _read_limits(group / files.limit):
                words = _read_words(group / "memory.stat")
                statistics = dict(zip(words[::2], words[1::2], strict=False))
                cache = statistics.get(files.cache, 0)
                used = sum(_read_limits(group / files.use)) - int(cache)
                free = min(free, limit - max(0, used))
    return max(0, free)


def require_memory(more: float, task: str, fix: str) -> None:
    """Raise a `RenderError` unless `more` bytes are free for `task`.

    `more` is beyond what this process holds already. The message gives the sum of the two.
    """
    if more < _SMALL_BYTES:
        return
    import psutil

    free = free_memory()
    if more > free:
        held = psutil.Process().memory_info().rss
        needs = f"{task} needs about {format_bytes(held + more)} of memory"
        cause = f"{needs}: it has {format_bytes(held)}, and {format_bytes(free)} is free"
        raise RenderError(cause, fix).caused_by(f"too little memory: {fix}")


def require_disk(needed: float, path: Path) -> None:
    """Raise a `RenderError` unless the disk that `path` is on has `needed` bytes free."""
    import shutil

    absolute = path.absolute()
    folder = next((parent for parent in absolute.parents if os.path.isdir(parent)), None)
    if folder is None:
        cause = f"cannot write {path}: there is no drive {absolute.drive}"
        fix = "connect it, or choose another place with -o"
        raise RenderError(cause, fix).caused_by(f"no drive {absolute.drive}")
    free = shutil.disk_usage(folder).free
    if needed > free:
        raise RenderError(
            f"{path} needs about {format_bytes(needed)} of disk, and {format_bytes(free)} is free",
            "free some space, write elsewhere with -o, or ask for a smaller size",
        ).caused_by(f"too little disk for {folder}")


def map_in_threads(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Yield `work(item)` for each item in order, computed on several threads.

    The threads run only a few items ahead of the caller, which bounds the memory in use.
    """
    if threads <= 1:
        yield from map(work, items)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BaseException:
        pool.shutdown(wait=False, cancel_futures=True)  # an interruption does not wait for them
        raise
    pool.shutdown()
