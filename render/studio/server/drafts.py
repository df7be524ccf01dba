"""Unsaved work, kept in the user's cache folder until it is saved or discarded."""

from __future__ import annotations

import json
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs

from render.base.errors import SceneError
from render.export.files.atomic import atomic

_MOST_KEPT = 200


class Draft(NamedTuple):
    """`origin` is what was opened, from `folder`, when that had the `version`.

    `files` are those that were dropped on the page, and that the text may name.
    """

    origin: str
    folder: str
    name: str
    version: str
    text: str
    files: list[str]
    time: float = 0


def _folder() -> Path:
    return platformdirs.user_cache_path("knight-render", appauthor=False) / "drafts"


def _path(identity: str) -> Path:
    if not re.fullmatch(r"[a-z0-9-]{1,80}", identity):
        raise SceneError("there is no such draft")
    return _folder() / f"{identity}.json"


def keep(identity: str, draft: Draft) -> None:
    with suppress(OSError):  # writing will say why
        _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    with atomic(_path(identity)) as staged:
        staged.write_text(json.dumps(draft._replace(time=time.time())._asdict()))


def discard(identity: str) -> None:
    with suppress(OSError):
        _path(identity).unlink()


def read(identity: str) -> Draft | None:
    try:
        return Draft(**json.loads(_path(identity).read_text()))
    except (OSError, ValueError, TypeError, SceneError):
        return None


def kept() -> dict[str, Draft]:
    """The newest first. Past a few hundred, the oldest are forgotten."""
    found = ((path.stem, read(path.stem)) for path in _folder().glob("*.json"))
    drafts = sorted(((name, own) for name, own in found if own), key=lambda pair: -pair[1].time)
    for identity, _ in drafts[_MOST_KEPT:]:
        discard(identity)
    return dict(drafts[:_MOST_KEPT])
