"""Runs the studio's server on the loopback address, and refuses all but the studio's own page."""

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
from render.base.errors import RenderError, os_error_reason
from render.studio.server.app import application
from render.studio.server.state import Studio

DEFAULT_PORT = 8416
# A browser leaves this port out of an address.
_HTTP_PORT = 80
# The limit for every request but a dropped file.
_MOST_REQUEST_BYTES = 4_000_000
# Every response has these. They keep the page from loading or leaking anything across sites.
_SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; media-src blob:; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class RequestGuard:
    """ASGI middleware that checks each request's host, origin, token and size.

    The token is the first segment of every path, so the page's relative links all carry it.
    """

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self.app = app
        self.token = token.encode()
        names = ["127.0.0.1", "localhost"]
        self.hosts = [f"{name}:{port}" for name in names]
        if port == _HTTP_PORT:
            self.hosts += names

    def _reason_to_refuse(self, scope: Scope) -> str:
        """Return why a request must be refused, or "" if it may go ahead."""
        headers = Headers(scope=scope)
        host = headers.get("host")
        if host not in self.hosts:  # This stops DNS rebinding.
            return "the studio answers only at its own address"
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return "the studio answers only its own page"
        # The path is /TOKEN/REST. With no second slash, this picks the empty text before the first.
        given_token = scope["raw_path"].split(b"/", 2)[-2:][0]
        if not secrets.compare_digest(given_token, self.token):
            return "open the whole address that render printed, with its token"
        is_upload = scope["path"].endswith("/api/drop")
        most_bytes = limits.DROPPED_BYTES.most if is_upload else _MOST_REQUEST_BYTES
        length = headers.get("content-length", "0")
        if "transfer-encoding" in headers or not length.isdigit() or int(length) > most_bytes:
            return "this request is too large"
        return ""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_SECURITY_HEADERS)
            await send(message)

        if refusal := self._reason_to_refuse(scope):
            await PlainTextResponse(refusal, 403)(scope, receive, send_with_headers)
        else:
            await self.app(scope, receive, send_with_headers)


def _listen(port: int) -> socket.socket:
    """Return a socket that listens on the loopback address. Port 0 picks a free one."""
    # Naming TCP is what makes asyncio turn off Nagle's delay, 40 ms on every small answer.
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        if sys.platform != "win32":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(("127.0.0.1", port))
        listener.listen()
    except OSError as error:
        listener.close()
        why = "it is in use" if error.errno == errno.EADDRINUSE else os_error_reason(error)
        fix = "choose another with --port, or let --port 0 pick a free one"
        raise RenderError(f"cannot listen on port {port}: {why}", fix) from None
    return listener


def serve(studio: Studio, port: int | None, announce: Callable[[str], None]) -> None:
    """Serve the studio until the process is interrupted. `announce` is given its address.

    With no `port`, it uses `DEFAULT_PORT`, or any free port if that one is taken.
    """
    try:
        listener = _listen(DEFAULT_PORT if port is None else port)
    except RenderError:
        if port is not None:
            raise
        listener = _listen(0)

    class StudioServer(uvicorn.Server):
        """Cancels the pictures on Ctrl-C, since uvicorn waits for every request before it exits."""

        def handle_exit(self, sig: int, frame: FrameType | None) -> None:
            studio.stop_drawing()
            super().handle_exit(sig, frame)

    # Windows may give JavaScript another type, and a browser would then refuse to run it.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("image/webp", ".webp")  # Python knows this one only from 3.13.
    port = listener.getsockname()[1]
    token = secrets.token_urlsafe(18)
    app = RequestGuard(application(studio, token), port, token)
    config = uvicorn.Config(app, log_level="error", lifespan="off", ws="none", proxy_headers=False)
    try:
        announce(f"http://127.0.0.1:{port}/{token}/")
        StudioServer(config).run([listener])
    finally:
        studio.close()
        listener.close()
