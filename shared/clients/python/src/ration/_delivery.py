"""Reads answers, and decides what is sent again."""

import json
import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from ._http import Reply, Request
from ._values import Json, RationError, Unavailable

ATTEMPTS = 3
FIRST_PAUSE_SECONDS = 0.05

Result = Json | Unavailable | Exception


class Route(NamedTuple):
    method: str
    path: str
    shared: bool = False
    """Its calls go as one array."""
    repeatable: bool = True
    """Its calls have ids or change nothing, so a repeat takes effect once."""


@dataclass(slots=True)
class Call:
    body: str
    deadline: float
    settle: Callable[[Result], object]
    may_have_arrived: bool = False


class Delivery:
    """Calls that go in one request, and again those that got no answer, until all are settled."""

    def __init__(self, route: Route, calls: list[Call]) -> None:
        self.route = route
        self.size = len(calls)
        self._open = calls
        self._later: list[list[Call]] = []
        self._attempts = 0

    def request(self) -> Request:
        bodies = ",".join([call.body for call in self._open])
        body = f"[{bodies}]" if self.route.shared else bodies
        return Request(self.route.method, self.route.path, body.encode(), self._open[0].deadline)

    def take(self, reply: Reply | Unavailable) -> float | None:
        """Settles what it can. Gives the seconds to wait before the next attempt, if there is one."""
        results = self._read(reply)
        # One entry can make the whole array unreadable. Nothing was decided then, and halving finds that entry.
        if len(results) > 1 and isinstance(results[0], RationError) and results[0].code == "malformed-json":
            half = len(results) // 2
            self._later.append(self._open[half:])
            self._open = self._open[:half]
            return 0
        pause: float = FIRST_PAUSE_SECONDS * 2**self._attempts * random.uniform(0.5, 1)
        self._attempts += 1
        last = self._attempts == ATTEMPTS or time.monotonic() + pause >= self._open[0].deadline
        again = []
        for call, result in zip(self._open, results, strict=True):
            if isinstance(result, Unavailable):
                call.may_have_arrived |= result.may_have_arrived
                if not last and (self.route.repeatable or not call.may_have_arrived):
                    again.append(call)
                    continue
                result = Unavailable(result.detail, call.may_have_arrived)
            call.settle(result)
        self._open = again
        if again:
            return pause
        if not self._later:
            return None
        self._open, self._attempts = self._later.pop(), 0
        return 0

    def abandon(self, mistake: Exception) -> None:
        for call in chain(self._open, *self._later):
            call.settle(mistake)

    def _read(self, reply: Reply | Unavailable) -> list[Result]:
        if isinstance(reply, Unavailable):
            return [reply] * len(self._open)
        try:
            body = json.loads(reply.body)
        except ValueError:
            body = None
        if reply.status >= 300:
            return [_judge(reply.status, body if isinstance(body, dict) else {}) for _ in self._open]
        if not self._fits(body):
            return [
                RationError("not-ration", "The answer is not Ration's. Is the url its address?") for _ in self._open
            ]
        if not self.route.shared:
            return [body]
        return [entry if entry["allowed"] else _judge(entry.get("status", 200), entry) for entry in body]

    def _fits(self, body: Any) -> bool:
        if self.route.shared:
            return isinstance(body, list) and len(body) == len(self._open) and all(map(_is_decision, body))
        return isinstance(body, dict) and (not self.route.path.endswith("/reserve") or "id" in body)


def _is_decision(answer: Any) -> bool:
    return isinstance(answer, dict) and isinstance(answer.get("allowed"), bool)


def _judge(status: int, answer: Json) -> Result:
    """For an answer that does not allow."""
    code = answer.get("code")
    if status < 300 or (status == 429 and answer.get("allowed") is False):
        return answer
    detail = answer.get("detail", f"HTTP {status}")
    # Any other 429 is a gateway's. Like a request that the server shed, it changed nothing.
    if status == 429 or code == "overloaded":
        return Unavailable(detail, False)
    if status >= 500 or status == 408 or code == "in-progress":
        return Unavailable(detail, True)
    return RationError(code or f"http-{status}", detail)
