"""Drafts: unsaved work, kept in the user's cache folder until it is saved or discarded.

Each is a JSON file, whose name is an id made from those of its document and its browser tab.

While a tab has a draft open, a marker file lies beside the draft, and nobody else may discard it.
The marker is on disk because several studios share the folder. It holds the studio's process id,
and the tab keeps renewing it, so it lapses if either the studio or the browser is killed.
"""

from __future__ import annotations

import json
import os
import re
import time
from contextlib import suppress
from pathlib import Path

import platformdirs
import psutil

from render.base.errors import SceneError
from render.base.named_tuple import NamedTuple
from render.export.files.atomic import atomic

_MOST_DRAFTS = 200
# A marker lapses after this long. A browser lets a hidden tab renew it only once a minute.
_MARKER_SECONDS = 150


class Draft(NamedTuple):
    """One tab's unsaved text, with all that is needed to open it again."""

    # What was opened: a preset's name, or an absolute path.
    origin: str
    # The studio's working folder.
    folder: str
    # The document's name, and the version of its file that was edited.
    name: str
    version: str
    text: str
    # The files that were dropped on the page, which the text may name.
    files: list[str]
    # When it was written, in seconds since the Unix epoch.
    time: float = 0


def _folder() -> Path:
    return platformdirs.user_cache_path("knight-render", appauthor=False) / "drafts"


def _path(draft_id: str) -> Path:
    """Return a draft's file. The id comes from the page, so it must not lead out of the folder."""
    if not re.fullmatch(r"[a-z0-9-]{1,80}", draft_id):
        raise SceneError("there is no such draft")
    return _folder() / f"{draft_id}.json"


def write(draft_id: str, draft: Draft) -> None:
    """Store a draft with the present time, in place of any that has the same id."""
    with suppress(OSError):  # If this fails, so does the write below, which reports why.
        _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    with atomic(_path(draft_id)) as staged:
        staged.write_text(json.dumps(draft._replace(time=time.time())._asdict()))


def discard(draft_id: str) -> None:
    """Delete a draft, if there is one."""
    with suppress(OSError):
        _path(draft_id).unlink()
    mark_closed(draft_id)


def exists(draft_id: str) -> bool:
    """Return whether a draft is stored."""
    return _path(draft_id).exists()


def _marker(draft_id: str) -> Path:
    return _path(draft_id).with_suffix(".open")


def mark_open(draft_id: str) -> None:
    """Record that a tab of this studio has a draft open at this moment."""
    marker = _marker(draft_id)
    with suppress(OSError):
        if marker.exists():
            marker.touch()
        else:
            marker.write_text(str(os.getpid()))


def mark_closed(draft_id: str) -> None:
    """Record that no tab has a draft open."""
    with suppress(OSError):
        _marker(draft_id).unlink()


def is_open(draft_id: str) -> bool:
    """Return whether a tab of any studio has a draft open."""
    marker = _marker(draft_id)
    try:
        is_recent = time.time() - marker.stat().st_mtime < _MARKER_SECONDS
        return is_recent and psutil.pid_exists(int(marker.read_text()))
    except (OSError, ValueError):
        return False


def read(draft_id: str) -> Draft | None:
    """Return a draft, or None if it is missing or damaged."""
    try:
        return Draft(**json.loads(_path(draft_id).read_text()))
    except (OSError, ValueError, TypeError, SceneError):
        return None


def read_all() -> dict[str, Draft]:
    """Return the drafts by id, the newest first. If there are too many, the oldest are deleted."""
    drafts = {path.stem: draft for path in _folder().glob("*.json") if (draft := read(path.stem))}
    newest_first = sorted(drafts, key=lambda draft_id: -drafts[draft_id].time)
    for draft_id in newest_first[_MOST_DRAFTS:]:
        if not is_open(draft_id):
            discard(draft_id)
    return {draft_id: drafts[draft_id] for draft_id in newest_first[:_MOST_DRAFTS]}
