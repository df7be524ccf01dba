"""The last few results, so that a frame redoes only what its tracks changed."""

from __future__ import annotations

from _thread import RLock, allocate_lock
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

T = TypeVar("T")

_MISSING: Any = object()
_ordering = RLock()


class Cache:
    """Keeps the `size` results that were used last. Two threads may each make the same one."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._kept: dict[Hashable, Any] = {}

    def get(self, identity: Hashable, make: Callable[[], T]) -> T:
        with _ordering:
            value: T = self._kept.pop(identity, _MISSING)
            if value is not _MISSING:
                self._kept[identity] = value
                return value
        value = make()
        with _ordering:
            self._kept[identity] = value
            if len(self._kept) > self.size:
                del self._kept[next(iter(self._kept))]
        return value


class Once(Generic[T]):
    """Work that is done by the first thread to ask for it. Any others wait, and share it."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make: Callable[[], T] | None = make
        self._lock = allocate_lock()

    def __call__(self) -> T:
        with self._lock:
            if self._make:
                self._value = self._make()
                self._make = None  # which lets go of all that it was made from
        return self._value
