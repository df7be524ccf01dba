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
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from render.base import limits
from render.base.errors import RenderError, reason
from render.studio.server.app import application
from render.studio.server.state import Studio

_LARGEST_REQUEST = 4_000_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; media-src blob:; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """The token is the first step of every path, so the page's relative links all carry it."""

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self.app = app
        self.token = token.encode()
        self.hosts = [f"{name}:{port}" for name in ("127.0.0.1", "localhost")]

    def _refusal(self, scope: Scope) -> str:
        headers = Headers(scope=scope)
        host = headers.get("host")
        length = headers.get("content-length", "0")
        if host not in self.hosts:  # as when another site's name is pointed at this machine
            return "the studio answers only at its own address"
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return "the studio answers only its own page"
        if not secrets.compare_digest(scope["raw_path"].split(b"/", 2)[-2:][0], self.token):
            return "open the whole address that render printed, with its token"
        is_file = scope["path"].endswith("/api/drop")
        most = limits.DROPPED_BYTES.most if is_file else _LARGEST_REQUEST
        if "transfer-encoding" in headers or not length.isdigit() or int(length) > most:
            return "this request is too large"
        return ""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope)
        if refusal:
            await PlainTextResponse(refusal, 403)(scope, receive, with_headers)
        else:
            await self.app(scope, receive, with_headers)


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
