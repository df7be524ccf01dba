"""The studio's server, on loopback only."""

from __future__ import annotations

import errno
import mimetypes
import secrets
import socket
import sys
from collections.abc import Callable
from types import FrameType

import uvicorn

from render.base.errors import RenderError, reason
from render.studio.guard import Guard
from render.studio.routes import application
from render.studio.state import Studio

USUAL_PORT = 8416


def _listening(port: int) -> socket.socket:
    # Naming TCP is what makes asyncio turn off Nagle's delay, 40 ms on every small answer.
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        if sys.platform != "win32":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(("127.0.0.1", port))
        listener.listen()
    except OSError as error:
        listener.close()
        why = "it is in use" if error.errno == errno.EADDRINUSE else reason(error)
        fix = "choose another with --port, or let --port 0 pick a free one"
        raise RenderError(f"cannot listen on port {port}: {why}", fix) from None
    return listener


def serve(studio: Studio, port: int | None, announce: Callable[[str], None]) -> None:
    """Until interrupted."""
    try:
        listener = _listening(USUAL_PORT if port is None else port)
    except RenderError:
        if port is not None:
            raise
        listener = _listening(0)

    class Server(uvicorn.Server):
        def handle_exit(self, sig: int, frame: FrameType | None) -> None:
            studio.stop_drawing()
            super().handle_exit(sig, frame)

    mimetypes.add_type("text/javascript", ".js")  # Windows may say otherwise, and break the page
    port = listener.getsockname()[1]
    token = secrets.token_urlsafe(18)
    app = Guard(application(studio, token), port, token)
    config = uvicorn.Config(app, log_level="error", lifespan="off", ws="none", proxy_headers=False)
    try:
        announce(f"http://127.0.0.1:{port}/{token}/")
        Server(config).run([listener])
    finally:
        studio.close()
        listener.close()
