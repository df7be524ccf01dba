"""Kernels run as plain Python on small jobs, and through numba once a job repays its import."""

from __future__ import annotations

import time
from _thread import allocate_lock
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, cast

from render.base.lazy import Array, np

Function = Callable[..., Any]
# Many small jobs, as in a sweep, repay it too.
_PLAIN_SECONDS = 3.0
_registered: set[Function] = set()
_loaded: dict[tuple[Any, ...], Function] = {}
_loading = allocate_lock()


def _globals_of(function: Function) -> dict[str, Any]:
    known = function.__globals__
    return {name: known[name] for name in function.__code__.co_names if name in known}


def _helpers(kernel: Function) -> list[Function]:
    """Every function that it calls, however indirectly."""
    found = [kernel]
    for function in found:
        for value in _globals_of(function).values():
            if isinstance(value, FunctionType) and value not in found:
                found.append(value)
    return found[1:]


def _fingerprint(kernel: Function) -> str:
    """Of all that is compiled into it: each function's file, and the constants that it reads."""
    import hashlib

    functions = [kernel, *_helpers(kernel)]
    digest = hashlib.sha256()
    for name in dict.fromkeys(function.__code__.co_filename for function in functions):
        digest.update(Path(name).read_bytes())
    for function in functions:
        constants = [
            v for v in _globals_of(function).values() if isinstance(v, int | float | tuple)
        ]
        digest.update(repr(constants).encode())
    return digest.hexdigest()[:12]


@cache
def _compiled(kernel: Function, types: tuple[Any, ...], is_loose: bool = False) -> Function:
    """If it `is_loose`, floats may round as is quickest, and no division is checked."""
    import numba
    from numba.extending import register_jitable

    arithmetic = {"fastmath": True, "error_model": "numpy"} if is_loose else {}
    for helper in set(_helpers(kernel)) - _registered:
        _registered.add(helper)
        # Kernels allocate nothing, and counting references would double their time.
        register_jitable(_nrt=False, forceinline=True, **arithmetic)(helper)
    # numba's cache watches only the kernel's own file, but it names its entries after the kernel.
    named = FunctionType(kernel.__code__, kernel.__globals__)
    named.__qualname__ = f"{kernel.__name__}_{_fingerprint(kernel)}"
    options = {"nogil": True, "_nrt": False, **arithmetic}
    compiled: Any
    # numba falls back to the user's cache folder when the install is read-only.
    with suppress(Exception):  # nowhere at all to write
        compiled = numba.njit(named, cache=True, **options)
        with suppress(Exception):  # a damaged cache fails in any way that unpickling can
            compiled.compile(types)
            return cast(Function, compiled)
        compiled.recompile()  # which starts the cache afresh
        compiled.compile(types)
        return cast(Function, compiled)
    return cast(Function, numba.njit(named, **options))


def run_compiled(kernel: Function, *arguments: Any) -> None:
    """For work on pixels, which plain Python could never do in time. It is safe on any thread."""
    variant = (kernel, *(getattr(argument, "dtype", None) for argument in arguments))
    with _loading:
        if variant not in _loaded:
            import numba

            types = tuple(map(numba.typeof, arguments))
            _loaded[variant] = _compiled(kernel, types, is_loose=True)
    _loaded[variant](*arguments)


def plain_array(values: Array) -> Array:
    """Laid out the one way, since a kernel is compiled again for each other."""
    return np.require(values, requirements=["C", "W"])


def _viewed(value: Any) -> Any:
    """Memory views give Python's own integers, several times faster than numpy's scalars."""
    if isinstance(value, tuple):
        return type(value)(*map(_viewed, value))
    if isinstance(value, np.ndarray):
        return value.data
    return value


class Kernel:
    def __init__(self, function: Callable[..., int]) -> None:
        self.function = function
        self.loaded = False
        self._plain_seconds = 0.0
        self._compiled: Function | None = None

    def __call__(self, *arguments: Any, big: bool) -> int:
        self.loaded = self.loaded or big or self._plain_seconds > _PLAIN_SECONDS
        if not self.loaded:
            began = time.perf_counter()
            status = self.function(*map(_viewed, arguments))
            self._plain_seconds += time.perf_counter() - began
            return status
        if self._compiled is None:
            import numba

            self._compiled = _compiled(self.function, tuple(map(numba.typeof, arguments)))
        return int(self._compiled(*arguments))
