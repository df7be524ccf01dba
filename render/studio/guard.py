"""Only the page that we printed the address of gets an answer."""

from __future__ import annotations

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from render.base import limits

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
