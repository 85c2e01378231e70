import asyncio

import httpx
import pytest
from fastapi import FastAPI, Request

from ration import AsyncRation, RationError
from ration.asgi import RateLimitMiddleware

MINUTE = {"name": "minute", "limit": 5, "window": 60, "reset": 30}
ANSWERS = {
    "ana": MINUTE | {"allowed": True, "remaining": 4, "retryAfter": 0},
    "bob": MINUTE | {"allowed": False, "remaining": 0, "retryAfter": 30},
    "outage": {"allowed": False, "status": 503, "code": "unavailable"},
    "mistake": {"allowed": False, "status": 404, "code": "no-rule"},
}


async def call(scope):
    user = Request(scope).query_params["user"]
    return {"user": user} if user else None


def get(stub, user, **options):
    stub.answer = lambda request: [ANSWERS[entry["user"]] for entry in request.json]
    ration = AsyncRation(stub.url, "a-key")
    app = FastAPI()
    app.add_middleware(RateLimitMiddleware, ration=ration, call=call, **options)

    @app.get("/")
    async def outcome(request: Request):
        return getattr(request.state.ration, "outcome", None)

    async def main():
        async with ration, httpx.AsyncClient(transport=httpx.ASGITransport(app)) as client:
            return await client.get("http://127.0.0.1/", params={"user": user})

    return asyncio.run(main())


def test_an_allowed_caller_passes_with_the_headers(stub):
    response = get(stub, "ana")
    assert response.json() == "allowed"
    assert response.headers["RateLimit"] == '"minute";r=4;t=30'
    assert response.headers["RateLimit-Policy"] == '"minute";q=5;w=60'


def test_a_request_that_is_not_limited_asks_nothing(stub):
    assert get(stub, "").json() is None
    assert stub.requests == []


def test_a_throttled_caller_gets_429(stub):
    response = get(stub, "bob")
    assert (response.status_code, response.json()["code"]) == (429, "rate-limited")
    assert (response.headers["Retry-After"], response.headers["RateLimit"]) == ("30", '"minute";r=0;t=30')


def test_requests_pass_in_an_outage_marked_unless_it_is_told_otherwise(stub):
    response = get(stub, "outage")
    assert (response.json(), response.headers["Ration-Unavailable"]) == ("unavailable", "true")
    assert get(stub, "outage", fail_open=False).status_code == 503


def test_a_mistake_is_raised(stub):
    with pytest.raises(RationError, match="no-rule"):
        get(stub, "mistake")
