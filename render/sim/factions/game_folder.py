"""The folder that games are saved in.

It is chosen by the variable RENDER_GAMES, which --games sets, so that worker processes inherit the
choice. It is never a setting of a scene, which must not be able to choose where we write.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from render.base.named_tuple import NamedTuple

VARIABLE = "RENDER_GAMES"
# The task in the progress reports of a game that may be saved.
PLAYING_TASK = "playing"
# The most that the games in the user's cache may take together.
CACHE_BYTES = 2_000_000_000


class GameFolder(NamedTuple):
    """A folder of saved games."""

    path: Path
    # The user's cache keeps only slow games, and only so many. Any other folder keeps them all.
    is_cache: bool


def chosen_folder() -> GameFolder | None:
    """Return the folder that games go in, or None if they are not saved."""
    choice = os.environ.get(VARIABLE, "")
    if choice.lower() == "none":
        return None
    if choice:
        return GameFolder(Path(os.path.expanduser(choice)), is_cache=False)
    import platformdirs

    cache = platformdirs.user_cache_path("knight-render", appauthor=False)
    return GameFolder(cache / "games", is_cache=True)


@contextmanager
def saving_games_in(choice: str | None) -> Iterator[None]:
    """Save games in a folder, or with "none" nowhere, inside the block. None changes nothing."""
    earlier = os.environ.get(VARIABLE, "")
    os.environ[VARIABLE] = choice or earlier
    try:
        yield
    finally:
        os.environ[VARIABLE] = earlier
