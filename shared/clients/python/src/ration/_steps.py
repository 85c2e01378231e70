"""An operation is a generator that yields the calls it needs, so the blocking and the asyncio client share it."""

import json
from collections.abc import Generator, Mapping
from datetime import datetime, timedelta
from typing import TypeVar

from ._delivery import Result, Route
from ._values import Answer, Json, RationError, Unavailable

T = TypeVar("T")
A = TypeVar("A", bound=Answer)

Steps = Generator[tuple[Route, str], Result, T]
Duration = float | str | timedelta
Items = Mapping[str, int]


def ask(view: type[A], route: Route, body: str = "") -> Steps[A | Unavailable]:
    result = yield route, body
    if isinstance(result, dict):
        return view(result)
    if isinstance(result, Exception):
        raise result
    return result


def encode(**fields: object) -> str:
    """Leaves out the fields that are None."""
    try:
        return _ENCODER.encode({name: value for name, value in fields.items() if value is not None})
    except (TypeError, ValueError) as cause:
        raise RationError("invalid", f"The call cannot be written as JSON: {cause}") from None


def listed(items: Items | None) -> list[Json] | None:
    return None if items is None else [{"resource": name, "amount": amount} for name, amount in items.items()]


def _plain(value: object) -> object:
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"it has a {type(value).__name__}")


_ENCODER = json.JSONEncoder(separators=(",", ":"), allow_nan=False, default=_plain)
