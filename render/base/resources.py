"""What this machine has to give: cores, memory and disk."""

from __future__ import annotations

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

from render.base.errors import RenderError

Item = TypeVar("Item")
Result = TypeVar("Result")

_CGROUP = Path("/sys/fs/cgroup")
_OWN_CGROUPS = Path("/proc/self/cgroup")
# Below this, asking costs more than it could save.
_SMALL_BYTES = 90_000_000


class _MemoryFiles(NamedTuple):
    """What a version of cgroups calls a limit, the use, and the part of that which is cache."""

    controller: str
    limit: str
    use: str
    cache: str


_MEMORY_FILES = (
    _MemoryFiles("", "memory.max", "memory.current", "inactive_file"),
    _MemoryFiles("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
)


def _words(path: Path) -> list[str]:
    try:
        return path.read_text().split()
    except (OSError, ValueError):
        return []


def _numbers(*paths: Path) -> list[int]:
    """Those in some limit files; none where there is no limit."""
    words = [word for path in paths for word in _words(path)]
    if not all(word.isdigit() for word in words):
        return []
    return list(map(int, words))


def _groups(controller: str) -> list[Path]:
    """This process's control group and all those around it, any of which may have a limit."""
    root = _CGROUP / controller
    for line in _words(_OWN_CGROUPS):
        controllers, _, own = line.partition(":")[2].partition(":")
        if controller in controllers.split(","):
            inner = Path(own.lstrip("/"))
            return [root / group for group in (inner, *inner.parents)]
    return [root]


def cores() -> int:
    """The cores that this process may use, by its affinity and its container's quota."""
    count = os.cpu_count() or 1
    if hasattr(os, "sched_getaffinity"):
        count = len(os.sched_getaffinity(0))
    quotas = [_numbers(group / "cpu.max") for group in _groups("")]
    quotas += [_numbers(g / "cpu.cfs_quota_us", g / "cpu.cfs_period_us") for g in _groups("cpu")]
    for quota, period in (pair for pair in quotas if len(pair) == 2):
        count = min(count, math.ceil(quota / period))
    return max(1, count)


def in_bytes(count: float) -> str:
    for unit, size in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= 999 * size:
            return f"{count / size:.0f} {unit}"
        if count >= size:
            return f"{count / size:.3g} {unit}"
    return f"{count:.0f} bytes"


def free_memory() -> int:
    import psutil

    free = int(psutil.virtual_memory().available)
    for files in _MEMORY_FILES:
        for group in _groups(files.controller):
            for limit in _numbers(group / files.limit):
                statistics = _words(group / "memory.stat")
                cache = dict(zip(statistics[::2], statistics[1::2], strict=False)).get(
                    files.cache, 0
                )
                used = sum(_numbers(group / files.use)) - int(cache)
                free = min(free, limit - max(0, used))
    return max(0, free)


def require_memory(more: float, task: str, fix: str) -> None:
    """`more` is beyond what this process holds already. The user is told of the whole."""
    if more < _SMALL_BYTES:
        return
    import psutil

    free = free_memory()
    if more > free:
        held = psutil.Process().memory_info().rss
        needs = f"{task} needs about {in_bytes(held + more)} of memory"
        raise RenderError(f"{needs}: it has {in_bytes(held)}, and {in_bytes(free)} is free", fix)


def require_disk(needed: float, path: Path) -> None:
    import shutil

    absolute = path.absolute()
    folder = next((parent for parent in absolute.parents if os.path.isdir(parent)), None)
    if folder is None:
        cause = f"cannot write {path}: there is no drive {absolute.drive}"
        raise RenderError(cause, "connect it, or choose another place with -o")
    free = shutil.disk_usage(folder).free
    if needed > free:
        raise RenderError(
            f"{path} needs about {in_bytes(needed)} of disk, and {in_bytes(free)} is free",
            "free some space, write elsewhere with -o, or ask for a smaller size",
        )


def in_threads(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """`map` on several threads: in order, and only a few items ahead."""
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
