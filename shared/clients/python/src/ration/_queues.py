"""Lets calls that wait at the same moment share a request. None waits for company."""

import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable

from ._delivery import Call, Delivery, Result, Route
from ._values import RationError, Unavailable

MOST_REQUESTS = 4
MOST_ENTRIES = 128

# No call of this length can make a request too large. A longer one goes alone.
LONGEST_SHARED = 1000


class Queues:
    """Not for several threads at once."""

    def __init__(self, timeout: float, max_calls: int) -> None:
        if not 0 < timeout < 2**31 / 1000:
            raise RationError("invalid", "timeout must be above 0, and under 24 days")
        if not max_calls >= 1:
            raise RationError("invalid", "max_calls must be at least 1")
        self._timeout = timeout
        self._max_calls = max_calls
        self._calls = 0
        self._alone: deque[Delivery] = deque()
        self._waiting: defaultdict[Route, deque[Call]] = defaultdict(deque)
        self._requests: Counter[Route] = Counter()

    def anew(self) -> "Queues":
        return Queues(self._timeout, self._max_calls)

    def add(self, route: Route, body: str, settle: Callable[[Result], object]) -> None:
        if self._calls >= self._max_calls:
            settle(Unavailable(f"{self._calls} calls are waiting for Ration already", False))
            return
        self._calls += 1
        call = Call(body, time.monotonic() + self._timeout, settle)
        if route.shared:
            self._waiting[route].append(call)
        else:
            self._alone.append(Delivery(route, [call]))

    def take(self) -> Delivery | None:
        """What can be sent now. Hand it to `finish` afterwards."""
        if self._alone:
            return self._alone.popleft()
        for route, waiting in self._waiting.items():
            if waiting and self._requests[route] < MOST_REQUESTS:
                self._requests[route] += 1
                return Delivery(route, self._share(waiting))
        return None

    def finish(self, delivery: Delivery) -> None:
        self._calls -= delivery.size
        if delivery.route.shared:
            self._requests[delivery.route] -= 1

    def _share(self, waiting: deque[Call]) -> list[Call]:
        # A request ends by the deadline of its first call, so it takes only calls whose own is little later.
        # Those that wait need no timer: every request under way ends before their deadlines.
        calls = [waiting.popleft()]
        latest = calls[0].deadline + self._timeout / 10
        room = MOST_ENTRIES if len(calls[0].body) <= LONGEST_SHARED else 1
        while (
            waiting and len(calls) < room and waiting[0].deadline <= latest and len(waiting[0].body) <= LONGEST_SHARED
        ):
            calls.append(waiting.popleft())
        return calls
