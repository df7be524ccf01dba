"""Heavy libraries, and tables of classes, that are imported on first use.

A mark or a format declares its settings and does its work in one file. Checking a scene imports
only the files of those that it names, and must not wait for numpy or cairo.
"""

import gc
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar, cast

__all__ = ["Array", "LazyTable", "cairo", "collector_paused", "np", "starting_up"]

T = TypeVar("T")


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause the garbage collector, for an import or a compilation.

    Those make very many objects and little garbage, so the collector would search in vain.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def starting_up() -> Iterator[None]:
    """Pause the garbage collector, and then hide every existing object from it for good.

    This is for the command's first imports, whose objects last as long as the process does.
    """
    with collector_paused():
        yield
        gc.freeze()


class LazyTable(Mapping[str, T]):
    """A table of classes by name, each of which is imported when it is first looked up.

    Each of `paths` is a module inside `package` and a class in that module, as in "images.Png".
    """

    def __init__(self, package: str, paths: Mapping[str, str]) -> None:
        self._package = package
        # A path is replaced by its class once that is imported.
        self.entries: dict[str, str | T] = dict(paths)

    def __getitem__(self, name: str) -> T:
        entry = self.entries[name]
        if isinstance(entry, str):
            module_name, _, class_name = entry.rpartition(".")
            module = import_module(f"{self._package}.{module_name}")
            self.entries[name] = getattr(module, class_name)
        return cast(T, self.entries[name])

    def __contains__(self, name: object) -> bool:
        return name in self.entries

    def __iter__(self) -> Iterator[str]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)


class _LazyModule:
    """Stands in for a module, and imports it when one of its attributes is first read."""

    def __init__(self, name: str) -> None:
        self._module_name = name

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("__"):
            raise AttributeError(attribute)
        with collector_paused():
            value = getattr(import_module(self._module_name), attribute)
        setattr(self, attribute, value)
        return value


if TYPE_CHECKING:
    import cairo
    import numpy as np
    from numpy.typing import NDArray

    Array = NDArray[Any]
else:
    cairo = _LazyModule("cairo")
    np = _LazyModule("numpy")
    Array = Any
