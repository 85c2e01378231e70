"""Ration's client, and `limits` with its cheapest algorithm on the fastest of its three Redis clients."""

import asyncio
import os
import random
import sys
import time

import uvloop
from limits import RateLimitItemPerDay
from limits.aio.storage import RedisStorage
from limits.aio.strategies import FixedWindowRateLimiter
from valkey import Valkey

from ration import AsyncRation

REDIS_URL = os.environ["REDIS_URL"]
LIMIT = RateLimitItemPerDay(int(os.environ["LIMIT"]))

ration = AsyncRation(os.environ["RATION_URL"], os.environ["RATION_KEY"])
storage = RedisStorage(f"async+{REDIS_URL}", implementation="valkey", max_connections=512, socket_timeout=None)
peer = FixedWindowRateLimiter(storage)

OPERATIONS = {
    "rate": lambda key: ration.rate_limit(key, "search"),
    "check": lambda key: ration.check(key, "calls"),
    "consume": lambda key: ration.consume(key, "calls"),
    "peer": lambda key: peer.hit(LIMIT, key),
}


async def run(operation, prefix, count, callers, _style, seconds):
    kind = "project:" if operation in ("check", "consume") else ""
    keys = [f"{kind}{prefix}{place}" for place in range(int(count))]
    decide = OPERATIONS[operation]
    start = time.monotonic_ns()
    end = start + float(seconds) * 1e9

    async def caller():
        calls = 0
        while time.monotonic_ns() < end:
            answer = await decide(random.choice(keys))
            if not answer or getattr(answer, "degraded", False):
                raise RuntimeError(answer)
            calls += 1
        return calls

    calls = await asyncio.gather(*(caller() for _ in range(int(callers))))
    return f"{sum(calls)} {time.monotonic_ns() - start}"


async def counted(prefix, count):
    keys = [f"{storage.PREFIX}:{LIMIT.key_for(f'{prefix}{place}')}" for place in range(int(count))]
    with Valkey.from_url(REDIS_URL) as redis:
        return sum(int(calls or 0) for calls in redis.mget(keys))


async def main():
    async with ration:
        while line := await asyncio.to_thread(sys.stdin.readline):
            order, *words = line.split()
            print(await {"run": run, "counted": counted}[order](*words), flush=True)


uvloop.run(main())
