"""Looks through all that a user's function can reach: its helpers, its constants and its tables.

The search follows global names, closures, containers and the attributes of objects. It stops at
libraries, which are taken not to change.
"""

from __future__ import annotations

import dis
import hashlib
import os
import sys
import sysconfig
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

_PLAIN = (type(None), bool, int, float, complex, str, bytes, range)
_LIBRARY_FOLDERS = (
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    f"{Path(__file__).parents[1]}{os.sep}",  # This program's own package.
)


def code_digest(function: Callable[..., Any]) -> str:
    """Return a hash of a function's code, and of the present value of all that it can reach."""
    digest = hashlib.sha256()
    for value in _reachable(function):
        digest.update(_description(value) + b"\0")
    return digest.hexdigest()


def attributes_read(function: Callable[..., Any]) -> frozenset[str]:
    """Return each attribute that a function, or any code it can reach, reads from a local value."""
    codes = (value for value in _reachable(function) if isinstance(value, CodeType))
    return frozenset(
        step.argval
        for code in codes
        for before, step in pairwise(dis.get_instructions(code))
        if step.opname in ("LOAD_ATTR", "LOAD_METHOD") and before.opname != "LOAD_GLOBAL"
    )


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """Yield some code, and that of each function and comprehension inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def _reachable(function: Callable[..., Any]) -> Iterator[object]:
    """Yield a function and all that it can reach, in an order that is the same in every process."""
    package = str(function.__module__).partition(".")[0]
    # The values are kept, so that no other can be given the same id.
    seen: dict[int, object] = {}
    pending: list[object] = [function]
    while pending:
        value = pending.pop()
        yield value
        if not isinstance(value, _PLAIN) and id(value) not in seen:
            seen[id(value)] = value
            pending += _parts(value, package)


def _is_users(module: object, package: str) -> bool:
    """Return whether the module of this name is in the user's own `package`, or in no library."""
    if str(module).partition(".")[0] == package:
        return True
    file = getattr(sys.modules.get(str(module)), "__file__", None)
    return file is not None and not file.startswith(_LIBRARY_FOLDERS)


def _parts(value: Any, package: str) -> list[object]:
    """Return the values that are directly inside another."""
    match value:
        case CodeType():
            return list(value.co_consts)
        case dict():
            return [*value, *value.values()]
        case list() | tuple():
            return list(value)
        case set() | frozenset():
            return sorted(value, key=repr)
        case partial():
            return [value.func, value.args, value.keywords]
        case MethodType():
            return [value.__func__, value.__self__]
        case property():
            return [value.fget]
        case staticmethod() | classmethod():
            return [value.__func__]
        case ModuleType():
            return []
        case FunctionType() if _is_users(value.__globals__.get("__name__"), package):
            return _parts_of_function(value, package)
        case type() if _is_users(value.__module__, package):
            members = (member for name, member in vars(value).items() if name != "__dict__")
            return [*value.__bases__, *members]
    attributes = getattr(value, "__dict__", {})
    if not isinstance(value, type) and _is_users(type(value).__module__, package):
        return [type(value), attributes]
    # This is how a decorator such as `functools.cache` keeps its function.
    return [attributes["__wrapped__"]] if "__wrapped__" in attributes else []


def _parts_of_function(function: FunctionType, package: str) -> list[object]:
    names = [name for code in codes_in(function.__code__) for name in code.co_names]
    parts: list[object] = [function.__globals__[n] for n in names if n in function.__globals__]
    for cell in function.__closure__ or ():
        try:
            parts.append(cell.cell_contents)
        except ValueError:  # Its variable has no value yet.
            continue
    for module in [part for part in parts if isinstance(part, ModuleType)]:
        if _is_users(module.__name__, package):
            parts += [vars(module)[name] for name in names if name in vars(module)]
    return [*parts, function.__code__, function.__defaults__, function.__kwdefaults__]


def _description(value: Any) -> bytes:
    """Describe a value, apart from the values inside it."""
    if isinstance(value, CodeType):
        return value.co_code + repr((value.co_names, value.co_varnames)).encode()
    if isinstance(value, int):  # A very long number cannot be written in decimal.
        return hex(value).encode()
    if isinstance(value, _PLAIN):
        return repr(value).encode()
    if isinstance(value, dict | list | tuple | set | frozenset):
        return f"{type(value).__name__} {len(value)}".encode()
    if isinstance(value, type | ModuleType | FunctionType):
        return value.__name__.encode()
    if type(value).__module__ == "numpy" and hasattr(value, "tobytes"):
        return f"{value.dtype} {value.shape}".encode() + bytes(value.tobytes())
    if type(value).__module__ in ("fractions", "decimal", "math", "builtins", "numpy"):
        return repr(value).partition(" at 0x")[0].encode()
    return type(value).__name__.encode()
