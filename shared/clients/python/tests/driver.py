"""Makes the calls of scenarios.yaml, with the client that the argument names: blocking or asyncio.

Each line read is a list of calls to make at once, and each line written their results.
"""

import asyncio
import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ration import AsyncRation, Ration, RationError, Unavailable, Verdict, rate_limit_headers

BLOCKING = sys.argv[1] == "blocking"


def snake(name: str) -> str:
    return "from_" if name == "from" else re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name)


def describe(result: Any) -> Any:
    """Reads every field through the answer's own attributes."""
    if isinstance(result, list):
        return [describe(each) for each in result]
    if not hasattr(result, "json") and not isinstance(result, Unavailable):
        return result
    names = (name for name in dir(result) if not name.startswith("_") and name != "json")
    fields = {re.sub("_(.)", lambda m: m[1].upper(), name): describe(getattr(result, name)) for name in names}
    return fields | ({"headers": rate_limit_headers(result)} if isinstance(result, Verdict | Unavailable) else {})


class Driver:
    ration: Any
    hold: Any

    async def run(self, call: str, given: dict[str, Any]) -> Any:
        fields = {snake(name): value for name, value in given.items()}
        if "items" in fields:
            fields["items"] = {item["resource"]: item["amount"] for item in fields["items"]}
        if call == "open":
            client = Ration if BLOCKING else AsyncRation
            self.ration = client(fields["url"], fields["key"], timeout=fields["timeout_millis"] / 1000)
            return {}
        if call == "leave":
            await self.invoke(self.hold, "__exit__" if BLOCKING else "__aexit__", {})
            return {}
        try:
            result = await self.invoke(self.hold if call in ("commit", "extend") else self.ration, snake(call), fields)
        except RationError as mistake:
            return {"outcome": "error", "code": mistake.code, "detail": mistake.detail}
        if call.startswith("reserve"):
            self.hold, result = result, result.decision
        return describe(result)

    async def invoke(self, target: Any, name: str, fields: dict[str, Any]) -> Any:
        method = getattr(target, name)
        return await (asyncio.to_thread(method, **fields) if BLOCKING else method(**fields))


async def main() -> None:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(100))
    driver = Driver()
    while line := await asyncio.to_thread(sys.stdin.readline):
        results = await asyncio.gather(*(driver.run(each["call"], each["with"]) for each in json.loads(line)))
        print(json.dumps(results), flush=True)


asyncio.run(main())
