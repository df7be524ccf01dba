"""Kernels run as plain Python on small jobs, and through numba once a job repays its import."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

from render.lazy import np

_registered: set[Callable[..., Any]] = set()


def _register_helpers(function: Callable[..., Any]) -> None:
    from numba.extending import register_jitable

    for name in function.__code__.co_names:
        helper = function.__globals__.get(name)
        if isinstance(helper, FunctionType) and helper not in _registered:
            _registered.add(helper)
            # Kernels allocate nothing, and counting references would double their time.
            register_jitable(_nrt=False, forceinline=True)(helper)
            _register_helpers(helper)


@cache
def _compiled(kernel: Callable[..., int]) -> Callable[..., int]:
    import numba

    _register_helpers(kernel)
    compiled: Callable[..., int]
    try:
        # numba falls back to the user's cache folder when the install is read-only.
        compiled = numba.njit(kernel, cache=True, nogil=True, _nrt=False)
    except RuntimeError:  # nowhere at all to write
        compiled = numba.njit(kernel, nogil=True, _nrt=False)
    return compiled


def _viewed(value: Any) -> Any:
    """Cache views give Python's own integers, several times faster than numpy's scalars."""
    if isinstance(value, tuple):
        return type(value)(*map(_viewed, value))
    return value.data if isinstance(value, np.ndarray) else value


class Kernel:
    def __init__(self, function: Callable[..., int]) -> None:
        self.function = function
        self.loaded = False

    def __call__(self, *arguments: Any, big: bool) -> int:
        self.loaded = self.loaded or big
        if self.loaded:
            return _compiled(self.function)(*arguments)
        return self.function(*map(_viewed, arguments))
