"""HTTP with no I/O: the bytes of a request, and the reply in the bytes that come back."""

import re
import ssl
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple
from urllib.parse import urlsplit

import h11

from ._values import RationError, Unavailable

Signer = Callable[[str, str, bytes], Mapping[str, str]]
"""Gives the headers that prove who is calling, for a method, a URL and a body. It is asked for each attempt."""

# Gateways drop idle connections in silence, and a rate call that is lost on one could not be repeated.
IDLE_SECONDS = 4
MOST_IDLE = 32
READ_BYTES = 65536
FAILURES = (OSError, h11.RemoteProtocolError)


class Request(NamedTuple):
    method: str
    path: str
    body: bytes
    deadline: float

    def seconds_left(self) -> float:
        """Raises once there are none: a request that is sent then would be counted and yet be unavailable."""
        seconds = self.deadline - time.monotonic()
        if seconds <= 0:
            raise TimeoutError
        return seconds


class Reply(NamedTuple):
    status: int
    body: bytes


class Address:
    """Where Ration is, and how a caller proves itself there."""

    def __init__(self, url: str, key: str | None, signer: Signer | None) -> None:
        if not re.fullmatch(r"https?://[^/?#@]+(/[^?#]*)?", url) or not re.fullmatch(r"[!-~]+", url):
            raise RationError("invalid", "url must be an http or https address")
        if (key is None) == (signer is None):
            raise RationError("invalid", "Give either a key or a signer")
        if key is not None and not re.fullmatch(r"[ -~]+", key.strip()):
            raise RationError("invalid", "key must be one line of printable ASCII, and not empty")
        self._url = url.rstrip("/")
        parts = urlsplit(self._url)
        self.tls = ssl.create_default_context() if parts.scheme == "https" else None
        self.host = parts.hostname or ""
        self.port = parts.port or (443 if self.tls else 80)
        self.signer = signer
        self._prefix = parts.path
        self._headers = {"host": parts.netloc, "content-type": "application/json", "prefer": "shared"}
        if key:
            self._headers["authorization"] = f"Bearer {key.strip()}"

    def head(self, request: Request) -> h11.Request:
        headers = {**self._headers, "content-length": str(len(request.body))}
        if self.signer:
            try:
                proof = self.signer(request.method, self._url + request.path, request.body)
            except Exception as cause:
                raise RationError("no-credentials", f"The request could not be signed: {cause}") from cause
            headers.update((name.lower(), value) for name, value in proof.items())
        return h11.Request(method=request.method, target=self._prefix + request.path, headers=list(headers.items()))

    def failed(self, cause: Exception, may_have_arrived: bool) -> Unavailable:
        what = "no answer in time" if isinstance(cause, TimeoutError) else cause
        return Unavailable(f"{self._url}: {what}", may_have_arrived)


class Conversation:
    """The state of one connection."""

    def __init__(self) -> None:
        self._http = h11.Connection(h11.CLIENT)
        self._status = 0
        self._body = bytearray()

    def ask(self, head: h11.Request, body: bytes) -> bytes:
        self._body.clear()
        return self._http.send(head) + self._http.send(h11.Data(body)) + self._http.send(h11.EndOfMessage())

    def hear(self, data: bytes) -> Reply | None:
        """The reply, once it is whole."""
        if not data and self._http.their_state is h11.SEND_RESPONSE:
            raise ConnectionError("the connection was closed")
        self._http.receive_data(data)
        while (event := self._http.next_event()) is not h11.NEED_DATA:
            if isinstance(event, h11.Response):
                self._status = event.status_code
            elif isinstance(event, h11.Data):
                self._body += event.data
            elif isinstance(event, h11.EndOfMessage):
                return Reply(self._status, bytes(self._body))
        return None

    def can_go_on(self) -> bool:
        if self._http.our_state is h11.DONE and self._http.their_state is h11.DONE:
            self._http.start_next_cycle()
            return True
        return False
