"""The client whose calls block."""

import os
import time
from collections.abc import Callable
from functools import wraps
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any, Concatenate, ParamSpec, Self

from ._delivery import Delivery, Result, Route
from ._hold import HoldSteps, HoldView
from ._http import Address, Signer
from ._operations import Operations
from ._queues import Queues
from ._sockets import Sockets
from ._steps import A, Steps, T

P = ParamSpec("P")


class _Sender:
    """A caller sends its own call if it can. Those that had to wait are sent by a thread, which ends with the last."""

    def __init__(self, address: Address, queues: Queues) -> None:
        self._address = address
        self._start(queues)

    def run(self, steps: Steps[T]) -> T:
        try:
            call = next(steps)
            while True:
                call = steps.send(self._call(*call))
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]

    def _start(self, queues: Queues) -> None:
        self._queues = queues
        self._lock = Lock()
        self.sockets = Sockets(self._address)
        self._pid = os.getpid()

    def _call(self, route: Route, body: str) -> Result:
        # The child of a fork must not read its parent's answers, nor wait for its threads.
        if self._pid != os.getpid():
            self._start(self._queues.anew())
        result: SimpleQueue[Result] = SimpleQueue()
        with self._lock:
            self._queues.add(route, body, result.put)
            own = self._queues.take()
        if own:
            try:
                self._deliver(own)
            finally:
                if others := self._next_after(own):
                    Thread(target=self._drain, args=[others], name="ration", daemon=True).start()
        return result.get()

    def _drain(self, delivery: Delivery | None) -> None:
        while delivery:
            self._deliver(delivery)
            delivery = self._next_after(delivery)

    def _deliver(self, delivery: Delivery) -> None:
        try:
            while (pause := delivery.take(self.sockets.send(delivery.request()))) is not None:
                time.sleep(pause)
        except Exception as mistake:
            delivery.abandon(mistake)

    def _next_after(self, delivery: Delivery) -> Delivery | None:
        with self._lock:
            self._queues.finish(delivery)
            return self._queues.take()


def _blocking(operation: Callable[Concatenate[Any, P], Steps[T]]) -> Callable[Concatenate[Any, P], T]:
    @wraps(operation)
    def method(self: "Ration | Hold[Any]", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self._sender.run(operation(self._steps, *args, **kwargs))

    return method


class Hold(HoldView[A]):
    def __init__(self, steps: HoldSteps[A], sender: _Sender) -> None:
        super().__init__(steps)
        self._sender = sender

    commit = _blocking(HoldSteps.commit)
    release = _blocking(HoldSteps.release)
    extend = _blocking(HoldSteps.extend)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._sender.run(self._steps.leave())


def _holding(
    operation: Callable[Concatenate[Any, P], Steps[HoldSteps[A]]],
) -> Callable[Concatenate[Any, P], Hold[A]]:
    @wraps(operation)
    def method(self: "Ration", /, *args: P.args, **kwargs: P.kwargs) -> Hold[A]:
        return Hold(self._sender.run(operation(self._steps, *args, **kwargs)), self._sender)

    return method


class Ration:
    """Make one for the process, and share it between threads. A refusal and an outage are values; a mistake raises."""

    def __init__(
        self,
        url: str,
        key: str | None = None,
        *,
        signer: Signer | None = None,
        timeout: float = 2,
        max_calls: int = 10_000,
    ) -> None:
        self._sender = _Sender(Address(url, key, signer), Queues(timeout, max_calls))
        self._steps = Operations()

    rate_limit = _blocking(Operations.rate_limit)
    reserve_rate = _holding(Operations.reserve_rate)
    reserve = _holding(Operations.reserve)
    check = _blocking(Operations.check)
    consume = _blocking(Operations.consume)
    free = _blocking(Operations.free)
    transfer = _blocking(Operations.transfer)
    usage = _blocking(Operations.usage)
    credit = _blocking(Operations.credit)
    credits = _blocking(Operations.credits)
    void_credit = _blocking(Operations.void_credit)

    def close(self) -> None:
        """Closes the connections that it keeps."""
        self._sender.sockets.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
