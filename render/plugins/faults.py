"""Errors that point at a line of a plugin."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from render.base.errors import RenderError, SceneError, SourceLocation

# All that a plugin's code can raise, apart from an interruption.
FAULTS = (Exception, SystemExit)


def _location(
    file: str, line: int, start: int | None = None, end: int | None = 0
) -> SourceLocation:
    """Return a span of a Python file's line, from 0. By default it is all of the line's code."""
    import linecache

    linecache.checkcache(file)
    text = linecache.getline(file, line).rstrip()
    if start is None or not text.isascii():  # Python counts columns in bytes.
        start = len(text) - len(text.lstrip())
        end = 0
    path = Path(file)
    if path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    return SourceLocation(str(path), line, start + 1, (end or len(text)) - start, text)


def place_of(function: Callable[..., Any]) -> SourceLocation:
    """Return the line on which a function is defined."""
    import inspect
    import linecache

    code = getattr(inspect.unwrap(function), "__code__", None)
    if code is None:
        return SourceLocation("")
    # A function's first line is that of its first decorator.
    line = code.co_firstlineno
    while linecache.getline(code.co_filename, line).lstrip().startswith("@"):
        line += 1
    return _location(code.co_filename, line)


def fault_in(
    function: Callable[..., Any], error: BaseException, what: str, fix: str = ""
) -> BaseException:
    """Return what to raise for an exception in a user's function.

    `what` names the call. `fix` is for an exception that has none of its own.
    """
    import inspect

    namespace = getattr(inspect.unwrap(function), "__globals__", {})
    place = _last_line_run(error, namespace.get("__name__", ""), namespace.get("__file__"))
    return _reported(error, what, place or place_of(function), fix)


def fault_in_import(error: BaseException, what: str, module: str, file: str = "") -> BaseException:
    """Return what to raise for an exception in the import of a plugin's module."""
    if isinstance(error, RenderError) and error.place and error.place.line:
        return error  # A decorator has refused a definition.
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        place = _location(error.filename, error.lineno, max(0, (error.offset or 1) - 1))
        return SceneError(f"{what}: {type(error).__name__}: {error.msg}", "", place)
    has_brackets = str(error).endswith("positional argument: 'definition'")  # As in @render.mark()
    fix = "remove the brackets after the decorator" if has_brackets else ""
    return _reported(error, what, _last_line_run(error, module, file), fix)


def _reported(
    error: BaseException, what: str, place: SourceLocation | None, fix: str
) -> BaseException:
    if isinstance(error, MemoryError) or os.environ.get("RENDER_DEBUG"):
        return error
    if isinstance(error, RenderError):
        reported = SceneError(f"{what}: {error.cause}", error.fix, place)
    else:
        details = ": ".join(filter(None, [type(error).__name__, " ".join(str(error).split())]))
        reported = SceneError(f"{what}: {details}", fix, place)
    # In a notebook, this shows the whole traceback.
    reported.__cause__ = error
    return reported


def _last_line_run(error: BaseException, module: str, file: str | None) -> SourceLocation | None:
    """Return the innermost line of a traceback that is in a module's package or folder."""
    import traceback

    package = module.partition(".")[0]
    frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
    place = None
    for frame, entry in zip(frames, traceback.extract_tb(error.__traceback__), strict=True):
        is_in_package = str(frame.f_globals.get("__name__")).partition(".")[0] == package
        is_beside = file and Path(entry.filename).parent == Path(file).parent
        if entry.lineno and (is_in_package or is_beside):
            end = entry.end_colno if entry.end_lineno == entry.lineno else 0
            place = (entry.filename, entry.lineno, entry.colno, end)
    return _location(*place) if place else None
