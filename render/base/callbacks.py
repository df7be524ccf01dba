"""Lets a kernel call code that is not compiled into it, by that code's address.

An address is only a number in one of the kernel's arrays, so the kernel is compiled once, and
cached, whatever it will call. The code has the C type `void f(double *values)`.
"""

from __future__ import annotations

from _thread import get_ident
from collections.abc import Callable, Generator
from functools import cache
from typing import Any

# A Python function that is given a pointer to some floats, or a view of them.
Callback = Callable[[Any], None]

# What receives the calls of each callback, by its address, with the C function to be kept alive.
_receivers: dict[int, tuple[Generator[None, Any, None], object]] = {}
# A kernel cannot pass an exception on, so the latest on each thread waits here, by the thread's id.
_faults: dict[int, BaseException] = {}


def address_of(callback: Callback) -> int:
    """Return an address at which `call_at` finds a Python function, on this thread only.

    An exception in the function is kept for `take_fault`.
    """
    return _address_on_thread(callback, get_ident())


@cache
def _address_on_thread(callback: Callback, thread: int) -> int:
    import ctypes

    receiver = _receive_calls(callback, thread)
    next(receiver)
    c_function = ctypes.CFUNCTYPE(None, ctypes.POINTER(ctypes.c_double))(receiver.send)
    address = ctypes.cast(c_function, ctypes.c_void_p).value
    assert address
    _receivers[address] = receiver, c_function
    return address


def _receive_calls(callback: Callback, thread: int) -> Generator[None, Any, None]:
    """Call a callback with each value that is sent, and keep any exception.

    Ctrl-C in a compiled kernel is raised at the next instruction of Python. In a function, that
    would come before any `try`, and ctypes would print it and go on. A generator resumes
    inside its `try`.
    """
    while True:
        try:
            while True:
                values = yield
                if not isinstance(_faults.get(thread), KeyboardInterrupt):
                    callback(values)
        except GeneratorExit:
            return
        except BaseException as error:
            _faults[thread] = error


def take_fault() -> BaseException | None:
    """Return and forget the latest exception in a callback on this thread.

    Call this after each run of a kernel that has callbacks. An interruption is raised at once.
    """
    error = _faults.pop(get_ident(), None)
    if isinstance(error, KeyboardInterrupt):
        raise error
    return error


def call_at(address: int, values: Any, first: int) -> None:
    """Call the code at an address with `values[first:]`.

    A compiled kernel can call any C function. In plain Python, where `values` is a memory view,
    only a callback is called, and any other address is passed over.
    """
    if address in _receivers:
        _receivers[address][0].send(values[first:])


@cache
def compile_call_at() -> None:
    """Have numba compile `call_at` to a call through a pointer."""
    from llvmlite import ir
    from numba import types
    from numba.extending import intrinsic, overload

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        function_type = ir.FunctionType(ir.VoidType(), [ir.DoubleType().as_pointer()])
        function = builder.inttoptr(arguments[0], function_type.as_pointer())
        builder.call(function, [builder.inttoptr(arguments[1], function_type.args[0])])

    call = intrinsic(lambda context, code, data: (types.void(types.intp, types.intp), generate))

    intp = types.intp

    def compiled(address, values, first):  # type: ignore[no-untyped-def]  # numba compares these.
        call(address, intp(values.ctypes.data) + 8 * first)

    overload(call_at)(lambda address, values, first: compiled)
