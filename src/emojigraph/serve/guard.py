"""Refuse a request that is too large, or that another site's page sent, before anything reads it."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BYTES = 10_000_000
MAX_POSTS = 10_000

_TOO_LARGE = f"A request may have {MAX_BYTES // 10**6} MB. Send fewer posts at once."


class Guard:
    """`hosts` are the names by which it may be called, if not any. A site can point its own name at loopback."""

    def __init__(self, app: ASGIApp, hosts: set[str] | None) -> None:
        self._app, self._hosts = app, hosts

    def _refusal(self, headers: Headers) -> tuple[int, str] | None:
        host = headers.get("host", "localhost").lower()
        if self._hosts and host not in self._hosts and host.rpartition(":")[0] not in self._hosts:
            return 403, "This service answers only as localhost. To open it to others, start it with --host."
        if headers.get("origin", host).lower().split("://")[-1] != host:
            return 403, "Pages of other sites may not call this service."
        return (413, _TOO_LARGE) if int(headers.get("content-length", 0)) > MAX_BYTES else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (refusal := self._refusal(Headers(scope=scope))):
            return await JSONResponse({"detail": refusal[1]}, refusal[0])(scope, receive, send)
        size = 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > MAX_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        await self._app(scope, counted, send)
