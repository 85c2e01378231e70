"""Each call of the API, written once for both clients."""

import time
from collections.abc import Callable, Mapping
from datetime import datetime
from secrets import token_hex
from urllib.parse import quote

from ._delivery import Route
from ._hold import HoldSteps
from ._steps import A, Duration, Items, Steps, ask, encode, listed
from ._values import Credit, Credits, Decision, Transfer, Unavailable, Usage, Verdict

RATE_LIMIT = Route("POST", "/rateLimit", shared=True, repeatable=False)
CHECK = Route("POST", "/quota/check", shared=True)
CONSUME = Route("POST", "/quota/consume", shared=True)

MOST_REFUSALS = 10_000


class Operations:
    def __init__(self) -> None:
        self._refusals: dict[str, tuple[Verdict, float]] = {}

    def rate_limit(
        self,
        user: str | None = None,
        api: str | None = None,
        *,
        subject: str | None = None,
        ip: str | None = None,
        labels: Mapping[str, str] | None = None,
        cost: int | None = None,
        force: bool = False,
    ) -> Steps[Verdict | Unavailable]:
        """Decides and counts. A refusal is repeated here for as long as Ration says, which is a second at most."""
        body = encode(user=user, api=api, subject=subject, ip=ip, labels=labels, cost=cost, force=force or None)
        asked_at = time.monotonic()
        known = self._refusals.get(body)
        if known and asked_at < known[1]:
            return known[0]
        verdict = yield from ask(Verdict, RATE_LIMIT, body)
        if isinstance(verdict, Verdict) and (millis := verdict.json.get("rememberMillis")):
            if len(self._refusals) >= MOST_REFUSALS:
                self._refusals.clear()
            self._refusals[body] = verdict, asked_at + millis / 1000
        return verdict

    def reserve_rate(
        self,
        user: str | None = None,
        api: str | None = None,
        *,
        subject: str | None = None,
        ip: str | None = None,
        labels: Mapping[str, str] | None = None,
        cost: int | None = None,
        ttl: Duration | None = None,
        id: str | None = None,
    ) -> Steps[HoldSteps[Verdict]]:
        """Reserves an estimated `cost`, or a slot of a concurrency limit."""
        fields = dict(user=user, api=api, subject=subject, ip=ip, labels=labels, cost=cost, ttl=ttl)
        return _reserve(Verdict, "/rateLimit", id, fields, self._refusals.clear)

    def reserve(
        self,
        subject: str,
        resource: str | None = None,
        amount: int | None = None,
        *,
        items: Items | None = None,
        ttl: Duration | None = None,
        id: str | None = None,
    ) -> Steps[HoldSteps[Decision]]:
        """Sets quota aside for work in progress."""
        fields = dict(subject=subject, resource=resource, amount=amount, items=listed(items), ttl=ttl)
        return _reserve(Decision, "/quota", id, fields, lambda: None)

    def check(
        self, subject: str, resource: str | None = None, amount: int | None = None, *, items: Items | None = None
    ) -> Steps[Decision | Unavailable]:
        """Decides, and counts nothing."""
        return _decide(CHECK, encode(subject=subject, resource=resource, amount=amount, items=listed(items)))

    def consume(
        self,
        subject: str,
        resource: str | None = None,
        amount: int | None = None,
        *,
        items: Items | None = None,
        idempotency_key: str | None = None,
    ) -> Steps[Decision | Unavailable]:
        """Decides and counts."""
        return _decide(CONSUME, _keyed(resource, amount, items, idempotency_key, subject=subject))

    def free(
        self,
        subject: str,
        resource: str | None = None,
        amount: int | None = None,
        *,
        items: Items | None = None,
        idempotency_key: str | None = None,
    ) -> Steps[Decision | Unavailable]:
        """Lowers a level, or refunds a charge of the open window."""
        body = _keyed(resource, amount, items, idempotency_key, subject=subject)
        return ask(Decision, Route("POST", "/quota/free"), body)

    def transfer(
        self,
        from_: str,
        to: str,
        resource: str | None = None,
        amount: int | None = None,
        *,
        items: Items | None = None,
        idempotency_key: str | None = None,
    ) -> Steps[Transfer | Unavailable]:
        """Moves a level's usage from one subject to another, all or nothing."""
        body = _keyed(resource, amount, items, idempotency_key, **{"from": from_, "to": to})
        return ask(Transfer, Route("POST", "/quota/transfer"), body)

    def usage(self, subject: str) -> Steps[Usage | Unavailable]:
        return ask(Usage, Route("GET", f"/quota/usage?subject={_quote(subject)}"))

    def credit(
        self,
        subject: str,
        resource: str,
        amount: int | str,
        *,
        reason: str,
        id: str | None = None,
        valid_until: datetime | str | None = None,
        valid_for: Duration | None = None,
    ) -> Steps[Credit | Unavailable]:
        """Gives a balance that is spent once. With an `id` of your own, such as the payment's, it is given once."""
        terms = dict(amount=amount, reason=reason, validUntil=valid_until, validFor=valid_for)
        body = encode(subject=subject, resource=resource, id=_or_new(id), **terms)
        return ask(Credit, Route("POST", "/quota/credits"), body)

    def credits(self, subject: str) -> Steps[Credits | Unavailable]:
        return ask(Credits, Route("GET", f"/quota/credits?subject={_quote(subject)}"))

    def void_credit(self, subject: str, id: str) -> Steps[Credit | Unavailable]:
        """Voids what is left of a credit."""
        return ask(Credit, Route("DELETE", f"/quota/credits/{_quote(id)}?subject={_quote(subject)}"))


def _decide(route: Route, body: str) -> Steps[Decision | Unavailable]:
    decision = yield from ask(Decision, route, body)
    # In a shared request, an answer that allows has the subject's standing only as the first of its standings.
    if isinstance(decision, Decision) and decision.allowed and (standings := decision.json.get("standings")):
        decision.json = standings[0] | decision.json
    return decision


def _reserve(
    view: type[A], base: str, own_id: str | None, fields: Mapping[str, object], on_change: Callable[[], None]
) -> Steps[HoldSteps[A]]:
    id = _or_new(own_id)
    decision = yield from ask(view, Route("POST", f"{base}/reserve"), encode(id=id, **fields))
    # A caller who chose the id may reserve with it again, which a release would rule out.
    stranded = isinstance(decision, Unavailable) and decision.may_have_arrived and own_id is None
    return HoldSteps(id, decision, f"{base}/reservations/{_quote(id)}", decision.allowed or stranded, on_change)


def _keyed(resource: str | None, amount: int | None, items: Items | None, key: str | None, **who: str) -> str:
    return encode(**who, resource=resource, amount=amount, items=listed(items), idempotencyKey=_or_new(key))


def _or_new(id: str | None) -> str:
    return token_hex(16) if id is None else id


def _quote(text: str) -> str:
    return quote(str(text), safe="")
