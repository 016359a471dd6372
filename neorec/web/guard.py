"""What every request passes first: the key, and the limits on its size."""

import secrets
from collections.abc import Container

from fastapi import HTTPException
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_BYTES = 65_536  # of a body, and of a query string
TOO_LARGE = f"A request's body or query string may hold {MOST_BYTES:,} bytes."
NO_KEY = "The key is missing or wrong. Send it in the header `Authorization: Bearer KEY`."

# No header grants access to another origin, so browsers refuse it.
HEADERS = [
    (b"content-security-policy", b"default-src 'self'; form-action 'none'; frame-ancestors 'none'"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]


class Guard:
    """Middleware that wants `key` for all but the `open_paths`."""

    def __init__(self, app: ASGIApp, key: str, open_paths: Container[str]) -> None:
        self.app, self.key, self.open_paths = app, key.encode(), open_paths

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        received = 0

        async def limited() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MOST_BYTES:
                raise HTTPException(413, TOO_LARGE)
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *HEADERS]
            await send(message)

        return await (self._refusal(scope) or self.app)(scope, limited, with_headers)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        scheme, _, key = Headers(scope=scope).get("authorization", "").partition(" ")
        admitted = scheme.lower() == "bearer" and secrets.compare_digest(key.encode(), self.key)
        if not admitted and scope["path"] not in self.open_paths:
            return JSONResponse({"detail": NO_KEY}, 401, {"WWW-Authenticate": "Bearer"})
        if len(scope["query_string"]) > MOST_BYTES:
            return JSONResponse({"detail": TOO_LARGE}, 414)
        return None
