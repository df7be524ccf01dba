"""Posters, films and GIFs of walks and factions on a numbered chessboard.

The names in `__all__` are the API. Everything else is private.
"""

from typing import TYPE_CHECKING, Any

from render.base.errors import RenderError, SceneError
from render.version import VERSION

if TYPE_CHECKING:
    from render.api import Run, Scene, frame, load, simulate, write

__all__ = ["RenderError", "Run", "Scene", "SceneError", "frame", "load", "simulate", "write"]
__version__ = VERSION


def __getattr__(name: str) -> Any:
    """The API is imported on first use, so that the command's --help does not wait for it."""
    if name not in __all__:
        raise AttributeError(f"module 'render' has no attribute {name!r}")
    from render import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
