"""Runs a plugin's code, from a file or from an installed package, and hashes its source."""

from __future__ import annotations

import hashlib
import importlib
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from types import ModuleType

from render.base.errors import SceneError, SourceLocation, near_miss, os_error_reason
from render.plugins.faults import FAULTS, fault_in_import
from render.schema.assets import announce

# The modules that plugin files have added to `sys.modules`, each with its file.
_own_modules: dict[str, Path] = {}
# The folders that they have added to `sys.path`.
_own_folders: list[str] = []


def hash_of(files: Iterable[Path]) -> str:
    """Return the SHA-256 of some files' bytes, or "" if there are none or one cannot be read."""
    with suppress(OSError):
        if source := b"\0".join(file.read_bytes() for file in files):
            return hashlib.sha256(source).hexdigest()
    return ""


def run_file(path: Path) -> str:
    """Run a plugin's file, and return the hash of it and of the modules beside it that it imports.

    Its folder goes last on `sys.path`, and its module gets a private name. So a plugin may import
    its neighbours, and one that is called random.py hides nothing.
    """
    announce(path)
    source = _read(path)
    path = path.absolute()
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
        _own_folders.append(str(path.parent))
    importlib.invalidate_caches()
    module = ModuleType(f"_render_plugin_{len(_own_modules)}")
    module.__file__ = str(path)
    packages_before = {name.partition(".")[0] for name in sys.modules.keys() - _own_modules.keys()}
    sys.modules[module.__name__] = module
    _own_modules[module.__name__] = path
    try:
        with _running_plugin():
            exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except FAULTS as error:
        what = f"cannot load the plugin {path.name}"
        fault = fault_in_import(error, what, module.__name__, str(path))
        if isinstance(fault, SceneError) and fault.place:
            announce(Path(fault.place.source))  # A module that failed is not in `sys.modules`.
        raise fault from error
    finally:
        neighbours = _modules_in(path.parent, packages_before)
        _own_modules.update(neighbours)
        for file in neighbours.values():
            announce(file)
    return hash_of([path, *sorted(neighbours.values())])


def forget_files() -> None:
    """Undo what `run_file` did to the interpreter, so that the files can be run afresh."""
    while _own_modules:
        sys.modules.pop(_own_modules.popitem()[0], None)
    while _own_folders:
        with suppress(ValueError):
            sys.path.remove(_own_folders.pop())


def run_module(name: str, plugin: str) -> str:
    """Import a module of the installed package `plugin`, and return the hash of that package."""
    try:
        with _running_plugin():
            importlib.import_module(name)
    except FAULTS as error:
        raise fault_in_import(error, f"cannot load the installed plugin {plugin}", name) from error
    package = sys.modules[name.partition(".")[0]]
    folders = getattr(package, "__path__", None)
    if folders is None:
        return hash_of([Path(package.__file__ or "")])
    return hash_of(file for folder in folders for file in sorted(Path(folder).rglob("*.py")))


def _read(path: Path) -> bytes:
    place = SourceLocation(f"--plugin {path}")
    fix = "give the path of a Python file, such as stars.py"
    if path.suffix.lower() == ".py" or not os.path.isfile(path):
        try:
            return path.read_bytes()
        except OSError as error:
            with suppress(OSError):
                others = [str(file) for file in path.parent.glob("*.py")]
                fix = near_miss(str(path), others, likeness=0.8) or fix
            raise SceneError(f"cannot read it: {os_error_reason(error)}", fix, place) from None
    raise SceneError("this is not a Python file", fix, place)


@contextmanager
def _running_plugin() -> Iterator[None]:
    """Keep what a plugin prints out of stdout, which may be a scene or a schema.

    No bytecode is written either. Python would take it for current after a quick edit that left the
    file's size alone.
    """
    earlier = sys.dont_write_bytecode
    sys.dont_write_bytecode = True
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.dont_write_bytecode = earlier


def _modules_in(folder: Path, other_packages: set[str]) -> dict[str, Path]:
    """Return the file of each module that was imported from a folder, by the module's name."""
    found = {}
    for name, module in list(sys.modules.items()):
        package = name.partition(".")[0]
        if package in other_packages or not getattr(module, "__file__", None):
            continue
        file = Path(str(module.__file__))
        if file == folder / f"{package}.py" or file.is_relative_to(folder / package):
            found[name] = file
    return found
