"""Logs the studio's own faults, so that whoever reports one has its traceback."""

from __future__ import annotations

import logging

from render.base.errors import InternalError, RenderError

_log = logging.getLogger("render.studio")


def log_if_internal(error: RenderError, work: str) -> None:
    """Print the traceback behind an error, if it is ours. `work` names what was being done."""
    if isinstance(error, InternalError):
        _log.error("internal error in %s", work, exc_info=error.__cause__ or error)
