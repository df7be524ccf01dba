"""Lets the panels and shots that inherit one list of layers share the work of reading it.

A film may have thousands of panels with dozens of layers each. Nothing is kept once a scene has
been read, since a file that it names, or a plugin, may have changed by the next time.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Generic, TypeVar, TypeVarTuple

from render.base import limits
from render.base.cache import Cache

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

_cache: ContextVar[Cache | None] = ContextVar("shared layers", default=None)


class ByIdentity(Generic[T]):
    """A cache's key that matches only the very same object, and so is quick to compare."""

    def __init__(self, value: T) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ByIdentity) and self.value is other.value


@contextmanager
def sharing_layers() -> Iterator[None]:
    """Keep the results of `shared` until the outermost such `with` block ends."""
    # Each panel of a shot has a few results, which the next shot may want.
    token = _cache.set(_cache.get() or Cache(8 * limits.PANELS.most))
    try:
        yield
    finally:
        _cache.reset(token)


def shared(function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """Return `function(*arguments)`. Inside `sharing_layers`, equal calls share one result."""
    cache = _cache.get()
    return cache.result_of(function, *arguments) if cache else function(*arguments)
