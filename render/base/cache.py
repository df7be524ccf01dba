"""Caches of recent results, so that a frame of a film redoes only the work that changed.

Nobody writes a cache key by hand here. A result is stored under the function that made it and that
function's arguments, and closures are refused. So the work cannot read a setting that its key
leaves out.
"""

from __future__ import annotations

from _thread import RLock, allocate_lock
from collections.abc import Callable, Hashable
from functools import partial, wraps
from types import FunctionType
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, TypeVarTuple, cast

T = TypeVar("T")
Owner = TypeVar("Owner")
Arguments = TypeVarTuple("Arguments")
Parameters = ParamSpec("Parameters")

_MISSING: Any = object()
# Guards the order of every cache. A lock for each would make a cache impossible to pickle.
_order_lock = RLock()


class Cache:
    """Keeps the `size` results that were used most recently.

    It is safe on any thread, though two threads may each compute the same result.
    """

    def __init__(self, size: int) -> None:
        self.size = size
        self._results: dict[Hashable, Any] = {}

    def call(
        self, owner: Owner, function: Callable[[Owner, *Arguments], T], *arguments: *Arguments
    ) -> T:
        """Return `function(owner, *arguments)`, from the cache if it is there.

        `owner` is the object that holds this cache. It is the same on every call, so it is left
        out of the key, where it would make a reference cycle and delay the freeing of its arrays.
        """
        require_plain_function(function)
        return self._get((function, arguments), partial(function, owner, *arguments))

    def result_of(self, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Return `function(*arguments)`, from the cache if it is there."""
        require_plain_function(function)
        return self._get((function, arguments), partial(function, *arguments))

    def subcache(self, name: Hashable, size: int) -> Cache:
        """Return a smaller cache inside this one, for results too large to keep many of."""
        return self._get(name, partial(Cache, size))

    def _get(self, key: Hashable, compute: Callable[[], T]) -> T:
        # A dict keeps its insertion order, so the least recently used entry is the first.
        with _order_lock:
            result: T = self._results.pop(key, _MISSING)
            if result is not _MISSING:
                self._results[key] = result
                return result
        result = compute()
        with _order_lock:
            self._results[key] = result
            if len(self._results) > self.size:
                del self._results[next(iter(self._results))]
        return result


def require_plain_function(function: Callable[..., Any]) -> None:
    """Refuse a closure, a bound method or a partial, which carry values that a key cannot see."""
    if not isinstance(function, FunctionType) or function.__closure__:
        raise TypeError(f"{function} must take all that it reads as arguments, to be cached")


def cached_method(
    size: int,
) -> Callable[
    [Callable[Concatenate[Owner, Parameters], T]], Callable[Concatenate[Owner, Parameters], T]
]:
    """Decorate a method so that each object keeps its last `size` results, by their arguments.

    The method may read only those attributes of its object that never change.
    """

    def decorate(method: Callable[..., T]) -> Any:
        attribute = f"_cache_of_{method.__name__}"

        @wraps(method)
        def cached(self: object, *arguments: Hashable) -> T:
            cache = cast(Cache, vars(self).setdefault(attribute, Cache(size)))
            return cache.call(self, method, *arguments)

        return cached

    return decorate


class Once(Generic[T]):
    """Work that the first thread to ask for it does. Other threads wait, and share the result."""

    def __init__(self, compute: Callable[[], T]) -> None:
        self._compute: Callable[[], T] | None = compute
        self._lock = allocate_lock()

    def __call__(self) -> T:
        with self._lock:
            if self._compute:
                self._result = self._compute()
                self._compute = None  # This frees everything that the result was made from.
        return self._result
