"""What this machine has to give: cores, memory and disk."""

from __future__ import annotations

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from render.errors import RenderError

Item = TypeVar("Item")
Result = TypeVar("Result")

_CGROUP = Path("/sys/fs/cgroup")
# Below this, asking costs more than it could save.
_SMALL_BYTES = 200_000_000


def _cgroup_numbers(*names: str) -> list[int]:
    """The numbers in a container's limit files; none where there is no limit."""
    try:
        numbers = [int(word) for name in names for word in (_CGROUP / name).read_text().split()]
    except (OSError, ValueError):
        return []
    return numbers if all(number > 0 for number in numbers) else []


def cores() -> int:
    """The cores that this process may use, by its affinity and its container's quota."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quota = _cgroup_numbers("cpu.max") or _cgroup_numbers(
        "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"
    )
    return min(count or 1, math.ceil(quota[0] / quota[1])) if quota else count or 1


def in_bytes(count: float) -> str:
    for unit, size in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= size:
            return (
                f"{count / size:.3g} {unit}" if count < 999 * size else f"{count / size:.0f} {unit}"
            )
    return f"{count:.0f} bytes"


def require_memory(needed: float, task: str, fix: str) -> None:
    if needed < _SMALL_BYTES:
        return
    import psutil

    limit = _cgroup_numbers("memory.max") or _cgroup_numbers("memory/memory.limit_in_bytes")
    free = min([psutil.virtual_memory().available, *limit])
    if needed > free:
        raise RenderError(
            f"{task} needs about {in_bytes(needed)} of memory, and {in_bytes(free)} is free", fix
        )


def require_disk(needed: float, path: Path) -> None:
    import shutil

    folder = next(parent for parent in path.absolute().parents if parent.exists())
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

    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        try:
            for item in items:
                pending.append(pool.submit(work, item))
                if len(pending) > 2 * threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
