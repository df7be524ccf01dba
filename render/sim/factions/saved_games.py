"""Where games are saved, when they are saved, and which are deleted.

A game's file is named after a hash of its rules. It is always written whole under another name, and
then renamed. So a render that is killed, or that fills the disk, leaves the last file as it was,
and renders of the same game need no lock: whichever has got further keeps its file.

Failing to save or to load a game is never more than a warning, since it can be played again.
"""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from render.base.errors import printable
from render.base.progress import listener
from render.base.resources import format_bytes
from render.sim.factions import game_file
from render.sim.factions.game_file import DamagedFile, NewerFile
from render.sim.factions.game_folder import CACHE_BYTES, GameFolder, chosen_folder
from render.sim.factions.rules import Position, Rules, Snapshot

_ENDING = ".game"
# A game that is played in less time than this is not worth a place in the cache.
_WORTH_SAVING_SECONDS = 2
_SECONDS_BETWEEN_SAVES = 20
# A half-written file that has not changed for this long was left by a render that was killed.
_ABANDONED_SECONDS = 60


class SavedGame:
    """The file of one set of rules. It need not exist, and games may be going nowhere at all."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._folder = chosen_folder()
        canonical = json.dumps(game_file.rules_as_json(rules), sort_keys=True)
        self._name = hashlib.sha256(canonical.encode()).hexdigest()[:20] + _ENDING
        self._saved_at = time.monotonic()
        # Whether the file is of no use, however far its game has got.
        self._must_replace = False
        self._has_warned = False

    def load(self, end: int) -> Snapshot | None:
        """Return the game, at least as far as the index `end` if it got there, or None."""
        if self._folder is None:
            return None
        path = self._folder.path / self._name
        try:
            snapshot = game_file.read(path, self._rules, end)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except DamagedFile as error:
            self._must_replace = True
            listener().warn(f"the saved game {path} is damaged, so it is played again: {error}")
            return None
        except NewerFile:
            self._folder = None
            listener().warn(f"the saved game {path} needs a newer render, so it is played again")
            return None
        except OSError as error:
            listener().warn(f"cannot read the saved game {path}: {error.strerror}")
            return None
        if self._folder.is_cache:
            with suppress(OSError):
                os.utime(path)
        return snapshot

    def discard(self) -> None:
        """Let the next save replace the game that was loaded."""
        self._must_replace = True

    def is_due(self) -> bool:
        """Return whether it is time to save a game that is being played."""
        is_late = time.monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES
        return is_late and self._folder is not None

    def is_worth_saving(self, seconds: float) -> bool:
        """Return whether to save a game that has been played for this long."""
        if self._folder is None:
            return False
        return self._must_replace or not self._folder.is_cache or seconds > _WORTH_SAVING_SECONDS

    def room(self) -> float:
        """Return the size that the file can grow to. While it is replaced, there are two of it."""
        if self._folder is None:
            return float("inf")
        folder = self._folder.path
        try:
            existing = next(path for path in (folder, *folder.parents) if path.exists())
            free = shutil.disk_usage(existing).free
        except (OSError, StopIteration):
            return float("inf")  # Saving will say what is wrong.
        with suppress(OSError):
            free += (folder / self._name).stat().st_size
        return min(free / 2, CACHE_BYTES) if self._folder.is_cache else free / 2

    def save(self, snapshot: Snapshot) -> bool:
        """Save the game, unless another render has saved more of it. Return whether it did."""
        is_saved = False
        folder = self._folder
        assert folder is not None
        size = sum(block.stored_bytes for block in snapshot.territory.blocks)
        try:
            if folder.is_cache and size > CACHE_BYTES:
                cause = f"it is larger than the cache's {format_bytes(CACHE_BYTES)}"
                self.warn_once(f"cannot save the game: {cause}; name a folder with --games")
            elif snapshot.position.placed and self._is_further(folder, snapshot.position):
                self._write(folder, snapshot)
                is_saved = True
        except OSError as error:
            cause = f"cannot save the game in {folder.path}: {error.strerror or error}"
            self.warn_once(f"{cause}; name another folder with --games, or use --games none")
        self._saved_at = time.monotonic()
        return is_saved

    def warn_once(self, text: str) -> None:
        """Warn that the game is not being saved, unless that has been said."""
        if text and not self._has_warned:
            self._has_warned = True
            listener().warn(text)

    def _write(self, folder: GameFolder, snapshot: Snapshot) -> None:
        folder.path.mkdir(parents=True, exist_ok=True)
        _remove_abandoned(folder.path)
        partial = folder.path / f".{self._name}.{os.urandom(6).hex()}.part"
        try:
            with partial.open("xb") as file:
                game_file.write(file, self._rules, snapshot)
                file.flush()
                os.fsync(file.fileno())
            if self._is_further(folder, snapshot.position):
                partial.replace(folder.path / self._name)
                self._must_replace = False
        finally:
            partial.unlink(missing_ok=True)
        if folder.is_cache:
            _trim_cache(folder.path)

    def _is_further(self, folder: GameFolder, position: Position) -> bool:
        """Return whether a position is beyond the one in the file, if there is a sound file."""
        try:
            saved = game_file.read_summary(folder.path / self._name).position
        except (FileNotFoundError, NotADirectoryError, DamagedFile):
            return True
        except NewerFile:
            return False
        ours, theirs = ((min(it.cursors), it.placed, it.is_at_limit) for it in (position, saved))
        return ours > theirs or self._must_replace


def describe_games() -> dict[str, str]:
    """Return each saved game's file name, with its rules, its size and its bytes."""
    folder = chosen_folder()
    rows = {}
    for path in sorted(folder.path.glob(f"*{_ENDING}")) if folder else []:
        with suppress(OSError):  # Another render may have just deleted it.
            try:
                summary = game_file.read_summary(path)
                words = f"{summary.description}; {summary.size}"
            except DamagedFile:
                words = "damaged"
            except NewerFile:
                words = "saved by a newer render"
            rows[printable(path.name)] = printable(f"{words}; {format_bytes(path.stat().st_size)}")
    return rows


def _remove_abandoned(folder: Path) -> None:
    for path in folder.glob(f".{'[0-9a-f]' * 20}{_ENDING}.{'[0-9a-f]' * 12}.part"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                path.unlink()


def _trim_cache(folder: Path) -> None:
    """Delete the games that were used least recently, until the rest fit in the cache."""
    files = []
    for path in folder.glob(f"*{_ENDING}"):
        with suppress(OSError):
            status = path.stat()
            files.append((status.st_mtime_ns, status.st_size, path))
    total = 0
    for _, size, path in sorted(files, reverse=True):
        total += size
        if total > CACHE_BYTES:
            with suppress(OSError):
                path.unlink()
