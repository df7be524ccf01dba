"""Heavy libraries, imported on first use.

A mark or a format declares its settings and does its work in one file. Checking a scene reads
those files, and must not wait for numpy or cairo.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["Array", "cairo", "np"]


class _LazyModule:
    """Stands in for a module, and imports it when one of its attributes is first read."""

    def __init__(self, name: str) -> None:
        self._module_name = name

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("__"):
            raise AttributeError(attribute)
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
