"""Posters, films and GIFs of walks and factions on a numbered chessboard.

The names in `__all__` are the API. Everything else is private.
"""

from typing import TYPE_CHECKING, Any

from render.base.errors import RenderError, SceneError
from render.version import VERSION

if TYPE_CHECKING:
    from render.api import Film, Scene, film, frame, load, simulate, write
    from render.decorators import field, function, mark
    from render.sim.public_run import Run
    from render.style.plugin_marks.drawing import Color, Drawing

__all__ = [
    "Color",
    "Drawing",
    "Film",
    "RenderError",
    "Run",
    "Scene",
    "SceneError",
    "field",
    "film",
    "frame",
    "function",
    "load",
    "mark",
    "simulate",
    "write",
]
__version__ = VERSION

# The module of each name that is not in `api`.
_MODULES = {
    **dict.fromkeys(("field", "function", "mark"), "decorators"),
    **dict.fromkeys(("Color", "Drawing"), "style.plugin_marks.drawing"),
    "Run": "sim.public_run",
}


def __getattr__(name: str) -> Any:
    """The API is imported on first use, so that the command's --help does not wait for it."""
    if name not in __all__:
        raise AttributeError(f"module 'render' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"render.{_MODULES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
