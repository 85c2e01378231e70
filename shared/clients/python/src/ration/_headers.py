"""The RateLimit headers, which an answer in a shared request gives as fields."""

from ._values import Unavailable, Verdict

# The largest integer that a structured header can hold.
LARGEST = 999_999_999_999_999


def rate_limit_headers(decision: Verdict | Unavailable) -> dict[str, str]:
    """The headers that Ration itself would send for what `rate_limit` gave, or the mark of an outage."""
    if isinstance(decision, Unavailable):
        return {"Ration-Unavailable": "true"}
    limits = decision.json.get("limits") or ([decision.json] if "name" in decision.json else [])
    names: list[str] = []
    left, policies = [], []
    for limit in limits:
        name = f"{limit['name']} by {limit.get('by', 'caller')}" if limit["name"] in names else limit["name"]
        names.append(name)
        period = f"w={limit['window']}" if "window" in limit else 'qu="concurrent-requests"'
        left.append(f'"{name}";r={min(limit["remaining"], LARGEST)};t={limit["reset"]}')
        policies.append(f'"{name}";q={min(limit["limit"], LARGEST)};{period}')
    headers = {"RateLimit": ", ".join(left), "RateLimit-Policy": ", ".join(policies)} if limits else {}
    return headers if decision.allowed else headers | {"Retry-After": str(decision.retry_after)}
