"""Just-in-time compilation of kernels with numba.

A *kernel* is an inner loop, written in the subset of Python that numba compiles. It needs no
decorator, and nor do the functions that it calls, so its module can be imported without numba. A
`Kernel` runs as plain Python until a job is large enough to repay the time that numba takes to
load. `run_compiled` always compiles.
"""

from __future__ import annotations

import time
from _thread import allocate_lock
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache, partial
from pathlib import Path
from types import FunctionType
from typing import Any, cast

from render.base.bits import bit_count
from render.base.callbacks import call_at, compile_call_at
from render.base.lazy import Array, collector_paused, np
from render.base.progress import listener

Function = Callable[..., Any]
# A kernel is compiled once it has spent this long as plain Python, since many small jobs, as in a
# sweep, also repay the loading of numba.
_PLAIN_SECONDS = 2.0
# Options that numba does not promise to keep. Kernels allocate nothing, and counting references to
# their arrays would double their time. No C code calls them, and a wrapper for that would be
# compiled for every helper.
_PRIVATE_OPTIONS = {"_nrt": False, "no_cfunc_wrapper": True}
# The helper functions that numba has been told about.
_registered: set[Function] = set()
# The compiled kernels of `run_compiled`, by the kernel and its arguments' dtypes.
_loaded: dict[tuple[Any, ...], Function] = {}
_loading = allocate_lock()


def _globals_of(function: Function) -> dict[str, Any]:
    """Return the global variables that a function refers to, by name."""
    known = function.__globals__
    return {name: known[name] for name in function.__code__.co_names if name in known}


def _helpers(kernel: Function) -> list[Function]:
    """Return every function that a kernel calls, directly or indirectly."""
    found = [kernel]
    for function in found:
        for value in _globals_of(function).values():
            if isinstance(value, FunctionType) and value not in found:
                found.append(value)
    return found[1:]


def _fingerprint(kernel: Function) -> str:
    """Return a hash of all that is compiled into a kernel: its files and its constants."""
    import hashlib

    functions = [kernel, *_helpers(kernel)]
    digest = hashlib.sha256()
    for name in dict.fromkeys(function.__code__.co_filename for function in functions):
        digest.update(Path(name).read_bytes())
    for function in functions:
        values = _globals_of(function).values()
        constants = [value for value in values if isinstance(value, int | float | tuple)]
        digest.update(repr(constants).encode())
    return digest.hexdigest()[:12]


def _compiled_for(
    kernel: Function, arguments: tuple[Any, ...], fast_math: bool = False
) -> Function:
    """Return a kernel that is compiled for arguments like these."""
    with collector_paused():
        import numba

        return _compiled(kernel, tuple(map(numba.typeof, arguments)), fast_math)


@cache
def _compiled(kernel: Function, types: tuple[Any, ...], fast_math: bool = False) -> Function:
    """Compile a kernel for arguments of the numba `types`, or load it from the disk cache.

    With `fast_math`, floats may round in whichever way is quickest, and no division is checked.
    """
    arithmetic = {"fastmath": True, "error_model": "numpy"} if fast_math else {}
    with suppress(Exception):  # numba does not say how it would refuse an option that it dropped.
        return _with_private_options(kernel, types, arithmetic)
    return _with_public_options(kernel, arithmetic)


def _with_private_options(
    kernel: Function, types: tuple[Any, ...], arithmetic: dict[str, Any]
) -> Function:
    """Compile a kernel with `_PRIVATE_OPTIONS`, and cache it on the disk if that is possible."""
    import numba

    renamed = _prepared(kernel, arithmetic)
    options = {"nogil": True, **_PRIVATE_OPTIONS, **arithmetic}
    compiled: Any
    # numba falls back to the user's cache folder when the install is read-only.
    with suppress(Exception):  # nowhere at all to write
        compiled = numba.njit(renamed, cache=True, **options)
        with suppress(Exception):  # a damaged cache fails in any way that unpickling can
            compiled.compile(types)
            return cast(Function, compiled)
        compiled.recompile()  # which starts the cache afresh
        compiled.compile(types)
        return cast(Function, compiled)
    compiled = numba.njit(renamed, **options)
    compiled.compile(types)
    return cast(Function, compiled)


def _prepared(kernel: Function, arithmetic: dict[str, Any]) -> Function:
    """Tell numba about a kernel's helpers, and return a copy of it that is safe to cache."""
    from numba.extending import register_jitable

    for helper in set(_helpers(kernel)) - _registered:
        if helper is bit_count:
            _compile_bit_count_natively()
        elif helper is call_at:
            compile_call_at()
        else:
            register_jitable(forceinline=True, **_PRIVATE_OPTIONS, **arithmetic)(helper)
        _registered.add(helper)
    # numba's cache watches only the kernel's own file, but it names its entries after the kernel.
    renamed = FunctionType(kernel.__code__, kernel.__globals__)
    renamed.__qualname__ = f"{kernel.__name__}_{_fingerprint(kernel)}"
    return renamed


def compiled_address(callback: Function) -> int:
    """Compile a function for `call_at`, and return its address, or 0 if numba cannot."""
    compiled = _c_function(callback)
    return int(compiled.address) if compiled else 0


@cache
def _c_function(callback: Function) -> Any:
    """Return a callback as a C function. Its code lasts only as long as this object."""
    import numba

    for is_cached in (True, False):  # The cache may be damaged, or have nowhere to write.
        with suppress(Exception):
            compiler = numba.cfunc("void(CPointer(float64))", cache=is_cached)
            return compiler(_prepared(callback, {}))
    return None


def _compile_bit_count_natively() -> None:
    """Have numba compile `bit_count` to the processor's own instruction."""
    from numba import int64
    from numba.extending import intrinsic, overload

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    instruction = intrinsic(lambda context, word: (int64(int64), generate))
    options = {"forceinline": True, **_PRIVATE_OPTIONS}
    overload(bit_count, jit_options=options)(lambda word: lambda word: instruction(word))


def _with_public_options(kernel: Function, arithmetic: dict[str, Any]) -> Function:
    """Prepare a kernel for compiling with only what numba documents. It is slower, and not cached.

    The helpers may be registered with other options already, and that cannot be undone. So each
    function is copied, with global variables in which the helpers' names lead to the copies.
    """
    import numba

    compile_call_at()
    functions = [kernel, *(helper for helper in _helpers(kernel) if helper is not call_at)]
    namespaces = {function: dict(function.__globals__) for function in functions}
    copies = {}
    for function, namespace in namespaces.items():
        copy = FunctionType(function.__code__, namespace, argdefs=function.__defaults__)
        copies[function] = numba.njit(copy, nogil=True, **arithmetic)
    for function, namespace in namespaces.items():
        for name, value in _globals_of(function).items():
            if isinstance(value, FunctionType) and value in copies:
                namespace[name] = copies[value]
    return cast(Function, copies[kernel])


def run_compiled(kernel: Function, *arguments: Any) -> None:
    """Compile a kernel if necessary, and run it. This is safe on any thread.

    It is for work on pixels, which plain Python could never do in time. It uses `fast_math`, so its
    floats may be off in their last bits.
    """
    variant = (kernel, *(getattr(argument, "dtype", None) for argument in arguments))
    with _loading:
        if variant not in _loaded:
            _loaded[variant] = _compiled_for(kernel, arguments, fast_math=True)
    _loaded[variant](*arguments)


def contiguous_array(values: Array) -> Array:
    """Return the values as a writable C-contiguous array, copying them only if necessary.

    numba would compile a kernel again for each other layout.
    """
    return np.require(values, requirements=["C", "W"])


def _as_memory_views(value: Any) -> Any:
    """Replace an array, or the arrays in a named tuple, by memory views.

    Indexing a view gives Python's own integers, which are several times faster than numpy's
    scalars.
    """
    if isinstance(value, tuple):
        return type(value)(*map(_as_memory_views, value))
    if isinstance(value, np.ndarray):
        return value.data
    return value


class Kernel:
    """A kernel that runs as plain Python at first, and is compiled once that is worth while.

    Every call must pass arguments of the same types. For other types, ask for a `variant`. If it
    has a `title`, the user is told while it is being compiled, since that takes a while.
    """

    def __init__(self, function: Callable[..., int], title: str = "") -> None:
        self.function = function
        self._title = title
        # Whether it has switched to compiled code. It never switches back.
        self.loaded = False
        self._plain_seconds = 0.0
        self._compiled: Function | None = None
        self._variants: dict[tuple[bool, ...], Kernel] = {}

    def variant(self, *optional: object) -> Kernel:
        """Return a separate kernel for each pattern of None among the `optional` arguments."""
        key = tuple(value is None for value in optional)
        if all(key):
            return self
        return self._variants.setdefault(key, Kernel(self.function, self._title))

    def __call__(self, *arguments: Any, big: bool) -> int:
        """Run the kernel and return its status. `big` says that the job is worth compiling."""
        self.loaded = self.loaded or big or self._plain_seconds > _PLAIN_SECONDS
        if not self.loaded:
            began = time.perf_counter()
            status = self.function(*map(_as_memory_views, arguments))
            self._plain_seconds += time.perf_counter() - began
            return status
        if self._compiled is None:
            self._compiled = listener().wait_for_compiler(partial(self._compile, arguments))
        return int(self._compiled(*arguments))

    def _compile(self, arguments: tuple[Any, ...]) -> Function:
        with collector_paused(), _announced(self._title) if self._title else nullcontext():
            return _compiled_for(self.function, arguments)


def _announced(title: str) -> AbstractContextManager[None]:
    """Return a context in which the user is told if numba compiles, and does not just load."""
    from numba.core import event

    class Announcer(event.Listener):  # type: ignore[misc]
        has_spoken = False

        def on_start(self, _: object) -> None:
            if not self.has_spoken:
                self.has_spoken = True
                listener().note(f"compiling {title}, which happens only once")

        def on_end(self, _: object) -> None:
            pass

    return cast(AbstractContextManager[None], event.install_listener("numba:compile", Announcer()))
