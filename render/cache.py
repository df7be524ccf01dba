"""The last few results, so that a frame redoes only what its tracks changed."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Cache:
    """Keeps the `size` results that were used last."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._kept: dict[Hashable, Any] = {}

    def get(self, identity: Hashable, make: Callable[[], T]) -> T:
        value: T = self._kept.pop(identity) if identity in self._kept else make()
        self._kept[identity] = value
        if len(self._kept) > self.size:
            del self._kept[next(iter(self._kept))]
        return value
