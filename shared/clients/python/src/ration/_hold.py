"""The life of a reservation."""

from collections.abc import Callable
from contextlib import suppress
from typing import Generic

from ._delivery import Route
from ._steps import A, Duration, Items, Steps, ask, encode, listed
from ._values import RationError, Reservation, Unavailable

_End = Callable[[], Steps[Reservation | Unavailable]]


class HoldSteps(Generic[A]):
    def __init__(
        self, id: str, decision: A | Unavailable, path: str, may_be_held: bool, on_change: Callable[[], None]
    ) -> None:
        self.id = id
        self.decision = decision
        self._path = path
        self._on_change = on_change
        self._on_the_way_out: _End | None = self._release if may_be_held else None

    def commit(
        self, amount: int | None = None, *, items: Items | None = None, force: bool = False, cost: int | None = None
    ) -> Steps[Reservation | Unavailable]:
        """Charges all that is held, or the real `amount` or `items` of a quota, or the real `cost` of a rate limit.

        The work is done, so it is charged even if the hold has expired. A commit that is unavailable is sent once more
        on the way out, in place of the release.
        """

        def send(force: bool) -> Steps[Reservation | Unavailable]:
            return self._send("commit", encode(amount=amount, items=listed(items), cost=cost, force=force or None))

        def commit() -> Steps[Reservation | Unavailable]:
            result = yield from _unless_expired(send(force))
            return (yield from send(True)) if result is None else result

        return self._end(commit)

    def release(self) -> Steps[Reservation | Unavailable]:
        return self._end(self._release)

    def extend(
        self, ttl: Duration | None = None, *, amount: int | None = None, items: Items | None = None
    ) -> Steps[Reservation | Unavailable]:
        """Gives the hold a new `ttl` from now, or raises it to a total. Refused over a limit, or once expired."""
        self._must_be_allowed()
        result = yield from _unless_expired(self._send("extend", encode(ttl=ttl, amount=amount, items=listed(items))))
        return Reservation({"allowed": False, "code": "expired"}) if result is None else result

    def leave(self) -> Steps[None]:
        """Raises nothing, so as not to hide what ended the block. What it cannot release ends with its `ttl`."""
        last, self._on_the_way_out = self._on_the_way_out, None
        if last:
            with suppress(RationError):
                yield from last()

    def _release(self) -> Steps[Reservation | Unavailable]:
        return self._send("release", "{}")

    def _end(self, end: _End) -> Steps[Reservation | Unavailable]:
        self._must_be_allowed()
        before = self._on_the_way_out
        self._on_the_way_out = before and end
        try:
            result = yield from end()
        except RationError:
            self._on_the_way_out = before
            raise
        if result.allowed:
            self._on_the_way_out = None
        return result

    def _send(self, action: str, body: str) -> Steps[Reservation | Unavailable]:
        result = yield from ask(Reservation, Route("POST", f"{self._path}/{action}"), body)
        self._on_change()
        return result

    def _must_be_allowed(self) -> None:
        if not self.decision.allowed:
            raise RationError("not-held", f"The reservation was {self.decision.outcome}. Ask allowed before the work")


class HoldView(Generic[A]):
    """A reservation, if it was `allowed`. Unless it is committed, it releases itself on the way out of its block."""

    def __init__(self, steps: HoldSteps[A]) -> None:
        self._steps = steps
        self.id = steps.id
        self.decision = steps.decision
        self.allowed: bool = steps.decision.allowed

    def __bool__(self) -> bool:
        return self.allowed


def _unless_expired(steps: Steps[Reservation | Unavailable]) -> Steps[Reservation | Unavailable | None]:
    try:
        return (yield from steps)
    except RationError as mistake:
        if mistake.code != "expired":
            raise
        return None
