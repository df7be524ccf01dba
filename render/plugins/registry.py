"""The fields, functions and marks that are defined in this process, by name.

A definition comes from a file that `--plugin` named, from the user's own program, or from an
installed package, and that is their order of precedence. Installed packages are imported only when
a name is found nowhere else, so a scene that needs none of them neither waits for them nor can be
stopped by one.
"""

from __future__ import annotations

import os
from _thread import RLock
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from render.base.errors import RenderError, SceneError, near_miss, suggestion
from render.base.progress import listener

if TYPE_CHECKING:
    from render.plugins.definitions import Definition, Kind

ENTRY_POINT_GROUP = "render.plugins"
# Fields and functions are both names in formulas, so one replaces the other. Marks are apart.
_Key = tuple[bool, str]


class _Registry:
    """All the state of this module."""

    def __init__(self) -> None:
        self.from_files: dict[_Key, Definition] = {}
        self.from_program: dict[_Key, Definition] = {}
        self.installed: dict[_Key, list[Definition]] = {}
        # The files that `load_files` was last given.
        self.files: tuple[Path, ...] = ()
        # Why each installed plugin failed to load, or None until they have been looked for.
        self.failures: dict[str, RenderError] | None = None
        # While a plugin is being loaded, what it has defined so far.
        self.collected: list[Definition] | None = None


_state = _Registry()
_lock = RLock()


def _key(kind: Kind, name: str) -> _Key:
    return kind == "mark", name


def define(definition: Definition) -> None:
    """Add a definition, in place of any earlier one of its name."""
    from render.plugins.importing import hash_of

    with _lock:
        if _state.collected is not None:
            _state.collected.append(definition)
            return
        file = _file_of(definition)
        _state.from_program[_key(definition.kind, definition.name)] = definition.replace(
            plugin=file.name if file else "", source_hash=hash_of([file] if file else [])
        )


def _file_of(definition: Definition) -> Path | None:
    """Return the file of a definition's module. A notebook has none."""
    import inspect

    assert definition.function
    file = getattr(inspect.unwrap(definition.function), "__globals__", {}).get("__file__")
    return Path(file) if file and os.path.isfile(file) else None


def find(kind: Kind, name: str) -> Definition | None:
    """Return the definition with a name. For a field or a function, it may be the other kind."""
    key = _key(kind, name)
    with _lock:
        if key not in _state.from_files and key not in _state.from_program:
            _load_installed()
        if key in _state.from_files:
            return _state.from_files[key]
        if key in _state.from_program:
            return _as_it_is_now(_state.from_program[key])
        installed = _state.installed.get(key, [])
    if len(installed) > 1:
        plugins = " and ".join(definition.plugin for definition in installed)
        raise SceneError(f"the installed plugins {plugins} each define {name}", "uninstall one")
    return installed[0] if installed else None


def _as_it_is_now(definition: Definition) -> Definition:
    """Return a program's definition with a fresh digest, since its globals may have changed."""
    from render.plugins.inspection import code_digest

    assert definition.function
    return _finished(definition, digest=code_digest(definition.function))


def _finished(definition: Definition, **attributes: str) -> Definition:
    """Fill in what cannot be known until the helpers that follow a function have been defined."""
    from render.plugins.inspection import attributes_read

    assert definition.function
    read = attributes_read(definition.function) if definition.kind == "mark" else frozenset()
    return definition.replace(attributes_read=read, **attributes)


def defined(kind: Kind) -> dict[str, Definition]:
    """Return the definitions of one kind by name, without looking for installed plugins."""
    with _lock:
        installed = {key: rivals[0] for key, rivals in _state.installed.items()}
        merged = installed | _state.from_program | _state.from_files
    return {each.name: each for each in merged.values() if each.kind == kind}


def function_of(definition: Definition) -> Callable[..., Any]:
    """Return a definition's function. In a worker, that is the worker's own copy of it."""
    if definition.function:
        return definition.function
    ours = find(definition.kind, definition.name)
    if ours and ours.function and _has_same_code(ours, definition):
        return ours.function
    plugin = definition.plugin or "that has it"
    if ours:
        cause = f"a worker has another version of the plugin {plugin}, for {definition.title}"
        raise RenderError(cause, "install the same version on every worker, and restart them")
    cause = f"{definition.title} needs the plugin {plugin}, which a worker does not have"
    fix = "install it as a package on every worker, and restart them"
    raise RenderError(cause, fix + broken_plugins())


def _has_same_code(one: Definition, other: Definition) -> bool:
    has_same_source = bool(one.source_hash) and one.source_hash == other.source_hash
    return has_same_source or one.digest == other.digest


def fix_for_unknown(typed: str, choices: Sequence[str]) -> str:
    """Return the fix for a name that is neither built in nor defined by a plugin."""
    fix = near_miss(typed, choices, likeness=0.8)
    if not fix:
        fix = suggestion(typed, choices)
        fix += " If" if fix.endswith("?") else "; if"
        fix += " it is in a plugin, add --plugin FILE.py"
    return fix + broken_plugins()


def broken_plugins() -> str:
    """Return an ending for a fix, which tells of each installed plugin that failed to load."""
    return "".join(f" ({_on_one_line(error)})" for error in (_state.failures or {}).values())


def _on_one_line(error: RenderError) -> str:
    place = error.place
    return f"{place.source}:{place.line}: {error.cause}" if place else error.cause


# Loading.


def _collect(plugin: str, run: Callable[..., str], *arguments: Any) -> dict[_Key, Definition]:
    """Run a plugin, and return what it defines. `run` returns the hash of its source."""
    outer = _state.collected
    collected = _state.collected = []
    try:
        source_hash = run(*arguments)
    finally:
        _state.collected = outer
    origin = {"plugin": plugin, "source_hash": source_hash, "digest": source_hash}
    return {_key(each.kind, each.name): _finished(each, **origin) for each in collected}


def load_files(paths: Sequence[Path]) -> None:
    """Run the plugins in some files, in place of those that this function loaded before."""
    if not (paths or _state.files):
        return
    from render.plugins.importing import forget_files, run_file

    with _lock:
        forget_files()
        _state.files = tuple(dict.fromkeys(path.absolute() for path in paths))
        _state.from_files = {}
        for path in {path.absolute(): path for path in paths}.values():
            definitions = _collect(path.name, run_file, path)
            if not definitions:
                fix = "put @render.mark, @render.field or @render.function above a function"
                listener().warn(f"the plugin {path} defines nothing: {fix}")
            for key in sorted(definitions.keys() & _state.from_files.keys()):
                earlier = _state.from_files[key]
                listener().warn(f"{path} replaces {earlier.title} of {earlier.plugin}")
            _state.from_files |= definitions


def loaded_files() -> tuple[Path, ...]:
    """Return the files that `load_files` was last given, as absolute paths."""
    return _state.files


@contextmanager
def forgetting_files() -> Iterator[None]:
    """After the block, forget any plugin files that were loaded in it."""
    try:
        yield
    finally:
        load_files(())


def load_all_installed() -> None:
    """Import the installed plugins, for a list or a menu of all there is. Warn of broken ones."""
    _load_installed()
    for error in (_state.failures or {}).values():
        listener().warn(_on_one_line(error))


def _load_installed() -> None:
    """Import the installed plugins, unless that is done."""
    with _lock:
        if _state.failures is None:
            from importlib.metadata import entry_points

            _state.failures = {}
            for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda e: e.value):
                plugin = entry.dist.name if entry.dist else entry.name
                # The value is "module:object [extras]". `entry.module` would crash on a bad name.
                module = entry.value.partition("[")[0].partition(":")[0].strip()
                try:
                    _install(module, plugin)
                except RenderError as error:
                    _state.failures[plugin] = error


def _install(module: str, plugin: str) -> None:
    from render.plugins.importing import run_module

    for key, definition in _collect(plugin, run_module, module, plugin).items():
        _state.installed.setdefault(key, []).append(definition)
