"""The client for asyncio."""

import asyncio
from collections.abc import Callable, Coroutine, Generator
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, Self

from ._delivery import Delivery, Result, Route
from ._hold import HoldSteps, HoldView
from ._http import Address, Signer
from ._operations import Operations
from ._queues import Queues
from ._steps import A, Steps, T
from ._streams import Streams

P = ParamSpec("P")


class _Sender:
    """Sends for one event loop, in tasks of its own, so that a caller who is cancelled fails no other."""

    def __init__(self, address: Address, queues: Queues, loop: asyncio.AbstractEventLoop) -> None:
        self.loop = loop
        self._queues = queues
        self._streams = Streams(address)
        self._tasks: set[asyncio.Task[Any]] = set()
        self._due = False

    async def run(self, steps: Steps[T]) -> T:
        try:
            call = next(steps)
            while True:
                call = steps.send(await self._call(*call))
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = self.loop.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def close(self) -> None:
        while self._tasks:
            await asyncio.wait(self._tasks)
        self._streams.close()

    def _call(self, route: Route, body: str) -> asyncio.Future[Result]:
        future: asyncio.Future[Result] = self.loop.create_future()
        self._queues.add(route, body, lambda result: None if future.done() else future.set_result(result))
        # After the tasks that are ready now, whose calls can then share the request.
        if not self._due:
            self._due = True
            self.loop.call_soon(self._send)
        return future

    def _send(self) -> None:
        self._due = False
        while delivery := self._queues.take():
            self.start(self._drain(delivery))

    async def _drain(self, delivery: Delivery | None) -> None:
        while delivery:
            try:
                while (pause := delivery.take(await self._streams.send(delivery.request()))) is not None:
                    await asyncio.sleep(pause)
            except Exception as mistake:
                delivery.abandon(mistake)
            finally:
                self._queues.finish(delivery)
            delivery = self._queues.take()


def _awaited(
    operation: Callable[Concatenate[Any, P], Steps[T]],
) -> Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]:
    @wraps(operation)
    async def method(self: "AsyncRation | AsyncHold[Any]", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self._sender().run(operation(self._steps, *args, **kwargs))

    return method


class AsyncHold(HoldView[A]):
    def __init__(self, steps: HoldSteps[A], sender: Callable[[], _Sender]) -> None:
        super().__init__(steps)
        self._sender = sender

    commit = _awaited(HoldSteps.commit)
    release = _awaited(HoldSteps.release)
    extend = _awaited(HoldSteps.extend)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        sender = self._sender()
        await asyncio.shield(sender.start(sender.run(self._steps.leave())))


class Reserving(Generic[A]):
    """Gives the hold to `async with`, or to `await`."""

    def __init__(self, steps: Steps[HoldSteps[A]], sender: Callable[[], _Sender]) -> None:
        self._steps = steps
        self._sender = sender

    def __await__(self) -> Generator[Any, None, AsyncHold[A]]:
        return self.__aenter__().__await__()

    async def __aenter__(self) -> AsyncHold[A]:
        sender = self._sender()
        reserving = sender.start(sender.run(self._steps))
        try:
            self._hold = AsyncHold(await asyncio.shield(reserving), self._sender)
        except asyncio.CancelledError:
            sender.start(self._give_up(reserving))
            raise
        return self._hold

    async def __aexit__(self, *_: object) -> None:
        await self._hold.__aexit__()

    async def _give_up(self, reserving: asyncio.Task[HoldSteps[A]]) -> None:
        await asyncio.wait([reserving])
        if not reserving.cancelled() and not reserving.exception():
            await self._sender().run(reserving.result().leave())


def _holding(
    operation: Callable[Concatenate[Any, P], Steps[HoldSteps[A]]],
) -> Callable[Concatenate[Any, P], Reserving[A]]:
    @wraps(operation)
    def method(self: "AsyncRation", /, *args: P.args, **kwargs: P.kwargs) -> Reserving[A]:
        return Reserving(operation(self._steps, *args, **kwargs), self._sender)

    return method


class AsyncRation:
    """Make one for the process. A refusal and an outage are values; a mistake raises."""

    def __init__(
        self,
        url: str,
        key: str | None = None,
        *,
        signer: Signer | None = None,
        timeout: float = 2,
        max_calls: int = 10_000,
    ) -> None:
        self._address = Address(url, key, signer)
        self._queues = Queues(timeout, max_calls)
        self._steps = Operations()
        self._last: _Sender | None = None

    rate_limit = _awaited(Operations.rate_limit)
    reserve_rate = _holding(Operations.reserve_rate)
    reserve = _holding(Operations.reserve)
    check = _awaited(Operations.check)
    consume = _awaited(Operations.consume)
    free = _awaited(Operations.free)
    transfer = _awaited(Operations.transfer)
    usage = _awaited(Operations.usage)
    credit = _awaited(Operations.credit)
    credits = _awaited(Operations.credits)
    void_credit = _awaited(Operations.void_credit)

    async def close(self) -> None:
        """Waits for the requests under way, and closes the connections that it keeps."""
        await self._sender().close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def _sender(self) -> _Sender:
        """Connections belong to a loop, and a client may outlive one."""
        loop, sender = asyncio.get_running_loop(), self._last
        if sender is None or sender.loop is not loop:
            sender = self._last = _Sender(self._address, self._queues.anew(), loop)
        return sender
