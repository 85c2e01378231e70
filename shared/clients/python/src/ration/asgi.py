"""Rate limits for any ASGI application, such as FastAPI's."""

import json
from collections.abc import Awaitable, Callable, Mapping, MutableMapping
from http import HTTPStatus
from inspect import isawaitable
from typing import Any, TypedDict

from ._async import AsyncRation
from ._headers import rate_limit_headers
from ._values import Verdict

Scope = MutableMapping[str, Any]
Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]


class RateCall(TypedDict, total=False):
    user: str | None
    subject: str | None
    ip: str | None
    api: str | None
    labels: Mapping[str, str] | None
    cost: int | None


class RateLimitMiddleware:
    """Answers 429 for a throttled caller. The application finds the decision in `request.state.ration`.

    `call` says who is calling what; a request for which it gives None is not limited. While Ration cannot be reached,
    requests pass, or without `fail_open` get 503.
    """

    def __init__(
        self,
        app: Callable[[Scope, Receive, Send], Awaitable[None]],
        ration: AsyncRation,
        call: Callable[[Scope], RateCall | Awaitable[RateCall | None] | None],
        fail_open: bool = True,
    ) -> None:
        self._app = app
        self._ration = ration
        self._call = call
        self._fail_open = fail_open

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        given = self._call(scope) if scope["type"] == "http" else None
        call = await given if isawaitable(given) else given
        decision = None if call is None else await self._ration.rate_limit(**call)
        if scope["type"] == "http":
            scope.setdefault("state", {})["ration"] = decision
        if decision is None:
            return await self._app(scope, receive, send)
        headers = rate_limit_headers(decision)

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message = {**message, "headers": [*message.get("headers", []), *_raw(headers)]}
            await send(message)

        if isinstance(decision, Verdict) and not decision.allowed:
            await _refuse(with_headers, HTTPStatus.TOO_MANY_REQUESTS, "rate-limited", decision.retry_after)
        elif decision.allowed or self._fail_open:
            await self._app(scope, receive, with_headers)
        else:
            headers["Retry-After"] = "1"
            await _refuse(with_headers, HTTPStatus.SERVICE_UNAVAILABLE, "unavailable", 1)


async def _refuse(send: Send, status: HTTPStatus, code: str, retry_after: int) -> None:
    body = json.dumps({"status": status, "title": status.phrase, "code": code, "retryAfter": retry_after}).encode()
    headers = _raw({"Content-Type": "application/problem+json", "Content-Length": str(len(body))})
    await send({"type": "http.response.start", "status": status.value, "headers": headers})
    await send({"type": "http.response.body", "body": body})


def _raw(headers: dict[str, str]) -> list[tuple[bytes, bytes]]:
    return [(name.lower().encode(), value.encode()) for name, value in headers.items()]
