"""Usage quotas and rate limits, decided by Ration."""

from ._async import AsyncHold, AsyncRation
from ._blocking import Hold, Ration
from ._headers import rate_limit_headers
from ._http import Signer
from ._values import (
    Credit,
    Credits,
    Decision,
    RationError,
    Reservation,
    Standing,
    Transfer,
    Unavailable,
    Usage,
    Verdict,
)

__all__ = [
    "AsyncHold",
    "AsyncRation",
    "Credit",
    "Credits",
    "Decision",
    "Hold",
    "Ration",
    "RationError",
    "Reservation",
    "Signer",
    "Standing",
    "Transfer",
    "Unavailable",
    "Usage",
    "Verdict",
    "rate_limit_headers",
]
